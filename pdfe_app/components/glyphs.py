"""Each kind of mark in Bokeh's terms."""

from typing import Any

import numpy as np
from bokeh import models
from bokeh.models.renderers.glyph_renderer import GlyphRenderer

from pdfe.plots import chart as marks
from pdfe.plots.chart import Mark
from pdfe.plots.style import FONT, TRIANGLE_ANGLES, resolve

_NO_PATH = {"xs": np.empty(0), "ys": np.empty(0), "colour": "#00000000", "tip": ""}


class Layer:
    """One mark's renderer. It remembers what it shows, since even setting an equal value costs Bokeh time."""

    def __init__(self, name: str, mark: Mark, dark: bool) -> None:
        self._shown: tuple[Mark, bool] | None = (mark, dark)
        self._kind, self.data, self._look = _describe(mark, dark)
        self._source = models.ColumnDataSource(self.data, name=name)
        self._glyph = self._kind(**self._look)
        self.renderer = GlyphRenderer(
            data_source=self._source,
            glyph=self._glyph,
            selection_glyph=None,
            nonselection_glyph=None,
        )

    def draw(self, mark: Mark, dark: bool) -> bool:
        """False if the mark needs another kind of glyph."""
        if (mark, dark) != self._shown:
            kind, data, look = _describe(mark, dark)
            if kind is not self._kind:
                return False
            self._fill(data)
            self._glyph.update(
                **{name: value for name, value in look.items() if value != self._look.get(name)}
            )
            self._shown, self._look = (mark, dark), look
        return True

    def clear(self) -> None:
        self._shown = None
        self._fill({field: [] for field in self.data})

    def _fill(self, data: dict[str, Any]) -> None:
        # BokehJS may paint new paths with the index of the old ones, and throws if there are fewer.
        if "xs" in data and (short := len(self.data["xs"]) - len(data["xs"])) > 0:
            data = {field: [*values, *[_NO_PATH[field]] * short] for field, values in data.items()}
        if self.data.keys() != data.keys() or not all(_same(self.data[field], data[field]) for field in data):
            self.data = self._source.data = data


def _same(old: Any, new: Any) -> bool:
    if len(old) != len(new):
        return False
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray):
        return old.tobytes() == new.tobytes()
    return all(_same(a, b) if isinstance(a, np.ndarray) else a == b for a, b in zip(old, new, strict=True))


def _describe(mark: Mark, dark: bool) -> tuple[type, dict[str, Any], dict[str, Any]]:
    """The kind of glyph, its data source's columns, and its properties."""
    if isinstance(mark.colour, str):
        colour, extra = resolve(mark.colour, dark), {}
    else:
        colour, extra = "colour", {"colour": [resolve(each, dark) for each in mark.colour]}
    if mark.tips is not None:
        extra["tip"] = list(mark.tips)
    kind, data, look = _glyph(mark, colour, dark)
    return kind, data | extra, {field: field for field in data} | look


def _floats(**columns: Any) -> dict[str, Any]:
    return {field: np.array(values, np.float64, ndmin=1) for field, values in columns.items()}


def _paths(mark: marks.Lines | marks.Polygons) -> dict[str, Any]:
    return {
        "xs": [np.array(x, np.float64) for x in mark.xs],
        "ys": [np.array(y, np.float64) for y in mark.ys],
    }


def _glyph(mark: Mark, colour: str, dark: bool) -> tuple[type, dict[str, Any], dict[str, Any]]:
    """Bokeh's glyph for a mark, its columns (named as the glyph's properties), and its other properties."""
    outline = getattr(mark, "outline", None)
    fill = {"fill_color": colour, "fill_alpha": mark.alpha, "line_color": outline and resolve(outline, dark)}
    pen: dict[str, Any] = {"line_color": colour, "line_alpha": mark.alpha, "line_join": "round"}
    if isinstance(mark, marks.Line | marks.Lines | marks.Rule):
        pen |= {"line_width": mark.width, "line_dash": mark.dash}
    if isinstance(mark, marks.Points) and mark.marker != "circle":
        fill |= {"marker": "triangle", "angle": np.radians(TRIANGLE_ANGLES[mark.marker])}
    match mark:
        case marks.Points() if np.ndim(mark.size):
            return models.Scatter, _floats(x=mark.x, y=mark.y, size=mark.size), fill
        case marks.Points():
            return models.Scatter, _floats(x=mark.x, y=mark.y), fill | {"size": mark.size}
        case marks.Line():
            return models.Line, _floats(x=mark.x, y=mark.y), pen
        case marks.Lines():
            return models.MultiLine, _paths(mark), pen
        case marks.Polygons():
            return models.Patches, _paths(mark), fill
        case marks.Boxes():
            return models.Quad, dict(zip(("left", "right", "bottom", "top"), mark.sides(), strict=True)), fill
        case marks.Rule() if mark.x is not None:
            return models.VSpan, _floats(x=mark.x), pen
        case marks.Rule():
            return models.HSpan, _floats(y=mark.y), pen
        case marks.Text():
            font = {"text_font": {"value": FONT}, "text_font_size": f"{mark.size}px", "text_color": colour}
            place = {"text_align": mark.align, "text_baseline": mark.baseline, "text_alpha": mark.alpha}
            return models.Text, _floats(x=mark.x, y=mark.y) | {"text": list(mark.text)}, font | place
        case marks.Image():
            frame = _floats(x=mark.x[0], y=mark.y[0], dw=np.ptp(mark.x), dh=np.ptp(mark.y))
            pixels = np.ascontiguousarray(mark.rgba(dark)).view(np.uint32)[..., 0]
            return models.ImageRGBA, frame | {"image": [pixels]}, {"global_alpha": mark.alpha}
    raise TypeError(f"Cannot draw a {type(mark).__name__}.")
