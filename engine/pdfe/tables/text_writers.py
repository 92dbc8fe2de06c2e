"""Write CSV, ECSV and VOTable batch by batch."""

import csv
import re
import warnings
from collections.abc import Iterator
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import WriteOptions, write_csv

from pdfe.tables.metadata import as_header, info_of, provenance_in
from pdfe.tables.plain import as_text, cell_shape, is_number, plain_table, to_masked
from pdfe.tables.spool import Facts, Spool, spooled

# What a spreadsheet would run. A signed number or angle, such as -07:46:27, is no formula.
_FORMULA = r"^([=@\t\r]|[+-].*[^-+\d\s.:dhms])"
_ECSV_HEADER = re.compile(r"((?:#.*\n)*.*\n)")
_VOTABLE_TYPES = {
    pa.bool_(): "boolean",
    pa.uint8(): "unsignedByte",
    pa.int8(): "short",
    pa.int16(): "short",
    pa.uint16(): "int",
    pa.int32(): "int",
    pa.uint32(): "long",
    pa.int64(): "long",
    pa.uint64(): "long",
    pa.float32(): "float",
    pa.float64(): "double",
}


def write_plain_csv(
    schema: pa.Schema, batches: Iterator[pa.Table], path: Path, packing: str | None = None
) -> None:
    with pa.output_stream(path, compression=packing) as stream:
        for index, batch in enumerate(map(plain_table, batches)):
            cells = [each if is_number(each.type) else _inert(as_text(each)) for each in batch.columns]
            names = _inert(pa.array(batch.column_names)).to_pylist()
            write_csv(pa.table(cells, names), stream, WriteOptions(include_header=index == 0))


def _inert(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """An apostrophe before each text that a spreadsheet would take for a formula."""
    return pc.replace_substring_regex(cells, _FORMULA, r"'\1")


def write_ecsv(schema: pa.Schema, batches: Iterator[pa.Table], path: Path) -> None:
    from astropy.table import MaskedColumn, Table

    def column(field: pa.Field, cells: pa.Array) -> MaskedColumn:
        info = info_of(field)
        meta = {"ucd": info.pop("ucd")} if "ucd" in info else None
        return MaskedColumn(to_masked(cells), field.name, meta=meta, **info)

    header = as_header(provenance_in(schema.metadata))
    with spooled(schema, batches, path.parent) as spool, path.open("w", encoding="utf-8", newline="") as file:
        for index, batch in enumerate(_at_least_one(spool)):
            with warnings.catch_warnings(action="ignore"):  # of units that astropy does not know
                table = Table(list(map(column, batch.schema, batch.columns)), meta=header, copy=False)
                table.write(text := StringIO(), format="ascii.ecsv", delimiter=",")
            _, heading, rows = _ECSV_HEADER.split(text.getvalue(), maxsplit=1)
            file.write("" if index else heading)
            if re.search(r"(?m)^\s*#", rows):  # unquoted, such a row would be read as a comment
                csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
                    csv.reader(StringIO(rows))
                )
            else:
                file.write(rows)


def write_votable(schema: pa.Schema, batches: Iterator[pa.Table], path: Path) -> None:
    """astropy writes each batch as a document, and the rows of all go between the ends of the first."""
    header = as_header(provenance_in(schema.metadata))
    with spooled(schema, batches, path.parent) as spool, path.open("wb") as file:
        for index, batch in enumerate(_at_least_one(spool)):
            with warnings.catch_warnings(action="ignore"):
                document = _votable(spool.facts, batch, header)
            start, opening, rest = document.partition(b"<TABLEDATA>")
            rows, closing, end = rest.rpartition(b"</TABLEDATA>")
            file.write(rows if index else start + opening + rows)
        file.write(closing + end)


def _at_least_one(spool: Spool) -> Iterator[pa.RecordBatch]:
    empty = pa.RecordBatch.from_pylist([], pa.schema(facts.field for facts in spool.facts))
    return spool.batches() if spool.rows else iter([empty])


def _votable(facts: list[Facts], batch: pa.RecordBatch, header: dict[str, str]) -> bytes:
    from astropy.io.votable import tree

    document = tree.VOTableFile()
    document.resources.append(resource := tree.Resource())
    resource.tables.append(table := tree.TableElement(document))
    for name, text in header.items():
        table.params.append(
            tree.Param(document, name=name, datatype="unicodeChar", arraysize="*", value=text)
        )
    for number, each in enumerate(facts, 1):
        info = info_of(each.field)
        is_identifier = re.fullmatch(r"[A-Za-z_][\w.-]*", each.field.name, re.ASCII)
        identifier = each.field.name if is_identifier else f"_column{number}"
        field = tree.Field(document, identifier, each.field.name, **_votable_type(each))
        field.unit, field.ucd, field.description = map(info.get, ("unit", "ucd", "description"))
        table.fields.append(field)
    table.create_arrays(len(batch))
    for field, column in zip(table.fields, batch.columns, strict=True):
        is_text = field.datatype in ("char", "unicodeChar")
        cells = as_text(pa.chunked_array([column])).combine_chunks() if is_text else column
        table.array[field.ID] = to_masked(cells)
    document.to_xml(written := BytesIO())
    return written.getvalue()


def _votable_type(facts: Facts) -> dict[str, Any]:
    """VOTable has no unsigned 64-bit integers, so those past 63 bits keep their digits as text."""
    if facts.cell not in _VOTABLE_TYPES or facts.highest >= 2**63:
        return {"datatype": "char" if facts.is_ascii else "unicodeChar", "arraysize": "*"}
    fixed = "x".join(map(str, reversed(cell_shape(facts.field.type)))) or None
    return {
        "datatype": _VOTABLE_TYPES[facts.cell],
        "arraysize": "*" if pa.types.is_list(facts.field.type) else fixed,
    }
