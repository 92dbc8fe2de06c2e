"""The saved form of EDR."""

import numpy as np

from pdfe.deconvolution.edr import EDR, FORMS
from pdfe.deconvolution.mixture import Mixture
from pdfe.deconvolution.rows import Units
from pdfe.deconvolution.selection import Choice
from pdfe.storage.schema import Estimator, Field, ListOf, Maybe, Record
from pdfe.storage.values import Array, Flag, Integer, Number, Text, require, require_shapes


def _check_mixture(mixture: Mixture) -> None:
    weights, (count, width) = mixture.weights, mixture.means.shape
    require_shapes(weights=(weights, (count,)), covariances=(mixture.covariances, (count, width, width)))
    require((weights >= 0).all() and abs(weights.sum() - 1) < 1e-8, "the weights are not shares of one")
    require((np.einsum("mii->mi", mixture.covariances) > 0).all(), "a kernel has no width")


def _check_edr(model: EDR) -> None:
    width, units = model.n_features_in_, model.units_
    require_shapes(centre=(units.centre, (width,)), spread=(units.spread, (width,)))
    require((units.spread > 0).all(), "a spread is not positive")
    require(all(each.means.shape[1] == width for each in model.iterations_), f"kernels need {width} columns")
    eigenvalues = np.linalg.eigvalsh(model.iterations_[-1].covariances)
    require((eigenvalues[:, 0] > -1e-8 * eigenvalues[:, -1]).all(), "a covariance is not positive definite")


MIXTURE = Record(
    Mixture,
    {"weights": Array(np.float64, 1), "means": Array(np.float64, 2), "covariances": Array(np.float64, 3)},
    check=_check_mixture,
)
UNITS = Record(Units, {"centre": Array(np.float64, 1), "spread": Array(np.float64, 1)})
CHOICE = Record(
    Choice,
    {
        "n_kernels": Integer(1),
        "h": Number(0),
        "steps": Integer(),
        "held_out": Number(finite=False),
        "share": Number(0, 1),
    },
)
DECONVOLUTION = Estimator(
    "deconvolution",
    EDR,
    settings={
        "form": Text(*FORMS),
        "h": Maybe(Number(0)),
        "n_kernels": Maybe(Integer(1)),
        "per_object": Flag(),
    },
    fitted={
        "iterations": ListOf(MIXTURE, least=1),
        "units": UNITS,
        "h": Number(0),
        "n_kernels": Integer(1),
        "choices": ListOf(CHOICE),
        "had_errors": Field(Flag(), optional=True),
    },
    check=_check_edr,
)
