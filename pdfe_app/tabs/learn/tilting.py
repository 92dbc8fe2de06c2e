"""The last three steps: why wide strips fail, what tilting does, and what it gains."""

import numpy as np

import pdfe
from pdfe.density.product_array import default_strips
from pdfe.plots.lab import density_chart
from pdfe.trials import run_trial
from pdfe_app.tabs.learn import plots
from pdfe_app.tabs.learn.example import LABELS, WIDE, Example
from pdfe_app.tabs.learn.slide import Choices, Picture, Question, Slide, tinted

_WIDE_ROWS = (
    f"first, second = X[model.conditionals_[1].partitions[0].locate(X) == {WIDE}][:, model.order_].T\n"
)


def wide_strips(example: Example, choices: Choices) -> Slide:
    first, second = (LABELS[column] for column in example.order)
    values, centre = example.slid(0), example.centres[0][WIDE]
    cloud = plots.lit_strip(example, WIDE)
    drift = plots.trend(example, example.k, example.k * centre, "true mean")
    curve = example.strips.strips[WIDE].curve
    return Slide(
        "Wide strips blur what they hold",
        f"Forgetting {first} is harmless only if {second} behaves alike all across the strip. In a leaning "
        "cloud it drifts, and the outer strips are wide. Change the correlation, and watch the rows slide.",
        [
            rf"\sigma_{{\text{{strip}}}} = {tinted('conditional', f'{values.std():z.2f}')}",
            r"\sigma_{\text{true}} = " + (f"{example.true_spread:z.2f}" if choices.revealed else "?"),
        ],
        Picture(
            "The outer strip",
            plots.adding(cloud, trend=drift) if choices.revealed else cloud,
            "Rows slide level, whichever way the cloud leans.",
        ),
        Picture(
            "Its conditional",
            plots.wide_strip(example, values, curve, truth=choices.revealed),
            "The curve fits the slid rows well. But are they the right rows?",
        ),
        Question(
            "When the correlation is strong, how does this curve compare with the truth on the centreline?",
            ["Too narrow", "About right", "Too wide, and displaced"],
            2,
            f"Any drift is taken for scatter: the spread is {values.std():z.2f}, for a true "
            f"{example.true_spread:z.2f}. And most rows lie on the inner side of the centreline, which drags "
            f"the mean: {values.mean():z.2f}, for a true {example.k * centre:z.2f}. Narrower strips would "
            "help, but need more rows.",
        ),
        _WIDE_ROWS + 'print(f"spread {second.std():z.2f}, mean {second.mean():z.2f}")\n',
    )


def tilt(example: Example, choices: Choices) -> Slide:
    a, b = (f"x_{column + 1}" for column in example.order)
    values, fitted = example.slid(choices.tilt), example.fitted_tilt()
    cloud, best = plots.lit_strip(example, WIDE, choices.tilt), example.slid(fitted)
    line = plots.trend(example, fitted, float(np.median(best)), "fitted tilt")
    return Slide(
        "Tilt the strip",
        "Let the rows slide along a slope instead. A shear keeps areas, so the conditional still has area 1. "
        "Move the tilt until the curve is as narrow as you can make it.",
        [
            rf"{b} \to {b} - {choices.tilt:z.2f} \, ({a} - {a}^{{\text{{centre}}}})",
            rf"\sigma_{{\text{{strip}}}} = {tinted('conditional', f'{values.std():z.2f}')}"
            rf"\quad \sigma_{{\text{{true}}}} = {example.true_spread:z.2f}",
        ],
        Picture(
            "Rows slide along the tilt",
            plots.adding(cloud, trend=line) if choices.revealed else cloud,
            "The same rows and the same centreline as before.",
        ),
        Picture(
            "The conditional, fitted again",
            plots.wide_strip(example, values, pdfe.MaxEntDensity().fit(values), truth=True),
            "A new fit at every tilt.",
        ),
        Question(
            "Which tilt gives the narrowest curve?",
            ["None", "About the cloud's own slope", "The steepest"],
            1,
            f"The adaptive estimator finds it by regression: {fitted:z.2f} here. That leaves a spread of "
            f"{best.std():z.2f}, give or take {best.std() / np.sqrt(2 * len(best)):z.2f} with so few rows. "
            "With the drift gone, a strip can be wide and keep many rows.",
        ),
        _WIDE_ROWS
        + f"slid = second - {choices.tilt:z.2f} * (first - model.centrelines_[model.order_[0]][{WIDE}])\n"
        'print(f"spread {slid.std():z.2f}")\n',
    )


def verdict(example: Example, choices: Choices) -> Slide:
    trial = run_trial(choices.shape, 2, example.n, example.k)
    sections, lost = trial.cross_sections(), trial.scores.set_index("estimator")["kl"]
    return Slide(
        "Straight strips against tilted ones",
        "The adaptive estimator tilts every strip, cuts only where the shape changes, and averages several "
        "ways of cutting. KL measures the distance from the truth: 0 is perfect.",
        [
            rf"\text{{KL}}_{{\text{{straight}}}} = {lost['paper']:.3f}",
            rf"\text{{KL}}_{{\text{{tilted}}}} = {lost['adaptive']:.3f}",
        ],
        Picture("As in the paper", density_chart(sections, "paper"), f"Fitted to {example.n:,} rows."),
        Picture("Adaptive", density_chart(sections, "adaptive"), "Fitted to the same rows."),
        Question(
            "With five filters and 100,000 objects, and 100 rows to a fit, how many strips can each axis "
            "have?",
            [str(default_strips(100_000, 5)), "100", "1,000"],
            0,
            f"The last factor is cut along four axes, and {default_strips(100_000, 5)}⁴ cells already use "
            "up the rows. So every strip is wide, and magnitudes are strongly correlated: there tilting "
            "matters most. See it in the Filters tab.",
        ),
        f"trial = pdfe.trials.run_trial({choices.shape!r}, d=2, n={example.n}, k={example.k})\n"
        'print(trial.scores[["estimator", "kl"]].head(2).round(3))\n',
    )
