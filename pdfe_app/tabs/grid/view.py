"""Grid & strips: how the density is built, one strip at a time."""

from typing import Any, NamedTuple

import numpy as np
import param

from pdfe.photometry.classes import MAX_CLASSES
from pdfe.plots import strips as plots
from pdfe.plots.chart import Chart
from pdfe.plots.strip_map import StripMap
from pdfe_app.components import Figure, Note, board, controls, stack, toolbar
from pdfe_app.script import density_code, prelude
from pdfe_app.state import HandedRows, Setup, factor_name
from pdfe_app.tabs.base import View


class Result(NamedTuple):
    strips: StripMap
    names: list[str]
    labels: list[str]
    population: Any  # the class that was fitted, or None for all rows
    guest: HandedRows | None
    grid: Chart | None
    ridges: plots.Ridges | None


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
        self._guest = Note(kind="hint", visible=False)
        self._back = controls.button(
            "Back to the catalogue", lambda: setattr(store, "handed", None), visible=False
        )
        kinds = {"Tilted strips": "adaptive", "Straight strips": "paper"}
        self._grid = Figure(store, "Grid and strips", key="grid", on_tap=self._on_tap, span=(1, 2))
        self._strip = Figure(store, "Strip", key="strip")
        self._residuals = Figure(store, "Quantile residuals", key="residuals")
        self._ridges = Figure(
            store, "All strips", key="ridges", on_tap=lambda _, y: self._choose(y), span=(1, 2)
        )
        return stack(
            toolbar(
                self._guest,
                self._back,
                self._population,
                self._level,
                self._across,
                controls.segments(store.param.estimator, options=kinds),
                self._slider,
            ),
            board(self._grid, self._strip, self._ridges, self._residuals, columns="15fr 9fr 7fr"),
        )

    def compute(self, setup: Setup) -> Result:
        guest, classes, population = self.store.handed, None, None
        if guest is not None:
            X = guest.X
        else:
            X, classes = setup.selection().X, setup.selection().y
            population = self._classes(setup).get(
                str(setup.target) if self.population is None else self.population
            )
            if population is not None:
                X, classes = X[classes == population], classes[classes == population]  # type: ignore[index]
        density = setup.density(order=range(X.shape[1]))
        model = density.fit(X) if guest else setup.once(("strips", population), lambda: density.fit(X))
        names = list(X.columns)
        labels = [setup.axis_label(name) for name in names]
        across = names.index(self.across) if self.across in names else None
        strips = StripMap.of(model, X, min(self.level, len(names) - 1), across)
        if not strips.given:
            return Result(strips, names, labels, population, guest, None, None)
        grid = plots.grid_chart(strips, labels, classes, setup.palette)
        return Result(strips, names, labels, population, guest, grid, plots.Ridges.of(strips))

    def draw(self) -> None:
        result: Result = self.result
        strips, names, number = result.strips, result.names, self._number
        strip, count = strips.strips[number], len(strips.strips)
        self._draw_controls(result)
        factor, conditional = (
            factor_name(names, strips.level),
            plots.strip_chart(strips, number, result.labels),
        )
        terms = f"{strip.count:,} rows, {strip.curve.n_terms} Chebyshev terms."
        if result.grid is None or result.ridges is None:
            self._grid.show(conditional, f"The first factor needs no strips: {terms}", title=factor)
            self._strip.show("Only the later factors have strips.", "", title="Strip")
            self._ridges.show("Only the later factors have strips.", "")
        else:
            lit = plots.with_strip_lit(result.grid, strips, number)
            self._grid.show(lit, _grid_caption(result), title=f"The strips of {factor}")
            centre = ", ".join(
                f"{names[j]} = {at:.4g}" for j, at in zip(strips.given, strip.centre, strict=True)
            )
            kind = "A wider stand-in for sparse cells" if strip.coarse else f"The density at {centre}"
            slid = "" if strips.straight else " Rows are slid there along the tilt."
            self._strip.show(conditional, f"{kind}: {terms}{slid}", title=f"Strip {number + 1} of {count:,}")
            some = (
                f"{len(result.ridges.numbers)} of the {count:,} strips"
                if count > plots.MOST_RIDGES
                else "Every strip"
            )
            self._ridges.show(result.ridges.chart(number, names), f"{some}, at one height. Click one.")
        confidence = strip.curve.confidence(strip.residuals(strips.rows(number)))
        caption = (
            f"A good fit wanders inside the band. A true sample would do worse {confidence:.0%} of the time."
        )
        self._residuals.show(plots.residual_chart(strips, number), caption)

    def script(self) -> str:
        result: Result = self.result
        if result.guest is not None:
            rows = f"{result.guest.script.rstrip()}\n"
        else:
            chosen = "" if result.population is None else f"[selection.y == {result.population!r}]"
            rows = f"{prelude(self.setup)}X = selection.X{chosen}\n"
        strips, number = result.strips, self._number
        classes = "" if result.guest or self.setup.label is None else ", selection.y[X.index], palette"
        grid = f"""\
{f"palette = Palette({list(self.setup.palette)!r})" if classes else ""}
grid = plots.grid_chart(strips, labels{classes})
save(plots.with_strip_lit(grid, strips, {number}), "grid.pdf")
save(plots.Ridges.of(strips).chart({number}, list(X.columns)), "ridges.pdf")
"""
        return f"""\
from pdfe.plots import strips as plots
from pdfe.plots.export import save
from pdfe.plots.strip_map import StripMap
from pdfe.plots.style import Palette
{rows}model = {density_code(self.setup, order=range(len(result.names)))}.fit(X)

strips = StripMap.of(model, X, level={strips.level}, across={strips.across})
strip = strips.strips[{number}]
print(f"Strip {number + 1} of {{len(strips.strips):,}}", end=": ")
print(f"{{strip.count:,}} rows, {{strip.curve.n_terms}} Chebyshev terms")

labels = {result.labels!r}
save(plots.strip_chart(strips, {number}, labels), "strip.pdf")
save(plots.residual_chart(strips, {number}), "residuals.pdf")
{grid.lstrip() if strips.given else ""}"""

    @property
    def _number(self) -> int:
        strips = self.result.strips
        return strips.middle if self.strip is None or self.strip > len(strips.strips) else self.strip - 1

    @staticmethod
    def _classes(setup: Setup) -> dict[str, Any]:
        """Those that have usable rows, by name."""
        y = setup.selection().y
        present = [] if y is None else setup.once("classes", lambda: y.value_counts().index.tolist())
        return {str(name): name for name in present[:MAX_CLASSES]}

    def _draw_controls(self, result: Result) -> None:
        strips, names, guest = result.strips, result.names, result.guest
        for figure in (self._grid, self._strip, self._residuals, self._ridges):
            figure.simulated = self.setup.catalogue.simulated if guest is None else guest.simulated
        self._guest.show(guest.name if guest else "")
        self._guest.visible = self._back.visible = guest is not None
        self._population.visible = guest is None
        if guest is None:
            options = {"All rows": ""} | {name: name for name in self._classes(self.setup)}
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

    def _choose(self, number: float) -> None:
        if self.result is not None:
            self.strip = int(np.clip(number, 1, len(self.result.strips.strips)))

    def _on_tap(self, x: float, y: float) -> None:
        if self.result is not None and self.result.strips.given:
            self.strip = self.result.strips.number_at(x, y) + 1


def _grid_caption(result: Result) -> str:
    strips = result.strips
    if strips.straight:
        how = (
            "Grid lines cut each axis into strips of equal probability, and each strip gets a fit of its own."
        )
    else:
        how = "Strips are cut only where the shape changes, and each is tilted to follow its rows."
    overlap = " They are also cut along the other given variables, so they overlap here." * (
        len(strips.given) > 1
    )
    thinning = f" {len(strips.shown):,} of {len(strips.X):,} rows are drawn." * (
        len(strips.shown) < len(strips.X)
    )
    return f"{how}{overlap} Click a strip; drag to zoom.{thinning}"
