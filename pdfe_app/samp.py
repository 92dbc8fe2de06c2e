"""Exchange tables, selections and the highlighted row with TOPCAT and other tools on this computer.

They talk by SAMP, through a hub that TOPCAT starts by itself. Nothing here knows of the page.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4
from xmlrpc.client import Error as RpcError

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import pdfe
from pdfe.errors import InputError
from pdfe_app.samp_hub import LOOPBACK, NO_HUB, ask, local_file, local_hub

_NOT_A_FILE = (
    "Only files on this computer are accepted, and this table was offered by a link, as TOPCAT does: "
    "save it there, and upload the file to PDFe Explorer."
)
_LOADS = {"table.load.fits": ".fits", "table.load.votable": ".vot"}  # the quicker first
_SELECT, _HIGHLIGHT = "table.select.rowList", "table.highlight.row"
_LOAD_SECONDS, _ANSWER_SECONDS = 120, 10
_SETTLE_SECONDS, _RETRY_SECONDS = 5, 0.2


@dataclass(frozen=True, eq=False)
class SharedTable:
    """A table that both sides hold. Its rows are told by their position, from 0."""

    name: str
    frame: pd.DataFrame
    id: str
    urls: tuple[str, ...]


def _ignore(*arguments: Any) -> None:
    pass


@dataclass
class SampLink:
    """One visitor's connection to the hub. It opens no socket before `connect`.

    The callbacks run in threads of the link. An `InputError` from one goes back to the sender.

    Parameters
    ----------
    on_table, on_rows, on_highlight : callable
        Called with the `SharedTable` and, for the last two, the positions of its rows or of its row.
    on_problem : callable
        Called with a sentence when a message is refused or the hub goes away.
    max_bytes : int, optional
        The largest table that is accepted.

    Examples
    --------
    >>> link = SampLink(on_rows=lambda table, rows: print(table.frame.iloc[rows]))
    >>> link.connect()  # doctest: +SKIP
    >>> shared = link.send_table(pdfe.sample_catalogue(), "sample")  # doctest: +SKIP
    >>> link.send_rows(shared, [3, 14, 15])  # doctest: +SKIP
    """

    on_table: Callable[[SharedTable], None] = _ignore
    on_rows: Callable[[SharedTable, NDArray[np.int64]], None] = _ignore
    on_highlight: Callable[[SharedTable, int], None] = _ignore
    on_problem: Callable[[str], None] = _ignore
    max_bytes: int | None = None

    def __post_init__(self) -> None:
        self._client: Any = None
        self._folder: TemporaryDirectory[str] | None = None
        self._tables: dict[str, SharedTable] = {}  # by id and by address
        self._settled_at = 0.0

    @property
    def is_connected(self) -> bool:
        return self._client is not None

    def connect(self) -> None:
        """Join the hub, or raise an `InputError` that says how to start one."""
        from pyvo import samp

        if self.is_connected:
            return
        hub = local_hub()
        samp.conf.use_internet = False  # or pyvo would call a web site, to see whether it is online
        client = samp.SAMPIntegratedClient("PDFe Explorer", "Densities and quasar candidates", addr=LOOPBACK)
        try:
            client.connect(hub_params=hub)
        except (OSError, RpcError, samp.SAMPHubError):
            raise InputError(NO_HUB) from None
        self._client, self._folder = client, TemporaryDirectory(prefix="pdfe-", ignore_cleanup_errors=True)
        with self._talking():
            client.unbind_receive_call("client.env.get")  # with which any tool could read our environment
            for kind in (*_LOADS, _SELECT, _HIGHLIGHT, "samp.hub.event.shutdown", "samp.hub.disconnect"):
                client.bind_receive_message(kind, self._receive)

    def disconnect(self) -> None:
        """Leave the hub, and remove the files that were written for it."""
        client, self._client, self._tables = self._client, None, {}
        if client is not None:
            with suppress(OSError, RpcError):  # the hub may have gone first
                client.disconnect()
        if self._folder is not None:
            self._folder.cleanup()

    def peers(self) -> list[str]:
        """The names of the other tools that take tables."""
        with self._talking() as client:
            return [self._name(client, peer) for peer in self._loaders(client)]

    def send_table(self, frame: pd.DataFrame, name: str) -> SharedTable:
        """Have every tool that takes tables load `frame`, and wait until they have."""
        with self._talking() as client:
            if not (loaders := self._loaders(client)):
                raise InputError("No tool that takes tables is connected: start TOPCAT.")
            assert self._folder
            identifier = f"pdfe-{uuid4().hex}"
            paths = {kind: Path(self._folder.name, identifier + _LOADS[kind]) for kind in {*loaders.values()}}
            for path in paths.values():
                pdfe.write_table(frame, path)
            urls = {kind: path.as_uri() for kind, path in paths.items()}
            table = self._remember(SharedTable(name, frame, identifier, tuple(urls.values())))
            for peer, kind in loaders.items():
                message = _message(kind, {"url": urls[kind], "table-id": identifier, "name": name})
                if cause := ask(client, peer, message, _LOAD_SECONDS):
                    raise InputError(f"{self._name(client, peer)} could not load the table: {cause}")
        self._settled_at = time.monotonic() + _SETTLE_SECONDS
        return table

    def send_rows(self, table: SharedTable, rows: Iterable[int]) -> None:
        """Select these rows of `table` in the other tools."""
        self._tell(_SELECT, table, {"row-list": [str(row) for row in _positions(table, list(rows))]})

    def send_highlight(self, table: SharedTable, row: int) -> None:
        """Point the other tools to one row of `table`."""
        self._tell(_HIGHLIGHT, table, {"row": str(_positions(table, [row])[0])})

    def forget(self, table: SharedTable) -> None:
        """Let go of a table that is no longer shown."""
        self._tables = {key: other for key, other in self._tables.items() if other is not table}

    def _tell(self, kind: str, table: SharedTable, parameters: dict[str, Any]) -> None:
        """It is enough that one tool knows the table. TOPCAT does so only a moment after it has loaded it."""
        message = _message(kind, {"table-id": table.id, "url": table.urls[0]} | parameters)
        with self._talking() as client:
            while True:
                peers = client.get_subscribed_clients(kind)
                causes = [ask(client, peer, message, _ANSWER_SECONDS) for peer in peers]
                if not all(causes):
                    return
                if not causes or time.monotonic() > self._settled_at:
                    raise InputError(f"No tool took the rows of {table.name}; send the table again.")
                time.sleep(_RETRY_SECONDS)

    @contextmanager
    def _talking(self) -> Iterator[Any]:
        if (client := self._client) is None:
            raise InputError("Connect to SAMP first.")
        try:
            yield client
        except ConnectionError:
            self.disconnect()
            raise InputError(NO_HUB) from None
        except RpcError as error:
            raise InputError(f"The SAMP hub reports: {getattr(error, 'faultString', error)}") from None

    def _loaders(self, client: Any) -> dict[str, str]:
        """For each tool that takes tables, the message that it is best sent them by."""
        return {peer: kind for kind in reversed(_LOADS) for peer in client.get_subscribed_clients(kind)}

    def _name(self, client: Any, peer: str) -> str:
        return str(client.get_metadata(peer).get("samp.name", peer))

    def _remember(self, table: SharedTable) -> SharedTable:
        self._tables = self._tables | dict.fromkeys([table.id, *table.urls], table)
        return table

    def _receive(
        self, key: str, sender: str, call: str | None, kind: str, parameters: Mapping[str, Any], extra: Any
    ) -> None:
        client, reply = self._client, {"samp.status": "samp.ok", "samp.result": {}}
        try:
            self._act(kind, parameters)
        except InputError as error:
            reply = {"samp.status": "samp.error", "samp.error": {"samp.errortxt": str(error)}}
            self.on_problem(str(error))
        if call and client is self._client is not None:
            client.reply(call, reply)

    def _act(self, kind: str, parameters: Mapping[str, Any]) -> None:
        url, identifier = str(parameters.get("url", "")), str(parameters.get("table-id", ""))
        if kind in _LOADS:
            if (path := local_file(url)) is None:
                raise InputError(_NOT_A_FILE)
            frame = pdfe.read_catalogue(path, max_bytes=self.max_bytes)
            name = str(parameters.get("name") or path.name)
            self.on_table(self._remember(SharedTable(name, frame, identifier or url, (url,))))
        elif kind not in (_SELECT, _HIGHLIGHT):
            self.disconnect()
            self.on_problem("The SAMP hub has closed the connection.")
        elif (table := self._tables.get(identifier) or self._tables.get(url)) is None:
            raise InputError("Those rows belong to a table that is not open in PDFe Explorer.")
        elif kind == _SELECT:
            self.on_rows(table, _positions(table, parameters.get("row-list")))
        else:
            self.on_highlight(table, int(_positions(table, [parameters.get("row")])[0]))


def _message(kind: str, parameters: dict[str, Any]) -> dict[str, Any]:
    return {"samp.mtype": kind, "samp.params": parameters}


def _positions(table: SharedTable, rows: Any) -> NDArray[np.int64]:
    with suppress(TypeError, ValueError, OverflowError):
        positions = np.array([int(str(row)) for row in rows], np.int64)
        if ((positions >= 0) & (positions < len(table.frame))).all():
            return positions
    raise InputError(f"The rows of {table.name} are numbered from 0 to {len(table.frame) - 1:,}.")
