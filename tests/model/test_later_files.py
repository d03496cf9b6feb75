"""A saved model reads every later file as its training file was read."""

import csv

import numpy as np
import pandas as pd
import pytest
from xlsxwriter import Workbook

from lvqstudio import InputError, ReadOptions, export_codebook, load_model, read_table, save_model
from lvqstudio.analysis.explanation.file_predictions import OUTSIDE, FilePredictions
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.column import Kind, Role
from lvqstudio.data.io.other_tables import OtherTable
from lvqstudio.data.matching.later_file import read_later
from lvqstudio.data.matching.one_case import case_cells, case_sources, prepared_case
from lvqstudio.data.matching.second_file import read_test_file
from lvqstudio.data.preparation.columns import MarkMissing, OrderLabels, RenameColumn, SetUnit
from lvqstudio.data.preparation.derive import Derive, Operation
from lvqstudio.data.preparation.recoding import RecodeColumns
from lvqstudio.data.preparation.replay import apply_step
from lvqstudio.data.preparation.rows import Comparison, KeepRows, LeaveOutRows
from lvqstudio.data.preparation.split_ticks import SplitTicks
from lvqstudio.data.preparation.steps import (
    ChooseClass,
    CutIntoClasses,
    LeaveOutClasses,
    MergeLabels,
    RenameLabels,
    SetKind,
)
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.data.roles.case_kinds import ReadAsSequences
from lvqstudio.data.values.convert import convert
from lvqstudio.errors import MatchError
from lvqstudio.model.training.pipeline import train
from lvqstudio.model.training.training import Recipe
from tests.tables import blobs, recipe, table_of


def patients(count=120, seed=0):
    rng = np.random.default_rng(seed)
    status = np.arange(count) % 3
    return pd.DataFrame(
        {
            "id": [f"P{seed}x{at:03}" for at in range(count)],
            "age": rng.normal(50 + 3 * status, 9).round(1),
            "sex": np.where(rng.random(count) < 0.2, 1, 2),
            "ward": rng.choice(["north", "south", "east"], count),
            "Bilirubin (mg/dL)": np.exp(rng.normal(status / 2, 0.7)).round(2),
            "Platelets": np.where(np.arange(count) % 17 == 5, -1, rng.normal(260, 50, count).round()),
            "status": status,
        }
    )


def write_book(path, **sheets):
    with Workbook(path) as book:
        for name, frame in sheets.items():
            sheet = book.add_worksheet(name)
            for at, cells in enumerate([frame.columns, *frame.to_numpy(object)]):
                sheet.write_row(at, 0, cells)
    return path


@pytest.fixture
def write(tmp_path):
    def write(content, name="new.csv", **how):
        text = content if isinstance(content, str) else content.to_csv(index=False, **how)
        (tmp_path / name).write_text(text, "utf-8", newline="")
        return tmp_path / name

    return write


def prepared(path, *steps):
    table = read_table(path)
    for step in steps:
        table = apply_step(table, step)
    return table


@pytest.fixture
def saved(tmp_path):
    def saved(table):
        variant = VARIANTS["glvq"]
        model = train(table, Recipe(variant, variant.settings({"epochs": 3}), 0)).with_schema(table)
        save_model(model, tmp_path / "model.lvq.json")
        return load_model(tmp_path / "model.lvq.json")

    return saved


def later(model, path, *match, **others):
    return read_later(model.file_schema, lambda options: read_table(path, options), match, **others)


def cells(model, path, name, *match):
    column = later(model, path, *match).cases()[0].column(name)
    return convert(column, Kind.TEXT).values.tolist() if column.levels else column.values.tolist()


CLINIC = MarkMissing(("Platelets",), ("-1",)), MergeLabels("status", ("0", "1"), "alive")


@pytest.fixture
def clinic(write, saved):
    return saved(prepared(write(patients(), "train.csv"), *CLINIC))


