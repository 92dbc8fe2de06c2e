"""What the two product estimators share: ρ(x₁) · ρ(x₂ | x₁) · ρ(x₃ | x₁, x₂) …, averaged over chains."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pdfe.core.base import Density
from pdfe.core.validation import Floats, Table, column_labels, quoted
from pdfe.density.conditional import BLOCK_ROWS, Conditional
from pdfe.density.curve import Curve
from pdfe.errors import InputError
from pdfe.work import blocks, map_threads

Order = Sequence[int | str] | None
_REDRAWS = 50


class ChainDensity(Density):
    """A density that is a product of conditionals. Subclasses differ in how they cut strips."""

    chains_: list[list[Conditional]]
    marginals_: list[Curve]

    @property
    def conditionals_(self) -> list[Conditional]:
        """The first chain, from the marginal to the most conditioned variable."""
        return self.chains_[0]

    @property
    def order_(self) -> tuple[int, ...]:
        """The columns in the order of the first chain."""
        return tuple(conditional.variable for conditional in self.conditionals_)

    def logpdf(self, X: Table) -> Floats:
        """The logarithm of the density at each row. It is finite everywhere.

        Parameters
        ----------
        X : array-like or table of shape (n, d)
            A table's columns are matched to the fitted ones by name.

        Returns
        -------
        ndarray of shape (n,)
        """
        points = self._points(X)
        out = np.empty(len(points))
        # Chains have some conditionals in common.
        links = {(link.variable, link.given): link for chain in self.chains_ for link in chain}

        def evaluate(block: slice) -> None:
            columns = np.ascontiguousarray(points[block].T)
            factors = {key: link.block_logpdf(columns) for key, link in links.items()}
            logs = np.array(
                [sum(factors[link.variable, link.given] for link in chain) for chain in self.chains_]
            )
            peak = logs.max(axis=0)
            out[block] = peak + np.log(sum(np.exp(logs - peak)) / len(logs))

        map_threads(evaluate, blocks(len(points), BLOCK_ROWS))
        return out

    def sample(self, n_samples: int = 1, random_state: int | np.random.Generator | None = 0) -> Floats:
        """Draw rows from the density.

        Its thin outer tails only keep ratios finite, so a draw far beyond the fitted rows is made again.

        Parameters
        ----------
        n_samples : int
        random_state : int, Generator or None

        Returns
        -------
        ndarray of shape (n_samples, d)
        """
        check_is_fitted(self)
        rng = np.random.default_rng(random_state)
        out = np.empty((n_samples, self.n_features_in_))
        chosen = rng.integers(len(self.chains_), size=n_samples)
        tasks = []
        for index, chain in enumerate(self.chains_):
            rows = np.flatnonzero(chosen == index)
            tasks += [
                (chain, rows[block], rng.integers(2**63)) for block in blocks(len(rows), 4 * BLOCK_ROWS)
            ]

        low, high = self._plausible_range()

        def draw(task: tuple[list[Conditional], np.ndarray, np.integer]) -> None:
            chain, rows, seed = task
            stream = np.random.default_rng(seed)
            for _ in range(_REDRAWS):
                columns = np.zeros((self.n_features_in_, len(rows)))
                for link in chain:
                    columns[link.variable] = link.draw(columns, stream)
                out[rows] = np.clip(columns.T, low, high)
                rows = rows[(out[rows] != columns.T).any(axis=1)]
                if not len(rows):
                    break

        map_threads(draw, tasks)
        return out

    def _plausible_range(self) -> tuple[Floats, Floats]:
        rows = int(self.conditionals_[0].partitions[0].counts[0])
        low, high = np.transpose([marginal.plausible_range(rows) for marginal in self.marginals_])
        return low, high


def resolve_order(order: Order, names: list[str] | None, count: int) -> tuple[int, ...]:
    """`order` as column indices. None keeps the columns' own order."""
    if order is None:
        return tuple(range(count))
    positions: dict[object, int] = {index: index for index in range(count)}
    positions |= {name: index for index, name in enumerate(names or [])}
    indices = tuple(positions.get(entry, -1) for entry in order)
    if sorted(indices) != list(range(count)):
        labels = quoted(column_labels(names, count))
        raise InputError(
            f"The order must list each of the columns {labels} once, but is {quoted(list(order))}."
        )
    return indices
