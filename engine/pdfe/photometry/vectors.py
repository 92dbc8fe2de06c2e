"""Any table in memory as a DataFrame with one column for each band."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pdfe.core.validation import Table, as_matrix
from pdfe.tables.frames import to_arrow, to_frame, with_text_decoded
from pdfe.tables.vectors import Elements, numbered_elements, split_vectors

_SDSS_BANDS = "ugriz"
_SDSS_VECTOR = re.compile(r"(psf|c?model|petro|fiber)_?(mag|flux)|dered|extinction|^mags?$", re.IGNORECASE)


def as_catalogue(table: Any) -> pd.DataFrame:
    """Turn a table into the DataFrame that the rest of pdfe works on.

    Parameters
    ----------
    table : DataFrame, astropy Table or QTable, Arrow table, array of records or dict of columns

    Returns
    -------
    DataFrame
        Masked cells are gaps and bytes are text. Short vectors are split, as PSFMAG into PSFMAG_u to
        PSFMAG_z. `attrs` holds the columns' "units", "ucds" and "descriptions", where there are any.

    Examples
    --------
    >>> from astropy.table import Table
    >>> catalogue = as_catalogue(Table({"g": [19.5], "class": [b"QSO"]}, units={"g": "mag"}))
    >>> catalogue["class"][0], catalogue.attrs["units"]
    ('QSO', {'g': 'mag'})
    """
    if isinstance(table, pd.DataFrame | dict):
        return with_text_decoded(table if isinstance(table, pd.DataFrame) else pd.DataFrame(table))
    rows = to_arrow(table)
    return to_frame(split_vectors(rows, band_elements(rows)))


def as_frame(table: Table) -> pd.DataFrame:
    """Like `as_catalogue`, but a DataFrame is taken as it is, and a plain array gets numbered columns."""
    if isinstance(table, pd.DataFrame):
        return table
    has_fields = isinstance(table, np.ndarray) and table.dtype.names
    if has_fields or isinstance(table, dict) or hasattr(table, "to_pandas"):
        return as_catalogue(table)
    return pd.DataFrame(as_matrix(table)[0], copy=False)


def band_elements(table: pa.Table) -> Elements:
    """The suffixes for a table's vectors: u to z for those of five in an SDSS table, otherwise numbers."""
    elements = numbered_elements(table)
    fives = [name for name, suffixes in elements.items() if len(suffixes) == len(_SDSS_BANDS)]
    is_sdss = any(map(_SDSS_VECTOR.search, fives))
    return elements | dict.fromkeys(fives if is_sdss else (), _SDSS_BANDS)
