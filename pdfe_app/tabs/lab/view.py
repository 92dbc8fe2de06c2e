"""Lab: the estimators and KDE on the paper's distributions, where the truth is known."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import param

from pdfe import distributions, plots
from pdfe.plots.trials import TITLES, where
from pdfe.trials import TIMED_POINTS, Trial, run_trial, sweep
from pdfe.work import checkpoint
from pdfe_app.components import Figure, Table, board, controls, figures_code, stack, toolbar
from pdfe_app.state import Setup
from pdfe_app.tabs.base import View

_SIZES = [100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000]
_CORRELATIONS = [0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9]
_DIMENSIONS = [2, 3, 4, 5, 6]
_TREND_REACH = 100_000  # rows; a larger n takes the trend further


class OneSample(NamedTuple):
    call: dict[str, Any]  # the arguments of `run_trial`
    trial: Trial


class Trends(NamedTuple):
    call: dict[str, Any]  # the arguments of `sweep`
    scores: pd.DataFrame


class LabView(View):
    page: Any = param.Selector(objects={"One sample": "sample", "Trends": "trends"})
    distribution: Any = param.Selector(
        default="gmm3", objects={title: name for name, title in distributions.TITLES.items()}
    )
    d: Any = param.Selector(objects=_DIMENSIONS)
    n: Any = param.Selector(default=10_000, objects={f"{size:,}": size for size in _SIZES})
    k: Any = param.Selector(default=0.6, objects={f"{k:g}": k for k in _CORRELATIONS})
    seed = param.Integer(0, bounds=(0, 2**31))
    samples: Any = param.Selector(objects=[1, 3, 10], doc="How many each point of a trend averages.")
    estimator: Any = param.Selector(objects={TITLES[name]: name for name in ("adaptive", "paper")})

    recompute = ("page", "distribution", "d", "n", "k", "seed", "samples")
    follows = ()
    activity = "Running trials"

    def layout(self) -> Any:
        def figure(key: str, title: str, caption: str = "") -> Figure:
            return Figure(self.store, title, caption, key=f"lab-{key}", simulated=True)

        self._d = controls.select(self.param.d, "Variables", width=90)
        self._estimator = controls.segments(self.param.estimator)
        self._samples = controls.select(self.param.samples, "Samples a point", width=120)
        self._truth = figure("truth", "Truth")
        self._estimate = figure(
            "estimate", "Estimate", "A good estimate fills the truth's contours and no more."
        )
        self._kde = figure("kde", "KDE")
        self._error = figure(
            "error", "Error", "Orange is too high and blue too low; both maps share a scale."
        )
        self._kde_error = figure(
            "kde-error", "KDE − truth", "Blue peaks with orange flanks mean too much smoothing."
        )
        specs = {"log MSE": ".2f", "KL": ".3f", "seconds": ".3f"}
        self._scores = Table(
            self.store, "Scores", _SCORES_CAPTION, key="lab-scores", specs=specs, simulated=True
        )
        self._trends = {
            (measure, varied): figure(
                f"{measure}-{varied}", f"{title} against {varied}", _CAPTIONS[measure, varied]
            )
            for measure, title in (("mse", "Error"), ("seconds", "Time"))
            for varied in "nkd"
        }
        self._maps = self._truth, self._estimate, self._kde, self._error, self._kde_error
        self._pages = {
            "sample": board(*self._maps[:3], self._scores, *self._maps[3:], columns="1fr 1fr 1fr"),
            "trends": board(*self._trends.values(), columns="1fr 1fr 1fr"),
        }
        self._show_page(self.page)
        return stack(
            toolbar(
                controls.segments(self.param.page),
                controls.select(self.param.distribution, "Distribution", width=215),
                self._d,
                controls.select(self.param.n, "Rows", width=110),
                controls.select(self.param.k, "Correlation", width=95),
                controls.button("Draw again", lambda: setattr(self, "seed", self.seed + 1)),
                self._estimator,
                self._samples,
            ),
            *self._pages.values(),
        )

    def compute(self, setup: Setup) -> OneSample | Iterator[Trends]:
        allowed = _dimensions(self.distribution)
        d = self.d if self.d in allowed else allowed[0]
        call = {"name": self.distribution, "d": d, "n": self.n, "k": self.k}
        if self.page == "trends":
            sizes = [size for size in _SIZES if size <= max(self.n, _TREND_REACH)]
            vary = {"n": sizes, "k": _CORRELATIONS} | ({"d": allowed} if len(allowed) > 1 else {})
            return _growing(call | {"vary": vary, "seeds": list(range(self.seed, self.seed + self.samples))})
        call["seed"] = self.seed
        trial = run_trial(**call)
        _ = trial.sections  # here, so that drawing need not wait
        return OneSample(call, trial)

    def draw(self) -> None:
        result = self.result
        controls.display(self._d, _dimensions(result.call["name"]), result.call["d"])
        if isinstance(result, OneSample):
            self._draw_sample(result)
        else:
            self._draw_trends(result)

    def script(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.result.call.items())
        if isinstance(self.result, OneSample):
            return _SAMPLE_SCRIPT.format(arguments) + figures_code(self._maps, trial=self.result.trial)
        return _TRENDS_SCRIPT.format(arguments) + figures_code(
            self._trends.values(), scores=self.result.scores
        )

    def _show_page(self, page: str) -> None:
        for name, cards in self._pages.items():
            cards.visible = name == page
        self._estimator.visible, self._samples.visible = page == "sample", page == "trends"

    def _draw_sample(self, result: OneSample) -> None:
        self._show_page("sample")
        trial, title, scores = result.trial, TITLES[self.estimator], result.trial.scores
        source = f"The density that {len(trial.X):,} rows were drawn from."
        self._truth.show(
            plots.trial_density.chart(trial, "truth"),
            f"The cross-section{where(trial)}." if where(trial) else source,
        )
        self._estimate.show(plots.trial_density.chart(trial, self.estimator), title=title)
        peak = trial.sections["kde"].values.max() / trial.sections["truth"].values.max()
        self._kde.show(
            plots.trial_density.chart(trial, "kde"), _KDE if peak > 0.1 else _BLANK_KDE.format(peak)
        )
        self._error.show(plots.trial_error.chart(trial, self.estimator), title=f"{title} − truth")
        self._kde_error.show(plots.trial_error.chart(trial, "kde"))
        shown = {
            "estimator": scores["estimator"].map(TITLES),
            "log MSE": np.log10(scores["mse"]),
            "KL": scores["kl"],
            "seconds": scores["fit_seconds"] + scores["score_seconds"],
        }
        self._scores.show(
            pd.DataFrame(shown), marked=np.flatnonzero(scores["estimator"] == self.estimator), export=scores
        )

    def _draw_trends(self, result: Trends) -> None:
        self._show_page("trends")
        for (measure, varied), figure in self._trends.items():
            if varied not in result.call["vary"]:
                figure.show(f"This distribution has only d = {result.call['d']}.")
            elif varied not in result.scores["varied"].array:
                figure.show("Not measured yet.")
            else:
                figure.show(plots.trial_trend.chart(result.scores, varied, measure))


def _dimensions(name: str) -> list[int]:
    return [d for d in _DIMENSIONS if d in distributions.dimensions(name)]


def _growing(call: dict[str, Any]) -> Iterator[Trends]:
    total = len(call["seeds"]) * sum(map(len, call["vary"].values()))
    finished = []
    for scores in sweep(**call):
        finished.append(scores)
        checkpoint(len(finished) / total)
        yield Trends(call, pd.concat(finished, ignore_index=True))


_SCORES_CAPTION = (
    "Lower is better. MSE is the paper's, on the grid of deciles; it means little unless well below "
    "zero's. KL is the divergence on new draws, in nats. Seconds are for fitting and scoring "
    f"{TIMED_POINTS:,} points."
)
_CAPTIONS = {
    ("mse", "n"): "The dashed line is the error of guessing zero everywhere.",
    ("mse", "k"): "A thin, tilted cloud is hard for straight strips and round kernels.",
    ("mse", "d"): "Densities shrink as d grows: read the gap to the dashes.",
    ("seconds", "n"): f"To fit, and then to score {TIMED_POINTS:,} new points.",
    ("seconds", "k"): "Times are taken now, on the server: other work shows in them.",
    ("seconds", "d"): "Each further variable adds one conditional to the product.",
}
_KDE = "Gaussian kernels with Silverman's widths, as in the paper."
_BLANK_KDE = (
    "Nearly blank: its peak is {:.1%} of the truth's. Silverman's widths follow the standard deviation, "
    "which far outliers inflate."
)
_SAMPLE_SCRIPT = """\
import pdfe
from pdfe import plots

trial = pdfe.trials.run_trial({})
print(trial.scores.to_string(index=False))

"""
_TRENDS_SCRIPT = """\
import pandas as pd

import pdfe
from pdfe import plots

trials = pdfe.trials.sweep({})
scores = pd.concat(trials, ignore_index=True)
print(scores.to_string(index=False))

"""
