"""Uploads, written chunk by chunk to a private folder, and the catalogues that are read from them."""

from base64 import b64decode
from collections.abc import Callable
from itertools import count
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

import param

from pdfe.errors import SeveralTables
from pdfe.photometry.corrections import EVERY_BAND
from pdfe_app.components import controls
from pdfe_app.components.base import Element, Problem, source
from pdfe_app.state import Catalogue, Store

MAX_UPLOAD_MB = 1000
MAX_UNPACKED_BYTES = 4 * MAX_UPLOAD_MB * 2**20
_CHUNK_BYTES = 4 * 2**20


class Files:
    """Uploaded files. They are deleted when nothing refers to this object any more."""

    def __init__(self, names: list[str]) -> None:
        self._folder = TemporaryDirectory(prefix="pdfe-")
        self.paths = [  # a folder each, since two files may have one name
            Path(self._folder.name, str(number), PureWindowsPath(name).name.strip(".") or "upload")
            for number, name in enumerate(names)
        ]
        for path in self.paths:
            path.parent.mkdir()
            path.touch()


class Upload(Element):
    """A button that takes files. It asks the browser for one chunk at a time, so neither holds them whole."""

    label = param.String("")
    filled = param.Boolean(False)
    progress = param.Parameter(None, doc="The share that has arrived, while files are on their way.")

    css = "upload.css"
    _esm = source("dom.js", "upload.js")

    def __init__(
        self, label: str, received: Callable[[Files], None], refused: Callable[[str], None], **params: Any
    ) -> None:
        super().__init__(label=label, **params)
        self._received, self._refused = received, refused
        self._files: Files | None = None
        self._requests = count()  # numbered, so that a late chunk cannot enter a newer upload
        self._waiting: list[dict[str, int]] = []
        self._chunks = 0
        self.on_msg(lambda event: self.receive(event.data))

    def receive(self, message: dict[str, Any]) -> None:
        """Take the browser's list of files, or a chunk that was asked for."""
        try:
            if "files" in message:
                self._begin(message["files"])
            elif self._waiting and message["request"] == self._waiting[0]["request"]:
                self._take(message["chunk"])
        except OSError as error:
            self._refuse(f"The upload could not be stored: {error.strerror}.")

    def _begin(self, files: list[dict[str, Any]]) -> None:
        if sum(file["size"] for file in files) > MAX_UPLOAD_MB * 2**20:
            self._refuse(
                f"The upload limit is {MAX_UPLOAD_MB:,} MB. Open larger files with `pdfe serve FILE`."
            )
            return
        self._files = Files([file["name"] for file in files])
        self._waiting = [
            {"request": next(self._requests), "file": number, "start": start, "stop": start + _CHUNK_BYTES}
            for number, file in enumerate(files)
            for start in range(0, file["size"], _CHUNK_BYTES)
        ]
        self._chunks = len(self._waiting)
        self._go_on()

    def _take(self, chunk: str | None) -> None:
        if chunk is None or self._files is None:
            self._refuse("The browser could not read the file.")
            return
        with self._files.paths[self._waiting.pop(0)["file"]].open("ab") as file:
            file.write(b64decode(chunk))
        self._go_on()

    def _go_on(self) -> None:
        if self._waiting:
            self.progress = 1 - len(self._waiting) / self._chunks
            self.send(self._waiting[0])
        elif files := self._files:
            self._received(files)
            self._files = self.progress = None

    def _refuse(self, problem: str) -> None:
        self._files, self._waiting, self.progress = None, [], None
        self._refused(problem)


class CatalogueUpload:
    """The `button`, the `tables` to choose among when a file has several, and their `error` line."""

    def __init__(self, store: Store, label: str, loaded: Callable[[Catalogue], None], **params: Any) -> None:
        self.error = Problem()
        self.button = Upload(label, self._read, self.error.show, **params)
        self.tables = controls.menu("Table", None, visible=False, sizing_mode="stretch_width")
        self._store, self._loaded = store, loaded
        self._files: Files | None = None
        controls.on_edit(self.tables, self._on_table)
        store.param.watch(self._forget_error, "setup")

    def load(self, activity: str, work: Callable[[], Catalogue]) -> None:
        """Get a catalogue from elsewhere. Like an upload, it replaces any that is still on its way."""
        self._files, self.tables.visible = None, False
        self._store.runner.submit(self, activity, work, self._finish, self.error.show)

    def _read(self, files: Files, table: str | None = None) -> None:
        def read() -> Catalogue | SeveralTables:
            try:
                return Catalogue.read(files.paths, table, MAX_UNPACKED_BYTES)
            except SeveralTables as question:
                return question.with_traceback(None)

        def done(outcome: Catalogue | SeveralTables) -> None:
            if isinstance(outcome, Catalogue):
                self._finish(outcome)
            else:
                self.error.show(f"The file holds {len(outcome.names):,} tables: choose one.")
                controls.display(self.tables, {"Choose…": None} | {n: n for n in outcome.names}, None)
                self._files, self.tables.visible = files, True

        if table is None:
            self._files, self.tables.visible = None, False
        self._store.runner.submit(self, "Reading the catalogue", read, done, self.error.show)

    def _forget_error(self, _: Any) -> None:
        """The user has moved on, unless a question still waits for its answer."""
        if not self.tables.visible:
            self.error.show("")

    def _on_table(self, table: str | None) -> None:
        if self._files is not None and table is not None:
            self._read(self._files, table)

    def _finish(self, catalogue: Catalogue) -> None:
        self._loaded(catalogue)  # if it refuses, the runner shows why
        self.error.show("")


class ZeroPoint:
    """A `box` that asks for the zero point of a catalogue's fluxes, if its file gives none."""

    def __init__(self, corrected: Callable[[Catalogue], object], **params: Any) -> None:
        self.box = controls.NumberBox(
            "Zero point, mag", self._on_edit, placeholder="such as 23.9", visible=False, **params
        )
        self._corrected = corrected
        self._catalogue: Any = None

    def display(self, catalogue: Catalogue | None) -> None:
        self._catalogue = catalogue
        given = catalogue.for_every_band.get("zero_point") if catalogue else None
        is_unknown = bool(catalogue and catalogue.roles.unknown_zero_points)
        self.box.display(given)
        self.box.visible = is_unknown or given is not None

    def _on_edit(self, zero_point: float | None) -> None:
        self._corrected(self._catalogue.corrected(EVERY_BAND, zero_point=zero_point))
