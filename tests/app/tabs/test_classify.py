import re

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import pdfe
from pdfe_app.state import Catalogue
from tests.catalogues import small_catalogue


@pytest.fixture
def view(explorer):
    explorer.store.tab = "Classify"
    return explorer.view("Classify")


def test_one_threshold_moves_every_plot_and_table(view):
    view.param.update(rule="manual", threshold=0.8)
    evaluation = view.result.evaluation
    (tn, fp), (fn, tp) = confusion_matrix(evaluation.truth, evaluation.ratio >= 0.8)
    assert view._confusion.chart.marks["counts"].text == [str(count) for count in (tp, fn, fp, tn)]
    point = view._roc.chart.marks["threshold"]
    assert (point.x, point.y) == ([fp / (fp + tn)], [tp / (tp + fn)])
    assert view._j.chart.marks["threshold"].x == view._ratios.chart.marks["threshold"].x == 0.8
    view.detail = "Misclassified"
    mistakes = view._misclassified.frame
    assert (
        len(mistakes) == fp + fn and ((mistakes["mistake"] == "missed") == (mistakes["class"] == "QSO")).all()
    )


def test_a_wanted_purity_is_reached_or_said_to_be_out_of_reach(view):
    view.param.update(rule="purity", purity=0.9, prior=0.02)
    assert "90% purity cannot be had" in view._verdict.text
    most = int(re.search(r"(\d+)% at most", view._verdict.text)[1])
    view.purity = (most + 1) / 100
    assert view._verdict.text
    view.purity = most / 100
    assert not view._verdict.text
    view.purity = 0.9
    view.store.columns = ["u", "g", "r"]
    view.prior = 0.1
    measures = view.result.evaluation.at(view.current_threshold)
    assert not view._verdict.text
    assert 0.1 * measures.recall / (0.1 * measures.recall + 0.9 * measures.fpr) >= 0.9


def test_errors_switch_the_densities_to_deconvolved_ones(view):
    view.errors = True
    assert all(isinstance(each, pdfe.EDR) for each in view.result.evaluation.classifier.densities_.values())


def test_the_saved_model_carries_the_threshold_and_prior_on_screen(view, tmp_path):
    view.param.update(rule="manual", threshold=0.8, prior=0.02)
    view._save_model(tmp_path / "model.pdfe")
    model = pdfe.load(tmp_path / "model.pdfe")
    assert (model.threshold_, model.prior) == (0.8, 0.02)
    assert np.array_equal(model.ratio(view.result.rows), view.result.evaluation.ratio)


def test_candidates_of_a_second_catalogue_meet_the_threshold_and_the_cuts(view):
    unlabelled = small_catalogue(600, seed=1)[["objid", "g", "r"]]
    view.store.cuts = {"r": (None, 20), "redshift": (None, 3)}
    view.param.update(rule="manual", threshold=0.7, detail="Candidates")
    renamed = unlabelled.rename(columns={"g": "gmag", "r": "rmag"})
    view._candidates._use(Catalogue.of(renamed, "other", "file", ""))
    wanted = (view.result.evaluation.classifier.ratio(unlabelled) >= 0.7) & (unlabelled["r"] <= 20)
    table = view._candidates.table
    assert sorted(table.frame["objid"]) == unlabelled["objid"][wanted].tolist()
    assert "no column for the cut on redshift" in table.caption


def test_a_saved_model_finds_the_candidates_on_screen_and_none_beyond_its_cuts(view):
    view.store.param.update(colours=True, cuts={"g-r": (0, None), "i": (None, 20)})
    view.detail = "Candidates"
    view._save_model("model.pdfe")
    pdfe.score_files(pdfe.load("model.pdfe"), "it's mine.csv", "found.csv", only_candidates=True)
    found = pdfe.read_catalogue("found.csv")
    assert len(found) and (found["g"] >= found["r"]).all() and (found["i"] <= 20).all()
    assert sorted(found["objid"]) == sorted(view._candidates.table.frame["objid"])


def test_without_classes_it_says_what_to_choose(view):
    view.store.param.update(label=None, target=None)
    assert "class column" in view.problem.text
