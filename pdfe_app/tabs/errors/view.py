"""Errors: the density before and after deconvolution, and every step between."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd
import panel as pn
import param

from pdfe.errors import InputError
from pdfe.plots.chart import Chart
from pdfe.plots.errors import AFTER, BEFORE, Film, roc_chart
from pdfe.work import checkpoint, quietly
from pdfe_app.components import Figure, Note, board, controls, stack, toolbar
from pdfe_app.state import HandedRows, Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.errors.work import NO_AXIS, ROC_ROWS, SOURCES, Deconvolution

_WIDTHS = {"chosen": None} | {str(h): h for h in (0.004, 0.008, 0.016, 0.032, 0.064, 0.128, 0.256)}
_ALL, _NO_ERRORS = "All rows", "(none)"
_MOST_DRAWS = 30_000
_FRAME_MILLISECONDS = 200
# For each arrangement, the (columns, rows) that each visible card takes on a board of six by two.
_SPANS = {
    "plane": dict.fromkeys(["before", "after", "pulled", "distribution", "regression", "roc"], (2, 1)),
    "line": {"pulled": (2, 1), "distribution": (4, 2), "roc": (2, 1)},
    "three_peaks": {"pulled": (2, 2), "distribution": (4, 2)},
    "sine": {"before": (3, 2), "after": (3, 2)},
}


class Result(NamedTuple):
    job: Deconvolution
    film: Film | None = None  # None while the rows have no errors
    rows: int = 0
    roc: Chart | str = "Classifying with and without the errors…"
    thinned: bool = False  # whether the ROC curves rest on some of the rows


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
        titles = {"pulled": "Objects pulled back", "roc": "ROC curves"}
        self._cards = {
            key: Figure(self.store, titles.get(key, key.title()), key=f"edr-{key}", span=span)
            for key, span in _SPANS["plane"].items()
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
        population = next((name for name in _classes(setup) if str(name) == self.population), None)
        noise = (self.least_noise, self.most_noise) if self.noise else None
        job = Deconvolution(setup, self.source, self.form, self.h, population, noise, self.x, self.y)
        if not job.has_errors:
            yield Result(job)
            return
        film, rows = job.film()
        result = Result(job, film, rows)
        for steps in ([0, film.last], range(film.last)):  # the ends first: they are what opens
            for step in steps:
                checkpoint(step / film.last)
                with quietly():
                    film.frame(step)
            yield result
        if not job.is_example:
            try:
                setup.require_classes()
                yield result._replace(roc=roc_chart(*job.evaluations()), thinned=job.thins_roc)
            except InputError as error:
                yield result._replace(roc=str(error))

    def draw(self) -> None:
        job, film, rows, roc, thinned = self.result
        self._draw_controls(job, film)
        self._offer.visible, self._board.visible = film is None, film is not None
        if film is None:
            unpaired = ", ".join(
                name for name in job.setup.columns if name not in job.setup.catalogue.roles.errors
            )
            self._reason.show(
                f"No errors were found for {unpaired}. If the catalogue has them, name their columns above. "
                "Otherwise you can blur the catalogue with known noise, and watch it being removed."
            )
            return
        spans = _SPANS[self._arrangement]
        for key, card in self._cards.items():
            card.visible = key in spans
            if key in spans:
                card.simulated = job.is_example or job.noise is not None or job.setup.catalogue.simulated
                card.styles = card.styles | _place(key, spans)
                card.show(*(self._figure(key, film, rows) if key != "roc" else (roc, _ROC_CAPTIONS[thinned])))

    def script(self) -> str:
        job, film, _, roc, _ = self.result
        if film is None:
            return f"import pdfe\n\nprint(pdfe.guess_roles({job.setup.catalogue.code}).errors)\n"
        imports = ("errors import AFTER, BEFORE, Film, roc_chart", "export import save")
        plane = "fitted_points" if job.source == "sine" else "plane"
        calls = {"before": f"{plane}(0, BEFORE)", "after": f"{plane}(step, AFTER)"}
        shown = [key for key in _SPANS[self._arrangement] if key != "roc"]
        lines = [
            job.code(*(f"from pdfe.plots.{line}" for line in imports)),
            'print(f"h {model.h_:.3g}, {model.n_iter_} iterations")',
            "film = Film(model, data, axes)",
            f"step = {'model.n_iter_' if self.step == film.last else self.step}",
            *(f'save(film.{calls.get(key, f"{key}(step)")}, "edr-{key}.pdf")' for key in shown),
        ]
        if isinstance(roc, Chart):
            lines += [
                f"\n{job.evaluations_code()}"
                'print(f"AUC {ignoring.auc:.3f} without errors, {using.auc:.3f} with them")',
                'save(roc_chart(ignoring, using), "edr-roc.pdf")',
            ]
        return "\n".join(lines) + "\n"

    @property
    def step(self) -> int:
        last = self.result.film.last
        return last if self.iteration is None else min(self.iteration, last)

    @property
    def _arrangement(self) -> str:
        job = self.result.job
        return job.source if job.is_example else "plane" if job.plotted[1:] else "line"

    def _figure(self, key: str, film: Film, rows: int) -> tuple[Chart, str, str | None]:
        """A card's chart, caption and title."""
        step, job = self.step, self.result.job
        after = "After" if step == film.last else f"After {step} of {film.last} steps"
        if job.source == "sine":
            at, colour, title = (0, BEFORE, "Before") if key == "before" else (step, AFTER, after)
            return film.fitted_points(at, colour), _SINE_CAPTIONS[key], title
        if key == "before":
            return (
                film.plane(0, BEFORE),
                f"{rows:,} rows, errors ignored. Lines enclose 68% and 95%.",
                "Before",
            )
        if key == "after":
            return film.plane(step, AFTER), "The same rows and axes, with the errors taken out.", after
        return getattr(film, key)(step), _CAPTIONS[key], None

    def _draw_controls(self, job: Deconvolution, film: Film | None) -> None:
        roles, columns = job.setup.catalogue.roles, list(job.setup.columns)
        for widget in self._catalogue_controls:
            widget.visible = not job.is_example
        for widget in self._limits:
            widget.visible = job.noise is not None and not job.is_example
        self._about.visible = job.is_example
        self._about.show(_EXAMPLES.get(job.source, ""))
        self._play.disabled = self._slider.disabled = self._send.disabled = film is None
        chosen = f"best: {film.model.h_:.2g}" if film and job.h is None else "best"
        controls.display(self._h, {chosen if h is None else name: h for name, h in _WIDTHS.items()}, self.h)
        if film is not None:
            with controls.quiet(self._slider):
                self._slider.param.update(end=film.last, value=self.step)
        if job.is_example:
            return
        classes = {_ALL: ""} | {str(name): str(name) for name in _classes(job.setup)}
        controls.display(self._population, classes, "" if job.population is None else str(job.population))
        x, y = [*job.plotted, NO_AXIS][:2]
        controls.display(self._x, list(job.variables), x)
        controls.display(self._y, [*(name for name in job.variables if name != x), NO_AXIS], y)
        unit = "mag" if job.in_magnitudes else "σ"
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
        if self.step == self.result.film.last:
            self.iteration = 0
        self._play.label = "Pause"
        self._player = pn.state.add_periodic_callback(self._advance, _FRAME_MILLISECONDS)

    def _advance(self) -> None:
        if not self.is_visible or self.result.film is None or self.step + 1 >= self.result.film.last:
            self._stop(iteration=None)
        else:
            self.iteration = self.step + 1

    def _stop(self, **settings: Any) -> None:
        if self._player is not None:
            self._player.stop()
        self._player, self._play.label = None, "Play"
        self.param.update(**settings)

    def _send_to_strips(self) -> None:
        job, film, rows, *_ = self.result
        count, variables = min(max(rows, 5000), _MOST_DRAWS), job.exported
        X = pd.DataFrame(film.model.at(self.step).combine(variables).sample(count), columns=list(variables))
        script = (
            f"{job.code('import pandas as pd')}"
            f"draws = model.at({self.step}).combine({variables!r}).sample({count})\n"
            f"X = pd.DataFrame(draws, columns={[*variables]!r})\n"
        )
        name = f"{count:,} draws from the deconvolved density, at step {self.step} of {film.last}"
        self.store.show_strips(
            HandedRows(name, X, script, self._cards[next(iter(_SPANS[self._arrangement]))].simulated)
        )


