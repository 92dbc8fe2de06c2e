"""The paper's five steps (section 2.2), for two variables."""

import numpy as np

from pdfe import plots
from pdfe.density.product_array import default_strips
from pdfe.inspection.lesson import Lesson
from pdfe_app.tabs.learn.slide import LEANING, Choices, Picture, Question, Slide, number, tinted


def marginals(lesson: Lesson, choices: Choices) -> Slide:
    first, terms = lesson.names[0], lesson.marginals[0].n_terms
    correlation = np.asarray(np.corrcoef(lesson.X.T))[0, 1]
    cloud = plots.lesson_rows.chart(lesson, product=choices.revealed)
    verdict = (
        f"This cloud's correlation, {correlation:z.2f}, is in neither marginal: "
        "to catch it we must cut the cloud into strips."
        if lesson.k >= LEANING
        else f"This cloud hardly leans either ({correlation:z.2f}), so here the product will do."
    )
    shading = (
        "Green: the product of the two marginals."
        if choices.revealed
        else "Each marginal stands on its own axis."
    )
    return Slide(
        "Fit each variable on its own",
        "We want the density of a cloud of points, and have one tool: a fit in one dimension. It takes the "
        "flattest curve that it can, and adds terms only until the sorted rows agree with it.",
        [tinted("marginal", r"\rho(x)") + r"\propto \exp(\lambda_1 T_1 + \lambda_2 T_2 + \dots)"],
        Picture(f"{lesson.n:,} rows", cloud, shading),
        Picture(
            f"The marginal of {first}",
            plots.lesson_marginal.chart(lesson),
            f"It took {terms} Chebyshev polynomials T, on a rescaled axis. The bars play no part in the fit.",
        ),
        Question(
            "Multiply the two marginals. Do you get the cloud back?",
            ["Always", "With enough rows", "Only for independent variables"],
            2,
            f"The product (green) never leans, however many rows there are. {verdict}",
        ),
        'print("Chebyshev terms:", [curve.n_terms for curve in lesson.marginals])\n'
        'print(f"correlation: {np.corrcoef(lesson.X.T)[0, 1]:z.2f}")\n',
    )


def grid(lesson: Lesson, choices: Choices) -> Slide:
    counts = [strip.count for strip in lesson.strips.strips]
    return Slide(
        "Cut each axis into strips of equal probability",
        "Divide 0 to 1 into m equal steps, and carry each mark through the marginal's cumulative curve F "
        "down to the axis. The paper picks m so that about 100 rows fall in a strip.",
        [
            rf"\text{{line }} i = F^{{-1}}(i / {lesson.m})",
            rf"\text{{the paper: }} m = \lceil n / 100 \rceil = {default_strips(lesson.n, 2)}",
        ],
        Picture(
            f"A grid of {lesson.m} × {lesson.m} cells",
            plots.lesson_cuts.chart(lesson, counts=choices.revealed),
            "The outermost lines stand at probabilities 1/n and 1 − 1/n.",
        ),
        Picture(
            "Where the lines come from",
            plots.lesson_cumulative.chart(lesson),
            "Where the curve is steep, lines crowd.",
        ),
        Question(
            "Which strip holds the most rows?",
            ["The widest", "The middle one", "All hold about as many"],
            2,
            f"They hold {min(counts)} to {max(counts)} rows each. Strips are narrow where rows are dense "
            "and wide where they are scarce, so every fit to come has about as much data.",
        ),
        'print("grid lines:", *(lines.round(2) for lines in lesson.lines), sep="\\n")\n'
        'print("rows in each strip:", [strip.count for strip in lesson.strips.strips])\n',
    )


def conditionals(lesson: Lesson, choices: Choices) -> Slide:
    first, second = lesson.names
    a, b = _symbols(lesson)
    strips, at = lesson.strips.strips, choices.strip
    low, high = (float(strip.curve.ppf(0.5)) for strip in (strips[0], strips[-1]))
    change = (
        "What changes is its place"
        if lesson.k >= LEANING
        else "In so level a cloud even its place hardly changes"
    )
    return Slide(
        "Fit one curve in each strip",
        f"Take one strip's rows, forget their {first}, and slide them onto the centreline. What is left is a "
        f"problem in one dimension: the same tool now gives the density of {second}, given {first}.",
        [tinted("conditional", rf"\rho({b} \mid {a} = {{{lesson.centres[0][at]:z.2f}}})")],
        Picture(
            "Rows slide onto the centreline", plots.lesson_sliding.chart(lesson, at), "Click another strip."
        ),
        Picture(
            f"The conditional in strip {at + 1}",
            plots.lesson_conditional.chart(lesson, at, others=choices.revealed),
            f"Fitted to this strip's {strips[at].count} rows and no others.",
        ),
        Question(
            "An outer strip lies where the cloud is thin. How large is the area under its curve?",
            ["Smaller than in the middle", "The same", "Larger"],
            1,
            f"Every curve has area 1: it says where {second} lies, not how crowded the strip is. "
            f"{change}: the median is {low:z.2f} in the first strip and {high:z.2f} in the last.",
        ),
        "for strip in lesson.strips.strips:\n"
        '    print(f"centre {strip.centre[0]:z.2f}: {strip.count} rows, '
        'median {strip.curve.ppf(0.5):z.2f}")\n',
    )


