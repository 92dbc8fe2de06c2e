"""The page's name and logo, and the CSS variables that its components read."""

from pathlib import Path
from urllib.parse import quote

from pdfe.plots.style import ACCENT, FAINT, FONT, INK, MUTED, PAPER, resolve

_PACKAGE = Path(__file__).parents[1]
_ASSETS = (
    _PACKAGE / "assets" if (_PACKAGE / "assets").exists() else _PACKAGE.parent / "assets"
)  # or a checkout


def _variables(dark: bool) -> str:
    values = {role: resolve(role, dark) for role in (INK, MUTED, FAINT, PAPER, ACCENT)} | {
        "tint": f"{resolve(ACCENT, dark)}1f",
        "soft": f"{resolve(ACCENT, dark)}80",
        "edge": f"{resolve(MUTED, dark)}77",
        "alarm": "#e5484d",
        "header": "#10141c" if dark else "#1d2140",
        "ground": "#0d1117" if dark else "#f3f4f8",
        "font": FONT,
    }
    scheme = f"color-scheme: {'dark' if dark else 'light'};"
    return scheme + "".join(f" --{name}: {value};" for name, value in values.items())


TITLE = "PDFe Explorer"
LOGO = "data:image/svg+xml," + quote((_ASSETS / "logo.svg").read_text("utf-8"))
LIGHT, DARK = _variables(dark=False), _variables(dark=True)
