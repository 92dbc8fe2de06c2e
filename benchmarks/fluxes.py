"""Do fluxes and magnitudes of the same objects agree? Takes the DR7 catalogue, then the DES one."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import pdfe
from benchmarks.harness import benchmark
from pdfe.core.missing import is_undetected
from pdfe.photometry.matching import match_catalogue

POGSON = 2.5 / np.log(10)
SOFTENING = {"u": 0.14, "g": 0.09, "r": 0.12, "i": 0.18, "z": 0.74}  # SDSS's, in nanomaggies


def as_fluxes(catalogue, asinh):
    columns = {"class": catalogue["class"]}
    for band, softening in SOFTENING.items():
        flux = 10 ** (0.4 * (22.5 - catalogue[f"psfMag_{band}"]))
        softening = softening if asinh else 0
        flux -= softening**2 / flux
        error = catalogue[f"psfMagErr_{band}"] * np.hypot(flux, 2 * softening) / POGSON
        columns |= {f"FLUX_{band.upper()}": flux, f"FLUX_IVAR_{band.upper()}": error**-2}
    return pd.DataFrame(columns)


def classes(catalogue):
    catalogue = catalogue.sample(frac=1, random_state=0)
    bands = [f"psfMag_{band}" for band in SOFTENING]
    jittered = catalogue.copy()
    jittered[bands] += np.random.default_rng(0).normal(0, 0.001, (len(catalogue), len(bands)))
    forms = {
        "magnitudes": catalogue,
        "fluxes": as_fluxes(catalogue, asinh=True),
        "fluxes, ordinary formula": as_fluxes(catalogue, asinh=False),
        "magnitudes ± 0.001": jittered,
    }
    split = int(0.7 * len(catalogue))
    test = catalogue[split:]
    well_measured = (test.filter(like="psfMagErr_") <= POGSON / 5).all(axis=1)
    models = {name: pdfe.Analysis(rows[:split]).classifier() for name, rows in forms.items()}

    def agreement(one, other):
        return (one["predicted"].fillna("") == other["predicted"].fillna(""))[well_measured].mean()

    reference = pdfe.score_catalogue(models["magnitudes"], test)
    for name, rows in list(forms.items())[1:]:
        own = pdfe.score_catalogue(models[name], rows[split:])
        yield {
            "other form": name,
            "model of magnitudes": agreement(
                reference, pdfe.score_catalogue(models["magnitudes"], rows[split:])
            ),
            "model of the other form": agreement(own, pdfe.score_catalogue(models[name], test)),
            "a model each": agreement(own, reference),
            "its AUC": roc_auc_score(test["class"] == "QSO", own["ratio"].fillna(0)),
        }


def published_pairs(catalogue):
    roles = pdfe.guess_roles(catalogue)
    magnitudes, fluxes = list(roles.bands), list(roles.fluxes)
    signal = catalogue[fluxes].to_numpy() / catalogue[[roles.errors[each] for each in fluxes]].to_numpy()
    for name, own, other in (("magnitudes", magnitudes, fluxes), ("fluxes", fluxes, magnitudes)):
        variables = replace(pdfe.Variables.describe(catalogue, own), errors=None)
        expected = variables.magnitudes(catalogue)
        found = match_catalogue(variables, catalogue, filters=other).variables.magnitudes(catalogue)
        differences = np.abs(found - expected)
        yield {
            "the model knows": name,
            "largest difference at S/N ≥ 5, mag": differences[signal >= 5].max(),
            "not detected, as published": int(is_undetected(expected).sum()),
            "not detected, from the other form": int(is_undetected(found).sum()),
        }


def main():
    with benchmark("fluxes", page="fluxes", catalogues=2) as run:
        sdss, des = map(pdfe.read_catalogue, run.catalogues)
        run.table(
            "DR7: well-measured rows that get the same class as magnitudes and in another form",
            classes(sdss.sample(4000, random_state=0) if run.quick else sdss),
            formats={"its AUC": ".4f"}
            | dict.fromkeys(["model of magnitudes", "model of the other form", "a model each"], ".2%"),
        )
        run.table(
            "DES, VHS and WISE: one form read for a model of the other",
            published_pairs(des),
            formats={"largest difference at S/N ≥ 5, mag": ".4f"},
        )


if __name__ == "__main__":
    main()
