"""The maximum-entropy fit itself: exp(Σ λ_j T_j(z)) for counts at equally spaced nodes of [-1, 1].

The likelihood is concave in λ and sees the data only through the means of T_j, so Newton's method finds it.
Since T_i T_j = (T_(i+j) + T_|i-j|) / 2, the model's means of T_0 … T_2K give both gradient and Hessian.
"""

import math

import numpy as np

from pdfe.core.jit import inner
from pdfe.core.linalg import cholesky, dot, solve_lower, solve_upper
from pdfe.core.validation import Floats

MAX_TERMS = 96
ACCEPTED_SCORE = 1.0  # a confidence of 36%; asking for more makes a true fit chase its own noise
FLAT_ROWS = 0.1  # pseudo-observations from the flat density keep λ finite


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
def _likelihood(multipliers: Floats, terms: int, basis: Floats, targets: Floats, shares: Floats) -> float:
    """Fill `shares` with each node's probability under the trapezoid rule; return the mean log likelihood."""
    nodes = len(shares)
    for g in range(nodes):
        shares[g] = 0.0
    likelihood = 0.0
    for j in range(terms):
        multiplier = multipliers[j]
        likelihood += multiplier * targets[j]
        for g in range(nodes):
            shares[g] += multiplier * basis[j + 1, g]
    peak = shares[0]
    for g in range(nodes):
        peak = max(peak, shares[g])
    for g in range(nodes):
        shares[g] = math.exp(max(shares[g] - peak, -200.0))
    shares[0] *= 0.5
    shares[nodes - 1] *= 0.5
    total = dot(shares, basis[0])
    scale = 1.0 / total
    for g in range(nodes):
        shares[g] *= scale
    return likelihood - peak - math.log(total / (nodes - 1))


@inner
def _whitened_gradient(terms: int, basis: Floats, targets: Floats, shares: Floats, factor: Floats) -> Floats:
    """L⁻¹ gradient, where the Hessian's factor L is left in `factor`. Half the square of entry j is what
    term j adds to the mean log likelihood, to second order."""
    means = np.empty(2 * terms + 1)
    for j in range(2 * terms + 1):
        means[j] = dot(shares, basis[j])
    for i in range(terms):
        for j in range(i + 1):
            factor[i, j] = 0.5 * (means[i + j + 2] + means[i - j]) - means[i + 1] * means[j + 1]
        factor[i, i] += 1e-11
    cholesky(factor, terms)
    for j in range(terms):
        means[j] = targets[j] - means[j + 1]
    solve_lower(factor, means, terms)
    return means[:terms]


@inner
def _newton(
    multipliers: Floats, terms: int, basis: Floats, targets: Floats, shares: Floats, factor: Floats,
    likelihood: float, tolerance: float,
) -> float:  # fmt: skip
    """Climb from `multipliers`, whose `shares` and `likelihood` are given. Returns the new likelihood."""
    for _ in range(40):
        step = _whitened_gradient(terms, basis, targets, shares, factor)
        promised = 0.5 * dot(step, step)
        solve_upper(factor, step, terms)
        moved, length, reached = 0.0, 1.0, likelihood
        for attempt in range(14):
            length = length if attempt < 13 else 0.0
            for j in range(terms):
                multipliers[j] += (length - moved) * step[j]
            moved = length
            reached = _likelihood(multipliers, terms, basis, targets, shares)
            if reached >= likelihood:
                break
            length *= 0.3
        likelihood = reached
        if promised < tolerance or moved == 0.0:
            break
    return likelihood


@inner
def _binned_score(counts: Floats, shares: Floats, rows: float) -> float:
    """The order-statistic score Q, from the binned rows."""
    score, seen, expected = 0.0, 0.0, 0.0
    for g in range(len(counts) - 1):
        seen += counts[g] / rows
        expected += shares[g]
        variance = max(expected * (1.0 - expected), 1.0 / rows)
        score += (seen - expected) ** 2 / variance * 0.5 * (shares[g] + shares[g + 1])
    return rows * score


@inner
def fit_series(counts: Floats, basis: Floats) -> tuple[Floats, int, float]:
    """Add terms until the score is under ACCEPTED_SCORE and no further terms are worth their penalty.

    `counts` sum to the effective number of rows.
    Returns each node's probability, the number of terms, and the penalised log likelihood relative to flat.
    """
    nodes = len(counts)
    rows = dot(counts, basis[0])
    penalty = 1.0 + 0.06 * math.log(rows)  # nats per term: 1.3 at 100 rows, 1.8 at a million
    most = min(len(basis) // 2, max(2, int(rows / 5)))
    multipliers, targets = np.zeros(most), np.empty(most)
    shares, best_shares = np.empty(nodes), np.empty(nodes)
    factor = np.empty((most, most))
    terms = known = best_terms = misses = 0
    likelihood = _likelihood(multipliers, terms, basis, targets, shares)
    best_merit, best_accepted = -math.inf, False
    while True:
        merit = rows * likelihood - penalty * terms
        accepted = _binned_score(counts, shares, rows) < ACCEPTED_SCORE
        misses += 1
        if (accepted and not best_accepted) or (accepted == best_accepted and merit > best_merit):
            best_merit, best_accepted, best_terms, misses = merit, accepted, terms, 0
            for g in range(nodes):
                best_shares[g] = shares[g]
        if terms == most or misses == (2 if best_accepted else 5):
            break
        horizon = min(most, terms + 4 + terms // 2)
        while known < horizon:
            flat = 1.0 / (1.0 - (known + 1.0) ** 2) if known % 2 else 0.0
            targets[known] = (dot(counts, basis[known + 1]) + FLAT_ROWS * flat) / (rows + FLAT_ROWS)
            known += 1
        gradient = _whitened_gradient(horizon, basis, targets, shares, factor)
        gain, best_gain, wanted = 0.0, 0.0, terms
        for j in range(terms, horizon):
            gain += 0.5 * rows * gradient[j] ** 2 - penalty
            if gain > best_gain:
                best_gain, wanted = gain, j + 1
        if wanted == terms and accepted:
            break
        # Far from the answer every term looks useful, so go in short strides.
        terms = min(wanted if wanted > terms else horizon, terms + 2 + terms // 5)
        likelihood = _newton(multipliers, terms, basis, targets, shares, factor, likelihood, 0.3 / rows)
    return best_shares, best_terms, best_merit
