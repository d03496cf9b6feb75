import numpy as np
import pandas as pd
import pytest

from lvqstudio.data.column import Role
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.preparation.steps import (
    ChooseClass,
)
from lvqstudio.data.roles.assignment import set_role
from lvqstudio.data.summary.checks import warnings
from tests.data.helpers import choice

CLASSES = np.repeat(["a", "b", "c"], 100)
CODES = np.repeat([0.0, 1, 2], 100)
NOISE = np.random.default_rng(0).random(300)


def table_with(classes=CLASSES, **columns):
    return ChooseClass("class")(from_frame(pd.DataFrame({"noise": NOISE, **columns, "class": classes})))


@pytest.mark.parametrize(
    "leak",
    [
        CLASSES,
        CODES,
        CODES + NOISE,
        np.arange(300),
        np.where(NOISE.min() < NOISE, CODES, 1),
        CODES * 5 + NOISE.round(),
    ],
    ids=["copy", "codes", "ranges", "row numbers", "one slip", "finer codes"],
)
def test_a_column_that_gives_the_class_away(leak):
    table = table_with(leak=leak)
    (note,) = warnings(table)
    assert note.about == ("leak",)
    assert warnings(note.choices[0].edit(table)) == ()


@pytest.mark.parametrize(
    "column",
    [[f"s{i}" for i in range(300)], CODES + 1.3 * NOISE, np.ones(300)],
    ids=["unique", "good", "constant"],
)
def test_no_false_alarm(column):
    assert warnings(table_with(column=column)) == ()


def test_duplicates_can_be_left_out():
    table = table_with(other=NOISE[::-1]).take(np.r_[0:300, 0:20])
    (note,) = warnings(table)
    assert "20 rows" in note.text
    assert len(note.choices[0].edit(table)) == 300


def test_coarse_columns_may_repeat():
    assert warnings(table_with(noise=NOISE.round())) == ()


def test_small_classes_imbalance_and_rows_without_a_class():
    table = table_with(np.array(["a"] * 280 + ["b"] * 15 + ["c"] * 2 + [None] * 3, object))
    small, imbalance, unlabelled = notes = warnings(table)
    assert "“c” has fewer than 5 rows" in small.text
    assert "94.3\N{NO-BREAK SPACE}%" in imbalance.text
    assert choice(notes, "Leave out").edit(table).class_column.levels == ("a", "b")
    assert len(unlabelled.choices[0].edit(table)) == 297


def test_a_table_without_a_class_has_no_warnings():
    assert warnings(from_frame(pd.DataFrame({"a": [1, 1]}))) == ()


def test_labels_that_repeat_within_a_class_can_become_the_group():
    table = set_role(table_with(plot=[f"p{i // 2}" for i in range(300)]), ["plot"], Role.FEATURE)
    assert warnings(choice(warnings(table), "Make “plot” the group").edit(table)) == ()


def test_imbalance_names_the_remedy_and_only_a_guess_that_would_do_well():
    classes = np.random.default_rng(1).permutation(np.repeat(list("abcd"), [100, 100, 95, 5]))
    (note,) = warnings(table_with(classes))
    assert "class_weights=balanced" in note.text
    assert "%" not in note.text
