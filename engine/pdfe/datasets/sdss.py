"""Spectroscopically confirmed quasars, stars and galaxies from SDSS DR17, selected as in the paper."""

import hashlib
import os
from concurrent.futures import Future, wait
from contextlib import suppress
from io import StringIO
from math import ceil
from pathlib import Path
from textwrap import shorten
from threading import Thread

import numpy as np
import pandas as pd

from pdfe.core.atomic import replacing
from pdfe.errors import InputError
from pdfe.work import checkpoint

MIN_ROWS = 100
MAX_ROWS = 500_000

_SHARES = {"QSO": 0.5, "STAR": 0.25, "GALAXY": 0.25}
_BANDS = list("ugriz")
_PHOTOMETRY = [*_BANDS, *(f"err_{band}" for band in _BANDS)]
_COLUMNS = ["objid", "ra", "dec", "class", "redshift", *_PHOTOMETRY, "lot"]
_MISSING = -9999

# Bits of PhotoObj.flags. They go into the query in hexadecimal: SQL Server reads a long decimal literal as a
# type that has no bitwise operators.
_PEAKCENTER = 1 << 5
_NOPROFILE = 1 << 7
_COSMIC_RAY = 1 << 12
_SATURATED = 1 << 18
_NOTCHECKED = 1 << 19
_BINNED1 = 1 << 28
_BAD_COUNTS_ERROR = 1 << 40
_INTERP_CENTER = 1 << 44
_DEBLEND_NOPEAK = 1 << 46
_PSF_FLUX_INTERP = 1 << 47
_UNCLEAN = _PEAKCENTER | _NOPROFILE | _SATURATED | _NOTCHECKED | _BAD_COUNTS_ERROR | _PSF_FLUX_INTERP

# The lowest bits of an object's sky index tell where it lies within a cell an arcminute or two wide.
# Scrambled, they deal the objects into lots that each cover the whole survey. TOP n would give one corner.
_LOTS = 1 << 16
_LOT = f"((p.htmID * 37) & {_LOTS - 1})"
_LEAST_LOTS = 128

# SkyServer allows 500,000 rows and 600 s a query, and 60 queries a minute. A whole download stays under 60.
_ROWS_PER_QUERY = 25_000
_TIMEOUT = 620
_LONGEST_MESSAGE = 400


class DownloadError(InputError):
    """SkyServer could not be reached, or did not answer with the table that was asked for."""


def fetch_sdss(rows: int = 30_000, *, refresh: bool = False) -> pd.DataFrame:
    """Download `rows` objects with clean photometry and redshifts, from all over the SDSS footprint.

    Half are quasars, a quarter stars and a quarter galaxies. Each reply is kept on disk, so a second call
    needs no network and an interrupted one carries on.

    Parameters
    ----------
    rows : int
        From 100 to 500,000.
    refresh : bool
        Ask the server again, and not the cache.

    Returns
    -------
    DataFrame
        objid, ra, dec, class, redshift, the model magnitudes u g r i z and their errors err_u ... err_z.

    Examples
    --------
    >>> catalogue = fetch_sdss(1000)  # doctest: +SKIP
    """
    if not (isinstance(rows, int | np.integer) and MIN_ROWS <= rows <= MAX_ROWS):
        raise InputError(
            f"Ask for {MIN_ROWS} to {MAX_ROWS:,} rows from SDSS, as a whole number, not {rows!r}."
        )
    ends = np.round(np.cumsum(list(_SHARES.values())) * rows).astype(int)
    classes = [
        _fetch_class(name, wanted, refresh, before=end - wanted, total=rows)
        for name, wanted, end in zip(_SHARES, np.diff(ends, prepend=0), ends, strict=True)
    ]
    # In order of lots the classes are mixed, and the first rows are a fair sample too.
    table = pd.concat(classes).sort_values(["lot", "objid"], ignore_index=True).drop(columns="lot")
    table[_PHOTOMETRY] = table[_PHOTOMETRY].mask(table[_PHOTOMETRY] == _MISSING)
    return table


