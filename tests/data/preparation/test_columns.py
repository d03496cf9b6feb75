from dataclasses import replace

import numpy as np
import pytest

from lvqstudio.data.column import Kind
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.preparation.columns import MarkMissing, OrderLabels, RenameColumn, naming_steps
from lvqstudio.data.preparation.derive import Derive, Operation
from lvqstudio.data.preparation.recoding import recoding_steps, value_counts
from lvqstudio.data.preparation.steps import RenameLabels
from lvqstudio.data.preparation.typed_values import split_values
from lvqstudio.data.summary.columns import sort_order
from lvqstudio.errors import InputError
from lvqstudio.model.task import Task

TABLE = read_text(
    "a,b,start,end,q1,q2,class\n1,0,2024-01-01,2024-03-01,agree,no,mild\n100,9,2024-01-01,,no,agree,severe\n"
    "9,,2024-01-02,2024-01-01,no,never,absent\n"
)
NAN = np.nan


def applied(steps, table=TABLE):
    for step in steps:
        table = step(table)
    return table


def holds(table, name, values):
    return np.allclose(table.column(name).values, values, equal_nan=True)


@pytest.mark.parametrize(
    ("operation", "columns", "values"),
    [
        (Operation.RATIO, "a b", [NAN, 100 / 9, NAN]),
        (Operation.DIFFERENCE, "a b", [1, 91, NAN]),
        (Operation.SUM, "a b a", [2, 209, NAN]),
        (Operation.LOG, "b", [NAN, np.log(9), NAN]),
        (Operation.LOG10, "a", [0, 2, np.log10(9)]),
        (Operation.DAYS, "start end", [60, NAN, -1]),
    ],
)
def test_derived_columns(operation, columns, values):
    assert holds(Derive("new", operation, tuple(columns.split()))(TABLE), "new", values)


def test_an_undefined_value_is_told_and_a_bad_derivation_is_refused():
    assert Derive("r", Operation.RATIO, ("a", "b"))(TABLE).changes == (
        "“r” was derived as “a” / “b” (missing in 1 row where the divisor is 0)",
    )
    for name, operation, columns, cause in (
        ("a", Operation.LOG, ("b",), "already a column"),
        ("n", Operation.SUM, ("b",), "two or more"),
        ("n", Operation.DAYS, ("a", "b"), "not dates"),
        ("n", Operation.LOG, ("q1",), "cannot be numeric"),
    ):
        with pytest.raises(InputError, match=cause):
            Derive(name, operation, columns)(TABLE)


def test_a_code_is_missing_only_in_its_own_columns():
    table = MarkMissing(("a", "q2", "start"), ("9.0", "Never"))(TABLE)
    assert holds(table, "a", [1, 100, NAN])
    assert holds(table, "b", [0, 9, NAN])
    assert table.column("q2").levels == ("agree", "no")
    assert table.changes == ("“9.0” or “Never” in “a” and “q2” was taken as missing (2 cells)",)


@pytest.mark.parametrize("text", ["-99; 999", "-99, 999", "-99 999", "999,-99"])
def test_codes_can_be_listed_in_the_usual_ways(text):
    assert set(split_values(text)) == {"-99", "999"}


def test_a_word_among_numbers_leaves_numbers_once_it_is_missing():
    table = read_text("x,class\n" + "1,a\n2,b\nrefused,a\n" * 6)
    assert table.column("x").kind is Kind.NOMINAL
    assert holds(MarkMissing(("x",), ("refused",))(table), "x", [1, 2, NAN] * 6)


def test_numbers_are_named_or_recoded_all_at_once():
    assert RenameLabels("b", {"0": "no", "9": "yes"})(TABLE).column("b").levels == ("no", "yes")
    assert holds(RenameLabels("b", {"0": "9", "9": "0"})(TABLE), "b", [9, 0, NAN])


def test_answers_of_many_columns_are_scored_together():
    columns = [TABLE.column("q1"), TABLE.column("q2")]
    assert value_counts(columns) == {"agree": 2, "never": 1, "no": 3}
    table = applied(recoding_steps(columns, {"agree": "2", "never": "0", "no": "1"}, False))
    assert holds(table, "q1", [2, 1, 1])
    assert holds(table, "q2", [1, 2, 0])
    assert table.changes == ("“q1” and “q2” were recoded (agree → 2, never → 0, no → 1)",)


def test_the_order_of_the_classes_reaches_training_and_sorting():
    table = applied(recoding_steps([TABLE.class_column], {"severe": "bad", "mild": "mild", "absent": "absent"}, True))
    assert Task.of(table).classes == ("bad", "mild", "absent")
    assert sort_order(table.class_column).tolist() == [1, 0, 2]
    assert OrderLabels("class", ("gone", "mild"))(TABLE).class_column.levels == ("mild", "absent", "severe")


def test_a_name_keeps_its_place_and_loses_a_former_unit():
    table = RenameColumn("b", "dose (mg)")(TABLE)
    table = table.with_columns([replace(table.columns[1], unit="mg")])
    assert naming_steps(table.columns[1:2], "dose", "mg") == []
    assert [c.title for c in applied(naming_steps(table.columns[:2], None, "g"), table).columns[:2]] == [
        "a (g)",
        "dose (g)",
    ]
    with pytest.raises(InputError, match="already a column"):
        RenameColumn("a", "b")(TABLE)
