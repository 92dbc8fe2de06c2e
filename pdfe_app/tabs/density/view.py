"""Density: each class's density as a map, in slices, as bubbles in 3-D, and as a corner plot."""

from functools import partial
from pathlib import Path
from typing import Any

import param

from pdfe.classification.maps import ClassMap
from pdfe.core.validation import Floats
from pdfe.plots.bubbles import BubbleChart
from pdfe.plots.densities import MOST_CLASSES, Look
from pdfe.plots.panels import SLICE_PERCENTILES, panel_at
from pdfe_app.components import Card, Figure, Scene, board, controls, stack, toolbar
from pdfe_app.components.figure import FIGURE_FORMATS
from pdfe_app.state import Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.density import charts as density_charts
from pdfe_app.tabs.density.charts import Shown

MODES = {"Marginal": "marginal", "Slices": "slices", "3-D": "bubbles", "Corner": "corner"}


class DensityView(View):
    mode: Any = param.Selector(objects=MODES)
    x = param.String("")
    y = param.String("")
    z = param.String("", doc="The third axis, and the variable along which slices are taken.")
    only = param.String("", doc="The one class to draw; empty for all.")
    dots = param.Boolean(False)
    percentile = param.Integer(50, bounds=(1, 99), doc="The share of objects with z below the slice.")
    hidden = param.Integer(
        20, bounds=(5, 90), doc="The percentage of the probability that the cut-off hides."
    )
    azimuth = param.Integer(-35, bounds=(-180, 180))
    elevation = param.Integer(20, bounds=(-89, 89))

    recompute = ("mode", "x", "y", "z", "only", "dots", "percentile")

    def layout(self) -> Any:
        store = self.store
        self._axes = [controls.menu(f"{axis} axis", width=110) for axis in "xyz"]
        for slot, widget in enumerate(self._axes):
            controls.on_edit(widget, partial(self._choose_axis, slot))
        self._only = controls.select(self.param.only, "Classes", width=120)
        self._objects = controls.switch(self.param.dots, "Show objects")
        self._percentile = controls.slider(self.param.percentile, "Slice at percentile", width=260)
        self._hidden = controls.slider(self.param.hidden, "Probability cut off, %", width=260)
        self._more = controls.button("Add a variable", self._add_variable, filled=True)
        self._figures = {
            "map": Figure(store, "Class densities", key="densities", span=(1, 2)),
            "along x": Figure(store, "Along x", key="along-x"),
            "along y": Figure(store, "Along y", key="along-y"),
            "series": Figure(store, "Cross-sections", on_tap=self._choose_slice, span=(1, 2)),
        }
        self._scene = Scene()
        store.param.watch(lambda _: self.redraw(), "dark")
        controls.on_edit(self._scene, lambda to: self.param.update(azimuth=to[0], elevation=to[1]), "angles")
        title = "Density in three variables"
        self._bubbles = Card(
            store,
            title,
            body=self._scene,
            key="bubbles",
            formats=FIGURE_FORMATS,
            write=self._save,
            span=(2, 2),
        )
        self._figures["corner"] = Figure(
            store, "Corner plot", key="corner", on_tap=self._choose_pair, span=(2, 2)
        )
        self._show_only("map", "along x", "along y")
        bar = [self._only, *self._axes, self._objects, self._percentile, self._hidden, self._more]
        cards = board(*self._figures.values(), self._bubbles, columns="3fr 2fr")
        return stack(toolbar(controls.segments(self.param.mode), *bar), cards)

    def compute(self, setup: Setup) -> Shown:
        axes = [self.x, self.y, self.z]
        return density_charts.make(setup, self.mode, axes, self.only, self.dots, self.percentile)

    def draw(self) -> None:
        result: Shown = self.result
        self._draw_controls(result)
        if result.mode == "marginal":
            self._draw_marginals(result)
        elif result.mode == "corner":
            caption = f"{_contours(result.look)}. The diagonal names the variable of each column and row."
            self._figures["corner"].show(result.charts["corner"], f"{caption} Click a panel to open it.")
        elif result.found is None:
            self._figures["map"].show("This view needs three variables or more.", "", title="Class densities")
        elif result.at is not None:
            self._draw_slices(result, result.found, result.at)
        else:
            self._draw_bubbles(result, result.found)
        self._show_only(*result.charts or ["map" if result.found is None else "bubbles"])

    def script(self) -> str:
        return density_charts.script(self.setup, self.result, self.hidden / 100, self.azimuth, self.elevation)

    def _show_only(self, *names: str) -> None:
        for name, card in (self._figures | {"bubbles": self._bubbles}).items():
            card.visible = name in names
        place = {"grid-column": f"span {1 if names[1:] else 2}", "grid-row": "span 2"}
        self._figures["map"].styles = self._figures["map"].styles | place

    def _draw_controls(self, result: Shown) -> None:
        mode, count = result.mode, len(result.names)
        used = {"marginal": 2, "corner": 0}.get(mode, 3)
        short = count < used == 3
        for slot, widget in enumerate(self._axes):
            widget.visible = slot < used <= count
            if widget.visible:
                controls.display(
                    widget, {name: name for name in result.names}, result.names[result.columns[slot]]
                )
        options = {"All": ""} | {name: name for name in result.classes}
        controls.display(self._only, options, self.only if self.only in result.classes else "")
        self._only.visible = len(result.classes) > 1 and not short
        self._objects.visible = mode == "marginal" and count > 1
        self._percentile.visible = mode == "slices" and not short
        self._hidden.visible = mode == "bubbles" and not short
        self._more.visible = short and bool(self._spare_columns())

    def _draw_marginals(self, result: Shown) -> None:
        names = [result.names[column] for column in result.columns[:2]]
        classified, others = result.look.threshold is not None, len(result.names) > 2
        for card, name in zip(["along x", "along y"] if names[1:] else ["map"], names, strict=False):
            bar = f" The bar: what {name} alone would select." * classified
            self._figures[card].show(
                result.charts[card], f"Each curve has an area of one.{bar}", f"Density of {name}"
            )
        if names[1:]:
            caption = _contours(result.look) + ", with the other variables integrated out" * others + "."
            alone = " in these two variables alone" * others
            caption += f" The dashed line parts {self.setup.target} from the rest{alone}." * classified
            ridge = set(names) <= set(self.setup.catalogue.roles.bands)
            caption += " Colours, in the sidebar, spreads the ridge out." if ridge else " Drag to zoom."
            self._figures["map"].show(result.charts["map"], caption, "Class densities")

    def _draw_slices(self, result: Shown, found: ClassMap, at: Floats) -> None:
        along, rest = result.columns[2], sorted(set(range(len(at))) - set(result.columns))
        held = ", ".join(f"{result.names[column]} = {at[column]:.10g}" for column in rest)
        mixture = ", ".join(
            f"{share:.0%} {name}" for name, share in [*found.mixture().items()][:MOST_CLASSES]
        )
        caption = f"{_contours(result.look)} within this slice."
        caption += f" The objects here are {mixture}." * (len(found.grids) > 1)
        caption += f" The other variables follow the data: {held}." * bool(rest)
        self._figures["map"].show(
            result.charts["map"], caption, f"Slice at {result.names[along]} = {at[along]:.10g}"
        )
        caption = f"From the 5th to the 95th percentile of {result.names[along]}. Click a panel to go there."
        if self._figures["series"].chart is not result.charts["series"]:  # it stays while the slider moves
            self._figures["series"].show(result.charts["series"], caption)

    def _draw_bubbles(self, result: Shown, found: ClassMap) -> None:
        self._chart = chart = BubbleChart.of(found, result.columns, result.look, self.hidden / 100)
        with controls.quiet(self._scene):
            self._scene.param.update(
                figure=chart.plotly(self.store.dark), angles=[self.azimuth, self.elevation]
            )
        others = ", with the other variables integrated out" * (len(result.names) > 3)
        self._bubbles.param.update(
            legend=[key._asdict() for key in chart.legend()],
            caption=f"A bubble's area is the class's density in its cell{others}. Densities under "
            f"{chart.cutoff:.2g} are hidden. Drag, or use the arrow keys, to turn; scroll to zoom.",
        )

    def _save(self, path: Path) -> None:
        self._chart.save(path, self.azimuth, self.elevation, "Simulated data" * self._bubbles.simulated)

    def _choose_axis(self, slot: int, name: str) -> None:
        """A variable that is already on another axis changes places."""
        shown = [self.result.names[column] for column in self.result.columns]
        chosen = [shown[slot] if other == name else other for other in shown]
        chosen[slot] = name
        self.param.update(**dict(zip("xyz", chosen, strict=False)))

    def _choose_slice(self, x: float, y: float) -> None:
        column, row = panel_at(x, y, rows=3)
        self.percentile = SLICE_PERCENTILES[2 * row + min(column, 1)]

    def _choose_pair(self, x: float, y: float) -> None:
        names = self.result.names
        column, row = panel_at(x, y, len(names))
        if column <= row:
            self.param.update(mode="marginal", x=names[column], y=names[row])

    def _spare_columns(self) -> list[str]:
        return [band for band in self.setup.catalogue.roles.bands if band not in self.store.columns]

    def _add_variable(self) -> None:
        columns, bands = [*self.store.columns, *self._spare_columns()[:1]], self.setup.catalogue.roles.bands
        self.store.choose(columns=sorted(columns, key=bands.index) if set(columns) <= set(bands) else columns)


def _contours(look: Look) -> str:
    *inner, outer = (f"{100 * share:.0f}" for share in look.enclosed[::-1])
    whose = "each class" if len(look.palette) > 1 else "the probability"
    return f"Contours enclose {', '.join(inner)} and {outer}% of {whose}"
