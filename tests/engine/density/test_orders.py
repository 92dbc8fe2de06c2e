import numpy as np
import pandas as pd
import pytest

import pdfe
from pdfe.density.orders import score_orders
from pdfe.distributions import make
from pdfe.errors import InputError


@pytest.mark.parametrize("kind", [pdfe.ProductArray, pdfe.AdaptiveProduct])
def test_scores_are_those_of_plain_fits(kind):
    truth = make("gmm3", 3, 0.6)
    samples, held_out = [truth.sample(400, seed) for seed in (1, 2)], truth.sample(300, 3)
    study = score_orders(samples, held_out, kind())
    assert study.scores.shape == (6, 2)
    assert study.scores.loc["2, 0, 1", 1] == kind([2, 0, 1]).fit(samples[1]).score(held_out)
    assert study.default[0] == kind().fit(samples[0]).score(held_out)


def test_an_order_that_matters_stands_out_from_the_resamples():
    x, noise = np.random.default_rng(0).normal(size=(2, 4000))
    study = pdfe.compare_orders(pd.DataFrame({"wave": np.sin(4 * x) + 0.03 * noise, "x": x}), resamples=3)
    assert study.table()["order"].tolist() == ["x, wave", "wave, x"]
    assert study.between_orders > 2 * study.between_samples


def test_many_variables_get_some_distinct_orders_with_the_given_one():
    X = make("gmm1", 7).sample(5000)
    study = pdfe.compare_orders(X, pdfe.ProductArray(), resamples=2, max_orders=4, max_rows=600)
    assert len(set(study.scores.index)) == 4
    assert study.scores.index[0] == "0, 1, 2, 3, 4, 5, 6"


def test_one_variable_has_no_orders_to_compare():
    with pytest.raises(InputError, match="two variables"):
        pdfe.compare_orders(np.arange(100.0))
