"""Parquet files, with the units and descriptions that astropy, pandas and TOPCAT put into them."""

import json
import os
from base64 import b64encode
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile, ParquetWriter, read_metadata

from pdfe.tables.frames import is_bytes, to_frame
from pdfe.tables.metadata import astropy_info, info_of, with_attrs, with_info
from pdfe.tables.source import Source, batch_rows

_ASTROPY, _VOTABLE, _ATTRS = b"table_meta_yaml", b"IVOA.VOTable-Parquet.content", b"PANDAS_ATTRS"


def parquet_tables(path: Path) -> list[Source]:
    with path.open("rb") as file:
        file.seek(-4, os.SEEK_END)
        if file.read() != b"PAR1":
            raise EOFError("its footer is missing")
    metadata = read_metadata(path)
    schema = _described(metadata.schema.to_arrow_schema(), metadata.metadata or {})
    index = _named_range(metadata.metadata or {}, metadata.num_rows, schema.names)

    def batches(whole: bool) -> Iterator[Any]:
        # Unbuffered, Arrow would hold a whole row group, which may be the whole file.
        with ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
            if whole or not metadata.num_rows:
                yield file.read()
            else:
                yield from file.iter_batches(batch_rows(_row_bytes(metadata)), use_threads=False)

    def read(whole: bool) -> Iterator[pa.Table]:
        done = 0
        for batch in batches(whole):
            table = pa.table(batch.columns, schema=schema)
            for name, labels in index.items():
                part = labels[done : done + len(table)]
                table = table.add_column(0, name, pa.array(np.arange(part.start, part.stop, part.step)))
            done += len(table)
            yield table

    return [Source("", metadata.num_rows, read)]


def _row_bytes(metadata: Any) -> int:
    """Of a row in memory, roughly. A vector counts as one column, but takes the room of many."""
    stored = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    return max(4 * metadata.num_columns, stored // metadata.num_rows)


def _described(schema: pa.Schema, metadata: dict[bytes, bytes]) -> pa.Schema:
    table = schema.empty_table()
    if _ASTROPY in metadata:
        table = with_info(table, astropy_info(metadata[_ASTROPY].decode().split("\n")))
    if _VOTABLE in metadata:
        fields = ElementTree.fromstring(metadata[_VOTABLE]).findall(".//{*}FIELD")
        stated = [{**field.attrib, "description": field.findtext("{*}DESCRIPTION")} for field in fields]
        table = with_info(table, {str(info.get("name")): info for info in stated})
    return with_attrs(table, json.loads(metadata.get(_ATTRS, "{}"))).schema


def _named_range(metadata: dict[bytes, bytes], rows: int, names: list[str]) -> dict[str, range]:
    """pandas stores an evenly spaced index as its ends alone, even if it is a column of ids."""
    levels = json.loads(metadata.get(b"pandas", "{}")).get("index_columns", [])
    ranges = {
        str(level["name"]): range(level["start"], level["stop"], level["step"])
        for level in levels
        if isinstance(level, dict) and level["name"] is not None
    }
    return {name: labels for name, labels in ranges.items() if len(labels) == rows and name not in names}


def write_parquet(
    schema: pa.Schema, batches: Iterator[pa.Table], path: Path, last_words: Callable[[], dict] = dict
) -> None:
    """`last_words()` gives metadata that are known only once every batch has been made."""
    # Measurements and ids hardly repeat, and looking for repeats would take most of the time.
    repetitive = [
        field.name
        for field in schema
        if not pa.types.is_floating(field.type) and field.type not in (pa.int64(), pa.uint64())
    ]
    widths = {field.name: 1 for field in schema if _is_text(field.type)}
    with_gaps: set[str] = set()
    with ParquetWriter(path, schema, use_dictionary=repetitive, store_schema=False) as writer:
        for batch in batches:
            writer.write_table(batch)
            with_gaps |= {name for name in schema.names if batch[name].null_count}
            for name, width in widths.items():
                widths[name] = max(width, pc.max(pc.binary_length(batch[name])).as_py() or 0)
        metadata = {key.decode(): value.decode() for key, value in (schema.metadata or {}).items()}
        metadata |= _for_astropy(schema, widths) | _for_pandas(schema, with_gaps) | last_words()
        # Readers take the metadata from the stored Arrow schema, so that is stored last.
        stored = b64encode(schema.with_metadata(metadata).serialize()).decode()
        writer.add_key_value_metadata(metadata | {"ARROW:schema": stored})


def _is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or is_bytes(kind)


def _for_astropy(schema: pa.Schema, widths: dict[str, int]) -> dict[str, str]:
    """astropy fails on text with gaps unless told its width, and looks for units in a header of its own."""
    metadata = {f"table::len::{name}": str(width) for name, width in widths.items()}
    columns: list[dict[str, Any]] = [{"name": field.name, **info_of(field)} for field in schema]
    for column in columns:
        if "ucd" in column:
            column["meta"] = {"ucd": column.pop("ucd")}
    if any(len(column) > 1 for column in columns):
        metadata[_ASTROPY.decode()] = json.dumps({"datatype": columns})  # JSON is YAML too
    return metadata


def _for_pandas(schema: pa.Schema, with_gaps: set[str]) -> dict[str, str]:
    """Unless told of its nullable types, pandas turns ids with a gap into rounded floats."""
    ids = [field for field in schema if field.name in with_gaps and pa.types.is_integer(field.type)]
    if not ids:
        return {}
    sample = to_frame(pa.table({field.name: pa.nulls(1, field.type) for field in ids}))
    return {"pandas": pa.Schema.from_pandas(sample, preserve_index=False).metadata[b"pandas"].decode()}
