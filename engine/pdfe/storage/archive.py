"""Saved models: a zip archive of one JSON description and NumPy arrays. Nothing in it is ever run."""

import json
import math
import pkgutil
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from pdfe.core.atomic import replacing
from pdfe.errors import InputError

VERSION = 1
_FORMAT, _DESCRIPTION = "pdfe model", "model.json"
_MODEL_PACKAGES = ("pdfe.density", "pdfe.deconvolution")
_MODEL_MODULES = ("pdfe.classification.classifier", "pdfe.photometry.variables")


def save(model: BaseEstimator, path: str | Path) -> None:
    """Write a fitted density or classifier. An existing file is replaced once the new one is complete."""
    content = to_bytes(model)
    with replacing(Path(path).expanduser()) as temporary:
        temporary.write_bytes(content)


def load(path: str | Path) -> Any:
    """The model that `save` wrote. It scores bit for bit as it did before."""
    path = Path(path).expanduser()
    try:
        with ZipFile(BytesIO(path.read_bytes())) as archive:
            description = json.loads(archive.read(_DESCRIPTION))
            if description["format"] == _FORMAT and description["version"] > VERSION:
                raise InputError(
                    f"{path.name} was saved in format {description['version']} by a newer PDFe Explorer, "
                    f"and this one reads format {VERSION}; upgrade it."
                )
            if (description["format"], description["version"]) != (_FORMAT, VERSION):
                raise ValueError("unknown format")
            model = _decode(description["model"], archive)
            check_is_fitted(model)
            return model
    except InputError:
        raise
    except Exception as error:  # zipfile, json and NumPy each have several exceptions for damage
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"Cannot read {path}: {str(error.strerror).lower()}.") from error
        raise InputError(
            f"{path.name} is damaged, or is not a saved model; fit and save it again."
        ) from error


def to_bytes(model: BaseEstimator) -> bytes:
    """The content of the model's file. Equal models give equal bytes."""
    if not isinstance(model, BaseEstimator):
        raise InputError(f"Only a density or a classifier can be saved, not a {type(model).__name__}.")
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise InputError(
            f"This {type(model).__name__} is not fitted yet, so there is nothing to save."
        ) from None
    arrays: dict[bytes, str] = {}
    description = {"format": _FORMAT, "version": VERSION, "model": _encode(model, arrays)}
    with ZipFile(content := BytesIO(), "w") as archive:
        archive.writestr(ZipInfo(_DESCRIPTION), json.dumps(description, allow_nan=False))
        for array, name in arrays.items():
            archive.writestr(ZipInfo(name), array)
    return content.getvalue()


@cache
def model_classes() -> dict[str, type]:
    """All that a file can ask to have built, by bare name, so that moving a class breaks no file."""
    modules = list(_MODEL_MODULES)
    for package in _MODEL_PACKAGES:
        modules += [
            found.name for found in pkgutil.iter_modules(import_module(package).__path__, f"{package}.")
        ]
    return {
        name: kind
        for module in modules
        for name, kind in vars(import_module(module)).items()
        if isinstance(kind, type) and kind.__module__ == module and not name.startswith("_")
        if is_dataclass(kind) or issubclass(kind, BaseEstimator | tuple)
    }


def _encode(value: Any, arrays: dict[bytes, str]) -> Any:
    """JSON for `value`. What JSON has no word for is an object whose keys say what it is."""

    def each(items: Any) -> list[Any]:
        return [_encode(item, arrays) for item in items]

    def named(items: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(items, each(items.values()), strict=True))

    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind is float:
        return {"float": str(value)}
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        return {"objects": each(value.flat), "shape": value.shape}
    if isinstance(value, np.ndarray | np.generic):
        np.save(stream := BytesIO(), value, allow_pickle=False)
        name = arrays.setdefault(stream.getvalue(), f"arrays/{len(arrays)}.npy")
        return {"array" if isinstance(value, np.ndarray) else "scalar": name}
    if model_classes().get(kind.__name__) is kind:
        if isinstance(value, BaseEstimator):
            settings = value.get_params(deep=False)
            state = {name: item for name, item in vars(value).items() if name not in settings}
            return {"class": kind.__name__, "fields": named(settings), "state": named(state)}
        names = getattr(value, "_fields", None) or [field.name for field in fields(value) if field.init]
        return {"class": kind.__name__, "fields": named({name: getattr(value, name) for name in names})}
    if kind is dict:
        return {"keys": each(value), "values": each(value.values())}
    if kind is tuple:
        return {"tuple": each(value)}
    if isinstance(value, Sequence | pd.Index) and not isinstance(value, tuple | str):
        return each(value)
    raise InputError(f"The model holds a {kind.__name__}, which is not part of pdfe and cannot be saved.")


def _decode(node: Any, archive: ZipFile) -> Any:
    def each(items: Any) -> list[Any]:
        return [_decode(item, archive) for item in items]

    def named(items: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(items, each(items.values()), strict=True))

    match node:
        case list():
            return each(node)
        case {"float": text}:
            return float(text)
        case {"objects": items, "shape": shape}:
            return np.fromiter(each(items), object).reshape(shape)
        case {"array": name} | {"scalar": name}:
            # Read whole, so that the archive's checksum is tested.
            array = np.lib.format.read_array(BytesIO(archive.read(name)), allow_pickle=False)
            return array if "array" in node else array[()]
        case {"class": name, "fields": items}:
            built = model_classes()[name](**named(items))
            if isinstance(built, BaseEstimator):
                vars(built).update(named(node["state"]))
            return built
        case {"keys": keys, "values": values}:
            return dict(zip(each(keys), each(values), strict=True))
        case {"tuple": items}:
            return tuple(each(items))
        case dict():
            raise ValueError(f"unknown entry {list(node)}")
    return node
