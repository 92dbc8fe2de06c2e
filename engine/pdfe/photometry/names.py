"""What a column's name says: the band, the kind of magnitude, and whether it is an error."""

import re
from dataclasses import dataclass
from functools import lru_cache

# Blue to red. The numbers are Spitzer's wavelengths in microns.
BANDS = (
    *("fuv", "nuv", "u", "b", "bp", "g", "v", "r", "rp", "i", "z", "y", "j", "h", "k", "ks"),
    *("w1", "3.6", "4.5", "w2", "5.8", "8.0", "w3", "w4", "24"),
)
_BAND = "|".join(re.escape(band) for band in sorted(BANDS, key=len, reverse=True))
_PLAIN = r"magnitude|mag|mpro|band|(?<=_)c?m(?![a-z])|^m(?=_)"  # words that say no more than "magnitude"
_KINDS = (
    r"dered|psf|c?model|petro|fiber|fibre|kron|auto|aper|ap|mean|phot|obs|total|ab|vega|com"
    r"|sdss|ps1|2mass|gaia|wise|galex|des|lsst|hsc"
)
_WORD = rf"(?:{_PLAIN}|{_KINDS}|(?<=[a-z_])[0-3]|[\W_])"
_MADE_OF_KNOWN_WORDS = re.compile(rf"{_WORD}*?(?P<band>{_BAND}){_WORD}*")
_BAND_AMONG_OTHER_WORDS = re.compile(rf"(?<![a-z0-9])(?P<band>{_BAND})(?:mag)?(?![a-z0-9])")
_MAGNITUDE = re.compile(r"(?<!^i)mag(?!e\b|es\b|e_|n[ie]f|net|ell)|mpro")
_ERROR = re.compile(r"^[es]_|_e$|error|err|sigma|sig|uncertainty|unc|^[ed](?=\w{1,3}mag$)|^e(?=[ugrizy]$)")
# Not measured apparent magnitudes, although their names hold a band and "mag".
_OTHER_QUANTITY = re.compile(
    r"true|abs|flag|lim|ext|flux|ivar|snr|chi|std|min|max|diff|delta|correction|zp|depth|colou?r|nb_|npt"
    rf"|[+-]$|^[fnqlur]_({_BAND})mag$"  # the last are VizieR's flags and notes
)


@dataclass(frozen=True)
class BandName:
    band: str
    kind: str  # such as "psf" or "dered"; empty if the name does not say
    pattern: str  # the name without its band, which the columns of one set share
    is_error: bool

    @property
    def is_bare(self) -> bool:
        """A lone letter, which may well be something else: z a redshift, b a latitude."""
        return self.pattern == "*"


@lru_cache(maxsize=4096)
def parse_band(column: str) -> BandName | None:
    """The band that a column of magnitudes or of their errors is named after.

    >>> parse_band("psfMagErr_u")
    BandName(band='u', kind='psf', pattern='psfmag_* error', is_error=True)
    """
    name, is_error = without_error_word(column)
    if _OTHER_QUANTITY.search(name) or re.fullmatch(r"M_?[A-Za-z]", column) or name.isdigit():
        return None
    found = _MADE_OF_KNOWN_WORDS.fullmatch(name)
    if (
        not found
        and _MAGNITUDE.search(name)
        and len(all_found := [*_BAND_AMONG_OTHER_WORDS.finditer(name)]) == 1
    ):
        found = all_found[0]
    if not found:
        return None
    pattern = f"{name[: found.start('band')]}*{name[found.end('band') :]}"
    kind = re.sub(rf"{_PLAIN}|com$|[\W_]", "", pattern)
    return BandName(found["band"], kind, pattern + " error" * is_error, is_error)


def without_error_word(column: str) -> tuple[str, bool]:
    """The lower-case name of what an error column belongs to, and whether it is one.

    >>> without_error_word("e_Plx"), without_error_word("parallax")
    (('plx', True), ('parallax', False))
    """
    name, count = _ERROR.subn("", column.strip().lower(), count=1)
    return (re.sub("__+", "_", name).strip("_ ") if count else name), bool(count)


def says_magnitude(column: str) -> bool:
    """Whether the name is that of a magnitude or its error, in whatever band."""
    return bool(_MAGNITUDE.search(name := column.lower())) and not _OTHER_QUANTITY.search(name)
