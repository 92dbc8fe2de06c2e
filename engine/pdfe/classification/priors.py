"""How common each class is among the objects to be scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pdfe.errors import InputError

_TARGET = "target"  # the name of shares that are given without a class


@dataclass(frozen=True)
class MagnitudePrior:
    """The classes' shares of the objects at each magnitude. `estimate_prior` finds one from a catalogue.

    Between the given magnitudes the odds change smoothly, and beyond the ends they stay as they are there.

    Parameters
    ----------
    band : str or int
        One of the model's columns; for an array without names, its position.
    magnitudes : sequence of float
        Ascending.
    shares : sequence of float, or dict of them by class
        One for each magnitude. A sequence is the target's. Classes that are not named divide the rest as
        they do among the training rows of that magnitude.
    counts : sequence of float, optional
        How many objects lie nearest each magnitude, for the purity of a list. By default the objects are
        spread like the training rows.

    Examples
    --------
    >>> MagnitudePrior("r", [18, 22], [0.01, 0.1]).table().to_dict("list")
    {'r': [18.0, 22.0], 'target': [0.01, 0.1]}
    """

    band: str | int
    magnitudes: Sequence[float]
    shares: Sequence[float] | Mapping[Any, Sequence[float]]
    counts: Sequence[float] | None = None

    def __post_init__(self) -> None:
        # Tuples of floats, so that equal priors are equal and print as Python.
        magnitudes = _numbers(self.magnitudes, "magnitudes")
        if not magnitudes or (np.diff(magnitudes) <= 0).any():
            raise InputError("A prior needs at least one magnitude, and they must ascend.")
        shares: Any = (
            {name: _numbers(each, "shares", len(magnitudes)) for name, each in self.shares.items()}
            if isinstance(self.shares, Mapping)
            else _numbers(self.shares, "shares", len(magnitudes))
        )
        counts = None if self.counts is None else _numbers(self.counts, "counts", len(magnitudes))
        for name, value in (("magnitudes", magnitudes), ("shares", shares), ("counts", counts)):
            object.__setattr__(self, name, value)
        table = np.array([*self._by_name().values()])
        if not table.size or table.min() <= 0 or table.max() >= 1 or table.sum(axis=0).max() > 1.001:
            raise InputError("A prior's shares must lie between 0 and 1, and add up to at most 1.")
        if counts is not None and (min(counts) < 0 or not any(counts)):
            raise InputError("A prior's counts cannot be negative, or all zero.")

    def __hash__(self) -> int:
        return hash((self.band, self.magnitudes))

    def table(self) -> pd.DataFrame:
        """The shares.

        Returns
        -------
        DataFrame
            A row for each magnitude, with a column for the band and one for each class.
        """
        return pd.DataFrame({self.band: self.magnitudes} | self._by_name())

    def expected(self) -> pd.DataFrame:
        """How many objects of each class lie nearest each magnitude.

        Returns
        -------
        DataFrame
            Like `table`.
        """
        if self.counts is None:
            raise InputError("This prior has shares only. Give it counts, or estimate it from a catalogue.")
        counts = {name: np.multiply(shares, self.counts) for name, shares in self._by_name().items()}
        return pd.DataFrame({self.band: self.magnitudes} | counts)

    def _by_name(self) -> dict[Any, Any]:
        return dict(self.shares) if isinstance(self.shares, Mapping) else {_TARGET: self.shares}


Prior = float | MagnitudePrior | None


def require_prior(prior: Prior) -> None:
    if not isinstance(prior, MagnitudePrior | None) and not (isinstance(prior, Real) and 0 < prior < 1):
        raise InputError(f"The prior is the target's share of all objects, between 0 and 1, not {prior}.")


def by_magnitude(prior: Prior) -> MagnitudePrior | None:
    return prior if isinstance(prior, MagnitudePrior) else None


def _numbers(values: ArrayLike, name: str, count: int | None = None) -> tuple[float, ...]:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"A prior's {name} must be numbers.") from None
    if array.ndim != 1 or not np.isfinite(array).all():
        raise InputError(f"A prior's {name} must be a list of finite numbers.")
    if count is not None and len(array) != count:
        raise InputError(f"A prior with {count} magnitudes needs as many {name}, not {len(array)}.")
    return tuple(array.tolist())
