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

from pdfe.classification.borrowing import must_borrow, shared_kernels
from pdfe.classification.class_densities import ClassDensities
from pdfe.classification.guard import Guard, Verdicts
from pdfe.classification.labelled import Labelled
from pdfe.classification.labels import find_target, pool
from pdfe.classification.purity import Expected, HeldOut, require_prior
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

HELD_OUT_SHARE = 1 / 3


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
    prior : float, optional
        The target's share of the objects to be scored, for probabilities; by default its share of `y`.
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
        prior: float | None = None,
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
        check_is_fitted(self)
        if self.variables_ is None:
            self._points(X, finite=False)  # for scikit-learn's message about the number of columns
            return assess_rows(self, self._read(X, errors, None))
        needs_errors = errors is None and has_fit_parameter(self._density(), "errors")
        wanted = self.variables_ if needs_errors else replace(self.variables_, errors=None)
        rows = self._read(X, errors, variables_for(wanted, X))
        return assess_rows(self, replace(rows, variables=self.variables_))

    def expected(self) -> Expected | None:
        """What a list of this classifier's candidates will be like, at its threshold and prior.

        Returns
        -------
        Expected or None
            The `purity`, its range from `low` to `high`, and the `completeness`, from held-out rows. It
            prints as a sentence. None if no rows were held out.
        """
        check_is_fitted(self)
        return None if self.held_out_ is None else self.held_out_.expected(self.threshold_, self.prior_)

    def deciding_at(self, threshold: float, prior: float | None) -> Self:
        """A copy with another threshold and prior. It shares the densities, so nothing is fitted again.

        Parameters
        ----------
        threshold : float
        prior : float or None

        Returns
        -------
        DensityClassifier
        """
        require_prior(prior)
        other = copy(self)
        other.threshold_, other.prior = threshold, prior
        return other

    @property
    def prior_(self) -> float:
        """The prior in force."""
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
        if (empty := labelled.rows.are_empty).any():
            labelled = labelled[np.flatnonzero(~empty)]
        labelled = labelled.only_present_classes()
        rows, classes, codes = labelled.rows, labelled.classes, labelled.codes
        target, counts = find_target(classes, self.target), np.bincount(codes)
        groups = pool(classes, counts, target, least_rows(len(rows.columns)))
        totals = np.bincount(codes, rows.weights)
        shares = {name: float(totals[members].sum() / totals.sum()) for name, members in groups.items()}

        def by_class(part: Labelled) -> dict[Any, Rows]:
            return {name: part.rows[np.isin(part.codes, members)] for name, members in groups.items()}

        smallest = min(counts[members].sum() for members in groups.values())
        can_hold_out = smallest >= least_rows(len(rows.columns))
        seen, unseen = self._hold_out(labelled, smallest) if can_hold_out else (labelled, labelled)
        density, all_rows, seen_rows = self._density(), by_class(labelled), by_class(seen)
        shared = shared_kernels([*seen_rows.values()]) if must_borrow(density, [*all_rows.values()]) else None
        fitted, is_target = ClassDensities.fit(density, seen_rows, shares, shared), unseen.codes == target
        guard, verdicts = Guard.unset(rows, codes == target).calibrated(fitted, unseen.rows, is_target)
        if self.refit and can_hold_out:
            fitted = ClassDensities.fit(density, all_rows, shares, shared)
        self.class_densities_ = fitted
        self.densities_ = {name: each.density_ for name, each in fitted.densities.items()}
        self.gaps_ = {name: each.gaps_ for name, each in fitted.densities.items() if each.gaps_}
        self.threshold_, self.held_out_auc_, self.held_out_j_, self.held_out_ = 0.5, np.nan, np.nan, None
        if can_hold_out:
            roc = trace_roc(is_target, verdicts.log_ratio, unseen.rows.weights)
            self.threshold_, self.held_out_ = (
                youden_threshold(roc),
                HeldOut.of(roc, is_target, unseen.rows.weights),
            )
            self.held_out_auc_, self.held_out_j_ = roc.auc, float(roc.j.max())
        self.classes_, self.class_counts_, self.target_ = classes, counts, classes.tolist()[target]
        self.members_ = {name: classes[members].tolist() for name, members in groups.items()}
        self.shares_, self.guard_, self.variables_ = shares, guard, rows.variables
        self._remember_columns(rows.names, len(rows.columns))
        return self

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

    def _hold_out(self, labelled: Labelled, smallest_class: int) -> tuple[Labelled, Labelled]:
        """The rows for the densities that set the threshold, and the rows that it is set on."""
        # Densities that are only a pilot need not see much of a large catalogue, unless a class is rare.
        share = max(90 / np.sqrt(len(labelled)), 2000 / smallest_class) if self.refit else 1
        seen, unseen = labelled.split(max(HELD_OUT_SHARE, 1 - share), self.random_state)
        if len(unseen) > len(seen):
            unseen = unseen.split(len(seen) / len(unseen), self.random_state)[1]
        return seen, unseen


def assess_rows(classifier: DensityClassifier, rows: Rows) -> Verdicts:
    return classifier.guard_.assess(classifier.class_densities_, rows)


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
