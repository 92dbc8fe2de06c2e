"""Where the strips of one conditional lie among the rows, read from a fitted product estimator."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pdfe.core.overview import Span, span, thinned
from pdfe.core.validation import Floats, Ints
from pdfe.density.conditional import Strip

_TAIL = 0.002  # of the rows, left outside the axes at each end
_MOST_ROWS = 50_000  # of one strip, for its histogram and residuals


class Piece(NamedTuple):
    """A stretch of one strip along x, with the 5%, 50% and 95% quantiles of its density, shape (3, n)."""

    number: int
    x: Floats
    quantiles: Floats


@dataclass(frozen=True, eq=False)
class StripMap:
    """The first partition of `model.conditionals_[level]`, seen with column `across` of `X` as the x axis.

    Strips that hold rows are numbered from 0, from left to right.
    """

    model: Any
    X: Floats
    level: int
    across: int
    strips: list[Strip]
    numbers: Ints  # the strip of each row

    @classmethod
    def of(cls, model: Any, X: Any, level: int = 1, across: int | None = None) -> "StripMap":
        X = np.ascontiguousarray(X, np.float64)
        conditional = model.conditionals_[level]
        partition = conditional.partitions[0]
        if across is None or across not in conditional.given:
            across = (conditional.variable, *conditional.given)[-1]
        occupied, places = np.unique(partition.locate(X), return_inverse=True)
        order = np.argsort(np.bincount(places, X[:, across]) / np.bincount(places), kind="stable")
        strips = partition.strips
        return cls(
            model, X, level, across, [strips[index] for index in occupied[order]], order.argsort()[places]
        )

    @property
    def variable(self) -> int:
        return self.model.conditionals_[self.level].variable

    @property
    def given(self) -> tuple[int, ...]:
        return self.model.conditionals_[self.level].given

    @property
    def straight(self) -> bool:
        return hasattr(self.model, "grid_lines_")

    @cached_property
    def limits(self) -> tuple[Span, Span]:
        rows = self.X[thinned(len(self.X), _MOST_ROWS)]
        return span(rows[:, self.across], tail=_TAIL), span(rows[:, self.variable], tail=_TAIL)

    @cached_property
    def shown(self) -> Ints:
        """The rows that are drawn as points."""
        return thinned(len(self.X))

    @cached_property
    def middle(self) -> int:
        return int(np.quantile(self.numbers, 0.5, method="nearest"))

    def rows(self, number: int) -> Floats:
        members = np.flatnonzero(self.numbers == number)
        return self.X[members[thinned(len(members), _MOST_ROWS)] if len(members) > _MOST_ROWS else members]

    def at_centre(self, number: int, values: Any) -> Floats:
        """Rows in which the variable takes `values`, and the given ones are at the strip's centre."""
        points = np.zeros((len(values), self.X.shape[1]))
        points[:, self.given], points[:, self.variable] = self.strips[number].centre, values
        return points

    def quantiles_at_centre(self, number: int, levels: list[float]) -> Floats:
        return self.strips[number].quantile(self.at_centre(number, levels), levels)

    def number_at(self, x: float, y: float) -> int:
        """The strip under a click; where strips overlap on the plot, that of the nearest point."""
        if len(self.given) == 1:
            return int(self._numbers_along(np.array([x]))[0])
        offsets = (self.X[self.shown][:, [self.across, self.variable]] - (x, y)) / np.ptp(self.limits, axis=1)
        return int(self.numbers[self.shown[(offsets**2).sum(axis=1).argmin()]])

    def spread_over(self, most: int) -> list[int]:
        """At most `most` strips, evenly from left to right."""
        return np.unique(np.linspace(0, len(self.strips) - 1, most).round().astype(int)).tolist()

    @cached_property
    def tiling(self) -> list[Piece]:
        """With one given variable the strips tile the x axis; with more they overlap, and this is empty."""
        if len(self.given) != 1:
            return []
        x = np.linspace(*self.limits[0], 8000)
        numbers = self._numbers_along(x)
        bounds = [0, *(np.flatnonzero(np.diff(numbers)) + 1), len(x) - 1]
        lines = [(int(numbers[a]), np.linspace(x[a], x[b], 6)) for a, b in pairwise(bounds)]
        return [self._piece(number, self._along(x)) for number, x in lines]

    def pieces(self, number: int) -> list[Piece]:
        if self.tiling:
            return [piece for piece in self.tiling if piece.number == number]
        # Along x, the other given variables follow their trend in this strip.
        rows = self.rows(number)
        centre = rows.mean(axis=0)
        slopes = np.linalg.lstsq(rows[:, [self.across]] - centre[self.across], rows - centre)[0]
        x = np.linspace(*span(rows[:, self.across], pad=0, tail=0.02), 6)
        return [self._piece(number, centre + (x[:, None] - centre[self.across]) * slopes)]

    def _piece(self, number: int, path: Floats) -> Piece:
        levels = np.repeat([0.05, 0.5, 0.95], len(path))
        quantiles = self.strips[number].quantile(np.tile(path, (3, 1)), levels)
        return Piece(number, path[:, self.across], quantiles.reshape(3, -1))

    def _along(self, x: Floats) -> Floats:
        return np.repeat(x[:, None], self.X.shape[1], axis=1)

    def _numbers_along(self, x: Floats) -> Ints:
        partition = self.strips[0].partition
        numbers = np.full(len(partition.counts), self.middle)
        numbers[[strip.index for strip in self.strips]] = np.arange(len(self.strips))
        return numbers[partition.locate(self._along(x))]
