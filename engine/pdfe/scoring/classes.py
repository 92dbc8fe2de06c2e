"""The columns that a classifier adds to a catalogue."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit, softmax
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from pdfe.classification.classifier import DensityClassifier, assess_rows, log_joint, predicted_codes
from pdfe.classification.priors import MagnitudePrior
from pdfe.classification.rows import Rows
from pdfe.errors import InputError
from pdfe.incomplete.patterns import bands_used
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.matching import Match
from pdfe.photometry.roles import Roles
from pdfe.photometry.variables import Variables
from pdfe.scoring.scorer import Faults, Scorer, first_faults, plural, reason_column, spread
from pdfe.tables.columns import distinct_names


class ClassScorer(Scorer):
    model: DensityClassifier

    def __init__(
        self, model: DensityClassifier, filters: Sequence[str] | None, roles: Roles | Corrections | None
    ) -> None:
        super().__init__(model, _needed_by(model, filters), model.cuts, filters, roles)

    @property
    def added(self) -> tuple[str, ...]:
        names = (re.sub(r"\W+", "_", str(name)).strip("_") for name in self.model.classes_.tolist())
        by_class = distinct_names(f"probability_{name}" for name in names)
        checks = ("typicality", "extrapolated", "bands_used", "reason")
        return ("ratio", "probability", "predicted", *by_class, *checks)

    def score(self, rows: pd.DataFrame, match: Match) -> pa.Table:
        model = self.model
        read, faults = self._read(rows, match)
        readable = first_faults(faults, len(rows)) < 0
        verdicts = assess_rows(model, read[readable])
        faults |= {reason: spread(refused, readable) for reason, refused in verdicts.refusals.items()}
        unscored = ~spread(~verdicts.refused, readable)
        joint = log_joint(model, verdicts)
        log_ratio, codes, probabilities = (
            spread(each, readable)
            for each in (verdicts.log_ratio, predicted_codes(model, verdicts, joint), softmax(joint, axis=1))
        )
        texts, patterns = bands_used(read.magnitudes, self.variables.magnitude_names)
        columns = [
            pa.array(expit(log_ratio), mask=unscored),
            pa.array(model.probability(log_ratio), mask=unscored),
            pa.array(model.classes_.tolist()).take(pa.array(codes, mask=unscored)),
            *(pa.array(column, mask=unscored) for column in probabilities.T),
            pa.array(spread(verdicts.typicality, readable), mask=~readable),
            pa.array(spread(verdicts.extrapolated, readable)),
            pa.array(texts, pa.string()).take(pa.array(patterns, mask=unscored)),
            reason_column(faults, len(rows)),
        ]
        return pa.table(columns, self.added)

    def readable(self, rows: pd.DataFrame, match: Match) -> Rows:
        """The rows that pass the cuts and have no bad cell, as the model takes them."""
        read, faults = self._read(rows, match)
        return read[first_faults(faults, len(rows)) < 0]

    def selected(self, scores: pa.Table) -> pa.ChunkedArray:
        return pc.equal(scores["predicted"], self.model.target_).fill_null(False)

    def summary(self, counts: Mapping[str, int]) -> list[str]:
        expected = self.model.expected()
        sentences = [*super().summary(counts), str(expected or "The model has no record of its purity.")]
        if expected and (extrapolated := counts.get("extrapolated candidates")):
            sentences.append(
                f"That was not measured for the {plural(extrapolated, 'extrapolated candidate')}."
            )
        return sentences

    def provenance(self) -> dict[str, str]:
        model = self.model
        figures = {"prior": model.prior_, "threshold": model.threshold_}
        by_magnitude = {"prior_by": str(model.prior.band)} if isinstance(model.prior, MagnitudePrior) else {}
        if (expected := model.expected()) and expected.completeness:
            figures |= {"purity": round(expected.purity, 3), "completeness": round(expected.completeness, 3)}
        header = super().provenance() | {"target": str(model.target_)} | by_magnitude
        return header | {name: str(figure) for name, figure in figures.items()}

    def _read(self, rows: pd.DataFrame, match: Match) -> tuple[Rows, Faults]:
        numbers, faults = match.read(rows)
        magnitudes, errors = match.variables.magnitudes(numbers), None
        infinite = zip(match.variables.columns, np.isinf(magnitudes.T), strict=True)
        faults |= {f"{column} is infinite": cells for column, cells in infinite}
        if self.variables.errors is not None:
            errors = match.variables.uncertainties(numbers)
            deviations = np.diagonal(errors, axis1=1, axis2=2) if errors.ndim == 3 else errors
            faults["no variable has both a value and an error"] = np.isfinite(deviations).sum(axis=1) == 0
        return Rows(magnitudes, self.model.variables_, errors), faults


def _needed_by(model: DensityClassifier, filters: Sequence[str] | None) -> Variables:
    """The catalogue columns that a classifier reads."""
    check_is_fitted(model)
    if (variables := model.variables_) is None:
        if filters is None:
            raise InputError("The model was fitted to an array without column names. Name its filters.")
        if len(filters) != model.n_features_in_:
            raise InputError(f"Name one column for each of the model's {model.n_features_in_}.")
        variables = Variables(filters)
    takes_errors = model.density is not None and has_fit_parameter(model.density, "errors")
    if not takes_errors or not any(getattr(each, "had_errors_", True) for each in model.densities_.values()):
        return replace(variables, errors=None)
    # Such a density is one of true values, which observations cannot be set against without their errors.
    return replace(variables, errors=variables.errors or [f"err_{name}" for name in variables.columns])
