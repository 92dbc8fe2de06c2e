"""Where a model's training rows end, and how to score a row that lies beyond them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdfe.core.validation import Floats

FARTHEST_SLIDE = 3.0  # magnitudes; past this, nothing is known of an object's colours
_EDGE = 0.001  # the share of the training rows beyond each edge
_WIDEST_SPILL = 0.6  # magnitudes


class Slid(NamedTuple):
    """Rows at the nearest trained brightness."""

    values: Floats  # (n, d)
    distance: Floats  # how far a row lay past an edge, in magnitudes: positive if fainter
    extrapolated: NDArray[np.bool_]  # whether any of its values, magnitude or not, lay past an edge

    @property
    def too_far(self) -> dict[str, NDArray[np.bool_]]:
        """The rows that lay too far out to be scored, by reason."""
        return {
            f"over {FARTHEST_SLIDE:g} mag fainter than the training rows": self.distance > FARTHEST_SLIDE,
            f"over {FARTHEST_SLIDE:g} mag brighter than the training rows": self.distance < -FARTHEST_SLIDE,
        }


@dataclass(frozen=True, eq=False)
class TrainedRange:
    """The edges of the training rows in each column, and which columns are magnitudes.

    Past an edge a density is all tail. But colours change slowly with brightness, so there a row is moved
    back to the edge, by the same amount in every band.

    >>> trained = TrainedRange(np.array([15.0, 15.0]), np.array([22.0, 21.0]), np.array([True, True]))
    >>> trained.slide(np.array([[20.0, 19.5], [22.5, 22.0]])).values.tolist()
    [[20.0, 19.5], [21.5, 21.0]]
    """

    low: Floats
    high: Floats
    are_magnitudes: NDArray[np.bool_]

    @classmethod
    def of(cls, values: Floats, are_magnitudes: Sequence[bool]) -> "TrainedRange":
        """The range of `values`, shape (n, d), in which gaps are NaN."""
        edges = np.tile([[-np.inf], [np.inf]], values.shape[1])
        for index, column in enumerate(values.T):
            if (measured := column[np.isfinite(column)]).size:
                # The edges are values that occur, so a small sample's extremes are inside them.
                ranks = [int(_EDGE * measured.size), ~int(_EDGE * measured.size)]
                edges[:, index] = np.partition(measured, ranks)[ranks]
        return cls(edges[0], edges[1], np.array(are_magnitudes, bool))

    @classmethod
    def of_draws(cls, draws: Floats, are_magnitudes: Sequence[bool]) -> "TrainedRange":
        """The range of the rows behind a model, from its own draws.

        A magnitude limit is a cliff in the rows, but the model's draws spill over it. Where they stay dense
        almost to their faint end and then stop soon, the edge is where they would end at that density.
        """
        trained = cls.of(draws, are_magnitudes)
        inner, middle, outer = np.quantile(draws, [0.77, 0.87, 0.97], axis=0)
        limits = outer + 0.3 * (outer - middle)
        stays_dense = middle - inner > 0.7 * (outer - middle)  # in a Gaussian's tail the ratio is 0.5
        spills = np.where(trained.are_magnitudes & stays_dense, trained.high - limits, np.inf)
        if 0 < spills[band := spills.argmin()] < _WIDEST_SPILL:
            trained.high[band] = limits[band]
        return trained

    def slide(self, values: Floats) -> Slid:
        """Move rows of shape (n, d) by the most that any band passes its edge. Gaps stay as they are."""
        extrapolated = np.logical_or.reduce((self.low[:, None] > values.T) | (self.high[:, None] < values.T))
        distance = np.zeros(len(values))
        if extrapolated.any() and self.are_magnitudes.any():
            beyond, values = values[extrapolated], values.copy()
            fainter, brighter = (
                np.fmax.reduce(excess[:, self.are_magnitudes], axis=1, initial=0)
                for excess in (beyond - self.high, self.low - beyond)
            )
            moved = beyond - np.outer(fainter - brighter, self.are_magnitudes)
            values[extrapolated] = np.where(np.isnan(beyond), beyond, moved)
            distance[extrapolated] = np.where(fainter >= brighter, fainter, -brighter)
        return Slid(values, distance, extrapolated)
