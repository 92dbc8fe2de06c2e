"""Every class's density on one grid, and the decision boundary through them."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from contourpy import contour_generator
from scipy.special import expit, logsumexp

from pdfe import grids
from pdfe.analysis import Analysis
from pdfe.classification.classifier import DensityClassifier
from pdfe.core.once import Once
from pdfe.core.validation import Floats, quoted
from pdfe.errors import InputError
from pdfe.grids import Bubbles, Grid
from pdfe.incomplete.complete_rows import CompleteRows
from pdfe.inspection.lines import tidied
from pdfe.inspection.objects import Objects, numbered_names, position_of
from pdfe.work import map_threads

ALL_ROWS = "All rows"  # the one class of a catalogue that has none
_DRAWS, _POOLED_DRAWS = 100_000, 30_000
_TAIL = 0.004  # of the draws, left off each end of an axis
_OCCUPIED = 0.97  # outside every class's contour of this share, a boundary would only be extrapolation


@dataclass(frozen=True, eq=False)
class ClassMap:
    """The classes' densities on the same axes, the target first."""

    grids: dict[Any, Grid]
    shares: dict[Any, float]
    columns: tuple[int, ...]
    evidence: float = 0.0  # the log ratio that an object gets for being detected in every band

    @property
    def axes(self) -> tuple[Floats, ...]:
        return next(iter(self.grids.values())).axes

    def ratio(self) -> Floats:
        """The density ratio in each cell; NaN where no class has probability to speak of."""
        values = np.array([grid.values for grid in self.grids.values()])
        target, *others = np.log(values.clip(np.finfo(float).tiny))
        shares = np.array([*self.shares.values()][1:])
        ratio = expit(
            self.evidence + target - logsumexp(np.stack(others, axis=-1), axis=-1, b=shares / shares.sum())
        )
        occupied = [grid.values > grid.levels([_OCCUPIED * grid.coverage])[0] for grid in self.grids.values()]
        return np.where(np.any(occupied, axis=0), ratio, np.nan)

    def boundary(self, threshold: float) -> list[Floats]:
        """The lines along which the ratio crosses `threshold`, without the kinks and specks of the grid."""
        x, y = self.axes
        lines: Any = contour_generator(x, y, self.ratio().T, line_type="Separate").lines(threshold)
        return tidied(lines, self.axes, smoothing=0.02, speck=0.05)

    def mixture(self) -> dict[Any, float]:
        """Each class's share of the objects on this grid."""
        masses = {name: self.shares[name] * float(grid.values.sum()) for name, grid in self.grids.items()}
        return {name: mass / (sum(masses.values()) or 1) for name, mass in masses.items()}

    def cutoff(self, hidden: float) -> float:
        """The density with the share `hidden` of the probability below it, on average over the classes."""
        coverage = float(np.mean([grid.coverage for grid in self.grids.values()]))
        pooled = Grid(self.axes, np.array([grid.values for grid in self.grids.values()]), coverage)
        return float(np.nan_to_num(pooled.levels([1 - hidden])[0]))

    def bubbles(self, cutoff: float) -> dict[Any, Bubbles]:
        return {name: grids.bubbles(grid, cutoff) for name, grid in self.grids.items()}


