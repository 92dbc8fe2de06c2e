"""What the Density tab shows for its settings: the charts, and the script that remakes them."""

from dataclasses import replace
from typing import Any, NamedTuple

from pdfe.classification.maps import ClassMap, ClassMaps
from pdfe.core.overview import thinned
from pdfe.core.validation import Floats
from pdfe.plots.chart import Chart
from pdfe.plots.densities import Look, curves_chart, map_chart
from pdfe.plots.panels import corner_chart, slices_chart
from pdfe.plots.style import BLUE
from pdfe_app.script import density_code, evaluation_code, prelude
from pdfe_app.state import Setup

_EVERYTHING = "All rows"


class Shown(NamedTuple):
    mode: str
    names: list[str]
    classes: list[str]
    columns: list[int]  # those along x, y and z, as far as there are variables
    look: Look
    percentile: int
    charts: dict[str, Chart]
    found: ClassMap | None = None  # the slice, or the grid of the bubbles
    at: Floats | None = None  # where the slice is


def make(setup: Setup, mode: str, axes: list[str], only: str, dots: bool, percentile: int) -> Shown:
    maps, look = setup.once("class maps", lambda: _fit(setup))
    names, classes = list(setup.variables.names), [str(name) for name in look.palette]
    only = only if only in classes else ""
    look = replace(look, palette={name: hue for name, hue in look.palette.items() if only in ("", str(name))})
    columns = _columns(names, axes)
    shown, plane = Shown(mode, names, classes, columns, look, percentile, {}), columns[:2]
    if mode == "corner":
        shown.charts["corner"] = setup.once(("corner", only), lambda: corner_chart(maps, look))
    elif mode == "marginal":
        curves = [curves_chart(maps.marginal([column]), column, look) for column in plane]
        if len(plane) == 1:
            return shown._replace(charts={"map": curves[0]})
        joint = map_chart(maps.marginal(plane), plane, look, _objects(setup, look) if dots else None)
        return shown._replace(charts={"map": joint, "along x": curves[0], "along y": curves[1]})
    elif mode == "bubbles" and len(columns) == 3:
        return shown._replace(found=maps.marginal(columns))
    elif len(columns) == 3:
        series = setup.once(("slices", only, *columns), lambda: slices_chart(maps, plane, columns[2], look))
        at = maps.locus(columns[2], percentile / 100)
        found = maps.cross_section(plane, at)
        chart = map_chart(found, plane, look)
        charts = {"map": chart, "series": series}
        return shown._replace(charts=charts, found=found, at=at)
    return shown


def script(setup: Setup, shown: Shown, hidden: float, azimuth: int, elevation: int) -> str:
    columns, plane = shown.columns, shown.columns[:2]
    code = prelude(
        setup,
        "from pdfe.classification.maps import ClassMaps",
        "from pdfe.plots import bubbles, densities, panels",
        "from pdfe.plots.export import save",
    )
    if setup.label is None:
        code += f"""\
density = {density_code(setup)}.fit(selection.X)
maps, threshold = ClassMaps({{{_EVERYTHING!r}: density}}, {{{_EVERYTHING!r}: 1}}), None
"""
    else:
        code += f"""{evaluation_code(setup)}\
maps, threshold = ClassMaps.of(evaluation.classifier), evaluation.classifier.threshold_
print(f"decision boundary, ratio = {{threshold:.2f}}")
"""
    code += f"look = densities.Look({shown.look.labels!r}, {shown.look.palette!r}, threshold)\n\n"
    if shown.mode == "corner":
        return code + 'save(panels.corner_chart(maps, look), "corner.pdf", size=(8, 8))\n'
    if shown.found is None:
        joint = f'save(densities.map_chart(maps.marginal({plane}), {plane}, look), "densities.pdf")\n'
        return f"""{code}{joint if plane[1:] else ""}\
for column in {plane}:
    save(densities.curves_chart(maps.marginal([column]), column, look), f"along-{{column}}.pdf")
"""
    if shown.mode == "bubbles":
        return f"""{code}\
chart = bubbles.BubbleChart.of(maps.marginal({columns}), {columns}, look, hidden={hidden})
print(f"Densities under {{chart.cutoff:.2g}}", *(key.label for key in chart.legend()), sep="\\n")
chart.save("bubbles.pdf", azimuth={azimuth}, elevation={elevation})
"""
    return f"""{code}\
found = maps.cross_section({plane}, at=maps.locus({columns[2]}, {shown.percentile / 100}))
print(*(f"{{share:.0%}} {{name}}" for name, share in found.mixture().items()), sep=", ")
save(densities.map_chart(found, {plane}, look), "densities.pdf")
save(panels.slices_chart(maps, {plane}, {columns[2]}, look), "cross-sections.pdf", size=(6, 8))
"""


def _fit(setup: Setup) -> tuple[ClassMaps, Look]:
    labels = [setup.axis_label(name) for name in setup.variables.names]
    if setup.label is None:
        maps = ClassMaps({_EVERYTHING: setup.density().fit(setup.selection().X)}, {_EVERYTHING: 1})
        return maps, Look(labels, {_EVERYTHING: BLUE})
    classifier = setup.evaluation().classifier
    colours = {name: setup.palette[name] for name in classifier.densities_}
    return ClassMaps.of(classifier), Look(labels, colours, classifier.threshold_)


def _columns(names: list[str], wanted: list[str]) -> list[int]:
    """Each axis gets the variable that it asks for if that is free, or else the first that no axis wants."""
    wanted = wanted[: len(names)]
    spare = (name for name in names if name not in wanted)
    return [
        names.index(name if name in names and name not in wanted[:slot] else next(spare))
        for slot, name in enumerate(wanted)
    ]


def _objects(setup: Setup, look: Look) -> dict[Any, Floats]:
    """The same number of rows of each class, as the contours take no account of rarity either."""
    X, y = setup.selection().X.to_numpy(), setup.selection().y
    members = {name: X if y is None else X[y == name] for name in look.classes}
    return {name: rows[thinned(len(rows), 4500 // len(members))] for name, rows in members.items()}
