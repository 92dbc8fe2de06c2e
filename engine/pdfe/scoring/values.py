"""The columns that a conditional density adds to a catalogue."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.utils.validation import check_is_fitted

from pdfe.conditional.by_class import IMPROBABLE, ConditionalByClass
from pdfe.conditional.predictor import SUMMARY, Assessment, Predictor, summarise
from pdfe.core.validation import Floats
from pdfe.errors import InputError
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.matching import Match, match_catalogue
from pdfe.photometry.roles import Roles
from pdfe.photometry.variables import Variables
from pdfe.scoring.scorer import Faults, Scorer, first_faults, reason_column

BINS = 300


def bin_edges(model: Predictor) -> Floats:
    """The edges of the bins in which whole densities are written."""
    return np.linspace(*model.span, BINS + 1)


class ValueScorer(Scorer):
    """With `above`, adds the probability of a value past it. With `pdfs`, the whole density, in bins."""

    model: Predictor
    most_rows = 2**14  # a row takes long, and its whole density is large

    def __init__(
        self,
        model: Predictor,
        filters: Sequence[str] | None,
        roles: Roles | Corrections | None,
        above: float | None = None,
        pdfs: bool = False,
    ) -> None:
        variables = _needed_by(model, filters)
        # A catalogue lacks the predicted column, or has markers or another's guesses under its name.
        cuts = {name: limits for name, limits in (model.cuts or {}).items() if name != model.predicted_}
        super().__init__(model, variables, cuts, filters, roles)
        if above is not None and not np.isfinite(above):
            raise InputError(f"A probability is asked for above a number, not above {above}.")
        self.above, self.pdfs = above, pdfs
        self.classifier = model.classifier_ if isinstance(model, ConditionalByClass) else None
        self.classes = self.classifier.classes_.tolist() if self.classifier else []

    @property
    def added(self) -> tuple[str, ...]:
        predicted = ["predicted"] if self.classifier else []
        densities = [f"{self.model.predicted_}_pdf"] if self.pdfs else []
        return (*self._estimates, *predicted, "typicality", "extrapolated", "reason", *densities)

    def match(self, catalogue: pd.DataFrame) -> Match:
        try:
            return super().match(catalogue)
        except InputError:  # errors help, but are not needed
            if self.variables.errors is None:
                raise
        without = replace(self.variables, errors=None)
        match = match_catalogue(without, catalogue, self.cuts, self.filters, self.roles)
        note = "The catalogue has no errors, so its rows are taken to be as noisy as the training rows."
        return replace(match, notes=(*match.notes, note))

    def score(self, rows: pd.DataFrame, match: Match) -> pa.Table:
        numbers, faults = match.read(rows)
        inputs, variables = match.variables.magnitudes(numbers), replace(match.variables, colours=False)
        errors = None if variables.errors is None else variables.uncertainties(numbers)
        unreadable = first_faults(faults, len(rows)) >= 0
        inputs[unreadable] = np.nan
        densities = np.empty((len(rows) if self.pdfs else 0, BINS), np.float32)
        refusals: dict[int, tuple[slice, Faults]] = {}

        def figures(block: Assessment, place: slice) -> Floats:
            refusals[place.start] = place, block.refusals
            if self.pdfs:
                densities[place] = block.predictions.binned(bin_edges(self.model))
            likeliest = block.shares.argmax(axis=1)
            return np.column_stack([*self._estimate(block), likeliest, block.typicality, block.extrapolated])

        *estimates, likeliest, typicality, extrapolated = self.model.map_blocks(inputs, errors, figures).T
        reasons = pa.concat_arrays(
            [
                reason_column(
                    {why: at[place] for why, at in faults.items()} | refused, place.stop - place.start
                )
                for _, (place, refused) in sorted(refusals.items())
            ]
        )
        unscored = reasons.is_valid().to_numpy(zero_copy_only=False)
        columns = [pa.array(values, mask=unscored | np.isnan(values)) for values in estimates]
        if self.classifier:
            columns.append(pa.array(self.classes).take(pa.array(likeliest.astype(np.int64), mask=unscored)))
        columns += [pa.array(typicality, mask=unreadable), pa.array(extrapolated > 0), reasons]
        if self.pdfs:
            columns.append(pa.FixedSizeListArray.from_arrays(densities.ravel(), BINS))
        return pa.table(columns, self.added)

    def selected(self, scores: pa.Table) -> pa.ChunkedArray:
        """With `above`, the rows that are more likely past it than not; else those of the target, if any."""
        if self.above is not None:
            return pc.greater(scores[self._estimates[-1]], 0.5).fill_null(False)
        if self.classifier:
            return pc.equal(scores["predicted"], self.classifier.target_).fill_null(False)
        return super().selected(scores)

    def provenance(self) -> dict[str, str]:
        header = super().provenance() | {"predicts": self.model.predicted_}
        if self.classifier:
            header |= {"target": str(self.classifier.target_), "prior": str(self.classifier.prior_)}
        if self.above is not None:
            header["above"] = str(self.above)
        if self.pdfs:
            header |= {"pdf_low": str(self.model.span[0]), "pdf_high": str(self.model.span[1])}
        return header

    @property
    def _estimates(self) -> list[str]:
        """The names of the columns of `_estimate`."""
        name = self.model.predicted_
        names = [f"{name}_{figure}" for figure in SUMMARY]
        for label in self.classes:
            names += [f"probability_{label}", f"{name}_if_{label}"]
        if self.above is not None:
            names.append(
                f"probability_{self.classifier.target_}_above" if self.classifier else "probability_above"
            )
        return names

    def _estimate(self, block: Assessment) -> list[Floats]:
        figures = list(summarise(block.predictions).T)
        for share, part in zip(block.shares.T, block.parts[: len(self.classes)], strict=False):
            figures += [share, np.where(share >= IMPROBABLE, part.best(), np.nan)]
        if self.above is not None:
            target = self.classes.index(self.classifier.target_) if self.classifier else 0
            figures.append(block.between(self.above, np.inf, target))
        return figures


def _needed_by(model: Predictor, filters: Sequence[str] | None) -> Variables:
    """The catalogue columns that a model reads."""
    check_is_fitted(model)
    if (variables := model.variables_) is not None:
        return variables
    if filters is None or len(filters) != model.n_features_in_:
        raise InputError(
            f"The model was fitted to an array without column names. Name its {model.n_features_in_} filters."
        )
    return Variables(filters)
