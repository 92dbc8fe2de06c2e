"""Which filters pick out the target: the paper's Table 6, with intervals."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pdfe.classification.classifier import DensityClassifier
from pdfe.classification.evaluation import TEST_SHARE, Measures, evaluate_on, split_test_rows
from pdfe.classification.labelled import Labelled
from pdfe.classification.roc import AucBootstrap, Roc
from pdfe.core.base import Density
from pdfe.core.subsets import search_subsets
from pdfe.core.validation import Floats, Table
from pdfe.errors import InputError
from pdfe.photometry.variables import Variables

_INTERVAL = [0.025, 0.975]
_MEASURES = ("accuracy", "precision", "recall", "f1", "j", "threshold")


@dataclass(frozen=True, eq=False)
class _Subset:
    filters: tuple[Any, ...]

    @property
    def name(self) -> str:
        return ", ".join(map(str, self.filters))


@dataclass(frozen=True, eq=False)
class RankedSubset(_Subset):
    """One subset of filters. Choose by `selection_auc`; the other figures are from test rows."""

    selection_auc: float  # on held-out training rows, so that choosing by it cannot flatter `auc`
    auc: float
    auc_low: float  # the 95% bootstrap interval
    auc_high: float
    test_rows: int  # the same rows for every subset
    measures: Measures
    roc: Roc = field(repr=False)
    resampled_aucs: Floats = field(repr=False)  # the same resamples for every subset


@dataclass(frozen=True, eq=False)
class UnrankedSubset(_Subset):
    """A subset that could not be fitted."""

    reason: str


Subset = RankedSubset | UnrankedSubset


def rank_filters(
    X: Table,
    y: Any,
    target: Any = None,
    density: Density | None = None,
    colours: bool = False,
    test_share: float = TEST_SHARE,
    random_state: int = 0,
    finished: Iterable[Subset] = (),
    sample_weight: Table | None = None,
) -> Iterator[Subset]:
    """Evaluate a classifier on each subset of the columns, smallest first, and yield each when it is done.

    Past 8 columns the search is greedy: the best subset of each size is extended by each other column.
    Every subset is judged on the same test rows, and its figures are those of `evaluate`.

    Parameters
    ----------
    X, y, sample_weight : as for `DensityClassifier.fit`
    target, density : as for `DensityClassifier`
    colours : bool
        Fit a subset as one magnitude and the differences of its neighbouring columns.
    test_share, random_state : as for `evaluate`
    finished : iterable
        The results of an interrupted call, which are yielded again without being fitted.

    Returns
    -------
    iterator of RankedSubset
        A subset that cannot be fitted is an UnrankedSubset, with its `reason`. If none can, that is an
        error. `ranking_table` puts them in order.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(1000) < 0.3
    >>> X = pd.DataFrame({"useful": rng.normal(size=1000) + 3 * y, "noise": rng.normal(size=1000)})
    >>> [(subset.name, round(subset.auc, 1)) for subset in rank_filters(X, y)]
    [('useful', 1.0), ('noise', 0.5), ('useful, noise', 1.0)]
    """
    classifier = DensityClassifier(density, target)
    rows = classifier.read(X)
    if colours:
        variables = rows.variables or Variables([str(position) for position in rows.columns])
        rows = replace(rows, variables=replace(variables, colours=True))
    train, test = split_test_rows(Labelled.of(rows, y, sample_weight), target, test_share, random_state)
    return rank_on(classifier, train, test, finished)


def rank_on(
    classifier: DensityClassifier, train: Labelled, test: Labelled, finished: Iterable[Subset] = ()
) -> Iterator[Subset]:
    known = {subset.filters: subset for subset in finished}
    bootstrap = AucBootstrap(test.is_target(classifier.target), test.rows.weights)

    def judge(columns: tuple[int, ...]) -> Subset:
        filters = tuple(train.rows.columns[column] for column in columns)
        if filters in known:
            return known[filters]
        try:
            result = evaluate_on(classifier, train.only(columns), test.only(columns))
        except InputError as error:
            return UnrankedSubset(filters, str(error))
        if np.isnan(selection_auc := result.classifier.held_out_auc_):
            return UnrankedSubset(filters, "A class has too few rows for so many filters.")
        resampled = bootstrap(result.log_ratio)
        low, high = np.quantile(resampled, _INTERVAL).tolist()
        figures = (selection_auc, result.auc, low, high, len(test), result.at())
        return RankedSubset(filters, *figures, result.roc.thinned(), resampled)

    width, reasons = len(train.rows.columns), []
    for subset in search_subsets(width, judge, _merit):
        if isinstance(subset, UnrankedSubset) and len(subset.filters) == 1:
            reasons.append(subset.reason)
        if len(reasons) == width:
            raise InputError(f"No filter can be ranked. {reasons[0]}")
        yield subset


def _merit(subset: Subset) -> float:
    return subset.selection_auc if isinstance(subset, RankedSubset) else -np.inf


def ranking_table(rows: Iterable[Subset]) -> pd.DataFrame:
    """Put the results of `rank_filters` in order.

    Parameters
    ----------
    rows : iterable of subsets

    Returns
    -------
    DataFrame
        Best `selection_auc` first. `ties_best` marks subsets that the test rows cannot show to be worse than
        the first, at the 95% level. Subsets that could not be fitted come last, with a column `reason`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(1000) < 0.3
    >>> X = pd.DataFrame({"noise": rng.normal(size=1000), "useful": rng.normal(size=1000) + 3 * y})
    >>> ranking_table(rank_filters(X, y))["filters"].iloc[-1]
    'noise'
    """
    ordered = sorted(rows, key=_merit, reverse=True)
    best = [row.resampled_aucs for row in ordered if isinstance(row, RankedSubset)]

    def figures(row: Subset) -> dict[str, Any]:
        if isinstance(row, UnrankedSubset):
            return {"ties_best": False, "reason": row.reason}
        return (
            {name: getattr(row, name) for name in ("selection_auc", "auc", "auc_low", "auc_high")}
            | {name: getattr(row.measures, name) for name in _MEASURES}
            | {"ties_best": np.quantile(row.resampled_aucs - best[0], _INTERVAL[1]) >= 0}
            | {"test_rows": row.test_rows}
        )

    return pd.DataFrame(
        {"rank": rank, "filters": row.name, "n_filters": len(row.filters)} | figures(row)
        for rank, row in enumerate(ordered, 1)
    )


def filter_gains(rows: Iterable[Subset]) -> pd.DataFrame:
    """What each filter adds to the test AUC, with paired 95% intervals.

    Parameters
    ----------
    rows : iterable of subsets
        The results of `rank_filters`.

    Returns
    -------
    DataFrame
        A row for each subset and each filter that extends it to another ranked subset: filter, added_to,
        n_others, gain, low, high.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(1000) < 0.3
    >>> X = pd.DataFrame({"useful": rng.normal(size=1000) + 3 * y, "noise": rng.normal(size=1000)})
    >>> filter_gains(rank_filters(X, y))["gain"].abs().round(1).tolist()
    [0.5, 0.0]
    """
    subsets = {frozenset(row.filters): row for row in rows if isinstance(row, RankedSubset)}
    gains = []
    for filters, row in subsets.items():
        for name in row.filters:
            if base := subsets.get(filters - {name}):
                low, high = np.quantile(row.resampled_aucs - base.resampled_aucs, _INTERVAL)
                gains.append((name, base.name, len(base.filters), row.auc - base.auc, low, high))
    return pd.DataFrame(gains, columns=["filter", "added_to", "n_others", "gain", "low", "high"])
