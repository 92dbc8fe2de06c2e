"""The paper's study of all 24 variable orders on its four-mode mixture."""

import numpy as np
from matplotlib.figure import Figure

import pdfe
from benchmarks.harness import Run, benchmark
from pdfe.density.orders import score_orders
from pdfe.distributions import make

CORRELATIONS = (0.0, 0.6)


def main(run: Run) -> None:
    sizes, trials = ((100, 1000), 4) if run.quick else ((100, 1000, 10_000), 10)
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    panels = figure.subplots(len(CORRELATIONS), len(sizes), sharex=True)
    rows = []
    for k, row_of_panels in zip(CORRELATIONS, panels, strict=True):
        truth = make("gmm5", k=k)
        held_out = truth.sample(10_000, random_state=trials)
        best_possible = truth.logpdf(held_out).mean()
        for n, axes in zip(sizes, row_of_panels, strict=True):
            samples = [truth.sample(n, random_state=seed) for seed in range(trials)]
            for density in (pdfe.ProductArray(), pdfe.AdaptiveProduct()):
                study, name = score_orders(samples, held_out, density), type(density).__name__
                divergence = best_possible - study.scores.mean(axis=1)
                rows.append(
                    {
                        "k": k,
                        "n": n,
                        "estimator": name,
                        "best order": divergence.min(),
                        "worst order": divergence.max(),
                        "no order given": best_possible - study.default.mean(),
                        "scatter between orders": study.between_orders,
                        "scatter between samples": study.between_samples,
                    }
                )
                scatter = study.scores.std(axis=1)
                axes.errorbar(np.arange(1, 25), divergence, scatter, fmt="o", markersize=3, label=name)
            axes.set(title=f"n = {n:,}, k = {k}", ylim=(0, None))
    figure.supxlabel("order, from (1, 2, 3, 4) to (4, 3, 2, 1)")
    figure.supylabel("KL divergence, nats")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    run.table(f"Held-out KL divergence in nats, over {trials} samples", rows)
    run.figure("orders", figure, "KL divergence of each order; the bars are the scatter between samples")


if __name__ == "__main__":
    with benchmark("orders", page="orders") as run:
        main(run)
