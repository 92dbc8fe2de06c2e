import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.path import Path

import pdfe
from pdfe.regions.gestures import region_of
from pdfe.regions.plain import from_plain, to_plain
from pdfe.regions.polygons import inside, shortened
from pdfe.regions.quantities import Quantities

BLUE = pdfe.Lasso(("g-r", "r-i"), [(-0.3, -0.4), (0.6, -0.3), (0.5, 0.6), (0.1, 0.2), (-0.2, 0.5)])


@pytest.fixture(scope="module")
def catalogue():
    return pdfe.sample_catalogue().head(3000)


def in_blue(catalogue):
    g, r, i = pdfe.Variables.describe(catalogue, ["g", "r", "i"]).magnitudes(catalogue).T
    return Path(BLUE.corners).contains_points(np.column_stack([g - r, r - i]))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 10**6), st.integers(3, 40), st.sampled_from([1e-6, 1.0, 1e7]))
def test_any_polygon_holds_the_points_that_matplotlib_finds(seed, count, scale):
    rng = np.random.default_rng(seed)
    points, corners = (rng.normal(3, size=(n, 2)) * [scale, 1] for n in (2000, count))
    points[:20, 0] = points[10:30, 1] = np.nan
    expected = np.flatnonzero(Path(corners).contains_points(points))
    assert inside(*points.T, corners).tolist() == expected.tolist()
    short, found = shortened(*points.T, corners)
    assert found.tolist() == inside(*points.T, short).tolist() == expected.tolist()
    assert len(str(short.tolist())) < 0.8 * len(str(corners.tolist()))


def test_regions_combine_like_sets(catalogue):
    blue, quasars = in_blue(catalogue), (catalogue["class"] == "QSO").to_numpy()
    bright, listed = (catalogue.r <= 19).to_numpy(), np.arange(3000) % 7 == 0
    region = (BLUE - pdfe.OfClass("class", "QSO") | pdfe.RowList(range(0, 3000, 7), 3000)) & ~pdfe.Between(
        "r", None, 19
    )
    assert blue.sum() > 300
    assert np.array_equal(region.contains(catalogue), (blue & ~quasars | listed) & ~bright)
    assert eval(repr(region)) == from_plain(json.loads(json.dumps(to_plain(region)))) == region


@pytest.mark.parametrize(
    "plain",
    [None, [], ["lasso", "g", "r", [1, 2, 3, 4]], ["lasso", "g", "r", ["1"] * 6], ["rows", "abc", 3000],
     ["rows", pdfe.RowList([1], 5).packed, 5], ["sky", "ecliptic", 0, None, [0, 0, 1, 0, 1, 1]],
     ["^", [], []], ["between", "nothing", 0, 1], ["class", "nothing", "QSO"]],
)  # fmt: skip
def test_what_is_no_region_of_this_catalogue_is_refused(catalogue, plain):
    with pytest.raises(pdfe.InputError):
        from_plain(plain).contains(catalogue)


def test_a_lasso_in_a_plot_of_one_class_stays_a_lasso(catalogue):
    quasars = pdfe.OfClass("class", "QSO")
    meant = np.flatnonzero(in_blue(catalogue) & (catalogue["class"] == "QSO"))
    limits, quantities = [pdfe.OfClass("class", "STAR"), quasars], Quantities(catalogue)
    assert region_of(meant, BLUE, limits, quantities) == BLUE & quasars
    for positions in (meant[1:], meant[::5], np.append(meant, 2999)):
        found = region_of(positions, BLUE, limits, quantities).contains(catalogue)
        assert set(np.flatnonzero(found)) == set(positions)


def test_a_lasso_of_colours_reads_fluxes_as_magnitudes(catalogue):
    rows = catalogue[["g", "r", "i"]]
    fluxes = pd.DataFrame({f"FLUX_{band.upper()}": 10 ** (9 - 0.4 * rows[band]) for band in rows})
    bright, nanomaggies = (rows < 21).all(axis=1), {"*": {"zero_point": 22.5}}
    assert np.mean(BLUE.contains(fluxes, nanomaggies)[bright] == BLUE.contains(rows)[bright]) > 0.99


def test_a_cut_gives_the_model_of_the_rows_inside(catalogue):
    cut = pdfe.Analysis(catalogue, ["g", "r"], inside=~BLUE)
    plain = pdfe.Analysis(catalogue[~in_blue(catalogue)], ["g", "r"])
    assert cut.selection().rows.index.equals(plain.selection().rows.index)
    assert np.array_equal(cut.classifier().log_ratio(catalogue), plain.classifier().log_ratio(catalogue))
    assert eval(cut.code()) == cut


@pytest.mark.parametrize("label", ["class", False])
def test_a_region_becomes_a_class(catalogue, label):
    analysis = pdfe.Analysis(catalogue, ["g", "r"], label=label, classes={"blue": BLUE}, target="blue")
    selection = analysis.selection()
    expected = np.where(in_blue(catalogue), "blue", catalogue["class"] if label else "other")
    assert selection.y.tolist() == expected[selection.positions].tolist()
    assert analysis.classifier().target_ == "blue" and eval(analysis.code()) == analysis
    assert "blue" not in set(catalogue["class"])
