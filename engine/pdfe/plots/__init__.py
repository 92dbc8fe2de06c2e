"""A function for each figure of the page. Each returns a HoloViews object; `save` writes it for print.

`plots.roc(evaluation)` shows in a notebook. `plots.roc.chart(evaluation)` is the same figure as plain data,
which is what the page draws.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
