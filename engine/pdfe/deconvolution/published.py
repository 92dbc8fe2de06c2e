"""EDR as Ruiz, López-de-Teruel and Garrido published it: one factorised kernel for each object."""

import numpy as np
from scipy.optimize import minimize_scalar

from pdfe.core.validation import Floats
from pdfe.deconvolution.mixture import Mixture
from pdfe.deconvolution.rows import StandardRows
from pdfe.errors import InputError
from pdfe.work import checkpoint, quietly

MAX_ROWS = 5000
_MOST_STEPS = 50
_SETTLED = 2e-3  # root mean square change of the kernels' centres and widths in one step, in spreads


def require_practical(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"The published form compares every pair of rows, so it takes at most {MAX_ROWS:,}, "
            f"not {rows:,}. Use the pooled form, which is the default."
        )


def fit(rows: StandardRows, h: float | None, per_object: bool) -> tuple[list[Mixture], float]:
    """The iterations, from the Parzen estimate until the kernels settle, and the h that was used."""
    with quietly():
        factors = _local_factors(rows) if per_object else np.ones((len(rows), 1))
        h = _leave_one_out(rows, factors) if h is None else h
    smoothing = (h * factors) ** 2
    iterations = [_parzen(rows, smoothing, rows.measured)]
    for step in range(_MOST_STEPS):
        checkpoint(step / (step + 5))
        with quietly():
            means, variances = iterations[-1].true_values(rows)
        iterations.append(_factorised(rows.weights, means, variances + smoothing))
        if _change(*iterations[-2:]) < _SETTLED:
            break
    return iterations, h


def _factorised(weights: Floats, means: Floats, variances: Floats) -> Mixture:
    return Mixture(weights / weights.sum(), means, variances[:, :, None] * np.eye(means.shape[1]))


def _parzen(rows: StandardRows, smoothing: Floats, kept: np.ndarray) -> Mixture:
    """A kernel on each observation. Where its value is not `kept`, it is as wide as the distribution."""
    return _factorised(rows.weights, np.where(kept, rows.values, 0.0), smoothing + ~kept)


def _leave_one_out(rows: StandardRows, factors: Floats) -> float:
    """The h under which the other objects' kernels make the observations likeliest.

    An object's duplicates are left out with it, or they would drive h to zero. Strays have no say, or one
    would widen every kernel to reach it.
    """
    groups, kept, weights = rows.duplicates(), rows.informative, rows.weights * ~rows.strays()

    def loss(log_h: float) -> float:
        return -_parzen(rows, (np.exp(log_h) * factors) ** 2, kept).log_density(rows, groups) @ weights

    return float(np.exp(minimize_scalar(loss, bounds=np.log([1e-3, 3]), options={"xatol": 0.01}).x))


def _local_factors(rows: StandardRows) -> Floats:
    """Each object's width over the typical one, by Abramson's law: wider where objects are sparse."""
    exact, ones = rows.as_exact(rows.informative), np.ones((len(rows), 1))
    smoothing = (_leave_one_out(exact, ones) * ones) ** 2
    pilot = _parzen(rows, smoothing, exact.measured).log_density(exact) - exact.offset
    return np.exp((np.average(pilot, weights=rows.weights) - pilot) / 2).clip(0.2, 5)[:, None]


def _change(old: Mixture, new: Mixture) -> float:
    widths = np.sqrt(new.covariances) - np.sqrt(old.covariances)
    return float(np.sqrt((np.sum((new.means - old.means) ** 2) + np.sum(widths**2)) / new.means.size))
