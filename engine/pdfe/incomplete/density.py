"""The density of one class over rows with gaps."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import has_fit_parameter

from pdfe.core.base import Density
from pdfe.core.missing import is_undetected
from pdfe.core.validation import Floats, Table, as_matrix, column_labels, require_shape
from pdfe.core.weights import as_weights, effective_rows
from pdfe.density.adaptive import AdaptiveProduct
from pdfe.errors import InputError
from pdfe.incomplete.learning import LEAST_DROPOUT, Sample, adapt, place_kernels
from pdfe.incomplete.mixture import StudentMixture
from pdfe.incomplete.patterns import NOT_ALL_OBSERVED, as_cells, dropout_patterns
from pdfe.work import quietly

_COMMON_ROWS, _COMMON_SHARE = 200, 0.02  # what a pattern of non-detections needs for a chain of its own
_STAND_IN_ROWS = 1000
_DRAWS = 30_000
_MOST_BANDS_REFITTED = 7  # among more, one band matters less, and a chain for each costs too much


class Gaps(NamedTuple):
    """What a fit adds to its density of complete rows. Patterns go by their codes; complete rows have 0."""

    mixture: StudentMixture
    dropouts: dict[int, Density]  # of the measured bands, for each common pattern of non-detections
    trust: dict[int, float]  # the weight of each pattern's own density against the mixture


class IncompleteDensity(Density):
    """A density for every row that has a band, whatever it lacks.

    A band that was not observed (NaN) is integrated out. One that was not detected (`NOT_DETECTED`) is
    evidence: the row gets the share of such rows, times the density of its other bands among them.
    A `StudentMixture` answers for every pattern of gaps. Complete rows, and each common pattern of
    non-detections, also get an estimate from their own rows, which is averaged with it.

    If the fitted rows are all complete, complete rows get just what `density` gives, at the same cost.

    Parameters
    ----------
    density : estimator, optional
        For the complete rows; `AdaptiveProduct()` by default. Any other is not averaged with the mixture.
        One that takes gaps itself, as EDR does, gets all rows, and the mixture adds only the evidence.
    combinations : mapping, optional
        The variables that `density` sees, each as its weight on every column, such as a magnitude and
        colours. The map must keep volumes.

    Attributes
    ----------
    density_ : `density`, fitted.
    gaps_ : the mixture and the densities of common dropouts, or None if the fit needed none.

    Examples
    --------
    >>> from pdfe.core.missing import NOT_DETECTED
    >>> X = np.random.default_rng(0).normal(size=(2000, 1)) + np.random.default_rng(1).normal(size=(2000, 2))
    >>> X[X[:, 0] > 1, 0] = NOT_DETECTED
    >>> faint, bright = IncompleteDensity().fit(X).pdf([[NOT_DETECTED, 1.5], [NOT_DETECTED, -1.5]])
    >>> bool(faint > 3 * bright)
    True
    """

    def __init__(
        self, density: Density | None = None, combinations: Mapping[str, ArrayLike] | None = None
    ) -> None:
        self.density = density
        self.combinations = combinations

    def fit(
        self,
        X: Table,
        y: None = None,
        sample_weight: Table | None = None,
        errors: Table | None = None,
        shared: Sequence[StudentMixture] | None = None,
    ) -> Self:
        """Fit rows with gaps.

        Parameters
        ----------
        X : array-like of shape (n, d)
        y : ignored
        sample_weight : array-like of shape (n,), optional
        errors : array-like, optional
            Those of the variables, for a density that takes them.
        shared : optional
            Kernels to borrow, from `place_kernels`. With them a mixture is fitted even to complete rows.

        Returns
        -------
        self
        """
        values, names = as_matrix(X)
        require_no_infinities(values, names)
        require_shape(values, least_rows=1)
        weights = as_weights(sample_weight, len(values))
        self._remember_columns(names, values.shape[1])
        for cached in ("mixture", "_without"):
            self.__dict__.pop(cached, None)
        self.gaps_: Gaps | None = None
        if shared is not None or needs_mixture(self.density, values[weights > 0]):
            rows = Sample.of(values, weights)
            with quietly():
                self.gaps_ = Gaps(adapt(shared or place_kernels([rows], names), rows), {}, {})
        if self.gaps_ is None or takes_gaps(self.density):
            if not (usable := (weights > 0) & ~np.isnan(values).all(axis=1)).all():
                values, weights = values[usable], weights[usable]
                errors = None if errors is None else np.asarray(errors)[usable]
            self.density_ = _fit(self._wrapped(), self._variables(values), weights, errors)
        else:
            self._fit_patterns(self.gaps_, values[weights > 0], weights[weights > 0])
        return self

    @classmethod
    def around(
        cls, fitted: Density, combinations: Mapping[str, ArrayLike] | None = None, gaps: Gaps | None = None
    ) -> Self:
        """Let a density that is fitted already answer for rows with gaps."""
        model = cls(clone(fitted), combinations)
        model.density_, model.gaps_ = fitted, gaps
        names = None if combinations else getattr(fitted, "feature_names_in_", None)
        model._remember_columns(None if names is None else list(names), fitted.n_features_in_)
        return model

    @property
    def matrix(self) -> Floats:
        """The linear map from the columns to the variables of `density`."""
        if self.combinations is None:
            return np.eye(self.n_features_in_)
        return np.array([*self.combinations.values()], np.float64)

    @cached_property
    def mixture(self) -> StudentMixture:
        """The fit's mixture, or else one fitted on first use to seeded draws, the same in any process."""
        if self.gaps_ is not None:
            return self.gaps_.mixture
        with quietly():
            rows = Sample.of(self._draws(_DRAWS, 0), np.ones(_DRAWS))
            return adapt(place_kernels([rows]), rows)

    def logpdf(self, X: Table, errors: Table | None = None) -> Floats:
        """The log density of each row's measured bands, with the chance of its non-detections.

        Parameters
        ----------
        X : array-like of shape (n, d)
        errors : array-like, optional
            As in `fit`.

        Returns
        -------
        ndarray of shape (n,)
        """
        values = self._points(X, finite=False)
        require_no_infinities(values, getattr(self, "feature_names_in_", None))
        if takes_gaps(self.density):
            extra = {} if errors is None else {"errors": errors}
            logs = self.density_.logpdf(self._variables(values), **extra)
            return logs if self.gaps_ is None else logs + self.mixture.log_detection(values)
        if self.gaps_ is None and not np.isnan(values).any():
            return self.density_.score_samples(self._variables(values))

        patterns, logs = dropout_patterns(values), np.full(len(values), -np.inf)
        trusted = {0: 1.0} if self.gaps_ is None else self.gaps_.trust
        unmixed = np.isin(patterns, [code for code, trust in trusted.items() if trust == 1])
        logs[~unmixed] = self.mixture.log_density(values[~unmixed])
        for code, trust in trusted.items():
            if len(rows := np.flatnonzero(patterns == code)):
                own = self._pattern_logpdf(code, values[rows])
                logs[rows] = own if trust == 1 else _average(own, logs[rows], trust)
        if self.gaps_ is None and 1 < self.n_features_in_ <= _MOST_BANDS_REFITTED:
            self._refine_single_gaps(values, logs)
        return logs

    def sample(
        self, n_samples: int = 1, random_state: int | np.random.Generator | None = 0, complete: bool = False
    ) -> Floats:
        """Draw rows, with non-detections as often as the fitted rows had them.

        Parameters
        ----------
        n_samples : int
        random_state : int or Generator
        complete : bool
            Draw only rows that are detected in every band.

        Returns
        -------
        ndarray of shape (n_samples, d)
        """
        rng = np.random.default_rng(random_state)
        if self.gaps_ is None:
            return self._draws(n_samples, rng)
        mixture, dropouts, trusted = self.gaps_
        draws = mixture.sample(n_samples, rng, complete)
        patterns, luck = dropout_patterns(draws), rng.random(n_samples)
        for code, trust in trusted.items() if isinstance(self.density_, Density) else ():
            if len(rows := np.flatnonzero((patterns == code) & (luck < trust))):
                drawn = dropouts[code].sample(len(rows), rng) if code else self._draws(len(rows), rng)
                draws[np.ix_(rows, ~as_cells(code, self.n_features_in_))] = drawn
        return draws

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _wrapped(self) -> Density:
        return AdaptiveProduct() if self.density is None else self.density

    def _fit_patterns(self, gaps: Gaps, values: Floats, weights: Floats) -> None:
        width, patterns = values.shape[1], dropout_patterns(values)
        # Rows that were observed in every band may be few, or unlike the rest. The mixture sees them all.
        trust = float(weights[patterns != NOT_ALL_OBSERVED].sum() / weights.sum() / 2)
        if (complete := patterns == 0).sum() >= min(least_rows(width), len(values)):
            self.density_ = _fit(self._wrapped(), self._variables(values[complete]), weights[complete])
            gaps.trust[0] = trust if is_default(self.density) else 1.0
        else:  # too few to fit, but plots still ask for a density of complete rows
            draws = gaps.mixture.sample(_STAND_IN_ROWS, np.random.default_rng(0), complete=True)
            self.density_ = clone(self._wrapped()).fit(self._variables(draws))

        codes, places = np.unique(patterns, return_inverse=True)
        for code in codes[np.bincount(places, weights) >= _COMMON_SHARE * weights.sum()].tolist():
            rows, measured = np.flatnonzero(patterns == code), ~as_cells(code, width)
            if code > 0 and measured.any() and effective_rows(weights[rows]) >= _COMMON_ROWS:
                with suppress(InputError), quietly():  # the mixture alone serves rows that have no chain
                    gaps.dropouts[code] = _fit(AdaptiveProduct(), values[rows][:, measured], weights[rows])
                    gaps.trust[code] = trust

    @cached_property
    def _without(self) -> dict[int, Density]:
        return {}

    def _refine_single_gaps(self, values: Floats, logs: Floats) -> None:
        """A mixture of draws is smoothed twice. So rows that lack one band also get a chain of the draws."""
        missing = np.isnan(values)
        missing &= missing.sum(axis=1, keepdims=True) == 1
        for band in np.flatnonzero(missing.any(axis=0)).tolist():
            if band not in self._without:
                with quietly():
                    self._without[band] = AdaptiveProduct().fit(np.delete(self._draws(_DRAWS, 1), band, 1))
            rows = values[missing[:, band]]
            own = self._without[band].logpdf(np.delete(rows, band, 1))
            own[is_undetected(rows[:, band])] += np.log(LEAST_DROPOUT)
            logs[missing[:, band]] = _average(own, logs[missing[:, band]], 0.5)

    def _pattern_logpdf(self, code: int, values: Floats) -> Floats:
        if self.gaps_ is None:
            return self.density_.score_samples(self._variables(values))
        undetected = as_cells(code, self.n_features_in_)
        if code:
            logs = self.gaps_.dropouts[code].logpdf(values[:, ~undetected])
        else:
            logs = self.density_.score_samples(self._variables(values))
        return logs + np.log(self.mixture.share(undetected))

    def _variables(self, values: Floats) -> Table:
        """The rows as `density` sees them. A variable that needs a missing band is NaN."""
        names = getattr(self, "feature_names_in_", None)
        if self.combinations is not None:
            names, matrix = list(self.combinations), self.matrix
            if not np.array_equal(matrix, np.eye(len(matrix))):
                sums = [sum(row[at] * values[:, at] for at in np.flatnonzero(row)) for row in matrix]
                values = np.column_stack(sums)
        return values if names is None else pd.DataFrame(values, columns=list(names), copy=False)

    def _draws(self, count: int, random_state: int | np.random.Generator) -> Floats:
        """Complete rows from `density_`, in the columns' own terms."""
        draws = self.density_.sample(count, random_state).reshape(count, -1)
        return draws if self.combinations is None else draws @ np.linalg.inv(self.matrix).T


