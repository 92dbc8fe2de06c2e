"""The paper's five steps (section 2.2), for two variables."""

import numpy as np

from pdfe.density.product_array import default_strips
from pdfe_app.tabs.learn import plots
from pdfe_app.tabs.learn.example import LABELS, Example
from pdfe_app.tabs.learn.slide import Choices, Picture, Question, Slide, number, tinted


def marginals(example: Example, choices: Choices) -> Slide:
    first, terms = LABELS[example.order[0]], example.marginals[0].n_terms
    correlation = np.asarray(np.corrcoef(example.X.T))[0, 1]
    cloud = plots.plane(
        example, "rows", "marginals", under=plots.independent(example) if choices.revealed else {}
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
        Picture(f"{example.n:,} rows", cloud, shading),
        Picture(
            f"The marginal of {first}",
            plots.marginal(example),
            f"It took {terms} Chebyshev polynomials T, on a rescaled axis. The bars play no part in the fit.",
        ),
        Question(
            "Multiply the two marginals. Do you get the cloud back?",
            ["Always", "With enough rows", "Only for independent variables"],
            2,
            "The product (green) never leans, however many rows there are. This cloud's correlation, "
            f"{correlation:z.2f}, is in neither marginal: to catch it we must cut the cloud into strips.",
        ),
        'print("Chebyshev terms:", [curve.n_terms for curve in model.marginals_])\n'
        'print(f"correlation: {np.corrcoef(X.T)[0, 1]:z.2f}")\n',
    )


def grid(example: Example, choices: Choices) -> Slide:
    counts = [strip.count for strip in example.strips.strips]
    cloud = plots.plane(example, "rows", "marginals", "grid")
    return Slide(
        "Cut each axis into strips of equal probability",
        "Divide 0 to 1 into m equal steps, and carry each mark through the marginal's cumulative curve F "
        "down to the axis. The paper picks m so that about 100 rows fall in a strip.",
        [
            rf"\text{{line }} i = F^{{-1}}(i / {example.m})",
            rf"\text{{the paper: }} m = \lceil n / 100 \rceil = {default_strips(example.n, 2)}",
        ],
        Picture(
            f"A grid of {example.m} × {example.m} cells",
            plots.adding(cloud, counts=plots.strip_counts(example)) if choices.revealed else cloud,
            "The outermost lines stand at probabilities 1/n and 1 − 1/n.",
        ),
        Picture(
            "Where the lines come from", plots.cumulative(example), "Where the curve is steep, lines crowd."
        ),
        Question(
            "Which strip holds the most rows?",
            ["The widest", "The middle one", "All hold about as many"],
            2,
            f"They hold {min(counts)} to {max(counts)} rows each. Strips are narrow where rows are dense "
            "and wide where they are scarce, so every fit to come has about as much data.",
        ),
        'print("grid lines:", *(lines.round(2) for lines in model.grid_lines_), sep="\\n")\n'
        'print("rows in each strip:", model.conditionals_[1].partitions[0].counts)\n',
    )


def conditionals(example: Example, choices: Choices) -> Slide:
    first, second = (LABELS[column] for column in example.order)
    a, b = (f"x_{column + 1}" for column in example.order)
    strips, at = example.strips.strips, choices.strip
    low, high = (float(strip.curve.ppf(0.5)) for strip in (strips[0], strips[-1]))
    return Slide(
        "Fit one curve in each strip",
        f"Take one strip's rows, forget their {first}, and slide them onto the centreline. What is left is a "
        f"problem in one dimension: the same tool now gives the density of {second}, given {first}.",
        [tinted("conditional", rf"\rho({b} \mid {a} = {{{example.centres[0][at]:z.2f}}})")],
        Picture("Rows slide onto the centreline", plots.lit_strip(example, at), "Click another strip."),
        Picture(
            f"The conditional in strip {at + 1}",
            plots.conditional(example, at, others=choices.revealed),
            f"Fitted to this strip's {strips[at].count} rows and no others.",
        ),
        Question(
            "An outer strip lies where the cloud is thin. How large is the area under its curve?",
            ["Smaller than in the middle", "The same", "Larger"],
            1,
            f"Every curve has area 1: it says where {second} lies, not how crowded the strip is. What "
            f"changes is its place. The median moves from {low:z.2f} in the first strip to {high:z.2f} "
            "in the last.",
        ),
        "for strip in model.conditionals_[1].partitions[0].strips:\n"
        '    print(f"centre {strip.centre[0]:z.2f}: {strip.count} rows, '
        'median {strip.curve.ppf(0.5):z.2f}")\n',
    )


