"""Errors: the density before and after deconvolution, and every step between."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import panel as pn
import param

from pdfe import plots
from pdfe.classification.evaluation import Evaluation
from pdfe.errors import InputError
from pdfe.inspection.deconvolution import Deconvolution
from pdfe_app.components import Figure, Note, board, controls, figures_code, stack, toolbar
from pdfe_app.state import HandedRows, Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.errors.pictures import CARDS, EXAMPLES, Picture, pictures
from pdfe_app.tabs.errors.work import NO_AXIS, SOURCES, Job

_WIDTHS = {"chosen": None} | {str(h): h for h in (0.004, 0.008, 0.016, 0.032, 0.064, 0.128, 0.256)}
_ALL, _NO_ERRORS = "All rows", "(none)"
_MOST_DRAWS = 30_000
_FRAME_MILLISECONDS = 200


class Result(NamedTuple):
    job: Job
    deconvolution: Deconvolution | None = None  # None while the rows have no errors
    compared: tuple[Evaluation, Evaluation] | str = "Classifying with and without the errors…"


class ErrorsView(View):
    source: Any = param.Selector(objects=SOURCES)
    form: Any = param.Selector(objects={"Pooled": "pooled", "Published": "published"})
    h: Any = param.Selector(objects=_WIDTHS)
    population = param.String("", doc="The class that is deconvolved; empty for all rows.")
    x = param.String("")
    y = param.String("")
    noise = param.Boolean(False)
    least_noise = param.Number(0.05, bounds=(0, 100), step=0.05)
    most_noise = param.Number(0.5, bounds=(0, 100), step=0.05)
    iteration = param.Integer(None, bounds=(0, 1000), allow_None=True, doc="None is the last.")

    recompute = ("source", "form", "h", "population", "x", "y", "noise", "least_noise", "most_noise")
    activity = "Deconvolving"

    def layout(self) -> Any:
        self._player: Any = None
        self._source, form = controls.segments(self.param.source), controls.segments(self.param.form)
        for widget in (self._source, form):
            controls.on_edit(widget, lambda _: self._stop(iteration=None))
        self._h = controls.select(self.param.h, "h", width=135)
        self._play = controls.button("Play", self._toggle_play, width=60)
        self._slider = controls.free_slider(
            "Iteration", self._scrub, start=0, end=1, step=1, value=0, width=170
        )
        self._send = controls.button("Send to Grid & strips", self._send_to_strips)
        self._play.disabled = self._slider.disabled = self._send.disabled = True  # until there is a fit
        self._population = controls.select(self.param.population, "Rows", width=120)
        self._x, self._y = (controls.select(self.param[axis], f"{axis} axis", width=110) for axis in "xy")
        self._band = controls.menu("Errors of", width=110)
        self._pair = controls.menu("are in", width=150)
        controls.on_edit(self._band, lambda _: self.redraw())
        controls.on_edit(self._pair, self._correct_pair)
        self._noise = controls.switch(self.param.noise, "Add known noise")
        self._limits = [
            controls.number(limit, "", width=105) for limit in (self.param.least_noise, self.param.most_noise)
        ]
        self._about = Note(kind="hint", css_classes=["fill"])
        self._reason = Note(kind="notice", sizing_mode="stretch_width")
        add = controls.button("Add noise and remove it", lambda: setattr(self, "noise", True), filled=True)
        self._offer = stack(self._reason, add, visible=False)
        self._cards = {
            key: Figure(self.store, title, key=f"edr-{key}", span=(2, 1)) for key, title in CARDS.items()
        }
        self._board = board(*self._cards.values(), columns="1fr " * 6)
        self._catalogue_controls = [self._population, self._x, self._y, self._band, self._pair, self._noise]
        return stack(
            toolbar(self._source, form, self._h, self._play, self._slider, self._send),
            toolbar(*self._catalogue_controls, *self._limits, self._about),
            self._offer,
            self._board,
        )

    def compute(self, setup: Setup) -> Iterator[Result]:
        noise = (self.least_noise, self.most_noise) if self.noise else None
        job = Job(setup, self.source, self.form, self.h, self.population, noise, self.x, self.y)
        yield (result := Result(job, job.deconvolve() if job.has_errors else None))
        if job.has_errors and not job.is_example:
            try:
                yield result._replace(compared=job.compare())
            except InputError as error:
                yield result._replace(compared=str(error))

    def draw(self) -> None:
        job, deconvolution, compared = self.result
        self._draw_controls(job, deconvolution)
        self._offer.visible, self._board.visible = deconvolution is None, deconvolution is not None
        if deconvolution is None:
            unpaired = ", ".join(
                name for name in job.analysis.filters if name not in job.analysis.roles.errors
            )
            self._reason.show(
                f"No errors were found for {unpaired}. If the catalogue has them, name their columns above. "
                "Otherwise you can blur the catalogue with known noise, and watch it being removed."
            )
            return
        shown = pictures(job.source, deconvolution, self.step if self.step < deconvolution.last else None)
        if isinstance(compared, tuple):
            caption = f"With their AUC, on {len(compared[0].test):,} test rows. Upper left is best."
            shown["roc"] = Picture(plots.error_rocs.chart(*compared), caption)
        elif not job.is_example:
            shown["roc"] = Picture(compared, "")
        for key, card in self._cards.items():
            card.visible = key in shown
        for key, (chart, caption, (columns, rows)) in shown.items():
            card, order = self._cards[key], "-1" if columns == 4 else "0"
            place = {"grid-column": f"span {columns}", "grid-row": f"span {rows}", "order": order}
            card.param.update(simulated=job.simulated, styles=card.styles | place)
            card.show(chart, caption, None if isinstance(chart, str) else chart.title)

    def script(self) -> str:
        job, deconvolution, compared = self.result
        if deconvolution is None:
            return self.setup.prelude() + "print(analysis.roles.errors)\n"
        code = (
            job.deconvolution_code()
            + 'print(f"h {deconvolution.model.h_:.3g}, {deconvolution.last} steps")\n'
        )
        variables = {"deconvolution": deconvolution}
        if isinstance(compared, tuple):
            code += job.comparison_code()
            variables |= {"ignoring": compared[0], "using": compared[1]}
        return f"{code}\n{figures_code(self._cards.values(), **variables)}"

    @property
    def step(self) -> int:
        last = self.result.deconvolution.last
        return last if self.iteration is None else min(self.iteration, last)

    def _draw_controls(self, job: Job, deconvolution: Deconvolution | None) -> None:
        for widget in self._catalogue_controls:
            widget.visible = not job.is_example
        for widget in self._limits:
            widget.visible = job.noise is not None and not job.is_example
        self._about.visible = job.is_example
        self._about.show(EXAMPLES.get(job.source, ""))
        self._play.disabled = self._slider.disabled = self._send.disabled = deconvolution is None
        chosen = f"best: {deconvolution.model.h_:.2g}" if deconvolution and job.h is None else "best"
        controls.display(self._h, {chosen if h is None else name: h for name, h in _WIDTHS.items()}, self.h)
        if deconvolution is not None:
            with controls.quiet(self._slider):
                self._slider.param.update(end=deconvolution.last, value=self.step)
        if not job.is_example:
            self._draw_catalogue_controls(job)

    def _draw_catalogue_controls(self, job: Job) -> None:
        roles, columns = job.setup.analysis.roles, list(job.setup.analysis.filters)
        classes = {name: name for name in job.classes}
        controls.display(self._population, {_ALL: ""} | classes, classes.get(job.population, ""))
        x, y = [*job.axes, NO_AXIS][:2]
        controls.display(self._x, job.variables, x)
        controls.display(self._y, [*(name for name in job.variables if name != x), NO_AXIS], y)
        unit = "mag" if all(job.analysis.variables.are_magnitudes) else "σ"
        self._limits[0].label, self._limits[1].label = f"from ({unit})", f"to ({unit})"
        self._band.visible = self._pair.visible = job.noise is None
        band = self._band.value if self._band.value in columns else columns[0]
        candidates = dict.fromkeys([*roles.errors.values(), *roles.numeric])
        controls.display(self._band, columns, band)
        options = [_NO_ERRORS, *(name for name in candidates if name not in columns)]
        controls.display(self._pair, options, roles.errors.get(band, _NO_ERRORS))

    def _correct_pair(self, column: str) -> None:
        self.store.correct(self._band.value, errors=None if column == _NO_ERRORS else column)

    def _scrub(self, step: int) -> None:
        self._stop(iteration=None if step == self._slider.end else step)

    def _toggle_play(self) -> None:
        if self._player is not None:
            self._stop()
            return
        if self.step == self.result.deconvolution.last:
            self.iteration = 0
        self._play.label = "Pause"
        self._player = pn.state.add_periodic_callback(self._advance, _FRAME_MILLISECONDS)

    def _advance(self) -> None:
        if (
            not self.is_visible
            or self.result.deconvolution is None
            or self.step + 1 >= self.result.deconvolution.last
        ):
            self._stop(iteration=None)
        else:
            self.iteration = self.step + 1

    def _stop(self, **settings: Any) -> None:
        if self._player is not None:
            self._player.stop()
        self._player, self._play.label = None, "Play"
        self.param.update(**settings)

    def _send_to_strips(self) -> None:
        (job, deconvolution, _), step = self.result, self.step
        count = min(max(len(deconvolution.data), 5000), _MOST_DRAWS)
        name = f"{count:,} draws from the deconvolved density, at step {step} of {deconvolution.last}"
        script = f"{job.deconvolution_code()}X = deconvolution.draws({count}, step={step})\n"
        self.store.show_strips(HandedRows(name, deconvolution.draws(count, step), script, job.simulated))
