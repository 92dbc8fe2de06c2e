"""The saved form of a prior, and of the counts from which a purity is stated under another one."""

from typing import Any

import numpy as np

from pdfe.classification.priors import MagnitudePrior
from pdfe.classification.reweighting import ScoreCounts
from pdfe.storage.schema import DictOf, ListOf, Maybe, Record
from pdfe.storage.values import Array, Arrays, Converter, Integer, Label, Number, require, require_shapes

_NUMBERS, _VECTOR = ListOf(Number(), tuple), Array(np.float64, 1)
_BY_CLASS = DictOf(Label(), _NUMBERS)


class _Shares:
    """The target's shares as a list of numbers, or each class's as a list of pairs."""

    def write(self, value: Any, arrays: Arrays) -> Any:
        return (_BY_CLASS if isinstance(value, dict) else _NUMBERS).write(value, arrays)

    def read(self, node: Any, arrays: Arrays) -> Any:
        has_pairs = isinstance(node, list) and any(isinstance(item, list) for item in node)
        return (_BY_CLASS if has_pairs else _NUMBERS).read(node, arrays)


MAGNITUDE_PRIOR = Record(
    MagnitudePrior, {"band": Label(), "magnitudes": _NUMBERS, "shares": _Shares(), "counts": Maybe(_NUMBERS)}
)


class _Prior:
    """A number, or a prior by magnitude."""

    def write(self, value: Any, arrays: Arrays) -> Any:
        return self._converter(isinstance(value, MagnitudePrior)).write(value, arrays)

    def read(self, node: Any, arrays: Arrays) -> Any:
        return self._converter(isinstance(node, dict)).read(node, arrays)

    def _converter(self, by_magnitude: bool) -> Converter:
        return MAGNITUDE_PRIOR if by_magnitude else Number(0, 1)


def _check_counts(counts: ScoreCounts) -> None:
    cells = counts.magnitudes.shape
    require_shapes(
        groups=(counts.groups, cells),
        logs=(counts.logs, (len(counts.logs), *cells)),
        weights=(counts.weights, cells),
        squares=(counts.squares, cells),
    )
    groups = set(counts.groups.tolist())
    require(0 in groups and {0} < groups <= set(range(len(counts.logs))), "the cells lack a class")
    require((counts.weights > 0).all() and (counts.squares > 0).all(), "a cell is empty")


PRIOR = _Prior()
SCORE_COUNTS = Record(
    ScoreCounts,
    {
        "band": Integer(),
        "magnitudes": _VECTOR,
        "groups": Array(np.int64, 1),
        "logs": Array(np.float64, 2),
        "weights": _VECTOR,
        "squares": _VECTOR,
    },
    _check_counts,
)
