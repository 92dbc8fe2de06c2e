"""The font of the page, and its colours in light and dark."""

from collections.abc import Iterable
from typing import Any

FONT = "Helvetica, Arial, sans-serif"

# Colours by role. A mark may name one of these wherever it takes "#rrggbb".
INK, MUTED, FAINT, PAPER, ACCENT = "ink", "muted", "faint", "paper", "accent"
_LIGHT = {INK: "#1c2430", MUTED: "#667085", FAINT: "#e4e7ec", PAPER: "#ffffff", ACCENT: "#6941c6"}
_DARK = {INK: "#e8ecf2", MUTED: "#98a2b3", FAINT: "#2c3442", PAPER: "#171c26", ACCENT: "#b9a0ff"}

# After Okabe and Ito's colour-blind-safe set; each is readable on both backgrounds.
VERMILION, BLUE, GREEN, AMBER, PINK, SKY = "#e2621b", "#2b83c6", "#12a67d", "#d9a400", "#cc79a7", "#56b4e9"
SERIES = (VERMILION, BLUE, GREEN, AMBER, PINK, SKY)
VIRIDIS = ("#440154", "#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#fde725")
SELECTED = "#f0148c"  # unlike any class's
DIVERGING = (BLUE, PAPER, VERMILION)
MATPLOTLIB_MARKERS = {"circle": "o", "up": "^", "down": "v", "left": "<", "right": ">"}
TRIANGLE_ANGLES = {"up": 0, "left": 90, "down": 180, "right": 270}  # in degrees, for Bokeh

_USUAL_CLASSES = {"qso": VERMILION, "quasar": VERMILION, "galaxy": BLUE, "star": GREEN}


def resolve(colour: str, dark: bool = False) -> str:
    """A role's "#rrggbb" in this theme. Two hex digits of opacity may follow the role: see `tint`."""
    role, _, opacity = colour.partition(":")
    return (_DARK if dark else _LIGHT).get(role, role) + opacity


def tint(colour: str, opacity: float) -> str:
    return f"{colour}:{round(255 * opacity):02x}"


def fade(colour: str) -> tuple[str, str]:
    """Colour stops for an image that runs from transparent to `colour`."""
    return tint(colour, 0), colour


def matplotlib_text(text: str) -> str:
    """matplotlib would take $…$ for TeX."""
    return text.replace("$", r"\$")


def bokeh_text(text: str) -> str:
    """Bokeh would take $$…$$, \\[…\\] and \\(…\\) for TeX."""
    return text.replace("$", "$\u200b").replace("\\", "\\\u200b")


class Palette(dict[Any, str]):
    """One colour per class. Quasars, galaxies and stars always keep theirs.

    Parameters
    ----------
    classes : iterable
        In the order in which they choose. Those that come after the sixth, or are not listed, are grey.

    Examples
    --------
    >>> Palette(["dwarf", "QSO"])
    {'QSO': '#e2621b', 'dwarf': '#2b83c6'}
    """

    def __init__(self, classes: Iterable[Any] = ()) -> None:
        names = list(classes)
        usual = {name: colour for name in names if (colour := _USUAL_CLASSES.get(str(name).lower()))}
        spare = [colour for colour in SERIES if colour not in usual.values()]
        super().__init__(
            usual | dict(zip((name for name in names if name not in usual), spare, strict=False))
        )

    def __missing__(self, name: Any) -> str:
        return "#8a94a6"
