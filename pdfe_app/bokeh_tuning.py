"""Spare Bokeh's server side the work that took most of the time to open a page or a tab."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from bokeh.core.has_props import HasProps
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.document.models import DocumentModelManager
from bokeh.util import callback_manager
from panel.io import hold, state
from tornado.websocket import WebSocketClosedError


@cache
def apply() -> None:
    """Change Bokeh's classes for the whole process, once."""
    _remember_defaults()
    delattr(HasProps, "__getattr__")  # it looks for similar names whenever Panel probes for an attribute
    callback_manager._check_callback = lambda *_, **__: None  # it inspects the signature of each of Panel's
    _list_models_only_after_changes()
    logging.getLogger("asyncio").addFilter(_is_no_closed_tab)


@contextmanager
def one_update() -> Iterator[None]:
    """Send the block's changes together, and list the document's models once, just before."""
    if (document := state.curdoc) is None:
        yield
        return
    with hold():
        document.models._push_freeze()  # Bokeh's own `freeze` stays frozen after an exception
        try:
            yield
        finally:
            document.models._pop_freeze()


def _is_no_closed_tab(record: logging.LogRecord) -> bool:
    """A tab that is closed or reloaded in the middle of an update is no fault."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def _remember_defaults() -> None:
    """Bokeh works out and validates a property's default each time that it is read."""
    descriptor: Any = PropertyDescriptor
    work_out, is_unstable = descriptor._get_default, descriptor.has_unstable_default
    prepare = descriptor.instance_default
    constants: dict[tuple[type, str], Any] = {}
    unstable: dict[tuple[type, str], bool] = {}

    def has_unstable_default(self: Any, model: HasProps) -> bool:
        if (key := (type(model), self.name)) not in unstable:
            unstable[key] = is_unstable(self, model)
        return unstable[key]

    def get_default(self: Any, model: HasProps) -> Any:
        if model.themed_values() or has_unstable_default(self, model):
            return work_out(self, model)
        if (key := (type(model), self.name)) not in constants:
            constants[key] = work_out(self, model)
        return constants[key]

    def instance_default(self: Any, model: HasProps) -> Any:
        """Each model has a dozen empty lists and dicts, which need no validating."""
        default = self.property._default
        replaced = model.themed_values() or self.name in model._overridden_defaults()
        if type(default) in (list, dict) and not default and not replaced:
            return self.property.wrap(default.copy())
        return prepare(self, model)

    descriptor._get_default, descriptor.has_unstable_default = get_default, has_unstable_default
    descriptor.instance_default = instance_default
    base: Any = HasProps
    base.themed_values = lambda model: model.__dict__.get("__themed_values__")  # without raising inside
    overridden: Any = cache(base._overridden_defaults.__func__)
    base._overridden_defaults = classmethod(overridden)


def _list_models_only_after_changes() -> None:
    """Bokeh walks all models after each message from the browser, even if none came or went."""
    manager: Any = DocumentModelManager
    recompute = manager.recompute

    def invalidate(self: Any) -> None:
        self._listed_roots = None
        if not self._freeze_count:
            self.recompute()

    def recompute_if_changed(self: Any) -> None:
        document = self._document()
        if document is not None and document.roots != getattr(self, "_listed_roots", None):
            recompute(self)
            self._listed_roots = document.roots

    manager.invalidate, manager.recompute = invalidate, recompute_if_changed
