"""VOTables, through astropy."""

import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any

import pyarrow as pa
from astropy.io.votable import parse

from pdfe.errors import InputError
from pdfe.tables.cells import as_values
from pdfe.tables.columns import from_numpy
from pdfe.tables.metadata import as_header, described_table, provenance_in
from pdfe.tables.source import CUT_SHORT, Source

_DECLARATION = re.compile(rb"""<((?:\w+:)?(?:FIELD|PARAM))(\s(?:"[^"]*"|'[^']*'|[^>"'])*?)(/?)>""")
_ATTRIBUTE = re.compile(rb"""([\w:]+)\s*=\s*("[^"]*"|'[^']*')""")
_UNTYPED = "pdfe-untyped"


def votable_tables(path: Path) -> list[Source]:
    content = path.read_bytes()
    # astropy would follow the link, to any address or local file.
    if re.search(rb"STREAM\s[^<]*href\s*=|<!ENTITY", content):
        raise InputError("its rows are kept elsewhere, behind a link; save the table with its rows in it.")
    if not re.search(rb"</(\w+:)?VOTABLE", content):
        raise EOFError("its end is missing")
    content = _DECLARATION.sub(partial(_acceptable, is_binary=b"STREAM" in content), content)
    try:
        document = parse(BytesIO(content), verify="ignore")
    except ValueError:  # astropy takes dashes for a gap among floats, but not among integers
        document = parse(BytesIO(re.sub(rb"<TD>\s*(-+|null)\s*</TD>", b"<TD/>", content)), verify="ignore")
    statuses = {info.value: info.content for info in document.iter_info() if info.name == "QUERY_STATUS"}
    if "ERROR" in statuses:
        cause = " ".join((statuses["ERROR"] or "no cause given").split())[:300]
        raise InputError(f"it reports that the query failed ({cause}).")
    notes = (CUT_SHORT,) if "OVERFLOW" in statuses else ()
    return [
        Source(table.name or table.ID or "", len(table.array), partial(_read, table), notes)
        for table in document.iter_tables()
        if table.fields
    ]


def _acceptable(declaration: re.Match[bytes], is_binary: bool) -> bytes:
    """A FIELD or PARAM fit for astropy, which cuts text to the declared size and knows no arrays of text."""
    tag, text, end = declaration.groups()
    attributes = dict(_ATTRIBUTE.findall(text))
    if b"datatype" not in attributes:
        attributes |= {b"datatype": b'"unicodeChar"', b"xtype": f'"{_UNTYPED}"'.encode()}
    if attributes[b"datatype"][1:-1] not in (b"char", b"unicodeChar", b"string"):
        return declaration[0]
    size = attributes.get(b"arraysize", b'"1"')[1:-1]
    is_fixed = is_binary and tag.endswith(b"FIELD") and b"*" not in size
    attributes[b"arraysize"] = b'"%d"' % prod(map(int, size.split(b"x"))) if is_fixed else b'"*"'
    return b"<%s %s%s>" % (tag, b" ".join(b"%s=%s" % pair for pair in attributes.items()), end)


def _read(table: Any, whole: bool) -> Iterator[pa.Table]:
    def column(field: Any, key: str) -> tuple[str, Any, dict[str, Any]]:
        values = from_numpy(table.array[key])
        if field.xtype == _UNTYPED:
            values = as_values(pa.chunked_array([values.fill_null("")]), decimal_comma=False)
        description = " ".join((field.description or "").split())
        return field.name, values, {"unit": field.unit, "ucd": field.ucd, "description": description}

    header = as_header(provenance_in({param.name: param.value for param in table.params}))
    columns = map(column, table.fields, table.array.dtype.names)
    yield described_table(columns).replace_schema_metadata(header or None)
