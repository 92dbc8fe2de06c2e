"""The saved form of what a density keeps for rows with gaps."""

import math

import numpy as np

from pdfe.incomplete.density import Gaps
from pdfe.incomplete.mixture import StudentMixture
from pdfe.storage.densities import ADAPTIVE_PRODUCT
from pdfe.storage.schema import DictOf, Record
from pdfe.storage.values import Array, Integer, Number, require, require_shapes


def _check_mixture(mixture: StudentMixture) -> None:
    count, width = max(len(mixture.weights), 1), len(mixture.centre)
    require_shapes(
        spread=(mixture.spread, (width,)),
        weights=(mixture.weights, (count,)),
        means=(mixture.means, (count, width)),
        shapes=(mixture.shapes, (count, width, width)),
        dropouts=(mixture.dropouts, (count, width)),
    )
    require((mixture.spread > 0).all(), "a spread is not positive")
    weighed = (mixture.weights > 0).all() and math.isclose(mixture.weights.sum(), 1)
    require(weighed, "the weights must be positive and sum to one")
    require((np.linalg.eigvalsh(mixture.shapes) > 0).all(), "a kernel's shape is not positive definite")
    require(((mixture.dropouts > 0) & (mixture.dropouts < 1)).all(), "a chance is not between 0 and 1")


def _check_gaps(gaps: Gaps) -> None:
    width = len(gaps.mixture.centre)
    require(gaps.trust.keys() - {0} == gaps.dropouts.keys(), "each pattern needs a density and a trust")
    require(all(gaps.trust.values()), "a trust is zero")
    for code, density in gaps.dropouts.items():
        fits = code < 2**width and density.n_features_in_ == width - code.bit_count()
        require(fits, "a pattern's density has other columns")


STUDENT_MIXTURE = Record(
    StudentMixture,
    {
        "centre": Array(np.float64, 1),
        "spread": Array(np.float64, 1),
        "weights": Array(np.float64, 1),
        "means": Array(np.float64, 2),
        "shapes": Array(np.float64, 3),
        "dropouts": Array(np.float64, 2),
    },
    check=_check_mixture,
)
GAPS = Record(
    Gaps,
    {
        "mixture": STUDENT_MIXTURE,
        "dropouts": DictOf(Integer(), ADAPTIVE_PRODUCT),
        "trust": DictOf(Integer(), Number(0, 1)),
    },
    check=_check_gaps,
)
