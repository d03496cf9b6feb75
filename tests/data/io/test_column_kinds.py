from dataclasses import asdict
from datetime import datetime

import pytest

from lvqstudio.data.column import Kind
from lvqstudio.data.options import DetectionLimit
from tests.data.helpers import cells, choice, contents, said


def file_with(values):
    return "value,other,class\n" + "".join(f'"{v}",{i}.5,{"ab"[i % 2]}\n' for i, v in enumerate(values.split("|")))


@pytest.mark.parametrize(
    ("values", "expected", "note"),
    [
        ("1|-2.5|+.5|1E3", [1, -2.5, 0.5, 1000], ""),
        ("１２．５|−3|4", [12.5, -3, 4], ""),
        ("1,234.5|12|1 000|2'500", [1234.5, 12, 1000, 2500], ""),
        ("1,234|12|5", [1234, 12, 5], "was read as 1234"),
        ("1.5|2,5|3.25", [1.5, 2.5, 3.25], "decimal comma"),
        ("1,5|1,234|3", [1.5, 1.234, 3], "decimal comma"),
        ("12.5%|3 %|40%", [12.5, 3, 40], "percentages"),
        ("$1,200.50|-$3|$4", [1200.5, -3, 4], "unit"),
        ("5 kg|7.5 kg|9 kg", [5, 7.5, 9], "unit"),
        ("1.5|<0.5|>100|≤ 2", [1.5, 0.5, 100, 2], "“<0.5”, first on line 3"),
        ("<0.1|<0.2|<0.1", [0.1, 0.2, 0.1], "<0.1"),
        ("%12|%3.5", [12, 3.5], "percentages"),
        ("1.5|-999|-2", [1.5, None, -2], "“-999” were read as missing"),
        ("1.5|-999|-850", [1.5, -999, -850], ""),
        ("<0.5|<0.5|<0.5", [0.5, 0.5, 0.5], "<0.5"),
        ("1|NA|n/a|-|None|2", [1, None, None, None, None, 2], "read as missing"),
        ("1|inf|-Infinity|1e999|2", [1, None, None, None, 2], "“inf” on line 3"),
        ("ND|ND|n.d.|1.5", [None, None, None, 1.5], "“ND” on line 2"),
        ("<LOD|2|BDL|Below detection|1.5|-999", [1.5, 2, 1.5, 1.5, 1.5, None], "1.5, its lowest number"),
        ("< LOQ|<0.5|<0.2|3", [0.2, 0.5, 0.2, 3], "0.2, its lowest stated limit"),
        ("<LOD|<LOD", [0, 0], "holds no number"),
        ("50.1 H|3.2 L|4.0*|60.5H|9", [50.1, 3.2, 4, 60.5, 9], "without the flag"),
        ("3.2 L|8|9", [3.2, 8, 9], "without the flag"),
        ("3.2 L|1.5 L|4 L|2", [3.2, 1.5, 4, 2], "with a unit"),
        ("5 mg/L H|2 mg/L", [5, 2], "without the flag"),
        ("(8.63)|2.5|(1,200.5)", [-8.63, 2.5, -1200.5], "as negative"),
        ("$4|($3)", [4, -3], "as negative"),
        ("5mg|7.5mg", [5, 7.5], "unit"),
        ("1|#DIV/0!|#VALUE!|#REF!", [1, None, None, None], "#DIV/0!"),
        ("1.5|2.5|3.5|spilled", [1.5, 2.5, 3.5, None], "“spilled” on line 5"),
        ("1e300|0.1|9007199254740992", [1e300, 0.1, 2**53], ""),
    ],
)
def test_numbers(read, values, expected, note):
    table = read(file_with(values))
    assert (table.columns[0].kind, cells(table.columns[0])) == (Kind.NUMERIC, expected)
    assert note in said(table) if note else not table.notes


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ("01|1|010|01", Kind.NOMINAL),
        ("<100|100<=X<500|>=500|<100", Kind.NOMINAL),
        ("4th|5th|6th", Kind.NOMINAL),
        ("<5|>5|<5", Kind.NOMINAL),
        ("0|1|2|3+|0|1|2|3+", Kind.NOMINAL),
        ("0|1|>1|0|1|>1", Kind.NOMINAL),
        ("True|False|TRUE", Kind.NOMINAL),
        ("None|Mild|-|+", Kind.NOMINAL),
        ("EU|NA|AS", Kind.NOMINAL),
        ("5 kg|300 g|2 lb", Kind.NOMINAL),
        ("500 mL|2 L|1.5 L", Kind.NOMINAL),
        ("2H|4H|2H", Kind.NOMINAL),
        ("1|2|2*|1|2|2*", Kind.NOMINAL),
        ("(1)|(2)|(1)", Kind.NOMINAL),
        ("detected|not detected|detected", Kind.NOMINAL),
        ("1.2.10|1.2.11|1.2.10", Kind.NOMINAL),
        ("S1|S2|S3|S4|S5|S6", Kind.TEXT),
        ("123456789012345678|123456789012345679", Kind.TEXT),
    ],
)
def test_labels_stay_as_typed(read, values, kind):
    column = read(file_with(values)).columns[0]
    assert (column.kind, cells(column)) == (kind, values.split("|"))


@pytest.mark.parametrize("odd", ["U", "none", "<1"])
def test_a_rare_word_among_coded_classes_is_a_class(read, odd):
    table = read("mass,grade\n" + "1.5,1\n2.5,2\n" * 50 + f"3.5,{odd}\n")
    assert table.class_column.levels == ("1", "2", odd)


