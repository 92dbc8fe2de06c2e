"""How much each filter moved a verdict: Shapley's parts of the log ratio."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

from pdfe.classification.class_densities import mix_log_ratio
from pdfe.classification.classifier import DensityClassifier, assess_rows
from pdfe.classification.rows import Rows
from pdfe.core.validation import Floats, Ints, Table
from pdfe.work import checkpoint

CAUTION = "(caution)"
_MOST_EXACT, _DRAWN_ORDERS = 7, 100


def explain(classifier: DensityClassifier, X: Table, errors: Table | None = None) -> pd.DataFrame:
    """Split each row's log ratio among the filters.

    A filter's part is how far the log ratio moves when that filter is added to the ones known before it,
    averaged over the orders in which they could be added: its Shapley value. Filters that are not known yet
    are integrated out. Beyond seven filters the average is over 200 orders.

    Parameters
    ----------
    classifier : DensityClassifier
    X, errors : as for its `log_ratio`

    Returns
    -------
    DataFrame
        A column for each filter, positive where it speaks for the target. A last column, "(caution)", holds
        what the classifier took back because the row is unlike its training. A row adds up to `log_ratio`.

    Examples
    --------
    >>> import pdfe
    >>> catalogue = pdfe.sample_catalogue().head(2000)
    >>> model = pdfe.Analysis(catalogue, ["g", "r"]).classifier()
    >>> parts = explain(model, catalogue.head(3))
    >>> list(parts), np.allclose(parts.sum(axis=1), model.log_ratio(catalogue.head(3)))
    (['g', 'r', '(caution)'], True)
    """
    rows = classifier.read_fitted(X, errors)
    width = rows.magnitudes.shape[1]
    slid = replace(rows, magnitudes=classifier.guard_.slide(rows.magnitudes).values)
    orders = _orders(width)
    parts = np.array([_parts(classifier, slid, row, orders) for row in range(len(rows))]).reshape(-1, width)
    caution = assess_rows(classifier, rows).log_ratio - parts.sum(axis=1)
    names = rows.variables.magnitude_names if rows.variables else range(width)
    index = X.index if isinstance(X, pd.DataFrame) else None
    return pd.DataFrame(np.column_stack([parts, caution]), index, [*names, CAUTION])


def _orders(width: int) -> Ints:
    if width <= _MOST_EXACT:
        return np.array(list(permutations(range(width))))
    drawn = np.random.default_rng(0).random((_DRAWN_ORDERS, width)).argsort(axis=1)
    return np.vstack([drawn, drawn[:, ::-1]])


def _parts(classifier: DensityClassifier, rows: Rows, row: int, orders: Ints) -> Floats:
    checkpoint(row / len(rows))
    subsets, places = np.unique(np.cumsum(1 << orders, axis=1), return_inverse=True)  # a bit for each filter
    is_known = (subsets[:, None] >> np.arange(orders.shape[1])) & 1 == 1
    copies = rows[np.full(len(subsets), row)]
    partial = replace(copies, magnitudes=np.where(is_known, copies.magnitudes, np.nan))
    log_ratios = mix_log_ratio(classifier.class_densities_.logs(partial), classifier.shares_)
    moves = np.diff(log_ratios[places].reshape(orders.shape), axis=1, prepend=0)
    return np.bincount(orders.ravel(), moves.ravel()) / len(orders)
