"""The paper's strips: the cells of a grid over the given variables.

Cells are split by the latest given variable first. So a cell with too few rows finds its stand-in, the strip
that ignores the earliest variable, in its parent, and only occupied cells are ever stored.
"""

import math
from dataclasses import dataclass

import numpy as np

from pdfe.core.jit import kernel
from pdfe.core.validation import Floats, Ints
from pdfe.density.conditional import Partition, no_tilts
from pdfe.density.curve import Curves
from pdfe.density.frame import AXES, EXTRA_FEATURES, Frame
from pdfe.density.routing import Tree

LEAST_ROWS = 20  # effective ones, in a cell that gets a fit of its own
_MOST_CODES = 128


@dataclass(frozen=True, eq=False)
class Layer:
    """The occupied cells of a grid over the latest few given variables."""

    codes: Ints  # (cells, depth): the strip along each of those variables, the latest first
    counts: Ints
    children: Ints  # (cells, m): a cell of the next layer, or -1 where that has too few rows
    fitted: np.ndarray  # which cells need a curve
    values: Floats  # the variable, grouped by fitted cell
    weights: Floats  # grouped likewise

    @property
    def grouping(self) -> tuple[Floats, Floats, Ints]:
        return self.values, self.weights, np.cumsum(np.append(0, self.counts[self.fitted]))


def strip_codes(values: Floats, lines: Floats) -> np.ndarray:
    """The strip of each value. The outer strips have no outer edge."""
    if not 2 <= len(lines) <= _MOST_CODES:
        raise ValueError(f"Strips need 2 to {_MOST_CODES} lines.")
    return _search_lines(values, lines)


@kernel
def _search_lines(values: Floats, lines: Floats) -> np.ndarray:
    """A binary search without branches."""
    rounds = np.uint64(math.ceil(math.log2(len(lines) - 1)))
    lower_edges = np.full(_MOST_CODES, np.inf)
    for k in range(len(lines) - 1):
        lower_edges[k] = lines[k]
    codes, found = np.empty(len(values), np.uint8), np.empty(1024, np.uint64)
    for start in range(0, len(values), len(found)):
        part, out = values[start : start + len(found)], codes[start:]
        for i in range(len(part)):
            found[i] = 0
        for done in range(rounds):
            shift = np.uint64(rounds - np.uint64(done + 1))
            stride = np.uint64(1) << shift
            for i in range(len(part)):
                found[i] += np.uint64(part[i] >= lower_edges[found[i] + stride]) << shift
        for i in range(len(part)):
            out[i] = found[i]
    return codes


@kernel
def _refine(
    slots: np.ndarray, cell_of_slot: Ints, codes: np.ndarray, strips: int, cells: int, moved: np.ndarray
) -> Ints:
    """Fill `moved` with each row's new slot, cell · strips + code, and count the rows in each slot."""
    counts = np.zeros((cells + 1) * strips, np.int64)
    for i in range(len(slots)):
        slot = np.uint32(cell_of_slot[slots[i]] * strips + codes[i])
        moved[i] = slot
        counts[slot] += 1
    return counts


@kernel
def _group(values: Floats, slots: np.ndarray, cursors: Ints, total: int) -> Floats:
    """Gather the values of each slot, from its cursor on. Slots whose cursor is `total` are dropped."""
    out = np.empty(total + 1)
    for i in range(len(values)):
        cursor = cursors[slots[i]]
        out[np.uint64(cursor)] = values[i]
        cursors[slots[i]] += cursor < total
    return out


