"""Three variables as bubbles whose area is the density (the paper's Figure 8).

They are projected here, since only so can every backend draw them.
"""

from collections.abc import Sequence
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from pdfe.core.overview import Span, span
from pdfe.core.validation import Floats
from pdfe.inspection.maps import ClassMaps
from pdfe.plots.base import figure
from pdfe.plots.camera import HALF_VIEW, Camera
from pdfe.plots.chart import Axis, Chart, Mark, Points, Text
from pdfe.plots.contours import strokes
from pdfe.plots.densities import Colours, chosen_columns, class_colours
from pdfe.plots.panels import round_numbers
from pdfe.plots.style import MUTED

_LARGEST = 26  # diameter in pixels
_ALONG = np.linspace(-0.5, 0.5, 12)  # a line may pass behind the eye


class Swarm(NamedTuple):
    """One class's bubbles."""

    label: str
    colour: str
    points: Floats  # (n, 3)
    diameters: Floats


class Scene(NamedTuple):
    swarms: list[Swarm]
    labels: list[str]
    ranges: list[Span]
    cutoff: float

    @classmethod
    def of(
        cls,
        maps: ClassMaps,
        variables: Sequence[str] | None,
        hidden: float,
        only: Any,
        palette: Colours | None,
    ) -> "Scene":
        columns, colours = chosen_columns(maps, variables, 3), class_colours(maps, only, palette)
        found = maps.marginal(columns)
        every = found.bubbles(cutoff := found.cutoff(hidden))
        peak = max(every[name].density.max(initial=0) for name in colours) or 1
        swarms = [
            Swarm(
                f"{name} ({own.hidden:.0%} hidden)",
                colour,
                own.points,
                _LARGEST * np.sqrt(own.density / peak),
            )
            for name, colour in colours.items()
            for own in [every[name]]
        ]
        # The box fits the bubbles at a low cut-off, so that it stands still while the cut-off moves.
        most = np.concatenate([own.points for own in found.bubbles(found.cutoff(min(hidden, 0.1))).values()])
        return cls(
            swarms, [maps.labels[j] for j in columns], [span(axis, pad=0.06) for axis in most.T], cutoff
        )


@figure
def bubbles(
    maps: ClassMaps,
    variables: Sequence[str] | None = None,
    hidden: float = 0.2,
    azimuth: float = -35,
    elevation: float = 20,
    zoom: float = 1,
    only: Any = None,
    palette: Colours | None = None,
) -> Chart:
    """Each class's density in three variables, in perspective. A bubble's area is the density in its cell.

    Parameters
    ----------
    maps : ClassMaps
    variables : sequence of str, optional
        Those on x, y and z. By default, the first three.
    hidden : float
        The share of the probability that lies in cells too thin to be drawn.
    azimuth, elevation : float
        Where the eye is, in degrees.
    zoom : float
        How many times nearer the eye is.
    only : optional
        The one class to draw.
    palette : mapping, optional
        A colour for each class.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> maps = pdfe.ClassMaps.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["u", "g", "r"]))
    >>> figure = pdfe.plots.bubbles(maps, azimuth=30)
    """
    scene = Scene.of(maps, variables, hidden, only, palette)
    camera, (low, high) = Camera(azimuth, elevation, zoom), np.transpose(scene.ranges)
    marks = _box(scene, camera)
    for place, swarm in enumerate(scene.swarms):
        x, y = camera.project((swarm.points - low) / (high - low) - 0.5).T
        style: dict[str, Any] = {"colour": swarm.colour, "alpha": 0.6, "label": swarm.label}
        marks[f"bubbles {place}"] = Points(x, y, 0.7 * swarm.diameters, **style)
    view = (
        Axis("", (-1.15 * HALF_VIEW, 1.15 * HALF_VIEW), ticks={}),
        Axis("", (-HALF_VIEW, HALF_VIEW), ticks={}),
    )
    return Chart(marks, *view, f"Densities under {scene.cutoff:.2g} are hidden", size=(6.0, 5.7))


def _box(scene: Scene, camera: Camera) -> dict[str, Mark]:
    """A grid on the three far walls, and numbers along three edges."""
    near = np.where(camera.direction >= 0, 0.5, -0.5)
    ticks = [round_numbers(limits, 5) for limits in scene.ranges]
    lines: list[Floats] = []
    edges: list[Floats] = []
    texts = []
    for axis, along, wall in permutations(range(3)):
        for share in [0, 1, *ticks[axis]]:
            line = np.empty((len(_ALONG), 3))
            line[:, axis], line[:, along], line[:, wall] = share - 0.5, _ALONG, -near[wall]
            (edges if share in (0, 1) else lines).append(camera.project(line))
    sides = np.array([[near[0], -near[1], 0], [-near[0], near[1], 0]])
    leftmost = sides[np.cross(sides, camera.direction)[:, 2].argmax()]
    middles = np.array([[0, near[1], -near[2]], [near[0], 0, -near[2]], leftmost])
    for axis, middle in enumerate(middles):
        outward, along = middle * [1, 1, 0.5], np.eye(3)[axis]
        texts += [
            (middle + 0.1 * outward + (share - 0.5) * along, text) for share, text in ticks[axis].items()
        ]
        texts.append((middle + (0.62 * along if axis == 2 else 0.45 * outward), scene.labels[axis]))
    x, y = np.nan_to_num(camera.project([place for place, _ in texts]), nan=9).T  # or out of sight
    return {
        "grid": strokes(lines, width=0.7, colour=MUTED, alpha=0.3),
        "edges": strokes(edges, width=1, colour=MUTED),
        "numbers": Text(x, y, [text for _, text in texts], size=12),
    }
