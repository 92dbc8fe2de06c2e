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
    **choices: Any,
) -> "pdfe.Analysis":
    from pdfe.photometry.selection import describe

    choices |= {"cuts": options.parse_ranges(cuts), "within": options.parse_ranges(within)}
    analysis = pdfe.Analysis(pdfe.read_catalogue(paths, table), options.split_names(filters), **choices)
    selection = analysis.selection()
    rows = f"{len(selection.X):,} rows"
    if selection.y is not None and selection.target is not None:
        rows += f", {(selection.y == selection.target).sum():,} with {selection.y.name} = {selection.target}"
    note(f"{rows}. Variables: {', '.join(analysis.variables.names)}.")
    extinctions = [
        analysis.roles.extinctions[each] for each in analysis.filters if each in analysis.roles.extinctions
    ]
    if extinctions:
        note(f"Corrected for extinction by {', '.join(extinctions)}.")
    if selection.left_out:
        note(f"Left out {sum(selection.left_out.values()):,} rows: {describe(selection.left_out)}.")
    return analysis
