"""The pooled form's iteration: M kernels with full covariances, each collapsed over all rows."""

from collections.abc import Iterable, Iterator

import numpy as np

from pdfe.core.validation import Floats
from pdfe.deconvolution.mixture import Mixture, map_eigenvalues
from pdfe.deconvolution.rows import StandardRows

_MOMENTUM = 0.9


def step(mixture: Mixture, rows: StandardRows, smoothing: Floats) -> Mixture:
    """One step of extreme deconvolution, then a convolution with a kernel of covariance `smoothing`.

    Every kernel also gets d/2 imaginary rows shaped like the typical one, so none can collapse on a few rows.
    """
    weights, means, covariances = mixture.pooled(rows)
    imaginary = means.shape[1] / 2
    typical = map_eigenvalues(np.tensordot(weights, map_eigenvalues(covariances, _log), 1), np.exp)
    counts = len(rows) * weights + imaginary
    covariances += (imaginary / counts)[:, None, None] * (typical - covariances)
    return Mixture(counts / counts.sum(), means, map_eigenvalues(covariances + smoothing, _positive))


def iterate(mixture: Mixture, batches: Iterable[StandardRows], smoothing: Floats) -> Iterator[Mixture]:
    """A step for each batch, with Nesterov's momentum.

    Plain steps crawl where errors are wider than the kernels. Momentum has the same fixed points, and acts on
    logarithms, which keeps weights and covariances positive.
    """
    previous = _logarithms(mixture)
    for count, rows in enumerate(batches):
        mixture = step(mixture, rows, smoothing)
        yield mixture
        current = _logarithms(mixture)
        weights, means, covariances = (now - before for now, before in zip(current, previous, strict=True))
        # A kernel that has just leapt, say to take in an outlier, must not leap as far again.
        leap = np.abs(weights) + np.linalg.norm(covariances, axis=(1, 2))
        momentum = min(_MOMENTUM, count / (count + 3)) / np.maximum(leap / 2, 1) ** 2
        mixture = Mixture(
            np.exp(current[0] + momentum * weights),
            current[1] + momentum[:, None] * means,
            map_eigenvalues(current[2] + momentum[:, None, None] * covariances, np.exp),
        )
        previous = current


def scatter(count: int, rows: StandardRows, shape: Floats, rng: np.random.Generator) -> Mixture:
    """A start: small copies of the covariance `shape` on `count` rows, well-measured ones for preference."""
    preference = 1 / (0.05 + np.minimum(rows.variances, 1e6).mean(axis=1))
    chosen = rng.choice(len(rows), count, replace=count > len(rows), p=preference / preference.sum())
    size = min(1.0, 4 / count**1.5) ** (1 / len(shape))
    means = rows[chosen].at_face_value().values
    return Mixture(np.full(count, 1 / count), means, np.tile(size * shape, (count, 1, 1)))


def _logarithms(mixture: Mixture) -> tuple[Floats, Floats, Floats]:
    return np.log(mixture.weights), mixture.means, map_eigenvalues(mixture.covariances, _log)


def _positive(eigenvalues: Floats) -> Floats:
    """Rounding can push the least eigenvalue of a very long kernel below zero."""
    return np.maximum(eigenvalues, np.maximum(1e-10 * eigenvalues[..., -1:], 1e-12))


def _log(eigenvalues: Floats) -> Floats:
    return np.log(_positive(eigenvalues))
