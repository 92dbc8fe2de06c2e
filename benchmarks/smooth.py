"""Any number of rows like a real catalogue's. Copies with a little scatter would be clumpy, and mislead."""

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture

import pdfe

BANDS = list("ugriz")
ERRORS = [f"err_{band}" for band in BANDS]
LABEL = "class"


class SmoothModel:
    """A Gaussian mixture of each class's `columns`, which is neither our own model nor a peer's."""

    def __init__(self, catalogue: pd.DataFrame, columns: list[str] = BANDS) -> None:
        objects = pdfe.select_rows(catalogue, pdfe.Variables(columns), LABEL).rows
        self.columns, self.shares = columns, objects[LABEL].value_counts(normalize=True)
        self.mixtures = {
            name: GaussianMixture(40, tol=0.01, random_state=0).fit(members[columns].head(10_000).to_numpy())
            for name, members in objects.groupby(LABEL, observed=True)
        }

    def draw(self, rows: int, seed: int = 0) -> pd.DataFrame:
        """Rows in random order, with ids and made-up errors."""
        rng = np.random.default_rng(seed)
        labels = rng.choice(self.shares.index.to_numpy(), rows, p=self.shares.to_numpy())
        values = np.empty((rows, len(self.columns)))
        for name, mixture in self.mixtures.items():
            members = rng.permutation(np.flatnonzero(labels == name))
            values[members] = mixture.set_params(random_state=seed).sample(len(members))[0]
        errors = rng.uniform(0.02, 0.1, (rows, len(BANDS)))
        table = pd.DataFrame(np.hstack([values, errors]).round(5), columns=self.columns + ERRORS)
        table.insert(0, "objid", 1237645879551066263 + seed * rows + np.arange(rows))
        return table.assign(**{LABEL: labels})
