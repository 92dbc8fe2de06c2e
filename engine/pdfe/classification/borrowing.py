"""When the classes start from shared kernels, and so borrow from each other."""

from collections.abc import Sequence

import numpy as np

from pdfe.classification.rows import Rows
from pdfe.core.base import Density
from pdfe.core.weights import as_weights, effective_rows
from pdfe.incomplete.density import is_default, needs_mixture
from pdfe.incomplete.learning import Sample, place_kernels
from pdfe.incomplete.mixture import StudentMixture
from pdfe.work import quietly

SMALL_CLASS = 5000  # rows. Past this, borrowing gains too little for the time that it takes


def must_borrow(density: Density, classes: Sequence[Rows]) -> bool:
    """Whether rows have gaps, or the target (the first of `classes`) or the rest are few.

    Then every class borrows, large ones too: the errors that their densities share cancel in the ratio.
    """
    if any(needs_mixture(density, rows.magnitudes) for rows in classes):
        return True
    target, *others = (effective_rows(as_weights(rows.weights, len(rows))) for rows in classes)
    return is_default(density) and len(classes[0].columns) > 1 and min(target, sum(others)) < SMALL_CLASS


def shared_kernels(classes: Sequence[Rows]) -> list[StudentMixture]:
    samples = [
        Sample.of(rows.magnitudes, np.ones(len(rows)) if rows.weights is None else rows.weights)
        for rows in classes
    ]
    with quietly():
        return place_kernels(samples, classes[0].columns)
