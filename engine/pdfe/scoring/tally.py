"""What a run over files did."""

from collections import Counter
from dataclasses import dataclass, field

from pdfe.scoring.scorer import reasons_in


@dataclass
class Tally:
    """What `score_files` wrote. Rows in parts that an earlier run finished are counted too.

    Attributes
    ----------
    rows, candidates : int
        How many rows were read, and how many of them are candidates.
    reasons : Counter
        The rows without a score, by cause.
    summary : list of str
        Sentences on the result, such as the expected purity of the candidates.
    columns : dict
        The catalogue's column for each of the model's.
    assumed : list of str
        Sentences on what was assumed in matching them.
    warnings : list of str
        Sentences on files that were passed over or are incomplete.
    kept_parts, removed_parts : int
        How many parts of an earlier run still held, and how many had lost their catalogue.
    """

    counts: Counter[str] = field(default_factory=Counter)
    columns: dict[str, str] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    kept_parts: int = 0
    removed_parts: int = 0

    @property
    def rows(self) -> int:
        return self.counts["rows"]

    @property
    def candidates(self) -> int:
        return self.counts["candidates"]

    @property
    def reasons(self) -> Counter[str]:
        return reasons_in(self.counts)

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.columns |= other.columns
        self.assumed += [sentence for sentence in other.assumed if sentence not in self.assumed]
        self.warnings += other.warnings
