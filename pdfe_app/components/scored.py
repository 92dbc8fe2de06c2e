"""The catalogue to be scored: the current one, or a second one whose columns can be matched by hand."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import panel as pn

import pdfe
from pdfe.errors import InputError
from pdfe.photometry.counterparts import HOW_TO_NAME
from pdfe.photometry.matching import NO_COLUMN, match_catalogue
from pdfe_app.components import controls
from pdfe_app.components.layout import toolbar
from pdfe_app.components.upload import CatalogueUpload, ZeroPoint
from pdfe_app.state import Catalogue, Setup, Store


@dataclass(frozen=True)
class Scored:
    """A catalogue, and how to read it for a model. A worker thread may keep it."""

    catalogue: Catalogue
    is_training: bool = False
    filters: tuple[str, ...] | None = None  # its column for each of the model's, if chosen by hand

    def apply(self, function: Callable[..., Any], model: Any) -> Any:
        """Call a function such as `pdfe.score_catalogue`."""
        try:
            return function(model, self.catalogue.frame, **self._options)
        except InputError as error:
            raise InputError(
                str(error).replace(HOW_TO_NAME, "choose its columns in the menus above")
            ) from None

    def score(self, model: Any) -> pd.DataFrame:
        return self.apply(pdfe.score_catalogue, model)

    def code(self) -> str:
        """A line of Python that defines `objects`."""
        return f"objects = {'catalogue' if self.is_training else self.catalogue.code}\n"

    def arguments(self) -> str:
        """What follows the model in a script's call."""
        return ", ".join(["objects", *(f"{name}={value!r}" for name, value in self._options.items())])

    @property
    def _options(self) -> dict[str, Any]:
        options = {"filters": list(self.filters or ()), "roles": self.catalogue.roles.corrections}
        return {name: value for name, value in options.items() if value}


class ScoredChooser(pn.viewable.Viewer):
    """A toolbar. `changed` is called when `chosen` would give something else."""

    def __init__(self, store: Store, changed: Callable[[], object], *more: Any) -> None:
        super().__init__()
        self._changed = changed
        self._other: Catalogue | None = None
        self._by_hand: dict[str, str] = {}
        self._offered: tuple[Any, ...] = ()
        self.menus: dict[str, pn.widgets.Select] = {}
        self.upload = CatalogueUpload(store, "Score another catalogue", self.use, width=180)
        self.upload.tables.param.update(sizing_mode=None, width=180)
        self.upload.error.css_classes = ["fill"]
        self.zero_point = ZeroPoint(self._correct, width=130)
        self._back = controls.button("Score the current one", lambda: self.use(None), visible=False)
        self._parts = [
            self.upload.button,
            self._back,
            *more,
            self.upload.tables,
            self.zero_point.box,
            self.upload.error,
        ]
        self.bar = toolbar(*self._parts, line=38)

    def __panel__(self) -> pn.Row:
        return self.bar

    def use(self, catalogue: Catalogue | None) -> None:
        self._by_hand, self._back.visible = {}, catalogue is not None
        self._correct(catalogue)

    def chosen(self, setup: Setup) -> Scored:
        if self._other is None:
            return Scored(setup.catalogue, is_training=True)
        if not self._by_hand.keys() & set(setup.analysis.filters):
            return Scored(self._other)
        return Scored(
            self._other, filters=tuple(self._column(setup, name) for name in setup.analysis.filters)
        )

    def display(self, setup: Setup) -> None:
        """Show a menu for each of the model's columns, with the second catalogue's that stands for it."""
        if (offered := (setup.analysis.filters, self._other)) == self._offered:
            return
        self._offered, self.menus = offered, {}
        self.zero_point.display(self._other)
        if self._other is not None:
            options = {"(none)": NO_COLUMN} | {column: column for column in self._other.roles.numeric}
            for name in setup.analysis.filters:
                menu = self.menus[name] = controls.menu(f"{name} is in", 80, max_width=130)
                controls.display(menu, options, self._column(setup, name))
                controls.on_edit(menu, partial(self._match, name))
        self.bar.objects = [*self._parts, *self.menus.values()]

    def _column(self, setup: Setup, name: str) -> str:
        """The second catalogue's column for a filter: as chosen by hand, or else as the names suggest."""
        if name in self._by_hand or self._other is None:
            return self._by_hand.get(name, NO_COLUMN)
        alone = replace(setup.analysis.variables, columns=[name], errors=None)
        try:
            return match_catalogue(alone, self._other.frame, roles=self._other.roles).variables.columns[0]
        except InputError:
            return NO_COLUMN

    def _match(self, name: str, column: str) -> None:
        self._by_hand[name] = column
        self._changed()

    def _correct(self, catalogue: Catalogue | None) -> None:
        self._other = catalogue
        self._changed()
