"""What scoring a catalogue is for every kind of model: match its columns, read its rows, give reasons."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pdfe.core.validation import Ints
from pdfe.errors import InputError
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.cuts import Cuts
from pdfe.photometry.matching import Match, match_catalogue
from pdfe.photometry.roles import Roles
from pdfe.photometry.variables import Variables
from pdfe.storage.archive import to_bytes
from pdfe.tables.source import BATCH_ROWS

Faults = dict[str, NDArray[np.bool_]]  # rows that get no score, by reason
_REASON = "reason: "


class Scorer(ABC):
    """Adds a model's columns to a catalogue's rows. It travels to Dask workers."""

    most_rows = BATCH_ROWS  # that are scored at once

    def __init__(
        self,
        model: Any,
        variables: Variables,
        cuts: Cuts | None,
        filters: Sequence[str] | None,
        roles: Roles | Corrections | None,
    ) -> None:
        self.model, self.variables, self.cuts, self.filters, self.roles = (
            model,
            variables,
            cuts,
            filters,
            roles,
        )

    @property
    @abstractmethod
    def added(self) -> tuple[str, ...]:
        """The names of the columns of `score`. Among them are `extrapolated` and `reason`."""

    @abstractmethod
    def score(self, rows: pd.DataFrame, match: Match) -> pa.Table:
        """The `added` columns, in types that do not depend on the rows."""

    def match(self, catalogue: pd.DataFrame) -> Match:
        """How a catalogue is to be read. Ask once for a file."""
        return match_catalogue(self.variables, catalogue, self.cuts, self.filters, self.roles)

    def selected(self, scores: pa.Table) -> pa.ChunkedArray:
        """Which rows are candidates."""
        return scores["reason"].is_null()

    def count(self, scores: pa.Table) -> Counter[str]:
        """Counts that can be added up over batches, for `summary`."""
        selected = self.selected(scores)
        extrapolated = pc.and_(scores["extrapolated"], scores["reason"].is_null())
        masks = {
            "candidates": selected,
            "extrapolated": extrapolated,
            "extrapolated candidates": pc.and_(extrapolated, selected),
        }
        counts = Counter({name: pc.sum(mask).as_py() or 0 for name, mask in masks.items()})
        counts["rows"] = len(scores)
        for reason in scores["reason"].drop_null().value_counts().to_pylist():
            counts[_REASON + reason["values"]] = reason["counts"]
        return counts

    def summary(self, counts: Mapping[str, int]) -> list[str]:
        """What a user should know of the scored rows, as sentences."""
        sentences = []
        if reasons := reasons_in(counts):
            causes = "; ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common())
            sentences.append(f"No score for {plural(reasons.total(), 'row')}: {causes}.")
        if extrapolated := counts.get("extrapolated"):
            sentences.append(
                f"Beyond the trained range, and marked as extrapolated: {plural(extrapolated, 'row')}."
            )
        return sentences

    def provenance(self) -> dict[str, str]:
        """What made the scores, for the header of the output."""
        try:  # what sha256sum gives for its file
            model = hashlib.sha256(to_bytes(self.model, check=False)).hexdigest()[:16]
        except InputError:
            model = "not saveable"
        return {
            "version": version("pdfe-explorer"),
            "model": model,
            "filters": ",".join(self.variables.columns),
        }


def reasons_in(counts: Mapping[str, int]) -> Counter[str]:
    """Of the result of `Scorer.count`, the rows without a score, by reason."""
    return Counter({key.removeprefix(_REASON): n for key, n in counts.items() if key.startswith(_REASON)})


def first_faults(faults: Faults, n_rows: int) -> Ints:
    """For each row, the position of the first of `faults` that applies, or -1."""
    found = np.full(n_rows, -1)
    for position, rows in reversed(list(enumerate(faults.values()))):
        found[rows] = position
    return found


def reason_column(faults: Faults, n_rows: int) -> pa.Array:
    found = first_faults(faults, n_rows)
    return pa.array(list(faults), pa.string()).take(pa.array(found, mask=found < 0))


def spread(values: NDArray[Any], rows: NDArray[np.bool_], fill: Any = 0) -> NDArray[Any]:
    """The `values` of some `rows`, among all rows."""
    everywhere = np.full((len(rows), *values.shape[1:]), fill, values.dtype)
    everywhere[rows] = values
    return everywhere


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
