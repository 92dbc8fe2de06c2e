"""How well a classifier does on test rows that neither its densities nor its threshold saw."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, expit
from sklearn.base import clone

from pdfe.classification.classifier import DensityClassifier, require_prior
from pdfe.classification.labels import encode, find_target, split
from pdfe.classification.roc import Roc, trace_roc
from pdfe.core.validation import Floats, Ints, Table
from pdfe.errors import InputError

TEST_SHARE = 0.3


class Measures(NamedTuple):
    """The confusion counts at one threshold, the measures of the paper's Table 6, and purity at a prior."""

    threshold: float
    tp: int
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
    """A fitted classifier and its scores. Every array has one entry per test row."""

    classifier: DensityClassifier
    test: Ints  # positions in the rows given to `evaluate`
    labels: NDArray[Any]
    truth: NDArray[np.bool_]
    log_ratio: Floats
    ratio: Floats
    roc: Roc

    @classmethod
    def of(
        cls, classifier: DensityClassifier, test: Ints, labels: NDArray[Any], log_ratio: Floats
    ) -> "Evaluation":
        truth = labels == classifier.target_
        return cls(classifier, test, labels, truth, log_ratio, expit(log_ratio), trace_roc(truth, log_ratio))

    @property
    def auc(self) -> float:
        return self.roc.auc

    def selected(self, threshold: float | None = None) -> NDArray[np.bool_]:
        """Which test rows reach `threshold`; by default the classifier's own."""
        return self.ratio >= (self.classifier.threshold_ if threshold is None else threshold)

    def at(self, threshold: float | None = None, prior: float | None = None) -> Measures:
        """The measures at `threshold`. Purity is the precision if the target's share were `prior`."""
        threshold = self.classifier.threshold_ if threshold is None else threshold
        tn, fp, fn, tp = np.bincount(2 * self.truth + self.selected(threshold), minlength=4).tolist()
        recall, fpr = tp / (tp + fn), fp / (fp + tn)
        return Measures(
            threshold,
            *(tp, fp, fn, tn),
            accuracy=(tp + tn) / len(self.truth),
            precision=tp / (tp + fp) if tp + fp else np.nan,
            recall=recall,
            f1=2 * tp / (2 * tp + fp + fn),
            fpr=fpr,
            j=recall - fpr,
            purity=float(self.purity(recall, fpr, prior)) if tp + fp else np.nan,
        )

    def threshold_for_purity(self, purity: float, prior: float | None = None) -> float | None:
        """The lowest threshold that gives `purity` at `prior`, or None if the test rows support none.

        False positives count at their 90% upper limit, or a lucky run at the top would pass for any purity.
        """
        if not 0 < purity <= 1:
            raise InputError(f"Purity is a share between 0 and 1, not {purity}.")
        enough = self.roc.thresholds[self._supported_purities(prior) >= purity]
        return float(enough[-1]) if len(enough) else None

    def highest_purity(self, prior: float | None = None) -> float:
        """The highest whole percentage, as a share, for which `threshold_for_purity` has an answer."""
        return float(np.floor(100 * self._supported_purities(prior).max()) / 100)

    def _supported_purities(self, prior: float | None) -> Floats:
        fpr, tpr, thresholds = self.roc
        negatives = (~self.truth).sum()
        limit = betaincinv(fpr * negatives + 0.5, (1 - fpr) * negatives + 0.5, 0.9)
        reachable = thresholds > np.append(thresholds[1:], -1)  # the last of the ratios that round alike
        return np.where(reachable, self.purity(tpr, limit, prior), 0)

    def completeness(self, by: ArrayLike, threshold: float | None = None, bins: int = 20) -> pd.DataFrame:
        """The share of the target that is selected, in bins of `by`, such as magnitude or redshift.

        `by` has a value for each row given to `evaluate`, or for each test row. Each occupied bin gives left,
        centre, right, count, completeness, and its 68% interval from low to high.
        """
        values = np.asarray(by, np.float64)
        values = values if len(values) == len(self.test) else values[self.test]
        known = self.truth & np.isfinite(values)
        values, selected = values[known], self.selected(threshold)[known]
        # A few wild values must not squeeze all the others into one bin.
        span = tuple(np.quantile(values, [0.002, 0.998], method="nearest")) if len(values) else None
        count, edges = np.histogram(values, bins, span)
        found = np.histogram(values[selected], edges)[0]
        left, right, count, found = (column[count > 0] for column in (edges[:-1], edges[1:], count, found))
        low, high = betaincinv(found + 0.5, count - found + 0.5, [[0.16], [0.84]])
        share = found / count
        columns = {"left": left, "centre": (left + right) / 2, "right": right, "count": count}
        return pd.DataFrame(
            columns | {"completeness": share, "low": np.minimum(low, share), "high": np.maximum(high, share)}
        )

    def purity(self, tpr: Any, fpr: Any, prior: float | None = None) -> Any:
        """The precision at these rates (numbers or arrays) if the target's share were `prior`."""
        require_prior(prior)
        share = prior or self.classifier.prior or self.truth.mean()
        return share * tpr / (share * tpr + (1 - share) * fpr)


def split_test_rows(
    y: Any, n_rows: int, target: Any, test_share: float, random_state: int
) -> tuple[NDArray[Any], Ints, Ints]:
    """The labels as an array, and the positions of the training rows and of the test rows."""
    if not 0 < test_share < 1:
        raise InputError(f"The share of test rows must lie between 0 and 1, not {test_share}.")
    classes, codes = encode(y, n_rows)
    is_target = codes == find_target(classes, target)
    train, test = split(codes, test_share, random_state)
    if any(is_target[rows].all() or not is_target[rows].any() for rows in (train, test)):
        raise InputError(
            f"Too few rows to both fit and test: {is_target.sum():,} of the target among {n_rows:,}."
        )
    return classes[codes], train, test


def evaluate(
    classifier: DensityClassifier,
    X: Table,
    y: Any,
    errors: Table | None = None,
    test_share: float = TEST_SHARE,
    random_state: int = 0,
) -> Evaluation:
    """Set aside `test_share` of each class, fit a copy of `classifier` to the rest, and score those rows."""
    model = clone(classifier)
    data = model.observations(X, errors)
    labels, train, test = split_test_rows(y, len(data.values), model.target, test_share, random_state)
    model.fit_observations(data[train], labels[train])
    return Evaluation.of(model, test, labels[test], model.log_ratio_of(data[test]))
