"""Which filters predict a column: the test rows again, with all other filters hidden from the model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pdfe.conditional.evaluation import ConditionalEvaluation, Quality, evaluate_examples
from pdfe.core.subsets import search_subsets
from pdfe.core.validation import Floats


@dataclass(frozen=True, eq=False)
class PredictingSubset:
    """One subset of filters, and how well it predicts."""

    filters: tuple[str, ...]
    quality: Quality
    losses: Floats = field(repr=False)  # each test row's part of the CDE loss; the same rows for every subset

    @property
    def name(self) -> str:
        return ", ".join(self.filters)


def rank_predictors(
    evaluation: ConditionalEvaluation, finished: Iterable[PredictingSubset] = ()
) -> Iterator[PredictingSubset]:
    """Test each subset of a model's inputs, smallest first, and yield each when done.

    The model integrates over the inputs that are left out, so nothing is fitted again. Past 8 inputs the
    search is greedy, as for `rank_filters`.

    Parameters
    ----------
    evaluation : ConditionalEvaluation
        Of the model with all its inputs.
    finished : iterable of PredictingSubset
        Those of an interrupted call, which are yielded again without being tested.

    Returns
    -------
    iterator of PredictingSubset
        `predictor_table` puts them in order.
    """
    names, examples = evaluation.columns, evaluation.examples
    known = {subset.filters: subset for subset in finished}

    def test(columns: tuple[int, ...]) -> PredictingSubset:
        filters = tuple(names[column] for column in columns)
        if filters in known:
            return known[filters]
        inputs = np.where(np.isin(range(len(names)), columns), examples.inputs, np.nan)
        result = evaluate_examples(evaluation.model, replace(examples, inputs=inputs), evaluation.redshift)
        return PredictingSubset(
            filters, result.quality(), result.losses * result.weights / result.weights.sum()
        )

    return search_subsets(len(names), test, lambda subset: -subset.quality.cde_loss)


def predictor_table(subsets: Iterable[PredictingSubset]) -> pd.DataFrame:
    """The subsets, lowest CDE loss first.

    Parameters
    ----------
    subsets : iterable of PredictingSubset

    Returns
    -------
    DataFrame
        `rank`, `filters`, `n_filters`, the fields of `Quality`, the loss's standard error `cde_error`, and
        `ties_best`: whether the subset is no worse than the first, at the 95% level.
    """
    ranked = sorted(subsets, key=lambda subset: subset.quality.cde_loss)

    def ties_best(subset: PredictingSubset) -> bool:
        excess = subset.losses - ranked[0].losses
        return bool(excess.sum() <= 1.96 * _error_of_sum(excess))

    return pd.DataFrame(
        {"rank": rank, "filters": subset.name, "n_filters": len(subset.filters)}
        | subset.quality._asdict()
        | {"cde_error": _error_of_sum(subset.losses), "ties_best": ties_best(subset)}
        for rank, subset in enumerate(ranked, 1)
    )


def _error_of_sum(parts: Floats) -> float:
    return float(parts.std() * np.sqrt(len(parts)))
