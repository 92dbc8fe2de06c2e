"""The filters that are known by name: their wavelengths, and how far their Vega magnitudes lie from AB."""

import re

# In nm, roughly: only the order is used. Capitals are Johnson's, Gaia's G and VISTA's Z; numbers, Spitzer's.
WAVELENGTHS = {
    **{"fuv": 153, "nuv": 230, "u": 355, "U": 365, "b": 440, "bp": 470, "g": 477, "v": 550, "G": 600},
    **{"r": 620, "R": 650, "vis": 715, "rp": 745, "i": 755, "I": 800, "Z": 880, "z": 900, "y": 1000},
    **{"j": 1240, "h": 1650, "k": 2150, "ks": 2160, "w1": 3400, "3.6": 3550, "4.5": 4500, "w2": 4600},
    **{"5.8": 5800, "8.0": 7900, "w3": 12000, "w4": 22000, "24": 24000},
}
# Hubble's and Webb's F475W, S-PLUS's F378, J-PLUS's J0378, Subaru's NB816 and IB427.
NUMBERED = r"f\d{3,4}(?:w2?|m|n|lp|x)?|j0\d{3}|(?:nb|i[ab])\d{3,4}"
# Webb counts in hundredths of a micron. Hubble does so below 200, and otherwise in nm.
_WEBB = re.compile(
    r"f(200w|277w|322w2|356w|444w|560w|770w|(210|250|300|335|360|380|410|430|460|480)m|(212|323|405|466|470)n)"
)
# AB minus Vega, from Blanton & Roweis (2007) for 2MASS, and from the AllWISE Explanatory Supplement.
AB_MINUS_VEGA = {
    "j": 0.91,
    "h": 1.39,
    "k": 1.85,
    "ks": 1.85,
    "w1": 2.699,
    "w2": 3.339,
    "w3": 5.174,
    "w4": 6.62,
}

# The asinh magnitude of a flux of zero, which SDSS chose for each band.
SDSS_SOFTENING = {"u": 24.635, "g": 25.114, "r": 24.802, "i": 24.362, "z": 22.827}


def wavelength(band: str) -> float | None:
    """A band's wavelength in nm, if its name tells.

    >>> [wavelength(band) for band in ("g", "f475w", "f160w", "f444w", "m625", "irimk", "blue")]
    [477, 475, 1600, 4440, 625, 2150, None]
    """
    if band in WAVELENGTHS:
        return WAVELENGTHS[band]
    band = band.lower()
    if not (digits := re.search(r"\d{3,4}", band)):
        return WAVELENGTHS[band[-1]] if band.endswith(("j", "h", "k")) else None
    number = int(digits[0])
    if band.startswith("f") and (_WEBB.fullmatch(band) or not 200 <= number < 1000):
        return 10 * number
    return number / 10 if number >= 3000 else number  # Ångström