def least_rows(width: int) -> int:
    """The fewest rows of `width` variables that are worth a density of their own."""
    return 20 + 10 * width


def is_default(density: Density | None) -> bool:
    """Whether the choice of estimator was left to us."""
    return density is None or (type(density) is AdaptiveProduct and density.order is None)


def takes_gaps(density: Density | None) -> bool:
    """Whether `density` integrates missing values out by itself."""
    if density is None:
        return False
    return get_tags(density).input_tags.allow_nan or has_fit_parameter(density, "errors")


def needs_mixture(density: Density | None, values: Floats) -> bool:
    """Whether a mixture must be fitted to these rows, since draws from `density` could not replace them."""
    if takes_gaps(density):
        return bool(is_undetected(values).any())
    return bool(np.isnan(values).any()) or not isinstance(density, Density | None)


def require_no_infinities(values: Floats, names: Sequence[str] | None) -> None:
    if (infinite := np.isinf(values)).any():
        counts = infinite.sum(axis=0)
        label = column_labels(names, values.shape[1])[int(counts.argmax())]
        raise InputError(f"Column {label!r} is infinite in {counts.max():,} rows. Write NaN for a gap.")


def _fit(density: Density, X: Table, weights: Floats, errors: Table | None = None) -> Density:
    extra: dict[str, Any] = {} if errors is None else {"errors": errors}
    if (weights != weights[:1]).any():
        if not has_fit_parameter(density, "sample_weight"):
            raise InputError(f"{type(density).__name__} cannot use weights.")
        extra["sample_weight"] = weights
    return clone(density).fit(X, **extra)


def _average(first: Floats, second: Floats, share: float) -> Floats:
    """The log of a weighted mean of two densities, from their logs."""
    return np.logaddexp(first + np.log(share), second + np.log1p(-share))
