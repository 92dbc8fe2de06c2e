"""A mixture of Student-t kernels, each with its own chance that a band goes undetected."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from pdfe.core.missing import NOT_DETECTED, is_undetected
from pdfe.core.validation import Floats
from pdfe.incomplete import kernels
from pdfe.incomplete.kernels import FREEDOM
from pdfe.incomplete.patterns import distinct_patterns
from pdfe.work import blocks, map_threads

_FARTHEST = 1e4  # spreads; up to here no kernel's term underflows
_BLOCK_ROWS = 4096


class KernelArrays(NamedTuple):
    """A mixture as `kernels` takes it."""

    scales: Floats
    means: Floats
    precisions: Floats
    dropouts: Floats


@dataclass(frozen=True, eq=False)
class StudentMixture:
    """K kernels in d bands. Unlike a chain, it has the marginal of any set of bands in closed form.

    Attributes
    ----------
    centre, spread : ndarray of shape (d,)
        The values that the kernels' units take as 0 and 1.
    weights : ndarray of shape (K,)
    means : ndarray of shape (K, d)
    shapes : ndarray of shape (K, d, d)
        The scale matrices.
    dropouts : ndarray of shape (K, d)
        The chance that a band of an object in this kernel is not detected.
    """

    centre: Floats
    spread: Floats
    weights: Floats
    means: Floats
    shapes: Floats
    dropouts: Floats

    @classmethod
    def average(cls, mixtures: Sequence["StudentMixture"], shares: Sequence[float]) -> "StudentMixture":
        """One mixture of all the kernels of `mixtures`, in the units of the first."""
        first = mixtures[0]
        stretches = [each.spread / first.spread for each in mixtures]
        parts = [
            (
                each.weights * share / sum(shares),
                each.means * stretch + (each.centre - first.centre) / first.spread,
                each.shapes * np.outer(stretch, stretch),
                each.dropouts,
            )
            for each, share, stretch in zip(mixtures, shares, stretches, strict=True)
        ]
        return cls(first.centre, first.spread, *map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def arrays(self) -> KernelArrays:
        return KernelArrays(
            self.weights * np.exp(-0.5 * np.linalg.slogdet(self.shapes)[1]),
            np.ascontiguousarray(self.means.T),
            np.ascontiguousarray(np.linalg.inv(self.shapes).transpose(1, 2, 0)),
            np.ascontiguousarray(self.dropouts.T),
        )

    def standardise(self, values: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """Rows in the kernels' units, and which of their cells are not detected."""
        scaled = np.clip((values - self.centre) / self.spread, -_FARTHEST, _FARTHEST)
        return np.ascontiguousarray(scaled), np.ascontiguousarray(is_undetected(values))

    def log_density(self, values: Floats) -> Floats:
        """The log of the density of each row's measured bands, times the chance of its non-detections."""
        arrays = self.arrays
        return self._map(values, lambda rows, lost: np.log(kernels.densities(rows, lost, *arrays)))

    def log_peaks(self, values: Floats) -> Floats:
        """How high `log_density` typically peaks among rows with the same gaps as each of these."""
        arrays = self.arrays
        examples, places = distinct_patterns(values)
        return self._map(
            values[examples], lambda rows, lost: kernels.log_peaks(rows, lost, self.weights, *arrays)
        )[places]

    def log_detection(self, values: Floats) -> Floats:
        """The log of the chance that each row's bands are detected or not as they are, given its values."""
        blind = replace(self, dropouts=np.zeros_like(self.dropouts))
        return self.log_density(values) - blind.log_density(np.where(np.isnan(values), np.nan, values))

    def share(self, undetected: NDArray[np.bool_]) -> float:
        """The share of the objects in which just these bands, shape (d,), are not detected."""
        return float(self.weights @ np.where(undetected, self.dropouts, 1 - self.dropouts).prod(axis=1))

    def sample(self, count: int, rng: np.random.Generator, complete: bool = False) -> Floats:
        """Draw rows with their non-detections, or only `complete` ones, shape (count, d)."""
        weights = self.weights * ((1 - self.dropouts).prod(axis=1) if complete else 1)
        chosen = rng.choice(len(weights), count, p=weights / weights.sum())
        draws = rng.standard_normal((count, len(self.centre)))
        draws *= np.sqrt(FREEDOM / rng.chisquare(FREEDOM, (count, 1)))
        for index, root in enumerate(np.linalg.cholesky(self.shapes)):
            rows = chosen == index
            draws[rows] = self.means[index] + draws[rows] @ root.T
        draws = self.centre + self.spread * draws
        if not complete:
            draws[rng.random(draws.shape) < self.dropouts[chosen]] = NOT_DETECTED
        return draws

    def _map(self, values: Floats, function: Callable[[Floats, NDArray[np.bool_]], Floats]) -> Floats:
        """Apply a kernel to standardised rows, and make a log density in the user's units of the result."""
        counts = np.arange(len(self.centre) + 1)
        constants = gammaln((FREEDOM + counts) / 2) - gammaln(FREEDOM / 2)
        constants -= counts / 2 * np.log(FREEDOM * np.pi)
        out = np.empty(len(values))

        def evaluate(block: slice) -> None:
            measured = ~np.isnan(values[block])
            units = constants[measured.sum(axis=1)] - (measured * np.log(self.spread)).sum(axis=1)
            out[block] = function(*self.standardise(values[block])) + units

        map_threads(evaluate, blocks(len(values), _BLOCK_ROWS))
        return out
