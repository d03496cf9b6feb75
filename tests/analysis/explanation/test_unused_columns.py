import numpy as np
import pandas as pd

from lvqstudio import read_table
from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.explanation.prediction import FLAGS, out_of_range, prediction_notes, prediction_table
from lvqstudio.data.from_pandas import from_frame
from tests.analysis.explanation.patients import FRAME, with_a_wild_cell, with_unused_columns


def predicted(frame, tmp_path):
    model = with_unused_columns()
    frame.to_csv(tmp_path / "new.csv", index=False)
    table = read_table(tmp_path / "new.csv", model.read_options)
    answers = prediction_table(model, table).to_frame()[["predicted", *FLAGS, "p(dead)"]]
    return answers, prediction_notes(model, table), [explain(model, table, row).cautions for row in range(3)]


def test_whatever_unused_columns_hold_or_if_they_are_absent_nothing_is_said(tmp_path):
    cases = FRAME.head(30)
    answers, notes, cautions = predicted(cases, tmp_path)
    assert notes == []
    for other in (
        cases.drop(columns=["height", "ward"]),
        cases.assign(height=cases["height"].where(cases.index % 2 == 1) / 100, ward="west"),
        cases.assign(height=[f"{each} cm" for each in cases["height"]]),
        cases.assign(height=["tall", *cases["height"][1:]]),
    ):
        found = predicted(other, tmp_path)
        pd.testing.assert_frame_equal(found[0], answers)
        assert found[1:] == (notes, cautions)


def test_a_note_on_a_used_column_is_kept(tmp_path):
    cases = FRAME.head(30)
    [note] = predicted(cases.assign(visits=[f"{each} x" for each in cases["visits"]]), tmp_path)[1]
    assert "“visits”" in note


def test_a_wild_training_cell_does_not_hide_another_unit():
    cases = from_frame(FRAME.head(30).assign(**{"bilirubin (mg/dl)": np.linspace(100, 400, 30)}))
    assert out_of_range(with_a_wild_cell()[1], cases) == ["bilirubin (mg/dl)"]
