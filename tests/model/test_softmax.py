import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from lvqstudio.model.softmax import HeldOutDistances, Softmax


def drawn(softmax, count=4000, classes=3, unit=1):
    rng = np.random.default_rng(0)
    distances = unit * rng.uniform(0, 10, (count, classes))
    return distances, (softmax(distances).cumsum(axis=1) < rng.random((count, 1))).sum(axis=1), np.ones(count)


@pytest.mark.parametrize("unit", [1e-8, 1, 1e9])
def test_the_true_rule_is_found_in_any_unit(unit):
    found = HeldOutDistances(*drawn(Softmax(0.6 / unit, np.array([0, -1, -2.0])), unit=unit)).simplest()
    assert found.inverse_temperature * unit == pytest.approx(0.6, rel=0.06)
    assert found.intercepts == pytest.approx([0, -1, -2], abs=0.15)


def test_two_classes_agree_with_logistic_regression():
    distances, truth, weights = drawn(Softmax(0.5, np.array([0, -1.0])), classes=2)
    lead = distances[:, :1] - distances[:, 1:]
    expected = LogisticRegression(C=1e6).fit(lead, truth).predict_proba(lead)
    found = HeldOutDistances(distances, truth, weights).with_intercepts()
    np.testing.assert_allclose(found(distances), expected, atol=0.005)


def test_intercepts_are_left_out_unless_they_are_needed():
    assert HeldOutDistances(*drawn(Softmax(0.6))).simplest().intercepts is None


def test_one_row_far_out_on_the_wrong_side_flattens_nothing():
    distances, truth, weights = drawn(Softmax(0.6), 300)
    clean = HeldOutDistances(distances, truth, weights).simplest()
    distances[0, truth[0]] = 1e12
    spoiled = HeldOutDistances(distances, truth, weights).simplest()
    assert spoiled.inverse_temperature > 0.75 * clean.inverse_temperature


def test_a_perfect_score_is_not_certainty_and_a_class_with_no_prototype_is_impossible():
    distances, truth = np.array([[0, 9, np.inf], [9, 0, np.inf]] * 10), np.array([0, 1] * 9 + [0, 2])
    probabilities = HeldOutDistances(distances, truth, np.ones(20)).with_intercepts()(distances)
    assert 0.9 < probabilities[0, 0] < 0.99
    assert (probabilities[:, 2] == 0).all()


def test_with_no_rows_there_is_still_a_rule():
    softmax = HeldOutDistances(np.empty((0, 2)), np.empty(0, int), np.empty(0)).simplest()
    assert softmax(np.array([[0.0, 1]]))[0, 0] > 0.5


def test_many_classes_get_the_same_rule_in_float32(monkeypatch):
    distances, truth, weights = drawn(Softmax(0.6, -np.linspace(0, 2, 50)), 1000, 50)
    distances[:, -1], distances[0, 3] = np.inf, 1e30
    quick = HeldOutDistances(distances, truth, weights).with_intercepts()
    monkeypatch.setattr("lvqstudio.model.softmax._MANY_CLASSES", 100)
    exact = HeldOutDistances(distances, truth, weights).with_intercepts()
    np.testing.assert_allclose(quick(distances), exact(distances), atol=1e-4)
