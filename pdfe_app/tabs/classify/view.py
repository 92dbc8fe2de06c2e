"""Classify: one threshold, and everything that follows from it on the test rows."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import param
from markupsafe import Markup

import pdfe
from pdfe import plots
from pdfe.classification.evaluation import Evaluation, Measures
from pdfe.errors import InputError
from pdfe_app.components import Figure, Note, Problem, Table, board, controls, stack, toolbar
from pdfe_app.script import evaluation_code, prelude
from pdfe_app.state import Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.classify.candidates import Candidates, tuned

_ALMOST_ONE = 1 - 1e-6
_IMPORTS = ("from pdfe import plots",)


class Result(NamedTuple):
    evaluation: Evaluation
    errors: bool  # whether they were used
    prior: float | None
    purity: float | None  # the one that was asked for
    for_purity: float | None  # the threshold that gives it, if any does
    verdict: str  # or else what can be had
    rows: pd.DataFrame  # the test rows
    by: dict[str, Any]  # "magnitude" and "redshift": the column's name, or None


class ClassifyView(View):
    rule: Any = param.Selector(objects={"Best J": "best", "For a purity": "purity", "By hand": "manual"})
    threshold = param.Number(0.5, bounds=(0, 1), doc="The one set by hand.")
    purity = param.Number(0.9, bounds=(0.01, 1), step=0.05)
    prior = param.Number(None, bounds=(1e-6, _ALMOST_ONE), step=0.01, allow_None=True)
    errors = param.Boolean(False)
    detail: Any = param.Selector(objects=["Completeness", "Misclassified", "Candidates"])

    recompute = ("rule", "purity", "prior", "errors")

    def layout(self) -> Any:
        store = self.store
        self._slider = controls.free_slider(
            "Threshold",
            self._drag,
            start=0,
            end=1,
            step=0.002,
            value=0.5,
            decimals=4,
            width=210,
        )
        self._purity = controls.number(self.param.purity, "Wanted purity", width=110, disabled=True)
        self._prior = controls.number(
            self.param.prior,
            "Prior",
            width=110,
        )
        self._errors = controls.switch(self.param.errors, "Use errors")
        self._verdict, self._tiles = Problem(), Note(kind="tiles", css_classes=["fill"])
        drag: dict[str, Any] = {"on_tap": lambda x, _: self._drag(x), "drag": True}
        self._roc = Figure(store, "ROC curve", key="roc", on_tap=self._drag_on_roc, drag=True)
        self._j = Figure(
            store,
            "J against threshold",
            "J is recall less false positive rate. Drag to move the threshold.",
            key="j",
            **drag,
        )
        self._ratios = Figure(
            store, "Ratio by class", "Rows to the right of the line are selected.", key="ratios", **drag
        )
        self._confusion = Figure(
            store, "Confusion matrix", "Test rows, and their share of each true class.", key="confusion"
        )
        self._completeness = {
            by: Figure(
                store,
                f"By {by}",
                f"The share of the target that is found, at each {by}.",
                key=f"completeness-{by}",
            )
            for by in ("magnitude", "redshift")
        }
        self._misclassified = Table(
            store, "Misclassified", specs={"ratio": ".5f"}, span=(3, 1), visible=False
        )
        self._candidates = Candidates(store, self.redraw, span=(3, 1), visible=False)
        self._details: dict[str, list[Any]] = {
            "Completeness": [self._confusion, *self._completeness.values()],
            "Misclassified": [self._misclassified],
            "Candidates": [self._candidates.table],
        }
        shape: dict[str, Any] = {"columns": "1fr 1fr 1fr"}
        return stack(
            toolbar(
                controls.segments(self.param.rule),
                self._slider,
                self._purity,
                self._prior,
                self._errors,
                controls.button("Save model", lambda: store.download("model.pdfe", self._save_model)),
            ),
            self._verdict,
            board(self._roc, self._j, self._ratios, **shape),
            toolbar(controls.segments(self.param.detail), self._tiles, line=38),
            board(*(card for cards in self._details.values() for card in cards), **shape),
        )

    def compute(self, setup: Setup) -> Result:
        errors, prior = self.errors and setup.has_errors, self.prior
        evaluation = setup.evaluation(errors)
        purity = self.purity if self.rule == "purity" else None
        for_purity = purity and evaluation.threshold_for_purity(purity, prior)
        bands = [column for column in setup.columns if column in setup.catalogue.roles.bands] or setup.columns
        return Result(
            evaluation,
            errors,
            prior,
            purity,
            for_purity,
            _verdict(evaluation, purity, prior) if purity and for_purity is None else "",
            setup.selection().rows.iloc[evaluation.test],
            {"magnitude": bands[len(bands) // 2], "redshift": setup.catalogue.roles.redshift},
        )

    def draw(self) -> None:
        result: Result = self.result
        evaluation, threshold = result.evaluation, self.current_threshold
        measures = evaluation.at(threshold, result.prior)
        self._draw_controls(threshold)
        self._tiles.show(_tiles(evaluation, measures, result.prior))
        caption = f"On {len(evaluation.test):,} test rows that the model never saw. Upper left is best."
        self._roc.show(plots.roc.chart(evaluation, threshold), caption)
        self._j.show(plots.youden_j.chart(evaluation, threshold, result.prior))
        self._ratios.show(plots.ratios.chart(evaluation, threshold, self.setup.palette))
        for detail, cards in self._details.items():
            for card in cards:
                card.visible = detail == self.detail
        if self.detail == "Completeness":
            self._draw_completeness(measures)
        elif self.detail == "Misclassified":
            self._draw_misclassified(measures)
        else:
            self._candidates.draw(self.setup, evaluation.classifier, threshold, result.prior)

    def script(self) -> str:
        result: Result = self.result
        if result.for_purity is not None and self.rule == "purity":
            threshold = f"evaluation.threshold_for_purity({result.purity!r}, prior)"
        else:
            threshold = repr(self.threshold) if self.rule == "manual" else "model.threshold_"
        completeness = "".join(
            f"chart = plots.completeness(evaluation, rows[{column!r}], threshold, "
            f"{self.setup.axis_label(column)!r}, palette)\n"
            f'plots.save(chart, "completeness-{by}.pdf")\n'
            for by, column in result.by.items()
            if column is not None and self.detail == "Completeness"
        )
        return f"""\
{prelude(self.setup, *_IMPORTS)}{evaluation_code(self.setup, result.errors)}
model, prior = evaluation.classifier, {result.prior!r}
threshold = {threshold}
measures = evaluation.at(threshold, prior)
print(f"AUC {{evaluation.auc:.3f}}")
for name in ("accuracy", "precision", "recall", "f1", "purity"):
    print(f"{{name}} {{getattr(measures, name):.1%}}")

