import numpy as np
import pandas as pd
import pytest

from lvqstudio.data.io.reading import read_text
from lvqstudio.data.options import DetectionLimit, ReadOptions
from lvqstudio.data.preparation.conditions import keep_text, parse_keep
from lvqstudio.data.preparation.rows import LeaveOutRows
from lvqstudio.data.preparation.steps import ChooseClass
from lvqstudio.data.sequences import gathered
from lvqstudio.data.table import SequenceLayout
from lvqstudio.errors import InputError
from lvqstudio.storage.steps import step_document

TABLE = read_text(
    "id,age,age>65,seen,site,class\nAnn,70,1,2024-01-05,New York,a\nBob,30,0,2024-03-01,Oslo,b\n"
    "Cy,,0,,Oslo,c\nDi,18,0,2024-02-01,,a\nEd,55.5,0,2024-02-02,Oslo,b\nFay,41,0,2024-02-03,Oslo,b\n"
)


def names(table):
    return " ".join(table.to_frame()["id"])


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("age>=55,5", "Ann Ed"),
        ("age < 30", "Di"),
        ("age!=30", "Ann Cy Di Ed Fay"),
        ("age!=", "Ann Bob Di Ed Fay"),
        ("age>65=1", "Ann"),
        ("age>65", "Ann"),
        ("site==new york", "Ann"),
        ("class=a|c", "Ann Cy Di"),
        ("seen<=2024-02-01", "Ann Di"),
    ],
)
def test_conditions(text, kept):
    step = parse_keep(text, TABLE)
    assert names(step(TABLE)) == kept
    assert parse_keep(keep_text(step), TABLE) == step


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age", "COL=VALUE"),
        ("weight>3", "no column “weight”"),
        ("age>old", "is not one"),
        ("age>1,500", "1500 or 1.5"),
        ("age>200", "no row where"),
        ("site!=Olso", "No row has “Olso”"),
        ("site>2", "cannot be numeric"),
        ("seen<01/02/2024", "2024-01-31"),
    ],
)
def test_a_bad_condition_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_keep(text, TABLE)(TABLE)


def test_a_condition_is_told_with_its_count_and_drops_an_empty_class():
    kept = parse_keep("age>=30", TABLE)(TABLE)
    assert kept.class_column.levels == ("a", "b")
    assert kept.changes == (
        "only rows where “age” is at least 30 were kept, which left out 2 of 6, 1 of them with no value there",
    )


def test_no_id_reaches_a_model_or_a_report():
    by_name, by_hand = parse_keep("id!=Bob", TABLE), LeaveOutRows.of(TABLE, [1])
    for step in (by_name, by_hand):
        assert step.for_model(TABLE) is None
        assert names(step(TABLE)) == "Ann Cy Di Ed Fay"
        assert "Bob" not in step(TABLE).changes[0]
    assert "Bob" not in str(step_document(by_hand))


def cases(seed, with_id):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.permutation(40) + 0.5, "y": rng.integers(0, 3, 40), "z": rng.random(40).round(2)})
    frame["class"] = rng.choice(["a", "b"], 40)
    if with_id:
        frame.insert(0, "id", [f"P{at}" for at in range(40)])
    return frame, rng.choice(35, 6, replace=False)


def read(frame, **options):
    return read_text(frame.to_csv(index=False), options=ReadOptions(**options))


@pytest.mark.parametrize("with_id", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_selected_rows_are_found_again_in_a_file_that_was_sorted_and_added_to(seed, with_id):
    frame, rows = cases(seed, with_id)
    step = LeaveOutRows.of(read(frame[:35]), rows)
    later = ChooseClass("y")(read(frame.drop(rows[0]).sort_values("z")))
    assert set(step(later).column("x").values) == set(frame.drop(rows)["x"])
    assert "1 of the 6 rows that you left out could not be found" in step(later).notes[-1].text


def test_selected_rows_are_found_again_when_a_column_is_read_in_another_way():
    frame, rows = cases(0, False)
    frame["z"] = frame["z"].astype(str).where(frame.index != rows[0], "<0.5")
    step = LeaveOutRows.of(read(frame), rows)
    assert set(np.flatnonzero(step.left_out(read(frame, detection_limit=DetectionLimit.HALF)))) == set(rows)


def test_of_equal_rows_only_the_selected_one_goes():
    table = read_text("x,y,class\n1,2,a\n1,2,a\n3,4,b\n1,2,a\n")
    assert LeaveOutRows.of(table, [1]).left_out(table).tolist() == [False, True, False, False]
    with pytest.raises(InputError, match="no rows"):
        LeaveOutRows.of(table, range(4))(table)


def test_a_selected_sequence_goes_with_all_its_frames():
    table = read_text("walk,x,class\n" + "".join(f"W{at % 3},{at / 7},{'aab'[at % 3]}\n" for at in range(12)))
    step = LeaveOutRows.of(gathered(table, SequenceLayout("walk")), [1])
    assert np.flatnonzero(step.left_out(table)).tolist() == [1, 4, 7, 10]
