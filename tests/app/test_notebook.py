from pathlib import Path

import nbformat
import panel as pn
import pytest
from astropy.table import Table
from nbclient import NotebookClient

import pdfe
import pdfe_app

EXAMPLE = Path(__file__).parents[2] / "docs/explore.ipynb"


def test_the_example_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = NotebookClient(nbformat.read(EXAMPLE, 4), timeout=300).execute(cwd=tmp_path)
    page, _, counts, model, parts = (cell.outputs for cell in notebook.cells if cell.cell_type == "code")
    assert "Plane 1" in page[-1].data["text/html"]
    assert counts[0].data["text/plain"].split()[1] == "QSO"
    assert "held-out AUC" in model[0].data["text/html"] and "(caution)" in parts[0].data["text/plain"]


@pytest.mark.parametrize("kind", [lambda frame: frame.set_axis(frame.index[::-1]), Table.from_pandas])
def test_the_page_hands_back_its_analysis_and_selection(kind):
    frame = pdfe.sample_catalogue().head(800)
    pn.panel(page := pdfe_app.explore(kind(frame)))
    page.store.columns = ["g", "r", "i"]
    page.select(frame.r < 19)
    assert page.analysis.filters == ("g", "r", "i")
    assert page.selection["id"].tolist() == frame["id"][frame.r < 19].tolist()
    assert page.analysis.rows_in(page.region).equals(page.selection)
    with pytest.raises(pdfe.InputError, match="each of the 800 rows"):
        page.select([True, False])


def test_a_fitted_model_shows_a_summary_in_which_names_stay_text():
    frame = pdfe.sample_catalogue().head(800)
    X, y = frame[["g", "r"]].rename(columns={"g": "<i>g"}), frame["class"].replace("STAR", "<script>")
    models = [
        pdfe.DensityClassifier(target="QSO").fit(X, y),
        pdfe.AdaptiveProduct().fit(X),
        pdfe.EDR().fit(X[:100]),
        pdfe.ConditionalDensity(rounds=1).fit(X, frame.redshift),
    ]
    for model in models:
        html = model._repr_mimebundle_()["text/html"]  # as IPython asks for it
        assert "&lt;i&gt;g, r" in html and "<i>" not in html and "<script>" not in html
