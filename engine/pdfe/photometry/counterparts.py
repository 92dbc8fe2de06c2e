"""Find the column of a catalogue that measures what a model's column measured, and how to convert it."""

from dataclasses import replace

import pandas as pd

from pdfe.core.validation import quoted
from pdfe.errors import InputError
from pdfe.photometry.bands import Band
from pdfe.photometry.columns import find_photometry
from pdfe.photometry.corrections import EVERY_BAND, Details
from pdfe.photometry.names import parse_band, says_vega, sdss_softening
from pdfe.photometry.passbands import AB_MINUS_VEGA
from pdfe.photometry.roles import by_preference
from pdfe.photometry.typical import HIGHEST_REDSHIFT, is_band_not_redshift, typical_value
from pdfe.photometry.units import Stated

_USUAL_KINDS = {"", "sdss", "2mass", "wise", "galex", "model", "gaia", "photmean", "gaiaphotmean"}
_HIGHEST_OPTICAL_REDSHIFT = 7.5  # beyond it, no light is left in the bands up to z
HOW_TO_NAME = (
    "list a column for each of the model's with --filters, and - for a band that the catalogue lacks"
)


class Counterparts:
    """A catalogue's photometry, known by names, units and corrections, so that any batch gives the same."""

    def __init__(self, catalogue: pd.DataFrame, details: Details) -> None:
        self.catalogue, self.details = catalogue, details
        self.bands, self.errors = find_photometry(catalogue, details, by_name=True)
        self.redshift = self._settle_z()
        self._named_sets: set[str] = set()

    def find(self, wanted: Band) -> Band | None:
        """The catalogue's column for the band `wanted`; None if it has none; an error if unclear."""
        own = self._under_same_name(wanted)
        alike = [
            band for band in self.bands.values() if band.name and band.name.lower() == wanted.name.lower()
        ]
        fitting = [band for band in alike if self._same_system(wanted, band) and band.column != wanted.column]
        ranked = sorted(by_preference(fitting), key=lambda band: _misfit(wanted, band))
        if own and not (ranked and _lacks_extinction(wanted, own) and ranked[0].is_dereddened):
            return own
        if ranked:
            return ranked[0]
        if alike:
            others = quoted([band.column for band in alike])
            raise InputError(
                f"The catalogue has no column {wanted.column!r}, only {others}, "
                f"which may be another kind of magnitude. To go on, {HOW_TO_NAME}."
            )
        if self.redshift and wanted.column.lower() == "z" and self._has_bare_bands():
            raise InputError(
                f"The model needs the z band, but column {self.redshift!r} holds redshifts. "
                f"To go on, {HOW_TO_NAME}."
            )
        return None

    def named(self, wanted: Band, column: str) -> Band:
        """The column that the user has named for `wanted`. Cuts may then use the others of its set."""
        if name := parse_band(column):
            self._named_sets.add(name.pattern)
        if column == wanted.column and (own := self._under_same_name(wanted)):
            return own
        zero_point = self.details.get(EVERY_BAND, {}).get("zero_point")
        unknown = Band(
            column, errors=self.errors.get(column), is_flux=zero_point is not None, zero_point=zero_point
        )
        return self.bands.get(column, unknown)

    def _under_same_name(self, wanted: Band) -> Band | None:
        """What the catalogue does not say of a column under the model's own name, the model does."""
        column = wanted.column
        if column not in self.catalogue or column == self.redshift:
            return None
        said, stated = self.details.get(column, {}), Stated.of(self.catalogue, column)
        if column not in self.bands and "role" in said:
            return None
        band = self.bands.get(column, Band(column, wanted.name, self.errors.get(column)))
        if wanted.is_flux and not band.is_flux and not stated.is_magnitude and "role" not in said:
            band = replace(band, is_flux=True, zero_point=self.details.get(EVERY_BAND, {}).get("zero_point"))
        if wanted.errors in self.catalogue and "errors" not in said:
            band = replace(band, errors=wanted.errors)
        if (
            wanted.extinction in self.catalogue
            and "extinction" not in self.details.get(EVERY_BAND, {}) | said
        ):
            band = replace(band, extinction=wanted.extinction)
        return band

    def _same_system(self, wanted: Band, band: Band) -> bool:
        """u may be umag, or a flux in u. But psfMag_u is not dered_u, nor is Gaia's Gmag SDSS's g."""
        ours, theirs = parse_band(wanted.column), parse_band(band.column)
        if "band" in self.details.get(band.column, {}) or (theirs and theirs.pattern in self._named_sets):
            return True
        if band.name != wanted.name or (band.is_dereddened and _is_reddened(wanted)):
            return False
        if wanted.is_dereddened and not (band.is_dereddened or band.extinction):
            return False
        kinds = [name.kind if name else "" for name in (ours, theirs)]
        usual = [kind in _USUAL_KINDS for kind in kinds]
        return kinds[0] == kinds[1] or (all(usual) if wanted.is_flux == band.is_flux else any(usual))

    def _settle_z(self) -> str | None:
        """Names cannot tell the z band from the redshift. Values can, since the two ranges do not overlap."""
        column = next((name for name in ("z", "Z") if name in self.catalogue), None)
        if column is None:
            return None
        if role := self.details.get(column, {}).get("role"):
            return column if role == "redshift" else None
        stated = Stated.of(self.catalogue, column)
        others = {name: band for name, band in self.bands.items() if name != column}
        if column in self.bands and (stated.is_magnitude or self.bands[column].is_flux):
            return None
        is_free = column in self.bands or not any(band.name == "z" for band in others.values())
        z = typical_value(self.catalogue[column])
        in_doubt = z <= HIGHEST_REDSHIFT
        alike = [typical_value(self.catalogue[name]) for name in others if in_doubt and _is_bare(name)]
        # Among bands named like it, a z that is merely far too bright is an artefact of those rows.
        looks_like_band = is_band_not_redshift(z, alike) or (bool(alike) and z > _HIGHEST_OPTICAL_REDSHIFT)
        if is_free and looks_like_band and not stated.is_other_quantity:
            self.bands.setdefault(column, Band(column, "z", self.errors.get(column)))
            return None
        self.bands.pop(column, None)
        return column

    def _has_bare_bands(self) -> bool:
        return not self.bands or any(_is_bare(column) for column in self.bands)


