"""Run kernels on all cores, with progress and cancelling.

Kernels are serial and release the GIL; the threads are ours. numba's own `parallel=True` aborts the process
under its workqueue layer when two threads call it at once.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

from pdfe.errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")
Other = TypeVar("Other")


@dataclass(frozen=True)
class _Watcher:
    progress: Callable[[float], None] | None = None
    cancel: Event | None = None


_UNWATCHED = _Watcher()
_watcher: ContextVar[_Watcher] = ContextVar("watcher", default=_UNWATCHED)
_threads: ContextVar[int | None] = ContextVar("threads", default=None)


@contextmanager
def _setting(variable: ContextVar, value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def watch(progress: Callable[[float], None] | None = None, cancel: Event | None = None) -> Iterator[None]:
    """In this block, report the finished share of each stage, and raise `Cancelled` once `cancel` is set."""
    with _setting(_watcher, _Watcher(progress, cancel)):
        yield


def quietly() -> AbstractContextManager[None]:
    """Report no progress from this block, which is part of a larger stage. It can still be cancelled."""
    return watch(cancel=_watcher.get().cancel)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Use `count` threads in this block. The default is NUMBA_NUM_THREADS, which is one per core."""
    with _setting(_threads, count):
        yield


def checkpoint(done: float | None = None) -> None:
    """Stop here if the work was cancelled; otherwise report the finished share, if given."""
    watcher = _watcher.get()
    if watcher.cancel is not None and watcher.cancel.is_set():
        raise Cancelled
    if done is not None and watcher.progress is not None:
        watcher.progress(done)


def map_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `function` to each item, in threads, and keep the order. A nested call runs serially."""
    items = list(items)
    count = min(_thread_count(), len(items))

    def run(item: Item) -> Result:
        checkpoint()
        with quietly(), threads(1):
            return function(item)

    def collect(pending: Iterable[Result]) -> list[Result]:
        results = []
        for result in pending:
            results.append(result)
            checkpoint(len(results) / len(items))
        return results

    if len(items) == 1:
        checkpoint()
        return collect([function(items[0])])
    if count <= 1:
        return collect(map(run, items))
    context = copy_context()
    with ThreadPoolExecutor(count) as pool:
        try:
            return collect(pool.map(lambda item: context.copy().run(run, item), items))
        finally:
            pool.shutdown(cancel_futures=True)


def together(first: Callable[[], Result], second: Callable[[], Other]) -> tuple[Result, Other]:
    """Run two calls at once, each with all the threads, so that no core waits on the serial steps of one.

    Only `first` reports progress.
    """

    def run_second() -> Other:
        with quietly():
            return second()

    if _thread_count() <= 1:
        other = run_second()
        return first(), other
    with ThreadPoolExecutor(1) as pool:
        pending = pool.submit(copy_context().run, run_second)
        try:
            result = first()
        finally:
            other = pending.result()  # its error comes first, as it would with one thread
    return result, other


def _thread_count() -> int:
    from numba import config

    return _threads.get() or config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def blocks(length: int, size: int) -> list[slice]:
    """Equal slices of range(length), none over `size`. They ignore the thread count, so results do too."""
    count = -(-length // size)
    return [slice(length * index // count, length * (index + 1) // count) for index in range(count)]
