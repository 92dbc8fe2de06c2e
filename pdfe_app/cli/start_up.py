"""Shorten the imports that every command waits for."""

import atexit
import gc
import sys
from importlib import import_module
from types import ModuleType
from typing import Any


def hasten() -> None:
    """For a process of our own: these settings would surprise a host such as a notebook."""
    gc.set_threshold(100_000)  # imports and pages make many objects, and hardly any is garbage
    atexit.register(gc.freeze)  # or Python collects them one by one on its way out
    _defer("scipy.stats")  # scikit-learn imports it for one function that we never call: a whole second


def _defer(name: str) -> None:
    """Let `import name` succeed at once, and import the module when something in it is first used."""

    class StandIn(ModuleType):
        def __getattr__(self, attribute: str) -> Any:
            if attribute.startswith("__") and attribute != "__path__":  # `inspect` probes every module
                raise AttributeError(attribute)
            if sys.modules.get(name) is self:
                sys.modules.pop(name, None)
            return getattr(import_module(name), attribute)

    sys.modules.setdefault(name, StandIn(name))
