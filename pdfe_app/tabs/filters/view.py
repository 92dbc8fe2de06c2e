"""Filters: every subset ranked, by class or by redshift, and the effect of the variables' order."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import param

from pdfe import plots
from pdfe.core.validation import MAX_VARIABLES
from pdfe.density.orders import OrderStudy
from pdfe.errors import InputError
from pdfe_app.components import Chips, Note, Pages, controls, stack, toolbar
from pdfe_app.state import ESTIMATORS, Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.filters.order import OrderPage, study_orders
from pdfe_app.tabs.filters.progress import Ranking, rank
from pdfe_app.tabs.filters.ranking import RankingPage
from pdfe_app.tabs.filters.redshifts import RedshiftPage


class FiltersView(View):
    page: Any = param.Selector(
        objects={"By class": "ranking", "By redshift": "redshift", "Variable order": "order"}
    )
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
        self.ranking, self.redshifts = (
            RankingPage(store, self.choose_row),
            RedshiftPage(store, self.choose_row),
        )
        self.order = OrderPage(store)
        self._pin = controls.button("Pin current", lambda: self._toggle_pin(self._current()))
        self._for_rankings = [Note("Rank", "hint"), self.chips]
        self._for_classes = [controls.switch(self.param.compare, "Both estimators"), self._pin]
        boards = {"ranking": self.ranking.board, "redshift": self.redshifts.board, "order": self.order.board}
        self._pages = Pages(boards, self.page)
        self._show_page(self.page)
        bar = toolbar(controls.segments(self.param.page), *self._for_rankings, *self._for_classes)
        return stack(bar, self._pages.panel)

    def compute(self, setup: Setup) -> OrderStudy | Iterator[list[Ranking]]:
        if self.page == "order":
            return study_orders(setup)
        analyses = [setup.analysis.replace(filters=self._filters(setup))]
        if self.page == "redshift":
            if (redshift := setup.catalogue.roles.redshift) is None:
                raise InputError("No redshift column was found. You can name one under Catalogue.")
            analyses = [analyses[0].replace(predict=redshift)]
        elif self.compare:
            rivals = set(ESTIMATORS.values()) - {setup.analysis.estimator}
            analyses += [analyses[0].replace(estimator=rival) for rival in rivals]
        return rank([self._earlier(each) for each in analyses])

    def draw(self) -> None:
        self._show_page(page := self._page_of_result)
        if page == "order":
            self.order.draw(self.setup, self.result)
            return
        self.chips.display(self.result[0].analysis.filters, self.setup.catalogue.roles)
        current = self._current()
        if page == "redshift":
            self.redshifts.draw(self.result[0], current)
        else:
            label = "Unpin current" if current in self.pinned else "Pin current"
            self._pin.param.update(disabled=not current, label=label)
            self.ranking.draw(self.result, current, self.pinned)

    def script(self) -> str:
        if self._page_of_result == "order":
            return self.order.script(self.setup)
        if self._page_of_result == "redshift":
            return self.redshifts.script(self.setup, self.result[0])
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

    @property
    def _page_of_result(self) -> str:
        """`page` may have moved on, while its result is on its way."""
        if isinstance(self.result, OrderStudy):
            return "order"
        return "redshift" if self.result[0].analysis.predict else "ranking"

    def _show_page(self, page: str) -> None:
        self._pages.show(page)
        for part in self._for_rankings:
            part.visible = page != "order"
        for part in self._for_classes:
            part.visible = page == "ranking"

    def _current(self) -> str:
        """The name of the subset that the sidebar has, if it is ranked."""
        chosen = set(self.setup.analysis.filters)
        return next((subset.name for subset in self.result[0].ranked if set(subset.filters) == chosen), "")

    def _toggle_pin(self, name: str) -> None:
        others = [other for other in self.pinned if other != name]
        self.pinned = others if name in self.pinned else [*others, name][2 - plots.MOST_CURVES :]
