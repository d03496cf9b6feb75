from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio import InputError, load_model, save_model
from lvqstudio.analysis.explanation.mistakes import Explainer
from lvqstudio.analysis.explanation.prediction import prediction_summary, prediction_table
from lvqstudio.analysis.scoring.operating_point import OperatingCharacteristics
from lvqstudio.analysis.validation.learning_curve import learning_curve
from lvqstudio.analysis.validation.plans import CrossValidation, FoldColumn, LeaveOneOut, WholeModel
from lvqstudio.model.decision import UNDECIDED, DecisionRule, OperatingPoint
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from tests.tables import blobs, recipe, run_of, table_of

TABLE, OTHER = (table_of(*blobs(240, gap=1.5, seed=seed)) for seed in (0, 1))


@cache
def cross_validated():
    return run_of(TABLE, recipe("gmlvq"), CrossValidation(4))


@given(st.integers(0, 2), st.floats(0.05, 1))
def test_the_threshold_for_a_sensitivity_is_the_highest_that_reaches_it(positive, wanted):
    evaluation = cross_validated().evaluation.at(OperatingPoint(positive))
    point = OperatingCharacteristics(evaluation).for_sensitivity(wanted)
    assert wanted - 1e-9 <= evaluation.at(point).recall[positive] < wanted + 1 / 80 + 1e-9


@given(st.floats(0, 0.9), st.none() | st.floats(0.01, 0.99))
def test_at_most_the_asked_share_is_left_undecided(share, threshold):
    evaluation = cross_validated().evaluation.at(OperatingPoint(1, threshold))
    left = evaluation.at(OperatingCharacteristics(evaluation).for_undecided(share))
    assert share - 1 / 240 - 1e-9 < 1 - left.coverage <= share + 1e-9
    assert left.confusion.sum() + left.undecided.sum() == 240


def test_leaving_doubtful_rows_undecided_raises_the_accuracy():
    evaluation = cross_validated().evaluation
    assert evaluation.at(OperatingCharacteristics(evaluation).for_undecided(0.4)).accuracy > evaluation.accuracy + 0.08
    assert "Every row was left undecided" in evaluation.at(OperatingPoint(certainty=1)).context


def test_with_two_classes_a_threshold_of_a_half_changes_nothing():
    probabilities = np.random.default_rng(0).dirichlet([1, 1], 200)
    np.testing.assert_allclose(
        DecisionRule(None, OperatingPoint(1, 0.5)).judge(probabilities, None), DecisionRule().judge(probabilities, None)
    )
    np.testing.assert_allclose(DecisionRule().judge(probabilities, None).certainties, probabilities.max(axis=1))


def test_predictive_values_follow_bayes():
    evaluation = cross_validated().evaluation.at(OperatingPoint(2, 0.2))
    operating, found, cleared = OperatingCharacteristics(evaluation), evaluation.recall[2], evaluation.specificity[2]
    own = evaluation.precision[2], evaluation.negative_predictive_value[2]
    assert operating.predictive_values(None) == pytest.approx(own) == operating.predictive_values(1 / 3)
    assert operating.predictive_values(0.01)[0] == pytest.approx(found / (found + 99 * (1 - cleared)))
    assert "Chosen without each fold" in operating.sentences(0.01)[-1]


def test_matrix_predictions_saved_model_and_a_new_run_follow_one_rule(tmp_path):
    point = OperatingPoint(2, 0.2, 0.7)
    run = run_of(TABLE, recipe("lvq3", costs="0>1:3"), WholeModel(OTHER)).at(point)
    assert set(run.evaluation.predicted) == {UNDECIDED, 0, 1, 2}
    expected = np.array(["0", "1", "2", "(undecided)"])[run.evaluation.predicted].tolist()
    save_model(run.model, tmp_path / "m.json")
    assert load_model(tmp_path / "m.json").predict(OTHER).tolist() == expected
    predictions = prediction_table(run.model, OTHER)
    assert predictions.to_frame()["predicted"].tolist() == expected
    assert run.evaluation.score in prediction_summary(run.model, OTHER, predictions)

    moved = cross_validated().at(point)
    np.testing.assert_array_equal(
        run_of(TABLE, moved.recipe, moved.plan).evaluation.predicted, moved.evaluation.predicted
    )
    assert "a little optimistic" in moved.cautions[0]


