"""A classifier's fits to one selection of rows, each made once: to all of them, to test it, and to rank."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sklearn.base import clone

from pdfe.classification.classifier import DensityClassifier
from pdfe.classification.evaluation import Evaluation, evaluate_on, split_test_rows
from pdfe.classification.labelled import Labelled
from pdfe.classification.ranking import Subset, rank_on
from pdfe.core.base import Density
from pdfe.core.once import Once


@dataclass(frozen=True, eq=False)
class ClassStudy:
    unfitted: DensityClassifier
    labelled: Labelled
    _once: Once = field(default_factory=Once, init=False, repr=False)
    _ranked: dict[tuple[str, ...], Subset] = field(default_factory=dict, init=False, repr=False)

    def classifier(self) -> DensityClassifier:
        return self._once("classifier", lambda: clone(self.unfitted).fit_labelled(self.labelled))

    def evaluation(self) -> Evaluation:
        return self._once("evaluation", lambda: self.evaluation_of(self.unfitted.density))

    def evaluation_of(self, density: Density | None) -> Evaluation:
        return evaluate_on(clone(self.unfitted).set_params(density=density), *self._train_and_test())

    def ranked_subsets(self) -> Iterator[Subset]:
        """A call goes on where the last one stopped."""
        for subset in rank_on(self.unfitted, *self._train_and_test(), list(self._ranked.values())):
            self._ranked[subset.filters] = subset
            yield subset

    def _train_and_test(self) -> tuple[Labelled, Labelled]:
        return split_test_rows(self.labelled, self.unfitted.target)
