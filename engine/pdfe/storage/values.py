"""The converters of single values: numbers, text, class labels and arrays."""

import math
import reprlib
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike


class Invalid(Exception):
    """A part of a model breaks the format. `place` is its path in the description."""

    place = ""


def require(condition: Any, cause: str) -> None:
    if not condition:
        raise Invalid(cause)


def require_type(node: Any, kinds: type | tuple[type, ...], wanted: str) -> None:
    """The type must match exactly, so that true is no number."""
    if type(node) not in (kinds if isinstance(kinds, tuple) else (kinds,)):
        raise Invalid(f"expected {wanted}, not {reprlib.repr(node)}")


def require_shapes(**arrays: tuple[np.ndarray, tuple[int, ...]]) -> None:
    """Each keyword names an array, and gives it with the shape that it must have."""
    for name, (array, shape) in arrays.items():
        require(array.shape == shape, f"the shape of {name} is {array.shape}, not {shape}")


class Arrays:
    """A file's arrays, as the bytes of .npy files by name. Equal arrays are kept once."""

    def __init__(self, members: dict[str, bytes] | None = None) -> None:
        self.members = members or {}
        self._names: dict[bytes, str] = {}
        self._loaded: dict[str, np.ndarray] = {}

    def add(self, array: np.ndarray) -> str:
        np.save(stream := BytesIO(), array, allow_pickle=False)
        name = self._names.setdefault(content := stream.getvalue(), f"arrays/{len(self.members)}.npy")
        self.members[name] = content
        return name

    def __getitem__(self, name: Any) -> np.ndarray:
        require_type(name, str, "the name of an array")
        require(name in self.members, f"the array {reprlib.repr(name)} is absent")
        if name not in self._loaded:
            self._loaded[name] = _parse(self.members[name])
        return self._loaded[name]


def _parse(content: bytes) -> np.ndarray:
    # NumPy would reserve whatever memory the header asks for.
    stream = BytesIO(content)
    require(np.lib.format.read_magic(stream) == (1, 0), "an array is not in version 1.0 of the .npy format")
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    require(not dtype.hasobject, "an array holds Python objects")
    size = math.prod(shape) * dtype.itemsize
    fits = size == len(content) - stream.tell() and dtype.itemsize and max(shape, default=0) <= len(content)
    require(fits, "an array is not as large as its header says")
    array = np.lib.format.read_array(BytesIO(content), allow_pickle=False)
    return array.astype(dtype.newbyteorder("="), copy=False)


class Converter(Protocol):
    """Takes one kind of value to JSON and back. `read` trusts nothing, and raises `Invalid`."""

    def write(self, value: Any, arrays: Arrays) -> Any: ...

    def read(self, node: Any, arrays: Arrays) -> Any: ...


class _Plain:
    def write(self, value: Any, arrays: Arrays) -> Any:
        return value.item() if isinstance(value, np.generic) else value


class Flag:
    """True or false."""

    def write(self, value: Any, arrays: Arrays) -> Any:
        return bool(value)

    def read(self, node: Any, arrays: Arrays) -> Any:
        require_type(node, bool, "true or false")
        return node


class Text(_Plain):
    """Any text, or one of `choices`."""

    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def read(self, node: Any, arrays: Arrays) -> Any:
        require_type(node, str, "text")
        require(not self.choices or node in self.choices, f"{reprlib.repr(node)} is none of {self.choices}")
        return node


@dataclass(frozen=True)
class Integer(_Plain):
    """A whole number from `low` to `high`."""

    low: float = 0
    high: float = 2**63 - 1

    def read(self, node: Any, arrays: Arrays) -> Any:
        require_type(node, int, "a whole number")
        require(self.low <= node <= self.high, f"{node} is not between {self.low} and {self.high}")
        return node


@dataclass(frozen=True)
class Number:
    """A number from `low` to `high`. Unless it must be `finite`, it may be "nan", "inf" or "-inf"."""

    low: float = -math.inf
    high: float = math.inf
    finite: bool = True

    def write(self, value: Any, arrays: Arrays) -> Any:
        number = value.item() if isinstance(value, np.generic | np.ndarray) else value
        return str(number) if isinstance(number, float) and not math.isfinite(number) else number

    def read(self, node: Any, arrays: Arrays) -> Any:
        number = float(node) if node in ("nan", "inf", "-inf") else node
        require_type(number, (int, float), "a number")
        require(math.isfinite(number) or not self.finite, f"expected a finite number, not {number}")
        outside = number < self.low or number > self.high
        require(not outside, f"{number} is not between {self.low} and {self.high}")
        return number


@dataclass(frozen=True)
class Array:
    """An array of this dtype and number of dimensions. Floats are `finite` unless stated."""

    dtype: DTypeLike
    ndim: int
    finite: bool = True

    def write(self, value: Any, arrays: Arrays) -> Any:
        return arrays.add(np.asarray(value).astype(self.dtype, casting="safe", copy=False))

    def read(self, node: Any, arrays: Arrays) -> Any:
        array = arrays[node]
        require(array.dtype == self.dtype, f"the array holds {array.dtype}, not {np.dtype(self.dtype)}")
        require(array.ndim == self.ndim, f"the array has {array.ndim} dimensions, not {self.ndim}")
        require(not self.finite or np.isfinite(array).all(), "the array holds NaN or an infinity")
        return array


class Label(_Plain):
    """A class, or a column given by name or position: text, a number, or true or false."""

    def read(self, node: Any, arrays: Arrays) -> Any:
        require_type(node, (str, int, float, bool), "text or a number")
        require(not isinstance(node, float) or math.isfinite(node), "a label is NaN or infinite")
        return node


class Labels:
    """A one-dimensional array of labels: a list if it holds Python objects, and otherwise an array."""

    def write(self, value: Any, arrays: Arrays) -> Any:
        return [Label().write(item, arrays) for item in value] if value.dtype.hasobject else arrays.add(value)

    def read(self, node: Any, arrays: Arrays) -> Any:
        if isinstance(node, list):
            return np.array([Label().read(item, arrays) for item in node], dtype=object)
        array = arrays[node]
        require(array.ndim == 1 and array.dtype.kind in "biufUMm", "expected a row of labels")
        return array
