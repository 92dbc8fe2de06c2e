"""What a file's units and UCDs say of a column, and the zero points of fluxes."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from pdfe.photometry.names import BandName

NANOMAGGY, JANSKY = 22.5, 8.9
_SPELLED_OUT = {"nano": "n", "micro": "u", "milli": "m", "µ": "u", "μ": "u", "janskys?|janskies|jy": "Jy"}
_UNIT_IN_NAME = re.compile(r"(?<![a-z])([nuµm]?jy|nmgy|nanomaggies)(?![a-z])")
_SDSS_FLUX = re.compile(r"(psf|c?model|petro|fiber2?|dev|exp|spectro)flux_\*")
_LEGACY_FLUX = re.compile(r"(dered_)?(fiber|fibertot)?flux_\*")
_RUBIN_FLUX = re.compile(r"\*_(free_?)?(psf|cmodel|kron|sersic|calib|ap\d+|gaap\w+)flux")
_UCD_BANDS = {"opt.u": "u", "opt.b": "b", "opt.v": "v", "opt.r": "r", "opt.i": "i"}
_UCD_BANDS |= {"ir.j": "j", "ir.h": "h", "ir.k": "k", "uv.100-200nm": "fuv", "uv.200-300nm": "nuv"}


@dataclass(frozen=True)
class Stated:
    """A column's unit and its UCD, the Virtual Observatory's word for its meaning. Either may be empty."""

    unit: str
    ucd: str

    @classmethod
    def of(cls, catalogue: pd.DataFrame, column: str) -> "Stated":
        unit, ucd = (str(catalogue.attrs.get(key, {}).get(column) or "").strip() for key in ("units", "ucds"))
        return cls(unit.strip("-"), ucd.lower())

    def means(self, *words: str) -> bool:
        """Whether the UCD begins with one of `words`."""
        return self.ucd.startswith(words)

    @property
    def is_magnitude(self) -> bool:
        return self.means("phot.mag") or bool(re.fullmatch(r"(ab|vega)? ?mag\w*(\(.*\))?", self.unit.lower()))

    @property
    def is_flux(self) -> bool:
        return not self.is_magnitude and (
            self.means("phot.flux", "phot.count") or self.zero_point is not None
        )

    @property
    def is_other_quantity(self) -> bool:
        return bool(self.ucd) and not self.means(
            "phot.mag", "phot.flux", "phot.count", "stat.mean", "stat.median"
        )

    @property
    def zero_point(self) -> float | None:
        return zero_point_of(self.unit) if self.unit else None

    @property
    def nearest_band(self) -> str | None:
        """The band whose part of the spectrum the UCD names."""
        return next((band for part, band in _UCD_BANDS.items() if f"em.{part}" in self.ucd.split(";")), None)


@lru_cache(maxsize=256)
def zero_point_of(unit: str) -> float | None:
    """The AB magnitude of one `unit`, if that is a flux density.

    >>> [zero_point_of(unit) for unit in ("nanomaggies", "nJy", "microjansky", "1e-3 Jy", "km/s")]
    [22.5, 31.4, 23.9, 16.4, None]
    """
    if re.fullmatch(r"nano-?magg(y|ies|ys)|nmgy", unit.lower()):
        return NANOMAGGY
    if not re.search("jy|jansk|hz|mgy", unit.lower()):
        return None
    from astropy import units  # slow to load, and seldom needed

    for word, symbol in _SPELLED_OUT.items():
        unit = re.sub(word, symbol, unit, flags=re.IGNORECASE)
    for style in ("generic", "cds"):
        parsed = units.Unit(unit, format=style, parse_strict="silent")
        if parsed.is_equivalent(units.Jy):
            return round(JANSKY - 2.5 * float(np.log10(parsed.to(units.Jy))), 4)
    return None


def zero_point_by_name(name: BandName, like_legacy: bool) -> float | None:
    """From a unit in the name, or from the survey that names its fluxes so.

    Many catalogues have a `flux_g`. Those `like_legacy` have an inverse variance or a transmission beside it.
    """
    if unit := _UNIT_IN_NAME.search(name.pattern):
        return zero_point_of(unit[0])
    if _RUBIN_FLUX.fullmatch(name.pattern):
        return zero_point_of("nJy")
    is_galex_in_sdss = name.is_bare and name.band in ("fuv", "nuv")
    if like_legacy and (_LEGACY_FLUX.fullmatch(name.pattern) or is_galex_in_sdss):
        return NANOMAGGY
    return NANOMAGGY if _SDSS_FLUX.fullmatch(name.pattern) else None
