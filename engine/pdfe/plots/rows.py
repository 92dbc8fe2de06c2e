"""Where a catalogue's rows lie on a plot, including those that were thinned out of the drawing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pdfe.core.validation import Floats, Ints
from pdfe.regions.polygons import inside
from pdfe.regions.quantities import Plane


class Rows(NamedTuple):
    x: Floats
    y: Floats
    positions: Ints  # in the catalogue
    plane: Plane | None = None  # what x and y are, if they are quantities of the catalogue

    def inside(self, xs: ArrayLike, ys: ArrayLike) -> Ints:
        """The positions of the rows in the polygon with these corners."""
        return self.positions[inside(self.x, self.y, np.column_stack([xs, ys]))]

    def among(self, positions: ArrayLike) -> "Rows":
        """Those of the rows at `positions`, or in a mask of the catalogue, that have a place on the plot."""
        places = np.asarray(positions)
        chosen = places[self.positions] if places.dtype == bool else np.isin(self.positions, places)
        chosen &= np.isfinite(self.x + self.y)
        return Rows(self.x[chosen], self.y[chosen], self.positions[chosen], self.plane)
