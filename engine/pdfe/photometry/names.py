"""What a column's name says: the band, the kind of magnitude or flux, and whether it is an error."""

import re
from dataclasses import dataclass
from functools import lru_cache

from pdfe.photometry.passbands import NUMBERED, SDSS_SOFTENING, WAVELENGTHS

_NAMED = sorted({band.lower() for band in WAVELENGTHS}, key=lambda band: (-len(band), band))
_BAND = "|".join([NUMBERED, *map(re.escape, _NAMED)])
_LONGEST_NAME = 60  # the patterns backtrack, and could take hours over a longer one
_PLAIN = r"magnitude|mag|mpro|band|(?<=_)c?m(?![a-z])|^m(?=_)"  # words that say no more than "magnitude"
_FLUX = r"flux|^f(?:nu)?_"
_FLUX_UNIT = r"(?<![a-z])(?:[nuµm]?jy|nmgy|nanomaggies)(?![a-z])"
_DEREDDENED = r"dered(?:dened)?|(?:ext_?)?corr(?:ected)?(?![a-z])|(?<![0-9.])0$"
_KINDS = (
    r"psf|c?model|petro|fiber|fibre|kron|auto|aper(?:mag|flux)?\d*|circ\d|ap|iso|gaap|mean|phot|obs|(?:ps)?total|tot|ab|vega|com"
    r"|sdss|ps1|2mass|gaia|wise|galex|des|lsst|hsc|java|vista|ukidss|irac|hst|acs|wfc3|uvis|jwst|nircam|miri"
)
_WORD = rf"(?:{_PLAIN}|{_FLUX}|{_FLUX_UNIT}|{_DEREDDENED}|{_KINDS}|(?<=[a-z_])[1-3]|[\W_])"
_MADE_OF_KNOWN_WORDS = re.compile(rf"{_WORD}*?(?P<band>{_BAND}){_WORD}*")
_BAND_AMONG_OTHER_WORDS = re.compile(rf"(?<![a-z0-9])(?<!^f_)(?P<band>{_BAND})(?:mag|flux)?(?![a-z0-9])")
_MAGNITUDE = re.compile(r"(?<!^i)mag(?!g|e\b|es\b|e_|n[ie]f|net|ell)|mpro")
_INVERSE_VARIANCE = r"ivar|inv(?:erse)?_?var(?:iance)?"
_ERROR = re.compile(
    rf"^[es]_|_e$|error|err|sigma|sig|uncertainty|unc|{_INVERSE_VARIANCE}"
    r"|^[ed](?=\w{1,3}mag$)|^e(?=[ugrizy](java)?(_|$)|f\d{3})"
)
# Not an object's measured brightness, although their names hold a band and "mag" or "flux".
_OTHER_QUANTITY = re.compile(
    r"true|abs|flag|lim|ext(?!_?corr|_(decam|lsst|hsc|megacam|panstarrs))|ivar|snr|chi|std|min|max|diff|delta"
    r"|correction|zp|depth|colou?r|nb_|npt|over|frac|ratio|sky|radius|excess|resid"
    rf"|[+-]$|^[fnqlur]_({_BAND})mag$"  # the last are VizieR's flags and notes
)
_MICRONS = re.compile(r"\[(\d+)(?:\.(\d))?\]|__(\d+)(?:_(\d))?_$")  # VizieR's [3.4], or __3_4_ in CSV
_WISE_BY_MICRONS = {"3.4": "w1", "4.6": "w2", "12": "w3", "22": "w4"}
_IRAC_CHANNEL = re.compile(r"(?:irac_?(?:ch)?|(?<![a-z])ch(?=\d_?(?:mag|flux)))([1-4])", re.IGNORECASE)
_IRAC_BANDS = ("3.6", "4.5", "5.8", "8.0")
_VIZIER_SDSS = re.compile(r"(?<=\b[ugiz])[pP]mag$|(?<=\br)Pmag$")  # rpmag alone may be Gaia's
_CAPITAL = re.compile(r"(?<![A-Za-z])[UGRIZ](?=[_ ]?[Mm]ag)|(?<=[Mm]ag[_ ])[UGRIZ]$")
_OPTICAL = r"[fn]uv|[ugrizy]|[br]p|w[1-4]"
_COLOUR = re.compile(
    rf"\(?({_BAND})(mag)? ?- ?({_BAND})(mag)?\)?_?0?|({_OPTICAL})_({_OPTICAL})|b_v|j_[hk]|h_k"
)


@dataclass(frozen=True)
class BandName:
    band: str  # a key of `passbands.WAVELENGTHS`, or a numbered filter such as "f475w"
    kind: str  # such as "psf"; empty if the name does not say
    pattern: str  # the name without its band, which the columns of one set share
    is_error: bool = False
    is_flux: bool = False
    is_dereddened: bool = False

    @property
    def is_bare(self) -> bool:
        """A lone letter, which may well be something else: z a redshift, b a latitude."""
        return self.pattern == "*"


