"""Priors by magnitude, on a sky whose probabilities are known exactly."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import norm

import pdfe
from pdfe import MagnitudePrior
from pdfe.core.missing import NOT_DETECTED
from pdfe.errors import InputError

COLOURS = {"QSO": 0.0, "STAR": 0.5, "GALAXY": 1.0}  # g - r, with a scatter of 0.15
TRUE_PRIOR = MagnitudePrior("r", [18, 22], [0.01, 0.1])


def on_the_sky(r):
    return expit(np.interp(r, [18, 22], logit([0.01, 0.1])))


def in_training(r):
    return np.interp(r, [18, 22], [0.6, 0.2])


def draw(count, quasars, seed):
    rng = np.random.default_rng(seed)
    r = rng.uniform(18, 22, count)
    labels = np.where(rng.random(count) < quasars(r), "QSO", rng.choice(["STAR", "GALAXY"], count))
    g = r + pd.Series(labels).map(COLOURS).to_numpy() + rng.normal(0, 0.15, count)
    return pd.DataFrame({"g": g, "r": r, "class": labels})


def true_probability(rows):
    quasar, star, galaxy = (norm.pdf(rows["g"] - rows["r"], colour, 0.15) for colour in COLOURS.values())
    share = on_the_sky(rows["r"])
    return share * quasar / (share * quasar + (1 - share) * (star + galaxy) / 2)


def probability(model, rows):
    return model.predict_proba(rows)[:, 1]


@pytest.fixture(scope="module")
def analysis():
    return pdfe.Analysis(draw(20_000, in_training, 0))


@pytest.fixture(scope="module")
def model(analysis):
    return analysis.classifier()


@pytest.fixture(scope="module")
def sky():
    return draw(20_000, on_the_sky, 1)


@pytest.fixture(scope="module")
def estimated(model, sky):
    return pdfe.estimate_prior(model, sky[["g", "r"]])


def test_a_given_prior_gives_the_true_probabilities(model, sky):
    errors = [
        abs(probability(each, sky) - true_probability(sky)).mean()
        for each in (model.with_prior(TRUE_PRIOR), model)
    ]
    assert errors[0] < 0.006 < errors[1] / 5


def test_the_counts_of_each_class_are_found_without_labels(model, sky, estimated):
    found = pd.DataFrame(model.with_prior(estimated).predict_proba(sky), columns=model.classes_)
    bins = sky["r"].astype(int)
    truth = pd.crosstab(bins, sky["class"])
    assert (abs(found.groupby(bins).sum() - truth) < 2 * np.sqrt(truth)).all(axis=None)
    assert estimated.expected()["QSO"].sum() == pytest.approx(truth["QSO"].sum(), rel=0.1)
    assert estimated.table().set_index("r")["QSO"][[19, 21]].tolist() == pytest.approx(
        on_the_sky([19, 21]), rel=0.25
    )


def test_the_stated_purity_holds_on_the_sky(model, sky, estimated):
    for each in (model.with_prior(estimated), model.with_prior(estimated, purity=0.8)):
        chosen, expected = sky["class"][each.predict(sky) == "QSO"], each.expected()
        assert (chosen == "QSO").mean() == pytest.approx(expected.purity, abs=0.06)
        assert (chosen == "QSO").sum() / (sky["class"] == "QSO").sum() == pytest.approx(
            expected.completeness, abs=0.05
        )
    assert expected.low >= 0.8


def test_a_model_that_was_made_for_a_purity_keeps_it(analysis, sky, estimated):
    pure = analysis.replace(rule=pdfe.ForPurity(0.8)).classifier()
    purities = [
        (sky["class"][each.predict(sky) == "QSO"] == "QSO").mean()
        for each in (pure, pure.with_prior(estimated))
    ]
    assert purities[0] < 0.5 and purities[1] > 0.8


def test_an_evaluation_stands_for_the_sky(analysis, sky, estimated):
    result = analysis.replace(prior=estimated).evaluation()
    chosen = sky["class"][result.classifier.predict(sky) == "QSO"]
    assert result.at().precision == pytest.approx((chosen == "QSO").mean(), abs=0.06)
    assert result.classifier.expected() == result.expected()
    np.testing.assert_array_equal(result.decided_by(pdfe.BestJ()).log_ratio, analysis.evaluation().log_ratio)


@pytest.mark.parametrize("prior", [None, 0.05, TRUE_PRIOR])
def test_probabilities_come_true_at_any_prior(analysis, prior):
    table = analysis.replace(prior=prior).evaluation().reliability(bins=5)
    assert len(table) == 5 and table["count"].sum() == 6000
    assert (abs(table["share"] - table["probability"]) < 1.5 * (table["high"] - table["low"]) + 0.01).all()


def test_overconfidence_shows_in_the_reliability(analysis):
    honest = analysis.evaluation()
    table = pdfe.Evaluation.of(
        honest.classifier, honest.test, honest.labels, 5 * honest.log_ratio
    ).reliability(4)
    assert (
        table["probability"].iloc[0] < table["low"].iloc[0]
        and table["high"].iloc[-1] < table["probability"].iloc[-1]
    )


def test_a_row_scores_the_same_alone_and_without_the_priors_band(model, sky, estimated):
    rows, tuned = sky[["g", "r"]][:6].copy(), model.with_prior(estimated)
    rows["r"] = [np.nan, NOT_DETECTED, 23.0, 40.0, *rows["r"][4:]]
    alone = [tuned.log_ratio(rows[at : at + 1])[0] for at in range(len(rows))]
    assert tuned.log_ratio(rows) == pytest.approx(alone)
    assert alone[3] <= -1


def test_files_give_the_prior_of_their_rows_however_they_are_divided(tmp_path, model):
    rows = draw(90_000, on_the_sky, 2)[["g", "r"]]  # more than is kept
    for number, part in enumerate(np.array_split(np.arange(len(rows))[::-1], 3)):
        rows.iloc[part].to_parquet(tmp_path / f"{number}.parquet", index=False)
    prior = pdfe.estimate_prior(model, tmp_path)
    assert prior == pdfe.estimate_prior(model, rows)
    assert sum(prior.counts) == pytest.approx(len(rows), rel=0.01)


@pytest.mark.parametrize("kind", ["given", "estimated"])
def test_a_prior_is_saved_with_the_model_and_prints_as_python(tmp_path, analysis, sky, estimated, kind):
    chosen = analysis.replace(prior=TRUE_PRIOR if kind == "given" else estimated, rule=pdfe.ForPurity(0.7))
    pdfe.save(model := chosen.classifier(), tmp_path / "model.pdfe")
    loaded = pdfe.load(tmp_path / "model.pdfe")
    assert (loaded.prior, loaded.expected(), loaded.purity_) == (model.prior, model.expected(), 0.7)
    np.testing.assert_array_equal(loaded.predict_proba(sky[:50]), model.predict_proba(sky[:50]))
    assert eval(chosen.code(), {"pdfe": pdfe, "catalogue": analysis.catalogue}) == chosen


def test_no_purity_is_stated_for_a_band_whose_counts_were_not_kept(model):
    by_g = MagnitudePrior("g", [20], [0.05])
    assert model.with_prior(by_g).expected() is None
    with pytest.raises(InputError, match="no record of its purity"):
        model.with_prior(by_g, purity=0.5)


def test_an_array_takes_a_prior_by_position(sky):
    rows = draw(3000, in_training, 0)
    model = pdfe.DensityClassifier(target="QSO").fit(rows[["g", "r"]].to_numpy(), rows["class"])
    prior = pdfe.estimate_prior(model, sky[["g", "r"]].to_numpy())
    assert prior.band == 1
    assert model.with_prior(prior).prior_ == pytest.approx((sky["class"] == "QSO").mean(), rel=0.25)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("r", [20, 19], [0.1, 0.1]), "must ascend"),
        (("r", [19, 20], [0.1]), "as many shares"),
        (("r", [19], [1.5]), "between 0 and 1"),
        (("r", [19], {"QSO": [0.6], "STAR": [0.6]}), "at most 1"),
        (("r", [19], [np.nan]), "finite"),
        (("r", [19], [0.1], [0]), "all zero"),
        (("i", [19], [0.1]), "goes by 'i'"),
        (("r", [19], {"AGN": [0.1]}), "shares of 'AGN'"),
    ],
)
def test_a_prior_that_cannot_hold_is_refused(model, arguments, message):
    with pytest.raises(InputError, match=message):
        model.with_prior(MagnitudePrior(*arguments))


def test_too_few_rows_give_no_estimate(model, sky):
    for rows in (sky[:50], sky[:0], sky[:500].assign(g=50.0, r=50.0)):
        with pytest.raises(InputError, match="at least 100 rows"):
            pdfe.estimate_prior(model, rows)
