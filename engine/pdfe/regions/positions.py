"""Where a catalogue's rows are on the sky, whatever its columns are called and however they are written."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from pdfe.core.validation import Floats
from pdfe.photometry.roles import Roles

# The names of a longitude and its latitude. Whatever stands around the two has to be the same.
_PAIRS = (
    ("equatorial", "right_ascension|alpha|ra", "declination|delta|dec?"),
    ("galactic", "gal_?l|glon|l", "gal_?b|glat|b"),
)
_NAME = r"((?:.*_)?)(?:{})((?:[._].*|j?2000|icrs|deg|mean)?)"
_NO_POSITION = re.compile(r"err|sig|ivar|unc|pm|corr|offset|1950|^e_|^d_")
_SEXAGESIMAL = r"^\s*([-+−]?)(\d+)[\s:hd°]+(\d+(?:\.\d*)?)(?:[\s:m']+(\d+(?:\.\d*)?))?"
_DEGREES = {"rad": 180 / np.pi, "h": 15.0, "hr": 15.0, "hour": 15.0, "hourangle": 15.0}


class PositionColumns(NamedTuple):
    longitude: str
    latitude: str
    frame: str  # "equatorial" or "galactic"

    def degrees(self, catalogue: pd.DataFrame) -> tuple[Floats, Floats]:
        """Each row's longitude and latitude. Both are NaN where either is missing or off the sky."""
        longitude = _degrees(catalogue, self.longitude, in_hours=self.frame == "equatorial")
        latitude = _degrees(catalogue, self.latitude, in_hours=False)
        is_on_sky = (np.abs(longitude) <= 360) & (np.abs(latitude) <= 90)
        return np.where(is_on_sky, longitude, np.nan) % 360, np.where(is_on_sky, latitude, np.nan)


def position_columns(catalogue: pd.DataFrame, roles: Roles) -> PositionColumns | None:
    """The best pair of columns, or None. Those that the user called positions come first, then numbers."""
    named = [column for column in catalogue.columns if isinstance(column, str)]
    said = [column for column in roles.positions if column in roles.corrections]
    free = [
        column
        for column in named
        if column in roles.positions or (column not in roles.corrections and column not in roles.photometry)
    ]
    ucds = catalogue.attrs.get("ucds", {})
    ra, dec = (
        [column for column in free if ucds.get(column, "").lower().startswith(ucd)]
        for ucd in ("pos.eq.ra", "pos.eq.dec")
    )
    pairs = [
        *_named_pairs(free),
        *(PositionColumns(*pair, "equatorial") for pair in zip(ra, dec, strict=False)),
    ]
    if len(said) == 2:
        pairs.append(PositionColumns(said[0], said[1], "equatorial"))

    def preference(pair: PositionColumns) -> tuple[bool, ...]:
        return (
            not {pair.longitude, pair.latitude} <= set(said),
            pair.frame != "equatorial",
            pair.longitude not in roles.positions,
            pair.longitude not in roles.numeric,
        )

    return min(pairs, key=preference, default=None)


def _named_pairs(columns: list[str]) -> list[PositionColumns]:
    pairs = []
    for frame, *names in _PAIRS:
        longitudes, latitudes = (
            {
                match.groups(): column
                for column in columns
                if (match := re.fullmatch(_NAME.format(name), column.lower()))
                and not _NO_POSITION.search(column.lower())
            }
            for name in names
        )
        pairs += [
            PositionColumns(column, latitudes[around], frame)
            for around, column in longitudes.items()
            if around in latitudes and (frame == "equatorial" or around[0] in ("", "_"))
        ]
    return pairs


def _degrees(catalogue: pd.DataFrame, column: str, in_hours: bool) -> Floats:
    """`in_hours` says how to read text such as "12:30:49.4"."""
    cells = catalogue[column]
    values = pd.to_numeric(cells, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if cells.dtype.kind in "iuf" or not np.isnan(values).all():
        return values * _DEGREES.get(catalogue.attrs.get("units", {}).get(column), 1.0)
    parts = cells.astype("string").str.extract(_SEXAGESIMAL)
    whole, minutes, seconds = (
        parts[place].astype("Float64").to_numpy(float, na_value=np.nan) for place in (1, 2, 3)
    )
    sign = np.where(parts[0].isin(["-", "−"]), -1, 1)
    return sign * (whole + minutes / 60 + np.nan_to_num(seconds) / 3600) * (15 if in_hours else 1)
