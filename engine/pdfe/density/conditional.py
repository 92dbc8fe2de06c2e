"""One link of a chain: the density of a variable given earlier ones, as strips with a curve each.

Every `X` here is an array of shape (n, d), with the columns in the order in which they were fitted.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pdfe.core.jit import kernel
from pdfe.core.linalg import quick_log
from pdfe.core.validation import Floats, Ints, Table, as_matrix
from pdfe.density.curve import Curve, Curves
from pdfe.density.curve_table import LEAST_DENSITY
from pdfe.density.frame import EXTRA_FEATURES, Frame
from pdfe.density.routing import Tilts, Tree, add_densities, choose_strips, strip_weights
from pdfe.density.ties import Limit
from pdfe.work import blocks

BLOCK_ROWS = 16_384  # rows evaluated together: enough to fill the strips' lists, few enough for the cache


@dataclass(frozen=True, eq=False)
class Partition:
    """One way of cutting the given variables into strips."""

    frame: Frame
    tree: Tree
    tilts: Tilts
    curves: Curves
    counts: Ints  # rows fitted, per strip
    centres: Floats  # (strips, p)
    coarse: np.ndarray  # per strip

    @classmethod
    def whole(cls, variable: int, curve: Curve, count: int) -> "Partition":
        """A marginal: one strip that holds every row."""
        tree = Tree(~0, 0, np.empty((0, 3), np.int64), np.empty((0, EXTRA_FEATURES)), np.empty((0, 3)))
        curves = Curves(curve.table, np.array([0, len(curve.table)]))
        frame = Frame.plain(variable, ())
        return cls(
            frame, tree, no_tilts(1, 0), curves, np.array([count]), np.empty((1, 0)), np.array([False])
        )

    @property
    def strips(self) -> list["Strip"]:
        return [Strip(self, index) for index in range(len(self.counts))]

    def locate(self, X: Table) -> Ints:
        """The index of the strip in which each row lies."""
        return choose_strips(self.tree, self.frame.features(_columns(X)), np.empty(0))

    def weights(self, x: ArrayLike) -> dict[int, float]:
        """The strips that are blended at the point `x`, with weights that sum to one."""
        return strip_weights(self.tree, self.frame.features(_columns(np.reshape(x, (1, -1))))[:, 0])

    def pdf(self, X: Table) -> Floats:
        """The conditional density by this partition alone."""
        return Conditional((self,)).pdf(X)

    def place(self, features: Floats, strips: Ints) -> tuple[Floats, Floats]:
        """The location and scale of each row's strip, at that row."""
        location = np.einsum("nq,qn->n", self.tilts.locations[strips], features)
        log_scale = np.einsum("nq,qn->n", self.tilts.log_scales[strips], features)
        return location, np.exp(np.clip(log_scale, *self.tilts.limits[strips].T))

    def quantiles(self, features: Floats, strips: Ints, levels: Floats) -> Floats:
        """The variable at the quantile levels[i] of strip strips[i]."""
        location, scale = self.place(features, strips)
        return self.frame.unscaled(location + scale * self.curves.quantiles(strips, levels), -1)


@dataclass(frozen=True, eq=False)
class Strip:
    """A view of one strip of a partition."""

    partition: Partition
    index: int

    @property
    def count(self) -> int:
        return int(self.partition.counts[self.index])

    @property
    def centre(self) -> Floats:
        """One value per given variable."""
        return self.partition.centres[self.index]

    @property
    def coarse(self) -> bool:
        """Whether this is a wider strip that stands in for cells with too few rows."""
        return bool(self.partition.coarse[self.index])

    @property
    def curve(self) -> Curve:
        """The density of the residuals."""
        return self.partition.curves[self.index]

    def residuals(self, X: Table) -> Floats:
        """What the curve describes: the variable less the strip's tilt, over its scale."""
        return self._standardise(X)[0]

    def pdf(self, X: Table) -> Floats:
        """The density of the variable according to this strip."""
        residuals, slope = self._standardise(X)
        return self.curve.pdf(residuals) * slope

    def quantile(self, X: Table, q: ArrayLike) -> Floats:
        """The variable's q-quantile in this strip, at each row's given values."""
        features = self.partition.frame.features(_columns(X))
        rows = features.shape[1]
        return self.partition.quantiles(features, np.full(rows, self.index), np.full(rows, q, np.float64))

    def _standardise(self, X: Table) -> tuple[Floats, Floats]:
        frame, columns = self.partition.frame, _columns(X)
        values = frame.scaled(columns, -1)
        location, scale = self.partition.place(frame.features(columns), np.full(len(values), self.index))
        return (values - location) / scale, frame.slope(values) / scale


@dataclass(frozen=True, eq=False)
class Conditional:
    """The density of `variable` given the variables `given`: the mean over partitions that share a frame."""

    partitions: tuple[Partition, ...]
    limits: tuple[Limit, ...] = ()

    @property
    def variable(self) -> int:
        return self.partitions[0].frame.variable

    @property
    def given(self) -> tuple[int, ...]:
        return self.partitions[0].frame.given

    def pdf(self, X: Table) -> Floats:
        return np.exp(self.logpdf(X))

    def logpdf(self, X: Table) -> Floats:
        columns = _columns(X)
        out = np.empty(columns.shape[1])
        for block in blocks(len(out), BLOCK_ROWS):
            out[block] = self.block_logpdf(columns[:, block])
        return out

    def block_logpdf(self, columns: Floats) -> Floats:
        """The log density for at most BLOCK_ROWS rows, given by column."""
        frame = self.partitions[0].frame
        total = self._density(frame.features(columns), columns[frame.variable], self.limits)
        return _take_logs(total)

    def _density(self, features: Floats, variable: Floats, limits: tuple[Limit, ...]) -> Floats:
        """The strips' density, with what they put beyond each of `limits` mirrored back."""
        if limits:
            limit = limits[-1]
            direct = self._density(features, variable, limits[:-1])
            mirrored = self._density(features, limit.mirrored(variable), limits[:-1])
            return np.where(limit.beyond(variable), limit.leak * direct, direct + (1 - limit.leak) * mirrored)
        frame = self.partitions[0].frame
        values = frame.rescaled(variable, -1, np.empty(len(variable)))
        total = np.zeros(len(values))
        for part in self.partitions:
            add_densities(part.tree, part.tilts, part.curves, features, values, total)
        total *= frame.slope(values) / len(self.partitions)
        return total

    def draw(self, columns: Floats, rng: np.random.Generator) -> Floats:
        """Draw the variable once for each row of the given ones."""
        out = np.empty(columns.shape[1])
        chosen = rng.integers(len(self.partitions), size=len(out))
        for index, part in enumerate(self.partitions):
            rows = np.flatnonzero(chosen == index)
            features = part.frame.features(columns[:, rows])
            strips = choose_strips(part.tree, features, rng.random(len(rows)))
            out[rows] = part.quantiles(features, strips, rng.uniform(1e-16, 1, len(rows)))
        for limit in self.limits:
            spilt = limit.beyond(out) & (rng.random(len(out)) > limit.leak)
            out[spilt] = limit.mirrored(out[spilt])
        return out


@kernel
def _take_logs(densities: Floats) -> Floats:
    for i in range(len(densities)):
        densities[i] = quick_log(max(densities[i], LEAST_DENSITY))
    return densities


def no_tilts(strips: int, given: int) -> Tilts:
    shape = (strips, EXTRA_FEATURES + given)
    return Tilts(np.zeros(shape), np.zeros(shape), np.zeros((strips, 2)))


def _columns(X: Table) -> Floats:
    return as_matrix(X)[0].T
