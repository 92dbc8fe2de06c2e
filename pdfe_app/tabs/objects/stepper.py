"""Two buttons, and the keys that press them."""

from collections.abc import Callable
from pathlib import Path

from pdfe_app.components.base import Element, source


class Stepper(Element):
    """Calls `step` with -1 or 1."""

    _esm = source("dom.js", Path(__file__).with_name("stepper.js"))

    def __init__(self, step: Callable[[int], object]) -> None:
        super().__init__()
        self.on_msg(lambda event: step(-1 if event.data < 0 else 1))
