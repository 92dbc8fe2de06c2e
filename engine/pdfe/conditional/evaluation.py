"""How good a model's densities are on rows whose values are known."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdfe.conditional.predictions import Predictions
from pdfe.conditional.predictor import Assessment, Predictor
from pdfe.conditional.rows import Examples
from pdfe.core.validation import Floats, Ints, Table
from pdfe.errors import InputError

OUTLIER = 0.15  # of Δz / (1 + z)
OUTLIER_SIGMAS = 5  # for any other column


class Quality(NamedTuple):
    """The usual measures of photometric redshifts (Schmidt et al. 2020)."""

    rows: int
    cde_loss: float  # the mean of ∫p² - 2 p(truth); lower is better
    sigma_nmad: float  # 1.4826 times the median absolute deviation of the offsets
    outliers: float  # their share
    bias: float  # the median offset
    pit_ks: float  # the greatest distance of the PIT's distribution from a uniform one
    coverage68: float  # the share of true values inside the central 68% interval
    coverage95: float


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What any method's densities gave for each row, and the measures that follow.

    A row's offset is best - truth, over 1 + truth for a `redshift`. Its PIT is `cdf` at the truth.
    """

    truth: Floats
    weights: Floats
    best: Floats
    pit: Floats
    losses: Floats
    brightness: Floats  # the row's value in one band, or NaN
    redshift: bool

    @property
    def offsets(self) -> Floats:
        return (self.best - self.truth) / (1 + self.truth if self.redshift else 1)

    @property
    def are_outliers(self) -> NDArray[np.bool_]:
        offsets = self.offsets
        return np.abs(offsets) > (OUTLIER if self.redshift else OUTLIER_SIGMAS * _nmad(offsets, self.weights))

    def quality(self, rows: NDArray | slice = slice(None)) -> Quality:
        """The measures over all rows, or over some.

        Parameters
        ----------
        rows : positions or a mask, optional

        Returns
        -------
        Quality
        """
        offsets, pit, weights = self.offsets[rows], self.pit[rows], self.weights[rows]
        order = np.argsort(pit)
        shares = weights[order] / weights.sum()
        gaps = np.abs(np.cumsum(shares) - shares / 2 - pit[order]) + shares / 2

        def mean(values: NDArray) -> float:
            return float(np.average(values, weights=weights))

        return Quality(
            rows=len(pit),
            cde_loss=mean(self.losses[rows]),
            sigma_nmad=_nmad(offsets, weights),
            outliers=mean(self.are_outliers[rows]),
            bias=_median(offsets, weights),
            pit_ks=float(gaps.max()),
            coverage68=mean(np.abs(pit - 0.5) <= 0.34),
            coverage95=mean(np.abs(pit - 0.5) <= 0.475),
        )

    def by_magnitude(self, bins: int = 5) -> pd.DataFrame:
        """The measures in bins of brightness that hold equally many rows.

        Parameters
        ----------
        bins : int

        Returns
        -------
        DataFrame
            Each bin's `low` and `high` end and its `median`, then the fields of `Quality`; brightest first.
        """
        measured = np.flatnonzero(np.isfinite(self.brightness))
        parts = np.array_split(measured[np.argsort(self.brightness[measured])], bins)
        return pd.DataFrame(
            dict(zip(("low", "median", "high"), np.quantile(self.brightness[rows], [0, 0.5, 1]), strict=True))
            | self.quality(rows)._asdict()
            for rows in parts
            if len(rows)
        )


