"""Scoring folders: the output holds the rows of the present inputs, each once."""

import bz2
import gzip
import warnings

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.table import Table

import pdfe
from pdfe.errors import InputError, InputWarning
from tests.folders import write_hats


@pytest.fixture
def survey(tmp_path):
    (tmp_path / "survey").mkdir()
    return tmp_path / "survey"


@pytest.fixture
def tile(rows, survey):
    def write(name, number):
        (path := survey / name).parent.mkdir(exist_ok=True)
        pdfe.write_table(rows[10 * number : 10 * number + 10], path)
        return path

    return write


def ids(path):
    return sorted(pd.read_parquet(path)["id"])


def test_every_table_is_scored_and_the_rest_is_listed(tmp_path, model, rows, survey, tile):
    for number, name in enumerate(
        ["a.fits", "b.fits", "c.csv", "d.csv", "e.ecsv", "f.vot", "../far/g.parquet", "a.csv"]
    ):
        tile(name, number)
    for name, new, pack in [
        ("b.fits", "b.fits.gz", gzip.compress),
        ("c.csv", "c.csv.bz2", bz2.compress),
        ("d.csv", "d.tsv", lambda content: content.replace(b",", b"\t")),
    ]:
        (survey / new).write_bytes(pack((survey / name).read_bytes()))
        (survey / name).unlink()
    (survey / "linked").symlink_to(tmp_path / "far")
    (survey / "same.fits").symlink_to(survey / "a.fits")
    (survey / "header.csv").write_text(",".join(rows) + "\n")
    (survey / "README").write_text("Some words.\n")
    (survey / "run.log").write_text("step seconds\n1 2.5\n2 3.5\n")
    with pytest.warns(InputWarning) as said:
        tally = pdfe.score_files(model, survey, tmp_path / "out.parquet")
    assert ids(tmp_path / "out.parquet") == rows["id"][:80].tolist()
    assert [str(each.message) for each in said] == tally.warnings
    assert [sentence.split(":")[0].split()[-1] for sentence in tally.warnings] == [
        "README",
        "header.csv",
        "run.log",
    ]


def test_a_table_that_cannot_be_scored_stops_the_run(tmp_path, model, survey, tile):
    tile("a.fits", 0)
    (survey / "b.csv").write_text("x,y\n1,2\n")
    with pytest.raises(InputError, match=r"Cannot score b\.csv"):
        pdfe.score_files(model, survey, tmp_path / "out.parquet")


def test_a_rerun_follows_files_that_come_and_go(tmp_path, model, rows, survey, tile):
    first, _ = tile("north/t1.fits", 0), tile("north/t2.fits", 1)
    pdfe.score_files(model, survey, output := tmp_path / "scored")
    tile("south/t3.fits", 2)
    assert pdfe.score_files(model, survey, output).kept_parts == 2
    assert ids(output) == rows["id"][:30].tolist()
    first.unlink()
    assert pdfe.score_files(model, survey, output).removed_parts == 1
    assert ids(output) == rows["id"][10:30].tolist()
    pdfe.score_files(model, survey.glob("*/*.fits"), output)
    assert ids(output) == rows["id"][10:30].tolist()


def test_the_scores_of_a_catalogue_that_still_exists_are_not_removed_unasked(tmp_path, model, rows, tile):
    pdfe.score_files(model, tile("a.fits", 0), output := tmp_path / "scored")
    with pytest.raises(InputError, match=r"holds the scores of .*a\.fits.*--overwrite"):
        pdfe.score_files(model, other := tile("b.fits", 1), output)
    assert ids(output) == rows["id"][:10].tolist()
    pdfe.score_files(model, other, output, overwrite=True)
    assert ids(output) == rows["id"][10:20].tolist()


@pytest.mark.filterwarnings("ignore:Passed over")
def test_earlier_outputs_inside_the_survey_are_not_inputs(model, rows, survey, tile):
    tile("a.fits", 0)
    for name in ("parts", "all.csv", "all.fits", "parts", "all.csv"):
        assert pdfe.score_files(model, survey, survey / name, overwrite=True).rows == 10
    with warnings.catch_warnings(action="error", category=InputWarning):
        assert pdfe.score_files(model, survey / "parts", survey / "again.parquet").rows == 10
    assert "ratio_input" in pd.read_parquet(survey / "again.parquet")


def test_a_hats_catalogue_gives_each_object_once(tmp_path, model, rows, survey):
    write_hats(rows[:20], survey)
    pdfe.score_files(model, survey, tmp_path / "out.fits")
    scored = pdfe.read_catalogue(tmp_path / "out.fits")
    pd.testing.assert_frame_equal(scored[list(rows)], rows[:20])


def test_a_hive_dataset_keeps_its_partition_columns(tmp_path, model, rows, survey):
    pq.write_to_dataset(pa.table(rows[:20]), survey, partition_cols=["class"])
    pdfe.score_files(model, survey, tmp_path / "scored")
    scored = pd.read_parquet(tmp_path / "scored").sort_values("id", ignore_index=True)
    pd.testing.assert_frame_equal(scored[list(rows)], rows[:20])


@pytest.mark.parametrize("output", ["out.fits", "scored"])
def test_files_in_different_units_are_refused(tmp_path, model, survey, output):
    for unit in ("deg", "rad"):
        Table({"ra": [1.0], "g": [19.5], "z": [19.0]}, units={"ra": unit}).write(survey / f"{unit}.fits")
    with pytest.raises(InputError, match=r"rad\.fits.*'ra' is in deg in one file and in rad in another"):
        pdfe.score_files(model, survey, tmp_path / output)


def test_pandas_finds_every_column_in_a_folder_of_parts(tmp_path, model, survey):
    (survey / "a.csv").write_text("g,zmag,n\n19.5,19.0,1\n")
    (survey / "b.csv").write_text("g,zmag,n,note\n20.5,20.0,1.5,odd\n")
    pdfe.score_files(model, survey, output := tmp_path / "scored")
    scored = pd.read_parquet(output)
    assert (scored["n"].tolist(), scored["note"].isna().tolist()) == ([1, 1.5], [True, False])
    tally = pdfe.score_files(model, survey, output)
    assert (tally.kept_parts, tally.rows) == (2, 2)
