"""Files as users bring them, and the download from a stand-in for SDSS."""

import csv
import sys

import pandas as pd
import pytest
from astropy.io import fits
from astropy.table import Table

import pdfe
from benchmarks.driver import Tab, running_server
from tests import skyserver
from tests.catalogues import AWKWARD, FIRST_ID, small_catalogue


def error(app):
    return app.page.locator(".error:visible").text_content()


def test_names_stay_text_and_ids_keep_every_digit(app, tmp_path):
    path = tmp_path / "<img src=x>.csv"
    small_catalogue().rename(columns=AWKWARD).to_csv(path, index=False)
    app.upload(path)
    for name in AWKWARD.values():
        app.page.get_by_label("Add another column").select_option(label=name)
    app.press("Remove i")
    assert app.card("The strips of").locator("h2").text_content() == "The strips of ρ(=1+1 | <b>u</b>)"
    app.open("Catalogue")
    assert app.rows("Rows")[0][0] == str(FIRST_ID)
    assert app.page.get_by_text(path.name, exact=True).is_visible()
    assert app.card("Rows").last.get_by_role("columnheader", name="<b>u</b>").is_visible()
    assert app.page.locator("b:text-is('u'), img[src=x]").count() == 0
    saved = app.download(app.card("Rows").last.get_by_role("button", name="CSV"), tmp_path)
    with saved.open(encoding="utf-8-sig") as file:
        header, first, *_ = csv.reader(file)
    assert first[0] == str(FIRST_ID) and "<b>u</b>" in header
    assert not any(name.startswith("=") for name in header)
    app.press("Show Python")
    assert repr(list(AWKWARD.values())) in app.page.locator("dialog pre").text_content()


def test_bad_files_get_a_sentence_and_several_tables_or_files_load(app, tmp_path):
    before = app.plotted("grid", "rows 0")["x"].tolist()
    (tmp_path / "empty.csv").touch()
    app.upload(tmp_path / "empty.csv")
    assert "empty" in error(app)
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    app.upload(tmp_path / "photo.png")
    assert "photo.png" in error(app) and "pdfe-" not in error(app)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(1001 * 2**20)
    app.upload(tmp_path / "huge.csv")
    assert "1,000 MB" in error(app)
    assert app.plotted("grid", "rows 0")["x"].tolist() == before

    tables = [
        fits.BinTableHDU(Table.from_pandas(small_catalogue(rows)), name=f"T{rows}") for rows in (400, 800)
    ]
    fits.HDUList([fits.PrimaryHDU(), *tables]).writeto(tmp_path / "two.fits")
    app.upload(tmp_path / "two.fits")
    with pytest.raises(pdfe.SeveralTables) as question:
        pdfe.read_catalogue(tmp_path / "two.fits")
    app.select("Table", question.value.names[1])
    assert len(app.plotted("grid", "rows 0")["x"]) == (small_catalogue(800)["class"] == "QSO").sum()

    frame = small_catalogue(1200)
    for name, rows in frame.groupby("class"):
        rows.drop(columns="class").to_csv(tmp_path / f"{name}.csv", index=False)
    app.upload(*(tmp_path / f"{name}.csv" for name in ("GALAXY", "QSO", "STAR")))
    assert sorted(app.plotted("grid", "rows 0")["x"]) == sorted(frame["g"][frame["class"] == "QSO"])


def test_panel_serve_downloads_from_sdss_and_keeps_the_catalogue_when_that_fails(browser, tmp_path):
    objects = pd.concat([skyserver.made_up_objects()] * 4, ignore_index=True)
    objects["objID"] = FIRST_ID + objects.index
    command = [sys.executable, "-m", "panel", "serve", "pdfe_app", "--address", "127.0.0.1", "--port"]
    with skyserver.serve(objects) as sdss:
        env = {"PDFE_SKYSERVER": sdss.url, "XDG_CACHE_HOME": str(tmp_path)}
        with running_server(env=env, command=command) as server:
            app = Tab(browser)
            app.load(server.url)
            sdss.faults[1] = (403, "no")
            app.press("SDSS")
            assert error(app) and app.page.get_by_text("Simulated SDSS sample").is_visible()
            sdss.awake.clear()
            app.page.get_by_role("button", name="SDSS").click()
            app.press("Cancel")
            assert "Cancelled" in error(app)
            sdss.awake.set()
            app.press("SDSS")
            assert app.page.get_by_text("SDSS DR17", exact=True).is_visible()
            assert set(app.plotted("grid", "rows 0")["x"]) <= set(objects["g"][objects["class"] == "QSO"])
            assert not app.problems
            app.close()