def split_into_layers(values: Floats, weights: Floats, codes: list[np.ndarray], strips: int) -> list[Layer]:
    """Group `values` by the strip `codes` of the given variables, the earliest first."""
    if any(len(array) != len(values) for array in (weights, *codes)) or any(
        code.min() < 0 or code.max() >= strips for code in codes
    ):
        raise ValueError("Each value needs a weight, and a strip along each variable.")
    layers, equal = [], np.ptp(weights) == 0
    slots, next_slots = np.zeros((2, len(values)), np.uint32)
    cell_of_slot, counts, cell_codes = np.array([0]), np.array([len(values)]), np.empty((1, 0), np.int64)
    for code in [*reversed(codes), None]:
        cells = len(counts)
        slot_counts = np.zeros((cells + 1) * strips, np.int64)
        if code is not None:
            slot_counts = _refine(slots, cell_of_slot, code, strips, cells, next_slots)
        effective = slot_counts if equal or code is None else _effective_counts(next_slots, weights)
        occupied = np.flatnonzero(effective[: cells * strips] >= LEAST_ROWS)
        children = np.full((cells, strips), -1)
        children.flat[occupied] = np.arange(len(occupied))
        fitted = children.min(axis=1) < 0
        sizes = counts * fitted
        total = int(sizes.sum())
        cursors = np.append(np.where(fitted, sizes.cumsum() - sizes, total), total)[cell_of_slot]
        grouped = _group(values, slots, cursors.copy(), total) if total else np.empty(0)
        grouped_weights = weights if equal else _group(weights, slots, cursors, total)
        layers.append(Layer(cell_codes, counts, children, fitted, grouped, grouped_weights))
        if not len(occupied):
            break
        # Rows of cells that are too small go on in one extra cell, which is never fitted.
        slots, next_slots = next_slots, slots
        cell_of_slot = np.full(len(slot_counts), len(occupied))
        cell_of_slot[occupied] = np.arange(len(occupied))
        counts, cell_codes = (
            slot_counts[occupied],
            np.column_stack([cell_codes[occupied // strips], occupied % strips]),
        )
    return layers


def _effective_counts(slots: np.ndarray, weights: Floats) -> Floats:
    return np.bincount(slots, weights) ** 2 / np.maximum(np.bincount(slots, weights**2), 1e-300)


def straight_partition(frame: Frame, layers: list[Layer], lines: list[Floats]) -> Partition:
    """Fit the layers' cells. `lines` holds the grid lines of each given variable."""
    given = len(lines)
    centrelines = [(edges[1:] + edges[:-1]) / 2 for edges in lines]
    finest_first = layers[::-1]
    centres = np.concatenate([_centres(layer.codes[layer.fitted], centrelines) for layer in finest_first])
    return Partition(
        frame=frame,
        tree=_interpolating_tree(finest_first, lines, centrelines),
        tilts=no_tilts(len(centres), given),
        curves=Curves.fit(layer.grouping for layer in finest_first),
        counts=np.concatenate([layer.counts[layer.fitted] for layer in finest_first]),
        centres=centres,
        coarse=np.concatenate(
            [np.full(layer.fitted.sum(), layer.codes.shape[1] < given) for layer in finest_first]
        ),
    )


def _centres(codes: Ints, centrelines: list[Floats]) -> Floats:
    """Along a variable that a coarse strip ignores, its centre is the middle of the grid."""
    centres = np.tile([np.median(along) for along in centrelines], (len(codes), 1))
    for depth, code in enumerate(codes.T):
        centres[:, -1 - depth] = centrelines[-1 - depth][code]
    return centres


def _interpolating_tree(finest_first: list[Layer], lines: list[Floats], centrelines: list[Floats]) -> Tree:
    """Ramps between neighbouring centrelines multiply, down the tree, to multilinear interpolation."""
    given, strips = len(lines), len(centrelines[0])
    search_root, search = _binary_search(strips)
    nodes, references = [np.empty((0, 3), np.int64)], np.empty(0, np.int64)
    strips_used = nodes_used = 0
    for layer in finest_first:
        own = ~(strips_used + layer.fitted.cumsum() - 1)
        split = np.flatnonzero((layer.children >= 0).any(axis=1))
        targets = np.where(layer.children[split] >= 0, references[layer.children[split]], own[split, None])
        firsts = nodes_used + (strips - 1) * np.arange(len(split))
        branches = np.where(search >= 0, firsts[:, None, None] + search, targets[:, np.maximum(~search, 0)])
        cuts = (given - 1 - layer.codes.shape[1]) * (strips - 1) + np.arange(strips - 1)
        nodes.append(np.column_stack([np.tile(cuts, len(split)), branches.reshape(-1, 2)]))
        references = own
        references[split] = firsts + search_root
        strips_used, nodes_used = strips_used + layer.fitted.sum(), nodes_used + len(nodes[-1])
    marks = [
        np.column_stack([mid[:-1], edges[1:-1], mid[1:]])
        for edges, mid in zip(lines, centrelines, strict=True)
    ]
    directions = np.repeat(np.eye(EXTRA_FEATURES + given)[AXES], strips - 1, axis=0)
    depth = given * (strips - 1).bit_length()
    return Tree(int(references[0]), depth, np.concatenate(nodes), directions, np.concatenate(marks))


def _binary_search(strips: int) -> tuple[int, Ints]:
    """The root and the branches of a balanced search, in which node k is the line after strip k."""
    branches = np.empty((strips - 1, 2), np.int64)

    def build(first: int, last: int) -> int:
        if first == last:
            return ~first
        middle = (first + last) // 2
        branches[middle] = build(first, middle), build(middle + 1, last)
        return middle

    return build(0, strips - 1), branches