def random_step(table, rng, number):
    def pick(items):
        return items[rng.integers(len(items))]

    features = table.with_role(Role.FEATURE)
    numbers = [c for c in features if c.kind is Kind.NUMERIC]
    any_one, one, other = pick([*features, table.class_column]), pick(numbers), pick(numbers)
    few = pick([c for c in (*features, table.class_column) if 1 < c.distinct() < 6])
    labels = convert(few, Kind.NOMINAL).levels
    value = pick(one.values[~one.is_missing()])
    return pick(
        [
            RenameColumn(any_one.name, pick([f"new {number}", "age", "sex"])),
            SetUnit((one.name,), pick(["%", "kg"])),
            MarkMissing((one.name, other.name), (f"{value:.15g}", "-1")),
            MarkMissing((few.name,), (pick(labels),)),
            RenameLabels(few.name, dict(zip(labels, labels[::-1], strict=True))),
            RenameLabels(few.name, {pick(labels): f"named {number}"}),
            RenameLabels(few.name, {label: str(at) for at, label in enumerate(labels)}),
            MergeLabels(few.name, labels[:2], pick([labels[0], "both"])),
            RecodeColumns((few.name, other.name), {labels[0]: "7"}, ()),
            SplitTicks(few.name, labels),
            OrderLabels(few.name, labels[::-1]),
            SetKind((few.name,), pick([Kind.NOMINAL, Kind.NUMERIC])),
            Derive(f"derived {number}", pick([Operation.RATIO, Operation.SUM]), (one.name, other.name)),
            Derive(f"log {number}", Operation.LOG, (one.name,)),
            SetRole((one.name,), Role.IGNORED),
            ChooseClass(few.name),
            CutIntoClasses(one.name, (float(np.nanmedian(one.values)),)),
            KeepRows(one.name, Comparison.AT_LEAST, (f"{np.nanquantile(one.values, 0.2):.15g}",)),
            KeepRows(few.name, Comparison.UNEQUAL, (labels[0],)),
            LeaveOutClasses(table.class_column.levels[:1]),
            LeaveOutRows.of(table, np.array([1, 4])),
        ]
    )


def can_be_learned(table):
    numbers = [c for c in table.with_role(Role.FEATURE) if c.kind is Kind.NUMERIC and c.distinct() > 6]
    column = table.class_column
    return numbers and column and column.levels and np.count_nonzero(column.counts() > 5) > 1


@pytest.mark.parametrize("seed", range(40))
def test_the_raw_file_through_the_saved_model_gives_the_answers_of_the_prepared_table(seed, write, saved, tmp_path):
    rng, frame = np.random.default_rng(seed), patients()
    frame["fat"] = [f"{value}%" for value in rng.integers(5, 40, len(frame))]
    frame["crp"] = np.where(rng.random(len(frame)) < 0.1, "<LOD", rng.integers(1, 90, len(frame)).astype(str))
    frame["status"] = frame.pop("status")
    if seed % 4 == 0:
        path = write_book(tmp_path / "raw.xlsx", a=frame.iloc[:, :-2], b=frame.iloc[::-1, [0, -2, -1]])
        other = OtherTable(path, "b", is_same_file=True)
        table = prepared(path, other.join(read_table(path), other.read(), ("id", "id")), ChooseClass("status"))
    else:
        path = write(frame, **({"sep": ";", "decimal": ","} if seed % 2 else {}))
        table = prepared(path, ChooseClass("status"))
    for number in range(10):
        try:
            changed = apply_step(table, random_step(table, rng, number))
        except InputError:
            continue
        table = changed if can_be_learned(changed) else table
    model = saved(table)
    rows = pd.Index(frame["id"]).get_indexer(table.column("id").values)
    expected = model.class_probabilities(table)
    assert len(model.predict(path)) == len(frame)
    np.testing.assert_allclose(model.predict_proba(path)[rows], expected, atol=1e-9)
    np.testing.assert_allclose(model.predict_proba(table), expected, atol=1e-9)  # not prepared twice
    test = read_test_file(table, lambda options: read_table(path, options)).test_table()
    classes = dict(zip(test.column("id").values, convert(test.class_column, Kind.TEXT).values, strict=True))
    assert [classes[each] for each in table.column("id").values] == list(convert(table.class_column, Kind.TEXT).values)


