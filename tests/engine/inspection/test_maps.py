import numpy as np
import pandas as pd
import pytest

import pdfe
from pdfe import ClassMaps, DensityClassifier, ProductArray
from pdfe.distributions import make


def test_the_ratio_on_a_map_is_the_classifiers_where_there_are_objects():
    rng = np.random.default_rng(0)
    y = rng.choice(3, 3000, p=[0.2, 0.5, 0.3])
    model = DensityClassifier(ProductArray(), target=0).fit(
        rng.normal(size=(3000, 2)) + 1.5 * np.eye(3, 2, -1)[y], y
    )
    found = ClassMaps.of(model).marginal([1, 0], cells=40)
    points, ratio = found.grids[0].points[:, ::-1], found.ratio().ravel()
    known = np.isfinite(ratio)
    np.testing.assert_allclose(ratio[known], model.ratio(points[known]))
    assert known[np.linalg.norm(points, axis=1) < 2].all()
    assert not known[points.sum(axis=1).argmax()]


def test_the_ratio_on_a_map_counts_being_detected_as_evidence():
    table = pdfe.sample_catalogue()[:4000]
    model = pdfe.Analysis(table, ["u", "g"]).classifier()
    found = ClassMaps.of(model).marginal([0, 1], cells=40)
    points, ratio = pd.DataFrame(found.grids["QSO"].points, columns=["u", "g"]), found.ratio().ravel()
    known = np.isfinite(ratio) & points["g"].between(18, 21)
    assert found.evidence > 0.05
    assert np.median(np.abs(ratio[known] - model.ratio(points[known]))) < 1e-6


def test_the_window_of_a_slice_finds_a_thin_ridge():
    k = 0.99
    maps = ClassMaps({"all": make("gmm1", 5, k)}, {"all": 1})
    at = maps.locus(2, 0.9)
    grid = maps.cross_section([0, 1], at).grids["all"]
    assert at == pytest.approx(1.28, abs=0.06)
    assert np.ptp(grid.axes[0]) < 1
    mass = np.trapezoid(np.trapezoid(grid.values, grid.axes[1]), grid.axes[0])
    assert mass == pytest.approx(make("gmm1", 3, k).pdf([at[2:]])[0], rel=0.02)


def test_the_mixture_in_a_slice_follows_bayes_rule():
    names = {"one": "gmm1", "two": "gmm3"}
    maps = ClassMaps({name: make(kind, 3) for name, kind in names.items()}, {"one": 0.2, "two": 0.8})
    one, two = (make(kind, 1).pdf([-1.5])[0] for kind in names.values())
    found = maps.cross_section([0, 1], np.array([0, 0, -1.5]))
    assert found.mixture()["one"] == pytest.approx(0.2 * one / (0.2 * one + 0.8 * two), abs=0.03)


def test_one_cut_off_hides_the_share_asked_for_on_average():
    found = ClassMaps({1: make("gmm1", 3), 2: make("gmm4", 3, 0.6)}, {1: 0.5, 2: 0.5}).marginal([0, 1, 2])
    hidden = [shown.hidden for shown in found.bubbles(found.cutoff(0.3)).values()]
    assert np.mean(hidden) == pytest.approx(0.3, abs=0.005)
