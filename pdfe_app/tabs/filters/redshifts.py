"""The Filters tab's second page: the subsets of the filters, by the redshifts that they give."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pdfe import plots
from pdfe.conditional.ranking import predictor_table
from pdfe_app.components import Figure, Table, board
from pdfe_app.components.figure import figures_code
from pdfe_app.state import Setup, Store
from pdfe_app.tabs.filters.progress import Ranking

_SPECS = {"CDE loss": ".3f", "±": ".3f", "σ NMAD": ".4f", "outliers": ".1%", "bias": ".4f", "in 68%": ".1%"}
_COLUMNS = {"σ NMAD": "sigma_nmad", "outliers": "outliers", "bias": "bias", "in 68%": "coverage68"}
_FIGURES = {
    "cde_loss": ("CDE loss", "How far each whole p(z) is from the truth. The line joins the top subsets."),
    "sigma_nmad": ("Scatter", "σ NMAD of the best values."),
    "outliers": ("Outliers", "The share that is far off."),
}


class RedshiftPage:
    def __init__(self, store: Store, on_click: Callable[[int, Any], None]) -> None:
        self.table = Table(
            store, "Ranking", key="redshift-ranking", specs=_SPECS, on_click=on_click, span=(1, 2)
        )
        self.figures = {
            measure: Figure(
                store, *texts, key=f"sizes-{measure}", span=(2 if measure == "cde_loss" else 1, 1)
            )
            for measure, texts in _FIGURES.items()
        }
        self.board = board(self.table, *self.figures.values(), columns="24fr 10fr 10fr")

    def draw(self, ranking: Ranking, current: str) -> None:
        table = predictor_table(ranking.subsets)
        shown = {
            "filters": table["filters"] + np.where(table["ties_best"] & (table["rank"] > 1), " ≈", ""),
            "CDE loss": table["cde_loss"],
            "±": table["cde_error"],
        }
        shown |= {title: table[name] for title, name in _COLUMNS.items()}
        evaluation: Any = ranking.analysis.evaluation()
        caption = ranking.caption(
            f"On {table['rows'][0]:,} {evaluation.rows_are}, from one model that is "
            "shown only these filters. Lower is better. ± is the standard error; ≈ is level with the first. "
            "Click a row to use it."
        )
        self.table.title = ranking.title
        self.table.show(pd.DataFrame(shown), caption, table.index[table["filters"] == current], export=table)
        for measure, figure in self.figures.items():
            figure.show(plots.predictor_sizes.chart(ranking.subsets, measure))

    def script(self, setup: Setup, ranking: Ranking) -> str:
        return f"""{setup.prelude("from pdfe import plots", analysis=ranking.analysis)}
print(analysis.ranking().to_string(index=False, float_format="%.4f"))
ranked = list(analysis.ranked_subsets())
{figures_code(self.figures.values(), ranked=ranking.subsets)}"""
