"""The numbers that a catalogue's rows are placed by: columns, bands, colours, and maps of the sky."""

from collections.abc import Callable, Hashable
from functools import cached_property
from threading import RLock
from typing import Any, TypeAlias

import pandas as pd

from pdfe.core.validation import MAX_VARIABLES, Floats, Table
from pdfe.errors import InputError
from pdfe.photometry.cells import plain_cells
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.cuts import cuts_on
from pdfe.photometry.roles import Roles, as_roles
from pdfe.photometry.variables import Variables
from pdfe.photometry.vectors import as_catalogue
from pdfe.regions.positions import PositionColumns, position_columns
from pdfe.regions.sky import AXES, Sky, angles, directions, sky_around

Plane: TypeAlias = tuple[str, str] | Sky  # the names along x and y, or a map

_MOST_KEPT = 16


class Quantities:
    """A catalogue, read as the fits read it: markers blanked, fluxes converted, extinction removed.

    The numbers do not depend on the filters that are chosen. The latest are kept, so do not write to them.
    """

    def __init__(self, catalogue: Table, roles: Roles | Corrections | None = None) -> None:
        self.catalogue: pd.DataFrame = as_catalogue(catalogue)
        self.roles = as_roles(self.catalogue, roles)
        self._kept: dict[Hashable, Any] = {}
        self._lock = RLock()

    def __len__(self) -> int:
        return len(self.catalogue)

    @cached_property
    def bands(self) -> Variables | None:
        """Every band that can be read as magnitudes."""
        usable = [band for band in self.roles.bands if band not in self.roles.unknown_zero_points]
        return (
            Variables.describe(self.catalogue, usable[:MAX_VARIABLES], roles=self.roles) if usable else None
        )

    @cached_property
    def position_columns(self) -> PositionColumns | None:
        return position_columns(self.catalogue, self.roles)

    def values(self, name: str) -> Floats:
        """A numeric column, a band, or a colour such as "u-g"."""

        def read() -> Floats:
            if name in self.roles.numeric and name not in self.roles.photometry:
                return plain_cells(self.catalogue, name)
            variables = self.bands or Variables(self.roles.numeric[:1] or [name], bands=[])
            return cuts_on(self.catalogue, variables, {name: (None, None)})[0].values(self.catalogue)

        return self._keep(name, read)

    def coordinates(self, frame: str = "equatorial") -> tuple[Floats, Floats]:
        """Each row's longitude and latitude, in degrees."""
        if (columns := self.position_columns) is None:
            raise InputError("No positions were found. Give two columns the role 'position', RA before Dec.")

        def read() -> tuple[Floats, Floats]:
            if frame == columns.frame:
                return columns.degrees(self.catalogue)
            return angles(AXES[frame] @ AXES[columns.frame].T @ directions(*self.coordinates(columns.frame)))

        return self._keep(("coordinates", frame), read)

    def sky(self, frame: str = "equatorial") -> Sky:
        """The map that suits this catalogue."""
        return self._keep(("sky", Sky(frame)), lambda: sky_around(*self.coordinates(frame), frame))

    def on(self, plane: Plane) -> tuple[Floats, Floats]:
        """Each row's x and y; NaN where it has no place."""
        if isinstance(plane, Sky):
            return self._keep(plane, lambda: plane.project(*self.coordinates(plane.frame)))
        return self.values(plane[0]), self.values(plane[1])

    def has_given(self, plane: Plane, x: Floats, y: Floats) -> bool:
        """Whether these are the very arrays that `on` gave, and so hold every row."""
        own = (
            self._kept.get(plane, ()) if isinstance(plane, Sky) else [self._kept.get(name) for name in plane]
        )
        return [*map(id, own)] == [id(x), id(y)]

    def _keep(self, key: Hashable, work: Callable[[], Any]) -> Any:
        with self._lock:
            result = self._kept[key] = self._kept.pop(key) if key in self._kept else work()
            if len(self._kept) > _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            return result
