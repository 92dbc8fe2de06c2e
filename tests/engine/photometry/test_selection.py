"""Cuts, weights and targets by range."""

import numpy as np
import pandas as pd
import pytest

import pdfe
from pdfe.errors import InputError

ROWS = pd.DataFrame(
    {
        "umag": [20.4, 21.5, 20.1, 99, 20.0],
        "gmag": [20.0, 20.0, 20.0, 21.0, 19.9],
        "rmag": [19.8, 19.5, 19.9, 20.5, -99],
        "z": [1.0, 3.0, np.nan, 2.5, 2.5],
        "class": ["QSO", "QSO", "QSO", "STAR", "qso"],
        "weight": [2.0, 0.0, 1.0, np.nan, 3.0],
    }
)
G = pdfe.Variables(["gmag"])


@pytest.mark.parametrize("name", ["u-g", "umag-gmag"])
@pytest.mark.parametrize("colours", [False, True])
@pytest.mark.parametrize("columns", [["umag", "gmag"], ["gmag", "umag"], ["rmag", "gmag"], ["gmag"]])
def test_a_cut_on_a_colour_holds_whatever_the_variables_are(columns, colours, name):
    for variables in (pdfe.Variables(columns, colours), pdfe.Variables.describe(ROWS, columns, colours)):
        selection = pdfe.select_rows(ROWS, variables, cuts={name: (None, 0.6)}, keep_incomplete=True)
        assert selection.positions.tolist() == [0, 2, 4]
        assert selection.left_out == {f"{name} is missing": 1, f"{name} is outside its range": 1}


def test_a_cut_on_a_band_is_on_its_dereddened_magnitude_and_one_on_a_flux_column_on_the_flux():
    rows = pd.DataFrame({"FLUX_R": [5.0, 9.0, 20.0], "FLUX_IVAR_R": 100.0, "MW_TRANSMISSION_R": 0.8})
    variables = pdfe.Variables.describe(rows, ["FLUX_R"])
    assert pdfe.select_rows(rows, variables, cuts={"r": (None, 20)}).positions.tolist() == [1, 2]
    assert pdfe.select_rows(rows, variables, cuts={"FLUX_R": (10, None)}).positions.tolist() == [2]


def test_a_blank_is_missing_and_not_outside_a_range():
    assert pdfe.select_rows(ROWS, G, cuts={"z": (0, 30)}).left_out == {"z is missing": 1}


@pytest.mark.parametrize(
    ("cuts", "cause"),
    [
        ({"gmag": (23, 22)}, "gmag is reversed: it runs from 23 down to 22"),
        ({"gmag": (np.nan, 22)}, "needs numbers"),
        ({"g-i": (0, 1)}, "no column 'g-i'"),
        ({"class": (0, 1)}, "not numbers"),
    ],
)
def test_a_cut_that_cannot_hold_is_refused_by_cause(cuts, cause):
    with pytest.raises(InputError, match=cause):
        pdfe.select_rows(ROWS, G, cuts=cuts)


def test_one_measured_band_keeps_a_row_even_among_colours():
    variables = pdfe.Variables(["umag", "rmag"], colours=True)
    assert len(pdfe.select_rows(ROWS, variables, keep_incomplete=True).X) == 5
    assert len(pdfe.select_rows(ROWS, variables).X) == 3


def test_rows_without_weight_are_counted_out_and_a_negative_weight_is_refused():
    selection = pdfe.select_rows(ROWS, G, weights="WEIGHT")
    assert selection.left_out == {"weight is missing": 1, "weight is zero": 1}
    assert selection.weights.tolist() == [2, 1, 3]
    with pytest.raises(InputError, match="'weight' holds -1 in row 2"):
        pdfe.select_rows(ROWS.assign(weight=[1, -1, 1, 1, 1]), G, weights="weight")


def test_a_target_by_range_is_a_class_of_its_own():
    selection = pdfe.select_rows(ROWS, G, "class", target="quasar", within={"z": (2.2, 3.5)})
    assert selection.target == "QSO with 2.2 <= z <= 3.5"
    assert selection.y.tolist() == ["other QSO", selection.target, "STAR", selection.target]
    assert selection.left_out == {"z is missing": 1}
    assert selection.rows["class"].tolist() == ["QSO", "QSO", "STAR", "QSO"]


def test_without_classes_the_target_is_every_row_in_range():
    selection = pdfe.select_rows(ROWS, G, within={"z": (2.8, None)})
    assert selection.y.tolist() == ["other", "z >= 2.8", "other", "other"]
    with pytest.raises(InputError, match="No usable row is of the target, QSO with z >= 6"):
        pdfe.select_rows(ROWS, G, "class", within={"z": (6, None)})
