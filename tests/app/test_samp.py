"""Both ways through a real hub on 127.0.0.1, with pyvo's client in TOPCAT's place."""

from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from pyvo import samp

import pdfe
from pdfe.errors import InputError
from pdfe_app.samp import SampLink
from tests.figures import press

FRAME = pd.DataFrame({"objid": [1237645879551066263 + row for row in range(4)], "g": [19.5, 20, 20.5, 21]})
SECONDS = 20


@pytest.fixture
def lock(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # a hub tidies the lock files there
    monkeypatch.setenv("SAMP_HUB", f"std-lockurl:{(tmp_path / 'hub').as_uri()}")
    with samp.conf.set_temp("use_internet", False):
        yield tmp_path / "hub"


@pytest.fixture
def hub(lock):
    (hub := samp.SAMPHubServer(addr="127.0.0.1", web_profile=False, pool_size=4)).start()
    yield hub
    hub.stop()


class Tool:
    """Keeps what it is sent."""

    def __init__(self, hub, loads):
        self.client, self.messages = samp.SAMPIntegratedClient("tool", addr="127.0.0.1"), Queue()
        self.client.connect(hub)
        self.refusals = 0
        for kind in (loads, "table.select.rowList", "table.highlight.row"):
            self.client.bind_receive_message(kind, self.receive)

    def receive(self, key, sender, call, kind, parameters, extra):
        if self.refusals:
            self.refusals -= 1
            self.client.ereply(call, samp.SAMP_STATUS_ERROR, error={"samp.errortxt": "No such table"})
        else:
            self.messages.put(parameters)
            self.client.ereply(call, samp.SAMP_STATUS_OK, result={})

    def call(self, kind, **parameters):
        (peer,) = self.client.get_subscribed_clients(kind)
        message = {"samp.mtype": kind, "samp.params": {k.replace("_", "-"): v for k, v in parameters.items()}}
        replies = Queue()
        self.client.bind_receive_response("tag", lambda key, sender, tag, reply: replies.put(reply))
        self.client.call(peer, "tag", message)
        return replies.get(timeout=SECONDS)


@pytest.fixture
def tool(hub, request):
    yield (tool := Tool(hub, getattr(request, "param", "table.load.votable")))
    tool.client.disconnect()


@pytest.fixture
def heard():
    return Queue()


@pytest.fixture
def link(hub, heard):
    link = SampLink(*[lambda *arguments: heard.put(arguments)] * 4)
    link.connect()
    yield link
    link.disconnect()


@pytest.mark.parametrize("tool", ["table.load.votable", "table.load.fits"], indirect=True)
def test_a_table_goes_out_and_its_rows_go_both_ways(link, tool, heard):
    assert link.peers() == ["tool"]
    shared = link.send_table(FRAME, "candidates")
    load = tool.messages.get(timeout=SECONDS)
    path = Path(url2pathname(urlsplit(load["url"]).path))
    assert (load["name"], Table.read(path)["objid"].tolist()) == ("candidates", FRAME["objid"].tolist())

    tool.refusals = 2  # as TOPCAT answers just after it has loaded a table
    link.send_rows(shared, [3, 1])
    names = {"table-id": load["table-id"], "url": load["url"]}
    assert tool.messages.get(timeout=SECONDS) == names | {"row-list": ["3", "1"]}
    link.send_highlight(shared, 2)
    assert tool.messages.get(timeout=SECONDS) == names | {"row": "2"}

    tool.call("table.select.rowList", table_id=load["table-id"], row_list=["0", "2"])
    table, rows = heard.get_nowait()
    assert (table, rows.tolist()) == (shared, [0, 2])
    tool.client.enotify_all("table.highlight.row", url=load["url"], row="3")
    assert heard.get(timeout=SECONDS) == (shared, 3)

    link.disconnect()
    assert not path.exists()


def test_a_table_comes_in_and_its_rows_go_back(link, tool, heard, tmp_path):
    Table.from_pandas(FRAME).write(path := tmp_path / "my stars.vot", format="votable")
    assert tool.call("table.load.votable", url=path.as_uri(), table_id="t1")["samp.status"] == "samp.ok"
    (table,) = heard.get_nowait()
    pd.testing.assert_frame_equal(table.frame, FRAME)
    link.send_rows(table, [1])
    assert tool.messages.get(timeout=SECONDS) == {"table-id": "t1", "url": path.as_uri(), "row-list": ["1"]}
    tool.refusals = 1
    with pytest.raises(InputError, match="No tool took the rows"):
        link.send_highlight(table, 1)


def test_what_cannot_be_used_is_refused_to_both_sides(link, tool, heard, hub, tmp_path):
    shared = link.send_table(FRAME, "candidates")
    (tmp_path / "empty.vot").touch()
    for kind, parameters, cause in [
        ("table.load.votable", {"url": hub.params["samp.hub.xmlrpc.url"]}, "Only files on this computer"),
        ("table.load.votable", {"url": tmp_path.as_uri()}, "Only files on this computer"),
        ("table.load.votable", {"url": (tmp_path / "empty.vot").as_uri()}, "it is empty"),
        ("table.select.rowList", {"table_id": "other", "row_list": ["0"]}, "not open"),
        ("table.select.rowList", {"table_id": shared.id, "row_list": ["-1"]}, "from 0 to 3"),
        ("table.highlight.row", {"table_id": shared.id, "row": "4"}, "from 0 to 3"),
    ]:
        assert cause in tool.call(kind, **parameters)["samp.error"]["samp.errortxt"]
        assert cause in heard.get_nowait()[0]
    assert not tool.client.get_subscribed_clients("client.env.get")


@pytest.mark.filterwarnings("ignore::pyvo.samp.SAMPWarning")
def test_nothing_is_sent_without_a_tool_and_a_hub_that_stops_is_noticed(link, hub):
    with pytest.raises(InputError, match="No tool"):
        link.send_table(FRAME, "candidates")
    hub.stop()
    with pytest.raises(InputError, match=r"No SAMP hub|Connect to SAMP"):  # its farewell may not arrive
        link.peers()
    assert not link.is_connected


def test_without_a_hub_one_sentence_says_how_to_start_one(lock):
    link = SampLink()
    with pytest.raises(InputError, match="start TOPCAT"):
        link.connect()
    lock.write_text("samp.secret=s\nsamp.hub.xmlrpc.url=http://hub.invalid/\n")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match=r"only one at 127\.0\.0\.1"):
        patch.delattr(samp, "SAMPIntegratedClient")  # so that a failure here cannot reach out
        link.connect()
    assert not link.is_connected


