"""`pdfe serve`: the app on 127.0.0.1."""

import socket
from collections.abc import Sequence
from pathlib import Path
from threading import Thread

import numpy as np
import panel as pn

import pdfe
from pdfe.errors import InputError
from pdfe_app.components.theme import TITLE
from pdfe_app.server.hosts import HostCheck
from pdfe_app.server.session import session_page
from pdfe_app.state import Catalogue

ADDRESS = "127.0.0.1"


def serve(
    catalogue: Path | None = None, port: int = 5006, open_browser: bool = True, hosts: Sequence[str] = ()
) -> None:
    """Run until interrupted. Port 0 takes any free one. `hosts` are the names of a proxy in front."""
    port = _free(port)
    first = Catalogue.read([Path(catalogue)]) if catalogue else Catalogue.sample()
    Thread(target=_load_kernels, daemon=True).start()
    print(f"{TITLE} is at http://{ADDRESS}:{port}/ (Ctrl+C stops it).", flush=True)
    pn.serve(
        lambda: session_page(first),
        address=ADDRESS,
        port=port,
        auth_provider=HostCheck(hosts),
        websocket_origin=[f"{ADDRESS}:{port}", f"localhost:{port}", *hosts],
        location=False,
        show=open_browser,
        title=TITLE,
        verbose=False,
    )


def _load_kernels() -> None:
    """While the browser starts."""
    pdfe.AdaptiveProduct(order=[0, 1]).fit(np.random.default_rng(0).normal(size=(100, 2)))


def _free(port: int) -> int:
    try:
        with socket.create_server((ADDRESS, port)) as probe:
            return probe.getsockname()[1]
    except OSError:
        raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from None
