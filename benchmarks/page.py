"""The time from a user's action to the redrawn plot, in Chromium, and what a million rows send."""

import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import Browser, sync_playwright

import pdfe
from benchmarks.driver import Server, Tab, launch_chromium, link, running_server
from benchmarks.harness import benchmark
from pdfe_app.tabs import TABS
from sample_data.draw import draw

FIVE = ["u", "g", "r", "i", "z"]
_HAS_ROWS = '() => named("sizes/subsets 0")?.get_length()'
_HAS_AFTER = '() => named("edr-distribution/after")?.get_length()'  # the ROC comes later
REDRAW, OPEN, SERVE = 0.15, 3, 8  # the targets, in seconds


@contextmanager
def opened(browser: Browser, url: str) -> Iterator[Tab]:
    tab = Tab(browser)
    tab.load(url)
    yield tab
    assert not tab.problems, tab.problems
    tab.close()


def first_result(browser: Browser, url: str) -> tuple[float, float]:
    """When a new tab with an empty cache asked for the page, and when its first plot was drawn."""
    tab = Tab(browser)
    tab.page.goto(url, wait_until="commit", timeout=0)
    drawn, asked = tab.page.evaluate(
        'async () => [await frameWhen(() => isDrawn("grid", "rows 0")), performance.timeOrigin]'
    )
    tab.close()
    return asked / 1000, drawn / 1000


def start_up(browser: Browser, catalogue: Path, env: dict[str, str] | None = None) -> float:
    started = time.time()
    with running_server(catalogue, env) as server:
        return first_result(browser, server.url)[1] - started


def click(tab: Tab, name: str) -> None:
    tab.page.get_by_role("button", name=name, exact=True).click()


def move_first(tab: Tab) -> None:
    """Swap the first two filters, which changes every plot."""
    tab.page.get_by_role("button", name=re.compile("^Move ")).first.press("ArrowRight")


def actions(browser: Browser, url: str, repeats: int) -> Iterator[tuple[str, float, list[float]]]:
    """Each action's name, its target and its times, in seconds."""

    def series(tab: Tab, steps: list[Callable[[], object]], figure: str, mark: str) -> list[float]:
        return [tab.seconds_to_redraw(step, figure, mark) for step in steps]

    def slide(tab: Tab, label: str) -> list[Callable[[], object]]:
        return [partial(tab.slider(label).press, key) for key in ["ArrowRight", "ArrowLeft"] * 2 * repeats]

    yield "open the page", OPEN, [np.ptp(first_result(browser, url)) for _ in range(repeats + 1)][1:]
    with opened(browser, url) as tab:
        clicks = [partial(tab.page.mouse.click, *tab.point("grid", g, 20)) for g in (18.5, 22.5)]
        yield "click a strip", REDRAW, series(tab, clicks * 2 * repeats, "strip", "density")
        for name, figure, mark in (("Grid & strips", "grid", "rows 0"), ("Classify", "roc", "curve")):
            tab.open(name)
            reorder = [partial(move_first, tab)] * repeats
            yield f"{name}: reorder two filters", np.nan, series(tab, reorder, figure, mark)
            tab.press("Remove g")
            times = []
            for band in "uiz"[:repeats]:
                times += series(tab, [partial(click, tab, f"Add {band}")], figure, mark)
                tab.press(f"Remove {band}")
            yield f"{name}: add a second filter", np.nan, times
            tab.press("Add g")
        clicks = [partial(tab.page.mouse.click, *tab.point("j", ratio, 0.5)) for ratio in (0.3, 0.7)]
        yield "move the threshold on a plot", REDRAW, series(tab, clicks * 2 * repeats, "j", "threshold")
        yield (
            "move the threshold with the slider",
            REDRAW,
            series(tab, slide(tab, "Threshold"), "j", "threshold"),
        )
    with opened(browser, url + link(columns=FIVE)) as tab:
        for name, figure, mark in (("Grid & strips", "grid", "rows 0"), ("Classify", "roc", "curve")):
            tab.open(name)
            reorder = [partial(move_first, tab)] * repeats
            yield (
                f"{name}: reorder five filters",
                1.2 if name == "Classify" else np.nan,
                series(tab, reorder, figure, mark),
            )
    slices = link(columns=["g", "r", "i"], tab="Density", views={"Density": {"mode": "slices"}})
    with opened(browser, url + slices) as tab:
        yield (
            "move the slice",
            REDRAW,
            series(tab, slide(tab, "Slice at percentile"), "densities", "QSO contours"),
        )
    times = []
    for _ in range(repeats):
        with opened(browser, url + link(views={"Errors": {"noise": True}})) as tab:
            tab.page.get_by_role("tab", name="Errors").click()
            times.append(
                tab.page.evaluate(f"async () => await frameWhen({_HAS_AFTER}) - stopwatch.started") / 1000
            )
    yield "open Errors, with known noise: before and after", 3, times
    times = []
    for _ in range(repeats):
        with opened(browser, url) as tab:
            tab.page.get_by_role("tab", name="Filters").click()
            times.append(
                tab.page.evaluate(f"async () => await frameWhen({_HAS_ROWS}) - stopwatch.started") / 1000
            )
    yield "open Filters: the ranking's first rows", np.nan, times


