"""The page elements of the Learn tab."""

import param

from pdfe_app.components.base import Element, source


class Blackboard(Element):
    """The steps' `names`, and the current `slide`: its number, headline, idea and formulas (MathML).

    It sends the number of the step that is asked for, or "next" from a presenter's remote control.
    """

    names = param.List([])
    slide = param.Dict({})

    _esm = source("dom.js", "blackboard.js")
    css = "lesson.css"


class Quiz(Element):
    """A `question`, whose answer shows once it is revealed. It sends whether to reveal or to hide it."""

    question = param.Dict({})

    _esm = source("dom.js", "quiz.js")
    css = "lesson.css"
