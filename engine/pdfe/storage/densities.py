"""The saved form of the density estimators."""

import numpy as np

from pdfe.density.adaptive import AdaptiveProduct
from pdfe.density.chain import ChainDensity
from pdfe.density.kde import SilvermanKDE
from pdfe.density.maxent import MaxEntDensity
from pdfe.density.product_array import MAX_STRIPS, ProductArray
from pdfe.storage.deconvolution import DECONVOLUTION
from pdfe.storage.schema import Estimator, Field, ListOf, Maybe, OneOf
from pdfe.storage.strips import CONDITIONAL, CURVE
from pdfe.storage.values import Array, Integer, Label, Number, require, require_shapes


def _check_chains(model: ChainDensity) -> None:
    width = model.n_features_in_
    require(len(model.marginals_) == width, "each column needs one marginal")
    for chain in model.chains_:
        order = [link.variable for link in chain]
        require(sorted(order) == list(range(width)), "a chain must hold each column once")
        for level, link in enumerate(chain):
            require(set(link.given) == set(order[:level]), "a conditional is not given the columns before it")


def _check_product_array(model: ProductArray) -> None:
    _check_chains(model)
    lines = model.grid_lines_
    complete = len(lines) == model.n_features_in_ and all(len(each) > 2 for each in lines)
    require(complete, "each column needs at least three grid lines")


def _check_kde(model: SilvermanKDE) -> None:
    rows, width = max(len(model.centres_), 1), model.n_features_in_
    require_shapes(centres=(model.centres_, (rows, width)), bandwidths=(model.bandwidths_, (width,)))
    require((model.bandwidths_ > 0).all(), "a bandwidth is not positive")
    if not hasattr(model, "weights_"):  # format 1 had none
        model.weights_ = np.ones(rows)
    require_shapes(weights=(model.weights_, (rows,)))
    require((model.weights_ > 0).all(), "a weight is not positive")


_ORDER = Maybe(ListOf(Label(), tuple))
_CHAINS = {"chains": ListOf(ListOf(CONDITIONAL), least=1), "marginals": ListOf(CURVE)}

MAX_ENT = Estimator(
    "maximum entropy",
    MaxEntDensity,
    settings={},
    fitted={"curve": CURVE, "n_terms": Integer(), "confidence": Number(0, 1)},
    check=lambda model: require(model.n_features_in_ == 1, "a curve has one column"),
)
ADAPTIVE_PRODUCT = Estimator(
    "adaptive product",
    AdaptiveProduct,
    settings={"order": _ORDER, "max_orders": Field(Maybe(Integer(1)), optional=True)},
    fitted=_CHAINS,
    check=_check_chains,
)
PRODUCT_ARRAY = Estimator(
    "product array",
    ProductArray,
    settings={"order": _ORDER, "strips": Maybe(Integer(2, MAX_STRIPS))},
    fitted={**_CHAINS, "grid_lines": ListOf(Array(np.float64, 1))},
    check=_check_product_array,
)
KDE = Estimator(
    "kernel density",
    SilvermanKDE,
    settings={},
    fitted={
        "centres": Array(np.float64, 2),
        "bandwidths": Array(np.float64, 1),
        "weights": Field(Array(np.float64, 1), optional=True),
    },
    check=_check_kde,
)

DENSITIES = (MAX_ENT, ADAPTIVE_PRODUCT, PRODUCT_ARRAY, KDE, DECONVOLUTION)
DENSITY = OneOf(*DENSITIES)
UNFITTED_DENSITY = OneOf(*(density.unfitted for density in DENSITIES))
