"""The ROC curve of a density ratio, its best threshold, and the bootstrap of its area."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from pdfe.core.jit import kernel
from pdfe.core.validation import Floats, Ints
from pdfe.errors import InputError


class Roc(NamedTuple):
    """The rates of false and true positives when rows with a ratio of at least `thresholds` are selected."""

    fpr: Floats
    tpr: Floats
    thresholds: Floats

    @property
    def j(self) -> Floats:
        """Youden's J (eq. 18)."""
        return self.tpr - self.fpr

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.tpr, self.fpr))

    def thinned(self, points: int = 500) -> "Roc":
        """About `points` of the curve for plotting, closest together where false positives are rare."""
        path = self.tpr + np.cbrt(self.fpr)
        steps = np.searchsorted(path, np.linspace(0, 2, points))
        kept = np.unique(np.append(steps, [self.j.argmax(), len(path) - 1]).clip(max=len(path) - 1))
        return Roc(self.fpr[kept], self.tpr[kept], self.thresholds[kept])


def trace_roc(truth: NDArray[np.bool_], log_ratio: Floats, weights: Floats | None = None) -> Roc:
    """The exact curve. Rows are ordered by the log ratio, since the ratio itself rounds to 1."""
    if np.isnan(log_ratio).any():
        raise InputError("A density gave NaN for some rows, so they cannot be ranked.")
    # sklearn.metrics.roc_curve gives the same, but takes a second to import.
    cuts, places = np.unique(-log_ratio, return_inverse=True)
    weights = np.ones(len(truth)) if weights is None else weights
    fp, tp = (np.bincount(places + 1, weights * side, len(cuts) + 1).cumsum() for side in (~truth, truth))
    return Roc(fp / fp[-1], tp / tp[-1], expit(np.append(np.inf, -cuts)))


def youden_threshold(roc: Roc) -> float:
    """The ratio that maximises J. Exact densities would give 0.5, so ties go to the nearest to that."""
    above, below = roc.thresholds, np.append(roc.thresholds[1:], -1.0)
    middle = np.maximum(above + below, 0) / 2
    cuts = np.where((below < 0.5) & (above >= 0.5), 0.5, np.where(middle > below, middle, above))
    j = np.where(above > below, roc.j, -np.inf)  # no threshold can part ratios that round to one number
    best = cuts[j >= j.max() - 1e-12]
    return float(best[np.abs(best - 0.5).argmin()])


class AucBootstrap:
    """Resamples of one set of rows, the same for every score, so that differences in AUC are paired.

    Rows are dealt at random into at most `blocks` blocks, and the blocks are resampled. For independent rows
    that is the ordinary bootstrap, with a table of draws that stays small.
    """

    def __init__(
        self,
        truth: NDArray[np.bool_],
        weights: Floats | None = None,
        resamples: int = 500,
        blocks: int = 1024,
    ) -> None:
        rng = np.random.default_rng(0)
        self._truth = truth
        self._weights = np.ones(len(truth)) if weights is None else weights
        self._blocks = np.empty(len(truth), np.int64)
        draws: list[Ints] = []
        for side in (truth, ~truth):  # resampled apart, so that no resample lacks one of them
            count = min(blocks, int(side.sum()))
            self._blocks[side] = rng.permutation(side.sum()) % count + sum(map(len, draws))
            draws.append(rng.multinomial(count, np.full(count, 1 / count), resamples).T)
        self._draws = np.ascontiguousarray(np.concatenate(draws), np.uint8)

    def __call__(self, scores: Floats) -> Floats:
        """The AUC of `scores` in each resample."""
        order = np.argsort(scores)
        return _resampled_aucs(
            scores[order], self._truth[order], self._weights[order], self._blocks[order], self._draws
        )


@kernel
def _resampled_aucs(
    scores: Floats, truth: NDArray[np.bool_], weights: Floats, blocks: Ints, draws: NDArray[np.uint8]
) -> Floats:
    """scores: (n,) ascending; draws: (blocks, resamples), how often each is drawn. Tied pairs count half."""
    resamples = draws.shape[1]
    pairs, positives, negatives = np.zeros(resamples), np.zeros(resamples), np.zeros(resamples)
    tied = np.zeros((2, resamples))
    for row in range(len(scores)):
        side, weight, drawn = tied[int(truth[row])], weights[row], draws[blocks[row]]
        for b in range(resamples):
            side[b] += weight * drawn[b]
        if row + 1 == len(scores) or scores[row + 1] > scores[row]:
            for b in range(resamples):
                pairs[b] += tied[1, b] * (negatives[b] + tied[0, b] / 2)
                negatives[b] += tied[0, b]
                positives[b] += tied[1, b]
                tied[0, b] = tied[1, b] = 0.0
    for b in range(resamples):
        pairs[b] /= positives[b] * negatives[b]
    return pairs
