"""`pdfe score`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

import pdfe
from pdfe.core.atomic import require_apart, require_free
from pdfe_app.cli import options
from pdfe_app.cli.console import note, progress_bar
from pdfe_app.cli.priors import FORMS, SKY, with_prior


def score(
    model: Annotated[Path, Argument(help="A file from `pdfe fit`, the page or pdfe.save.")],
    catalogues: Annotated[list[Path], Argument(help="Files, or folders such as a HATS catalogue.")],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="OUTPUT",
            help="A .csv, .ecsv, .fits, .parquet or .vot file; or a folder, for a Parquet part a catalogue.",
        ),
    ],
    candidates: Annotated[
        bool, Option("--candidates", help="Write only the rows that reach the threshold.")
    ] = False,
    filters: Annotated[
        str | None,
        Option(metavar="NAMES", help="The catalogue's column for each of the model's, in its order."),
    ] = None,
    prior: Annotated[
        str | None,
        Option(metavar="SHARE", help=f"Another prior: {FORMS}; or {SKY}, to estimate it from CATALOGUES."),
    ] = None,
    purity: Annotated[
        float | None, Option(metavar="SHARE", help="Set the threshold for this purity at the prior.")
    ] = None,
    save_model: Annotated[
        Path | None, Option(metavar="MODEL", help="Also save the model with that prior and threshold.")
    ] = None,
    above: Annotated[
        float | None,
        Option(metavar="VALUE", help="Add the probability that the predicted column exceeds this."),
    ] = None,
    pdfs: Annotated[
        bool, Option("--pdfs", help="Add each row's whole density. An OUTPUT named .hdf5 has it, for qp.")
    ] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Score the files on this Dask cluster.")
    ] = None,
    zero_point: options.ZeroPoint = None,
    no_extinction: options.NoExtinction = False,
    roles: options.Roles = None,
    table: options.Table = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Add a model's scores to every row.

    Memory does not grow with the catalogue. A stopped run over several files resumes where it left off.

    \b
    Examples:
      pdfe score quasars.pdfe field.fits -o scored.fits
      pdfe score quasars.pdfe field.csv --candidates -o candidates.fits
      pdfe score quasars.pdfe field.fits --prior sky --purity 0.8 --candidates -o candidates.fits
      pdfe score redshifts.pdfe field.fits --above 3 -o densities.hdf5
      pdfe score quasars.pdfe survey/ -o scored/ --scheduler tcp://127.0.0.1:8786
    """
    fitted = pdfe.load(model)
    reading: dict[str, Any] = {
        "filters": options.split_names(filters),
        "roles": options.band_roles(zero_point, no_extinction, roles),
        "table": table,
        "scheduler": scheduler,
    }
    if save_model:
        require_apart(save_model, [*catalogues, output])
        require_free(save_model, overwrite)
    if prior is not None or purity is not None:
        if output.suffix and not output.is_dir():
            require_free(output, overwrite)  # before a long first pass
        fitted = with_prior(fitted, prior, purity, catalogues, **reading)
    with progress_bar("Scoring") as show:
        tally = pdfe.score_files(
            fitted,
            catalogues,
            output,
            above=above,
            pdfs=pdfs,
            only_candidates=candidates,
            overwrite=overwrite,
            progress=show,
            **reading,
        )
    if save_model:
        pdfe.save(fitted, save_model)
    if renamed := [f"{column} for {name}" for name, column in tally.columns.items() if column != name]:
        note(f"Used {', '.join(renamed)}.")
    for sentence in tally.assumed:
        note(sentence)
    if tally.kept_parts:
        note(f"Parts kept from an earlier run, and counted: {tally.kept_parts:,}.")
    if tally.removed_parts:
        note(
            f"Parts removed, since their catalogues are no longer among the inputs: {tally.removed_parts:,}."
        )
    target = getattr(getattr(fitted, "classifier_", fitted), "target_", None)
    outcome = "have a prediction" if target is None else f"are predicted {target}"
    if above is not None:
        outcome = f"are probably {target or 'objects'} with {fitted.predicted_} above {above:g}"
    echo(f"Wrote {output}: {tally.candidates:,} of {tally.rows:,} rows {outcome}.")
    for sentence in tally.summary:
        echo(sentence)
