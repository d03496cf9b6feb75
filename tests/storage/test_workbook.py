from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqstudio import InputError, export_codebook, load_model, read_table
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import nominal_from
from lvqstudio.model.training.pipeline import train
from lvqstudio.storage import workbook
from lvqstudio.storage.exports import calculator_sheets
from lvqstudio.storage.model_file import load_codebook
from lvqstudio.storage.tables import save_results, save_table
from tests.storage import by_hand
from tests.storage.helpers import RECIPES, UNUSED, every_recipe, mixed, narrowed, new_rows, rules, trained, with_rule
from tests.tables import blobs, recipe, sample, spectra, table_of

TEXTS = ["=1+1", "<b>x</b>", 'a,"b', "https://example.org", "007", "-5", "+", "{=A1}", "<r>x</r>", "é\n字"]


@pytest.fixture(autouse=True)
def _few_cases(monkeypatch):
    monkeypatch.setattr(calculator_sheets, "MOST_CASES", 2)


def assert_complete(model, path, rows):
    assert bool(export_codebook(model, path)) == bool(model.codebook.voting)
    answers, probabilities = by_hand.classify(by_hand.sheets_of(path), rows.to_frame())
    assert answers == model.predict(rows).tolist()
    np.testing.assert_allclose(probabilities[list(model.classes)], model.predict_proba(rows), atol=1e-7)


@pytest.mark.parametrize("at", **every_recipe)
def test_the_workbook_alone_gives_our_answers(at, tmp_path):
    assert_complete(trained(at), tmp_path / "c.xlsx", new_rows(0, 20))


@settings(max_examples=12)
@given(rules())
def test_the_workbook_carries_any_rule(tmp_path_factory, rule):
    assert_complete(replace(narrowed(), rule=rule), tmp_path_factory.mktemp("rule") / "c.xlsx", new_rows(1, 20))


def test_a_weighted_answer_is_followed_by_hand_without_the_unused_columns(tmp_path):
    model, rows = with_rule(narrowed(), certainty=0.55), from_frame(new_rows(0, 300).to_frame().drop(columns=UNUSED))
    answers, likeliest = model.predict(rows), np.array(model.classes)[model.predict_proba(rows).argmax(axis=1)]
    assert ((answers != likeliest) & (answers != "(undecided)")).any()
    assert_complete(model, tmp_path / "c.xlsx", rows)


def test_knots_hold_for_a_spectrum_beside_a_skewed_column_with_a_wild_value(tmp_path):
    frame = spectra().to_frame().assign(dose=np.append(np.exp(np.linspace(-9, 9, 119)), 1e30))
    model = train(table_of(frame.drop(columns="label"), frame["label"]), recipe("mrslvq"))
    rows = frame.drop(columns="label") * np.linspace(-3, 30, 120)[:, None]
    assert_complete(model, tmp_path / "c.xlsx", from_frame(rows[::7]))


@pytest.mark.parametrize("name", ["1-local", "2-rule", "2-neighbours"])
def test_a_released_model_keeps_its_rule(name, tmp_path):
    model = load_model(Path(__file__).parent / f"released/{name}.lvq.json")
    assert_complete(model, tmp_path / "c.xlsx", sample("penguins").take(slice(0, None, 20)))


@pytest.mark.parametrize("name", ["mrslvq", "lvq1"])
def test_unused_columns_are_shown_and_marked(name, tmp_path):
    export_codebook(narrowed(name), tmp_path / "c.xlsx")
    sheets, header = (
        by_hand.sheets_of(tmp_path / "c.xlsx"),
        openpyxl.load_workbook(tmp_path / "c.xlsx")["Prototypes"][1],
    )
    grey = {cell.value.split("=")[0] for cell in header if cell.fill.fgColor.rgb != header[0].fill.fgColor.rgb}
    assert grey == set(UNUSED)
    unused = sheets["Relevances"].query("Use == 'unused'")
    assert unused["Column"].tolist() == sheets["Relevances"]["Column"].tolist()[-4:] == UNUSED
    assert name == "lvq1" or not unused["Relevance"].any()
    assert not set(sheets["Scaling"]["Column"]) & set(UNUSED)


def test_the_trials_include_real_hierarchies():
    assert all(trained(at).codebook.parents is not None for at, each in enumerate(RECIPES) if each[0] == "hierarchical")


