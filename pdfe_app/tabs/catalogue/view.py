"""Catalogue: the table, what each column was taken for, and the rows that were left out."""

from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from pdfe.errors import InputError
from pdfe.photometry.roles import Roles
from pdfe.photometry.selection import Selection
from pdfe_app.components import Table, board, controls
from pdfe_app.script import prelude
from pdfe_app.state import Setup
from pdfe_app.state.store import first_target
from pdfe_app.tabs.base import View

_BAND, _ERRORS, _CLASS, _REDSHIFT, _ID, _POSITION, _OTHER = ROLES = (
    "band",
    "errors",
    "class",
    "redshift",
    "id",
    "position",
    "other",
)


class Result(NamedTuple):
    columns: pd.DataFrame
    selection: Selection | str  # or why there is none


class CatalogueView(View):
    activity = "Counting rows"

    def layout(self) -> Any:
        store = self.store
        self._column, self._role, self._owner = (
            controls.menu(label, width=width)
            for label, width in {"Column": 160, "Taken for": 110, "Errors of": 160}.items()
        )
        controls.on_edit(self._column, lambda _: self.redraw())
        controls.on_edit(self._role, self._correct)
        controls.on_edit(self._owner, lambda _: self._correct(_ERRORS))
        self._rows = Table(store, "Rows", key="catalogue", span=(2, 1))
        self._columns = Table(
            store,
            "Columns",
            "What each column was taken for. Click one to correct the guess.",
            specs={"missing": ",", "lowest": ".5g", "highest": ".5g"},
            controls=[self._column, self._role, self._owner],
            on_click=lambda row, _: setattr(self._column, "value", self.result.columns["column"][row]),
        )
        self._left_out = Table(store, "Rows left out", specs={"rows": ",", "share": ".2%"})
        return board(self._columns, self._left_out, self._rows, columns="3fr 2fr")

    def compute(self, setup: Setup) -> Result:
        frame, roles = setup.catalogue.frame, setup.catalogue.roles
        numbers = frame[list(roles.numeric)]
        described = [_role(roles, setup.label, column) for column in frame.columns]
        columns = pd.DataFrame(
            {
                "column": frame.columns,
                "taken for": [f"errors of {owner}" if owner else role for role, owner in described],
                "type": [str(kind) for kind in frame.dtypes],
                "missing": frame.isna().sum().to_numpy(),
                "lowest": numbers.min().reindex(frame.columns).to_numpy(float, na_value=float("nan")),
                "highest": numbers.max().reindex(frame.columns).to_numpy(float, na_value=float("nan")),
            }
        )
        try:
            return Result(columns, setup.selection())
        except InputError as error:  # this tab is where the user finds out why
            return Result(columns, str(error))

    def draw(self) -> None:
        (columns, selection), catalogue = self.result, self.setup.catalogue
        frame, names = catalogue.frame, list(catalogue.frame.columns)
        column = self._column.value if self._column.value in names else names[0]
        role, owner = _role(catalogue.roles, self.setup.label, column)
        owners = self._owners(column)
        numeric = pd.api.types.is_numeric_dtype(frame[column])
        possible = {_BAND: numeric, _ERRORS: numeric and owners, _REDSHIFT: numeric}
        possible[_CLASS] = column in catalogue.class_columns
        controls.display(self._column, names, column)
        controls.display(
            self._role, [each for each in ROLES if each == role or possible.get(each, True)], role
        )
        controls.display(
            self._owner, [owner, *(o for o in owners if o != owner)] if owner else [""], owner or ""
        )
        self._owner.visible = role == _ERRORS
        self._columns.show(columns, marked=[names.index(column)])
        self._rows.show(
            frame, f"{catalogue.name}, as it was read. A blank is a missing value. Click a heading to sort."
        )
        if isinstance(selection, str):
            self._left_out.show(selection, "")
        elif not selection.left_out:
            self._left_out.show(f"None: all {len(frame):,} rows are used.", "")
        else:
            causes = pd.DataFrame(selection.left_out.items(), columns=["cause", "rows"])
            caption = f"{len(selection.X):,} of {len(frame):,} rows are used. The rest count once each."
            self._left_out.show(causes.assign(share=causes["rows"] / len(frame)), caption)

    def script(self) -> str:
        return f"""{prelude(self.setup)}
print(catalogue)
print(pdfe.guess_roles(catalogue))
print(f"{{len(selection.X):,}} of {{len(catalogue):,}} rows are used. Left out: {{selection.left_out}}")
"""

    def _owners(self, column: str) -> list[str]:
        """The columns whose errors `column` may hold: bands that have none yet come first."""
        roles = self.store.catalogue.roles
        others = [other for other in dict.fromkeys([*roles.bands, *roles.numeric]) if other != column]
        return sorted(others, key=lambda other: (other not in roles.bands, other in roles.errors))

    def _correct(self, role: str) -> None:
        store, column = self.store, self._column.value
        owner = (self._owner.value or self._owners(column)[0]) if role == _ERRORS else None
        roles = corrected(store.catalogue.roles, column, role, owner)
        choices: dict[str, Any] = {}
        if role == _CLASS:
            choices = {"label": column, "target": first_target(store.catalogue, column)}
        elif store.label == column:
            choices = {"label": None, "target": None}
        if role not in (_BAND, _OTHER):
            choices["columns"] = [other for other in store.columns if other != column]
        store.choose(catalogue=replace(store.catalogue, roles=roles), **choices)


def _role(roles: Roles, label: str | None, column: str) -> tuple[str, str | None]:
    """The column's role, and for errors the column that they belong to."""
    owner = next((owner for owner, errors in roles.errors.items() if errors == column), None)
    tests = {
        _CLASS: column == label,
        _BAND: column in roles.bands,
        _ERRORS: owner is not None,
        _REDSHIFT: column == roles.redshift,
        _ID: column in roles.ids,
        _POSITION: column in roles.positions,
    }
    role = next((role for role, applies in tests.items() if applies), _OTHER)
    return role, owner if role == _ERRORS else None


def corrected(roles: Roles, column: str, role: str, owner: str | None = None) -> Roles:
    """`roles` once `column` has `role` and no other."""

    def among(columns: tuple[str, ...], belongs: bool) -> tuple[str, ...]:
        return (
            tuple(dict.fromkeys([*columns, column])) if belongs else tuple(c for c in columns if c != column)
        )

    errors = {band: errors for band, errors in roles.errors.items() if errors != column}
    is_number = role in (_BAND, _ERRORS, _REDSHIFT) or (column in roles.numeric and role != _ID)
    return replace(
        roles,
        bands=among(roles.bands, role == _BAND),
        errors=errors | ({owner: column} if owner else {}),
        redshift=column if role == _REDSHIFT else None if roles.redshift == column else roles.redshift,
        ids=among(roles.ids, role == _ID),
        positions=among(roles.positions, role == _POSITION),
        numeric=among(roles.numeric, is_number),
    )
