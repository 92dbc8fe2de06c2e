"""What columns are taken for, which numbers count as missing, and which rows are left out."""

import numpy as np
import pandas as pd
import pytest

import pdfe
from pdfe.errors import InputError
from pdfe.photometry.classes import find_class
from pdfe.photometry.markers import without_markers
from pdfe.photometry.roles import find_filters

MAGNITUDES, ERRORS, REDSHIFTS = [19.5, 20.5, 18.0], [0.02, 0.05, 0.01], [0.0, 1.5, 2.5]


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    ("magnitude", "error"),
    [
        ("{}", "err_{}"),
        ("{}", "{}_err"),
        ("{}", "{}Err"),
        ("{}", "modelMagErr_{}"),
        ("{}mag", "e_{}mag"),
        ("{}_mag", "sig_{}_mag"),
        ("{}_mag", "{}_err"),
        ("psfMag_{}", "psfMagErr_{}"),
        ("dered_{}", "modelMagErr_{}"),
        ("dered_{}", "err_{}"),
        ("mag_auto_{}", "magerr_auto_{}"),
        ("{}MeanPSFMag", "{}MeanPSFMagErr"),
        ("{}_psf", "e_{}_psf"),
        ("{}_cmodel_mag", "{}_cmodel_magsigma"),
        ("MAG_GAAP_{}", "MAGERR_GAAP_{}"),
    ],
)
def test_bands_and_errors_are_found_blue_to_red(magnitude, error, case):
    pairs = {case(magnitude.format(band)): case(error.format(band)) for band in "ugriz"}
    columns = dict.fromkeys(reversed(pairs), MAGNITUDES) | dict.fromkeys(pairs.values(), ERRORS)
    others = {"z" if magnitude != "{}" else "redshift": REDSHIFTS, "ra": MAGNITUDES, "id": [17, 18, 19]}
    roles = pdfe.guess_roles(pd.DataFrame(others | columns))
    assert roles.bands == tuple(pairs)
    assert roles.errors == pairs
    assert (roles.redshift, roles.positions, roles.ids) == (next(iter(others)), ("ra",), ("id",))


def test_lookalikes_are_not_bands():
    names = [
        "l",
        "b",
        "x",
        "y",
        "true_g",
        "M_i",
        "extinction_r",
        "g-r",
        "u_g",
        "absmag_u",
        "petroR50_i",
        "image",
    ]
    catalogue = pd.DataFrame(
        dict.fromkeys(["g", "r", *names], MAGNITUDES) | {"z": REDSHIFTS, "z_err": ERRORS}
    )
    roles = pdfe.guess_roles(catalogue)
    assert (roles.bands, roles.redshift, roles.errors) == (("g", "r"), "z", {"z": "z_err"})


def test_a_redshifts_error_is_not_the_z_bands():
    roles = pdfe.guess_roles(pd.DataFrame({"z": REDSHIFTS, "zErr": ERRORS, "dered_z": MAGNITUDES}))
    assert roles.errors == {"z": "zErr"}


def test_one_kind_of_magnitude_is_taken_and_other_surveys_fill_in():
    names = ["w1mpro", "petroMag_g", "petroMag_r", "psfMag_g", "psfMag_r", "j_m", "Kmag"]
    roles = pdfe.guess_roles(pd.DataFrame(dict.fromkeys(names, MAGNITUDES)))
    assert roles.bands == ("psfMag_g", "psfMag_r", "j_m", "Kmag", "w1mpro")


@pytest.mark.parametrize(
    ("columns", "label", "target"),
    [
        ({"CLASS": ["Star", "Quasar"]}, "CLASS", "Quasar"),
        ({"type": [3, 6], "kind": ["galaxy", "qso"]}, "kind", "qso"),
        ({"is_qso": [False, True]}, "is_qso", True),
        ({"label": ["non-QSO", "high-z QSO"]}, "label", "high-z QSO"),
        ({"type": [3, 6]}, "type", None),
        ({"name": ["a", "b"], "class": [0.02, 0.98]}, None, None),
    ],
)
def test_classes_are_found_by_name_or_by_their_quasars(columns, label, target):
    roles = pdfe.guess_roles(pd.DataFrame(columns))
    assert (roles.label, roles.target) == (label, target)


