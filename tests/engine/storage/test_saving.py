from copy import copy

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.neighbors import KernelDensity

import pdfe
from pdfe.errors import InputError
from pdfe.storage.archive import to_bytes
from tests.engine.saved_models.make import MODELS, scores


def reloaded(model, folder):
    pdfe.save(model, folder / "model")
    return pdfe.load(folder / "model")


def public_attributes(model):
    return {name for name in vars(model) if not name.startswith("_")}


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_is_whole_and_scores_bit_for_bit_the_same(tmp_path, rows, model_named, name):
    model = model_named(name)
    loaded = reloaded(model, tmp_path)
    assert type(loaded) is type(model)
    assert repr(loaded) == repr(model)
    assert scores(loaded, rows).tobytes() == scores(model, rows).tobytes()
    assert public_attributes(loaded) == public_attributes(model)
    assert to_bytes(loaded) == to_bytes(model)


def test_the_file_carries_columns_colours_threshold_and_prior(tmp_path, rows):
    variables = pdfe.Variables(["g", "r"], colours=True)
    model = pdfe.DensityClassifier(prior=np.float64(0.02), variables=variables).fit(
        rows, rows["class"] == "QSO"
    )
    model.threshold_ = 0.875
    loaded = clone(kept := reloaded(model, tmp_path))
    assert (loaded.variables, loaded.prior, kept.threshold_, kept.target_) == (variables, 0.02, 0.875, True)
    np.testing.assert_array_equal(kept.predict(rows), model.predict(rows))


@pytest.mark.parametrize("estimator", [pdfe.AdaptiveProduct(), pdfe.ProductArray(strips=7)], ids=repr)
@pytest.mark.parametrize("kind", ["tied", "heavy", "tiny", "huge"])
def test_awkward_fits_pass_the_checks(tmp_path, estimator, kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 3)).cumsum(axis=1)
    X = {"tied": X.round(), "heavy": X / rng.normal(size=X.shape), "tiny": X * 1e-30, "huge": X * 1e30}[kind]
    model = clone(estimator).fit(X)
    assert reloaded(model, tmp_path).logpdf(X).tobytes() == model.logpdf(X).tobytes()


def test_the_file_names_no_module_or_class(model_named):
    content = to_bytes(model_named("classifier"))
    assert not any(name in content for name in (b"pdfe.", b"AdaptiveProduct", b"Partition"))


def test_what_cannot_be_saved_leaves_the_old_file(tmp_path, rows, model_named):
    pdfe.save(model_named("maxent"), path := tmp_path / "model")
    before = path.read_bytes()
    for model, cause in [
        (pdfe.EDR(), "not fitted"),
        (KernelDensity().fit([[1.0]]), "KernelDensity is not part of"),
        (rows, "Only"),
        (copy(model_named("classifier")).set_params(prior=2), "prior, 2 is not between"),
    ]:
        with pytest.raises(InputError, match=cause):
            pdfe.save(model, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]
