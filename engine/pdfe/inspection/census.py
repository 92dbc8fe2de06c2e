"""Every row of a catalogue, with its class and what the analysis makes of it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdfe.analysis import Analysis
from pdfe.core.overview import thinned
from pdfe.core.validation import Floats, Ints, quoted
from pdfe.errors import InputError
from pdfe.incomplete.density import IncompleteDensity
from pdfe.incomplete.levels import CommonScale
from pdfe.regions.quantities import Quantities
from pdfe.scoring.rows import out_of_the_way, score_catalogue

LISTS = ("all", "candidates", "misclassified", "least typical")
_RARE_SHARE, _LEAST_RARE = 0.01, 20
_MOST_COMPARED, _NEIGHBOURS = 50_000, 0.05  # a class's rows of like brightness are this share of it


@dataclass(frozen=True, eq=False)
class Census:
    """`table` is the catalogue, row for row. Once `scored` it also has the columns named in `scores`.

    `codes` gives each row's place among `classes`, or -1 if the analysis leaves the row out.

    >>> import pdfe
    >>> census = Census.of(pdfe.Analysis(pdfe.sample_catalogue()[:2000], ["g", "r"])).scored()
    >>> census.classes, len(census.listed("least typical"))
    (['GALAXY', 'STAR', 'QSO'], 20)
    """

    analysis: Analysis
    quantities: Quantities
    classes: list[Any]  # the commonest first; [None] if the rows have none
    codes: NDArray[np.int32]
    table: pd.DataFrame
    scores: tuple[str, ...] = ()
    _lists: dict[str, Ints] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, analysis: Analysis, quantities: Quantities | None = None) -> Self:
        """It fits nothing. `quantities` are the catalogue's, if they are at hand."""
        selection, codes = analysis.selection(), np.full(len(analysis.catalogue), -1, np.int32)
        classes = (
            [None] if selection.y is None else selection.y.value_counts().loc[lambda n: n > 0].index.tolist()
        )
        codes[selection.positions] = 0 if selection.y is None else pd.Index(classes).get_indexer(selection.y)
        return cls(analysis, quantities or analysis.quantities, classes, codes, analysis.catalogue)

    @property
    def target(self) -> Any:
        return self.analysis.selection().target

    def scored(self) -> Self:
        """With the columns of `score_catalogue`. If there is no class to pick out, only with `typicality`."""
        analysis, catalogue = self.analysis, self.analysis.catalogue
        if self.target is not None and len(self.classes) > 1:
            table = score_catalogue(analysis.classifier(), catalogue, analysis.filters, analysis.roles)
        else:
            own = catalogue.rename(columns=out_of_the_way([*map(str, catalogue.columns)], ["typicality"]))
            table = own.assign(typicality=_typicality(analysis))
        return replace(self, table=table, scores=tuple(table.columns[catalogue.shape[1] :]))

    def score(self, name: str) -> Floats:
        """One of the numeric `scores`, with NaN where a row has none."""
        if name not in self.scores:
            raise InputError(
                f"There is no {name} without classes and a target." if self.scores else "Scoring…"
            )
        return self.table[name].to_numpy(np.float64, na_value=np.nan)

    def listed(self, kind: str) -> Ints:
        """The positions of the rows on one of `LISTS`, the most striking first."""
        if kind not in LISTS:
            raise InputError(f"The lists are {quoted(LISTS)}, not {kind!r}.")
        if kind not in self._lists:
            self._lists[kind] = np.arange(len(self.table)) if kind == "all" else self._ranked(kind)
        return self._lists[kind]

    def planes(self) -> list[tuple[str, str]]:
        """Two pairs of axes to begin with: the bluest colours, or else what there is."""
        bands, roles = self.band_names, self.quantities.roles
        colours = [f"{blue}-{red}" for blue, red in pairwise(bands)]
        others = [
            name for name in roles.numeric if name not in roles.photometry and name not in roles.positions
        ]
        names = list(dict.fromkeys([*colours[:3], *bands[::-1], *self.analysis.filters, *others])) * 3
        return [(names[0], names[1]), (names[1], names[2])]

    @cached_property
    def band_names(self) -> list[str]:
        """Short ones, such as g for psfMag_g, unless that could be mistaken."""
        if (bands := self.quantities.bands) is None:
            return []
        short = [band.name if band else "" for band in bands.column_bands]
        return short if all(short) and len(set(short)) == len(short) else list(bands.magnitude_names)

    def magnitudes(self, position: int) -> Floats:
        """One row's, in every band."""
        if (bands := self.quantities.bands) is None:
            raise InputError("No bands were found.")
        return bands.magnitudes(self.analysis.catalogue.iloc[[position]])[0]

    def typical(self, position: int) -> dict[Any, Floats]:
        """For each class, the 16th, 50th and 84th percentile in each band, shape (3, bands).

        They are of its rows that are nearest to this row in its middlemost measured band, moved to match it.
        """
        own, (magnitudes, codes) = self.magnitudes(position), self._compared
        if not len(measured := np.flatnonzero(np.isfinite(own))):
            return {}
        anchor, typical = measured[np.abs(measured - len(own) // 2).argmin()], {}
        for code, name in enumerate(self.classes):
            rows = magnitudes[(codes == code) & np.isfinite(magnitudes[:, anchor])]
            offsets = own[anchor] - rows[:, anchor]
            near = np.argsort(np.abs(offsets))[: max(50, int(_NEIGHBOURS * len(rows)))]
            if len(near):
                moved = pd.DataFrame(rows[near] + offsets[near, None])
                typical[name] = moved.quantile([0.16, 0.5, 0.84]).to_numpy()
        return typical

    @cached_property
    def _compared(self) -> tuple[Floats, NDArray[np.int32]]:
        some = thinned(len(self.codes), _MOST_COMPARED)
        assert self.quantities.bands
        return self.quantities.bands.magnitudes(self.analysis.catalogue.iloc[some]), self.codes[some]

    def _ranked(self, kind: str) -> Ints:
        if kind == "least typical":
            is_measured = np.isfinite(self.analysis.variables.magnitudes(self.analysis.catalogue)).any(axis=1)
            typicality = np.where(is_measured, self.score("typicality"), np.nan)
            known = np.isfinite(typicality).sum()
            count = min(known, max(_LEAST_RARE, int(_RARE_SHARE * known)))
            return np.argsort(typicality, kind="stable")[:count]
        probability = self.score("probability")
        is_candidate = (self.table["predicted"] == self.target).to_numpy(bool, na_value=False)
        if kind == "candidates":
            wanted, merit = is_candidate, probability
        else:
            is_target = self.codes == self.classes.index(self.target)
            wanted, merit = (self.codes >= 0) & (is_candidate != is_target), np.abs(probability - is_target)
        positions = np.flatnonzero(wanted)
        return positions[np.argsort(-merit[positions], kind="stable")]


def _typicality(analysis: Analysis) -> Floats:
    """The share of the rows that are less probable than each, under one density of them all."""
    selection, variables = analysis.selection(), analysis.variables
    magnitudes = variables.magnitudes(selection.rows)
    combinations = dict(zip(variables.names, variables.matrix, strict=True))
    density = IncompleteDensity(analysis.density(), combinations).fit(magnitudes, None, selection.weights)
    levels = CommonScale([density], [1.0]).as_if_complete(magnitudes, density.logpdf(magnitudes))
    typicality = np.full(len(analysis.catalogue), np.nan)
    typicality[selection.positions] = np.searchsorted(np.sort(levels), levels) / len(levels)
    return typicality
