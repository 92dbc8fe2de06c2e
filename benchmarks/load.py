"""Eight browser tabs at work on one server, each with a catalogue of its own."""

import os
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import sync_playwright

import pdfe
from benchmarks.driver import Tab, launch_chromium, running_server
from benchmarks.harness import benchmark
from pdfe_app.tabs import TABS

BANDS = ["u", "g", "r", "i", "z"]
APART = 100  # added to the x values of one tab after another, so that a stray result shows
_CLEAN_UP_SECONDS = 60  # Bokeh keeps a closed tab's session for up to half a minute


def open_with_own_catalogue(tab: Tab, url: str, number: int, folder: Path) -> None:
    frame = pdfe.sample_catalogue().assign(mark=lambda rows: rows["g"] + APART * number)
    pdfe.write_table(frame, path := folder / f"catalogue-{number}.parquet")
    tab.load(url)
    tab.upload(path)
    tab.page.get_by_label("Add another column").select_option("mark")
    tab.press("Remove g")
    tab.page.get_by_role("button", name="Move mark", exact=True).press("ArrowLeft")
    tab.settle()


def act(tab: Tab, turn: int) -> None:
    """Start some work, and leave without waiting for it."""
    tab.page.get_by_role("tab", name=[*TABS][turn % len(TABS)]).click()
    for name in ("Add i", "Remove i"):
        if (button := tab.page.get_by_role("button", name=name, exact=True)).count():
            button.first.click()
            break


def shows_own_rows(tab: Tab, number: int) -> bool:
    tab.open("Grid & strips")
    x = tab.plotted("grid", "rows 0")["x"] - APART * number
    return bool(len(x) and (x > 0).all() and (x < APART).all())


def main() -> None:
    layer = os.environ.get("NUMBA_THREADING_LAYER", "workqueue")
    with (
        benchmark("load", page="page") as run,
        sync_playwright() as playwright,
        TemporaryDirectory() as folder,
        running_server(env={"NUMBA_THREADING_LAYER": layer}) as server,
    ):
        browser, process = launch_chromium(playwright), psutil.Process(server.process.pid)
        first = Tab(browser)  # loads every module and kernel, which then stay
        open_with_own_catalogue(first, server.url, 0, Path(folder))
        for name in TABS:
            first.open(name)
        first.close()
        time.sleep(_CLEAN_UP_SECONDS)
        before = peak = process.memory_info().rss
        tabs = [Tab(browser) for _ in range(3 if run.quick else 8)]
        for number, tab in enumerate(tabs):
            open_with_own_catalogue(tab, server.url, number, Path(folder))
        started, actions, checks = time.monotonic(), 0, []
        for turn in count():
            for number, tab in enumerate(tabs):
                act(tab, turn + number)
                actions, peak = actions + 1, max(peak, process.memory_info().rss)
            checks.append(shows_own_rows(tabs[turn % len(tabs)], turn % len(tabs)))
            if time.monotonic() - started > (20 if run.quick else 300):
                break
        seconds = time.monotonic() - started
        checks += [shows_own_rows(tab, number) for number, tab in enumerate(tabs)]
        problems = [problem for tab in tabs for problem in tab.problems]
        for tab in tabs:
            tab.close()
        time.sleep(_CLEAN_UP_SECONDS)
        result = {
            "actions": actions,
            "results checked": len(checks),
            "in the wrong tab": checks.count(False),
            "browser errors": len(problems),
            "server errors": server.log().count("Traceback"),
            "MB before": before / 1e6,
            "MB at the peak": peak / 1e6,
            "MB after closing": process.memory_info().rss / 1e6,
        }
        run.table(f"{len(tabs)} tabs for {seconds:.0f} s, with numba's {layer} layer", [result])
        assert all(checks) and not problems and "Traceback" not in server.log(), (problems, server.log())


if __name__ == "__main__":
    main()
