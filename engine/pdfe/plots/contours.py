"""A grid as marks: an image, or contours that are labelled by the probability that they enclose."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from contourpy import contour_generator
from scipy.spatial.distance import cdist

from pdfe.core.validation import Floats
from pdfe.grids import Grid
from pdfe.inspection.lines import tidied
from pdfe.plots.chart import Image, Line, Polygons, joined

_LABEL_SIZE = np.array([0.028, 0.02])  # half its width and height, in shares of the axes


class Contour(NamedTuple):
    enclosed: float
    lines: list[Floats]  # each of shape (vertices, 2)
    areas: list[Floats]


def contours(grid: Grid, enclosed: Sequence[float]) -> list[Contour]:
    """A contour for each share. It is empty if the grid holds less."""
    tracer: Any = contour_generator(
        grid.axes[0], grid.axes[1], grid.values.T, line_type="Separate", fill_type="OuterOffset"
    )
    tidy = partial(tidied, axes=grid.axes, smoothing=0.015, speck=0.03)

    def trace(share: float, level: float) -> Contour:
        if not level > 0:
            return Contour(share, [], [])
        rings = [
            np.split(corners, starts[1:-1])
            for corners, starts in zip(*tracer.filled(level, np.inf), strict=True)
        ]
        return Contour(share, tidy(tracer.lines(level)), [_one_path(tidy(area)) for area in rings])

    return list(map(trace, enclosed, grid.levels(enclosed)))


def strokes(paths: Iterable[Floats], **style: Any) -> Line:
    return Line(*_joined(paths), **style)


def layers(groups: Iterable[Iterable[Floats]], **style: Any) -> Polygons:
    """One translucent polygon, in many pieces, for each group of outlines."""
    polygons = [_joined(paths) for paths in groups]
    return Polygons([x for x, _ in polygons], [y for _, y in polygons], **style)


def grid_image(grid: Grid, **style: Any) -> Image:
    x, y = ((1.5 * axis[0] - 0.5 * axis[1], 1.5 * axis[-1] - 0.5 * axis[-2]) for axis in grid.axes)
    return Image(grid.values.T, x, y, **style)


def _joined(paths: Iterable[Floats]) -> tuple[Floats, Floats]:
    paths = list(paths)
    return joined(path[:, 0] for path in paths)[:-1], joined(path[:, 1] for path in paths)[:-1]


def _one_path(rings: list[Floats]) -> Floats:
    """An outline and its holes, each reached from the first vertex and back along a bridge of no width."""
    return np.concatenate([part for ring in rings for part in (ring, rings[0][:1])])


def place_labels(
    labelled: Sequence[list[Floats]], obstacles: list[Floats], axes: Sequence[Floats]
) -> list[tuple[Floats | None, list[Floats]]]:
    """For each contour, the spot on it that is clearest of other lines, and its lines with a gap there.

    A contour too small or too crowded for a label gets None.
    """
    low, size = np.array([axis[0] for axis in axes]), np.array([np.ptp(axis) for axis in axes])

    def scaled(line: Floats) -> Floats:
        return (line - low) / size / _LABEL_SIZE

    nowhere = np.array([[-9.0, -9.0]])
    vertices = [np.vstack([nowhere, *map(scaled, lines)])[::2] for lines in [*labelled, obstacles]]
    taken = nowhere
    placed: list[tuple[Floats | None, list[Floats]]] = []
    for number, own in enumerate(labelled):
        spots = np.vstack([nowhere, *(line for line in map(scaled, own) if np.ptp(line, axis=0).max() > 3)])
        spots = spots[:: len(spots) // 100 + 1]
        inside = ((spots > 1) & (spots < 1 / _LABEL_SIZE - 1)).all(axis=1)
        spots = spots[inside & (_distances(spots, taken) > 2)]
        clearance = _distances(spots, np.vstack([taken, *vertices[:number], *vertices[number + 1 :]]))
        if clearance.max(initial=0) < 0.7:
            placed.append((None, own))
            continue
        spot = spots[clearance.argmax()]
        taken = np.vstack([taken, spot])
        gapped = [np.where(_distances(scaled(line), spot[None])[:, None] < 0.9, np.nan, line) for line in own]
        placed.append((low + spot * _LABEL_SIZE * size, gapped))
    return placed


def _distances(points: Floats, others: Floats) -> Floats:
    return cdist(points, others, "chebyshev").min(axis=1)
