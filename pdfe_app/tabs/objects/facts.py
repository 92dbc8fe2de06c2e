"""What the object card says in words."""

from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from pdfe.inspection.census import Census

# Plain links: nothing is fetched until the user follows one.
_VIEWERS = {
    "SDSS": "https://skyserver.sdss.org/dr18/VisualTools/navi?ra={:.6f}&dec={:.6f}",
    "Legacy Surveys": "https://www.legacysurvey.org/viewer?ra={0:.6f}&dec={1:.6f}&zoom=15&mark={0:.6f},{1:.6f}",
}
_MOST_CLASSES = 4


def facts(census: Census, position: int) -> Markup:
    """Three lines: which object it is, what is known of it, and what the model says."""
    lines = [_identity(census, position), _known(census, position), _verdict(census, position)]
    return Markup("<br>").join(Markup(" · ").join(line) for line in lines if line)


def _cell(table: pd.DataFrame, column: str, position: int) -> Any:
    """Taken from its column, since a whole row would turn a long id into a float."""
    return None if pd.isna(value := table[column].iloc[position]) else value


def _identity(census: Census, position: int) -> list[str]:
    quantities = census.quantities
    ids = [(column, _cell(quantities.catalogue, column, position)) for column in quantities.roles.ids[:1]]
    parts = [Markup("<b>Row {:,}</b>").format(position + 1), *(f"{name} {value}" for name, value in ids)]
    if quantities.position_columns is None:
        return parts
    ra, dec = (float(each[position]) for each in quantities.coordinates())
    if np.isnan(ra):
        return parts
    link = Markup('<a href="{}" target="_blank" rel="noopener noreferrer">{}</a>')
    return [
        *parts,
        f"{ra:.5f}° {dec:+.5f}°",
        *(link.format(url.format(ra, dec), name) for name, url in _VIEWERS.items()),
    ]


def _known(census: Census, position: int) -> list[str]:
    code, redshift = census.codes[position], census.quantities.roles.redshift
    parts = ["Left out of the fit"] if code < 0 else []
    if code >= 0 and census.classes[code] is not None:
        parts.append(Markup("Labelled <b>{}</b>").format(str(census.classes[code])))
    if redshift and np.isfinite(value := census.quantities.values(redshift)[position]):
        parts.append(f"redshift {value:.4f}")
    if "typicality" in census.scores and (value := _cell(census.table, "typicality", position)) is not None:
        parts.append(Markup("typicality <b>{:.3g}</b>").format(value))
    if "extrapolated" in census.scores and _cell(census.table, "extrapolated", position):
        parts.append("beyond the trained range")
    return parts


def _verdict(census: Census, position: int) -> list[str]:
    if "predicted" not in census.scores:
        return []
    if reason := _cell(census.table, "reason", position):
        return [f"No verdict: {reason}."]
    columns = [name for name in census.scores if name.startswith("probability_")]
    shares = {name.removeprefix("probability_"): _cell(census.table, name, position) for name in columns}
    likeliest = sorted(shares, key=shares.__getitem__, reverse=True)[:_MOST_CLASSES]
    predicted = Markup("Taken for <b>{}</b>").format(str(_cell(census.table, "predicted", position)))
    return [predicted, *(f"p({name}) {shares[name]:.3f}" for name in likeliest)]
