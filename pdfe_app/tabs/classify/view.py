"""Classify: one threshold, and everything that follows from it."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import param

import pdfe
from pdfe import plots
from pdfe.analysis import Analysis
from pdfe.classification.evaluation import Evaluation
from pdfe.classification.rules import Rule
from pdfe.errors import InputError
from pdfe_app.components import Figure, Note, ObjectTable, Pages, Problem, board, controls, stack, toolbar
from pdfe_app.components.scored import Scored, ScoredChooser
from pdfe_app.state import Setup, Store
from pdfe_app.tabs.base import View
from pdfe_app.tabs.classify import details
from pdfe_app.tabs.classify.scoring import Scoring
from pdfe_app.tabs.classify.script import script

_CAPTIONS = {
    "j": "J is recall less false positive rate. Drag to move the threshold.",
    "ratios": "Rows to the right of the line are selected.",
    "reliability": "On the diagonal, probabilities come true.",
    "shares": "Estimated without labels.",
}


class Result(NamedTuple):
    analysis: Analysis  # the sidebar's, with EDR if errors are used, and with any estimated prior
    evaluation: Evaluation
    prior_from: Scored | None
    by: dict[str, details.Quantity]


class ClassifyView(View):
    rule: Any = param.Selector(objects={"Best J": "best", "For a purity": "purity", "By hand": "manual"})
    threshold = param.Number(0.5, bounds=(0, 1), doc="It follows the other rules, so By hand starts there.")
    purity = param.Number(0.9, bounds=(0.01, 1), step=0.05)
    prior = param.Number(None, bounds=(0, 1), inclusive_bounds=(False, False), step=0.01, allow_None=True)
    estimated = param.Boolean(False, doc="The prior comes from the catalogue to be scored, by magnitude.")
    errors = param.Boolean(False)
    detail: Any = param.Selector(objects=["Completeness", "Misclassified", "Reliability", "Candidates"])

    recompute = ("errors", "estimated")
    keeps = ("detail",)

    evaluation: Evaluation  # at the prior on screen and the best J

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.analysis = store.analysis  # the result's, with the rule and the prior on screen
        self.param.watch(self._tell_store, ["rule", "threshold", "purity", "prior"])

    def layout(self) -> Any:
        store = self.store
        self.slider = controls.free_slider(
            "Threshold", self._drag, 210, decimals=4, start=0, end=1, step=0.002
        )
        self.purity_box = controls.number(self.param.purity, "Wanted purity", share=True, disabled=True)
        self.prior_box = controls.number(self.param.prior, "Prior", share=True)
        self._errors = controls.switch(self.param.errors, "Use errors")
        self.verdict, self.tiles = Problem(), Note(kind="tiles", css_classes=["fill"])
        drag: dict[str, Any] = {"on_tap": lambda x, _: self._drag(x), "drag": True}
        self.roc = Figure(store, "ROC curve", key="roc", on_tap=self._drag_on_roc, drag=True)
        self.j = Figure(store, "J against threshold", _CAPTIONS["j"], key="j", **drag)
        self.ratios = Figure(store, "Ratio by class", _CAPTIONS["ratios"], key="ratios", **drag)
        self.completeness, self.scoring = details.Completeness(store, self.select_cell), Scoring(store)
        self.misclassified = ObjectTable(store, "Misclassified", specs={"ratio": ".5f"})
        self.reliability = Figure(store, "Reliability", _CAPTIONS["reliability"])
        self.shares = Figure(store, "Prior", _CAPTIONS["shares"])
        estimated = controls.switch(self.param.estimated, "Estimate the prior from it")
        self.scored = ScoredChooser(
            store, lambda: self.refresh() if self.estimated else self.redraw(), estimated
        )
        cards: dict[str, list[Any]] = {
            "Completeness": self.completeness.cards,
            "Misclassified": [self.misclassified],
            "Reliability": [self.reliability, self.scoring.depths, self.scoring.typicalities, self.shares],
            "Candidates": [self.scoring.table],
        }
        boards = {detail: board(*each, columns="1fr " * len(each)) for detail, each in cards.items()}
        self._details = Pages(boards, self.detail)
        self._show_detail()
        rule, save = controls.segments(self.param.rule), controls.button("Save model", self.save_model)
        return stack(
            toolbar(rule, self.slider, self.purity_box, self.prior_box, self._errors, save),
            self.verdict,
            board(self.roc, self.j, self.ratios, columns="1fr 1fr 1fr"),
            toolbar(controls.segments(self.param.detail), self.tiles, line=38),
            self.scored.bar,
            self._details.panel,
        )

    def compute(self, setup: Setup) -> Result:
        analysis, scored = setup.analysis, self.scored.chosen(setup) if self.estimated else None
        if self.errors and analysis.has_errors:
            analysis = setup.once("with errors", partial(analysis.replace, estimator="edr"))
        if scored is not None:
            analysis = analysis.replace(prior=scored.apply(pdfe.estimate_prior, analysis.classifier()))
        return Result(analysis, analysis.evaluation(), scored, details.quantities(analysis))

    def draw(self) -> None:
        self.threshold = self._decide()
        evaluation, threshold, palette = self.evaluation, self.threshold, self.setup.palette
        self._draw_controls(threshold)
        self.tiles.show(details.tiles(evaluation, evaluation.at(threshold)))
        rows = "weighted to the prior" if self.result.prior_from else "that the model never saw"
        caption = f"On {len(evaluation.test):,} test rows {rows}. Upper left is best."
        self.roc.show(plots.roc.chart(evaluation, threshold), caption)
        self.j.show(plots.youden_j.chart(evaluation, threshold))
        self.ratios.show(plots.ratios.chart(evaluation, threshold, palette))
        if self.detail == "Completeness":
            self.completeness.draw(evaluation, threshold, self.result.by, palette)
        elif self.detail == "Misclassified":
            self.misclassified.show_rows(*details.mistakes(evaluation, self.analysis.selection(), threshold))
        elif self.detail == "Reliability":
            self._draw_reliability()
        if self.scored.bar.visible:
            self.scored.display(self.setup)
            self.scoring.draw(self.analysis, self.scored.chosen(self.setup))

    def script(self) -> str:
        return script(self)

    def save_model(self) -> None:
        analysis = self.analysis if self.result else self.store.analysis
        self.store.download("model.pdfe", lambda path: pdfe.save(analysis.classifier(), path))

    def select_cell(self, x: float, y: float) -> None:
        """Select the test rows in a cell of the confusion matrix, whose upper left is the target found."""
        if self.result is not None:
            evaluation = self.evaluation
            in_cell = (evaluation.selected(self.threshold) == (x < 0.5)) & (evaluation.truth == (y > 0.5))
            self.store.selection.pick(self.analysis.selection().positions[evaluation.test[in_cell]])

    def _rule(self) -> Rule:
        if self.rule == "manual":
            return pdfe.AtThreshold(self.threshold)
        return pdfe.ForPurity(self.purity) if self.rule == "purity" else pdfe.BestJ()

    def _tell_store(self, *_: Any) -> None:
        self.store.decision = {"rule": self._rule(), "prior": self.prior}

    def _decide(self) -> float:
        """Set `analysis` and `evaluation` by the rule and the prior, and give the threshold."""
        rule, prior, verdict = self._rule(), self.result.analysis.prior or self.prior, ""
        self.evaluation = self.result.evaluation.decided_by(pdfe.BestJ(), prior)
        try:
            decided = self.evaluation.decided_by(rule, prior)
        except InputError as error:  # the purity cannot be had
            rule, decided, verdict = pdfe.BestJ(), self.evaluation, f"{error} This shows the best J."
        self.analysis = self.result.analysis.replace(rule=rule, prior=prior)
        self.verdict.show(verdict)
        return float(decided.classifier.threshold_)

    def _draw_controls(self, threshold: float) -> None:
        with controls.quiet(self.slider):
            self.slider.value = threshold
        self.prior_box.param.update(
            placeholder=f"{details.prior_of(self.evaluation):.4g}", disabled=self.estimated
        )
        self.purity_box.disabled = self.rule != "purity"
        self._errors.disabled = not self.analysis.has_errors
        self._show_detail()

    def _show_detail(self) -> None:
        self._details.show(self.detail)
        self.scored.bar.visible = self.detail in ("Reliability", "Candidates")

    def _draw_reliability(self) -> None:
        self.reliability.show(plots.reliability.chart(self.evaluation))
        if scored := self.result.prior_from:
            self.shares.simulated = scored.catalogue.simulated
            self.shares.show(
                plots.prior_shares.chart(self.result.analysis.prior, self.setup.palette), _CAPTIONS["shares"]
            )
        else:
            self.shares.show("Estimate the prior, to see each class's share by magnitude.", "")

    def _drag(self, threshold: float | None) -> None:
        if threshold is not None:
            self.param.update(threshold=float(np.clip(threshold, 0, 1)), rule="manual")

    def _drag_on_roc(self, fpr: float, tpr: float) -> None:
        if self.result is not None:
            roc = self.result.evaluation.roc
            self._drag(roc.thresholds[np.hypot(roc.fpr - fpr, roc.tpr - tpr).argmin()])
