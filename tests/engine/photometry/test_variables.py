import numpy as np
import pandas as pd
import pytest

from pdfe import Variables
from pdfe.errors import InputError

COLOURS = Variables(["u", "g", "r"], colours=True, errors=["eu", "eg", "er"])
ROW = pd.DataFrame({"r": [18.0], "g": [19.0], "u": [21.0], "eu": [0.3], "eg": [0.2], "er": [0.1]})


def test_colours_are_one_magnitude_and_neighbouring_differences():
    assert COLOURS.values(ROW).to_dict("list") == {"g": [19], "u-g": [2], "g-r": [1]}
    assert (COLOURS.matrix @ [21, 19, 18]).tolist() == [19, 2, 1]


def test_covariances_are_those_of_colours_made_from_noisy_bands():
    noisy = pd.DataFrame(
        np.random.default_rng(0).normal(0, [0.3, 0.2, 0.1], (200_000, 3)), columns=list("ugr")
    )
    np.testing.assert_allclose(COLOURS.uncertainties(ROW)[0], COLOURS.values(noisy).cov(), atol=1e-3)


def test_a_missing_band_spoils_only_the_variables_that_need_it():
    row = ROW.assign(u=np.nan)
    assert COLOURS.values(row).isna().iloc[0].tolist() == [False, True, False]
    np.testing.assert_allclose(
        COLOURS.uncertainties(row)[0], [[0.04, 0, 0.04], [0, np.inf, 0], [0.04, 0, 0.05]]
    )
    assert Variables(["u", "g"], errors=["eu", "eg"]).uncertainties(row).tolist() == [[np.inf, 0.2]]


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        (lambda: Variables(["g", "g"]), "'g' is chosen twice"),
        (lambda: Variables([f"x{index}" for index in range(17)]), "1 to 16"),
        (lambda: Variables(["i"]).values(ROW), "no column 'i'"),
        (lambda: COLOURS.uncertainties(ROW.assign(eg=-0.1)), "'eg' holds negative"),
    ],
)
def test_bad_choices_name_their_cause(use, cause):
    with pytest.raises(InputError, match=cause):
        use()
