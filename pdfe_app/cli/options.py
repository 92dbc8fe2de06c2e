"""The arguments and options that several commands share."""

import json
import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

_ROLES_EXAMPLE = """'{"F475": "band", "g": {"errors": "sigma_g"}}'"""
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_RANGE = re.compile(
    rf"(?:(?P<low>{_NUMBER}) *<=? *)?(?P<name>[^<>=]+?)"
    rf"(?: *<=? *(?P<high>{_NUMBER})| *>=? *(?P<above>{_NUMBER}))?"
)


class Estimator(StrEnum):
    ADAPTIVE = "adaptive"
    PAPER = "paper"
    EDR = "edr"


Labelled = Annotated[list[Path], Argument(help="A catalogue with classes, or one file per class.")]
Filters = Annotated[
    str | None,
    Option(metavar="NAMES", help="Bands or any numeric columns, such as u,g,r. Default: every band found."),
]
Label = Annotated[str | None, Option(metavar="COLUMN", help="The column of classes. Default: guessed.")]
Target = Annotated[str | None, Option(metavar="CLASS", help="The class to pick out. Default: quasars.")]
Colours = Annotated[
    bool,
    Option("--colours", "--colors", help="Use one magnitude and the differences of neighbouring filters."),
]
Cuts = Annotated[
    list[str] | None,
    Option(
        "--cut", metavar="RANGE", help="Use only rows in a range, such as 'r<21' or '0<u-g<0.6'. Repeatable."
    ),
]
Within = Annotated[
    list[str] | None,
    Option(metavar="RANGE", help="Narrow the target, such as '2.2<redshift<3.5'. Repeatable."),
]
Predict = Annotated[
    str | None, Option(metavar="COLUMN", help="Give the density of this column, such as redshift.")
]
NoClasses = Annotated[bool, Option("--no-classes", help="With --predict, treat all rows as one class.")]
Weights = Annotated[str | None, Option(metavar="COLUMN", help="How much each row counts.")]
ZeroPoint = Annotated[
    float | None, Option(metavar="MAG", help="The magnitude of a flux of 1, where the file does not say.")
]
NoExtinction = Annotated[
    bool,
    Option("--no-extinction", help="The magnitudes are dereddened already: ignore columns of extinction."),
]
Roles = Annotated[
    str | None, Option(metavar="JSON", help=f"Correct what columns are taken for: {_ROLES_EXAMPLE}.")
]
Table = Annotated[str | None, Option(metavar="NAME", help="Which table of a file that holds several.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing output.")]


def split_names(names: str | None) -> list[str] | None:
    return None if names is None else [name.strip() for name in names.split(",") if name.strip()]


def parse_ranges(texts: list[str] | None) -> dict[str, tuple[float | None, float | None]]:
    """Ranges such as r<21, redshift>2.2 or -0.5<u-g<0.6, by name. Both ends belong to a range.

    >>> parse_ranges(["r<21", "r >= 15", "-0.5<u-g<0.6"])
    {'r': (15.0, 21.0), 'u-g': (-0.5, 0.6)}
    """
    ranges: dict[str, tuple[float | None, float | None]] = {}
    for text in texts or ():
        if not (found := _RANGE.fullmatch(text.strip())) or not any(found.group("low", "above", "high")):
            raise BadParameter(
                f"{text!r} is no range. Write it like 'r<21' or '2.2<redshift<3.5', in quotes."
            )
        low, high = ranges.get(found["name"], (None, None))
        lows = [float(limit) for limit in (low, found["low"], found["above"]) if limit is not None]
        highs = [float(limit) for limit in (high, found["high"]) if limit is not None]
        ranges[found["name"]] = (max(lows, default=None), min(highs, default=None))
    return ranges


def band_roles(zero_point: float | None, no_extinction: bool, roles: str | None = None) -> dict[str, Any]:
    """The corrections of `--roles`, with those that the other two options make to every band."""
    try:
        corrections = json.loads(roles or "{}")
        every_band = {**corrections.get("*", {})}
    except (ValueError, TypeError, AttributeError):
        raise BadParameter(f"--roles takes a JSON object, such as {_ROLES_EXAMPLE}.") from None
    if zero_point is not None:
        every_band["zero_point"] = zero_point
    if no_extinction:
        every_band["extinction"] = None
    return corrections | ({"*": every_band} if every_band else {})
