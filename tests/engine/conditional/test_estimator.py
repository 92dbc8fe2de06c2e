import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest, norm

import pdfe
from pdfe.core.missing import NOT_DETECTED
from pdfe.work import threads

GRID = np.linspace(-1, 5, 1201)


def quick(**settings):
    return pdfe.ConditionalDensity(rounds=2, **settings)


def widths(model, X, **options):
    return np.diff(model.interval(X, 0.68, **options))[:, 0]


def test_the_density_integrates_to_one_and_is_near_the_truth(two_peaks):
    density = two_peaks.model.pdf(two_peaks.X, GRID)
    assert np.trapezoid(density, GRID) == pytest.approx(1, abs=2e-3)
    distance = np.trapezoid(np.abs(density - two_peaks.truth("pdf", two_peaks.X, GRID)), GRID)
    assert distance.mean() < 0.1


def test_cdf_is_the_integral_of_the_density_and_near_the_truth(two_peaks):
    model, X, y = two_peaks.model, two_peaks.X, two_peaks.y
    below = GRID[GRID <= 1.2 + 1e-9]
    assert model.cdf(X, 1.2) == pytest.approx(np.trapezoid(model.pdf(X, below), below), abs=2e-3)
    assert np.abs(model.cdf(X, y) - two_peaks.truth("cdf", X, y[:, None])[:, 0]).mean() < 0.02
    assert kstest(model.cdf(X, y), "uniform").statistic < 0.04


@pytest.mark.parametrize("level", [0.68, 0.95])
def test_intervals_hold_what_they_say(two_peaks, level):
    model, X = two_peaks.model, two_peaks.X
    ends = model.interval(X, level)
    assert model.cdf(X, ends[:, 0]) == pytest.approx((1 - level) / 2)
    assert model.cdf(X, ends[:, 1]) == pytest.approx((1 + level) / 2)
    assert np.diff(two_peaks.truth("cdf", X, ends)).mean() == pytest.approx(level, abs=0.015)


def test_draws_follow_the_truth(two_peaks):
    draws = two_peaks.model.sample(two_peaks.X)
    assert kstest(two_peaks.truth("cdf", two_peaks.X, draws[:, None])[:, 0], "uniform").statistic < 0.04
    assert two_peaks.model.sample(two_peaks.X[:3], 5).shape == (3, 5)


def test_the_summary_finds_both_peaks_and_their_odds(two_peaks):
    summary = two_peaks.model.summary([[0.8, 0.0], [-0.8, 0.0]])
    assert summary["best"].tolist() == pytest.approx([1, 2.86], abs=0.05)
    assert summary["second"].tolist() == pytest.approx([3.14, 1], abs=0.08)
    assert summary["second_odds"].tolist() == pytest.approx([np.exp(-1.2)] * 2, abs=0.08)


def test_a_missing_input_is_integrated_out(two_peaks):
    density = two_peaks.model.pdf([[0.0, np.nan]], GRID)[0]
    exact = 0.5 * norm.pdf(GRID, 1, np.hypot(0.3, 0.1)) + 0.5 * norm.pdf(GRID, 3, 0.2)
    assert np.trapezoid(np.abs(density - exact), GRID) < 0.15


def test_rows_with_gaps_teach_the_model(two_peaks):
    X, y = two_peaks.draw(3000, seed=2)
    X[np.arange(0, 3000, 3), 0] = X[np.arange(1, 3000, 3), 1] = np.nan
    model = quick().fit(X, y)
    assert model.n_rows_ == 3000
    assert model.score(two_peaks.X, two_peaks.y) > two_peaks.model.score(two_peaks.X, two_peaks.y) - 0.1


def test_a_non_detection_is_evidence(galaxies):
    X = galaxies[["g", "r"]].to_numpy(copy=True)
    X[galaxies["redshift"] > 0.8, 0] = NOT_DETECTED
    model = quick().fit(X, galaxies["redshift"])
    undetected, unobserved = 1 - model.cdf([[NOT_DETECTED, 20], [np.nan, 20]], 0.75)
    assert undetected > 0.9
    assert unobserved == pytest.approx(0.25, abs=0.1)


def test_a_noisier_row_gets_a_wider_density(photo_z):
    rows = pd.DataFrame(
        {"g": 20.5, "r": 20.0, "i": 20.0, "err_g": [0.02, 0.12], "err_r": 0.02, "err_i": 0.02}
    )
    assert widths(photo_z, rows) / 2 == pytest.approx([0.03, np.hypot(0.03, 0.118)], rel=0.25)
    assert photo_z.predict(rows[["g", "r", "i"]]) == pytest.approx(photo_z.predict(rows)[0])


def test_fluxes_give_what_magnitudes_give(galaxies, photo_z):
    fluxes = pd.DataFrame({f"FLUX_{band.upper()}": 10 ** (9 - 0.4 * galaxies[band]) for band in "gri"})
    variables = pdfe.Variables.describe(fluxes, list(fluxes), roles={"*": {"zero_point": 22.5}})
    model = quick(variables=variables).fit(fluxes, galaxies["redshift"])
    assert np.median(np.abs(model.predict(galaxies) - photo_z.predict(galaxies))) < 0.01


