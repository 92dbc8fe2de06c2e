"""What the Filters tab computes, and the scripts that do the same."""

from collections import OrderedDict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

import pdfe
from pdfe.classification.ranking import RankedSubset
from pdfe.density.orders import OrderStudy
from pdfe_app.script import density_code, prelude
from pdfe_app.state import ESTIMATORS, Setup

MOST_ROWS = 150_000
TITLES = {estimator: title for title, estimator in ESTIMATORS.items()}
_IMPORTS = ("from pdfe import plots",)


class Rankings(NamedTuple):
    filters: list[str]
    n_rows: int  # before any thinning
    by_estimator: dict[str, list[RankedSubset]]  # the sidebar's first


class Memory(OrderedDict[Hashable, list[RankedSubset]]):
    """The finished rows of the last few rankings, so that choosing a row or leaving the tab loses no work."""

    def __missing__(self, question: Hashable) -> list[RankedSubset]:
        if len(self) >= 8:
            self.popitem(last=False)
        return self.setdefault(question, [])


def rank(setup: Setup, filters: list[str], both: bool, memory: Memory) -> Iterator[Rankings]:
    """The rankings so far, each time that a subset is done."""
    setup.require_classes()
    usable = pdfe.select_rows(setup.selection().rows, pdfe.Variables(filters), setup.label)
    X = usable.X.sample(MOST_ROWS, random_state=0) if len(usable.X) > MOST_ROWS else usable.X
    y, rows_used = usable.y[X.index], hash(X.index.to_numpy().tobytes())
    question = (setup.catalogue, rows_used, tuple(filters), setup.label, setup.target, setup.colours)
    estimators = list(dict.fromkeys([setup.estimator, *(TITLES if both else [])]))
    densities = [replace(setup, estimator=estimator).density() for estimator in estimators]
    finished = [memory[question, repr(density)] for density in densities]
    streams = [
        pdfe.rank_filters(X, y, setup.target, density, setup.colours, finished=list(rows))
        for density, rows in zip(densities, finished, strict=True)
    ]
    for count, arrived in enumerate(zip(*streams, strict=True), 1):
        for rows, row in zip(finished, arrived, strict=True):
            rows[count - 1 : count] = [row]
        if count == min(map(len, finished)):  # not for each row that is only replayed
            yield Rankings(filters, len(usable.X), dict(zip(estimators, map(list, finished), strict=True)))


def ranking_script(setup: Setup, result: Rankings, overlaid: list[str]) -> str:
    thinning = f".sample({MOST_ROWS}, random_state=0)" * (result.n_rows > MOST_ROWS)
    densities = [f"{TITLES[e]!r}: {density_code(replace(setup, estimator=e))}" for e in result.by_estimator]
    return f"""{prelude(setup, *_IMPORTS)}\
usable = pdfe.select_rows(selection.rows, pdfe.Variables({result.filters!r}), label={setup.label!r})
X = usable.X{thinning}
y = usable.y[X.index]

rankings = {{}}
for name, density in {{{", ".join(densities)}}}.items():
    rankings[name] = list(pdfe.rank_filters(X, y, {setup.target!r}, density, colours={setup.colours}))
    print(name, pdfe.ranking_table(rankings[name]).to_string(index=False, float_format="%.4f"), sep="\\n")

rows = rankings[{TITLES[setup.estimator]!r}]
plots.save(plots.subset_rocs(rows, {overlaid!r}), "subset-rocs.pdf")
plots.save(plots.subset_sizes(rankings), "sizes.pdf")
plots.save(plots.filter_gains(rows), "gains.pdf")
"""


def study_orders(setup: Setup) -> OrderStudy:
    X, density = setup.selection().X, setup.density()
    return setup.once("orders", lambda: pdfe.compare_orders(X, density))


def default_name(setup: Setup) -> str:
    """What the estimator does when it is given no order."""
    return (
        "the sidebar's order" if setup.estimator == "paper" else "averaged over orders, as when classifying"
    )


def orders_script(setup: Setup) -> str:
    return f"""{prelude(setup, *_IMPORTS)}\
study = pdfe.compare_orders(selection.X, {density_code(setup)})
print(study.table().to_string(index=False, float_format="%.4f"))
print(f"Orders differ by {{study.between_orders:.3f}} and resamples by {{study.between_samples:.3f}}")
plots.save(plots.orders(study, {default_name(setup)!r}), "orders.pdf")
"""
