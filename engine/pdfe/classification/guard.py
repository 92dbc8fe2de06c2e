"""Where a classifier's knowledge ends: rows beyond its depth, and rows that no class explains."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdfe.classification.class_densities import ClassDensities
from pdfe.classification.rows import Rows
from pdfe.classification.slips import ALL_BANDS, Locus
from pdfe.core.missing import NOT_DETECTED, is_undetected
from pdfe.core.validation import Floats, Ints
from pdfe.photometry.depth import FARTHEST_SLIDE, Slid, TrainedRange
from pdfe.photometry.variables import Variables
from pdfe.work import blocks, map_threads

# Of rows like the training's, at most these shares are refused.
_UNEXPLAINED_SHARE, _SLIPPED_SHARE, _SLIPPED_SHARE_OF_TARGET = 0.0003, 0.0008, 0.01
_LEAST_BLOCK, _LARGEST_BLOCK = 4096, 65_536
_LEVELS, _DRAWS = 1001, 30_000
_OFTEN = 0.02  # the share of non-detections from which a band's faint edge is taken for its limit
_THINNING = 2.0  # nats by which any class may be thinner at the trained edge than at its centre
_DOUBT = 0.5  # per magnitude past the trained depth; at 2 mag, the log ratio is halved
_REFUSED_LOG_RATIO = -1.0  # a refused row keeps a number, for ranking, but one that speaks against the target


class Verdicts(NamedTuple):
    """What a classifier makes of each of n rows."""

    logs: Floats  # (densities, n)
    log_ratio: Floats
    typicality: Floats
    extrapolated: NDArray[np.bool_]
    refusals: dict[str, NDArray[np.bool_]]  # by reason; the first that applies to a row is its reason

    @classmethod
    def joined(cls, parts: list["Verdicts"]) -> "Verdicts":
        """The verdicts on successive blocks of rows, as one."""
        reasons = dict.fromkeys(reason for part in parts for reason in part.refusals)
        refusals = {
            reason: np.concatenate(
                [part.refusals.get(reason, np.zeros_like(part.extrapolated)) for part in parts]
            )
            for reason in reasons
        }
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts], axis=-1)
            for name in cls._fields
            if name != "refusals"
        }
        return cls(refusals=refusals, **arrays)

    @property
    def refused(self) -> NDArray[np.bool_]:
        return np.any(list(self.refusals.values()), axis=0)

    def with_logs(self, logs: Floats, log_others: Floats) -> "Verdicts":
        """The verdicts for these densities, but that no refused row looks like the target."""
        logs, log_ratio = logs.copy(), logs[0] - log_others
        lowered = self.refused & (log_ratio > _REFUSED_LOG_RATIO)
        log_ratio[lowered] = _REFUSED_LOG_RATIO
        logs[0, lowered] = log_others[lowered] + _REFUSED_LOG_RATIO
        return self._replace(logs=logs, log_ratio=log_ratio)


@dataclass(frozen=True, eq=False)
class Guard:
    """Scores rows at the nearest trained brightness, and says which of them cannot be trusted."""

    trained: TrainedRange
    locus: Locus  # of the classes other than the target
    levels: Floats  # evenly spaced quantiles of the log density of held-out rows
    floor: float  # the log density below which no class explains a row
    slip_odds: float  # the gain in log density from undoing a slip, above which a row is taken to have one
    dropping: tuple[int, ...] = ()  # the bands in which the training rows were often not detected

    @classmethod
    def unset(cls, rows: Rows, is_target: NDArray[np.bool_]) -> "Guard":
        """A guard that knows the range of the training rows, but not yet how probable a row should be."""
        trained = TrainedRange.of(rows.magnitudes, rows.are_magnitudes)
        locus = Locus.of(rows.magnitudes[~is_target], trained.are_magnitudes)
        dropouts = is_undetected(rows.magnitudes).mean(axis=0)
        # The deepest band must still say how faint a row is.
        dropping = (dropouts >= _OFTEN) & (dropouts > dropouts.min()) & trained.are_magnitudes
        return cls(trained, locus, np.zeros(1), -np.inf, np.inf, tuple(np.flatnonzero(dropping).tolist()))

    @classmethod
    def from_draws(cls, densities: ClassDensities, variables: Variables | None) -> "Guard":
        """The guard of a model that was saved without one. Its own draws stand in for its training rows."""
        draws = [
            density.sample(math.ceil(_DRAWS * densities.shares[name]), random_state=0)
            for name, density in densities.densities.items()
        ]
        rows = Rows(np.concatenate(draws), variables)
        is_target = np.arange(len(rows)) < len(draws[0])
        trained = TrainedRange.of_draws(rows.magnitudes, rows.are_magnitudes)
        guard = replace(cls.unset(rows, is_target), trained=trained)
        return guard.calibrated(densities, rows, is_target)[0]

    def calibrated(
        self, densities: ClassDensities, rows: Rows, is_target: NDArray[np.bool_]
    ) -> tuple["Guard", Verdicts]:
        """The guard with its limits set on `rows`, which `densities` did not see, and its verdicts there."""
        evidence = _Evidence(self, densities, rows)
        levels = np.quantile(
            evidence.level, np.linspace(0, 1, _LEVELS), method="inverted_cdf", weights=rows.weights
        )
        # Few rows, or very clean ones, show no outliers. Real catalogues have some this far below the median.
        usual_floor = levels[_LEVELS // 2] - 10 - 2 * rows.magnitudes.shape[1]
        floor = min(usual_floor, np.quantile(evidence.level, _UNEXPLAINED_SHARE, method="lower"))
        slip_odds = max(
            np.quantile(evidence.slip_odds, 1 - _SLIPPED_SHARE, method="higher"),
            np.quantile(evidence.slip_odds[is_target], 1 - _SLIPPED_SHARE_OF_TARGET, method="higher"),
        )
        guard = replace(self, levels=levels, floor=float(floor), slip_odds=float(slip_odds))
        return guard, guard._verdicts(evidence)

    def slide(self, magnitudes: Floats) -> Slid:
        """Rows as the training would have had them: no fainter, and undetected past a band's limit."""
        if not (bands := list(self.dropping)):
            return self.trained.slide(magnitudes)
        high = self.trained.high.copy()
        high[bands] = np.inf
        slid = replace(self.trained, high=high).slide(magnitudes)
        past = np.where(np.isinf(high), slid.values - self.trained.high, 0)
        farthest = np.fmax.reduce(past, axis=1, initial=0)
        # A value that no deeper survey would give is an error, and no dropout.
        distance = np.where(farthest > FARTHEST_SLIDE, farthest, slid.distance)
        return Slid(
            np.where(past > 0, NOT_DETECTED, slid.values), distance, slid.extrapolated | (farthest > 0)
        )

    def assess(self, densities: ClassDensities, rows: Rows) -> Verdicts:
        """Whole blocks go to the threads, or the many small steps around the densities would run serially."""
        size = min(max(math.ceil(len(rows) / 2), _LEAST_BLOCK), _LARGEST_BLOCK)
        parts = blocks(len(rows), size) if len(rows) else [slice(None)]
        return Verdicts.joined(
            map_threads(lambda part: self._verdicts(_Evidence(self, densities, rows[part])), parts)
        )

    def _verdicts(self, evidence: "_Evidence") -> Verdicts:
        too_far, slipped = evidence.slid.too_far, evidence.slip_odds > self.slip_odds
        refusals = too_far | {"no band is measured": evidence.empty}
        refusals["no class explains it"] = (evidence.level < self.floor) & ~evidence.empty
        for column in np.unique(evidence.slip_columns[slipped]):
            subject = "its brightness" if column == ALL_BANDS else evidence.columns[column]
            reason = f"it is of another class if {subject} is wrong"
            refusals[reason] = slipped & (evidence.slip_columns == column)
        typicality = np.interp(evidence.level, self.levels, np.linspace(0, 1, len(self.levels)))
        typicality[np.any([*too_far.values(), evidence.empty], axis=0)] = 0
        verdicts = Verdicts(
            evidence.logs, evidence.log_ratio, typicality, evidence.slid.extrapolated, refusals
        )
        return verdicts.with_logs(evidence.logs, evidence.log_others)


