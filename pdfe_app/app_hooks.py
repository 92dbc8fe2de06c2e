"""What `panel serve pdfe_app` calls before it makes a page."""

from typing import Any

from bokeh.settings import settings

from pdfe_app.server.hosts import check_host


def process_request(request: Any) -> dict[str, Any]:
    check_host(request, settings.allowed_ws_origin())
    return {}
