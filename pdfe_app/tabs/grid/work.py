"""Which strips the Grid & strips tab shows, and the Python that finds the same."""

from typing import Any, NamedTuple

from pdfe.inspection.objects import class_names
from pdfe.inspection.strips import StripMap
from pdfe_app.state import HandedRows, Setup


class Result(NamedTuple):
    strips: StripMap
    classes: dict[str, Any]  # those that have usable rows, by name
    population: Any  # the class that was fitted, or None for all rows
    handed: HandedRows | None


def find_strips(
    setup: Setup, handed: HandedRows | None, population: str | None, level: int, across: str
) -> Result:
    analysis = setup.analysis
    if handed is not None:
        classes, chosen = {}, None
        fitted = StripMap(analysis.density(order=range(handed.X.shape[1])).fit(handed.X), handed.X)
    else:
        classes = class_names(analysis)
        chosen = classes.get(str(analysis.selection().target) if population is None else population)
        fitted = analysis.once(("strips", chosen), lambda: StripMap.of(analysis, chosen))
    strips = StripMap(fitted.model, fitted.objects, level, across if across in fitted.names else None)
    return Result(strips, classes, chosen, handed)


def strips_code(setup: Setup, result: Result, number: int) -> str:
    """Python that defines `strips` and `palette`, and prints the numbers of one strip."""
    strips = result.strips
    view = f"level={strips.level}, across={strips.names[strips.across]!r}"
    if result.handed is None:
        opening = setup.prelude("from pdfe import plots")
        opening += f"strips = pdfe.StripMap.of(analysis, population={result.population!r}, {view})\n"
    else:
        opening = f"{result.handed.script}strips = pdfe.StripMap(pdfe.{strips.model!r}.fit(X), X, {view})\n"
    return f"""{opening}\
rows, curve = strips.members({number}), strips.strips[{number}].curve
print(f"Strip {number + 1} of {{len(strips.strips):,}}")
print(f"{{len(rows):,}} rows, {{curve.n_terms}} Chebyshev terms")

palette = plots.Palette({list(setup.palette)!r})
"""