def test_hard_limits_hold(galaxies, photo_z):
    assert not photo_z.pdf(galaxies, [-1e-6, -0.1]).any()
    limited = quick(limits=(0, 0.5)).fit(galaxies[["g", "r"]], galaxies["redshift"])
    assert limited.cdf(galaxies, 0.5) == pytest.approx(1)
    assert limited.left_out_ == {"the value is outside the limits": (galaxies["redshift"] > 0.5).sum()}


def test_rows_beyond_the_training_go_by_their_colours_or_get_no_opinion(galaxies, photo_z):
    rows = pd.DataFrame({"g": [25.3, 35.5, 25.0], "r": [25.0, 35.0, 18.0], "i": [25.0, 35.0, 18.0]})
    assessment = photo_z.assess(*photo_z.read(rows))
    assert assessment.extrapolated.all()
    assert photo_z.predict(rows)[0] == pytest.approx(0.3, abs=0.05)
    assert widths(photo_z, rows)[1:] == pytest.approx(0.68, abs=0.05)
    assert photo_z.typicality(rows)[1:].tolist() == [0, 0]


def test_typicality_is_uniform_on_fresh_rows(two_peaks):
    assert kstest(two_peaks.model.typicality(two_peaks.X), "uniform").statistic < 0.07


def test_weights_move_the_density_as_repeating_rows_would(two_peaks):
    X, y = two_peaks.draw(3000, seed=3)
    model = quick().fit(X, y, sample_weight=np.where(y > 2, 3.0, 1.0))
    assert model.cdf([[0.0, 0.0]], 2.0) == pytest.approx(0.25, abs=0.06)


def test_failures_copies_order_and_zero_weights_change_nothing(galaxies, photo_z):
    spoiled = galaxies.head(90).assign(g=lambda rows: rows["g"] + 0.123, r=lambda rows: rows["r"] - 0.1)
    spoiled["redshift"] = np.tile([-1, 99, np.nan, -9999, 9.99, 0.5], 15)
    rows = pd.concat([spoiled, galaxies[::-1], galaxies.head(50)], ignore_index=True)
    weights = np.where(rows["redshift"] == 0.5, 0, 7.0)
    model = quick(variables=photo_z.variables).fit(rows, rows["redshift"], sample_weight=weights)
    assert sorted(model.left_out_.values()) == [15, 15, 50, 60]
    np.testing.assert_array_equal(model.pdf(galaxies, GRID[::40]), photo_z.pdf(galaxies, GRID[::40]))


def test_a_row_does_not_depend_on_its_batch_or_the_threads(two_peaks):
    X = two_peaks.X.copy()
    X[::3, 1] = np.nan
    together = two_peaks.model.summary(X).to_numpy()
    with threads(1):
        np.testing.assert_allclose(two_peaks.model.summary(X[699:702]), together[699:702], rtol=1e-6)
    assert two_peaks.model.pdf(X[:0], GRID).shape == (0, len(GRID))


@pytest.mark.parametrize(("scale", "shift"), [(1e-17, 0), (1, 1e9)])
def test_units_do_not_matter(scale, shift):
    x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    model = quick().fit(x * scale + shift, (x + 0.5 * noise) * scale + shift)
    ends = (model.interval([scale + shift], 0.68)[0] - shift) / scale
    assert ends == pytest.approx([0.5, 1.5], abs=0.1)


def test_rounded_and_two_valued_columns_fit():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.random(1500) < 0.1, rng.normal(size=1500).round(1)])
    model = quick().fit(X, (3 * X[:, 0] + X[:, 1] + 0.3 * rng.normal(size=1500)).round(1))
    assert model.predict([[0, 0.5], [1, 0.5]]) == pytest.approx([0.5, 3.5], abs=0.15)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.head(12), "at least 40 rows, but there are 12"),
        (lambda rows: rows.assign(redshift=99.0), "In 1,500 more, the value marks a failure"),
        (lambda rows: rows.assign(redshift=0.5), "'redshift' is 0.5 in every row"),
        (lambda rows: rows.assign(g=20.0), "'g' is constant"),
        (lambda rows: rows.assign(g=np.nan), "'g' is measured in only 0 rows"),
    ],
)
def test_rows_that_cannot_be_fitted_get_a_message(galaxies, change, message):
    rows = change(galaxies)
    with pytest.raises(pdfe.InputError, match=message):
        quick().fit(rows[["g", "r"]], rows["redshift"])


def test_a_saved_model_gives_the_same_densities(galaxies, photo_z, tmp_path):
    pdfe.save(photo_z, tmp_path / "z.pdfe")
    pd.testing.assert_frame_equal(pdfe.load(tmp_path / "z.pdfe").summary(galaxies), photo_z.summary(galaxies))


def test_sixteen_inputs_fit():
    X = np.random.default_rng(0).normal(size=(800, 17))
    model = quick().fit(X[:, :16], X[:, 0] + 0.1 * X[:, 16])
    assert model.predict(np.eye(16)[:2]) == pytest.approx([1, 0], abs=0.1)
