"""The three sections of the sidebar, each bound to the store."""

from typing import Any

import panel as pn
from markupsafe import Markup

import pdfe
from pdfe.photometry.selection import Selection
from pdfe_app.analysis import Catalogue, factor_name
from pdfe_app.components import Button, Note, Problem, Select, controls, stack
from pdfe_app.components.layout import split
from pdfe_app.components.upload import MAX_UPLOAD_MB, CatalogueUpload
from pdfe_app.sidebar.parts import Chips, RangeCuts, Status
from pdfe_app.store import Store, first_target

_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "width": None}
_STRIPS = (2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100)


def sidebar(store: Store) -> pn.Column:
    sections = {
        "Catalogue": _catalogue(store),
        "Variables": _variables(store),
        "Estimator": _estimator(store),
    }
    parts = []
    for number, (title, section) in enumerate(sections.items(), 1):
        parts += [Note(f"{number} · {title}", "heading", margin=(0 if number == 1 else 8, 0, 0, 0)), *section]
    return stack(*parts)


def _follow(store: Store, names: list[str], update: Any) -> None:
    store.param.watch(lambda *_: update(), names)
    update()


def _catalogue(store: Store) -> list[Any]:
    summary = Note(sizing_mode="stretch_width")
    upload = CatalogueUpload(store, "Upload", store.load, filled=True, **_WIDE)

    def fetch() -> Catalogue:
        return Catalogue.of(pdfe.fetch_sdss(), "SDSS DR17", "sdss", "pdfe.fetch_sdss()")

    def describe(selection: Selection | None = None) -> None:
        catalogue = store.catalogue
        rows = f"{len(catalogue.frame):,} rows"
        if selection is not None and selection.left_out:
            rows = f"{len(selection.X):,} of {rows} used"
        summary.show(Markup('<b>{}</b> <span class="hint">{}</span>').format(catalogue.name, rows))

    def count_rows() -> None:
        describe()
        store.runner.submit(summary, "Selecting rows", store.setup.selection, describe, lambda _: None)

    _follow(store, ["setup"], count_rows)
    buttons = split(
        upload.button,
        Button("SDSS", lambda: upload.load("Downloading from SDSS", fetch), **_WIDE),
        Button("Sample", lambda: upload.load("Loading the sample", Catalogue.sample), **_WIDE),
        columns="3fr 2fr 2fr",
    )
    formats = (
        f"CSV, FITS, VOTable, Parquet and more, up to {MAX_UPLOAD_MB:,} MB. Several files load together."
    )
    return [summary, buttons, Note(formats, "hint", sizing_mode="stretch_width"), upload.error, upload.tables]


def _variables(store: Store) -> list[Any]:
    chips, cuts, formula = Chips(), RangeCuts(), Note(kind="formula", sizing_mode="stretch_width")
    label, target = (Select(label=text, **_WIDE) for text in ("Class column", "Target"))

    def update() -> None:
        catalogue, active = store.catalogue, store.active_cuts
        roles = catalogue.roles
        formula.show(_formula(store.variable_names))
        with controls.quiet(chips, cuts):
            others = [column for column in roles.numeric if column not in roles.bands]
            chips.param.update(chosen=list(store.columns), bands=list(roles.bands), others=others)
            cuts.names = store.cut_names
            if _limits(cuts.cuts) != active or any(name not in cuts.names for name, *_ in cuts.cuts):
                cuts.cuts = [[name, *limits] for name, limits in active.items()]
        labels = {name: name for name in (*catalogue.class_columns, store.label) if name is not None}
        controls.display(label, {"(none)": None} | labels, store.label)
        classes = {str(name): name for name in catalogue.classes(store.label)}
        controls.display(target, classes or {"(none)": None}, store.target)

    _follow(store, ["catalogue", "columns", "colours", "label", "target", "cuts"], update)
    controls.on_edit(chips, lambda chosen: store.param.update(columns=chosen), "chosen")
    controls.on_edit(cuts, lambda rows: store.param.update(cuts=_limits(rows)), "cuts")
    controls.on_edit(
        label, lambda name: store.param.update(label=name, target=first_target(store.catalogue, name))
    )
    controls.on_edit(target, lambda name: store.param.update(target=name))
    kinds = controls.segments(store.param.colours, **_WIDE)
    return [chips, kinds, formula, split(label, target), cuts]


def _estimator(store: Store) -> list[Any]:
    strips = controls.select(store.param.strips, "Strips per axis", **_WIDE)
    estimate = Button("Estimate", store.estimate, **_WIDE)
    status = Status(
        label=store.runner.param.label, progress=store.runner.param.progress, pending=store.param.pending
    )
    status.on_msg(lambda _: store.runner.cancel())
    problem = Problem()
    store.runner.param.watch(lambda event: problem.show(event.new), "problem")

    def update() -> None:
        counts = sorted({*_STRIPS, store.strips or 2})  # a link may bring any number
        controls.display(strips, {"Automatic": None} | {str(count): count for count in counts}, store.strips)
        strips.visible = store.estimator == "paper"
        estimate.filled = store.pending

    _follow(store, ["estimator", "strips", "pending"], update)
    run = split(estimate, controls.switch(store.param.live, "Live"), columns="3fr 2fr")
    return [controls.segments(store.param.estimator, **_WIDE), strips, run, status, problem]


def _limits(rows: list[list[Any]]) -> dict[str, tuple[float | None, float | None]]:
    return {name: (low, high) for name, low, high in rows if (low, high) != (None, None)}


def _formula(names: tuple[str, ...]) -> Markup:
    return Markup(" · ").join(
        Markup("<span>{}</span>").format(factor_name(names, n)) for n in range(len(names))
    )
