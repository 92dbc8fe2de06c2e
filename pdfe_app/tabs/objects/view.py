"""Objects: from a plot to its rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import param

import pdfe
from pdfe import plots
from pdfe.analysis import Analysis
from pdfe.errors import InputError
from pdfe.inspection.census import Census
from pdfe.plots import raster
from pdfe.plots.crowd import COLOURINGS, MOST_DOTS
from pdfe.regions.sky import FRAMES
from pdfe_app.components import Problem, board, controls, figures_code, stack, toolbar
from pdfe_app.state import Setup, Store
from pdfe_app.tabs.base import View
from pdfe_app.tabs.objects.card import ObjectCard
from pdfe_app.tabs.objects.crowd import CrowdFigure
from pdfe_app.tabs.objects.listing import LISTS, SELECTED, Listing
from pdfe_app.tabs.objects.stepper import Stepper
from pdfe_app.tabs.objects.topcat import Topcat

_AXES = ("x1", "y1", "x2", "y2")


class Result(NamedTuple):
    census: Census
    example: int = 0  # the row on the card, until the user chooses one
    problem: str = ""  # why there are no scores


class ObjectsView(View):
    colour: Any = param.Selector(objects=list(COLOURINGS))
    frame: Any = param.Selector(objects=list(FRAMES))
    x1 = param.String(None, allow_None=True, doc="The planes' axes; None for the usual colours.")
    y1 = param.String(None, allow_None=True)
    x2 = param.String(None, allow_None=True)
    y2 = param.String(None, allow_None=True)
    listed: Any = param.Selector(objects=LISTS)

    follows = ("setup", "analysis")
    keeps = ("colour", "frame")
    activity = "Scoring"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.listed = SELECTED if len(store.selection.positions) else "all"
        store.selection.param.watch(self._on_selection, "positions", precedence=1)
        store.selection.param.watch(lambda _: self.redraw(), "highlighted", precedence=1)

    def layout(self) -> Any:
        store = self.store
        self.topcat, self.notice = Topcat(store, self._table), Problem("notice")
        self._menus = [controls.select(self.param[name], f"{name[0]} {name[1]}", 62) for name in _AXES]
        self._frame = controls.select(self.param.frame, "Sky", 100)
        self.sky = CrowdFigure(store, "Sky", (400, 230), span=(1, 9))
        self.planes = [CrowdFigure(store, f"Plane {n}", (230, 220), span=(3, 9)) for n in (1, 2)]
        lists = controls.select(self.param.listed, "List", 120)
        tools = [lists, Stepper(self.step), controls.button("Select all", self.select_listed)]
        self.table = Listing(store, controls=tools, span=(1, 9))
        self.card = ObjectCard(store, span=(6, 2), figure_span=(2, 7))
        return stack(
            toolbar(
                controls.segments(store.selection.param.tool),
                controls.select(self.param.colour, "Colour by", 90),
                self._frame,
                *self._menus,
                *self.topcat.buttons,
            ),
            self.topcat.notice,
            self.notice,
            board(self.sky, *self.planes, self.table, *self.card.parts, columns="9fr" + " 2fr" * 6, least=24),
        )

    def compute(self, setup: Setup) -> Iterator[Result]:
        census = Census.of(_decided(self.store.analysis, setup), setup.catalogue.quantities)
        _prepare(census, self.frame)
        if self.result is None or self.setup.catalogue.frame is not setup.catalogue.frame:
            yield Result(census)  # the plots need not wait for a fit
        try:
            scored = census.scored()
        except InputError as error:
            yield Result(census, problem=f"The rows have no scores. {error}")
        else:
            yield Result(scored, _example(scored))

    def draw(self) -> None:
        census, axes = self.result.census, self._axes
        if census.analysis.catalogue is not self.store.catalogue.frame:
            return  # the selection is of the next catalogue already
        self.notice.show(self.result.problem or self._colour[1])
        for menu, name in zip(self._menus, axes, strict=True):
            controls.display(menu, list(dict.fromkeys([*self._names, name])), name)
        self._frame.visible = census.quantities.position_columns is not None
        style = {"colour": self._colour[0], "palette": self.setup.palette, "highlighted": self._position}
        style["selected"] = self.store.selection.positions if self.store.selection.region else None
        self.sky.plot(plots.sky, census, self.frame, **style)
        for figure, (x, y) in zip(self.planes, (axes[:2], axes[2:]), strict=True):
            figure.plot(plots.plane, census, x, y, **style)
        if census.scores or self.result.problem:
            self.table.draw(census, self.listed)
        else:  # Tabulator throws if its columns change twice in quick succession
            self.table.withhold("Scoring…")
        self.card.draw(self.setup, census, self._position)

    def script(self) -> str:
        census, selection = self.result.census, self.store.selection
        names = {"census": census, "palette": self.setup.palette}
        imports = "from pdfe import plots", "from pdfe.inspection.census import Census"
        chosen = "chosen = region.contains(catalogue, analysis.roles)\n" if selection.region else ""
        if self.listed == SELECTED:
            listed = "census.table[chosen]" if chosen else "census.table[:0]"
        else:
            listed = f"census.table.iloc[census.listed({self.listed!r})]"
        table = 'pdfe.write_table(listed, "objects.fits")\n' if len(self.table.positions) else ""
        return f"""\
{self.setup.prelude(*imports, analysis=census.analysis)}{selection.code()}{chosen}
census = Census.of(analysis){".scored()" if census.scores else ""}
listed = {listed}
print(len(listed), "objects are listed")
{table}
palette = plots.Palette({list(self.setup.palette)!r})
{figures_code([self.sky, *self.planes], **names, chosen=selection.positions)}{self.card.script(**names)}"""

    def step(self, by: int) -> None:
        self.table.step(by, self.store.selection.highlighted)

    def select_listed(self) -> None:
        self.store.selection.pick(self.table.positions)

    @property
    def _position(self) -> int:
        highlighted = self.store.selection.highlighted
        return self.result.example if highlighted is None else highlighted

    @property
    def _names(self) -> list[str]:
        """What the axes can show."""
        census = self.result.census
        bands = census.band_names
        colours = [f"{blue}-{red}" for gap in (1, 2) for blue, red in zip(bands, bands[gap:], strict=False)]
        return [*colours, *self.store.range_names]

    @property
    def _axes(self) -> list[str]:
        usual = [name for pair in self.result.census.planes() for name in pair]
        return [getattr(self, axis) or name for axis, name in zip(_AXES, usual, strict=True)]

    @property
    def _colour(self) -> tuple[str, str]:
        """The one that can be had, and why it is not the chosen one."""
        scores = self.result.census.scores
        if self.colour in ("class", *scores):
            return self.colour, ""
        return "class", "There is no probability without classes and a target." if scores else ""

    def _table(self) -> pd.DataFrame:
        census, frame = self.result and self.result.census, self.store.catalogue.frame
        return census.table if census and census.analysis.catalogue is frame else frame

    def _on_selection(self, event: Any) -> None:
        """The table turns to a selection that was made elsewhere, and back when it is cleared."""
        is_from_table = "table" in vars(self) and self.table.is_picking
        listed = self.listed
        if len(event.new) and not is_from_table:
            listed = SELECTED
        elif not len(event.new) and listed == SELECTED:
            listed = "all"
        if listed == self.listed:
            self.redraw()
        self.listed = listed


def _decided(analysis: Analysis, setup: Setup) -> Analysis:
    """With Classify's rule and prior, unless the rule asks for a purity that cannot be had."""
    if isinstance(analysis.rule, pdfe.ForPurity):
        try:
            analysis.classifier()
        except InputError:
            return setup.analysis.replace(prior=analysis.prior)
    return analysis


def _prepare(census: Census, frame: str) -> None:
    """The slow part of the first drawing, so that the event loop is spared it."""
    quantities = census.quantities
    for plane in census.planes():
        quantities.on(plane)
    if quantities.position_columns is not None:
        quantities.on(quantities.sky(frame))
    if len(quantities) > MOST_DOTS // 10:
        raster.warm_up()


def _example(census: Census) -> int:
    """A typical candidate, or else a typical row."""
    merit = census.score("typicality") * (
        census.score("probability") if "probability" in census.scores else 1
    )
    return int(np.nan_to_num(merit).argmax())