def start(lesson: Lesson, choices: Choices) -> Slide:
    first, (a, b) = lesson.names[0], _symbols(lesson)
    moved = f"{lesson.moved_by_swapping:.0%}" if choices.revealed else ""
    return Slide(
        "Start every cell at the marginal",
        "A joint density is a marginal times a conditional. The marginal says how crowded a strip is: read "
        f"it at the centreline, and write it in all the strip's cells. So far only {first} matters.",
        [r"\rho(x_1, x_2) =" + tinted("marginal", rf"\rho({a})") + rf"\times \rho({b} \mid {a})"],
        Picture(
            "The first factor, in every cell",
            plots.lesson_first_factor.chart(lesson),
            "All the cells of a strip start alike.",
        ),
        Picture(
            "Read at each centreline", plots.lesson_starting_values.chart(lesson), "The marginal of step 1."
        ),
        Question(
            "Start from the other variable instead. Will the finished estimate be the same?",
            ["Exactly the same", "Close, but not the same", "Unrelated"],
            1,
            "The rule holds in either order, but each order fits its own curves and makes its own errors. "
            f"Here {moved} of the probability moves. The adaptive estimator averages over orders.",
        ),
        'print("at the centrelines:", lesson.marginals[0].pdf(lesson.centres[0]).round(2))\n'
        'print(f"moved by swapping the order: {lesson.moved_by_swapping:.0%}")\n',
    )


def product(lesson: Lesson, choices: Choices) -> Slide:
    a, b = _symbols(lesson)
    strip, place = choices.strip, choices.place
    first, second = lesson.centres[0][strip], lesson.centres[1][place]
    marginal, conditional = (
        lesson.marginals[0].pdf([first])[0],
        lesson.strips.strips[strip].curve.pdf([second])[0],
    )
    x, y = f"{a} = {{{first:z.2f}}}", f"{b} = {{{second:z.2f}}}"
    integral = f"{lesson.integral:.3f}" if choices.revealed else ""
    blending = " Between centrelines, curves are blended." if choices.revealed else ""
    return Slide(
        "Multiply by the strip's conditional",
        "Read the strip's curve at the cell's centre, and multiply. That is the whole estimator. A third "
        "variable would add a third factor, fitted within each of these cells, and so on.",
        [
            tinted("marginal", rf"\rho({x})") + r"\times" + tinted("conditional", rf"\rho({y} \mid {x})"),
            f"= {tinted('marginal', number(marginal))} \\times "
            f"{tinted('conditional', number(conditional))} = "
            f"{tinted('product', number(marginal * conditional))}",
        ],
        Picture(
            "The finished density" if choices.revealed else "The product array",
            plots.lesson_product.chart(lesson, strip, place, blended=choices.revealed),
            f"Click any cell to see its product.{blending}",
        ),
        Picture(
            "The two factors",
            plots.lesson_factors.chart(lesson, strip, place),
            "Each curve is read at the centre of the marked cell.",
        ),
        Question(
            "Must the result be rescaled before it integrates to one?",
            ["Yes, by the number of cells", "Yes, by the cells' areas", "No"],
            2,
            "Each conditional has area 1, so does a blend of neighbouring ones, and so does the marginal. "
            f"Summed on a fine grid, the density on the left comes to {integral}.",
        ),
        f"marginal = lesson.marginals[0].pdf(lesson.centres[0])[{strip}]\n"
        f"conditional = lesson.strips.strips[{strip}].curve.pdf(lesson.centres[1])[{place}]\n"
        'print(f"{marginal:#.3g} * {conditional:#.3g} = {marginal * conditional:#.3g}")\n',
    )


def _symbols(lesson: Lesson) -> list[str]:
    return [f"x_{column + 1}" for column in lesson.order]
