import numpy as np
from numpy.testing import assert_allclose

import pdfe
from benchmarks.driver import link


def test_a_clicked_object_narrows_and_travels_in_the_link_and_the_script(new_tab):
    cuts, filters = {"r": (None, 19.5)}, ["u", "g", "r"]
    evaluation = pdfe.Analysis(pdfe.sample_catalogue(), filters, cuts=cuts, predict="redshift").evaluation()
    app = new_tab(link(tab="Redshift", columns=filters, cuts=cuts))
    app.until(lambda: len(app.plotted("estimates", "rows").get("x", [])), seconds=60)
    app.settle()

    row = int(np.abs(evaluation.offsets).argmax())
    app.tap("estimates", evaluation.truth[row], evaluation.best[row])
    steps = evaluation.narrowing(row)
    assert_allclose(app.plotted("object-density", "density")["y"], steps["u, g, r"].densities[0], atol=1e-5)
    app.slider("Filters used").press("ArrowLeft")
    app.settle()

    app.press("Share")
    other = new_tab("?" + app.page.locator(".address").text_content().partition("?")[2])
    shown = other.until(lambda: other.plotted("object-density", "density"), seconds=60)
    assert_allclose(shown["y"], steps["u, g"].densities[0], atol=1e-5)
    other.press("Show Python")
    assert f"evaluation.narrowing({row}, 2)" in other.page.locator("dialog pre").text_content()
