"""What the server makes for each browser tab."""

import asyncio
import logging
from pathlib import Path
from typing import Any

import panel as pn
from panel.io.resources import LOCAL_DIST
from tornado.websocket import WebSocketClosedError

from pdfe_app.components import theme
from pdfe_app.page import Explorer
from pdfe_app.state import Catalogue, Runner, Store

_TEMPLATE = Path(__file__).with_name("page.html").read_text("utf-8")


def session_page(catalogue: Catalogue | None = None) -> Explorer:
    """The page for the visitor who is connecting, open on `catalogue` or else on the sample."""
    document: Any = pn.state.curdoc
    pn.extension("tabulator", browser_info=False)
    logging.getLogger("asyncio").addFilter(_is_no_closed_tab)
    runner = Runner(asyncio.get_running_loop(), document)
    document.on_session_destroyed(lambda _: runner.close())
    document.title, document.template = theme.TITLE, _TEMPLATE
    document.template_variables.update(logo=theme.LOGO, colours=theme.LIGHT)
    document.template_variables["dist_url"] = LOCAL_DIST  # or a page that reconnects asks Panel's CDN
    explorer = Explorer(Store(catalogue or Catalogue.sample(), runner))
    for link in pn.state.session_args.get("settings", [])[:1]:
        explorer.restore(link.decode(errors="replace"))
    return explorer


def _is_no_closed_tab(record: logging.LogRecord) -> bool:
    """A tab that is closed or reloaded in the middle of an update is no fault."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))
