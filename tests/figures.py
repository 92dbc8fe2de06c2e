"""What the tests of the tabs share: their cards and widgets, and a check of their scripts."""

from contextlib import redirect_stdout
from io import StringIO
from unittest.mock import patch

import numpy as np
import panel as pn

from pdfe import plots
from pdfe.plots.elements import to_holoviews
from pdfe_app.components import ChartCard


def open_tab(explorer, tab, **choices):
    explorer.store.choose(**choices)
    explorer.store.tab = tab
    return explorer.view(tab)


def cards(view):
    """The cards of figures that are on screen, by key."""
    hidden = {card for part in view.panel.select() if not part.visible for card in part.select(ChartCard)}
    return {card.key: card for card in view.panel.select(ChartCard) if card not in hidden}


def marks(view, key):
    return cards(view)[key].chart.marks


def widget(view, label):
    return next(each for each in view.panel.select(pn.widgets.Widget) if each.label == label)


def press(view, label):
    widget(view, label).clicks += 1


def zoom(card):
    """Into the middle of a Bokeh figure, as a dragged box would."""
    for scale in (card.body.object.x_range, card.body.object.y_range):
        start, end = np.interp([0.3, 0.7], [0, 1], [scale.start, scale.end])
        scale.update(start=start, end=end)


def same_as_script(view):
    """Run a tab's script, and check that it saves each figure as the card would."""
    saved, exported, names = {}, {}, {}
    with patch.object(plots, "save", lambda figure, path, **options: saved.update({path: (figure, options)})):
        with redirect_stdout(StringIO()) as printed:
            exec(view.script(), names)
        from_script = dict(saved)
        for key, card in cards(view).items():
            card.export(f"{key}.pdf")
            if card.chart is not None:
                exported[f"{key}.pdf"] = saved[f"{key}.pdf"]
    assert from_script.keys() == exported.keys()
    for path, (chart, options) in exported.items():
        assert from_script[path][1] == options
        np.testing.assert_equal(_contents(from_script[path][0]), _contents(to_holoviews(chart)), path)
    return printed.getvalue(), names


def _contents(overlay):
    frame = overlay.opts.get("plot", backend="bokeh").kwargs | {"hooks": None}
    return frame, [
        (
            element.label,
            {
                name: value
                for name, value in element.opts.get("style", backend="bokeh").kwargs.items()
                if np.isscalar(value)
            },
            [np.asarray(element.dimension_values(name)) for name in element.dimensions()],
        )
        for element in overlay
    ]