def test_a_merge_and_a_code_are_repeated_and_the_users_cells_come_back(clinic, write):
    frame = patients(30, 1).astype({"age": object})
    frame.loc[0, "age"] = "<18"
    predictions = FilePredictions.of(clinic, later(clinic, write(frame)))
    assert "of 30 rows" in predictions.summary
    assert "does not know" not in predictions.summary
    lines = predictions.saved.to_frame()
    assert (lines["age"][0], lines["Platelets"][5], lines["filled gaps"][5]) == ("<18", -1, "Platelets")
    assert list(lines)[:7] == list(frame)
    assert lines["status"].astype(int).tolist() == frame["status"].tolist()
    assert clinic.predict(patients(30, 1))[1:].tolist() == lines["predicted"].tolist()[1:]


def test_a_code_that_reading_found_is_a_gap_in_a_single_case(write, saved):
    frame = patients()
    frame.loc[::9, "age"] = 999
    model = saved(prepared(write(frame, "train.csv")))
    assert np.isnan(cells(model, write(frame[:1]), "age")[0])
    assert later(model, write(frame[:20])).typed.column("age").values[9] == 999


@pytest.mark.parametrize(("code", "markers"), [(-999, None), (-7, ("-7",))])
def test_a_marker_of_the_reader_is_a_gap_in_a_data_frame_too(code, markers, write, saved):
    frame = patients()
    frame.loc[0, "age"] = code
    table = read_table(write(frame, "train.csv"), ReadOptions(missing=markers))
    model = saved(table)
    assert table.column("age").is_missing()[0]
    np.testing.assert_allclose(model.predict_proba(frame), model.class_probabilities(table))
    assert later(model, write(frame[:3])).typed.column("age").values[0] == code


def test_limits_and_percent_signs_in_a_data_frame_are_read_as_in_a_file(write, saved):
    frame = patients().assign(age=lambda frame: [f"{age}%" if age > 40 else "<40%" for age in frame["age"]])
    model = saved(prepared(path := write(frame, "train.csv")))
    np.testing.assert_allclose(model.predict_proba(frame), model.predict_proba(path))


def test_na_stays_a_label_if_it_was_one_in_training(write, saved):
    frame = patients().replace({"ward": {"north": "NA"}})
    frame.loc[3, "age"] = np.nan
    model = saved(prepared(write(frame, "train.csv")))
    assert cells(model, write(frame[:2].assign(ward=["NA", "south"])), "ward") == ["NA", "south"]


def test_a_number_that_training_had_is_no_code_in_a_later_file(write, saved):
    frame = patients()
    frame["Platelets"] *= 4
    model, new = saved(prepared(write(frame, "train.csv"))), patients(30, 1)
    new["Platelets"] = [999] * 3 + list(range(200, 227))
    assert cells(model, write(new), "Platelets")[:3] == [999] * 3


@pytest.mark.parametrize("count", [1, 40])
def test_percent_in_text_and_a_fraction_in_a_workbook_are_the_same(count, write, saved, tmp_path):
    frame = patients()[["age", "status"]]
    fat = np.random.default_rng(0).uniform(0.2, 45, len(frame)).round(1)
    as_text, as_fraction = frame.assign(fat=[f"{each}%" for each in fat]), frame.assign(fat=(fat / 100).round(3))
    by_text = saved(prepared(write(as_text, "train.csv"), ChooseClass("status")))
    assert cells(by_text, write_book(tmp_path / "new.xlsx", a=as_fraction[:count]), "fat") == fat[:count].tolist()
    assert cells(by_text, write(frame.assign(fat=fat)[:count]), "fat") == fat[:count].tolist()
    by_book = saved(prepared(write_book(tmp_path / "train.xlsx", a=as_fraction), ChooseClass("status")))
    assert cells(by_book, write(as_text[:count]), "fat") == as_fraction["fat"][:count].tolist()


