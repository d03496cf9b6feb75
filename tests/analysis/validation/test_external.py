import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio import InputError, load_model, read_table, save_model, validate_model
from lvqstudio.analysis.explanation.mistakes import Explainer
from lvqstudio.analysis.runs.run import Run, ValidationView
from lvqstudio.analysis.validation.external import CaseFlow, validate_file
from lvqstudio.analysis.validation.plans import CrossValidation, Split, WholeModel
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.matching.second_file import read_test_file
from lvqstudio.data.preparation.columns import OrderLabels
from lvqstudio.data.preparation.replay import apply_step
from lvqstudio.data.roles.options import RoleOptions
from lvqstudio.errors import MatchError
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.parallel.progress import no_progress
from lvqstudio.study.project import Entry, Project, load_project, save_project
from tests.tables import SAMPLE_PATHS, blobs, documents, gestures, read_frame, recipe, run_of

RELEASED = Path(__file__).parents[2] / "storage" / "released"


def cohort(count, seed):
    x, y = blobs(count, width=10, classes=2, gap=1.2, seed=seed)
    frame = pd.DataFrame(x.round(4), columns=list("abcdefghij"))
    ages = np.random.default_rng(seed).uniform(25, 80, count).round(1)
    return frame.assign(age=np.where(np.arange(count) < 5, 20, ages), state=np.array(["well", "ill"])[y])


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def validated(run, path, *match, group=None):
    return validate_file(run.model, path, TableOptions(), match, group, run.table)


def said(validation):
    return " ".join(caution.text for caution in validation.evaluation.all_cautions)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cohorts")


@pytest.fixture(scope="module")
def run(folder):
    table = read_table(saved(cohort(120, 0), folder / "first.csv"), keep="age>=25")
    return run_of(table, recipe("glvq", epochs=5, costs={"ill>well": 2}), CrossValidation(3))


@pytest.fixture(scope="module")
def twice(run, folder):
    for seed in (1, 2):
        run = run.with_validation(validated(run, saved(cohort(80, seed), folder / f"{seed}.csv")))
    return run


def test_it_gives_the_models_own_answers_and_those_of_a_test_file(run, tmp_path):
    path = saved(cohort(80, 1), tmp_path / "second.csv")
    model = run.at(OperatingPoint(run.model.classes.index("ill"), 0.3, 0.6)).model
    evaluation = validate_model(model, path).evaluation
    names = np.array([*evaluation.classes, "(undecided)"])
    assert evaluation.undecided.any()
    assert (names[evaluation.predicted] == model.predict(path)[evaluation.rows]).all()
    assert np.allclose(evaluation.probabilities, model.predict_proba(path)[evaluation.rows])
    assert not evaluation.rule_cautions

    second = read_test_file(run.table, lambda options: read_table(path, options)).test_table()
    retrained = run_of(run.table, run.recipe, WholeModel(second)).evaluation
    assert (retrained.confusion == validated(run, path).evaluation.confusion).all()


def test_each_case_is_counted_once_and_keeps_its_row_number(run, tmp_path):
    new, old = cohort(50, 1), cohort(120, 0)[10:30]
    new.loc[[0, 7, 8], "state"] = None  # the first is also too young
    validation = validated(run, saved(pd.concat([new, old]), tmp_path / "mixed.csv"))
    assert validation.flow == CaseFlow(in_file=70, outside=5, unlabelled=2, trained_on=20)
    assert validation.evaluation.rows.tolist() == [5, 6, *range(9, 50)]
    assert validation.flow.analysed == 43
    assert "trained on 20 rows" in said(validation)


def test_the_training_file_is_no_external_validation(run, folder):
    evaluation = validated(run, folder / "first.csv").evaluation
    assert not evaluation.is_held_out
    assert evaluation.cautions[0].is_optimistic


def test_a_model_without_fingerprints_says_that_it_cannot_tell(run, tmp_path):
    validation = validate_model(replace(run.model, fingerprints=None), saved(cohort(60, 1), tmp_path / "new.csv"))
    assert validation.flow.trained_on is None
    assert "cannot tell which rows" in said(validation)


def test_a_filter_that_cannot_be_checked_is_named(tmp_path):
    table = read_table(saved(cohort(60, 0), tmp_path / "first.csv"), keep="age>=25")
    run = run_of(RoleOptions(ignore=("age",)).applied(table), recipe("lvq1", epochs=2), Split(50))
    validation = validated(run, saved(cohort(40, 1).drop(columns="age"), tmp_path / "ageless.csv"))
    assert validation.flow.analysed == 40
    assert "lacks “age”" in said(validation)


def test_new_absent_and_missing_classes(run, tmp_path):
    frame, path = cohort(60, 1), tmp_path / "second.csv"
    one = validated(run, saved(frame[frame.state == "ill"], path))
    assert np.isnan(one.evaluation.auc)
    assert "no AUC" in said(one)
    assert "nan" not in one.evaluation.headline + one.evaluation.context

    frame.loc[10:13, "state"] = "cured"
    evaluation = validated(run, saved(frame, path)).evaluation
    assert evaluation.classes[-1] == "cured"
    assert evaluation.recall[-1] == 0

    with pytest.raises(MatchError, match="lacks the column “state”"):
        validated(run, saved(frame.drop(columns="state"), path))
    with pytest.raises(InputError, match="no classes"):
        validated(run, saved(frame.assign(state=None), path))


