"""`pdfe serve`: the app on 127.0.0.1."""

import gc
import socket
import sys
from pathlib import Path
from threading import Thread

from pdfe.errors import InputError

ADDRESS = "127.0.0.1"


def serve(catalogue: Path | None = None, port: int = 5006, open_browser: bool = True) -> None:
    """Run until interrupted. Port 0 takes any free one."""
    port = _free(port)
    import panel as pn
    from bokeh.settings import settings

    from pdfe_app import memory
    from pdfe_app.analysis import Catalogue
    from pdfe_app.compiling import load_kernels
    from pdfe_app.page import TITLE, session_page

    memory.keep_heaps_short()
    first = Catalogue.read([Path(catalogue)]) if catalogue else Catalogue.sample()
    settings.perform_document_validation = False
    pn.config.browser_info = False  # it probes for WebGL before the page is drawn
    gc.freeze()  # what exists now lasts, so the collector need not scan it again
    Thread(target=load_kernels, daemon=True).start()
    sys.setswitchinterval(0.001)  # or each short kernel waits 5 ms for the GIL while a page is being built
    print(f"{TITLE} is at http://{ADDRESS}:{port}/ (Ctrl+C stops it).", flush=True)
    pn.serve(
        lambda: session_page(first),
        address=ADDRESS,
        port=port,
        websocket_origin=local_origins(port),
        location=False,
        show=open_browser,
        title=TITLE,
        verbose=False,
    )


def local_origins(port: int) -> list[str]:
    return [f"{ADDRESS}:{port}", f"localhost:{port}"]


def _free(port: int) -> int:
    try:
        with socket.create_server((ADDRESS, port)) as probe:
            return probe.getsockname()[1]
    except OSError:
        raise InputError(f"Port {port} is in use or not allowed. Choose another with --port.") from None
