"""`pdfe score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

import pdfe
from pdfe_app.cli import options
from pdfe_app.cli.console import note, progress_bar


def score(
    model: Annotated[Path, Argument(help="A file from `pdfe fit`, the page or pdfe.save.")],
    catalogues: Annotated[list[Path], Argument(help="Files, or folders of files.")],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="OUTPUT",
            help="A .csv, .fits or .parquet file; or a folder, which gets a Parquet part for each catalogue.",
        ),
    ],
    candidates: Annotated[
        bool, Option("--candidates", help="Write only the rows that reach the threshold.")
    ] = False,
    filters: Annotated[
        str | None,
        Option(metavar="NAMES", help="The catalogue's column for each of the model's, in its order."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Score the files on this Dask cluster.")
    ] = None,
    table: options.Table = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Add a model's ratio, probability and predicted class to every row.

    Memory does not grow with the catalogue. A stopped run over several files resumes where it left off.

    \b
    Examples:
      pdfe score quasars.pdfe field.fits -o scored.fits
      pdfe score quasars.pdfe field.csv --candidates -o candidates.fits
      pdfe score quasars.pdfe survey/ -o scored/ --scheduler tcp://127.0.0.1:8786
    """
    from pdfe.scoring.rows import scorer_for

    classifier = pdfe.load(model)
    with progress_bar("Scoring") as show:
        tally = pdfe.score_files(
            classifier,
            catalogues,
            output,
            filters=options.split_names(filters),
            table=table,
            only_candidates=candidates,
            overwrite=overwrite,
            scheduler=scheduler,
            progress=show,
        )
    for sentence in tally.match.notes if tally.match else ():
        note(sentence)
    if tally.kept_parts:
        note(f"Skipped {tally.kept_parts:,} files that an earlier run finished; the counts leave them out.")
    echo(f"Wrote {output}: {tally.candidates:,} of {tally.rows:,} rows are predicted {classifier.target_}.")
    for sentence in scorer_for(classifier, options.split_names(filters)).summary(tally.counts):
        echo(sentence)
