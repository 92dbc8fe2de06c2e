"""Grid & strips: how the density is built, one strip at a time."""

from typing import Any

import param

from pdfe import plots
from pdfe.inspection.strips import StripMap
from pdfe.plots.dots import MOST_DOTS
from pdfe.plots.strip_curves import ridge_at
from pdfe_app.components import Figure, Note, board, controls, figures_code, stack, toolbar
from pdfe_app.state import Setup, factor_name
from pdfe_app.tabs.base import View
from pdfe_app.tabs.grid.work import Result, find_strips, strips_code

_NO_STRIPS = "Only the later factors have strips."


class GridView(View):
    population = param.String(None, doc="The class to fit: None for the target, empty for all rows.")
    level = param.Integer(1, bounds=(0, None), doc="Which factor of the product.")
    across = param.String("", doc="The given variable on the x axis; empty for the latest.")
    strip = param.Integer(
        None, bounds=(1, None), allow_None=True, doc="From the left; None for the middle one."
    )

    recompute = ("population", "level", "across")
    follows = ("setup", "handed")

    def layout(self) -> Any:
        store = self.store
        self._population = controls.select(self.param.population, "Rows")
        self._level = controls.select(self.param.level, "Factor", width=170)
        self._across = controls.select(self.param.across, "Along x", width=100, visible=False)
        self._slider = controls.free_slider("Strip", self._choose, start=1, end=2, step=1, value=1, width=220)
        self._handed = Note(kind="hint", visible=False)
        self._back = controls.button(
            "Back to the catalogue", lambda: setattr(store, "handed", None), visible=False
        )
        kinds = controls.segments(
            store.param.estimator, options={"Tilted strips": "adaptive", "Straight strips": "paper"}
        )
        self._grid = Figure(store, "Grid and strips", key="grid", on_tap=self._on_tap, span=(1, 2))
        self._strip = Figure(store, "Strip", key="strip")
        self._residuals = Figure(store, "Quantile residuals", key="residuals")
        self._ridges = Figure(store, "All strips", key="ridges", on_tap=self._on_ridge, span=(1, 2))
        self._figures = [self._grid, self._strip, self._ridges, self._residuals]
        return stack(
            toolbar(
                self._handed, self._back, self._population, self._level, self._across, kinds, self._slider
            ),
            board(*self._figures, columns="15fr 9fr 7fr"),
        )

    def compute(self, setup: Setup) -> Result:
        return find_strips(setup, self.store.handed, self.population, self.level, self.across)

    def draw(self) -> None:
        strips, number = self.result.strips, self._number
        strip, count = strips.strips[number], len(strips.strips)
        self._draw_controls(self.result)
        factor, density = (
            factor_name(strips.names, strips.level),
            plots.strip_density.chart(strips, strip=number),
        )
        terms = f"{len(strips.members(number)):,} rows, {strip.curve.n_terms} Chebyshev terms."
        if strips.given:
            grid = plots.strip_grid.chart(strips, strip=number, palette=self.setup.palette)
            self._grid.show(grid, _grid_caption(strips), f"The strips of {factor}")
            title, _, centre = density.title.partition(", at ")
            kind = (
                "Its cells are sparse, so a wider one stands in"
                if strip.coarse
                else f"The density at {centre}"
            )
            slid = "" if strips.straight else " Rows are slid there along the tilt."
            self._strip.show(density, f"{kind}: {terms}{slid}", title)
            some = (
                f"{len(strips.profiled)} of the {count:,} strips"
                if len(strips.profiled) < count
                else "Every strip"
            )
            self._ridges.show(
                plots.strip_ridges.chart(strips, strip=number), f"{some}, at one height. Click one."
            )
        else:
            self._grid.show(density, f"The first factor needs no strips: {terms}", factor)
            self._strip.show(_NO_STRIPS, "", "Strip")
            self._ridges.show(_NO_STRIPS, "")
        confidence = strip.curve.confidence(strips.residuals(number))
        often = "over 99%" if confidence > 0.99 else f"{confidence:.0%}"
        caption = f"A good fit wanders inside the band. A true sample would do worse {often} of the time."
        self._residuals.show(plots.strip_residuals.chart(strips, strip=number), caption)

    def script(self) -> str:
        figures = figures_code(self._figures, strips=self.result.strips, palette=self.setup.palette)
        return strips_code(self.setup, self.result, self._number) + figures

    @property
    def _number(self) -> int:
        strips = self.result.strips
        return strips.middle if self.strip is None or self.strip > len(strips.strips) else self.strip - 1

    def _draw_controls(self, result: Result) -> None:
        strips, names, handed = result.strips, result.strips.names, result.handed
        for figure in self._figures:
            figure.simulated = self.setup.catalogue.simulated if handed is None else handed.simulated
        self._handed.show(handed.name if handed else "")
        self._handed.visible = self._back.visible = handed is not None
        self._population.visible = handed is None
        options = {"All rows": ""} | {name: name for name in result.classes}
        controls.display(
            self._population, options, "" if result.population is None else str(result.population)
        )
        controls.display(self._level, {factor_name(names, n): n for n in range(len(names))}, strips.level)
        given = [names[column] for column in strips.given or [strips.across]]
        controls.display(self._across, given, names[strips.across])
        self._across.visible = len(given) > 1
        with controls.quiet(self._slider):
            count = len(strips.strips)
            self._slider.param.update(end=max(count, 2), value=self._number + 1, disabled=count == 1)

    def _choose(self, number: int) -> None:
        self.strip = number

    def _on_tap(self, x: float, y: float) -> None:
        if self.result is not None and self.result.strips.given:
            self._click(self.result.strips.number_at(x, y))

    def _on_ridge(self, x: float, y: float) -> None:
        if self._ridges.chart is not None:
            self._click(ridge_at(self._ridges.chart, x, y))

    def _click(self, number: int) -> None:
        """With a tool for selecting in hand, a click also selects the strip's rows."""
        self.strip, strips = number + 1, self.result.strips
        if self.store.selection.tool != "zoom" and strips.fitted.positions is not None:
            self.store.selection.pick(strips.fitted.positions[strips.members(number)])


def _grid_caption(strips: StripMap) -> str:
    sentences = [
        "Grid lines cut each axis into strips of equal probability, and each strip gets a fit of its own."
        if strips.straight
        else "Strips are cut only where the shape changes, and each is tilted to follow its rows."
    ]
    if len(strips.given) > 1:
        sentences.append("They are also cut along the other given variables, so they overlap here.")
    sentences.append("Click a strip; drag to zoom.")
    if (count := len(strips.objects)) > MOST_DOTS:
        sentences.append(f"{MOST_DOTS:,} of {count:,} rows are drawn.")
    if lacking := count - len(strips.fitted):
        sentences.append(f"The strips leave out {lacking:,} that lack a value.")
    return " ".join(sentences)
