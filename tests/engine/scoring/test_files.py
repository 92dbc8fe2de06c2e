import copy
import hashlib
import os
import signal
import socket
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

import pdfe
from pdfe.errors import InputError, InputWarning
from pdfe.storage.archive import to_bytes
from pdfe.tables import source


@pytest.fixture
def catalogue(rows):
    ids = (rows["id"] + 1237645879551066000).astype("Int64")
    g, z = (rows[band].mask(rows.index % step == 0, -9999) for band, step in (("g", 50), ("z", 100)))
    return rows.assign(id=ids.mask(rows.index == 3), g=g, z=z)


@pytest.fixture
def survey(tmp_path, catalogue):
    (folder := tmp_path / "survey").mkdir()
    for number in range(6):
        catalogue[150 * number : 150 * (number + 1)].to_parquet(folder / f"tile{number}.parquet", index=False)
    return folder


def stop_after(files):
    def progress(done, total, unit):
        if done == files:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize("given", [".csv", ".fits", ".parquet"])
@pytest.mark.parametrize("wanted", [".csv", ".fits", ".parquet"])
def test_a_file_is_scored_as_its_rows_would_be_in_memory(tmp_path, model, catalogue, given, wanted):
    pdfe.write_table(catalogue, path := tmp_path / f"in{given}")
    tally = pdfe.score_files(model, path, output := tmp_path / f"out{wanted}")
    expected = pdfe.score_catalogue(model, pdfe.read_catalogue(path))
    pd.testing.assert_frame_equal(pdfe.read_catalogue(output), expected, check_exact=True)
    assert tally.summary == expected.attrs["summary"]
    assert (tally.rows, tally.reasons) == (900, {"no band is measured": 9})
    assert tally.candidates == (expected["predicted"] == "QSO").sum() > 0


def test_batches_change_nothing_and_input_values_pass_through(tmp_path, model, catalogue, monkeypatch):
    monkeypatch.setattr(source, "BATCH_ROWS", 100)
    monkeypatch.setattr("pdfe.scoring.inputs._SAMPLE_ROWS", 100)
    catalogue.to_parquet(path := tmp_path / "in.parquet")
    steps = []
    pdfe.score_files(model, path, tmp_path / "out.parquet", progress=lambda *step: steps.append(step))
    assert steps == [(done, 900, "rows") for done in range(100, 901, 100)]
    scored = pd.read_parquet(tmp_path / "out.parquet")
    np.testing.assert_array_equal(scored["ratio"], pdfe.score_catalogue(model, catalogue)["ratio"])
    np.testing.assert_array_equal(scored["g"], catalogue["g"])


def test_only_candidates(tmp_path, model, catalogue, survey):
    pdfe.score_files(model, survey, tmp_path / "out.fits", only_candidates=True)
    chosen = pdfe.score_catalogue(model, catalogue)["ratio"] >= model.threshold_
    assert pdfe.read_catalogue(tmp_path / "out.fits")["id"].tolist() == catalogue["id"][chosen].tolist()


def test_nothing_is_overwritten_unasked_and_an_input_never(tmp_path, model, survey):
    (output := tmp_path / "out.csv").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        pdfe.score_files(model, survey, output)
    assert output.read_text() == "mine"
    tile = survey / "tile0.parquet"
    for given, onto in ((tile, tile), (tile, survey), (survey, tile), (survey, survey)):
        with pytest.raises(InputError, match="would replace the catalogue"):
            pdfe.score_files(model, given, onto, overwrite=True)
    pdfe.score_files(model, survey, output, overwrite=True)
    assert len(pd.read_csv(output)) == 900


@pytest.mark.parametrize("name", ["scored", "scored.parquet"])
def test_a_rerun_skips_finished_parts_and_counts_them(
    tmp_path, tmp_path_factory, model, catalogue, survey, name
):
    whole = pdfe.score_files(model, survey, tmp_path_factory.mktemp("whole") / name)
    with pytest.raises(KeyboardInterrupt):
        pdfe.score_files(model, survey, tmp_path / name, progress=stop_after(2))
    assert not (tmp_path / "scored.parquet").exists()
    tally = pdfe.score_files(model, survey, tmp_path / name)
    assert (tally.kept_parts, tally.rows, tally.reasons.total()) == (2, 900, whole.reasons.total())
    expected = pdfe.score_catalogue(model, catalogue)["ratio"]
    np.testing.assert_array_equal(pd.read_parquet(tmp_path / name)["ratio"], expected)
    assert sorted(path.name for path in tmp_path.iterdir()) == [name, "survey"]


def test_a_part_of_another_model_or_an_older_catalogue_is_not_finished(tmp_path, model, catalogue, survey):
    pdfe.score_files(model, survey, output := tmp_path / "scored")
    catalogue[:10].to_parquet(survey / "tile1.parquet", index=False)
    tally = pdfe.score_files(model, survey, output)
    assert (tally.kept_parts, tally.rows) == (5, 760)
    stricter = copy.copy(model)
    stricter.threshold_ = 0.99
    with pytest.raises(InputError, match="not made from this model"):
        pdfe.score_files(stricter, survey, output)


