"""Regions as a cut on the rows of a fit, and as classes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from pdfe.errors import InputError
from pdfe.photometry.classes import one_spelling
from pdfe.photometry.selection import Selection
from pdfe.regions.kinds import Mask, Region
from pdfe.regions.quantities import Quantities
from pdfe.tables.columns import distinct_names

OTHER = "other"


def relabelled(quantities: Quantities, label: str | None, classes: Mapping[str, Region]) -> pd.Series:
    """The column `label` with each region's rows in a class of that name. A later region wins.

    Without a `label` it is a new column, in which the remaining rows are "other".
    """
    catalogue = quantities.catalogue
    if label is None:
        name = distinct_names([*map(str, catalogue.columns), "class"])[-1]
        labels = pd.Series(OTHER, catalogue.index, "string", name)
    else:
        labels = one_spelling(catalogue[label]).astype("string").rename(label)
    for name, region in classes.items():
        labels = labels.mask(region.contains(quantities), name)
    return one_spelling(labels)


def only_inside(selection: Selection, is_inside: Mask) -> Selection:
    """`selection` without the catalogue's rows where `is_inside` is false."""
    kept = is_inside[selection.positions]
    if kept.all():
        return selection
    if not kept.any():
        raise InputError("No row can be used: the cut by a selection leaves none.")
    return replace(
        selection,
        rows=selection.rows[kept],
        X=selection.X[kept],
        y=None if selection.y is None else selection.y[kept],
        left_out=selection.left_out | {"a selection cuts the row out": int(np.sum(~kept))},
        positions=selection.positions[kept],
        weights=None if selection.weights is None else selection.weights[kept],
    )
