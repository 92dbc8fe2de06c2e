"""The pooled form's iteration: M kernels with full covariances, each collapsed over all rows."""

from collections.abc import Iterable, Iterator

import numpy as np

from pdfe.core.validation import Floats
from pdfe.deconvolution.mixture import Mixture
from pdfe.deconvolution.rows import StandardRows
from pdfe.deconvolution.symmetric import exponentials, positive_with_logarithms

_MOMENTUM = 0.9


def step(mixture: Mixture, rows: StandardRows, smoothing: Floats) -> Mixture:
    """One step of extreme deconvolution, then a convolution with a kernel of covariance `smoothing`.

    Every kernel also gets d/2 imaginary rows shaped like the typical one, so none can collapse on a few rows.
    """
    return _step_with_logarithms(mixture, rows, smoothing)[0]


def _step_with_logarithms(mixture: Mixture, rows: StandardRows, smoothing: Floats) -> tuple[Mixture, Floats]:
    weights, means, covariances = mixture.pooled(rows)
    imaginary = means.shape[1] / 2
    typical = exponentials(np.einsum("j,jab->ab", weights, positive_with_logarithms(covariances)[1])[None])
    counts = rows.weights.sum() * weights + imaginary
    covariances += (imaginary / counts)[:, None, None] * (typical - covariances)
    covariances, logarithms = positive_with_logarithms(covariances + smoothing)
    return Mixture(counts / counts.sum(), means, covariances), logarithms


def iterate(mixture: Mixture, batches: Iterable[StandardRows], smoothing: Floats) -> Iterator[Mixture]:
    """A step for each batch, with Nesterov's momentum.

    Plain steps crawl where errors are wider than the kernels. Momentum has the same fixed points, and acts on
    logarithms, which keeps weights and covariances positive.
    """
    previous = None
    for count, rows in enumerate(batches):
        mixture, logarithms = _step_with_logarithms(mixture, rows, smoothing)
        yield mixture
        current = np.log(mixture.weights), mixture.means, logarithms
        if previous is not None:
            mixture = _carried_on(previous, current, min(_MOMENTUM, count / (count + 3)))
        previous = current


def _carried_on(previous: tuple[Floats, ...], current: tuple[Floats, ...], momentum: float) -> Mixture:
    """Go on past `current`, away from `previous`. Both hold log weights, means and log covariances."""
    weights, means, covariances = (now - before for now, before in zip(current, previous, strict=True))
    # A kernel that has just leapt, say to take in an outlier, must not leap as far again.
    leap = np.abs(weights) + np.sqrt(np.einsum("jab,jab->j", covariances, covariances))
    reach = momentum / np.maximum(leap / 2, 1) ** 2
    return Mixture(
        np.exp(current[0] + reach * weights),
        current[1] + reach[:, None] * means,
        exponentials(current[2] + reach[:, None, None] * covariances),
    )


def scatter(count: int, rows: StandardRows, shape: Floats, rng: np.random.Generator) -> Mixture:
    """A start: small copies of the covariance `shape` on `count` rows, well-measured ones for preference."""
    preference = (rows.weights + 1e-12) / (0.05 + np.minimum(rows.variances, 1e6).mean(axis=1))
    chosen = rows[rng.choice(len(rows), count, replace=count > len(rows), p=preference / preference.sum())]
    size = min(1.0, 4 / count**1.5) ** (1 / len(shape))
    means = chosen.as_exact(chosen.informative).values
    return Mixture(np.full(count, 1 / count), means, np.tile(size * shape, (count, 1, 1)))
