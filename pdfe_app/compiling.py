"""The first run: notice that numba is compiling, and give it a second core."""

import subprocess
import sys
from collections.abc import Callable
from threading import Thread
from typing import Any

import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.core.event import Listener, install_listener

from pdfe.density.curve import fit_curve
from pdfe.density.tilted_strips import fit_conditional
from pdfe.density.training import prepare

EVENT = "numba:compile"
NOTICE = "First run: compiling the kernels for this computer. This can take a minute, but only once."
_ROWS = np.random.default_rng(0).normal(size=(100, 2))


class OnCompile(Listener):
    """Calls `action` once, when numba finds a kernel missing from its cache."""

    def __init__(self, action: Callable[[], object]) -> None:
        self._actions = [action]

    def on_start(self, event: Any) -> None:
        while self._actions:
            self._actions.pop()()

    def on_end(self, event: Any) -> None:
        pass


def load_kernels() -> None:
    """Load the one-variable fit. If it has to be compiled, another process takes the growing of strips."""
    helper = Thread(target=subprocess.run, args=([sys.executable, "-P", "-m", __name__],), daemon=True)
    # Under numba's lock a fit waits for the helper's kernels, and does not compile them a second time.
    with global_compiler_lock, install_listener(EVENT, OnCompile(helper.start)):
        fit_curve(_ROWS[:, 0].copy())
        if helper.is_alive():
            helper.join()


if __name__ == "__main__":
    fit_conditional(prepare(_ROWS), variable=1, given=(0,), trees=1)
