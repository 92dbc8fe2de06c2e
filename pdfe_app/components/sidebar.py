"""What every tab shares, in the order of the work: catalogue, variables, classes, estimator."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import panel as pn
from markupsafe import Markup

from pdfe.analysis import Analysis
from pdfe.errors import InputError
from pdfe.photometry.variables import Variables
from pdfe.scoring.scorer import plural
from pdfe_app.components import controls
from pdfe_app.components.base import Note, Problem
from pdfe_app.components.chips import Chips
from pdfe_app.components.cuts import Ranges
from pdfe_app.components.layout import split, stack
from pdfe_app.components.selection import SelectionTools
from pdfe_app.components.status import Status
from pdfe_app.components.upload import MAX_UPLOAD_MB, CatalogueUpload, ZeroPoint
from pdfe_app.state import Catalogue, Store, factor_name

_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "width": None}
_STRIPS = (2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100)
_FORMATS = f"CSV, FITS, VOTable, Parquet and more, up to {MAX_UPLOAD_MB:,} MB. Several files load together."


class Sidebar(pn.viewable.Viewer):
    """Four sections and the selection, each bound to the store."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.selection = SelectionTools(store)
        sections = {
            "Catalogue": self._catalogue(),
            "Variables": self._variables(),
            "Classes": self._classes(),
            "Estimator": self._estimator(),
        }
        self._parts = []
        for number, (title, section) in enumerate(sections.items(), 1):
            heading = Note(f"{number} · {title}", "heading", margin=(0 if number == 1 else 8, 0, 0, 0))
            self._parts += [heading, *section]

    def __panel__(self) -> pn.Column:
        return stack(*self._parts, self.selection)

    def _follow(self, names: list[str], update: Callable[[], None]) -> None:
        self.store.param.watch(lambda *_: update(), names)
        update()

    def _catalogue(self) -> list[Any]:
        store = self.store
        self.summary = Note(sizing_mode="stretch_width")
        self.upload = upload = CatalogueUpload(store, "Upload", self._load, filled=True, **_WIDE)
        self.zero_point = ZeroPoint(lambda catalogue: store.choose(catalogue=catalogue), **_WIDE)

        def describe(used: int | None = None) -> None:
            catalogue = store.catalogue
            rows = plural(len(catalogue.frame), "row")
            if used not in (None, len(catalogue.frame)):
                rows = f"{used:,} of {rows} used"
            hint = ". ".join([rows, *catalogue.frame.attrs.get("notes", ())])
            self.summary.show(Markup('<b>{}</b> <span class="hint">{}</span>').format(catalogue.name, hint))

        def count_rows() -> None:
            analysis = store.setup.analysis
            describe()
            work = partial(_rows_used, analysis)
            store.runner.submit(self, "Selecting rows", work, describe, lambda _: None)

        self._follow(["setup"], count_rows)
        self._follow(["catalogue"], lambda: self.zero_point.display(store.catalogue))
        buttons = split(
            upload.button,
            controls.button("SDSS", lambda: upload.load("Downloading from SDSS", Catalogue.sdss), **_WIDE),
            controls.button("Sample", lambda: upload.load("Loading the sample", Catalogue.sample), **_WIDE),
            columns="3fr 2fr 2fr",
        )
        formats = Note(_FORMATS, "hint", **_WIDE)
        return [self.summary, buttons, formats, upload.error, upload.tables, self.zero_point.box]

    def _load(self, catalogue: Catalogue) -> None:
        catalogue.require_numbers()
        self.store.load(catalogue)

    def _variables(self) -> list[Any]:
        store = self.store
        self.chips, formula = Chips(**_WIDE), Note(kind="formula", **_WIDE)
        self.cuts = Ranges("Range cut", lambda cuts: store.param.update(cuts=cuts))

        def update() -> None:
            formula.show(_formula(store))
            self.chips.display(store.columns, store.catalogue.roles)
            self.cuts.display(store.range_names, store.cuts)

        self._follow(["catalogue", "columns", "colours", "cuts"], update)
        controls.on_edit(self.chips, lambda chosen: store.param.update(columns=chosen), "chosen")
        return [self.chips, controls.segments(store.param.colours, **_WIDE), formula, self.cuts]

    def _classes(self) -> list[Any]:
        store = self.store
        label, target = controls.menu("Class column", **_WIDE), controls.menu("Target", **_WIDE)
        self.within = Ranges("Target range", lambda within: store.param.update(within=within))

        def update() -> None:
            catalogue = store.catalogue
            controls.display(label, _or_none([*catalogue.class_columns, store.label]), store.label)
            classes = {
                str(name): name
                for name in [*catalogue.classes(store.label), store.target]
                if name is not None
            }
            controls.display(target, classes or _or_none([]), store.target)
            redshift = [catalogue.roles.redshift] if catalogue.roles.redshift else []
            self.within.display([*redshift, *store.range_names], store.within)

        def choose_label(name: str | None) -> None:
            store.param.update(label=name, target=store.catalogue.first_target(name))

        self._follow(["catalogue", "label", "target", "within"], update)
        controls.on_edit(label, choose_label)
        controls.on_edit(target, lambda name: store.param.update(target=name))
        return [split(label, target), self.within]

    def _estimator(self) -> list[Any]:
        store = self.store
        strips = controls.select(store.param.strips, "Strips per axis", **_WIDE)
        weights = controls.select(store.param.weights, "Weights", **_WIDE)
        estimate = controls.button("Estimate", store.estimate, **_WIDE)
        problem = Problem()
        store.runner.param.watch(lambda event: problem.show(event.new), "problem")

        def update() -> None:
            counts = sorted({*_STRIPS, store.strips or 2})  # a link may bring any number
            controls.display(strips, {"Automatic": None} | {str(n): n for n in counts}, store.strips)
            roles = store.catalogue.roles
            others = [column for column in roles.numeric if roles.role_of(column) == "other"]
            controls.display(weights, _or_none([*others, store.weights]), store.weights)
            strips.visible = store.estimator == "paper"
            estimate.css_classes = ["filled"] if store.pending else []

        self._follow(["catalogue", "weights", "estimator", "strips", "pending"], update)
        run = split(estimate, controls.switch(store.param.live, "Live"), columns="3fr 2fr")
        return [
            controls.segments(store.param.estimator, **_WIDE),
            strips,
            weights,
            run,
            Status(store),
            problem,
        ]


def _rows_used(analysis: Analysis) -> int:
    try:
        return len(analysis.selection().X)
    except InputError:  # the open tab says why
        return 0


def _or_none(columns: Iterable[str | None]) -> dict[str, str | None]:
    return {"(none)": None} | {column: column for column in columns if column is not None}


def _formula(store: Store) -> Markup:
    bands = store.catalogue.roles.photometry
    try:
        names = Variables(
            store.columns, store.colours, bands=[bands[c] for c in store.columns if c in bands]
        ).names
    except InputError:
        return Markup()
    factors = (Markup("<span>{}</span>").format(factor_name(names, n)) for n in range(len(names)))
    return Markup(" · ").join(factors)
