"""Score one or many catalogue files."""

import hashlib
import shutil
import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pdfe.conditional.predictor import Predictor
from pdfe.core.atomic import remove_leftovers, require_apart, require_free
from pdfe.errors import InputError, InputWarning
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.roles import Roles
from pdfe.scoring import qp
from pdfe.scoring.inputs import Inputs, find_inputs
from pdfe.scoring.job import Job, Progress, write_output
from pdfe.scoring.parts import read_part
from pdfe.scoring.rows import scorer_for
from pdfe.scoring.run import Run
from pdfe.scoring.tally import Tally
from pdfe.scoring.values import bin_edges
from pdfe.tables.export import holds_vectors, require_format
from pdfe.tables.folders import Member, passed_over_notes


def score_files(
    model: Any,
    catalogues: str | Path | Iterable[str | Path],
    output: str | Path,
    *,
    filters: Sequence[str] | None = None,
    roles: Roles | Corrections | None = None,
    table: str | None = None,
    above: float | None = None,
    pdfs: bool = False,
    only_candidates: bool = False,
    overwrite: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Tally:
    """Write what `score_catalogue` gives for each row of files of any size.

    Parameters
    ----------
    model : a fitted model, as for `score_catalogue`
    catalogues : path or paths
        Files, or folders of files, such as a HATS catalogue. An `InputWarning` lists what is passed over.
    output : path
        With a table's suffix, one file. Without, a folder that gets a Parquet part for each catalogue.
        A rerun keeps the parts that still hold. With `.hdf5`, a file of whole densities that qp opens.
    filters, roles, above, pdfs : optional
        As for `score_catalogue`.
    table : str, optional
        Which table to take from files that hold several.
    only_candidates : bool
        Write only the rows that reach the threshold.
    overwrite : bool
        Replace an existing output, or parts that were made otherwise.
    scheduler : str, optional
        The address of a Dask scheduler. Its workers must see the files under the same paths.
    progress : callable, optional
        Called with how many are done, of how many, and of what: "rows" or "files".

    Returns
    -------
    Tally
        Counts for the whole output, and sentences about it.

    Examples
    --------
    >>> import pdfe, tempfile
    >>> rows = pdfe.sample_catalogue().head(1000)
    >>> model = pdfe.Analysis(rows, ["g", "r"]).classifier()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pdfe.write_table(rows, f"{folder}/field.csv")
    ...     score_files(model, f"{folder}/field.csv", f"{folder}/scored.fits").rows
    1000
    """
    output = Path(output).expanduser().resolve()
    for_qp = output.suffix.lower() == qp.SUFFIX and isinstance(model, Predictor)
    scorer = scorer_for(model, filters, roles, above, pdfs or for_qp)
    job = Job(scorer, scorer.provenance(), table, only_candidates)
    inputs = find_inputs([catalogues] if isinstance(catalogues, str | Path) else catalogues)
    is_folder = output.is_dir() or not output.suffix
    _leave_out_output(job, inputs, output)
    if not is_folder:
        if not for_qp:
            require_format(output)
        require_free(output, overwrite)
        if pdfs and not holds_vectors(output):
            raise InputError(f"A CSV file cannot hold whole densities. Write {qp.SUFFIX}, .fits or .parquet.")
    write = (
        partial(qp.write_qp, edges=bin_edges(model), provenance=job.provenance) if for_qp else write_output
    )

    if not is_folder and len(inputs.named) == len(inputs.members) == 1 and scheduler is None:
        with job.open(inputs.members[0]) as file, job.scored(file, tally := Tally(), progress) as batches:
            write(batches, output)
    else:
        folder = output if is_folder else output.with_name(f".{output.name}.parts")
        corrections = roles.corrections if isinstance(roles, Roles) else roles
        settings = repr(
            (
                job.provenance,
                filters and list(filters),
                corrections,
                above,
                scorer.added,
                table,
                only_candidates,
            )
        )
        run = Run(job, inputs, folder, hashlib.sha256(settings.encode()).hexdigest())
        run.clear_out(overwrite or not is_folder)
        tally = run.finish(scheduler, progress)
        if is_folder:
            run.align()
        else:
            write(run.stacked(), output)
            shutil.rmtree(folder)
    remove_leftovers(output.parent, [output])

    tally.warnings += passed_over_notes(inputs.passed_over, inputs.root)
    for sentence in tally.warnings:
        warnings.warn(sentence, InputWarning, stacklevel=2)
    tally.summary = scorer.summary(tally.counts)
    return tally


def _leave_out_output(job: Job, inputs: Inputs, output: Path) -> None:
    """The output may lie among the inputs, from an earlier run. Anything else of its name is a catalogue."""

    def is_ours(member: Member) -> bool:
        if member.path in inputs.named:
            return False
        if member.path.resolve() != output:
            return member.path.resolve().parent == output and read_part(member.path) is not None
        with job.open(member) as file:
            return job.is_output(file.first.schema)

    inputs.members = [member for member in inputs.members if not is_ours(member)]
    require_apart(output, [member.path for member in inputs.members])
