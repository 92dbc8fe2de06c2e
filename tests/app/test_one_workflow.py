"""The page, the command line and Show Python give the same model and the same figures."""

import json
import re

import numpy as np
import pytest
from typer.testing import CliRunner

import pdfe
from pdfe_app.cli import app
from tests.catalogues import small_catalogue
from tests.figures import open_tab, same_as_script, zoom

CUTS = {"r": (None, 21), "u-g": (-0.5, None)}
OPTIONS = ["it's mine.csv", "--filters", "u,g,r", "--colours", "--cut", "r<21", "--cut", "u-g>-0.5"]


def with_gaps():
    frame = small_catalogue(1200).assign(w=lambda rows: 1 + rows.index % 3)
    frame.loc[::7, "u"], frame.loc[::31, "g"], frame.loc[::53, "class"] = 99, np.nan, None
    return frame


def opened(explore, tab, **choices):
    explorer = explore(with_gaps(), "Catalogue")
    return open_tab(explorer, tab, **{"columns": ["u", "g", "r"], "colours": True, "cuts": CUTS} | choices)


def fitted(tmp_path, *options):
    result = CliRunner().invoke(app, ["fit", *options, "-o", "fitted.pdfe"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return (tmp_path / "fitted.pdfe").read_bytes()


def from_page_and_script(view, downloaded, tmp_path):
    exec(view.script(), {})
    return downloaded(view.store, view.save_model).read_bytes(), (tmp_path / "model.pdfe").read_bytes()


@pytest.mark.parametrize(
    ("choices", "settings", "options"),
    [
        ({}, {}, []),
        ({}, {"errors": True}, ["--estimator", "edr"]),
        (
            {"weights": "w"},
            {"rule": "purity", "purity": 0.6, "prior": 0.2},
            ["--weights", "w", "--purity", "0.6", "--prior", "0.2"],
        ),
        ({"within": {"redshift": (0.5, None)}}, {}, ["--within", "redshift>0.5"]),
    ],
    ids=["default", "errors", "weights and purity", "target range"],
)
def test_the_model_is_the_same_bit_for_bit(explore, downloaded, tmp_path, choices, settings, options):
    view = opened(explore, "Classify", **choices)
    view.param.update(detail="Misclassified", **settings)
    page, script = from_page_and_script(view, downloaded, tmp_path)
    assert page == script == fitted(tmp_path, *OPTIONS, *options)


def test_so_it_is_with_corrected_roles(explore, downloaded, tmp_path):
    roles = {"one": {"role": "band", "errors": "spread"}, "g": {"errors": "wobble"}}
    frame = with_gaps().rename(columns={"u": "one", "err_g": "wobble", "err_u": "spread"})
    explorer = explore(frame, "Catalogue")
    for column, details in roles.items():
        explorer.store.correct(column, **details)
    explorer.view("Classify").errors = True
    view = open_tab(explorer, "Classify", columns=["one", "g", "r"], cuts={"r": (None, 21)})
    page, script = from_page_and_script(view, downloaded, tmp_path)
    options = ["--filters", "one,g,r", "--cut", "r<21", "--estimator", "edr", "--roles", json.dumps(roles)]
    assert page == script == fitted(tmp_path, "it's mine.csv", *options)


def test_a_row_of_filters_has_the_figures_of_classify_and_of_the_command(explore, tmp_path):
    filters = opened(explore, "Filters", weights="w")
    filters.filters = ["u", "g", "r"]
    table = filters.ranking.table.frame.set_index(
        filters.ranking.table.frame["filters"].str.removesuffix(" ≈")
    )
    CliRunner().invoke(
        app, ["rank", *OPTIONS, "--weights", "w", "-o", "ranked.parquet"], catch_exceptions=False
    )
    assert pdfe.read_catalogue("ranked.parquet")["auc"].tolist() == table["test AUC"].tolist()
    for subset in ("u, g, r", "u, r", "g, r"):
        evaluation = filters.store.analysis.replace(filters=subset.split(", ")).evaluation()
        shown = table.loc[subset, ["test AUC", "precision", "recall"]].tolist()
        assert shown == [evaluation.auc, evaluation.at().precision, evaluation.at().recall], subset


@pytest.mark.parametrize(
    "settings",
    [{}, {"rule": "manual", "threshold": 0.8, "prior": 0.1}, {"rule": "purity", "purity": 0.999}],
    ids=str,
)
def test_the_script_of_classify_gives_the_numbers_and_figures_on_screen(explore, settings):
    view = opened(explore, "Classify", target="STAR")
    view.param.update(settings)
    zoom(view.roc)
    threshold, confusion, *measures = same_as_script(view)[0].splitlines()
    counts = view.completeness.confusion.chart.marks["counts"].text
    assert threshold == f"Threshold {view.threshold:.4f}" and re.findall(r"\d+", confusion) == counts
    assert [line.split()[1] for line in measures] == re.findall("<b>(.*?)</b>", view.tiles.text)


def test_the_script_of_the_candidates_writes_those_on_screen(explore):
    view = opened(explore, "Classify")
    view.detail = "Candidates"
    same_as_script(view)
    assert (
        pdfe.read_catalogue("candidates.fits")["objid"].tolist() == view.scoring.table.frame["objid"].tolist()
    )


@pytest.mark.parametrize(
    "settings", [{"filters": ["g"]}, {"filters": ["u", "g"], "compare": True, "pinned": ["g"]}], ids=str
)
def test_the_script_of_filters_gives_the_ranking_and_figures_on_screen(explore, settings):
    explorer = explore(with_gaps(), "Catalogue")
    explorer.view("Filters").param.update(settings)
    view = open_tab(explorer, "Filters")
    lines = same_as_script(view)[0].splitlines()[1:]
    assert all(
        f"{auc:.4f}" in line for auc, line in zip(view.ranking.table.frame["test AUC"], lines, strict=False)
    )


def test_the_script_of_the_orders_gives_the_study_on_screen(explore):
    explorer = explore(with_gaps(), "Catalogue")
    explorer.view("Filters").page = "order"
    view = open_tab(explorer, "Filters")
    assert same_as_script(view)[0].splitlines()[-1] in view.order.figure.caption
