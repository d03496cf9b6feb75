"""Tables as other programs write them."""

import csv
import io
import json
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio.data.column import Kind, Role
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.options import DetectionLimit
from tests.data.helpers import cells, choice, contents, roles, said

TREES = ["oak", "elm"] * 6


def text_of(rows, separator=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def table_of(separator=",", **columns):
    return text_of([list(columns), *zip(*columns.values(), strict=True)], separator)


@pytest.mark.parametrize("padding", ["{:<6}", "{:>6}", "{:^8}", "{:<4}"])
@pytest.mark.parametrize("header", [[], [["a", "b", "tree"]]])
def test_padding_between_spaces_is_no_cell(read, padding, header):
    rows = [[str(50 + i * 7 % 13), str(i * 5 % 11), "pear" if i % 3 else "fig"] for i in range(400)]
    table = read("".join(" ".join(map(padding.format, row)) + "\n" for row in header + rows), "a.txt")
    assert [cells(column) for column in table.columns[1:]] == [[float(r[1]) for r in rows], [r[2] for r in rows]]


@pytest.mark.parametrize("separator", [",", ", ", ";", "\t", " "])
def test_apostrophes_around_cells_are_quotes(read, separator):
    table = read("".join(separator.join([f"{i}.5", f"0.{i}", f"'{i % 2 * 2 - 1}'"]) + "\n" for i in range(12)))
    assert (len(table), table.class_column.levels) == (12, ("-1", "1"))


def test_an_apostrophe_within_a_word_is_kept(read):
    assert contents(read("mass,owner\n1,'Ann'\n2,O'Neil\n"))["owner"] == ["'Ann'", "O'Neil"]


@pytest.mark.parametrize(
    "declaration",
    [
        "tree\tcode\tmass\tsite\ndiscrete\tdiscrete\tcontinuous\tdiscrete\nclass\t\t\tmeta\n",
        "tree\tcode\tmass\tsite\nd\td\tc\td\nc\t\t\ti\n",
        "tree\tcode\tmass\tsite\nelm oak\t0 1 2\tcontinuous\tnorth south\nclass\t\tunit=g\tmeta\n",
        "Trees of 2024\n\ntree\tcode\tmass\tsite\n\ndiscrete\tdiscrete\tcontinuous\td\nclass\t\t\tmeta\n",
        "cD#tree\tD#code\tC#mass\tmD#site\n",
    ],
)
def test_orange_declares_kinds_and_roles(read, declaration):
    rows = [[tree, i % 3, f"{i}.5", ["north", "south"][i // 6]] for i, tree in enumerate(TREES)]
    table = read(declaration + text_of(rows, "\t"), "a.tab")
    assert (len(table), list(table.by_name)) == (12, ["tree", "code", "mass", "site"])
    assert roles(table) == ["class", "feature", "feature", "ignored"]
    assert table.column("code").kind is Kind.NOMINAL


@pytest.mark.parametrize("flags", ["\n", "\t\n"])
def test_oranges_flags_may_be_empty(read, flags):
    table = read("mass\ttree\nc\td\n" + flags + "1\toak\n2\telm\n", "a.tab")
    assert contents(table) == {"mass": [1, 2], "tree": ["oak", "elm"]}


def test_cases_of_single_letters_are_no_declaration(read):
    assert len(read("shape,class\nc,d\nc,m\ns,d\nc,m\n")) == 4


@pytest.mark.parametrize("kept", [(0, 1, 2), (0, 1), (0, 2)])
@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_qualtrics_export_has_only_its_responses(read, kept, separator):
    names = ["StartDate", "Status", "Duration (in seconds)", "ResponseId", "Q1", "Q2", "Arm"]
    asked = ["Start Date", "Response Type", names[2], "Response ID", "How calm,\nright now?", "Age", "Arm"]
    header = [names, asked, [json.dumps({"ImportId": name, "timeZone": "UTC"}) for name in names]]
    rows = [
        [f"2025-03-{i + 13} 10:00:00", 0, 90 + i * i, f"R_a{i}x", i % 5, 20 + i * 7 % 9, TREES[i]] for i in range(12)
    ]
    table = read(text_of([*(header[at] for at in kept), *rows], separator))
    assert (len(table), list(table.by_name), table.column("Q2").unit) == (12, names, "")
    assert roles(table) == ["ignored", "ignored", "ignored", "id", "feature", "feature", "class"]


@pytest.mark.parametrize("index", [range(12), range(3, 27, 2), [*range(7), *range(5)]])
@pytest.mark.parametrize("numbers", [{}, {"mass": np.arange(12) / 8}])
def test_the_index_of_pandas_is_an_id(read, index, numbers):
    frame = pd.DataFrame({"maker": [None, *"nsnsnsnsnsn"], **numbers, "tree": TREES}, index=list(index))
    table = read(frame.to_csv())
    assert (len(table), list(table.by_name)[1:], roles(table)[0]) == (12, list(frame), "id")


@pytest.mark.parametrize(
    "header",
    [
        "Plant,Leaf,,Root,,Tree\n,length,mass,length,mass,\n",
        ",Leaf,,Root,,\nPlant,length,mass,length,mass,Tree\n",
        "Plant,Leaf,Leaf,Root,Root,Tree\n,length,mass,length,mass,\n",
        "Harvest of 2024\nPlant,Leaf,,Root,,Tree\n,length,mass,length,mass,\n,cm,g,cm,g,\n",
        ",Leaf,Leaf,Root,Root,Tree\n,length,mass,length,mass,\nPlant,,,,,\n",
    ],
)
def test_names_in_two_rows_are_joined(read, header):
    table = read(header + text_of([f"P{i}", i + 0.5, i * 3 % 7, 2.5, i % 4, tree] for i, tree in enumerate(TREES)))
    assert list(table.by_name) == ["Plant", "Leaf length", "Leaf mass", "Root length", "Root mass", "Tree"]
    assert len(table) == 12


def test_numbered_replicates_are_joined_to_their_groups(read):
    rows = text_of([f"P{i}", i + 0.5, i * 3.1, 2.5, i / 4, tree] for i, tree in enumerate(TREES))
    table = read("Plant,Leaf,,Root,,Tree\n,1,2,1,2,\n" + rows)
    assert list(table.by_name) == ["Plant", "Leaf 1", "Leaf 2", "Root 1", "Root 2", "Tree"]


@pytest.mark.parametrize("first", ["n1,n.d.,pending", "n1,lost,pending", "Ann,#N/A,#DIV/0!"])
def test_a_first_case_without_numbers_is_not_taken_for_units(read, first):
    assert len(read(f"sample,age,score\n{first}\nn2,40,4\nn3,50,5\nn4,48,5\n")) == 4


@pytest.mark.parametrize("last", ["Average,3,#DIV/0!,", "Mean,3,,#DIV/0!", "Average,3,#DIV/0!,#DIV/0!"])
def test_a_row_of_averages_may_hold_an_error(read, last):
    table = read("name,mass,age,tree\n" + text_of([f"p{i}", 2 + i % 3, "", t] for i, t in enumerate(TREES)) + last)
    assert (len(table), table.class_column.levels) == (12, ("elm", "oak"))


def test_wekas_attribute_weights_are_passed_over(read):
    text = "@relation r\n@attribute a numeric {0.5}\n@attribute b {1}\n@attribute c {x,y} {2}\n@data\n1,1,y\n"
    table = read(text, "a.arff")
    assert contents(table) == {"a": [1], "b": ["1"], "c": ["y"]}
    assert "“a” and “c” are not used" in said(table)


@pytest.mark.parametrize("separator", [",", "\t", ";"])
@pytest.mark.parametrize("ticks", [["1,3", "2", "2,4", "1,2"], ["1,2,5", "3", "1,3", "4"]])
def test_ticks_are_no_decimals(read, separator, ticks):
    table = read(table_of(separator, time=["32.259", "8.07", "12.093"] * 4, sports=ticks * 3, tree=TREES))
    assert (contents(table)["time"][:3], contents(table)["sports"]) == ([32.259, 8.07, 12.093], ticks * 3)


@pytest.mark.parametrize("marks", [["1,5", "2", "2,5", "3,5"], ["1,3", "2", "3,1", "2,4"], ["0,5", "1", "1,2", "2,3"]])
def test_decimal_commas_are_no_ticks(read, marks):
    assert cells(read(table_of(mark=marks * 3, tree=TREES)).columns[0])[0] == float(marks[0].replace(",", "."))


@pytest.mark.parametrize(
    ("name", "word", "expected"),
    [
        ("N1 Ct", "Undetermined", 36.5),
        ("IL6", "Undetermined", 36.5),
        ("Cq", "not detected", 36.5),
        ("IL6", "not detected", 21.5),
        ("OD", "OVER", 36.5),
        ("OD", "OVRFLW", 36.5),
        ("dose", ">ULOQ", 36.5),
        ("OD", "UNDER", 21.5),
    ],
)
def test_a_word_for_one_end_of_the_range_is_that_end(read, name, word, expected):
    text = table_of(**{name: [21.5, 36.5, 30.25, *[word] * 9]}, tree=TREES)
    assert cells(read(text).columns[0])[-1] == expected
    assert cells(read(text, detection_limit=DetectionLimit.MISSING).columns[0])[-1] is None


def test_a_later_file_takes_the_high_end_from_training(read):
    table = read("IL6\nUndetermined\n22\n", kinds={"IL6": Kind.NUMERIC}, highest={"IL6": 38.5}, header_line=1)
    assert cells(table.columns[0]) == [38.5, 22]


def test_such_words_are_not_always_an_end(read):
    columns = {
        "age": [*range(60, 71), "Undetermined"],
        "bet": ["over", "under"] * 6,
        "class": [0, 1, "Undetermined"] * 4,
    }
    found = contents(read(table_of(**columns)))
    assert (found["age"][-1], found["bet"][0], found["class"][2]) == (None, "over", "Undetermined")


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 200_000), min_size=6, max_size=12, unique=True))
def test_durations_are_seconds(seconds):
    texts = [f"{s // 3600}:{s // 60 % 60:02}:{s % 60:02}" if s >= 3600 else f"{s // 60}:{s % 60:02}" for s in seconds]
    assert contents(read_text(table_of(lap=texts, tree=TREES[: len(texts)])))["lap"] == seconds


@pytest.mark.parametrize("titres", [["1:10", "1:20", "1:40"], ["1:16", "1:32", "1:128"]])
def test_titres_are_no_durations(read, titres):
    assert contents(read(table_of(titre=titres * 4, tree=TREES)))["titre"] == titres * 4


@pytest.mark.parametrize(("name", "other"), [("Visit date", "45323"), ("DOB", "45323"), ("seen", "2024-02-01")])
def test_a_spreadsheets_day_numbers_are_dates(read, name, other):
    table = read(table_of(**{name: ["45322", other] * 6}, mass=range(12), tree=TREES))
    assert cells(table.columns[0])[:2] == [datetime(2024, 1, 31), datetime(2024, 2, 1)]
    assert table.columns[0].role is Role.IGNORED
    assert choice(table.notes, "Read as numbers").options.kinds == {name: Kind.NUMERIC}


def test_other_numbers_under_a_dates_name_stay_numbers(read):
    table = read(table_of(date=range(1990, 2002), steps_per_day=range(30_000, 42_000, 1000), tree=TREES))
    assert [column.kind for column in table.columns[:2]] == [Kind.NUMERIC] * 2


@pytest.mark.parametrize("answers", [["1,3", "2", "2,3", "3", "", "1"], ["a, c", "b", "b, c", "c", "", "a"]])
def test_ticks_can_be_split_into_a_column_for_each_option(read, answers):
    table = read(table_of(sports=answers * 2, tree=TREES))
    split = choice(table.notes, "Make a column for each option").edit(table)
    assert [cells(column)[:6] for column in split.with_role(Role.FEATURE)] == [
        [1, 0, 0, 0, None, 1],
        [0, 1, 1, 0, None, 0],
        [1, 0, 1, 1, None, 0],
    ]


def test_towns_with_their_states_are_no_ticks(read):
    assert not read(table_of(town=["Salem, OR", "Salem, MA", "Bend, OR"] * 4, tree=TREES)).notes
