"""Classify's candidate list: what the saved model would select from a catalogue."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from pdfe.analysis import Analysis
from pdfe.scoring.scorer import plural
from pdfe_app.components import Table
from pdfe_app.components.scored import Scored
from pdfe_app.state import Store


class Found(NamedTuple):
    rows: pd.DataFrame  # the likeliest first
    summary: str


def find(analysis: Analysis, scored: Scored) -> Found:
    model, catalogue = analysis.classifier(), scored.catalogue
    scores = scored.score(model)
    rows = scores[scores["predicted"] == model.target_].sort_values(
        "probability", ascending=False, kind="stable"
    )
    sentences = [
        f"{plural(len(rows), 'candidate')} among {plural(len(scores), 'row')} of {catalogue.name}.",
        *scores.attrs["summary"],
        *(["These rows helped to fit the model."] if scored.is_training else []),
    ]
    return Found(rows, " ".join(sentences))


class Candidates:
    """A `table` that is filled in the background, so that the plots need not wait for it."""

    def __init__(self, store: Store, **params: Any) -> None:
        self._store = store
        self._request: tuple[Analysis, Scored] | None = None
        specs = {"ratio": ".5f", "probability": ".4f", "typicality": ".3f"}
        self.table = Table(store, "Candidates", specs=specs, simulated=False, message="Scoring…", **params)

    def draw(self, analysis: Analysis, scored: Scored) -> None:
        if (analysis, scored) != self._request:
            self._request = analysis, scored
            work, done = partial(find, analysis, scored), partial(self._receive, scored)
            self._store.runner.submit(self, "Scoring", work, done, self._fail, partial(self._fade, True))

    def script(self, scored: Scored) -> str:
        """Python that follows Classify's own, in which `model` is set."""
        return f"""
scored = pdfe.score_catalogue(model, {scored.arguments()})
candidates = scored[scored["predicted"] == model.target_]
candidates = candidates.sort_values("probability", ascending=False, kind="stable")
print("Candidates:", len(candidates), *scored.attrs["summary"])
pdfe.write_table(candidates, "candidates.fits")
"""

    def _receive(self, scored: Scored, found: Found) -> None:
        first = [*scored.catalogue.roles.ids, "probability", "ratio", "typicality", "extrapolated"]
        shown = found.rows[list(dict.fromkeys([*first, *found.rows.columns]))]
        self.table.simulated = scored.catalogue.simulated
        self.table.show(shown.drop(columns=["predicted", "reason"]), found.summary, export=found.rows)
        self._fade(False)

    def _fail(self, problem: str) -> None:
        self._request = None  # the next redraw tries again
        self.table.show(problem, "")
        self._fade(False)

    def _fade(self, stale: bool) -> None:
        self.table.styles = self.table.styles | {"opacity": "0.45" if stale else "1"}
