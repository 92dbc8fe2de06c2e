import numpy as np
import pandas as pd
import pytest

import pdfe


def shifted(width, count=3000):
    """Independent unit normals, in which a column's true part is shift × (value − shift / 2)."""
    rng, shifts = np.random.default_rng(3), np.resize([1.5, 0, -0.8], width)
    y = rng.random(count) < 0.5
    X = pd.DataFrame(rng.normal(size=(count, width)) + np.outer(y, shifts)).add_prefix("x")
    return pdfe.DensityClassifier().fit(X, y), X, shifts


@pytest.mark.parametrize("width", [3, 8])
def test_the_parts_are_those_of_independent_normals_and_add_up(width):
    model, X, shifts = shifted(width)
    rows = X[(X - shifts / 2).abs().max(axis=1) < 1.5].head(15)
    parts = pdfe.explain(model, rows)
    assert np.abs(parts.iloc[:, :-1] - shifts * (rows - shifts / 2)).mean().max() < 0.25
    np.testing.assert_allclose(parts.iloc[:, :-1].sum(axis=1), model.log_ratio(rows), atol=1e-9)


def test_a_missing_band_has_no_part_and_a_refusal_is_set_apart():
    model, X, _ = shifted(3)
    rows = pd.DataFrame([[1.0, np.nan, 0.0], [30.0, 0.0, -30.0]], columns=X.columns)
    parts = pdfe.explain(model, rows)
    assert parts.x1[0] == pytest.approx(0, abs=1e-9)
    np.testing.assert_allclose(parts.sum(axis=1), model.log_ratio(rows))
