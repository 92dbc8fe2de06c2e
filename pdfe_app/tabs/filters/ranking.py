"""The Filters tab's first page: the subsets of the filters, by how well they pick out the target."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import pdfe
from pdfe import plots
from pdfe_app.components import Figure, Table, board
from pdfe_app.state import ESTIMATORS, Setup, Store
from pdfe_app.tabs.filters.progress import Ranking

_TITLES = {estimator: title for title, estimator in ESTIMATORS.items()}
_SHORT = {"adaptive": "adaptive", "paper": "paper's"}
_MEASURES = {"accuracy": "accuracy", "precision": "precision", "recall": "recall", "f1": "F1"}
_AUCS = ("training AUC", "test AUC", "±", *_SHORT.values())
_SPECS = dict.fromkeys(_MEASURES.values(), ".3f") | dict.fromkeys(_AUCS, ".4f")
_CAPTION = (
    "Sorted by the AUC on held-out training rows and measured on test rows, so the winner is not flattered. "
    "± is the 95% interval; ≈ is level with the first. Click a row to use it, or its star to pin it."
)


class RankingPage:
    """It draws the sidebar's estimator's ranking, and perhaps a rival's."""

    def __init__(self, store: Store, on_click: Callable[[int, Any], None]) -> None:
        self.table = Table(store, "Ranking", specs=_SPECS, on_click=on_click, span=(1, 2))
        self.rocs = Figure(
            store,
            "ROC curves",
            "The first row, the current choice and the pinned rows. Dots mark their thresholds.",
            key="subset-rocs",
            span=(2, 1),
        )
        self.sizes = Figure(store, "By size", "The line joins the top subset of each size.", key="sizes")
        caption = "What each filter adds when it comes last, with its 95% interval."
        self.gains = Figure(store, "Gains", caption, key="gains")
        self.board = board(self.table, self.rocs, self.sizes, self.gains, columns="24fr 10fr 10fr")
        self._overlaid: list[str] = []

    def draw(self, rankings: list[Ranking], current: str, pinned: list[str]) -> None:
        own, *rivals = rankings
        names = [subset.name for subset in own.ranked]
        self._overlaid = [name for name in dict.fromkeys([names[0], *pinned, current]) if name in names]
        self._draw_table(rankings, current, pinned)
        rival = (rivals[0].ranked, _estimator(rivals[0])) if rivals else ()
        self.rocs.show(plots.subset_rocs.chart(own.ranked, self._overlaid, *rival))
        self.sizes.show(
            plots.subset_sizes.chart({_estimator(ranking): ranking.subsets for ranking in rankings})
        )
        has_pair = any(len(subset.filters) > 1 for subset in own.ranked)
        self.gains.show(plots.filter_gains.chart(own.ranked) if has_pair else "No pair is ranked yet.")

    def script(self, setup: Setup, rankings: list[Ranking]) -> str:
        own, *rivals = rankings
        lines = [setup.prelude("from pdfe import plots", analysis=own.analysis), _print("ranked", "analysis")]
        rocs, sizes = f"ranked, {self._overlaid!r}", "ranked"
        for rival in rivals:
            lines.append(_print("rivals", f"analysis.replace(estimator={rival.analysis.estimator!r})"))
            rocs, sizes = (
                f"{rocs}, rivals, {_estimator(rival)!r}",
                f"{{{_estimator(own)!r}: ranked, {_estimator(rival)!r}: rivals}}",
            )
        figures = [
            self.rocs.code(f"plots.subset_rocs({rocs})"),
            self.sizes.code(f"plots.subset_sizes({sizes})"),
            self.gains.code("plots.filter_gains(ranked)"),
        ]
        return "\n".join([*lines, "".join(figures)])

    def _draw_table(self, rankings: list[Ranking], current: str, pinned: list[str]) -> None:
        own, *rivals = rankings
        table = pdfe.ranking_table(own.subsets)
        shown = {
            "pin": ["★" if name in pinned else "☆" for name in table["filters"]],
            "filters": table["filters"] + np.where(table["ties_best"] & (table["rank"] > 1), " ≈", ""),
            "training AUC": table["selection_auc"],
            "test AUC": table["auc"],
            "±": (table["auc_high"] - table["auc_low"]) / 2,
        }
        for rival in rivals:
            estimator, aucs = rival.analysis.estimator, {subset.name: subset.auc for subset in rival.ranked}
            shown[_SHORT[estimator]] = table[f"auc_{estimator}"] = table["filters"].map(aucs)
        shown |= {title: table[name] for name, title in _MEASURES.items()}
        if "reason" in table:
            shown["not ranked because"] = table["reason"]
        self.table.title, caption = own.title, own.caption(_CAPTION)
        self.table.show(pd.DataFrame(shown), caption, table.index[table["filters"] == current], export=table)


def _estimator(ranking: Ranking) -> str:
    return _TITLES[ranking.analysis.estimator]


def _print(name: str, analysis: str) -> str:
    return f"""{name} = list({analysis}.ranked_subsets())
print(pdfe.ranking_table({name}).to_string(index=False, float_format="%.4f"))
"""
