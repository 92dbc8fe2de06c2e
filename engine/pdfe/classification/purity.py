"""What held-out rows let us promise of a candidate list."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from pdfe.classification.roc import Roc
from pdfe.core.validation import Floats
from pdfe.core.weights import effective_rows
from pdfe.errors import InputError

_KEPT_POINTS = 2000
# A threshold is the luckiest of many, and the luck is in the few false positives. With their limit at 1%,
# a purity that is granted fails on fresh rows less than one time in ten.
_FALSE_POSITIVE_RISK, _RECALL_RISK = 0.01, 0.1


class Expected(NamedTuple):
    """A candidate list's purity, the range in which it lies at least nine times in ten, and completeness."""

    prior: float
    purity: float  # NaN if no held-out row was selected
    low: float
    high: float
    completeness: float

    def __str__(self) -> str:
        if np.isnan(self.purity):
            return "No held-out row reaches the threshold, so the purity is not known."
        return (
            f"Expected purity {self.purity:.1%} ({self.low:.1%} to {self.high:.1%}) and completeness "
            f"{self.completeness:.1%}, among objects like the training rows of which {100 * self.prior:.3g}% "
            "are the target."
        )


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The ROC curve of rows that the densities did not see, and how many rows each of its rates rests on."""

    roc: Roc
    positives: float
    negatives: float

    @classmethod
    def of(cls, roc: Roc, truth: NDArray[np.bool_], weights: Floats | None) -> "HeldOut":
        weights = np.ones(len(truth)) if weights is None else weights
        return cls.thinned(roc, effective_rows(weights[truth]), effective_rows(weights[~truth]))

    @classmethod
    def thinned(cls, roc: Roc, positives: float, negatives: float) -> "HeldOut":
        # Of ratios that round alike, a threshold can select only all.
        reachable = roc.thresholds > np.append(roc.thresholds[1:], -1)
        roc = Roc(*(column[reachable] for column in roc))
        return cls(roc.thinned(_KEPT_POINTS), positives, negatives)

    def expected(self, threshold: float, prior: float) -> Expected:
        reached = np.flatnonzero(self.roc.thresholds >= threshold)
        tpr, fpr = (self.roc.tpr[reached[-1]], self.roc.fpr[reached[-1]]) if len(reached) else (0.0, 0.0)
        purity = purity_at(tpr, fpr, prior) if tpr + fpr else np.nan
        low, high = self._least_purity(tpr, fpr, prior), self._most_purity(tpr, fpr, prior)
        return Expected(prior, float(purity), float(low), float(high), float(tpr))

    def threshold_for_purity(self, purity: float, prior: float) -> float | None:
        """The lowest threshold whose range of purity lies above `purity`, or None."""
        if not 0 < purity <= 1:
            raise InputError(f"Purity is a share between 0 and 1, not {purity}.")
        enough = self.roc.thresholds[self._least_purity(self.roc.tpr, self.roc.fpr, prior) >= purity]
        return float(enough[-1]) if len(enough) else None

    def promising(self, purity: float, prior: float) -> float:
        """`threshold_for_purity`, or else an error that gives the highest purity on offer."""
        if (threshold := self.threshold_for_purity(purity, prior)) is None:
            raise InputError(
                f"The test rows support no threshold for {100 * purity:g}% purity at this prior, "
                f"only for {self.highest_purity(prior):.0%}; add filters or rows, or ask for less."
            )
        return threshold

    def highest_purity(self, prior: float) -> float:
        """The highest whole percentage, as a share, for which `threshold_for_purity` has an answer."""
        return float(np.floor(100 * self._least_purity(self.roc.tpr, self.roc.fpr, prior).max()) / 100)

    def _least_purity(self, tpr: Any, fpr: Any, prior: float) -> Any:
        recall = _lower_limit(tpr, self.positives, _RECALL_RISK)
        return purity_at(recall, 1 - _lower_limit(1 - fpr, self.negatives, _FALSE_POSITIVE_RISK), prior)

    def _most_purity(self, tpr: Any, fpr: Any, prior: float) -> Any:
        recall = 1 - _lower_limit(1 - tpr, self.positives, _RECALL_RISK)
        return purity_at(recall, _lower_limit(fpr, self.negatives, _FALSE_POSITIVE_RISK), prior)


def purity_at(tpr: Any, fpr: Any, prior: float) -> Any:
    """The precision at these rates (numbers or arrays) if the target's share is `prior`."""
    return prior * tpr / (prior * tpr + (1 - prior) * fpr)


def _lower_limit(rate: Any, rows: float, risk: float) -> Any:
    """Clopper and Pearson's lower limit of a rate measured on `rows` rows."""
    return np.where(rate > 0, betaincinv(rate * rows, (1 - rate) * rows + 1, risk), 0.0)
