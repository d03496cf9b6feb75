from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lvqstudio import InputError, load_model, read_table, save_model
from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.explanation.prediction import prediction_table
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.options import DetectionLimit, ReadOptions
from lvqstudio.model.training.pipeline import train
from tests.tables import blobs, recipe, sample, table_of

PENGUINS = sample("penguins")
FRAME = PENGUINS.to_frame()
RECIPES = {
    "local": recipe("lgmlvq"),
    "limited": recipe("gmlvq", rank=2),
    "diagonal": recipe("grlvq"),
    "manhattan": recipe("lvq3", distance="manhattan"),
    "cosine": recipe("olvq1", distance="cosine"),
    "hierarchy": recipe("hierarchical", prototypes_per_class=1, scaling="none"),
    "costs": recipe("glvq", prototypes_per_class=1, costs="Chinstrap>Adelie:300"),
}
KINDS, ROWS = st.sampled_from(list(RECIPES)), st.integers(0, len(PENGUINS) - 1)


@cache
def model_of(kind):
    return train(PENGUINS, RECIPES[kind])


@given(KINDS, ROWS)
def test_the_explanation_is_of_the_answer_and_its_probability(kind, row):
    model = model_of(kind)
    why = explain(model, PENGUINS, row)
    assert model.classes[why.label] == model.predict(PENGUINS)[row]
    assert why.waterfall.pushes.end == pytest.approx(model.predict_proba(PENGUINS)[row, why.label])


@given(KINDS, ROWS)
def test_the_suggested_change_really_alters_the_answer(kind, row):
    model = model_of(kind)
    why = explain(model, PENGUINS, row)
    assume(why.case.is_filled.sum() < 2)  # no value is suggested for a gap
    assert why.change
    assert why.change.label != why.label
    assert model.predict(FRAME.iloc[[row]].assign(**why.change.values)).item() == model.classes[why.change.label]


@given(KINDS, st.permutations(list(FRAME)))
def test_shuffled_columns_give_identical_predictions(kind, order):
    model = model_of(kind)
    np.testing.assert_array_equal(model.predict_proba(FRAME[order].assign(extra=1)), model.predict_proba(PENGUINS))


def test_an_answer_that_costs_overrule_says_so():
    model = model_of("costs")
    row = np.flatnonzero(model.classify(PENGUINS) != model.codebook.labels[model.winners(PENGUINS)])[0]
    assert "“Chinstrap” is the safer answer" in explain(model, PENGUINS, row).reason


def test_similar_cases_go_by_their_id(tmp_path):
    rows = "".join(f"S-{at:02},{at % 2 * 50 + at}.5,{'ab'[at % 2]}\n" for at in range(20))
    (tmp_path / "t.csv").write_text("sample id,level,class\n" + rows)
    table = read_table(tmp_path / "t.csv")
    model = train(table, recipe("glvq"))
    assert explain(model, table, 0, TrainingRows.of(model, table)).similar == ("S-00 (a)", "S-02 (a)", "S-04 (a)")


def test_rows_are_marked_and_flagged():
    cases = FRAME.iloc[[0] * 4].astype({"island": object}).reset_index(drop=True)
    cases.loc[1, "island"] = "Atlantis"
    cases.loc[2, ["bill depth (mm)", "body mass (g)"]] = np.nan
    cases.loc[3, "body mass (g)"] = 37_500
    result = prediction_table(model_of("limited"), from_frame(cases)).to_frame().astype(object).fillna("")
    assert result["unseen categories"].tolist() == ["", "island", "", ""]
    assert result["filled gaps"].tolist() == ["", "", "bill depth (mm), body mass (g)", ""]
    assert result["unlike training"].tolist() == ["no", "no", "no", "yes"]


@pytest.mark.parametrize("width", [2, 200])
def test_flags_spare_ordinary_rows_and_find_strange_and_doubtful_ones(width):
    model, (x, y) = train(table_of(*blobs(300, width, classes=2)), recipe("gmlvq")), blobs(1000, width, 2, seed=1)
    ordinary, strange = (prediction_table(model, table_of(each, y)).to_frame() for each in (x, x + 7))
    assert (ordinary["unlike training"] == "yes").mean() < 0.02
    assert (strange["unlike training"] == "yes").mean() > 0.95
    assert ((ordinary["too close to call"] == "yes") == ordinary["p(0)"].between(0.4, 0.6)).all()


def test_another_unit_is_refused():
    column = PENGUINS.column("body mass (g)")
    model = train(PENGUINS.with_columns([replace(column, unit="g")]), recipe("glvq"))
    with pytest.raises(InputError, match="is in kg, but the model was trained on g"):
        model.predict(PENGUINS.with_columns([replace(column, unit="kg")]))


def test_truth_values_match_ones_and_zeros():
    frame = pd.DataFrame({"smoker": [True, False] * 10})
    model = train(table_of(frame, "ab" * 10), recipe("glvq"))
    assert model.predict(frame.astype(int)).tolist() == list("ab" * 10)


def test_a_model_reads_detection_limits_as_its_training_did(tmp_path):
    (tmp_path / "t.csv").write_text("level,class\n<0.5,a\n" + "".join(f"{at}.5,{'ab'[at > 4]}\n" for at in range(9)))
    table = read_table(tmp_path / "t.csv", ReadOptions(detection_limit=DetectionLimit.HALF))
    save_model(train(table, recipe("glvq")), tmp_path / "m.json")
    assert read_table(tmp_path / "t.csv", load_model(tmp_path / "m.json").read_options).columns[0].values[0] == 0.25
    (tmp_path / "new.csv").write_text("level,site\n50,x\n<LOD,y\n")
    assert read_table(tmp_path / "new.csv", load_model(tmp_path / "m.json").read_options).columns[0].values[1] == 0.25
