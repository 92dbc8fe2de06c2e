"""Class probabilities and a density for each class, in one model."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from pdfe.classification.classifier import DensityClassifier, assess_rows, log_joint
from pdfe.classification.labels import encode
from pdfe.classification.rows import Rows
from pdfe.conditional.estimator import ConditionalDensity, least_rows, name_of, variables_of
from pdfe.conditional.predictions import Predictions
from pdfe.conditional.predictor import Assessment, Predictor
from pdfe.conditional.rows import Examples, read_inputs
from pdfe.core.validation import Floats, Table, quoted
from pdfe.errors import InputError
from pdfe.photometry.cuts import Cuts
from pdfe.work import checkpoint, quietly

IMPROBABLE = 1e-4  # below this probability of a class, its rows' density of all values stands in


class ConditionalByClass(Predictor):
    """The probability of each class, and the density of a column within each.

    `pdf`, `predict` and the other methods of `ConditionalDensity` use the classes' densities, mixed by their
    probabilities.

    Parameters
    ----------
    classifier : DensityClassifier, optional
        Unfitted; it carries the target, the prior, the variables and the cuts.
    conditional : ConditionalDensity, optional
        What is fitted to each class.

    Attributes
    ----------
    classifier_ : DensityClassifier
    classes_ : ndarray
    conditionals_ : dict
        A `ConditionalDensity` for each class. A class with too few known values has that of all rows.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> classes = rng.choice(["GALAXY", "QSO"], 800)
    >>> x = rng.normal(size=800) + 8 * (classes == "QSO")
    >>> redshift = np.where(classes == "QSO", x - 5, 0.5) + 0.1 * rng.normal(size=800)
    >>> model = ConditionalByClass(conditional=ConditionalDensity(rounds=1)).fit(x, redshift, classes)
    >>> model.probability([0.0, 7.0, 9.0], "QSO", above=3).round(1).tolist()
    [0.0, 0.0, 1.0]
    """

    def __init__(
        self, classifier: DensityClassifier | None = None, conditional: ConditionalDensity | None = None
    ) -> None:
        self.classifier = classifier
        self.conditional = conditional

    @property
    def cuts(self) -> Cuts | None:  # type: ignore[override]
        return self.classifier_.cuts

    @property
    def classes_(self) -> np.ndarray:
        return self.classifier_.classes_

    @property
    def span(self) -> tuple[float, float]:
        lows, highs = zip(*(each.span for each in self.conditionals_.values()), strict=True)
        return min(lows), max(highs)

    def fit(
        self,
        X: Table,
        y: Table,
        classes: Any,
        errors: Table | None = None,
        sample_weight: Table | None = None,
    ) -> Self:
        """Fit the classifier, and the density of `y` in each class.

        Parameters
        ----------
        X, y, errors, sample_weight : as for `ConditionalDensity.fit`
            A row whose value is unknown still teaches the classifier.
        classes : array-like of shape (n,)

        Returns
        -------
        self
        """
        labels, codes = encode(classes, len(X))
        classifier = clone(self.classifier or DensityClassifier())
        if classifier.target is None and len(labels) > 2:  # the probabilities do not depend on it
            classifier.set_params(target=labels.tolist()[np.bincount(codes).argmax()])
        with quietly():
            classifier.fit(X, classes, sample_weight=sample_weight)
        return self.fit_beside(classifier, X, y, classes, errors, sample_weight)

    def fit_beside(
        self,
        classifier: DensityClassifier,
        X: Table,
        y: Table,
        classes: Any,
        errors: Table | None = None,
        sample_weight: Table | None = None,
    ) -> Self:
        """`fit`, with a `classifier` that has been fitted to these rows already.

        Parameters
        ----------
        classifier : DensityClassifier
        X, y, classes, errors, sample_weight : as for `fit`

        Returns
        -------
        self
        """
        if classifier.density is not None and has_fit_parameter(classifier.density, "errors"):
            raise InputError(
                "A column cannot be predicted beside EDR. The default estimator uses the errors too."
            )
        template, variables = self.conditional or ConditionalDensity(), classifier.variables_
        if classifier.variables is None:
            variables = variables_of(X, None)
        examples = Examples.of(*read_inputs(X, errors, variables), y, sample_weight, template.limits)
        labels, codes = encode(classes, len(X))
        own = labels[codes[examples.positions]]

        def fit_to(rows: Examples) -> ConditionalDensity:
            with quietly():
                model = clone(template).set_params(variables=variables, cuts=classifier.cuts)
                return model.fit_examples(rows, variables, name_of(y))

        conditionals, of_all = {}, None
        for done, name in enumerate(classifier.classes_.tolist(), 1):
            rows = examples[own == name]
            if len(rows) < least_rows(rows.inputs.shape[1]):
                conditionals[name] = of_all = of_all or fit_to(examples)
            else:
                try:
                    conditionals[name] = fit_to(_with_some_width(rows, examples.values.std()))
                except InputError as error:
                    raise InputError(f"In class {name!r}: {error}") from None
            checkpoint(done / len(classifier.classes_))
        self.classifier_, self.conditionals_, self.variables_ = classifier, conditionals, variables
        self.predicted_, self.n_rows_, self.left_out_ = name_of(y), len(examples), examples.left_out
        self._remember_columns(
            None if variables is None else list(variables.columns), examples.inputs.shape[1]
        )
        return self

    def predict_proba(self, X: Table, errors: Table | None = None) -> Floats:
        """The probability of each of `classes_`, at the classifier's prior.

        Parameters
        ----------
        X, errors : as for `pdf`

        Returns
        -------
        ndarray of shape (n, classes)
        """
        return self.map_blocks(*self.read(X, errors), lambda block, _: block.shares)

    def probability(
        self, X: Table, of: Any, above: float = -np.inf, below: float = np.inf, errors: Table | None = None
    ) -> Floats:
        """The probability that a row is of a class, and that its value lies in a range.

        Parameters
        ----------
        X, errors : as for `pdf`
        of : one of `classes_`
        above, below : float

        Returns
        -------
        ndarray of shape (n,)
        """
        if of not in self.conditionals_:
            raise InputError(
                f"The model has no class {of!r}. Its classes are {quoted(list(self.conditionals_))}."
            )
        index = list(self.conditionals_).index(of)
        return self.map_blocks(*self.read(X, errors), lambda block, _: block.between(above, below, index))

    def assess(self, inputs: Floats, errors: Floats | None) -> Assessment:
        classifier = self.classifier_
        verdicts = assess_rows(classifier, Rows(inputs, classifier.variables_))
        shares = softmax(log_joint(classifier, verdicts), axis=1)
        parts = []
        for model, share in zip(self.conditionals_.values(), shares.T, strict=True):
            part, likely = model.marginal(len(inputs)), share >= IMPROBABLE
            found = model.assess(inputs[likely], None if errors is None else errors[likely])
            part.densities[likely] = found.predictions.densities
            parts.append(part)
        mixed = Predictions.mixture(parts, shares)
        return Assessment(mixed, verdicts.typicality, verdicts.extrapolated, verdicts.refusals, shares, parts)


def _with_some_width(rows: Examples, spread: float) -> Examples:
    """A class with one value, as stars with a redshift of zero, gets a narrow peak there."""
    if np.ptp(rows.values) > 0 or spread == 0:
        return rows
    return replace(rows, values=rows.values + 1e-4 * spread * np.random.default_rng(0).random(len(rows)))
