import panel as pn
import pytest

from pdfe_app.page import Explorer
from pdfe_app.state import Catalogue, Store
from tests.catalogues import small_catalogue


@pytest.fixture
def explore(tmp_path, monkeypatch):
    """Opens a table in an explorer without a browser. Its file is in the current folder, for scripts."""
    monkeypatch.chdir(tmp_path)

    def open_table(frame=None):
        path = tmp_path / "it's mine.csv"
        (small_catalogue() if frame is None else frame).to_csv(path, index=False)
        explorer = Explorer(Store(Catalogue.read([path])))
        pn.panel(explorer)
        return explorer

    return open_table


@pytest.fixture
def explorer(explore):
    return explore()
