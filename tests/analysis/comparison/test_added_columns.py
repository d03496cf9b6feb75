from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier

from lvqstudio.analysis.comparison import baselines, wording
from lvqstudio.analysis.comparison.candidates import make_candidates, on_each_set
from lvqstudio.analysis.comparison.column_sets import ColumnSet, all_columns
from lvqstudio.analysis.comparison.criteria import ACCURACY, AUC, BRIER
from lvqstudio.analysis.comparison.earlier_runs import run_candidates, why_not_comparable, why_other_cases
from lvqstudio.analysis.comparison.pairwise_tests import BETTER, REFERENCE, UNCLEAR, pairwise_tests
from lvqstudio.analysis.comparison.scoreboard import scoreboard
from lvqstudio.analysis.runs.run import Outcome, Run
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation.plans import CrossValidation, Split, WholeModel
from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.roles.assignment import assign_roles
from lvqstudio.errors import InputError
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.task import Task
from tests.analysis.comparison.added_columns import CLINICAL, cohort, run_all, with_and_without
from tests.tables import blobs, documents, gestures, read_frame, recipe, run_of, table_of

THREE_FOLDS = CrossValidation(3)


def recorded_pair(copies=1, repeats=1):
    """Two models' probabilities, with ties, for 200 cases. Each case may be several rows, tested several times."""
    at = np.arange(200)
    y = (at % 10 < 3).astype(np.intp)
    odds = 1.8 * y + 1.5 * np.sin(at * 1.7) - 1, 0.9 * y + np.sin(at * 1.7) + np.cos(at * 0.9) - 1
    table, rows = table_of(np.repeat(at, copies), np.repeat(y, copies)), np.repeat(np.arange(200 * copies), repeats)
    case = rows // copies
    return [
        Evaluation(
            table,
            ("0", "1"),
            rows,
            y[case],
            y[case],
            "",
            (),
            np.column_stack([1 - p, p])[case],
            groups=case if copies > 1 else None,
        )
        for p in (1 / (1 + np.exp(-np.array(odds)))).round(2)
    ]


def test_the_difference_in_auc_is_that_of_proc():
    """roc.test(method = "delong") of pROC 1.18.0. It divides by n − 1 and takes z, where we divide by n and take t."""
    found = AUC.difference(*recorded_pair())
    assert found.lead == pytest.approx(0.8604166667 - 0.72125)
    assert found.lead / found.error == pytest.approx(4.5841671303, rel=0.01)
    assert found.interval == pytest.approx((0.0796658573, 0.1986674760), abs=2e-4)


def test_the_difference_in_brier_score_is_that_of_rs_paired_t_test():
    found = BRIER.difference(*recorded_pair())
    assert found.lead == pytest.approx(-0.039662)
    assert found.interval == pytest.approx((-0.0613635859, -0.0179604141), abs=1e-4)


@given(st.sampled_from([AUC, BRIER]), st.integers(1, 3), st.integers(1, 3))
def test_repeats_and_replicates_add_no_evidence(criterion, copies, repeats):
    expected = criterion.difference(*recorded_pair()).interval
    assert criterion.difference(*recorded_pair(copies, repeats)).interval == pytest.approx(expected, abs=3e-4)


def test_a_perfect_model_on_six_rows_is_not_clearly_better_than_chance():
    table = table_of(*blobs(6, classes=2, gap=30))
    [tests] = pairwise_tests(run_all(table, make_candidates(["lvq1", "majority"], {}, baselines=False), THREE_FOLDS))
    assert tests.by(AUC).values[0].tolist() == [1, 0.5]
    assert tests.by(AUC).verdict(0, 1) == UNCLEAR


@pytest.mark.parametrize(("gap", "least", "most"), [(0, 0, 1), (0.8, 10, 12)])
def test_markers_are_found_only_if_they_tell_something(gap, least, most):
    found = [pairwise_tests(with_and_without(cohort(seed, gap)))[0] for seed in range(12)]
    for criterion in (AUC, BRIER):
        assert least <= sum(each.by(criterion).verdict(1, 0) == BETTER for each in found) <= most


@pytest.mark.parametrize("plan", [THREE_FOLDS, WholeModel(cohort(1, 1, 60))], ids=["folds", "test file"])
def test_a_set_is_the_run_on_its_columns_alone(plan):
    table = cohort(0, 1, 90)
    [contest] = with_and_without(table, ["glvq"], plan).contests
    for result, own in zip(contest.results, (CLINICAL.narrowed(table), table), strict=True):
        assert np.array_equal(
            result.evaluation.probabilities, run_of(own, recipe("glvq"), plan).evaluation.probabilities
        )


def test_the_folds_stay_when_a_set_has_copies_or_rows_without_values():
    x, y = blobs(40, 6, classes=2)
    x, y = np.repeat(x, 3, axis=0), np.repeat(y, 3)
    x[:, 5] = np.random.default_rng(0).normal(size=120)
    x[:3, :5] = np.nan
    table = table_of(x, y)
    assert Task.of(table).groups is None
    assert Task.of(CLINICAL.narrowed(table)).groups is not None
    [tests] = pairwise_tests(with_and_without(table, ["lvq1"]))
    few, every = tests.tested.values()
    assert (few.rows.tolist(), few.folds.tolist()) == (list(range(120)), every.folds.tolist())
    assert [text.startswith("“Clinical”: ") for text in wording.cautions(tests) if "copy" in text] == [True]


