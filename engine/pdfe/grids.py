"""A fitted density on a regular grid: marginals, cross-sections, contour levels and bubbles.

>>> from pdfe.distributions import make
>>> grid = marginal(make("gmm1", d=4), [0, 2])
>>> grid.levels([0.5]).round(2)  # half of a standard Gaussian lies above half of its peak, 1/(2π)
array([0.08])
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from pdfe.core.validation import Floats, Table, as_matrix, quoted
from pdfe.errors import InputError

DRAWS = 200_000
_CELLS = {1: 400, 2: 200, 3: 28}  # per axis, by the number of axes
_DRAWS_PER_KERNEL = {1: 25_600, 2: 1600}  # so a marginal's noise is about 1/160, or 1/40, of its value


@dataclass(frozen=True, eq=False)
class Grid:
    """A density at the centres of equal cells."""

    axes: tuple[Floats, ...]
    values: Floats  # values[i, j] is at axes[0][i], axes[1][j]
    coverage: float = 1.0  # the share of the probability that lies on the grid

    @property
    def points(self) -> Floats:
        """The centres, in the order of `values.ravel()`, shape (cells, axes)."""
        return _mesh(self.axes)

    @property
    def probabilities(self) -> Floats:
        """Each cell's share of the probability."""
        return self.values / (self.values.sum() or 1) * self.coverage

    def levels(self, enclosed: Sequence[float]) -> Floats:
        """The densities whose contours enclose these shares of probability; NaN if the grid holds less."""
        order = np.argsort(-self.values, axis=None)
        shares = self.probabilities.ravel()[order]
        if not shares.any():
            return np.full(len(enclosed), np.nan)
        # A contour through a cell's centre takes in half of that cell.
        return np.interp(enclosed, shares.cumsum() - shares / 2, self.values.ravel()[order], right=np.nan)


class Bubbles(NamedTuple):
    points: Floats  # the centres of the cells that are shown
    density: Floats
    hidden: float  # the share of the probability under the cut-off or off the grid


def span(X: Table, cells: int | None = None, tail: float = 0.002) -> tuple[Floats, ...]:
    """An axis for each column of X that covers all but `tail` at each end, and a margin."""
    values, _ = as_matrix(X)
    low, lower, upper, high = np.quantile(values, [tail, 0.1, 0.9, 1 - tail], axis=0)
    reach = np.where(
        upper > lower, 2.5 * (upper - lower), np.inf
    )  # or Cauchy tails would leave the bulk one cell
    low, high = np.maximum(low, lower - reach), np.minimum(high, upper + reach)
    margin = np.where(high > low, 0.06 * (high - low), 0.5)
    return tuple(np.linspace(low - margin, high + margin, cells or _CELLS.get(values.shape[1], 12)).T)


def draw(density: Any, count: int = DRAWS) -> Floats:
    """Seeded draws, shape (count, d). Pass them to several calls of `marginal` to draw only once."""
    return np.reshape(density.sample(count, random_state=0), (count, -1))


def marginal(
    density: Any,
    columns: Sequence[int | str],
    axes: Sequence[ArrayLike] | None = None,
    draws: Floats | None = None,
) -> Grid:
    """The density of one to three `columns`, with the other variables integrated out.

    With nothing to integrate, the values are exact. Otherwise they come from draws, smoothed just enough.
    A grid of three columns is coarse, and its centres could miss a thin ridge, so it holds each cell's mean.
    """
    draws = draw(density) if draws is None else draws
    kept = _positions(density, columns, draws.shape[1])
    centres = span(draws[:, kept]) if axes is None else _checked(axes, kept)
    counts = _counts(draws[:, kept], centres)
    coverage = float(counts.sum() / len(draws))
    if len(kept) == draws.shape[1] < 3:
        return Grid(centres, cross_section(density, kept, draws[0], centres).values, coverage)
    counts = _smooth(counts) if len(kept) < 3 else counts
    return Grid(centres, counts / len(draws) / np.prod([_step(axis) for axis in centres]), coverage)


