"""All the objects of a catalogue, on the sky and in a plane of two quantities."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdfe.core.overview import Span, span
from pdfe.inspection.census import Census
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Chart
from pdfe.plots.crowd import Crowd
from pdfe.plots.graticule import graticule
from pdfe.plots.raster import Pixels, View

_SKY_AXES = {"equatorial": ("RA", "Dec"), "galactic": ("galactic longitude", "galactic latitude")}
_WHOLE_SKY = (184.0, -166.0), (-84.0, 84.0)  # with room for the numbers on the left
_TAIL, _MOST_COMPARED = 0.002, 100_000
_PRINT_WIDTH = 7.0  # inches


@figure
def sky(
    census: Census,
    frame: str = "equatorial",
    colour: str = "class",
    palette: Mapping[Any, str] | None = None,
    selected: ArrayLike | None = None,
    highlighted: int | None = None,
    view: View | None = None,
    pixels: Pixels = (900, 450),
) -> Chart:
    """Every row on an equal-area map, with east to the left: of their field, or of the whole sky.

    Parameters
    ----------
    census : Census
        `Census.of(analysis)`, and `.scored()` for a colour other than the class.
    frame : "equatorial" or "galactic"
    colour : "class", "probability" or "typicality"
    palette : dict, optional
        A colour for each class.
    selected : array-like, optional
        The positions of rows to mark, or a mask of them.
    highlighted : int, optional
        The position of a row to ring.
    view : ((left, right), (bottom, top)), optional
        The part to draw in detail, if the figure is to be saved with these as `xlim` and `ylim`.
    pixels : (int, int)
        The shape within the axes, and the size of the image that stands for more than 20,000 rows.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.sky(Census.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000])), "galactic")
    """
    projection = census.quantities.sky(frame)
    limits = _WHOLE_SKY
    if projection.latitude is not None:
        x, y = census.quantities.on(projection)
        limits = span(x)[::-1], span(y)
    home = _undistorted(limits, pixels)
    crowd, grid = Crowd(census, projection, view or home, pixels), graticule(projection, view or home)
    marks = crowd.marks(colour, palette, selected, highlighted) | grid.lines | grid.numbers
    x_label, y_label = _SKY_AXES[frame]
    axes = Axis(x_label, home[0], ticks=grid.x_ticks), Axis(y_label, home[1], ticks=grid.y_ticks)
    size = _PRINT_WIDTH, round((_PRINT_WIDTH - 0.5) * pixels[1] / pixels[0] + 0.7, 2)
    return Chart(marks, *axes, size=size, rows=crowd.rows)


@figure
def plane(
    census: Census,
    x: str,
    y: str,
    colour: str = "class",
    palette: Mapping[Any, str] | None = None,
    selected: ArrayLike | None = None,
    highlighted: int | None = None,
    view: View | None = None,
    pixels: Pixels = (700, 600),
) -> Chart:
    """Every row by two columns, bands or colours. The axes leave out the farthest 0.2% at each end.

    Parameters
    ----------
    census : Census
    x, y : str
        Such as "u-g", "r" or "redshift".
    colour, palette, selected, highlighted, view, pixels : as for `sky`

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.plane(Census.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000])), "u-g", "g-r")
    """
    home = _bulk(census, x, highlighted), _bulk(census, y, highlighted)
    crowd = Crowd(census, (x, y), view or home, pixels)
    axes = Axis(_label(census, x), home[0]), Axis(_label(census, y), home[1])
    return Chart(crowd.marks(colour, palette, selected, highlighted), *axes, size=(5.2, 4.8), rows=crowd.rows)


def _bulk(census: Census, name: str, highlighted: int | None) -> Span:
    """A range for nearly all rows, and for the highlighted one wherever it is."""
    values = census.quantities.values(name)
    some = values[:: len(values) // _MOST_COMPARED + 1]
    low, high = census.analysis.once(
        ("bulk", name), lambda: span(some, 0.08, _TAIL if len(some) > 2000 else 0)
    )
    if highlighted is None or not np.isfinite(value := values[highlighted]) or low <= value <= high:
        return low, high
    margin = 0.04 * (max(high, value) - min(low, value))
    return float(min(low, value - margin)), float(max(high, value + margin))


def _label(census: Census, name: str) -> str:
    roles = census.quantities.roles
    is_plain = name in roles.numeric and (name not in roles.photometry or name in roles.fluxes)
    return name if is_plain else f"{name} (mag)"


def _undistorted(limits: View, pixels: Pixels) -> View:
    """Widened in one direction, so that a degree is as long in both."""
    scale = max(abs(end - start) / size for (start, end), size in zip(limits, pixels, strict=True))
    x, y = (
        (start + end) / 2 + np.sign(end - start) * scale * size * np.array([-0.5, 0.5])
        for (start, end), size in zip(limits, pixels, strict=True)
    )
    return (float(x[0]), float(x[1])), (float(y[0]), float(y[1]))
