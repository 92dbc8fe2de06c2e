"""The 3-D view, in Panel's Plotly pane. plotly.js is fetched only when the first one is drawn."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import panel as pn
import param
from panel.custom import Child
from panel.io.resources import DIST_DIR

from pdfe.plots.camera import FOCUS, Camera
from pdfe.plots.style import FAINT, FONT, INK, MUTED, resolve
from pdfe_app.components.base import Element, source

if TYPE_CHECKING:
    from pdfe.plots.scene import Scene

_HERE = Path(__file__).parent
_NO_TAGS = str.maketrans("<>", "‹›")  # plotly.js reads text as HTML, but in 3-D it would print "&lt;"


class Turntable(Element):
    """Holds a Plotly pane. The mouse and the arrow keys call `on_turn(azimuth, elevation, zoom)`."""

    plot = Child()
    library = param.String("")
    loaded = param.Boolean(False)

    css = _HERE / "turntable.css"
    _esm = source("dom.js", _HERE / "turntable.js")

    def __init__(self, on_turn: Callable[[float, float, float], object]) -> None:
        super().__init__(sizing_mode="stretch_both")
        self.figure: dict[str, Any] = {}
        self._on_turn, self._camera = on_turn, np.array([0.0, 0.0, 1.0])
        self.param.watch(lambda _: self._draw(), "loaded")
        self.on_msg(lambda event: on_turn(*(self._camera + np.append(event.data, 0))))

    def draw(self, scene: "Scene", azimuth: float, elevation: float, zoom: float, dark: bool) -> None:
        self._camera = np.array([azimuth, elevation, zoom])
        self.figure = _plotly_figure(scene, Camera(azimuth, elevation, zoom), dark)
        script = next(DIST_DIR.glob("bundled/plotlyplot/plotly*.js")).relative_to(DIST_DIR)
        self.library = f"static/extensions/panel/{script.as_posix()}"
        self._draw()

    def _draw(self) -> None:
        if self.plot is not None:
            self.plot.object = self.figure
        elif self.loaded:
            pn.extension("plotly")
            settings = {"displayModeBar": False, "typesetMath": False}
            self.plot = pn.pane.Plotly(self.figure, config=settings, sizing_mode="stretch_both", margin=0)
            self.plot.param.watch(self._on_drag, "relayout_data")

    def _on_drag(self, event: Any) -> None:
        if camera := (event.new or {}).get("scene.camera"):
            self._on_turn(*Camera.at([camera["eye"][axis] - camera["center"][axis] for axis in "xyz"]))


def _plotly_figure(scene: "Scene", camera: Camera, dark: bool) -> dict[str, Any]:
    traces = [
        {
            **dict(zip("xyz", swarm.points.T.copy(), strict=True)),
            "type": "scatter3d",
            "mode": "markers",
            "name": swarm.label.translate(_NO_TAGS),
            "hoverinfo": "x+y+z+name",
            "marker": {"size": swarm.diameters, "color": swarm.colour, "opacity": 0.6, "line": {"width": 0}},
        }
        for swarm in scene.swarms
    ]
    style = {"gridcolor": resolve(FAINT, dark), "linecolor": resolve(MUTED, dark), "showline": True}
    style |= {
        "zeroline": False,
        "showspikes": False,
        "showbackground": False,
        "ticks": "outside",
        "nticks": 6,
    }
    axes = {
        f"{name}axis": style | {"title": {"text": label.translate(_NO_TAGS)}, "range": list(limits)}
        for name, label, limits in zip("xyz", scene.labels, scene.ranges, strict=True)
    }
    eye, focus = (dict(zip("xyz", place.tolist(), strict=True)) for place in (camera.eye, FOCUS))
    layout = {
        "scene": axes | {"aspectmode": "cube", "camera": {"eye": eye, "center": focus}},
        "font": {"color": resolve(INK, dark), "family": FONT},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "margin": dict.fromkeys("lrtb", 0),
        "showlegend": False,
    }
    return {"data": traces, "layout": layout}
