import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from numpy.testing import assert_array_equal

import pdfe
from pdfe.deconvolution.noisy import add_noise
from pdfe.deconvolution.pairing import follow_columns
from pdfe.errors import InputError

TRUE = pd.DataFrame(np.random.default_rng(0).normal(20, 1, (1500, 2)), columns=["g", "r"])
DATA = add_noise(TRUE, [0.05, 0.7], [0.1, 0.9])
SWAPPED = pd.DataFrame(DATA.errors, columns=["err_g", "err_r"])[["err_r", "err_g"]]


def table(names):
    return pd.DataFrame([range(len(names.split()))], columns=names.split())


@pytest.mark.parametrize("errors", [SWAPPED, Table.from_pandas(SWAPPED), SWAPPED.median()], ids=type)
def test_swapped_error_columns_give_the_true_deviations(errors):
    model = pdfe.EDR(n_kernels=1).fit(DATA.observed, errors=errors)
    assert model.sample(20_000).std(axis=0) == pytest.approx([1, 1], abs=0.06)


def test_a_classifier_pairs_them_too():
    y, classifier = TRUE["r"] > 20, pdfe.DensityClassifier(pdfe.EDR(n_kernels=1, h=0.01))
    expected = classifier.fit(DATA.observed, y, errors=DATA.errors).log_ratio(DATA.observed, DATA.errors)
    assert_array_equal(
        classifier.fit(DATA.observed, y, errors=SWAPPED).log_ratio(DATA.observed, SWAPPED), expected
    )


@pytest.mark.parametrize(
    ("columns", "offered", "expected"),
    [
        ("g r", "r_err g_err", "g_err r_err"),
        ("g r", "r g", "g r"),
        ("g r", "u g r err_u err_g err_r", "err_g err_r"),
        ("dered_g dered_r", "modelMagErr_r modelMagErr_g", "modelMagErr_g modelMagErr_r"),
        ("psfMag_g modelMag_g", "modelMagErr_g psfMagErr_g", "psfMagErr_g modelMagErr_g"),
        ("Gmag gmag", "e_gmag e_Gmag", "e_Gmag e_gmag"),
        ("parallax pmra", "pmra_error parallax_error", "parallax_error pmra_error"),
        ("mass age", "dage dmass", "dmass dage"),
        ("mass", "noise", "noise"),
    ],
)
def test_errors_are_found_under_their_usual_names(columns, offered, expected):
    assert list(follow_columns(table(offered), table(columns), None)) == expected.split()


@pytest.mark.parametrize(
    ("columns", "offered", "lost"),
    [
        ("g r", "err_g err_i", "r"),
        ("g", "err_r", "g"),
        ("mass age", "first second", "mass"),
        ("u-g g-r", "err_u err_g", "u-g"),
        ("g r", "psfMagErr_g modelMagErr_g err_r", "g"),
    ],
)
def test_names_that_do_not_tell_are_refused(columns, offered, lost):
    with pytest.raises(InputError, match=f"which is the error of '{lost}'"):
        follow_columns(table(offered), table(columns), None)
