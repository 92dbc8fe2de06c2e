"""The estimate itself: a weighted sum of Gaussian kernels."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np

from pdfe.core.validation import Floats, Ints
from pdfe.deconvolution import kernels
from pdfe.deconvolution.rows import StandardRows
from pdfe.work import blocks, checkpoint, map_threads

Result = TypeVar("Result")

_PAIRS_PER_TASK = 2**19
_NO_GROUPS = np.empty(0, np.int64)


class Mixture(NamedTuple):
    """Gaussian kernels: `weights` (M,), `means` (M, d) and `covariances` (M, d, d)."""

    weights: Floats
    means: Floats
    covariances: Floats

    def log_density(self, rows: StandardRows, groups: Ints = _NO_GROUPS) -> Floats:
        """The log density of each row, under the mixture convolved with that row's noise.

        With one kernel per row, `groups` leaves out the kernels that share a row's group.
        """
        parts = self._map(rows, lambda at: kernels.log_densities(rows[at], self, groups[at], groups))
        return np.concatenate(parts) + rows.offset

    def true_values(self, rows: StandardRows) -> tuple[Floats, Floats]:
        """The mean and variance (n, d) of each row's true value."""
        parts = self._map(rows, lambda at: kernels.row_moments(rows[at], self))
        mean, square = np.concatenate(parts).transpose(1, 0, 2)
        return mean.copy(), np.maximum(square - mean**2, 0.0)

    def pooled(self, rows: StandardRows) -> "Mixture":
        """Each kernel's share of the rows, and the mean and covariance of their true values under it."""
        parts = self._map(rows, lambda at: kernels.kernel_sums(rows[at], self))
        sums = reduce(np.add, parts)
        counts = sums[:, -1, -1] + 1e-9  # a kernel that lost all its rows stays where it is
        pull, stretch = sums[:, :-1, -1:] / counts[:, None, None], sums[:, :-1, :-1] / counts[:, None, None]
        V = self.covariances
        return Mixture(
            counts / counts.sum(), self.means + (V @ pull)[:, :, 0], V + V @ (stretch - pull @ pull.mT) @ V
        )

    def mapped(self, matrix: Floats) -> "Mixture":
        """The mixture of `matrix @ x`."""
        return Mixture(self.weights, self.means @ matrix.T, matrix @ self.covariances @ matrix.T)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        draws = rng.standard_normal((count, self.means.shape[1]))
        chosen = rng.choice(len(self.weights), count, p=self.weights)
        values, vectors = np.linalg.eigh(self.covariances)
        roots = (vectors * np.sqrt(np.maximum(values, 0.0))[:, None, :]) @ vectors.mT
        for at in blocks(count, 2**16):
            draws[at] = self.means[chosen[at]] + np.einsum("nab,nb->na", roots[chosen[at]], draws[at])
        return draws

    def _map(self, rows: StandardRows, function: Callable[[slice], Result]) -> list[Result]:
        size = kernels.LANES * max(1, _PAIRS_PER_TASK // (kernels.LANES * len(self.weights)))
        if len(rows) <= size:
            checkpoint()
            return [function(slice(None))]
        return map_threads(function, blocks(len(rows), size))


def average(mixtures: Sequence[Mixture], shares: Sequence[float]) -> Mixture:
    weights = np.concatenate([share * each.weights for share, each in zip(shares, mixtures, strict=True)])
    means = np.concatenate([each.means for each in mixtures])
    return Mixture(weights / weights.sum(), means, np.concatenate([each.covariances for each in mixtures]))
