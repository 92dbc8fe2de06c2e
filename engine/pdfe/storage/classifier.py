"""The saved form of the classifier."""

import math

import numpy as np

from pdfe.classification.class_densities import ClassDensities
from pdfe.classification.classifier import DensityClassifier, reweighting_of
from pdfe.classification.guard import Guard
from pdfe.photometry.variables import Variables
from pdfe.storage.densities import DENSITY, UNFITTED_DENSITY
from pdfe.storage.guard import GUARD, HELD_OUT
from pdfe.storage.incomplete import GAPS
from pdfe.storage.priors import MAGNITUDE_PRIOR, PRIOR, SCORE_COUNTS
from pdfe.storage.schema import DictOf, Estimator, Field, ListOf, Maybe
from pdfe.storage.values import Array, Flag, Integer, Label, Labels, Number, require, require_shapes
from pdfe.storage.variables import CUTS, VARIABLES


def _check_classes(model: DensityClassifier) -> None:
    classes, groups = model.classes_.tolist(), list(model.densities_)
    require(len(set(classes)) == len(classes), "a class appears twice")
    require_shapes(class_counts=(model.class_counts_, (len(classes),)))
    require((model.class_counts_ > 0).all(), "a class has no rows")
    require(groups == list(model.shares_) == list(model.members_), "densities, shares and members disagree")
    require(len(groups) > 1 and groups[0] == model.target_, "the target's density must precede the others")
    require(model.members_[model.target_] == [model.target_], "the target must have a density to itself")
    members = [member for group in model.members_.values() for member in group]
    require(len(members) == len(classes) and set(members) == set(classes), "each class needs one density")
    shares = model.shares_.values()
    require(min(shares) > 0 and math.isclose(sum(shares), 1), "the shares must be positive and sum to one")


def _check_columns(model: DensityClassifier) -> None:
    names = list(getattr(model, "feature_names_in_", []))
    for density in model.densities_.values():
        own = list(getattr(density, "feature_names_in_", names))
        require((density.n_features_in_, own) == (model.n_features_in_, names), "a density has other columns")
    for variables in (model.variables, getattr(model, "variables_", None)):
        require(
            not variables or len(variables.names) == model.n_features_in_,
            "the variables are not those fitted",
        )
    if gaps := getattr(model, "gaps_", None):
        require(list(gaps) == list(model.densities_), "either every density has its gaps, or none")
        widths = {len(each.mixture.centre) for each in gaps.values()}
        require(widths == {model.n_features_in_}, "a mixture has other columns")
    if counts := getattr(model, "score_counts_", None):
        fits = counts.band < model.n_features_in_ and len(counts.logs) == len(model.densities_)
        require(fits, "the counts of scores are of another model")
    if guard := getattr(model, "guard_", None):
        require(len(guard.trained.low) == model.n_features_in_, "the guard has other columns")


def _complete(model: DensityClassifier) -> None:
    """Version 1 kept no record of its columns' meaning, its training range or its held-out rows."""
    if not hasattr(model, "variables_"):
        names = getattr(model, "feature_names_in_", None)
        model.variables_ = model.variables or (None if names is None else Variables(list(names)))
    model.gaps_ = getattr(model, "gaps_", {})
    model.class_densities_ = ClassDensities.around(
        model.densities_, model.gaps_, model.shares_, model.variables_
    )
    if not hasattr(model, "guard_"):
        model.guard_ = Guard.from_draws(model.class_densities_, model.variables_)
    for name in ("held_out_", "held_out_prior_", "score_counts_", "purity_"):
        setattr(model, name, getattr(model, name, None))
    reweighting_of(model)  # refuses a prior by a band or a class that the model lacks


def _check(model: DensityClassifier) -> None:
    require(model.prior not in (0, 1), f"the prior is {model.prior}, but must lie between 0 and 1")
    _check_classes(model)
    _check_columns(model)


CLASSIFIER = Estimator(
    "classifier",
    DensityClassifier,
    settings={
        "density": Maybe(UNFITTED_DENSITY),
        "target": Maybe(Label()),
        "prior": Maybe(PRIOR),
        "variables": Maybe(VARIABLES),
        "refit": Flag(),
        "random_state": Maybe(Integer(0, math.inf)),
        "cuts": Field(Maybe(CUTS), optional=True),
    },
    fitted={
        "classes": Labels(),
        "class_counts": Array(np.int64, 1),
        "target": Label(),
        "densities": DictOf(Label(), DENSITY),
        "gaps": Field(DictOf(Label(), GAPS), optional=True),
        "shares": DictOf(Label(), Number(0, 1)),
        "members": DictOf(Label(), ListOf(Label(), least=1)),
        "threshold": Number(0, 1),
        "held_out_auc": Number(finite=False),
        "held_out_j": Number(finite=False),
        "held_out": Field(Maybe(HELD_OUT), optional=True),
        "held_out_prior": Field(Maybe(MAGNITUDE_PRIOR), optional=True),
        "score_counts": Field(Maybe(SCORE_COUNTS), optional=True),
        "purity": Field(Maybe(Number(0, 1)), optional=True),
        "variables": Field(Maybe(VARIABLES), optional=True),
        "guard": Field(GUARD, optional=True),
    },
    check=_check,
    complete=_complete,
)
