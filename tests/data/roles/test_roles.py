import random

import pytest

from lvqstudio.data.column import Kind
from lvqstudio.data.roles.assignment import assign_roles, require_class
from lvqstudio.errors import InputError
from tests.data.helpers import choice, roles

ROWS = 60
COLUMNS = {
    "measure": [f"{i * 7 % 41}.5" for i in range(ROWS)],
    "labels": ["abc"[i % 3] for i in range(ROWS)],
    "binary": [f"{i % 2}.0" for i in range(ROWS)],
    "folds": [i % 10 for i in range(ROWS)],
    "score": [i % 16 for i in range(ROWS)],
    "counter": list(range(1, ROWS + 1)),
    "shuffled": random.Random(0).sample(range(ROWS), ROWS),
    "rising": [100 + i * i for i in range(ROWS)],
    "text": [f"see page {i} there" for i in range(ROWS)],
    "dates": [f"{1950 + i}-01-02" for i in range(ROWS)],
    "constant": ["ok"] * ROWS,
    "sparse": ["", "", "redo"] + [""] * (ROWS - 4) + ["spilt"],
    "remarks": ["", "redo", "ok"] * (ROWS // 3),
    "status": [2, 2, 0] * (ROWS // 3),
    "split": ["train", "test"] * (ROWS // 2),
    "from 500": list(range(500, 500 + ROWS)),
    "scattered": [i * 7919 % 1000 for i in range(ROWS)],
    "empty": [""] * ROWS,
    "visits": [f"P{i // 4}" for i in range(ROWS)],
    "numbered visits": [100 + i // 4 for i in range(ROWS)],
    "some twice": [f"P{i % 52}" for i in range(ROWS)],
    "one twice": [f"P{i % 59}" for i in range(ROWS)],
}


def table_text(rows=ROWS, **columns):
    lines = zip(*([name, *COLUMNS[kind][:rows]] for name, kind in columns.items()), strict=True)
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"a": "labels", "b": "measure", "c": "labels"}, "c"),
        ({"a": "labels", "b": "measure", "c": "binary"}, "c"),
        ({"a": "measure", "b": "score"}, "b"),
        ({"a": "labels", "b": "measure", "c": "score"}, "a"),
        ({"a": "measure", "Class": "binary", "fold": "folds"}, "Class"),
        ({"species": "labels", "a": "measure", "sex": "labels"}, "species"),
        ({"soil_type": "labels", "sex": "labels", "a": "measure"}, "soil_type"),
        ({"a": "measure", "b": "labels", "c": "text", "d": "dates", "e": "constant", "f": "empty"}, "b"),
        ({"a": "measure", "b": "empty"}, "b"),
        ({"a": "measure", "b": "binary", "Comments": "remarks"}, "b"),
        ({"a": "measure", "b": "labels", "c": "sparse"}, "b"),
        ({"a": "measure", "b": "labels", "fold": "folds"}, "b"),
        ({"a": "measure", "b": "binary", "set": "split", "visit_complete": "status"}, "b"),
        ({"a": "measure", "course_complete": "binary"}, "course_complete"),
        ({"a": "labels", "y position": "folds", "c": "score"}, "a"),
        ({"a": "binary", "b": "measure", "c": "rising"}, "a"),
        ({"a": "measure", "group": "binary", "c": "rising"}, "group"),
        ({"vendor": "labels", "class": "rising"}, "class"),
    ],
)
def test_the_class_is_guessed(read, columns, expected):
    assert read(table_text(**columns)).class_column.name == expected


@pytest.mark.parametrize(
    ("name", "kind", "rows", "role"),
    [
        ("PatientID", "rising", 5, "id"),
        ("No.", "counter", 5, "id"),
        ("sample", "rising", ROWS, "id"),
        ("plant", "counter", ROWS, "id"),
        ("plant", "shuffled", ROWS, "id"),
        ("plant", "from 500", ROWS, "id"),
        ("Sample number", "scattered", ROWS, "id"),
        ("sampleid", "scattered", ROWS, "id"),
        ("样品编号", "scattered", ROWS, "id"),
        ("Unnamed: 0", "scattered", ROWS, "id"),
        ("patient", "visits", ROWS, "group"),
        ("Study subject no.", "numbered visits", ROWS, "group"),
        ("SampleID", "some twice", ROWS, "group"),
        ("donor", "one twice", ROWS, "id"),
        ("patient age", "numbered visits", ROWS, "feature"),
        ("sample 2", "numbered visits", ROWS, "feature"),
        ("sample", "measure", ROWS, "feature"),
        ("animal", "labels", ROWS, "feature"),
        ("lipid", "scattered", ROWS, "feature"),
        ("leaves", "counter", 5, "feature"),
        ("mass", "rising", ROWS, "feature"),
        ("age", "counter", ROWS, "id"),
        ("acid", "rising", ROWS, "feature"),
        ("ID", "measure", ROWS, "feature"),
        ("remark", "text", ROWS, "ignored"),
        ("seen", "dates", ROWS, "ignored"),
    ],
)
def test_which_columns_are_features(read, name, kind, rows, role):
    table = read(table_text(rows, **{name: kind}, a="measure", b="labels"))
    assert roles(table) == [role, "feature", "class"]
    assert bool(table.notes) == (role != "feature")


