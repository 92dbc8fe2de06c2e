"""From the options of `rank` and `fit` to an analysis, saying aloud what was guessed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pdfe
from pdfe_app.cli import options
from pdfe_app.cli.console import note


def read_analysis(
    paths: Sequence[Path],
    table: str | None,
    filters: str | None,
    cuts: list[str] | None,
    within: list[str] | None,
    zero_point: float | None,
    **choices: Any,
) -> "pdfe.Analysis":
    from pdfe.photometry.selection import describe

    choices |= {"cuts": options.parse_ranges(cuts), "within": options.parse_ranges(within)}
    catalogue, roles = pdfe.read_catalogue(paths, table), options.flux_roles(zero_point)
    analysis = pdfe.Analysis(catalogue, options.split_names(filters), roles=roles, **choices)
    selection = analysis.selection()
    rows = f"{len(selection.X):,} rows"
    if selection.y is not None and selection.target is not None:
        rows += f", {(selection.y == selection.target).sum():,} with {selection.y.name} = {selection.target}"
    note(f"{rows}. Variables: {', '.join(analysis.variables.names)}.")
    if selection.left_out:
        note(f"Left out {sum(selection.left_out.values()):,} rows: {describe(selection.left_out)}.")
    return analysis