def cross_section(
    density: Any, columns: Sequence[int | str], at: ArrayLike, axes: Sequence[ArrayLike]
) -> Grid:
    """The exact joint density along `columns`, with the other variables held as in the point `at`.

    Its `levels` enclose shares of the part of the cross-section that lies on the grid.
    """
    point = np.asarray(at, np.float64).ravel()
    kept = _positions(density, columns, len(point))
    centres = _checked(axes, kept)
    mesh = _mesh(centres)
    points = np.tile(point, (len(mesh), 1))
    points[:, kept] = mesh
    return Grid(centres, density.pdf(points).reshape([len(axis) for axis in centres]))


def bubbles(grid: Grid, cutoff: float) -> Bubbles:
    """The cells with a density of at least `cutoff`, as in the paper's Figure 8."""
    shown = ((grid.values >= cutoff) & (grid.values > 0)).ravel()
    hidden = max(0.0, 1 - float(grid.probabilities.ravel()[shown].sum()))
    return Bubbles(grid.points[shown], grid.values.ravel()[shown], hidden)


def _positions(density: Any, columns: Sequence[int | str], width: int) -> list[int]:
    names = list(getattr(density, "feature_names_in_", []))
    known = {name: position for position, name in [*enumerate(names), *enumerate(range(width))]}
    positions = [known[column] for column in columns if column in known]
    if len(set(positions)) < len(columns) or not 1 <= len(columns) <= 3:
        raise InputError(f"Choose one to three different columns among {quoted(names or range(width))}.")
    return positions


def _checked(axes: Sequence[ArrayLike], columns: Sequence[int]) -> tuple[Floats, ...]:
    centres = tuple(np.asarray(axis, np.float64) for axis in axes)
    steps = [np.diff(axis.ravel()) for axis in centres]
    if len(centres) != len(columns) or not all(len(s) and np.ptp(s) < 0.01 * s.min() for s in steps):
        raise InputError("Give one axis for each column, rising in equal steps, as np.linspace makes them.")
    return centres


def _mesh(axes: Sequence[Floats]) -> Floats:
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def _step(axis: Floats) -> float:
    return float(axis[-1] - axis[0]) / (len(axis) - 1)


def _counts(draws: Floats, axes: Sequence[Floats]) -> Floats:
    """A histogram by arithmetic, since np.histogramdd searches for every value's bin."""
    shape = [len(axis) + 2 for axis in axes]  # a cell at each end takes what is off the grid
    cells = [
        ((column - axis[0]) / _step(axis) + 1.5).clip(0, len(axis) + 1).astype(np.intp)
        for column, axis in zip(draws.T, axes, strict=True)
    ]
    counts = np.bincount(np.ravel_multi_index(cells, shape), minlength=int(np.prod(shape))).reshape(shape)
    return counts[(slice(1, -1),) * len(axes)].astype(np.float64)


def _smooth(counts: Floats) -> Floats:
    """Spread each cell's draws by a Gaussian, shaped like the cloud, and wide only where draws are few."""
    d, total = counts.ndim, counts.sum()
    if total < 2:
        return counts
    cells = _mesh([np.arange(size, dtype=np.float64) for size in counts.shape])
    cloud = np.atleast_2d(np.cov(cells.T, aweights=counts.ravel(), bias=True)) + np.eye(d) / 12
    pad = min(counts.shape) // 2
    padded = [size + 2 * pad for size in counts.shape]
    waves = _mesh([*map(fft.fftfreq, padded[:-1]), fft.rfftfreq(padded[-1])])
    spread = ((waves @ cloud) * waves).sum(axis=1).reshape(*padded[:-1], -1)

    def blur(mass: Floats, width: float) -> Floats:
        spectrum = fft.rfftn(np.pad(mass, pad, "symmetric")) * np.exp(-2 * (np.pi * width) ** 2 * spread)
        return fft.irfftn(spectrum, padded)[(slice(pad, -pad),) * d].clip(0)

    widths = 0.32 / 2.0 ** np.arange(5)  # in units of the cloud
    kernel_cells = (4 * np.pi) ** (d / 2) * np.sqrt(np.linalg.det(cloud))
    wanted = (_DRAWS_PER_KERNEL[d] / kernel_cells / blur(counts, widths[2]).clip(1e-9)) ** (1 / d)
    level = np.log2(widths[0] / wanted).clip(0, len(widths) - 1)
    smooth = sum(blur(counts * (1 - np.abs(level - i)).clip(0), width) for i, width in enumerate(widths))
    return smooth * total / np.sum(smooth)
