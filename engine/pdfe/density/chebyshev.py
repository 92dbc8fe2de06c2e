"""The maximum-entropy fit itself: exp(Σ λ_j T_j(z)) for counts at equally spaced nodes of [-1, 1].

The likelihood is concave in λ and sees the data only through the means of T_j, so Newton's method finds it.
Since T_i T_j = (T_(i+j) + T_|i-j|) / 2, the model's means of T_0 … T_2K give both gradient and Hessian.
Counts sum to the effective number of rows.
"""

import math

import numpy as np

from pdfe.core.jit import inner
from pdfe.core.linalg import cholesky, quick_exp, solve_lower, solve_upper
from pdfe.core.validation import Floats

MAX_TERMS = 96
ACCEPTED_SCORE = 1.0  # a confidence of 36%; asking for more makes a true fit chase its own noise
FLAT_ROWS = 0.1  # pseudo-observations from the flat density keep λ finite
# With no penalty at all, the series digs without end where the density falls to zero, and ripples elsewhere.
_FREEDOM = 150.0

# The rows of a series, which has a column for each term.
MULTIPLIER, TARGET, STIFFNESS = range(3)  # λ, the rows' mean of T, and the penalty on λ² / 2 per row


@inner
def chebyshev_basis(nodes: int) -> Floats:
    """T_j at each node, shape (2 K + 1, nodes), for the most terms K that so many nodes resolve."""
    basis = np.empty((2 * min(nodes // 3, MAX_TERMS) + 1, nodes))
    for g in range(nodes):
        basis[0, g] = 1.0
        basis[1, g] = 2.0 * g / (nodes - 1) - 1.0
    for j in range(2, len(basis)):
        for g in range(nodes):
            basis[j, g] = 2.0 * basis[1, g] * basis[j - 1, g] - basis[j - 2, g]
    return basis


@inner
def _sum_of_term(counts: Floats, basis: Floats, term: int) -> float:
    total = 0.0
    for g in range(len(counts)):
        total += counts[g] * basis[term, g]
    return total


@inner
def _stiffness(term: int, freedom: float, rows: float) -> float:
    """The penalty that expects the first λ to be about `freedom` in size, and later ones smaller."""
    return float((term + 1.0) ** 2.3 / (freedom**2 * rows))


@inner
def _likelihood(series: Floats, terms: int, basis: Floats, base: Floats, shares: Floats) -> float:
    """Fill `shares` with each node's probability under the trapezoid rule, for exp(base + series).

    Returns the mean log likelihood, less the penalty and the mean of `base`.
    """
    nodes = len(shares)
    for g in range(nodes):
        shares[g] = base[g]
    likelihood = 0.0
    for j in range(terms):
        multiplier = series[MULTIPLIER, j]
        likelihood += multiplier * (series[TARGET, j] - 0.5 * series[STIFFNESS, j] * multiplier)
    for j in range(0, terms - 3, 4):  # four at a time, since storing is what takes the time
        a, b, c, d = series[MULTIPLIER, j : j + 4]
        for g in range(nodes):
            shares[g] += (a * basis[j + 1, g] + b * basis[j + 2, g]) + (
                c * basis[j + 3, g] + d * basis[j + 4, g]
            )
    for j in range(terms - terms % 4, terms):
        multiplier = series[MULTIPLIER, j]
        for g in range(nodes):
            shares[g] += multiplier * basis[j + 1, g]
    peak = shares[0]
    for g in range(nodes):
        peak = max(peak, shares[g])
    total = 0.0
    for g in range(nodes):
        shares[g] = quick_exp(max(shares[g] - peak, -200.0))
        total += shares[g]
    shares[0] *= 0.5
    shares[nodes - 1] *= 0.5
    total -= shares[0] + shares[nodes - 1]
    scale = 1.0 / total
    for g in range(nodes):
        shares[g] *= scale
    return likelihood - peak - math.log(total / (nodes - 1))


@inner
def _whitened_gradient(series: Floats, terms: int, basis: Floats, shares: Floats, factor: Floats) -> Floats:
    """L⁻¹ gradient, where the Hessian's factor L is left in `factor`. Half the square of entry j is what
    term j adds to the mean log likelihood, to second order."""
    means = np.empty(2 * terms + 1)
    for j in range(2 * terms + 1):
        means[j] = _sum_of_term(shares, basis, j)
    for i in range(terms):
        for j in range(i + 1):
            factor[i, j] = 0.5 * (means[i + j + 2] + means[np.uint64(i - j)]) - means[i + 1] * means[j + 1]
        factor[i, i] += 1e-11 + series[STIFFNESS, i]
    cholesky(factor, terms)
    for j in range(terms):
        means[j] = series[TARGET, j] - means[j + 1] - series[STIFFNESS, j] * series[MULTIPLIER, j]
    solve_lower(factor, means, terms)
    return means


@inner
def _newton(
    series: Floats, terms: int, basis: Floats, base: Floats, shares: Floats, factor: Floats,
    likelihood: float, tolerance: float, step: Floats,
) -> float:  # fmt: skip
    """Climb from `series`, whose `shares`, `likelihood`, `factor` and whitened gradient `step` are given.

    Returns the new likelihood.
    """
    for _ in range(40):
        promised = 0.0
        for j in range(terms):
            promised += 0.5 * step[j] ** 2
        solve_upper(factor, step, terms)
        moved, length, reached = 0.0, 1.0, likelihood
        for attempt in range(14):
            length = length if attempt < 13 else 0.0
            for j in range(terms):
                series[MULTIPLIER, j] += (length - moved) * step[j]
            moved = length
            reached = _likelihood(series, terms, basis, base, shares)
            if reached >= likelihood:
                break
            length *= 0.3
        likelihood = reached
        if promised < tolerance or moved == 0.0:
            break
        step = _whitened_gradient(series, terms, basis, shares, factor)
    return likelihood


@inner
def order_score(counts: Floats, shares: Floats, rows: float) -> float:
    """The order-statistic score Q, from the binned rows."""
    score, seen, expected, per_row = 0.0, 0.0, 0.0, 1.0 / rows
    for g in range(len(counts) - 1):
        seen += counts[g] * per_row
        expected += shares[g]
        variance = max(expected * (1.0 - expected), per_row)
        score += (seen - expected) ** 2 / variance * 0.5 * (shares[g] + shares[g + 1])
    return rows * score


@inner
def bend(counts: Floats, basis: Floats, base: Floats, terms: int, freedom: float, shares: Floats) -> float:
    """Fit exp(base + series), held back by the penalty of that `freedom`.

    Fills `shares` with each node's probability, and returns about how many terms the rows determined.
    """
    rows = _sum_of_term(counts, basis, 0)
    series, factor = np.zeros((3, terms)), np.empty((terms, terms))
    for j in range(terms):
        series[TARGET, j] = _sum_of_term(counts, basis, j + 1) / rows
        series[STIFFNESS, j] = _stiffness(j, freedom, rows)
    likelihood = _likelihood(series, terms, basis, base, shares)
    step = _whitened_gradient(series, terms, basis, shares, factor)
    _newton(series, terms, basis, base, shares, factor, likelihood, 0.3 / rows, step)
    determined = 0.0
    for j in range(terms):
        determined += 1.0 - series[STIFFNESS, j] / factor[j, j] ** 2
    return determined


@inner
def fit_series(counts: Floats, basis: Floats) -> tuple[Floats, int, float]:
    """Add terms until the score is under ACCEPTED_SCORE and no further terms are worth their penalty.

    Returns each node's probability, the number of terms, and the penalised log likelihood relative to flat.
    """
    nodes = len(counts)
    rows = _sum_of_term(counts, basis, 0)
    penalty = 1.0 + 0.06 * math.log(rows)  # nats per term: 1.3 at 100 rows, 1.8 at a million
    most = min(len(basis) // 2, max(2, int(rows / 5)))
    series, flat = np.zeros((3, most)), np.zeros(nodes)
    shares, best_shares = np.empty(nodes), np.empty(nodes)
    factor = np.empty((most, most))
    terms = known = best_terms = misses = 0
    likelihood = _likelihood(series, terms, basis, flat, shares)
    best_merit, best_accepted = -math.inf, False
    while True:
        merit = rows * likelihood - penalty * terms
        accepted = order_score(counts, shares, rows) < ACCEPTED_SCORE
        misses += 1
        if (accepted and not best_accepted) or (accepted == best_accepted and merit > best_merit):
            best_merit, best_accepted, best_terms, misses = merit, accepted, terms, 0
            for g in range(nodes):
                best_shares[g] = shares[g]
        if terms == most or misses == (2 if best_accepted else 5):
            break
        horizon = min(most, terms + 4 + terms // 2)
        while known < horizon:
            when_flat = 1.0 / (1.0 - (known + 1.0) ** 2) if known % 2 else 0.0
            total = _sum_of_term(counts, basis, known + 1) + FLAT_ROWS * when_flat
            series[TARGET, known] = total / (rows + FLAT_ROWS)
            series[STIFFNESS, known] = _stiffness(known, _FREEDOM, rows)
            known += 1
        gradient = _whitened_gradient(series, horizon, basis, shares, factor)
        gain, best_gain, wanted = 0.0, 0.0, terms
        for j in range(terms, horizon):
            gain += 0.5 * rows * gradient[j] ** 2 - penalty
            if gain > best_gain:
                best_gain, wanted = gain, j + 1
        if wanted == terms and accepted:
            break
        # Far from the answer every term looks useful, so go in short strides.
        terms = min(wanted if wanted > terms else horizon, terms + 2 + terms // 5)
        likelihood = _newton(series, terms, basis, flat, shares, factor, likelihood, 0.3 / rows, gradient)
    return best_shares, best_terms, best_merit
