"""Contour lines without the kinks and specks that a grid gives them."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pdfe.core.validation import Floats


def tidied(lines: Iterable[Floats], axes: Sequence[Floats], smoothing: float, speck: float) -> list[Floats]:
    """`lines`, blurred along their length by `smoothing`, less those smaller than `speck`.

    Both are shares of the grid's `axes`. The largest line is kept whatever its size.
    """
    lines, sides = list(lines), np.array([np.ptp(axis) for axis in axes])
    sizes = np.array([(np.ptp(line, axis=0) / sides).max() for line in lines])
    kept = (sizes > speck) | (sizes == sizes.max(initial=0))
    return [_smoothed(line, smoothing * len(axes[0])) for line, keep in zip(lines, kept, strict=True) if keep]


def _smoothed(line: Floats, vertices: float) -> Floats:
    vertices = min(vertices, len(line) / 30)  # or a small loop would shrink
    if (line[0] != line[-1]).any():
        return gaussian_filter1d(line, vertices, axis=0, mode="nearest")
    ring = gaussian_filter1d(line[:-1], vertices, axis=0, mode="wrap")
    return np.vstack([ring, ring[:1]])
