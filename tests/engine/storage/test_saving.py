import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.neighbors import KernelDensity

import pdfe
from pdfe.errors import InputError
from pdfe.storage import archive as saving
from tests.engine.saved_models.make import MODELS, fitted, scores

VERSION_1 = Path(__file__).parents[1] / "saved_models"


@pytest.fixture(scope="module")
def rows():
    return pdfe.sample_catalogue().head(600)


@pytest.fixture
def saved(tmp_path, rows):
    pdfe.save(pdfe.MaxEntDensity().fit(rows["g"]), path := tmp_path / "model.pdfe")
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(description := json.loads(members["model.json"]))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(description)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_scores_bit_for_bit_the_same(tmp_path, rows, name):
    model = fitted(name, rows)
    pdfe.save(model, tmp_path / "model")
    loaded = pdfe.load(tmp_path / "model")
    assert type(loaded) is type(model)
    assert repr(loaded) == repr(model)
    assert scores(loaded, rows).tobytes() == scores(model, rows).tobytes()
    assert saving.to_bytes(loaded) == saving.to_bytes(model)


@pytest.mark.parametrize("name", MODELS)
def test_version_1_files_still_give_their_scores(name):
    expected = pd.read_csv(VERSION_1 / "scores.csv")
    actual = scores(pdfe.load(VERSION_1 / f"{name}.pdfe"), expected)
    np.testing.assert_allclose(actual, expected[name], rtol=1e-5, atol=1e-5)


def test_the_file_carries_columns_colours_threshold_and_prior(tmp_path, rows):
    variables = pdfe.Variables(["g", "r"], colours=True)
    model = pdfe.DensityClassifier(prior=np.float64(0.02), variables=variables).fit(
        rows, rows["class"] == "QSO"
    )
    model.threshold_ = 0.875
    pdfe.save(model, tmp_path / "model")
    loaded = clone(kept := pdfe.load(tmp_path / "model"))
    assert (loaded.variables, loaded.prior, kept.threshold_, kept.target_) == (variables, 0.02, 0.875, True)
    np.testing.assert_array_equal(kept.predict(rows), model.predict(rows))


def test_any_damage_is_refused_or_harmless(saved):
    content, refused = saved.read_bytes(), 0
    for position in range(0, len(content), len(content) // 60):
        flipped = content[:position] + bytes([content[position] ^ 0xFF]) + content[position + 1 :]
        for damaged in (content[:position], flipped):
            saved.write_bytes(damaged)
            try:
                assert saving.to_bytes(pdfe.load(saved)) == content
            except InputError as error:
                assert "damaged" in str(error)
                refused += 1
    assert refused > 100


def test_a_newer_file_asks_for_an_upgrade(saved):
    rewrite(saved, lambda description: description.update(version=2))
    with pytest.raises(InputError, match="newer PDFe Explorer"):
        pdfe.load(saved)


@pytest.mark.parametrize("name", ["Path", "subprocess.Popen", "SubsetFits", "BaseEstimator"])
def test_a_file_can_build_only_our_own_model_classes(saved, name):
    rewrite(saved, lambda description: description["model"].update({"class": name}))
    with pytest.raises(InputError, match="not a saved model"):
        pdfe.load(saved)


def test_the_file_names_no_module(saved):
    assert b"pdfe." not in saved.read_bytes()


def test_what_cannot_be_saved_leaves_the_old_file(saved, rows):
    before = saved.read_bytes()
    for model, cause in [
        (pdfe.EDR(), "not fitted"),
        (KernelDensity().fit([[1.0]]), "not part of"),
        (rows, "Only"),
    ]:
        with pytest.raises(InputError, match=cause):
            pdfe.save(model, saved)
    assert [file.read_bytes() for file in saved.parent.iterdir()] == [before]
