"""The one workflow, from a catalogue and choices to a classifier, an evaluation and a ranking."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from inspect import signature
from os import PathLike
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd

from pdfe.classification.classifier import DensityClassifier
from pdfe.classification.evaluation import Evaluation
from pdfe.classification.labelled import Labelled, number_objects
from pdfe.classification.priors import MagnitudePrior, Prior, require_prior
from pdfe.classification.ranking import Subset, ranking_table
from pdfe.classification.rules import AtThreshold, BestJ, ForPurity, Rule
from pdfe.classification.study import ClassStudy
from pdfe.conditional.predictor import Predictor
from pdfe.conditional.ranking import predictor_table
from pdfe.conditional.study import Study, predicted_column
from pdfe.core.base import Density
from pdfe.core.once import Once
from pdfe.core.validation import MAX_VARIABLES, Ints, Table, quoted
from pdfe.deconvolution.edr import EDR
from pdfe.density.adaptive import AdaptiveProduct
from pdfe.density.product_array import ProductArray
from pdfe.errors import InputError
from pdfe.photometry.classes import find_class, guess_target, one_spelling
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.cuts import Cuts
from pdfe.photometry.reader import read_catalogue
from pdfe.photometry.roles import Roles, as_roles, find_column, find_filters
from pdfe.photometry.selection import Selection, select_rows
from pdfe.photometry.variables import Variables
from pdfe.photometry.vectors import as_catalogue
from pdfe.regions.kinds import Region
from pdfe.regions.quantities import Quantities
from pdfe.regions.training import only_inside, relabelled

Result = TypeVar("Result")

ESTIMATORS = ("adaptive", "paper", "edr")
_DECISION = {"prior", "rule"}  # choices that change no fit


class Analysis:
    """A catalogue and the choices made for it. The page, the command line and scripts all ask one of these.

    It fits nothing until it is asked, and then keeps the result. It does not change: `replace` gives another.
    Each choice is an attribute, with names spelled as in the catalogue and with what was guessed filled in.

    Parameters
    ----------
    catalogue : DataFrame, astropy table or path
    filters : sequence of str, optional
        Bands, or any numeric columns. A band's letter finds its column. By default, every band.
    colours : bool
        Use the middle filter's magnitude and the differences of neighbouring filters.
    label : str or False, optional
        The column of classes; guessed by default. False says that there is none.
    target : optional
        The class to pick out; by default the quasars.
    within : dict, optional
        Ranges that narrow the target, such as `{"redshift": (2.2, 3.5)}`.
    cuts : dict, optional
        The lowest and highest value to keep, or None, for any column, band or colour: `{"r": (None, 21)}`.
    inside : Lasso or another region, optional
        Use only its rows.
    classes : dict, optional
        A name and a region for each class to add. Its rows leave the class that they had.
    weights : str, optional
        A column that says how much each row counts.
    estimator : "adaptive", "paper" or "edr"
        `AdaptiveProduct`, `ProductArray`, or `EDR`, which uses each object's errors if the filters have some.
    strips : int, optional
        The paper's strips per axis.
    roles : dict, optional
        Corrections to what the columns are taken for, as for `guess_roles`.
    prior : float or MagnitudePrior, optional
        The target's share of the objects to be scored; by default its share of the catalogue.
    rule : BestJ, ForPurity or AtThreshold, optional
        How the threshold is chosen; by default `BestJ()`.
    predict : str, optional
        A column to give a density of, such as "redshift". See `conditional`. `evaluation` and the ranking are
        then of that density, among the target's rows if there are classes.

    Examples
    --------
    >>> import pdfe
    >>> analysis = Analysis(pdfe.sample_catalogue().head(3000), filters=["g", "r"])
    >>> analysis.label, analysis.target, round(analysis.evaluation().auc, 1)
    ('class', 'QSO', 0.9)
    >>> analysis.replace(prior=0.02).classifier().prior
    0.02
    """

    def __init__(
        self,
        catalogue: Table | str | PathLike[str],
        filters: Sequence[str] | None = None,
        *,
        colours: bool = False,
        label: str | Literal[False] | None = None,
        target: Any = None,
        within: Cuts | None = None,
        cuts: Cuts | None = None,
        inside: Region | None = None,
        classes: Mapping[str, Region] | None = None,
        weights: str | None = None,
        estimator: str = "adaptive",
        strips: int | None = None,
        roles: Roles | Corrections | None = None,
        prior: Prior = None,
        rule: Rule | None = None,
        predict: str | None = None,
    ) -> None:
        if estimator not in ESTIMATORS:
            raise InputError(f"The estimator is one of {quoted(ESTIMATORS)}, not {estimator!r}.")
        require_prior(prior)
        self.catalogue = (
            read_catalogue(catalogue) if isinstance(catalogue, str | PathLike) else as_catalogue(catalogue)
        )
        self.roles = as_roles(self.catalogue, roles)
        filters = filters.split(",") if isinstance(filters, str) else filters
        self.predict = None if predict is None else predicted_column(self.catalogue, predict, self.roles)
        bands = [band for band in self.roles.bands if band != self.predict]
        self.filters = tuple(bands if filters is None else find_filters(self.catalogue, filters, self.roles))
        self.label = self.roles.label if label is None else self._column(label or None)
        self.inside, self.classes = inside, dict(classes or {})
        self.target = self._class(target)
        self.colours, self.weights = colours, self._column(weights)
        self.within, self.cuts = _plain_ranges(within), _plain_ranges(cuts)
        self.estimator, self.strips = estimator, strips if estimator == "paper" else None
        self.prior, self.rule = prior, rule or BestJ()
        self._once = Once()

    @property
    def variables(self) -> Variables:
        """What the densities are of: the filters or their colours, and how their columns are read."""
        return self._once("variables", self._describe)

    @property
    def quantities(self) -> Quantities:
        """Every row's bands, colours and position, whichever filters are chosen."""
        return self._once("quantities", lambda: Quantities(self.catalogue, self.roles))

    @property
    def has_errors(self) -> bool:
        """Whether every filter has a column of errors."""
        return all(column in self.roles.errors for column in self.filters)

    @property
    def study(self) -> Study:
        """The fits and tests of the column `predict`."""
        if (column := self.predict) is None:
            raise InputError('Name the column to predict, as in Analysis(catalogue, predict="redshift").')
        choices = (self.variables, column, column == self.roles.redshift, self.cuts)
        return self._once("study", lambda: Study(self.selection(), *choices))

    def selection(self) -> Selection:
        """The rows that are used: all that have a class and at least one of the filters. Gaps are NaN.

        Returns
        -------
        Selection
            As from `select_rows`, with the other rows counted in `left_out`.
        """
        return self._once("selection", lambda: self._select(self.variables))

    def count_copies(self) -> int:
        """How many of the selected rows repeat another's object, and so add nothing to a classifier.

        Returns
        -------
        int
        """
        return len(self.selection().X) - len(self._class_study.labelled)

    def rows_in(self, region: Region) -> pd.DataFrame:
        """The catalogue's rows in a region, such as the page's selection. The cuts do not apply.

        Parameters
        ----------
        region : Lasso, RowList, OfClass or Between, or a combination

        Returns
        -------
        DataFrame
            With all their columns, and the catalogue's index.
        """
        return self.catalogue[region.contains(self.quantities)]

    def density(self, order: Iterable[int] | None = None) -> Density:
        """The chosen estimator, unfitted.

        Parameters
        ----------
        order : iterable of int, optional
            The order of the variables in the product. Without it, Adaptive averages over several.

        Returns
        -------
        AdaptiveProduct, ProductArray or EDR
        """
        order = None if order is None else list(order)
        if self.estimator == "paper":
            return ProductArray(order, self.strips)
        return EDR() if self.estimator == "edr" else AdaptiveProduct(order)

    def classifier(self) -> DensityClassifier:
        """The model that `pdfe fit` and Save model give. It takes any table with these bands.

        Returns
        -------
        DensityClassifier
            Fitted to all rows. A purity can be promised only for densities that were tested, so under
            `ForPurity` it is the classifier of `evaluation`.
        """
        if isinstance(self.rule, ForPurity):
            return self.evaluation().classifier
        fitted = self._class_study.classifier()
        threshold = self.rule.threshold if isinstance(self.rule, AtThreshold) else fitted.threshold_
        return fitted.deciding_at(threshold, self.prior)

    def conditional(self) -> Predictor:
        """The model of the column `predict`, as `pdfe fit --predict` gives it.

        Returns
        -------
        ConditionalDensity, or ConditionalByClass if the rows have classes
        """
        study = self.study
        untargeted = study.has_classes and self.selection().target is None
        return study.model((self.replace(target=study.tested_class) if untargeted else self).classifier)

    def evaluation(self, density: Density | None = None) -> Evaluation | Any:
        """How the classifier does on 30% of the rows, when it is fitted to the rest.

        Parameters
        ----------
        density : estimator, optional
            Try this in place of the chosen one, on the same rows. That result is not kept.

        Returns
        -------
        Evaluation, or with `predict` a ConditionalEvaluation
            Its `test` gives positions among the rows of `selection`.
        """
        if self.predict:
            return self.study.evaluation()
        study = self._class_study
        tested = study.evaluation_of(density) if density else study.evaluation()
        return tested.decided_by(self.rule, self.prior)

    def ranked_subsets(self) -> Iterator[Subset | Any]:
        """Evaluate each subset of the filters, as `rank_filters` does. A call goes on where the last stopped.

        Returns
        -------
        iterator of RankedSubset and UnrankedSubset, or with `predict` of PredictingSubset
        """
        yield from (self.study if self.predict else self._class_study).ranked_subsets()

    def ranking(self) -> pd.DataFrame:
        """The subsets of the filters, best first.

        Returns
        -------
        DataFrame
            As from `ranking_table`, or with `predict` from `predictor_table`.
        """
        if self.predict:
            return predictor_table(self.study.ranked_subsets())
        return ranking_table(self.ranked_subsets())

    def replace(self, **changes: Any) -> "Analysis":
        """The same analysis with other choices. If only the prior and the rule change, the fits are kept.

        Parameters
        ----------
        **changes
            Any of the class's parameters.

        Returns
        -------
        Analysis
        """
        if changes.keys() <= _DECISION:  # as quick as a drag needs
            require_prior(changes.get("prior"))
            other = copy(self)
            other.prior, other.rule = (
                changes.get("prior", self.prior),
                changes.get("rule", self.rule) or BestJ(),
            )
            return other
        choices = {"catalogue": self.catalogue, **self._choices()}
        if "catalogue" not in changes:
            choices["roles"] = self.roles
        if "label" in changes:
            choices["target"] = None
        other = Analysis(**choices | changes)
        if other.catalogue is self.catalogue and other._choices(_DECISION) == self._choices(_DECISION):
            other._once = self._once
        return other

    def once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Keep a further result with the fits. It must not depend on the prior or the rule.

        Parameters
        ----------
        key : hashable
        work : callable
            Called only if nothing is kept under `key` yet.

        Returns
        -------
        The result of `work`.
        """
        return self._once(("further", key), work)

    def code(self) -> str:
        """This analysis as Python, for a script in which the table is called `catalogue`.

        Returns
        -------
        str
        """
        defaults = {
            "colours": False,
            "estimator": "adaptive",
            "rule": BestJ(),
            "within": {},
            "cuts": {},
            "classes": {},
            "roles": {},
        }
        arguments = ["catalogue"] + [
            f"{name}=pdfe.{value!r}" if isinstance(value, Rule | MagnitudePrior) else f"{name}={value!r}"
            for name, value in self._choices().items()
            if value != defaults.get(name)
        ]
        if len(line := f"pdfe.Analysis({', '.join(arguments)})") <= 90:
            return line
        return "\n".join(["pdfe.Analysis(", *(f"    {argument}," for argument in arguments), ")"])

    def __repr__(self) -> str:
        return self.code()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Analysis):
            return NotImplemented
        return other.catalogue is self.catalogue and other._choices() == self._choices()

    def __hash__(self) -> int:
        return hash((id(self.catalogue), self.filters))

    def _choices(self, without: Iterable[str] = ()) -> dict[str, Any]:
        """The arguments that make this analysis again, as plain values."""
        names = [name for name in signature(Analysis).parameters if name != "catalogue"]
        choices = {name: getattr(self, name) for name in names} | {"filters": list(self.filters)}
        choices |= {"label": self.label or False, "roles": self.roles.corrections}
        return {name: value for name, value in choices.items() if name not in without}

    def _column(self, name: str | None) -> str | None:
        return None if name is None else find_column(self.catalogue.columns, name)

    def _class(self, target: Any) -> Any:
        if target in self.classes or (self.label is None and self.classes):
            return target if target in self.classes else list(self.classes)[-1]
        if self.label is None:
            return None
        labels = one_spelling(self.catalogue[self.label])
        return guess_target(labels) if target is None else find_class(labels, str(target))

    def _describe(self) -> Variables:
        if not self.filters:
            raise InputError(f"Choose at least one filter, among {quoted(self.roles.numeric[:12])}.")
        if self.predict in self.filters:
            raise InputError(f"Column {self.predict!r} is to be predicted, so it cannot be a filter too.")
        if self.label in self.filters:
            raise InputError(f"Column {self.label!r} holds the classes, so it cannot be a filter too.")
        unpaired = [each for each in self.filters if each not in self.roles.errors]
        if self.estimator == "edr" and 0 < len(unpaired) < len(self.filters):
            raise InputError(f"EDR needs errors for all filters or none, and {quoted(unpaired)} has none.")
        return Variables.describe(self.catalogue, self.filters, self.colours, self.roles)

    def _select(self, variables: Variables) -> Selection:
        choices: dict[str, Any] = {"weights": self.weights, "target": self.target, "within": self.within}
        catalogue, label = self.catalogue, self.label
        if self.classes:
            labels = self._once("labels", lambda: relabelled(self.quantities, self.label, self.classes))
            catalogue, label = catalogue.assign(**{labels.name: labels}), labels.name
        selection = select_rows(catalogue, variables, label, self.cuts, keep_incomplete=True, **choices)
        return only_inside(selection, self.inside.contains(self.quantities)) if self.inside else selection

    @property
    def _class_study(self) -> ClassStudy:
        return self._once("class study", self._start_class_study)

    def _start_class_study(self) -> ClassStudy:
        selection = self.selection()
        if selection.y is None:
            raise InputError(
                "No column of classes was found. Name it as the label, or give one file per class."
            )
        if selection.target is None:
            classes = quoted(selection.y.value_counts().index.tolist()[:10])
            raise InputError(
                f"Column {self.label!r} has no class of quasars. Choose the target among {classes}."
            )
        unfitted = DensityClassifier(
            self.density(), selection.target, variables=self.variables, cuts=self.cuts or None
        )
        rows = unfitted.read(selection.rows)
        return ClassStudy(unfitted, Labelled.of(rows, selection.y, selection.weights, self._objects()))

    def _objects(self) -> Ints:
        """Each selected row's object, told by all its bands, so that any filters get the same test rows."""
        bands = [band for band in self.roles.bands if band not in self.roles.unknown_zero_points]
        columns = [*self.filters, *(band for band in bands if band not in self.filters)][:MAX_VARIABLES]
        columns.sort(key=lambda column: bands.index(column) if column in bands else len(bands))
        wide = self._select(Variables.describe(self.catalogue, columns, roles=self.roles))
        return number_objects(wide.X.to_numpy())[np.searchsorted(wide.positions, self.selection().positions)]


def _plain_ranges(ranges: Cuts | None) -> dict[str, tuple[float | None, float | None]]:
    """Tuples of floats, so that equal choices are equal and print as Python."""
    return {name: (_limit(low), _limit(high)) for name, (low, high) in (ranges or {}).items()}


def _limit(value: float | None) -> float | None:
    return None if value is None or np.isinf(value) else float(value)
