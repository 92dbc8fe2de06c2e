from contextlib import ExitStack
from threading import Event, Timer

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pdfe
from pdfe.datasets import sdss
from pdfe.errors import Cancelled, InputError
from pdfe.work import watch
from tests import skyserver

ERROR_PAGE = "<html><head>\n<title>Skyserver Error</title>\n</head><body bgcolor=white>\n</body></html>"


@pytest.fixture(scope="module")
def objects():
    return skyserver.made_up_objects()


@pytest.fixture(autouse=True)
def start(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with ExitStack() as servers:

        def start(objects):
            server = servers.enter_context(skyserver.serve(objects))
            monkeypatch.setenv("PDFE_SKYSERVER", server.url)
            return server

        yield start


@pytest.fixture
def server(start, objects):
    return start(objects.iloc[::5])


def go_offline(server):
    server.shutdown()
    server.server_close()


def test_rows_have_the_papers_balance_and_the_servers_values(server, objects):
    table = pdfe.fetch_sdss(1001)
    assert table["class"].value_counts().to_dict() == {"QSO": 500, "STAR": 251, "GALAXY": 250}
    stored = objects.set_index("objID").loc[table["objid"], table.columns[1:]].reset_index(drop=True)
    pd.testing.assert_frame_equal(table.drop(columns="objid"), stored)


def test_each_class_comes_from_all_over_the_sky(server):
    for _, rows in pdfe.fetch_sdss(1000).groupby("class"):
        assert stats.kstest(rows["ra"] / 360, "uniform").pvalue > 0.01


def test_flags_select_as_sdss_recommends(start, objects):
    rng = np.random.default_rng(1)
    flags = (rng.random((len(objects), 62)) < 0.1) @ (1 << np.arange(62)) ^ skyserver.BINNED1
    flagged = objects.assign(
        flags=flags,
        psfMagErr_g=rng.uniform(0, 0.4, len(objects)),
        zWarning=rng.choice([0, 0, 0, 4], len(objects)),
    )
    start(flagged)
    # The masks of SkyServer's sample query for clean photometry.
    clean = flagged[
        (flags & 0x10000000 != 0)
        & (flags & 0x8100000C00A0 == 0)
        & ((flags & 0x400000000000 == 0) | (flagged["psfMagErr_g"] <= 0.2))
        & ((flags & 0x100000000000 == 0) | (flags & 0x1000 == 0))
        & (flagged["zWarning"] == 0)
    ]
    quasars = clean.loc[clean["class"] == "QSO", "objID"]
    table = pdfe.fetch_sdss(2 * len(quasars))
    assert set(table.loc[table["class"] == "QSO", "objid"]) == set(quasars)
    assert table["objid"].isin(clean["objID"]).all()


def test_a_large_download_comes_in_bounded_parts_with_progress(start, objects, monkeypatch):
    server = start(objects)
    whole = pdfe.fetch_sdss(4000)
    asked = len(server.queries)
    monkeypatch.setattr(sdss, "_ROWS_PER_QUERY", 300)
    shares = []
    with watch(shares.append):
        pd.testing.assert_frame_equal(pdfe.fetch_sdss(4000, refresh=True), whole)
    assert len(server.queries) - asked > 4000 / 300
    assert (shares[0], shares[-1]) == (0, 1)
    assert 0 <= np.diff(shares).min() <= np.diff(shares).max() < 0.2


def test_an_object_with_two_spectra_comes_once(start, objects):
    start(pd.concat([objects.iloc[::10]] * 2))
    assert pdfe.fetch_sdss(400)["objid"].nunique() == 400


def test_missing_photometry_is_nan(start, objects):
    start(objects.iloc[::10].assign(u=-9999, err_u=-9999))
    missing = pdfe.fetch_sdss(100).isna()
    assert list(missing.columns[missing.all()]) == list(missing.columns[missing.any()]) == ["u", "err_u"]


def test_a_second_call_needs_no_network_unless_refreshed(server):
    table = pdfe.fetch_sdss(200)
    go_offline(server)
    pd.testing.assert_frame_equal(pdfe.fetch_sdss(200), table)
    with pytest.raises(InputError, match=r"cannot be reached.*online"):
        pdfe.fetch_sdss(200, refresh=True)
    pd.testing.assert_frame_equal(pdfe.fetch_sdss(200), table)


def test_a_damaged_or_unwritable_cache_costs_nothing(server, tmp_path, monkeypatch):
    table = pdfe.fetch_sdss(200)
    damaged = next(tmp_path.rglob("*.parquet"))
    damaged.write_bytes(damaged.read_bytes()[:100])
    pd.testing.assert_frame_equal(pdfe.fetch_sdss(200), table)
    monkeypatch.setenv("XDG_CACHE_HOME", str(damaged))
    pd.testing.assert_frame_equal(pdfe.fetch_sdss(200), table)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (
            (503, "<html><body><h1>503 Service Unavailable</h1></body></html>"),
            "HTTP 503.*It says: 503 Service Unavailable$",
        ),
        ((200, ERROR_PAGE), "error in place of a table. It says: Skyserver Error$"),
        ((200, "#Table1\nerror_message\nMaximum 60 queries allowed per minute"), "says: Maximum 60 queries"),
        ((200, ""), "error in place of a table"),
    ],
)
def test_an_error_reply_is_reported_and_the_next_call_carries_on(server, fault, message):
    server.faults[3] = fault
    with pytest.raises(InputError, match=message):
        pdfe.fetch_sdss(200)
    assert len(pdfe.fetch_sdss(200)) == 200
    assert server.queries[3] == server.queries[2]


def test_a_reply_that_breaks_off_is_not_taken_for_a_table(server):
    server.missing_bytes = 2
    with pytest.raises(InputError, match="broke off"):
        pdfe.fetch_sdss(200)


def test_cancelling_does_not_wait_for_the_reply(server, monkeypatch):
    monkeypatch.setattr(sdss, "_TIMEOUT", 10)
    server.awake.clear()
    cancel = Event()
    Timer(0.5, cancel.set).start()
    with watch(cancel=cancel), pytest.raises(Cancelled):
        pdfe.fetch_sdss(200)


def test_asking_for_more_than_there_is_names_the_class(server):
    with pytest.raises(InputError, match=r"only [\d,]+ clean objects of class QSO"):
        pdfe.fetch_sdss(10_000)


@pytest.mark.parametrize("rows", [0, -5, sdss.MAX_ROWS + 1, 1000.5, "1000"])
def test_a_bad_size_is_refused_before_any_request(server, rows):
    with pytest.raises(InputError, match="Ask for 100 to 500,000 rows"):
        pdfe.fetch_sdss(rows)
    assert server.queries == []
