"""What `panel serve pdfe_app` runs for each visitor."""

import panel as pn

from pdfe_app.app_hooks import process_request
from pdfe_app.server.session import session_page

process_request(pn.state.curdoc.session_context.request)  # type: ignore[union-attr]  # websockets skip the hook
session_page().servable()
