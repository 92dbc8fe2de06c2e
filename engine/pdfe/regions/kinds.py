"""The kinds of region. Each is a plain value that prints as the Python that makes it."""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pdfe.core.validation import Table
from pdfe.errors import InputError
from pdfe.photometry.classes import one_spelling
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.roles import Roles, find_column
from pdfe.regions.polygons import inside
from pdfe.regions.quantities import Plane, Quantities
from pdfe.regions.sky import Sky

Mask: TypeAlias = NDArray[np.bool_]

_MOST_LISTED = 40  # more rows than this print in packed form


class Region:
    """Some of a catalogue's rows. `a | b` adds, `a - b` subtracts, `a & b` intersects, `~a` is the rest."""

    def contains(self, catalogue: Table | Quantities, roles: Roles | Corrections | None = None) -> Mask:
        """Which rows are in it.

        Parameters
        ----------
        catalogue : DataFrame or astropy table
        roles : dict, optional
            Corrections to what its columns are taken for, as for `guess_roles`.

        Returns
        -------
        ndarray of bool, shape (n,)
        """
        return self._mask(catalogue if isinstance(catalogue, Quantities) else Quantities(catalogue, roles))

    def _mask(self, quantities: Quantities) -> Mask:
        raise NotImplementedError

    def __or__(self, other: "Region") -> "Region":
        return Combined(self, "|", other)

    def __and__(self, other: "Region") -> "Region":
        return Combined(self, "&", other)

    def __sub__(self, other: "Region") -> "Region":
        return Combined(self, "-", other)

    def __invert__(self) -> "Region":
        return Outside(self)


@dataclass(frozen=True, init=False, repr=False)
class Lasso(Region):
    """The rows inside a polygon.

    Parameters
    ----------
    plane : (str, str) or Sky
        What is along x and y: columns, bands or colours, named as in a cut. Or a map of the sky.
    corners : sequence of (x, y)

    Examples
    --------
    >>> lasso = Lasso(("u-g", "g"), [(0, 18), (0.6, 18), (0.6, 21), (0, 21)])
    >>> lasso.contains({"u": [19.2, 21.0], "g": [19.0, 19.0]}).tolist()
    [True, False]
    """

    plane: Plane
    corners: tuple[tuple[float, float], ...]

    def __init__(self, plane: Plane, corners: ArrayLike) -> None:
        points = np.asarray(corners, np.float64)
        if points.ndim != 2 or points.shape[1] != 2 or len(points) < 3 or not np.isfinite(points).all():
            raise InputError("A lasso needs at least three corners, each a pair of numbers.")
        if not isinstance(plane, Sky):
            x, y = plane
            plane = str(x), str(y)
        object.__setattr__(self, "plane", plane)
        object.__setattr__(self, "corners", tuple(map(tuple, points.tolist())))

    def _mask(self, quantities: Quantities) -> Mask:
        return mask_of(inside(*quantities.on(self.plane), self.corners), len(quantities))

    def __repr__(self) -> str:
        plane = f"pdfe.{self.plane!r}" if isinstance(self.plane, Sky) else repr(self.plane)
        return f"pdfe.Lasso({plane}, {list(self.corners)!r})"


