"""`pdfe fit`."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option, echo

import pdfe
from pdfe.core.atomic import require_apart, require_free
from pdfe_app.cli import options
from pdfe_app.cli.console import engine_progress, note
from pdfe_app.cli.priors import FORMS, parse_prior
from pdfe_app.cli.training import read_analysis


def _share(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise BadParameter("it is a share between 0 and 1, such as 0.9 for 90%.")
    return value


def _share_option(text: str) -> object:
    return Option(metavar="SHARE", callback=_share, help=text)


def fit(
    catalogues: options.Labelled,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    filters: options.Filters = None,
    predict: options.Predict = None,
    label: options.Label = None,
    no_classes: options.NoClasses = False,
    target: options.Target = None,
    within: options.Within = None,
    cuts: options.Cuts = None,
    weights: options.Weights = None,
    prior: Annotated[
        str | None,
        Option(
            metavar="SHARE", help=f"The target among the objects to be scored: {FORMS}. Default: as here."
        ),
    ] = None,
    purity: Annotated[
        float | None, _share_option("Set the threshold for this purity at the prior. Default: the best J.")
    ] = None,
    colours: options.Colours = False,
    estimator: Annotated[
        options.Estimator, Option(help="The density estimator; edr uses each object's errors.")
    ] = options.Estimator.ADAPTIVE,
    zero_point: options.ZeroPoint = None,
    no_extinction: options.NoExtinction = False,
    roles: options.Roles = None,
    table: options.Table = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Fit a classifier, or a model of redshifts, and save it for `pdfe score`.

    \b
    Examples:
      pdfe fit sdss.csv -o quasars.pdfe
      pdfe fit sdss.csv --filters u,g,r --prior 0.02 --purity 0.9 -o pure.pdfe
      pdfe fit sdss.csv --within '2.2<redshift<3.5' --cut 'r<22' -o forest.pdfe
      pdfe fit sdss.csv --predict redshift -o redshifts.pdfe
    """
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
        estimator=estimator.value,
        prior=parse_prior(prior),
        rule=None if purity is None else pdfe.ForPurity(purity),
    )
    (_save_classifier if predict is None else _save_conditional)(analysis, output)


def _save_conditional(analysis: "pdfe.Analysis", output: Path) -> None:
    with engine_progress("Fitting"):
        model = analysis.conditional()
    pdfe.save(model, output)
    for reason, count in model.left_out_.items():
        note(f"Not used for {model.predicted_}: {count:,} rows in which {reason}.")
    classes = f" for each of {', '.join(map(str, model.classes_))}" if hasattr(model, "classes_") else ""
    echo(f"Saved {output}: the density of {model.predicted_}{classes}, from {model.n_rows_:,} rows.")


def _save_classifier(analysis: "pdfe.Analysis", output: Path) -> None:
    with engine_progress("Fitting"):
        model = analysis.classifier()
    pdfe.save(model, output)
    if copies := analysis.count_copies():
        note(f"Counted once: {copies:,} of the rows repeat another's object.")
    echo(f"Saved {output}, with threshold {model.threshold_:.6g}.")
    if expected := model.expected():
        echo(f"Held-out AUC {model.held_out_auc_:.4f}. {expected}")
    else:
        echo("There are too few rows to test it.")
