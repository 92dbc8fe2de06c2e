"""HDF5 tables: a dataset of records, as astropy writes, or a group of columns, as Rubin's tools write."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import pyarrow as pa

from pdfe.errors import InputError
from pdfe.tables.columns import from_numpy
from pdfe.tables.metadata import astropy_info, described_table
from pdfe.tables.source import Source, batch_rows
from pdfe.work import blocks

_ASTROPY = ".__table_column_meta__"


def hdf5_tables(path: Path) -> list[Source]:
    with h5py.File(path) as file:
        datasets = _datasets(file)
        tables = {name: [name] for name, dataset in datasets.items() if dataset.dtype.names}
        groups = defaultdict(list)
        for name, dataset in datasets.items():
            if name not in tables and not name.endswith(_ASTROPY):
                groups[dataset.parent.name].append(name)
        notes = {}
        for group, names in groups.items():
            rows = Counter(len(datasets[name]) for name in names).most_common(1)[0][0]
            order = {key: position for position, key in enumerate(file[group])}
            names.sort(key=lambda name: order.get(_last(name), 0))
            tables[group] = [name for name in names if len(datasets[name]) == rows]
            if others := [_last(name) for name in names if name not in tables[group]]:
                notes[group] = (f"also holds {', '.join(others)}, of other lengths than its table.",)
        return [
            Source(name.strip("/"), len(datasets[names[0]]), partial(_read, path, names), notes.get(name, ()))
            for name, names in tables.items()
        ]


def _datasets(file: h5py.File) -> dict[str, h5py.Dataset]:
    """Links are not followed, since they may lead to any file."""
    datasets = {}

    def visit(name: str, item: Any) -> None:
        if "pandas_type" in item.attrs:
            raise InputError("it is in pandas' own HDF5 layout, which may hold pickles; save it as Parquet.")
        if isinstance(item, h5py.Dataset) and item.shape:
            if item.external or item.is_virtual:
                raise InputError("its rows are kept in other files; save the table with its rows in it.")
            datasets[item.name] = item

    file.visititems(visit)
    return datasets


def _read(path: Path, names: list[str], whole: bool) -> Iterator[pa.Table]:
    with h5py.File(path) as file:
        datasets = [file[name] for name in names]
        stated = {_last(dataset.name): dict(dataset.attrs) for dataset in datasets}
        if isinstance(file.get(names[0] + _ASTROPY, getlink=True), h5py.HardLink):
            stated = astropy_info(line.decode() for line in file[names[0] + _ASTROPY])
        rows = len(datasets[0])
        size = batch_rows(sum(dataset.nbytes for dataset in datasets) // max(rows, 1))
        for block in blocks(rows, size) or [slice(0, 0)]:
            columns: dict[str, Any] = {}
            for dataset in datasets:
                cells = dataset[block]
                columns |= {key: cells[key] for key in cells.dtype.names or ()} or {
                    _last(dataset.name): cells
                }
            yield described_table(
                (name, from_numpy(values), stated.get(name, {})) for name, values in columns.items()
            )


def _last(name: str) -> str:
    return name.rpartition("/")[2]
