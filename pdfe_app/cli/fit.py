"""`pdfe fit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option, echo

import pdfe
from pdfe.core.atomic import require_free
from pdfe.errors import InputError
from pdfe_app.cli import options
from pdfe_app.cli.console import engine_progress
from pdfe_app.cli.training import read_training

if TYPE_CHECKING:
    from pdfe.classification.evaluation import Evaluation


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
    label: options.Label = None,
    target: options.Target = None,
    prior: Annotated[
        float | None,
        _share_option("The target's share of the objects to be scored. Default: as in CATALOGUE."),
    ] = None,
    purity: Annotated[
        float | None, _share_option("Set the threshold for this purity at the prior. Default: the best J.")
    ] = None,
    colours: options.Colours = False,
    estimator: Annotated[
        options.Estimator, Option(help="The density estimator; edr uses each object's errors.")
    ] = options.Estimator.ADAPTIVE,
    table: options.Table = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Fit a classifier and save it for `pdfe score`.

    \b
    Examples:
      pdfe fit sdss.csv -o quasars.pdfe
      pdfe fit sdss.csv --filters u,g,r --prior 0.02 --purity 0.9 -o pure.pdfe
    """
    require_free(output, overwrite)
    variables, selection, chosen, density = read_training(
        catalogues, table, filters, label, target, estimator, colours
    )
    model = pdfe.DensityClassifier(density, chosen, prior, variables)
    with engine_progress("Fitting"):
        if purity is None:
            model.fit(selection.rows, selection.y)
            tested = model.held_out_auc_ >= 0  # NaN where there were too few rows to spare
            outcome = f"Held-out AUC {model.held_out_auc_:.4f}." if tested else "Too few rows to test it."
        else:
            # The threshold belongs to the densities that it was measured with, so those are saved.
            evaluation = pdfe.evaluate(model, selection.rows, selection.y)
            model, outcome = evaluation.classifier, _set_purity(evaluation, purity)
    pdfe.save(model, output)
    echo(f"Saved {output}, with threshold {model.threshold_:.6g}. {outcome}")


def _set_purity(evaluation: "Evaluation", purity: float) -> str:
    threshold = evaluation.threshold_for_purity(purity)
    if threshold is None:
        raise InputError(
            f"The test rows support no threshold for {100 * purity:g}% purity at this prior, "
            f"only for {evaluation.highest_purity():.0%}; add filters or rows, or ask for less."
        )
    evaluation.classifier.threshold_ = threshold
    measures = evaluation.at(threshold)
    return f"On test rows: purity {measures.purity:.1%}, completeness {measures.recall:.1%}."
