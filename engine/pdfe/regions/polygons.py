"""Which points lie in a polygon."""

import numpy as np
from numpy.typing import ArrayLike

from pdfe.core.validation import Floats, Ints

_DIGITS = range(3, 12)  # of a corner, counted from the polygon's size


def inside(x: Floats, y: Floats, corners: ArrayLike) -> Ints:
    """The positions of the points in the polygon. Where it overlaps itself, an odd number of layers counts.

    >>> inside(np.array([0.5, 2, np.nan]), np.array([0.5, 0.5, 0.5]), [(0, 0), (2, 0), (0, 2)]).tolist()
    [0]
    """
    corners = np.asarray(corners, np.float64)
    near = _near(x, y, corners)
    return np.sort(near[_has_odd_crossings(x[near], y[near], corners)])


def shortened(x: Floats, y: Floats, corners: ArrayLike) -> tuple[Floats, Ints]:
    """The corners with the fewest digits that enclose the very same points, and those points' positions."""
    corners = np.asarray(corners, np.float64)
    near = _near(x, y, corners)
    x, y = x[near], y[near]
    exact = _has_odd_crossings(x, y, corners)
    scales = [int(np.log10(size or 1)) for size in np.ptp(corners, axis=0)]
    for digits in _DIGITS:
        pairs = zip(corners.T, scales, strict=True)
        rounded = np.column_stack([values.round(digits - scale) for values, scale in pairs])
        if np.array_equal(_has_odd_crossings(x, y, rounded), exact):
            return rounded, np.sort(near[exact])
    return corners, np.sort(near[exact])


def _near(x: Floats, y: Floats, corners: Floats) -> Ints:
    """The points in a box around the polygon, from bottom to top. The box leaves room for rounding."""
    margin = np.ptp(corners, axis=0) / 100
    (left, bottom), (right, top) = corners.min(axis=0) - margin, corners.max(axis=0) + margin
    near = np.flatnonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))
    return near[np.argsort(y[near])]


def _has_odd_crossings(x: Floats, y: Floats, corners: Floats) -> np.ndarray:
    """Of a ray to the right. Since `y` ascends, each edge meets just one slice of the points."""
    odd = np.zeros(len(x), bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        level = slice(*np.searchsorted(y, sorted([y0, y1])))
        if level.start < level.stop:
            odd[level] ^= x[level] < x0 + (y[level] - y0) * ((x1 - x0) / (y1 - y0))
    return odd
