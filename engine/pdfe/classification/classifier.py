"""The paper's classifier: one density per class, and a threshold on their ratio."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

import pdfe
from pdfe.classification.labels import encode, find_target, pool, split
from pdfe.classification.observations import Observations
from pdfe.classification.roc import trace_roc, youden_threshold
from pdfe.core.base import Density, Estimator
from pdfe.core.validation import Floats, Ints, Table, as_matrix, require_finite
from pdfe.deconvolution.pairing import follow_columns
from pdfe.errors import InputError

if TYPE_CHECKING:
    from pdfe.photometry.cuts import Cuts
    from pdfe.photometry.variables import Variables

HELD_OUT_SHARE = 1 / 3
_LOWEST_LOG = -1e300  # stands for log 0, and survives subtraction


class DensityClassifier(ClassifierMixin, Estimator):
    """Select a target class where its density is high against the others' (Farmer et al. 2023, eq. 16 to 18).

    Parameters
    ----------
    density : the estimator that is fitted to each class; `AdaptiveProduct()` by default.
    target : the class to select. With two classes it may be left out, and is then the second (True, or 1).
    prior : the target's share of the objects to be scored, for probabilities; by default its share of `y`.
    variables : a `Variables`. With it, X is any DataFrame that has its columns.
    refit : the threshold comes from densities that did not see at least a third of the rows. True fits them
        again on all rows afterwards; False keeps them, which is quicker.
    random_state : picks the rows that are held out.
    cuts : the ranges that the rows were cut to, as for `select_rows`. The densities know nothing beyond them,
        so `score_catalogue` and `pdfe score` give no score there.

    Attributes
    ----------
    classes_, target_ : the sorted labels of `y`, and the one that is selected.
    densities_, shares_, members_ : by name, the target first, each density, its share of the rows, and the
        classes that it stands for. Only classes too rare for a density of their own share one.
    threshold_ : the ratio with the highest J on the held-out rows; 0.5 if there were too few to spare.
    held_out_auc_, held_out_j_ : the AUC and that J on those rows, or NaN.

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
        variables: "Variables | None" = None,
        refit: bool = True,
        random_state: int = 0,
        cuts: "Cuts | None" = None,
    ) -> None:
        self.density = density
        self.target = target
        self.prior = prior
        self.variables = variables
        self.refit = refit
        self.random_state = random_state
        self.cuts = cuts

    def fit(self, X: Table, y: Any, errors: Table | None = None) -> Self:
        """Fit to X, shape (n, d), and its labels. `errors` go to a density that takes them, such as EDR."""
        return self.fit_observations(self.observations(X, errors), y)

    def fit_observations(
        self, data: Observations, y: Any, fit_rows: Callable[[Ints], Density] | None = None
    ) -> Self:
        """`fit` on checked rows. `fit_rows(row positions)` may make each density, reusing earlier work."""
        fit_rows = fit_rows or (lambda rows: data[rows].fit(self._density()))
        require_prior(self.prior)
        classes, codes = encode(y, len(data.values))
        target, counts = find_target(classes, self.target), np.bincount(codes)
        least_rows = 20 + 10 * data.values.shape[1]
        groups = pool(classes, counts, target, least_rows)
        shares = {name: float(counts[members].sum() / len(codes)) for name, members in groups.items()}

        def fit_classes(rows: Ints) -> dict[Any, Density]:
            densities = {}
            for name, members in groups.items():
                try:
                    densities[name] = fit_rows(rows[np.isin(codes[rows], members)])
                except InputError as error:
                    raise InputError(f"In class {name!r}: {error}") from None
            return densities

        densities, roc = None, None
        smallest = min(counts[members].sum() for members in groups.values())
        if smallest >= least_rows:
            seen, unseen = self._hold_out(codes, smallest)
            densities = fit_classes(seen)
            roc = trace_roc(codes[unseen] == target, mix_log_ratio(_logs(densities, data[unseen]), shares))
        self.densities_ = fit_classes(np.arange(len(codes))) if self.refit or not densities else densities
        self.threshold_ = youden_threshold(roc) if roc else 0.5
        self.held_out_auc_, self.held_out_j_ = (roc.auc, float(roc.j.max())) if roc else (np.nan, np.nan)
        self.classes_, self.class_counts_, self.target_ = classes, counts, classes.tolist()[target]
        self.shares_ = shares
        self.members_ = {name: classes[members].tolist() for name, members in groups.items()}
        self._remember_columns(data.names, data.values.shape[1])
        return self

    def log_ratio(self, X: Table, errors: Table | None = None) -> Floats:
        """The log of the target's density over the other classes'. Rank by this: `ratio` rounds to 1."""
        return mix_log_ratio(self._logs(X, errors), self.shares_)

    def log_ratio_of(self, data: Observations) -> Floats:
        """`log_ratio` on checked rows."""
        return mix_log_ratio(_logs(self.densities_, data), self.shares_)

    def ratio(self, X: Table, errors: Table | None = None) -> Floats:
        """The target's density over the sum of it and the others' (eq. 16), shape (n,)."""
        return expit(self.log_ratio(X, errors))

    def probability(self, log_ratio: Floats) -> Floats:
        """The target's probability at the prior, from `log_ratio(X)`."""
        return expit(log_ratio + logit(self._prior()))

    def predict(self, X: Table, errors: Table | None = None) -> NDArray[Any]:
        """Labels like `y`: the target where ratio >= `threshold_` (eq. 17), else the likeliest other."""
        return self.classify(X, errors)[1]

    def classify(self, X: Table, errors: Table | None = None) -> tuple[Floats, NDArray[Any]]:
        """`log_ratio` and `predict`, for the cost of one."""
        logs = self._logs(X, errors)
        log_ratio, joint = mix_log_ratio(logs, self.shares_), self._log_joint(logs)
        selected = expit(log_ratio) >= self.threshold_
        joint[:, self.classes_ == self.target_] = np.where(selected, np.inf, -np.inf)[:, None]
        return log_ratio, self.classes_[joint.argmax(axis=1)]

    def predict_proba(self, X: Table, errors: Table | None = None) -> Floats:
        """The probability of each of `classes_` at the prior, shape (n, classes)."""
        return softmax(self._log_joint(self._logs(X, errors)), axis=1)

    def observations(self, X: Table, errors: Table | None = None, fitted: bool = False) -> Observations:
        """X and its errors as the densities get them: through `variables`, and in the `fitted` order."""
        takes_errors = has_fit_parameter(self._density(), "errors")
        if errors is not None and not takes_errors:
            raise InputError(f"{type(self._density()).__name__} cannot use errors. Pass density=EDR().")
        if self.variables is not None:
            if errors is None and takes_errors and self.variables.errors is not None:
                errors = self.variables.uncertainties(X)
            X = self.variables.values(X)
        if fitted:
            values = self._points(X, finite=False)
            names = list(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None
        else:
            values, names = as_matrix(X)
        errors = follow_columns(errors, X, names)
        if errors is None:
            require_finite(values, names)
            return Observations(values, names)
        spreads = np.asarray(errors, np.float64) if np.ndim(errors) == 3 else as_matrix(errors)[0]
        if spreads.shape[:2] != values.shape:
            raise InputError(f"The errors have shape {spreads.shape}, but the values have {values.shape}.")
        return Observations(values, names, spreads)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.target is not None
        return tags

    def _density(self) -> Density:
        return pdfe.AdaptiveProduct() if self.density is None else self.density

    def _prior(self) -> float:
        return self.shares_[self.target_] if self.prior is None else self.prior

    def _hold_out(self, codes: Ints, smallest_class: int) -> tuple[Ints, Ints]:
        """The rows for the densities that set the threshold, and the rows that it is set on."""
        # Densities that are only a pilot need not see much of a large catalogue, unless a class is rare.
        share = max(90 / np.sqrt(len(codes)), 2000 / smallest_class) if self.refit else 1
        seen, unseen = split(codes, max(HELD_OUT_SHARE, 1 - share), self.random_state)
        if len(unseen) > len(seen):
            unseen = unseen[split(codes[unseen], len(seen) / len(unseen), self.random_state)[1]]
        return seen, unseen

    def _logs(self, X: Table, errors: Table | None) -> Floats:
        check_is_fitted(self)
        return _logs(self.densities_, self.observations(X, errors, fitted=True))

    def _log_joint(self, logs: Floats) -> Floats:
        """log(prior × density) for each of `classes_`, shape (n, classes)."""
        group = {member: row for row, members in enumerate(self.members_.values()) for member in members}
        is_target = self.classes_ == self.target_
        among_others = self.class_counts_ / self.class_counts_[~is_target].sum()
        priors = np.where(is_target, self._prior(), (1 - self._prior()) * among_others)
        return logs[[group[name] for name in self.classes_.tolist()]].T + np.log(priors)


def require_prior(prior: float | None) -> None:
    if prior is not None and not 0 < prior < 1:
        raise InputError(f"The prior is the target's share of all objects, between 0 and 1, not {prior}.")


def _logs(densities: dict[Any, Density], data: Observations) -> Floats:
    return np.maximum([data.logpdf(density) for density in densities.values()], _LOWEST_LOG)


def mix_log_ratio(logs: Floats, shares: dict[Any, float]) -> Floats:
    """logs: (densities, n), the target first. The others are mixed by their shares."""
    others = np.array([*shares.values()][1:])
    return logs[0] - np.logaddexp.reduce(logs[1:] + np.log(others / others.sum())[:, None])
