from pathlib import Path

import panel as pn
import pytest

from pdfe_app.page import Explorer
from pdfe_app.state import Catalogue, Store
from tests.catalogues import small_catalogue


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Saves a table in the current folder, where scripts look for it, and reads it as an upload would."""
    monkeypatch.chdir(tmp_path)

    def read_table(frame=None, name="it's mine.csv"):
        (small_catalogue() if frame is None else frame).to_csv(tmp_path / name, index=False)
        return Catalogue.read([tmp_path / name])

    return read_table


@pytest.fixture
def explore(read):
    """Opens a table in an explorer without a browser."""

    def open_table(frame=None, tab="Grid & strips"):
        store = Store(read(frame))
        store.tab = tab
        pn.panel(explorer := Explorer(store))
        return explorer

    return open_table


@pytest.fixture
def explorer(explore):
    return explore()


@pytest.fixture
def downloaded(tmp_path):
    """Runs an action, and gives the path of the file that the browser would save."""

    def download(store, action):
        files = []
        store.param.watch(lambda event: files.append(event.new), "file")
        action()
        (path := Path(tmp_path, f"saved-{files[0].name}")).write_bytes(files[0].content)
        return path

    return download
