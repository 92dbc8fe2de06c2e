"""`pdfe serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def serve(
    catalogue: Annotated[
        Path | None, Argument(help="The catalogue to open. Default: a simulated sample.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="The port on 127.0.0.1.")] = 5006,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name by which a proxy passes the page on.")
    ] = None,
) -> None:
    """Open the explorer in a browser.

    \b
    Examples:
      pdfe serve
      pdfe serve sdss.fits --port 8000 --no-browser
    """
    from pdfe_app.server.serve import serve

    serve(catalogue, port, browser, allow_host or ())
