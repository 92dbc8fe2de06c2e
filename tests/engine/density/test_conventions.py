from sklearn.utils.estimator_checks import parametrize_with_checks

from pdfe import AdaptiveProduct, ProductArray

DEPARTURES = {
    "check_estimators_empty_data_messages": "the message is in our own words",
    "check_fit1d": "a plain sequence is one variable",
    "check_sample_weight_equivalence_on_dense_data": "a weight of two is not a second row",
}


@parametrize_with_checks([AdaptiveProduct(), ProductArray()], expected_failed_checks=lambda _: DEPARTURES)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