@dataclass(frozen=True, init=False, repr=False)
class RowList(Region):
    """Rows by their place in the catalogue, counted from 0.

    Parameters
    ----------
    positions : sequence of int, or str
        Or the packed text that a long list prints as.
    of : int
        The number of rows in the catalogue. One of another length is refused.

    Examples
    --------
    >>> RowList([2, 0], of=3).contains({"g": [19.0, 20.0, 21.0]}).tolist()
    [True, False, True]
    """

    packed: str  # a bit for each row, deflated
    of: int

    def __init__(self, positions: ArrayLike | str, of: int) -> None:
        if not isinstance(positions, str):
            places = np.asarray(positions)
            if places.size and (places.dtype.kind not in "iu" or places.min() < 0 or places.max() >= of):
                raise InputError(f"The positions of rows are whole numbers from 0 to {of - 1:,}.")
            bits = np.packbits(mask_of(places, of)).tobytes()
            positions = urlsafe_b64encode(zlib.compress(bits)).decode()
        object.__setattr__(self, "packed", positions)
        object.__setattr__(self, "of", int(of))

    def _mask(self, quantities: Quantities) -> Mask:
        if len(quantities) != self.of:
            raise InputError(f"These rows were picked among {self.of:,}, but there are {len(quantities):,}.")
        return self._unpacked()

    def _unpacked(self) -> Mask:
        size = (self.of + 7) // 8
        try:
            bits = zlib.decompressobj().decompress(urlsafe_b64decode(self.packed), size + 1)
        except (ValueError, zlib.error):
            bits = b""
        if len(bits) != size:
            raise InputError("This list of rows is damaged or cut short. Copy it again.")
        return np.unpackbits(np.frombuffer(bits, np.uint8), count=self.of).view(bool)

    def __repr__(self) -> str:
        positions = np.flatnonzero(self._unpacked())
        shown = positions.tolist() if len(positions) <= _MOST_LISTED else self.packed
        return f"pdfe.RowList({shown!r}, of={self.of})"


@dataclass(frozen=True, repr=False)
class OfClass(Region):
    """The rows of one class.

    Parameters
    ----------
    label : str
        The column of classes.
    name : str
        The class, as text.

    Examples
    --------
    >>> OfClass("class", "QSO").contains({"class": ["STAR", "QSO"]}).tolist()
    [False, True]
    """

    label: str
    name: str

    def _mask(self, quantities: Quantities) -> Mask:
        catalogue = quantities.catalogue
        codes, classes = one_spelling(catalogue[find_column(catalogue.columns, self.label)]).factorize()
        return np.isin(codes, [code for code, name in enumerate(classes) if str(name) == str(self.name)])

    def __repr__(self) -> str:
        return f"pdfe.OfClass({self.label!r}, {self.name!r})"


@dataclass(frozen=True, repr=False)
class Between(Region):
    """The rows in a range. Both ends belong to it.

    Parameters
    ----------
    name : str
        A column, a band or a colour.
    low, high : float or None

    Examples
    --------
    >>> Between("g", None, 20).contains({"g": [19.0, 21.0]}).tolist()
    [True, False]
    """

    name: str
    low: float | None
    high: float | None

    def _mask(self, quantities: Quantities) -> Mask:
        values = quantities.values(self.name)
        low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
        return (low <= values) & (values <= high)

    def __repr__(self) -> str:
        return f"pdfe.Between({self.name!r}, {self.low}, {self.high})"


@dataclass(frozen=True, repr=False)
class Combined(Region):
    first: Region
    operator: str  # one of OPERATORS
    second: Region

    def _mask(self, quantities: Quantities) -> Mask:
        return OPERATORS[self.operator](self.first.contains(quantities), self.second.contains(quantities))

    def __repr__(self) -> str:
        is_chain = isinstance(self.first, Combined) and self.first.operator == self.operator
        first = repr(self.first) if is_chain else _bracketed(self.first)
        return f"{first} {self.operator} {_bracketed(self.second)}"


@dataclass(frozen=True, repr=False)
class Outside(Region):
    region: Region

    def _mask(self, quantities: Quantities) -> Mask:
        return ~self.region.contains(quantities)

    def __repr__(self) -> str:
        return f"~{_bracketed(self.region)}"


OPERATORS: dict[str, Any] = {"|": np.logical_or, "&": np.logical_and, "-": lambda a, b: a & ~b}


def mask_of(positions: ArrayLike, count: int) -> Mask:
    mask = np.zeros(count, bool)
    mask[np.asarray(positions, np.int64)] = True
    return mask


def _bracketed(region: Region) -> str:
    return f"({region!r})" if isinstance(region, Combined) else repr(region)
