"""The card of one object: its bands, what moved its verdict, and its p(z)."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import pdfe
from pdfe import plots
from pdfe.analysis import Analysis
from pdfe.conditional.predictor import Predictor
from pdfe.errors import InputError
from pdfe.inspection.census import Census
from pdfe_app.components import Figure, Note, controls, figures_code
from pdfe_app.state import Setup, Store
from pdfe_app.state.store import MOST_LIVE_ROWS
from pdfe_app.tabs.objects.facts import facts


class ObjectCard:
    """Its `parts` go on a board: the facts take `span` cells, and the three figures share its columns."""

    def __init__(self, store: Store, span: tuple[int, int], figure_span: tuple[int, int]) -> None:
        self._store = store
        place = {
            "grid-column": f"span {span[0]}",
            "grid-row": f"span {span[1]}",
            "--wrapped-column": "1 / -1",
        }
        look = {"align-self": "center", "padding": "0 10px", "max-height": "100%", "overflow-y": "auto"}
        self.facts = Note(styles=place | look, sizing_mode="stretch_width")
        self._fit = controls.button("Fit p(z)", self._want_redshifts, visible=False)
        self.bands = Figure(store, "Bands", span=figure_span)
        self.verdict = Figure(store, "Why", key="verdict", span=figure_span)
        self.redshift = Figure(store, "p(z)", key="redshift", span=figure_span, controls=[self._fit])
        self.parts = [self.facts, self.bands, self.verdict, self.redshift]
        self._shown: tuple[Setup, Census, int] | None = None
        self._wants_redshifts = False
        self._fitting: Setup | None = None
        self._model: tuple[Setup, Predictor] | None = None
        self._variables: dict[str, Any] = {}

    def draw(self, setup: Setup, census: Census, position: int) -> None:
        if self._shown == (setup, census, position):
            return
        self._shown = setup, census, position
        self.facts.show(facts(census, position))
        try:
            self.bands.show(plots.object_bands.chart(census, position, setup.palette))
        except InputError as error:
            self.bands.show(str(error))
        if "predicted" in census.scores:
            self._fill(self.verdict, "Explaining", partial(_parts, census, position), self._show_parts)
        else:
            self.verdict.show("A verdict needs classes and a target." if census.scores else "Scoring…")
        self._draw_redshift()

    def script(self, **variables: Any) -> str:
        """Python that follows the tab's own, in which `census` is set."""
        assert self._shown
        _, census, position = self._shown
        lines = [f"\nrow = catalogue.iloc[[{position}]]"]
        if self.verdict.chart is not None:
            lines.append("parts = pdfe.explain(analysis.classifier(), row).iloc[0]")
        if self.redshift.chart is not None:
            column, filters = _predicted(census.analysis)
            lines.append(f"model = analysis.replace(predict={column!r}, filters={filters!r}).conditional()")
            lines.append("assessment = model.assess(*model.read(row))")
            lines.append(
                "density = assessment.parts[assessment.shares[0].argmax()]  # in the likeliest class"
            )
        figures = [self.bands, self.verdict, self.redshift]
        return "\n".join([*lines, figures_code(figures, **variables, **self._variables)])

    def _draw_redshift(self) -> None:
        """The model takes seconds, so it waits until the user has chosen an object, or has asked for it."""
        assert self._shown
        setup, census, _ = self._shown
        is_chosen = self._store.selection.highlighted is not None and len(census.table) <= MOST_LIVE_ROWS
        has_redshifts, runner = setup.analysis.roles.redshift is not None, self._store.runner
        self._fit.visible = has_redshifts and not (is_chosen or self._wants_redshifts)
        if not has_redshifts:
            self.redshift.show("No column of redshifts was found.")
        elif self._fit.visible:
            self.redshift.show("It needs a model of the redshifts.")
        elif self._model is not None and self._model[0] is setup:
            self._show_density(self._model[1])
        elif census.scores and not (self._fitting is setup and runner.running(self.redshift)):
            self._fitting = setup  # a step to the next object must not start the fit again
            self._fill(
                self.redshift, "Fitting p(z)", partial(_model, setup), partial(self._keep_model, setup)
            )

    def _want_redshifts(self) -> None:
        self._wants_redshifts = True
        self._draw_redshift()

    def _keep_model(self, setup: Setup, model: Predictor) -> None:
        self._model = setup, model
        self._draw_redshift()

    def _fill(self, figure: Figure, label: str, work: Any, done: Any) -> None:
        """In the background. A figure that waits must not go on showing the last object."""
        self._store.runner.submit(
            figure, label, work, done, figure.show, partial(figure.show, f"{label}…", "")
        )

    def _show_parts(self, parts: pd.Series) -> None:
        assert self._shown
        setup, census, _ = self._shown
        self._variables["parts"] = parts
        self.verdict.show(plots.verdict_parts.chart(parts, str(census.target), setup.palette[census.target]))

    def _show_density(self, model: Predictor) -> None:
        assert self._shown
        setup, census, position = self._shown
        assessment = model.assess(*model.read(setup.catalogue.frame.iloc[[position]]))
        if reason := next((reason for reason, refused in assessment.refusals.items() if refused[0]), None):
            self.redshift.show(f"No p(z): {reason}.", "")
            return
        # Within the likeliest class, since in the mixture even a few stars make a spike that hides the rest.
        likeliest, classes = assessment.shares[0].argmax(), getattr(model, "classes_", None)
        density = self._variables["density"] = assessment.parts[likeliest]
        truth = float(census.quantities.values(str(setup.analysis.roles.redshift))[position])
        caption = "" if classes is None else f"If it is {classes[likeliest]}."
        self.redshift.show(plots.row_density.chart(density, truth if np.isfinite(truth) else None), caption)


def _parts(census: Census, position: int) -> pd.Series:
    return pdfe.explain(census.analysis.classifier(), census.analysis.catalogue.iloc[[position]]).iloc[0]


def _predicted(analysis: Analysis) -> tuple[str | None, list[str]]:
    column = analysis.roles.redshift
    return column, [name for name in analysis.filters if name != column]


def _model(setup: Setup) -> Predictor:
    """The one that the Redshift tab has, if it was there first."""
    column, filters = _predicted(setup.analysis)
    analysis = setup.once(
        ("predict", column), partial(setup.analysis.replace, predict=column, filters=filters)
    )
    return analysis.conditional()
