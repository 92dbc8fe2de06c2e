import numpy as np
import pandas as pd
import pytest

import pdfe
from tests.figures import cards, marks, open_tab, press, same_as_script, widget


@pytest.fixture
def galaxies():
    rng = np.random.default_rng(0)
    redshift, r = rng.uniform(0, 1, 400), rng.normal(20, 1, 400)
    bands = {"g": r + redshift + rng.normal(0, 0.03, 400), "r": r, "i": r + rng.normal(0, 0.3, 400)}
    return pd.DataFrame({"id": 1000 + np.arange(400), **bands, "redshift": redshift})


@pytest.fixture
def view(explore, galaxies):
    return open_tab(explore(galaxies, "Redshift"), "Redshift")


def test_the_script_remakes_the_figures_of_the_chosen_object(view):
    press(view, "Use all bands")
    view.param.update(row=7, filters_used=2, measure="bias")
    _, names = same_as_script(view)
    evaluation = names["evaluation"]
    assert (evaluation.columns, list(names["densities"])) == (["g", "r", "i"], ["g", "g, r"])
    assert cards(view)["object-density"].title == f"Object {1000 + evaluation.test[7]}"
    assert marks(view, "estimates")["chosen"].x == [evaluation.truth[7]]
    assert not widget(view, "Use all bands").visible


def test_the_scores_and_the_saved_model_are_the_scripts(view, downloaded):
    view.detail = "Scores"
    scored = same_as_script(view)[1]["scored"]
    pd.testing.assert_series_equal(view.scores.table.frame["redshift_best"], scored["redshift_best"])
    saved = pdfe.load(downloaded(view.store, view.save_model))
    np.testing.assert_allclose(
        saved.predict(scored)[scored["reason"].isna()], scored["redshift_best"].dropna()
    )


def test_without_redshifts_it_asks_for_a_column_and_a_band_will_do(explore, galaxies):
    view = open_tab(explore(galaxies.drop(columns="redshift"), "Redshift"), "Redshift")
    assert "Choose the column to predict" in view.problem.text
    widget(view, "Predict").value = "g"
    assert "g" not in view.result.filters
    assert cards(view)["estimates"].chart.x.label == "true g"


def test_the_plots_rows_are_the_catalogues_also_after_a_cut(view, galaxies):
    view.store.choose(cuts={"r": (20, None)})
    rows = cards(view)["estimates"].chart.rows
    np.testing.assert_allclose(rows.x, galaxies["redshift"].iloc[rows.positions])
