"""Filters: every subset ranked as it finishes, and the effect of the variables' order."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import param

from pdfe import plots
from pdfe.core.validation import MAX_VARIABLES
from pdfe.density.orders import OrderStudy
from pdfe_app.components import Chips, Note, controls, stack, toolbar
from pdfe_app.state import ESTIMATORS, Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.filters.order import OrderPage, study_orders
from pdfe_app.tabs.filters.ranking import Ranking, RankingPage, rank


class FiltersView(View):
    page: Any = param.Selector(objects={"Ranking": "ranking", "Variable order": "order"})
    filters = param.List(
        [], item_type=str, doc="Those to rank; empty for the bands and the sidebar's choice."
    )
    compare = param.Boolean(False)
    pinned = param.List([], item_type=str)

    recompute = ("page", "filters", "compare")
    keeps = ("page",)
    activity = "Comparing"

    def layout(self) -> Any:
        store = self.store
        # An analysis keeps its ranking, so choosing a row or leaving the tab loses no work.
        self._earlier = lru_cache(maxsize=4)(lambda analysis: analysis)
        store.param.watch(lambda _: self._earlier.cache_clear(), "catalogue")
        self.chips = Chips(css_classes=["fill"])
        controls.on_edit(self.chips, lambda chosen: setattr(self, "filters", chosen), "chosen")
        self.ranking, self.order = RankingPage(store, self.choose_row), OrderPage(store)
        self._pin = controls.button("Pin current", lambda: self._toggle_pin(self._current()))
        bar = [
            Note("Rank", "hint"),
            self.chips,
            controls.switch(self.param.compare, "Both estimators"),
            self._pin,
        ]
        self._parts: dict[str, list[Any]] = {
            "ranking": [*bar, self.ranking.board],
            "order": [self.order.board],
        }
        self._show_page(self.page)
        return stack(toolbar(controls.segments(self.param.page), *bar), self.ranking.board, self.order.board)

    def compute(self, setup: Setup) -> OrderStudy | Iterator[list[Ranking]]:
        if self.page == "order":
            return study_orders(setup)
        analysis = setup.analysis.replace(filters=self._filters(setup))
        rivals = [each for each in ESTIMATORS.values() if self.compare and each != analysis.estimator]
        analyses = [analysis, *(analysis.replace(estimator=rival) for rival in rivals)]
        return rank([self._earlier(each) for each in analyses])

    def draw(self) -> None:
        if isinstance(self.result, OrderStudy):
            self._show_page("order")
            self.order.draw(self.setup, self.result)
            return
        self._show_page("ranking")
        self.chips.display(self.result[0].analysis.filters, self.setup.catalogue.roles)
        current = self._current()
        self._pin.param.update(
            disabled=not current, label="Unpin current" if current in self.pinned else "Pin current"
        )
        self.ranking.draw(self.result, current, self.pinned)

    def script(self) -> str:
        if isinstance(self.result, OrderStudy):
            return self.order.script(self.setup)
        return self.ranking.script(self.setup, self.result)

    def choose_row(self, position: int, column: Any) -> None:
        own = self.result[0]
        if position >= len(own.ranked):
            return
        if column == "pin":
            self._toggle_pin(own.ranked[position].name)
        else:
            # Kept from now on, or a column that is no band would leave the ranking as it leaves the sidebar.
            with param.discard_events(self):
                self.filters = list(own.analysis.filters)
            self.store.choose(columns=list(own.ranked[position].filters))

    def _filters(self, setup: Setup) -> list[str]:
        roles = setup.catalogue.roles
        if self.filters and set(self.filters) <= set(roles.numeric):
            return self.filters
        return list(dict.fromkeys([*roles.bands, *setup.analysis.filters]))[:MAX_VARIABLES]

    def _show_page(self, page: str) -> None:
        for name, parts in self._parts.items():
            for part in parts:
                part.visible = name == page

    def _current(self) -> str:
        """The name of the subset that the sidebar has, if it is ranked."""
        chosen = set(self.setup.analysis.filters)
        return next((subset.name for subset in self.result[0].ranked if set(subset.filters) == chosen), "")

    def _toggle_pin(self, name: str) -> None:
        others = [other for other in self.pinned if other != name]
        self.pinned = others if name in self.pinned else [*others, name][2 - plots.MOST_CURVES :]
