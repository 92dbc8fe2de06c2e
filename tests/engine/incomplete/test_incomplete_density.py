import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.mixture import GaussianMixture

from pdfe import EDR, AdaptiveProduct, ProductArray
from pdfe.core.missing import NOT_DETECTED, is_undetected
from pdfe.errors import InputError
from pdfe.incomplete.density import IncompleteDensity

COVARIANCE = np.array([[1.0, 0.8, 0.6], [0.8, 1.0, 0.8], [0.6, 0.8, 1.0]])
LIMIT = 0.8  # of the first band
COLOURS = {"g": [0, 1, 0], "u-g": [1, -1, 0], "g-r": [0, 1, -1]}


def draw(count, seed, unobserved=0.0, limit=np.inf):
    rng = np.random.default_rng(seed)
    rows = rng.multivariate_normal(np.zeros(3), COVARIANCE, count)
    rows[rows[:, 0] > limit, 0] = NOT_DETECTED
    rows[rng.random(rows.shape) < unobserved] = np.nan
    return rows[~np.isnan(rows).all(axis=1)]


def true_logpdf(row):
    known = ~np.isnan(row)
    covariance, link = COVARIANCE[np.ix_(known, known)], COVARIANCE[0, known]
    log = multivariate_normal(cov=covariance).logpdf(row[known])
    if is_undetected(row[0]):
        slopes = np.linalg.solve(covariance, link)
        log += norm.logsf(LIMIT, slopes @ row[known], np.sqrt(1 - slopes @ link))
    return log


def divergence(model, rows):
    return np.mean([true_logpdf(row) for row in rows] - model.logpdf(rows))


@pytest.fixture(scope="module")
def complete():
    return IncompleteDensity().fit(draw(3000, 0))


@pytest.fixture(scope="module")
def gapped():
    return IncompleteDensity().fit(draw(4000, 0, unobserved=0.15, limit=LIMIT))


def test_complete_rows_get_just_the_wrapped_density(complete):
    rows = draw(100, 1)
    assert complete.gaps_ is None
    assert np.array_equal(complete.logpdf(rows), AdaptiveProduct().fit(draw(3000, 0)).logpdf(rows))


def test_patterns_that_the_fit_never_saw_are_integrated_out(complete):
    assert abs(divergence(complete, draw(600, 1, unobserved=0.4))) < 0.03


def test_a_density_of_colours_answers_for_magnitudes_with_gaps():
    rows = draw(3000, 0)
    colours = pd.DataFrame(rows @ np.array([*COLOURS.values()]).T, columns=list(COLOURS))
    model = IncompleteDensity.around(AdaptiveProduct().fit(colours), COLOURS)
    assert abs(divergence(model, draw(600, 1, unobserved=0.4))) < 0.03


def test_a_non_detection_that_the_fit_never_saw_is_no_evidence(complete):
    rows = draw(50, 1)
    undetected, unobserved = rows.copy(), rows.copy()
    undetected[:, 0], unobserved[:, 0] = NOT_DETECTED, np.nan
    assert np.ptp(complete.logpdf(undetected) - complete.logpdf(unobserved)) < 1e-9


def test_non_detections_are_evidence_beside_unobserved_bands(gapped):
    rows = draw(2000, 1, unobserved=0.3, limit=LIMIT)
    assert abs(divergence(gapped, rows[is_undetected(rows[:, 0])])) < 0.08
    assert abs(divergence(gapped, rows)) < 0.06


def test_the_patterns_together_hold_all_the_probability():
    model = IncompleteDensity().fit(draw(3000, 0, unobserved=0.1, limit=LIMIT)[:, :2])
    grid, step = np.linspace(-7, 7, 281, retstep=True)
    plane = np.stack(np.meshgrid(grid, grid), axis=-1).reshape(-1, 2)
    line = np.column_stack([np.full(len(grid), NOT_DETECTED), grid])
    assert model.pdf(line).sum() * step == pytest.approx(norm.sf(LIMIT), abs=0.02)
    assert model.pdf(plane).sum() * step**2 + model.pdf(line).sum() * step == pytest.approx(1, abs=0.01)


