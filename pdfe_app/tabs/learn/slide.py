"""What one step of the lesson puts on the screen."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from latex2mathml.converter import convert

from pdfe.plots.chart import Chart

LEANING = 0.3  # the correlation below which a cloud looks level


class Choices(NamedTuple):
    """What the reader has picked, apart from the example. Strips and places count from 0."""

    strip: int = 1
    place: int = 2
    tilt: float = 0.0
    shape: str = "gmm3"
    revealed: bool = False
    colour: float = 0.2


class Picture(NamedTuple):
    title: str
    chart: Chart
    caption: str


class Question(NamedTuple):
    text: str
    options: Sequence[str]
    right: int
    explanation: str


class Slide(NamedTuple):
    """`formulas` are lines of LaTeX. `code` prints the slide's numbers, given `lesson`.

    `variables` are any others that it defines for the pictures.
    """

    headline: str
    idea: str
    formulas: Sequence[str]
    left: Picture
    right: Picture
    question: Question
    code: str
    variables: Mapping[str, Any] = {}


def typeset(latex: str) -> str:
    """MathML, which browsers draw with no script or font to fetch."""
    return convert(latex, display="block")


def number(value: float, digits: int = 3) -> str:
    """LaTeX for a value with this many significant digits."""
    mantissa, _, exponent = f"{value:#.{digits}g}".partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa


def tinted(role: str, latex: str) -> str:
    """`role` is a class in lesson.css: "marginal", "conditional" or "product"."""
    return rf"\class{{{role}}}{{{{{latex}}}}}"
