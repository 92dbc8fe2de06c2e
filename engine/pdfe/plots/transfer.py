"""Whether a classifier's figures carry over, from its training rows to the catalogue that is to be scored."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pdfe.analysis import Analysis
from pdfe.classification.evaluation import Evaluation
from pdfe.classification.priors import MagnitudePrior
from pdfe.core.validation import Floats, Table
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.matching import match_catalogue
from pdfe.photometry.vectors import as_catalogue
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Chart, Line, Mark, Points, Rule, band, bars, steps
from pdfe.plots.style import ACCENT, MUTED, Palette

_SHARE = (-0.02, 1.02)


@figure
def reliability(evaluation: Evaluation) -> Chart:
    """Whether the probabilities come true: the target's share of the test rows that were given each.

    Parameters
    ----------
    evaluation : Evaluation
        The rows are weighted to its classifier's prior.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]).evaluation()
    >>> figure = pdfe.plots.reliability(evaluation)
    """
    bins = evaluation.reliability()
    x, share = bins["probability"], bins["share"]
    marks = {
        "ideal": Line([0, 1], [0, 1], 1, "dotted", colour=MUTED, label="ideal"),
        "interval": band(x, bins["low"], bins["high"], colour=ACCENT, label="68% interval"),
        "shares": Line(x, share, colour=ACCENT),
        "bins": Points(x, share, 5, colour=ACCENT, tips=[f"test rows: {count:,}" for count in bins["count"]]),
    }
    return Chart(marks, Axis("probability", _SHARE), Axis("true share", _SHARE))


@figure
def depths(
    analysis: Analysis,
    catalogue: Table,
    filters: Sequence[str] | None = None,
    roles: Corrections | None = None,
) -> Chart:
    """The magnitudes of the training rows and of a catalogue, in the band that most of its rows have.

    Parameters
    ----------
    analysis : Analysis
    catalogue, filters, roles : as for `score_catalogue`

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> sample = pdfe.sample_catalogue()
    >>> figure = pdfe.plots.depths(pdfe.Analysis(sample, ["g", "r"], cuts={"r": (None, 20)}), sample)
    """
    variables, selection = replace(analysis.variables, errors=None, colours=False), analysis.selection()
    match = match_catalogue(variables, catalogue, analysis.cuts, filters, roles)
    numbers, faults = match.read(as_catalogue(catalogue))
    theirs = match.variables.magnitudes(numbers)[~np.any(list(faults.values()), axis=0)]
    counts = np.isfinite(theirs).sum(axis=0)
    fullest = np.flatnonzero(counts >= 0.99 * counts.max())
    column = fullest[len(fullest) // 2]
    ours, theirs = variables.magnitudes(selection.rows)[:, column], theirs[:, column]
    ends = [np.nanquantile(each, [0.001, 0.999]) for each in (ours, theirs) if np.isfinite(each).any()]
    edges = np.linspace(np.min(ends), np.max(ends), 41)
    marks: dict[str, Mark] = {
        "training": bars(edges, _shares(ours, edges, selection.weights), colour=MUTED, label="training"),
        "catalogue": Line(*steps(edges, _shares(theirs, edges)), 1.5, colour=ACCENT, label="to be scored"),
        "edges": Rule(x=ends[0], colour=MUTED),
    }
    return Chart(marks, Axis(variables.labels[column]), Axis("share of rows"))


@figure
def typicalities(scored: pd.DataFrame) -> Chart:
    """A histogram of typicality. It is level for rows like the training's, and piles up at 0 for others.

    Parameters
    ----------
    scored : DataFrame
        From `score_catalogue`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> sample = pdfe.sample_catalogue()[:1000]
    >>> scored = pdfe.score_catalogue(pdfe.Analysis(sample, ["g", "r"]).classifier(), sample)
    >>> figure = pdfe.plots.typicalities(scored)
    """
    edges = np.linspace(0, 1, 21)
    shares = _shares(scored["typicality"].to_numpy(np.float64, na_value=np.nan), edges)
    marks = {
        "catalogue": bars(edges, shares, alpha=0.5, colour=ACCENT, label="to be scored"),
        "training": Line([0, 1], [edges[1]] * 2, 1.5, "dashed", colour=MUTED, label="training"),
    }
    return Chart(marks, Axis("typicality", _SHARE), Axis("share of rows", (0, max(0.1, 1.1 * shares.max()))))


@figure
def prior_shares(prior: MagnitudePrior, palette: Palette | None = None) -> Chart:
    """Each class's share of the objects, by magnitude.

    Parameters
    ----------
    prior : MagnitudePrior
    palette : mapping, optional
        A colour for each class.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.prior_shares(pdfe.MagnitudePrior("r", [18, 22], [0.01, 0.1]))
    """
    table = prior.table().set_index(prior.band)
    if prior.counts is not None:  # the shares of a handful of objects mean little
        table = table[np.array(prior.counts) >= 0.01 * max(prior.counts)]
    palette = palette or Palette(table.columns)
    marks = {
        f"class {place}": Line(table.index, table[name], colour=palette[name], label=str(name))
        for place, name in enumerate(table.columns)
    }
    ticks = {0.001: "0.1%", 0.01: "1%", 0.1: "10%", 1: "100%"}
    return Chart(marks, Axis(str(prior.band)), Axis("share of objects", (0.0008, 1.3), True, ticks))


def _shares(values: Floats, edges: Floats, weights: Floats | None = None) -> Floats:
    counts = np.histogram(values, edges, weights=weights)[0]
    return counts / (counts.sum() or 1)