def _classes(setup: Setup) -> list[Any]:
    return setup.catalogue.classes(setup.label)


def _place(key: str, spans: dict[str, tuple[int, int]]) -> dict[str, str]:
    columns, rows = spans[key]
    return {
        "grid-column": f"span {columns}",
        "grid-row": f"span {rows}",
        "order": "-1" if columns == 4 else "0",
    }


_CAPTIONS = {
    "pulled": "A sample of objects. The larger its error, the further one moves.",
    "distribution": "Errors flatten peaks and fill the gaps between them.",
    "regression": "The mean of y at each x, with its ±2σ band.",
}
_ROC_CAPTIONS = {
    False: "With their AUC, on test rows. Upper left is best.",
    True: f"With their AUC, from at most {ROC_ROWS:,} rows of the target and as many others.",
}
_SINE_CAPTIONS = {
    "before": "The objects where they were observed, and the regression that ignores their errors.",
    "after": "Each object moves toward its neighbours as far as its error allows, and the band narrows.",
}
_EXAMPLES = {
    "three_peaks": "Figure 1 of Ruiz, López-de-Teruel and Garrido: 400 values, each with its own "
    "error between 0 and 3. The published form stalls on peaks this sharp; the pooled form does not.",
    "sine": "Figure 2 of Ruiz, López-de-Teruel and Garrido: y = sin x at 200 exact values of x, "
    "each y with its own error between 0 and 1.",
}
