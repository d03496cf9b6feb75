from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lvqstudio.data.column import Kind, Role
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.preparation.join import plan_join, shared_id
from lvqstudio.data.roles.case_kinds import as_documents
from lvqstudio.errors import InputError
from lvqstudio.model.task import Task
from lvqstudio.storage.steps import step_document


def table_of(**columns):
    return read_text(pd.DataFrame(columns).to_csv(index=False))


def join(table, other, **fields):
    return replace(plan_join(table, other, "“b.csv”", *shared_id(table, other)), **fields)(table)


def notes(table):
    return " ".join(note.text for note in table.notes)


@pytest.mark.parametrize("seed", range(20))
def test_a_join_gives_what_pandas_does(seed):
    rng = np.random.default_rng(seed)
    ours, theirs = (np.append(rng.integers(0, 25, rng.integers(1, 30)), 3.0) for _ in range(2))
    ours[0] = theirs[0] = np.nan
    left = pd.DataFrame({"id": ours, "x": rng.random(len(ours))})
    right = pd.DataFrame({"id": theirs, "y": rng.random(len(theirs))})
    step = plan_join(from_frame(left), from_frame(right), "b", "id", "id")
    joined = replace(step, repeats_rows=True)(from_frame(left))
    pd.testing.assert_frame_equal(joined.to_frame(), left.merge(right.dropna(), "left", "id"))


def test_ids_match_apart_from_zeros_case_and_spacing():
    table = table_of(id=["007", "p 12", "P-03", "A1"], x=[1.5, 2.5, 3.5, 4.5])
    joined = join(table, table_of(ID=["p-3", "7", "P12", "Z9"], y=[3.5, 1.5, 2.5, 9.5]))
    assert np.array_equal(joined.column("y").values, [1.5, 2.5, 3.5, np.nan], equal_nan=True)
    assert all(part in notes(joined) for part in ("3 of the 4 rows", "“A1”", "“Z9”", "3 IDs matched apart"))
    assert joined.changes == (
        "1 column of “b.csv” was joined by “id” "
        "(1 row had no match there, 1 of its rows matched none and was not used)",
    )


def test_ids_that_a_table_keeps_apart_stay_apart():
    table = table_of(id=["a7", "A7", "1.1", "b2"], x=[1.5, 2.5, 3.5, 4.5])
    joined = join(table, table_of(id=["A07", "1.01", "b2"], y=[1.5, 2.5, 3.5]))
    assert joined.column("y").is_missing().tolist() == [True, True, True, False]


def test_rows_are_multiplied_only_if_asked_and_then_stay_in_one_fold():
    table = table_of(key=list("abcdefgh"), x=np.arange(8) / 3, label=list("yn" * 4))
    visits = table_of(key=list("aabbcdefgh"), y=np.arange(10) / 7)
    with pytest.raises(InputError, match="“a” and “b”, so a join would turn 8 rows into 10"):
        join(table, visits)
    joined = join(table, visits, repeats_rows=True)
    assert (len(joined), joined.column("key").role) == (10, Role.GROUP)
    assert "8 rows became 10" in joined.changes[0]


def test_the_shared_id_is_not_a_shared_category_or_a_counter():
    rng, codes = np.random.default_rng(0), [f"P{at:02}" for at in range(30)]
    table = table_of(no=range(1, 31), sex=["f", "m"] * 15, patient=codes, x=rng.random(30))
    other = table_of(line=range(1, 31), sex=["m", "f"] * 15, Patient=codes[::-1], y=rng.random(30))
    assert shared_id(table, other) == ("patient", "Patient")
    assert [column.name for column in join(table, other).columns[4:]] == ["line", "y"]  # “sex” agrees
    assert shared_id(table, table_of(a=rng.random(9), b=rng.random(9))) is None


def test_a_namesake_that_differs_is_kept_and_no_match_is_refused():
    table = table_of(id=list("abc"), x=[1.5, 2.5, 3.5])
    assert list(join(table, table_of(id=list("abc"), x=[1.5, 2.5, 9.5])).by_name) == ["id", "x", "x (2)"]
    with pytest.raises(InputError, match="Here they are like “a”, “b” and “c”, and there like “q”"):
        plan_join(table, table_of(id=["q"], y=[2.5]), "b", "id", "id")(table)


def test_a_joined_outcome_becomes_the_class_unless_there_is_one():
    ids, x = [f"P{at}" for at in range(20)], np.arange(20) / 7
    other = table_of(id=ids, ward=["east", "west"] * 10)
    assert join(table_of(id=ids, x=x), other, guesses_class=True).class_column.name == "ward"
    joined = join(table_of(id=ids, x=x, tree=["oak"] * 10 + ["elm"] * 10), other, guesses_class=True)
    assert (joined.class_column.name, joined.column("ward").role) == ("tree", Role.FEATURE)
    assert "The class is still “tree”" in notes(joined)


def test_documents_can_be_joined_to_their_classes():
    ids = [f"D{at}" for at in range(12)]
    table = as_documents(table_of(id=ids, note=[f"some words of {each}" for each in ids]), ["note"])
    joined = join(table, table_of(id=ids, age=np.arange(12) / 3, label=["a", "b"] * 6), guesses_class=True)
    task = Task.of(joined)
    assert (task.classes, [column.kind for column in task.features]) == (("a", "b"), [Kind.TEXT])


def test_a_model_keeps_no_joined_row():
    table, other = table_of(id=["Ann", "Bob"], x=[1.5, 2.5]), table_of(id=["Bob", "Ann"], y=[7.25, 8.25])
    kept = plan_join(table, other, "b", "id", "id").for_model(table)
    assert (kept.rows, kept.writes, kept(table)) == (None, ("y",), table)
    assert "Ann" not in str(step_document(kept))
