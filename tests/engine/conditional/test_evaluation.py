import numpy as np
import pytest
from scipy.stats import kstest, median_abs_deviation

import pdfe
from pdfe.conditional.evaluation import Outcomes


@pytest.fixture(scope="module")
def analysis(galaxies):
    return pdfe.Analysis(galaxies.rename(columns={"redshift": "z_spec"}), predict="redshift")


def test_the_measures_are_those_of_their_definitions(two_peaks):
    model, X, y = two_peaks.model, two_peaks.X, two_peaks.y
    evaluation = pdfe.evaluate_conditional(model, X, y)
    quality, grid = evaluation.quality(), np.linspace(-1, 5, 1201)
    density, offsets = model.pdf(X, grid), (model.predict(X) - y) / (1 + y)
    low, high = model.interval(X, 0.68).T
    loss = np.mean(np.trapezoid(density**2, grid) - 2 * np.exp(model.logpdf(X, y)))
    assert quality.cde_loss == pytest.approx(loss, abs=2e-3)
    assert quality.sigma_nmad == pytest.approx(median_abs_deviation(offsets, scale="normal"), rel=0.01)
    assert quality.bias == pytest.approx(np.median(offsets), abs=1e-3)
    assert quality.outliers == pytest.approx(np.mean(np.abs(offsets) > 0.15))
    assert quality.pit_ks == pytest.approx(kstest(model.cdf(X, y), "uniform").statistic)
    assert quality.coverage68 == pytest.approx(np.mean((low < y) & (y < high)))
    assert evaluation.summed.pdf(grid)[0] == pytest.approx(density.mean(axis=0))


def test_a_weight_counts_as_repeats_do():
    rng = np.random.default_rng(0)
    columns, repeats = rng.random((5, 41)), rng.integers(1, 4, 41)
    weighted = Outcomes(columns[0], repeats, *columns[1:], redshift=True).quality()
    columns = np.repeat(columns, repeats, axis=1)
    repeated = Outcomes(columns[0], np.ones(repeats.sum()), *columns[1:], redshift=True).quality()
    assert weighted[1:] == pytest.approx(repeated[1:])


def test_an_analysis_tests_on_rows_that_it_did_not_fit(analysis):
    evaluation = analysis.evaluation()
    assert (analysis.predict, evaluation.model.n_rows_, len(evaluation.test)) == ("z_spec", 1050, 450)
    np.testing.assert_array_equal(analysis.selection().rows["z_spec"].iloc[evaluation.test], evaluation.truth)
    assert evaluation.quality().sigma_nmad == pytest.approx(0.02, abs=0.004)
    bins = evaluation.by_magnitude()
    assert (evaluation.band, bins["rows"].tolist()) == ("r", [90] * 5)
    assert bins["median"].is_monotonic_increasing


def test_the_density_narrows_when_the_telling_colour_comes_in(analysis):
    steps = analysis.evaluation().narrowing(0)
    widths = {name: np.diff(each.interval(0.68)).item() for name, each in steps.items()}
    assert list(widths) == ["g", "g, r", "g, r, i"]
    assert widths["g"] > 5 * widths["g, r"]


def test_the_ranking_finds_the_telling_filters_and_agrees_with_the_evaluation(analysis):
    ranking = analysis.ranking().set_index("filters")
    assert set(ranking.index[:2]) == {"g, r", "g, r, i"}
    assert not ranking["ties_best"].iloc[2:].any()
    assert ranking.loc["g, r, i", "cde_loss"] == analysis.evaluation().quality().cde_loss


def test_a_column_cannot_predict_itself(galaxies):
    assert pdfe.Analysis(galaxies, predict="g").filters == ("r", "i")
    with pytest.raises(pdfe.InputError, match="'g' is to be predicted"):
        pdfe.Analysis(galaxies, ["g", "r"], predict="g").evaluation()
    with pytest.raises(pdfe.InputError, match="No column of redshifts"):
        pdfe.Analysis(galaxies.drop(columns="redshift"), predict="redshift")
