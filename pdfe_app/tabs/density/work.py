"""What the Density tab shows for its settings: the charts with their words, and the start of its script."""

from typing import Any, NamedTuple

from pdfe import plots
from pdfe.analysis import Analysis
from pdfe.errors import InputError
from pdfe.inspection.maps import ClassMaps
from pdfe.plots.chart import Chart
from pdfe.plots.densities import enclosed_shares
from pdfe.plots.style import SERIES
from pdfe_app.state import Setup

TOO_FEW = "This view needs three variables or more."


class Picture(NamedTuple):
    chart: Chart | str
    caption: str = ""
    title: str | None = None


class Shown(NamedTuple):
    analysis: Analysis
    maps: ClassMaps
    mode: str
    axes: list[str]  # the variables along x, y and z, as far as there are any
    percentile: int
    style: dict[str, Any]  # the arguments that all the figures take
    pictures: dict[str, Picture]  # by card; none for the bubbles, which are drawn as they turn


def make(
    setup: Setup, decided: Analysis, mode: str, axes: list[str], only: str, dots: bool, percentile: int
) -> Shown:
    """`decided` has the rule and the prior of Classify, which the boundary follows."""
    analysis = setup.analysis.replace(rule=decided.rule, prior=decided.prior)
    try:
        maps = ClassMaps.of(analysis)
    except InputError:  # if the wanted purity cannot be had, Classify shows the best J too
        maps = ClassMaps.of(analysis := setup.analysis)
    style = {
        "only": next((name for name in maps.densities if str(name) == only), None),
        "palette": setup.palette,
    }
    shown = Shown(analysis, maps, mode, _assign(maps.names, axes), percentile, style, {})
    if mode == "corner":
        caption = f"{_contours(shown)}. The diagonal names each column and row. Click a panel to open it."
        return shown._replace(pictures={"corner": Picture(plots.corner.chart(maps, **style), caption)})
    if mode == "marginal":
        return shown._replace(pictures=_marginals(shown, dots))
    if len(shown.axes) < 3:
        return shown._replace(pictures={"map": Picture(TOO_FEW, "", "Class densities")})
    if mode == "slices":
        return shown._replace(pictures=_slices(shown))
    maps.marginal(maps.columns(shown.axes))  # here, so that drawing the bubbles need not wait
    return shown


def maps_code(setup: Setup, shown: Shown) -> str:
    """Python that defines `maps` and `palette`, and prints the numbers of the captions."""
    code = (
        setup.prelude("from pdfe import plots", analysis=shown.analysis)
        + "maps = pdfe.ClassMaps.of(analysis)\n"
    )
    if shown.maps.threshold is not None:
        code += 'print(f"decision boundary, ratio = {maps.threshold:.2f}")\n'
    if "series" in shown.pictures and len(shown.maps.densities) > 1:
        *plane, along = shown.maps.columns(shown.axes)
        code += f"""\
mixture = maps.cross_section({plane}, at=maps.locus({along}, {shown.percentile / 100})).mixture()
print(*(f"{{share:.0%}} {{name}}" for name, share in mixture.items()), sep=", ")
"""
    return f"{code}\npalette = plots.Palette({list(setup.palette)!r})\n"


def _marginals(shown: Shown, dots: bool) -> dict[str, Picture]:
    maps, plane = shown.maps, shown.axes[:2]
    classified, has_others = maps.threshold is not None, len(maps.names) > 2

    def along(name: str) -> Picture:
        bar = f" The bar: what {name} alone would select." if classified else ""
        chart = plots.class_densities.chart(maps, [name], **shown.style)
        return Picture(chart, f"Each curve has an area of one.{bar}", f"Density of {name}")

    if len(plane) == 1:
        return {"map": along(plane[0])}
    caption = _contours(shown) + (", with the other variables integrated out." if has_others else ".")
    if classified:
        alone = " in these two variables alone" if has_others else ""
        caption += f" The dashed line parts {next(iter(maps.densities))} from the rest{alone}."
    variables = shown.analysis.variables
    is_ridge = all(variables.are_magnitudes) and not variables.colours
    caption += " Colours, in the sidebar, spreads the ridge out." if is_ridge else " Drag to zoom."
    chart = plots.class_densities.chart(maps, plane, objects=dots, **shown.style)
    return {
        "map": Picture(chart, caption, "Class densities"),
        "along x": along(plane[0]),
        "along y": along(plane[1]),
    }


def _slices(shown: Shown) -> dict[str, Picture]:
    maps, axes = shown.maps, shown.axes
    chart = plots.class_slice.chart(maps, axes, percentile=shown.percentile, **shown.style)
    *plane, along = maps.columns(axes)
    caption = f"{_contours(shown)} within this slice."
    if len(maps.densities) > 1:
        mixture = maps.cross_section(plane, maps.locus(along, shown.percentile / 100)).mixture()
        shares = [f"{share:.0%} {name}" for name, share in mixture.items()]
        caption += f" The objects here are {', '.join(shares[: len(SERIES)])}."
    title, _, held = chart.title.partition("; ")
    if held:
        caption += f" The other variables follow the data: {held}."
    advice = f"From the 5th to the 95th percentile of {axes[2]}. Click a panel to go there."
    series = plots.slice_series.chart(maps, axes, **shown.style)
    return {"map": Picture(chart, caption, title), "series": Picture(series, advice)}


def _contours(shown: Shown) -> str:
    classes = len(shown.maps.densities) if shown.style["only"] is None else 1
    *inner, outer = (f"{100 * share:.0f}" for share in enclosed_shares(classes)[::-1])
    whose = "each class" if classes > 1 else "the probability"
    return f"Contours enclose {', '.join(inner)} and {outer}% of {whose}"


def _assign(names: tuple[str, ...], wanted: list[str]) -> list[str]:
    """Each axis gets the variable that it asks for if that is free, or else the first that no axis wants."""
    wanted = wanted[: len(names)]
    spare = (name for name in names if name not in wanted)
    return [
        name if name in names and name not in wanted[:slot] else next(spare)
        for slot, name in enumerate(wanted)
    ]
