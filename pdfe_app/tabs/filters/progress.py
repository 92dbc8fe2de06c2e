"""Rankings as they grow, whatever they rank by."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pdfe.analysis import Analysis
from pdfe.classification.ranking import UnrankedSubset
from pdfe.core.subsets import MAX_EXHAUSTIVE, count_subsets
from pdfe.scoring.scorer import plural


class Ranking(NamedTuple):
    analysis: Analysis
    subsets: list[Any]  # so far

    @property
    def ranked(self) -> list[Any]:
        """Those that could be fitted, in the order of the table."""
        if self.analysis.predict:
            return sorted(self.subsets, key=lambda subset: subset.quality.cde_loss)
        fitted = [subset for subset in self.subsets if not isinstance(subset, UnrankedSubset)]
        return sorted(fitted, key=lambda subset: -subset.selection_auc)

    @property
    def title(self) -> str:
        done, total = len(self.subsets), count_subsets(len(self.analysis.filters))
        return (
            f"Ranking of {done} of {total} subsets"
            if done < total
            else f"Ranking of {plural(total, 'subset')}"
        )

    def caption(self, text: str) -> str:
        is_greedy = len(self.analysis.filters) > MAX_EXHAUSTIVE
        return f"{text} Each size extends the best of the last." if is_greedy else text


def rank(analyses: list[Analysis]) -> Iterator[list[Ranking]]:
    """The rankings so far, each time that a subset is done; those of an earlier call come in one piece."""
    found: list[list[Any]] = [analysis.once("subsets shown", list) for analysis in analyses]
    streams = zip(*(analysis.ranked_subsets() for analysis in analyses), strict=True)
    for count, arrived in enumerate(streams, 1):
        for subsets, subset in zip(found, arrived, strict=True):
            subsets[count - 1 : count] = [subset]
        rankings = [Ranking(*each) for each in zip(analyses, map(list, found), strict=True)]
        if count == min(map(len, found)) and all(ranking.ranked for ranking in rankings):
            yield rankings
