"""Class labels: reading them, choosing the target, splitting rows, and pooling classes too rare to model."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from pdfe.core.validation import Ints, quoted
from pdfe.errors import InputError

MAX_DENSITIES = 20


def encode(y: Any, n_rows: int) -> tuple[NDArray[Any], Ints]:
    """The sorted classes, and each row's position among them."""
    if y is None:
        raise InputError("A classifier requires y to be passed, but the target y is None.")
    labels = y.array if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
    if len(labels) != n_rows:
        raise InputError(f"There are {n_rows:,} rows but {len(labels):,} class labels.")
    codes, found = pd.factorize(labels)
    found = [name.decode().strip() if isinstance(name, bytes) else name for name in found]  # from FITS
    if missing := int(((codes < 0) | np.ma.getmask(y)).sum()):
        raise InputError(f"The class is missing in {missing:,} rows. Leave those rows out.")
    names = pd.Series(found, dtype=object).infer_objects().to_numpy()
    if names.dtype.kind == "f" and not (np.isfinite(names).all() and (names == names.round()).all()):
        raise InputError("Unknown label type: the labels are continuous. Choose a column of classes.")
    try:
        classes, places = np.unique(names, return_inverse=True)
    except TypeError:
        raise InputError("The class labels mix numbers and text. Convert them to one kind.") from None
    return classes, places[codes]


def find_target(classes: NDArray[Any], target: Any) -> int:
    """The target's position. Of two classes it is by default the second, as in scikit-learn: True, or 1."""
    names = classes.tolist()
    listed = quoted(names[:8]) + (", …" if len(names) > 8 else "")
    if len(names) < 2:
        raise InputError(f"Classifying needs two classes, but the rows hold only one class: {listed}.")
    if target is None and len(names) > 2:
        raise InputError(f"Only binary classification is supported: choose a target among {listed}.")
    if target is None:
        return 1
    # A command line or a link gives 3 or True as text.
    for position, name in enumerate(names):
        if name == target or str(name) == str(target):
            return position
    raise InputError(f"No row has the target class {target!r}. The classes are {listed}.")


def split(codes: Ints, share: float, random_state: int, objects: Ints | None = None) -> tuple[Ints, Ints]:
    """Row positions in two random parts, the second with `share` of every class, however rare.

    Each of `objects` draws a lot, so leaving out some rows hardly changes the side of the others.
    """
    objects = np.arange(len(codes)) if objects is None else objects
    # A stream of its own: in data simulated from the same seed, the lots would be one of the columns.
    (stream,) = np.random.default_rng(random_state).spawn(1)
    lots = stream.random(objects.max(initial=0) + 1)[objects]
    wanted = np.diff(np.floor(np.bincount(codes).cumsum() * share + 0.5), prepend=0).astype(int)
    taken = np.zeros(len(codes), bool)
    for code in np.flatnonzero(wanted):
        members = np.flatnonzero(codes == code)
        taken[members[np.argpartition(-lots[members], wanted[code] - 1)[: wanted[code]]]] = True
    return np.flatnonzero(~taken), np.flatnonzero(taken)


def pool(classes: NDArray[Any], counts: Ints, target: int, least_rows: int) -> dict[Any, list[int]]:
    """The classes that each density stands for, by the density's name; the target comes first.

    Other classes under `least_rows` share one density. If even that would have too few rows, they join the
    smallest class that has enough, where they weigh the most.
    """
    names = classes.tolist()
    others = [code for code in np.argsort(-counts, kind="stable").tolist() if code != target]
    common = [code for code in others[: MAX_DENSITIES - 2] if counts[code] >= least_rows]
    rare = others[len(common) :]
    groups = {names[code]: [code] for code in [target, *common]}
    if common and counts[rare].sum() < least_rows:
        groups[names[common[-1]]] += rare
    else:
        groups[f"{names[rare[0]]} + {len(rare) - 1} more" if rare[1:] else names[rare[0]]] = rare
    return groups
