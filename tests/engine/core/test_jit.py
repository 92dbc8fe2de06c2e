"""The parts of kernels are safe to call from Python."""

import pkgutil
from importlib import import_module

import numpy as np
import pytest
from numba.extending import is_jitted

import pdfe.core
import pdfe.deconvolution
import pdfe.density
from pdfe.core import linalg
from pdfe.density.curve import Curve, fit_curve


def test_a_part_of_a_kernel_is_a_plain_function():
    assert linalg.dot(np.arange(3.0), np.arange(3.0)) == 5
    with pytest.raises(IndexError):
        linalg.cholesky(np.eye(2), 10**6)


def test_no_public_name_is_unchecked_machine_code():
    for package in pdfe.core, pdfe.deconvolution, pdfe.density:
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            names = vars(import_module(found.name)).items()
            assert [name for name, value in names if is_jitted(value) and name[0] != "_"] == []


@pytest.mark.parametrize(
    "call",
    [
        lambda: Curve(np.zeros(3)).pdf(1.0),
        lambda: fit_curve(np.empty(0)),
        lambda: fit_curve(np.array([1.0, np.nan, 2.0])),
        lambda: fit_curve(np.arange(9.0), np.ones(3)),
    ],
)
def test_arrays_of_the_wrong_shape_never_reach_a_kernel(call):
    with pytest.raises(ValueError, match=r"curves|values"):
        call()


def test_the_quick_exponential_agrees_with_numpys():
    values = np.random.default_rng(0).uniform(-700, 700, 200)
    np.testing.assert_allclose([linalg.quick_exp(value) for value in values], np.exp(values), rtol=1e-12)


def test_the_quick_logarithm_agrees_with_numpys():
    values = np.exp(np.random.default_rng(0).uniform(-700, 700, 200))
    np.testing.assert_allclose([linalg.quick_log(value) for value in values], np.log(values), atol=1e-10)
