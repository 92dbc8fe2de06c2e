"""The density of one column given the others."""

from typing import Self

import numpy as np

from pdfe.conditional.axis import Axis, Limits
from pdfe.conditional.coordinates import Inputs, rounding_step
from pdfe.conditional.ensemble import fit_ensemble
from pdfe.conditional.predictions import Predictions
from pdfe.conditional.predictor import Assessment, Predictor
from pdfe.conditional.rows import Examples, read_inputs
from pdfe.core.missing import is_undetected
from pdfe.core.validation import MAX_VARIABLES, Floats, Table, as_matrix, column_labels
from pdfe.core.weights import effective_rows
from pdfe.errors import InputError
from pdfe.photometry.cuts import Cuts
from pdfe.photometry.depth import TrainedRange
from pdfe.photometry.variables import Variables

ROUNDS, MOST_ROUNDS = 20, 200


def least_rows(inputs: int) -> int:
    """The fewest rows from which a model of so many inputs is fitted."""
    return 20 + 10 * inputs


def variables_of(X: Table, variables: Variables | None) -> Variables | None:
    """`variables`, or else those that X's names give."""
    if variables is not None:
        return variables
    matrix, names = as_matrix(X)
    if not 1 <= matrix.shape[1] <= MAX_VARIABLES:
        raise InputError(f"A model takes 1 to {MAX_VARIABLES} inputs, but got {matrix.shape[1]}.")
    return None if names is None else Variables.describe(X, names)


def name_of(y: Table) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) else "y"


