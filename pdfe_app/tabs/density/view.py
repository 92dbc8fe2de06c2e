"""Density: each class's density as a map, in slices, as bubbles in 3-D, and as a corner plot."""

from functools import partial
from typing import Any

import param

from pdfe import plots
from pdfe.plots.panels import SLICE_PERCENTILES, panel_at
from pdfe.plots.scene import Scene
from pdfe_app.components import ChartCard, Figure, board, controls, figures_code, stack, toolbar
from pdfe_app.state import Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.density.scene import Turntable
from pdfe_app.tabs.density.work import Shown, make, maps_code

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
    zoom = param.Number(1, bounds=(0.2, 10))

    recompute = ("mode", "x", "y", "z", "only", "dots", "percentile")
    follows = ("setup", "analysis")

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
        self._turntable = Turntable(self._turn)
        store.param.watch(lambda _: self.redraw(), "dark")
        self._cards: dict[str, ChartCard] = {
            "map": Figure(store, "Class densities", key="densities", span=(1, 2)),
            "along x": Figure(store, "Along x"),
            "along y": Figure(store, "Along y"),
            "series": Figure(store, "Cross-sections", on_tap=self._choose_slice, span=(1, 2)),
            "corner": Figure(store, "Corner plot", key="corner", on_tap=self._choose_pair, span=(2, 2)),
            "bubbles": ChartCard(
                store, "Density in three variables", body=self._turntable, key="bubbles", span=(2, 2)
            ),
        }
        self._show_only("map", "along x", "along y")
        bar = [self._only, *self._axes, self._objects, self._percentile, self._hidden, self._more]
        cards = board(*self._cards.values(), columns="3fr 2fr")
        return stack(toolbar(controls.segments(self.param.mode), *bar), cards)

    def compute(self, setup: Setup) -> Shown:
        axes = [self.x, self.y, self.z]
        return make(setup, self.store.analysis, self.mode, axes, self.only, self.dots, self.percentile)

    def draw(self) -> None:
        shown: Shown = self.result
        self._draw_controls(shown)
        for name, picture in shown.pictures.items():
            self._cards[name].show(*picture)
        if not shown.pictures:
            self._draw_bubbles(shown)
        self._show_only(*shown.pictures or ["bubbles"])

    def script(self) -> str:
        figures = figures_code(self._cards.values(), maps=self.result.maps, palette=self.setup.palette)
        return maps_code(self.setup, self.result) + figures

    def _show_only(self, *names: str) -> None:
        for name, card in self._cards.items():
            card.visible = name in names
        self._cards["map"].styles = self._cards["map"].styles | {
            "grid-column": f"span {1 if names[1:] else 2}"
        }

    def _draw_controls(self, shown: Shown) -> None:
        mode, names = shown.mode, shown.maps.names
        used = {"marginal": 2, "corner": 0}.get(mode, 3)
        too_few = len(names) < used == 3
        for slot, widget in enumerate(self._axes):
            widget.visible = slot < used <= len(names)
            if widget.visible:
                controls.display(widget, list(names), shown.axes[slot])
        classes = {str(name): str(name) for name in shown.maps.densities}
        controls.display(self._only, {"All": ""} | classes, classes.get(self.only, ""))
        self._only.visible = len(classes) > 1 and not too_few
        self._objects.visible = mode == "marginal" and len(names) > 1
        self._percentile.visible = mode == "slices" and not too_few
        self._hidden.visible = mode == "bubbles" and not too_few
        self._more.visible = too_few and bool(self._spare_columns())

    def _draw_bubbles(self, shown: Shown) -> None:
        camera: dict[str, Any] = {"azimuth": self.azimuth, "elevation": self.elevation, "zoom": self.zoom}
        settings = {"hidden": self.hidden / 100, **shown.style}
        scene = Scene.of(shown.maps, shown.axes, **settings)
        self._turntable.draw(scene, **camera, dark=self.store.dark)
        chart = plots.bubbles.chart(shown.maps, shown.axes, **camera, **settings)
        others = ", with the other variables integrated out" if len(shown.maps.names) > 3 else ""
        advice = "Drag, or use the arrow keys, to turn; scroll to zoom."
        caption = f"A bubble's area is the class's density in its cell{others}. {chart.title}. {advice}"
        self._cards["bubbles"].show(chart, caption)

    def _turn(self, azimuth: float, elevation: float, zoom: float) -> None:
        self.param.update(
            azimuth=(round(azimuth) + 180) % 360 - 180,
            elevation=min(max(round(elevation), -89), 89),
            zoom=min(max(round(float(zoom), 2), 0.2), 10),
        )

    def _choose_axis(self, slot: int, name: str) -> None:
        """A variable that is already on another axis changes places."""
        shown = self.result.axes
        chosen = [shown[slot] if other == name else other for other in shown]
        chosen[slot] = name
        self.param.update(**dict(zip("xyz", chosen, strict=False)))

    def _choose_slice(self, x: float, y: float) -> None:
        column, row = panel_at(x, y, rows=3)
        self.percentile = SLICE_PERCENTILES[2 * row + min(column, 1)]

    def _choose_pair(self, x: float, y: float) -> None:
        names = self.result.maps.names
        column, row = panel_at(x, y, len(names))
        if column <= row:
            self.param.update(mode="marginal", x=names[column], y=names[row])

    def _spare_columns(self) -> list[str]:
        return [band for band in self.setup.catalogue.roles.bands if band not in self.store.columns]

    def _add_variable(self) -> None:
        columns, bands = [*self.store.columns, *self._spare_columns()[:1]], self.setup.catalogue.roles.bands
        self.store.choose(columns=sorted(columns, key=bands.index) if set(columns) <= set(bands) else columns)
