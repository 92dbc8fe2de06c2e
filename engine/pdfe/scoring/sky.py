"""A first pass over the catalogue to be scored, which estimates how common each class is there."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from pdfe.classification.classifier import DensityClassifier, brightness_of
from pdfe.classification.priors import MagnitudePrior
from pdfe.classification.sky import SkySample, fit_prior
from pdfe.core.validation import Table
from pdfe.errors import InputError
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.matching import Match
from pdfe.photometry.roles import Roles
from pdfe.photometry.vectors import as_catalogue
from pdfe.scoring.classes import ClassScorer
from pdfe.scoring.cluster import run_on_cluster
from pdfe.scoring.inputs import find_inputs
from pdfe.scoring.job import Job, Progress
from pdfe.tables.folders import Member
from pdfe.work import checkpoint


def estimate_prior(
    model: DensityClassifier,
    catalogue: Table | str | Path | Iterable[str | Path],
    *,
    band: str | int | None = None,
    filters: Sequence[str] | None = None,
    roles: Roles | Corrections | None = None,
    table: str | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> MagnitudePrior:
    """Estimate each class's share of a catalogue at each magnitude, without labels.

    Give it all the objects of a field, and not a list that was picked by colour: each class must have the
    colours that it has in the training rows. Files of any size are read in bounded memory.

    Parameters
    ----------
    model : DensityClassifier
    catalogue : table, array, path or paths
        As for `score_catalogue` or `score_files`.
    band : str, optional
        The magnitude that the prior goes by. By default the model's best-measured one, which is the one for
        which it can state a purity.
    filters, roles, table, scheduler, progress : optional
        As for `score_files`.

    Returns
    -------
    MagnitudePrior
        For `model.with_prior`, or as the prior of an `Analysis`.

    Examples
    --------
    >>> import pdfe
    >>> rows = pdfe.sample_catalogue()
    >>> model = pdfe.Analysis(rows[:3000], ["g", "r", "i"]).classifier()
    >>> field = rows[3000:6000].query("`class` != 'QSO'")
    >>> model.with_prior(estimate_prior(model, field)).prior_ < model.prior_ / 4
    True
    """
    if not isinstance(model, DensityClassifier):
        raise InputError(f"A prior by magnitude is for a classifier, not for a {type(model).__name__}.")
    brightness = brightness_of(model, band)
    if paths := _paths(catalogue):
        sample = _sample_files(
            _Sampler(ClassScorer(model, filters, roles), band, table), paths, scheduler, progress
        )
    elif model.variables_ is None and filters is None:
        sample = SkySample.of(model.read_fitted(catalogue), brightness)
    else:
        sampler, rows = _Sampler(ClassScorer(model, filters, roles), band), as_catalogue(catalogue)
        sample = sampler.of_rows(rows, sampler.scorer.match(rows))
    return fit_prior(sample, brightness, sample.rows.columns[brightness.band])


@dataclass(frozen=True)
class _Sampler:
    """Takes the sample of one file. It travels to the workers."""

    scorer: ClassScorer
    band: str | int | None
    table: str | None = None

    def of_rows(self, rows: pd.DataFrame, match: Match) -> SkySample:
        return SkySample.of(self.scorer.readable(rows, match), brightness_of(self.scorer.model, self.band))

    def of_file(self, task: tuple[Member, bool]) -> SkySample | None:
        """None for a file that scoring passes over, unless it was named."""
        member, was_named = task
        job = Job(self.scorer, {}, self.table, only_candidates=False)
        with job.open(member) as file:
            if not was_named and job.is_output(file.first.schema):
                return None
            return reduce(add, (self.of_rows(*batch) for batch in job.frames(file)))


def _sample_files(
    sampler: _Sampler, paths: list[Any], scheduler: str | None, progress: Progress | None
) -> SkySample:
    inputs = find_inputs(paths)
    tasks = [(member, member.path in inputs.named) for member in inputs.members]
    samples = run_on_cluster(scheduler, sampler.of_file, tasks) if scheduler else map(sampler.of_file, tasks)
    total = None
    for done, sample in enumerate(samples, 1):
        checkpoint()
        total = total + sample if total and sample else total or sample
        if progress:
            progress(done, len(tasks), "files")
    if total is None:
        raise InputError(f"There is no table to estimate a prior from in {inputs.root}.")
    return total


def _paths(catalogue: Any) -> list[Any]:
    """The paths that `catalogue` is, or none for rows in memory."""
    paths = [catalogue] if isinstance(catalogue, str | PathLike) else catalogue
    is_list = isinstance(paths, list | tuple) and all(isinstance(path, str | PathLike) for path in paths)
    return list(paths) if is_list else []
