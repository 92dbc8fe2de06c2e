"""A table with its name, its columns' roles, and the Python that reads it."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pandas as pd

import pdfe
from pdfe.errors import InputError
from pdfe.photometry.classes import MAX_CLASSES, first_target, one_spelling
from pdfe.photometry.corrections import EVERY_BAND, Corrections, checked, corrected
from pdfe.photometry.roles import Roles
from pdfe.regions.quantities import Quantities

_LEAST_VALUES = 5  # that a column needs for a fit


@dataclass(frozen=True, eq=False)
class Catalogue:
    """It is frozen, so a worker thread can read it in peace."""

    frame: pd.DataFrame
    name: str
    code: str  # the Python expression that gives `frame`
    roles: Roles
    class_columns: tuple[str, ...]  # those with few enough values to be classes
    table: str | None = None  # which of a file's tables it is
    simulated: bool = False
    _classes: dict[str, list[Any]] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str, code: str, **more: Any) -> "Catalogue":
        spread = frame.iloc[:: len(frame) // 5000 + 1]
        few = [str(column) for column, count in spread.nunique().items() if 0 < count <= MAX_CLASSES]
        return cls(frame, name, code, pdfe.guess_roles(frame), tuple(few), **more)

    @classmethod
    @cache  # the one catalogue that visitors share
    def sample(cls) -> "Catalogue":
        return cls.of(
            pdfe.sample_catalogue(), "Simulated SDSS sample", "pdfe.sample_catalogue()", simulated=True
        )

    @classmethod
    def sdss(cls) -> "Catalogue":
        return cls.of(pdfe.fetch_sdss(), "SDSS DR17", "pdfe.fetch_sdss()")

    @classmethod
    def read(cls, paths: list[Path], table: str | None = None, max_bytes: int | None = None) -> "Catalogue":
        """From files, of which only the names are remembered. Their order makes no difference."""
        paths = sorted(paths, key=lambda path: path.name)
        names = [path.name for path in paths]
        frame = pdfe.read_catalogue(paths if paths[1:] else paths[0], table=table, max_bytes=max_bytes)
        arguments = repr(names if names[1:] else names[0]) + (f", table={table!r}" if table else "")
        return cls.of(frame, ", ".join(names), f"pdfe.read_catalogue({arguments})", table=table)

    @cached_property
    def quantities(self) -> Quantities:
        return Quantities(self.frame, self.roles)

    @property
    def for_every_band(self) -> dict[str, Any]:
        """What the user said of all bands at once: a `zero_point`, or no `extinction`."""
        return checked(self.roles.corrections, None).get(EVERY_BAND, {})

    def with_corrections(self, corrections: Corrections) -> "Catalogue":
        if corrections == self.roles.corrections:
            return self
        return replace(self, roles=pdfe.guess_roles(self.frame, corrections))

    def corrected(self, column: str, **details: Any) -> "Catalogue":
        """With one more correction, such as `role="band"` or `errors="sigma_g"`."""
        return self.with_corrections(corrected(self.roles.corrections, column, **details))

    def classes(self, label: str | None) -> list[Any]:
        """The values of a class column, the commonest first."""
        if label is None:
            return []
        if label not in self._classes:
            self._classes[label] = one_spelling(self.frame[label]).value_counts().index[:MAX_CLASSES].tolist()
        return self._classes[label]

    def first_target(self, label: str | None) -> Any:
        return first_target(self.frame[label]) if self.classes(label) else None

    def first_columns(self) -> list[str]:
        """g and r, or else the first two bands, or else two columns that cannot give the class away."""
        roles = self.roles
        usual = [column for column in roles.bands if roles.photometry[column].name in ("g", "r")]
        leaking = {roles.redshift, roles.label, *roles.positions, *roles.errors.values()}
        harmless = [column for column in roles.numeric if column not in leaking]
        return list((usual if len(usual) == 2 else roles.bands or harmless)[:2])

    def require_numbers(self) -> None:
        """Refuse what no choice of columns could fit, such as the error text of a failed download."""
        if not any(self.frame[column].nunique() >= _LEAST_VALUES for column in self.roles.numeric):
            raise InputError(
                f"{self.name} cannot be fitted: none of its columns holds {_LEAST_VALUES} different numbers."
            )
