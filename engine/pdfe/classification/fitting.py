"""Fit a density to each class, and try them on rows that they did not see."""

from typing import Any, NamedTuple

import numpy as np

from pdfe.classification.borrowing import must_borrow, shared_kernels
from pdfe.classification.class_densities import ClassDensities
from pdfe.classification.effort import density_for
from pdfe.classification.guard import Guard, Verdicts
from pdfe.classification.labelled import Labelled
from pdfe.classification.rows import Rows
from pdfe.core.base import Density
from pdfe.core.validation import Ints
from pdfe.incomplete.density import least_rows
from pdfe.work import together

HELD_OUT_SHARE = 1 / 3


class Trial(NamedTuple):
    """Rows that the densities did not see, and the verdicts on them before any prior by magnitude."""

    rows: Rows
    groups: Ints  # the position of the density of each row's class; the target's is 0
    verdicts: Verdicts


def fit_classes(
    labelled: Labelled, groups: dict[Any, list[int]], density: Density, refit: bool, random_state: int
) -> tuple[ClassDensities, Guard, Trial | None]:
    """Fit `density` to each of the `groups` of classes. There is no trial if one has no rows to spare."""
    rows, codes = labelled.rows, labelled.codes
    places = np.empty(len(labelled.classes), np.int64)
    for place, members in enumerate(groups.values()):
        places[members] = place
    totals = np.bincount(places[codes], rows.weights)
    shares = dict(zip(groups, (totals / totals.sum()).tolist(), strict=True))

    def by_class(part: Labelled) -> dict[Any, Rows]:
        return {name: part.rows[places[part.codes] == place] for place, name in enumerate(groups)}

    smallest = np.bincount(places[codes]).min()
    can_hold_out = smallest >= least_rows(len(rows.columns))
    seen, unseen = _hold_out(labelled, smallest, refit, random_state) if can_hold_out else (labelled,) * 2
    all_rows, seen_rows = by_class(labelled), by_class(seen)
    shared = shared_kernels([*seen_rows.values()]) if must_borrow(density, [*all_rows.values()]) else None

    def fit(classes: dict[Any, Rows], pilot: bool) -> ClassDensities:
        estimators = {name: density_for(density, all_rows[name], pilot) for name in classes}
        return ClassDensities.fit(estimators, classes, shares, shared)

    def try_out(pilot: bool) -> tuple[ClassDensities, Guard, Verdicts]:
        fitted = fit(seen_rows, pilot)
        return fitted, *Guard.unset(rows, places[codes] == 0).calibrated(fitted, unseen.rows, tested == 0)

    tested = places[unseen.codes]
    if refit and can_hold_out:
        fitted, tried = together(lambda: fit(all_rows, pilot=False), lambda: try_out(pilot=True))
        _, guard, verdicts = tried
    else:
        fitted, guard, verdicts = try_out(pilot=False)
    return fitted, guard, Trial(unseen.rows, tested, verdicts) if can_hold_out else None


def _hold_out(labelled: Labelled, smallest_class: int, refit: bool, seed: int) -> tuple[Labelled, Labelled]:
    """The rows for the densities that set the threshold, and the rows that it is set on."""
    # Densities that are only a pilot need not see much of a large catalogue, unless a class is rare.
    share = max(90 / np.sqrt(len(labelled)), 2000 / smallest_class) if refit else 1
    seen, unseen = labelled.split(max(HELD_OUT_SHARE, 1 - share), seed)
    if len(unseen) > len(seen):
        unseen = unseen.split(len(seen) / len(unseen), seed)[1]
    return seen, unseen
