import re

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import pdfe
from tests.catalogues import small_catalogue
from tests.figures import same_as_script


@pytest.fixture
def view(explore):
    return explore(tab="Classify").view("Classify")


@pytest.fixture
def saved_model(view, downloaded):
    return lambda: pdfe.load(downloaded(view.store, view.save_model))


def test_one_threshold_moves_every_plot_and_table(view):
    view.param.update(rule="manual", threshold=0.8)
    evaluation = view.analysis.evaluation()
    (tn, fp), (fn, tp) = confusion_matrix(evaluation.truth, evaluation.ratio >= 0.8)
    assert view.completeness.confusion.chart.marks["counts"].text == [
        str(count) for count in (tp, fn, fp, tn)
    ]
    point = view.roc.chart.marks["threshold"]
    assert (point.x, point.y) == ([fp / (fp + tn)], [tp / (tp + fn)])
    assert view.j.chart.marks["threshold"].x == view.ratios.chart.marks["threshold"].x == 0.8
    assert view.store.analysis.rule == pdfe.AtThreshold(0.8)
    view.detail = "Misclassified"
    mistakes = view.misclassified.frame
    assert len(mistakes) == fp + fn
    assert ((mistakes["mistake"] == "missed") == (mistakes["class"] == "QSO")).all()


def test_by_hand_starts_where_the_threshold_is(view):
    best = view.slider.value
    view.rule = "manual"
    assert view.slider.value == best != 0.5


def test_a_prior_or_purity_above_one_is_read_as_per_cent(view):
    view.prior_box.value, view.purity_box.value = "2", "80"
    assert (view.analysis.prior, view.purity) == (0.02, 0.8)
    view.prior_box.value = "1"
    assert view.prior_box.number == view.analysis.prior == 0.02


def test_a_wanted_purity_is_reached_or_said_to_be_out_of_reach(view):
    view.param.update(rule="purity", purity=0.9, prior=0.02)
    most = int(re.search(r"only for (\d+)%", view.verdict.text)[1])
    view.purity = (most + 1) / 100
    assert view.verdict.text and view.analysis.rule == pdfe.BestJ()
    view.purity = most / 100
    assert not view.verdict.text
    view.store.columns = ["u", "g", "r"]
    view.param.update(purity=0.8, prior=0.2)
    measures = view.analysis.evaluation().at(view.slider.value)
    assert not view.verdict.text
    assert 0.2 * measures.recall / (0.2 * measures.recall + 0.8 * measures.fpr) >= 0.8


def test_the_saved_model_is_fitted_to_all_rows_and_carries_the_threshold_and_prior(view, saved_model):
    view.param.update(rule="manual", threshold=0.8, prior=0.02)
    model, frame = saved_model(), small_catalogue()
    assert (model.threshold_, model.prior) == (0.8, 0.02)
    whole = pdfe.DensityClassifier(target="QSO").fit(frame[["g", "r"]], frame["class"])
    assert np.allclose(model.ratio(frame), whole.ratio(frame))


def test_candidates_of_a_second_catalogue_meet_the_threshold_and_the_cuts(view, read, saved_model):
    unlabelled = small_catalogue(600, seed=1)[["objid", "g", "r"]]
    view.store.cuts = {"r": (None, 20), "redshift": (None, 3)}
    view.param.update(rule="manual", threshold=0.7, detail="Candidates")
    view.scored.use(read(unlabelled.rename(columns={"g": "gmag", "r": "rmag"}), "other.csv"))
    wanted = (saved_model().ratio(unlabelled) >= 0.7) & (unlabelled["r"] <= 20)
    table = view.scoring.table
    assert sorted(table.frame["objid"]) == unlabelled["objid"][wanted].tolist()
    assert re.search("not applied.*redshift", table.caption)


def test_the_candidates_state_their_purity_and_count_the_rows_beyond_the_training(view, read):
    objects = small_catalogue(300, seed=1)[["objid", "g", "r"]]
    objects["r"] = 19.5 + np.repeat([0, 3.5, 12], [270, 20, 10])
    objects["g"] = objects["r"] + 0.7
    view.detail = "Candidates"
    view.scored.use(read(objects, "deep.csv"))
    caption = view.scoring.table.caption
    assert "No score for 10 rows" in caption and "extrapolated: 20 rows" in caption
    assert str(view.analysis.classifier().expected()) in caption