class ConditionalDensity(Predictor):
    """The density of one column given others, such as p(z | magnitudes).

    Tilted strips are cut as for `AdaptiveProduct`, and then left to overlap. A row is shared among the strips
    near it, by whichever inputs it has. Many such covers are averaged, and the average is calibrated on the
    rows that each cover left out. There is nothing to tune.

    Parameters
    ----------
    variables : Variables, optional
        With it, X is any table that has its columns, fluxes become magnitudes, and errors are found in X.
    limits : (low, high), optional
        Hard limits of the predicted column; either may be None. By default, a column that is never negative
        has the limit zero.
    rounds : int
        How many times the strips are cut anew. Time grows with it, and accuracy barely past 20.
    cuts : dict, optional
        The ranges that the rows were cut to. `score_catalogue` and `pdfe score` give no score outside them.
    random_state : int

    Attributes
    ----------
    predicted_ : str
        The name of `y`.
    n_rows_ : int
        The rows that were fitted.
    left_out_ : dict
        How many others there were, by reason: a missing value, a failure such as -1 or 99, a repeated row.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    >>> model = ConditionalDensity(rounds=2).fit(x, 2 * x + noise)
    >>> model.predict([1.0]).round().tolist(), model.interval([1.0], 0.68).round().tolist()
    ([2.0], [[1.0, 3.0]])
    """

    def __init__(
        self,
        variables: Variables | None = None,
        limits: Limits | None = None,
        rounds: int = ROUNDS,
        cuts: Cuts | None = None,
        random_state: int = 0,
    ) -> None:
        self.variables = variables
        self.limits = limits
        self.rounds = rounds
        self.cuts = cuts
        self.random_state = random_state

    def fit(
        self, X: Table, y: Table, errors: Table | None = None, sample_weight: Table | None = None
    ) -> Self:
        """Learn the density of `y` given X.

        Parameters
        ----------
        X : table or array of shape (n, d)
            NaN is a value that was not observed, and `NOT_DETECTED` one that was too faint.
        y : array-like of shape (n,)
        errors : array-like of shape (n, d), optional
            Standard deviations of X. A row that is noisier than these rows were then gets a wider density.
        sample_weight : array-like of shape (n,), optional

        Returns
        -------
        self
        """
        variables = variables_of(X, self.variables)
        examples = Examples.of(*read_inputs(X, errors, variables), y, sample_weight, self.limits)
        return self.fit_examples(examples, variables, name_of(y))

    def fit_examples(self, examples: Examples, variables: Variables | None, predicted: str) -> Self:
        """`fit` on checked rows, which `variables` has read.

        Parameters
        ----------
        examples : Examples
        variables : Variables or None
        predicted : str
            The name of the column.

        Returns
        -------
        self
        """
        width = examples.inputs.shape[1]
        names = None if variables is None else list(variables.columns)
        if not 1 <= self.rounds <= MOST_ROUNDS:
            raise InputError(f"rounds must be from 1 to {MOST_ROUNDS}, not {self.rounds}.")
        _require_enough(examples, column_labels(names, width), predicted)
        rng, values = np.random.default_rng(self.random_state), examples.values
        inputs, axis = Inputs.of(examples.inputs, examples.errors), Axis.of(values, self.limits)
        # Rounded values are spread over their step, or each would become a spike.
        step = max(rounding_step(values), 1e-4 * axis.spread)
        spread = np.clip(values + step * rng.uniform(-0.5, 0.5, len(values)), axis.low, axis.high)
        rows = np.column_stack([inputs.scattered(examples.inputs, rng), axis.coordinates(spread)])
        weights = examples.weights / examples.weights.mean()
        self.ensemble_ = fit_ensemble(rows, spread, weights, axis, self.rounds, rng)
        self.inputs_, self.variables_ = inputs, variables
        self.trained_ = TrainedRange.of(
            examples.inputs, variables.are_magnitudes if variables else [False] * width
        )
        self.predicted_, self.n_rows_, self.left_out_ = predicted, len(examples), examples.left_out
        self._remember_columns(names, width)
        return self

    def assess(self, inputs: Floats, errors: Floats | None) -> Assessment:
        ensemble, slid = self.ensemble_, self.trained_.slide(np.where(np.isinf(inputs), np.nan, inputs))
        coordinates = self.inputs_.coordinates(slid.values)
        predictions, logs = ensemble.predict(coordinates, self.inputs_.extra_variances(slid.values, errors))
        levels = ensemble.levels
        # Few rows, or very clean ones, show no outliers. Real catalogues have some this far below the median.
        floor = min(levels[len(levels) // 2] - 10 - 2 * inputs.shape[1], levels[0])
        refusals = {"no input is measured": np.isfinite(coordinates).sum(axis=1) == 0, **slid.too_far}
        refusals["no training row is like it"] = ~(logs >= floor)
        refused = np.any(list(refusals.values()), axis=0)
        predictions.densities[refused] = ensemble.pooling.marginal
        typicality = np.where(refused, 0, np.interp(logs, levels, np.linspace(0, 1, len(levels))))
        shares = np.ones((len(inputs), 1))
        return Assessment(predictions, typicality, slid.extrapolated, refusals, shares, [predictions])

    def marginal(self, rows: int = 1) -> Predictions:
        """The density of all training rows' values, `rows` times. A row that cannot be judged gets it.

        Parameters
        ----------
        rows : int

        Returns
        -------
        Predictions
        """
        return Predictions(self.ensemble_.axis.nodes, np.tile(self.ensemble_.pooling.marginal, (rows, 1)))

    @property
    def span(self) -> tuple[float, float]:
        return self.ensemble_.axis.low, self.ensemble_.axis.high


def _require_enough(examples: Examples, labels: list[object], predicted: str) -> None:
    needed = least_rows(len(labels))
    if len(examples) < needed:
        reasons = "".join(f" In {count:,} more, {reason}." for reason, count in examples.left_out.items())
        raise InputError(
            f"Predicting {predicted!r} from {len(labels)} columns needs at least {needed} rows, "
            f"but there are {len(examples)} (n_samples = {len(examples)}).{reasons}"
        )
    if (worth := effective_rows(examples.weights)) < needed / 2:
        raise InputError(
            f"The weights are so uneven that the rows count as {worth:.0f}, and {needed} are needed."
        )
    if np.ptp(examples.values) == 0:
        raise InputError(
            f"{predicted!r} is {examples.values[0]:g} in every row, so there is nothing to predict."
        )
    for label, column in zip(labels, examples.inputs.T, strict=True):
        measured = column[np.isfinite(column)]
        if len(measured) < 10:
            how = "detected" if is_undetected(column).any() else "measured"
            raise InputError(f"Column {label!r} is {how} in only {len(measured)} rows. Leave it out.")
        if np.ptp(measured) == 0:
            raise InputError(f"Column {label!r} is constant, so it predicts nothing. Leave it out.")
