import numpy as np
import pytest
from scipy.stats import ks_2samp

from pdfe.core.missing import NOT_DETECTED
from pdfe.incomplete.density import IncompleteDensity
from pdfe.incomplete.levels import CommonScale


def draw(count, seed, width):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(count, 1)) + np.geomspace(0.05, 1, width) * rng.normal(size=(count, width))
    rows[rows[:, -1] > 1, -1] = NOT_DETECTED
    return rows


# Of nine bands, the many patterns share their comparisons, which is rougher.
@pytest.mark.parametrize(("width", "unobserved", "tolerance"), [(3, 0.3, 0.1), (9, 0.4, 0.15)])
def test_rows_with_any_gaps_are_as_unusual_as_complete_ones(width, unobserved, tolerance):
    rng = np.random.default_rng(0)
    rows, fresh = draw(4000, 1, width), draw(3000, 2, width)
    rows[rng.random(rows.shape) < unobserved] = np.nan
    model = IncompleteDensity().fit(rows)
    scale = CommonScale([model], [1.0])
    complete = ~np.isnan(fresh[:, -1])
    masked = np.where(rng.random(fresh.shape) < unobserved, np.nan, fresh)
    for others in (fresh[~complete], masked[~np.isnan(masked).all(axis=1)]):
        moved = scale.as_if_complete(others, model.logpdf(others))
        assert ks_2samp(moved, model.logpdf(fresh[complete])).statistic < tolerance
        assert moved[:5] == pytest.approx(
            [scale.as_if_complete(row, model.logpdf(row))[0] for row in others[:5, None]]
        )
