"""Find the SAMP hub of this computer, and ask a tool through it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname
from uuid import uuid4

from pdfe.errors import InputError

NO_HUB = "No SAMP hub is running: start TOPCAT, which has one, and connect again."

LOOPBACK = "127.0.0.1"
_LOCAL_HOSTS = (LOOPBACK, "localhost")


def ask(client: Any, peer: str, message: dict[str, Any], seconds: float) -> str | None:
    """Why the tool refused, if it did. pyvo's own `call_and_wait` misses a reply that comes at once."""
    replies: Queue[Mapping[str, Any]] = Queue()
    client.bind_receive_response(tag := uuid4().hex, lambda key, sender, tag, reply: replies.put(reply))
    try:
        client.call(peer, tag, message)
        reply = replies.get(timeout=seconds)
    except Empty:
        return f"it did not answer in {seconds} s."
    finally:
        client.unbind_receive_response(tag)
    cause = reply.get("samp.error", {}).get("samp.errortxt") or "it gave no cause."
    return cause if reply.get("samp.status") == "samp.error" else None


def local_file(url: str) -> Path | None:
    with suppress(ValueError, OSError):
        parts = urlsplit(url)
        # On Windows, two slashes lead to another computer.
        if parts.scheme == "file" and parts.netloc in ("", *_LOCAL_HOSTS):
            path = Path(url2pathname(parts.path))
            return path if not str(path).startswith(("//", "\\\\")) and path.is_file() else None
    return None


def local_hub() -> dict[str, str]:
    """What the hub's lock file says. pyvo would follow the file and the hub to any address."""
    named = os.environ.get("SAMP_HUB")
    lock = local_file(named.removeprefix("std-lockurl:") if named else (Path.home() / ".samp").as_uri())
    lines = lock.read_text("latin-1").splitlines() if lock else []
    hub = dict(line.strip().split("=", 1) for line in lines if "=" in line and not line.startswith("#"))
    if not {"samp.secret", "samp.hub.xmlrpc.url"} <= set(hub):
        raise InputError(NO_HUB)
    hub["samp.hub.xmlrpc.url"] = url = hub["samp.hub.xmlrpc.url"].replace("\\", "")
    if (host := urlsplit(url).hostname) not in _LOCAL_HOSTS:
        raise InputError(
            f"The SAMP hub is at {host}, and only one at {LOOPBACK} is joined: use TOPCAT's own."
        )
    return hub
