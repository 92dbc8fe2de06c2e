"""The first run: notice that numba is compiling."""

from collections.abc import Callable
from typing import Any

from numba.core.event import Listener

EVENT = "numba:compile"
NOTICE = "First run: compiling the kernels for this computer. This can take a minute, but only once."


class OnCompile(Listener):
    """Calls `action` once, when numba finds a kernel missing from its cache."""

    def __init__(self, action: Callable[[], object]) -> None:
        self._actions = [action]

    def on_start(self, event: Any) -> None:
        while self._actions and _is_our_kernel(event):
            self._actions.pop()()

    def on_end(self, event: Any) -> None:
        pass


def _is_our_kernel(event: Any) -> bool:
    """Datashader compiles for a second in every process, which is no first run."""
    return str(event.data["dispatcher"].py_func.__module__).startswith("pdfe.")