def test_the_positive_class_and_the_order_are_those_of_training(tmp_path):
    def graded(count, seed, shares):
        frame = cohort(count, seed).drop(columns="state")
        return frame.assign(grade=np.random.default_rng(seed).choice(["II", "I", "III"], count, p=shares))

    table = apply_step(read_frame(graded(90, 0, [0.5, 0.4, 0.1])), OrderLabels("grade", ("I", "II", "III")))
    run = run_of(table, recipe("lvq1", epochs=2), Split(50))
    evaluation = validated(run, saved(graded(60, 1, [0.1, 0.3, 0.6]), tmp_path / "new.csv")).evaluation
    assert evaluation.classes[evaluation.positive] == "III"
    assert evaluation.is_ordered


def test_repeated_subjects_widen_the_interval(run, tmp_path):
    frame = cohort(60, 1).assign(age=30, patient=[f"P{at}" for at in range(60)])
    once = validated(run, saved(frame, tmp_path / "once.csv")).evaluation
    visits = frame.loc[frame.index.repeat(5)]
    visits = visits.assign(a=visits.a + np.random.default_rng(0).normal(0, 0.01, 300).round(4))
    repeated = validated(run, saved(visits, tmp_path / "visits.csv"))
    assert repeated.group.name == "patient"
    assert np.ptp(repeated.evaluation.interval) == pytest.approx(np.ptp(once.interval), rel=0.15)


def test_only_the_test_that_a_point_was_chosen_on_is_optimistic(twice):
    def optimistic(run):
        return [bool(each.evaluation.rule_cautions) for each in run.validations]

    frozen = twice.at(OperatingPoint(0, 0.3))
    assert optimistic(frozen) == [False, False]
    tuned = ValidationView.of(frozen, 1).at(OperatingPoint(0, 0.6)).to_run()
    assert optimistic(tuned) == [False, True]
    assert optimistic(tuned.at(OperatingPoint(0, 0.6, 0.7))) == [False, True]
    assert optimistic(tuned.with_validation(validated(tuned, tuned.validations[1].files[0]))) == [False, True]
    assert optimistic(ValidationView.of(tuned, 1).at(OperatingPoint(0, 0.3)).to_run()) == [False, False]


points = st.builds(
    OperatingPoint, st.integers(0, 1), st.none() | st.floats(0.05, 0.95), st.none() | st.floats(0.5, 0.8)
)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from([None, 0, 1]), points), min_size=1, max_size=3))
def test_every_validation_follows_the_model(twice, moves):
    run = twice
    for position, point in moves:
        run = run.at(point) if position is None else ValidationView.of(run, position).at(point).to_run()
    assert run.model.rule.point == run.recipe.point == run.evaluation.rule.point == moves[-1][1]
    for each in run.validations:
        assert (each.evaluation.predicted == run.model.classify(each.table, each.evaluation.rows)).all()


@pytest.mark.parametrize(
    ("make", "roles"), [(documents, {"text": ("note",)}), (gestures, {"sequence": "take", "time": "step"})]
)
def test_documents_and_sequences_are_validated_saved_and_explained(make, roles, tmp_path):
    trained = run_of(read_frame(make(18, 0), **roles), recipe("lvq1", epochs=2), Split(50))
    save_model(trained.model, tmp_path / "model.lvq.json")
    run = Run(load_model(tmp_path / "model.lvq.json"))
    run = run.with_validation(validated(run, saved(make(12, 1), tmp_path / "new.csv")))
    save_project(Project(entries=(Entry("model", run),)), tmp_path / "study.lvqproj")
    view = ValidationView.of(load_project(tmp_path / "study.lvqproj").entries[0].run, 0)
    assert view.validation.flow.analysed == view.validation.flow.in_file == 12
    assert view.evaluation.score == run.validations[0].evaluation.score
    assert str(run.model.encoding.kind) in view.evaluation.score
    assert view.evaluation.classes[view.evaluation.truth[3]] in Explainer().explain(view, 3, no_progress).reason


@pytest.mark.parametrize("name", json.loads((RELEASED / "answers.json").read_text("utf-8")))
def test_released_models_are_validated(name):
    model, own = load_model(RELEASED / name), RELEASED / f"{name[2:].removesuffix('.lvq.json')}.csv"
    path = own if own.exists() else SAMPLE_PATHS["penguins"]
    if not model.has_classes:
        with pytest.raises(InputError, match="without classes"):
            validate_model(model, path)
        return
    evaluation = validate_model(model, path).evaluation
    answers = np.array([*model.classes, "(undecided)"])[evaluation.predicted]
    assert (answers == model.predict(path)[evaluation.rows]).all()
    assert evaluation.accuracy > 0.6