def test_each_method_is_set_against_its_own_smallest_set():
    [tests] = pairwise_tests(with_and_without(cohort(0, 1.2), ["glvq", "logistic", "majority"]))
    board = scoreboard(tests)
    assert board.table.column("Verdict").values[:4].tolist() == [REFERENCE, BETTER] * 2
    assert [tests.differences[pair].comparisons for pair in ((1, 0), (3, 2), (3, 0))] == [2, 2, 6]
    assert board.headline.startswith("Adding 10 columns improves the AUC")
    assert all(f"{end:+.3f}" in board.sentences[0] for end in tests.differences[1, 0].interval)
    assert board.sentences[1] == "With the other method, “All columns” was clearly better than “Clinical”."
    assert scoreboard(tests.by(BRIER)).ranking[-1] == board.ranking[-1] == 4


def test_sets_of_channels_and_of_texts():
    takes = read_frame(gestures(18), sequence="take", time="step")
    notes = read_frame(documents(30).assign(other="nothing to say"), text=("note", "other"))
    for table in (takes, notes):
        first = ColumnSet("First", all_columns(table).columns[:1])
        few, every = with_and_without(table, ["lvq1"], THREE_FOLDS, first).contests[0].results
        assert few.size < every.size


def test_accuracy_ranks_only_even_classes_or_rows_without_probabilities():
    methods = make_candidates(["lvq1", "logistic"], {}, baselines=False)
    even, uneven = (run_all(table, methods) for table in (table_of(*blobs()), cohort(0, 1, 60)))
    assert [pairwise_tests(each)[0].criterion for each in (even, uneven)] == [ACCURACY, AUC]
    [contest] = uneven.contests
    older = tuple(replace(each, evaluation=replace(each.evaluation, probabilities=None)) for each in contest.results)
    [tests] = pairwise_tests(replace(uneven, contests=(replace(contest, results=older),), ranked_by="brier"))
    assert (tests.criterion, "only accuracy" in " ".join(wording.remarks(tests))) == (ACCURACY, True)


def test_typed_sets_take_patterns_and_awkward_names():
    names = ["IL_6", "IL_8", "Mass [g]", "Mass g", "size, left", "a=b"]
    table = table_of(pd.DataFrame(blobs(width=6)[0], columns=names), blobs()[1])
    typed = {"IL_*, IL_6": names[:2], "Mass [g]*": [names[2]], "size, left": [names[4]], "size, left; a=b": names[4:]}
    for text, expected in typed.items():
        assert ColumnSet.parse(f"Some = {text}", table) == ColumnSet("Some", tuple(expected))
    for text, message in {"IL_6": "NAME=", "A=IL_7": "lacks", "A=label": "as a feature"}.items():
        with pytest.raises(InputError, match=message):
            ColumnSet.parse(text, table)
    with pytest.raises(InputError, match="same columns"):
        on_each_set(make_candidates(["lvq1"], {}), [ColumnSet.parse("A=*", table), all_columns(table)])


def test_an_earlier_run_keeps_its_columns_settings_and_threshold():
    table = cohort(0, 1, 90)
    few = run_of(CLINICAL.narrowed(table), recipe("lvq1", epochs=3), THREE_FOLDS).at(OperatingPoint(1, 0.2))
    every = run_of(table, recipe("glvq", 7), Split()).at(OperatingPoint(certainty=0.9))
    [contest] = run_all(table, run_candidates([("a", few), ("a", every)], table), THREE_FOLDS).contests
    first, second = (each.evaluation for each in contest.results)
    assert np.array_equal(first.predicted, few.evaluation.predicted)
    assert not np.array_equal(first.predicted, first.plain.labels)
    assert (second.folds.tolist(), second.coverage) == (first.folds.tolist(), 1)


def test_a_run_on_other_cases_is_refused_with_the_reason():
    table = cohort(0, 1, 60)
    run, label = run_of(table, recipe("lvq1"), Split()), table.class_column
    other_class = assign_roles(table.with_columns([replace(label, name="other")]), "other")
    others = {
        "60 rows": table.take(np.arange(50)),
        "other rows": cohort(1, 1, 60),
        "predicts “label”": other_class,
        "have changed": table.with_columns([replace(label, values=label.values[::-1])]),
        "weights": replace(table, weights=np.arange(60.0)),
    }
    for reason, other in others.items():
        with pytest.raises(InputError, match=reason):
            run_candidates([("1", run)], other)
    begun = replace(run, recipe=replace(run.recipe, start=run.model))
    assert all(why_not_comparable(each, table) for each in (Outcome(), Run(run.model), begun))
    assert not why_other_cases(table, cohort(0, 2, 60))  # two columns were corrected


def test_boosting_is_scikit_learns_and_takes_documents(monkeypatch):
    task, boosting = Task.of(cohort(0, 1)), make_candidates(["boosting"], {}, baselines=False)
    ours = run_all(task.table, boosting, Split(80)).contests[0].results[0].evaluation
    rows = task.without(ours.rows)
    x = Encoding.fit(task.features, rows, Settings()).encode(task.table, task.rows)
    theirs = HistGradientBoostingClassifier(l2_regularization=1).fit(x[rows], task.y[rows])
    assert ours.probabilities == pytest.approx(theirs.predict_proba(x[ours.rows]), abs=1e-4)
    monkeypatch.setattr(baselines, "MOST_BOOSTED_COLUMNS", 10)
    [result] = run_all(read_frame(documents(), text=("note",)), boosting, Split()).contests[0].results
    assert result.evaluation.accuracy > 0.7
    assert "10 columns" in result.evaluation.cautions[-1].text
