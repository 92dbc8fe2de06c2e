import subprocess
import sys

import pytest
from bokeh.document import Document
from bokeh.models import ColumnDataSource, GlyphRenderer, Line, Plot
from panel.io.state import set_curdoc

from pdfe_app import bokeh_tuning

SERIALISE = """
import sys
from bokeh.document import Document
from bokeh.plotting import figure
from pdfe_app.bokeh_tuning import apply
if sys.argv[1] == "tuned":
    apply()
document = Document()
for colour in ("red", "blue"):
    plot = figure()
    plot.scatter([1, 2], [3, 4], color=colour)
    plot.tags.append(colour)
    plot.axis.major_label_overrides = {1: colour}
    document.add_root(plot)
print(document.to_json(), sorted(model.id for model in document.models))
"""


def test_a_tuned_bokeh_sends_what_a_plain_one_does():
    plain, tuned = (
        subprocess.run([sys.executable, "-c", SERIALISE, step], capture_output=True, check=True).stdout
        for step in ("plain", "tuned")
    )
    assert b"blue" in plain and tuned == plain


def test_a_failed_update_leaves_the_document_listing_its_models():
    bokeh_tuning.apply()
    (document := Document()).add_root(plot := Plot())
    first, second = (GlyphRenderer(data_source=ColumnDataSource(), glyph=Line()) for _ in range(2))
    with set_curdoc(document), pytest.raises(ZeroDivisionError), bokeh_tuning.one_update():
        plot.renderers = [first]
        raise ZeroDivisionError
    assert first.document is document
    plot.renderers = [second]
    assert (first.document, second.document) == (None, document)