def test_a_users_names_find_bands_and_classes_and_never_the_redshift():
    catalogue = pd.DataFrame({"z": REDSHIFTS, "dered_z": MAGNITUDES, "dered_g": MAGNITUDES, "Size": ERRORS})
    assert find_filters(catalogue, ["G", "z", "size"]) == ["dered_g", "dered_z", "Size"]
    with pytest.raises(InputError, match="holds redshifts"):
        find_filters(catalogue.drop(columns="dered_z"), ["g", "z"])
    with pytest.raises(InputError, match="Did you mean 'Size'"):
        find_filters(catalogue, ["Sise"])
    assert find_class(pd.Series(["Star", "Quasar"]), "qso") == "Quasar"
    assert find_class(pd.Series([3.0, 6.0]), "6") == 6


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("marker", [-9999, -999, 99, -99, 99.99, -99.99, 0])
def test_markers_are_blanked_in_magnitudes_and_errors_alone(marker, dtype):
    good = {"g": 19.5, "err_g": 0.02, "mag_auto": 20, "z": 1.5, "g-r": 0.5, "ra": 20, "flux_g": 12}
    catalogue = pd.DataFrame([good, good, dict.fromkeys(good, marker)], dtype=dtype)
    blank = without_markers(catalogue).isna()
    assert list(blank.columns[blank.iloc[2]]) == ["g", "err_g", "mag_auto"]
    assert not blank.iloc[:2].any(axis=None)
    assert not catalogue.isna().any(axis=None)


def test_real_zeros_and_large_errors_stay():
    catalogue = pd.DataFrame({"gmag": [19.5, 20.0], "e_gmag": [0, 1e4], "Vmag": [0.0, 1.2]})
    pd.testing.assert_frame_equal(without_markers(catalogue), catalogue)


@pytest.mark.parametrize(
    "columns",
    [
        {"r": [0, 5, 12, 20, 60, 99, 130]},
        {"x": [0, 20, 30, 99], "y": [0, 20, 30, 99], "z": [0, 20, 30, 99]},
        {"n_mags": [0, 20, 30, 99]},
    ],
    ids=["radius", "position", "count"],
)
def test_other_quantities_under_a_magnitudes_name_are_left_alone(columns):
    catalogue = pd.DataFrame(columns)
    pd.testing.assert_frame_equal(without_markers(catalogue), catalogue)


def test_a_marker_that_was_dereddened_or_fills_most_rows_is_still_one():
    catalogue = pd.DataFrame({"dered_u": [-9999.13, -9999.2, 21.0], "r": [99, 99, 20], "z": [0, 0, 19.5]})
    assert without_markers(catalogue).isna().sum().tolist() == [2, 2, 2]


def test_each_row_left_out_is_counted_once_under_its_cause():
    catalogue = pd.DataFrame(
        {
            "g": [19, -9999, np.inf, 20, 20, 25, 19],
            "r": [18, np.nan, 19, np.nan, 19, 19, 18.5],
            "class": ["QSO", "QSO", "STAR", "STAR", " ", "STAR", "qso "],
        }
    )
    variables = pdfe.Variables(["g", "r"], colours=True)
    selection = pdfe.select_rows(catalogue, variables, "class", {"g-r": (None, 2)})
    assert selection.left_out == {
        "g is missing": 2,
        "r is missing": 1,
        "class is missing": 1,
        "g-r is outside its range": 1,
    }
    assert selection.X.to_dict("index") == {0: {"r": 18, "g-r": 1}, 6: {"r": 18.5, "g-r": 0.5}}
    assert selection.y.tolist() == ["QSO", "QSO"]
    assert catalogue["class"].iloc[-1] == "qso "
    incomplete = pdfe.select_rows(catalogue, pdfe.Variables(["g", "r"]), keep_incomplete=True)
    assert incomplete.left_out == {"every variable is missing": 1}
    with pytest.raises(InputError, match=r"No row can be used.*r is outside its range in 4"):
        pdfe.select_rows(catalogue, variables, cuts={"r": (30, None)})
