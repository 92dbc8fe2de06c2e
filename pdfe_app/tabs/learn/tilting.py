"""Steps 6 to 8: why wide strips fail, what tilting does, and what it gains."""

import numpy as np

from pdfe import plots
from pdfe.density.product_array import default_strips
from pdfe.inspection.lesson import OUTER, Lesson
from pdfe.trials import run_trial
from pdfe_app.tabs.learn.slide import LEANING, Choices, Picture, Question, Slide, tinted


def wide_strips(lesson: Lesson, choices: Choices) -> Slide:
    (first, second), values = lesson.names, lesson.slid(0)
    return Slide(
        "Wide strips blur what they hold",
        f"Forgetting {first} is harmless only if {second} behaves alike all across the strip. In a leaning "
        "cloud it drifts, and the outer strips are wide. Change the correlation, and watch the rows slide.",
        [
            rf"\sigma_{{\text{{strip}}}} = {tinted('conditional', f'{values.std():z.2f}')}",
            r"\sigma_{\text{true}} = " + (f"{lesson.true_spread:z.2f}" if choices.revealed else "?"),
        ],
        Picture(
            "The outer strip",
            plots.lesson_sliding.chart(lesson, trend="true" if choices.revealed else None),
            "Rows slide level, whichever way the cloud leans.",
        ),
        Picture(
            "Its conditional",
            plots.lesson_outer_strip.chart(lesson, truth=choices.revealed),
            "The curve fits the slid rows well. But are they the right rows?",
        ),
        Question(
            "When the correlation is strong, how does this curve compare with the truth on the centreline?",
            ["Too narrow", "About right", "Too wide, and displaced"],
            2,
            _blurring(lesson),
        ),
        'values = lesson.slid(tilt=0)\nprint(f"spread {values.std():z.2f}, mean {values.mean():z.2f}")\n',
    )


def _blurring(lesson: Lesson) -> str:
    """What the outer strip shows at this correlation, which with few rows may be nothing."""
    values, true_mean = lesson.slid(0), lesson.k * lesson.centres[0][OUTER]
    spread = f"the spread is {values.std():z.2f}, for a true {lesson.true_spread:z.2f}"
    mean = f"{values.mean():z.2f}, for a true {true_mean:z.2f}"
    if lesson.k < LEANING:
        return (
            f"But this cloud is nearly level, so there is no drift to speak of: {spread}, and the mean is "
            f"{mean}. The differences are chance. Raise the correlation to see the curve go wrong."
        )
    widened = values.std() > 1.05 * lesson.true_spread
    width = (
        f"The drift is taken for scatter: {spread}."
        if widened
        else f"So far the scatter hides the drift: {spread}."
    )
    drag = "Most rows lie on the inner side of the centreline, which drags the mean:"
    shift = drag if values.mean() > true_mean else "The mean is"
    return f"{width} {shift} {mean}. Narrower strips would help, but need more rows."


def tilt(lesson: Lesson, choices: Choices) -> Slide:
    a, b = (f"x_{column + 1}" for column in lesson.order)
    values, fitted = lesson.slid(choices.tilt), lesson.fitted_tilt
    best = lesson.slid(fitted)
    gain = (
        "With the drift gone, a strip can be wide and keep many rows."
        if lesson.k >= LEANING
        else "A level cloud needs next to none."
    )
    return Slide(
        "Tilt the strip",
        "Let the rows slide along a slope instead. A shear keeps areas, so the conditional still has area 1. "
        "Move the tilt until the curve is as narrow as you can make it.",
        [
            rf"{b} \to {b} - {choices.tilt:z.2f} \, ({a} - {a}^{{\text{{centre}}}})",
            rf"\sigma_{{\text{{strip}}}} = {tinted('conditional', f'{values.std():z.2f}')}"
            rf"\quad \sigma_{{\text{{true}}}} = {lesson.true_spread:z.2f}",
        ],
        Picture(
            "Rows slide along the tilt",
            plots.lesson_sliding.chart(
                lesson, tilt=choices.tilt, trend="fitted" if choices.revealed else None
            ),
            "The same rows and the same centreline as before.",
        ),
        Picture(
            "The conditional, fitted again",
            plots.lesson_outer_strip.chart(lesson, tilt=choices.tilt),
            "A new fit at every tilt.",
        ),
        Question(
            "Which tilt gives the narrowest curve?",
            ["None", "About the cloud's own slope", "The steepest"],
            1,
            f"The adaptive estimator finds it by regression: {fitted:z.2f} here. That leaves a spread of "
            f"{best.std():z.2f}, give or take {best.std() / np.sqrt(2 * len(best)):z.2f} with so few rows. "
            + gain,
        ),
        f'print(f"spread {{lesson.slid(tilt={choices.tilt}).std():z.2f}}")\n',
    )


def verdict(lesson: Lesson, choices: Choices) -> Slide:
    trial = run_trial(choices.shape, 2, lesson.n, lesson.k)
    lost = trial.scores.set_index("estimator")["kl"]
    return Slide(
        "Straight strips against tilted ones",
        "The adaptive estimator tilts every strip, cuts only where the shape changes, and averages several "
        "ways of cutting. KL measures the distance from the truth: 0 is perfect.",
        [
            rf"\text{{KL}}_{{\text{{straight}}}} = {lost['paper']:.3f}",
            rf"\text{{KL}}_{{\text{{tilted}}}} = {lost['adaptive']:.3f}",
        ],
        Picture(
            "As in the paper", plots.trial_density.chart(trial, "paper"), f"Fitted to {lesson.n:,} rows."
        ),
        Picture("Adaptive", plots.trial_density.chart(trial, "adaptive"), "Fitted to the same rows."),
        Question(
            "With five filters and 100,000 objects, and 100 rows to a fit, how many strips can each axis "
            "have?",
            [str(default_strips(100_000, 5)), "100", "1,000"],
            0,
            f"The last factor is cut along four axes, and {default_strips(100_000, 5)}⁴ cells already use "
            "up the rows. So every strip is wide, and magnitudes are strongly correlated: there tilting "
            "matters most. See it in the Filters tab.",
        ),
        f"trial = pdfe.trials.run_trial({choices.shape!r}, d=2, n={lesson.n}, k={lesson.k})\n"
        'print(trial.scores[["estimator", "kl"]].head(2).round(3))\n',
        {"trial": trial},
    )
