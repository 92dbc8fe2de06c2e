"""Files that the server writes and the browser saves."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from pdfe_app.components.base import Element
from pdfe_app.components.widgets import Button
from pdfe_app.store import Store


def send_file(element: Element, store: Store, name: str, write: Callable[[Path], object]) -> None:
    """Let `write(path)` make a file, off the event loop, and have the browser save it through `element`."""

    def content() -> bytes:
        with TemporaryDirectory() as folder:
            write(path := Path(folder, name))
            return path.read_bytes()

    def send(data: bytes) -> None:
        element._send_msg({"name": name, "content": data})

    store.runner.submit((element, name), f"Writing {name}", content, send)


def download_button(store: Store, label: str, filename: str, write: Callable[[Path], object]) -> Button:
    """A button that saves the file `filename`, which `write(path)` makes."""
    button: Button = Button(label, lambda: send_file(button, store, filename, write))
    return button
