"""Results that are worked out once, by whichever thread asks first."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

from pdfe.work import checkpoint

Result = TypeVar("Result")


class Once:
    """Call it with a key and the work. A thread that waits for another's result can still be cancelled."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Lock] = defaultdict(Lock)

    def __call__(self, key: Hashable, work: Callable[[], Result]) -> Result:
        lock = self._locks[key]
        while not lock.acquire(timeout=0.1):
            checkpoint()
        try:
            if key not in self._results:
                self._results[key] = work()
            return self._results[key]
        finally:
            lock.release()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Once, ()  # locks cannot be pickled, and results can be worked out again
