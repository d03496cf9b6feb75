import shutil
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from lvqstudio.analysis.comparison import baselines, wording
from lvqstudio.analysis.comparison.candidates import Sweep, make_candidates
from lvqstudio.analysis.comparison.pairwise_tests import UNCLEAR, WORSE, PairwiseTests, pairwise_tests
from lvqstudio.analysis.comparison.results import Candidate, DatasetResults, Result
from lvqstudio.analysis.comparison.running import ComparisonRunner
from lvqstudio.analysis.comparison.scoreboard import summary
from lvqstudio.analysis.comparison.significance import PValues, corrected_t_test, holm, mcnemar
from lvqstudio.analysis.validation.folds import FoldResult
from lvqstudio.analysis.validation.plans import CrossValidation, LeaveOneOut, Split, WholeModel
from lvqstudio.analysis.validation.validation import pooled
from lvqstudio.catalogue.kinds import DOCUMENTS
from lvqstudio.catalogue.settings import Settings
from lvqstudio.engine import neighbours
from lvqstudio.engine.sparse import SparseRows
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.task import Task
from tests.tables import blobs, documents, gestures, read_frame, recipe, run_of, sample, table_of

WEKA = Path("/usr/share/java/weka.jar")
THREE_FOLDS = CrossValidation(3)


def compared(table, names, plan=THREE_FOLDS, seed=0, sweep=None, **values):
    comparing = ComparisonRunner(
        [(table, plan)], make_candidates(names, values, sweep, baselines=False), seed, "accuracy"
    )
    assert list(comparing)[-1] == 1
    return comparing.comparison


def subjects(count=30, copies=3, gap=1.0):
    """Each subject has several rows that are nearly the same."""
    x, y = blobs(count, gap=gap)
    x, y, who = (np.repeat(each, copies, axis=0) for each in (x, y, np.arange(count)))
    x += np.random.default_rng(0).normal(0, 0.01, x.shape)
    return table_of(np.column_stack([who, x]), y, group="x0")


def answered(task, tests, right):
    """An evaluation that is right where `right` says, which has an entry for each answer."""
    marks = np.split(right, np.cumsum([len(rows) for rows in tests])[:-1])
    answers = [
        (rows, FoldResult((task.y[rows] + ~own) % len(task.classes))) for rows, own in zip(tests, marks, strict=True)
    ]
    return pooled(task, dict(enumerate(answers)), "a test")


def standings_from(task, tests, rights):
    results = tuple(Result(answered(task, tests, right), 1, 1, 1) for right in rights)
    candidates = tuple(Candidate("lvq1", f"row {at}") for at in range(len(results)))
    return PairwiseTests(candidates, DatasetResults(task.table, THREE_FOLDS, results), float)


@pytest.mark.parametrize(
    "plan", [CrossValidation(3, 2), LeaveOneOut(), Split(), WholeModel(table_of(*blobs(30, 5, seed=1)))], ids=repr
)
def test_a_row_is_the_run_that_is_made_from_it(plan):
    table, values = replace(subjects(9), weights=np.arange(27) % 4 * 1.0), {"epochs": 5, "costs": "0>1:9"}
    [contest] = compared(table, ["gmlvq", "lvq1", "knn", "forest"], plan, seed=3, **values).contests
    for name, result in zip(["gmlvq", "lvq1", "knn"], contest.results, strict=False):
        ours, theirs = result.evaluation, run_of(table, recipe(name, 3, **values), plan).evaluation
        assert (ours.accuracy, ours.interval, ours.cautions) == (theirs.accuracy, theirs.interval, theirs.cautions)
        assert np.array_equal(ours.predicted, theirs.predicted)
    assert np.array_equal(contest.results[3].evaluation.folds, theirs.folds)


def test_the_baselines_are_scikit_learns_on_the_folds_own_encoding():
    task = Task.of(sample("penguins"))
    results = compared(task.table, ["logistic", "forest"], Split(), seed=4).contests[0].results
    tested = results[0].evaluation.rows
    rows = task.without(tested)
    encode = partial(Encoding.fit(task.features, rows, Settings()).encode, task.table)
    models = LogisticRegression(max_iter=500), RandomForestClassifier(random_state=4)
    for model, result in zip(models, results, strict=True):
        expected = model.fit(encode(rows), task.y[rows]).predict_proba(encode(tested))
        assert result.evaluation.probabilities == pytest.approx(expected, abs=1e-4)


