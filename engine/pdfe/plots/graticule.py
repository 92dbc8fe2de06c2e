"""The lines of longitude and latitude on a map of the sky, and their numbers."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pdfe.core.validation import Floats
from pdfe.plots.chart import Line, Mark, Text, joined
from pdfe.plots.raster import View
from pdfe.plots.style import MUTED
from pdfe.regions.sky import AXES, Sky, angles, directions

_STEPS = np.array([*(digit * 10.0**power for power in range(-5, 1) for digit in (1, 2, 5)), 10, 15, 30, 60])
_HAIR = 1e-7  # keeps a line on its own side of the map's edge
_POINTS = 120
_WHOLE_WIDTH = 320  # of the map of the whole sky


class Graticule(NamedTuple):
    """With the whole sky in view the ticks are empty, and the numbers are among the marks."""

    lines: dict[str, Mark]
    numbers: dict[str, Mark]
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]


@lru_cache(maxsize=8)
def graticule(sky: Sky, view: View) -> Graticule:
    longitudes, latitudes = sky.locate(*np.meshgrid(*(np.linspace(*limits, 41) for limits in view)))
    offsets = (longitudes - sky.longitude + 180) % 360 - 180
    is_part = np.isfinite(latitudes).any() and (sky.latitude is not None or np.ptp(view[0]) < _WHOLE_WIDTH)
    east, north = (-180.0, 180.0), (-90.0, 90.0)
    if is_part:
        east, north = _widened(offsets, 180 - _HAIR), _widened(latitudes, 90)
    along = np.linspace(east[0] + _HAIR, east[1] - _HAIR, _POINTS) + sky.longitude
    up = np.linspace(*north, _POINTS)
    most = 13 if is_part and np.ptp(east) > 200 else 7  # around a pole
    meridians = {at: sky.project(np.full(_POINTS, at), up) for at in _round_values(along[0], along[-1], most)}
    parallels = {
        at: sky.project(along, np.full(_POINTS, at)) for at in _round_values(*north, 6) if abs(at) < 90
    }
    edges = sky.longitude + np.array([_HAIR - 180, 180 - _HAIR])
    rim = [sky.project(np.full(721, edge), np.linspace(-90, 90, 721)) for edge in edges]
    lines: dict[str, Mark] = {
        "graticule": _line([*meridians.values(), *parallels.values()], width=0.7, alpha=0.35),
        "rim": _line(rim if sky.latitude is None else [], width=1),
        "galaxy": _line(_galactic_plane(sky), width=1, dash="dashed", alpha=0.8),
    }
    x_ticks = _crossings(meridians, view[1][0], view[0], lambda at: _number(at % 360)) if is_part else {}
    swapped = {at: (y, x) for at, (x, y) in parallels.items()}
    y_ticks = _crossings(swapped, view[0][0], view[1], _number) if is_part else {}
    inner = [] if is_part else [at for at in meridians if at not in along[[0, -1]].round(3)]
    outer = [] if is_part else list(parallels)
    below = sky.project(np.array(inner), np.full(len(inner), -30.0))
    beside = sky.project(np.full(len(outer), along[-1]), np.array(outer))
    numbers: dict[str, Mark] = {
        "longitudes": Text(*below, [_number(at % 360) for at in inner], baseline="top"),
        "latitudes": Text(*beside, [f"{_number(at)}  " for at in outer], align="right", colour=MUTED),
    }
    return Graticule(lines, numbers, x_ticks, y_ticks)


def _widened(values: Floats, limit: float) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    margin = np.ptp(values) / 20
    return max(values.min() - margin, -limit), min(values.max() + margin, limit)


def _round_values(low: float, high: float, most: int) -> list[float]:
    step = _STEPS[min(int(np.searchsorted(_STEPS, (high - low) / most)), len(_STEPS) - 1)]
    return (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step).round(6).tolist()


def _number(degrees: float) -> str:
    return f"{round(degrees, 6) + 0:.10g}°".replace("-", "−")


def _line(strokes: Iterable[tuple[Floats, Floats]], **style: object) -> Line:
    strokes = list(strokes)
    return Line(joined(x for x, _ in strokes), joined(y for _, y in strokes), colour=MUTED, **style)  # type: ignore[arg-type]


def _galactic_plane(sky: Sky) -> list[tuple[Floats, Floats]]:
    """Nothing in galactic coordinates, where it is the equator."""
    if sky.frame == "galactic":
        return []
    longitude, latitude = angles(AXES["galactic"].T @ directions(np.arange(0, 360.5, 0.5), np.zeros(721)))
    x, y = sky.project(longitude, latitude)
    leaps = np.hypot(np.diff(x, prepend=x[0]), np.diff(y, prepend=y[0])) > 10  # across the map's edge
    return [(np.where(leaps, np.nan, x), y)]


def _crossings(
    curves: dict[float, tuple[Floats, Floats]],
    level: float,
    limits: tuple[float, float],
    name: Callable[[float], str],
) -> dict[float, str]:
    """Where along the first coordinate each curve's second one is `level`."""
    ticks = {}
    for value, (along, across) in curves.items():
        for at in np.flatnonzero((across[:-1] < level) != (across[1:] < level)):
            share = (level - across[at]) / (across[at + 1] - across[at])
            if (
                min(limits)
                <= (place := float(along[at] + share * (along[at + 1] - along[at])))
                <= max(limits)
            ):
                ticks[place] = name(value)
    return ticks
