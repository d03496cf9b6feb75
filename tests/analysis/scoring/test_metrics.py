import io
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as sklearn_metrics

from lvqstudio.analysis.scoring import charts, intervals, metrics
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table
from lvqstudio.storage.tables import save_table
from tests.tables import blobs, table_of


def evaluation_of(truth, probabilities, weights=None, rows=None, **more):
    table = Table("t", (Column("x", Kind.NUMERIC, np.zeros(len(truth))),), weights)
    classes, rows = tuple("abcde"[: probabilities.shape[1]]), np.arange(len(truth)) if rows is None else rows
    return Evaluation(table, classes, rows, truth, probabilities.argmax(axis=1), "", (), probabilities, **more)


def guesses(rng, count, classes, skill=1.0):
    truth = rng.permutation(count) % classes
    odds = np.exp((rng.normal(size=(count, classes)) + skill * np.eye(classes)[truth]).round())  # with ties
    return truth, (odds / odds.sum(axis=1, keepdims=True)).round(12)


TWO_CLASSES = evaluation_of(*guesses(np.random.default_rng(0), 10, 2))
MEASURES = {each.key: each for each in (*metrics.overall(TWO_CLASSES), metrics.SUMMED_BRIER, *metrics.BY_CLASS)}


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.integers(0, 10**6), st.integers(10, 80), st.integers(2, 5), st.booleans())
def test_the_figures_equal_scikit_learns(seed, count, classes, weighted):
    rng = np.random.default_rng(seed)
    (truth, probabilities), weights = guesses(rng, count, classes), rng.uniform(0.2, 3, count) if weighted else None
    evaluation, both, own = (
        evaluation_of(truth, probabilities, weights),
        (truth, probabilities.argmax(axis=1)),
        np.eye(classes)[truth],
    )
    same = {"sample_weight": weights}
    precision, recall, f1, _ = sklearn_metrics.precision_recall_fscore_support(*both, **same, zero_division=np.nan)
    (cleared, alarms), (missed, _) = sklearn_metrics.multilabel_confusion_matrix(*both, **same).transpose(1, 2, 0)
    expected = {
        "accuracy": sklearn_metrics.accuracy_score(*both, **same),
        "balanced_accuracy": sklearn_metrics.balanced_accuracy_score(*both, **same),
        "kappa": sklearn_metrics.cohen_kappa_score(*both, **same),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "specificity": cleared / (cleared + alarms),
        "false_positive_rate": alarms / (cleared + alarms),
        "roc_area": sklearn_metrics.roc_auc_score(own, probabilities, average=None, **same),
        "auc": sklearn_metrics.roc_auc_score(own, probabilities, **same),
        "brier": classes * sklearn_metrics.mean_squared_error(own, probabilities, **same),
        "prc_area": sklearn_metrics.average_precision_score(own, probabilities, average=None, **same),
        "mean_absolute_error": sklearn_metrics.mean_absolute_error(own, probabilities, **same),
        "root_mean_squared_error": sklearn_metrics.mean_squared_error(own, probabilities, **same) ** 0.5,
    }
    if len(set(both[1])) == classes:  # where a figure is 0/0, scikit-learn gives 0 and we give none
        expected["mcc"] = sklearn_metrics.matthews_corrcoef(*both, **same)
        expected["class_mcc"] = [
            sklearn_metrics.matthews_corrcoef(truth == c, both[1] == c, **same) for c in range(classes)
        ]
        expected["negative_predictive_value"] = cleared / (cleared + missed)
    for key, value in expected.items():
        np.testing.assert_allclose(MEASURES[key].value(evaluation), value, atol=1e-7, err_msg=key)
    for chart in (*charts.roc_and_prc_charts(evaluation, range(classes)), charts.calibration_chart(evaluation, [0])):
        assert all(((line.y >= 0) & (line.y <= 100 + 1e-9)).all() for line in chart.lines)


