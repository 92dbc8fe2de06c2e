"""Classify's candidate list: the current catalogue or a second one, scored and cut at the threshold."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import pdfe
from pdfe.classification.classifier import DensityClassifier
from pdfe_app.components import Table, controls
from pdfe_app.components.upload import CatalogueUpload
from pdfe_app.state import Catalogue, Setup, Store


class Scores(NamedTuple):
    ranked: pd.DataFrame  # the rows that could be scored, the highest ratio first
    summary: str


def tuned(classifier: DensityClassifier, threshold: float, prior: float | None) -> DensityClassifier:
    model = copy(classifier)
    model.threshold_, model.prior = threshold, prior
    return model


def score(classifier: DensityClassifier, setup: Setup, catalogue: Catalogue, prior: float | None) -> Scores:
    frame = catalogue.frame
    scored = pdfe.score_catalogue(tuned(classifier, 0.0, prior), frame)  # any threshold cuts this later
    ranked = scored.dropna(subset="ratio").sort_values("ratio", ascending=False, kind="stable")
    summary = f"{len(ranked):,} rows of {catalogue.name}."
    summary = " ".join([summary, *scored.attrs["summary"]])
    if frame is setup.catalogue.frame:
        summary += " Most of them helped to fit the model."
    return Scores(ranked.drop(columns="reason"), summary)


class Candidates:
    """Scores once for each model, catalogue and prior; moving the threshold only cuts the list."""

    def __init__(self, store: Store, redraw: Any, **params: Any) -> None:
        self._store, self._redraw = store, redraw
        self._other: Catalogue | None = None
        self._request: tuple[Any, ...] = ()
        self._scores: Scores | str = "Scoring…"
        upload = CatalogueUpload(store, "Score another catalogue", self._use, width=220)
        upload.tables.param.update(sizing_mode=None, width=220)
        self._back = controls.button("Score the current one", lambda: self._use(None), visible=False)
        parts = [upload.button, self._back, upload.tables, upload.error]
        self.table = Table(
            store, "Candidates", controls=parts, specs={"ratio": ".5f"}, simulated=False, **params
        )

    def draw(
        self, setup: Setup, classifier: DensityClassifier, threshold: float, prior: float | None
    ) -> None:
        catalogue, runner = self._other or setup.catalogue, self._store.runner
        if (classifier, catalogue, prior) != self._request:
            self._request, self._scores = (classifier, catalogue, prior), "Scoring…"
            work = lambda: score(classifier, setup, catalogue, prior)  # noqa: E731
            runner.submit(self, "Scoring", work, self._receive, self._fail)
        self.table.simulated = catalogue.simulated
        if isinstance(self._scores, str):
            self.table.show(self._scores, "")
            return
        ranked, summary = self._scores
        found = ranked.iloc[: np.count_nonzero(ranked["ratio"].to_numpy() >= threshold)]
        shown = list(dict.fromkeys([*catalogue.roles.ids, "ratio", "probability", *found.columns]))
        self.table.show(found[shown], f"{len(found):,} candidates among {summary}", export=found)

    def script(self) -> str:
        """Python that follows Classify's own, in which `model` and `threshold` are set."""
        if isinstance(self._scores, str):
            return ""
        return f"""
objects = {self._other.code if self._other else "catalogue"}
scored = pdfe.score_catalogue(model, objects)
candidates = scored[scored["ratio"] >= threshold].sort_values("ratio", ascending=False)
print(f"{{len(candidates):,}} candidates")
pdfe.write_table(candidates, "candidates.fits")
"""

    def _use(self, catalogue: Catalogue | None) -> None:
        self._other, self._back.visible = catalogue, catalogue is not None
        self._redraw()

    def _receive(self, scores: Scores) -> None:
        self._scores = scores
        self._redraw()

    def _fail(self, problem: str) -> None:
        self._request, self._scores = (), problem  # the next redraw tries again
        self.table.show(problem, "")
