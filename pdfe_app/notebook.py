"""The page in a notebook, on a table that is in memory already."""

import asyncio
from typing import Any

import pandas as pd
import panel as pn

from pdfe.analysis import Analysis
from pdfe.errors import InputError
from pdfe.photometry.vectors import as_catalogue
from pdfe.regions.kinds import Region
from pdfe_app.page import Explorer
from pdfe_app.state import Catalogue, Store
from pdfe_app.tabs import TABS

_STYLE_SHEETS = "/panel-preview/static/extensions/panel/"  # where Panel has Jupyter serve them


class Exploration(Explorer):
    """The page, as a Panel object. Its attributes follow what is on screen."""

    def __init__(self, store: Store, height: str) -> None:
        super().__init__(store, height)
        self.frame.on_msg(self._on_drawn)

    @property
    def analysis(self) -> Analysis:
        """The sidebar's choices, with Classify's rule and prior. It keeps the fits that the page has made."""
        return self.store.analysis

    @property
    def selection(self) -> pd.DataFrame:
        """The selected rows, with all their columns and the table's index."""
        return self.store.selection.rows

    @property
    def region(self) -> Region | None:
        """The gestures behind `selection`, for `Analysis(inside=...)`. None if it is empty."""
        return self.store.selection.region

    def select(self, rows: Region | Any) -> None:
        """Change the page's selection.

        Parameters
        ----------
        rows : region, or array-like of bool with one value for each row
        """
        if isinstance(rows, Region):
            self.store.selection.choose(rows, "new")
        else:
            mask = pd.array(rows, dtype="boolean").to_numpy(bool, na_value=False)
            if len(mask) != (count := len(self.store.catalogue.frame)):
                raise InputError(f"Give true or false for each of the {count:,} rows, not for {len(mask):,}.")
            self.store.selection.pick(mask.nonzero()[0], "new")

    def _on_drawn(self, _: Any) -> None:
        """Until now the work was done at once: Panel mixes up changes made before the browser listens."""
        self.store.runner.use_loop(asyncio.get_running_loop())
        if (document := pn.state.curdoc) is not None and document.session_context is None:
            document.template_variables["dist_url"] = _STYLE_SHEETS  # or later parts would ask Panel's CDN


def explore(table: Any, *, tab: str = "Objects", name: str = "table", height: int = 768) -> Exploration:
    """Open the page on a table. As the last line of a cell in JupyterLab, it shows there.

    Parameters
    ----------
    table : DataFrame or astropy table
        It is not changed.
    tab : str
        The tab to begin with.
    name : str
        What the page and its scripts call the table.
    height : int
        In pixels.

    Returns
    -------
    Exploration
        With the current `analysis`, `selection` and `region`.

    Examples
    --------
    >>> import pdfe, pdfe_app
    >>> page = pdfe_app.explore(pdfe.sample_catalogue().head(1000))
    >>> page.analysis.filters, len(page.selection)
    (('g', 'r'), 0)
    """
    if tab not in TABS:
        raise InputError(f"The tabs are {', '.join(TABS)}; there is no {tab!r}.")
    # A copy of its own, or a later cell could change the rows under the fits.
    frame = as_catalogue(table).copy().rename(columns=str)
    catalogue = Catalogue.of(frame, name, name if name.isidentifier() else "table")
    catalogue.require_numbers()
    pn.extension("tabulator", inline=True)  # or a notebook would fetch its scripts from the web
    store = Store(catalogue)
    store.tab = tab
    return Exploration(store, f"{height}px")
