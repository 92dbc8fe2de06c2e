"""Make the README's screenshot and those of docs/gallery.md: `python -m benchmarks.screenshots [NAME...]`."""

import sys
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.driver import Tab, launch_chromium, link, running_server

ROOT = Path(__file__).parents[1]


def view(tab: str, values: dict[str, Any] | None = None, **sidebar: Any) -> str:
    return link(tab=tab, views={tab: values or {}}, **sidebar)


SHOTS = {
    "assets/screenshot": view("Grid & strips"),
    "docs/gallery/figure-1": view("Grid & strips", estimator="paper", strips=10),
    "docs/gallery/figure-2": view("Density", {"mode": "slices"}, columns=[*"ugri"], colours=True),
    "docs/gallery/figures-3-to-5": view("Lab", {"page": "trends", "n": 1000}),
    "docs/gallery/figure-6": view("Classify"),
    "docs/gallery/figure-7": view("Density"),
    "docs/gallery/figure-8": view("Density", {"mode": "bubbles"}, columns=[*"ugri"], colours=True, dark=True),
    "docs/gallery/table-6": view("Filters"),
    "docs/gallery/edr-figure-1": view("Errors", {"source": "three_peaks"}),
    "docs/gallery/edr-figure-2": view("Errors", {"source": "sine", "form": "published"}),
    "docs/gallery/errors": view("Errors", {"population": "STAR", "noise": True}, columns=[*"ugr"]),
    "docs/gallery/redshift": view("Redshift", columns=[*"ugriz"]),
    "docs/gallery/objects": view("Objects", columns=[*"ugriz"]),
    "docs/gallery/learn": view("Learn", {"step": 5, "revealed": True}),
}


def main(names: list[str]) -> None:
    with sync_playwright() as playwright, running_server() as server:
        browser = launch_chromium(playwright)
        for name, query in SHOTS.items():
            if names and Path(name).name not in names:
                continue
            tab, path = Tab(browser, scale=1.5), ROOT / f"{name}.png"
            tab.load(server.url + query)
            tab.page.wait_for_timeout(
                8000 if "bubbles" in query else 1000
            )  # the 3-D view draws after the page has settled
            assert not tab.problems and not tab.page.locator(".error:visible, .notice:visible").count(), name
            tab.page.screenshot(path=path)
            tab.close()
            print(path.relative_to(ROOT))


if __name__ == "__main__":
    main(sys.argv[1:])
