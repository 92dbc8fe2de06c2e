"""Saved models: a zip archive of one JSON description and NumPy arrays. Nothing in it is ever run."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from pdfe.core.atomic import replacing
from pdfe.errors import InputError
from pdfe.storage import version_1
from pdfe.storage.classifier import CLASSIFIER
from pdfe.storage.conditional import CONDITIONAL_BY_CLASS, CONDITIONAL_DENSITY
from pdfe.storage.densities import DENSITIES
from pdfe.storage.schema import OneOf
from pdfe.storage.values import Arrays, Invalid, require

VERSION = 2
MODEL = OneOf(*DENSITIES, CLASSIFIER, CONDITIONAL_DENSITY, CONDITIONAL_BY_CLASS)
_MIGRATIONS = {1: version_1.migrate}  # each to the version after it
_FORMAT, _DESCRIPTION = "pdfe model", "model.json"
# We compress nothing, but a user may have. Models shrink far less than this.
_MOST_EXPANSION, _ALWAYS_ALLOWED = 30, 2**25


def save(model: BaseEstimator, path: str | Path) -> None:
    """Write a fitted model to a file.

    Parameters
    ----------
    model : estimator
        Any of pdfe's estimators, fitted.
    path : str or Path
        The suffix is free; ours is `.pdfe`. An existing file is replaced once the new one is complete.

    Examples
    --------
    >>> import pdfe, tempfile
    >>> model = pdfe.MaxEntDensity().fit(pdfe.sample_catalogue()["r"].dropna()[:500])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pdfe.save(model, f"{folder}/r.pdfe")
    """
    content = to_bytes(model)
    with replacing(Path(path).expanduser()) as temporary:
        temporary.write_bytes(content)


def load(path: str | Path) -> Any:
    """Read a model that `save` or `pdfe fit` wrote, in this release or an earlier one.

    Parameters
    ----------
    path : str or Path
        The model's file. All of it is checked, and no code in it is run.

    Returns
    -------
    estimator
        The fitted model. It scores bit for bit as it did when it was saved.

    Raises
    ------
    InputError
        If the file is damaged, holds an impossible model, or comes from a newer release.

    Examples
    --------
    >>> import pdfe, tempfile
    >>> model = pdfe.MaxEntDensity().fit(pdfe.sample_catalogue()["r"].dropna()[:500])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pdfe.save(model, f"{folder}/r.pdfe")
    ...     bool(pdfe.load(f"{folder}/r.pdfe").pdf(19.0) == model.pdf(19.0))
    True
    """
    path = Path(path).expanduser()
    try:
        return _read(path)
    except InputError:
        raise
    except Invalid as error:
        raise InputError(f"{path.name} is damaged: {_cause(error)}. Fit and save it again.") from None
    except Exception as error:  # zipfile, json and NumPy each have several exceptions for damage
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"Cannot read {path}: {str(error.strerror).lower()}.") from error
        raise InputError(
            f"{path.name} is damaged, or is not a saved model; fit and save it again."
        ) from error


def to_bytes(model: BaseEstimator, check: bool = True) -> bytes:
    """The content of the model's file. Equal models give equal bytes. `check` reads it back first."""
    if not isinstance(model, BaseEstimator):
        raise InputError(f"Only a density or a classifier can be saved, not a {type(model).__name__}.")
    arrays = Arrays()
    try:
        check_is_fitted(model)
        node = MODEL.write(model, arrays)
        if check:  # what could not be loaded must not replace a file that can
            MODEL.read(node, arrays)
    except NotFittedError:
        raise InputError(
            f"This {type(model).__name__} is not fitted yet, so there is nothing to save."
        ) from None
    except Invalid as error:
        raise InputError(f"This {type(model).__name__} cannot be saved: {_cause(error)}.") from None
    description = json.dumps({"format": _FORMAT, "version": VERSION, "model": node}, allow_nan=False)
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, member in {_DESCRIPTION: description.encode(), **arrays.members}.items():
            archive.writestr(ZipInfo(name), member)
    return content.getvalue()


def _read(path: Path) -> Any:
    members = _unpack(path)
    description = json.loads(members.pop(_DESCRIPTION))
    if description["format"] != _FORMAT:
        raise ValueError("another program's file")
    if description["version"] > VERSION:
        raise InputError(
            f"{path.name} was saved in format {description['version']} by a newer PDFe Explorer, "
            f"and this one reads format {VERSION}; upgrade it."
        )
    node, arrays = description["model"], Arrays(members)
    for version in range(description["version"], VERSION):
        node = _MIGRATIONS[version](node, arrays)
    return MODEL.read(node, arrays)


def _unpack(path: Path) -> dict[str, bytes]:
    with ZipFile(path) as archive:
        archive.getinfo(_DESCRIPTION)  # any other archive is refused unread
        entries = archive.infolist()
        size, allowed = sum(entry.file_size for entry in entries), _MOST_EXPANSION * path.stat().st_size
        require(size <= max(allowed, _ALWAYS_ALLOWED), f"it would unpack to {size:,} bytes")
        members = {}
        for entry in entries:
            # With these methods alone, zipfile unpacks no more than it is asked for.
            require(entry.compress_type in (ZIP_STORED, ZIP_DEFLATED), "it is compressed, but not by deflate")
            with archive.open(entry) as member:
                members[entry.filename] = member.read(entry.file_size)
        return members


def _cause(error: Invalid) -> str:
    return f"in {error.place.lstrip('.')}, {error}" if error.place else str(error)