class ClassMaps:
    """Marginals and slices of fitted densities of the same variables, on axes that suit them all.

    Parameters
    ----------
    densities : mapping
        A fitted density for each class, the target first.
    shares : mapping, optional
        Each class's share of the objects. By default they are equal.
    threshold : float, optional
        The density ratio from which the target is selected.

    Examples
    --------
    >>> import pdfe
    >>> maps = ClassMaps.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]))
    >>> maps.marginal([0]).grids["QSO"].values.shape
    (400,)
    """

    def __init__(
        self,
        densities: Mapping[Any, Any],
        shares: Mapping[Any, float] | None = None,
        threshold: float | None = None,
    ) -> None:
        shares = shares or dict.fromkeys(densities, 1 / len(densities))
        self.densities, self.shares, self.threshold = dict(densities), dict(shares), threshold
        self.objects: Objects | None = None
        self._evidence, self._once = 0.0, Once()
        self.draws = {name: grids.draw(density, _DRAWS) for name, density in densities.items()}
        # Equal numbers for the axes, so that no rare class is cut off; the real mixture for finding slices.
        self._each = np.concatenate([rows[: _POOLED_DRAWS // len(shares)] for rows in self.draws.values()])
        self._mixed = np.concatenate(
            [self.draws[name][: int(_POOLED_DRAWS * shares[name])] for name in shares]
        )
        low, high = np.array(grids.span(self._each, 2)).T
        self._bulk = self._each[((low < self._each) & (self._each < high)).all(axis=1)][::4]
        self._orders, self._widths = np.argsort(self._mixed.T), np.ptp(self._bulk, axis=0)
        names = getattr(next(iter(densities.values())), "feature_names_in_", numbered_names(len(low)))
        self.names = self.labels = tuple(names)

    @classmethod
    def of(cls, source: Analysis | DensityClassifier) -> "ClassMaps":
        """The maps of a fitted classifier, or those that the page shows for an analysis.

        Parameters
        ----------
        source : Analysis or DensityClassifier
            An analysis gives the classifier of its `evaluation`, at its rule's threshold, and its rows.
            Without classes it gives one density of its complete rows.

        Returns
        -------
        ClassMaps
        """
        return cls._of_analysis(source) if isinstance(source, Analysis) else cls._of_classifier(source)

    @classmethod
    def _of_analysis(cls, analysis: Analysis) -> "ClassMaps":
        def fit() -> ClassMaps:
            objects = Objects.of(analysis)
            if objects.classes is None:
                rows = objects.complete()
                maps = cls({ALL_ROWS: analysis.density().fit(rows.table(), sample_weight=rows.weights)})
            else:
                maps = cls.of(analysis.evaluation().classifier)
            maps.objects, maps.names, maps.labels = objects, objects.names, objects.labels
            return maps

        maps = copy(analysis.once("class maps", fit))
        if maps.threshold is not None:
            maps.threshold = analysis.evaluation().classifier.threshold_
        return maps

    @classmethod
    def _of_classifier(cls, classifier: DensityClassifier) -> "ClassMaps":
        """Among the objects that are detected in every band, since only those have a place on a map."""
        densities = {name: CompleteRows(each) for name, each in classifier.class_densities_.densities.items()}
        shares = np.array([classifier.shares_[name] for name in densities])
        detected = np.array([each.share for each in densities.values()])
        among_detected = dict(zip(densities, shares * detected / (shares @ detected), strict=True))
        maps = cls(densities, among_detected, classifier.threshold_)
        maps._evidence = float(np.log(detected[0] / np.average(detected[1:], weights=shares[1:])))
        return maps

    def columns(self, names: Sequence[str]) -> list[int]:
        """Find variables.

        Parameters
        ----------
        names : sequence of str

        Returns
        -------
        Their positions, which the other methods take.
        """
        if len(set(names)) < len(names):
            raise InputError(f"Choose different variables, not {quoted(names)}.")
        return [position_of(name, self.names) for name in names]

    def marginal(self, columns: Sequence[int], cells: int | None = None) -> ClassMap:
        """The densities of some variables, with the others integrated out.

        Parameters
        ----------
        columns : one to three positions
        cells : int, optional
            Along each axis.

        Returns
        -------
        ClassMap
        """

        def integrate() -> ClassMap:
            axes = grids.span(self._each[:, columns], cells, _TAIL)
            return self._of_each(
                columns, lambda name: grids.marginal(self.densities[name], columns, axes, self.draws[name])
            )

        return self._once((*columns, cells), integrate)

    def locus(self, column: int, share: float) -> Floats:
        """A typical point, through which a slice is not empty.

        Parameters
        ----------
        column : int
        share : float
            That of all objects which lie below the point along `column`.

        Returns
        -------
        A value for each variable.
        """
        order = self._orders[column]
        place, reach = share * len(order), min(0.03, share, 1 - share) * len(order)
        point = np.median(self._mixed[order[max(0, int(place - reach) - 1) : int(place + reach) + 1]], axis=0)
        step = 10 ** np.floor(np.log10(self._widths / 300))  # round values make short titles
        return np.round(point / step) * step + 0.0

    def cross_section(self, columns: Sequence[int], at: Floats, cells: int = 64) -> ClassMap:
        """The exact densities in a slice.

        Among correlated variables a slice is far smaller than the marginal. So the window is as wide as the
        scatter about a regression on the held variables, and moves with them.

        Parameters
        ----------
        columns : two positions
        at : array
            A point, at whose values the other variables are held.
        cells : int
            Along each axis.

        Returns
        -------
        ClassMap
        """
        return self._once((*columns, cells, at.tobytes()), lambda: self._cut(columns, at, cells))

    def _cut(self, columns: Sequence[int], at: Floats, cells: int) -> ClassMap:
        bulk = self._bulk
        held = np.delete((bulk - at) / self._widths, columns, axis=1)
        slopes = np.linalg.lstsq(np.column_stack([held, np.ones(len(held))]), bulk[:, columns])[0][:-1]
        axes = grids.span(bulk[:, columns] - held @ slopes, cells, _TAIL)
        return self._of_each(
            columns, lambda name: grids.cross_section(self.densities[name], columns, at, axes)
        )

    def _of_each(self, columns: Sequence[int], grid: Callable[[Any], Grid]) -> ClassMap:
        found = dict(zip(self.densities, map_threads(grid, self.densities), strict=True))
        return ClassMap(found, self.shares, tuple(columns), self._evidence)
