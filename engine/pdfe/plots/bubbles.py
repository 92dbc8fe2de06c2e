"""Three variables as bubbles whose area is the density (the paper's Figure 8), on screen and in print."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pdfe.classification.maps import ClassMap
from pdfe.core.validation import Floats
from pdfe.grids import Bubbles
from pdfe.plots.chart import Key, Span, span
from pdfe.plots.densities import Look
from pdfe.plots.style import FAINT, FONT, INK, MUTED, resolve

_LARGEST = 26  # diameter in pixels
_OPACITY = 0.6
_NO_TAGS = str.maketrans("<>", "‹›")  # plotly.js reads text as HTML, but in 3-D it would print "&lt;"


@dataclass(frozen=True, eq=False)
class BubbleChart:
    cutoff: float
    bubbles: dict[Any, Bubbles]
    labels: list[str]
    ranges: list[Span]
    look: Look

    @classmethod
    def of(cls, found: ClassMap, columns: list[int], look: Look, hidden: float) -> "BubbleChart":
        """With the cut-off that hides the share `hidden` of the probability."""
        cutoff = found.cutoff(hidden)
        every = found.bubbles(cutoff)
        bubbles = {name: every[name] for name in look.classes}
        # The box fits the bubbles at a low cut-off, so that it stands still while the slider moves.
        most = found.bubbles(found.cutoff(min(hidden, 0.1)))
        ranges = [
            span(axis, pad=0.06) for axis in np.concatenate([shown.points for shown in most.values()]).T
        ]
        return cls(cutoff, bubbles, [look.labels[column] for column in columns], ranges, look)

    def legend(self) -> list[Key]:
        return [
            Key(f"{name} ({shown.hidden:.0%} hidden)", "dot", self.look.palette[name], 1.0)
            for name, shown in self.bubbles.items()
        ]

    def diameters(self, name: Any) -> Floats:
        peak = max(shown.density.max(initial=0) for shown in self.bubbles.values())
        return _LARGEST * np.sqrt(self.bubbles[name].density / peak)

    def plotly(self, dark: bool) -> dict[str, Any]:
        """The figure for plotly.js."""
        traces = [
            dict(zip("xyz", shown.points.T.tolist(), strict=True))
            | {
                "type": "scatter3d",
                "mode": "markers",
                "name": str(name).translate(_NO_TAGS),
                "hoverinfo": "x+y+z+name",
            }
            | {"marker": self._marker(name)}
            for name, shown in self.bubbles.items()
        ]
        style = {"gridcolor": resolve(FAINT, dark), "linecolor": resolve(MUTED, dark), "showline": True}
        style |= {"zeroline": False, "showspikes": False, "ticks": "outside", "nticks": 6}
        scene = {
            f"{name}axis": style | {"title": {"text": label.translate(_NO_TAGS)}, "range": limits}
            for name, label, limits in zip("xyz", self.labels, self.ranges, strict=True)
        }
        layout = {
            "scene": scene | {"aspectmode": "cube"},
            "font": {"color": resolve(INK, dark), "family": FONT},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "margin": dict.fromkeys("lrtb", 0),
            "showlegend": False,
        }
        return {"data": traces, "layout": layout}

    def save(self, path: str | Path, azimuth: float, elevation: float, note: str = "") -> None:
        """Write a PNG, SVG or PDF, seen from these angles in degrees."""
        from matplotlib.figure import Figure

        from pdfe.plots.style import matplotlib_text as literal

        if figure := Figure(figsize=(6.0, 5.4), layout="constrained"):
            axes = figure.add_subplot(projection="3d", azim=azimuth, elev=elevation)
            for (name, shown), key in zip(self.bubbles.items(), self.legend(), strict=True):
                areas = (0.5 * self.diameters(name)) ** 2
                axes.scatter(*shown.points.T, s=areas, color=key.colour, alpha=_OPACITY, linewidths=0)
            for name, label, limits in zip("xyz", self.labels, self.ranges, strict=True):
                axes.set(**{f"{name}label": literal(label), f"{name}lim": limits})
            axes.minorticks_off()
            axes.locator_params(nbins=5)
            axes.set_box_aspect((1, 1, 1), zoom=0.88)
            labels = [literal(key.label) for key in self.legend()]
            figure.legend(
                axes.collections, labels, loc="outside upper center", ncols=3, frameon=False, fontsize=9
            )
            footnote = f"Densities under {self.cutoff:.2g} are hidden. {note}"
            figure.text(0.995, 0.008, footnote, ha="right", fontsize=7, color="0.4")
            figure.savefig(path, dpi=300)

    def _marker(self, name: Any) -> dict[str, Any]:
        sizes = self.diameters(name).round(1).tolist()
        return {"size": sizes, "color": self.look.palette[name], "opacity": _OPACITY, "line": {"width": 0}}
