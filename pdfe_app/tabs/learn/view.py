"""Learn: how the density is built, in nine steps that each have one idea, one control and one question."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import param

from pdfe import distributions
from pdfe.inspection.lesson import Lesson
from pdfe_app.components import Figure, Note, board, controls, figures_code, stack
from pdfe_app.components.layout import split
from pdfe_app.state import Setup
from pdfe_app.tabs.base import View
from pdfe_app.tabs.learn import construction, redshift, tilting
from pdfe_app.tabs.learn.parts import Blackboard, Quiz
from pdfe_app.tabs.learn.slide import Choices, Slide, typeset


class Step(NamedTuple):
    name: str
    build: Callable[[Lesson, Choices], Slide]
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
    Step("p(z)", redshift.one_more_strip, "colour"),
]
_TILT_STEP = 1 + [step.control for step in STEPS].index("tilt")
_SHAPES = ["gmm1", "gmm3", "gmm4", "cauchy_t", "cauchy_clayton"]


class Result(NamedTuple):
    step: int
    lesson: Lesson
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

    colour = param.Number(0.2, bounds=(-0.2, 1.4), step=0.02, doc="The g-r of the strip of quasars.")

    recompute = ("step", "revealed", "n", "k", "strips", "first", "strip", "place", "tilt", "shape", "colour")
    follows = ()

    def layout(self) -> Any:
        self._lesson = lru_cache(maxsize=1)(Lesson)  # it keeps its fits while only the step changes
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
            "cell": counter("Cell", lambda cell: self._choose(*divmod(cell - 1, self.result.lesson.m))),
            "k": controls.slider(self.param.k, "Correlation, k", width=200),
            "tilt": controls.slider(self.param.tilt, "Tilt", width=200),
            "shape": controls.select(self.param.shape, "Shape", width=216),
            "colour": controls.slider(self.param.colour, "Colour, g-r", width=200),
        }
        self._show_control(self.step)
        figures = board(self._left, self._right)
        control = stack(Note("Try", kind="heading"), *self._controls.values(), self._summary)
        control.styles |= {"padding": "0 6px"}
        return stack(self._blackboard, figures, split(control, self._quiz, columns="232px 1fr"))

    def compute(self, setup: Setup) -> Result:
        step, lesson = self.step, self._lesson(self.n, round(self.k, 4), self.strips, self.first)
        strip, place = (min(number, lesson.m) - 1 for number in (self.strip, self.place))
        choices = Choices(strip, place, round(self.tilt, 2), self.shape, self.revealed, round(self.colour, 2))
        return Result(step, lesson, choices, STEPS[step - 1].build(lesson, choices))

    def draw(self) -> None:
        step, lesson, choices, slide = self.result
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
        cloud = f"{lesson.n:,} simulated rows, correlation {lesson.k:g}"
        self._summary.show(f"{len(lesson.quasars):,} simulated quasars" if step == len(STEPS) else cloud)
        counters = {
            "strips": (lesson.m, lesson.most_strips),
            "strip": (choices.strip + 1, lesson.m),
            "cell": (choices.strip * lesson.m + choices.place + 1, lesson.m**2),
        }
        for name, (value, end) in counters.items():
            with controls.quiet(self._controls[name]):
                self._controls[name].param.update(end=end, value=value)

    def script(self) -> str:
        step, lesson, _, slide = self.result
        imports = "import numpy as np\n\n" if "np." in slide.code else ""
        return f"""\
{imports}import pdfe
from pdfe import plots

# Step {step}: {slide.headline}
lesson = pdfe.Lesson(n={lesson.n}, k={lesson.k}, strips={lesson.m}, first={lesson.order[0]})
{slide.code}
{figures_code([self._left, self._right], lesson=lesson, **slide.variables)}"""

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
            changes["tilt"] = round(float(np.clip(self.result.lesson.fitted_tilt, 0, 2)), 2)
        self.param.update(changes)

    def _choose(self, strip: int, place: int) -> None:
        self.param.update(strip=strip + 1, place=place + 1)

    def _on_tap(self, x: float, y: float) -> None:
        control = self.result and STEPS[self.result.step - 1].control
        if control == "colour":
            self.colour = round(float(np.clip(x, *self.param.colour.bounds)), 2)
        elif control in ("strip", "cell"):
            across, up = self.result.lesson.lines
            self._choose(int(np.searchsorted(across[1:-1], x)), int(np.searchsorted(up[1:-1], y)))
