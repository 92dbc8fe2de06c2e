"""Choose the pooled form's h and number of kernels on held-out rows.

The estimate averages the folds of the best candidates. They are fitted already, and their average sheds much
of the noise of both the fit and the choice.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import softmax

from pdfe.core.validation import Floats
from pdfe.deconvolution import pooled
from pdfe.deconvolution.folds import MOST_STEPS, USUAL_WIDTH, Candidate, Folds
from pdfe.deconvolution.mixture import Mixture, average
from pdfe.deconvolution.rows import StandardRows
from pdfe.work import checkpoint, quietly

Rung = TypeVar("Rung", int, float)

KERNEL_COUNTS = (1, 2, 4, 8, 16, 32, 64, 128)
WIDTHS = (0.0001, 0.001, 0.004, USUAL_WIDTH, 0.016, 0.032, 0.064, 0.128, 0.256)
_CLOSE = 3.0  # total held-out log likelihoods nearer than this are not told apart
_BUDGET = 6e8  # matrix entries eliminated for 10,000 rows. Not seconds: every machine makes the same choice
_USUAL_STEPS = 25


class Choice(NamedTuple):
    """A candidate that the search tried, and its share of the estimate."""

    n_kernels: int
    h: float
    steps: int
    held_out: float  # mean log density of the held-out observations
    share: float


def fit(rows: StandardRows, n_kernels: int | None, h: float | None) -> tuple[list[Mixture], list[Choice]]:
    """The iterations of the estimate, and every candidate tried, the largest share first."""
    n, d = rows.weights.sum(), rows.values.shape[1]
    counts = [count for count in KERNEL_COUNTS if count <= max(1, n / (4 + 2 * d))]
    with quietly():
        folds = Folds(rows)
    ranked = _Search(folds).run(counts if n_kernels is None else [n_kernels], WIDTHS if h is None else [h])
    shares = _stack([*{each.n_kernels: each for each in reversed(ranked)}.values()], folds.held_out_weights)
    held_out = float(folds.held_out_weights.sum())
    choices = [
        Choice(each.n_kernels, each.h, each.steps, each.log_likelihood / held_out, shares.get(each, 0.0))
        for each in ranked
    ]
    return _iterations(folds, shares), sorted(choices, key=lambda each: -each.share)


class _Search:
    def __init__(self, folds: Folds) -> None:
        self.folds = folds
        self.ranked: list[Candidate] = []
        entries_per_step = sum(len(batches[0]) + 300 for batches in folds.batches) * folds.entries_per_pair
        allowance = _BUDGET * min(len(folds.rows) / 10_000, 10) ** 0.5
        self.usual_steps = MOST_STEPS if folds.is_large else _USUAL_STEPS
        self.budget = max(allowance / entries_per_step, 1000)  # kernels × steps

    def run(self, counts: Sequence[int], widths: Sequence[float]) -> list[Candidate]:
        """Find the number of kernels on most of the budget, then h for the best numbers on the rest."""
        # A large table bears more kernels, and its budget may allow only one candidate.
        usual = 32 if self.folds.is_large else min(16, self.folds.rows.weights.sum() / 40)
        first = min(counts, key=lambda count: abs(count - usual))
        h = min(widths, key=lambda h: abs(h - USUAL_WIDTH))
        self.score(first, h, np.inf)
        for ladder in _either_side(counts, first):
            for count in ladder:
                if self.score(count, h, 0.7 * self.budget) < _score(self.ranked[0]) - _CLOSE:
                    break
        if not self.folds.is_large:  # with few rows h matters, so it always gets a try
            self.budget = max(self.budget, self.folds.spent + self.usual_steps * first)
        for candidate in self.ranked[:3]:
            self.tune_width(candidate, widths)
        return self.ranked

    def tune_width(self, start: Candidate, widths: Sequence[float]) -> None:
        best = _score(start)
        for ladder in _either_side(widths, start.h):
            for h in ladder:
                if (score := self.score(start.n_kernels, h, self.budget)) <= best:
                    break
                best = score
            if best > _score(start):
                return

    def score(self, count: int, h: float, allowed: float) -> float:
        """Fit a candidate, unless that would take the work past what is `allowed`."""
        if self.folds.spent + self.usual_steps * count > allowed:
            return -np.inf
        with quietly():
            candidate = self.folds.fit(count, h)
        self.ranked = sorted([*self.ranked, candidate], key=_score, reverse=True)
        checkpoint(min(self.folds.spent / self.budget, 1.0))
        return _score(candidate)


def _score(candidate: Candidate) -> float:
    """Noisy rows barely tell a sharp estimate from a smooth one, so near-ties go to the larger h."""
    return float(candidate.log_likelihood + 0.3 * np.log2(candidate.h))


def _either_side(ladder: Sequence[Rung], rung: Rung) -> tuple[list[Rung], list[Rung]]:
    """The rungs above and below, nearest first."""
    return [each for each in ladder if each > rung], [each for each in reversed(ladder) if each < rung]


def _stack(candidates: Sequence[Candidate], weights: Floats) -> dict[Candidate, float]:
    """Shares that make the held-out rows likely. Where those cannot tell, every kernel counts the same."""
    densities = softmax([each.log_densities for each in candidates], axis=0)
    shares = np.array([each.n_kernels for each in candidates], np.float64)
    weights = weights / weights.sum()
    for _ in range(100):
        shares *= densities @ (weights / (shares @ densities))
    shares[shares < 0.1 * shares.max()] = 0
    return {
        each: float(share / shares.sum()) for each, share in zip(candidates, shares, strict=True) if share
    }


def _iterations(folds: Folds, shares: Mapping[Candidate, float]) -> list[Mixture]:
    """The average of the folds at each step. A last step on all rows lets the held-out ones count."""
    members = [(each, path) for each in shares for path in each.paths]
    weights = [shares[each] / len(each.paths) for each, _ in members]
    frames = [
        [path[min(step, each.steps)] for each, path in members]
        for step in range(max(each.steps for each in shares) + 1)
    ]
    with quietly():
        frames[0] = folds.at_face_value(frames[0])
        frames.append([pooled.step(path[-1], folds.rows, folds.smoothing(each.h)) for each, path in members])
    return [average([*frame, folds.tail], [*weights, folds.tail_share]) for frame in frames]
