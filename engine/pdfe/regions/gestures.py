"""The region that stands for a gesture in a plot: short to write, and exactly the rows that were meant."""

from collections.abc import Iterable

import numpy as np

from pdfe.core.validation import Ints
from pdfe.errors import InputError
from pdfe.regions.kinds import Lasso, Region, RowList, mask_of
from pdfe.regions.quantities import Quantities

_MOST_EXCEPTIONS = 0.25  # of the rows; beyond that a plain list is as short


def region_of(positions: Ints, lasso: Lasso, limits: Iterable[Region], quantities: Quantities) -> Region:
    """The rows at `positions`, which `lasso` enclosed in a plot of only some rows.

    `limits` are what the plot may have been limited to, such as a class. Those that matter are kept.
    """
    count = len(quantities)
    try:
        found = lasso.contains(quantities)
    except InputError:  # the axes are not quantities of the catalogue
        return RowList(positions, count)
    meant = mask_of(positions, count)
    region: Region = lasso
    for limit in limits:
        if np.array_equal(found, meant):
            break
        allowed = limit.contains(quantities)
        if allowed[positions].all() and not allowed[found].all():
            region, found = region & limit, found & allowed
    extra, lost = np.flatnonzero(found & ~meant), np.flatnonzero(meant & ~found)
    if len(extra) + len(lost) > _MOST_EXCEPTIONS * len(positions):
        return RowList(positions, count)
    without_extra = region - RowList(extra, count) if len(extra) else region
    return without_extra | RowList(lost, count) if len(lost) else without_extra
