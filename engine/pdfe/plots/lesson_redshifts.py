"""The lesson's last step: the density of a quasar's redshift, given a colour, is one more strip."""

import numpy as np

from pdfe.core.overview import thinned
from pdfe.grids import Grid
from pdfe.inspection.lesson import Lesson
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Boxes, Chart, Line, Mark, Points, band, bars
from pdfe.plots.contours import grid_image
from pdfe.plots.lesson_planes import CONDITIONAL
from pdfe.plots.style import MUTED, fade

_COLOURS, _REDSHIFTS = (-0.3, 1.5), (0.0, 5.0)
_HALF_WIDTH = 0.04  # of the strip, in magnitudes


@figure
def lesson_quasars(lesson: Lesson, colour: float = 0.2, shaded: bool = False) -> Chart:
    """The redshifts of the sample's quasars against their colour, with one strip lit.

    Parameters
    ----------
    lesson : Lesson
    colour : float
        The g − r of the strip.
    shaded : bool
        Whether to shade the density of the redshift at every colour, each scaled to its own peak.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_quasars(pdfe.Lesson(), colour=0.5, shaded=True)
    """
    x, z = lesson.quasars.to_numpy()[thinned(len(lesson.quasars))].T
    inside = np.abs(x - colour) < _HALF_WIDTH
    marks: dict[str, Mark] = {}
    if shaded:
        axes = np.linspace(*_COLOURS, 90), np.linspace(*_REDSHIFTS, 120)
        densities = lesson.redshift_model.pdf(axes[0][:, None], axes[1])
        scaled = Grid(axes, densities / densities.max(axis=1, keepdims=True))
        marks["density"] = grid_image(scaled, colours=fade(CONDITIONAL), alpha=0.55)
    marks |= {
        "strip": Boxes(
            colour - _HALF_WIDTH, colour + _HALF_WIDTH, *_REDSHIFTS, colour=CONDITIONAL, alpha=0.15
        ),
        "rows": Points(x, z, 2.5, colour=MUTED, alpha=0.5, label="quasars"),
        "members": Points(x[inside], z[inside], 3.5, colour=CONDITIONAL, label="strip"),
    }
    return Chart(marks, Axis("g-r (mag)", _COLOURS), Axis("redshift", _REDSHIFTS))


@figure
def lesson_redshift(lesson: Lesson, colour: float = 0.2, interval: bool = True) -> Chart:
    """The density of the redshift at one colour, over the quasars in that strip.

    Parameters
    ----------
    lesson : Lesson
    colour : float
        Their g − r.
    interval : bool
        Whether to shade the central 68%.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_redshift(pdfe.Lesson(), colour=0.5)
    """
    (x, z), model = lesson.quasars.to_numpy().T, lesson.redshift_model
    members, grid = z[np.abs(x - colour) < _HALF_WIDTH], np.linspace(*_REDSHIFTS, 300)
    edges = np.linspace(*_REDSHIFTS, 26)
    heights = np.histogram(members, edges)[0] / max(len(members), 1) / np.diff(edges)
    marks: dict[str, Mark] = {
        "histogram": bars(edges, heights, colour=MUTED, label=f"{len(members):,} quasars")
    }
    if interval:
        low, high = model.interval([[colour]], 0.68)[0]
        inside = np.linspace(low, high, 150)
        marks["interval"] = band(inside, 0, model.pdf([[colour]], inside)[0], colour=CONDITIONAL, label="68%")
    density = model.pdf([[colour]], grid)[0]
    marks["density"] = Line(grid, density, 2.5, colour=CONDITIONAL, label="p(z)")
    top = 1.08 * max(heights.max(), density.max())
    return Chart(marks, Axis("redshift", _REDSHIFTS), Axis("density", (0, top)), f"At g-r = {colour:z.2f}")
