"""The bar of tabs, with the buttons that fold the sidebar and change the theme."""

from typing import ClassVar

import param

from pdfe_app.components.base import source
from pdfe_app.components.widgets import Choice


class Header(Choice):
    """Its `value` is the open tab, and its `label` the app's name."""

    dark = param.Boolean(False)
    logo = param.String("", doc="The address of an image.")

    _esm = source("dom.js", "header.js")
    _stylesheets: ClassVar = [source("base.css", "header.css")]