def test_the_page_and_a_tool_exchange_tables_selections_and_the_highlighted_row(explore, tool, tmp_path):
    frame = pdfe.sample_catalogue().head(600)[["g", "r"]].assign(objid=FRAME.objid[0] + np.arange(600))
    view = explore(frame, "Objects").view("Objects")
    store, selection = view.store, view.store.selection
    selection.pick([3, 5])
    press(view, "Connect")
    press(view, "Send table")
    loaded = tool.messages.get(timeout=SECONDS)
    table = Table.read(url2pathname(urlsplit(loaded["url"]).path))
    assert list(table["objid"]) == frame.objid.tolist() and "typicality" in table.colnames
    assert tool.messages.get(timeout=SECONDS)["row-list"] == ["3", "5"]
    selection.highlighted = 9
    assert tool.messages.get(timeout=SECONDS)["row"] == "9"

    tool.call("table.select.rowList", table_id=loaded["table-id"], row_list=["7", "2"])
    tool.call("table.highlight.row", table_id=loaded["table-id"], row="7")
    assert view.table.frame.objid.tolist() == frame.objid[[2, 7]].tolist() and selection.highlighted == 7

    pdfe.write_table(frame[100:], path := tmp_path / "theirs.vot")
    tool.call("table.load.votable", url=path.as_uri(), table_id="theirs", name="theirs")
    assert store.catalogue.frame.objid.tolist() == frame.objid[100:].tolist()
    assert tool.messages.empty()  # nothing was echoed
    selection.pick([1])
    assert tool.messages.get(timeout=SECONDS) | {"url": ""} == {
        "table-id": "theirs",
        "url": "",
        "row-list": ["1"],
    }
    store.runner.close()
    assert not view.topcat.link.is_connected


def test_connect_without_a_hub_says_how_to_start_one(explore, lock):
    view = explore(FRAME.sample(40, replace=True).assign(g=np.linspace(18, 22, 40)), "Objects").view(
        "Objects"
    )
    press(view, "Connect")
    assert "start TOPCAT" in view.topcat.notice.text
