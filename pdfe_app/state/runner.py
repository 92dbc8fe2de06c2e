"""The one place where a browser tab's work leaves the event loop."""

import asyncio
import logging
import time
from collections.abc import Callable, Generator, Hashable
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Thread
from typing import Any

import param
from bokeh.document import Document
from numba.core.event import install_listener
from panel.io import hold
from panel.io.state import set_curdoc, state

from pdfe.errors import Cancelled, InputError
from pdfe.work import checkpoint, watch
from pdfe_app.compiling import EVENT, OnCompile

CANCELLED = "Cancelled."
_REPORT_SECONDS = 0.2  # also how long a job may take before it counts as slow


@dataclass(eq=False)
class _Job:
    key: Hashable
    label: str
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[str], None]
    slow: Callable[[], None] | None
    cancel: Event = field(default_factory=Event)
    ended: Event = field(default_factory=Event)


class Runner(param.Parameterized):
    """Runs work in threads and hands the results to the event loop. Under each key the last request wins.

    A server gives its `loop` and the session's `document`, and a notebook only its `loop`. Without one,
    as in a test or a script, the work runs at once in the caller's thread.
    """

    label = param.String("", doc="What is being done; empty when idle.")
    progress = param.Number(None, doc="The finished share of the current stage, if it reports one.")
    compiling = param.Boolean(False, doc="The work waits for numba, as it does on the first run.")
    problem = param.String("", doc="Why the last job without a `failed` of its own went wrong.")

    def __init__(
        self, loop: asyncio.AbstractEventLoop | None = None, document: Document | None = None
    ) -> None:
        super().__init__()
        self._loop, self._document = loop, document
        self._jobs: dict[Hashable, _Job] = {}
        self._last_ended: dict[Hashable, Event] = {}
        self._closers: list[Callable[[], object]] = []

    def submit(
        self,
        key: Hashable,
        label: str,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        failed: Callable[[str], None] | None = None,
        slow: Callable[[], None] | None = None,
    ) -> None:
        """Call `done` with the result of `work`, or with each item it yields, or else `failed` with why.

        Call `slow` if the first of these keeps the user waiting.
        """
        self.drop(key)
        job = self._jobs[key] = _Job(
            key, label, work, done, failed or partial(setattr, self, "problem"), slow
        )
        before, self._last_ended[key] = self._last_ended.get(key), job.ended
        self.param.update(label=label, progress=None, problem="")
        if self._loop is None:
            self._run(job, None)
        else:
            Thread(target=self._run, args=(job, before), daemon=True).start()
            self._loop.call_later(_REPORT_SECONDS, self._schedule, job, partial(self._tell_slow, job))

    def hand_over(self, receiver: Callable[..., object], *values: Any) -> None:
        """Have the event loop call `receiver` with `values`. Any thread may ask."""
        job = _Job(receiver, "", tuple, lambda _: None, partial(setattr, self, "problem"), None)
        self._deliver(job, lambda _: receiver(*values), None, last=False)

    def use_loop(self, loop: asyncio.AbstractEventLoop) -> None:
        """From now on, work in threads."""
        self._loop = loop

    def on_close(self, action: Callable[[], object]) -> None:
        self._closers.append(action)

    def running(self, key: Hashable) -> bool:
        return key in self._jobs

    def drop(self, key: Hashable) -> None:
        """Stop the job under `key` without a word."""
        if job := self._jobs.get(key):
            job.cancel.set()
            self._forget(job)

    def cancel(self) -> None:
        """Stop every job, and tell its owner."""
        for job in list(self._jobs.values()):
            self.drop(job.key)
            job.failed(CANCELLED)

    def close(self) -> None:
        for job in self._jobs.values():
            job.cancel.set()
        self._jobs.clear()
        for action in self._closers:
            action()

    def _run(self, job: _Job, before: Event | None) -> None:
        try:
            if before is not None:
                before.wait()  # or a burst of requests would all compete for the cores
            compiling = OnCompile(
                partial(self._deliver, job, partial(setattr, self, "compiling"), True, False)
            )
            with watch(self._reporter(job), job.cancel), install_listener(EVENT, compiling):
                checkpoint()
                result = job.work()
                if isinstance(result, Generator):
                    for item in result:
                        checkpoint()
                        job.slow = None
                        self._deliver(job, job.done, item, last=False)
                    self._deliver(job, lambda _: None, None)
                else:
                    self._deliver(job, job.done, result)
        except Cancelled:
            pass
        except Exception as error:
            self._deliver(job, job.failed, _sentence(error))
        finally:
            job.ended.set()

    def _tell_slow(self, job: _Job) -> None:
        if job.slow is not None and self._jobs.get(job.key) is job:
            job.slow()

    def _reporter(self, job: _Job) -> Callable[[float], None]:
        reported = time.monotonic()

        def report(share: float) -> None:
            nonlocal reported
            if time.monotonic() - reported > _REPORT_SECONDS:
                reported = time.monotonic()
                self._deliver(job, partial(setattr, self, "progress"), share, last=False)

        return report

    def _deliver(self, job: _Job, receiver: Callable[[Any], object], value: Any, last: bool = True) -> None:
        def arrive() -> None:
            if job.cancel.is_set():
                return
            with hold(self._document):
                try:
                    receiver(value)
                except Exception as error:
                    job.failed(_sentence(error))
                if last:
                    self._forget(job)

        if self._loop is None:
            arrive()
        elif not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._schedule, job, arrive)

    def _schedule(self, job: _Job, arrive: Callable[[], None]) -> None:
        document: Any = self._document

        def enter() -> None:
            with set_curdoc(document):
                connected = document.session_context.session.connection_count
                if connected and not state.loaded:
                    state.onload(arrive)  # Panel drops held changes until the browser has drawn the page
                elif state.loaded and not connected:
                    self.cancel()  # Bokeh keeps a closed tab's session for up to half a minute
                else:
                    arrive()

        if document is None:
            arrive()
        elif not job.cancel.is_set():
            document.add_next_tick_callback(enter)

    def _forget(self, job: _Job) -> None:
        if self._jobs.get(job.key) is job:
            del self._jobs[job.key]
        label = next((other.label for other in self._jobs.values()), "")
        self.param.update(label=label, progress=None, compiling=self.compiling and bool(label))


def _sentence(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"This is a fault in PDFe Explorer ({type(error).__name__}). The server's log has the details."
