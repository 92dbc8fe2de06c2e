"""The saved form of what a model learned of its own limits, and from its held-out rows."""

import numpy as np

from pdfe.classification.guard import Guard
from pdfe.classification.purity import HeldOut
from pdfe.classification.roc import Roc
from pdfe.classification.slips import Locus
from pdfe.photometry.depth import TrainedRange
from pdfe.storage.schema import Field, ListOf, Record
from pdfe.storage.values import Array, Integer, Number, require, require_shapes

_VECTOR, _EDGES = Array(np.float64, 1), Array(np.float64, 1, finite=False)


def _check_range(trained: TrainedRange) -> None:
    shape = trained.low.shape
    require_shapes(high=(trained.high, shape), are_magnitudes=(trained.are_magnitudes, shape))
    require((trained.low <= trained.high).all(), "a range is reversed")


def _check_guard(guard: Guard) -> None:
    locus, bands = guard.locus, np.flatnonzero(guard.trained.are_magnitudes)
    require(np.array_equal(locus.bands, bands), "the locus has other bands")
    require_shapes(centre=(locus.centre, bands.shape), slopes=(locus.slopes, bands.shape * 2))
    require(len(guard.levels) > 1 and (np.diff(guard.levels) >= 0).all(), "the levels must ascend")
    require(set(guard.dropping) <= set(bands.tolist()), "a band that drops out is no magnitude")


def _check_roc(roc: Roc) -> None:
    require_shapes(tpr=(roc.tpr, roc.fpr.shape), thresholds=(roc.thresholds, roc.fpr.shape))
    require(len(roc.fpr) and (np.abs(np.array(roc) - 0.5) <= 0.5).all(), "a rate lies outside 0 to 1")


TRAINED_RANGE = Record(
    TrainedRange, {"low": _EDGES, "high": _EDGES, "are_magnitudes": Array(np.bool_, 1)}, _check_range
)
_LOCUS = Record(Locus, {"bands": Array(np.int64, 1), "centre": _VECTOR, "slopes": Array(np.float64, 2)})
GUARD = Record(
    Guard,
    {
        "trained": TRAINED_RANGE,
        "locus": _LOCUS,
        "levels": _VECTOR,
        "floor": Number(),
        "slip_odds": Number(0),
        "dropping": Field(ListOf(Integer(), tuple), optional=True),
    },
    _check_guard,
)
_ROC = Record(Roc, {"fpr": _VECTOR, "tpr": _VECTOR, "thresholds": _VECTOR}, _check_roc)
HELD_OUT = Record(HeldOut, {"roc": _ROC, "positives": Number(0.5), "negatives": Number(0.5)})
