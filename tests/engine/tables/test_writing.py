"""What we write, read back by astropy and by ourselves; and tables in memory."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy import units as u
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table
from astropy.utils.masked import Masked

import pdfe
from pdfe.core.atomic import require_apart
from pdfe.core.missing import NOT_DETECTED
from pdfe.errors import InputError
from pdfe.photometry.vectors import as_catalogue
from pdfe.tables.export import write_batches

pytestmark = pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyWarning")

DESCRIBED = [".fits", ".parquet", ".ecsv", ".vot"]
AWKWARD = {
    "first": pa.array(["#1", "b, <c>", "d"]),
    "id": pa.array([0, None, 2**63 - 1], pa.uint64()),
    "extremes": pa.array([-(2**63), None, 2**63 - 1]),
    "unsigned": pa.array([0, 65535, 32767], pa.uint16()),
    "unsigned gap": pa.array([0, None, 2**32 - 1], pa.uint32()),
    "byte": pa.array([0, 255, 1], pa.uint8()),
    "tiny": pa.array([-128, 127, None], pa.int8()),
    "flag": pa.array([True, None, False]),
    "single": pa.array([np.float32(0.1), None, np.inf], pa.float32()),
    "spectrum": pa.array([[0.1 * row + step for step in range(40)] for row in range(3)]),
    "pair": pa.array([[1, 2], [3, None], [5, 6]], pa.list_(pa.int32(), 2)),
    "matrix": pa.array([[[1.5, 2, 3], [4, 5, 6]]] * 3, pa.list_(pa.list_(pa.float64(), 3), 2)),
    "epochs": pa.array([[1.5], [], [2.5, 3.5]]),
    "visits": pa.array([[1, 2], [3], [4]]),
}


def cells(column):
    return [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in column.tolist()]


@pytest.mark.parametrize("suffix", [".fits", ".ecsv", ".vot"])
def test_astropy_reads_every_kind_of_column_as_it_was(tmp_path, suffix):
    table = pa.table(AWKWARD)
    write_batches([table[:0], table[:1], table[1:]], path := tmp_path / f"table{suffix}")
    back = Table.read(path, **({"use_names_over_ids": True} if suffix == ".vot" else {}))
    assert {name: cells(back[name]) for name in back.colnames} == table.to_pydict()
    assert back.colnames == table.column_names
    ours = pdfe.read_catalogue(path)
    assert ours["id"].tolist() == [0, pd.NA, 2**63 - 1]
    assert ours["flag"].tolist() == [True, pd.NA, False]


def test_parquet_keeps_every_type_and_pandas_keeps_the_digits_of_ids(tmp_path):
    table = pa.table(AWKWARD | {"kind": pa.array(["a", "b", None]).dictionary_encode()})
    pdfe.write_table(table, path := tmp_path / "table.parquet")
    assert pq.read_table(path).equals(table)
    assert pd.read_parquet(path)["id"].tolist() == [0, pd.NA, 2**63 - 1]


@pytest.mark.parametrize("suffix", [".csv", ".ecsv", ".vot"])
def test_bytes_are_escaped_in_text_formats(tmp_path, suffix):
    pdfe.write_table(pa.table({"n": [1], "hash": [b"a\x00\xff"]}), path := tmp_path / f"table{suffix}")
    assert pdfe.read_catalogue(path)["hash"].tolist() == [r"a\x00\xff"]


def test_fits_keeps_types_bytes_and_the_standard(tmp_path):
    raw = {"latin": [b"\xe9t\xe9", b"a", b"b"], "hash": [b"\x00\xff", b"a ", b"b"]}
    pdfe.write_table(pa.table(AWKWARD | raw), path := tmp_path / "table.fits")
    with fits.open(path) as hdus:
        hdus.verify("exception")
    back = Table.read(path)
    assert [back[name].dtype.name for name in ("id", "unsigned", "byte")] == ["uint64", "uint16", "uint8"]
    assert np.asarray(back["latin"]).tolist() == raw["latin"]
    assert [cell.tobytes() for cell in back["hash"]] == raw["hash"]


@pytest.mark.parametrize("suffix", [*DESCRIBED, ".csv"])
def test_a_table_without_rows_keeps_its_columns(tmp_path, suffix):
    pdfe.write_table(pa.table(AWKWARD).select(["id", "first", "epochs"])[:0], path := tmp_path / f"t{suffix}")
    assert (Table.read(path).colnames, len(Table.read(path))) == (["id", "first", "epochs"], 0)


@pytest.mark.parametrize("suffix", DESCRIBED)
def test_what_is_said_of_the_columns_and_the_table_is_written_and_read(tmp_path, suffix):
    frame = pd.DataFrame({"ra": [1.5, 2.5], "flux": [3.5, 4.5], "name": ["a", None]})
    frame.attrs = {
        "units": {"ra": "deg", "flux": "nanomaggies"},
        "ucds": {"ra": "pos.eq.ra;meta.main"},
        "descriptions": {"ra": "Right ascension, " + "at length " * 12 + "told"},
        "provenance": {"version": "1.0", "filters": ", ".join(["phot_bp_mean_mag"] * 9)},
    }
    pdfe.write_table(frame, path := tmp_path / f"table{suffix}")
    assert pdfe.read_catalogue(path).attrs == frame.attrs
    ra = Table.read(path)["ra"]
    assert (ra.unit, " ".join(ra.description.split())) == (u.deg, frame.attrs["descriptions"]["ra"])


@pytest.mark.parametrize("suffix", [*DESCRIBED, ".csv"])
def test_a_non_detection_is_written_as_99_and_not_as_a_gap(tmp_path, suffix):
    frame = pd.DataFrame({"id": [1, 2, 3], "u": np.array([19.5, NOT_DETECTED, np.nan], np.float32)})
    pdfe.write_table(frame, path := tmp_path / f"table{suffix}")
    np.testing.assert_array_equal(Table.read(path).to_pandas()["u"], [19.5, 99, np.nan])


def test_every_kind_of_table_in_memory_gives_the_same_frame():
    table = Table({"id": MaskedColumn([2**60 + 1, 0], mask=[0, 1]), "class": [b"QSO ", b"STAR"]})
    table["g"] = MaskedColumn(np.array([19.5, 0], ">f8"), mask=[0, 1], unit="mag")
    arrow = pa.table({"id": [2**60 + 1, None], "class": [b"QSO", b"STAR"], "g": [19.5, None]})
    expected = pd.DataFrame({"id": pd.array([2**60 + 1, None]), "class": ["QSO", "STAR"], "g": [19.5, None]})
    for given in (
        table,
        QTable(table),
        table.as_array(),
        arrow,
        expected.assign(**{"class": [b"QSO", b"STAR"]}),
    ):
        pd.testing.assert_frame_equal(as_catalogue(given), expected)
    assert as_catalogue(QTable(table)).attrs == {"units": {"g": "mag"}}
    assert as_catalogue(expected) is expected
    with pytest.raises(InputError, match="named columns"):
        as_catalogue(np.zeros((2, 2)))


def test_coordinates_and_masked_quantities_become_plain_columns():
    table = QTable({"at": SkyCoord([1, 2], [3, 4], unit="deg"), "f": Masked([1.0, 2.0] * u.nJy, [0, 1])})
    catalogue = as_catalogue(table)
    np.testing.assert_array_equal(catalogue, [[1, 3, 1], [2, 4, np.nan]])
    assert catalogue.attrs["units"] == {"at.ra": "deg", "at.dec": "deg", "f": "nJy"}


def test_an_output_may_not_be_an_input_under_another_name(tmp_path):
    (catalogue := tmp_path / "catalogue.csv").write_text("g\n1\n")
    (tmp_path / "soft.csv").symlink_to(catalogue)
    (tmp_path / "hard.csv").hardlink_to(catalogue)
    for name in ("catalogue.csv", "soft.csv", "hard.csv"):
        with pytest.raises(InputError, match="would replace the catalogue"):
            require_apart(tmp_path / name, [tmp_path / "absent.csv", catalogue])
    require_apart(tmp_path / "new.csv", [catalogue])
