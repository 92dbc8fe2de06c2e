"""What a density over rows with gaps says of the complete ones, for maps and contours."""

import numpy as np

from pdfe.core.base import Density
from pdfe.core.validation import Floats, Table, as_matrix
from pdfe.incomplete.density import IncompleteDensity, takes_gaps


class CompleteRows(Density):
    """The density of the variables among the rows of `whole` that are detected in every band.

    `share` is the share of such rows, so `whole` gives them `share` times this density.
    """

    def __init__(self, whole: IncompleteDensity) -> None:
        self.whole, width = whole, whole.n_features_in_
        names = getattr(whole.density_, "feature_names_in_", None)
        self._remember_columns(None if names is None else list(names), width)
        # A density that takes gaps is one of all rows, complete or not.
        self._alone = whole.gaps_ is None or takes_gaps(whole.density)
        self.share = 1.0 if self._alone else whole.mixture.share(np.zeros(width, bool))

    def logpdf(self, X: Table) -> Floats:
        if self._alone:
            return self.whole.density_.score_samples(X)
        return self.whole.logpdf(as_matrix(X)[0] @ np.linalg.inv(self.whole.matrix).T) - np.log(self.share)

    def sample(self, n_samples: int = 1, random_state: int | np.random.Generator | None = 0) -> Floats:
        if self._alone:
            return self.whole.density_.sample(n_samples, random_state)
        return self.whole.sample(n_samples, random_state, complete=True) @ self.whole.matrix.T

    def __sklearn_is_fitted__(self) -> bool:
        return True
