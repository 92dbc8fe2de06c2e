"""Where a catalogue's rows lie on a plot, including those that were thinned out of the drawing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pdfe.core.validation import Floats, Ints


class Rows(NamedTuple):
    x: Floats
    y: Floats
    positions: Ints  # in the catalogue

    def inside(self, xs: ArrayLike, ys: ArrayLike) -> Ints:
        """The positions of the rows in the polygon with these corners."""
        from matplotlib.path import Path  # the page starts without waiting for matplotlib

        corners, points = np.column_stack([xs, ys]), np.column_stack([self.x, self.y])
        near = np.flatnonzero(((corners.min(axis=0) <= points) & (points <= corners.max(axis=0))).all(axis=1))
        return self.positions[near[Path(corners).contains_points(points[near])]]

    def among(self, positions: ArrayLike) -> "Rows":
        """Those of the rows at `positions` that have a place on the plot."""
        chosen = np.isin(self.positions, np.asarray(positions, np.int64)) & np.isfinite(self.x + self.y)
        return Rows(self.x[chosen], self.y[chosen], self.positions[chosen])
