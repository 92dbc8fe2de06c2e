"""A rotatable 3-D plot. plotly.js is fetched from Panel's own files when the first one is drawn."""

import param
from panel.io.resources import DIST_DIR

from pdfe_app.components.base import Element, source


class Scene(Element):
    """A plotly `figure`. Dragging and the arrow keys change `angles`: azimuth and elevation in degrees."""

    figure = param.Dict({})
    angles = param.List([0, 0])
    library = param.String("")

    _esm = source("dom.js", "scene.js")
    css = "scene.css"

    def __init__(self) -> None:
        script = next(DIST_DIR.glob("bundled/plotlyplot/plotly*.js")).relative_to(DIST_DIR)
        super().__init__(library=f"static/extensions/panel/{script.as_posix()}", sizing_mode="stretch_both")