def while_ranking(browser: Browser, server: Server) -> Iterator[tuple[str, float, list[float]]]:
    url = server.url
    with opened(browser, url) as ranking, opened(browser, url + link(tab="Classify")) as other:
        ranking.page.get_by_role("tab", name="Filters").click()
        ranking.page.evaluate(f"frameWhen({_HAS_ROWS})")
        step = partial(other.slider("Threshold").press, "ArrowRight")
        times = [other.seconds_to_redraw(step, "j", "threshold") for _ in range(3)]
        assert ranking.busy(), "The ranking ended too soon for this measurement."
        yield "move the threshold while another tab ranks", np.nan, times
        click(ranking, "Cancel")
        started, process = time.perf_counter(), psutil.Process(server.process.pid)
        while process.cpu_percent(interval=0.1) > 15:
            pass
        yield "Cancel, until the server is idle", np.nan, [time.perf_counter() - started]


def every_tab(browser: Browser, url: str, rows: int) -> dict[str, tuple[float, float]]:
    """Each step's seconds and megabytes, on new draws from the sample's model."""
    frame = draw(rows)
    rows = len(frame)
    results = {}
    pair = link(catalogue="large.csv", views={"Filters": {"filters": ["g", "r"]}})
    with TemporaryDirectory() as name, opened(browser, url + pair) as tab:
        pdfe.write_table(frame, path := Path(name, "large.csv"))

        def download(button: str) -> None:
            tab.download(tab.page.get_by_role("button", name=button, exact=True).first, Path(name))

        extras = {
            "Classify": {
                "save a figure as PDF": partial(download, "PDF"),
                "list the candidates": partial(tab.press, "Candidates"),
                "save them as FITS": partial(download, "FITS"),
            },
            "Filters": {"compare variable orders": partial(tab.press, "Variable order")},
        }
        steps: dict[str, Callable[[], object]] = {"upload CSV, and fit": partial(tab.upload, path)}
        for title in [*TABS][1:]:
            steps |= {f"open {title}": partial(tab.open, title), **extras.get(title, {})}
        for title, step in steps.items():
            started, received = time.perf_counter(), tab.received
            step()
            results[title] = time.perf_counter() - started, (tab.received - received) / 1e6
            errors = tab.page.locator(".error:visible").all_text_contents()
            assert not errors and tab.page.get_by_text(f"{rows:,} rows").count(), (title, errors)
    return results


def by_size(browser: Browser, sizes: list[int]) -> list[dict[str, Any]]:
    with running_server() as server:
        results = {rows: every_tab(browser, server.url, rows) for rows in sizes}
    return [
        {"action": title}
        | {f"{rows:,} rows": results[rows][title][0] for rows in sizes}
        | {"MB sent, at most": max(results[rows][title][1] for rows in sizes)}
        for title in results[sizes[0]]
    ]


def main() -> None:
    with benchmark("page", page="page", catalogues=1) as run, sync_playwright() as playwright:
        browser, repeats = launch_chromium(playwright), 1 if run.quick else 3
        with running_server(run.catalogue) as server:
            measured = chain(actions(browser, server.url, repeats), while_ranking(browser, server))
            results = []
            for result in measured:
                print(*result, flush=True)
                results.append(result)
        results.append(
            (
                "`pdfe serve` to the first result",
                SERVE,
                [start_up(browser, run.catalogue) for _ in range(repeats)],
            )
        )
        if not run.quick:
            with TemporaryDirectory() as empty:
                cold = start_up(browser, run.catalogue, {"NUMBA_CACHE_DIR": empty})
            results.append(("the same on the very first run", np.nan, [cold]))
        run.table(
            "From action to redrawn plot, in seconds",
            [
                {"action": name, "median": statistics.median(times), "slowest": max(times), "target": target}
                for name, target, times in results
            ],
            formats={"median": ".3f", "slowest": ".3f"},
        )
        sizes = [10**3] if run.quick else [10**3, 10**5, 10**6]
        run.table("Seconds until all is done, on simulated rows", by_size(browser, sizes))


if __name__ == "__main__":
    main()
