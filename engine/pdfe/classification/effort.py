"""How many variable orders each class's density averages over.

Averaging steadies a density, most of all when its rows are few. A ratio of densities with many rows gains
little from it, while every order costs as much again to fit and to score.
"""

from pdfe.classification.rows import Rows
from pdfe.core.base import Density
from pdfe.density.adaptive import AdaptiveProduct

_MANY_ROWS, _VERY_MANY_ROWS = 5000, 100_000
_MANY_VARIABLES = 5


def density_for(density: Density, rows: Rows, pilot: bool = False) -> Density:
    """The estimator for a class of these `rows`. A `pilot` fit only sets the threshold and the guard."""
    is_untuned = type(density) is AdaptiveProduct and density.order is None and density.max_orders is None
    if not is_untuned or len(rows) <= _MANY_ROWS or len(rows.columns) < _MANY_VARIABLES:
        return density
    return AdaptiveProduct(max_orders=2 if pilot or len(rows) > _VERY_MANY_ROWS else 3)