@pytest.mark.skipif(not shutil.which("weka"), reason="Weka is not installed")
def test_the_figures_equal_wekas_for_the_same_predictions(tmp_path):
    x, y = blobs(140, gap=1.2)
    save_table(table_of(x[(y > 0) | (x[:, 3] > 0)], y[(y > 0) | (x[:, 3] > 0)]), path := tmp_path / "t.arff")
    command = ["java", "-cp", "/usr/share/java/weka.jar", "weka.classifiers.bayes.NaiveBayes", "-t", path, "-T", path]
    summary, listing = (
        subprocess.run([*command, *more], capture_output=True, text=True, check=True).stdout
        for more in (["-i", "-v"], ["-p", "0", "-distribution"])
    )
    lines = re.findall(r"^\s*\d+\s+(\d):\S+\s+\d:\S+[\s+]+([\d.,*]+)", listing, re.MULTILINE)
    probabilities = pd.read_csv(
        io.StringIO("\n".join(line.replace("*", "") for _, line in lines)), header=None
    ).to_numpy()
    evaluation = evaluation_of(np.array([int(label) - 1 for label, _ in lines]), probabilities)
    for key, name in {
        "kappa": "Kappa statistic",
        "mean_absolute_error": "Mean absolute error",
        "root_mean_squared_error": "Root mean squared error",
    }.items():
        theirs = float(re.findall(rf"{name}\s+([\d.]+)", summary)[-1])
        assert MEASURES[key].value(evaluation) == pytest.approx(theirs, abs=2e-4)
    heading, *rows = summary.rpartition("By Class ===")[2].strip().splitlines()[:5]
    theirs = np.array([re.findall(r"[\d.]+", row.replace("Avg.", ""))[: len(heading.split("  "))] for row in rows[:3]])
    means = re.findall(r"[\d.]+", rows[3].replace("Avg.", ""))
    keys = {"TP": "recall", "FP": "false_positive_rate", "Precision": "precision", "Recall": "recall"}
    keys |= {"F-Measure": "f1", "MCC": "class_mcc", "ROC": "roc_area", "PRC": "prc_area"}
    shown = [keys[word] for word in heading.split() if word in keys]
    assert len(shown) >= 6
    for at, key in enumerate(shown):
        np.testing.assert_allclose(MEASURES[key].value(evaluation), theirs[:, at].astype(float), atol=1e-3, err_msg=key)
        assert metrics.weighted_mean(evaluation, MEASURES[key]) == pytest.approx(float(means[at]), abs=1e-3)


def test_the_interval_is_wilsons_and_repeats_do_not_narrow_it():
    truth, probabilities = guesses(np.random.default_rng(0), 90, 3)
    once = evaluation_of(truth, probabilities)
    assert once.interval == pytest.approx(binomtest(int(once.confusion.trace()), 90).proportion_ci(method="wilson"))
    thrice = evaluation_of(truth.repeat(3), probabilities.repeat(3, axis=0), rows=np.arange(90).repeat(3))
    assert (thrice.headline, thrice.interval) == (once.headline, pytest.approx(once.interval))


@pytest.mark.parametrize("copies", [1, 5])
def test_intervals_cover_the_truth_also_when_subjects_are_replicated(copies):
    rng = np.random.default_rng(0)
    truth = evaluation_of(*guesses(rng, 200_000, 2))
    covered = {key: [] for key, measure in MEASURES.items() if measure.ends and measure.has_mean}
    for _ in range(300):
        labels, probabilities = guesses(rng, 40, 2)
        groups = np.arange(40).repeat(copies) if copies > 1 else None
        evaluation = evaluation_of(labels.repeat(copies), probabilities.repeat(copies, axis=0), groups=groups)
        for key, hits in covered.items():
            (low, high), value = MEASURES[key].ends(evaluation), MEASURES[key].value(truth)
            hits.append(np.mean((low <= value) & (value <= high)))
    assert {key: 0.92 < np.mean(hits) < 0.995 for key, hits in covered.items()} == dict.fromkeys(covered, True)


def test_a_mistake_among_few_groups_does_not_raise_the_lower_end():
    groups, ends = np.repeat(np.arange(6), 16), []
    for mistakes in range(4):
        right = np.arange(96) >= mistakes
        ends.append(intervals.wilson(right.mean(), 96 / intervals.design_effect(right, np.ones(96), groups))[0])
    assert max(ends) == pytest.approx(ends[0])