@pytest.mark.parametrize(
    ("text", "masses"),
    [
        ("age;mass\n50;2.400\n48;650\n", [2400, 650]),
        ("age\tmass\n50\t2.400\n48\t650\n", [2400, 650]),
        ("age;mass\n50.5;2.400\n48;650\n", [2.4, 650]),
        ("age,mass\n50,2.400\n48,650\n", [2.4, 650]),
    ],
)
def test_trainings_decimal_mark_decides_only_what_is_in_doubt(text, masses, write, saved):
    rows = "".join(f"{40 + at},5;{f'2.{at}00' if at % 2 else 600 + at};{'ab'[at % 2]}\n" for at in range(10))
    assert cells(saved(prepared(write("age;mass;class\n" + rows, "train.csv"))), write(text), "mass") == masses


def test_trainings_order_of_day_and_month_holds(write, saved):
    rows = "".join(f"03/{day:02}/2020,04/{day + 1:02}/2020,{'ab'[day % 2]}\n" for day in range(5, 25))
    days = Derive("stay", Operation.DAYS, ("in", "out"))
    model = saved(prepared(write("in,out,class\n" + rows, "train.csv"), days))
    new = write("in,out\n03/01/2021,03/05/2021\n")
    assert cells(model, new, "stay") == [4]
    assert later(model, new).typed.column("in").values[0] == "03/01/2021"


def test_a_first_case_without_numbers_is_not_taken_for_units(write, saved):
    model = saved(prepared(write(patients()[["id", "age", "Platelets", "status"]], "train.csv")))
    assert len(model.predict(write("id,age,Platelets\nn1,refused,pending\nn2,40,200\nn3,50,250\nn4,44,270\n"))) == 4


def test_a_file_without_names_has_the_features_in_order(write, saved):
    frame = patients()[["ward", "age", "Bilirubin (mg/dL)"]]
    model = saved(prepared(write(frame, "train.csv", header=False), ChooseClass("x1")))
    assert cells(model, write(frame.iloc[:4, 1:], header=False), "x2") == frame["age"][:4].tolist()


def test_labels_match_whatever_their_case_spacing_or_full_stop(write, saved):
    model = saved(prepared(write(patients(), "train.csv"), MergeLabels("ward", ("north", "east"), "upper")))
    new = patients(4, 1).assign(ward=["North.", "EA ST", "south", "Upper"])
    assert cells(model, write(new), "ward") == ["upper", "upper", "south", "upper"]


def test_the_error_names_the_options_that_mend_it(clinic, write):
    frame = patients(90, 1)
    other = frame.rename(columns={"Platelets": "PLT", "Bilirubin (mg/dL)": "Bilirubin (mg/L)"})
    other = other.assign(sex=frame["sex"].map({1: "M", 2: "F"}), **{"Bilirubin (mg/L)": frame.iloc[:, 4] * 10})
    with pytest.raises(MatchError) as caught:
        clinic.predict(write(other))
    options = caught.value.options
    assert set(options) == {"sex:M=1", "sex:F=2", "Bilirubin (mg/L)/10=Bilirubin (mg/dL)", "PLT=Platelets"}
    assert "rename" not in str(caught.value).lower()
    np.testing.assert_allclose(clinic.predict_proba(write(other), options), clinic.predict_proba(frame))
    np.testing.assert_allclose(clinic.predict_proba(other, [*options[2:], "M=1", "f=2"]), clinic.predict_proba(frame))


def test_pairing_two_units_is_not_enough(clinic):
    other = patients(2, 1).rename(columns={"Bilirubin (mg/dL)": "TBIL (umol/L)"})
    with pytest.raises(MatchError, match="is in umol/L, but the model was trained on mg/dL") as caught:
        clinic.predict(other, "TBIL (umol/L)=Bilirubin (mg/dL)")
    assert caught.value.options == ["TBIL (umol/L)*FACTOR=Bilirubin (mg/dL)"]


