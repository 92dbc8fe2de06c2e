"""The samples of the paper's two figures."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from pdfe.deconvolution.noisy import NoisyTable, add_noise


def three_peaks(n: int = 400, random_state: int = 0) -> NoisyTable:
    """Figure 1: one variable, with errors from 0 to 3. The paper doesn't state its density; this is ours."""
    shares, peaks = np.array([0.3, 0.4, 0.3]), stats.norm([-2, 1, 5], [0.5, 0.7, 1])
    rng = np.random.default_rng([random_state, 1])
    x = peaks.rvs((n, 3), rng)[np.arange(n), rng.choice(3, n, p=shares)]
    noisy = add_noise(pd.DataFrame({"x": x}), 0, 3, random_state)
    return replace(noisy, curve=lambda at: peaks.pdf(np.reshape(at, (-1, 1))) @ shares)


def sine(n: int = 200, random_state: int = 0) -> NoisyTable:
    """Figure 2: y = sin x at evenly spaced, exact x, with errors from 0 to 1 on y."""
    x = np.linspace(0, 2 * np.pi, n)
    return replace(add_noise(pd.DataFrame({"x": x, "y": np.sin(x)}), 0, [0, 1], random_state), curve=np.sin)
