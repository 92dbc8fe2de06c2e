"""The last step: a photometric redshift is the same conditional, with the redshift as its variable."""

from pdfe import plots
from pdfe.inspection.lesson import Lesson
from pdfe_app.tabs.learn.slide import Choices, Picture, Question, Slide, tinted


def one_more_strip(lesson: Lesson, choices: Choices) -> Slide:
    colour, revealed = choices.colour, choices.revealed
    low, high = lesson.redshift_model.interval([[colour]], 0.68)[0]
    shading = " The shading is p(z) at every colour." if revealed else ""
    return Slide(
        "A redshift is one more strip",
        "Put a colour first and the redshift z last. The strip through an object's colour holds the quasars "
        "that look like it, and its curve says where their redshifts lie.",
        ["p(z) = " + tinted("conditional", rf"\rho(z \mid g - r = {{{colour:z.2f}}})")],
        Picture(
            "Simulated quasars",
            plots.lesson_quasars.chart(lesson, colour, shaded=revealed),
            f"Click another colour.{shading}",
        ),
        Picture(
            "The density of the redshift",
            plots.lesson_redshift.chart(lesson, colour, interval=revealed),
            "An average over many ways to cut the strips, so it borrows from the neighbours.",
        ),
        Question(
            "What does one colour tell you of a quasar's redshift?",
            ["Its value", "A range", "Nothing"],
            1,
            f"Here 68% of them lie between z = {low:.2f} and {high:.2f}, and that moves with the colour. "
            "Each further filter cuts the strip along one more axis: in Redshift, watch the curve narrow.",
        ),
        f"low, high = lesson.redshift_model.interval([[{colour}]], 0.68)[0]\n"
        'print(f"68% between {low:.2f} and {high:.2f}")\n',
    )
