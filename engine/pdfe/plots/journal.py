"""The look of a figure in print."""

from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pdfe.plots.chart import Chart, Key
from pdfe.plots.style import MATPLOTLIB_MARKERS, matplotlib_text

JOURNAL: Any = {
    "font.size": 10,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "xtick.direction": "in",
    "ytick.direction": "in",
    "xtick.minor.visible": True,
    "ytick.minor.visible": True,
}
_LEGEND_CHARACTERS = 13  # to an inch, with the swatch counted as 7


def finish_axes(axes: Any, chart: Chart) -> None:
    """Add to matplotlib's axes what HoloViews has no option for."""
    axes.set_aspect("auto")
    axes.spines[:].set_visible(chart.framed)
    axes.tick_params(which="both", top=True, right=True)
    for ruler, axis in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
        if axis.ticks is not None:
            limits = ruler.get_view_interval().copy()
            ruler.set_ticks(list(axis.ticks), [matplotlib_text(text) for text in axis.ticks.values()])
            ruler.set_ticks([], minor=True)
            ruler.set_view_interval(*limits, ignore=True)
    for text in axes.texts:
        text.set(clip_on=True, in_layout=False, parse_math=False)
    keys = chart.legend()
    widths = sorted((len(key.label) + 7 for key in keys), reverse=True)
    columns = max(1, int(np.searchsorted(np.cumsum(widths), _LEGEND_CHARACTERS * chart.size[0])))
    if keys:
        labels = [matplotlib_text(key.label) for key in keys]
        above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0.2}
        axes.legend(map(_handle, keys), labels, **above, ncols=columns, frameon=False, fontsize=9)
    legend_rows = -(-len(keys) // columns)
    axes.set_title(axes.get_title(), pad=8 + 14 * legend_rows, fontsize=11)
    if (image := chart.colour_bar()) and not axes.child_axes:
        beside = axes.inset_axes((1.03, 0, 0.035, 1))
        axes.figure.colorbar(axes.images[0], cax=beside, label=matplotlib_text(image.label))


def _handle(key: Key) -> Line2D | Patch:
    if key.shape == "area":
        return Patch(facecolor=key.colour, alpha=key.alpha)
    if key.shape in MATPLOTLIB_MARKERS:
        return Line2D(
            [], [], color=key.colour, marker=MATPLOTLIB_MARKERS[key.shape], markersize=4, linestyle="none"
        )
    dash: Any = key.shape
    return Line2D([], [], color=key.colour, linestyle=dash)
