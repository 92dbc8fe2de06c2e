"""Learn: how the density is built, in eight steps that each have one idea, one control and one question."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import param

from pdfe import distributions
from pdfe_app.components import Blackboard, Figure, Note, Quiz, board, controls, stack
from pdfe_app.components.layout import split
from pdfe_app.state import Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.learn import construction, tilting
from pdfe_app.tabs.learn.example import Example, most_strips
from pdfe_app.tabs.learn.slide import Choices, Slide, typeset


class Step(NamedTuple):
    name: str
    build: Callable[[Example, Choices], Slide]
    control: str


STEPS = [
    Step("Marginals", construction.marginals, "n"),
    Step("Grid", construction.grid, "strips"),
    Step("Conditionals", construction.conditionals, "strip"),
    Step("Start", construction.start, "first"),
    Step("Multiply", construction.product, "cell"),
    Step("Wide strips", tilting.wide_strips, "k"),
    Step("Tilt", tilting.tilt, "tilt"),
    Step("Compare", tilting.verdict, "shape"),
]
_TILT_STEP = 1 + [step.control for step in STEPS].index("tilt")
_SHAPES = ["gmm1", "gmm3", "gmm4", "cauchy_t", "cauchy_clayton"]


class Result(NamedTuple):
    step: int
    example: Example
    choices: Choices
    slide: Slide


class LearnView(View):
    step = param.Integer(1, bounds=(1, len(STEPS)))
    revealed = param.Boolean(False)
    n = param.Integer(500, bounds=(200, 3000), step=100)
    k = param.Number(0.9, bounds=(0, 0.98), step=0.02, doc="The correlation.")
    strips = param.Integer(
        None, bounds=(2, None), allow_None=True, doc="None follows the paper's equation 4."
    )
    first: Any = param.Selector(objects={"x₁ first": 0, "x₂ first": 1})
    strip = param.Integer(2, bounds=(1, None), doc="From the left.")
    place = param.Integer(3, bounds=(1, None), doc="The cell within the strip, from the bottom.")
    tilt = param.Number(0.0, bounds=(0, 2), step=0.01)
    shape: Any = param.Selector(
        default="gmm3", objects={distributions.TITLES[name]: name for name in _SHAPES}
    )

    recompute = ("step", "revealed", "n", "k", "strips", "first", "strip", "place", "tilt", "shape")
    follows = ()

    def layout(self) -> Any:
        self._blackboard = Blackboard(names=[step.name for step in STEPS], sizing_mode="stretch_width")
        self._quiz = Quiz(sizing_mode="stretch_width")
        self._blackboard.on_msg(lambda event: self._turn(event.data))
        self._quiz.on_msg(lambda event: self._reveal(bool(event.data)))
        self._left = Figure(self.store, "Rows", key="lesson-left", on_tap=self._on_tap, simulated=True)
        self._right = Figure(self.store, "Fit", key="lesson-right", simulated=True)
        self._summary = Note(kind="hint")

        def counter(label: str, action: Callable[[int], object], start: int = 1) -> Any:
            return controls.free_slider(
                label, action, start=start, end=start + 1, value=start, step=1, width=200
            )

        self._controls = {
            "n": controls.slider(self.param.n, "Rows, n", width=200),
            "strips": counter("Strips, m", lambda m: setattr(self, "strips", m), start=2),
            "strip": counter("Strip", lambda strip: setattr(self, "strip", strip)),
            "first": controls.segments(self.param.first),
            "cell": counter("Cell", lambda cell: self._choose(*divmod(cell - 1, self._example.m))),
            "k": controls.slider(self.param.k, "Correlation, k", width=200),
            "tilt": controls.slider(self.param.tilt, "Tilt", width=200),
            "shape": controls.select(self.param.shape, "Shape", width=216),
        }
        self._show_control(self.step)
        figures = board(self._left, self._right)
        control = stack(Note("Try", kind="heading"), *self._controls.values(), self._summary)
        control.styles |= {"padding": "0 6px"}
        return stack(self._blackboard, figures, split(control, self._quiz, columns="232px 1fr"))

    def compute(self, setup: Setup) -> Result:
        step, example = self.step, self._example
        if self.result is not None and self.result.example == example:
            example = self.result.example  # which has its models fitted
        strip, place = (min(number, example.m) - 1 for number in (self.strip, self.place))
        choices = Choices(strip, place, round(self.tilt, 2), self.shape, self.revealed)
        return Result(step, example, choices, STEPS[step - 1].build(example, choices))

    def draw(self) -> None:
        step, example, choices, slide = self.result
        formulas = "".join(map(typeset, slide.formulas))
        self._blackboard.slide = {
            "number": step,
            "headline": slide.headline,
            "idea": slide.idea,
            "formulas": formulas,
        }
        for figure, picture in ((self._left, slide.left), (self._right, slide.right)):
            figure.show(picture.chart, picture.caption, picture.title)
        question = slide.question
        self._quiz.question = {
            "question": question.text,
            "choices": list(question.options),
            "right": question.right,
            "explanation": question.explanation,
            "revealed": choices.revealed,
        }
        self._show_control(step)
        self._summary.show(f"{example.n:,} simulated rows, correlation {example.k:g}")
        counters = {
            "strips": (example.m, most_strips(example.n)),
            "strip": (choices.strip + 1, example.m),
            "cell": (choices.strip * example.m + choices.place + 1, example.m**2),
        }
        for name, (value, end) in counters.items():
            with controls.quiet(self._controls[name]):
                self._controls[name].param.update(end=end, value=value)

    def script(self) -> str:
        step, example, choices, slide = self.result
        build = STEPS[step - 1].build
        module = build.__module__.rpartition(".")[2]
        return f"""\
import numpy as np

import pdfe.distributions
import pdfe.trials
from pdfe_app.tabs.learn import {module}
from pdfe_app.tabs.learn.example import Example
from pdfe_app.tabs.learn.slide import Choices
from pdfe.plots.export import save

truth = pdfe.distributions.make("gmm1", d=2, k={example.k})
X = truth.sample({example.n})
model = pdfe.ProductArray(order={example.order}, strips={example.m}).fit(X)

# Step {step}: {slide.headline}
{slide.code}
# The two figures
example = {example!r}
slide = {module}.{build.__name__}(example, {choices!r})
save(slide.left.chart, "left.pdf")
save(slide.right.chart, "right.pdf")
"""

    @property
    def _example(self) -> Example:
        return Example.of(self.n, round(self.k, 4), self.strips, self.first)

    def _show_control(self, step: int) -> None:
        for name, widget in self._controls.items():
            widget.visible = name == STEPS[step - 1].control

    def _turn(self, request: int | str) -> None:
        if request == "next" and not self.revealed:
            self._reveal(True)
            return
        step = self.step + 1 if request == "next" else request
        if step in range(1, len(STEPS) + 1):
            self.param.update(step=step, revealed=False)

    def _reveal(self, revealed: bool) -> None:
        changes: dict[str, Any] = {"revealed": revealed}
        if revealed and self.result is not None and self.result.step == self.step == _TILT_STEP:
            changes["tilt"] = round(float(np.clip(self.result.example.fitted_tilt(), 0, 2)), 2)
        self.param.update(changes)

    def _choose(self, strip: int, place: int) -> None:
        self.param.update(strip=strip + 1, place=place + 1)

    def _on_tap(self, x: float, y: float) -> None:
        if self.result is not None and STEPS[self.result.step - 1].control in ("strip", "cell"):
            self._choose(*self.result.example.cell_at(x, y))
