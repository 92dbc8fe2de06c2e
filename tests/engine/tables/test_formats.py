"""Binary and self-describing formats. astropy writes what we read, and reads what we write."""

import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits, votable
from astropy.table import MaskedColumn, Table

import pdfe
from pdfe.errors import InputError
from pdfe.tables import source
from pdfe.tables.export import write_batches
from pdfe.tables.frames import from_frame

ID = 1237645879551066263
FORMATS = ["fits", "votable", "ascii.ecsv", "ascii.ipac", "parquet", "hdf5"]


def write(path, kind):
    table = Table(
        {
            "objid": MaskedColumn([ID, 0, ID + 2], mask=[0, 1, 0]),
            "name": ["a b", "c", "d"],
            "gmag": MaskedColumn([19.5, 0.0, -9999.0], mask=[0, 1, 0]),
            "offset": [0.0, -9999.0, 99.0],
        }
    )
    if kind == "parquet":
        table.to_pandas().to_parquet(path)
    else:
        table.write(path, format=kind, **({"path": "t", "serialize_meta": True} if kind == "hdf5" else {}))


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("kind", FORMATS)
def test_types_and_gaps_survive_whatever_the_file_is_called(tmp_path, kind, packed):
    write(path := tmp_path / "table.bin", kind)
    if packed:
        path.write_bytes(gzip.compress(path.read_bytes()))
    table = pdfe.read_catalogue(path)
    assert table["objid"].tolist() == [ID, pd.NA, ID + 2]
    assert table["name"].tolist() == ["a b", "c", "d"]
    np.testing.assert_array_equal(table["gmag"], [19.5, np.nan, np.nan])
    assert table["offset"].tolist() == [0, -9999, 99]
    assert table["offset"].dtype.isnative


@pytest.mark.parametrize("kind", ["fits", "votable", "parquet"])
def test_a_truncated_file_is_refused(tmp_path, kind):
    write(path := tmp_path / "table", kind)
    content = path.read_bytes()
    path.write_bytes(content[: 2 * 2880 + 30] if kind == "fits" else content[:-100])
    with pytest.raises(InputError, match="damaged or cut short"):
        pdfe.read_catalogue(path)


def test_an_image_a_folder_and_no_file_are_not_tables(tmp_path):
    fits.writeto(tmp_path / "image.fits", np.zeros((3, 3)))
    for name, cause in {"image.fits": "no table", ".": "directory|denied", "absent": "no such file"}.items():
        with pytest.raises(InputError, match=cause):
            pdfe.read_catalogue(tmp_path / name)


@pytest.mark.parametrize("kind", ["fits", "parquet"])
def test_vectors_become_one_column_per_band(tmp_path, kind, monkeypatch):
    monkeypatch.setattr(source, "BATCH_ROWS", 2)
    magnitudes = np.arange(15, 30, dtype=np.float32).reshape(3, 5)
    magnitudes[2, 0] = -9999
    table = Table({"PSFMAG": magnitudes, "PSFMAGERR": magnitudes / 100, "APER": magnitudes[:, :2]})
    table.write(tmp_path / "table", format=kind)
    catalogue = pdfe.read_catalogue(tmp_path / "table")
    roles = pdfe.guess_roles(catalogue)
    assert roles.bands == tuple(f"PSFMAG_{band}" for band in "ugriz")
    assert roles.errors["PSFMAG_r"] == "PSFMAGERR_r"
    np.testing.assert_array_equal(catalogue[list(roles.bands)], np.where(magnitudes > 0, magnitudes, np.nan))
    assert catalogue["APER_1"].tolist() == [15, 20, -9999]


def test_blanks_in_a_fits_text_table_are_not_zeros(tmp_path):
    columns = [fits.Column("n", "I4", array=[1234, 7]), fits.Column("x", "F6.2", array=[123.45, 0.5])]
    fits.TableHDU.from_columns(columns).writeto(path := tmp_path / "text.fits")
    path.write_bytes(path.read_bytes().replace(b"1234123.45", b" " * 10))
    table = pdfe.read_catalogue(path)
    assert table.iloc[0].isna().all()
    assert table.iloc[1].tolist() == [7, 0.5]


