"""A model's columns and cuts are found in another catalogue, or the user is told."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pdfe
from pdfe.errors import InputError, InputWarning
from pdfe.photometry.matching import match_catalogue, variables_for

ROWS = pd.DataFrame(
    {"u": [21.0, 20, 23], "g": [20.0, 19.8, 21], "r": [19.5, 19.7, 20.5], "z": [18.5, 19.5, 20]}
)
LONG_NAMES = ROWS.add_suffix("_mag").assign(z=[0.5, 1.5, 2.5])


@pytest.fixture(params=["described", "by hand"])
def model(request):
    def variables(columns, training=ROWS):
        return (
            pdfe.Variables.describe(training, columns)
            if request.param == "described"
            else pdfe.Variables(columns)
        )

    return variables


def reasons(match, catalogue):
    faults = match.read(catalogue)[1]
    return [
        next((cause for cause, rows in faults.items() if rows[row]), None) for row in range(len(catalogue))
    ]


def kept(match, catalogue):
    return [row for row, reason in enumerate(reasons(match, catalogue)) if reason is None]


@pytest.mark.parametrize(
    ("cuts", "rows"),
    [
        ({"z": (None, 19)}, [0]),
        ({"z": (0, 19)}, [0]),
        ({"r": (None, 20)}, [0, 1]),
        ({"u": (20.5, None)}, [0, 2]),
        ({"u-g": (None, 0.6)}, [1]),
        ({"g-z": (1, 2)}, [0, 2]),
    ],
)
def test_cuts_find_their_columns_as_variables_do(model, cuts, rows):
    match = pickle.loads(pickle.dumps(match_catalogue(model(["g", "r"]), LONG_NAMES, cuts)))
    assert kept(match, LONG_NAMES[list(match.columns)]) == rows
    assert not match.notes


def test_a_cut_on_the_redshift_is_never_put_on_the_band(model):
    variables, cuts = model(["g_mag", "r_mag"], LONG_NAMES), {"z": (1, 2)}
    assert kept(match_catalogue(variables, LONG_NAMES, cuts), LONG_NAMES) == [1]
    match = match_catalogue(variables, ROWS, cuts)
    assert kept(match, ROWS) == [0, 1, 2]
    assert match.notes == ("Cuts of the model's that were not applied, for want of a column: 'z'.",)


def test_a_cut_follows_the_named_filters_to_another_kind_of_magnitude(model):
    catalogue, cuts = ROWS.add_prefix("psfMag_"), {"u": (None, 20.5)}
    match = match_catalogue(model(["g", "r"]), catalogue, cuts, ["psfMag_g", "psfMag_r"])
    assert kept(match, catalogue) == [1]
    with pytest.raises(InputError, match="only 'psfMag_u'"):
        match_catalogue(model(["g", "r"]), ROWS.rename(columns={"u": "psfMag_u"}), cuts)


def test_gaias_g_is_not_sdsss(model):
    variables = model(["gmag", "rmag"], ROWS.add_suffix("mag"))
    gaia = pd.DataFrame({"Gmag": [15.0], "rmag": [19.0]})
    with pytest.raises(InputError, match="only 'Gmag'"):
        match_catalogue(variables, gaia)
    assert match_catalogue(variables, gaia.assign(gmag=20.0)).variables.columns == ("gmag", "rmag")
    assert match_catalogue(variables, gaia.assign(GMAG=20.0)).variables.columns == ("GMAG", "rmag")


def test_one_very_red_object_alone_has_a_z_band_and_a_redshift_is_none(model):
    red = pd.DataFrame({"g": [24.0], "r": [21.0], "i": [15.5], "z": [12.5]})
    assert match_catalogue(model(["g", "z"]), red).variables.magnitudes(red).tolist() == [[24, 12.5]]
    spoilt = ROWS.assign(z=ROWS["z"] - 9)
    assert match_catalogue(model(["g", "z"]), spoilt).variables.columns == ("g", "z")
    with pytest.raises(InputError, match="'z' holds redshifts"):
        match_catalogue(model(["g", "z"]), red.assign(z=2.0))


@pytest.mark.parametrize(
    ("catalogue", "filters"),
    [(ROWS.drop(columns="z"), None), (LONG_NAMES.drop(columns="z_mag"), None), (ROWS, ["g", "-"])],
)
def test_a_band_that_the_catalogue_lacks_is_not_observed_and_the_caller_is_told(model, catalogue, filters):
    match = match_catalogue(model(["g", "z"]), catalogue, filters=filters)
    np.testing.assert_array_equal(
        match.variables.magnitudes(match.read(catalogue)[0]), ROWS[["g"]].assign(z=np.nan)
    )
    assert match.absent == ("z",)
    assert "lacks 'z'" in match.notes[0]


def test_a_table_given_to_a_fitted_model_is_matched_with_a_warning_and_an_array_is_not(model):
    variables = model(["g", "z"])
    with pytest.warns(InputWarning, match="lacks 'z'"):
        assert variables_for(variables, LONG_NAMES[["g_mag"]]).columns[0] == "g_mag"
    assert variables_for(variables, np.full((3, 2), 20.0)) is variables


def test_a_catalogue_needs_one_of_the_bands_and_every_other_variable(model):
    with pytest.raises(InputError, match="no column 'g', 'r'"):
        match_catalogue(model(["g", "r"]), ROWS[["u"]])
    with pytest.raises(InputError, match="no column 'size'"):
        match_catalogue(model(["g", "size"], ROWS.assign(size=1.0)), ROWS)


def test_a_band_that_was_corrected_in_training_needs_no_correction_in_scoring():
    catalogue = pd.DataFrame({"blue": [20.0, 99], "wobble": [0.1, 0.2]})
    variables = pdfe.Variables.describe(
        catalogue, ["blue"], roles={"blue": {"role": "band", "errors": "wobble"}}
    )
    own = match_catalogue(variables, catalogue).variables
    assert own.uncertainties(catalogue).tolist() == [[0.1], [np.inf]]
    other = catalogue.rename(columns={"blue": "first"})
    match = match_catalogue(pdfe.Variables(["g"]), other, roles={"first": {"band": "g"}})
    assert match.variables.columns == ("first",)


def test_bad_cells_give_reasons_and_an_absent_band_needs_no_errors():
    variables = replace(pdfe.Variables(["u", "g"]), errors=["err_u", "err_g"])
    catalogue = pd.DataFrame({"g": ["20", "faint", "20", ">22", "20"], "e_g": [0.1, 0.1, -0.2, -0.2, -9999]})
    match = match_catalogue(variables, catalogue)
    assert reasons(match, catalogue) == [None, "g is not a number", "e_g is negative", None, None]
    assert match.variables.uncertainties(match.read(catalogue)[0])[0].tolist() == [np.inf, 0.1]
