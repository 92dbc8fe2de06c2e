"""The coordinates in which a conditional cuts and tilts its strips."""

from dataclasses import dataclass

import numpy as np

from pdfe.core.jit import kernel
from pdfe.core.linalg import combine
from pdfe.core.validation import Floats

# The rows of the features: ones, an axis per given variable, and a radius.
AXES, RADIUS = slice(1, -1), -1
EXTRA_FEATURES = 2
_FARTHEST = 1e60  # squares of scaled values must not overflow
FARTHEST_GIVEN = 1e4  # past this, one wild row would drown the others in a regression's sums


@dataclass(frozen=True, eq=False)
class Frame:
    """Which variable is modelled given which, and how they are scaled. Columns have shape (d, n).

    The arrays have one entry per given variable and a last one for the variable itself.
    """

    variable: int
    given: tuple[int, ...]
    centres: Floats
    scales: Floats
    warped: np.ndarray  # which go through asinh
    whitening: Floats | None  # (p, 1 + p), triangular, from a one and the given variables to the axes

    def __post_init__(self) -> None:
        if self.whitening is not None and self.whitening.shape != (len(self.given), len(self.given) + 1):
            raise ValueError("The whitening needs a row for each given variable.")

    @classmethod
    def plain(cls, variable: int, given: tuple[int, ...]) -> "Frame":
        """The variables as they are."""
        size = len(given) + 1
        return cls(variable, given, np.zeros(size), np.ones(size), np.zeros(size, bool), None)

    def scaled(self, columns: Floats, slot: int) -> Floats:
        """Given variable number `slot`, or with -1 the variable itself, in this frame."""
        return self.rescaled(columns[(*self.given, self.variable)[slot]], slot, np.empty(columns.shape[1]))

    def rescaled(self, column: Floats, slot: int, out: Floats) -> Floats:
        """`scaled`, for that variable's own values, and into `out`."""
        if self.whitening is None:
            out[:] = column
            return out
        limit = _FARTHEST if slot == -1 or self.warped[slot] else FARTHEST_GIVEN
        _scale(np.ascontiguousarray(column), self.centres[slot], 1 / self.scales[slot], limit, out)
        return np.arcsinh(out, out=out) if self.warped[slot] else out

    def unscaled(self, values: Floats, slot: int) -> Floats:
        """The inverse of `scaled`."""
        if self.warped[slot]:
            values = np.sinh(np.clip(values, -np.arcsinh(_FARTHEST), np.arcsinh(_FARTHEST)))
        return self.centres[slot] + self.scales[slot] * values

    def slope(self, values: Floats) -> Floats | float:
        """d(value in this frame) / d(variable), at these values."""
        return 1 / (self.scales[-1] * (np.cosh(values) if self.warped[-1] else 1.0))

    def given_values(self, axes: Floats) -> Floats:
        """The given variables, shape (n, p), at points of the whitened axes, shape (p, n)."""
        assert self.whitening is not None
        scaled = np.linalg.solve(self.whitening[:, 1:], axes - self.whitening[:, :1])
        return np.column_stack([self.unscaled(values, slot) for slot, values in enumerate(scaled)])

    def features(self, columns: Floats, spare_rows: int = 0) -> Floats:
        """Shape (2 + p, n): ones, the axes, and the logarithm of the distance from the centre.

        `spare_rows` more are left after those, for the caller to fill.
        """
        size = EXTRA_FEATURES + len(self.given)
        everything = np.empty((size + spare_rows, columns.shape[1]))
        features = everything[:size]
        features[0] = features[RADIUS] = 1.0
        for slot, index in enumerate(self.given):
            self.rescaled(columns[index], slot, features[1 + slot])
        if self.whitening is not None:
            _whiten(features, self.whitening)
            # Any smooth radius serves, and NumPy vectorises the logarithm in single precision only.
            logs = features[RADIUS].astype(np.float32)
            np.multiply(np.log(logs, out=logs), 0.5, out=logs)
            features[RADIUS] = logs
        return everything


@kernel
def _scale(column: Floats, centre: float, factor: float, limit: float, out: Floats) -> None:
    for i in range(min(len(column), len(out))):
        out[i] = min(max((column[i] - centre) * factor, -limit), limit)


@kernel
def _whiten(features: Floats, whitening: Floats) -> None:
    """Turn the given variables into axes in place, and add their squares to the radius."""
    axis = np.empty(512)
    for start in range(0, features.shape[1], len(axis)):
        part, radius = axis[: features.shape[1] - start], features[RADIUS, start:]
        for k in range(len(whitening), 0, -1):  # the last first, since each needs only the earlier ones
            combine(whitening[k - 1, : k + 1], features, start, part)
            feature = features[k, start:]
            for i in range(len(part)):
                feature[i] = part[i]
                radius[i] += part[i] * part[i]
