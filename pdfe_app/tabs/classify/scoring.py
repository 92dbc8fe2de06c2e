"""What the saved model makes of a catalogue: its candidates, and how like the training rows it is."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from pdfe import plots
from pdfe.analysis import Analysis
from pdfe.core.validation import Ints
from pdfe.plots.chart import Chart
from pdfe.scoring.scorer import plural
from pdfe_app.components import Figure, ObjectTable
from pdfe_app.components.scored import Scored
from pdfe_app.state import Store

_FIRST = ("probability", "ratio", "typicality", "extrapolated")


class Findings(NamedTuple):
    candidates: pd.DataFrame  # the likeliest first
    positions: Ints
    summary: str
    depths: Chart
    typicalities: Chart


def score(analysis: Analysis, scored: Scored) -> Findings:
    model = analysis.classifier()
    scores = scored.score(model)
    positions = np.flatnonzero((scores["predicted"] == model.target_).fillna(False))
    positions = positions[np.argsort(-scores["probability"].to_numpy()[positions], kind="stable")]
    found = scores.iloc[positions]
    sentences = [
        f"{plural(len(found), 'candidate')} among {plural(len(scores), 'row')} of {scored.catalogue.name}.",
        *scores.attrs["summary"],
        *(["These rows helped to fit the model."] if scored.is_training else []),
    ]
    charts = scored.apply(plots.depths.chart, analysis), plots.typicalities.chart(scores)
    return Findings(found, positions, " ".join(sentences), *charts)


class Scoring:
    """Three cards that are filled in the background, so that the plots of the test rows need not wait."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._request: tuple[Analysis, Scored] | None = None
        specs = {"ratio": ".5f", "probability": ".4f", "typicality": ".3f"}
        self.table = ObjectTable(store, "Candidates", specs=specs, simulated=False, message="Scoring…")
        self.depths = Figure(store, "Depth", "Past the dashed lines it extrapolates.", message="Scoring…")
        caption = "A pile at 0 is objects unlike the training rows."
        self.typicalities = Figure(store, "Typicality", caption, simulated=False, message="Scoring…")
        self._cards = self.table, self.depths, self.typicalities

    def draw(self, analysis: Analysis, scored: Scored) -> None:
        if (analysis, scored) != self._request:
            self._request = analysis, scored
            work, done = partial(score, analysis, scored), partial(self._receive, scored)
            self._store.runner.submit(self, "Scoring", work, done, self._fail, partial(self._fade, True))

    def script(self, scored: Scored, candidates: bool) -> str:
        """Python that follows Classify's own, in which `model` and `objects` are set."""
        scoring = f"\nscored = pdfe.score_catalogue(model, {scored.arguments()})\n"
        if not candidates:
            depths = self.depths.code(f"plots.depths(analysis, {scored.arguments()})")
            return scoring + depths + self.typicalities.code("plots.typicalities(scored)")
        return f"""{scoring}\
candidates = scored[scored["predicted"] == model.target_]
candidates = candidates.sort_values("probability", ascending=False, kind="stable")
print("Candidates:", len(candidates), *scored.attrs["summary"])
pdfe.write_table(candidates, "candidates.fits")
"""

    def _receive(self, scored: Scored, findings: Findings) -> None:
        found = findings.candidates
        shown = found[list(dict.fromkeys([*scored.catalogue.roles.ids, *_FIRST, *found.columns]))]
        self.table.simulated = self.typicalities.simulated = scored.catalogue.simulated
        positions = findings.positions if scored.is_training else None
        self.table.show_rows(
            shown.drop(columns=["predicted", "reason"]), findings.summary, positions, export=found
        )
        self.depths.show(findings.depths)
        self.typicalities.show(findings.typicalities)
        self._fade(False)

    def _fail(self, problem: str) -> None:
        self._request, self.table.caption = None, ""  # the next redraw tries again
        for card in self._cards:
            card.show(problem)
        self._fade(False)

    def _fade(self, stale: bool) -> None:
        for card in self._cards:
            card.styles = card.styles | {"opacity": "0.45" if stale else "1"}
