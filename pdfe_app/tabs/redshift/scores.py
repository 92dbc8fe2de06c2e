"""What the saved model makes of a whole catalogue."""

from functools import partial

import numpy as np
import pandas as pd

from pdfe.analysis import Analysis
from pdfe.scoring.scorer import plural
from pdfe_app.components import ObjectTable
from pdfe_app.components.scored import Scored
from pdfe_app.state import Store


class Scores:
    """A `table` that is filled in the background, so that the plots need not wait for it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._request: tuple[Analysis, Scored] | None = None
        self.table = ObjectTable(store, "Scores", simulated=False, message="Scoring…")

    def draw(self, analysis: Analysis, scored: Scored) -> None:
        if (analysis, scored) != self._request:
            self._request = analysis, scored
            work, done = lambda: scored.score(analysis.conditional()), partial(self._receive, scored)
            self._store.runner.submit(self, "Scoring", work, done, self._fail, partial(self._fade, True))

    def script(self, scored: Scored) -> str:
        return f"""
model = analysis.conditional()
pdfe.save(model, "redshifts.pdfe")
{scored.code()}scored = pdfe.score_catalogue(model, {scored.arguments()})
print(*scored.attrs["summary"])
pdfe.write_table(scored, "scores.fits")
"""

    def _receive(self, scored: Scored, scores: pd.DataFrame) -> None:
        catalogue = scored.catalogue
        added = scores.columns[len(catalogue.frame.columns) :]
        shown = scores[list(dict.fromkeys([*catalogue.roles.ids, *added, *scores.columns]))]
        sentences = [
            f"{plural(len(scores), 'row')} of {catalogue.name}.",
            *scores.attrs["summary"],
            *(["These rows helped to fit the model."] if scored.is_training else []),
        ]
        self.table.simulated = catalogue.simulated
        positions = np.arange(len(scores)) if scored.is_training else None
        self.table.show_rows(shown, " ".join(sentences), positions, export=scores)
        self._fade(False)

    def _fail(self, problem: str) -> None:
        self._request = None  # the next redraw tries again
        self.table.show(problem, "")
        self._fade(False)

    def _fade(self, stale: bool) -> None:
        self.table.styles = self.table.styles | {"opacity": "0.45" if stale else "1"}
