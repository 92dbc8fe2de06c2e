"""Classify: one threshold, and everything that follows from it."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import param

import pdfe
from pdfe import plots
from pdfe.analysis import Analysis
from pdfe.classification.evaluation import Evaluation
from pdfe.classification.rules import Rule
from pdfe.errors import InputError
from pdfe_app.components import Figure, Note, Problem, Table, board, controls, stack, toolbar
from pdfe_app.components.scored import ScoredChooser
from pdfe_app.state import Setup, Store
from pdfe_app.tabs.base import View
from pdfe_app.tabs.classify import details
from pdfe_app.tabs.classify.candidates import Candidates

_OPEN = (False, False)
_CAPTIONS = {
    "j": "J is recall less false positive rate. Drag to move the threshold.",
    "ratios": "Rows to the right of the line are selected.",
    "confusion": "Test rows, and their share of each true class.",
}


class Quantity(NamedTuple):
    """Something to plot the completeness against."""

    values: pd.Series
    label: str
    code: str


class Result(NamedTuple):
    analysis: Analysis  # the sidebar's, with EDR if errors are used
    by: dict[str, Quantity]


class ClassifyView(View):
    rule: Any = param.Selector(objects={"Best J": "best", "For a purity": "purity", "By hand": "manual"})
    threshold = param.Number(0.5, bounds=(0, 1), doc="It follows the other rules, so By hand starts there.")
    purity = param.Number(0.9, bounds=(0.01, 1), step=0.05)
    prior = param.Number(None, bounds=(0, 1), inclusive_bounds=_OPEN, step=0.01, allow_None=True)
    errors = param.Boolean(False)
    detail: Any = param.Selector(objects=["Completeness", "Misclassified", "Candidates"])

    recompute = ("errors",)
    keeps = ("detail",)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.analysis = store.analysis  # the result's, with the rule and the prior on screen
        self.param.watch(self._decide, ["rule", "threshold", "purity", "prior"])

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
        self.confusion = Figure(store, "Confusion matrix", _CAPTIONS["confusion"], key="confusion")
        caption = "The share of the target that is found, at each {}."
        self.completeness = {
            by: Figure(store, f"By {by}", caption.format(by), key=f"completeness-{by}")
            for by in ("magnitude", "redshift")
        }
        self.misclassified = Table(store, "Misclassified", specs={"ratio": ".5f"}, span=(3, 1))
        self.candidates = Candidates(store, span=(3, 1))
        self.scored = ScoredChooser(store, self.redraw)
        cards: dict[str, list[Any]] = {
            "Completeness": [self.confusion, *self.completeness.values()],
            "Misclassified": [self.misclassified],
            "Candidates": [self.candidates.table],
        }
        self._boards = {detail: board(*each, columns="1fr 1fr 1fr") for detail, each in cards.items()}
        self._show_detail()
        save = controls.button("Save model", self.save_model)
        rule = controls.segments(self.param.rule)
        return stack(
            toolbar(rule, self.slider, self.purity_box, self.prior_box, self._errors, save),
            self.verdict,
            board(self.roc, self.j, self.ratios, columns="1fr 1fr 1fr"),
            toolbar(controls.segments(self.param.detail), self.tiles, line=38),
            self.scored.bar,
            *self._boards.values(),
        )

    def compute(self, setup: Setup) -> Result:
        analysis = setup.analysis
        if self.errors and analysis.has_errors:
            analysis = setup.once("with errors", partial(analysis.replace, estimator="edr"))
        analysis.evaluation()
        return Result(analysis, _quantities(setup, analysis))

    def draw(self) -> None:
        evaluation, threshold = self._decided()
        self.threshold = threshold
        with controls.quiet(self.slider):
            self.slider.value = threshold
        self.prior_box.placeholder = f"{details.prior_of(evaluation):.4g}"
        self.purity_box.disabled = self.rule != "purity"
        self._errors.disabled = not self.analysis.has_errors
        self.tiles.show(details.tiles(evaluation, evaluation.at(threshold)))
        caption = f"On {len(evaluation.test):,} test rows that the model never saw. Upper left is best."
        self.roc.show(plots.roc.chart(evaluation, threshold), caption)
        self.j.show(plots.youden_j.chart(evaluation, threshold))
        self.ratios.show(plots.ratios.chart(evaluation, threshold, self.setup.palette))
        self._show_detail()
        if self.detail == "Completeness":
            self._draw_completeness(evaluation, threshold)
        elif self.detail == "Misclassified":
            self.misclassified.show(*details.mistakes(evaluation, self.analysis.selection().rows, threshold))
        else:
            self.scored.display(self.setup)
            self.candidates.draw(self.analysis, self.scored.chosen(self.setup))

    def script(self) -> str:
        figures = [
            self.roc.code("plots.roc(evaluation, threshold)"),
            self.j.code("plots.youden_j(evaluation, threshold)"),
            self.ratios.code("plots.ratios(evaluation, threshold, palette)"),
        ]
        scored, candidates = self.scored.chosen(self.setup), ""
        if self.detail == "Completeness":
            figures.append(self.confusion.code("plots.confusion(evaluation, threshold)"))
            for by, (_, label, code) in self.result.by.items():
                call = f"plots.completeness(evaluation, {code}, threshold, {label!r}, palette)"
                figures.append(self.completeness[by].code(call))
        elif self.detail == "Candidates":
            candidates = f"\n{scored.code()}{self.candidates.script(scored).lstrip()}"
        return f"""\
{self.setup.prelude("from pdfe import plots", analysis=self.analysis)}
threshold = analysis.evaluation().classifier.threshold_
evaluation = analysis.replace(rule=pdfe.BestJ()).evaluation()  # the plots mark the best J too
measures = evaluation.at(threshold)
print(f"Threshold {{threshold:.4f}}, AUC {{evaluation.auc:.3f}}")
print(f"tp {{measures.tp}}, fn {{measures.fn}}, fp {{measures.fp}}, tn {{measures.tn}}")
for name in ("accuracy", "precision", "recall", "f1", "purity"):
    print(f"{{name}} {{getattr(measures, name):.1%}}")

