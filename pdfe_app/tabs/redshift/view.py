"""Redshift: the density of one column for each object, and how far it can be trusted."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import param

import pdfe
from pdfe import plots
from pdfe.analysis import Analysis
from pdfe.conditional.evaluation import ConditionalEvaluation
from pdfe.core.validation import MAX_VARIABLES
from pdfe.errors import InputError
from pdfe.plots.redshift import MEASURES
from pdfe_app.components import Figure, Note, Table, board, controls, stack, toolbar
from pdfe_app.components.figure import figures_code
from pdfe_app.components.scored import ScoredChooser
from pdfe_app.state import Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.redshift import details
from pdfe_app.tabs.redshift.scores import Scores

_CAPTIONS = {
    "summed": "The densities should add up to the true distribution.",
    "pit": "Flat if the densities are right. A U means too narrow, a hump too wide.",
    "magnitude": "Each bin holds a fifth of the test rows.",
}


class RedshiftView(View):
    predict = param.String(None, allow_None=True, doc="None is the catalogue's column of redshifts.")
    row = param.Integer(0, bounds=(0, None), doc="The object on show, among the test rows.")
    filters_used = param.Integer(None, bounds=(1, None), allow_None=True, doc="None is all of them.")
    measure: Any = param.Selector(objects={label: name for name, label in MEASURES.items()})
    detail: Any = param.Selector(objects=["Quality", "Scores"])

    recompute = ("predict",)
    keeps = ("measure",)

    def layout(self) -> Any:
        store = self.store
        self.column_menu = controls.select(self.param.predict, "Predict")
        self.all_bands = controls.button("Use all bands", self._use_all_bands, filled=True)
        self.slider = controls.free_slider("Filters used", self._use_filters, 170, start=1, end=2)
        self.tiles = Note(kind="tiles", css_classes=["fill"])
        self.estimates = Figure(store, "Estimated against true", key="estimates", on_tap=self._pick)
        self.density = Figure(store, "One object", key="object-density")
        self.summed = Figure(store, "Summed densities", _CAPTIONS["summed"], key="summed")
        self.pit = Figure(store, "PIT histogram", _CAPTIONS["pit"], key="pit")
        self.by_magnitude = Figure(store, "By magnitude", _CAPTIONS["magnitude"], key="by-magnitude")
        self.bins = Table(store, "Measures by magnitude", specs=details.SPECS)
        self.scores, self.scored = Scores(store), ScoredChooser(store, self.redraw)
        self._boards = {
            "Quality": board(self.pit, self.by_magnitude, self.bins, columns="1fr 1fr 1.45fr"),
            "Scores": board(self.scores.table, columns="1fr"),
        }
        self._offer_columns()
        self._show_detail()
        store.param.watch(lambda _: self._offer_columns(), "setup")
        self.param.watch(lambda _: self._offer_columns(), "predict")
        return stack(
            toolbar(
                self.column_menu,
                self.all_bands,
                controls.button("Next object", self._next),
                self.slider,
                controls.select(self.param.measure, "By magnitude"),
                controls.button("Save model", self.save_model),
            ),
            board(self.estimates, self.density, self.summed, columns="1fr 1fr 1fr"),
            toolbar(controls.segments(self.param.detail), self.tiles, line=38),
            self.scored.bar,
            *self._boards.values(),
        )

    def compute(self, setup: Setup) -> Analysis:
        analysis = self._analysis(setup)
        analysis.evaluation()
        return analysis

    def draw(self) -> None:
        evaluation: ConditionalEvaluation = self.result.evaluation()
        self.row = min(self.row, len(evaluation.truth) - 1)
        caption = f"{len(evaluation.truth):,} {evaluation.rows_are}. Click one."
        self.estimates.show(plots.estimates.chart(evaluation, self.row), caption)
        self._draw_object(evaluation)
        self.summed.show(plots.summed_densities.chart(evaluation))
        self.tiles.show(details.tiles(evaluation.quality()))
        self._show_detail()
        if self.detail == "Quality":
            self.pit.show(plots.pit_histogram.chart(evaluation))
            self.by_magnitude.show(plots.quality_by_magnitude.chart(evaluation, self.measure))
            self.bins.show(details.by_magnitude(evaluation), details.definitions(evaluation))
        else:
            self.scored.display(self.setup)
            self.scores.draw(self.result, self.scored.chosen(self.setup))

    def script(self) -> str:
        cards, scores = [self.estimates, self.density, self.summed], ""
        if self.detail == "Quality":
            cards += [self.pit, self.by_magnitude]
        else:
            scores = self.scores.script(self.scored.chosen(self.setup))
        return f"""\
{self.setup.prelude("from pdfe import plots", analysis=self.result)}
evaluation = analysis.evaluation()
print(evaluation.quality())
print(evaluation.by_magnitude().to_string())

densities = evaluation.narrowing({self.row}, {self._filters_used})
{figures_code(cards, evaluation=self.result.evaluation(), densities=self._densities)}{scores}"""

    def save_model(self) -> None:
        setup = self.store.setup

        def write(path: Path) -> None:
            pdfe.save(self._analysis(setup).conditional(), path)

        self.store.download("redshifts.pdfe", write)

    def _analysis(self, setup: Setup) -> Analysis:
        """The sidebar's analysis, for the chosen column and without it among the filters."""
        column = self.predict or setup.analysis.roles.redshift
        if column is None:
            raise InputError("No column of redshifts was found. Choose the column to predict.")
        filters = [name for name in setup.analysis.filters if name != column]
        return setup.once(
            ("predict", column), partial(setup.analysis.replace, predict=column, filters=filters)
        )

    @property
    def _filters_used(self) -> int:
        return min(self.filters_used or len(self.result.filters), len(self.result.filters))

    def _draw_object(self, evaluation: ConditionalEvaluation) -> None:
        count, used = len(self.result.filters), self._filters_used
        with controls.quiet(self.slider):
            self.slider.param.update(end=max(count, 2), value=used, disabled=count == 1)
        self._densities, truth = evaluation.narrowing(self.row, used), float(evaluation.truth[self.row])
        chart = plots.row_density.chart(self._densities, truth, self.result.predict)
        caption = details.verdict(list(self._densities.values())[-1], truth)
        self.density.show(chart, caption, details.object_name(self.result, self.row))

    def _offer_columns(self) -> None:
        analysis = self.store.setup.analysis
        roles = analysis.roles
        self.all_bands.visible = not set(roles.bands[:MAX_VARIABLES]) <= set(analysis.filters)
        columns = [name for name in roles.numeric if name not in (analysis.label, *roles.ids)]
        options = {name: None if name == roles.redshift else name for name in columns}
        if roles.redshift is None:
            options = {"(choose)": None, **options}
        controls.display(
            self.column_menu, options, self.predict if self.predict in options.values() else None
        )

    def _show_detail(self) -> None:
        for detail, cards in self._boards.items():
            cards.visible = detail == self.detail
        self.scored.bar.visible = self.detail == "Scores"

    def _pick(self, truth: float, best: float) -> None:
        if self.result is not None:
            evaluation = self.result.evaluation()
            self.row = int(np.hypot(evaluation.truth - truth, evaluation.best - best).argmin())
            self.store.selection.highlighted = int(evaluation.positions[self.row])

    def _next(self) -> None:
        if self.result is not None:
            self.row = (self.row + 1) % len(self.result.evaluation().truth)

    def _use_all_bands(self) -> None:
        self.store.choose(columns=list(self.store.setup.analysis.roles.bands[:MAX_VARIABLES]))

    def _use_filters(self, count: int) -> None:
        self.filters_used = count
