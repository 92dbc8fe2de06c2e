"""The time from a lasso or a zoom to the redrawn plots of the Objects tab, in Chromium."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Browser, sync_playwright

import pdfe
from benchmarks.driver import Tab, launch_chromium, link, running_server
from benchmarks.harness import benchmark

MILLION = 10**6


def enlarged(catalogue: pd.DataFrame, rows: int) -> pd.DataFrame:
    """Rows drawn again and again, each moved a little so that none is a copy."""
    rng, roles = np.random.default_rng(0), pdfe.guess_roles(catalogue)
    drawn = catalogue.sample(rows, replace=True, random_state=0, ignore_index=True)
    return drawn.assign(
        **{name: drawn[name] + rng.normal(0, 0.02, rows) for name in roles.bands + roles.positions}
    )


def times(browser: Browser, path: Path, rows: int, repeats: int) -> Iterator[dict[str, Any]]:
    with running_server(path) as server:
        tab, process = Tab(browser), psutil.Process(server.process.pid)
        tab.load(server.url + link(tab="Objects"))

        def release(figure: str, mark: str) -> tuple[float, float]:
            before = sum(process.cpu_times()[:2])
            seconds = tab.seconds_to_redraw(tab.page.mouse.up, figure, mark)
            return seconds, sum(process.cpu_times()[:2]) - before

        def row(action: str, target: float, measured: list[tuple[float, float]]) -> dict[str, Any]:
            seconds, work = zip(*measured, strict=True)
            medians = {"median (s)": statistics.median(seconds), "server CPU (s)": statistics.median(work)}
            return {
                "rows": rows,
                "action": action,
                "target (s)": target,
                **medians,
                "slowest (s)": max(seconds),
            }

        tab.press("Lasso")
        lassos, turn = [], np.linspace(0, 2 * np.pi, 40, endpoint=False)
        for centre in np.linspace(0.3, 2, repeats):
            tab.lasso("plane-1", list(zip(centre + np.cos(turn), 0.6 + 0.7 * np.sin(turn), strict=True)))
            lassos.append(release("sky", "selected image"))
        yield row("a lasso lights the other plots", 1.0 if rows >= MILLION else 0.3, lassos)
        tab.press("Zoom")
        zooms = []
        for left in np.linspace(-0.5, 0.5, repeats):
            tab.lasso("plane-1", [(left, -0.2), (left + 1, 0.5), (left + 3, 2)])
            zooms.append(release("plane-1", "image"))
            tab.press("Reset")
        yield row("a zoom redraws", 0.5, zooms)
        assert not tab.problems, tab.problems
        tab.close()


if __name__ == "__main__":
    with benchmark("objects", page="objects", catalogues=1) as run, sync_playwright() as playwright:
        browser, catalogue = launch_chromium(playwright), pdfe.read_catalogue(run.catalogue)
        results = list(times(browser, run.catalogue, len(catalogue), 3 if run.quick else 7))
        with TemporaryDirectory() as folder:
            if not run.quick:
                pdfe.write_table(enlarged(catalogue, MILLION), path := Path(folder, "million.parquet"))
                results += times(browser, path, MILLION, 7)
        run.table("From the release of the mouse to the last painted plot", results)
        browser.close()
