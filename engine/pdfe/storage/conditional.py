"""The saved form of the conditional densities."""

import math

import numpy as np

from pdfe.conditional.axis import FEWEST_NODES, MOST_NODES, Axis
from pdfe.conditional.by_class import ConditionalByClass
from pdfe.conditional.coordinates import Inputs
from pdfe.conditional.covers import Cover
from pdfe.conditional.ensemble import Ensemble
from pdfe.conditional.estimator import MOST_ROUNDS, ConditionalDensity
from pdfe.conditional.kernels import Strips
from pdfe.conditional.pooling import DEGREES, TRAITS, Pooling
from pdfe.conditional.predictor import Predictor
from pdfe.storage.classifier import CLASSIFIER
from pdfe.storage.guard import TRAINED_RANGE
from pdfe.storage.schema import DictOf, Estimator, Fields, ListOf, Maybe, Record, Row
from pdfe.storage.strips import CURVE
from pdfe.storage.values import Array, Integer, Label, Number, Text, require, require_shapes
from pdfe.storage.variables import CUTS, VARIABLES

_VECTOR, _MATRIX = Array(np.float64, 1), Array(np.float64, 2)
_FARTHEST = 1e6  # in scaled coordinates; the kernels square them in single precision


def _check_strips(strips: Strips) -> None:
    size, count = strips.centres.shape
    require_shapes(shares=(strips.shares, (count,)), covariances=(strips.covariances, (size, size, count)))
    require(count and (strips.shares > 0).all(), "the shares of the strips must be positive")
    require(math.isclose(strips.shares.sum(), 1), "the shares of the strips must sum to one")
    require(np.abs(strips.centres).max() < _FARTHEST, "a strip lies too far out")
    variances = np.linalg.eigvalsh(strips.covariances.T, "U")
    require(variances.min() > 1e-9 and variances.max() < _FARTHEST, "a strip's covariance is impossible")


def _check_axis(axis: Axis) -> None:
    require(axis.spread > 0 and axis.low < axis.high, "the axis is empty")
    require(axis.step > 0 and (np.diff(axis.nodes) > 0).all(), "the nodes must ascend")


def _check_ensemble(ensemble: Ensemble) -> None:
    pooling, levels = ensemble.pooling, ensemble.levels
    require({len(covers) for covers in ensemble.rounds} == {len(pooling.shares)}, "a round lacks a family")
    require(pooling.shares.min() >= 0 and math.isclose(pooling.shares.sum(), 1), "the shares must sum to one")
    require_shapes(powers=(pooling.powers, (2, TRAITS)), marginal=(pooling.marginal, (ensemble.axis.count,)))
    require_shapes(
        trends=(pooling.trends, (DEGREES, TRAITS)), texture=(pooling.texture, pooling.marginal.shape)
    )
    require((pooling.texture > 0).all(), "the texture must be positive")
    require(len(pooling.correction) > 1 and (pooling.correction > 0).all(), "the correction must be positive")
    require((pooling.marginal >= 0).all() and pooling.marginal.any(), "the marginal is no density")
    require(len(levels) > 1 and (np.diff(levels) >= 0).all(), "the levels must ascend")


def _check_variables(model: Predictor) -> None:
    fitting = model.variables_ is None or len(model.variables_.columns) == model.n_features_in_
    require(fitting, "the variables are not those fitted")


def _check_density(model: ConditionalDensity) -> None:
    width, inputs = model.n_features_in_, model.inputs_
    vectors = {name: getattr(inputs, name) for name in ("centres", "spreads", "knees", "faintest")}
    require_shapes(
        **{name: (each, (width,)) for name, each in (vectors | {"low": model.trained_.low}).items()}
    )
    bins = (width, max(inputs.noise_marks.shape[1], 1))
    require_shapes(noise_marks=(inputs.noise_marks, bins), usual_noise=(inputs.usual_noise, bins))
    require((inputs.spreads > 0).all() and (inputs.knees > -np.inf).all(), "an input's scale is impossible")
    sizes = {len(cover.strips.centres) for covers in model.ensemble_.rounds for cover in covers}
    require(sizes == {width + 1}, "a cover has other columns")
    _check_variables(model)


def _check_classes(model: ConditionalByClass) -> None:
    require(list(model.conditionals_) == model.classes_.tolist(), "each class needs one density")
    widths = {each.n_features_in_ for each in (model.classifier_, *model.conditionals_.values())}
    require(widths == {model.n_features_in_}, "a density has other columns")
    _check_variables(model)


_STRIPS = Record(
    Strips, {"shares": _VECTOR, "centres": _MATRIX, "covariances": Array(np.float64, 3)}, _check_strips
)
_AXIS = Record(
    Axis,
    {
        "centre": Number(),
        "spread": Number(0),
        "low": Number(),
        "high": Number(),
        "count": Integer(FEWEST_NODES, MOST_NODES),
    },
    _check_axis,
)
_POOLING = Record(
    Pooling,
    {
        "shares": _VECTOR,
        "powers": _MATRIX,
        "texture": _VECTOR,
        "correction": _VECTOR,
        "trends": _MATRIX,
        "marginal": _VECTOR,
    },
)
_ENSEMBLE = Record(
    Ensemble,
    {
        "rounds": ListOf(ListOf(Record(Cover, {"strips": _STRIPS, "curve": CURVE}), least=1), least=1),
        "axis": _AXIS,
        "pooling": _POOLING,
        "levels": _VECTOR,
    },
    _check_ensemble,
)
_INPUTS = Record(
    Inputs,
    {
        "centres": _VECTOR,
        "spreads": _VECTOR,
        "knees": Array(np.float64, 1, finite=False),
        "faintest": _VECTOR,
        "noise_marks": _MATRIX,
        "usual_noise": Array(np.float64, 2, finite=False),
    },
)
_LIMIT = Maybe(Number(finite=False))
_TRAINING: Fields = {
    "predicted": Text(),
    "variables": Maybe(VARIABLES),
    "n_rows": Integer(1),
    "left_out": DictOf(Text(), Integer()),
}

CONDITIONAL_DENSITY = Estimator(
    "conditional density",
    ConditionalDensity,
    settings={
        "variables": Maybe(VARIABLES),
        "limits": Maybe(Row(_LIMIT, _LIMIT)),
        "rounds": Integer(1, MOST_ROUNDS),
        "cuts": Maybe(CUTS),
        "random_state": Maybe(Integer(0, math.inf)),
    },
    fitted={**_TRAINING, "inputs": _INPUTS, "trained": TRAINED_RANGE, "ensemble": _ENSEMBLE},
    check=_check_density,
)
CONDITIONAL_BY_CLASS = Estimator(
    "conditional density by class",
    ConditionalByClass,
    settings={"classifier": Maybe(CLASSIFIER.unfitted), "conditional": Maybe(CONDITIONAL_DENSITY.unfitted)},
    fitted={**_TRAINING, "classifier": CLASSIFIER, "conditionals": DictOf(Label(), CONDITIONAL_DENSITY)},
    check=_check_classes,
)
