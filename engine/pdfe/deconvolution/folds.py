"""Split rows for held-out likelihood, and fit one candidate on every fold side by side."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np

from pdfe.core.validation import Floats
from pdfe.deconvolution import pooled
from pdfe.deconvolution.mixture import Mixture
from pdfe.deconvolution.rows import StandardRows
from pdfe.work import blocks, map_threads

USUAL_WIDTH = 0.008
_STEPS_PER_CHECK, _MOST_CHECKS, _PATIENCE = 5, 10, 2
MOST_STEPS = _STEPS_PER_CHECK * _MOST_CHECKS
_LEAST_BATCH, _MOST_BATCH, _STEPS_TO_WHOLE_BATCH = 5000, 20_000, 30
_LEAST_GAIN = 1.0  # in total held-out log likelihood; a smaller one is noise, and stopping early is smoother
_SUMMARY_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Candidate:
    """One number of kernels and one h, stopped where the held-out rows were likeliest."""

    n_kernels: int
    h: float
    paths: list[list[Mixture]]  # for each fold, its iterations
    log_densities: Floats  # of the held-out rows
    log_likelihood: float  # their weighted sum

    @property
    def steps(self) -> int:
        return len(self.paths[0]) - 1


class Folds:
    """The rows, shuffled whatever order they came in, and dealt into overlapping training sets.

    A step reads one batch of a large training set, and momentum carries the pull of the others.
    """

    def __init__(self, rows: StandardRows) -> None:
        total = rows.weights.sum()
        stray = rows.strays()  # each would tear up a kernel
        rows, strays = rows[~stray], rows[stray]
        n, d = rows.values.shape
        self.entries_per_pair = 3 + d * (d + 1) / 2  # the work for one row and one kernel
        self.is_large = total >= 20_000 and n * self.entries_per_pair >= 500_000
        rng = np.random.default_rng(0)
        groups = rows.duplicates()  # held out together, or they would reward spikes
        distinct = groups.max() + 1
        order = np.lexsort([rows.weights, rows.variances.sum(axis=1), groups])[rng.permutation(n)]
        self.rows = rows[order]
        fold_of = rng.permutation(distinct)[groups[order]] // max(
            1, min(distinct // 4, 1000 + distinct // 20)
        )
        self.held_out: list[StandardRows] = []
        self.batches: list[list[StandardRows]] = []
        batch = int(np.clip(n / 4, _LEAST_BATCH, _MOST_BATCH))
        for fold in range(min(4 if n <= 4000 else 2, distinct)):
            training = np.flatnonzero(fold_of != fold)[: batch * MOST_STEPS]
            parts = np.array_split(training, len(blocks(len(training), batch)))
            self.batches.append([self.rows[part] for part in parts])
            self.held_out.append(self.rows[np.flatnonzero(fold_of == fold)[:_SUMMARY_ROWS]])
        self.held_out_weights = np.concatenate([held.weights for held in self.held_out])

        self._shape, self._rounding = _shape(self.rows[:_SUMMARY_ROWS]), _rounding(self.rows[:_SUMMARY_ROWS])
        self._starts: dict[int, list[Mixture]] = {}
        self.spent = 0  # kernels × steps
        self.tail = _tail(self._shape, strays.values)
        self.tail_share = min(1 / n, 1e-3) + strays.weights.sum() / total
        # One wild row must not decide: below this floor, a held-out row counts the same for every candidate.
        tail = np.concatenate([self.tail.log_density(held) for held in self.held_out])
        self._floor = np.maximum(tail, np.median(tail) - 10) + np.log(self.tail_share)

    def smoothing(self, h: float) -> Floats:
        return h**2 * self._shape + self._rounding

    def fit(self, n_kernels: int, h: float) -> Candidate:
        paths = [[start] for start in self._before(n_kernels)]
        walkers = [
            pooled.iterate(path[0], _growing(batches) if self.is_large else cycle(batches), self.smoothing(h))
            for path, batches in zip(paths, self.batches, strict=True)
        ]

        def advance(fold: int) -> Floats:
            paths[fold].extend(islice(walkers[fold], _STEPS_PER_CHECK))
            return paths[fold][-1].log_density(self.held_out[fold])

        checks: list[Floats] = []
        best = 0
        while len(checks) < min(_MOST_CHECKS, best + 1 + _PATIENCE):
            checks.append(np.logaddexp(np.concatenate(map_threads(advance, range(len(paths)))), self._floor))
            if (checks[-1] - checks[best]) @ self.held_out_weights > _LEAST_GAIN:
                best = len(checks) - 1
        self.spent += n_kernels * len(checks) * _STEPS_PER_CHECK
        paths = [path[: (best + 1) * _STEPS_PER_CHECK + 1] for path in paths]
        return Candidate(n_kernels, h, paths, checks[best], float(checks[best] @ self.held_out_weights))

    def at_face_value(self, starts: list[Mixture]) -> list[Mixture]:
        """A fit starts without the values whose errors dwarf the distribution. Take those in, as observed."""
        rows = self.rows[:_SUMMARY_ROWS]
        if (rows.informative == rows.measured).all():
            return starts
        batches, smoothing = [rows.as_exact(rows.measured)] * 3, self.smoothing(USUAL_WIDTH)
        return map_threads(lambda start: [*pooled.iterate(start, batches, smoothing)][-1], starts)

    def _before(self, n_kernels: int) -> list[Mixture]:
        """Each fold's fit of the observed values with their errors ignored."""
        steps = min(4 + len(self._shape), 10)  # more variables take longer to settle

        def start(fold: int) -> Mixture:
            batches = [batch[:_LEAST_BATCH] for batch in self.batches[fold][:steps]]
            seeds = pooled.scatter(
                n_kernels, batches[0], self._shape, np.random.default_rng([n_kernels, fold])
            )
            exact = islice(cycle(batch.as_exact(batch.informative) for batch in batches), steps)
            return [*pooled.iterate(seeds, exact, self.smoothing(USUAL_WIDTH))][-1]

        if n_kernels not in self._starts:
            self._starts[n_kernels] = map_threads(start, range(len(self.batches)))
            self.spent += n_kernels * steps
        return self._starts[n_kernels]


