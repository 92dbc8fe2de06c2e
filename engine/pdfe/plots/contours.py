"""Contours of a grid as marks: filled, outlined, and labelled by the probability that they enclose."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from contourpy import contour_generator
from scipy.spatial.distance import cdist

from pdfe.core.validation import Floats
from pdfe.grids import Grid

_LABEL_SIZE = np.array([0.028, 0.02])  # half its width and height, in shares of the axes


class Contour(NamedTuple):
    enclosed: float
    lines: list[Floats]  # each of shape (vertices, 2)
    areas: list[Floats]


def level_lines(axes: Sequence[Floats], values: Floats, level: float) -> list[Floats]:
    """Where `values` cross `level`. NaN cells are left out."""
    return contour_generator(axes[0], axes[1], values.T, line_type="Separate").lines(level)  # type: ignore[return-value]


def contours(grid: Grid, enclosed: Sequence[float]) -> list[Contour]:
    """A contour for each share. It is empty if the grid holds less."""
    tracer = contour_generator(grid.axes[0], grid.axes[1], grid.values.T, fill_type="OuterOffset")
    return [
        Contour(
            share,
            level_lines(grid.axes, grid.values, level),
            [_one_path(*area) for area in zip(*tracer.filled(level, np.inf), strict=True)],
        )
        if level > 0
        else Contour(share, [], [])
        for share, level in zip(enclosed, grid.levels(enclosed), strict=True)
    ]


def _one_path(vertices: Floats, starts: Iterable[int]) -> Floats:
    """An outline and its holes, each reached from the first vertex and back along a bridge of no width."""
    return np.concatenate([part for a, b in pairwise(starts) for part in (vertices[a:b], vertices[:1])])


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
