import pickle

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

import pdfe
from pdfe.errors import InputError
from pdfe.storage.archive import to_bytes
from tests.catalogues import small_catalogue


@pytest.fixture(scope="module")
def analysis():
    return pdfe.Analysis(small_catalogue(1500), ["u", "g"])


def test_guesses_are_filled_in_and_names_are_found_in_any_case():
    catalogue = small_catalogue(300).rename(columns={"g": "gmag", "class": "Class"})
    guessed, named = pdfe.Analysis(catalogue), pdfe.Analysis(catalogue, ["G"], label="class", target="star")
    assert (guessed.filters, guessed.label, guessed.target) == (("u", "gmag", "r", "i"), "Class", "QSO")
    assert (named.filters, named.label, named.target) == (("gmag",), "Class", "STAR")
    assert pdfe.Analysis(catalogue, label=False).selection().y is None


def test_the_classifier_is_the_plain_fit_to_all_rows(analysis):
    catalogue = analysis.catalogue
    plain = pdfe.DensityClassifier(target="QSO").fit(catalogue[["u", "g"]], catalogue["class"])
    np.testing.assert_array_equal(analysis.classifier().ratio(catalogue), plain.ratio(catalogue))
    assert analysis.classifier().threshold_ == plain.threshold_


def test_a_subsets_row_in_the_ranking_is_its_own_evaluation_even_with_copies():
    catalogue = small_catalogue(900)
    catalogue = pd.concat([catalogue, catalogue[::5]])
    whole = pdfe.Analysis(catalogue, ["u", "g", "r"])
    assert whole.count_copies() == 180
    ranking = whole.ranking().set_index("filters")
    for filters in (["g"], ["u", "r"]):
        alone = whole.replace(filters=filters).evaluation()
        row = ranking.loc[", ".join(filters)]
        assert (row["auc"], row["precision"], row["test_rows"]) == (alone.auc, alone.at().precision, 270)


def test_another_rule_or_prior_fits_nothing_again_and_changes_nothing_in_the_first(analysis):
    first = analysis.classifier()
    by_hand = analysis.replace(rule=pdfe.AtThreshold(0.9), prior=0.02)
    assert by_hand.classifier().densities_ is first.densities_
    assert (by_hand.classifier().threshold_, by_hand.evaluation().at().threshold) == (0.9, 0.9)
    assert to_bytes(analysis.classifier()) == to_bytes(first)
    assert analysis.replace(colours=True).classifier().densities_ is not first.densities_


def test_a_purity_comes_with_the_densities_that_were_tested(analysis):
    pure = analysis.replace(rule=pdfe.ForPurity(0.9))
    assert pure.classifier().densities_ is analysis.evaluation().classifier.densities_
    assert pure.classifier().expected().low >= 0.9
    with pytest.raises(InputError, match="only for"):
        pure.replace(prior=0.0001).classifier()


def test_its_code_and_its_pickle_make_it_again(analysis):
    chosen = analysis.replace(
        colours=True, cuts={"r": (None, np.float64(21))}, roles={"i": "other"}, rule=pdfe.AtThreshold(0.7)
    )
    assert eval(chosen.code(), {"pdfe": pdfe, "catalogue": analysis.catalogue}) == chosen != analysis
    assert pickle.loads(pickle.dumps(chosen)).code() == chosen.code()


def test_a_fits_table_from_astropy_gives_the_same_model(analysis, tmp_path):
    Table.from_pandas(analysis.catalogue).write(tmp_path / "known.fits")
    table = Table.read(tmp_path / "known.fits")
    expected = pdfe.score_catalogue(analysis.classifier(), analysis.catalogue)["ratio"]
    plain = pdfe.DensityClassifier(target="QSO").fit(table["u", "g"], table["class"])
    for model in (pdfe.Analysis(table, ["u", "g"]).classifier(), plain):
        np.testing.assert_array_equal(pdfe.score_catalogue(model, table)["ratio"], expected)


def test_edr_does_without_columns_of_errors():
    catalogue = small_catalogue(400)[["class", "u", "g"]]
    catalogue.loc[::4, "u"] = np.nan
    scored = pdfe.score_catalogue(pdfe.Analysis(catalogue, estimator="edr").classifier(), catalogue)
    assert ((scored["predicted"] == "QSO") == (catalogue["class"] == "QSO")).mean() > 0.9


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"estimator": "kde"}, "one of 'adaptive'"),
        ({"prior": 2}, "between 0 and 1"),
        ({"filters": []}, "at least one filter"),
        ({"label": False}, "No column of classes"),
        ({"target": "comet"}, "no class 'comet'"),
        ({"filters": ["g", "redshift"], "estimator": "edr"}, "EDR needs errors"),
    ],
)
def test_a_choice_that_cannot_work_is_named(analysis, choices, cause):
    with pytest.raises(InputError, match=cause):
        analysis.replace(**choices).classifier()
