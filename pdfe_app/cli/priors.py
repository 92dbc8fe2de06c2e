"""The option --prior, of `pdfe fit` and `pdfe score`."""

from copy import copy
from typing import Any

from typer import BadParameter

import pdfe
from pdfe.errors import InputError
from pdfe_app.cli.console import note, progress_bar

SKY = "sky"
FORMS = "a share such as 0.02, or shares by magnitude such as r:18=0.01,22=0.1"


def parse_prior(text: str | None) -> "float | pdfe.MagnitudePrior | None":
    """The target's share, or its shares at several magnitudes of a band.

    >>> parse_prior("0.02"), parse_prior("r: 22=0.1, 18=0.01").shares
    (0.02, (0.01, 0.1))
    """
    if text is None:
        return None
    band, _, points = text.rpartition(":")
    try:
        if band:
            pairs = sorted(tuple(map(float, point.split("="))) for point in points.split(","))
            magnitudes, shares = zip(*pairs, strict=True)
        elif 0 < (share := float(text)) < 1:
            return share
        else:
            raise ValueError
    except ValueError:
        raise BadParameter(f"--prior is {FORMS}. A share lies between 0 and 1.") from None
    return pdfe.MagnitudePrior(band.strip(), magnitudes, shares)


def with_prior(model: Any, text: str | None, purity: float | None, catalogues: Any, **reading: Any) -> Any:
    """`model` under the prior that `text` gives, or asks to be estimated from the `catalogues`."""
    classifier = getattr(model, "classifier_", model)  # a model of redshifts by class has one inside
    if not isinstance(classifier, pdfe.DensityClassifier):
        raise InputError("This model has no classes, so it takes no prior and no purity.")
    if text == SKY:
        with progress_bar("Estimating the prior") as show:
            prior: Any = pdfe.estimate_prior(classifier, catalogues, progress=show, **reading)
        found, rows = prior.expected()[classifier.target_].sum(), sum(prior.counts)
        note(f"Estimated by {prior.band}: about {found:,.0f} of {rows:,.0f} rows are {classifier.target_}.")
    else:
        prior = classifier.prior if text is None else parse_prior(text)
    decided = classifier.with_prior(prior, purity)
    if classifier is model:
        return decided
    model = copy(model)
    model.classifier_ = decided
    return model
