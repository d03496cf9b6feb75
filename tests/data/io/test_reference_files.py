"""The reference files, which are not part of the project, and Weka's own examples."""

import json

import pytest

from lvqstudio.data.io.reading import read_table
from lvqstudio.data.summary.describe import describe
from lvqstudio.errors import InputError
from tests.data.helpers import WEKA_EXAMPLES


def differences(path, expected):
    try:
        found = describe(read_table(path))
    except InputError as error:
        if "refused" not in expected or f"line {expected['refused']['line']}:" not in str(error):
            yield str(error)
        return
    if "refused" in expected or len(found["columns"]) != len(expected["columns"]):
        yield found
        return
    if "note" in expected and not found["notes"]:
        yield "no note"
    yield from (key for key in ("rows", "weight_sum") if found.get(key) != expected.get(key))
    for column, wanted in zip(found["columns"], expected["columns"], strict=True):
        for key, value in wanted.items():
            if value is not None and column.get(key) != (pytest.approx(value) if key == "mean" else value):
                yield column
        if path.suffix == ".arff" and list(column.get("counts", ())) != list(wanted.get("counts", ())):
            yield "labels out of their declared order"


def test_every_reference_input_is_read_or_refused_as_expected(shared):
    cases = json.loads((shared / "inputs/expected.json").read_text("utf-8"))
    faults = {name: list(differences(shared / "inputs" / name, case)) for name, case in cases.items()}
    assert cases
    assert {name: found for name, found in faults.items() if found} == {}


@pytest.mark.skipif(not WEKA_EXAMPLES.is_dir(), reason="Weka is not installed")
def test_wekas_examples_open_with_their_last_attribute_as_the_class():
    tables = [read_table(path) for path in WEKA_EXAMPLES.glob("*.arff*")]
    assert tables
    for table in tables:
        assert table.class_column is table.columns[-1]
        assert table.class_column.kind == ("numeric" if table.name.startswith("cpu") else "nominal")


@pytest.mark.parametrize(
    ("name", "shape", "class_name", "labels", "missing"),
    [
        ("reading/a3_codes.csv", (30, 3), "group", 2, 5),
        ("reading/a6_class.csv", (30, 5), "Survived", 2, 0),
        ("reading/a7_padded.txt", (30, 4), "x4", 2, 0),
        ("reading/a8_apostrophes.csv", (30, 3), "x3", 2, 0),
        ("reading/a9_orange.tab", (30, 4), "kind", 2, 0),
        ("reading/b1_multiselect.csv", (30, 4), "group", 2, 0),
        ("reading/b2_qualtrics.csv", (30, 6), "Condition", 2, 0),
        ("reading/b3_index.csv", (30, 5), "result", 2, 1),
        ("reading/b4_columns.csv", (12, 22), "Label", 2, 0),
        ("reading/b5_merged.xlsx", (30, 3), "species", 3, 0),
        ("reading/b6_two_headers.xlsx", (30, 6), "Treatment", 2, 0),
        ("reading/b7_censored.csv", (30, 4), "group", 2, 0),
        ("reading/b10_times.csv", (30, 3), "group", 2, 0),
        ("reading/c1_padded.txt", (24, 9), "x9", 2, 0),
        ("reading/c2_orange.csv", (30, 4), "type", 2, 0),
        ("reading/c3_geo.txt", (12, 23), "state", 2, 0),
        ("clinic/pbc_merged_codes.xlsx", (312, 20), "Status", 3, 64),
        ("lab/coffee.csv.gz", (180, 1846), "Origin", 3, 0),
    ],
)
def test_files_as_they_come(shared, name, shape, class_name, labels, missing):
    table = read_table(shared / "faults" / name)
    assert (len(table), len(table.columns)) == shape
    assert (table.class_column.name, len(table.class_column.levels)) == (class_name, labels)
    assert sum(column.is_missing().sum() for column in table.columns) == missing
