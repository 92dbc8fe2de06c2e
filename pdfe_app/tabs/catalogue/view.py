"""Catalogue: the table, what each column was taken for, and the rows that were left out."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pdfe.errors import InputError
from pdfe.photometry.corrections import EVERY_BAND
from pdfe.photometry.markers import without_markers
from pdfe.photometry.selection import Selection
from pdfe_app.components import ObjectTable, Table, board, controls
from pdfe_app.state import Setup
from pdfe_app.tabs.base import View

_OF_NUMBERS = ("band", "flux", "errors", "redshift")
_OF_VARIABLES = ("band", "flux", "other")


class Result(NamedTuple):
    rows: pd.DataFrame  # without the numbers that mark a missing value
    columns: pd.DataFrame
    selection: Selection | str  # or why there is none


class CatalogueView(View):
    activity = "Counting rows"

    def layout(self) -> Any:
        store = self.store
        self.column, self.role = controls.menu("Column", 160), controls.menu("Taken for", 110)
        self.owner = controls.menu("Errors of", 160)
        controls.on_edit(self.column, lambda _: self.redraw())
        controls.on_edit(self.role, self._correct)
        controls.on_edit(self.owner, lambda owner: self._correct("errors", owner))
        self.extinction = controls.free_switch("Remove extinction", self._remove_extinction)
        self.rows = ObjectTable(store, "Rows", key="catalogue", span=(2, 1))
        self.columns = Table(
            store,
            "Columns",
            "What each column was taken for. Click one to correct the guess.",
            specs={"missing": ",", "lowest": ".4g", "highest": ".4g"},
            controls=[self.column, self.role, self.owner, self.extinction],
            on_click=lambda row, _: setattr(self.column, "value", self.result.columns["column"][row]),
        )
        self.left_out = Table(store, "Rows left out", specs={"rows": ",", "share": ".2%"})
        return board(self.columns, self.left_out, self.rows, columns="3fr 2fr")

    def compute(self, setup: Setup) -> Result:
        roles = setup.catalogue.roles
        frame = without_markers(setup.catalogue.frame, roles)
        numbers = frame[list(roles.numeric)]
        columns = pd.DataFrame(
            {
                "column": frame.columns,
                "taken for": [_description(setup, column) for column in frame.columns],
                "type": [str(kind) for kind in frame.dtypes],
                "missing": frame.isna().sum().to_numpy(),
                "lowest": numbers.min().reindex(frame.columns).to_numpy(float, na_value=np.nan),
                "highest": numbers.max().reindex(frame.columns).to_numpy(float, na_value=np.nan),
            }
        )
        try:
            return Result(frame, columns, setup.analysis.selection())
        except InputError as error:  # this tab is where the user finds out why
            return Result(frame, columns, str(error))

    def draw(self) -> None:
        (frame, columns, selection), catalogue = self.result, self.setup.catalogue
        names = list(frame.columns)
        column = self.column.value if self.column.value in names else names[0]
        self._draw_menus(column)
        self.columns.show(columns, marked=[names.index(column)])
        caption = (
            f"{catalogue.name}. A blank is a missing value. Click a heading to sort, or a row to select it."
        )
        self.rows.show_rows(frame, caption, np.arange(len(frame)))
        if isinstance(selection, str):
            self.left_out.show(selection, "")
        elif not selection.left_out:
            self.left_out.show(f"None: all {len(frame):,} rows are used.", "")
        else:
            causes = pd.DataFrame(selection.left_out.items(), columns=["cause", "rows"])
            caption = f"{len(selection.X):,} of {len(frame):,} rows are used. The rest count once each."
            self.left_out.show(causes.assign(share=causes["rows"] / len(frame)), caption)

    def script(self) -> str:
        return f"""{self.setup.prelude()}
print(catalogue)
print(analysis.roles)
selection = analysis.selection()
print(f"{{len(selection.X):,}} of {{len(catalogue):,}} rows are used. Left out: {{selection.left_out}}")
"""

    def _draw_menus(self, column: str) -> None:
        catalogue, role = self.setup.catalogue, _role(self.setup, column)
        possible = [
            *(_OF_NUMBERS if pd.api.types.is_numeric_dtype(catalogue.frame[column]) else ()),
            *(["class"] if column in catalogue.class_columns else []),
            *("id", "position", "other", role),
        ]
        controls.display(self.column, list(catalogue.frame.columns), column)
        controls.display(self.role, list(dict.fromkeys(possible)), role)
        owners = {"(none)": None} | {owner: owner for owner in self._owners(column)}
        controls.display(self.owner, owners, _owner(self.setup, column))
        self.owner.visible = role == "errors"
        removes = "extinction" not in catalogue.for_every_band
        with controls.quiet(self.extinction):
            self.extinction.param.update(
                value=removes, visible=bool(catalogue.roles.extinctions) or not removes
            )

    def _remove_extinction(self, removes: bool) -> None:
        catalogue = self.store.catalogue
        details = {name: value for name, value in catalogue.for_every_band.items() if name != "extinction"}
        corrections = {
            **catalogue.roles.corrections,
            EVERY_BAND: details if removes else details | {"extinction": None},
        }
        self.store.choose(catalogue=catalogue.with_corrections(corrections))

    def _owners(self, column: str) -> list[str]:
        """The columns whose errors `column` may hold, the bands first."""
        roles = self.setup.catalogue.roles
        return [other for other in dict.fromkeys([*roles.bands, *roles.numeric]) if other != column]

    def _correct(self, role: str, owner: str | None = None) -> None:
        store, column, roles = self.store, self.column.value, self.setup.catalogue.roles
        catalogue, choices = store.catalogue.corrected(column, role=role), dict[str, Any]()
        if role == "errors":
            if old := _owner(self.setup, column):
                catalogue = catalogue.corrected(old, errors=None)
            else:  # a band that has none yet is the likeliest
                owner = owner or next((b for b in roles.bands if b not in (column, *roles.errors)), None)
            catalogue = catalogue.corrected(owner, errors=column) if owner else catalogue
        if role == "class":
            choices = {"label": column, "target": catalogue.first_target(column)}
        elif store.label == column:
            choices = {"label": None, "target": None}
        if role not in _OF_VARIABLES:
            choices["columns"] = [other for other in store.columns if other != column]
        store.choose(catalogue=catalogue, **choices)


def _role(setup: Setup, column: str) -> str:
    """Only the sidebar's class column counts as one."""
    role = setup.catalogue.roles.role_of(column)
    if column == setup.analysis.label:
        return "class"
    return "other" if role == "class" else role


def _owner(setup: Setup, column: str) -> str | None:
    return next((owner for owner, errors in setup.catalogue.roles.errors.items() if errors == column), None)


def _description(setup: Setup, column: str) -> str:
    role, roles = _role(setup, column), setup.catalogue.roles
    if role == "errors" and (owner := _owner(setup, column)):
        return f"errors of {owner}"
    if role == "flux":
        zero_point = roles.fluxes[column]
        return "flux, zero point unknown" if zero_point is None else f"flux, zero point {zero_point:.4g}"
    dimmed = [band for band, extinction in roles.extinctions.items() if extinction == column]
    return f"extinction of {dimmed[0]}" if dimmed else role
