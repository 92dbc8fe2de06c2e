"""One mark of each kind, with something red in the upper right of the unit square."""

import numpy as np

from pdfe.plots.chart import Boxes, Image, Line, Lines, Points, Polygons, Text

RED, BLUE = "#ff0000", "#0000ff"
SQUARE = [0.6, 0.9, 0.9, 0.6], [0.6, 0.6, 0.9, 0.9]
IN_THE_UPPER_RIGHT = {
    "points": Points([0.2, 0.8], [0.2, 0.8], size=[9, 14], colour=[BLUE, RED]),
    "limits": Points([0.8], [0.8], size=14, marker="right", colour=RED),
    "pixels": Image(np.uint8([[[0] * 4] * 2, [[0] * 4, [255, 0, 0, 255]]]), (0, 1), (0, 1)),
    "line": Line([0.6, 0.7, np.nan, 0.8, 0.9], [0.8, 0.8, np.nan, 0.8, 0.9], colour=RED),
    "lines": Lines([[0.1, 0.2], SQUARE[0]], [[0.1, 0.2], SQUARE[1]], colour=[BLUE, RED]),
    "polygons": Polygons([SQUARE[0]], [SQUARE[1]], colour=RED),
    "boxes": Boxes([0.1, 0.6], [0.2, 0.9], [0.1, 0.6], [0.2, 0.9], colour=[BLUE, RED]),
    "text": Text([0.8], [0.8], ["$_$"], size=20, colour=RED),
    "image": Image(np.array([[0, np.nan], [0, 1]]), (0, 1), (0, 1), colours=(BLUE, RED)),
}
