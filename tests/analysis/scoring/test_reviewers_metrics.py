"""Calibration, the Brier score, weighted kappa, the ROC band and the decision curve, against R and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, cohen_kappa_score, confusion_matrix

from lvqstudio.analysis.scoring import charts, metrics
from lvqstudio.analysis.scoring.answers import answers_table
from lvqstudio.analysis.scoring.decision_curve import decision_chart
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.preparation.columns import OrderLabels
from lvqstudio.data.preparation.steps import CutIntoClasses
from lvqstudio.model.decision import UNDECIDED
from tests.analysis.scoring.test_metrics import evaluation_of, guesses
from tests.tables import blobs, recipe, run_of, table_of

# In R: i <- 1:120; p <- ((i*37) %% 101 + 1)/103; y <- as.integer(((i*53) %% 97)/97 < 0.05 + 0.7*p)
ROW = np.arange(1, 121)
P = (ROW * 37 % 101 + 1) / 103
Y = (ROW * 53 % 97 / 97 < 0.05 + 0.7 * P).astype(int)


def binary(truth, probabilities, weights=None, **more):
    probabilities = np.asarray(probabilities, float)
    return evaluation_of(np.asarray(truth), np.column_stack([1 - probabilities, probabilities]), weights, **more)


def graded(truth, predicted, weights=None):
    evaluation = evaluation_of(truth, np.eye(4)[predicted], weights)
    grades = Column("grade", Kind.NOMINAL, truth, evaluation.classes, role=Role.CLASS, is_ordered=True)
    return replace(evaluation, table=evaluation.table.with_columns([grades]))


def test_discrimination_and_calibration_equal_rs():
    evaluation = binary(Y, P)
    slope, intercept = evaluation.calibration_of(1)
    ours = evaluation.auc, metrics.brier_metric(evaluation).value(evaluation), slope.value
    assert ours == pytest.approx([0.713279678, 0.228393345, 0.490055143])  # rms::val.prob(p, y): C, Brier, Slope
    assert intercept.value == pytest.approx(-0.524684429)  # glm(y ~ 1, offset = qlogis(p), family = binomial)
    # The standard errors of that and of glm(y ~ qlogis(p), family = binomial). The sandwich's may be larger.
    for estimate, theirs in ((intercept, 0.224397138), (slope, 0.137767660)):
        assert 0.9999 < (estimate.high - estimate.value) / evaluation.sampling.critical / theirs < 1.15
    # pROC::var(roc(y, p)), which divides by n - 1
    assert evaluation.sampling.variance(evaluation.auc_influence) == pytest.approx(0.00244993768, rel=0.025)
    assert evaluation.calibration_of(0)[1].value == pytest.approx(-intercept.value)


def test_the_roc_band_is_near_procs_bootstrap():
    [line] = charts.roc_and_prc_charts(binary(Y, P), [1])[0].lines
    ours = [np.interp([10, 30, 50], line.x, ends) for ends in line.band]
    # set.seed(1); pROC::ci.se(roc(y, p), specificities = c(.9, .7, .5))
    np.testing.assert_allclose(ours, [[14.3, 49.0, 67.3], [57.1, 85.7, 89.8]], atol=7)
    assert (line.band[0] <= line.y + 1e-9).all()
    assert (line.y <= line.band[1] + 1e-9).all()


def test_weighted_kappa_equals_psychs():
    # a <- i %% 4; b <- pmin(pmax(a + (i %% 7 == 0) - 2*(i %% 5 == 0), 0), 3); psych::cohen.kappa(cbind(a, b))
    evaluation = graded(ROW % 4, (ROW % 4 + (ROW % 7 == 0) - 2 * (ROW % 5 == 0)).clip(0, 3))
    value, low, _ = evaluation.weighted_kappa
    error = (1 - value) * np.log((1 - low) / (1 - value)) / evaluation.sampling.critical
    assert (value, error**2) == pytest.approx([0.81168831169, 0.00173616127])


@given(st.integers(0, 10**6))
def test_with_row_weights_they_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    weights, (truth, probabilities) = rng.uniform(0.2, 3, 120), guesses(rng, 120, 4)
    fitted = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-10).fit(logit(P)[:, None], Y, weights)
    evaluation, predicted = binary(Y, P, weights), probabilities.argmax(axis=1)
    assert evaluation.calibration_of(1)[0].value == pytest.approx(fitted.coef_[0, 0], abs=1e-5)
    assert evaluation.brier / 2 == pytest.approx(brier_score_loss(Y, P, sample_weight=weights))
    theirs = cohen_kappa_score(truth, predicted, weights="quadratic", sample_weight=weights)
    assert graded(truth, predicted, weights).weighted_kappa.value == pytest.approx(theirs)
    model, everyone = decision_chart(evaluation, 1).lines
    at = rng.integers(len(model.x))
    (_, false), (_, true) = confusion_matrix(Y, model.x[at] / 100 <= P, sample_weight=weights, normalize="all")
    odds, share = model.x[at] / (100 - model.x[at]), np.average(Y, weights=weights)
    assert (model.y[at], everyone.y[at]) == pytest.approx([true - false * odds, share - (1 - share) * odds])


def test_the_decision_curve_follows_a_given_prevalence():
    twice_the_others = binary(Y, P, 2.0 - Y)
    prevalence = Y.sum() / (2.0 - Y).sum()
    given_one, own = decision_chart(binary(Y, P), 1, prevalence), decision_chart(twice_the_others, 1)
    np.testing.assert_allclose(given_one.lines[0].y, own.lines[0].y, atol=1e-12)


@pytest.mark.parametrize(
    ("truth", "probabilities", "has_intercept"),
    [
        ([0, 0, 1, 1], [0.1, 0.4, 0.6, 0.9], True),  # separated
        ([0, 1, 0, 1], [0.4] * 4, True),
        ([0, 1, 1, 0], 0.5 + 1e-7 * np.arange(4), True),
        ([1, 1, 1, 1], [0.1, 0.4, 0.6, 0.9], False),
        ([0, 0, 1, 1], [0, 0, 1, 1], False),
        ([1, 0, 1, 0, 1], [0, 0.3, 0.4, 0.6, 0.7], False),  # a probability of 0 came true
        ([0, 0, 1, 1], [1e-30, 1e-20, 1 - 1e-12, 1 - 1e-15], False),
    ],
)
def test_calibration_that_cannot_be_estimated_is_a_dash(truth, probabilities, has_intercept):
    evaluation = binary(truth, probabilities)
    assert metrics.CALIBRATION_SLOPE.texts(evaluation) == ["–", "–"]
    assert (metrics.CALIBRATION_INTERCEPT.texts(evaluation)[1] != "–") == has_intercept


def test_a_certain_answer_that_came_true_leaves_calibration_as_it_was():
    with_certain = binary([*Y, 0, 1], [*P, 0, 1])
    np.testing.assert_allclose(with_certain.calibration, binary(Y, P).calibration)


@pytest.mark.parametrize("shift", [-30, -8, 8, 25])
def test_a_far_shift_of_the_log_odds_is_found(shift):
    odds = np.exp(logit(P) + shift)
    slope, intercept = evaluation_of(Y, np.column_stack([1 / (1 + odds), odds / (1 + odds)])).calibration_of(1)
    assert (slope.value, intercept.value) == pytest.approx([0.490055143, -0.524684429 - shift])


def test_an_unseen_class_counts_in_the_brier_score_and_undecided_rows_in_all_that_use_probabilities():
    evaluation = replace(binary([0, 1, 2], [0.2, 0.7, 0.5]), classes=("a", "b", "new"))
    assert evaluation.brier == pytest.approx((0.08 + 0.18 + 1.5) / 3)
    assert metrics.brier_metric(evaluation) is metrics.SUMMED_BRIER
    assert np.isnan([evaluation.aucs[2], *evaluation.calibration[:, :, 2].ravel()]).all()
    whole = binary(Y, P)
    doubting = replace(whole, predicted=np.where(abs(P - 0.5) < 0.2, UNDECIDED, whole.predicted))
    assert (doubting.auc, doubting.brier, *doubting.auc_interval) == (whole.auc, whole.brier, *whole.auc_interval)


def test_only_classes_that_were_cut_or_put_in_order_have_a_weighted_kappa():
    table = table_of(*blobs(60))
    ordered = OrderLabels(table.class_column.name, table.class_column.levels)(table)
    cut = CutIntoClasses(table.columns[0].name, (0.0, 1.0))(table)
    tests = [run_of(each, recipe("lvq1"), CrossValidation(3)).evaluation for each in (table, ordered, cut)]
    assert [metrics.WEIGHTED_KAPPA in metrics.overall(each) for each in tests] == [False, True, True]


def test_the_table_of_answers_has_every_row_once_in_each_repeat():
    names = Column("row", Kind.TEXT, np.array([f"P{at}" for at in range(60)], object), role=Role.ID)
    evaluation = run_of(table_of(*blobs(60)).with_columns([names]), recipe("lvq1"), CrossValidation(3, 2)).evaluation
    frame, columns = answers_table(evaluation).to_frame(), [f"p({name})" for name in evaluation.classes]
    assert list(frame) == ["row", "row (2)", "fold", "repeat", "true class", "predicted", *columns]
    assert frame.groupby(["repeat", "fold"]).size().to_dict() == {(r, f): 20 for r in (1, 2) for f in (1, 2, 3)}
    assert (frame["row (2)"] == [f"P{at - 1:.0f}" for at in frame["row"]]).all()
    assert (frame["true class"] == frame["predicted"]).mean() == pytest.approx(evaluation.accuracy)
