"""Put the log densities of rows with different gaps on one scale.

A density in four bands cannot be set against one in five. So a row with gaps is given the log density of a
complete row that is just as unusual, as found from the model's own seeded draws.
"""

from collections.abc import Sequence
from functools import cached_property
from math import comb

import numpy as np

from pdfe.core.missing import is_undetected
from pdfe.core.validation import Floats
from pdfe.incomplete.density import IncompleteDensity
from pdfe.incomplete.mixture import StudentMixture
from pdfe.incomplete.patterns import distinct_patterns

_DRAWS, _MOST_COMPARED, _LEAST_COMPARED = 10_000, 700, 100
_MOST_PATTERNS = 36  # with one number of gaps. Where there could be more, they share a comparison
_QUANTILES = np.array([0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 0.99])


class CommonScale:
    """The scale for the sum of `densities` with these `shares`. It works out what it needs on first use."""

    def __init__(self, densities: Sequence[IncompleteDensity], shares: Sequence[float]) -> None:
        self._densities, self._shares = densities, np.array(shares)
        self._by_pattern: dict[bytes, Floats | None] = {}
        self._by_count: dict[int, Floats] = {}

    def as_if_complete(self, values: Floats, logs: Floats) -> Floats:
        """`logs`, the log densities of the rows `values`, on the scale of complete rows."""
        width, logs = values.shape[1], logs.copy()
        counts = (~np.isnan(values)).sum(axis=1)
        for count in np.unique(counts[(counts > 0) & (counts < width)]).tolist():
            rows = np.flatnonzero(counts == count)
            left, rarities = np.ones(len(rows), bool), np.zeros(len(rows))
            if comb(width, count) <= _MOST_PATTERNS:
                examples, places = distinct_patterns(values[rows])
                for place, example in enumerate(rows[examples]):
                    alike = places == place
                    if (quantiles := self._of_pattern(values[example])) is not None:
                        logs[rows[alike]], left[alike] = self._moved(logs[rows[alike]], quantiles), False
                    else:
                        rarities[alike] = self._log_rarity(values[example])
            if len(rows := rows[left]):
                depths = logs[rows] - self._mixture.log_peaks(values[rows])
                moved, rarities = self._moved(depths, self._of_count(count)), rarities[left]
                # So few rows shaped a rare pattern's kernels that lying near their peak proves nothing.
                usual = np.minimum(moved, np.median(self._complete_quantiles))
                logs[rows] = np.where(rarities < 0, usual + rarities, moved)
        return logs

    def _moved(self, logs: Floats, quantiles: Floats) -> Floats:
        beyond = logs - np.clip(logs, quantiles[0], quantiles[-1])
        return np.interp(logs, quantiles, self._complete_quantiles) + beyond

    def _of_pattern(self, row: Floats) -> Floats | None:
        """Quantiles of the log density of draws with the gaps of `row`; None if too few draws have them."""
        undetected = is_undetected(row)
        unobserved = np.isnan(row) & ~undetected
        if (key := undetected.tobytes() + unobserved.tobytes()) not in self._by_pattern:
            rows = np.where(unobserved, np.nan, self._draws_like(row)[:_MOST_COMPARED])
            enough = len(rows) >= _LEAST_COMPARED
            self._by_pattern[key] = np.quantile(self._log_density(rows), _QUANTILES) if enough else None
        return self._by_pattern[key]

    def _log_rarity(self, row: Floats) -> float:
        """A row whose non-detections the training rows seldom had is unusual, whatever its other bands."""
        if not np.isnan(self._draws).any():  # then a non-detection is taken as a band that was not observed
            return 0.0
        return float(np.log(max(len(self._draws_like(row)), 1) / _LEAST_COMPARED))

    def _draws_like(self, row: Floats) -> Floats:
        """The draws that are detected or not as `row` is, in the bands in which it was observed."""
        undetected = is_undetected(row)
        return self._draws[
            ((np.isnan(self._draws) == undetected) | (np.isnan(row) & ~undetected)).all(axis=1)
        ]

    def _of_count(self, count: int) -> Floats:
        """Quantiles of how far below their pattern's peaks the draws lie that keep any `count` bands."""
        if count not in self._by_count:
            draws = np.concatenate([self._draws, self._complete])
            draws = draws[(~np.isnan(draws)).sum(axis=1) >= count][: _MOST_COMPARED // 2]
            lots = np.where(np.isnan(draws), np.inf, np.random.default_rng(count).random(draws.shape))
            draws[np.isfinite(lots) & (lots.argsort(axis=1).argsort(axis=1) >= count)] = np.nan
            depths = self._log_density(draws) - self._mixture.log_peaks(draws)
            self._by_count[count] = np.quantile(depths, _QUANTILES)
        return self._by_count[count]

    @cached_property
    def _mixture(self) -> StudentMixture:
        return StudentMixture.average([density.mixture for density in self._densities], self._shares.tolist())

    @cached_property
    def _draws(self) -> Floats:
        return self._sample(_DRAWS, self._shares, complete=False)

    @cached_property
    def _complete(self) -> Floats:
        none = np.zeros(self._densities[0].n_features_in_, bool)
        shares = self._shares * [density.mixture.share(none) for density in self._densities]
        return self._sample(2 * _MOST_COMPARED, shares, complete=True)

    @cached_property
    def _complete_quantiles(self) -> Floats:
        return np.quantile(self._log_density(self._complete), _QUANTILES)

    def _sample(self, count: int, shares: Floats, complete: bool) -> Floats:
        rng = np.random.default_rng(0)
        sizes = rng.multinomial(count, shares / shares.sum()).tolist()
        draws = [
            # A fitted mixture is as good to draw from as the chains, and far quicker.
            each.mixture.sample(size, rng, complete) if each.gaps_ else each.sample(size, rng)
            for each, size in zip(self._densities, sizes, strict=True)
            if size
        ]
        return rng.permutation(np.concatenate(draws))

    def _log_density(self, values: Floats) -> Floats:
        logs = np.array([density.logpdf(values) for density in self._densities])
        return np.logaddexp.reduce(logs + np.log(self._shares)[:, None])
