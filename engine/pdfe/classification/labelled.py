"""Labelled rows, one for each object, and their division into rows to fit and rows to test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdfe.classification.labels import encode, find_target, split
from pdfe.classification.rows import Rows
from pdfe.core.copies import group_copies, one_of_each
from pdfe.core.validation import Floats, Ints, Table
from pdfe.core.weights import as_weights


@dataclass(frozen=True, eq=False)
class Labelled:
    """Rows with their classes. An object that the input repeats is here once for each class that it has."""

    rows: Rows
    classes: NDArray[Any]  # sorted
    codes: Ints  # each row's position among `classes`
    objects: Ints  # the number of each row's object, which decides its side in every split
    positions: Ints  # where each row lay in the input

    @classmethod
    def of(
        cls, rows: Rows, y: Any, sample_weight: Table | None = None, objects: Ints | None = None
    ) -> "Labelled":
        """Leave out rows of weight zero, and copies. Rows with equal `objects` are copies."""
        classes, codes = encode(y, len(rows))
        weights = as_weights(sample_weight, len(rows))
        positions = np.flatnonzero(weights)
        objects = number_objects(rows.magnitudes[positions]) if objects is None else objects[positions]
        firsts, groups = np.unique(
            objects * len(classes) + codes[positions], return_index=True, return_inverse=True
        )[1:]
        kept, kept_weights = one_of_each(firsts[groups], weights[positions])
        weights, positions = as_weights(kept_weights, len(kept)), positions[kept]
        rows = replace(rows[positions], weights=None if (weights == 1).all() else weights)
        return cls(rows, classes, codes[positions], objects[kept], positions)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, at: Ints) -> "Labelled":
        return Labelled(self.rows[at], self.classes, self.codes[at], self.objects[at], self.positions[at])

    @property
    def labels(self) -> NDArray[Any]:
        return self.classes[self.codes]

    def split(self, share: float, random_state: int) -> tuple["Labelled", "Labelled"]:
        """Two random parts, the second with `share` of every class."""
        first, second = split(self.codes, share, random_state, self.objects)
        return self[first], self[second]

    def is_target(self, target: Any) -> NDArray[np.bool_]:
        return self.codes == find_target(self.classes, target)

    def only(self, columns: Sequence[int]) -> "Labelled":
        """The same rows in some of their columns."""
        return replace(self, rows=self.rows.only(columns))

    def only_present_classes(self) -> "Labelled":
        present, codes = np.unique(self.codes, return_inverse=True)
        return replace(self, classes=self.classes[present], codes=codes)


def number_objects(values: Floats) -> Ints:
    """A number for each row that its copies share, counting the objects in the order of their first rows."""
    return pd.factorize(group_copies(values))[0]
