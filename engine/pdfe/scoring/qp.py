"""Write whole densities as an HDF5 file of qp, the library that Rubin's photo-z tools share.

The group `meta` holds the bins, `data` the densities, and `ancil` every other column.
"""

from collections.abc import Iterable
from pathlib import Path

import h5py
import numpy as np
import pyarrow as pa

from pdfe.core.atomic import replacing
from pdfe.core.validation import Floats
from pdfe.photometry.vectors import band_elements
from pdfe.tables.vectors import split_vectors

SUFFIX = ".hdf5"


def write_qp(batches: Iterable[pa.Table], path: Path, edges: Floats, provenance: dict[str, str]) -> None:
    """Write scored batches, whose last column holds each row's mean density between `edges`."""
    with replacing(path) as temporary, h5py.File(temporary, "w") as file:
        file.attrs.update({f"pdfe_{key}": text for key, text in provenance.items()})
        file["meta/pdf_name"], file["meta/pdf_version"], file["meta/bins"] = (
            np.array([b"hist"]),
            [0],
            edges[None],
        )
        for batch in batches:
            for chunk in batch.columns[-1].chunks or [pa.array([], batch.columns[-1].type)]:
                _append(file, "data/pdfs", chunk.flatten().to_numpy().reshape(-1, len(edges) - 1))
            others = batch.remove_column(batch.num_columns - 1)
            others = split_vectors(others, band_elements(others[:0]))
            for name, column in zip(others.column_names, others.columns, strict=True):
                if not pa.types.is_nested(column.type):
                    _append(file, f"ancil/{name.replace('/', '_')}", _without_nulls(column))


def _without_nulls(column: pa.ChunkedArray) -> np.ndarray:
    """HDF5 has no empty cell. It becomes NaN, false, no text, or the integer furthest from zero."""
    kind = column.type
    if pa.types.is_integer(kind):
        limits = np.iinfo(kind.to_pandas_dtype())
        return column.fill_null(pa.scalar(limits.min or limits.max, kind)).to_numpy()
    if pa.types.is_boolean(kind):
        return column.fill_null(False).to_numpy()
    if pa.types.is_floating(kind):
        return column.to_numpy()
    return column.cast(pa.string()).fill_null("").to_numpy().astype(h5py.string_dtype())


def _append(file: h5py.File, name: str, values: np.ndarray) -> None:
    if name not in file:
        width = values.shape[1:]
        file.create_dataset(name, (0, *width), values.dtype, maxshape=(None, *width), chunks=(256, *width))
    dataset = file[name]
    dataset.resize(len(dataset) + len(values), axis=0)
    dataset[len(dataset) - len(values) :] = values
