import numpy as np
import pandas as pd
import pytest

from pdfe.core.weights import as_weights
from pdfe.errors import InputError


@pytest.mark.parametrize("scale", [1e-300, 0.1, 7, 1e308])
def test_equal_weights_become_exactly_one(scale):
    assert as_weights(pd.Series([scale, 0, scale, scale]), 4).tolist() == [1, 0, 1, 1]


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 2], r"shape \(2,\), but there are 3 rows"),
        (np.ones((3, 2)), r"shape \(3, 2\)"),
        ([1, np.nan, np.inf], "missing or infinite in 2 rows"),
        (np.ma.masked_equal([1, 2, 3], 2), "missing or infinite in 1 rows"),
        ([1, -1, 1], "negative in 1 rows"),
        ([0, 0, 0], "Every weight is zero"),
        (["a", "b", "c"], "must be numbers"),
    ],
)
def test_bad_weights_get_a_message_that_names_the_cause(weights, message):
    with pytest.raises(InputError, match=message):
        as_weights(weights, 3)
