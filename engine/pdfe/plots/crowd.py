"""Every row of a catalogue on a plane: as dots while few are in view, and otherwise as an image."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from pdfe.core.validation import Floats, quoted
from pdfe.errors import InputError
from pdfe.inspection.census import Census
from pdfe.plots import raster
from pdfe.plots.chart import Image, Mark, Points
from pdfe.plots.raster import Pixels, View
from pdfe.plots.rows import Rows
from pdfe.plots.style import BLUE, INK, PAPER, SELECTED, VIRIDIS, Palette
from pdfe.regions.quantities import Plane
from pdfe.regions.sky import Sky

COLOURINGS = ("class", "probability", "typicality")
MOST_DOTS = 20_000
_MOST_CLASSES, _LEVELS, _MOST_KEPT = 6, 10, 6
_GREY, _LEFT_OUT = "#8a94a6", "#b4bac6"
_SCALE = ("#5b3fa8", *VIRIDIS[2:-1], "#f5c518")  # Viridis without the ends that vanish on black or on white
_RAREST = -3  # the log of the typicality at which the scale ends
_kept: WeakKeyDictionary[Census, dict[Any, dict[str, Mark]]] = WeakKeyDictionary()


class _Groups(NamedTuple):
    """Rows by their colour. Later groups are drawn on top. Group 0 has no class or value."""

    codes: NDArray[np.int8]
    colours: list[str]
    labels: list[str]
    scale: Image | None = None  # an empty image that carries the colour bar


@dataclass(frozen=True)
class Crowd:
    """The rows of `census` on a `plane`, within a `view` that fills so many `pixels`."""

    census: Census
    plane: Plane
    view: View
    pixels: Pixels

    @property
    def rows(self) -> Rows:
        x, y = self.census.quantities.on(self.plane)
        return Rows(x, y, self.census.listed("all"), self.plane)

    def marks(
        self, colour: str, palette: Mapping[Any, str] | None, selected: Any, highlighted: int | None
    ) -> dict[str, Mark]:
        """The rows, faded if many are `selected`; those; and a ring around the `highlighted` one."""
        palette = Palette(self.census.classes) if palette is None else palette
        kept, key = (
            _kept.setdefault(self.census, {}),
            (self.plane, self.view, self.pixels, colour, str(palette)),
        )
        marks = kept[key] = kept.pop(key) if key in kept else self._coloured(colour, palette)
        if len(kept) > _MOST_KEPT:
            kept.pop(next(iter(kept)))
        all_x, all_y = self.census.quantities.on(self.plane)
        x, y = (all_x[:0], all_y[:0]) if selected is None else (all_x[selected], all_y[selected])
        if len(x) > 1:
            marks = {name: replace(mark, alpha=0.45 * mark.alpha) for name, mark in marks.items()}
        ring = [] if highlighted is None else [highlighted]
        return marks | {
            **self._selection(x, y),
            "ring": Points(all_x[ring], all_y[ring], 13, colour=INK),
            "gap": Points(all_x[ring], all_y[ring], 9, colour=PAPER),
            "highlighted": Points(all_x[ring], all_y[ring], 5, colour=INK),
        }

    def _in_view(self, x: Floats, y: Floats) -> NDArray[np.bool_]:
        (left, right), (bottom, top) = self._ascending
        return (left <= x) & (x <= right) & (bottom <= y) & (y <= top)

    @property
    def _ascending(self) -> View:
        x, y = self.view
        return (min(x), max(x)), (min(y), max(y))

    def _selection(self, x: Floats, y: Floats) -> dict[str, Mark]:
        has_room = isinstance(self.plane, Sky)  # a second line of legend would resize a plane under the lasso
        label, visible = f"{len(x):,} selected" if len(x) and has_room else "", self._in_view(x, y)
        image = Image(np.zeros((1, 1, 4), np.uint8), *self._ascending)
        if visible.sum() > MOST_DOTS // 10:
            counts = raster.count(x, y, np.zeros(len(x), np.int8), self._ascending, self.pixels)
            image, visible = replace(image, values=raster.blend(counts, [SELECTED])), visible & False
        dots = Points(x[visible], y[visible], 4, colour=SELECTED, label=label)
        return {"selected image": image, "selection": dots}

    def _coloured(self, colour: str, palette: Mapping[Any, str]) -> dict[str, Mark]:
        if colour not in COLOURINGS:
            raise InputError(f"Objects are coloured by {quoted(COLOURINGS)}, not by {colour!r}.")
        groups = _by_class(self.census, palette) if colour == "class" else _by_score(self.census, colour)
        x, y = self.census.quantities.on(self.plane)
        visible = np.flatnonzero(self._in_view(x, y))
        image = replace(groups.scale or Image(np.zeros((1, 1, 4), np.uint8), (0, 1), (0, 1)), **self._edges)
        if len(visible) > MOST_DOTS:
            counts = raster.count(x, y, groups.codes, self._ascending, self.pixels)
            values = _levels(counts, colour) if groups.scale else raster.blend(counts, groups.colours)
            image, visible = replace(image, values=values), visible[:0]
        marks: dict[str, Mark] = {"image": image}
        size, codes = float(np.interp(len(visible), [300, 3000, MOST_DOTS], [5, 3, 2])), groups.codes[visible]
        for code, (shade, label) in enumerate(zip(groups.colours, groups.labels, strict=True)):
            members = visible[codes == code]
            marks[f"rows {code}"] = Points(
                x[members], y[members], size, colour=shade, alpha=0.75, label=label
            )
        return marks

    @property
    def _edges(self) -> dict[str, Any]:
        return dict(zip("xy", self._ascending, strict=True))


def _by_class(census: Census, palette: Mapping[Any, str]) -> _Groups:
    classes = census.classes
    named = [name for place, name in enumerate(classes) if place < _MOST_CLASSES or name == census.target]
    others = ["others"] if len(named) < len(classes) else []
    first = 1 + len(others)
    groups = np.array([named.index(name) + first if name in named else 1 for name in classes] + [0], np.int8)
    colours = [BLUE if name is None else palette.get(name, _GREY) for name in named]
    labels = ["" if name is None else str(name) for name in named]
    left_out = "left out" if np.mean(census.codes < 0) > 0.002 else ""
    return _Groups(
        groups[census.codes], [_LEFT_OUT, *(_GREY for _ in others), *colours], [left_out, *others, *labels]
    )


def _by_score(census: Census, name: str) -> _Groups:
    """The higher the level, the more striking the row: the likelier a target, or the less typical."""
    values = census.score(name)
    if name == "probability":
        shares, scale = (
            values,
            Image(np.full((1, 1), np.nan), (0, 1), (0, 1), _SCALE, (0, 1), label=f"p({census.target})"),
        )
    else:
        shares = np.log10(np.maximum(values, 10.0**_RAREST)) / _RAREST
        scale = Image(
            np.full((1, 1), np.nan), (0, 1), (0, 1), _SCALE[::-1], (_RAREST, 0), label="log typicality"
        )
    codes = np.nan_to_num(np.minimum(shares * _LEVELS, _LEVELS - 1) + 1).astype(np.int8)
    shades = replace(scale, values=_centres(name)[None]).rgba(dark=False)[0]
    colours = [_LEFT_OUT, *(f"#{shade[:3].tobytes().hex()}" for shade in shades)]
    return _Groups(codes, colours, [""] * len(colours), scale)


def _centres(name: str) -> Floats:
    """The value that each level stands for."""
    return (np.arange(_LEVELS) + 0.5) / _LEVELS * (1 if name == "probability" else _RAREST)


def _levels(counts: raster.Counts, name: str) -> Floats:
    """Each pixel's mean probability, or the typicality of its rarest row; NaN where it has no scored row."""
    scored = counts[..., 1:]
    centres, totals = _centres(name)[: scored.shape[2]], scored.sum(axis=2)
    sums = (
        scored @ centres if name == "probability" else np.where(scored > 0, centres, 0).min(axis=2, initial=0)
    )
    return np.where(totals > 0, sums / np.maximum(totals, 1) if name == "probability" else sums, np.nan)