def start(example: Example, choices: Choices) -> Slide:
    first = LABELS[example.order[0]]
    a, b = (f"x_{column + 1}" for column in example.order)
    values = np.repeat(example.marginals[0].pdf(example.centres[0])[:, None], example.m, axis=1)
    cells = plots.plane(example, "marginals", "grid", under=plots.cells(example, values, plots.MARGINAL))
    moved = f"{example.moved_by_swapping():.0%}" if choices.revealed else ""
    return Slide(
        "Start every cell at the marginal",
        "A joint density is a marginal times a conditional. The marginal says how crowded a strip is: read "
        f"it at the centreline, and write it in all the strip's cells. So far only {first} matters.",
        [r"\rho(x_1, x_2) =" + tinted("marginal", rf"\rho({a})") + rf"\times \rho({b} \mid {a})"],
        Picture("The first factor, in every cell", cells, "All the cells of a strip start alike."),
        Picture("Read at each centreline", plots.starting_values(example), "The marginal of step 1."),
        Question(
            "Start from the other variable instead. Will the finished estimate be the same?",
            ["Exactly the same", "Close, but not the same", "Unrelated"],
            1,
            "The rule holds in either order, but each order fits its own curves and makes its own errors. "
            f"Here {moved} of the probability moves. The adaptive estimator averages over orders.",
        ),
        "first = model.order_[0]\n"
        'print("at the centrelines:", model.marginals_[first].pdf(model.centrelines_[first]).round(2))\n'
        "swapped = pdfe.ProductArray(model.order_[::-1], model.strips).fit(X)\n"
        "draws = model.sample(20_000)\n"
        "moved = np.maximum(1 - swapped.pdf(draws) / model.pdf(draws), 0).mean()\n"
        'print(f"moved by swapping the order: {moved:.0%}")\n',
    )


def product(example: Example, choices: Choices) -> Slide:
    a, b = (f"x_{column + 1}" for column in example.order)
    cell = example.cell(choices.strip, choices.place)
    x, y = f"{a} = {{{cell.first:z.2f}}}", f"{b} = {{{cell.second:z.2f}}}"
    under = (
        plots.interpolated(example)
        if choices.revealed
        else plots.cells(example, example.array(), plots.PRODUCT)
    )
    cells = plots.plane(example, "marginals", "grid", under=under)
    integral = f"{example.integral():.3f}" if choices.revealed else ""
    return Slide(
        "Multiply by the strip's conditional",
        "Read the strip's curve at the cell's centre, and multiply. That is the whole estimator. A third "
        "variable would add a third factor, fitted within each of these cells, and so on.",
        [
            tinted("marginal", rf"\rho({x})") + r"\times" + tinted("conditional", rf"\rho({y} \mid {x})"),
            f"= {tinted('marginal', number(cell.marginal))} \\times "
            f"{tinted('conditional', number(cell.conditional))} = {tinted('product', number(cell.product))}",
        ],
        Picture(
            "The finished density" if choices.revealed else "The product array",
            plots.adding(cells, cell=plots.chosen_cell(example, choices.strip, choices.place)),
            "Click any cell to see its product."
            + " Between centrelines, curves are blended." * choices.revealed,
        ),
        Picture(
            "The two factors",
            plots.factors(example, choices.strip, cell),
            "Each curve is read at the centre of the marked cell.",
        ),
        Question(
            "Must the result be rescaled before it integrates to one?",
            ["Yes, by the number of cells", "Yes, by the cells' areas", "No"],
            2,
            "Each conditional has area 1, so does a blend of neighbouring ones, and so does the marginal. "
            f"Summed on a fine grid, the density on the left comes to {integral}.",
        ),
        "point = np.empty((1, 2))\n"
        f"for column, index in zip(model.order_, {(choices.strip, choices.place)}):\n"
        "    point[0, column] = model.centrelines_[column][index]\n"
        "marginal, conditional = (factor.pdf(point)[0] for factor in model.conditionals_)\n"
        'print(f"{marginal:#.3g} * {conditional:#.3g} = {model.pdf(point)[0]:#.3g}")\n',
    )
