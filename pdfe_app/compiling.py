"""The first run: notice that numba is compiling, and give it a second core."""

import subprocess
import sys
from collections.abc import Callable
from threading import Thread
from typing import Any

import numpy as np
from numba.core.event import Listener, register

EVENT = "numba:compile"


class OnCompile(Listener):
    """Calls `action` once, when numba finds a kernel missing from its cache."""

    def __init__(self, action: Callable[[], None]) -> None:
        self._actions = [action]

    def on_start(self, event: Any) -> None:
        while self._actions:
            self._actions.pop()()

    def on_end(self, event: Any) -> None:
        pass


def share_compiling() -> None:
    """If this process has to compile, let another take the kernels that a fit needs last."""
    helper = Thread(target=subprocess.run, args=([sys.executable, "-P", "-m", __name__],), daemon=True)
    register(EVENT, OnCompile(helper.start))


if __name__ == "__main__":
    from pdfe.density.tilted_strips import fit_conditional
    from pdfe.density.training import prepare

    rows = np.random.default_rng(0).normal(size=(100, 2))
    fit_conditional(prepare(rows), variable=1, given=(0,), trees=1).pdf(rows)
