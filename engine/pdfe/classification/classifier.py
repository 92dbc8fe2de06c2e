"""The paper's classifier: one density per class, and a threshold on their ratio."""

from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from pdfe.classification.brightness import Brightness, find_band, usual_band
from pdfe.classification.fitting import Trial, fit_classes
from pdfe.classification.guard import Verdicts
from pdfe.classification.labelled import Labelled
from pdfe.classification.labels import find_target, pool
from pdfe.classification.priors import MagnitudePrior, Prior, by_magnitude, require_prior
from pdfe.classification.purity import Expected, HeldOut
from pdfe.classification.reweighting import Reweighting, ScoreCounts
from pdfe.classification.roc import trace_roc, youden_threshold
from pdfe.classification.rows import Rows
from pdfe.core.base import Density, Estimator
from pdfe.core.validation import Floats, Ints, Table, as_matrix
from pdfe.deconvolution.pairing import follow_columns
from pdfe.density.adaptive import AdaptiveProduct
from pdfe.errors import InputError
from pdfe.incomplete.density import least_rows, require_no_infinities
from pdfe.photometry.cuts import Cuts
from pdfe.photometry.matching import variables_for
from pdfe.photometry.variables import Variables


class DensityClassifier(ClassifierMixin, Estimator):
    """Select a target class where its density is high against the others' (Farmer et al. 2023, eq. 16 to 18).

    Columns that are named like bands are read as magnitudes. A row fainter or brighter than the training rows
    is then scored by its colours at the nearest trained brightness. A row that no class explains is never
    selected. An object that is in several rows counts once.

    A row needs only one measured band. A band that was not observed (NaN) is integrated out, and one that was
    not detected (99 in a table, or `NOT_DETECTED`) counts as evidence.

    Parameters
    ----------
    density : estimator, optional
        What is fitted to each class; `AdaptiveProduct()` by default.
    target : optional
        The class to select. With two classes it may be left out, and is then the second (True, or 1).
    prior : float or MagnitudePrior, optional
        The target's share of the objects to be scored, for probabilities; by default its share of `y`.
        A prior by magnitude also changes the ratio, since it changes how each class is spread.
    variables : Variables, optional
        With it, X is any table that has its columns.
    refit : bool
        The threshold comes from densities that did not see at least a third of the rows. True fits them
        again on all rows afterwards; False keeps them, which is quicker.
    random_state : int
        Picks the rows that are held out.
    cuts : dict, optional
        The ranges that the rows were cut to, as for `select_rows`. `score_catalogue` and `pdfe score` give no
        score outside them.

    Attributes
    ----------
    classes_, target_
        The sorted labels of `y`, and the one that is selected.
    densities_, shares_, members_ : dict
        By name, the target first: each density, its share of the rows, and the classes that it stands for.
        Only classes too rare for a density of their own share one. The densities are of complete rows.
    class_densities_ : ClassDensities
        What scores the rows: those densities, and what they have for gaps or have borrowed (`gaps_`).
    threshold_ : float
        The ratio with the highest J on the held-out rows; 0.5 if there were too few to spare.
    held_out_auc_, held_out_j_ : float
        The AUC and that J on those rows, or NaN.
    purity_ : float or None
        The purity for which the threshold was set, if it was.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.choice(["GALAXY", "QSO", "STAR"], 900)
    >>> X = rng.normal(size=(900, 2)) + 5 * (y == "QSO")[:, None]
    >>> DensityClassifier(target="QSO").fit(X, y).predict([[5, 5]]).tolist()
    ['QSO']
    """

    def __init__(
        self,
        density: Density | None = None,
        target: Any = None,
        prior: Prior = None,
        variables: Variables | None = None,
        refit: bool = True,
        random_state: int = 0,
        cuts: Cuts | None = None,
    ) -> None:
        self.density = density
        self.target = target
        self.prior = prior
        self.variables = variables
        self.refit = refit
        self.random_state = random_state
        self.cuts = cuts

    def fit(self, X: Table, y: Any, errors: Table | None = None, sample_weight: Table | None = None) -> Self:
        """Fit a density to each class, and choose the threshold.

        Parameters
        ----------
        X : table or array of shape (n, d)
        y : array-like of shape (n,)
            The class of each row.
        errors : array-like of shape (n, d) or (n, d, d), optional
            Standard deviations or covariances, for a density that takes them, such as EDR.
        sample_weight : array-like of shape (n,), optional
            How much each row counts.

        Returns
        -------
        self
        """
        return self.fit_labelled(Labelled.of(self.read(X, errors), y, sample_weight))

    def log_ratio(self, X: Table, errors: Table | None = None) -> Floats:
        """The log of the target's density over the other classes'. Rank by this: `ratio` rounds to 1.

        Parameters
        ----------
        X, errors : as for `fit`

        Returns
        -------
        ndarray of shape (n,)
            At most -1 in a row for which `score_catalogue` gives a reason.
        """
        return self.assess(X, errors).log_ratio

    def ratio(self, X: Table, errors: Table | None = None) -> Floats:
        """The target's density over the sum of it and the others' (eq. 16).

        Parameters
        ----------
        X, errors : as for `fit`

        Returns
        -------
        ndarray of shape (n,)
        """
        return expit(self.log_ratio(X, errors))

    def predict(self, X: Table, errors: Table | None = None) -> NDArray[Any]:
        """The target where the ratio reaches `threshold_` (eq. 17), and elsewhere the likeliest other class.

        Parameters
        ----------
        X, errors : as for `fit`

        Returns
        -------
        ndarray of shape (n,)
            Labels like `y`.
        """
        verdicts = self.assess(X, errors)
        return self.classes_[predicted_codes(self, verdicts, log_joint(self, verdicts))]

    def predict_proba(self, X: Table, errors: Table | None = None) -> Floats:
        """The probability of each of `classes_`, at the prior.

        Parameters
        ----------
        X, errors : as for `fit`

        Returns
        -------
        ndarray of shape (n, classes)
        """
        verdicts = self.assess(X, errors)
        return softmax(log_joint(self, verdicts), axis=1)

    def probability(self, log_ratio: Floats) -> Floats:
        """The target's probability at the prior.

        Parameters
        ----------
        log_ratio : ndarray
            The result of `log_ratio`.

        Returns
        -------
        ndarray of the same shape
        """
        return expit(log_ratio + logit(self.prior_))

    def typicality(self, X: Table, errors: Table | None = None) -> Floats:
        """The share of held-out training rows that are less probable than each row, under all classes.

        Parameters
        ----------
        X, errors : as for `fit`

        Returns
        -------
        ndarray of shape (n,)
            Uniform from 0 to 1 on rows like the training's, and near 0 on rare objects and artefacts.
        """
        return self.assess(X, errors).typicality

    def assess(self, X: Table, errors: Table | None = None) -> Verdicts:
        """All that the classifier makes of each row, for the cost of one of the methods above.

        Parameters
        ----------
        X, errors : as for `fit`

        Returns
        -------
        Verdicts
            With `log_ratio`, `typicality`, `extrapolated`, `refused`, and the `refusals` by reason.
        """
        return assess_rows(self, self.read_fitted(X, errors))

    def expected(self) -> Expected | None:
        """What a list of this classifier's candidates will be like, at its threshold and prior.

        Returns
        -------
        Expected or None
            The `purity`, its range from `low` to `high`, and the `completeness`, from held-out rows. It
            prints as a sentence. None if no rows were held out.
        """
        check_is_fitted(self)
        held_out = self._held_out()
        return held_out.expected(self.threshold_, self.prior_) if held_out else None

    def with_prior(self, prior: Prior, purity: float | None = None) -> Self:
        """A copy for objects among which the classes have other shares. Nothing is fitted again.

        Parameters
        ----------
        prior : float, MagnitudePrior or None
            As for the class.
        purity : float, optional
            Set the threshold for this purity at the new prior. By default a classifier that was made for a
            purity keeps that, and any other keeps its threshold.

        Returns
        -------
        DensityClassifier

        Raises
        ------
        InputError
            If the held-out rows cannot promise the purity. The message gives the highest that they can.
        """
        check_is_fitted(self)
        other, purity = self.deciding_at(self.threshold_, prior), self.purity_ if purity is None else purity
        if purity is not None:
            if (held_out := other._held_out()) is None:
                raise InputError(
                    "The model has no record of its purity under this prior. Fit it with the prior."
                )
            other.threshold_, other.purity_ = held_out.promising(purity, other.prior_), purity
        return other

    def deciding_at(self, threshold: float, prior: Prior) -> Self:
        """A copy with another threshold and prior. It shares the densities, so nothing is fitted again.

        Parameters
        ----------
        threshold : float
        prior : float, MagnitudePrior or None

        Returns
        -------
        DensityClassifier
        """
        require_prior(prior)
        other = copy(self)
        other.threshold_, other.prior, other.purity_ = threshold, prior, None
        reweighting_of(other)  # refuses a prior by a band or a class that the model lacks
        return other

    @property
    def prior_(self) -> float:
        """The target's share of all objects, under the prior in force."""
        if isinstance(self.prior, MagnitudePrior):
            return Reweighting(self.prior, brightness_of(self, self.prior.band)).share
        return self.shares_[self.target_] if self.prior is None else self.prior

    def read(self, X: Table, errors: Table | None = None) -> Rows:
        """Check rows that are to be fitted. With `fit_labelled`, this lets callers split them first.

        Parameters
        ----------
        X, errors : as for `fit`

        Returns
        -------
        Rows
        """
        variables = self.variables
        if variables is None and (names := as_matrix(X)[1]):
            variables = replace(Variables.describe(X, names), errors=None)
        return self._read(X, errors, variables)

    def read_fitted(self, X: Table, errors: Table | None = None) -> Rows:
        """Check rows that are to be scored, and convert them to the magnitudes that were fitted.

        Parameters
        ----------
        X, errors : as for `fit`

        Returns
        -------
        Rows
        """
        check_is_fitted(self)
        if self.variables_ is None:
            self._points(X, finite=False)  # for scikit-learn's message about the number of columns
            return self._read(X, errors, None)
        needs_errors = errors is None and has_fit_parameter(self._density(), "errors")
        wanted = self.variables_ if needs_errors else replace(self.variables_, errors=None)
        return replace(self._read(X, errors, variables_for(wanted, X)), variables=self.variables_)

    def fit_labelled(self, labelled: Labelled) -> Self:
        """`fit`, on rows that have been checked.

        Parameters
        ----------
        labelled : Labelled

        Returns
        -------
        self
        """
        require_prior(self.prior)
        if not labelled.rows.columns:
            shape = labelled.rows.magnitudes.shape
            raise InputError(f"There are 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
        if (empty := labelled.rows.are_empty).any():
            if len(lost := np.setdiff1d(labelled.codes, labelled.codes[~empty])):
                name = labelled.classes.tolist()[lost[0]]
                if len(np.unique(labelled.codes[~empty])) < 2 or str(name) == str(self.target):
                    raise InputError(f"No row of class {name!r} has a measured value.")
            labelled = labelled[np.flatnonzero(~empty)]
        labelled = labelled.only_present_classes()
        rows, classes, codes = labelled.rows, labelled.classes, labelled.codes
        target, counts = find_target(classes, self.target), np.bincount(codes)
        groups = pool(classes, counts, target, least_rows(len(rows.columns)))
        fitted, guard, trial = fit_classes(labelled, groups, self._density(), self.refit, self.random_state)
        self.classes_, self.class_counts_, self.target_ = classes, counts, classes.tolist()[target]
        self.members_ = {name: classes[members].tolist() for name, members in groups.items()}
        self.class_densities_, self.shares_, self.guard_ = fitted, fitted.shares, guard
        self.densities_ = {name: each.density_ for name, each in fitted.densities.items()}
        self.gaps_ = {name: each.gaps_ for name, each in fitted.densities.items() if each.gaps_}
        self.variables_ = rows.variables
        self._remember_columns(rows.names, len(rows.columns))
        self._learn_from(trial)
        return self

    def _facts(self) -> dict[str, str]:
        counts = zip(self.classes_.tolist(), self.class_counts_, strict=True)
        facts = {
            "rows": ", ".join(f"{count:,} {name}" for name, count in counts),
            "selects": f"{self.target_}, where the ratio reaches {self.threshold_:.3f}",
        }
        if expected := self.expected():
            facts |= {"held-out AUC": f"{self.held_out_auc_:.3f}", "candidates": str(expected)}
        return super()._facts() | facts

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.target is not None
        tags.input_tags.allow_nan = True
        return tags

    def _density(self) -> Density:
        return AdaptiveProduct() if self.density is None else self.density

    def _read(self, X: Table, errors: Table | None, variables: Variables | None) -> Rows:
        takes_errors = has_fit_parameter(self._density(), "errors")
        if errors is not None and not takes_errors:
            raise InputError(f"{type(self._density()).__name__} cannot use errors. Pass density=EDR().")
        magnitudes = as_matrix(X)[0] if variables is None else variables.magnitudes(X)
        if errors is not None:
            paired: Any = follow_columns(errors, X, variables.names if variables else None)
            errors = np.asarray(paired, np.float64) if np.ndim(paired) == 3 else as_matrix(paired)[0]
            if errors.shape[:2] != magnitudes.shape:
                raise InputError(
                    f"The errors have shape {errors.shape}, but the values have {magnitudes.shape}."
                )
        elif takes_errors and variables is not None and variables.errors is not None:
            errors = variables.uncertainties(X)
        require_no_infinities(magnitudes, variables.columns if variables else None)
        return Rows(magnitudes, variables, errors)

    def _learn_from(self, trial: Trial | None) -> None:
        self.threshold_, self.held_out_auc_, self.held_out_j_ = 0.5, np.nan, np.nan
        self.purity_: float | None = None
        self.held_out_: HeldOut | None = None
        self.held_out_prior_: MagnitudePrior | None = None  # the prior under which `held_out_` was traced
        self.score_counts_: ScoreCounts | None = None
        reweighting = reweighting_of(self)
        if trial is not None:
            is_target, weights = trial.groups == 0, trial.rows.weights
            roc = trace_roc(is_target, trial.verdicts.log_ratio, weights)
            self.threshold_, self.held_out_ = youden_threshold(roc), HeldOut.of(roc, is_target, weights)
            self.held_out_auc_, self.held_out_j_ = roc.auc, float(roc.j.max())
            band = (
                reweighting.brightness.band if reweighting else usual_band(self.guard_, trial.rows.magnitudes)
            )
            self.score_counts_ = ScoreCounts.of(brightness_of(self, band), trial)

    def _held_out(self) -> HeldOut | None:
        """What the held-out rows promise under the present prior."""
        if by_magnitude(self.prior) == self.held_out_prior_:
            return self.held_out_
        counts = self.score_counts_
        return counts.held_out(self.class_densities_, reweighting_of(self)) if counts else None


def assess_rows(classifier: DensityClassifier, rows: Rows) -> Verdicts:
    verdicts, reweighting = (
        classifier.guard_.assess(classifier.class_densities_, rows),
        reweighting_of(classifier),
    )
    return reweighting.verdicts(rows.magnitudes, verdicts) if reweighting else verdicts


def brightness_of(classifier: DensityClassifier, band: Any = None) -> Brightness:
    """The classifier's measure of brightness in a band; by default that of its held-out rows."""
    check_is_fitted(classifier)
    densities, guard, counts = classifier.class_densities_, classifier.guard_, classifier.score_counts_
    if band is None:
        band = counts.band if counts else usual_band(guard)
    place = find_band(band, classifier.variables_, classifier.n_features_in_)
    return densities.by_band.setdefault(place, Brightness(densities, guard, place))


def reweighting_of(classifier: DensityClassifier) -> Reweighting | None:
    prior = by_magnitude(classifier.prior)
    return Reweighting(prior, brightness_of(classifier, prior.band)) if prior else None


def log_joint(classifier: DensityClassifier, verdicts: Verdicts) -> Floats:
    """log(prior × density) for each of the classifier's classes, shape (n, classes)."""
    group = {member: row for row, members in enumerate(classifier.members_.values()) for member in members}
    groups, counts = (
        np.array([group[name] for name in classifier.classes_.tolist()]),
        classifier.class_counts_,
    )
    shares = np.array([*classifier.shares_.values()])[groups] * counts / np.bincount(groups, counts)[groups]
    others = (1 - classifier.prior_) * shares / shares[groups > 0].sum()
    return verdicts.logs[groups].T + np.log(np.where(groups > 0, others, classifier.prior_))


def predicted_codes(classifier: DensityClassifier, verdicts: Verdicts, joint: Floats) -> Ints:
    """Each row's predicted class, as its position among the classifier's classes, from `log_joint`."""
    joint = joint.copy(order="K")
    selected = (expit(verdicts.log_ratio) >= classifier.threshold_) & ~verdicts.refused
    joint[:, classifier.classes_ == classifier.target_] = np.where(selected, np.inf, -np.inf)[:, None]
    return joint.argmax(axis=1)
