"""Filters: every subset ranked as it finishes, and the effect of the variables' order."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import param

import pdfe
from pdfe import plots
from pdfe.classification.ranking import RankedSubset
from pdfe.core.subsets import MAX_EXHAUSTIVE, count_subsets
from pdfe.core.validation import MAX_VARIABLES
from pdfe.density.orders import MAX_ROWS, OrderStudy
from pdfe_app.components import Chips, Figure, Note, Table, board, controls, stack, toolbar
from pdfe_app.state import Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.filters.work import (
    MOST_ROWS,
    TITLES,
    Memory,
    Rankings,
    default_name,
    orders_script,
    rank,
    ranking_script,
    study_orders,
)

_SHORT = {"adaptive": "adaptive", "paper": "paper's"}
_MEASURES = {"accuracy": "accuracy", "precision": "precision", "recall": "recall", "f1": "F1"}
_SPECS = dict.fromkeys(_MEASURES.values(), ".3f") | dict.fromkeys(["AUC", "±", *_SHORT.values()], ".4f")


class FiltersView(View):
    page: Any = param.Selector(objects={"Ranking": "ranking", "Variable order": "order"})
    filters = param.List(
        [], item_type=str, doc="Those to rank; empty for the bands and the sidebar's choice."
    )
    compare = param.Boolean(False)
    pinned = param.List([], item_type=str)

    recompute = ("page", "filters", "compare")
    activity = "Comparing"

    def layout(self) -> Any:
        store = self.store
        self._memory = Memory()
        store.param.watch(lambda _: self._memory.clear(), "catalogue")
        self._chips = Chips(css_classes=["fill"])
        controls.on_edit(self._chips, lambda chosen: setattr(self, "filters", chosen), "chosen")
        self._table = Table(store, "Ranking", specs=_SPECS, on_click=self._on_click, span=(1, 2))
        self._roc = Figure(store, "ROC curves", key="subset-rocs", span=(2, 1))
        self._sizes = Figure(store, "By size", key="sizes")
        self._gains = Figure(store, "Gains", key="gains")
        self._orders = Figure(store, "Variable order", key="orders", span=(2, 2))
        specs = {"log density": ".4f", "scatter": ".4f"}
        self._order_table = Table(store, "Orders", "The best order first.", specs=specs, span=(1, 2))
        self._pin = controls.button("Pin current", lambda: self._toggle_pin(self._current()))
        bar = [
            Note("Rank", kind="hint"),
            self._chips,
            controls.switch(self.param.compare, "Both estimators"),
            self._pin,
        ]
        self._parts: dict[str, list[Any]] = {
            "ranking": [*bar, self._table, self._roc, self._sizes, self._gains],
            "order": [self._order_table, self._orders],
        }
        self._show_page(self.page)
        cards = [self._table, self._order_table, self._orders, self._roc, self._sizes, self._gains]
        return stack(
            toolbar(controls.segments(self.param.page), *bar), board(*cards, columns="21fr 10fr 10fr")
        )

    def compute(self, setup: Setup) -> OrderStudy | Iterator[Rankings]:
        if self.page == "ranking":
            return rank(setup, self._filters(setup), self.compare, self._memory)
        return study_orders(setup)

    def draw(self) -> None:
        if isinstance(self.result, OrderStudy):
            self._draw_orders(self.result)
        else:
            self._draw_ranking(self.result)

    def script(self) -> str:
        if isinstance(self.result, OrderStudy):
            return orders_script(self.setup)
        return ranking_script(self.setup, self.result, [row.name for row in self._overlaid()])

    def _filters(self, setup: Setup) -> list[str]:
        roles = setup.catalogue.roles
        if self.filters and set(self.filters) <= set(roles.numeric):
            return self.filters
        return list(dict.fromkeys([*roles.bands, *setup.columns]))[:MAX_VARIABLES]

    def _show_page(self, page: str) -> None:
        for name, parts in self._parts.items():
            for part in parts:
                part.visible = name == page

    def _draw_ranking(self, result: Rankings) -> None:
        self._show_page("ranking")
        roles = self.setup.catalogue.roles
        with controls.quiet(self._chips):
            others = [column for column in roles.numeric if column not in roles.bands]
            self._chips.param.update(chosen=result.filters, bands=list(roles.bands), others=others)
        current, rival = self._current(), next(iter([*result.by_estimator][1:]), None)
        self._pin.param.update(
            disabled=not current, label="Unpin current" if current in self.pinned else "Pin current"
        )
        self._draw_table(result, rival)
        rivals = (result.by_estimator[rival], TITLES[rival]) if rival else ()
        caption = "The first row, the current choice and the pinned rows. Dots mark their thresholds."
        self._roc.show(
            plots.subset_rocs.chart(self._rows(), [row.name for row in self._overlaid()], *rivals), caption
        )
        titled = {TITLES[estimator]: rows for estimator, rows in result.by_estimator.items()}
        self._sizes.show(plots.subset_sizes.chart(titled), "The line joins the top subset of each size.")
        paired = len(self._rows()) > len(result.filters)
        gains = plots.filter_gains.chart(self._rows()) if paired else "No pair is ranked yet."
        self._gains.show(gains, "What each filter adds when it comes last, with its 95% interval.")

    def _draw_table(self, result: Rankings, rival: str | None) -> None:
        table = pdfe.ranking_table(self._rows())
        if rival:
            aucs = {row.name: row.auc for row in result.by_estimator[rival]}
            table[f"auc_{rival}"] = table["filters"].map(aucs)
        shown = pd.DataFrame(
            {
                "pin": ["★" if name in self.pinned else "☆" for name in table["filters"]],
                "filters": table["filters"] + np.where(table["ties_best"] & (table["rank"] > 1), " ≈", ""),
                "AUC": table["auc"],
                "±": (table["auc_high"] - table["auc_low"]) / 2,
                **({_SHORT[rival]: table[f"auc_{rival}"]} if rival else {}),
                **{title: table[name] for name, title in _MEASURES.items()},
            }
        )
        greedy = " Each size extends the best of the last." * (len(result.filters) > MAX_EXHAUSTIVE)
        thinned = f" {MOST_ROWS:,} of {result.n_rows:,} rows are used." * (result.n_rows > MOST_ROWS)
        caption = (
            "Ordered on training rows and measured on test rows, so the winner is not flattered. "
            "± is the 95% interval; ≈ is level with the first. Click a row to use it, or its star to pin it."
            f"{greedy}{thinned}"
        )
        done, total = len(table), count_subsets(len(result.filters))
        self._table.title = (
            f"Ranking of {done} of {total} subsets" if done < total else f"Ranking of {total} subsets"
        )
        self._table.show(
            shown, caption, table.index[table["filters"] == self._current()].tolist(), export=table
        )

    def _draw_orders(self, study: OrderStudy) -> None:
        self._show_page("order")
        caption = (
            f"Further right is better. Orders differ by {study.between_orders:.3f} and resamples by "
            f"{study.between_samples:.3f} (standard deviations), with the sidebar's variables and at most "
            f"{MAX_ROWS:,} rows. An order runs from the marginal to the most conditioned variable."
        )
        self._orders.show(plots.orders.chart(study, default_name(self.setup)), caption)
        table = study.table()
        self._order_table.show(table.rename(columns={"log_density": "log density"}), export=table)

    def _rows(self) -> list[RankedSubset]:
        """The sidebar's estimator's rows, in the order of the table."""
        return sorted(next(iter(self.result.by_estimator.values())), key=lambda row: -row.selection_auc)

    def _current(self) -> str:
        return next((row.name for row in self._rows() if set(row.filters) == set(self.setup.columns)), "")

    def _overlaid(self) -> list[RankedSubset]:
        rows = {row.name: row for row in self._rows()}
        wanted = dict.fromkeys([next(iter(rows)), *self.pinned, self._current()])
        return [rows[name] for name in wanted if name in rows]

    def _toggle_pin(self, name: str) -> None:
        others = [other for other in self.pinned if other != name]
        self.pinned = others if name in self.pinned else [*others, name][2 - plots.MOST_CURVES :]

    def _on_click(self, position: int, column: str | None) -> None:
        row = self._rows()[position]
        if column == "pin":
            self._toggle_pin(row.name)
        else:
            # Kept from now on, or a column that is no band would leave the ranking as it leaves the sidebar.
            with param.discard_events(self):
                self.filters = self.result.filters
            self.store.choose(columns=list(row.filters))