palette, rows = plots.Palette({list(self.setup.palette)!r}), selection.rows.iloc[evaluation.test]
plots.save(plots.roc(evaluation, threshold), "roc.pdf")
plots.save(plots.youden_j(evaluation, threshold, prior), "j.pdf")
plots.save(plots.ratios(evaluation, threshold, palette), "ratios.pdf")
plots.save(plots.confusion(evaluation, threshold), "confusion.pdf")
{completeness}
model.threshold_, model.prior = threshold, prior
pdfe.save(model, "model.pdfe")
{self._candidates.script() if self.detail == "Candidates" else ""}"""

    @property
    def current_threshold(self) -> float:
        if self.rule == "manual":
            return self.threshold
        reached = self.rule == "purity" and self.result.for_purity is not None
        return self.result.for_purity if reached else self.result.evaluation.classifier.threshold_

    def _draw_controls(self, threshold: float) -> None:
        with controls.quiet(self._slider):
            self._slider.value = threshold
        self._prior.placeholder = f"{self.result.evaluation.truth.mean():.4g}"
        self._purity.disabled = self.rule != "purity"
        self._errors.disabled = not self.setup.has_errors
        verdict = self.result.verdict if self.rule == "purity" else ""
        self._verdict.show(verdict)

    def _draw_completeness(self, measures: Measures) -> None:
        evaluation, rows = self.result.evaluation, self.result.rows
        self._confusion.show(plots.confusion.chart(evaluation, measures.threshold))
        for by, column in self.result.by.items():
            if column is None:
                self._completeness[by].show("No redshift column was found. You can name one under Catalogue.")
                continue
            values = rows[column].to_numpy(np.float64, na_value=np.nan)
            style = self.setup.axis_label(column), self.setup.palette
            self._completeness[by].show(
                plots.completeness.chart(evaluation, values, measures.threshold, *style)
            )

    def _draw_misclassified(self, measures: Measures) -> None:
        evaluation, rows = self.result.evaluation, self.result.rows
        wrong = np.flatnonzero(evaluation.selected(measures.threshold) != evaluation.truth)
        wrong = wrong[np.argsort(-np.abs(evaluation.log_ratio[wrong]))]
        mistakes = rows.iloc[wrong]
        kinds = pd.Categorical.from_codes(evaluation.truth[wrong].astype(int), ["false positive", "missed"])
        for name, values in {"ratio": evaluation.ratio[wrong], "mistake": kinds}.items():
            mistakes.insert(0, f"{name} (model)" if name in mistakes else name, values)
        caption = (
            f"{measures.fp:,} false positives and {measures.fn:,} missed, the most confident mistakes first."
        )
        self._misclassified.show(mistakes, caption)

    def _drag(self, threshold: float | None) -> None:
        if threshold is not None:
            self.param.update(threshold=float(np.clip(threshold, 0, 1)), rule="manual")

    def _drag_on_roc(self, fpr: float, tpr: float) -> None:
        if self.result is not None:
            roc = self.result.evaluation.roc
            self._drag(roc.thresholds[np.hypot(roc.fpr - fpr, roc.tpr - tpr).argmin()])

    def _save_model(self, path: Path) -> None:
        if self.result is None:
            raise InputError("There is no model yet.")
        pdfe.save(tuned(self.result.evaluation.classifier, self.current_threshold, self.result.prior), path)


def _verdict(evaluation: Evaluation, purity: float, prior: float | None) -> str:
    return (
        f"{100 * purity:g}% purity cannot be had at a prior of {prior or evaluation.truth.mean():.3g}: "
        f"the test rows support {evaluation.highest_purity(prior):.0%} at most. "
        "Add filters, cut faint objects, or ask for less. This shows the best J."
    )


def _tiles(evaluation: Evaluation, measures: Measures, prior: float | None) -> Markup:
    shares = {
        "Accuracy": measures.accuracy,
        "Precision": measures.precision,
        "Recall": measures.recall,
        "F1": measures.f1,
        f"Purity at prior {prior or evaluation.truth.mean():.3g}": measures.purity,
    }
    texts = {"AUC": f"{evaluation.auc:.3f}"} | {
        name: "–" if np.isnan(share) else f"{share:.1%}" for name, share in shares.items()
    }
    return Markup().join(Markup("<div>{}<b>{}</b></div>").format(*tile) for tile in texts.items())