def test_the_baselines_count_the_weights_of_rows():
    y = np.arange(120) % 3 == 0
    table = replace(table_of(blobs(120, gap=0)[0], y), weights=np.where(y, 50.0, 1))
    for result in compared(table, baselines.BASELINES, Split()).contests[0].results:
        assert result.evaluation.recall[1] > 0.5


@pytest.mark.parametrize("name", ["knn", "logistic"])
def test_the_baselines_say_when_they_learn_from_a_sample(monkeypatch, name):
    monkeypatch.setattr(baselines, "MOST_ROWS", 30)
    [pairwise] = pairwise_tests(compared(table_of(*blobs()), ["majority", name]))
    assert pairwise.contest.results[0].prototypes == (30 if name == "knn" else None)
    assert [text for text in wording.cautions(pairwise) if "sample of 30 rows" in text] == [
        wording.cautions(pairwise)[-1]
    ]


def test_neighbours_keep_within_their_limit_of_numbers(monkeypatch):
    for module in (baselines, neighbours):
        monkeypatch.setattr(module, "MOST_CELLS", 1000)
    [result] = compared(read_frame(documents(), text=("note",)), ["knn"]).contests[0].results
    assert (result.problem, 0 < result.size <= 1000) == ("", True)


def test_tables_of_every_kind_go_together_and_documents_stay_sparse(monkeypatch):
    tables = (
        sample("iris"),
        read_frame(documents(), text=("note",)),
        read_frame(gestures(), sequence="take", time="step"),
    )
    comparing = ComparisonRunner(
        [(table, THREE_FOLDS) for table in tables], make_candidates(["som"], {"map_width": 3}), 0
    )
    list(comparing)
    for table, pairwise in zip(tables, pairwise_tests(comparing.comparison), strict=True):
        som, _, _, *learners = pairwise.values[0]
        assert som == run_of(table, recipe("som", map_width=3), THREE_FOLDS).evaluation.accuracy
        assert min(learners) > 0.8
        assert any("stretched" in text for text in wording.cautions(pairwise)) == (table is tables[2])
    monkeypatch.setattr(SparseRows, "toarray", None)
    assert not wording.problems(pairwise_tests(compared(tables[1], ["logistic", "forest"]))[0])


def test_a_setting_that_does_nothing_to_these_tables_is_not_swept():
    with pytest.raises(InputError, match="does not apply to documents"):
        make_candidates(["glvq"], {}, Sweep.of("scaling", "none,range"), kinds=[DOCUMENTS])


def test_subjects_with_random_labels_give_chance():
    [pairwise] = pairwise_tests(compared(subjects(60, 4, gap=0), ["lvq1", *baselines.BASELINES]))
    assert (pairwise.values[1] < 1 / 3).all()
    assert wording.sentences(pairwise, pairwise.best)[0].startswith(
        "No method is clearly better than always predicting"
    )


def test_a_failure_is_a_row_with_its_message():
    comparison = compared(table_of(*blobs()), ["glvq"], sweep=Sweep.of("prototypes_per_class", "2; 0:1,nobody:2"))
    good, bad = comparison.contests[0].results
    assert (good.prototypes, good.size) == (6, 24)
    assert (bad.evaluation, "“nobody”" in bad.problem) == (None, True)


def test_a_sweep_is_checked_and_applies_where_it_is_used():
    candidates = make_candidates(["glvq", "lvq3"], {"epochs": 7}, Sweep.of("window", "0.1, .10,0.2,"), baselines=False)
    assert [each.title for each in candidates] == ["GLVQ", "LVQ3, window 0.1", "LVQ3, window 0.2"]
    assert {each.settings.epochs for each in candidates} == {7}
    many = ",".join(map(str, range(99)))
    for name, typed, message in [("window", "0.1", "None of"), ("slope", "-1", "must be"), ("epochs", many, "limit")]:
        with pytest.raises(InputError, match=message):
            make_candidates(["glvq"], {}, Sweep.of(name, typed))