def test_files_of_one_name_and_other_columns_are_all_kept(tmp_path, model, rows):
    for folder, table in {"a": rows[:5][["g", "z"]], "b": rows[5:8], "c": rows[:0]}.items():
        (tmp_path / folder).mkdir()
        table.to_parquet(tmp_path / folder / "data.parquet", index=False)
    with pytest.warns(InputWarning, match=r"Passed over c/data\.parquet: its table has no rows"):
        pdfe.score_files(model, tmp_path, output := tmp_path / "out.csv")
    scored = pdfe.read_catalogue(output)
    np.testing.assert_array_equal(scored["ratio"], model.ratio(rows[:8]))
    assert scored["id"].isna().tolist() == [True] * 5 + [False] * 3


def test_a_cluster_gives_the_same_output_though_a_worker_is_killed(tmp_path, model, catalogue):
    distributed = pytest.importorskip("distributed")
    (survey := tmp_path / "survey").mkdir()
    for number in range(30):
        catalogue.sample(5000, replace=True, random_state=number).to_parquet(survey / f"{number}.parquet")
    pdfe.score_files(model, survey, tmp_path / "alone.parquet")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, distributed.Client(cluster) as client:
        victim, unfinished = next(iter(client.run(os.getpid).values())), []

        def kill_midway(done, total, unit):
            if done == 3:
                os.kill(victim, signal.SIGTERM)
                unfinished.append(total - len(list(tmp_path.glob(".*.parts/*.parquet"))))

        address = cluster.scheduler_address
        assert pdfe.estimate_prior(model, survey, scheduler=address) == pdfe.estimate_prior(model, survey)
        pdfe.score_files(
            model, survey, tmp_path / "together.parquet", scheduler=address, progress=kill_midway
        )
    assert unfinished[0] > 0
    assert (tmp_path / "together.parquet").read_bytes() == (tmp_path / "alone.parquet").read_bytes()


def test_an_absent_scheduler_is_named(tmp_path, model, survey, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("pdfe.scoring.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            pdfe.score_files(model, survey, tmp_path / "out", scheduler=address)


def test_a_scheduler_without_workers_is_not_waited_for_in_silence(tmp_path, model, survey, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("pdfe.scoring.cluster._WORKER_SECONDS", 0.2)
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.warns(InputWarning, match="no workers"),
        pytest.raises(InputError, match="no workers; start one"),
    ):
        pdfe.score_files(model, survey, tmp_path / "out", scheduler=cluster.scheduler_address)


@pytest.mark.parametrize("suffix", [".fits", ".ecsv", ".vot", ".parquet"])
@pytest.mark.parametrize("given", ["tile0.parquet", ""])
def test_the_output_says_what_made_it(tmp_path, model, survey, given, suffix):
    pdfe.score_files(model, survey / given, output := tmp_path / f"out{suffix}")
    made = pdfe.read_catalogue(output).attrs["provenance"]
    assert (made["version"], made["filters"]) == (version("pdfe-explorer"), "g,z")
    assert (float(made["prior"]), float(made["threshold"])) == (0.02, model.threshold_)
    assert made["model"] == hashlib.sha256(to_bytes(model)).hexdigest()[:16]


def test_a_band_that_is_blank_in_the_first_batches_is_matched_by_the_whole_file(
    tmp_path, model, rows, monkeypatch
):
    monkeypatch.setattr(source, "BATCH_ROWS", 100)
    monkeypatch.setattr("pdfe.scoring.inputs._SAMPLE_ROWS", 100)
    rows[["g"]].assign(z=rows["redshift"].mask(rows.index < 500), zmag=rows["z"]).to_parquet(
        path := tmp_path / "in.parquet"
    )
    assert pdfe.score_files(model, path, tmp_path / "out.parquet").columns == {"g": "g", "z": "zmag"}


def test_vectors_are_read_by_band_and_stay_whole_but_in_csv(tmp_path, rows):
    vectors = Table({"PSFMAG": rows[["g", "g", "r", "r", "z"]].to_numpy()})
    vectors.write(path := tmp_path / "in.fits")
    model = pdfe.DensityClassifier(target="QSO").fit(
        pdfe.read_catalogue(path)[["PSFMAG_g", "PSFMAG_z"]], rows["class"]
    )
    for name in ("out.fits", "out.csv"):
        pdfe.score_files(model, path, tmp_path / name)
    whole, split = Table.read(tmp_path / "out.fits"), Table.read(tmp_path / "out.csv")
    np.testing.assert_array_equal(whole["PSFMAG"], vectors["PSFMAG"])
    np.testing.assert_array_equal(split["PSFMAG_z"], rows["z"])
    np.testing.assert_array_equal(whole["ratio"], pdfe.score_catalogue(model, vectors)["ratio"])