@dataclass(frozen=True, eq=False)
class ConditionalEvaluation(Outcomes):
    """A model's results on test rows. `evaluate_conditional` and `Analysis.evaluation` make one.

    Attributes
    ----------
    truth, best, pit, losses, offsets : ndarray of shape (n,)
    test, positions : ndarray of shape (n,)
        Where the rows lie in the table. For an `Analysis`: among its `selection`, and in its catalogue.
    band : str
        The column that `brightness` and `by_magnitude` use.
    summed : Predictions
        The mean of the rows' densities, which should follow the histogram of `truth`.
    """

    model: Predictor
    band: str
    summed: Predictions
    examples: Examples = field(repr=False)
    positions: Ints = field(repr=False)
    tested_class: Any = None

    @property
    def rows_are(self) -> str:
        """What to call the rows in a sentence."""
        return "test rows" if self.tested_class is None else f"test rows of class {self.tested_class}"

    @property
    def test(self) -> Ints:
        return self.examples.positions

    @property
    def columns(self) -> list[str]:
        """The names of the model's inputs."""
        variables = self.model.variables_
        return list(variables.columns) if variables else _short_names(self.model)

    def density(self, row: int) -> Predictions:
        """One row's density.

        Parameters
        ----------
        row : int
            Its position among the test rows.

        Returns
        -------
        Predictions
        """
        one = self.examples[np.array([row])]
        return self.model.assess(one.inputs, one.errors).predictions

    def narrowing(self, row: int, count: int | None = None) -> dict[str, Predictions]:
        """One row's density from its first input, its first two, and so on.

        Parameters
        ----------
        row : int
            Its position among the test rows.
        count : int, optional
            Stop at so many inputs.

        Returns
        -------
        dict
            A one-row `Predictions` under the names of the inputs that it uses.
        """
        names, one = _short_names(self.model), self.examples[np.full(len(self.columns), row)]
        inputs = np.where(np.tri(len(names), dtype=bool), one.inputs, np.nan)
        found = self.model.assess(inputs, one.errors).predictions
        return {
            ", ".join(names[: last + 1]): Predictions(found.nodes, found.densities[[last]])
            for last in range(len(names))[:count]
        }


def evaluate_conditional(
    model: Predictor,
    X: Table,
    y: Table,
    errors: Table | None = None,
    sample_weight: Table | None = None,
    redshift: bool = True,
) -> ConditionalEvaluation:
    """Test a fitted model on rows that it has not seen.

    Parameters
    ----------
    model : ConditionalDensity or ConditionalByClass
    X, y, errors, sample_weight : as for `ConditionalDensity.fit`
        Rows that a fit would count out are counted out here too.
    redshift : bool
        Divide the offsets by 1 + y, and call those past 0.15 outliers. Otherwise outliers lie past 5 σ_NMAD.

    Returns
    -------
    ConditionalEvaluation

    Examples
    --------
    >>> import pdfe
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    >>> model = pdfe.ConditionalDensity(rounds=2).fit(x[:1000], (x + noise)[:1000])
    >>> quality = evaluate_conditional(model, x[1000:], (x + noise)[1000:], redshift=False).quality()
    >>> round(quality.sigma_nmad), round(quality.coverage68, 1)
    (1, 0.7)
    """
    examples = Examples.of(*model.read(X, errors), y, sample_weight, None)
    return evaluate_examples(model, examples, redshift)


def evaluate_examples(model: Predictor, examples: Examples, redshift: bool) -> ConditionalEvaluation:
    """`evaluate_conditional` on checked rows."""
    if not len(examples):
        raise InputError("No row has both a known value and a measured input, so there is nothing to test.")
    examples = examples[np.argsort(examples.positions)]
    truth, weights = examples.values, examples.weights / examples.weights.sum()
    sums: dict[int, Predictions] = {}

    def outcomes(block: Assessment, rows: slice) -> Floats:
        found = block.predictions
        sums[rows.start] = Predictions(found.nodes, (weights[rows, None] * found.densities).sum(axis=0))
        return np.column_stack([found.best(), found.cdf(truth[rows]), found.losses(truth[rows])])

    best, pit, losses = model.map_blocks(examples.inputs, examples.errors, outcomes).T
    parts = [sums[rows] for rows in sorted(sums)]
    summed = Predictions(parts[0].nodes, np.sum([part.densities for part in parts], axis=0)[None])
    # Of the columns with the fewest gaps, the one nearest the middle: r of ugriz, and i of ugrizy.
    width, known = examples.inputs.shape[1], np.isfinite(examples.inputs).mean(axis=0)
    band = max(range(width), key=lambda at: (round(known[at], 1), -abs(at - width // 2)))
    return ConditionalEvaluation(
        *(truth, weights, best, pit, losses, examples.inputs[:, band], redshift),
        *(model, _short_names(model)[band], summed, examples, examples.positions),
    )


def _short_names(model: Predictor) -> list[str]:
    """The inputs by their bands' names, such as g for mag_g_lsst, if those tell them apart."""
    if (variables := model.variables_) is None:
        return [str(position) for position in range(model.n_features_in_)]
    bands = zip(variables.column_bands, variables.columns, strict=True)
    names = [(band and band.name) or column for band, column in bands]
    return names if len(set(names)) == len(names) else list(variables.columns)


def _median(values: Floats, weights: Floats) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _nmad(values: Floats, weights: Floats) -> float:
    return 1.4826 * _median(np.abs(values - _median(values, weights)), weights)