def converted(wanted: Band, band: Band) -> tuple[Band, list[str]]:
    """`band` so that it gives magnitudes like those of the model's `wanted`, and what was assumed."""
    assumed = []
    if band.is_flux and band.zero_point is None and band.column == wanted.column and wanted.is_flux:
        band = replace(band, zero_point=wanted.zero_point)
        assumed.append("Taken to have the zero point of the model's training catalogue")
    if _lacks_extinction(wanted, band):
        assumed.append("Taken as dereddened already, since the model's bands are and no extinction is given")
    elif band.extinction and _is_reddened(wanted):
        band = replace(band, extinction=None)
        assumed.append("Not corrected for extinction, since the model's bands were not")
    elif band.extinction and not (wanted.extinction or wanted.is_dereddened):
        assumed.append(
            "Corrected for extinction, of which the model's training catalogue is taken to be free"
        )
    offset = 0.0
    if band.is_flux != wanted.is_flux and says_vega((wanted if band.is_flux else band).column):
        offset = AB_MINUS_VEGA.get(wanted.name, 0.0) * (-1 if band.is_flux else 1)
    kept = {field: getattr(wanted, field) for field in ("zero_is_real", "softening", "least_signal")}
    if band.is_flux and not wanted.is_flux:
        kept["softening"] = sdss_softening(wanted.column)
    return replace(band, offset=offset, **kept), assumed


def _is_reddened(wanted: Band) -> bool:
    return wanted.keeps_extinction and not wanted.is_dereddened


def _lacks_extinction(wanted: Band, band: Band) -> bool:
    return bool(wanted.extinction) and not (band.extinction or band.is_dereddened)


def _misfit(wanted: Band, band: Band) -> tuple[bool, ...]:
    """Lowest for the column that needs the fewest assumptions."""
    kinds = {name.kind if (name := parse_band(each.column)) else "" for each in (wanted, band)}
    return (
        band.is_flux and band.zero_point is None,
        len(kinds) > 1,
        _lacks_extinction(wanted, band),
        band.is_flux != wanted.is_flux,
        band.is_dereddened != wanted.is_dereddened,
    )


def _is_bare(column: str) -> bool:
    return bool((name := parse_band(column)) and name.is_bare)
