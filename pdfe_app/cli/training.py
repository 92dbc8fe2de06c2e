"""From the options of `rank` and `fit` to labelled rows, saying aloud what was guessed."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pdfe
from pdfe.errors import InputError
from pdfe_app.cli.console import note
from pdfe_app.cli.options import Estimator, split_names

if TYPE_CHECKING:
    from pdfe.core.base import Density
    from pdfe.photometry.selection import Selection
    from pdfe.photometry.variables import Variables


class Training(NamedTuple):
    variables: "Variables"
    selection: "Selection"
    target: Any
    density: "Density"


def read_training(
    paths: Sequence[Path],
    table: str | None,
    filters: str | None,
    label: str | None,
    target: str | None,
    estimator: Estimator,
    colours: bool = False,
) -> Training:
    from pdfe.core.validation import quoted
    from pdfe.photometry.classes import find_class, guess_target
    from pdfe.photometry.roles import find_column, find_filters
    from pdfe.photometry.selection import describe

    catalogue = pdfe.read_catalogue(paths, table)
    roles, names = pdfe.guess_roles(catalogue), split_names(filters)
    columns = roles.bands if names is None else find_filters(catalogue, names)
    if not columns:
        raise InputError(
            f"No filters were found; name some with --filters, among {quoted(roles.numeric[:12])}."
        )
    label = roles.label if label is None else find_column(catalogue.columns, label)
    if label is None:
        raise InputError("No column of classes was found; name it with --label, or give one file per class.")
    if label in columns:
        raise InputError(f"Column {label!r} holds the classes, so it cannot be a filter too.")
    uses_errors = estimator is Estimator.EDR
    if uses_errors and (unpaired := [column for column in columns if column not in roles.errors]):
        raise InputError(f"EDR needs errors, and no column of errors was found for {quoted(unpaired)}.")

    variables = pdfe.Variables(
        columns, colours, [roles.errors[name] for name in columns] if uses_errors else None
    )
    selection = pdfe.select_rows(catalogue, variables, label, keep_incomplete=uses_errors)
    chosen = guess_target(selection.y) if target is None else find_class(selection.y, target)
    if chosen is None:
        classes = quoted(selection.y.value_counts().index.tolist()[:10])
        raise InputError(f"Column {label!r} has no class of quasars; choose --target among {classes}.")
    note(
        f"{len(selection.X):,} rows, {(selection.y == chosen).sum():,} with {label} = {chosen}. "
        f"Variables: {', '.join(variables.names)}."
    )
    if selection.left_out:
        note(f"Left out {sum(selection.left_out.values()):,} rows: {describe(selection.left_out)}.")
    kinds = {Estimator.ADAPTIVE: "AdaptiveProduct", Estimator.PAPER: "ProductArray", Estimator.EDR: "EDR"}
    return Training(variables, selection, chosen, getattr(pdfe, kinds[estimator])())
