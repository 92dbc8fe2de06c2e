"""Does the order of the variables matter more than the luck of the sample?"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from math import factorial

import numpy as np
import pandas as pd
from sklearn.base import clone

from pdfe.core.base import Density
from pdfe.core.copies import without_copies
from pdfe.core.validation import Table, as_matrix, column_labels, require_finite
from pdfe.density.adaptive import AdaptiveProduct, SharedFits
from pdfe.errors import InputError
from pdfe.work import map_threads

MAX_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class OrderStudy:
    """Mean log densities of one set of held-out rows, in nats, with a column for each fitted sample."""

    scores: pd.DataFrame  # a row for each order, named from the marginal to the most conditioned variable
    default: pd.Series  # with no order given, when AdaptiveProduct averages over several

    @property
    def between_orders(self) -> float:
        """The standard deviation over orders for one sample, pooled over the samples."""
        return float(np.sqrt(self.scores.var(axis=0).mean()))

    @property
    def between_samples(self) -> float:
        """The standard deviation over samples for one order, pooled over the orders."""
        return float(np.sqrt(self.scores.var(axis=1).mean()))

    def table(self) -> pd.DataFrame:
        """Each order's mean log density and its scatter between samples, best first."""
        summary = pd.DataFrame({"log_density": self.scores.mean(axis=1), "scatter": self.scores.std(axis=1)})
        return summary.sort_values("log_density", ascending=False).reset_index(names="order")


def compare_orders(
    X: Table,
    density: Density | None = None,
    resamples: int = 5,
    max_orders: int = 24,
    max_rows: int | None = MAX_ROWS,
    random_state: int = 0,
) -> OrderStudy:
    """Fit `density` (AdaptiveProduct by default) in each order to resamples of X, and score held-out rows.

    The study takes up to 125 fits, so it draws `max_rows` of the rows; None takes all. 30% of those are held
    out. A resample is a random half of the rest: halves scatter about as much as bootstrap samples do, and
    hold no repeated rows for a density to fasten on.

    Parameters
    ----------
    X : array-like or table of shape (n, d)
    density : estimator with an `order`, optional
    resamples : int
    max_orders : int
        Past this many, orders are drawn at random.
    max_rows : int or None
    random_state : int

    Returns
    -------
    OrderStudy

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    >>> rows = pd.DataFrame({"wave": np.sin(4 * x) + 0.03 * noise, "x": x})
    >>> compare_orders(rows, resamples=2).table()["order"].tolist()
    ['x, wave', 'wave, x']
    """
    values, names = as_matrix(X)
    require_finite(values, names)
    values = values[without_copies(values)[0]]  # or a row's copy would be held out while it is fitted
    rng = np.random.default_rng(random_state)
    rows = pd.DataFrame(values, columns=names).sample(
        min(max_rows or len(values), len(values)), random_state=rng
    )
    held_out, rest = rows.iloc[: len(rows) * 3 // 10], rows.iloc[len(rows) * 3 // 10 :]
    samples = [rest.sample(frac=0.5, random_state=rng) for _ in range(resamples)]
    return score_orders(samples, held_out, density, max_orders, random_state)


def score_orders(
    samples: Sequence[Table],
    held_out: Table,
    density: Density | None = None,
    max_orders: int = 24,
    random_state: int = 0,
) -> OrderStudy:
    """`compare_orders` for samples of your own. Past `max_orders`, orders are drawn at random."""
    values, names = as_matrix(held_out)
    labels = column_labels(names, values.shape[1])
    if min(len(labels), len(samples), max_orders) < 2:
        raise InputError("Comparing orders needs at least two variables, two samples and two orders.")
    estimator = AdaptiveProduct() if density is None else density
    orders = _orders(len(labels), max_orders, np.random.default_rng(random_state))

    def score(sample: Table) -> list[float]:
        models = [clone(estimator).set_params(order=order) for order in [None, *orders]]
        if type(estimator) is not AdaptiveProduct:
            return map_threads(lambda model: model.fit(sample).score(held_out), models)
        fits = SharedFits(sample)  # most orders have conditionals in common
        for model in models:
            fits.fill(model)
        return map_threads(lambda model: model.score(held_out), models)

    scores = np.transpose(map_threads(score, samples))
    index = [", ".join(str(labels[column]) for column in order) for order in orders]
    return OrderStudy(pd.DataFrame(scores[1:], index), pd.Series(scores[0]))


def _orders(width: int, limit: int, rng: np.random.Generator) -> list[tuple[int, ...]]:
    if factorial(width) <= limit:
        return list(permutations(range(width)))
    chosen = {tuple(range(width))}
    while len(chosen) < limit:
        chosen.add(tuple(rng.permutation(width).tolist()))
    return sorted(chosen)