def credence(distance: Floats) -> Floats:
    """The factor on the log evidence of rows that were slid so far."""
    return 1 / (1 + _DOUBT * np.maximum(distance, 0))


class _Evidence:
    """The densities at rows, before any limit is applied."""

    def __init__(self, guard: Guard, densities: ClassDensities, rows: Rows) -> None:
        self.columns = rows.columns
        self.slid = guard.slide(rows.magnitudes)
        seen = replace(rows, magnitudes=self.slid.values)
        self.logs, self.empty = densities.logs(seen), seen.are_empty
        self.log_total = densities.log_total(self.logs)
        # A fainter row is noisier than those it is compared with, so its colours say less.
        fainter = np.flatnonzero(self.slid.distance > 0)
        gaps = self.logs[:, fainter] - self.log_total[fainter]
        self.logs[:, fainter] = self.log_total[fainter] + gaps * credence(self.slid.distance[fainter])
        self.log_others = densities.log_others(self.logs)
        self.level = densities.common_scale.as_if_complete(seen.magnitudes, self.log_total)
        self.log_ratio = self.logs[0] - self.log_others
        self.slip_odds, self.slip_columns = self._best_repairs(guard, densities, rows)

    def _best_repairs(self, guard: Guard, densities: ClassDensities, rows: Rows) -> tuple[Floats, Ints]:
        """How much likelier each row is as another class once a slip is undone, or 0; and which slip."""
        odds, columns = np.zeros(len(rows)), np.zeros(len(rows), np.int64)
        suspects = np.flatnonzero(self.log_ratio > _REFUSED_LOG_RATIO)
        at, slipped, repaired = guard.locus.repairs(
            rows.magnitudes[suspects], self.slid.extrapolated[suspects]
        )
        at = suspects[at]
        logs = densities.logs(replace(rows[at], magnitudes=guard.slide(repaired).values))
        gains = densities.log_others(logs) - self.log_total[at]
        gains[slipped == ALL_BANDS] -= _THINNING
        np.maximum.at(odds, at, gains)
        best = gains == odds[at]
        columns[at[best]] = slipped[best]
        return odds, columns
