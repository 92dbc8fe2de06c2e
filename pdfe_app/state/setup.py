"""What the sidebar's choices come to."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import pandas as pd

from pdfe.analysis import Analysis
from pdfe.plots.style import Palette
from pdfe_app.state.catalogue import Catalogue

Result = TypeVar("Result")
ESTIMATORS = {"Adaptive": "adaptive", "As in the paper": "paper"}


@dataclass(frozen=True)
class Setup:
    """The analysis at the moment of an estimate, and what the page adds to it: names, colours and scripts."""

    catalogue: Catalogue
    analysis: Analysis

    @cached_property
    def palette(self) -> Palette:
        if not (self.analysis.within or self.analysis.classes):
            return Palette(self.catalogue.classes(self.analysis.label))
        selection = self.analysis.selection()  # it gives the narrowed target a class of its own
        return Palette(dict.fromkeys([selection.target, *pd.Series(selection.y).value_counts().index]))

    def once(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """The result of `work`, kept under `key` for as long as these choices stand."""
        return self.analysis.once(key, work)

    def prelude(self, *imports: str, analysis: Analysis | None = None) -> str:
        """The opening lines of a script, which define `catalogue` and `analysis`: this one, or the given."""
        code = (analysis or self.analysis).code()
        return "\n".join(
            ["import pdfe", *imports, "", f"catalogue = {self.catalogue.code}", f"analysis = {code}", ""]
        )


def factor_name(names: Sequence[str], level: int) -> str:
    """One factor of the product, with a long condition shortened.

    >>> [factor_name("ugriz", level) for level in (0, 2, 4)]
    ['ρ(u)', 'ρ(r | u, g)', 'ρ(z | u, …, i)']
    """
    given = ", ".join(names[:level] if level < 3 else [names[0], "…", names[level - 1]])
    return f"ρ({names[level]} | {given})" if given else f"ρ({names[level]})"
