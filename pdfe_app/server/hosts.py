"""Answer only to the names by which the user reaches this computer.

A web site can point a name of its own at 127.0.0.1, and the browser would then let it read this server.
Such a request still carries that name as its Host. Any port will do, since a tunnel may start from any.
"""

import asyncio
from collections.abc import Iterable
from typing import Any

from bokeh.server.auth_provider import AuthProvider
from tornado.web import HTTPError
from tornado.websocket import WebSocketHandler

LOCAL_NAMES = ("localhost", "127.0.0.1", "[::1]")


def check_host(request: Any, names: Iterable[str] = ()) -> None:
    """Refuse a request whose Host is neither this computer nor one of `names`, whose ports are ignored."""
    if request.host_name not in {*LOCAL_NAMES, *(name.partition(":")[0].lower() for name in names)}:
        raise HTTPError(403, "The host %r is not allowed: see pdfe serve --allow-host.", request.host_name)


class HostCheck(AuthProvider):
    """Bokeh asks this who the user is before it serves a page or opens a websocket."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = tuple(names)
        super().__init__()

    @property
    def get_user_async(self) -> Any:
        async def get_user(handler: Any) -> str:
            check_host(handler.request, self.names)
            if isinstance(handler, WebSocketHandler):
                asyncio.get_running_loop().call_later(0.1, _send_without_delay, handler)
            return "user"

        return get_user

    @property
    def login_url(self) -> str:
        return "/"  # Bokeh wants one, though nobody is sent there


def _send_without_delay(handler: WebSocketHandler) -> None:
    """Bokeh writes a change in several small frames, which TCP would hold back for up to 40 ms."""
    if handler.ws_connection is not None:
        handler.set_nodelay(True)