palette = plots.Palette({list(self.setup.palette)!r})
{"".join(figures)}
model = analysis.classifier()
pdfe.save(model, "model.pdfe")
{candidates}"""

    def _rule(self) -> Rule:
        if self.rule == "manual":
            return pdfe.AtThreshold(self.threshold)
        return pdfe.ForPurity(self.purity) if self.rule == "purity" else pdfe.BestJ()

    def _decide(self, *_: Any) -> None:
        self.store.decision = {"rule": self._rule(), "prior": self.prior}

    def _decided(self) -> tuple[Evaluation, float]:
        """Set `analysis`, and give the evaluation at the best J and the threshold of the rule."""
        best = self.result.analysis.replace(prior=self.prior)
        self.analysis, verdict = best.replace(rule=self._rule()), ""
        try:
            threshold = self.analysis.evaluation().classifier.threshold_
        except InputError as error:  # the purity cannot be had
            self.analysis, verdict = best, f"{error} This shows the best J."
            threshold = best.evaluation().classifier.threshold_
        self.verdict.show(verdict)
        return best.evaluation(), float(threshold)

    def _show_detail(self) -> None:
        for detail, cards in self._boards.items():
            cards.visible = detail == self.detail
        self.scored.bar.visible = self.detail == "Candidates"

    def _draw_completeness(self, evaluation: Evaluation, threshold: float) -> None:
        self.confusion.show(plots.confusion.chart(evaluation, threshold))
        for by, figure in self.completeness.items():
            if by in self.result.by:
                values, label, _ = self.result.by[by]
                figure.show(
                    plots.completeness.chart(evaluation, values, threshold, label, self.setup.palette)
                )
            else:
                figure.show("No redshift column was found. You can name one under Catalogue.")

    def _drag(self, threshold: float | None) -> None:
        if threshold is not None:
            self.param.update(threshold=float(np.clip(threshold, 0, 1)), rule="manual")

    def _drag_on_roc(self, fpr: float, tpr: float) -> None:
        if self.result is not None:
            roc = self.result.analysis.evaluation().roc
            self._drag(roc.thresholds[np.hypot(roc.fpr - fpr, roc.tpr - tpr).argmin()])

    def save_model(self) -> None:
        analysis = self.analysis if self.result else self.store.analysis

        def write(path: Path) -> None:
            pdfe.save(analysis.classifier(), path)

        self.store.download("model.pdfe", write)


def _quantities(setup: Setup, analysis: Analysis) -> dict[str, Quantity]:
    """The middle magnitude, which with colours is the first variable, and the redshift if there is one."""
    selection, variables, redshift = analysis.selection(), analysis.variables, analysis.roles.redshift
    bands = [place for place, is_magnitude in enumerate(variables.are_magnitudes) if is_magnitude] or [0]
    name = variables.names[0 if analysis.colours else bands[len(bands) // 2]]
    by = {
        "magnitude": Quantity(selection.X[name], setup.axis_label(name), f"analysis.selection().X[{name!r}]")
    }
    if redshift is not None:
        code = f"analysis.selection().rows[{redshift!r}].astype(float)"
        by["redshift"] = Quantity(selection.rows[redshift].astype(float), redshift, code)
    return by