def test_an_id_can_be_made_a_feature(read):
    table = read(table_text(id="counter", b="labels"))
    changed = choice(table.notes, "Use as a feature").edit(table)
    assert (roles(changed), changed.notes) == (["feature", "class"], ())


def test_a_coded_class_is_nominal_only_while_it_is_the_class(read):
    table = read(table_text(a="labels", b="measure", c="binary"))
    assert require_class(table).levels == ("0", "1")
    column = assign_roles(table, "a").column("c")
    assert (column.kind, column.role, column.values[:2].tolist()) == (Kind.NUMERIC, "feature", [0, 1])


def test_the_class_is_guessed_again_without_ignored_and_group_columns(read):
    table = read(table_text(a="measure", b="binary", c="labels", d="folds"))
    assert roles(assign_roles(table, ignore=["d"], group="c")) == ["feature", "class", "group", "ignored"]
    with pytest.raises(InputError, match="no column “z”"):
        assign_roles(table, ignore=["z"])
    with pytest.raises(InputError, match="cannot be both"):
        assign_roles(table, "c", ["c"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table_text(a="measure", b="rising"), "numbers on a scale"),
        (table_text(a="measure", label="constant"), "the same class"),
        (table_text(a="measure", label="empty"), "is empty"),
        (table_text(a="dates"), "no class column"),
        ("a,class\n" + "".join(f"1.5,c{i}\n" for i in range(3000)), r"^Is “class” really .*\? It has 3,000"),
    ],
    ids=["numeric", "one class", "empty", "none", "thousands"],
)
def test_a_class_that_cannot_be_learnt_is_explained(read, text, message):
    with pytest.raises(InputError, match=message):
        require_class(read(text))


def test_ignoring_the_last_column_makes_the_one_before_it_the_class(read):
    table = read(table_text(a="labels", b="binary", c="measure"))
    assert (table.class_column.name, assign_roles(table, ignore=["c"]).class_column.name) == ("a", "b")


def test_the_offer_to_merge_labels_outlasts_a_change_of_role(read):
    table = assign_roles(read("tree,site\noak,x\nOak,y\noak,x\nelm,y\n"), "tree")
    assert choice(table.notes, "Merge them").edit(table).class_column.levels == ("elm", "oak")


def test_a_guessed_group_can_be_changed(read):
    table = read(table_text(patient="visits", site="folds", b="labels"))
    assert roles(choice(table.notes, "Use as an ID").edit(table))[0] == "id"
    assert roles(choice(table.notes, "Use as a feature").edit(table))[0] == "feature"
    by_site = assign_roles(table, group="site")
    assert (roles(by_site), by_site.notes) == (["id", "group", "class"], ())


def test_subjects_are_the_group_unless_their_column_is_the_class(read):
    assert roles(read(table_text(patient="numbered visits", a="measure", b="visits"))) == ["group", "feature", "class"]
    table = read(table_text(a="measure", b="labels", subject="visits"))
    assert roles(table) == ["feature", "feature", "class"]
    assert roles(assign_roles(table, "b")) == ["feature", "class", "group"]


def test_a_column_that_never_varies_does_not_keep_text_from_being_read_as_documents(read):
    rows = "".join(f"parcel {number} came late,{'ab'[number % 2]},checked\n" for number in range(12))
    table = read("note,complaint,state\n" + rows)
    assert roles(table) == ["text", "class", "ignored"]


def question(table):
    return next((note for note in table.notes if note.is_question), None)


@pytest.mark.parametrize(
    ("columns", "expected", "asks"),
    [
        ({"id": "counter", "Survived": "binary", "fare": "measure", "port": "labels"}, "Survived", False),
        ({"class": "labels", "age": "measure", "survived": "binary"}, "survived", True),
        ({"type": "labels", "cap": "labels", "veil_type": "labels", "habitat": "labels"}, "type", True),
        ({"arm": "labels", "a": "measure", "sex": "labels"}, "sex", True),
        ({"arm": "labels", "Q1": "status", "Q2": "status"}, "arm", False),
        ({"a": "measure", "b": "measure", "c": "labels"}, "c", False),
    ],
)
def test_names_places_and_values_are_weighed(read, columns, expected, asks):
    table = read(table_text(**columns))
    assert (table.class_column.name, bool(question(table))) == (expected, asks)


def test_the_question_names_the_candidates_and_any_answer_ends_it(read):
    table = read(table_text(a="measure", type="labels", habitat="labels"))
    assert question(table).text == "Which column is the class? “habitat” was taken. It could also be “type”."
    answers = [answer.edit(table) for answer in question(table).choices]
    assert [(each.class_column.name, question(each)) for each in answers] == [("habitat", None), ("type", None)]


@pytest.mark.parametrize("band", ["{}", "X{}", "{} nm"])
@pytest.mark.parametrize("values", ["measure", "status"])
def test_a_band_of_a_spectrum_is_never_the_class(read, band, values):
    bands = {band.format(400 + 2 * at): values for at in range(30)}
    assert (
        read(table_text(origin="labels", replicate="status", instrument="labels", **bands)).class_column.name
        == "origin"
    )
    assert read(table_text(name="text", **bands)).class_column is None