@pytest.mark.parametrize("name", ["auto", "mrslvq", "lvq1"])
def test_a_reject_option_does_not_undo_class_weights(name):
    weighted = recipe(name, class_weights={"1": 8})
    run = run_of(TABLE, weighted, WholeModel(OTHER))
    plain = run.evaluation.predicted
    is_unlikely = plain != run.evaluation.probabilities.argmax(axis=1)
    np.testing.assert_array_equal(plain, run.model.classify(OTHER))

    doubting = run.at(OperatingPoint(certainty=0.55))
    answers = doubting.evaluation.predicted
    decided = answers != UNDECIDED
    assert (decided & is_unlikely).any()
    assert not decided.all()
    np.testing.assert_array_equal(answers[decided], plain[decided])
    np.testing.assert_array_equal(answers, doubting.model.classify(OTHER))
    assert (
        prediction_table(doubting.model, OTHER).to_frame()["predicted"].tolist()
        == doubting.model.predict(OTHER).tolist()
    )

    by_threshold = run.at(OperatingPoint(1, 0.5))
    np.testing.assert_array_equal(by_threshold.evaluation.predicted == 1, run.evaluation.probabilities[:, 1] >= 0.5)
    np.testing.assert_array_equal(by_threshold.at(OperatingPoint()).evaluation.predicted, plain)


def test_folds_keep_their_plain_answers_whatever_rule_they_were_tested_under():
    weighted, point = recipe("glvq", class_weights={"1": 8}), OperatingPoint(1, 0.4, 0.7)
    plain = run_of(TABLE, weighted, CrossValidation(3, 2)).evaluation
    ruled = run_of(TABLE, replace(weighted, point=point), CrossValidation(3, 2)).evaluation
    np.testing.assert_array_equal(ruled.at(OperatingPoint()).predicted, plain.predicted)
    np.testing.assert_array_equal(plain.at(point).predicted, ruled.predicted)


def test_the_line_of_the_threshold_starts_where_the_answers_change():
    table = table_of(*blobs(300, classes=2, gap=1))
    weighted = run_of(table, recipe("mrslvq", class_weights={"1": 5}), CrossValidation(3)).evaluation
    threshold = OperatingCharacteristics(weighted.at(OperatingPoint(1))).threshold_in_effect
    assert threshold < 0.35
    assert weighted.at(OperatingPoint(1, threshold)).recall[1] == pytest.approx(weighted.recall[1])
    assert OperatingCharacteristics(replace(weighted, plain=None).at(OperatingPoint(1))).threshold_in_effect == 0.5


def test_a_weighted_answer_is_least_certain_on_its_own_border():
    model = train(table_of(*blobs(400, width=1, classes=2, gap=1.5)), recipe("mrslvq", class_weights={"1": 6}))
    _, probabilities, plain = model.assess(model.encoding.scale(np.linspace(-1, 3.5, 500)[:, None]))
    [border] = np.flatnonzero(np.diff(plain.labels))
    assert plain.certainties.argmin() in (border, border + 1)
    assert plain.certainties.min() == pytest.approx(0.5, abs=0.01)
    assert probabilities[border, 1] == pytest.approx(1 / 7, abs=0.06)


@pytest.mark.parametrize("name", ["auto", "lvq1"])
def test_a_mistake_is_explained_by_the_model_that_made_it(name):
    run, explainer = run_of(TABLE, recipe(name), CrossValidation(3, 2)).at(OperatingPoint(0, 0.3)), Explainer()
    for position in run.evaluation.mistakes()[::6]:
        assert explainer.explain(run, position, float).label == run.evaluation.predicted[position]


def test_the_learning_curve_climbs():
    curve = learning_curve(Task.of(table_of(*blobs(300, 60, gap=2))), recipe("glvq"), float)
    assert curve.rows[-1] == 240
    assert curve.tested[0] + 0.1 < curve.tested[-1] < curve.trained[-1]


def test_too_many_trainings_are_refused_at_once():
    for plan in (LeaveOneOut(), CrossValidation(100, 21), FoldColumn("x0")):
        with pytest.raises(InputError, match="the limit is 2,000"):
            run_of(table_of(*blobs(2100)), recipe("glvq"), plan)