@pytest.mark.parametrize("factor", [12, 1 / 12, 1000, 2.54])
def test_a_column_that_is_plainly_in_another_unit_is_refused(factor, clinic):
    other = patients(60, 1).assign(age=lambda frame: frame["age"] * factor)
    with pytest.raises(MatchError, match="“age” seems to be in another unit"):
        clinic.predict(other)
    assert clinic.predict(other, f"age/{factor}=age").tolist() == clinic.predict(patients(60, 1)).tolist()
    assert len(clinic.predict(other, "age*1=age")) == 60


@pytest.mark.parametrize("seed", range(1, 6))
def test_one_class_or_older_people_are_no_other_unit(seed, clinic):
    frame = patients(90, seed)
    for other in (frame[frame["status"] == 2], frame.assign(age=frame["age"] + 35), frame[:6]):
        assert len(clinic.predict(other)) == len(other)


def test_a_new_kind_of_case_is_not_refused_by_a_model_of_two_columns():
    x, y = blobs(120, 2, classes=2)
    model = train(table_of(x + 12, y), recipe("mrslvq"))
    assert len(model.predict(pd.DataFrame((x + 12) / [3, 6.5], columns=["x0", "x1"]))) == 120


def test_many_new_categories_are_flagged_and_not_refused(clinic, write):
    new = write(patients(8, 1).assign(ward=list("ABCDABCD")))
    assert set(FilePredictions.of(clinic, later(clinic, new)).saved.column("unseen categories").values) == {"ward"}


def test_a_factor_spares_the_missing_codes(clinic, write):
    values = cells(clinic, write(patients(6, 1)), "Platelets", "Platelets*2=Platelets")
    assert np.isnan(values[5])
    assert values[0] == 2 * patients(6, 1)["Platelets"][0]


def test_two_other_codes_must_be_matched(clinic):
    frame = patients(60, 1)
    other = frame.assign(sex=frame["sex"] - 1)
    with pytest.raises(MatchError) as caught:
        clinic.predict(other)
    np.testing.assert_allclose(clinic.predict_proba(other, caught.value.options), clinic.predict_proba(frame))


def test_classes_with_other_names_are_not_scored_until_they_are_matched(clinic, write):
    new = write(patients(30, 1).assign(status=lambda frame: frame["status"].map({0: "well", 1: "well", 2: "dead"})))
    assert "right" not in FilePredictions.of(clinic, later(clinic, new)).summary
    matched = later(clinic, new, "status:well=alive", "status:dead=2")
    assert "of 30 rows" in FilePredictions.of(clinic, matched).summary


@pytest.mark.parametrize("match", ["nothing", "age*0=age", "age*x=age", "age=height", "sex:M=7", "=", "age/1e-400=age"])
def test_a_match_that_makes_no_sense_is_refused(match, clinic):
    with pytest.raises(InputError):
        clinic.predict(patients(5, 1), match)


def test_a_case_outside_the_training_selection_is_answered_flagged_and_not_scored(write, saved):
    table = prepared(write(patients(), "train.csv"), KeepRows("age", Comparison.AT_LEAST, ("45",)))
    model, frame = saved(table), patients(40, 1)
    young = (frame["age"] < 45).to_numpy()
    predictions = FilePredictions.of(model, later(model, write(frame)))
    assert predictions.saved.column(OUTSIDE).values.tolist() == young.tolist()
    assert f"of {40 - young.sum()} rows" in predictions.summary
    assert "not scored" in predictions.summary
    test = read_test_file(table, lambda options: read_table(write(frame), options)).test_table()
    assert len(test) == 40 - young.sum()
    assert "leave out" in test.notes[-1].text


def test_only_what_the_inputs_depend_on_is_needed(write, saved):
    ratio = Derive("ratio", Operation.RATIO, ("age", "Bilirubin (mg/dL)"))
    steps = *CLINIC, ratio, SetRole(("Platelets", "age"), Role.IGNORED), RenameLabels("id", {"P0x001": "Smith"})
    model, frame = saved(prepared(write(patients(), "train.csv"), *steps)), patients(8, 1)
    expected = model.predict_proba(frame)
    np.testing.assert_allclose(model.predict_proba(frame.drop(columns=["Platelets", "status", "id"])), expected)
    given = frame.assign(ratio=frame["age"] / frame["Bilirubin (mg/dL)"]).drop(columns="age")
    np.testing.assert_allclose(model.predict_proba(given), expected)
    with pytest.raises(MatchError, match="lacks the column “age”"):
        model.predict(frame.drop(columns="age"))
    assert "Smith" not in str(model.schema)
    assert "P0x" not in str(model.schema)