def test_columns_of_a_second_catalogue_can_be_matched_by_hand(view, read):
    objects = small_catalogue(300, seed=1)[["objid", "g", "r"]]
    view.detail = "Candidates"
    view.scored.use(read(objects, "named.csv"))
    wanted = view.scoring.table.frame["objid"].tolist()
    view.scored.use(read(objects.rename(columns={"g": "one", "r": "two"}), "unnamed.csv"))
    assert "menus above" in view.scoring.table.message and "--" not in view.scoring.table.message
    view.scored.menus["g"].value, view.scored.menus["r"].value = "one", "two"
    assert view.scoring.table.frame["objid"].tolist() == wanted
    exec(view.script(), names := {})
    assert names["candidates"]["objid"].tolist() == wanted


def test_a_saved_model_finds_the_candidates_on_screen_and_none_beyond_its_cuts(view, saved_model):
    view.store.param.update(colours=True, cuts={"g-r": (0, None), "i": (None, 20)})
    view.detail = "Candidates"
    pdfe.score_files(saved_model(), "it's mine.csv", "found.csv", only_candidates=True)
    found = pdfe.read_catalogue("found.csv")
    assert len(found) and (found["g"] >= found["r"]).all() and (found["i"] <= 20).all()
    assert sorted(found["objid"]) == sorted(view.scoring.table.frame["objid"])


def test_another_catalogue_gets_fresh_settings(view, read):
    view.param.update(rule="manual", threshold=0.9, prior=0.02, detail="Misclassified")
    view.store.load(read(small_catalogue(900, seed=1), "next.csv"))
    assert (view.rule, view.prior, view.detail) == ("best", None, "Misclassified")
    assert view.store.analysis == view.analysis == view.store.setup.analysis


def test_without_classes_it_says_so(view):
    view.store.param.update(label=None, target=None)
    assert "column of classes" in view.problem.text


def test_the_prior_is_estimated_from_the_catalogue_to_be_scored(view, read, saved_model):
    field = small_catalogue(9000, seed=1)
    field = field[(field["class"] != "QSO") | (field.index % 6 == 0)]
    is_quasar = field["class"] == "QSO"
    view.store.columns = ["u", "g", "r"]
    view.detail = "Reliability"
    view.scored.use(read(field.drop(columns="class"), "field.csv"))
    view.estimated = True
    assert float(view.prior_box.placeholder) == pytest.approx(is_quasar.mean(), abs=0.015)
    probabilities = pdfe.score_catalogue(saved_model(), field)["probability"]
    assert probabilities.sum() == pytest.approx(is_quasar.sum(), rel=0.15)
    assert same_as_script(view)[1]["model"].prior == view.analysis.prior


def test_a_deeper_catalogue_shows_in_its_magnitudes_and_its_typicality(view, read):
    view.detail = "Reliability"
    assert max(view.scoring.typicalities.chart.marks["catalogue"].ys[0]) < 0.08
    deeper = small_catalogue(seed=1)[["g", "r"]] + 2
    view.scored.use(read(deeper, "deep.csv"))
    assert view.scoring.typicalities.chart.marks["catalogue"].ys[0][1] > 0.3
    outline = view.scoring.depths.chart.marks["catalogue"]
    assert np.average(outline.x, weights=outline.y) == pytest.approx(deeper["r"].mean(), abs=0.05)
    bins = view.reliability.chart.marks["bins"]
    assert np.abs(bins.y - bins.x).mean() < 0.1


def test_a_cell_of_the_confusion_matrix_and_a_table_row_select_their_objects(view):
    view.store.cuts = {"r": (19, None)}
    selection = view.store.selection
    view.select_cell(1, 1)
    view.detail = "Misclassified"
    mistakes = view.misclassified.frame
    missed = mistakes["mistake"] == "missed"
    assert selection.rows["objid"].tolist() == sorted(mistakes["objid"][missed])
    assert view.misclassified.body.selection == np.flatnonzero(missed[:50]).tolist()
    view.detail = "Candidates"
    view.scoring.table.pick(3)
    assert selection.rows["objid"].tolist() == [view.scoring.table.frame["objid"].iloc[3]]
    assert view.scoring.table.body.selection == [3]
