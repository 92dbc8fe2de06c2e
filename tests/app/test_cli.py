import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import pdfe
from pdfe_app.cli import app
from tests import skyserver


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pdfe.sample_catalogue().head(1500)[["id", "class", "redshift", "u", "g", "err_u", "err_g"]]
    rows.to_csv("in.csv", index=False)
    return rows


def test_help_loads_nothing_heavy():
    script = "import sys, pdfe_app.cli; print({'numpy', 'pandas', 'panel', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
    for command in ("serve", "rank", "fit", "score", "fetch"):
        assert f"  pdfe {command}" in run(f"{command} --help").stdout.partition("Examples:")[2]


def test_rank_is_the_engines_ranking_however_the_file_was_saved(tmp_path, rows):
    assert run("rank in.csv -o clean.csv").exit_code == 0
    expected = pdfe.ranking_table(pdfe.rank_filters(rows[["u", "g"]], rows["class"], "QSO"))
    pd.testing.assert_frame_equal(pd.read_csv("clean.csv"), expected)

    messy = rows.rename(columns=str.upper).assign(CLASS=rows["class"].str.lower())
    text = messy.to_csv(index=False, sep=";", decimal=",").replace("\n", "\r\n;;;;;;\r\n")
    (tmp_path / "messy.csv").write_bytes(f"\ufeffMy objects;;;;;;\r\n{text}".encode())
    result = run("rank messy.csv --filters u,g --label class --target Quasar -o messy.fits")
    assert "U, G" in result.stdout
    assert pdfe.read_catalogue("messy.fits")["auc"].tolist() == expected["auc"].tolist()


def test_fit_then_score_equals_the_engine(rows):
    fitted = run("fit in.csv --colours --prior 0.1 -o model.pdfe")
    assert "1,500 rows" in fitted.stderr
    model = pdfe.DensityClassifier(None, "QSO", 0.1, pdfe.Variables(["u", "g"], True)).fit(
        rows, rows["class"]
    )
    result = run("score model.pdfe in.csv -o out.parquet")
    assert f"{(model.predict(rows) == 'QSO').sum():,} of 1,500 rows" in result.stdout
    expected = np.where(model.assess(rows).refused, np.nan, model.predict_proba(rows)[:, 1])
    np.testing.assert_allclose(pd.read_parquet("out.parquet")["probability"], expected)


def test_fit_and_score_state_the_purity_and_keep_the_cuts(rows):
    fitted = run("fit in.csv --prior 0.02 --cut g<21 --cut u-g>-1 -o model.pdfe")
    model = pdfe.load("model.pdfe")
    assert model.cuts == {"g": (None, 21), "u-g": (-1, None)}
    scored = run("score model.pdfe in.csv --candidates -o out.csv")
    assert f"Expected purity {model.expected().purity:.1%}" in fitted.stdout
    assert f"Expected purity {model.expected().purity:.1%}" in scored.output
    assert model.expected().purity < 0.3
    assert 20.5 < pd.read_csv("out.csv")["g"].max() <= 21


def test_fit_takes_one_file_per_class_and_errors(rows):
    for name, members in rows.groupby("class"):
        members.drop(columns="class").head(150).to_csv(f"{name}.csv", index=False)
    assert run("fit QSO.csv STAR.csv --estimator edr -o model.pdfe").exit_code == 0
    model = pdfe.load("model.pdfe")
    assert (model.target_, model.variables.errors) == ("QSO", ("err_u", "err_g"))


def test_fit_sets_a_purity_or_says_what_can_be_had(rows):
    assert run("fit in.csv --purity 0.6 -o model.pdfe").exit_code == 0
    classifier = pdfe.DensityClassifier(target="QSO")
    expected = pdfe.evaluate(classifier, rows[["u", "g"]], rows["class"]).threshold_for_purity(0.6)
    assert pdfe.load("model.pdfe").threshold_ == expected
    result = run("fit in.csv --purity 0.99 --prior 0.001 -o other.pdfe")
    assert (result.exit_code, "only for" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        ("rank absent.csv", 1, "no such file"),
        ("rank in.csv --filters u,q", 1, "no column 'q'"),
        ("rank in.csv --target comet", 1, "no class 'comet'"),
        ("rank in.csv -o table.xlsx", 1, "must end in"),
        ("fit in.csv -o in.csv --overwrite", 1, "would replace the catalogue"),
        ("rank in.csv -o in.csv --overwrite", 1, "would replace the catalogue"),
        ("fit in.csv --roles [1] -o model", 2, "takes a JSON object"),
        ("fit in.csv --cut g=20 -o model", 2, "is no range"),
        ("fit in.csv --cut 23<g<22 -o model", 1, "reversed"),
        ("fit in.csv -o nowhere/model", 1, "no folder"),
        ("fit in.csv --filters g,redshift --estimator edr -o model", 1, "EDR needs errors"),
        ("fit in.csv --purity 90 -o model", 2, "between 0 and 1"),
        ("score in.csv in.csv -o out.csv", 1, "not a saved model"),
        ("score model", 2, "Missing argument"),
    ],
)
def test_a_fault_is_one_line_and_an_exit_code_and_writes_nothing(tmp_path, command, code, cause):
    result = run(command)
    assert result.exit_code == code
    assert cause in result.stderr.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("command", ["fit in.csv -o old.csv", "score model in.csv -o old.csv"])
