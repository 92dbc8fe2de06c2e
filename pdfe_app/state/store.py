"""The state of one browser tab. Nothing here is shared between visitors."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd
import param

from pdfe.core.validation import MAX_VARIABLES
from pdfe.photometry.classes import guess_target
from pdfe.photometry.cuts import Cuts
from pdfe.photometry.names import parse_band
from pdfe.photometry.variables import Variables
from pdfe_app.state.catalogue import Catalogue
from pdfe_app.state.runner import Runner
from pdfe_app.state.setup import ESTIMATORS, Setup

CHOICES = ("columns", "colours", "label", "target", "cuts", "estimator", "strips")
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
    """The sidebar's choices, and `setup`: the choices that the tabs are showing."""

    catalogue: Catalogue = param.ClassSelector(class_=Catalogue)  # type: ignore[assignment]
    columns = param.List([], item_type=str)
    colours: Any = param.Selector(objects={"Magnitudes": False, "Colours": True})
    label = param.String(None, allow_None=True)
    target = param.Parameter(None)
    cuts = param.Dict({})
    estimator: Any = param.Selector(objects=ESTIMATORS)
    strips = param.Integer(None, bounds=(2, 100), allow_None=True)
    live = param.Boolean(True)

    setup: Setup = param.ClassSelector(class_=Setup)  # type: ignore[assignment]
    pending = param.Boolean(False, doc="The choices have changed since `setup`.")
    simulated = param.Boolean(False)
    handed = param.ClassSelector(class_=HandedRows)
    file = param.ClassSelector(class_=File, doc="Set for a moment, for the browser to save.")
    tab = param.String("Grid & strips")
    dark = param.Boolean(False)

    def __init__(self, catalogue: Catalogue, runner: Runner | None = None) -> None:
        super().__init__()
        self.runner = runner or Runner()
        self.param.watch(self._on_choice, ["catalogue", "live", *CHOICES])
        self.load(catalogue)

    @property
    def variable_names(self) -> tuple[str, ...]:
        fits = 1 <= len(self.columns) <= MAX_VARIABLES
        return Variables(self.columns, self.colours).names if fits else ()

    @property
    def cut_names(self) -> list[str]:
        return list(dict.fromkeys([*self.variable_names, *self.catalogue.roles.numeric]))

    @property
    def active_cuts(self) -> Cuts:
        """A cut on a colour rests while that colour is not among the variables."""
        names = self.cut_names
        return {name: limits for name, limits in self.cuts.items() if name in names}

    def load(self, catalogue: Catalogue) -> None:
        """Switch to `catalogue`, with safe first choices: g and r, or else the first two bands."""
        roles = catalogue.roles
        self.choose(
            catalogue=catalogue,
            columns=_first_columns(catalogue),
            colours=False,
            label=roles.label,
            target=first_target(catalogue, roles.label),
            cuts={},
            live=len(catalogue.frame) <= MOST_LIVE_ROWS,
        )

    def correct_roles(self, **roles: Any) -> None:
        """Replace guesses, such as `errors={"g": "sigma_g"}`."""
        self.choose(catalogue=replace(self.catalogue, roles=replace(self.catalogue.roles, **roles)))

    def choose(self, **choices: Any) -> None:
        """Change several choices at once, and estimate even if Live is off."""
        self.param.update(**choices)
        if self.pending:
            self.estimate()

    def estimate(self) -> None:
        setup = self._chosen()
        if setup == self.setup:
            self.param.trigger("setup")  # so that cancelled work starts again
        else:
            old = self.setup
            same_rows = old is not None and (old.catalogue, old.columns) == (setup.catalogue, setup.columns)
            handed = self.handed if same_rows else None
            self.param.update(setup=setup, pending=False, handed=handed, simulated=self.catalogue.simulated)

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

    def _chosen(self) -> Setup:
        strips = self.strips if self.estimator == "paper" else None
        choices = (self.colours, self.label, self.target, self.active_cuts, self.estimator, strips)
        return Setup(self.catalogue, tuple(self.columns), *choices)

    def _on_choice(self, *_: Any) -> None:
        changed = self._chosen() != self.setup
        if changed and self.live:
            self.estimate()
        else:
            self.pending = changed


def first_target(catalogue: Catalogue, label: str | None) -> Any:
    """Quasars if a class is named like them, or else the rarest class."""
    classes = catalogue.classes(label)
    guess = guess_target(pd.Series(classes)) if classes else None
    return guess if guess in classes else next(reversed(classes), None)


def _first_columns(catalogue: Catalogue) -> list[str]:
    roles = catalogue.roles
    usual = [column for column in roles.bands if (name := parse_band(column)) and name.band in ("g", "r")]
    leaking = {roles.redshift, roles.label, *roles.positions, *roles.errors.values()}
    harmless: Sequence[str] = [column for column in roles.numeric if column not in leaking]
    return list((usual if len(usual) == 2 else roles.bands or harmless)[:2])
