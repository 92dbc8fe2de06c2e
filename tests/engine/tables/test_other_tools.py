"""Files in the shapes that archives and other tools give them. The rows in inputs/ are made up."""

import bz2
import gzip
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from astropy import units as u
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table
from astropy.utils.masked import Masked

import pdfe
from pdfe.errors import InputError, InputWarning

INPUTS = Path(__file__).parent / "inputs"
NAN = np.nan
ASTROPY_FORMATS = {"fits": {}, "parquet": {}, "ascii.ecsv": {}, "hdf5": {"path": "t", "serialize_meta": True}}


@pytest.fixture
def read(tmp_path):
    def read(content, name="table"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pdfe.read_catalogue(tmp_path / name)

    return read


def votable(fields, rows, after=""):
    cells = "".join(f"<TR>{''.join(f'<TD>{cell}</TD>' for cell in row)}</TR>" for row in rows)
    return (
        f'<VOTABLE version="1.4"><RESOURCE><TABLE>{fields}<DATA><TABLEDATA>{cells}</TABLEDATA></DATA>'
        f"</TABLE>{after}</RESOURCE></VOTABLE>"
    )


@pytest.mark.parametrize(
    ("name", "width", "expected"),
    [
        ("astropy_masked.parquet", 2, {"gmag": [19.5, NAN]}),
        ("simbad_export.tsv", 6, {"Mag B": [18.5, NAN, 19.75, 14.25], "Mag V": [18.25, 12.5, 19.5, 13.5]}),
        ("r_rownames.tsv", 4, {"gmag": [19.5, 20.5], "rmag": [18.25, NAN]}),
        ("no_datatype.vot", 2, {"rmag": [18.25, 19.25]}),
        ("gaia_bulk_null.ecsv", 4, {"phot_bp_mean_mag": [18.75, NAN, 19.75]}),
        ("mrt_dashes.txt", 3, {"gmag": [19.1, NAN, 21.1]}),
        ("topcat_param_2d_char.vot", 2, {"gmag": [19.5, 20.5]}),
        ("fits_zero_width.fits.gz", 3, {"gmag": [19.5, 20.5], "none": [NAN, NAN]}),
        ("semicolon_header_comma_rows.csv", 5, {"MAG_G": [22.5, 23.5], "Z": [0.55, 0.52]}),
    ],
)
def test_each_kind_of_file_gives_its_values(name, width, expected):
    table = pdfe.read_catalogue(INPUTS / name)
    assert table.shape[1] == width
    for column, values in expected.items():
        np.testing.assert_array_equal(table[column], values)


def test_column_oriented_fits(tmp_path):
    table = pdfe.read_catalogue(INPUTS / "colfits.fits.gz")
    assert table.shape == (40, 2)
    np.testing.assert_allclose(table["gmag"][:2], [18.38, 19.04], rtol=1e-6)
    Table({"name": [["ab", "c", "d"]], "n": [[1, 2, 3]]}).write(path := tmp_path / "columns.fits")
    assert pdfe.read_catalogue(path).to_dict("list") == {"name": ["ab", "c", "d"], "n": [1, 2, 3]}


@pytest.mark.parametrize("form", [b"0A", b"0J", b"0L"])
def test_a_fits_column_of_any_type_may_have_no_width(read, form):
    content = gzip.decompress((INPUTS / "fits_zero_width.fits.gz").read_bytes())
    assert read(content.replace(b"'0E", b"'" + form))["rmag"].notna().all()


def test_fits_text_of_varying_length(tmp_path):
    column = fits.Column("name", "PA()", array=np.array(["abc", "d"], object))
    fits.BinTableHDU.from_columns([column]).writeto(path := tmp_path / "names.fits")
    assert pdfe.read_catalogue(path)["name"].tolist() == ["abc", "d"]


@pytest.mark.parametrize("kind", ASTROPY_FORMATS)
def test_masks_and_what_is_said_of_columns_come_from_every_format_of_astropy(tmp_path, kind):
    gmag = MaskedColumn([19.5, 20.5], mask=[0, 1], unit="mag", description="Green " * 20 + "light")
    gmag.meta["ucd"] = "phot.mag"
    table = QTable({"n": MaskedColumn([1, 2], mask=[1, 0]), "ra": Masked([1.0, 2.0] * u.deg, [1, 0])})
    table = Table(table)
    table["gmag"] = gmag
    table["aper"] = MaskedColumn([[1.0, 2.0], [3.0, 4.0]], mask=[[0, 1], [0, 0]])
    table.write(
        path := tmp_path / "table", format=kind, serialize_method="data_mask", **ASTROPY_FORMATS[kind]
    )
    catalogue = pdfe.read_catalogue(path)
    assert list(catalogue) == ["n", "ra", "gmag", "aper_1", "aper_2"]
    assert catalogue.isna().to_numpy().tolist() == [[1, 1, 0, 0, 1], [0, 0, 1, 0, 0]]
    assert catalogue.attrs == {
        "units": {"ra": "deg", "gmag": "mag"},
        "ucds": {"gmag": "phot.mag"},
        "descriptions": {"gmag": gmag.description},
    }


def test_viziers_units_and_descriptions(read):
    table = read(
        "#Table\tt:\n#Column\tz\t(F5.3)\t? Redshift\t[ucd=src.redshift]\n"
        "z\tVmag\tFX\n \tmag\t10-10W/m2\n---\t----\t---\n1.5\t18.5\t3\n"
    )
    assert table.attrs == {
        "units": {"Vmag": "mag", "FX": "10-10W/m2"},
        "ucds": {"z": "src.redshift"},
        "descriptions": {"z": "? Redshift"},
    }


@pytest.mark.parametrize(
    "content",
    [
        "g mag\tr mag\nNGC 1\t19.5\t18.5\nNGC 2\t20.5\t19.5\n",
        "g mag\tr mag\n7\t19.5\t18.5\n3\t20.5\t19.5\n",
        '"g mag" "r mag"\n"1" 19.5 18.5\n"2" 20.5 19.5\n',
        "g mag;r mag\n1;19,5;18,5\n2;20,5;19,5\n",
        "#\tg mag\tr mag\n1\t19.5\t18.5\n2\t20.5\t19.5\n",
    ],
)
def test_rows_names_have_no_name_in_the_header(read, content):
    table = read(content)
    assert list(table) == ["col1", "g mag", "r mag"]
    assert table["g mag"].tolist() == [19.5, 20.5]


@pytest.mark.parametrize("header", ["# g r\n", "#\tg\tr\n", "g;r\n"])
@pytest.mark.parametrize("separator", ",\t")
def test_a_header_may_have_another_separator_than_the_rows(read, header, separator):
    table = read(header + "19.5,18.5\n20.5,19.5\n".replace(",", separator))
    assert table.to_dict("list") == {"g": [19.5, 20.5], "r": [18.5, 19.5]}


@pytest.mark.parametrize("names", ["gmag rmag imag", "g r i", "id mag_g mag_r"])
def test_names_are_told_from_a_comment_of_as_many_words(read, names):
    assert list(read(f"# {names}\n# measured last year\n19.5 18.5 18.25\n")) == names.split()


@pytest.mark.parametrize("first_row", [0, 2])
def test_fixed_widths_with_blanks_need_their_readme(read, tmp_path, first_row):
    rows = (INPUTS / "cds_table.dat").read_text().splitlines(keepends=True)
    content = "".join(rows[first_row:] + rows[:first_row])
    with pytest.raises(InputError, match="ReadMe"):
        read(content, "table1.dat")
    columns = ["1-  3 I3 --- Seq", "24- 28 F5.2 mag FUV", "35- 39 F5.2 mag NUV ?", "46- 48 A3 --- Survey"]
    rule = "-" * 80
    heading = ["Byte-by-byte Description of file: table1.dat", rule, "Bytes Format Units Label Explanations"]
    (tmp_path / "ReadMe").write_text(
        "\n".join([*heading, rule, *(f"  {each} A value" for each in columns), rule])
    )
    table = read(gzip.compress(content.encode()), "table1.dat.gz").sort_values("Seq")
    np.testing.assert_array_equal(table["NUV"], [21.5, 22, NAN, 21.25])
    assert table["Survey"].tolist() == ["AIS", "AIS", "MIS", "AIS"]


def test_dashes_are_gaps_among_typed_numbers_but_not_in_text(read, tmp_path):
    ipac = read("|  n|     x|\n|int|double|\n   1    --- \n  --    2.5 \n")
    fields = '<FIELD name="n" datatype="int"/><FIELD name="x" datatype="double"/>'
    columns = [fits.Column("n", "I4", array=[1, 7777]), fits.Column("x", "F6.2", array=[123.45, 2.5])]
    fits.TableHDU.from_columns(columns).writeto(path := tmp_path / "text.fits")
    text_fits = read(path.read_bytes().replace(b"7777", b"  --").replace(b"123.45", b"   ---"))
    for table in (ipac, read(votable(fields, [[1, "---"], ["--", 2.5]])), text_fits):
        np.testing.assert_array_equal(table.astype(float), [[1, NAN], [NAN, 2.5]])
    Table({"x": [1.0, 2.0], "sign": ["-", "NA"]}).write(path := tmp_path / "signs.ecsv")
    assert pdfe.read_catalogue(path)["sign"].tolist() == ["-", "NA"]


def test_text_in_a_votable_is_never_cut_to_its_declared_size(read):
    fields = '<FIELD name="a" datatype="char"/><FIELD name="b" datatype="char" arraysize="2x*"/>'
    assert read(votable(fields, [["QSO", "abcd"]])).iloc[0].tolist() == ["QSO", "abcd"]


def test_a_query_that_was_cut_short_or_failed_says_so(read):
    field = '<FIELD name="x" datatype="int"/>'
    with pytest.warns(InputWarning, match="cut short.*OVERFLOW"):
        table = read(votable(field, [[1]], '<INFO name="QUERY_STATUS" value="OVERFLOW"/>'))
    assert "OVERFLOW" in table.attrs["notes"][0]
    with pytest.raises(InputError, match=r"query failed.*timed out"):
        read(votable(field, [[1]], '<INFO name="QUERY_STATUS" value="ERROR">timed out</INFO>'))


def test_a_refusal_passes_on_the_cause_and_does_not_call_a_whole_file_damaged(read):
    with pytest.raises(InputError, match="quadruple") as caught:
        read(votable('<FIELD name="x" datatype="quadruple"/>', [[1]]))
    assert "damaged" not in str(caught.value)


@pytest.mark.parametrize("level", [1, 5, 9])
def test_bzip2_of_any_level(read, level):
    assert read(bz2.compress(b"g,r\n19.5,18.5\n", level))["g"].tolist() == [19.5]


def test_a_null_is_compared_before_scaling_unless_astropy_wrote_it(tmp_path):
    column = fits.Column("n", "I", null=32767, bzero=32768, array=np.array([32767, 65535, 0], np.uint16))
    fits.BinTableHDU.from_columns([column]).writeto(tmp_path / "standard.fits")
    assert pdfe.read_catalogue(tmp_path / "standard.fits")["n"].tolist() == [32767, pd.NA, 0]
    for dtype in (np.uint16, np.uint32, np.uint64):
        table = Table({"n": MaskedColumn([7, 8], mask=[0, 1], dtype=dtype)})
        table.write(tmp_path / "astropy.fits", overwrite=True)
        assert pdfe.read_catalogue(tmp_path / "astropy.fits")["n"].tolist() == [7, pd.NA]


def test_an_hdf5_group_of_columns_is_a_table(tmp_path):
    with h5py.File(path := tmp_path / "rubin.hdf5", "w") as file:
        file["photometry/id"], file["photometry/mag_g"] = [2**60 + 1, 2], np.array([19.5, 20.5], ">f4")
        file["photometry/name"], file["photometry/version"] = ["a", "é"], 3
        file["photometry/mag_g"].attrs["unit"] = "mag"
        file["photometry/elsewhere"] = h5py.ExternalLink(tmp_path / "other.hdf5", "x")
    with h5py.File(tmp_path / "other.hdf5", "w") as file:
        file["x"] = [1, 2]
    table = pdfe.read_catalogue(path)
    assert table.to_dict("list") == {"id": [2**60 + 1, 2], "mag_g": [19.5, 20.5], "name": ["a", "é"]}
    assert table.attrs["units"] == {"mag_g": "mag"}
    with h5py.File(path, "a") as file:
        file["spectra"] = np.zeros(3, [("z", float)])
    with pytest.raises(pdfe.SeveralTables):
        pdfe.read_catalogue(path)
    assert pdfe.read_catalogue(path, "spectra").shape == (3, 1)


@pytest.mark.parametrize("index", [pd.RangeIndex(10, 14, 2, name="id"), pd.Index([12, 10], name="id")])
def test_a_named_index_of_pandas_is_a_column(tmp_path, index):
    frame = pd.DataFrame({"x": [1.5, 2.5]}, index)
    frame.to_parquet(tmp_path / "pandas.parquet")
    pdfe.write_table(frame, tmp_path / "ours.fits")
    for path in tmp_path.iterdir():
        assert pdfe.read_catalogue(path).to_dict("list") == {"id": list(index), "x": [1.5, 2.5]}
