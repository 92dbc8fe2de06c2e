"""Go through the subsets of some columns: all of them if they are few, and otherwise greedily."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import TypeVar

from pdfe.core.validation import MAX_VARIABLES
from pdfe.work import checkpoint, quietly

Result = TypeVar("Result")

MAX_EXHAUSTIVE = 8


def count_subsets(width: int) -> int:
    """How many results `search_subsets` yields."""
    if width <= MAX_EXHAUSTIVE:
        return 2**width - 1
    return sum(width - size for size in range(min(width, MAX_VARIABLES)))


def search_subsets(
    width: int, judge: Callable[[tuple[int, ...]], Result], merit: Callable[[Result], float]
) -> Iterator[Result]:
    """`judge` of each subset of range(width), smallest first, with progress.

    Past 8 columns, only the subset of each size with the highest `merit` is extended, by each other column.
    """
    done = 0
    best: tuple[int, ...] = ()
    for size in range(1, min(width, MAX_VARIABLES) + 1):
        merits = {}
        for columns in _candidates(width, size, best):
            with quietly():
                result = judge(columns)
            merits[columns], done = merit(result), done + 1
            checkpoint(done / count_subsets(width))
            yield result
        best = max(merits, key=merits.__getitem__)


def _candidates(width: int, size: int, best: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
    if width <= MAX_EXHAUSTIVE:
        return combinations(range(width), size)
    return (tuple(sorted([*best, column])) for column in range(width) if column not in best)
