"""Text tables as people and archives save them."""

import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pdfe
from pdfe.errors import InputError
from pdfe.tables import text as text_module
from pdfe.tables.folders import read_table
from pdfe.tables.formats import open_table

ROWS = [
    ["objid", "class", "g", "r", "count"],
    ["1237645879551066263", "QSO", "19.25", "18.5", "3"],
    ["1237645879551066265", "STAR", "21.125", "20.75", "-9999"],
    ["1237645879551066267", "GALAXY", "20.5", "19.0", "0"],
]
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)
HEADER, *BODY = CLEAN.splitlines(keepends=True)
EXPECTED = pd.DataFrame(
    {
        "objid": [1237645879551066263, 1237645879551066265, 1237645879551066267],
        "class": ["QSO", "STAR", "GALAXY"],
        "g": [19.25, 21.125, 20.5],
        "r": [18.5, 20.75, 19.0],
        "count": [3, -9999, 0],
    }
)
VIZIER = """#
#   VizieR Astronomical Server
#Table\tJ_1:
#Name: J/X/{name}
#Column\tg\t(F6.3)\t"g magnitude

objid;class;g;r;count
 ; ;mag;mag;
-------------------;------;------;------;-----
1237645879551066263;QSO   ;+19.25; 18.50;    3
1237645879551066265;STAR  ;21.125; 20.75;-9999
1237645879551066267;GALAXY;020.50; 19.00;    0

"""
SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "   "),
    "spaces under a commented header": "# Made on 3 May\n# " + CLEAN.replace(",", " "),
    "spaces, decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "spaces, a title of as many words": "Bright objects in field two\n" + CLEAN.replace(",", " "),
    "spaces, quotes and comments": CLEAN.replace(",", " ")
    .replace("QSO", '"QSO"')
    .replace(" 3\n", " 3 # ok\n"),
    "no-break spaces": CLEAN.replace(",", "\xa0"),
    "semicolons, decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": "".join(
        ",".join(f'"{c.replace(".", ",")}"' for c in row) + "\n" for row in ROWS
    ),
    "space after commas": CLEAN.replace(",", ", "),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "My quasars, 2024\n\n" + CLEAN,
    "title padded by a spreadsheet": "My quasars,,,,\nExported,,2024,,\n,,,,\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "skyserver": "#Table1\n" + CLEAN,
    "skyserver after a spreadsheet": "#Table1,,,,\n" + CLEAN,
    "skyserver with its query": "#Table1\n" + CLEAN + '\n#Table2\nQuery\n"select top 3 g, r from Star"\n',
    "units": HEADER + ",,mag,mag,counts\n" + "".join(BODY),
    "empty rows": HEADER + "\n" + BODY[0] + ",,,,\n   \n" + BODY[1] + BODY[2] + "\n\n",
    "comments": HEADER + BODY[0] + "# checked\n#12,QSO,1,2,3\n" + BODY[1] + BODY[2] + "# end,,,,\n",
    "two files appended": HEADER + BODY[0] + HEADER + BODY[1] + BODY[2],
    "separator ends each line": CLEAN.replace("\n", ",\n"),
    "separator ends each row": HEADER + "".join(BODY).replace("\n", ",\n"),
    "ids formatted as decimals": CLEAN.replace(",QSO", ".0,QSO").replace(",STAR", ".0,STAR"),
    "typographic minus, fortran exponent": CLEAN.replace("-", "−").replace("18.5", "1.85D+01"),
    "vizier": VIZIER.format(name="a"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "catalogue.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return pdfe.read_catalogue(path, **options)

    return read


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_reads_as_the_clean_file(read, form):
    pd.testing.assert_frame_equal(read(SAVED_AS[form]), EXPECTED, check_exact=True)


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize("packed", [gzip.compress(CLEAN.encode()), zipped(table=CLEAN)], ids=["gzip", "zip"])
def test_compression_is_told_from_the_content(read, packed):
    pd.testing.assert_frame_equal(read(packed), EXPECTED)


def test_the_size_limit_counts_unpacked_bytes(read):
    packed = gzip.compress((HEADER + BODY[0] * 100_000).encode())
    assert len(packed) < 1e6
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(packed, max_bytes=1_000_000)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        (HEADER, "no table with rows"),
        ("Dear colleague,\nhere are the 3 files.\nWith best wishes,\nand thanks again\n", "no table"),
        ("<!DOCTYPE html><p>503</p>", "web page"),
        ('{"g": [1, 2],\n"r": [3, 4]}', "not a CSV"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "not a CSV"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (CLEAN.replace("STAR", "ÉTOILE").encode("latin-1"), "not UTF-8"),
        (CLEAN[:-12], "has 3 cells where the table has 5"),
        (CLEAN.replace(",", " ")[:-7], "has 3 cells where the table has 5"),
        ("id,g,r\n1,19,5,18\n2,20,5,19\n", "has 4 cells where the table has 3"),
        (CLEAN.replace(".", ","), "has 7 cells where the table has 5"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged or cut short"),
        (zipped(a=CLEAN, b=CLEAN), "several files"),
        (CLEAN.replace("21.125", "21.1x"), "'g' holds '21.1x' in row 2"),
        (CLEAN.replace(",", ";").replace("21.125", "21,125"), "'g' holds '21,125' in row 2"),
        ("g,r,note\n" + "19.5,19,a\n" * 400 + '19,18,"b\n' + "19,18,c\n" * 3, "never closed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_one_sentence_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(content)
    assert "\n" not in str(caught.value)


def test_ids_keep_every_digit_beside_a_blank_and_past_63_bits(read):
    table = read(
        "objid,specobjid,huge,code,g\n"
        "1237645879551066263,12376458795510662631,123764587955106626311,0012,19.5\n"
        ",5,7,0345,20\n"
    )
    assert table["objid"].tolist() == [1237645879551066263, pd.NA]
    assert table["specobjid"].tolist() == [12376458795510662631, 5]
    assert table["huge"].tolist() == ["123764587955106626311", "7"]
    assert table["code"].tolist() == ["0012", "0345"]


def test_a_first_row_with_gaps_is_a_row(read):
    table = read("name g r J\na - - -\nb 19.5 null 15.1\nc 20.5 20.0 --\nd 20.5 20.0 15\n")
    assert table["name"].tolist() == list("abcd")
    assert table.isna().sum().tolist() == [0, 1, 2, 2]


def test_a_spreadsheets_error_is_a_missing_value_and_no_comment(read):
    assert read("g,r\n#DIV/0!,18.5\n19.5,19.0\n#N/A,20.5\n")["g"].isna().tolist() == [True, False, True]


def test_a_point_among_decimal_commas_is_not_guessed_at(read):
    table = read("g;r;mjd\n19,5;18,25;56.354\n20,5;19,75;56.187\n")
    assert table["mjd"].tolist() == ["56.354", "56.187"]


def test_missing_and_repeated_names_are_made_up(read):
    assert read("1.5 2.5\n3.5 4.5\n").to_dict("list") == {"col1": [1.5, 3.5], "col2": [2.5, 4.5]}
    assert list(read('"g" "r"\n"1" 19.5 19.0\n"2" 20.5 20.0\n')) == ["col1", "g", "r"]
    table = read("g,r,z,z\n19.5,19.0,1.2,18.5\n20.5,20.0,0.3,19.5\n")
    assert pdfe.guess_roles(table).bands == ("g", "r", "z_2")


def test_one_column_is_a_table(read):
    assert read("x\n1,5\n2,25\n")["x"].tolist() == [1.5, 2.25]


def test_several_vizier_tables_ask_which(read):
    content = VIZIER.format(name="a") + VIZIER.format(name="b").replace("19.25", "17.25")
    with pytest.raises(pdfe.SeveralTables) as caught:
        read(content)
    assert caught.value.names == ("J/X/a", "J/X/b")
    assert read(content, table="J/X/b")["g"].tolist() == [17.25, 21.125, 20.5]


def test_batches_agree_on_types_that_only_the_last_row_shows(tmp_path, monkeypatch):
    monkeypatch.setattr(text_module, "BATCH_BYTES", 2000)
    monkeypatch.setattr(text_module, "_BLOCK_BYTES", 1000)
    path = tmp_path / "late.csv"
    path.write_text("a,b,c,d\n" + "1,1.50,,1\n" * 2000 + f"1.5,x,7,{2**63}\n")
    with open_table(path) as source:
        batches = list(source.read(False))
    assert len(batches) > 2
    assert {tuple(map(str, batch.schema.types)) for batch in batches} == {
        ("double", "string", "int64", "uint64")
    }
    assert batches[0]["b"][0].as_py() == "1.50"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    rows=st.lists(
        st.tuples(
            st.integers(-(2**63), 2**63 - 1),
            st.floats(allow_nan=False, allow_infinity=False),
            st.text('xy é,;|"\n', max_size=6).map(lambda text: f"p{text}q"),
        ),
        min_size=1,
        max_size=12,
    ),
    separator=st.sampled_from(",;\t|"),
)
def test_what_the_csv_module_writes_is_read_back_exactly(tmp_path_factory, rows, separator):
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("key", "value", "remark"), *rows])
    table = pdfe.read_catalogue(path)
    assert list(table.itertuples(index=False, name=None)) == rows
    assert table["key"].dtype == np.int64


LATER_ROWS = {
    "regular": "1237645879551066263,QSO,19.25,1e-3,12",
    "gaps": "1237645879551066263, ,null,,",
    "id with a gap": ",QSO,19.25,18.5,12",
    "dashes": "1237645879551066263,-,--,18.5,12",
    "code": "1237645879551066263,QSO,19.25,18.5,07",
    "fraction": "1237645879551066263,QSO,19.25,18.5,1.5",
    "text among numbers": "1237645879551066263,QSO,faint,18.5,12",
    "quoted": '1237645879551066263,"a,\nb",19.25,18.5,',
    "short": "1237645879551066263,QSO,19.25",
    "long": "1237645879551066263,QSO,19.25,18.5,12,1",
    "empty": ",,,,",
    "comment": "#1,QSO,19.25,18.5,12",
    "header": HEADER.strip(),
}


@pytest.mark.parametrize("kind", LATER_ROWS)
def test_a_large_file_is_read_as_a_small_one_is(tmp_path, monkeypatch, kind):
    usual = (LATER_ROWS["regular"] + "\n") * 1000
    (path := tmp_path / "large.csv").write_text(HEADER + usual + LATER_ROWS[kind] + "\n" + usual)

    def outcome():
        try:
            return read_table(path)
        except InputError as error:
            return str(error)

    small = outcome()
    monkeypatch.setattr(text_module, "_LARGE_BYTES", 0)
    assert outcome() == small


@pytest.mark.parametrize("suffix", [".csv", ".fits", ".parquet"])
def test_a_catalogue_can_be_edited_in_place(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(text_module, "_LARGE_BYTES", 0)
    pdfe.write_table(EXPECTED, path := tmp_path / f"table{suffix}")
    table = pdfe.read_catalogue(path)
    table.loc[0, ["g", "count"]] = 1
    assert table["g"].tolist() == [1, 21.125, 20.5]
