"""Which filters pick out the target: the paper's Table 6, with intervals."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from pdfe.classification.classifier import DensityClassifier
from pdfe.classification.evaluation import TEST_SHARE, Evaluation, Measures, split_test_rows
from pdfe.classification.observations import Observations
from pdfe.classification.roc import AucBootstrap, Roc
from pdfe.core.base import Density
from pdfe.core.validation import MAX_VARIABLES, Floats, Ints, Table, column_labels
from pdfe.density.adaptive import AdaptiveProduct, SubsetFits
from pdfe.errors import InputError
from pdfe.photometry.variables import Variables
from pdfe.work import checkpoint, quietly

MAX_EXHAUSTIVE = 8
_INTERVAL = [0.025, 0.975]


@dataclass(frozen=True, eq=False)
class RankedSubset:
    """One subset of filters. Choose by `selection_auc`; the other figures are from test rows."""

    filters: tuple[Any, ...]
    selection_auc: float  # on held-out training rows, so that choosing by it cannot flatter `auc`
    auc: float
    auc_low: float  # the 95% bootstrap interval
    auc_high: float
    measures: Measures
    roc: Roc = field(repr=False)
    resampled_aucs: Floats = field(repr=False)  # the same resamples for every subset

    @property
    def name(self) -> str:
        return ", ".join(map(str, self.filters))


def count_subsets(n_filters: int) -> int:
    """How many rows `rank_filters` yields."""
    if n_filters <= MAX_EXHAUSTIVE:
        return 2**n_filters - 1
    return sum(n_filters - size for size in range(min(n_filters, MAX_VARIABLES)))


def rank_filters(
    X: Table,
    y: Any,
    target: Any = None,
    density: Density | None = None,
    colours: bool = False,
    test_share: float = TEST_SHARE,
    random_state: int = 0,
    finished: Iterable[RankedSubset] = (),
) -> Iterator[RankedSubset]:
    """Evaluate a classifier on each subset of the columns of X, smallest first, and yield each when done.

    Past 8 columns the search is greedy: the best subset of each size is extended by each other column.
    With `colours`, a subset is one magnitude and the differences of its neighbouring columns.
    The test rows are those of `evaluate`, and so are the figures, but for the luck of how shared strips
    were cut. `finished` resumes an interrupted call: its rows are yielded again without being fitted.
    `ranking_table` puts the rows in order.
    """
    judge = _Judge(X, y, DensityClassifier(density, target), colours, test_share, random_state)
    width, known = len(judge.names), {row.filters: row for row in finished}
    done = 0
    best: tuple[int, ...] = ()
    for size in range(1, min(width, MAX_VARIABLES) + 1):
        scores = {}
        for columns in _candidates(width, size, best):
            with quietly():
                row = known.get(judge.filters(columns)) or judge(columns)
            scores[columns], done = row.selection_auc, done + 1
            checkpoint(done / count_subsets(width))
            yield row
        best = max(scores, key=scores.__getitem__)


def _candidates(width: int, size: int, best: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
    if width <= MAX_EXHAUSTIVE:
        return combinations(range(width), size)
    return (tuple(sorted([*best, column])) for column in range(width) if column not in best)


class _Judge:
    """Fits and tests subsets of the columns on one split, sharing conditionals where the estimator can."""

    def __init__(
        self, X: Table, y: Any, classifier: DensityClassifier, colours: bool, test_share: float, seed: int
    ) -> None:
        data = classifier.observations(X)
        self.names = column_labels(data.names, data.values.shape[1])
        labels, train, self.test = split_test_rows(y, len(data.values), classifier.target, test_share, seed)
        data = Observations(data.values, [str(name) for name in self.names])
        self.train_rows, self.train_labels = data[train], labels[train]
        self.test_rows, self.test_labels = data[self.test], labels[self.test]
        self.classifier, self.colours = classifier, colours
        density = classifier.density
        self.sharing = not colours and (density is None or repr(density) == repr(AdaptiveProduct()))
        self.shared: dict[bytes, SubsetFits] = {}
        self.bootstrap: AucBootstrap | None = None

    def __call__(self, columns: tuple[int, ...]) -> RankedSubset:
        filters = self.filters(columns)
        fit_rows = partial(self._fit_shared, columns) if self.sharing else None
        model = clone(self.classifier)
        model.fit_observations(self._subset(self.train_rows, filters), self.train_labels, fit_rows)
        if np.isnan(model.held_out_auc_):
            raise InputError(f"A class has too few rows to rank subsets of {len(columns)} filters.")
        log_ratio = model.log_ratio_of(self._subset(self.test_rows, filters))
        result = Evaluation.of(model, self.test, self.test_labels, log_ratio)
        self.bootstrap = self.bootstrap or AucBootstrap(result.truth)
        resampled = self.bootstrap(log_ratio)
        low, high = np.quantile(resampled, _INTERVAL).tolist()
        return RankedSubset(
            filters, model.held_out_auc_, result.auc, low, high, result.at(), result.roc.thinned(), resampled
        )

    def filters(self, columns: tuple[int, ...]) -> tuple[Any, ...]:
        return tuple(self.names[column] for column in columns)

    def _subset(self, data: Observations, filters: tuple[Any, ...]) -> Observations:
        values = Variables([str(name) for name in filters], self.colours).values(data.table)
        return Observations(values.to_numpy(), list(values.columns))

    def _fit_shared(self, columns: tuple[int, ...], rows: Ints) -> Density:
        if (key := rows.tobytes()) not in self.shared:
            self.shared[key] = SubsetFits(self.train_rows[rows].table)
        return self.shared[key].fit(columns)


def ranking_table(rows: Iterable[RankedSubset]) -> pd.DataFrame:
    """The rows, best `selection_auc` first.

    `ties_best` marks subsets that the test rows cannot show to be worse than the first, at the 95% level.
    """
    ranked = sorted(rows, key=lambda row: -row.selection_auc)
    measures = ("accuracy", "precision", "recall", "f1", "j", "threshold")
    return pd.DataFrame(
        {"rank": rank, "filters": row.name, "n_filters": len(row.filters)}
        | {name: getattr(row, name) for name in ("selection_auc", "auc", "auc_low", "auc_high")}
        | {name: getattr(row.measures, name) for name in measures}
        | {"ties_best": np.quantile(row.resampled_aucs - ranked[0].resampled_aucs, _INTERVAL[1]) >= 0}
        for rank, row in enumerate(ranked, 1)
    )


def filter_gains(rows: Iterable[RankedSubset]) -> pd.DataFrame:
    """What each filter adds to the test AUC, with paired 95% intervals.

    One row for each subset and each filter that extends it to another ranked subset: filter, added_to,
    n_others, gain, low, high.
    """
    subsets = {frozenset(row.filters): row for row in rows}
    gains = []
    for filters, row in subsets.items():
        for name in row.filters:
            if base := subsets.get(filters - {name}):
                low, high = np.quantile(row.resampled_aucs - base.resampled_aucs, _INTERVAL)
                gains.append((name, base.name, len(base.filters), row.auc - base.auc, low, high))
    return pd.DataFrame(gains, columns=["filter", "added_to", "n_others", "gain", "low", "high"])