def _growing(batches: list[StandardRows]) -> Iterator[StandardRows]:
    """The batches in turn. Early steps are long, and part of a batch shows their direction well enough."""
    for step, batch in enumerate(cycle(batches), 1):
        yield batch[: max(_LEAST_BATCH, len(batch) * step // _STEPS_TO_WHOLE_BATCH)]


def _tail(shape: Floats, strays: Floats) -> Mixture:
    """A wide kernel for whatever the sample was too small to show, and one that reaches the strays."""
    covariances = [9 * shape]
    if len(strays):
        covariances.append(9 * shape + np.diag(np.mean(strays**2, axis=0)))
    count = len(covariances)
    return Mixture(np.full(count, 1 / count), np.zeros((count, len(shape))), np.array(covariances))


def _shape(rows: StandardRows) -> Floats:
    """The covariance of the observed values, with outliers drawn in. h is measured against it."""
    exact, d = rows.as_exact(rows.informative), rows.values.shape[1]
    exact = replace(exact, values=exact.values.clip(-6, 6))
    mixture = Mixture(np.ones(1), np.zeros((1, d)), np.eye(d)[None])
    for _ in range(5):  # one is enough unless values are missing
        mixture = pooled.step(mixture, exact, 1e-8 * np.eye(d))
    return mixture.covariances[0]


def _rounding(rows: StandardRows) -> Floats:
    """Smoothing that keeps kernels from settling on a rounded column's levels, where its errors don't."""
    extra = []
    for values, variances, measured in zip(rows.values.T, rows.variances.T, rows.measured.T, strict=True):
        gaps = np.diff(np.unique(values[measured]))
        extra.append(max(np.median(gaps) ** 2 / 4 - np.median(variances[measured]), 0) if len(gaps) else 0)
    return np.diag(extra)
