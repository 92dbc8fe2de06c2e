"""What the sidebar's choices come to. Both classes are frozen, so a worker thread can read them in peace."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

import pdfe
from pdfe.classification.evaluation import Evaluation
from pdfe.core.base import Density
from pdfe.density.adaptive import AdaptiveProduct
from pdfe.errors import InputError
from pdfe.photometry.cuts import Cuts
from pdfe.photometry.selection import Selection
from pdfe.photometry.variables import Variables
from pdfe.plots.style import Palette
from pdfe.work import checkpoint
from pdfe_app.state.catalogue import Catalogue

Result = TypeVar("Result")
ESTIMATORS = {"Adaptive": "adaptive", "As in the paper": "paper"}


@dataclass(frozen=True)
class Setup:
    """The choices at the moment of an estimate. All tabs share its `selection` and `evaluation`."""

    catalogue: Catalogue
    columns: tuple[str, ...]
    colours: bool
    label: str | None
    target: Any
    cuts: Cuts
    estimator: str
    strips: int | None
    _results: dict[Hashable, Any] = field(default_factory=dict, init=False, compare=False, repr=False)
    _locks: Mapping[Hashable, Lock] = field(
        default_factory=lambda: defaultdict(Lock), init=False, compare=False, repr=False
    )

    @property
    def has_errors(self) -> bool:
        return all(column in self.catalogue.roles.errors for column in self.columns)

    @property
    def variables(self) -> Variables:
        """The chosen columns, with their error columns if every one has its own."""
        if not self.columns:
            raise InputError("Choose at least one variable in the sidebar.")
        errors = [self.catalogue.roles.errors[column] for column in self.columns] if self.has_errors else None
        return Variables(self.columns, self.colours, errors)

    @property
    def palette(self) -> Palette:
        return self.once("palette", lambda: Palette(self.catalogue.classes(self.label)))

    def axis_label(self, name: str) -> str:
        """A column's or variable's name, with its unit if it is a magnitude or a colour."""
        bands = set(self.catalogue.roles.bands)
        is_colour = self.colours and name not in self.catalogue.frame and bands >= set(self.columns)
        return f"{name} (mag)" if name in bands or is_colour else name

    def density(self, order: Iterable[int] | None = None) -> Density:
        """The chosen estimator, unfitted. Adaptive averages over orders unless it is given one."""
        order = None if order is None else list(order)
        if self.estimator == "paper":
            return pdfe.ProductArray(order=order, strips=self.strips)
        return AdaptiveProduct(order=order)

    def selection(self) -> Selection:
        return self.once(
            "selection", lambda: pdfe.select_rows(self.catalogue.frame, self.variables, self.label, self.cuts)
        )

    def require_classes(self) -> None:
        if self.label is None:
            raise InputError("This needs classes: choose the class column and the target in the sidebar.")

    def evaluation(self, errors: bool = False) -> Evaluation:
        """The classifier and its test scores; with `errors`, on deconvolved densities."""
        self.require_classes()

        def evaluate() -> Evaluation:
            density = pdfe.EDR() if errors else self.density()
            classifier = pdfe.DensityClassifier(
                density, self.target, variables=self.variables, cuts=self.cuts
            )
            return pdfe.evaluate(classifier, self.selection().rows, self.selection().y)

        return self.once(("evaluation", errors), evaluate)

    def once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """The result of `work`, kept under `key` for as long as these choices stand."""
        lock = self._locks[key]
        while not lock.acquire(timeout=0.1):
            checkpoint()
        try:
            if key not in self._results:
                self._results[key] = work()
            return self._results[key]
        finally:
            lock.release()


def factor_name(names: Sequence[str], level: int) -> str:
    """One factor of the product, with a long condition shortened.

    >>> [factor_name("ugriz", level) for level in (0, 2, 4)]
    ['ρ(u)', 'ρ(r | u, g)', 'ρ(z | u, …, i)']
    """
    given = ", ".join(names[:level] if level < 3 else [names[0], "…", names[level - 1]])
    return f"ρ({names[level]} | {given})" if given else f"ρ({names[level]})"
