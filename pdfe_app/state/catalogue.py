"""A table with its name, its columns' roles, and the Python that reads it."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

import pandas as pd

import pdfe
from pdfe.photometry.classes import MAX_CLASSES, one_spelling
from pdfe.photometry.roles import Roles

SAMPLE_NAME = "Simulated SDSS sample"


@dataclass(frozen=True, eq=False)
class Catalogue:
    frame: pd.DataFrame
    name: str
    roles: Roles
    origin: Literal["sample", "sdss", "file"]
    code: str  # the Python expression that gives `frame`
    class_columns: tuple[str, ...]  # those with few enough values to be classes
    _classes: dict[str, list[Any]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str, origin: Any, code: str) -> "Catalogue":
        spread = frame.iloc[:: len(frame) // 5000 + 1]
        few = [str(column) for column, count in spread.nunique().items() if 0 < count <= MAX_CLASSES]
        return cls(frame, name, pdfe.guess_roles(frame), origin, code, tuple(few))

    @classmethod
    @cache  # the one catalogue that visitors share
    def sample(cls) -> "Catalogue":
        return cls.of(pdfe.sample_catalogue(), SAMPLE_NAME, "sample", "pdfe.sample_catalogue()")

    @classmethod
    def read(cls, paths: list[Path], table: str | None = None, max_bytes: int | None = None) -> "Catalogue":
        """From files, of which only the names are remembered."""
        names = [path.name for path in paths]
        frame = pdfe.read_catalogue(paths if paths[1:] else paths[0], table=table, max_bytes=max_bytes)
        arguments = repr(names if names[1:] else names[0]) + (f", table={table!r}" if table else "")
        return cls.of(frame, ", ".join(names), "file", f"pdfe.read_catalogue({arguments})")

    @property
    def simulated(self) -> bool:
        return self.origin == "sample"

    def classes(self, label: str | None) -> list[Any]:
        """The values of a class column, the commonest first."""
        if label is None:
            return []
        if label not in self._classes:
            self._classes[label] = one_spelling(self.frame[label]).value_counts().index[:MAX_CLASSES].tolist()
        return self._classes[label]

    @property
    def source(self) -> pd.DataFrame:
        return self.frame
