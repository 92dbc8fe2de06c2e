"""What every tab shares, in the order of the work: catalogue, variables, estimator."""

from collections.abc import Callable
from typing import Any

import panel as pn
from markupsafe import Markup

import pdfe
from pdfe.photometry.selection import Selection
from pdfe_app.components import controls
from pdfe_app.components.base import Note, Problem
from pdfe_app.components.chips import Chips
from pdfe_app.components.cuts import Ranges
from pdfe_app.components.layout import split, stack
from pdfe_app.components.status import Status
from pdfe_app.components.upload import MAX_UPLOAD_MB, CatalogueUpload
from pdfe_app.state import Catalogue, Store, factor_name
from pdfe_app.state.store import first_target

_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "width": None}
_STRIPS = (2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100)
_FORMATS = f"CSV, FITS, VOTable, Parquet and more, up to {MAX_UPLOAD_MB:,} MB. Several files load together."


class Sidebar(pn.viewable.Viewer):
    """Three sections, each bound to the store."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        sections = {
            "Catalogue": self._catalogue(),
            "Variables": self._variables(),
            "Estimator": self._estimator(),
        }
        self._parts = []
        for number, (title, section) in enumerate(sections.items(), 1):
            heading = Note(f"{number} · {title}", "heading", margin=(0 if number == 1 else 8, 0, 0, 0))
            self._parts += [heading, *section]

    def __panel__(self) -> pn.Column:
        return stack(*self._parts)

    def _follow(self, names: list[str], update: Callable[[], None]) -> None:
        self.store.param.watch(lambda *_: update(), names)
        update()

    def _catalogue(self) -> list[Any]:
        store = self.store
        self.summary = Note(sizing_mode="stretch_width")
        self.upload = upload = CatalogueUpload(store, "Upload", store.load, filled=True, **_WIDE)

        def fetch() -> Catalogue:
            return Catalogue.of(pdfe.fetch_sdss(), "SDSS DR17", "sdss", "pdfe.fetch_sdss()")

        def describe(used: str = "") -> None:
            text = Markup('<b>{}</b> <span class="hint">{}{:,} rows{}</span>')
            rows = used, len(store.catalogue.frame), " used" if used else ""
            self.summary.show(text.format(store.catalogue.name, *rows))

        def counted(selection: Selection) -> None:
            describe(f"{len(selection.X):,} of " if selection.left_out else "")

        def count_rows() -> None:
            describe()
            store.runner.submit(self, "Selecting rows", store.setup.selection, counted, lambda _: None)

        self._follow(["setup"], count_rows)
        buttons = split(
            upload.button,
            controls.button("SDSS", lambda: upload.load("Downloading from SDSS", fetch), **_WIDE),
            controls.button("Sample", lambda: upload.load("Loading the sample", Catalogue.sample), **_WIDE),
            columns="3fr 2fr 2fr",
        )
        return [self.summary, buttons, Note(_FORMATS, "hint", **_WIDE), upload.error, upload.tables]

    def _variables(self) -> list[Any]:
        store = self.store
        self.chips, formula = Chips(**_WIDE), Note(kind="formula", **_WIDE)
        self.cuts = Ranges("Range cut", lambda cuts: store.param.update(cuts=cuts))
        label, target = (controls.menu(text, **_WIDE) for text in ("Class column", "Target"))

        def update() -> None:
            catalogue = store.catalogue
            formula.show(_formula(store.variable_names))
            self.chips.display(store.columns, catalogue.roles)
            self.cuts.display(store.cut_names, store.active_cuts)
            labels = {name: name for name in (*catalogue.class_columns, store.label) if name is not None}
            controls.display(label, {"(none)": None} | labels, store.label)
            classes = {str(name): name for name in catalogue.classes(store.label)}
            controls.display(target, classes or {"(none)": None}, store.target)

        def choose_label(name: str | None) -> None:
            store.param.update(label=name, target=first_target(store.catalogue, name))

        self._follow(["catalogue", "columns", "colours", "label", "target", "cuts"], update)
        controls.on_edit(self.chips, lambda chosen: store.param.update(columns=chosen), "chosen")
        controls.on_edit(label, choose_label)
        controls.on_edit(target, lambda name: store.param.update(target=name))
        kinds = controls.segments(store.param.colours, **_WIDE)
        return [self.chips, kinds, formula, split(label, target), self.cuts]

    def _estimator(self) -> list[Any]:
        store = self.store
        strips = controls.select(store.param.strips, "Strips per axis", **_WIDE)
        estimate = controls.button("Estimate", store.estimate, **_WIDE)
        problem = Problem()
        store.runner.param.watch(lambda event: problem.show(event.new), "problem")

        def update() -> None:
            counts = sorted({*_STRIPS, store.strips or 2})  # a link may bring any number
            controls.display(strips, {"Automatic": None} | {str(n): n for n in counts}, store.strips)
            strips.visible = store.estimator == "paper"
            estimate.css_classes = ["filled"] if store.pending else []

        self._follow(["estimator", "strips", "pending"], update)
        run = split(estimate, controls.switch(store.param.live, "Live"), columns="3fr 2fr")
        return [controls.segments(store.param.estimator, **_WIDE), strips, run, Status(store), problem]


def _formula(names: tuple[str, ...]) -> Markup:
    factors = (Markup("<span>{}</span>").format(factor_name(names, n)) for n in range(len(names)))
    return Markup(" · ").join(factors)
