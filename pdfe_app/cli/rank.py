"""`pdfe rank`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option, echo

import pdfe
from pdfe.core.atomic import require_free
from pdfe_app.cli import options
from pdfe_app.cli.console import note, progress_bar
from pdfe_app.cli.training import read_training


def rank(
    catalogues: options.Labelled,
    filters: options.Filters = None,
    label: options.Label = None,
    target: options.Target = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="TABLE", help="Also write a .csv, .fits or .parquet table."),
    ] = None,
    colours: options.Colours = False,
    estimator: Annotated[Literal["adaptive", "paper"], Option(help="The density estimator.")] = "adaptive",
    table: options.Table = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Rank the subsets of filters by how well they pick out a class.

    \b
    Examples:
      pdfe rank sdss.csv
      pdfe rank sdss.fits --filters u,g,r --target STAR -o ranking.csv
      pdfe rank quasars.csv stars.csv galaxies.csv
    """
    from pdfe.tables.export import require_format

    if output is not None:
        require_format(output)
        require_free(output, overwrite)
    variables, selection, chosen, density = read_training(
        catalogues, table, filters, label, target, options.Estimator(estimator)
    )
    from pdfe.classification.ranking import count_subsets

    subsets = []
    with progress_bar("Ranking") as show:
        for subset in pdfe.rank_filters(selection.X, selection.y, chosen, density, colours):
            subsets.append(subset)
            show(len(subsets), count_subsets(len(variables.columns)), "subsets")
    ranking = pdfe.ranking_table(subsets)
    if output is not None:
        pdfe.write_table(ranking, output)
    shown = ranking.drop(columns=["n_filters", "accuracy", "j", "threshold"])
    echo(shown.to_string(index=False, float_format="{:.4f}".format))
    note("The order is by selection_auc, on held-out training rows; the other figures are on test rows.")
