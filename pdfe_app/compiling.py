"""Compile the kernels that grow strips, in a process of its own.

On the first run the server compiles the others meanwhile, and then finds these in numba's cache.
"""

import numpy as np

from pdfe.density.tilted_strips import fit_conditional
from pdfe.density.training import prepare

if __name__ == "__main__":
    rows = np.random.default_rng(0).normal(size=(100, 2))
    fit_conditional(prepare(rows), variable=1, given=(0,), trees=1).pdf(rows)
