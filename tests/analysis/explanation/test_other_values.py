"""Curves across a column, and suggested changes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lvqstudio.analysis.explanation.column_curve import column_curve
from lvqstudio.analysis.explanation.explanation import explain
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.model.training.pipeline import train
from tests.analysis.explanation.patients import FRAME, OUTCOMES, TABLE, model_of, with_a_wild_cell
from tests.tables import read_frame, recipe, spectra, table_of, towns

BILIRUBIN = "bilirubin (mg/dl)"


def curve_of(model, table, row, name, known=None):
    why = explain(model, table, row, known)
    return column_curve(why.case, why.label, [each.name for each in model.encoding.features].index(name))


@pytest.mark.parametrize("algorithm", ["mrslvq", "lgmlvq", "som", "knn", "hierarchical"])
@pytest.mark.parametrize("name", [BILIRUBIN, "edema", "ward"])
def test_a_curve_is_what_the_model_says_of_those_values(algorithm, name):
    model = model_of(algorithm)
    curve = curve_of(model, TABLE, 5, name)
    values = [text for _, text in curve.axis.ticks] if curve.axis.named else curve.values
    expected = model.predict_proba(FRAME.iloc[[5] * len(values)].assign(**{name: values}))
    np.testing.assert_allclose(curve.probabilities, expected[:, curve.labels].T, atol=1e-9)
    assert curve.axis.named == (name != BILIRUBIN)
    assert curve.probabilities[0, curve.places.tolist().index(curve.own)] == pytest.approx(curve.own_probability)


@pytest.mark.parametrize("has_rows", [True, False])
def test_a_risk_that_rises_is_drawn_rising_on_an_axis_that_a_wild_cell_does_not_stretch(has_rows):
    table, model = with_a_wild_cell()
    curve = curve_of(model, table, 1, BILIRUBIN, TrainingRows.of(model, table) if has_rows else None)
    risk = curve.probabilities[0] if curve.classes[curve.labels[0]] == "dead" else 1 - curve.probabilities[0]
    assert (np.maximum.accumulate(risk) - risk).max() < 0.02
    assert risk[-1] - risk[0] > 0.5
    assert curve.values[-1] == pytest.approx(FRAME[BILIRUBIN].max())
    assert "log scale" in curve.axis.title


def test_a_gap_has_no_mark_and_a_wild_value_is_marked_at_the_edge():
    cases = from_frame(FRAME.head(2).assign(height=[np.nan, 17000]))
    gap, wild = (curve_of(model_of(), cases, row, "height") for row in range(2))
    assert gap.own is None
    assert "taken as typical" in gap.caption
    assert wild.values[-1] < 220
    assert wild.axis.ticks[-1] == (wild.own, "17,000")


def test_of_many_categories_the_extremes_and_the_cases_own_are_shown():
    table = read_frame(towns(), feature=("town",))
    curve = curve_of(train(table, recipe("glvq", epochs=3)), table, 7, "town")
    assert len(curve.places) <= 15
    assert dict(curve.axis.ticks)[curve.own] == "town 7"
    assert "of 201 categories" in curve.caption


def test_dates_are_shown_and_suggested_as_days():
    days = pd.DataFrame({"seen": pd.date_range("2020-01-01", periods=60, freq="3D")})
    table = table_of(days, ["early"] * 30 + ["late"] * 30)
    model = train(table, recipe("glvq"))
    assert curve_of(model, table, 0, "seen").axis.ticks[0][1].startswith("2020-01-")
    assert "if seen were 2020-0" in explain(model, table, 0).advice


def test_columns_that_never_varied_have_no_push_and_no_curve():
    table = table_of(FRAME[["edema"]].assign(site=3.0, blank=np.nan), OUTCOMES, features=("site", "blank"))
    why = explain(train(table, recipe("gmlvq")), table, 0)
    assert why.columns == (0,)
    assert why.waterfall.pushes.values[1:].tolist() == [0, 0]


def test_corrected_bands_have_no_curve():
    table = spectra()
    assert explain(train(table, recipe("glvq", spectrum="snv")), table, 0).columns == ()


@pytest.mark.parametrize("has_rows", [True, False])
@pytest.mark.parametrize("offset", [0, 3])
def test_suggested_values_could_occur_and_do_alter_the_answer(has_rows, offset):
    table, model = with_a_wild_cell()
    model = replace(model, codebook=model.codebook.shifted(np.array([0, offset])))
    frame, known = table.to_frame(), TrainingRows.of(model, table) if has_rows else None
    changes = [explain(model, table, row, known).change for row in range(40)]
    changed = pd.DataFrame([frame.iloc[row].to_dict() | change.values for row, change in enumerate(changes)])
    assert (model.predict(changed) != model.predict(table)[:40]).all()
    suggested = pd.DataFrame([change.values for change in changes], columns=list(FRAME))
    assert set(suggested["edema"].dropna()) <= {0, 0.5, 1}
    assert (suggested["visits"].dropna() % 1 == 0).all()
    assert suggested[BILIRUBIN].dropna().between(FRAME[BILIRUBIN].min(), FRAME[BILIRUBIN].max()).all()
    if has_rows:
        assert suggested[BILIRUBIN].equals(suggested[BILIRUBIN].round(1))


def test_a_suggestion_quotes_the_real_value_also_where_the_scale_is_flat():
    case = from_frame(FRAME.head(1).assign(**{BILIRUBIN: 500, "edema": 0, "visits": 6}))
    assert "instead of 500\N{NO-BREAK SPACE}mg/dl" in explain(model_of(), case, 0).advice


def test_a_coded_column_gets_a_code_also_where_only_the_training_rows_tell_them():
    table = table_of(FRAME[["edema"]], OUTCOMES)
    model = train(table, recipe("glvq", scaling="standard", prototypes_per_class=1))
    assert explain(model, table, 0).change.values["edema"] in (0, 0.5, 1)
    [block] = model.encoding.blocks
    block = replace(block, features=(replace(block.features[0], codes=()),))
    model = replace(model, encoding=replace(model.encoding, blocks=(block,)))
    assert explain(model, table, 0, TrainingRows.of(model, table)).change.values["edema"] in (0, 0.5, 1)