def test_a_signal_at_the_last_moment_loses_no_file(tmp_path, monkeypatch, command, name):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts out ignoring it
    run("fit in.csv --filters g -o model")
    (tmp_path / "old.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(getattr(signal, name)))
    assert run(f"{command} --overwrite").exit_code == 130
    assert (tmp_path / "old.csv").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "model", "old.csv"]


def test_fetch_writes_the_download(tmp_path, monkeypatch):
    with skyserver.serve() as server:
        monkeypatch.setenv("PDFE_SKYSERVER", server.url)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        assert run("fetch --rows 300 -o sdss.fits").exit_code == 0
    assert len(pdfe.read_catalogue("sdss.fits")) == 300


def test_serve_hands_its_options_to_the_server(monkeypatch):
    calls = []
    monkeypatch.setattr(
        "pdfe_app.server.serve.serve", lambda *arguments: calls.append(tuple(map(str, arguments)))
    )
    run("serve in.csv --port 8123 --no-browser --allow-host lab.example")
    assert calls == [("in.csv", "8123", "False", "['lab.example']")]


def test_score_lists_what_it_passes_over_and_counts_the_whole_output(rows):
    run("fit in.csv -o model.pdfe")
    Path("survey").mkdir()
    Path("survey/README").write_text("Some words.\n")
    rows[:500].to_csv("survey/a.csv", index=False)
    run("score model.pdfe survey -o scored")
    rows[500:].to_csv("survey/b.csv", index=False)
    result = run("score model.pdfe survey -o scored")
    assert "of 1,500 rows" in result.stdout
    assert result.stderr.startswith("Passed over README: it holds no table")


def test_redshifts_are_ranked_fitted_and_scored_as_by_the_engine(rows):
    quasars = rows[rows["class"] == "QSO"]
    pdfe.write_table(quasars, "quasars.csv")
    analysis = pdfe.Analysis("quasars.csv", ["u", "g"], predict="redshift")
    assert "cde_loss" in run("rank quasars.csv --filters u,g --predict redshift -o ranking.csv").output
    assert pd.read_csv("ranking.csv")["cde_loss"].tolist() == pytest.approx(
        analysis.ranking()["cde_loss"].tolist()
    )
    assert run("fit quasars.csv --filters u,g --predict redshift -o z.pdfe").exit_code == 0
    assert "with redshift above 2" in run("score z.pdfe quasars.csv --above 2 -o scored.parquet").output
    expected = pdfe.score_catalogue(analysis.conditional(), analysis.catalogue, above=2)
    added = ["redshift_best", "redshift_low95", "probability_above"]
    pd.testing.assert_frame_equal(pd.read_parquet("scored.parquet")[added], expected[added])


def test_score_takes_the_prior_from_the_sky_or_by_hand(rows):
    field = pdfe.sample_catalogue()[2000:6000].query("`class` != 'QSO' or id % 4 == 0")[["u", "g"]]
    field.to_csv("field.csv", index=False)
    pdfe.sample_catalogue()[-8000:][["u", "g", "class"]].to_csv("many.csv", index=False)
    assert run("fit many.csv --prior g:18=0.01,22=0.1 -o model.pdfe").exit_code == 0
    model = pdfe.load("model.pdfe")
    assert model.prior == pdfe.MagnitudePrior("g", [18, 22], [0.01, 0.1])

    result = run("score model.pdfe field.csv --prior sky --purity 0.15 --save-model sky.pdfe -o out.parquet")
    expected = model.with_prior(pdfe.estimate_prior(model, "field.csv"), purity=0.15)
    saved = pdfe.load("sky.pdfe")
    assert (saved.prior, saved.threshold_) == (expected.prior, expected.threshold_)
    scored = pdfe.score_catalogue(expected, pdfe.read_catalogue("field.csv"))
    np.testing.assert_array_equal(pd.read_parquet("out.parquet")["probability"], scored["probability"])
    assert str(expected.expected()) in result.stdout

    for wrong in ("2", "g:18", "g:18=0.1=3", "moon"):
        assert run(f"score model.pdfe field.csv --prior {wrong} -o other.csv").exit_code == 2
