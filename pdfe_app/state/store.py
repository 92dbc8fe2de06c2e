"""The state of one page. Nothing here is shared between visitors."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd
import param

from pdfe.analysis import Analysis
from pdfe.errors import InputError
from pdfe_app.state.catalogue import Catalogue
from pdfe_app.state.runner import Runner
from pdfe_app.state.selection import Selected
from pdfe_app.state.setup import ESTIMATORS, Setup

CHOICES = ("colours", "label", "target", "within", "cuts", "weights", "estimator", "strips")  # as in Analysis
REGIONS = ("inside", "classes")  # the choices that are made of a selection
MOST_LIVE_ROWS = 200_000  # beyond this a fit takes seconds, so it waits for the button


class HandedRows(NamedTuple):
    """Rows that another tab hands to Grid & strips. `script` is Python that leaves them in `X`."""

    name: str
    X: pd.DataFrame
    script: str
    simulated: bool = False


class File(NamedTuple):
    name: str
    content: bytes


class Store(param.Parameterized):
    """The sidebar's choices, and `setup`: the analysis that the tabs are showing."""

    catalogue: Catalogue = param.ClassSelector(class_=Catalogue)  # type: ignore[assignment]
    columns = param.List([], item_type=str)
    colours: Any = param.Selector(objects={"Magnitudes": False, "Colours": True})
    label = param.String(None, allow_None=True)
    target = param.Parameter(None)
    within = param.Dict({})
    cuts = param.Dict({})
    inside = param.Parameter(None)
    classes = param.Dict({})
    weights = param.String(None, allow_None=True)
    estimator: Any = param.Selector(objects=ESTIMATORS)
    strips = param.Integer(None, bounds=(2, 100), allow_None=True)
    live = param.Boolean(True)
    decision = param.Dict({}, doc="Classify's `rule` and `prior`, which change no fit.")

    setup: Setup = param.ClassSelector(class_=Setup)  # type: ignore[assignment]
    analysis: Analysis = param.Parameter(doc="That of `setup`, with the `decision`.")  # type: ignore[assignment]
    pending = param.Boolean(False, doc="The choices have changed since `setup`.")
    simulated = param.Boolean(False)
    handed = param.ClassSelector(class_=HandedRows)
    file = param.ClassSelector(class_=File, doc="Set for a moment, for the browser to save.")
    tab = param.String("Grid & strips")
    dark = param.Boolean(False)

    def __init__(self, catalogue: Catalogue, runner: Runner | None = None) -> None:
        super().__init__()
        self.runner = runner or Runner()
        self.selection = Selected(self)
        self.param.watch(
            self._on_choice, ["catalogue", "columns", "live", *CHOICES, *REGIONS], precedence=1
        )  # after the views' reset
        self.param.watch(self._on_decision, "decision")
        self.load(catalogue)

    @property
    def range_names(self) -> list[str]:
        """What the menus offer for a range: the columns, the bands of fluxes, and neighbours' colours."""
        roles = self.catalogue.roles
        names = {
            column: roles.photometry[column].name if column in roles.fluxes else column
            for column in roles.numeric
        }
        lists = ([names.get(column, column) for column in each] for each in (self.columns, roles.bands))
        colours = [f"{blue}-{red}" for each in lists for blue, red in pairwise(each)]
        return list(dict.fromkeys([*(names[band] for band in roles.bands), *colours, *roles.numeric]))

    def load(self, catalogue: Catalogue) -> None:
        """Switch to `catalogue`, with safe first choices."""
        self.choose(
            catalogue=catalogue,
            columns=catalogue.first_columns(),
            colours=False,
            label=catalogue.roles.label,
            target=catalogue.first_target(catalogue.roles.label),
            within={},
            cuts={},
            inside=None,
            classes={},
            weights=None,
            live=len(catalogue.frame) <= MOST_LIVE_ROWS,
        )

    def choose(self, **choices: Any) -> None:
        """Change several choices at once, and estimate even if Live is off."""
        self.param.update(**choices)
        if self.pending:
            self.estimate()

    def correct(self, column: str, **details: Any) -> None:
        """Correct a guess, as in `correct("g", errors="sigma_g")`."""
        self.choose(catalogue=self.catalogue.corrected(column, **details))

    def estimate(self) -> None:
        if (setup := self._chosen()) == self.setup:
            self.param.trigger("setup")  # so that cancelled work starts again
        elif setup is not None:
            self._show(setup)

    def cut_to_selection(self, keep: bool = True) -> None:
        """Fit only the selected rows, or only the others, of those that an earlier such cut has left."""
        if (region := self.selection.region) is not None:
            region = region if keep else ~region
            self.choose(inside=region if self.inside in (None, region) else self.inside & region)

    def make_class(self, name: str) -> None:
        """Make the selected rows a class of their own, and the target."""
        name = self.selection.keep_as(name)
        self.choose(classes=self.classes | {name: self.selection.region}, target=name)

    def drop_class(self, name: str) -> None:
        classes = {each: region for each, region in self.classes.items() if each != name}
        fallback = next(reversed(classes), None) or self.catalogue.first_target(self.label)
        self.choose(classes=classes, target=fallback if self.target == name else self.target)

    def show_strips(self, handed: HandedRows) -> None:
        self.param.update(handed=handed, tab="Grid & strips")

    def download(self, name: str, write: Callable[[Path], object]) -> None:
        """Let `write(path)` make a file, off the event loop, and have the browser save it."""

        def make() -> File:
            with TemporaryDirectory() as folder:
                write(path := Path(folder, name))
                return File(name, path.read_bytes())

        def send(file: File) -> None:
            self.file = file
            self.file = None

        self.runner.submit(("download", name), f"Writing {name}", make, send)

    def _chosen(self) -> Setup | None:
        """None if the choices make no analysis, in which case the runner's `problem` says why."""
        catalogue = self.catalogue
        choices = {name: getattr(self, name) for name in CHOICES + REGIONS}
        choices["label"] = self.label or False  # None would have it guessed
        try:
            return Setup(catalogue, Analysis(catalogue.frame, self.columns, roles=catalogue.roles, **choices))
        except InputError as error:
            self.runner.problem = str(error)
            return None

    def _show(self, setup: Setup) -> None:
        old, new = self.setup and self.setup.analysis, setup.analysis
        has_same_rows = old and old.catalogue is new.catalogue and old.filters == new.filters
        self.param.update(
            setup=setup,
            analysis=new.replace(**self.decision),
            pending=False,
            handed=self.handed if has_same_rows else None,
            simulated=setup.catalogue.simulated,
        )

    def _on_choice(self, *_: Any) -> None:
        setup = self._chosen()
        if self.live and setup is not None and setup != self.setup:
            self._show(setup)
        else:
            self.pending = setup != self.setup

    def _on_decision(self, _: Any) -> None:
        self.analysis = self.setup.analysis.replace(**self.decision)
