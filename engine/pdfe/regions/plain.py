"""A region as the lists, texts and numbers that JSON holds."""

from typing import Any

import numpy as np

from pdfe.errors import InputError
from pdfe.regions.kinds import OPERATORS, Between, Combined, Lasso, OfClass, Outside, Region, RowList
from pdfe.regions.sky import Sky

MOST_STEPS = 60  # of one region within another


def to_plain(region: Region) -> list[Any]:
    """A list that starts with the kind of region.

    >>> to_plain(OfClass("class", "QSO") - Between("g", 21, None))
    ['-', ['class', 'class', 'QSO'], ['between', 'g', 21, None]]
    """
    match region:
        case Lasso(Sky(frame, longitude, latitude), corners):
            return ["sky", frame, longitude, latitude, np.ravel(corners).tolist()]
        case Lasso((x, y), corners):
            return ["lasso", x, y, np.ravel(corners).tolist()]
        case RowList(packed, of):
            return ["rows", packed, of]
        case OfClass(label, name):
            return ["class", label, str(name)]
        case Between(name, low, high):
            return ["between", name, low, high]
        case Combined(first, operator, second):
            return [operator, to_plain(first), to_plain(second)]
        case Outside(other):
            return ["~", to_plain(other)]
    raise TypeError(f"A {type(region).__name__} has no plain form.")


def from_plain(plain: Any, depth: int = 0) -> Region:
    """Undo `to_plain`. Anything else is refused."""
    match plain if depth <= MOST_STEPS else None:
        case ["sky", str(frame), longitude, latitude, list(numbers)] if _are_numbers(
            [longitude, 0 if latitude is None else latitude, *numbers]
        ):
            return Lasso(Sky(frame, longitude, latitude), _pairs(numbers))
        case ["lasso", str(x), str(y), list(numbers)] if _are_numbers(numbers):
            return Lasso((x, y), _pairs(numbers))
        case ["rows", str(packed), int(of)]:
            return RowList(packed, of)
        case ["class", str(label), str(name)]:
            return OfClass(label, name)
        case ["between", str(name), low, high] if _are_numbers(
            [end for end in (low, high) if end is not None]
        ):
            return Between(name, low, high)
        case [str(operator), first, second] if operator in OPERATORS:
            return Combined(from_plain(first, depth + 1), operator, from_plain(second, depth + 1))
        case ["~", other]:
            return Outside(from_plain(other, depth + 1))
    raise InputError("This is not a selection of rows.")


def steps(region: Region) -> int:
    """How deeply its parts are nested."""
    if isinstance(region, Combined):
        return 1 + max(steps(region.first), steps(region.second))
    return 1 + steps(region.region) if isinstance(region, Outside) else 0


def _are_numbers(values: list[Any]) -> bool:
    return all(isinstance(value, int | float) and abs(value) < 1e300 for value in values)


def _pairs(numbers: list[float]) -> list[tuple[float, float]]:
    return list(zip(numbers[::2], numbers[1::2], strict=False))