@given(st.integers(0, 200), st.integers(1, 200))
def test_mcnemar_is_the_exact_binomial_test(wins, losses):
    assert mcnemar(wins, losses) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_the_t_test_widens_scipys():
    task = Task.of(table_of(*blobs(100)))
    tests, rights = np.split(task.rows, 5), np.random.default_rng(0).random((2, 100)) < [[0.9], [0.6]]
    plain = stats.ttest_rel(*rights.reshape(2, 5, 20).mean(axis=2)).statistic
    found = standings_from(task, tests, rights).p_values(0, 1)[0]
    assert found.t_test == pytest.approx(2 * stats.t.sf(plain * np.sqrt(0.2 / (0.2 + 20 / 80)), 4))
    assert found.mcnemar == pytest.approx(mcnemar((rights[0] > rights[1]).sum(), (rights[0] < rights[1]).sum()))


@pytest.mark.skipif(not (WEKA.exists() and shutil.which("javac")), reason="needs Weka and a Java compiler")
def test_the_t_test_is_wekas(tmp_path):
    differences = np.random.default_rng(0).normal(0.02, 0.04, 30)
    (tmp_path / "Check.java").write_text(
        "public class Check { public static void main(String[] all) {"
        "var test = new weka.experiment.PairedStatsCorrected(0.05, 1 / 9.0);"
        "for (var each : all) test.add(Double.parseDouble(each), 0);"
        "test.calculateDerived(); System.out.println(test.differencesProbability); } }"
    )
    printed = subprocess.check_output(["java", "-cp", WEKA, tmp_path / "Check.java", *map(str, differences)])
    assert corrected_t_test(differences, 1 / 9) == pytest.approx(float(printed))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_holm_is_rs():
    p_values = (np.random.default_rng(0).random(12) ** 4).tolist() * 2
    printed = subprocess.check_output(["Rscript", "-e", f"cat(p.adjust(c{tuple(p_values)}, 'holm'))"])
    assert holm(p_values) == pytest.approx(list(map(float, printed.split())), rel=1e-6)


@given(st.integers(0, 1000), st.integers(1, 4), st.integers(1, 4), st.floats(0.01, 100))
def test_repeats_replicates_and_the_scale_of_weights_add_no_evidence(seed, repeats, copies, weight):
    first, second = np.random.default_rng(seed).random((2, 30)) < [[0.85], [0.6]]
    task = Task.of(replace(subjects(30, copies), weights=np.full(30 * copies, weight)))
    tests = np.split(task.rows, 3) * repeats
    pair = [answered(task, tests, np.tile(np.repeat(each, copies), repeats)) for each in (first, second)]
    expected = mcnemar((first > second).sum(), (first < second).sum())
    assert PValues.of(*pair).mcnemar == pytest.approx(expected)


@pytest.mark.parametrize("plan", [CrossValidation(5), CrossValidation(5, 3), Split(50)], ids=repr)
def test_the_best_of_equal_methods_is_seldom_called_better(plan):
    task, rng = Task.of(subjects(100, 2)), np.random.default_rng(0)
    tests = plan.tests(task, rng)
    alarms = 0
    for _ in range(150):
        pairwise = standings_from(task, tests, (rng.random((6, 100)) < 0.7)[:, np.concatenate(tests) // 2])
        alarms += any(pairwise.beats(pairwise.best, at) for at in range(6))
    assert alarms <= 0.05 * 150


def test_the_verdict_after_a_single_test_and_over_tables():
    task = Task.of(table_of(*blobs(200)))
    pairwise = standings_from(task, [task.rows], task.rows < np.array([[100], [180], [178]]))
    assert [pairwise.verdict(at, pairwise.best) for at in (0, 2)] == [WORSE, UNCLEAR]
    assert wording.sentences(pairwise, 0) == ["“row 0” is clearly worse than “row 1” and “row 2”."]
    assert "these trained models" in " ".join(wording.remarks(pairwise))
    other = standings_from(task, [task.rows], task.rows < np.array([[200], [180], [178]]))
    _, means, wins, losses, *_ = (each.values.tolist() for each in summary([pairwise, other]).table.columns)
    assert (means, wins, losses) == (pytest.approx([75, 90, 89]), [2, 1, 1], [2, 1, 1])
