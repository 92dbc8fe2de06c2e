"""The rows of an `Analysis`, fitted and tested for the column that it predicts."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pdfe.classification.classifier import DensityClassifier
from pdfe.conditional.by_class import ConditionalByClass
from pdfe.conditional.estimator import ConditionalDensity, least_rows
from pdfe.conditional.evaluation import ConditionalEvaluation, evaluate_examples
from pdfe.conditional.predictor import Predictor
from pdfe.conditional.ranking import PredictingSubset, rank_predictors
from pdfe.conditional.rows import Examples, read_inputs
from pdfe.core.once import Once
from pdfe.core.validation import quoted
from pdfe.errors import InputError
from pdfe.photometry.cells import numbers
from pdfe.photometry.cuts import Cuts
from pdfe.photometry.roles import Roles, find_column
from pdfe.photometry.selection import Selection
from pdfe.photometry.variables import Variables
from pdfe.work import quietly

TEST_SHARE = 0.3
MOST_TEST_ROWS = 5000  # enough for every measure; further rows do more good in the fit


@dataclass(frozen=True, eq=False)
class Study:
    selection: Selection
    variables: Variables
    column: str
    is_redshift: bool
    cuts: Cuts
    _once: Once = field(default_factory=Once, init=False, repr=False)

    @property
    def has_classes(self) -> bool:
        return self.selection.y is not None and self.selection.y.nunique() > 1

    @property
    def tested_class(self) -> Any:
        """The target, or else the commonest class; None if there is only one kind of row."""
        if not self.has_classes or self.selection.y is None:
            return None
        return self.selection.y.mode().tolist()[0] if self.selection.target is None else self.selection.target

    def model(self, classifier: Callable[[], DensityClassifier]) -> Predictor:
        """Fitted to all rows. `classifier` is asked only if they have classes."""
        rows = self.selection
        if not self.has_classes:
            return self._once(
                "model", lambda: self._unfitted().fit(rows.rows, self._values, None, rows.weights)
            )
        deciding = classifier()
        arguments = (deciding, rows.rows, self._values, rows.y, None, rows.weights)
        model = copy(self._once("model", lambda: ConditionalByClass().fit_beside(*arguments)))
        model.classifier_ = deciding  # its prior may have changed since
        return model

    def evaluation(self) -> ConditionalEvaluation:
        """Of one class, since the stars' spike at a redshift of zero would swamp every measure."""
        return self._once("evaluation", self._evaluate)

    def ranked_subsets(self) -> Iterator[PredictingSubset]:
        finished: dict[tuple[str, ...], PredictingSubset] = self._once("ranked", dict)
        with quietly():
            evaluation = self.evaluation()
        for subset in rank_predictors(evaluation, list(finished.values())):
            finished[subset.filters] = subset
            yield subset

    def _evaluate(self) -> ConditionalEvaluation:
        examples = Examples.of(
            *read_inputs(self.selection.rows, None, self.variables),
            self._values,
            self.selection.weights,
            None,
        )
        if (name := self.tested_class) is not None:
            examples = examples[np.asarray(self.selection.y == name)[examples.positions]]
        needed = int(np.ceil(least_rows(len(self.variables.columns)) / (1 - TEST_SHARE)))
        if len(examples) < needed:
            rows = "rows" if name is None else f"rows of class {name!r}"
            raise InputError(
                f"A test needs {needed} {rows} with a known {self.column}, and there are {len(examples)}."
            )
        tested = min(int(TEST_SHARE * len(examples)), MOST_TEST_ROWS)  # the examples are shuffled
        model = self._unfitted().fit_examples(examples[tested:], self.variables, self.column)
        result = evaluate_examples(model, examples[:tested], self.is_redshift)
        return replace(result, positions=self.selection.positions[result.test], tested_class=name)

    @property
    def _values(self) -> pd.Series:
        return pd.Series(numbers(self.selection.rows, self.column), name=self.column)

    def _unfitted(self) -> ConditionalDensity:
        return ConditionalDensity(self.variables, cuts=self.cuts or None)


def predicted_column(catalogue: pd.DataFrame, name: str, roles: Roles) -> str:
    """The column called `name`. "redshift" finds the redshifts under any name."""
    if name.lower() != "redshift" or name in catalogue.columns:
        return find_column(catalogue.columns, name)
    if roles.redshift is None:
        raise InputError(f"No column of redshifts was found. Name one among {quoted(roles.numeric[:12])}.")
    return roles.redshift
