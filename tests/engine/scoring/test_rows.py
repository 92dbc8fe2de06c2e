import numpy as np
import pandas as pd
import pytest

import pdfe
from pdfe.errors import InputError

BY_CLASS = ["probability_GALAXY", "probability_QSO", "probability_STAR"]
ADDED = ["ratio", "probability", "predicted", *BY_CLASS, "typicality", "extrapolated", "bands_used", "reason"]


def ratios(model, rows):
    return np.where(model.assess(rows).refused, np.nan, model.ratio(rows))


def test_scores_are_the_classifiers_own_and_the_input_is_kept(model, rows):
    shuffled = rows.sample(frac=1, random_state=0)
    scored = pdfe.score_catalogue(model, shuffled)
    pd.testing.assert_frame_equal(scored.drop(columns=ADDED), shuffled)
    np.testing.assert_array_equal(scored["ratio"], ratios(model, shuffled))
    kept = scored[scored["reason"].isna()]
    np.testing.assert_allclose(kept["probability"], model.predict_proba(kept)[:, 1], atol=1e-12)
    np.testing.assert_allclose(kept[BY_CLASS], model.predict_proba(kept), atol=1e-12)
    assert kept["predicted"].tolist() == model.predict(kept).tolist()
    assert len(kept) >= 0.998 * len(rows)


def test_a_row_that_cannot_be_scored_is_empty_and_says_why(model):
    catalogue = pd.DataFrame({"g": ["19.5", "-9999", "faint", None, "99"], "z": [19, None, 19, np.inf, 99]})
    scored = pdfe.score_catalogue(model, catalogue)
    no_band = "no band is measured"
    assert scored["reason"][1:].tolist() == [no_band, "g is not a number", no_band, no_band]
    assert scored[ADDED[:3]].isna().sum(axis=1).tolist() == [0, 3, 3, 3, 3]
    assert pdfe.score_catalogue(model, catalogue[1:])["ratio"].isna().all()
    assert list(pdfe.score_catalogue(model, catalogue[:0])) == ["g", "z", *ADDED]


def test_a_row_with_a_band_is_scored_and_says_which_it_has(model):
    scored = pdfe.score_catalogue(
        model, pd.DataFrame({"g": [19.5, 99, -9999, 19.5], "z": [19, 19, 19, None]})
    )
    assert scored["bands_used"].tolist() == ["g z", "(g) z", "z", "g"]
    assert scored["ratio"].notna().all()


def test_a_catalogues_own_ratio_is_kept_under_another_name(model, rows):
    scored = pdfe.score_catalogue(model, rows.assign(ratio=7, ratio_input=8))
    assert scored[["ratio_input_2", "ratio_input"]].iloc[0].tolist() == [7, 8]
    assert scored["ratio"].max() <= 1


@pytest.mark.parametrize(
    "names", [{"g": "G", "z": "Z"}, {"g": "gmag", "z": "zmag", "redshift": "z"}, {"g": "g_mag", "z": "z_mag"}]
)
def test_bands_are_found_under_other_names(model, rows, names):
    scored = pdfe.score_catalogue(model, rows.rename(columns=names))
    np.testing.assert_array_equal(scored["ratio"], ratios(model, rows))


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ({"z": "other", "redshift": "z"}, "'z' holds redshifts"),
        ({"g": "psfMag_g"}, "only 'psfMag_g'"),
        ({"g": "Gmag"}, "only 'Gmag'"),
    ],
)
def test_another_quantity_is_not_taken_for_a_band_unless_named(model, rows, names, cause):
    catalogue = rows.rename(columns=names)
    with pytest.raises(InputError, match=cause):
        pdfe.score_catalogue(model, catalogue)
    scored = pdfe.score_catalogue(model, catalogue, filters=[names.get(band, band) for band in "gz"])
    np.testing.assert_array_equal(scored["ratio"], ratios(model, rows))


def test_a_model_of_an_array_needs_its_filters_named_and_a_density_is_refused(rows):
    values = rows[["g", "r"]].to_numpy()
    model = pdfe.DensityClassifier().fit(values, rows["class"] == "QSO")
    with pytest.raises(InputError, match="without column names"):
        pdfe.score_catalogue(model, rows)
    assert (
        pdfe.score_catalogue(model, rows, ["g", "r"])["predicted"].tolist() == model.predict(values).tolist()
    )
    with pytest.raises(InputError, match="needs a classifier"):
        pdfe.score_catalogue(model.densities_[True], rows)


def test_a_model_that_was_handed_errors_is_not_scored_without_them(rows):
    X, errors = rows[["g", "r"]], rows[["err_g", "err_r"]]
    model = pdfe.DensityClassifier(pdfe.EDR(n_kernels=2, h=0.05), "QSO").fit(X, rows["class"], errors)
    np.testing.assert_array_equal(pdfe.score_catalogue(model, rows)["ratio"], model.ratio(X, errors))
    with pytest.raises(InputError, match="uses errors, and 'g' has none"):
        pdfe.score_catalogue(model, X)


def test_with_errors_a_row_needs_only_one_band(rows):
    variables = pdfe.Variables(["g", "r"], errors=["err_g", "err_r"])
    model = pdfe.DensityClassifier(pdfe.EDR(n_kernels=2, h=0.05), "QSO", variables=variables)
    model.fit(rows, rows["class"])
    catalogue = pd.DataFrame(
        {"gmag": [20, -9999, -9999, 20], "rmag": [19, 19, 99, 19], "e_gmag": [0.5, 0, 0, -0.2], "e_rmag": 0.1}
    )
    scored = pdfe.score_catalogue(model, catalogue)
    expected = model.ratio(pd.DataFrame({"g": [20, np.nan], "r": 19, "err_g": 0.5, "err_r": 0.1}))
    np.testing.assert_array_equal(scored["ratio"], [*expected, np.nan, np.nan])
    assert scored["reason"][2:].tolist() == [
        "no variable has both a value and an error",
        "e_gmag is negative",
    ]


def test_the_classifiers_own_methods_read_a_table_as_scoring_does(model, rows):
    renamed = rows.rename(columns={"g": "gmag", "z": "zmag", "redshift": "z"})
    np.testing.assert_array_equal(ratios(model, renamed), pdfe.score_catalogue(model, rows)["ratio"])