@lru_cache(maxsize=4096)
def parse_band(column: str) -> BandName | None:
    """The band that a column of magnitudes, of fluxes or of their errors is named after.

    >>> [parse_band(column).band for column in ("psfMagErr_u", "FLUX_W1", "gmag", "Gmag", "J0378", "[3.4]")]
    ['u', 'w1', 'g', 'G', 'f378', 'w1']
    """
    if len(column) > _LONGEST_NAME:
        return None
    spelled = _MICRONS.sub(_band_of_microns, column)
    spelled = _IRAC_CHANNEL.sub(lambda found: _IRAC_BANDS[int(found[1]) - 1], spelled)
    spelled = _VIZIER_SDSS.sub(lambda found: "_psfmag" if found[0] == "pmag" else "_petromag", spelled)
    name, is_error = without_error_word(spelled)
    if _OTHER_QUANTITY.search(name) or re.fullmatch(r"M_?[A-Za-z]", column) or name.isdigit():
        return None
    # HSC's g_psfflux_mag is a magnitude.
    is_flux = bool(re.search(f"{_FLUX}|{_FLUX_UNIT}", name)) and not _MAGNITUDE.search(name)
    found = _MADE_OF_KNOWN_WORDS.fullmatch(name)
    if not found and (_MAGNITUDE.search(name) or "flux" in name):
        among = [*_BAND_AMONG_OTHER_WORDS.finditer(name)]
        found = among[0] if len(among) == 1 else None
    if not found:
        return None
    pattern = f"{name[: found.start('band')]}*{name[found.end('band') :]}"
    kind = re.sub(rf"{_PLAIN}|{_FLUX}|{_FLUX_UNIT}|{_DEREDDENED}|com$|[\W_]", "", pattern)
    band = re.sub("^j0", "f", found["band"])
    if (band == "g" and re.search("gaia|photmean", kind)) or (not kind and _CAPITAL.search(column)):
        band = band.upper()
    is_dereddened = bool(re.search(_DEREDDENED, pattern))
    if word := _ERROR.search(spelled.strip().lower()):
        pattern = f"{word[0]} {pattern}" if word.start() == 0 else f"{pattern} {word[0]}"
    return BandName(band, kind, pattern, is_error, is_flux, is_dereddened)


def _band_of_microns(found: re.Match[str]) -> str:
    microns = ".".join(part for part in found.groups() if part)
    return f"_{_WISE_BY_MICRONS.get(microns, microns)}_mag"


def without_error_word(column: str) -> tuple[str, bool]:
    """The lower-case name of what an error column belongs to, and whether it is one.

    >>> without_error_word("e_Plx"), without_error_word("parallax")
    (('plx', True), ('parallax', False))
    """
    name, count = _ERROR.subn("", column.strip().lower(), count=1)
    return (re.sub("__+", "_", name).strip("_ ") if count else name), bool(count)


def says_magnitude(column: str) -> bool:
    """Whether the name is that of a magnitude or its error, in whatever band."""
    name = column.lower()
    return bool(_MAGNITUDE.search(name)) and not _OTHER_QUANTITY.search(name)


def says_colour(column: str) -> bool:
    """Whether the name is that of a difference of two bands, such as u-g or bp_rp."""
    return bool(_COLOUR.fullmatch(column.lower()))


def says_inverse_variance(column: str) -> bool:
    return bool(re.search(_INVERSE_VARIANCE, column.lower()))


def says_transmission(column: str) -> bool:
    return "trans" in column.lower()


def says_vega(column: str) -> bool:
    """Whether the name is that of a WISE or 2MASS magnitude as IRSA and VizieR publish them, or says Vega."""
    published = r"w[1-4]m(pro|ag)(_.*)?|[jhk]s?(mag|_m(_2mass)?)|.*vega.*"
    return bool(re.fullmatch(published, column.lower()) or _MICRONS.search(column))


def sdss_softening(column: str) -> float | None:
    """For a name that SDSS gives to its asinh magnitudes, the magnitude of a flux of zero."""
    found = re.fullmatch(r"(?:psf|c?model|petro|fiber2?|dev|exp)mag_([ugriz])", column.lower())
    return SDSS_SOFTENING[found[1]] if found else None


def extinction_names(band: str) -> list[str]:
    """In lower case, what catalogues call the Galactic extinction or transmission in `band`."""
    templates = (
        *("extinction_{}", "{}_extinction", "ext_{}", "{}_ext", "galext_{}", "{}_galext", "trans_{}"),
        *("a_fiducial_{}", "a_sed_sfd98_{}"),
        *("mw_transmission_{}", "{}_mw_transmission", "transmission_{}", "{}_transmission", "a_{}", "a{}"),
    )
    return [template.format(band.lower()) for template in templates]


def limit_flag_names(column: str) -> list[str]:
    """In lower case, what catalogues call the flag that makes a cell of `column` a limit."""
    templates = ("l_{}", "limit_{}", "{}_limit", "{}_is_limit", "{}_uplim", "undetected_{}", "{}_undetected")
    return [template.format(column.lower()) for template in templates]


def limit_error_names(column: str) -> list[str]:
    """In lower case, the errors that WISE and 2MASS leave empty where `column` holds a limit."""
    name = column.lower()
    if found := re.fullmatch(r"(w[1-4])(mpro|mag)(_.*)?", name):
        return [f"{found[1]}sig{found[2].removesuffix('ag')}{found[3] or ''}", f"e_{name}"]
    if found := re.fullmatch(r"([jhk]s?)_m(_.*)?", name):
        return [f"{found[1]}_{word}{found[2] or ''}" for word in ("cmsig", "msigcom", "msig")]
    return [f"e_{name}"] if re.fullmatch(r"[jhk]s?mag|\[(3\.4|4\.6|12|22)\]|__(3_4|4_6|12|22)_", name) else []
