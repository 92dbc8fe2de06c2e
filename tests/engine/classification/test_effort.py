import numpy as np

from pdfe import AdaptiveProduct, DensityClassifier


def test_only_a_large_class_averages_over_fewer_orders_and_only_by_default():
    y = np.arange(6500) >= 6000
    X = np.random.default_rng(0).normal(size=(6500, 5)) + y[:, None]

    def orders(density):
        fitted = DensityClassifier(density).fit(X, y).densities_
        return len(fitted[False].chains_), len(fitted[True].chains_)

    assert orders(None) == (3, 8)
    assert orders(AdaptiveProduct(max_orders=4)) == (4, 4)
