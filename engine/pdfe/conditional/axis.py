"""The values of the predicted variable at which densities are worked out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pdfe.conditional.coordinates import centre_and_spread, drawn_in, let_out
from pdfe.core.validation import Floats, Ints

Limits = tuple[float | None, float | None]

FEWEST_NODES, MOST_NODES = 320, 1536
_OUTERMOST = 10


@dataclass(frozen=True)
class Axis:
    """`count` nodes from `low` to `high`, evenly spaced in the variable's coordinate."""

    centre: float
    spread: float
    low: float
    high: float
    count: int = FEWEST_NODES

    @classmethod
    def of(cls, values: Floats, limits: Limits | None) -> "Axis":
        """Reach well past the values where they thin out, and barely where they stop at an edge.

        Without `limits`, values that are never negative have zero as one.
        """
        # A spike, such as that of stars among galaxies, must not set the scale.
        centre, spread = float(np.median(values)), max(centre_and_spread(values)[1], _wide_spread(values))
        ordered = np.sort(drawn_in((values - centre) / spread))
        inner = min(_OUTERMOST, len(ordered) - 1)
        margins = np.minimum(2 * np.array([ordered[inner] - ordered[0], ordered[-1] - ordered[~inner]]), 1.5)
        low, high = centre + spread * let_out(ordered[[0, -1]] + (margins + 1e-6) * [-1, 1])
        least, most = limits or (0.0 if values.min() >= 0 else None, None)
        low, high = (low if least is None else max(low, least)), (high if most is None else min(high, most))
        return cls(centre, spread, float(low), float(high))

    def resolving(self, scale: float) -> "Axis":
        """The same range, with nodes about `scale` apart in the coordinate."""
        count = np.clip(self.step * (self.count - 1) / scale, FEWEST_NODES, MOST_NODES)
        return replace(self, count=int(count))

    def coordinates(self, values: Floats) -> Floats:
        return drawn_in((values - self.centre) / self.spread)

    def locate(self, values: Floats) -> tuple[Ints, Floats]:
        """The node before each value, and how far towards the next one the value lies."""
        places = np.clip((self.coordinates(values) - self.first) / self.step, 0, self.count - 1.001)
        return places.astype(np.int64), places % 1

    @property
    def first(self) -> float:
        return float(self.coordinates(np.array(self.low)))

    @property
    def step(self) -> float:
        return (float(self.coordinates(np.array(self.high))) - self.first) / (self.count - 1)

    @cached_property
    def nodes(self) -> Floats:
        nodes = self.centre + self.spread * let_out(self.first + self.step * np.arange(self.count))
        nodes[[0, -1]] = self.low, self.high
        return nodes

    @cached_property
    def slopes(self) -> Floats:
        """A density over the coordinate, times these, is proportional to that over the variable."""
        return 1 / np.gradient(self.nodes)


def _wide_spread(values: Floats) -> float:
    return float(np.ptp(np.quantile(values, [0.02, 0.98]))) / 8