def test_draws_have_the_non_detections_of_the_fitted_rows(gapped):
    draws, truth = gapped.sample(5000), draw(5000, 1, limit=LIMIT)
    assert is_undetected(draws[:, 0]).mean() == pytest.approx(norm.sf(LIMIT), abs=0.025)
    means = [rows[is_undetected(rows[:, 0]), 1:].mean(axis=0) for rows in (draws, truth)]
    assert means[0] == pytest.approx(means[1], abs=0.1)


@pytest.mark.parametrize("name", ["complete", "gapped"])
def test_a_row_scores_the_same_alone_and_in_any_batch(name, request):
    model, rows = request.getfixturevalue(name), draw(40, 2, unobserved=0.3, limit=LIMIT)
    assert model.logpdf(rows) == pytest.approx([model.logpdf([row])[0] for row in rows], rel=1e-12)


def test_copies_of_a_model_agree_on_what_they_build_on_first_use():
    model, rows = IncompleteDensity().fit(draw(300, 0)[:, :2]), np.array([[0.3, np.nan]])
    copy = pickle.loads(pickle.dumps(model))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(model.logpdf, [rows, rows])
    assert first == second == copy.logpdf(rows) == pickle.loads(pickle.dumps(model)).logpdf(rows)


def test_the_order_of_the_rows_is_immaterial():
    rows, fresh = draw(500, 0, 0.2, LIMIT), draw(50, 1, 0.2, LIMIT)
    forward, backward = (IncompleteDensity().fit(each).logpdf(fresh) for each in (rows, rows[::-1]))
    assert forward == pytest.approx(backward)


def test_a_weight_of_zero_leaves_the_row_out_and_the_scale_is_immaterial():
    rows, fresh = draw(700, 0, 0.2, LIMIT), draw(50, 1, 0.2, LIMIT)
    weighted = IncompleteDensity().fit(rows, sample_weight=7.0 * (np.arange(len(rows)) < 500))
    assert weighted.logpdf(fresh) == pytest.approx(IncompleteDensity().fit(rows[:500]).logpdf(fresh))


def test_a_fit_without_complete_rows_still_has_a_density_for_them():
    rows = draw(3000, 0)
    rows[np.arange(3000), np.arange(3000) % 3] = np.nan
    model, fresh = IncompleteDensity().fit(rows), draw(500, 1)
    assert divergence(model, fresh) < 0.15
    assert divergence(model.density_, fresh) < 0.2


def test_a_chosen_estimator_keeps_the_complete_rows_to_itself():
    rows, fresh = draw(2000, 0, limit=LIMIT), draw(200, 1, limit=LIMIT)
    rows_in_full, fresh = (each[~np.isnan(each[:, 0])] for each in (rows, fresh))
    alone = ProductArray().fit(rows_in_full).logpdf(fresh) + np.log(len(rows_in_full) / len(rows))
    assert IncompleteDensity(ProductArray()).fit(rows).logpdf(fresh) == pytest.approx(alone, abs=0.01)


def test_a_density_from_another_library_can_be_wrapped():
    model = IncompleteDensity(GaussianMixture(random_state=0)).fit(draw(2000, 0))
    assert abs(divergence(model, draw(400, 1, unobserved=0.4))) < 0.05


def test_deconvolution_gains_the_evidence_of_non_detections():
    rows, fresh = draw(2000, 0, limit=LIMIT), draw(1000, 1, limit=LIMIT)
    model = IncompleteDensity(EDR(n_kernels=2, h=0.01)).fit(rows)
    assert abs(divergence(model, fresh[is_undetected(fresh[:, 0])])) < 0.15


def test_infinite_values_are_refused(complete):
    with pytest.raises(InputError, match="Column 2 is infinite in 1 rows"):
        complete.logpdf([[0.0, np.nan, np.inf]])
