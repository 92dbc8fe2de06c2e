"""What the Errors tab's settings come to: a deconvolution, two ROC curves, and their Python."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pdfe.analysis import Analysis
from pdfe.classification.evaluation import Evaluation
from pdfe.inspection.deconvolution import Deconvolution, possible_axes, usual_axes
from pdfe.inspection.noise import compare_errors, with_noise
from pdfe.inspection.objects import class_names
from pdfe_app.state import Setup

SOURCES = {"Catalogue": "catalogue", "Figure 1": "three_peaks", "Figure 2": "sine"}
NO_AXIS = "(none)"


@dataclass(frozen=True, eq=False)
class Job:
    """The settings at the moment of a fit, so that a worker thread can read them in peace."""

    setup: Setup
    source: Any
    form: str
    h: float | None
    population: str
    noise: tuple[float, float] | None
    x: str
    y: str

    @property
    def is_example(self) -> bool:
        return self.source != "catalogue"

    @property
    def has_errors(self) -> bool:
        return self.is_example or self.noise is not None or self.setup.analysis.has_errors

    @property
    def simulated(self) -> bool:
        return self.is_example or self.noise is not None or self.setup.catalogue.simulated

    @cached_property
    def analysis(self) -> Analysis:
        analysis, noise = self.setup.analysis, self.noise
        return (
            analysis
            if noise is None
            else analysis.once(("noise", noise), lambda: with_noise(analysis, *noise))
        )

    @cached_property
    def classes(self) -> dict[str, Any]:
        return class_names(self.analysis)

    @cached_property
    def variables(self) -> list[str]:
        return list(possible_axes(self.analysis.variables))

    @cached_property
    def axes(self) -> list[str]:
        usual = usual_axes(self.analysis.variables)
        x = self.x if self.x in self.variables else usual[0]
        others = [name for name in [self.y, *reversed(usual)] if name in self.variables and name != x]
        return [x] if self.y == NO_AXIS else [x, *others[:1]]

    def deconvolve(self) -> Deconvolution:
        if self.is_example:
            return Deconvolution.of_example(self.source, self.form, self.h)
        return Deconvolution.of(
            self.analysis, self.axes, self.classes.get(self.population), self.form, self.h
        )

    def compare(self) -> tuple[Evaluation, Evaluation]:
        return compare_errors(self.analysis, self.form, self.h)

    def deconvolution_code(self) -> str:
        """Python that defines `deconvolution`."""
        if self.is_example:
            call = f"pdfe.Deconvolution.of_example({self.source!r}, {self._method})"
            return f"import pdfe\nfrom pdfe import plots\n\ndeconvolution = {call}\n"
        code = self.setup.prelude("from pdfe import plots")
        if self.noise is not None:
            code += f"analysis = pdfe.with_noise(analysis, {self.noise[0]!r}, {self.noise[1]!r})\n"
        rows = f"{self.axes!r}, population={self.classes.get(self.population)!r}"
        return f"{code}deconvolution = pdfe.Deconvolution.of(analysis, {rows}, {self._method})\n"

    def comparison_code(self) -> str:
        """Python that goes on to define `ignoring` and `using`."""
        return (
            f"ignoring, using = pdfe.compare_errors(analysis, {self._method})\n"
            'print(f"AUC {ignoring.auc:.3f} without errors, {using.auc:.3f} with them")\n'
        )

    @property
    def _method(self) -> str:
        return f"form={self.form!r}, h={self.h!r}"
