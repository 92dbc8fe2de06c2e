import numpy as np
import pandas as pd
from matplotlib.path import Path

import pdfe
from benchmarks.driver import link

_KEEP_SHAPE = """() => named("plane-1").document.on_change((event) => {
    const shape = event.msg_data?.geometry
    if (shape?.type === "poly") window.corners = Array.from(shape.x, (x, at) => [x, shape.y[at]])
})"""


def test_a_lasso_leads_to_its_rows_everywhere_but_in_another_tab(new_tab, tmp_path, monkeypatch):
    frame = pdfe.sample_catalogue().head(4000)[["ra", "dec", "u", "g", "r", "i", "class"]]
    frame = frame.assign(objid=1237645879551066263 + np.arange(4000))
    frame.to_csv(path := tmp_path / "mine.csv", index=False)
    app, other = new_tab(link(tab="Objects")), new_tab(link(tab="Objects"))
    app.upload(path)
    app.press("Lasso")
    app.page.evaluate(_KEEP_SHAPE)
    app.lasso("plane-1", [(-0.3, -0.3), (0.9, -0.2), (0.8, 0.7), (0.3, 0.3), (-0.3, 0.6)])
    app.page.mouse.up()
    app.settle()
    polygon = Path(app.page.evaluate("corners"))
    expected = frame[polygon.contains_points(np.column_stack([frame.u - frame.g, frame.g - frame.r]))]
    assert 200 < len(expected) < 1500

    colours = expected.r - expected.i
    in_view = colours[colours.between(*app.view_range("plane-2")[2:])]
    np.testing.assert_allclose(app.plotted("plane-2", "selection")["y"], in_view)
    assert len(app.plotted("sky", "selection")["x"]) == len(expected)
    assert [row[0] for row in app.rows("Objects")] == [str(each) for each in expected.objid[:7]]
    saved = app.download(app.card("Objects").get_by_role("button", name="CSV"), tmp_path)
    assert pd.read_csv(saved).objid.tolist() == expected.objid.tolist()
    for _ in range(9):
        app.page.keyboard.press("ArrowDown")
    app.settle()
    assert app.page.get_by_text(f"objid {expected.objid.iloc[8]}").is_visible()
    assert [row[0] for row in app.rows("Objects")] == [str(each) for each in expected.objid[7:14]]

    app.press("Show Python")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(app.page.locator("dialog pre").inner_text().partition("census = ")[0], names)
    assert names["selected"].objid.tolist() == expected.objid.tolist()
    app.press("Close")
    app.open("Grid & strips")
    assert len(app.plotted("grid", "selection")["x"]) == (expected["class"] == "QSO").sum()

    other.settle()
    assert not len(other.plotted("sky", "selection")["x"]) and len(other.rows("Objects")) == 7
    assert not other.page.get_by_role("button", name="Clear").is_visible()
