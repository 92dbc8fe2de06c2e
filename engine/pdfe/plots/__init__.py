"""A function for each figure of the page. Each returns a HoloViews object; `save` writes it for print.

`plots.roc(evaluation)` shows in a notebook. `plots.roc.chart(evaluation)` is the same figure as plain data,
which is what the page draws.
"""

from pdfe.plots.classification import completeness, confusion, ratios, roc, youden_j
from pdfe.plots.export import save
from pdfe.plots.ranking import MOST_CURVES, filter_gains, orders, subset_rocs, subset_sizes
from pdfe.plots.redshift import (
    estimates,
    pit_histogram,
    predictor_sizes,
    quality_by_magnitude,
    row_density,
    summed_densities,
)
from pdfe.plots.style import Palette

__all__ = [
    "MOST_CURVES",
    "Palette",
    "completeness",
    "confusion",
    "estimates",
    "filter_gains",
    "orders",
    "pit_histogram",
    "predictor_sizes",
    "quality_by_magnitude",
    "ratios",
    "roc",
    "row_density",
    "save",
    "subset_rocs",
    "subset_sizes",
    "summed_densities",
    "youden_j",
]
