import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path

import pdfe
from tests.catalogues import small_catalogue
from tests.figures import cards, marks, open_tab, press, same_as_script, zoom

CORNERS = np.array([(-0.5, -0.5), (0.9, -0.4), (0.8, 0.7), (0.3, 0.3), (-0.4, 0.6)])


def sample(count=1500):
    frame = pdfe.sample_catalogue().head(count)[["ra", "dec", "u", "g", "r", "i", "class"]]
    return frame.assign(objid=1237645879551066263 + np.arange(count))


@pytest.fixture
def view(explore):
    return explore(sample(), "Objects").view("Objects")


def lasso(view):
    view.store.selection.lasso(view.planes[0].chart.rows, *CORNERS.T)
    frame = sample()
    return frame[Path(CORNERS).contains_points(np.column_stack([frame.u - frame.g, frame.g - frame.r]))]


def test_a_lasso_fills_the_sky_the_table_the_download_and_the_script(view, downloaded):
    expected = lasso(view)
    assert 100 < len(expected) < 1000
    x, _ = view.result.census.quantities.sky().project(expected.ra, expected.dec)
    np.testing.assert_allclose(marks(view, "sky")["selection"].x, x)
    assert view.table.frame.objid.tolist() == expected.objid.tolist()
    saved = pd.read_csv(downloaded(view.store, lambda: view.table.press("CSV")))
    assert saved.objid.tolist() == expected.objid.tolist()
    names = {}
    exec(view.script(), names)
    assert names["selected"].objid.tolist() == expected.objid.tolist()
    assert pdfe.read_catalogue("objects.fits").objid.tolist() == expected.objid.tolist()


def test_the_script_saves_every_figure_as_it_is_on_screen(explore):
    view = explore(sample(700).assign(redshift=pdfe.sample_catalogue().redshift), "Objects").view("Objects")
    view.store.selection.lasso(view.planes[0].chart.rows, *CORNERS.T)
    view.param.update(colour="typicality", frame="galactic", y2="r")
    zoom(view.planes[1])
    press(view, "Fit p(z)")
    assert all(card.chart is not None for card in cards(view).values()) and len(cards(view)) == 6
    same_as_script(view)


def test_stepping_goes_through_a_list_in_its_order(view):
    scores = pdfe.score_catalogue(view.store.analysis.classifier(), sample())
    rarest = scores.typicality.sort_values(kind="stable").index[:20]
    view.listed = "least typical"
    for by, place in [(1, 0), (1, 1), (1, 2), (-1, 1), (-1, 0), (-1, 0)]:
        view.step(by)
        assert str(scores.objid[rarest[place]]) in view.card.facts.text
    press(view, "Select all")
    assert view.store.selection.positions.tolist() == sorted(rarest)
    view.listed = "misclassified"
    wrong = (scores.predicted == "QSO").fillna(False) != (scores["class"] == "QSO")
    assert set(view.table.positions) == set(np.flatnonzero(wrong))


def test_the_card_adds_up_and_links_to_the_viewers(view):
    view.store.selection.highlighted, row = 7, sample().iloc[[7]]
    total = marks(view, "verdict")["parts"].right[-1]
    assert total == pytest.approx(view.store.analysis.classifier().log_ratio(row)[0], abs=0.01)
    assert marks(view, "bands")["object"].y == pytest.approx(row[["u", "g", "r", "i"]].to_numpy()[0])
    links = re.findall(r'href="https://([^/]+)[^"]*ra=([\d.]+)&amp;dec=([-\d.]+)', view.card.facts.text)
    assert [host for host, *_ in links] == ["skyserver.sdss.org", "www.legacysurvey.org"]
    assert all(
        (float(ra), float(dec)) == pytest.approx((row.ra.item(), row.dec.item())) for _, ra, dec in links
    )


def test_a_click_highlights_the_nearest_row_and_one_in_the_table_selects(view):
    view.table.pick(12)
    assert view.store.selection.positions.tolist() == [12] and view.listed == "all"
    expected = lasso(view)
    view.table.pick(3)
    assert view.store.selection.highlighted == expected.index[3] and len(view.table.frame) == len(expected)


def test_a_catalogue_without_positions_or_classes_gets_the_rest(explore):
    frame = sample()[["u", "g", "r", "i"]].copy()
    frame.loc[5, "r"] -= 6
    view = explore(frame, "Objects").view("Objects")
    assert "No positions" in view.sky.message and not view.problem.text
    view.param.update(listed="least typical", colour="typicality")
    assert 5 in view.table.positions[:3] and view.planes[0].chart.colour_bar()
    lasso(view)
    view.store.make_class("blue")
    assert view.card.verdict.chart is not None and "Labelled" in view.card.facts.text


def test_plain_columns_and_awkward_names_stay_text(explore):
    frame = small_catalogue()[["g", "r", "class"]].rename(columns={"g": "<b>one", "r": "two"})
    explorer = explore(frame.replace({"class": {"STAR": "<img src=x>"}}), "Objects")
    view = open_tab(explorer, "Objects")
    view.store.selection.highlighted = int(np.flatnonzero(frame["class"] == "STAR")[0])
    assert "<img" not in view.card.facts.object and "&lt;img" in view.card.facts.object
    assert view.planes[0].chart.x.label == "<b>one" and "No bands" in view.card.bands.message
