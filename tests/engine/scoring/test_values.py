import numpy as np
import pandas as pd
import pytest

import pdfe


@pytest.fixture(scope="module")
def galaxies():
    rng = np.random.default_rng(0)
    redshift, r = rng.uniform(0, 1, 1200), rng.normal(20, 1, 1200)
    g = r + redshift + rng.normal(0, 0.03, 1200)
    return pd.DataFrame({"g": g, "r": r, "err_g": 0.02, "err_r": 0.02, "redshift": redshift})


@pytest.fixture(scope="module")
def photo_z(galaxies):
    variables = pdfe.Variables.describe(galaxies, ["g", "r"])
    model = pdfe.ConditionalDensity(variables, rounds=2, cuts={"r": (10, None), "redshift": (0, 0.5)})
    return model.fit(galaxies, galaxies["redshift"])


def test_the_columns_are_the_models_summary(photo_z, galaxies):
    scored = pdfe.score_catalogue(photo_z, galaxies, above=0.5)
    summary = photo_z.summary(galaxies).add_prefix("redshift_")
    pd.testing.assert_frame_equal(scored[summary.columns], summary)
    np.testing.assert_allclose(scored["probability_above"], 1 - photo_z.cdf(galaxies, 0.5), atol=1e-9)


def test_rows_without_a_score_have_a_reason(photo_z):
    rows = pd.DataFrame({"gmag": [20.5, np.nan, np.nan, 35.5, 24, 9], "rmag": [20, 20, np.nan, 35, 18, 9]})
    scored = pdfe.score_catalogue(photo_z, rows)
    assert scored["redshift_best"].notna().tolist() == [True, True, False, False, False, False]
    assert scored["reason"].tolist()[2:] == [
        "r is missing",
        "over 3 mag fainter than the training rows",
        "no training row is like it",
        "r is outside its range",
    ]
    assert "has no errors" in scored.attrs["summary"][0]


def test_an_empty_catalogue_gets_the_columns(photo_z, galaxies):
    assert "redshift_high95" in pdfe.score_catalogue(photo_z, galaxies.head(0))
