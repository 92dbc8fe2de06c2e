"""A cell is measured, not detected or not observed, whatever the other rows hold."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pdfe
from pdfe.core.missing import is_undetected
from pdfe.errors import InputError
from pdfe.photometry.matching import match_catalogue


def states(values):
    return "".join(np.where(is_undetected(values), "<", np.where(np.isnan(values), "-", "m")).ravel())


@pytest.mark.parametrize(
    ("band", "text", "expected"),
    [
        ("u", "u,id\n19.5,1\n99,2\n99.99,3\n98.71,4\ninf,5", "m<<<<"),
        ("u", "u,id\n19.5,1\n-99,2\n-9999,3\n-9999.2,4\n0,5\n,6", "m-----"),
        ("u", "u,id\n19.5,1\n>22.5,2\n> 23,3\n--,4\n,5", "m<<--"),
        ("umag", "l_umag,umag\n,19.5\n>,22.5\n,-99", "m<-"),
        ("umag", "umag,undetected_umag\n19.5,False\n25.5,True", "m<"),
        ("umag", "umag,umag_limit\n19.5,24.5\n20.5,24.5", "mm"),
        ("gmag", "gmag,l_Gmag,Gmag\n19.5,>,21\n20.5,,20", "mm"),
        ("w3mpro", "w3mpro,w3sigmpro\n11.5,0.2\n12.5,\n12.6,9999\n-9999,", "m<<-"),
        ("W3mag", "W3mag,e_W3mag\n11.5,0.2\n12.5,", "m<"),
        ("j_m", "j_m,j_cmsig\n15.5,0.05\n17.5,", "m<"),
        ("j_m_2mass", "j_m_2mass,j_msig_2mass\n15.5,0.05\n17.5,", "m<"),
        ("gmag", "gmag,e_gmag\n19.5,0.05\n20.5,", "mm"),
        ("FLUX_G", "FLUX_G,FLUX_IVAR_G\n99,4\n-0.3,4\n0,4\n0.5,0\n-9999,4", "mmm--"),
    ],
)
def test_a_file_and_a_data_frame_give_each_cell_the_same_state(tmp_path, band, text, expected):
    (path := tmp_path / "rows.csv").write_text(text + "\n")
    read, raw = pdfe.read_catalogue(path), pd.read_csv(path)
    assert states(read[band]) == expected
    for table in (read, raw):
        assert states(pdfe.Variables.describe(table, [band]).magnitudes(table)) == expected


def test_the_tag_survives_single_precision_stacking_and_selection(tmp_path):
    rows = pd.DataFrame({"g": [19.5, 99, -99], "r": [19, 20, 21]}, dtype=np.float32)
    paths = [tmp_path / "stars.parquet", tmp_path / "quasars.parquet"]
    for path in paths:
        rows.to_parquet(path)
    catalogue = pdfe.read_catalogue(paths)
    selection = pdfe.select_rows(catalogue, pdfe.Variables(["g", "r"]), "class", {"r": (20, None)}, True)
    assert states(selection.rows["g"]) == states(selection.X["g"]) == "<-<-"
    assert selection.positions.tolist() == [1, 2, 4, 5]


def test_a_marker_in_a_column_of_colours_is_missing():
    rows = pd.DataFrame({"u-g": [0.0, -1.0, -9999, 78.5], "v_r": [0.0, -1.0, -99, 78.5]})
    values = pdfe.Variables(["u-g", "v_r"]).magnitudes(rows)
    assert (states(values[:, 0]), states(values[:, 1])) == ("mm--", "mmmm")


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["u", "g", "z"], (True, True, True)),
        (["gmag", "z", "size"], (True, False, False)),
        (["x", "y", "z"], (False, False, False)),
        (["a", "b"], (False, False)),
        (["u-g", "r"], (False, True)),
    ],
)
def test_variables_made_by_hand_know_magnitudes_by_their_names(columns, expected):
    assert pdfe.Variables(columns).are_magnitudes == expected


def test_described_variables_leave_other_quantities_under_a_bands_name_alone():
    rows = pd.DataFrame({"r": [0, 5, 60, 99, 130.0], "v": [-300, 0, 99, 200, 50.0]})
    variables = pdfe.Variables.describe(rows, ["r", "v"])
    assert variables.are_magnitudes == (False, False)
    np.testing.assert_array_equal(variables.magnitudes(rows), rows)


CELLS = st.floats(14, 27) | st.sampled_from([99, 98.6, -99, -9999, 0, -1, np.nan])
TRAINING = pd.DataFrame({"u": [21.0, 22], "g": [20.0, 21], "z": [19.0, 20]})


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=5))
def test_a_row_has_the_same_values_alone_as_among_any_others(cells):
    def read(rows):
        match = match_catalogue(pdfe.Variables.describe(TRAINING, list("ugz")), rows)
        return match.variables.magnitudes(match.read(rows)[0])

    rows = pd.DataFrame(cells, columns=list("ugz"), dtype=float)
    alone = np.vstack([read(rows[index : index + 1]) for index in range(len(rows))])
    for together in (read(rows), read(rows[::-1])[::-1]):
        np.testing.assert_array_equal(together, alone)
        assert states(together) == states(alone)


def test_a_stray_cell_is_named_by_its_file_and_its_row_there(tmp_path):
    (first := tmp_path / "stars.csv").write_text("g,r\n19,18\n20,19\n21,20\n")
    (second := tmp_path / "quasars.csv").write_text("g,r\n19,18\n20,19:\n")
    with pytest.raises(InputError, match=r"In quasars\.csv, column 'r' holds '19:' in row 2,"):
        pdfe.read_catalogue([first, second])


def test_files_with_a_type_of_their_own_still_offer_their_names_as_classes(tmp_path):
    paths = [tmp_path / "agn.csv", tmp_path / "dwarfs.csv"]
    for path in paths:
        path.write_text("g,type\n19,3\n20,6\n")
    assert pdfe.read_catalogue(paths)["file"].tolist() == ["agn", "agn", "dwarfs", "dwarfs"]


def test_every_state_survives_writing_and_reading_again(tmp_path):
    (first := tmp_path / "first.csv").write_text(
        "g,FLUX_R,FLUX_IVAR_R\n19.5,3.5,4\n>22,<0.5,4\n-99,1,0\n",
    )
    pdfe.write_table(pdfe.read_catalogue(first), second := tmp_path / "second.parquet")
    catalogue = pdfe.read_catalogue(second)
    assert catalogue["FLUX_R"].max() == 3.5
    assert states(pdfe.Variables.describe(catalogue, ["g", "FLUX_R"]).magnitudes(catalogue)) == "mm<<--"
