import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from pdfe.density.kde import SilvermanKDE
from pdfe.errors import InputError


def test_one_variable_equals_scipy_with_silvermans_rule():
    x = np.random.default_rng(0).gamma(2, size=300)
    points = np.linspace(-40, 60, 50)
    expected = stats.gaussian_kde(x, "silverman").logpdf(points)
    np.testing.assert_allclose(SilvermanKDE().fit(x).logpdf(points), expected)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=5), st.integers(2, 60))
def test_points_and_grids_equal_the_sum_of_kernels(shape, n):
    rng, d = np.random.default_rng(n), len(shape)
    X = rng.normal(size=(n, d)) * np.arange(1, d + 1)
    axes = [rng.normal(size=size) for size in shape]
    mesh = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    widths = X.std(axis=0, ddof=1) * (4 / ((d + 2) * n)) ** (1 / (d + 4))
    expected = stats.norm.pdf(mesh[..., None, :], X, widths).prod(axis=-1).mean(axis=-1)
    model = SilvermanKDE().fit(X)
    np.testing.assert_allclose(model.on_grid(axes), expected, atol=1e-30)
    np.testing.assert_allclose(model.pdf(mesh.reshape(-1, d)), expected.ravel())


def test_draws_have_the_variance_of_rows_and_kernel_together():
    X = np.random.default_rng(0).normal(5, [1, 3], (40, 2))
    model = SilvermanKDE().fit(X)
    np.testing.assert_allclose(
        model.sample(50_000).var(axis=0), X.var(axis=0) + model.bandwidths_**2, rtol=0.03
    )


def test_a_constant_column_is_named():
    with pytest.raises(InputError, match="Column 1 is constant"):
        SilvermanKDE().fit([[0, 1], [1, 1], [2, 1]])
