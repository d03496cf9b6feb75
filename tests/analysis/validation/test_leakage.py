"""Copies, subjects and training rows never flatter a test unsaid."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio.analysis.explanation.prediction import prediction_summary, prediction_table
from lvqstudio.analysis.validation.plans import (
    CrossValidation,
    FoldColumn,
    LeaveOneOut,
    Split,
    WholeModel,
    training_rows,
)
from lvqstudio.analysis.validation.validation import OPTIMISTIC
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.hashes import row_hashes
from lvqstudio.data.preparation.rows import LeaveOutRows
from lvqstudio.engine.splits import assign_folds, hold_out
from lvqstudio.errors import InputError
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage.model_file import load_model, save_model
from tests.data.roles.test_subjects import study, with_column
from tests.tables import blobs, documents, gestures, read_frame, recipe, run_of, sample, spectra, table_of, with_unused

MEMORISER = recipe("knn", neighbours=1)
RNG = np.random.default_rng(0)


def noise(count=100, width=10, seed=0):
    x, y = blobs(count, width, classes=2, gap=0, seed=seed)
    return pd.DataFrame(x).add_prefix("v").assign(label=y)


def thrice(frame):
    return pd.concat([frame] * 3, ignore_index=True)


def copied_sequences():
    frames = gestures(60).assign(gesture=lambda rows: rows["take"].str[1:].astype(int) % 2)
    copies = [frames.assign(take=frames["take"].str[1:].astype(int) + 100 * copy) for copy in range(3)]
    return read_frame(pd.concat(copies), sequence="take", time="step")


COPIED = {
    "rows": lambda: read_frame(thrice(noise())),
    "two columns": lambda: read_frame(thrice(noise(width=2))),
    "oversampled": lambda: read_frame(pd.concat([noise(200)[::2], *[noise(200)[1:20:2]] * 10])),
    "a questionnaire": lambda: read_frame(
        thrice(noise().assign(**{f"v{at}": RNG.integers(0, 2, 100) for at in range(10)}))
    ),
    "with gaps": lambda: read_frame(thrice(noise().assign(v0=np.where(RNG.random(100) < 0.3, np.nan, 1.5)))),
    "documents": lambda: read_frame(thrice(documents(100).assign(complaint=np.arange(100) % 2))),
    "sequences": copied_sequences,
}


@pytest.mark.parametrize("plan", [CrossValidation(), Split(50)], ids=repr)
@pytest.mark.parametrize("kind", COPIED)
def test_copies_of_noise_score_as_chance(kind, plan):
    run = run_of(COPIED[kind](), MEMORISER, plan)
    assert run.evaluation.accuracy < 0.7
    assert "copies kept in one fold" in run.context
    assert "clearly better" not in run.context


def test_automatic_keeps_copies_together_while_it_chooses():
    run = run_of(read_frame(thrice(noise())), recipe("auto"), WholeModel())
    assert max(size.accuracy for size in run.sizes) < 0.68


@given(st.integers(0, 1000), st.integers(1, 6), st.integers(2, 5), st.sampled_from([60, 400]))
def test_equal_rows_of_coarse_columns_are_no_copies(seed, width, levels, count):
    x = np.random.default_rng(seed).integers(0, levels, (count, width))
    groups = Task.of(table_of(x, x.sum(axis=1) % 2)).groups
    assert groups is None or len(np.unique(groups)) > 0.9 * count


@pytest.mark.parametrize("count", [200, 300, 400])
def test_the_rarer_answers_to_four_questions_are_no_copies(count):
    for seed in range(20):
        x = np.random.default_rng(seed).integers(0, 2, (count, 4))
        assert Task.of(table_of(x, x.sum(axis=1) % 2)).groups is None


def test_copies_are_found_where_most_rows_are_all_zeros():
    rng = np.random.default_rng(0)
    others = np.where(rng.random((60, 12)) < 0.6, 0, rng.integers(1, 6, (60, 12)))
    x = np.vstack([others, others, np.zeros((280, 12))])
    groups = Task.of(table_of(x, np.arange(400) % 2)).groups
    assert (groups[:60] == groups[60:120]).all()
    assert len(np.unique(groups[120:])) == 280


def test_a_row_of_zeros_that_many_have_is_no_copy():
    x = np.where(RNG.random((300, 6)) < 0.8, 0, RNG.random((300, 6)))
    assert Task.of(table_of(x, np.arange(300) % 2)).groups is None


def test_subjects_that_share_a_copy_share_a_fold():
    who, frame = study()
    frame = with_column(frame, "patient", who)
    groups = Task.of(read_frame(pd.concat([frame, frame[:4].assign(patient=99)]))).groups
    assert (len(set(groups)), groups[0]) == (30, groups[-1])


@given(st.integers(0, 10_000), st.sampled_from([40, 900]))
def test_groups_of_several_classes_are_stratified(seed, patients):
    rng = np.random.default_rng(seed)
    who, visit = np.divmod(np.arange(6 * patients), 6)
    y = (visit >= np.where(np.arange(patients) < 12, rng.integers(1, 6, patients), 6)[who]).astype(np.intp)
    folds = assign_folds(y, 10, rng, who)
    assert np.bincount(folds, y).min() > 0
    assert np.ptp(np.bincount(folds)) <= 12
    assert (folds == folds[::6][who]).all()
    assert len(set(who[(tested := hold_out(y, 0.25, rng, who))[y[tested] == 1]])) == 3


def test_every_seed_deals_groups_of_unequal_size_anew():
    who = np.arange(20).repeat(np.arange(1, 21))
    assert len({assign_folds(who % 2, 5, np.random.default_rng(seed), who).tobytes() for seed in range(5)}) == 5


def test_a_class_of_one_subject_cannot_be_tested():
    who, frame = study(12, 10)
    frame = with_column(frame, "patient", who + 1)
    run = run_of(read_frame(frame.assign(outcome=np.maximum(who - 9, 0))), MEMORISER, CrossValidation())
    assert run.evaluation.recall[1:].tolist() == [0, 0]
    assert run.cautions[0].startswith("“1” and “2” cannot be tested")
    with pytest.raises(InputError, match="each has a single subject"):
        run_of(read_frame(frame.assign(outcome=who)[:20]), MEMORISER, CrossValidation())


@pytest.mark.parametrize("plan", [CrossValidation(4), LeaveOneOut()], ids=repr)
def test_no_fold_trains_on_a_subject_of_several_classes_that_it_tests(plan):
    who, frame = study(steady=False)
    task = Task.of(read_frame(with_column(frame, "patient", who)))
    for tested in plan.tests(task, RNG):
        trained = who[training_rows(plan, task, tested)]
        assert set(trained).isdisjoint(who[tested])
        assert set(np.bincount(trained)) == {0, 4}


def test_what_may_still_flatter_a_result_is_said():
    def caution(frame, plan=None, **roles):
        [said] = run_of(read_frame(frame, **roles), MEMORISER, plan or CrossValidation()).cautions
        return said

    who, frame = study()
    assert "“pen” seems to name subjects, and 30 have" in caution(with_column(frame, "pen", who), ignore=("pen",))
    assert "“dose” alone gives the class away" in caution(with_column(noise(), "dose", np.arange(100) % 2 * 2.5))
    given_folds = with_column(thrice(noise()), "fold", np.arange(300) // 100)
    assert "300 rows were tested by a model that knew a copy" in caution(given_folds, FoldColumn("fold"))


def test_the_result_names_the_class():
    assert " correct on “" in run_of(sample("iris"), MEMORISER, Split()).context


@pytest.mark.parametrize(
    ("rows", "new"), [(slice(None, None, -1), 0), (slice(30), 0), (slice(None), 1), (slice(9), 50)]
)
def test_the_rows_of_a_test_file_that_were_trained_on_are_left_out(rows, new):
    frame = noise()
    rounded = frame[rows].map(lambda value: float(f"{value:.15g}"))  # as a spreadsheet saves them
    second = pd.concat([rounded, noise(50, seed=1)[:new]]).iloc[:, ::-1]
    run = run_of(read_frame(frame), MEMORISER, WholeModel(read_frame(second)))
    if new:
        assert (run.evaluation.left_out, len(run.evaluation.rows)) == (len(rounded), new)
        assert f"trained on {len(rounded)} rows" in run.cautions[0]
    else:
        assert (run.cautions, run.evaluation.method) == ((OPTIMISTIC.text,), "the training rows in made up.csv")
        assert "clearly better" not in run.context


def test_a_coarse_test_file_keeps_its_rows_unless_it_is_the_training_file():
    first, second = (table_of(x := RNG.integers(0, 3, (200, 3)), x.sum(axis=1) > 3) for _ in range(2))
    assert len(run_of(first, recipe("glvq"), WholeModel(second)).evaluation.rows) == 200
    assert run_of(first, recipe("glvq"), WholeModel(first.take(RNG.permutation(200)))).cautions == (OPTIMISTIC.text,)


def summary(model, table, training=None):
    return prediction_summary(model, table, prediction_table(model, table), training)


@pytest.mark.parametrize(
    ("table", "settings"),
    [(spectra(), {"spectrum": "snv_derivative"}), (read_frame(documents(120)), {}), (read_frame(noise(120)), {})],
)
def test_a_saved_model_knows_its_training_rows(table, settings, tmp_path):
    save_model(run_of(table.take(slice(80)), recipe("glvq", **settings), Split()).model, tmp_path / "m.lvq.json")
    model = load_model(tmp_path / "m.lvq.json")
    assert "optimistic" in summary(model, table.take(slice(10, 40)))
    assert f"of 40 {model.encoding.kind}, leaving out the 80 that" in summary(model, table)
    assert "trained" not in summary(model, table.take(slice(80, None)))


def test_a_model_of_few_columns_keeps_nothing_from_which_a_row_could_be_guessed():
    penguins = sample("penguins")
    model = run_of(own := penguins.take(slice(0, None, 2)), recipe("glvq"), Split()).model
    assert model.fingerprints.hashes is None
    assert "optimistic" in summary(model, own.take(RNG.permutation(len(own))))
    assert "cannot tell" in summary(model, penguins)
    assert "cannot tell" in summary(replace(model, fingerprints=None), own)
    assert "leaving out the 172" in summary(model, penguins, own)


def narrow_model():
    """It uses two coarse columns of twelve, and has seen the first 80 rows."""
    x, y = blobs(120, 12, classes=2)
    frame = pd.DataFrame(np.column_stack([x[:, :2] > 1.5, x[:, 2:]]))
    table, used = table_of(frame, y), table_of(frame[[0, 1]], y)
    model = with_unused(train(used.take(slice(80)), recipe("mrslvq")), table.take(slice(80)))
    return model.with_fingerprints(Task.of(table.take(slice(80)))), table, used


def test_the_unused_columns_help_to_recognise_training_rows_where_a_file_has_them(tmp_path):
    model, table, used = narrow_model()
    save_model(model, tmp_path / "m.lvq.json")
    model = load_model(tmp_path / "m.lvq.json")
    assert model.fingerprints.hashes is None
    for training in (None, table.take(slice(80))):
        assert "of 40 rows, leaving out the 80 that" in summary(model, table, training)
        assert "trained" not in summary(model, table.take(slice(80, None)), training)
        assert "optimistic" in summary(model, used.take(slice(80)), training)
    assert "cannot tell" in summary(model, used)
    emptied = table_of(table.to_frame().drop(columns="label").assign(x5=np.nan), table.to_frame()["label"])
    assert "cannot tell" in summary(model, emptied)


def test_a_second_file_need_not_have_the_columns_that_the_start_leaves_out():
    model, table, used = narrow_model()
    run = run_of(table.take(slice(80)), recipe("auto", start=model), WholeModel(used.take(slice(80, None))))
    assert len(run.evaluation.rows) == 40
    assert run.evaluation.accuracy > 0.8


def test_the_hashes_in_saved_models_never_change():
    numbers = Column("a", Kind.NUMERIC, np.array([1.5, np.nan]))
    labels = Column("b", Kind.NOMINAL, np.array([0, -1]), ("Yes",))
    assert row_hashes([numbers, labels]).tolist() == [11459217387354792573, 11529689148389146345]


def test_leaving_out_the_mistakes_does_not_flatter_unsaid():
    table = table_of(*blobs(150, gap=1.5))
    first = run_of(table, recipe("glvq"), CrossValidation(3)).evaluation
    wrong = first.rows[first.predicted != first.truth]
    [caution] = run_of(LeaveOutRows.of(table, wrong)(table), recipe("glvq"), CrossValidation(3)).evaluation.cautions
    assert not first.cautions
    assert caution.is_optimistic
    assert caution.text.startswith(f"{len(wrong)} rows were left out by hand.")
