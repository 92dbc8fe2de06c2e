"""What gaps cost: twelve bands, complete and with a fifth of the cells missing at random."""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

import pdfe
from benchmarks.harness import Run, benchmark, timed

BANDS = ["FUV", "NUV", "u", "g", "r", "i", "z", "J", "H", "Ks", "W1", "W2"]
MISSING = 0.2


def simulate(count: int, missing: float) -> tuple[pd.DataFrame, np.ndarray]:
    """Two classes, each on a curved surface of its own in colour space."""
    rng = np.random.default_rng(0)
    shapes, y = rng.normal(0, 0.5, (2, 3, len(BANDS))), rng.random(count) < 0.3
    values = rng.normal(0, 0.1, (count, len(BANDS))) + rng.normal(20, 1, (count, 1))
    for label, shape in enumerate(shapes):
        values[y == label] += np.tanh(rng.normal(size=((y == label).sum(), 3)) @ shape)
    values[rng.random(values.shape) < missing] = np.nan
    return pd.DataFrame(values, columns=BANDS, copy=False), y


def measure(count: int, missing: float) -> dict[str, float]:
    X, y = simulate(count, missing)
    pdfe.DensityClassifier().fit(X[:2000], y[:2000]).predict_proba(X[:10])  # load the kernels
    fitting, model = timed(lambda: pdfe.DensityClassifier().fit(X, y))
    scoring, _ = timed(lambda: model.predict_proba(X))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return {"fit, s": fitting, "score, s": scoring, "peak, GB": peak}


def main(run: Run) -> None:
    results = []
    for count in (10_000,) if run.quick else (10_000, 100_000, 1_000_000):
        # A process for each, so that each has its own peak of memory.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            complete, gapped = pool.map(measure, [count] * 2, [0, MISSING])
        results += [
            {"rows": count, "": name, "complete": complete[name], "with gaps": gapped[name]}
            | {"ratio": gapped[name] / complete[name]}
            for name in complete
        ]
    run.table(f"Twelve bands, with {MISSING:.0%} of the cells not observed", results)


if __name__ == "__main__":
    with benchmark("gap_speed", page="survey") as run:
        main(run)
