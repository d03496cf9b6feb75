"""The one rule for verdicts, and the intervals behind it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from lvqstudio.analysis.comparison.pairwise_tests import BETTER, UNCLEAR, pairwise_tests
from lvqstudio.analysis.comparison.scoreboard import DIFFERENCE, scoreboard
from lvqstudio.analysis.scoring import intervals, metrics
from lvqstudio.analysis.scoring.difference import Difference
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.model.task import Task
from lvqstudio.phrases import points
from tests.analysis.comparison.test_comparison import answered, compared, standings_from
from tests.tables import blobs, recipe, run_of, table_of

Z = stats.norm.ppf(0.975)
TASK = Task.of(table_of(*blobs(300, classes=2)))


@given(st.integers(0, 60), st.integers(0, 60), st.integers(1, 200))
def test_a_difference_is_clear_just_when_mcnemars_test_finds_it(wins, losses, ties):
    difference = Difference(wins, losses, wins + losses + ties)
    low, high = difference.interval
    assert -1 <= low < difference.lead < high <= 1
    assert difference.is_clear == (abs(wins - losses) - 1 > Z * (wins + losses) ** 0.5)


@pytest.mark.parametrize(("wins", "losses"), [(0.2, 0.1), (0.03, 0.0), (0.4, 0.4)])
def test_the_interval_of_a_difference_covers_it(wins, losses):
    counts = np.random.default_rng(0).multinomial(60, [wins, losses, 1 - wins - losses], 400)
    low, high = np.transpose([Difference(*each[:2], 60).interval for each in counts.tolist()])
    assert np.mean((low <= wins - losses) & (wins - losses <= high)) >= 0.95


@given(st.floats(0.02, 0.98), st.integers(3, 300), st.integers(3, 300))
def test_the_interval_of_a_roc_area_solves_newcombes_equation(area, own, others):
    def excess(true):
        mean = (own + others) / 2
        variance = true * (1 - true) * (1 + (mean - 1) * (1 - true) / (2 - true) + (mean - 1) * true / (1 + true))
        return abs(true - area) - Z * np.sqrt(variance / (own * others))

    expected = [optimize.brentq(excess, 0, area), optimize.brentq(excess, area, 1)]
    assert intervals.of_roc_area(*np.array([[area], [own], [others]], float))[:, 0] == pytest.approx(expected, abs=1e-6)


def nearest_mean(x, tests):
    """Whether the nearest class mean of the other folds is the right one, for each answer."""
    right = []
    for tested in tests:
        rows = TASK.without(tested)
        means = np.stack([x[rows][TASK.y[rows] == label].mean(axis=0) for label in (0, 1)])
        right.append(((x[tested, None] - means) ** 2).sum(axis=2).argmin(axis=1) == TASK.y[tested])
    return np.concatenate(right)


def simulated(gap, columns, folds, count=250):
    """The share of clear verdicts between learners that see these columns of new tables, and their mean lead."""
    rng, found = np.random.default_rng(0), []
    for _ in range(count):
        x, tests = rng.normal(size=(300, 20)) + gap * TASK.y[:, None], CrossValidation(folds).tests(TASK, rng)
        pairwise = standings_from(TASK, tests, [nearest_mean(x[:, own], tests) for own in columns])
        found.append((pairwise.verdict(0, 1) != UNCLEAR, pairwise.differences[0, 1].lead))
    return np.mean(found, axis=0)


@pytest.mark.parametrize("folds", [5, 10])
@pytest.mark.parametrize("gap", [0, 0.2, 0.6])
def test_equal_methods_get_few_false_verdicts(gap, folds):
    assert simulated(gap, [slice(10), slice(10, 20)], folds, 600)[0] <= 0.05


@pytest.mark.parametrize("folds", [5, 10])
@pytest.mark.parametrize(("gap", "fewer"), [(0.39, 8), (0.58, 9)])
def test_ten_points_on_300_rows_are_found(gap, fewer, folds):
    share, lead = simulated(gap, [slice(20), slice(fewer)], folds)
    assert 0.09 < lead < 0.105
    assert share >= 0.8


@pytest.mark.parametrize("gap", [0, 0.6, 0.9, 1.2, 3])
def test_compare_and_results_say_the_same_of_the_majority_class(gap):
    x, y = blobs(300, classes=4, gap=0)
    table, plan = table_of(x + gap * (y < 2)[:, None] / 2, y < 2), CrossValidation(5)
    [pairwise] = pairwise_tests(compared(table, ["glvq", "lvq1", "gmlvq", "majority"], plan))
    run = run_of(table, recipe("glvq"), plan)
    assert pairwise.differences[0, 3].interval == pytest.approx(run.evaluation.lead_over_majority.interval)
    assert (pairwise.verdict(0, 3) == BETTER) == ("clearly better" in run.context)
    lead, ends = scoreboard(pairwise, 3).table.column(DIFFERENCE).values[0].split(" ", 1)
    assert f"{lead} points {ends}" in run.context


def test_a_large_difference_is_clear_however_few_the_folds():
    tests = np.split(TASK.rows, 2)
    assert standings_from(TASK, tests, TASK.rows % 100 < np.array([[97], [62], [60]])).beats(0, 1)


def test_a_figure_is_rounded_once():
    task = Task.of(table_of(*blobs(58, classes=2)))
    evaluation = answered(task, [task.rows], task.rows > 0)
    assert f"{metrics.brief_class_table(evaluation).columns[2].values[0]:.1f}" == "96.6"
    assert metrics.SENSITIVITY.texts(evaluation)[0].startswith("96.6")
    assert [points(share) for share in (0.1234, -0.005, 0)] == ["+12.3", "−0.5", "0.0"]
