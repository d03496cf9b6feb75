import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio import InputError, load_model, save_model
from lvqstudio.analysis.explanation.file_predictions import AGREEING, FOR_RECORDING, FilePredictions
from lvqstudio.analysis.validation.leakage import shared_subject_cautions
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.data.checksum import checksum
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.matching.later_file import read_later
from lvqstudio.data.roles.windows import CutIntoWindows
from lvqstudio.data.sequences import gathered
from lvqstudio.data.table import SequenceLayout
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from lvqstudio.model.training.training import Training
from lvqstudio.model.training.trials import InnerFolds
from tests.recordings import ROLES, vibration
from tests.tables import read_frame, recipe, run_of


def windows(frame, length=250, **roles):
    return CutIntoWindows(length)(read_frame(frame, **ROLES, **roles))


@given(st.lists(st.integers(1, 30), min_size=1, max_size=4), st.integers(4, 9))
def test_windows_lie_within_their_recording_and_every_row_has_one(lengths, length):
    frame = pd.DataFrame({"run": np.repeat(range(len(lengths)), lengths), "t": np.arange(sum(lengths))})
    shuffled = frame.sample(frac=1, random_state=0)
    cases = gathered(from_frame(shuffled), SequenceLayout("run", "t", window=length))
    runs, frames = cases.column("run").values, cases.frames
    for at, count in enumerate(lengths):
        assert (frames.stops - frames.starts)[runs == at].tolist() == ([length] * (count // length) or [count])
    assert runs[frames.owners].tolist() == shuffled["run"].tolist()
    behind = shuffled["t"] - frames.table.column("t").values[frames.starts[frames.owners]]
    assert behind.between(0, 2 * length - 2).all()


@pytest.mark.parametrize("has_subjects", [False, True])
def test_a_recording_is_never_split_in_the_outer_or_the_inner_folds(has_subjects):
    frame = vibration(12)
    frame["machine"] = frame["run"].map({"r0": "a", "r1": "a", "r2": "b"})
    task = Task.of(windows(frame, **({"group": "machine"} if has_subjects else {"ignore": ("machine",)})))
    runs, rng = pd.factorize(task.table.column("run").values)[0], np.random.default_rng(0)
    for tested in CrossValidation(4).tests(task, rng):
        assert not set(runs[tested]) & set(runs[task.without(tested)])
    assert (pd.Series(task.groups).groupby(runs).nunique() == 1).all()
    for training, tested in InnerFolds.of(Training(task, recipe("gmlvq")).rows, rng).folds:
        assert not set(training.groups) & set(tested.groups)


def test_recordings_that_differ_only_from_each_other_score_no_better_than_chance():
    rng, accuracies = np.random.default_rng(0), []
    for seed in range(6):
        frame = vibration(8, seed=seed)
        labels = rng.permutation(8) // 4
        frame["x (g)"] = rng.normal(size=len(frame)) * np.repeat(rng.lognormal(0, 1, 8), 1000)
        frame["state"] = np.repeat(labels, 1000)
        accuracies.append(run_of(windows(frame), recipe("gmlvq"), CrossValidation(4)).evaluation.accuracy)
    assert np.mean(accuracies) < 0.65


def test_one_recording_per_class_cannot_be_tested_and_two_can():
    with pytest.raises(InputError, match="each has a single subject in “run”"):
        run_of(windows(vibration(2)), recipe("auto"), CrossValidation())
    run = run_of(windows(vibration(4)), recipe("auto"), CrossValidation())
    assert len(run.evaluation.rows) == 16
    assert np.isfinite(run.evaluation.probabilities).all()


def test_a_later_file_is_cut_alike_and_each_recording_gets_its_commonest_answer(tmp_path):
    table = windows(vibration(12))
    assert checksum(table) != checksum(windows(vibration(12), 500))
    save_model(train(table, recipe("gmlvq")).with_schema(table), tmp_path / "m.json")
    model, new = load_model(tmp_path / "m.json"), vibration(2, 1100, seed=1)
    new.loc[:249, "x (g)"] = new["x (g)"].to_numpy()[1100:1350]
    answers = FilePredictions.of(model, read_later(model.file_schema, lambda _: read_frame(new.drop(columns="state"))))
    saved = answers.saved.to_frame()
    assert saved["predicted"].tolist() == ["worn"] * 250 + ["sound"] * 850 + ["worn"] * 1100
    assert saved[FOR_RECORDING].tolist() == new["state"].tolist()
    assert saved[AGREEING].unique().tolist() == [0.75, 1]


def test_the_class_may_change_within_a_recording_that_is_cut():
    frame = vibration(2)
    frame.loc[600:999, "state"] = "worn"
    assert Task.of(windows(frame)).y.tolist() == [0, 0, -1, 1, 1, 1, 1, 1]
    with pytest.raises(InputError, match=r"the longest sequence .* has 1,000"):
        windows(frame, 1001)


def test_the_names_of_windows_are_not_taken_for_subjects():
    task = Task.of(windows(vibration(8), 100))
    test = task.cases(read_frame(vibration(2, seed=1), **ROLES))
    [caution] = shared_subject_cautions(task, test, np.arange(len(test)))
    assert "“run”" in caution.text
