import h5py
import numpy as np
import pandas as pd
import pytest

import pdfe


@pytest.fixture(scope="module")
def galaxies():
    rng = np.random.default_rng(0)
    redshift, r = rng.uniform(0, 1, 1200), rng.normal(20, 1, 1200)
    g = r + redshift + rng.normal(0, 0.03, 1200)
    return pd.DataFrame({"g": g, "r": r, "err_g": 0.02, "err_r": 0.02, "redshift": redshift})


@pytest.fixture(scope="module")
def photo_z(galaxies):
    variables = pdfe.Variables.describe(galaxies, ["g", "r"])
    model = pdfe.ConditionalDensity(variables, rounds=2, cuts={"r": (10, None), "redshift": (0, 0.5)})
    return model.fit(galaxies, galaxies["redshift"])


def test_the_columns_are_the_models_summary(photo_z, galaxies):
    scored = pdfe.score_catalogue(photo_z, galaxies, above=0.5)
    summary = photo_z.summary(galaxies).add_prefix("redshift_")
    pd.testing.assert_frame_equal(scored[summary.columns], summary)
    np.testing.assert_allclose(scored["probability_above"], 1 - photo_z.cdf(galaxies, 0.5), atol=1e-9)


def test_rows_without_a_score_have_a_reason(photo_z):
    rows = pd.DataFrame({"gmag": [20.5, np.nan, np.nan, 35.5, 24, 9], "rmag": [20, 20, np.nan, 35, 18, 9]})
    scored = pdfe.score_catalogue(photo_z, rows)
    assert scored["redshift_best"].notna().tolist() == [True, True, False, False, False, False]
    assert scored["reason"].tolist()[2:] == [
        "r is missing",
        "over 3 mag fainter than the training rows",
        "no training row is like it",
        "r is outside its range",
    ]
    assert "has no errors" in scored.attrs["summary"][0]


def test_an_empty_catalogue_gets_the_columns(photo_z, galaxies):
    assert "redshift_high95" in pdfe.score_catalogue(photo_z, galaxies.head(0))


@pytest.mark.parametrize("files", [1, 2])
def test_whole_densities_are_written_as_qp_lays_them_out(photo_z, galaxies, tmp_path, files):
    rows = galaxies.head(40).assign(id=2**62 + np.arange(40), name="x")
    paths = [tmp_path / f"{part}.parquet" for part in range(files)]
    for path, part in zip(paths, np.array_split(np.arange(40), files), strict=True):
        pdfe.write_table(rows.iloc[part], path)
    pdfe.score_files(photo_z, paths, tmp_path / "pz.hdf5")
    with h5py.File(tmp_path / "pz.hdf5") as file:
        assert file["meta/pdf_name"][:].tolist() == [b"hist"]
        edges = file["meta/bins"][0]
        below = np.cumsum(file["data/pdfs"][:] * np.diff(edges), axis=1)
        np.testing.assert_array_equal(file["ancil/id"], rows["id"])
    np.testing.assert_allclose(below[:, 149], photo_z.cdf(rows, edges[150]), atol=1e-6)
    np.testing.assert_allclose(below[:, -1], 1, atol=1e-6)


def test_qp_opens_them(photo_z, galaxies, tmp_path):
    qp = pytest.importorskip("qp")
    pdfe.write_table(galaxies.head(40), tmp_path / "rows.csv")
    pdfe.score_files(photo_z, tmp_path / "rows.csv", tmp_path / "pz.hdf5")
    ensemble = qp.read(str(tmp_path / "pz.hdf5"))
    np.testing.assert_allclose(ensemble.median().ravel(), ensemble.ancil["redshift_median"], atol=1e-3)


def test_a_csv_file_cannot_hold_them(photo_z, galaxies, tmp_path):
    pdfe.write_table(galaxies.head(3), tmp_path / "rows.csv")
    with pytest.raises(pdfe.InputError, match="cannot hold whole densities"):
        pdfe.score_files(photo_z, tmp_path / "rows.csv", tmp_path / "out.csv", pdfs=True)
