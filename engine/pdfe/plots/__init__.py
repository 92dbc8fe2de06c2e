"""A function for each figure of the page. Each returns a HoloViews object; `save` writes it for print.

`plots.roc(evaluation)` shows in a notebook. `plots.roc.chart(evaluation)` is the same figure as plain data,
which is what the page draws.
"""

from pdfe.plots.classification import completeness, confusion, ratios, roc, youden_j
from pdfe.plots.export import save
from pdfe.plots.ranking import MOST_CURVES, filter_gains, orders, subset_rocs, subset_sizes
from pdfe.plots.style import Palette

__all__ = [
    "MOST_CURVES",
    "Palette",
    "completeness",
    "confusion",
    "filter_gains",
    "orders",
    "ratios",
    "roc",
    "save",
    "subset_rocs",
    "subset_sizes",
    "youden_j",
]
