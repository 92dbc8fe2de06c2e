"""Figures for print, through HoloViews' matplotlib backend. It needs no browser."""

from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from pdfe.core.overview import Span
from pdfe.errors import InputError
from pdfe.plots.chart import Chart

if TYPE_CHECKING:
    from holoviews import Overlay

FORMATS = ("PNG", "SVG", "PDF")
_one_at_a_time = Lock()  # matplotlib's settings and HoloViews' options are global


def save(
    figure: "Overlay | Chart",
    path: str | Path,
    *,
    xlim: Span | None = None,
    ylim: Span | None = None,
    note: str = "",
    size: tuple[float, float] | None = None,
) -> None:
    """Write a figure as the page exports it: on white, at 300 dpi, with fonts that journals accept.

    Parameters
    ----------
    figure : holoviews.Overlay or Chart
        From any function of `pdfe.plots`.
    path : str or Path
        Its suffix gives the format: .png, .svg or .pdf.
    xlim, ylim : (float, float), optional
        The values at the left and right, and at the bottom and top, to zoom in.
    note : str
        Small print for the lower right corner, such as "Simulated data".
    size : (float, float), optional
        The width and height in inches.

    Examples
    --------
    >>> import pdfe, tempfile
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]).evaluation()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pdfe.plots.save(pdfe.plots.roc(evaluation), f"{folder}/roc.pdf", xlim=(0, 0.3))
    """
    import holoviews as hv
    import matplotlib as mpl
    from matplotlib.figure import Figure

    from pdfe.plots.elements import to_holoviews
    from pdfe.plots.journal import JOURNAL

    if Path(path).suffix[1:].upper() not in FORMATS:
        raise InputError(f"A figure's file name ends in .png, .svg or .pdf, unlike {Path(path).name!r}.")
    with _one_at_a_time, mpl.rc_context(JOURNAL):
        overlay = to_holoviews(figure) if isinstance(figure, Chart) else figure
        size = size or overlay.opts.get("plot", backend="matplotlib").kwargs.get("fig_inches")
        page = Figure(figsize=size, layout="constrained")
        axes = page.add_subplot()
        hv.Store.renderers["matplotlib"].get_plot(overlay, fig=page, axis=axes)
        axes.set(xlim=xlim or axes.get_xlim(), ylim=ylim or axes.get_ylim())
        page.text(0.995, 0.008, note, ha="right", va="bottom", fontsize=7, color="0.4", parse_math=False)
        page.savefig(path, dpi=300)
