"""Draw the simulated catalogue from model.json: `python -m sample_data.draw`.

Each class is a Gaussian mixture over stretched redshift and the five true magnitudes. Observed magnitudes add
Gaussian noise whose width follows SDSS's: it grows towards the faint end and levels off below detection.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdfe.core.validation import Floats
from pdfe.datasets.sample import FILE_NAME

MODEL = Path(__file__).with_name("model.json")
BANDS = list("ugriz")
ROWS = 30_000
SEED = 2023

# Redshift enters as asinh(z / this): linear for stars, which scatter around zero, and logarithmic beyond.
REDSHIFT_SCALE = 0.01
# Gaussian tails would reach redshifts that SDSS's pipeline never gives.
REDSHIFT_RANGE = {"GALAXY": (0.002, 2.0), "QSO": (0.03, 7.0), "STAR": (-0.005, 0.005)}

# SDSS's asinh magnitudes have one softening flux per band. Sky and photon noise are in units of that flux.
POGSON = 2.5 / np.log(10)
SOFTENING = np.array([1.4e-10, 0.9e-10, 1.2e-10, 1.8e-10, 7.4e-10])
SKY_NOISE = np.array([2.0, 1.8, 1.8, 1.5, 1.5])
PHOTON_NOISE = np.array([0.41, 0.14, 0.16, 0.17, 0.22])
ERROR_FLOOR = 0.003
# An extended source covers more sky, so it is noisier at the same magnitude.
CLASS_NOISE = {"GALAXY": 1.15, "QSO": 0.78, "STAR": 0.8}
DETECTION = 1.0  # the least flux that counts as detected, in units of the sky's noise

# Roughly SDSS's footprint in the northern Galactic cap, in degrees.
RA_RANGE, DEC_RANGE = (120, 250), (0, 60)
GALACTIC_POLE = (192.86, 27.13)


def fluxes(magnitudes: Floats) -> Floats:
    """The fluxes, in units of the softening, behind asinh magnitudes u g r i z of shape (n, 5)."""
    return 2 * np.sinh(-magnitudes / POGSON - np.log(SOFTENING))


def typical_errors(magnitudes: Floats, name: str) -> Floats:
    """The median error, shape (n, 5), of objects of class `name` with these u g r i z."""
    flux = fluxes(magnitudes)
    variance = (SKY_NOISE**2 + PHOTON_NOISE**2 * np.abs(flux)) / (flux**2 + 4)
    return np.hypot(ERROR_FLOOR, CLASS_NOISE[name] * POGSON * np.sqrt(variance))


def draw_mixture(components: list[dict], count: int, rng: np.random.Generator) -> Floats:
    weights = np.array([component["weight"] for component in components])
    means = np.array([component["mean"] for component in components])
    factors = np.zeros((len(components), 6, 6))
    factors[:, *np.tril_indices(6)] = [component["cholesky"] for component in components]
    chosen = rng.choice(len(components), count, p=weights / weights.sum())
    return means[chosen] + np.einsum("nij,nj->ni", factors[chosen], rng.standard_normal((count, 6)))


def draw_class(name: str, components: list[dict], count: int, rng: np.random.Generator) -> pd.DataFrame:
    drawn = draw_mixture(components, 2 * count, rng)
    drawn[:, 0] = REDSHIFT_SCALE * np.sinh(drawn[:, 0])
    lowest, highest = REDSHIFT_RANGE[name]
    drawn = drawn[(lowest < drawn[:, 0]) & (drawn[:, 0] < highest)][:count]
    redshift, true = drawn[:, 0], drawn[:, 1:]

    # Seeing and sky brightness move an object's five errors together.
    depth = np.exp(rng.normal(0, 0.18, (count, 1)) + rng.normal(0, 0.08, (count, 5)))
    errors = typical_errors(true, name) * depth
    observed = rng.normal(true, errors)

    table = pd.DataFrame({"class": name, "redshift": redshift.round(5)})
    for prefix, values in {"": observed, "err_": errors, "true_": true}.items():
        table[[prefix + band for band in BANDS]] = values.round(4)
    noise = CLASS_NOISE[name] * SKY_NOISE * depth
    table[[f"undetected_{band}" for band in BANDS]] = fluxes(observed) < DETECTION * noise
    return table


def draw_positions(is_star: NDArray[np.bool_], rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Right ascension and declination: even over the footprint, except that stars crowd to the Milky Way."""
    tries = (len(is_star), 8)
    ra = np.radians(rng.uniform(*RA_RANGE, tries))
    south, north = np.sin(np.radians(DEC_RANGE))
    dec = np.arcsin(rng.uniform(south, north, tries))
    pole_ra, pole_dec = np.radians(GALACTIC_POLE)
    sin_latitude = np.sin(dec) * np.sin(pole_dec) + np.cos(dec) * np.cos(pole_dec) * np.cos(ra - pole_ra)
    # Of its tries, each object takes one with a chance in proportion to the density there.
    density = np.where(is_star[:, None], sin_latitude**-2, 1)
    taken = np.arange(len(is_star)), (rng.exponential(size=tries) / density).argmin(axis=1)
    return np.degrees(ra[taken]).round(4), np.degrees(dec[taken]).round(4)


def draw(rows: int = ROWS, seed: int = SEED) -> pd.DataFrame:
    """A simulated catalogue of about `rows` objects, in random order."""
    rng = np.random.default_rng(seed)
    classes = [
        draw_class(name, entry["components"], round(entry["share"] * rows), rng)
        for name, entry in json.loads(MODEL.read_text()).items()
    ]
    table = pd.concat(classes).sample(frac=1, random_state=rng, ignore_index=True)
    table.insert(0, "id", np.arange(1, len(table) + 1))
    table["ra"], table["dec"] = draw_positions((table["class"] == "STAR").to_numpy(), rng)
    return table


if __name__ == "__main__":
    draw().to_csv(MODEL.with_name(FILE_NAME), index=False, compression={"method": "gzip", "mtime": 0})
