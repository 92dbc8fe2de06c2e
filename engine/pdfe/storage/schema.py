"""How the converters of a model's parts are put together: lists, records and estimators.

A converter names every field that is saved, so a class may change without changing the file. To save a new
type, write a `Record` or an `Estimator` for it. To save one more field, add a line to its converter, as an
optional `Field` if earlier files lack it.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pdfe.core.validation import MAX_VARIABLES, quoted
from pdfe.errors import InputError
from pdfe.storage.values import Arrays, Converter, Integer, Invalid, Labels, require, require_type

Check = Callable[[Any], None]


@contextmanager
def _inside(step: str) -> Iterator[None]:
    """Add to a refusal where in the file it arose."""
    try:
        yield
    except Invalid as error:
        error.place = step + error.place
        raise


@dataclass(frozen=True)
class Maybe:
    """A value, or None."""

    value: Converter

    def write(self, value: Any, arrays: Arrays) -> Any:
        return None if value is None else self.value.write(value, arrays)

    def read(self, node: Any, arrays: Arrays) -> Any:
        return None if node is None else self.value.read(node, arrays)


@dataclass(frozen=True)
class ListOf:
    """At least `least` values of one kind, loaded `into` a list or a tuple."""

    item: Converter
    into: Callable[[list[Any]], Any] = list
    least: int = 0

    def write(self, value: Any, arrays: Arrays) -> Any:
        return [self.item.write(item, arrays) for item in value]

    def read(self, node: Any, arrays: Arrays) -> Any:
        require_type(node, list, "a list")
        require(len(node) >= self.least, f"it has {len(node)} entries, and needs at least {self.least}")
        items = []
        for index, item in enumerate(node):
            with _inside(f"[{index}]"):
                items.append(self.item.read(item, arrays))
        return self.into(items)


class Row:
    """A tuple of fixed length, with a converter for each place."""

    def __init__(self, *items: Converter) -> None:
        self.items = items

    def write(self, value: Any, arrays: Arrays) -> Any:
        return [item.write(part, arrays) for item, part in zip(self.items, value, strict=True)]

    def read(self, node: Any, arrays: Arrays) -> Any:
        require_type(node, list, "a list")
        require(len(node) == len(self.items), f"it has {len(node)} entries, not {len(self.items)}")
        return tuple(item.read(part, arrays) for item, part in zip(self.items, node, strict=True))


class DictOf:
    """A dict, as a list of [key, value], which keeps the order and the keys' types."""

    def __init__(self, key: Converter, value: Converter) -> None:
        self.pairs = ListOf(Row(key, value))

    def write(self, value: Any, arrays: Arrays) -> Any:
        return self.pairs.write(value.items(), arrays)

    def read(self, node: Any, arrays: Arrays) -> Any:
        items = dict(self.pairs.read(node, arrays))
        require(len(items) == len(node), "a key appears twice")
        return items


@dataclass(frozen=True)
class Field:
    """A field whose `attribute` is not named after its key, or that is `optional`.

    Where a file lacks an optional field, the constructor's default holds, or the fitted attribute is not set.
    """

    converter: Converter
    attribute: str | None = None
    optional: bool = False


Fields = Mapping[str, Converter | Field]


class _Section:
    """One JSON object: an object's attributes on writing, and a dict of them on reading."""

    def __init__(self, fields: Fields, suffix: str = "") -> None:
        self.fields = {key: each if isinstance(each, Field) else Field(each) for key, each in fields.items()}
        self.attributes = {key: field.attribute or key + suffix for key, field in self.fields.items()}

    def write(self, value: Any, arrays: Arrays) -> dict[str, Any]:
        node = {}
        for key, field in self.fields.items():
            if not field.optional or hasattr(value, self.attributes[key]):
                with _inside(f".{key}"):
                    node[key] = field.converter.write(getattr(value, self.attributes[key]), arrays)
        return node

    def read(self, node: Any, arrays: Arrays) -> dict[str, Any]:
        require_type(node, dict, "an object")
        unknown = sorted(node.keys() - self.fields.keys())
        require(not unknown, f"the field {quoted(unknown)} is unknown")
        values = {}
        for key, field in self.fields.items():
            require(key in node or field.optional, f"the field {key!r} is absent")
            if key in node:
                with _inside(f".{key}"):
                    values[self.attributes[key]] = field.converter.read(node[key], arrays)
        return values


class Record:
    """A dataclass or a named tuple, built from its fields by keyword. `check` then sees it whole."""

    def __init__(self, kind: type, fields: Fields, check: Check | None = None, name: str = "") -> None:
        self.kind, self.name, self.fields, self.check = kind, name, _Section(fields), check

    def write(self, value: Any, arrays: Arrays) -> Any:
        return self.fields.write(value, arrays)

    def read(self, node: Any, arrays: Arrays) -> Any:
        try:
            value = self.kind(**self.fields.read(node, arrays))
            if self.check:
                self.check(value)
        except InputError as error:
            raise Invalid(str(error).rstrip(".")) from None
        return value


class Estimator:
    """A fitted estimator: its `settings`, and what it has `fitted`, where "x" is the attribute `x_`.

    The number and the names of its columns are always saved. `check` sees the loaded estimator, and
    `complete` then works out whatever the file does not hold.
    """

    def __init__(
        self,
        name: str,
        kind: type,
        settings: Fields,
        fitted: Fields,
        check: Check | None = None,
        complete: Callable[[Any], None] | None = None,
    ) -> None:
        self.name, self.kind, self.check, self.complete = name, kind, check, complete
        self.unfitted = Record(kind, settings, name=name)
        columns = {
            "width": Field(Integer(1, MAX_VARIABLES), "n_features_in_"),
            "columns": Field(Labels(), "feature_names_in_", optional=True),
        }
        self.sections: dict[str, Converter] = {
            "settings": self.unfitted,
            "fitted": _Section({**columns, **fitted}, suffix="_"),
        }

    def write(self, value: Any, arrays: Arrays) -> Any:
        return {key: section.write(value, arrays) for key, section in self.sections.items()}

    def read(self, node: Any, arrays: Arrays) -> Any:
        parts = _Section(self.sections).read(node, arrays)
        model = parts["settings"]
        vars(model).update(parts["fitted"])
        if hasattr(model, "feature_names_in_"):
            names = model.feature_names_in_
            distinct = {name for name in names if isinstance(name, str)}
            require(
                len(names) == len(distinct) == model.n_features_in_, "each column needs a name of its own"
            )
        for step in (self.check, self.complete):
            if step:
                step(model)
        return model


class OneOf:
    """Any of several named records or estimators. The key "type" says which."""

    def __init__(self, *choices: Record | Estimator) -> None:
        self.choices = choices

    def write(self, value: Any, arrays: Arrays) -> Any:
        for choice in self.choices:
            if type(value) is choice.kind:
                return {"type": choice.name, **choice.write(value, arrays)}
        raise Invalid(f"a {type(value).__name__} is not part of the saved format")

    def read(self, node: Any, arrays: Arrays) -> Any:
        require_type(node, dict, "an object")
        for choice in self.choices:
            if node.get("type") == choice.name:
                return choice.read({key: item for key, item in node.items() if key != "type"}, arrays)
        raise Invalid(f"the type must be one of {quoted([choice.name for choice in self.choices])}")
