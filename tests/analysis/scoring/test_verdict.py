from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from lvqstudio.analysis.scoring import verdict
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.model.decision import OperatingPoint
from tests.analysis.scoring.test_reviewers_metrics import P, Y, binary
from tests.tables import blobs, recipe, run_of, table_of


def test_a_useful_model_for_a_rare_class_is_judged_by_its_auc():
    rng = np.random.default_rng(0)
    risks = expit(1.2 * rng.normal(size=600) - 3)
    evaluation = binary((rng.random(600) < risks).astype(int), risks)
    assert not evaluation.lead_over_majority.is_clear
    assert "clearly better than chance. At the present threshold" in evaluation.context
    assert f"AUC {evaluation.auc:.3f}, sensitivity" in evaluation.headline
    lowered = evaluation.at(OperatingPoint(1, 0.05))
    assert verdict.beats_chance(lowered)
    assert "is below the no-information rate" in lowered.context


def test_an_auc_under_a_half_is_called_worse_only_on_another_file():
    backwards = binary(np.tile(Y, 2), 1 - np.tile(P, 2)).at(OperatingPoint(1, 0.5))
    assert "worse than chance" in backwards.context
    assert "is no better than chance" in replace(backwards, folds=np.arange(240) % 5).context


def test_a_cross_validated_auc_has_a_wider_interval_which_the_verdict_follows():
    fixed = binary(Y, P).at(OperatingPoint(1, 0.5))
    crossed = replace(fixed, folds=np.arange(120) % 5)
    widening = np.ptp(crossed.auc_interval) / np.ptp(fixed.auc_interval)
    assert widening == pytest.approx((1 + 2 * (1 - fixed.auc)) ** 0.5, rel=0.02)
    assert np.array_equal(replace(fixed, folds=np.zeros(120, int)).auc_interval, fixed.auc_interval)  # a split
    assert verdict.beats_chance(crossed) == (crossed.auc_interval[0] > 0.5)


def test_one_class_gets_no_verdict():
    evaluation = binary(np.ones(120, int), P).at(OperatingPoint(1))
    assert "All are of one class" in evaluation.context
    assert ("sensitivity" in evaluation.headline, "specificity" in evaluation.headline) == (True, False)


@pytest.mark.parametrize(
    ("classes", "positive"),
    [(("a", "b"), 1), (("Yes", "No"), 0), (("1", "0"), 0), (("ill", "Control"), 0), (("spam", "not spam"), 0)],
)
def test_the_positive_class_follows_the_names_or_else_is_the_rarer(classes, positive):
    assert replace(binary(Y, P), classes=classes).positive == positive


def test_the_positive_class_does_not_flip_in_a_cohort_where_it_is_common():
    assert binary(Y, P, training_shares=np.array([0.2, 0.8])).positive == 0


@pytest.mark.parametrize(("size", "repeats"), [(1, 1), (5, 2)])
def test_cross_validated_noise_seldom_gets_a_verdict(size, repeats):
    rng, found = np.random.default_rng(0), []
    groups = np.arange(200) // size
    truth, rows = (groups % 4 == 0).astype(int), np.arange(200).repeat(repeats)
    for _ in range(300):
        x = rng.normal(size=(200, 10))[groups] + 0.5 * rng.normal(size=(200, 10))
        folds = np.column_stack([(rng.permutation(200 // size) % 5)[groups] + 5 * at for at in range(repeats)]).ravel()
        scores = np.zeros(len(rows))
        for fold in range(5 * repeats):
            tested = folds == fold
            known = ~np.isin(np.arange(200), rows[tested])
            scores[tested] = x[rows[tested]] @ (x[known & (truth == 1)].mean(0) - x[known & (truth == 0)].mean(0))
        evaluation = binary(truth[rows], expit(scores - 1), rows=rows, folds=folds, groups=groups[rows])
        found.append(verdict.beats_chance(evaluation) or "worse" in evaluation.context)
    assert np.mean(found) <= 0.05


def test_a_run_says_when_automatics_trials_speak_against_its_test():
    run = run_of(table_of(*blobs(classes=2)), recipe("lvq1"), CrossValidation(3))
    doubted = replace(run, model=replace(run.model, found_nothing=True, remark="It took this."))
    assert (run.context, doubted.remark) == (run.evaluation.context, "It took this.")
    assert doubted.context == f"{run.context} {doubted.doubt}" != f"{run.context} "
