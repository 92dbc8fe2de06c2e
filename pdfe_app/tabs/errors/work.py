"""What the Errors tab's settings come to: the noisy rows, their fit, and the Python that does the same."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

import pdfe
from pdfe.classification.evaluation import Evaluation
from pdfe.deconvolution import examples
from pdfe.deconvolution.edr import EDR
from pdfe.deconvolution.noisy import NoisyTable, add_noise
from pdfe.errors import InputError
from pdfe.plots.errors import Film
from pdfe_app.script import density_code, evaluation_code, prelude
from pdfe_app.state import Setup

Axes: TypeAlias = dict[str, list[float]]  # a variable's weight on each column, by its name

SOURCES = {"Catalogue": "catalogue", "Figure 1": "three_peaks", "Figure 2": "sine"}
NO_AXIS = "(none)"
PUBLISHED_ROWS = 1500  # its n² steps then take about a second
ROC_ROWS = 25_000  # of the target, and of the rest


@dataclass(frozen=True, eq=False)
class Deconvolution:
    """The settings at the moment of a fit, so that a worker thread can read them in peace."""

    setup: Setup
    source: str
    form: str
    h: float | None
    population: Any  # a class, or None for all rows
    noise: tuple[float, float] | None  # to add: in magnitudes, or else in each column's standard deviations
    x: str
    y: str

    @property
    def is_example(self) -> bool:
        return self.source != "catalogue"

    @property
    def has_errors(self) -> bool:
        return self.is_example or self.noise is not None or self.setup.has_errors

    @property
    def in_magnitudes(self) -> bool:
        return set(self.setup.columns) <= set(self.setup.catalogue.roles.bands)

    @property
    def variables(self) -> Axes:
        """What can be plotted: the columns, and for magnitudes their colours."""
        names = {"three_peaks": ("x",), "sine": ("x", "y")}.get(self.source) or self.setup.variables.columns
        columns = dict(zip(names, np.eye(len(names)), strict=True))
        if not self.is_example and (self.in_magnitudes or self.setup.colours):
            columns |= {f"{blue}-{red}": columns[blue] - columns[red] for blue, red in pairwise(names)}
        return {name: weights.tolist() for name, weights in columns.items()}

    @property
    def plotted(self) -> list[str]:
        """The chosen x and y. By default they are colours, where errors blur most."""
        names = list(self.variables)
        if self.is_example:
            return names
        count = len(self.setup.columns)
        usual = (
            names[count : count + 2] if len(names) > count + 1 else names[1:] if names[count:] else names[:2]
        )
        x = self.x if self.x in names else usual[0]
        others = [name for name in [self.y, *reversed(usual)] if name in names and name != x]
        return [x] if self.y == NO_AXIS else [x, *others[:1]]

    @property
    def axes(self) -> Axes:
        label = str if self.is_example else (lambda name: f"{name} (mag)") if self.in_magnitudes else str
        return {label(name): self.variables[name] for name in self.plotted}

    def film(self) -> tuple[Film, int]:
        """The fit as the plots see it, and how many rows it had."""
        data, axes = self._population(), self.axes
        if not len(data.subset(1)):
            raise InputError("No row has a value and an error for every variable. Choose fewer variables.")
        key: tuple[Any, ...] = ("EDR", self.source, self.form, self.h, self.population, self.noise)
        if self._fits_plotted:
            data = data.subset(PUBLISHED_ROWS).combine(axes)
            axes, key = _identity(axes), (*key, *axes)
        model = self.setup.once(key, lambda: EDR(self.form, self.h).fit(data.observed, errors=data.errors))
        return Film(model, data, axes), len(data)

    def evaluations(self) -> tuple[Evaluation, Evaluation]:
        """The classifier that ignores the errors, and the one that uses them."""
        setup = self.setup.once("rows for the ROC", self._thinned) if self.thins_roc else self.setup
        if self.noise is None:
            return setup.evaluation(), setup.evaluation(errors=True)

        def evaluate() -> tuple[Evaluation, Evaluation]:
            selection = setup.selection()
            data = self._with_noise(selection.rows).combine(self._sidebar_variables)
            ignoring, using = (
                pdfe.DensityClassifier(each, setup.target) for each in (setup.density(), EDR())
            )
            return (
                pdfe.evaluate(ignoring, data.observed, selection.y),
                pdfe.evaluate(using, data.observed, selection.y, errors=data.errors),
            )

        return setup.once(("noisy evaluations", self.noise), evaluate)

    @property
    def thins_roc(self) -> bool:
        y = self.setup.selection().y
        return y is not None and bool((y == self.setup.target).value_counts().max() > ROC_ROWS)

    def _thinned(self) -> Setup:
        """A ROC curve does not depend on the target's share, so a rare target keeps all its rows."""
        setup = self.setup
        rows = setup.selection().rows.sample(frac=1, random_state=0)
        rows = rows.groupby(rows[setup.label] == setup.target).head(ROC_ROWS)
        return replace(setup, catalogue=replace(setup.catalogue, frame=rows))

    @property
    def exported(self) -> Axes:
        """The variables in which the density goes to other tabs, by their weights on the fitted columns."""
        if self.is_example or self._fits_plotted:
            return _identity(dict.fromkeys(self.plotted))
        return self._sidebar_variables

    def code(self, *imports: str) -> str:
        """Python that defines `data`, `axes` and `model`, as in `film`."""
        lines = [f"axes = {self.axes!r}"]
        if self.is_example:
            opening = "\n".join(["import pdfe", "from pdfe.deconvolution import examples", *imports, "", ""])
            lines.append(f"data = examples.{self.source}()")
        else:
            kind = "NoisyTable" if self.noise is None else "add_noise"
            opening = prelude(self.setup, f"from pdfe.deconvolution.noisy import {kind}", *imports)
            cuts = dict(self.setup.cuts)
            lines += [
                f"rows = pdfe.select_rows(catalogue, variables, cuts={cuts!r}, keep_incomplete=True).rows"
                if self.population is None
                else f"rows = selection.rows[selection.y == {self.population!r}]",
                "data = NoisyTable.of(rows, variables)"
                if self.noise is None
                else f"data = {self._noise_code('rows')}",
            ]
        if self._fits_plotted:
            lines += [
                f"data = data.subset({PUBLISHED_ROWS}).combine(axes)",
                f"axes = {_identity(self.axes)!r}",
            ]
        lines.append(f"model = pdfe.EDR({self.form!r}, h={self.h!r}).fit(data.observed, errors=data.errors)")
        return opening + "\n".join(lines) + "\n"

    def evaluations_code(self) -> str:
        """Python that follows `code` and defines `ignoring` and `using`, as in `evaluations`."""
        label = repr(self.setup.label)
        thinning = self.thins_roc * (
            "rows = selection.rows.sample(frac=1, random_state=0)\n"
            f"rows = rows.groupby(rows[{label}] == {self.setup.target!r}).head({ROC_ROWS})\n"
            f"selection = pdfe.select_rows(rows, variables, label={label})\n"
        )
        if self.noise is None:
            without, with_errors = (evaluation_code(self.setup, errors) for errors in (False, True))
            return f"{thinning}{without}ignoring = evaluation\n{with_errors}using = evaluation\n"
        return (
            f"{thinning}noisy = {self._noise_code('selection.rows')}.combine({self._sidebar_variables!r})\n"
            f"classifier = pdfe.DensityClassifier({density_code(self.setup)}, target={self.setup.target!r})\n"
            "ignoring = pdfe.evaluate(classifier, noisy.observed, selection.y)\n"
            "classifier.density = pdfe.EDR()\n"
            "using = pdfe.evaluate(classifier, noisy.observed, selection.y, errors=noisy.errors)\n"
        )

    @property
    def _fits_plotted(self) -> bool:
        """The published kernels cannot tilt, so they are fitted in the plotted variables themselves."""
        return self.form == "published" and not self.is_example

    @property
    def _sidebar_variables(self) -> Axes:
        return dict(zip(self.setup.variables.names, self.setup.variables.matrix.tolist(), strict=True))

    def _population(self) -> NoisyTable:
        if self.is_example:
            return getattr(examples, self.source)()
        setup = self.setup
        if self.population is None:
            rows = pdfe.select_rows(
                setup.catalogue.frame, setup.variables, cuts=setup.cuts, keep_incomplete=True
            ).rows
        else:
            rows = setup.selection().rows[setup.selection().y == self.population]
        return NoisyTable.of(rows, setup.variables) if self.noise is None else self._with_noise(rows)

    def _with_noise(self, rows: Any) -> NoisyTable:
        assert self.noise is not None
        X = rows[list(self.setup.columns)]
        unit = 1 if self.in_magnitudes else X.std()
        return add_noise(X, self.noise[0] * unit, self.noise[1] * unit)

    def _noise_code(self, rows: str) -> str:
        X = f"{rows}[{list(self.setup.columns)!r}]"
        unit = "" if self.in_magnitudes else f" * {X}.std()"
        return f"add_noise({X}, {', '.join(f'{limit!r}{unit}' for limit in self.noise or ())})"


def _identity(names: Any) -> Axes:
    return dict(zip(names, np.eye(len(names)).tolist(), strict=True))
