import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdfe.core.copies import group_copies, without_copies


def magnitudes(rows, width, digits, seed=0):
    rng = np.random.default_rng(seed)
    return (rng.normal(20, 1, (rows, 1)) + rng.normal(0, 0.3, (rows, width))).round(digits)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(2, 7), st.integers(0, 1000))
def test_every_object_is_kept_once_in_any_order(width, seed):
    rng, objects = np.random.default_rng(seed), magnitudes(300, width, 5, seed)
    source = rng.permutation(np.repeat(np.arange(300), rng.integers(1, 5, 300)))
    np.testing.assert_array_equal(source[group_copies(objects[source])], source)
    assert sorted(source[without_copies(objects[source])[0]]) == list(range(300))


@pytest.mark.parametrize(("width", "digits"), [(1, 3), (2, 1), (2, 2), (2, 3), (3, 1), (3, 2), (5, 1)])
def test_rounded_values_that_tie_by_chance_all_count(width, digits):
    values = magnitudes(20_000, width, digits)
    assert len(np.unique(values, axis=0)) < len(values)
    assert len(without_copies(values)[0]) == len(values)


def test_a_cross_match_repeats_only_one_surveys_columns():
    values = magnitudes(500, 7, 4)
    values[400:, :5] = values[:100, :5]
    values[450:, 5:] = np.nan
    groups = group_copies(values)
    np.testing.assert_array_equal(groups[400:], groups[:100])
    assert len(set(groups)) == 400
    kept, kept_backwards = without_copies(values)[0], without_copies(values[::-1])[0]
    assert sorted(kept) == sorted(499 - kept_backwards)


def test_a_shared_placeholder_or_gap_makes_no_copy():
    values = magnitudes(500, 5, 4)
    values[:100, :3], values[100:110, 1:4] = 30.0, np.nan
    assert len(without_copies(values)[0]) == 500


def test_an_object_has_the_mean_weight_of_its_copies():
    values = np.array([[1.5, 2.5], [3.5, 0.5], [1.5, 2.5]])
    kept, weights = without_copies(values, np.array([1.0, 5.0, 3.0]))
    assert (kept.tolist(), weights.tolist()) == ([0, 1], [2, 5])