def _fetch_class(name: str, wanted: int, refresh: bool, before: int, total: int) -> pd.DataFrame:
    """The `wanted` objects in the lowest lots. Each reply tells how many more lots to ask for."""
    parts: list[pd.DataFrame] = []
    found, lots = 0, range(_LEAST_LOTS)
    while lots:
        checkpoint((before + found) / total)
        parts.append(_cached_table(_query(name, lots), refresh))
        # One object can be the best match of two spectra.
        table = pd.concat(parts).sort_values(["lot", "objid", "redshift"]).drop_duplicates("objid")
        found = len(table)
        if found >= wanted:
            checkpoint((before + wanted) / total)
            return table.head(wanted)
        next_rows = min(1.1 * (wanted - found), _ROWS_PER_QUERY)
        next_lots = max(ceil(next_rows * lots.stop / max(found, 1)), _LEAST_LOTS)
        lots = range(lots.stop, min(lots.stop + next_lots, _LOTS))
    raise DownloadError(
        f"SDSS has only {found:,} clean objects of class {name}, not {wanted:,}: ask for fewer."
    )


def _query(name: str, lots: range) -> str:
    return f"""SELECT p.objID AS objid, p.ra, p.dec, s.class, s.z AS redshift,
{", ".join(f"p.{column}" for column in _PHOTOMETRY)}, {_LOT} AS lot
FROM SpecObj AS s JOIN PhotoObj AS p ON p.objID = s.bestObjID
WHERE s.class = '{name}' AND s.zWarning = 0
AND {_LOT} BETWEEN {lots[0]} AND {lots[-1]}
AND (p.flags & {_BINNED1:#x}) != 0
AND (p.flags & {_UNCLEAN:#x}) = 0
AND ((p.flags & {_DEBLEND_NOPEAK:#x}) = 0 OR p.psfMagErr_g <= 0.2)
AND ((p.flags & {_INTERP_CENTER:#x}) = 0 OR (p.flags & {_COSMIC_RAY:#x}) = 0)"""


def _cached_table(query: str, refresh: bool) -> pd.DataFrame:
    # astroquery's own cache would keep error pages too.
    from astroquery.sdss import conf

    if server := os.environ.get("PDFE_SKYSERVER"):
        conf.skyserver_baseurl = server
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pdfe" / "sdss"
    path = folder / f"{hashlib.sha256((conf.skyserver_baseurl + query).encode()).hexdigest()[:24]}.parquet"
    if not refresh:
        with suppress(OSError, ValueError):
            return pd.read_parquet(path)
    table = _parse(_ask(query))
    # A full or read-only disk must not cost the download.
    with suppress(OSError, InputError):
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            table.to_parquet(draft)
    return table


def _ask(query: str) -> str:
    """SkyServer's reply. The request has a thread of its own, so that cancelling need not wait for it."""
    import requests
    from astroquery.sdss import SDSSClass

    reply: Future[requests.Response] = Future()

    def request() -> None:
        try:
            reply.set_result(
                SDSSClass().query_sql_async(query, data_release=17, timeout=_TIMEOUT, cache=False)
            )
        except Exception as error:
            reply.set_exception(error)

    Thread(target=request, daemon=True).start()
    while not wait([reply], timeout=0.1).done:
        checkpoint()
    try:
        response = reply.result()
        response.raise_for_status()
    except requests.HTTPError as error:
        status, text = reply.result().status_code, _message(reply.result().text)
        raise DownloadError(f"SDSS SkyServer refused the query (HTTP {status}). {text}") from error
    except requests.ConnectionError as error:
        raise DownloadError(
            "SDSS SkyServer cannot be reached: check that this computer is online, and try again."
        ) from error
    except requests.RequestException as error:
        raise DownloadError("SDSS SkyServer's reply broke off or took too long: try again later.") from error
    return response.text


def _parse(reply: str) -> pd.DataFrame:
    # SkyServer also sends its errors with status 200, as a web page or as a table of one message.
    types = dict.fromkeys(_COLUMNS, "float64") | {"objid": "int64", "class": "str", "lot": "int64"}
    try:
        return pd.read_csv(StringIO(reply), comment="#", usecols=_COLUMNS, dtype=types)
    except ValueError as error:
        raise DownloadError(f"SDSS SkyServer sent an error in place of a table. {_message(reply)}") from error


def _message(reply: str) -> str:
    """The server's own words, which tell a passing fault from one that will stay."""
    from bs4 import BeautifulSoup

    words = BeautifulSoup(f"<html>{reply}</html>", "html.parser").get_text(" ").split()
    text = " ".join(word for word in words if word not in ("#Table1", "error_message") and word.isprintable())
    return f"It says: {shorten(text, _LONGEST_MESSAGE)}" if text else "It gave no cause: try again later."
