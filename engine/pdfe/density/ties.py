"""Equal values have no density, so they are spread out: over their rounding step, or as a narrow pile."""

from typing import NamedTuple

import numpy as np

from pdfe.core.validation import Floats, Ints

_LEAST_PILE = 10  # rows, and times the rows of a value nearby
_MOST_COPIES = 4
_STRAYS = 0.02  # rows beyond a limit, as a share of its pile
_NO_LEAK = 1e-9  # keeps the density above zero beyond a limit that no row passes


class Limit(NamedTuple):
    """A value at which rows pile up and which next to none pass, such as a redshift of zero."""

    value: float
    side: int  # -1 for a lower limit, 1 for an upper one
    leak: float  # of what a fit puts beyond the limit, the share that stays there; the rest is mirrored back

    def beyond(self, values: Floats) -> np.ndarray:
        """Which values lie past the limit."""
        return values < self.value if self.side < 0 else values > self.value

    def mirrored(self, values: Floats) -> Floats:
        """The values as far on the other side of the limit."""
        return 2 * self.value - values


def merge_repeats(column: Floats, weights: Floats) -> tuple[Ints, Floats]:
    """For a lone variable, the positions of the rows to keep, and their weights.

    Values that repeat a few times, although hardly any lie one rounding step apart, are most likely copies.
    They become one row with their summed weight, so if they were ties after all, no shape is lost.
    """
    values, counts = np.unique(column, return_counts=True)
    steps, positions = np.diff(values), np.arange(len(column))
    repeated = (counts > 1) & (counts < _LEAST_PILE)
    neighbours = np.count_nonzero(steps < 1.5 * steps.min(initial=np.inf))
    if (
        not max(_LEAST_PILE * neighbours, 0.05 * len(values)) < repeated.sum()
        or np.median(counts) > _MOST_COPIES
    ):
        return positions, weights
    firsts, places = np.unique(column, return_index=True, return_inverse=True)[1:]
    totals = np.bincount(np.where(repeated[places], firsts[places], positions), weights, len(column))
    return np.flatnonzero(totals), totals[totals > 0].astype(np.float64)


def spread_ties(column: Floats, spread: float, seed: int) -> tuple[Limit, ...]:
    """Space each run of equal values evenly over the rounding step, in place, and find the limits."""
    shuffle = np.random.default_rng(seed + 1).permutation(len(column))  # or ties would correlate the columns
    order = shuffle[np.argsort(column[shuffle])]
    values, starts, counts = np.unique(column[order], return_index=True, return_counts=True)
    step = np.quantile(np.diff(values), 0.5, method="lower")
    # One common value among continuous ones has no step: it gets a width that a fit can resolve.
    widths = np.maximum(step, 0.5 * spread * counts / len(column))
    places = (np.arange(len(column)) - np.repeat(starts, counts) + 0.5) / np.repeat(counts, counts)
    spaced = column[order] + (places - 0.5) * np.repeat(widths, counts)
    limits = (*_limit(values, counts, -1), *_limit(values[::-1], counts[::-1], 1))
    for limit in limits:
        spilt = limit.beyond(spaced) & ~limit.beyond(column[order])
        spaced[spilt] = limit.mirrored(spaced[spilt])
    column[order] = spaced
    return limits


def _limit(values: Floats, counts: np.ndarray, side: int) -> tuple[Limit, ...]:
    """The limit on one side, if there is one. The distinct `values` run from that side inwards."""
    strays = counts.cumsum() - counts
    candidates = np.flatnonzero(strays[:-1] <= _STRAYS * counts[:-1])
    pile = candidates[counts[candidates].argmax()]
    if counts[pile] < _LEAST_PILE * np.median(counts[pile + 1 : pile + 6]):
        return ()
    return (Limit(float(values[pile]), side, max(float(strays[pile] / counts[pile]), _NO_LEAK)),)
