"""Where the strips of one conditional lie among the rows, read from a fitted product estimator."""

from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from pdfe.analysis import Analysis
from pdfe.core.overview import Span, span, thinned
from pdfe.core.validation import Floats, Ints, Table
from pdfe.core.weights import effective_rows
from pdfe.density.conditional import Strip
from pdfe.errors import InputError
from pdfe.inspection.objects import Objects, position_of

_TAIL = 0.002  # of the rows, left outside the axes at each end
_MOST_ROWS = 50_000  # of one strip, for its histogram and residuals
_MOST_PIECES, _MOST_PROFILES = 40, 24


class Piece(NamedTuple):
    """A stretch of one strip along x, with the 5%, 50% and 95% quantiles of its density, shape (3, n)."""

    number: int
    x: Floats
    quantiles: Floats


class StripMap:
    """The strips of one factor of a product estimator, among the rows that it was fitted to.

    Parameters
    ----------
    model : AdaptiveProduct or ProductArray
        Fitted, in one order. Of the adaptive estimator's several ways to cut, this shows the first.
    X : table of shape (n, d)
        Its rows.
    level : int
        The factor: 0 is the marginal, 1 the first conditional. One beyond the last means the last.
    across : str, optional
        The given variable on the x axis. By default it is the latest.

    Attributes
    ----------
    strips : list of Strip
        Those that hold rows, from left to right. A strip's number is its place in this list.
    numbers : array of int
        The strip of each complete row.

    Examples
    --------
    >>> import pdfe
    >>> X = np.random.default_rng(0).normal(size=(500, 2))
    >>> len(StripMap(pdfe.ProductArray().fit(X), X).strips)
    5
    """

    def __init__(self, model: Any, X: Table | Objects, level: int = 1, across: str | None = None) -> None:
        self.model, self.objects = model, X if isinstance(X, Objects) else Objects.of_table(X)
        self.fitted = self.objects.complete()
        self.X, self.names, self.labels = self.fitted.values, self.objects.names, self.objects.labels
        self.level = min(level, len(self.names) - 1)
        conditional = model.conditionals_[self.level]
        self.variable, self.given = conditional.variable, conditional.given
        self.straight = hasattr(model, "grid_lines_")
        wanted = -1 if across is None else position_of(across, self.names)
        self.across: int = wanted if wanted in self.given else (self.variable, *self.given)[-1]
        self._partition = conditional.partitions[0]
        occupied, places = np.unique(self._partition.locate(self.X), return_inverse=True)
        order = np.argsort(np.bincount(places, self.X[:, self.across]) / np.bincount(places), kind="stable")
        self.strips = [Strip(self._partition, index) for index in occupied[order]]
        self.numbers = order.argsort()[places]
        self.middle = int(np.quantile(self.numbers, 0.5, method="nearest"))

    @classmethod
    def of(
        cls, analysis: Analysis, population: Any = None, level: int = 1, across: str | None = None
    ) -> Self:
        """Fit an analysis's estimator to its complete rows, with the variables in their own order.

        Parameters
        ----------
        analysis : Analysis
        population : optional
            The class to fit. By default, all rows.
        level, across
            As for `StripMap`.

        Returns
        -------
        StripMap
        """
        objects = Objects.of(analysis, population)
        if not len(rows := objects.complete()):
            raise InputError(
                "Strips need rows that have every variable, and none has. Choose fewer variables."
            )
        model = analysis.density(order=range(len(rows.names))).fit(rows.table(), sample_weight=rows.weights)
        return cls(model, objects, level, across)

    def members(self, number: int) -> Ints:
        """The rows that a strip's curve describes.

        A stand-in for the sparse cells of a straight grid was fitted to all the rows of a wider cell.

        Parameters
        ----------
        number : int

        Returns
        -------
        Their positions in `X`.
        """
        strip, located = self.strips[number], np.flatnonzero(self.numbers == number)
        if not strip.coarse:
            return located
        cells = [np.arange(len(self.X))]
        for column in self.given[::-1]:
            lines = self.model.grid_lines_[column][1:-1]
            codes = np.searchsorted(lines, self.X[np.append(located[0], cells[-1]), column], "right")
            cells.append(cells[-1][codes[1:] == codes[0]])
        return min(cells, key=lambda cell: abs(len(cell) - strip.count))

    def residuals(self, number: int) -> Floats:
        """A strip's rows less its tilt, which is the sample that its curve is tested on.

        Parameters
        ----------
        number : int

        Returns
        -------
        One value a row, for at most 50,000. With weights, as many quantiles as the rows are worth.
        """
        members = self.members(number)
        rows = self.fitted[members[thinned(len(members), _MOST_ROWS)]]
        values = self.strips[number].residuals(rows.values)
        if rows.weights is None:
            return values
        count = round(effective_rows(rows.weights))
        return np.quantile(
            values, (np.arange(count) + 0.5) / count, weights=rows.weights, method="inverted_cdf"
        )

    def at_centre(self, number: int, values: Floats) -> Floats:
        """Points along a strip's centreline.

        Parameters
        ----------
        number : int
        values : array
            Those of the strip's own variable.

        Returns
        -------
        Rows of shape (len(values), d), with the given variables at the strip's centre.
        """
        points = np.zeros((len(values), self.X.shape[1]))
        points[:, self.given], points[:, self.variable] = self.strips[number].centre, values
        return points

    def number_at(self, x: float, y: float) -> int:
        """The strip under a point of the plot. Where strips overlap, it is that of the nearest row.

        Parameters
        ----------
        x, y : float

        Returns
        -------
        Its number.
        """
        if len(self.given) == 1:
            return int(self._numbers_along(np.array([x]))[0])
        offsets = (self.X[:, [self.across, self.variable]] - (x, y)) / np.ptp(self.limits, axis=1)
        return int(self.numbers[(offsets**2).sum(axis=1).argmin()])

    def pieces(self, number: int) -> list[Piece]:
        """A strip's course across the plot.

        Parameters
        ----------
        number : int

        Returns
        -------
        Its stretches along x. Any other given variables follow their trend in this strip.
        """
        if len(self.given) == 1:
            return [piece for piece in self.outline if piece.number == number]
        rows = self.X[self.members(number)]
        centre = rows.mean(axis=0)
        slopes = np.linalg.lstsq(rows[:, [self.across]] - centre[self.across], rows - centre)[0]
        x = np.linspace(*span(rows[:, self.across], pad=0, tail=0.02), 6)
        return [self._piece(number, centre + (x[:, None] - centre[self.across]) * slopes)]

    @cached_property
    def limits(self) -> tuple[Span, Span]:
        """The ranges of x and y that hold nearly all rows."""
        rows = self.objects.values[thinned(len(self.objects), _MOST_ROWS)]
        return span(rows[:, self.across], tail=_TAIL), span(rows[:, self.variable], tail=_TAIL)

    @cached_property
    def outline(self) -> list[Piece]:
        """With one given variable, the pieces that tile the x axis. With more, those of some strips."""
        if len(self.given) != 1:
            return [piece for number in self._spread(_MOST_PIECES) for piece in self.pieces(number)]
        x = np.linspace(*self.limits[0], 8000)
        numbers = self._numbers_along(x)
        bounds = [0, *(np.flatnonzero(np.diff(numbers)) + 1), len(x) - 1]
        return [
            self._piece(int(numbers[a]), self._along(np.linspace(x[a], x[b], 6))) for a, b in pairwise(bounds)
        ]

    @cached_property
    def profiled(self) -> list[int]:
        """The strips that are compared side by side: all, or 24 from left to right."""
        return self._spread(_MOST_PROFILES)

    def _spread(self, most: int) -> list[int]:
        return np.unique(np.linspace(0, len(self.strips) - 1, most).round().astype(int)).tolist()

    def _piece(self, number: int, path: Floats) -> Piece:
        levels = np.repeat([0.05, 0.5, 0.95], len(path))
        quantiles = self.strips[number].quantile(np.tile(path, (3, 1)), levels)
        return Piece(number, path[:, self.across], quantiles.reshape(3, -1))

    def _along(self, x: Floats) -> Floats:
        return np.repeat(x[:, None], self.X.shape[1], axis=1)

    def _numbers_along(self, x: Floats) -> Ints:
        numbers = np.full(len(self._partition.counts), self.middle)
        numbers[[strip.index for strip in self.strips]] = np.arange(len(self.strips))
        return numbers[self._partition.locate(self._along(x))]
