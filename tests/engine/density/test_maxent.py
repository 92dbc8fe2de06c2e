import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, signal, stats

from pdfe import MaxEntDensity
from pdfe.errors import InputError

SHAPES = {
    "normal": (stats.norm(), 0.03),
    "uniform": (stats.uniform(), 0.03),
    "exponential": (stats.expon(), 0.03),
    "cauchy": (stats.cauchy(), 0.05),
    "lognormal": (stats.lognorm(1.0), 0.05),
    "two humps": (stats.dgamma(4), 0.06),
}


def draw(name, n=10_000):
    return SHAPES[name][0].rvs(size=n, random_state=1)


@pytest.mark.parametrize("name", SHAPES)
def test_recovers_the_density(name):
    truth, bound = SHAPES[name]
    model = MaxEntDensity().fit(draw(name))
    x = truth.ppf(np.linspace(0, 1, 4000)[1:-1])
    assert integrate.trapezoid(np.abs(model.pdf(x) - truth.pdf(x)), x) < bound
    assert model.confidence_ > 0.05


@pytest.mark.parametrize("name", SHAPES)
def test_cdf_is_the_integral_of_pdf_and_ppf_its_inverse(name):
    model = MaxEntDensity().fit(draw(name, 300))
    levels = np.concatenate([np.geomspace(1e-7, 0.01, 3000), np.linspace(0.01, 0.5, 3000)])
    levels = np.concatenate([levels, 1 - levels[::-1]])
    x = model.ppf(levels)
    np.testing.assert_allclose(model.cdf(x), levels, atol=1e-8)
    np.testing.assert_allclose(integrate.cumulative_trapezoid(model.pdf(x), x, initial=0), levels, atol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_a_zero_between_two_humps_leaves_no_ripples(seed):
    truth, x = stats.dgamma(4), np.linspace(-15, 15, 3001)
    density = MaxEntDensity().fit(truth.rvs(size=10_000, random_state=seed)).pdf(x)
    assert integrate.trapezoid(np.abs(density - truth.pdf(x)), x) < 0.06
    assert len(signal.find_peaks(density, prominence=0.1 * density.max())[0]) == 2


def test_a_gaussian_needs_two_terms_that_match_its_moments():
    x = draw("normal")
    model = MaxEntDensity().fit(x)
    grid = np.linspace(-3, 3, 50)
    assert model.n_terms_ == 2
    np.testing.assert_allclose(model.pdf(grid), stats.norm(x.mean(), x.std()).pdf(grid), rtol=0.01)


def test_most_uniform_samples_get_no_term():
    fits = [MaxEntDensity().fit(np.random.default_rng(seed).random(10_000)) for seed in range(40)]
    assert sum(model.n_terms_ == 0 for model in fits) > 20


def test_a_gentle_slope_is_found_as_often_in_1000_rows_as_in_999():
    def called_flat(rows):
        samples = (np.random.default_rng(seed).random(rows) for seed in range(200))
        sloping = ((np.sqrt(0.92**2 + 0.32 * levels) - 0.92) / 0.16 for levels in samples)
        return sum(MaxEntDensity().fit(x).n_terms_ == 0 for x in sloping)

    assert called_flat(1000) < min(called_flat(999) + 10, 70)


def test_little_probability_lies_past_a_hard_edge():
    model = MaxEntDensity().fit(draw("exponential"))
    assert model.cdf(0.0) < 1e-3
    assert model.pdf(0.01) == pytest.approx(1, rel=0.06)


def test_two_narrow_clusters_far_apart_are_both_resolved():
    rng = np.random.default_rng(0)
    model = MaxEntDensity().fit(rng.normal(size=4000) + 100 * (rng.random(4000) < 0.5))
    np.testing.assert_allclose(model.pdf([0, 100]), 0.2, rtol=0.2)
    assert model.pdf(50) < 1e-4


def test_samples_follow_the_fit():
    model = MaxEntDensity().fit(draw("two humps"))
    assert stats.kstest(model.sample(20_000), model.cdf).pvalue > 0.01


def test_confidence_is_uniform_for_samples_of_the_density_itself():
    model = MaxEntDensity().fit(draw("normal"))
    confidences = [model.curve_.confidence(model.sample(2000, seed)) for seed in range(400)]
    assert stats.kstest(confidences, "uniform").pvalue > 0.01
    assert model.curve_.confidence(model.sample(2000) + 0.3) < 1e-6


def test_quantile_residuals_follow_their_formula():
    x, k = draw("normal", 200), np.arange(1, 201)
    model = MaxEntDensity().fit(x)
    plot = model.quantile_residuals(x)
    np.testing.assert_allclose(plot.residual, np.sqrt(202) * (model.cdf(np.sort(x)) - k / 201))
    np.testing.assert_allclose(plot.upper, np.sqrt(202) * (stats.beta(k, 201 - k).ppf(0.99) - k / 201))


@pytest.mark.parametrize("step", [0.1, 0.5])
def test_rounded_values_give_a_smooth_fit(step):
    model = MaxEntDensity().fit(np.round(draw("normal") / step) * step)
    grid = np.linspace(-2, 2, 400)
    np.testing.assert_allclose(model.pdf(grid), stats.norm.pdf(grid), atol=0.03)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.floats(-1e30, 1e30), min_size=5, max_size=60),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_any_sample_is_refused_or_gives_a_distribution(values, point):
    try:
        model = MaxEntDensity().fit(values)
    except InputError:
        assert 2 * np.unique(values, return_counts=True)[1].max() > len(values)
        return
    assert np.isfinite(model.logpdf([*values, point])).all()
    cdf = model.cdf([-np.inf, *sorted(values), np.inf])
    assert (cdf[0], cdf[-1]) == (0, 1)
    assert (np.diff(cdf) > -1e-6).all()


def test_several_variables_are_refused():
    with pytest.raises(InputError, match="one variable"):
        MaxEntDensity().fit(np.random.default_rng(0).normal(size=(50, 2)))
