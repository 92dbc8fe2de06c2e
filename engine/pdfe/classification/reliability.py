"""Shares of rows in bins, with intervals: whether probabilities come true, and how complete a list is."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaincinv

from pdfe.core.validation import Floats


def binned_shares(values: Floats, hits: NDArray[np.bool_], weights: Floats, edges: Floats) -> pd.DataFrame:
    """For each occupied bin of `values`: its edges, their mean, the count, and the share of `hits`.

    The share's 68% interval, from low to high, goes by the number of rows that the weights are worth.
    """
    count = np.histogram(values, edges)[0]
    total, squares, found, summed = (
        np.histogram(values, edges, weights=each)[0][count > 0]
        for each in (weights, weights**2, weights * hits, weights * values)
    )
    left, right, count = (column[count > 0] for column in (edges[:-1], edges[1:], count))
    share, effective = (found / total).clip(0, 1), total**2 / squares
    low, high = betaincinv(share * effective + 0.5, (1 - share) * effective + 0.5, [[0.16], [0.84]])
    columns = {"left": left, "right": right, "mean": summed / total, "count": count, "share": share}
    return pd.DataFrame(columns | {"low": np.minimum(low, share), "high": np.maximum(high, share)})
