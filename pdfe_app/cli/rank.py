"""`pdfe rank`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option, echo

import pdfe
from pdfe.core.atomic import require_apart, require_free
from pdfe_app.cli import options
from pdfe_app.cli.console import engine_progress, note
from pdfe_app.cli.training import read_analysis

if TYPE_CHECKING:
    import pandas as pd


def rank(
    catalogues: options.Labelled,
    filters: options.Filters = None,
    predict: options.Predict = None,
    label: options.Label = None,
    no_classes: options.NoClasses = False,
    target: options.Target = None,
    within: options.Within = None,
    cuts: options.Cuts = None,
    weights: options.Weights = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="TABLE", help="Also write a .csv, .fits or .parquet table."),
    ] = None,
    colours: options.Colours = False,
    estimator: Annotated[Literal["adaptive", "paper"], Option(help="The density estimator.")] = "adaptive",
    zero_point: options.ZeroPoint = None,
    no_extinction: options.NoExtinction = False,
    roles: options.Roles = None,
    table: options.Table = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Rank the subsets of filters by how well they pick out a class, or predict a column.

    \b
    Examples:
      pdfe rank sdss.csv
      pdfe rank sdss.fits --filters u,g,r --target STAR -o ranking.csv
      pdfe rank quasars.csv stars.csv galaxies.csv
      pdfe rank sdss.csv --predict redshift --target GALAXY
    """
    from pdfe.tables.export import require_format

    if output is not None:
        require_format(output)
        require_apart(output, catalogues)
        require_free(output, overwrite)
    analysis = read_analysis(
        *(catalogues, table, filters, cuts, within),
        roles=options.band_roles(zero_point, no_extinction, roles),
        colours=colours,
        predict=predict,
        label=False if no_classes else label,
        target=target,
        weights=weights,
        estimator=estimator,
    )
    with engine_progress("Ranking"):
        ranking = analysis.ranking()
    if output is not None:
        pdfe.write_table(ranking, output)
    if predict is None:
        _show_classes(ranking)
    else:
        _show_predictors(ranking, analysis.study.evaluation().rows_are)


def _show_predictors(ranking: "pd.DataFrame", rows_are: str) -> None:
    hidden = ["n_filters", "rows", "pit_ks", "coverage95"]
    echo(ranking.drop(columns=hidden).to_string(index=False, float_format="{:.4f}".format))
    note(f"The order is by cde_loss, lowest first, on the same {ranking['rows'].iloc[0]:,} {rows_are}.")


def _show_classes(ranking: "pd.DataFrame") -> None:
    ranked = ranking[ranking["auc"].notna()]
    hidden = ["n_filters", "accuracy", "j", "threshold", "test_rows", "reason"]
    echo(ranked.drop(columns=hidden, errors="ignore").to_string(index=False, float_format="{:.4f}".format))
    for row in ranking[ranking["auc"].isna()].itertuples():
        echo(f"Not ranked: {row.filters}. {row.reason}")
    note(
        "The order is by selection_auc, on held-out training rows. The other figures are on the same "
        f"{ranked['test_rows'].iloc[0]:,.0f} test rows for every subset."
    )