def test_a_later_file_may_come_joined_or_in_sheets_or_in_two_files(write, saved, tmp_path):
    def sheets(frame):
        return {"people": frame.iloc[:, :5], "lab": frame.iloc[::-1, [0, 5, 6]]}

    path = write_book(tmp_path / "train.xlsx", **sheets(patients()))
    other = OtherTable(path, "lab", is_same_file=True)
    model = saved(prepared(path, other.join(read_table(path), other.read(), ("id", "id")), ChooseClass("status")))
    frame = patients(12, 1)
    expected = model.predict_proba(frame)
    np.testing.assert_allclose(model.predict_proba(write_book(tmp_path / "new.xlsx", **sheets(frame))), expected)
    people, lab = write(sheets(frame)["people"]), write(sheets(frame)["lab"], "lab.csv")
    with pytest.raises(MatchError, match="Training joined sheet “lab”"):
        model.predict(people)
    joined = later(model, people, others=[lambda options: read_table(lab, options)])
    np.testing.assert_allclose(model.class_probabilities(joined.cases()[0]), expected)


def test_sequences_are_cropped_as_in_training_and_every_frame_gets_a_line(write, saved):
    rows = [(f"s{at}", step, at % 2 * step + at / 50, "ab"[at % 2]) for at in range(12) for step in range(6)]
    path = write(pd.DataFrame(rows, columns=["take", "step", "level", "class"]))
    table = prepared(path, ReadAsSequences("take", "step"), KeepRows("step", Comparison.AT_LEAST, ("2",)))
    variant = VARIANTS["lvq1"]
    model = train(table, Recipe(variant, variant.settings({}), 0)).with_schema(table)
    np.testing.assert_allclose(model.predict_proba(path), model.class_probabilities(model.encoding.cases(table)))
    lines = FilePredictions.of(model, later(model, path)).saved.to_frame()
    assert lines["predicted"].tolist() == np.repeat(model.predict(path), 6).tolist()


def test_one_typed_case_goes_the_way_of_a_file(write, saved):
    steps = *CLINIC, RenameLabels("sex", {"1": "2", "2": "1"}), Derive("log", Operation.LOG, ("age",))
    table = prepared(write(patients(), "train.csv"), *steps)
    model = saved(table)
    names, row = [source.name for source in case_sources(model.schema)], case_cells(model.schema, table, 3)
    unchanged = prepared_case(model.schema, row, {}).table
    np.testing.assert_allclose(model.class_probabilities(unchanged)[0], model.class_probabilities(table)[3])
    texts = {names.index("age"): "<30", names.index("Platelets"): "-1", names.index("sex"): "1"}
    case = prepared_case(model.schema, row, texts).table.to_frame().iloc[0]
    assert (case["log"], case["sex"]) == (np.log(30), 2)
    assert np.isnan(case["Platelets"])


def test_an_export_says_which_steps_its_prototypes_come_after(clinic, tmp_path):
    notes = " ".join(export_codebook(clinic, tmp_path / "codebook.csv"))
    assert "after these steps" in notes
    assert "Missing in “Platelets”: -1" in notes
    assert "status" not in notes
    assert next(csv.reader((tmp_path / "codebook.csv").open(encoding="utf-8-sig")))[0] == "age"


@pytest.mark.parametrize(("old", "new"), [('"mark missing"', '"other"'), ('"quantiles": [', '"quantiles": [1, ')])
def test_a_damaged_preparation_is_refused(old, new, clinic, tmp_path):
    path = tmp_path / "model.lvq.json"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(InputError, match="damaged"):
        load_model(path)
