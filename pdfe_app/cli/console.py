"""How every command talks: results on stdout; notes, progress and faults on stderr."""

import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import typer

from pdfe.errors import InputError, InputWarning, SeveralTables

FAILED, INTERRUPTED = 1, 130


def reporting(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a user's fault into one sentence and an exit code."""

    @wraps(command)
    def run(**options: Any) -> None:
        # As with Ctrl-C, the stack unwinds, which removes temporary files.
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with _warnings_as_notes():
                command(**options)
        except SeveralTables as error:
            stop(f"Error: {error} Pass --table NAME.", FAILED)
        except InputError as error:
            stop(f"Error: {error}", FAILED)
        except BrokenPipeError:
            raise  # typer ends quietly, as `| head` expects
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno else error
            stop(f"Error: {cause}{f' ({error.filename})' if error.filename else ''}.", FAILED)
        except KeyboardInterrupt:
            stop("Interrupted.", INTERRUPTED)
        finally:
            signal.signal(signal.SIGTERM, previous)

    return run


@contextmanager
def _warnings_as_notes() -> Iterator[None]:
    """What the engine says of the user's data is shown as a sentence, without a line of our source."""
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if issubclass(category, InputWarning):
            note(str(message))
        else:
            usual(message, category, *place, **more)

    with warnings.catch_warnings(action="default", category=InputWarning):
        warnings.showwarning = show
        yield


def note(text: str) -> None:
    typer.echo(text, err=True)


def stop(text: str, code: int) -> None:
    note(text)
    raise typer.Exit(code)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, float | None, str], None]]:
    """A function to call with what is done, the total and their unit. It draws only on a terminal."""
    from numba.core.event import install_listener
    from tqdm import tqdm

    from pdfe_app.compiling import EVENT, NOTICE, OnCompile

    with (
        tqdm(desc=title, disable=None, leave=False, delay=0.3, miniters=0) as bar,
        install_listener(EVENT, OnCompile(lambda: bar.disable or bar.write(NOTICE, sys.stderr))),
    ):

        def show(done: float, total: float | None, unit: str) -> None:
            bar.total, bar.unit, bar.unit_scale = total, f" {unit}", unit == "rows"
            bar.bar_format = None if unit else "{l_bar}{bar}| {elapsed}"
            bar.update(done - bar.n)

        yield show


@contextmanager
def engine_progress(title: str) -> Iterator[None]:
    """A bar for the stages that the engine reports."""
    from pdfe.work import watch

    with progress_bar(title) as show, watch(lambda share: show(share, 1, "")):
        yield