@pytest.mark.parametrize(("rule", "value"), [(DetectionLimit.HALF, 0.25), (DetectionLimit.MISSING, None)])
def test_detection_limits_can_be_read_otherwise(read, rule, value):
    text = file_with("1.5|<0.5|<LOD")
    options = choice(read(text).notes, f"Read as {rule}").options
    assert cells(read(text, **asdict(options)).columns[0]) == [1.5, value, value]


def test_na_is_a_gap_among_labels_unless_the_file_spells_gaps_otherwise(read):
    assert contents(read("a,sex\nNA,male\n2,NA\n3,male\n"))["sex"] == ["male", None, "male"]
    assert contents(read("a,sex\n1,male\n2,NA\n3,male\n"))["sex"] == ["male", None, "male"]
    kept = read("a,sex\n,male\n2,NA\n3,male\n")
    assert contents(kept)["sex"] == ["male", "NA", "male"]
    assert "NA" in choice(kept.notes, "Read as missing").options.missing


def test_numbers_that_were_taken_for_labels_say_so(read):
    text = file_with("1.5|low|high|low")
    options = choice(read(text).notes, "Read as numbers").options
    assert cells(read(text, **asdict(options)).columns[0]) == [1.5, None, None, None]


def test_a_label_does_not_set_the_decimal_mark(read):
    assert contents(read('a,b\n1.234,"1,5"\n2,x\n3,y\n'))["a"] == [1.234, 2, 3]


def test_missing_markers_can_be_given(read):
    table = read("a,b\n-999,NA\n2,lost\nNA,x\n4,x\n", missing=("-999", "lost"))
    assert contents(table) == {"a": [None, 2, None, 4], "b": ["NA", None, "x", "x"]}


def test_a_point_that_may_set_off_thousands_gets_a_note(read):
    text = "a;b\n1.234;x\n980;y\n"
    table = read(text)
    assert contents(table)["a"] == [1.234, 980]
    assert contents(read(text, **asdict(choice(table.notes, "Decimal comma").options)))["a"] == [1234, 980]


@pytest.mark.parametrize(
    "values",
    [
        "2024-01-31|2024-02-01 13:30",
        "2024/1/31|2024-02-01T14:30:00+01:00",
        "31/01/2024|01/02/2024 13:30",
        "1/31/24|2/1/24 1:30 PM",
        "31.01.2024|1.2.2024 13:30:00",
        "31JAN2024|01FEB2024 13:30",
        "31 Jan 2024|February 1, 2024 13:30",
        "2024년 1월 31일|2024年2月1日 13:30",
    ],
)
def test_dates(read, values):
    table = read(file_with(values))
    assert cells(table.columns[0]) == [datetime(2024, 1, 31), datetime(2024, 2, 1, 13, 30)]
    assert "day-first" not in said(table)


def test_dates_that_could_be_either_way_say_so(read):
    text = file_with("01/02/2024|03/04/2024")
    table = read(text)
    assert cells(table.columns[0])[0] == datetime(2024, 2, 1)
    options = choice(table.notes, "Month first").options
    assert cells(read(text, **asdict(options)).columns[0])[0] == datetime(2024, 1, 2)


def test_serial_dates_are_offered_as_dates(read):
    table = read("test day,class\n45322,a\n45323,b\n")
    assert cells(choice(table.notes, "Read as dates").edit(table).columns[0])[0] == datetime(2024, 1, 31)


def test_labels_that_differ_in_case_or_spacing_can_be_merged(read):
    table = read("a,class\n1,red oak\n2,Red  Oak\n3,red oak\n4,elm\n")
    merged = choice(table.notes, "Merge them").edit(table)
    assert len(table.class_column.levels) == 3
    assert (cells(merged.class_column), merged.notes) == (["red oak"] * 3 + ["elm"], ())


def test_accents_in_two_forms_are_one_label(read):
    assert read("a,class\n1,rose\u0301\n2,rosé\n3,red\n").class_column.levels == ("red", "rosé")


def test_a_gap_code_can_be_kept(read):
    text = file_with("1.5|-999")
    options = choice(read(text).notes, "Keep them as values").options
    assert cells(read(text, **asdict(options)).columns[0]) == [1.5, -999]


def test_a_lone_leading_zero_among_measurements_is_a_number(read):
    assert cells(read(file_with("|".join(["05", *map(str, range(20, 40))]))).columns[0]) == [5, *range(20, 40)]


@pytest.mark.parametrize(("cell", "value"), [("<LOD", 0), ("4.0*", 4), ("(2.5)", -2.5), ("7 H", 7), ("ND", None)])
def test_a_single_new_case_is_read_as_a_model_asks(read, cell, value):
    assert cells(read(file_with(cell), kinds={"value": Kind.NUMERIC}).columns[0]) == [value]


def test_a_minus_at_the_end_is_negative_among_numbers_but_not_among_grades(read):
    table = read("change,grade\n" + "1.5-,1\n2.25,2-\n0.5-,2\n" * 4)
    assert contents(table) == {"change": [-1.5, 2.25, -0.5] * 4, "grade": ["1", "2-", "2"] * 4}
    assert "read as negative" in said(table)


def test_labels_that_differ_by_an_invisible_space_can_be_merged(read):
    table = read("mass,tree\n1,oak\n2,oak\u200b\n3,oak\n4,elm\n")
    assert table.notes[-1].choices[0].edit(table).column("tree").levels == ("elm", "oak")
