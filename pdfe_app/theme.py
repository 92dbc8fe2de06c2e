"""The HTML around the page, with the CSS variables that the components read."""

from pathlib import Path
from urllib.parse import quote

from pdfe.plots.style import ACCENT, FAINT, FONT, INK, MUTED, PAPER, resolve

_HERE = Path(__file__).parent
_ASSETS = _HERE / "assets" if (_HERE / "assets").exists() else _HERE.parent / "assets"  # wheel or checkout


def _variables(dark: bool) -> str:
    colours = {role: resolve(role, dark) for role in (INK, MUTED, FAINT, PAPER, ACCENT)} | {
        "tint": f"{resolve(ACCENT, dark)}1f",
        "edge": f"{resolve(MUTED, dark)}77",
        "alarm": "#e5484d",
        "header": "#10141c" if dark else "#1d2140",
        "ground": "#0d1117" if dark else "#f3f4f8",
    }
    scheme = f"color-scheme: {'dark' if dark else 'light'};"
    return scheme + "".join(f" --{name}: {colour};" for name, colour in colours.items())


LOGO = "data:image/svg+xml," + quote((_ASSETS / "logo.svg").read_text("utf-8"))
TEMPLATE = (_HERE / "page.html").read_text("utf-8")
VARIABLES = {"logo": LOGO, "font": FONT, "light": _variables(dark=False), "dark": _variables(dark=True)}
