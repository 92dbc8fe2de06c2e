"""What a table says about itself: units, UCDs and descriptions of columns, its provenance, and notes.

In Arrow these are the metadata of fields and of the schema. In pandas they are the frame's `attrs`.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

Info = dict[str, str]  # of one column, under the keys of `ATTRS`

ATTRS = {"unit": "units", "ucd": "ucds", "description": "descriptions"}
PROVENANCE_PREFIX = "pdfe_"
_OTHER_KEYS = {"units": "unit", "doc": "description"}
_NOTES = b"pdfe.notes"


class _Texts(dict[str, str]):
    """pandas deep-copies `attrs` at every step, which is slow for many columns and needless for text."""

    def __deepcopy__(self, memo: Any) -> "_Texts":
        return _Texts(self)


def column_info(stated: Mapping[Any, Any]) -> Info:
    """The unit, UCD and description among what a file states of a column, as text."""
    texts = {_text(key).lower(): _text(value) for key, value in stated.items() if value is not None}
    texts = {_OTHER_KEYS.get(key, key): text for key, text in texts.items()}
    return {key: texts[key] for key in ATTRS if texts.get(key, "").strip("-")}


def info_of(field: pa.Field) -> Info:
    return column_info(field.metadata or {})


def described_table(columns: Iterable[tuple[str, Any, Mapping[Any, Any]]]) -> pa.Table:
    """A table of (name, values, what the file states of the column)."""
    columns = list(columns)
    fields = [pa.field(name, cells.type, metadata=column_info(info) or None) for name, cells, info in columns]
    return pa.table([cells for _, cells, _ in columns], schema=pa.schema(fields))


def with_info(table: pa.Table, stated: Mapping[str, Mapping[Any, Any]]) -> pa.Table:
    """`table` with what `stated` says of its columns, where they do not say it themselves."""
    fields = [
        field.with_metadata(info)
        if (info := column_info(stated.get(field.name, {})) | info_of(field))
        else field
        for field in table.schema
    ]
    return pa.table(table.columns, schema=pa.schema(fields, table.schema.metadata))


def astropy_info(yaml_lines: Iterable[str]) -> dict[str, dict[str, Any]]:
    """What the header that astropy puts into FITS, Parquet and HDF5 files states of each column."""
    from astropy.table.meta import get_header_from_yaml

    columns = get_header_from_yaml(list(yaml_lines)).get("datatype", [])
    return {column["name"]: {"ucd": column.get("meta", {}).get("ucd"), **column} for column in columns}


def provenance_in(header: Mapping[Any, Any] | None) -> dict[str, str]:
    """The entries of a header or other metadata that say what made the table, without their prefix."""
    keys = {key: _text(key).lower() for key in header or ()}
    return {
        text.removeprefix(PROVENANCE_PREFIX): _text(header[key])
        for key, text in keys.items()
        if header and text.startswith(PROVENANCE_PREFIX)
    }


def as_header(provenance: Mapping[str, Any]) -> dict[str, str]:
    return {f"{PROVENANCE_PREFIX}{key}": str(value) for key, value in provenance.items()}


def notes_of(schema: pa.Schema) -> list[str]:
    return json.loads((schema.metadata or {}).get(_NOTES, "[]"))


def with_notes(table: pa.Table, notes: list[str]) -> pa.Table:
    metadata = {**(table.schema.metadata or {}), _NOTES: json.dumps(notes)}
    return table.replace_schema_metadata(metadata) if notes else table


def to_attrs(schema: pa.Schema) -> dict[str, Any]:
    infos = {field.name: info_of(field) for field in schema if field.metadata}
    attrs: dict[str, Any] = {
        plural: _Texts({name: info[key] for name, info in infos.items() if key in info})
        for key, plural in ATTRS.items()
    }
    attrs |= {"provenance": provenance_in(schema.metadata), "notes": notes_of(schema)}
    return {key: value for key, value in attrs.items() if value}


def with_attrs(table: pa.Table, attrs: Mapping[Any, Any]) -> pa.Table:
    """`table` with what a DataFrame's `attrs` say. Users keep other things there too."""
    known = {key: value for key, value in attrs.items() if isinstance(value, Mapping)}
    stated = {
        name: {key: known.get(plural, {}).get(name) for key, plural in ATTRS.items()}
        for name in table.column_names
    }
    provenance = provenance_in(table.schema.metadata) | dict(known.get("provenance", {}))
    return with_info(table, stated).replace_schema_metadata(as_header(provenance) or None)


def _text(value: Any) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
