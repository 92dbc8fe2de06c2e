"""A range and a sample that stand for many values."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pdfe.core.validation import Ints

Span: TypeAlias = tuple[float, float]


def thinned(count: int, most: int = 3000) -> Ints:
    """The positions of at most `most` of `count` rows, the same on every call."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def span(values: ArrayLike, pad: float = 0.04, tail: float = 0.0) -> Span:
    """A range for the finite `values`, without the share `tail` at each end, widened by the share `pad`."""
    finite = np.asarray(values, np.float64)
    finite = finite[np.isfinite(finite)]
    if not finite.size:
        return 0.0, 1.0
    low, high = np.quantile(finite, [tail, 1 - tail]) if tail else (finite.min(), finite.max())
    margin = (high - low) * pad if high > low else abs(low) * 0.05 or 0.5
    return float(low - margin), float(high + margin)
