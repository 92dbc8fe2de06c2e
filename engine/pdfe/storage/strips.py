"""The saved form of a conditional, from its curves up. The kernels trust every index that passes here."""

import numpy as np

from pdfe.core.validation import MAX_VARIABLES, Floats, Ints
from pdfe.density import curve_table as ct
from pdfe.density.conditional import Conditional, Partition
from pdfe.density.curve import Curve, Curves
from pdfe.density.frame import EXTRA_FEATURES, Frame
from pdfe.density.routing import CUT, LEFT, Tilts, Tree
from pdfe.density.ties import Limit
from pdfe.storage.schema import Field, ListOf, Maybe, Record
from pdfe.storage.values import Array, Integer, Number, require, require_shapes

_MOST_CELLS = 1_000_000  # beyond this, rounding could take a look-up past the last node
_MOST_DEPTH = 256  # scoring reserves a list of rows for each level
_COLUMN = Integer(0, MAX_VARIABLES - 1)


def _check_tables(tables: Floats, offsets: Ints) -> None:
    inside = len(offsets) > 1 and offsets[0] == 0 and offsets[-1] == len(tables)
    require(
        inside and ((offsets >= 0) & (offsets <= len(tables))).all(), "the offsets do not span the tables"
    )
    cells = np.diff(offsets) - ct.HEADER - 1
    require(((cells >= 1) & (cells <= _MOST_CELLS)).all(), "a curve has too few or too many nodes")
    in_header = offsets[:-1] + np.arange(ct.HEADER)[:, None]
    header = tables[in_header]
    require((header[ct.CELLS] == cells).all(), "a curve does not have the cells that its header says")
    sizes = header[[ct.SQUEEZE, ct.LOW_REACH, ct.HIGH_REACH, ct.W_STEP]]
    require((sizes > 0).all() and (header[ct.LOW] <= header[ct.HIGH]).all(), "a curve has no width")
    require((np.delete(tables, in_header.ravel()) >= 0).all(), "a density is negative")


def _check_frame(frame: Frame) -> None:
    size = len(frame.given) + 1
    require(len({frame.variable, *frame.given}) == size, "a variable appears twice")
    require_shapes(
        centres=(frame.centres, (size,)), scales=(frame.scales, (size,)), warped=(frame.warped, (size,))
    )
    require((frame.scales > 0).all(), "a scale is not positive")
    if frame.whitening is not None:
        require_shapes(whitening=(frame.whitening, (size - 1, size)))


def _check_tree(tree: Tree) -> None:
    nodes, cuts = len(tree.nodes), len(tree.directions)
    require_shapes(nodes=(tree.nodes, (nodes, 3)), marks=(tree.marks, (cuts, 3)))
    require(((tree.nodes[:, CUT] >= 0) & (tree.nodes[:, CUT] < cuts)).all(), "a node's cut does not exist")
    references = _references(tree)
    require(references.max() < nodes, "a branch leads to a node that does not exist")
    inner = references[references >= 0]
    require(len(np.unique(inner)) == len(inner), "a node is reached twice, so the branches are no tree")
    level = np.array([tree.root])
    for _ in range(tree.depth):
        level = tree.nodes[level[level >= 0], LEFT:].ravel()
    require((level < 0).all(), f"the tree is deeper than its stated depth of {tree.depth}")


def _references(tree: Tree) -> Ints:
    return np.append(tree.nodes[:, LEFT:], tree.root)


def _check_partition(partition: Partition) -> None:
    strips, given = len(partition.curves.offsets) - 1, len(partition.frame.given)
    tree, tilts, features = partition.tree, partition.tilts, EXTRA_FEATURES + given
    require_shapes(
        directions=(tree.directions, (len(tree.marks), features)),
        locations=(tilts.locations, (strips, features)),
        log_scales=(tilts.log_scales, (strips, features)),
        limits=(tilts.limits, (strips, 2)),
        counts=(partition.counts, (strips,)),
        centres=(partition.centres, (strips, given)),
        coarse=(partition.coarse, (strips,)),
    )
    require(~_references(tree).min() < strips, "a branch leads to a strip that does not exist")
    require((np.abs(tilts.limits) < 700).all(), "a strip's scale is beyond the range of floats")
    require((partition.counts >= 0).all(), "a strip's count is negative")


def _check_conditional(conditional: Conditional) -> None:
    roles = {(part.frame.variable, part.frame.given) for part in conditional.partitions}
    require(len(roles) == 1, "the partitions are of different variables")
    require(len(conditional.limits) <= 2, "a variable has at most two limits")


CURVE = Record(
    Curve,
    {"table": Array(np.float64, 1)},
    check=lambda curve: _check_tables(curve.table, np.array([0, len(curve.table)])),
)
CURVES = Record(
    Curves,
    {"tables": Array(np.float64, 1), "offsets": Array(np.int64, 1)},
    check=lambda curves: _check_tables(curves.tables, curves.offsets),
)
FRAME = Record(
    Frame,
    {
        "variable": _COLUMN,
        "given": ListOf(_COLUMN, tuple),
        "centres": Array(np.float64, 1),
        "scales": Array(np.float64, 1),
        "warped": Array(np.bool_, 1),
        "whitening": Maybe(Array(np.float64, 2)),
    },
    check=_check_frame,
)
TREE = Record(
    Tree,
    {
        "root": Integer(-(2**31), 2**31),
        "depth": Integer(0, _MOST_DEPTH),
        "nodes": Array(np.int64, 2),
        "directions": Array(np.float64, 2),
        "marks": Array(np.float64, 2),
    },
    check=_check_tree,
)
TILTS = Record(
    Tilts,
    {"locations": Array(np.float64, 2), "log_scales": Array(np.float64, 2), "limits": Array(np.float64, 2)},
)
PARTITION = Record(
    Partition,
    {
        "frame": FRAME,
        "tree": TREE,
        "tilts": TILTS,
        "curves": CURVES,
        "counts": Array(np.int64, 1),
        "centres": Array(np.float64, 2),
        "coarse": Array(np.bool_, 1),
    },
    check=_check_partition,
)
LIMIT = Record(
    Limit,
    {"value": Number(), "side": Integer(-1, 1), "leak": Number(0, 1)},
    check=lambda limit: require(limit.side != 0, "a limit has no side"),
)
CONDITIONAL = Record(
    Conditional,
    {"partitions": ListOf(PARTITION, tuple, least=1), "limits": Field(ListOf(LIMIT, tuple), optional=True)},
    check=_check_conditional,
)
