"""A folder read as one table."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.table import Table

import pdfe
from pdfe.errors import InputError, InputWarning
from tests.folders import write_hats

ROWS = pd.DataFrame({"id": range(6), "g": [19.5, 20, 20.5, 21, 21.5, 22]})


@pytest.mark.parametrize("inside", ["", "objects", "objects/dataset"])
def test_a_hats_collection_gives_each_object_once(tmp_path, inside):
    write_hats(ROWS, tmp_path)
    pd.testing.assert_frame_equal(pdfe.read_catalogue(tmp_path / inside), ROWS.assign(Norder=1, Dir=0))


def test_a_margin_beside_its_catalogue_is_passed_over(tmp_path):
    write_hats(ROWS, tmp_path)
    (tmp_path / "collection.properties").unlink()
    with pytest.warns(InputWarning, match="Passed over margin: .*repeats"):
        assert pdfe.read_catalogue(tmp_path)["id"].tolist() == list(range(6))


def test_a_hive_dataset_keeps_its_partition_columns(tmp_path):
    rows = ROWS.assign(field=["a b/c", "a b/c", "NA", "NA", None, None], tile=[1, 2**40, 1, 1, 2, 2])
    pq.write_to_dataset(pa.table(rows), tmp_path, partition_cols=["field", "tile"])
    (tmp_path / "_SUCCESS").touch()
    pd.testing.assert_frame_equal(pdfe.read_catalogue(tmp_path).sort_values("id", ignore_index=True), rows)


def test_what_is_no_table_is_listed_and_a_broken_table_is_refused(tmp_path):
    ROWS.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "README.md").write_text("The survey.\n")
    (tmp_path / "loop").symlink_to(tmp_path)
    with pytest.warns(InputWarning, match=r"Passed over README\.md"):
        pd.testing.assert_frame_equal(pdfe.read_catalogue(tmp_path), ROWS)
    (tmp_path / "b.parquet").write_bytes(ROWS.to_parquet()[:-9])
    with pytest.raises(InputError, match=r"b\.parquet.*cut short"):
        pdfe.read_catalogue(tmp_path)


def test_files_are_stacked_only_if_their_units_agree(tmp_path):
    for name, unit in {"a": "deg", "b": "degree", "c": None, "d": "rad"}.items():
        Table({"ra": [1.5]}, units={"ra": unit}).write(tmp_path / f"{name}.ecsv")
    with pytest.raises(InputError, match="'ra' is in deg in one file and in rad in another"):
        pdfe.read_catalogue(tmp_path)
    (tmp_path / "d.ecsv").unlink()
    assert pdfe.read_catalogue(tmp_path).attrs["units"] == {"ra": "deg"}
