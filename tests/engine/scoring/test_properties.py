"""Scoring keeps every row and column, and a row's scores depend on nothing but the row."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from astropy.table import Table
from hypothesis import given, settings
from hypothesis import strategies as st

import pdfe
from pdfe.tables import source

pytestmark = pytest.mark.filterwarnings("ignore::astropy.utils.exceptions.AstropyWarning")

SUFFIXES = [".csv", ".ecsv", ".fits", ".parquet", ".vot"]
MAGNITUDES = st.floats(15, 24).map(lambda value: round(value, 3)) | st.sampled_from(
    [None, 99.0, -9999.0, 30.0]
)
FLOATS = st.floats(allow_nan=False)
CELLS = {
    pa.int16(): st.none() | st.integers(-(2**15), 2**15 - 1),
    pa.int64(): st.none() | st.integers(-(2**63), 2**63 - 1),
    pa.uint64(): st.none() | st.integers(0, 2**64 - 1) | st.sampled_from([0, 2**63, 2**64 - 1]),
    pa.float32(): st.none() | st.floats(allow_nan=False, width=32),
    pa.float64(): st.none() | FLOATS,
    pa.bool_(): st.none() | st.booleans(),
    pa.string(): st.none() | st.text("x é,;\"'<&#", max_size=5).map(lambda text: f"p{text}q"),
    pa.list_(pa.float64(), 3): st.lists(FLOATS, min_size=3, max_size=3),
    pa.list_(pa.int32()): st.lists(st.integers(-5, 5), max_size=4),
}


@st.composite
def catalogues(draw, kinds):
    rows = draw(st.integers(1, 7))

    def column(cells, kind):
        return pa.array(draw(st.lists(cells, min_size=rows, max_size=rows)), kind)

    bands = {band: column(MAGNITUDES, pa.float64()) for band in ("gmag", "zmag")}
    others = {f"extra{number}": column(CELLS[kind], kind) for number, kind in enumerate(kinds)}
    return pa.table({"id": range(rows)} | bands | others)


def score_in_batches(model, given, output, rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BATCH_ROWS", rows)
        patch.setattr("pdfe.scoring.inputs._SAMPLE_ROWS", 1)
        return pdfe.score_files(model, given, output)


def read_back(path, schema):
    """By astropy or pyarrow, in the types that went in. VOTable holds the largest ids as text."""
    if path.suffix == ".parquet":
        return pq.read_table(path)
    if path.suffix == ".csv":
        options = pa.csv.ConvertOptions(column_types=schema, strings_can_be_null=True)
        return pa.csv.read_csv(path, convert_options=options)
    columns = {}
    for name, column in Table.read(path).columns.items():
        cells = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in column.tolist()]
        cells = [cell.decode() if isinstance(cell, bytes) else cell for cell in cells]
        kind = schema.field(name).type if name in schema.names else None
        is_text = any(isinstance(cell, str) for cell in cells)
        cells = pa.array([cell or None for cell in cells]) if is_text else pa.array(cells, kind)
        columns[name] = cells.cast(kind) if kind else cells
    return pa.table(columns)


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(derandomize=True, max_examples=8, deadline=None)
@given(data=st.data(), batch_rows=st.integers(2, 8), is_folder=st.booleans())
def test_every_row_and_column_comes_out_once_and_unchanged(
    tmp_path_factory, model, suffix, data, batch_rows, is_folder
):
    catalogue = data.draw(
        catalogues([kind for kind in CELLS if suffix != ".csv" or not pa.types.is_nested(kind)])
    )
    folder = tmp_path_factory.mktemp("unchanged")
    (folder / "in").mkdir()
    pieces = [catalogue[:3], catalogue[3:]] if is_folder and len(catalogue) > 3 else [catalogue]
    for number, piece in enumerate(pieces):
        pq.write_table(piece, folder / "in" / f"{number}.parquet")
    given = folder / "in" if is_folder else folder / "in" / "0.parquet"
    tally = score_in_batches(model, given, folder / f"out{suffix}", batch_rows)
    back = read_back(folder / f"out{suffix}", catalogue.schema)
    assert tally.rows == len(back)
    assert back.column_names[: catalogue.num_columns] == catalogue.column_names
    assert back.select(catalogue.column_names).to_pydict() == catalogue.to_pydict()


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(derandomize=True, max_examples=6, deadline=None)
@given(catalogue=catalogues([]), batch_rows=st.integers(1, 8), data=st.data())
def test_a_rows_scores_are_the_same_alone_and_in_any_batch_format_and_order(
    tmp_path_factory, model, suffix, catalogue, batch_rows, data
):
    alone = pd.concat(
        [pdfe.score_catalogue(model, catalogue[row : row + 1]) for row in range(len(catalogue))]
    )
    folder, order = tmp_path_factory.mktemp("alone"), data.draw(st.permutations(range(len(catalogue))))
    pdfe.write_table(catalogue.take(order), folder / f"in{suffix}")
    score_in_batches(model, folder / f"in{suffix}", folder / "out.parquet", batch_rows)
    together = pd.read_parquet(folder / "out.parquet").sort_values("id")
    for name in together.columns[catalogue.num_columns :]:
        assert pa.array(together[name]).to_pylist() == pa.array(alone[name]).to_pylist()
