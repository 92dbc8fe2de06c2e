"""The coordinates in which strips are fitted: scaled columns, with far tails drawn in."""

from dataclasses import dataclass

import numpy as np

from pdfe.core.missing import is_undetected
from pdfe.core.validation import Floats

_LINEAR_REACH = 5.0  # spreads from the median; further out, a coordinate grows as a logarithm
_FEW_UNDETECTED = 20
_NOISE_BINS = 12
_NOISY = 1.5  # times the usual error at that value
_UNDETECTED_SCATTER = 0.1


def centre_and_spread(values: Floats) -> tuple[float, float]:
    """The median, and a standard deviation that outliers do not move."""
    low, first, middle, third, high = np.quantile(values, [0.05, 0.25, 0.5, 0.75, 0.95])
    spread = min((high - low) / 3.3, 3 * (third - first) or np.inf)
    return float(middle), float(spread or values.std() or 1.0)


def drawn_in(scaled: Floats) -> Floats:
    """The identity up to `_LINEAR_REACH`, and logarithmic past it."""
    inside = np.clip(scaled, -_LINEAR_REACH, _LINEAR_REACH)
    return inside + np.arcsinh(scaled - inside)


def let_out(coordinates: Floats) -> Floats:
    """The inverse of `drawn_in`."""
    inside = np.clip(coordinates, -_LINEAR_REACH, _LINEAR_REACH)
    return inside + np.sinh(coordinates - inside)


def rounding_step(values: Floats) -> float:
    """The usual distance between neighbouring values."""
    gaps = np.diff(np.unique(values))
    return float(np.quantile(gaps, 0.5, method="lower")) if len(gaps) else 0.0


@dataclass(frozen=True, eq=False)
class Inputs:
    """How each input is scaled, where its non-detections go, and how noisy it usually is.

    A band that drops out is mostly noise near its limit. So past its `knee` it levels off towards the place
    of the non-detections, one spread further on, as a flux levels off towards zero.
    """

    centres: Floats
    spreads: Floats
    knees: Floats  # scaled; infinite in a column with too few non-detections to learn from
    faintest: Floats  # scaled; where the non-detections of such a column go
    noise_marks: Floats  # (d, bins): coordinates
    usual_noise: Floats  # (d, bins): the median scaled error at those, or infinity if there were no errors

    @classmethod
    def of(cls, values: Floats, errors: Floats | None) -> "Inputs":
        """Learn from training rows of shape (n, d), in which each column has some measured values."""
        measured = np.isfinite(values)
        centres, spreads = np.array([centre_and_spread(c[np.isfinite(c)]) for c in values.T]).T
        scaled = drawn_in((values - centres) / spreads)
        width = values.shape[1]
        knees, marks = np.full(width, np.inf), np.zeros((width, _NOISE_BINS))
        noise = np.full((width, _NOISE_BINS), np.inf)
        for column, undetected in enumerate(is_undetected(values).sum(axis=0)):
            known = scaled[measured[:, column], column]
            if undetected >= _FEW_UNDETECTED:
                knees[column] = np.quantile(known, max(1 - 3 * undetected / len(values), 0.8))
            if errors is not None:
                deviations = errors[measured[:, column], column] / spreads[column]
                marks[column], noise[column] = _running_median(known, deviations)
        return cls(centres.copy(), spreads.copy(), knees, np.nanquantile(scaled, 0.998, axis=0), marks, noise)

    def coordinates(self, values: Floats) -> Floats:
        """Shape (n, d), and NaN where a value was not observed."""
        scaled = self._scaled(values)
        levelled = np.minimum(scaled, self.knees) + np.tanh(np.maximum(scaled - self.knees, 0))
        limits = np.where(np.isfinite(self.knees), self.knees + 1, self.faintest)
        return np.where(is_undetected(values), limits, levelled)

    def scattered(self, values: Floats, rng: np.random.Generator) -> Floats:
        """`coordinates` for training: equal values are spread out, so that no strip is flat."""
        coordinates, undetected = self.coordinates(values), is_undetected(values)
        steps = [rounding_step(column[np.isfinite(column)]) for column in coordinates.T]
        coordinates += np.clip(steps, 1e-4, 0.5) * rng.uniform(-0.5, 0.5, values.shape)
        coordinates[undetected] += rng.normal(0, _UNDETECTED_SCATTER, undetected.sum())
        return coordinates

    def extra_variances(self, values: Floats, errors: Floats | None) -> Floats:
        """The noise that the strips do not already hold, since training rows at that value had less."""
        extra = np.where(is_undetected(values) & np.isinf(self.knees), 0.25, 0.0)
        if errors is None:
            return extra
        scaled = self._scaled(values)
        for column in np.flatnonzero(np.isfinite(self.usual_noise).all(axis=1)):
            usual = np.interp(scaled[:, column], self.noise_marks[column], self.usual_noise[column])
            own = errors[:, column] / self.spreads[column]
            noisy = np.isfinite(own) & (own > _NOISY * usual) & (scaled[:, column] < self.knees[column])
            extra[noisy, column] = np.minimum(own[noisy], 100) ** 2 - np.minimum(usual[noisy], 100) ** 2
        return extra

    def _scaled(self, values: Floats) -> Floats:
        return drawn_in((np.where(np.isfinite(values), values, np.nan) - self.centres) / self.spreads)


def _running_median(values: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The medians of `values` and `errors` in bins of `values`, which are finest where errors rise."""
    known = np.isfinite(errors)
    if known.sum() < 10 * _NOISE_BINS:
        return np.zeros(_NOISE_BINS), np.full(
            _NOISE_BINS, np.median(errors[known]) if known.any() else np.inf
        )
    pairs = np.column_stack([values, errors])[known]
    edges = len(pairs) * (1 - np.linspace(1, 0, _NOISE_BINS + 1)[1:-1] ** 1.8)
    bins = np.split(pairs[np.argsort(pairs[:, 0])], edges.astype(int))
    marks, medians = np.array([np.median(each, axis=0) for each in bins]).T
    return marks, medians
