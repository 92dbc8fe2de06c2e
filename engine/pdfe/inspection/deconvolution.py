"""A deconvolution seen along one or two axes, at any of its steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from pdfe import grids
from pdfe.analysis import Analysis
from pdfe.core.overview import span
from pdfe.core.validation import Floats, quoted
from pdfe.deconvolution import examples
from pdfe.deconvolution.edr import EDR
from pdfe.deconvolution.fitted import Estimate
from pdfe.deconvolution.noisy import NoisyTable
from pdfe.errors import InputError
from pdfe.inspection.noise import PUBLISHED_ROWS
from pdfe.inspection.objects import Objects
from pdfe.photometry.variables import Variables

Axes: TypeAlias = Mapping[str, Floats]  # each one's weight on every column, by its name
_CELLS, _MOST_ROWS, _MOST_FOLLOWED = 100, 200_000, 400


def possible_axes(variables: Variables) -> Axes:
    """The columns and, for magnitudes, the colours of neighbours."""
    axes = _identity(variables.magnitude_names)
    if all(variables.are_magnitudes) or variables.colours:
        axes |= {f"{blue}-{red}": axes[blue] - axes[red] for blue, red in pairwise(variables.magnitude_names)}
    return axes


def usual_axes(variables: Variables) -> list[str]:
    """Colours if there are any, since errors blur them most."""
    names, count = list(possible_axes(variables)), len(variables.columns)
    if len(names) == count:
        return names[:2]
    return names[count : count + 2] if count > 2 else names[1:]


class Deconvolution:
    """A fitted `EDR` with its rows, ready to be drawn. `of` and `of_example` fit one.

    In every method, `step` is the iteration: 0 ignores the errors, and None is the last.

    Parameters
    ----------
    model : EDR
    data : NoisyTable
        The rows that it was fitted to.
    axes : mapping, optional
        One or two variables, each as its weight on every column. By default, the first two columns.

    Examples
    --------
    >>> peaks = Deconvolution.of_example("three_peaks")
    >>> bool(peaks.curve().max() > peaks.curve(0).max())
    True
    """

    def __init__(self, model: EDR, data: NoisyTable, axes: Axes | None = None) -> None:
        self.model, self.data, self.last = model, data, model.n_iter_
        self.exported: Axes = _identity(list(data.observed))
        self.axes = axes or dict(list(self.exported.items())[:2])
        self.labels = list(self.axes)
        self.objects: Objects | None = None
        self.weights: pd.Series | None = None  # by the index of `data`
        complete = data.subset(_MOST_ROWS)
        if not len(complete):
            raise InputError("No row has a value and an error for every variable. Choose fewer variables.")
        self.plotted, self.followed = complete.combine(self.axes), complete.subset(_MOST_FOLLOWED)
        self.cells = grids.span(self.plotted.observed, _CELLS, tail=0.004)
        self.line = np.linspace(self.cells[-1][0], self.cells[-1][-1], 400)
        self.given = np.linspace(*span(self.plotted.observed.iloc[:, 0], pad=0, tail=0.005), 120)
        self._seen = model.combine(self.axes)

    @classmethod
    def of(
        cls,
        analysis: Analysis,
        axes: Sequence[str] | None = None,
        population: Any = None,
        form: str = "pooled",
        h: float | None = None,
    ) -> Self:
        """Deconvolve an analysis's filters. The pooled fit is kept with the analysis, for any axes.

        Parameters
        ----------
        analysis : Analysis
            Its filters need errors. `pdfe.with_noise` gives some to one that has none.
        axes : sequence of str, optional
            One or two filters or colours. By default, the first colours.
        population : optional
            The class to deconvolve. By default, all rows.
        form, h
            As for `EDR`. The published form is fitted to 1,500 rows, in the plotted variables alone.

        Returns
        -------
        Deconvolution
        """
        variables, selection = analysis.variables, analysis.selection()
        possible = possible_axes(variables)
        names = axes or usual_axes(variables)
        if unknown := [name for name in names if name not in possible]:
            raise InputError(f"There is no axis {quoted(unknown)} among {quoted(list(possible))}.")
        chosen = {name: possible[name] for name in names}
        objects = Objects.of(analysis, population, chosen)
        rows = selection.rows.set_axis(selection.positions).loc[objects.positions]
        data = NoisyTable.of(rows, variables)
        weights = None if objects.weights is None else pd.Series(objects.weights, rows.index)
        if published := form == "published":  # its kernels cannot tilt
            data = data.subset(PUBLISHED_ROWS).combine(chosen)

        def fit() -> EDR:
            by_row = None if weights is None else weights[data.observed.index]
            return EDR(form, h).fit(data.observed, errors=data.errors, sample_weight=by_row)

        model = analysis.once(("EDR", population, form, h, published and (*chosen,)), fit)
        view = cls(model, data, None if published else chosen)
        view.labels, view.objects, view.weights = list(objects.labels), objects, weights
        if not published:
            view.exported = dict(zip(variables.names, variables.matrix, strict=True))
        return view

    @classmethod
    def of_example(
        cls, name: Literal["three_peaks", "sine"], form: str = "pooled", h: float | None = None
    ) -> Self:
        """Deconvolve the sample of the EDR paper's Figure 1 or 2.

        Parameters
        ----------
        name : {"three_peaks", "sine"}
        form, h
            As for `EDR`.

        Returns
        -------
        Deconvolution
        """
        data = getattr(examples, name)()
        return cls(EDR(form, h).fit(data.observed, errors=data.errors), data)

    def curve(self, step: int | None = None) -> Floats:
        """The density of the last axis.

        Parameters
        ----------
        step : int, optional

        Returns
        -------
        Its values along `line`.
        """
        return self._at(step).marginal([len(self.axes) - 1]).pdf(self.line)

    def grid(self, step: int | None = None) -> grids.Grid:
        """The density of the two axes.

        Parameters
        ----------
        step : int, optional

        Returns
        -------
        Grid
        """
        return _with_coverage(grids.cross_section(self._at(step), [0, 1], [0, 0], self.cells))

    def regression(self, step: int | None = None) -> Estimate:
        """The mean and deviation of the second axis, given the first.

        Parameters
        ----------
        step : int, optional

        Returns
        -------
        Their values along `given`.
        """
        return self._at(step).regression(1, self.given)

    def places(self, step: int | None = None) -> Floats:
        """Where the `followed` objects stand. Each step moves them by the estimate that the one before left.

        Parameters
        ----------
        step : int, optional

        Returns
        -------
        An array of shape (objects, axes).
        """
        rows, step = self.followed, self.last if step is None else step
        places = (
            self.model.at(step - 1).deconvolve(rows.observed, rows.errors).mean if step else rows.observed
        )
        return np.asarray(places) @ np.transpose([*self.axes.values()])

    def draws(self, count: int, step: int | None = None) -> pd.DataFrame:
        """Seeded draws of true values.

        Parameters
        ----------
        count : int
        step : int, optional

        Returns
        -------
        A table of the analysis's variables; for the published form, of the plotted ones.
        """
        model = self.model if step is None else self.model.at(step)
        return pd.DataFrame(model.combine(self.exported).sample(count), columns=list(self.exported))

    @cached_property
    def shares(self) -> Floats:
        """Each plotted row's share of all the weight."""
        index = self.plotted.observed.index
        weights = np.ones(len(index)) if self.weights is None else self.weights[index].to_numpy()
        return weights / weights.sum()

    @cached_property
    def true_grid(self) -> grids.Grid | None:
        """The smoothed counts of the true values, if they are known."""
        if (true := self.plotted.true) is None:
            return None
        widths = [centres[1] - centres[0] for centres in self.cells]
        edges = [
            np.append(at, at[-1] + width) - width / 2 for at, width in zip(self.cells, widths, strict=True)
        ]
        shares = np.histogramdd(true.to_numpy(), edges, weights=self.shares)[0]
        return _with_coverage(
            grids.Grid(self.cells, gaussian_filter(shares, 8 * len(true) ** -0.18) / np.prod(widths))
        )

    def _at(self, step: int | None) -> EDR:
        return self._seen if step is None else self._seen.at(step)


def _with_coverage(grid: grids.Grid) -> grids.Grid:
    """The grid, knowing how much probability it holds. Its cells can overrate a ridge that is thinner."""
    cell = np.prod([axis[1] - axis[0] for axis in grid.axes])
    return replace(grid, coverage=float(np.clip(grid.values.sum() * cell, 0, 1)))


def _identity(names: Sequence[str]) -> dict[str, Floats]:
    return dict(zip(names, np.eye(len(names)), strict=True))
