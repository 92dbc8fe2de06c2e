"""Put the rows of several tables under one schema."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from pdfe.errors import InputError
from pdfe.tables.metadata import info_of, notes_of, with_notes


def stack(tables: Sequence[pa.Table]) -> pa.Table:
    """The rows of all, in order. A table is empty in the columns that it lacks."""
    if len(tables) == 1:
        return tables[0]
    schema = common_schema(table.schema for table in tables)
    notes = [note for table in tables for note in notes_of(table.schema)]
    return with_notes(pa.concat_tables(conform(table, schema) for table in tables), notes)


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """The columns of all, matched whatever their letter case, each in a type that holds all its values."""
    fields: dict[str, pa.Field] = {}
    for schema in schemas:
        for field in schema:
            name = (
                field.name if field.name in fields else _counterpart(field.name, list(fields), schema.names)
            )
            fields[name or field.name] = _merged(fields[name], field) if name else field.with_nullable(True)
    return pa.schema(fields.values())


def _merged(first: pa.Field, second: pa.Field) -> pa.Field:
    if first.equals(second, check_metadata=True):
        return first
    one, other = info_of(first), info_of(second)
    if "unit" in one and "unit" in other and not _same_unit(one["unit"], other["unit"]):
        raise InputError(
            f"Column {first.name!r} is in {one['unit']} in one file and in {other['unit']} in another; "
            "convert one of them, or take the files one by one."
        )
    return pa.field(first.name, _wider(first.type, second.type), metadata=other | one or None)


def _same_unit(first: str, second: str) -> bool:
    if first == second:
        return True
    from astropy.units import Unit

    try:
        return Unit(first) == Unit(second)
    except ValueError:  # spelled in a way that astropy does not know, as in "Degrees"
        short, long = sorted((first.lower(), second.lower()), key=len)
        return short == long or (len(short) >= 3 and long.isalpha() and long.startswith(short))


def _wider(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if {first, second} != {pa.int64(), pa.uint64()}:
        try:
            both = [pa.schema([("", first)]), pa.schema([("", second)])]
            return pa.unify_schemas(both, promote_options="permissive")[0].type
        except pa.ArrowException:
            pass
    return pa.string()


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """`table` in the shape of a `common_schema`, empty in the columns that it lacks."""
    columns, present, wanted = [], table.column_names, schema.names
    for field in schema:
        name = _counterpart(field.name, present, wanted)
        try:
            columns.append(table[name].cast(field.type) if name else pa.nulls(len(table), field.type))
        except pa.ArrowException:
            raise InputError(f"Column {name!r} holds a different kind of value in each file.") from None
    return pa.table(columns, schema=schema)


def _counterpart(name: str, candidates: list[str], neighbours: list[str]) -> str | None:
    """Gmag is not gmag where a table has both."""
    alike = (other for other in candidates if other.lower() == name.lower() and other not in neighbours)
    return name if name in candidates else next(alike, None)
