"""How well a classifier does on test rows that neither its densities nor its threshold saw."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit
from sklearn.base import clone

from pdfe.classification.brightness import usual_band
from pdfe.classification.classifier import DensityClassifier, brightness_of, reweighting_of
from pdfe.classification.fitting import Trial
from pdfe.classification.labelled import Labelled
from pdfe.classification.priors import MagnitudePrior, Prior, by_magnitude, require_prior
from pdfe.classification.purity import Expected, HeldOut, purity_at
from pdfe.classification.reliability import binned_shares
from pdfe.classification.reweighting import ScoreCounts
from pdfe.classification.roc import Roc, trace_roc
from pdfe.classification.rules import AtThreshold, ForPurity, Rule
from pdfe.core.validation import Floats, Ints, Table
from pdfe.core.weights import as_weights
from pdfe.errors import InputError

TEST_SHARE = 0.3


class Measures(NamedTuple):
    """The confusion counts at one threshold, the measures of the paper's Table 6, and purity at a prior."""

    threshold: float
    tp: int  # with weights, their sums, rounded
    fp: int
    fn: int
    tn: int
    accuracy: float
    precision: float  # NaN, like purity, when nothing is selected
    recall: float
    f1: float
    fpr: float
    j: float
    purity: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A fitted classifier and its scores, as `evaluate` gives them. Every array has one entry per test row.

    Parameters
    ----------
    classifier : DensityClassifier
    test : ndarray
        The test rows' positions among the rows given to `evaluate`. Of copies, only one is tested.
    labels, truth : ndarray
        Their classes, and which are the target.
    log_ratio, ratio, weights : ndarray
    roc : Roc
        The exact curve: `fpr`, `tpr` and `thresholds`.
    held_out : HeldOut
        The curve from which purities are promised.
    trial : optional
        The rows and the classes' densities there, for trying another prior by magnitude.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(3000) < 0.3
    >>> result = evaluate(DensityClassifier(), rng.normal(size=3000) + 3 * y, y)
    >>> round(result.auc, 1), round(result.at().accuracy, 1)
    (1.0, 0.9)
    """

    classifier: DensityClassifier
    test: Ints
    labels: NDArray[Any]
    truth: NDArray[np.bool_]
    log_ratio: Floats
    ratio: Floats
    weights: Floats
    roc: Roc
    held_out: HeldOut
    trial: Trial | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        classifier: DensityClassifier,
        test: Ints,
        labels: NDArray[Any],
        log_ratio: Floats,
        weights: Floats | None = None,
    ) -> "Evaluation":
        """Work out the rest from the scores.

        Parameters
        ----------
        classifier, test, labels, log_ratio, weights : as for the class

        Returns
        -------
        Evaluation
        """
        truth, weights = labels == classifier.target_, np.ones(len(test)) if weights is None else weights
        roc = trace_roc(truth, log_ratio, weights)
        held_out = HeldOut.of(roc, truth, weights)
        return cls(classifier, test, labels, truth, log_ratio, expit(log_ratio), weights, roc, held_out)

    @property
    def auc(self) -> float:
        return self.roc.auc

    def selected(self, threshold: float | None = None) -> NDArray[np.bool_]:
        """Which test rows reach a threshold.

        Parameters
        ----------
        threshold : float, optional
            By default the classifier's own.

        Returns
        -------
        ndarray of bool
        """
        return self.ratio >= self._threshold(threshold)

    def at(self, threshold: float | None = None, prior: Prior = None) -> Measures:
        """The measures at a threshold.

        Parameters
        ----------
        threshold : float, optional
            By default the classifier's own.
        prior : float, optional
            Purity is the precision if the target's share were this; by default the classifier's prior.

        Returns
        -------
        Measures
        """
        tn, fp, fn, tp = np.bincount(2 * self.truth + self.selected(threshold), self.weights, 4).tolist()
        recall, fpr = tp / (tp + fn), fp / (fp + tn)
        return Measures(
            self._threshold(threshold),
            *(round(tp), round(fp), round(fn), round(tn)),
            accuracy=(tp + tn) / (tp + tn + fp + fn),
            precision=tp / (tp + fp) if tp + fp else np.nan,
            recall=recall,
            f1=2 * tp / (2 * tp + fp + fn),
            fpr=fpr,
            j=recall - fpr,
            purity=float(self.purity(recall, fpr, prior)) if tp + fp else np.nan,
        )

    def expected(self, threshold: float | None = None, prior: Prior = None) -> Expected:
        """What a list of candidates among fresh rows will be like.

        Parameters
        ----------
        threshold, prior : as for `at`

        Returns
        -------
        Expected
            The `purity`, its range from `low` to `high`, and the `completeness`. It prints as a sentence.
        """
        return self.held_out.expected(self._threshold(threshold), self._prior(prior))

    def threshold_for_purity(self, purity: float, prior: Prior = None) -> float | None:
        """The lowest threshold at which fresh rows will have a purity, at least nine times in ten.

        Parameters
        ----------
        purity : float
        prior : as for `at`

        Returns
        -------
        float or None
            None if the test rows are too few, or too mixed, to promise that purity.
        """
        return self.held_out.threshold_for_purity(purity, self._prior(prior))

    def highest_purity(self, prior: Prior = None) -> float:
        """The highest purity for which `threshold_for_purity` has an answer.

        Parameters
        ----------
        prior : as for `at`

        Returns
        -------
        float
            A whole percentage, as a share.
        """
        return self.held_out.highest_purity(self._prior(prior))

    def decided_by(self, rule: Rule, prior: Prior = None) -> "Evaluation":
        """The same scores, with a classifier whose threshold follows a rule. Nothing is fitted again.

        Parameters
        ----------
        rule : BestJ, ForPurity or AtThreshold
        prior : float or MagnitudePrior, optional
            The new classifier's prior. One by magnitude changes the ratios, and weights the test rows so
            that they stand for its objects.

        Returns
        -------
        Evaluation

        Raises
        ------
        InputError
            If the test rows cannot promise the purity. The message gives the highest that they can.
        """
        threshold = rule.threshold if isinstance(rule, AtThreshold) else self.classifier.threshold_
        classifier = self.classifier.deciding_at(threshold, prior)
        decided = replace(self, classifier=classifier)
        if by_magnitude(prior) != by_magnitude(self.classifier.prior):
            if self.trial is None:
                raise InputError(
                    "These scores were not made by `evaluate`, so they take no prior by magnitude."
                )
            decided = _evaluation(classifier, self.test, self.labels, self.trial)
        if isinstance(rule, ForPurity):
            classifier.threshold_ = decided.held_out.promising(rule.purity, decided._prior(None))
            classifier.purity_ = rule.purity
        return decided

    def reliability(self, bins: int = 10, prior: Prior = None) -> pd.DataFrame:
        """Whether the probabilities come true: the share of the target among test rows that were given each.

        Parameters
        ----------
        bins : int
            Of equal width, from 0 to 1.
        prior : as for `at`
            The rows are weighted so that the target has this share.

        Returns
        -------
        DataFrame
            For each occupied bin: the mean probability, the share, its 68% interval from low to high, and
            the count of rows.
        """
        share, own = self._prior(prior), np.average(self.truth, weights=self.weights)
        weights = self.weights * np.where(self.truth, share / own, (1 - share) / (1 - own))
        probability = expit(self.log_ratio + logit(share))
        table = binned_shares(probability, self.truth, weights, np.linspace(0, 1, bins + 1))
        return table.rename(columns={"mean": "probability"})[["probability", "share", "low", "high", "count"]]

    def completeness(self, by: ArrayLike, threshold: float | None = None, bins: int = 20) -> pd.DataFrame:
        """The share of the target that is selected, in bins of a quantity such as magnitude or redshift.

        Parameters
        ----------
        by : array-like
            A value for each row given to `evaluate`, or for each test row.
        threshold : as for `at`
        bins : int

        Returns
        -------
        DataFrame
            For each occupied bin: left, centre, right, count, completeness, and its 68% interval from low
            to high.
        """
        values = np.asarray(by, np.float64)
        values = values if len(values) == len(self.test) else values[self.test]
        known = self.truth & np.isfinite(values)
        values, weights, selected = values[known], self.weights[known], self.selected(threshold)[known]
        # A few wild values must not squeeze all the others into one bin.
        span = tuple(np.quantile(values, [0.002, 0.998], method="nearest")) if len(values) else None
        table = binned_shares(values, selected, weights, np.histogram_bin_edges(values, bins, span))
        table = table.assign(centre=(table["left"] + table["right"]) / 2, completeness=table["share"])
        return table[["left", "centre", "right", "count", "completeness", "low", "high"]]

    def purity(self, tpr: Any, fpr: Any, prior: Prior = None) -> Any:
        """The precision at given rates of true and false positives.

        Parameters
        ----------
        tpr, fpr : float or ndarray
        prior : as for `at`

        Returns
        -------
        float or ndarray
        """
        return purity_at(tpr, fpr, self._prior(prior))

    def _threshold(self, threshold: float | None) -> float:
        return self.classifier.threshold_ if threshold is None else threshold

    def _prior(self, prior: Prior) -> float:
        require_prior(prior)
        prior = prior or self.classifier.prior
        if not isinstance(prior, MagnitudePrior):
            return prior or float(np.average(self.truth, weights=self.weights))
        if prior != self.classifier.prior:
            raise InputError("A prior by magnitude changes the scores. Apply it first, with `decided_by`.")
        return self.classifier.prior_


def evaluate(
    classifier: DensityClassifier,
    X: Table,
    y: Any,
    errors: Table | None = None,
    test_share: float = TEST_SHARE,
    random_state: int = 0,
    sample_weight: Table | None = None,
) -> Evaluation:
    """Set aside test rows, fit a copy of a classifier to the rest, and score them.

    Parameters
    ----------
    classifier : DensityClassifier
        It is not changed, and need not be fitted.
    X, y, errors, sample_weight : as for `DensityClassifier.fit`
        An object that is in several rows is either fitted or tested, and counts once.
    test_share : float
        The share of each class that is set aside.
    random_state : int
        Picks those rows.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(1000) < 0.3
    >>> len(evaluate(DensityClassifier(), rng.normal(size=1000) + 3 * y, y).test)
    300
    """
    labelled = Labelled.of(classifier.read(X, errors), y, sample_weight)
    return evaluate_on(classifier, *split_test_rows(labelled, classifier.target, test_share, random_state))


def evaluate_on(classifier: DensityClassifier, train: Labelled, test: Labelled) -> Evaluation:
    model = clone(classifier).fit_labelled(train)
    verdicts = model.guard_.assess(model.class_densities_, test.rows)
    places = {name: place for place, members in enumerate(model.members_.values()) for name in members}
    # A class too rare to have training rows counts with the rarest that has.
    groups = np.array([places.get(name, len(model.members_) - 1) for name in test.classes.tolist()])
    trial = Trial(test.rows, groups[test.codes], verdicts)
    band = model.score_counts_.band if model.score_counts_ else usual_band(model.guard_, test.rows.magnitudes)
    model.score_counts_ = ScoreCounts.of(brightness_of(model, band), trial)
    return _evaluation(model, test.positions, test.labels, trial)


def _evaluation(model: DensityClassifier, test: Ints, labels: NDArray[Any], trial: Trial) -> Evaluation:
    """The evaluation under the model's prior. The model's own statement of purity then rests on it too."""
    (rows, groups, verdicts), weights = trial, trial.rows.weights
    if reweighting := reweighting_of(model):
        verdicts = reweighting.verdicts(rows.magnitudes, verdicts)
        factors = reweighting.weights(reweighting.brightness.of(rows.magnitudes), groups)
        weights = as_weights(factors if weights is None else factors * weights, len(rows))
    result = replace(Evaluation.of(model, test, labels, verdicts.log_ratio, weights), trial=trial)
    model.held_out_, model.held_out_prior_ = result.held_out, by_magnitude(model.prior)
    return result


def split_test_rows(
    labelled: Labelled, target: Any, test_share: float = TEST_SHARE, random_state: int = 0
) -> tuple[Labelled, Labelled]:
    """The training rows and the test rows."""
    if not 0 < test_share < 1:
        raise InputError(f"The share of test rows must lie between 0 and 1, not {test_share}.")
    train, test = labelled.split(test_share, random_state)
    if any(part.is_target(target).all() or not part.is_target(target).any() for part in (train, test)):
        raise InputError(
            f"Too few rows to both fit and test: {labelled.is_target(target).sum():,} of the target "
            f"among {len(labelled):,}."
        )
    return train, test
