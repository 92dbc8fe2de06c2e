"""The page elements of the Learn tab."""

from pathlib import Path

import param

from pdfe_app.components.base import Element, source

_HERE = Path(__file__).parent


class Blackboard(Element):
    """The steps' `names`, and the current `slide`: its number, headline, idea and formulas (MathML).

    It sends the number of the step that is asked for, or "next" from a presenter's remote control.
    """

    names = param.List([])
    slide = param.Dict({})

    _esm = source("dom.js", _HERE / "blackboard.js")
    css = _HERE / "lesson.css"


class Quiz(Element):
    """A `question`, whose answer shows once it is revealed. It sends whether to reveal or to hide it."""

    question = param.Dict({})

    _esm = source("dom.js", _HERE / "quiz.js")
    css = _HERE / "lesson.css"
