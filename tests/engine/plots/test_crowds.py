import numpy as np
import pandas as pd
import pytest

import pdfe
from pdfe import plots
from pdfe.inspection.census import Census


@pytest.fixture(scope="module")
def census():
    """A dense field across RA 0, and one object of its own class far to the east."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"ra": rng.normal(0, 0.5, 30_000) % 360, "dec": rng.normal(-30, 0.5, 30_000)})
    frame = frame.assign(g=rng.normal(20, size=30_000), **{"class": "STAR"})
    frame.loc[0, ["ra", "dec", "class"]] = 8, -30, "QSO"
    return Census.of(pdfe.Analysis(frame, ["g"]))


def test_a_lone_object_shows_in_the_image_and_east_is_to_the_left(census):
    chart = plots.sky.chart(census, pixels=(400, 200))
    image, (left, right) = chart.marks["image"], chart.x.range
    assert left > right and image.values.shape == (200, 400, 4)
    row, column = (
        int(np.interp(place[0], edges, [0, size]))
        for place, edges, size in [(chart.rows.y, image.y, 200), (chart.rows.x, image.x, 400)]
    )
    assert image.values[row, column, 3] > 100
    assert image.values[row, column, :3].tobytes().hex() == plots.Palette(["QSO"])["QSO"][1:]
    ticks = [text for _, text in sorted(chart.x.ticks.items(), reverse=True)]
    assert ticks.index("2°") < ticks.index("0°") < ticks.index("358°")


def test_a_zoom_draws_every_row_in_view_as_a_dot(census):
    chart = plots.sky.chart(census, view=((0.3, -0.1), (-0.2, 0.2)))
    x, y = chart.rows.x, chart.rows.y
    drawn = np.concatenate([mark.x for name, mark in chart.marks.items() if name.startswith("rows")])
    assert sorted(drawn) == sorted(x[(x >= -0.1) & (x <= 0.3) & (np.abs(y) <= 0.2)]) and len(drawn) > 1000
    assert not chart.marks["image"].values.any()