def test_several_tables_ask_which_and_empty_ones_are_not_offered(tmp_path):
    tables = {"STARS": [1.0], "NONE": [], "QUASARS": [2.0, 3.0]}
    hdus = [fits.BinTableHDU(Table({"x": np.array(x)}), name=name) for name, x in tables.items()]
    fits.HDUList([fits.PrimaryHDU(), *hdus]).writeto(path := tmp_path / "many.fits")
    for choice in (None, "planets"):
        with pytest.raises(pdfe.SeveralTables) as caught:
            pdfe.read_catalogue(path, choice)
        assert caught.value.names == ("STARS", "QUASARS")
    for choice in ("quasars", 3):
        assert pdfe.read_catalogue(path, choice)["x"].tolist() == [2, 3]


def test_a_votable_cannot_make_us_open_another_file(tmp_path):
    Table({"x": [1.0]}).write(other := tmp_path / "private.fits")
    votable.from_table(Table({"x": [2.0]})).to_xml(str(path := tmp_path / "link.vot"))
    head, _, rest = path.read_text().partition("<TABLEDATA>")
    path.write_text(
        f'{head}<FITS><STREAM href="{other.as_uri()}"/></FITS>{rest.partition("</TABLEDATA>")[2]}'
    )
    with pytest.raises(InputError, match="behind a link"):
        pdfe.read_catalogue(path)


def test_one_file_per_class_is_stacked_whatever_the_letter_case(tmp_path):
    (tmp_path / "quasars.csv").write_text(f"objid,g,r\n{ID},19,18.5\n")
    Table({"G": [20.5], "R": [20.0]}).write(tmp_path / "stars.fits")
    table = pdfe.read_catalogue([tmp_path / "quasars.csv", tmp_path / "stars.fits"])
    assert table.to_dict("list") == {
        "objid": [ID, None],
        "g": [19, 20.5],
        "r": [18.5, 20],
        "class": ["quasars", "stars"],
    }
    assert pdfe.guess_roles(table).target == "quasars"


def test_pieces_of_one_catalogue_keep_their_own_classes_even_as_bytes(tmp_path):
    paths = [tmp_path / "north.parquet", tmp_path / "south.parquet"]
    for path in paths:
        Table({"g": [19.0, 20.0], "spectype": [b"QSO", b"STAR"]}).write(path)
    roles = pdfe.guess_roles(pdfe.read_catalogue(paths))
    assert (roles.label, roles.target) == ("spectype", "QSO")


FRAME = pd.DataFrame(
    {
        "objid": pd.array([ID, None, -ID], "Int64"),
        "specobjid": np.array([2**64 - 1, 0, 5], np.uint64),
        "small": pd.array([-32768, None, 1], "Int16"),
        "x": [0.1 + 0.2, np.nan, 1e-17],
        "flag": pd.array([True, None, False], "boolean"),
        "[Fe/H]": ["a", None, 'a longer, "quoted" café'],
        "dec": ["-07:46:27", "+21 13 36", "-1"],
    }
)


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".fits", ".parquet", ".ecsv"])
def test_what_is_written_in_batches_reads_back_exactly(tmp_path, suffix):
    table = from_frame(FRAME)
    write_batches([table[:1], table[1:1], table[1:]], path := tmp_path / f"table{suffix}")
    pd.testing.assert_frame_equal(pdfe.read_catalogue(path), FRAME, check_dtype=False, check_exact=True)


@pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyUserWarning")
def test_astropy_accepts_our_fits(tmp_path):
    pdfe.write_table(FRAME, path := tmp_path / "table.fits")
    with fits.open(path) as hdus:
        hdus.verify("exception")
    table = Table.read(path)
    assert table["objid"].tolist() == [ID, None, -ID]
    assert table["specobjid"].tolist() == [2**64 - 1, 0, 5]
    assert table["small"].tolist() == [-32768, None, 1]
    assert table["x"][0] == 0.1 + 0.2


def test_a_spreadsheet_finds_no_formula_in_a_csv(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "+A1", "-2+cmd|x", "-07:46:27", "a=b"]
    pdfe.write_table(pd.DataFrame({"=name": cells}), path := tmp_path / "table.csv")
    written = [row[0] for row in csv.reader(path.read_text().splitlines())]
    assert written == ["'=name", "'=1+1", "'@SUM(A1)", "'+A1", "'-2+cmd|x", "-07:46:27", "a=b"]


@pytest.mark.parametrize("suffix", [".csv", ".fits", ".parquet"])
def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, suffix):
    def interrupted():
        yield from_frame(FRAME)
        raise KeyboardInterrupt

    (path := tmp_path / f"table{suffix}").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_batches(interrupted(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
