"""`pdfe fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

import pdfe
from pdfe.core.atomic import require_free
from pdfe_app.cli import options
from pdfe_app.cli.console import engine_progress


def fetch(
    output: Annotated[
        Path, Option("--output", "-o", metavar="TABLE", help="A .csv, .ecsv, .fits, .parquet or .vot file.")
    ] = Path("sdss_dr17.csv"),
    rows: Annotated[int, Option(metavar="N", help="How many objects.")] = 30_000,
    refresh: Annotated[bool, Option("--refresh", help="Ask SDSS again, and not the cache.")] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Download quasars, stars and galaxies from SDSS DR17.

    \b
    Examples:
      pdfe fetch
      pdfe fetch --rows 100000 -o sdss.fits
    """
    from pdfe.tables.export import require_format

    require_format(output)
    require_free(output, overwrite)
    with engine_progress("Downloading"):
        catalogue = pdfe.fetch_sdss(rows, refresh=refresh)
    pdfe.write_table(catalogue, output)
    echo(f"Wrote {len(catalogue):,} objects to {output}.")
