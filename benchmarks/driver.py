"""Start the app and drive it in Chromium, for the browser tests, benchmarks and screenshots."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Browser, Locator, Playwright

PATIENCE = 180  # seconds; the first fit may have to compile the kernels
_SERVE = [sys.executable, "-m", "pdfe_app.cli", "serve", "--no-browser", "--port"]


def link(**settings: Any) -> str:
    """The query string that opens the page with these settings."""
    return "?" + urlencode({"settings": json.dumps({"version": 2, **settings})})


def launch_chromium(playwright: Playwright) -> Browser:
    """The Chromium on PATH, or else Playwright's own."""
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    return playwright.chromium.launch(executable_path=next(found, None))


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log_path: Path

    def log(self) -> str:
        return self.log_path.read_text()


@contextmanager
def running_server(
    catalogue: Path | None = None, env: Mapping[str, str] | None = None, command: Sequence[str] = ()
) -> Iterator[Server]:
    """The app in a process of its own, on a free port of 127.0.0.1. A `command` gets the port appended."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [
        *(command or _SERVE),
        str(port),
        *([str(catalogue)] if catalogue else []),
    ]
    with TemporaryDirectory() as folder, (log_path := Path(folder, "log")).open("w") as log:
        process = subprocess.Popen(arguments, stdout=log, stderr=log, env={**os.environ, **(env or {})})
        try:
            while not _listens(port):
                if process.poll() is not None:
                    raise RuntimeError(f"The server stopped:\n{log_path.read_text()}")
                time.sleep(0.02)
            yield Server(f"http://127.0.0.1:{port}/", process, log_path)
        finally:
            process.kill()
            process.wait()


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class Tab:
    """One browser tab at 1366 × 768. Console errors and blocked outside requests collect in `problems`."""

    def __init__(self, browser: Browser, scale: float = 1) -> None:
        self.page = browser.new_page(viewport={"width": 1366, "height": 768}, device_scale_factor=scale)
        self.page.set_default_timeout(PATIENCE * 1000 / 2)
        self.problems: list[str] = []
        self.page.add_init_script(path=Path(__file__).with_name("driver.js"))
        self.page.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), self._block)
        self.page.on("console", self._hear)
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))

    def load(self, url: str) -> None:
        self.page.goto(url, timeout=PATIENCE * 1000)
        self.until(self.page.locator(".status").count)
        self.settle()

    def seconds_to_redraw(self, action: Callable[[], object], figure: str, mark: str) -> float:
        """From the input event of `action` until the mark has new data and every plot has been painted."""
        self.page.evaluate("(name) => stopwatch.arm(name)", f"{figure}/{mark}")
        action()
        self.page.evaluate("frameWhen(stopwatch.changed)")
        self.settle()
        return self.page.evaluate("stopwatch.painted - stopwatch.started") / 1000

    @property
    def received(self) -> int:
        """Bytes so far, over the websocket."""
        return self.page.evaluate("received")

    def close(self) -> None:
        self.page.context.close()

    def until(self, condition: Callable[[], Any], seconds: float = PATIENCE) -> Any:
        deadline = time.monotonic() + seconds
        while not (outcome := condition()):
            if self.problems or time.monotonic() > deadline:
                raise TimeoutError(f"The page did not get there. Its problems: {self.problems}")
            self.page.wait_for_timeout(30)
        return outcome

    def settle(self) -> None:
        """Wait until the server has answered and computed everything, and the browser has drawn it."""

        def settled() -> bool:
            before = self.page.evaluate("roundTrip()")
            return self.page.evaluate("roundTrip()") == before and not self.busy()

        self.until(settled)

    def busy(self) -> bool:
        return self.page.locator(".status").get_attribute("aria-busy") == "true"

    def open(self, tab: str) -> None:
        self.page.get_by_role("tab", name=tab).click()
        self.until(self.page.locator(f".tab-{tab.split()[0].lower()}").is_visible, 60)
        self.settle()

    def press(self, name: str) -> None:
        """Click the visible button with this name."""
        self.page.get_by_role("button", name=name, exact=True).first.click()
        self.settle()

    def select(self, label: str, option: str) -> None:
        self.page.get_by_role("combobox", name=label, exact=True).select_option(label=option)
        self.settle()

    def switch(self, label: str) -> None:
        self.page.get_by_role("switch").filter(has_text=label).locator(".bk-body").click()
        self.settle()

    def type(self, label: str, text: str) -> None:
        box = self.page.get_by_role("textbox", name=label, exact=True)
        box.fill(text)
        box.press("Enter")
        self.settle()

    def slider(self, label: str) -> Locator:
        title = self.page.locator(".bk-slider-title", has_text=re.compile(f"^{re.escape(label)}: "))
        return self.page.locator(".bk-input-group:visible", has=title).get_by_role("slider")

    def upload(self, *paths: Path, button: str = "Upload") -> None:
        self.page.locator("label", has_text=button).locator("input[type=file]").first.set_input_files(paths)
        self.page.evaluate("roundTrip()")
        self.until(lambda: not self.page.locator("label[aria-busy=true]").count())
        self.settle()

    def card(self, title: str) -> Locator:
        return self.page.get_by_role("figure", name=title)

    def rows(self, title: str) -> list[list[str]]:
        """The cells on a table's current page."""
        cells = """(rows) => rows.map((row) => [...row.querySelectorAll("[tabulator-field]")]
            .filter((cell) => cell.checkVisibility()).map((cell) => cell.textContent.trim()))"""
        return self.card(title).locator(".tabulator-row").evaluate_all(cells)

    def download(self, button: Locator, folder: Path) -> Path:
        with self.page.expect_download() as event:
            button.click()
        event.value.save_as(path := folder / event.value.suggested_filename)
        return path

    def plotted(self, figure: str, mark: str) -> dict[str, Any]:
        """The columns that the browser holds for one mark, as arrays; `xs` and `ys` are lists."""
        columns = self.page.evaluate(
            """(name) => {
                const plain = (value) => typeof value === "object" ? Array.from(value, plain) : value
                return Object.entries(named(name)?.data ?? {}).map(([field, all]) => [field, plain(all)])
            }""",
            f"{figure}/{mark}",
        )
        ragged = ("xs", "ys", "image")
        return {
            field: [np.array(row) for row in values if row] if field in ragged else np.array(values)
            for field, values in columns
        }

    def point(self, figure: str, x: float, y: float) -> tuple[float, float]:
        """Where in the window a figure shows the point (x, y)."""
        return self.page.evaluate(
            """([name, x, y]) => {
                const view = Bokeh.index.find_one(named(name))
                view.el.scrollIntoView({block: "nearest"})
                const {left, top} = view.el.getBoundingClientRect()
                return [left + view.frame.x_scale.compute(x), top + view.frame.y_scale.compute(y)]
            }""",
            [figure, float(x), float(y)],
        )

    def view_range(self, figure: str) -> list[float]:
        """The figure's x from and to, and y from and to."""
        ranges = "[named(name).x_range, named(name).y_range].flatMap(({start, end}) => [start, end])"
        return self.page.evaluate(f"(name) => {ranges}", figure)

    def tap(self, figure: str, x: float, y: float) -> None:
        self.page.mouse.click(*self.point(figure, x, y))
        self.settle()

    def drag(self, figure: str, start: tuple[float, float], end: tuple[float, float]) -> None:
        self.page.mouse.move(*self.point(figure, *start))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(figure, *end), steps=5)
        self.page.mouse.up()
        self.settle()

    def lasso(self, figure: str, corners: Sequence[tuple[float, float]]) -> None:
        """Drag through these points, and leave the button down: `page.mouse.up()` closes the lasso."""
        first, *others = (self.point(figure, *corner) for corner in corners)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for place in others:
            self.page.mouse.move(*place)

    def _hear(self, message: Any) -> None:
        if message.type == "error":
            self.problems.append(message.text)

    def _block(self, route: Any) -> None:
        self.problems.append(f"outside request: {route.request.url}")
        route.abort()
