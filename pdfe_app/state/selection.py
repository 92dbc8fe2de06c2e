"""The one selection of a page: a set of the catalogue's rows, which every tab lights and may change."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import param
from numpy.typing import ArrayLike

from pdfe.core.validation import Ints
from pdfe.errors import InputError
from pdfe.plots.rows import Rows
from pdfe.regions.gestures import region_of
from pdfe.regions.kinds import OPERATORS, Between, Combined, Lasso, OfClass, Region, RowList, mask_of
from pdfe.regions.plain import MOST_STEPS, steps
from pdfe.regions.polygons import shortened
from pdfe.regions.quantities import Quantities

if TYPE_CHECKING:
    from pdfe_app.state.store import Store

_NO_ROWS: Ints = np.empty(0, np.int64)
_OPERATORS = {"add": "|", "subtract": "-"}


class Selected(param.Parameterized):
    """Watch `positions` to light rows. `lasso`, `pick` and `choose` change them, as the `mode` says."""

    positions: Ints = param.Array(_NO_ROWS, doc="In the catalogue, ascending.")  # type: ignore[assignment]
    region: Region | None = param.Parameter(None, doc="The gestures that give them.")  # type: ignore[assignment]
    named = param.Dict({}, doc="Regions that the user has put aside, by name.")
    highlighted = param.Integer(None, allow_None=True, doc="The position of the row on the object card.")
    tool: Any = param.Selector(objects={"Zoom": "zoom", "Lasso": "lasso", "Box": "box"})
    mode: Any = param.Selector(objects={"New": "new", "Add": "add", "Subtract": "subtract"})

    def __init__(self, store: "Store") -> None:
        super().__init__()
        self._store = store
        store.param.watch(self._on_catalogue, "catalogue")

    @property
    def rows(self) -> pd.DataFrame:
        """With all their columns, and the catalogue's index."""
        return self._store.catalogue.frame.iloc[self.positions]

    def lasso(self, rows: Rows, xs: ArrayLike, ys: ArrayLike) -> None:
        """Take those of a chart's `rows` that are in the polygon, whether they are drawn or not."""
        if not np.isfinite(corners := np.column_stack([xs, ys])).all():
            return
        corners, found = shortened(rows.x, rows.y, corners)
        positions, quantities = rows.positions[found], self._quantities
        if (plane := rows.plane) is None or not len(positions):
            self.pick(positions)
        elif positions.max() < len(quantities):
            lasso = Lasso(plane, corners)
            is_whole = quantities.has_given(plane, rows.x, rows.y)
            limits = self._limits(positions[0])
            self._combine(lasso if is_whole else region_of(positions, lasso, limits, quantities), positions)

    def pick(self, positions: ArrayLike, mode: str | None = None) -> None:
        """Take the rows at these positions of the catalogue, such as those of a strip or a table."""
        places, count = np.asarray(positions, np.int64), len(self._quantities)
        if places.max(initial=0) < count:  # or they are of a figure that still shows the last catalogue
            self._combine(RowList(places, count), places, mode)

    def choose(self, region: Region, mode: str | None = None) -> None:
        """Take the rows of a region."""
        self._combine(region, np.flatnonzero(region.contains(self._quantities)), mode)

    def invert(self) -> None:
        if self.region is not None:
            self._set(~self.region, np.flatnonzero(~mask_of(self.positions, len(self._quantities))))

    def clear(self) -> None:
        self._set(None, _NO_ROWS)

    def keep_as(self, name: str) -> str:
        """Put the selection aside under `name`, or under a new one if that is blank. Returns the name."""
        if self.region is None:
            raise InputError("Nothing is selected.")
        known = (each for each, region in self.named.items() if region == self.region)
        unused = (each for n in range(1, len(self.named) + 2) if (each := f"selection {n}") not in self.named)
        name = name.strip() or next(known, None) or next(unused)
        self.named = self.named | {name: self.region}
        return name

    def forget(self, name: str) -> None:
        self.named = {each: region for each, region in self.named.items() if each != name}

    def code(self) -> str:
        """Lines for a script that has an `analysis`, which leave the rows in `selected`."""
        lines = []
        if self.named:
            lines += [
                "named = {",
                *(f"    {name!r}: {region!r}," for name, region in self.named.items()),
                "}",
            ]
        if self.region is not None:
            lines.append(f"region = {self.region!r}")
            lines.append(f"selected = analysis.rows_in(region)  # {len(self.positions):,} of the rows")
        return "\n".join(["", *lines, ""]) if lines else ""

    @property
    def _quantities(self) -> Quantities:
        return self._store.catalogue.quantities

    def _limits(self, position: int) -> Iterator[Region]:
        """What a plot that has this row may be limited to."""
        analysis = self._store.setup.analysis
        if analysis.catalogue is not self._store.catalogue.frame:
            return
        if analysis.label is not None:
            yield OfClass(analysis.label, str(analysis.catalogue[analysis.label].iloc[position]))
        for name, (low, high) in [*analysis.cuts.items(), *analysis.within.items()]:
            yield Between(name, low, high)
        yield from filter(None, [analysis.inside, *analysis.classes.values()])

    def _combine(self, region: Region, positions: Ints, mode: str | None = None) -> None:
        count, operator = len(self._quantities), _OPERATORS.get(mode or self.mode)
        mask = mask_of(positions, count)
        if operator and self.region is not None:
            mask = OPERATORS[operator](mask_of(self.positions, count), mask)
            are_lists = isinstance(self.region, RowList) and isinstance(region, RowList)
            region = (
                RowList(np.flatnonzero(mask), count) if are_lists else Combined(self.region, operator, region)
            )
        elif operator == "-":
            return
        self._set(region, np.flatnonzero(mask))

    def _set(self, region: Region | None, positions: Ints) -> None:
        if region is not None and steps(region) > MOST_STEPS // 2:
            region = RowList(positions, len(self._quantities))
        if len(positions) or len(self.positions):
            self.param.update(region=region if len(positions) else None, positions=positions)

    def _on_catalogue(self, event: Any) -> None:
        if event.old is None or event.new.frame is not event.old.frame:
            self.param.update(region=None, positions=_NO_ROWS, named={}, highlighted=None)
        elif self.region is not None:  # corrected roles may move the rows, but the same ones stay selected
            lasso_holds = False
            with suppress(InputError):
                lasso_holds = np.array_equal(
                    np.flatnonzero(self.region.contains(self._quantities)), self.positions
                )
            if not lasso_holds:
                self.pick(self.positions, "new")
