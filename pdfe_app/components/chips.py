"""Columns as chips, to choose and to put in order."""

import param

from pdfe.photometry.roles import Roles
from pdfe_app.components import controls
from pdfe_app.components.base import Element, source


class Chips(Element):
    """The `chosen` columns in their order, the other `bands` one click away, and a menu of the `others`."""

    chosen = param.List([])
    bands = param.List([])
    others = param.List([])

    css = "chips.css"
    _esm = source("dom.js", "chips.js")

    def display(self, chosen: list[str], roles: Roles) -> None:
        """Show a catalogue's columns, and tell nobody."""
        others = [column for column in roles.numeric if column not in roles.bands]
        with controls.quiet(self):
            self.param.update(chosen=list(chosen), bands=list(roles.bands), others=others)
