"""What a redraw costs the server with the page's own canvas, and what it would cost through HoloViews."""

import time
from collections.abc import Callable
from dataclasses import replace

import holoviews as hv
import numpy as np
import panel as pn
from bokeh.document import Document

import pdfe
from benchmarks.harness import Run, benchmark
from pdfe import plots
from pdfe.plots.chart import Chart
from pdfe.plots.elements import to_holoviews
from pdfe_app.components.screen import Canvas, Listeners

Frames = list[list[Chart]]  # a tab's charts after each action
_MOVING = {"threshold", "strip", "strip rows", "strip band"}


def cpu_seconds(work: Callable[[int], object], frames: Frames) -> float:
    times = []
    for frame in range(1, len(frames)):
        start = time.process_time()
        work(frame)
        times.append(time.process_time() - start)
    return float(np.median(times))


def on_canvases(frames: Frames) -> float:
    document = Document()
    canvases = [Canvas("", (chart.x.log, chart.y.log), Listeners(print, print)) for chart in frames[0]]

    def draw(frame: int) -> None:
        for canvas, chart in zip(canvases, frames[frame], strict=True):
            canvas.draw(chart, dark=False)

    draw(0)
    for canvas in canvases:
        document.add_root(canvas.plot)
    return cpu_seconds(draw, frames)


def through_holoviews(frames: Frames) -> float:
    """At its best: the elements are built beforehand, and marks that stand still are drawn only once."""

    def part(chart: Chart, moving: bool) -> hv.Overlay:
        names = _MOVING & set(chart.marks) or set(chart.marks)
        marks = {name: mark for name, mark in chart.marks.items() if (name in names) == moving}
        return to_holoviews(replace(chart, marks=marks))

    overlays = [[part(chart, moving=True) for chart in charts] for charts in frames]
    document, pipes = Document(), [hv.streams.Pipe(overlay) for overlay in overlays[0]]
    for chart, pipe in zip(frames[0], pipes, strict=True):
        live = hv.DynamicMap(lambda data: data, streams=[pipe])
        whole = part(chart, moving=False) * live if _MOVING & set(chart.marks) else live
        document.add_root(pn.pane.HoloViews(whole, backend="bokeh").get_root(document))

    def draw(frame: int) -> None:
        for pipe, overlay in zip(pipes, overlays[frame], strict=True):
            pipe.send(overlay)

    return cpu_seconds(draw, frames)


def main(run: Run) -> None:
    analysis = pdfe.Analysis(run.catalogue, ["g", "r"])
    evaluation, rows = analysis.evaluation(), analysis.selection().rows
    strips, count = pdfe.StripMap.of(analysis, analysis.target), 3 if run.quick else 10
    of_threshold = plots.roc, plots.youden_j, plots.ratios, plots.confusion
    of_strip = plots.strip_grid, plots.strip_density, plots.strip_residuals, plots.strip_ridges
    actions = {
        "drag the threshold (6 plots)": [
            [figure.chart(evaluation, threshold) for figure in of_threshold]
            + [plots.completeness.chart(evaluation, rows[by], threshold) for by in ("r", "redshift")]
            for threshold in np.linspace(0.2, 0.8, count)
        ],
        "click a strip (4 plots)": [
            [figure.chart(strips, click % len(strips.strips)) for figure in of_strip]
            for click in range(count)
        ],
    }
    table = [
        {"action": action, "own canvas": on_canvases(frames), "HoloViews": through_holoviews(frames)}
        for action, frames in actions.items()
    ]
    run.table("The server's CPU seconds for a redraw, at the median", table)


if __name__ == "__main__":
    with benchmark("renderers", page="page", catalogues=1) as run:
        main(run)