def test_the_sheets_are_in_the_tables_own_terms(tmp_path):
    model = train(sample("penguins"), recipe("gmlvq", prototypes_per_class=1))
    export_codebook(replace(model, names=("=1+1", "b", "c")), tmp_path / "c.xlsx")
    sheets = by_hand.sheets_of(tmp_path / "c.xlsx")
    assert [name for name in sheets if name != "Intercepts"] == [
        "Prototypes",
        "Relevances",
        "Scaling",
        "Knots",
        "Metric",
        "Rule",
    ]
    assert sheets["Prototypes"]["prototype"].tolist() == ["=1+1", "b", "c"]
    assert sheets["Prototypes"]["body mass (g)"].tolist() == pytest.approx([3700, 3730, 5080], abs=200)
    assert sheets["Relevances"]["Relevance"].tolist() == pytest.approx(sorted(model.relevances())[::-1])
    book = openpyxl.load_workbook(tmp_path / "c.xlsx")
    assert book["Prototypes"].freeze_panes == "B2"
    assert {cell.data_type for name in sheets for row in book[name] for cell in row} == {"s", "n"}


@pytest.mark.parametrize("most_columns", [workbook.MOST_COLUMNS, 8])
def test_a_workbook_is_a_start_however_many_sheets_its_prototypes_need(most_columns, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_COLUMNS", most_columns)
    model = trained("lgmlvq")
    export_codebook(model, tmp_path / "c.xlsx")
    assert max(sheet.shape[1] for sheet in by_hand.sheets_of(tmp_path / "c.xlsx").values()) <= most_columns
    again = train(table_of(*mixed(240, 0)), recipe("lvq1", start=load_codebook(tmp_path / "c.xlsx"), epochs=0))
    np.testing.assert_allclose(again.encoded_codebook.prototypes, model.encoded_codebook.prototypes, atol=1e-4)
    assert (again.codebook.labels == model.codebook.labels).all()


def test_a_long_sheet_goes_on_in_another(tmp_path, monkeypatch):
    export_codebook(trained("lgmlvq"), tmp_path / "whole.xlsx")
    monkeypatch.setattr(workbook, "MOST_ROWS", 40)
    export_codebook(trained("lgmlvq"), tmp_path / "split.xlsx")
    whole, split = (by_hand.sheets_of(tmp_path / name) for name in ("whole.xlsx", "split.xlsx"))
    assert len(split["Metric"]) == 39
    assert [*split["Metric"].to_numpy().tolist(), *split["Metric 2"].to_numpy().tolist()] == (
        whole["Metric"].to_numpy().tolist()
    )


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    columns = (Column("=name", Kind.TEXT, np.array(TEXTS, object)), Column("1", Kind.NUMERIC, -np.arange(1.5, 11)))
    save_results(Table("t", columns), tmp_path / "t.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "t.xlsx").active)
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell, _ in rows] == [
        (text, "s", None) for text in ["=name", *TEXTS]
    ]
    assert [cell.value for _, cell in rows] == ["1", *columns[1].values]


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from([*TEXTS, "NA", "?", " padded", "'=1", "_x0041_"]), min_size=1, max_size=5, unique=True),
    st.sampled_from(["2024-02-29", "2024-02-29 13:14:15.250", "1850-01-01"]),
)
def test_a_saved_table_reads_back(tmp_path_factory, labels, day):
    steps = np.arange(12)
    numbers = np.where(steps == 5, np.nan, steps / 8 - 1)
    days = np.where(steps == 3, np.datetime64("NaT"), np.datetime64(day, "ms") + steps * np.timedelta64(1, "D"))
    label = nominal_from("label", steps % (len(labels) + 1), ["plain", *labels])
    table = Table("t", (Column("mass", Kind.NUMERIC, numbers, unit="mg"), Column("day", Kind.DATE, days), label))
    save_table(table, path := tmp_path_factory.mktemp("table") / "t.xlsx")
    again = read_table(path)
    pd.testing.assert_frame_equal(again.to_frame(), table.to_frame())
    assert again.columns[0].unit == "mg"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (lambda: from_frame(pd.DataFrame(np.zeros((1, 16_385)))), "16,385 columns"),
        (lambda: from_frame(pd.DataFrame(np.zeros(1_048_576))), "1,048,576 rows"),
        (lambda: from_frame(pd.DataFrame({"a": ["x", "y" * 32_768]})), "row 3, column 1 is longer"),
        (lambda: replace(table_of(*blobs()), weights=np.full(90, 2.0)), "have weights"),
    ],
)
def test_what_excel_cannot_hold_is_refused(table, message, tmp_path):
    with pytest.raises(InputError, match=message):
        save_table(table(), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())
