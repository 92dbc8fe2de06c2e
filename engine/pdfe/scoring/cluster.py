"""Run tasks on a Dask cluster."""

import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from pdfe.errors import InputError, InputWarning
from pdfe.work import threads

Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 30  # a cluster that grows on demand starts its workers only once it has tasks
_POLL_SECONDS = 0.05


def run_on_cluster(address: str, function: Callable[..., Result], tasks: list[Any]) -> Iterator[Result]:
    """`function(task)` for each task, as they finish. A lost worker's tasks are run again."""
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError("A scheduler needs Dask: install pdfe-explorer with its extra, [dask].") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        # Sent once, and as a task: scattered data would be lost with the worker that holds it.
        shared = client.submit(_keep, function, pure=False)
        futures = [client.submit(_call, shared, task, pure=False) for task in tasks]
        try:
            finished = as_completed(futures, loop=client.loop)
            for _ in futures:
                _wait(client, finished, address)
                result = (future := next(finished)).result()
                future.release()  # or Dask would run it again when its worker is lost
                yield result
        except (CancelledError, ConnectionError, CommClosedError):
            raise InputError(f"The scheduler at {address} went away; run again to go on.") from None
        except KilledWorker:
            raise InputError(
                "One file ended every worker that tried it; give the workers more memory."
            ) from None


def _wait(client: Any, finished: Any, address: str) -> None:
    """Until a task has finished. Dask itself would wait for a worker for ever, and say nothing."""
    deadline = None
    while not finished.has_ready():
        if client.nthreads():
            deadline = None
        elif deadline is None:
            deadline = time.monotonic() + _WORKER_SECONDS
            message = f"The scheduler at {address} has no workers. Waiting {_WORKER_SECONDS} s for one."
            warnings.warn(message, InputWarning, stacklevel=2)
        elif time.monotonic() > deadline:
            raise InputError(
                f"The scheduler at {address} has no workers; start one with `dask worker {address}`."
            )
        time.sleep(_POLL_SECONDS)


def _keep(function: Callable[..., Result]) -> Callable[..., Result]:
    return function


def _call(function: Callable[..., Result], task: Any) -> Result:
    with threads(1):  # Dask already runs a task on each core
        return function(task)
