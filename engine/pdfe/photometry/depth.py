"""Where a model's training rows end, and how to score a row that lies beyond them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdfe.core.validation import Floats

FARTHEST_SLIDE = 3.0  # magnitudes; past this, nothing is known of an object's colours
_EDGE = 0.001  # the share of the training rows beyond each edge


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
