import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from lvqstudio import save_model
from lvqstudio.model.training.pipeline import train
from tests.analysis.explanation.patients import model_of, with_a_wild_cell, with_unused_columns
from tests.tables import SAMPLE_PATHS, read_frame, recipe, sample, towns


@pytest.fixture
def page(user, tmp_path):
    """The page with a saved model, and no training data."""
    save_model(train(sample("penguins"), recipe("gmlvq", prototypes_per_class=1)), tmp_path / "m.lvq.json")
    user.open(tmp_path / "m.lvq.json")
    user.go_to(user.workspace.predict)
    user.settle()
    return user.workspace.predict


def choose(user, path):
    user.answer_file(path)
    user.press("Choose a file…")
    user.settle()


def test_a_new_file_is_classified_explained_and_saved(user, page, tmp_path):
    new = pd.read_csv(SAMPLE_PATHS["penguins"]).iloc[[0, 200, 300], -2::-1].assign(ring=["R1", "R2", "R3"])
    new.iloc[2, new.columns.get_loc("island")] = "Atlantis"
    new.to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    choose(user, tmp_path / "new.csv")
    assert page.summary.text().startswith("new.csv: 3 rows classified")
    assert page.why.headline.text().startswith("“Adelie” is")
    user.select(page.rows, 2)
    user.settle()
    assert "never saw the category in: island" in page.why.cautions.message.text()
    user.answer_file(tmp_path / "out")
    user.press("Save predictions…")
    user.settle()
    saved = pd.read_csv(tmp_path / "out.csv")
    assert saved[["ring", "predicted"]].to_numpy().tolist()[:2] == [["R1", "Adelie"], ["R2", "Gentoo"]]


def test_what_the_model_could_not_take_is_said_first_and_no_note_is_lost(user, page, tmp_path):
    new = pd.read_csv(SAMPLE_PATHS["penguins"]).dropna().head(20).assign(island="Île aux Pétrels, côté été")
    new.to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False, encoding="cp1252")
    choose(user, tmp_path / "new.csv")
    assert page.notes.message.text().startswith("Training never saw")
    user.press("1 more")
    assert page.notes.message.text() == " ".join(page.predictions.notes)


def test_a_file_with_classes_is_scored_and_a_missing_column_is_named(user, page):
    choose(user, SAMPLE_PATHS["penguins"])
    assert "of 344 rows" in page.summary.text()
    QApplication.clipboard().setText(pd.read_csv(SAMPLE_PATHS["penguins"]).drop(columns="sex").to_csv(sep="\t"))
    user.from_menu(user.window.menuBar(), "Edit", "Paste")
    user.settle()
    assert page.match.isVisible()
    assert "lacks this column" in page.match.rows["sex"].problem.message.text()
    assert not page.save_button.isEnabled()


def test_the_answer_follows_a_typed_case(user, page):
    choose(user, SAMPLE_PATHS["penguins"])
    user.press("Try changes")
    user.settle()
    [(name, value)] = page.why.explanation.change.values.items()
    suggested = page.summaries.model.classes[page.why.explanation.change.label]
    line = page.form.cellWidget([each.name for each in page.form.encoding.features].index(name), 1).line
    values = np.linspace(float(line.text()), float(value), 200)
    user.type(line, str(value))
    assert page.why.headline.text().startswith(f"“{suggested}”")
    cases = pd.read_csv(SAMPLE_PATHS["penguins"]).iloc[[0] * len(values)].assign(**{name: values})
    user.type(line, str(values[page.summaries.model.predict_proba(cases).max(axis=1).argmin()]))
    assert "too close to call" in page.why.cautions.message.text()
    user.type(line, "900")
    assert "unlike anything" in page.why.cautions.message.text()
    user.type(line, "long")
    assert page.why.explanation is None


def test_a_column_whose_unit_changed_under_the_same_name_is_pointed_out(user, page, tmp_path):
    choose(user, SAMPLE_PATHS["penguins"])
    assert "unit" not in page.notes.message.text()
    new = pd.read_csv(SAMPLE_PATHS["penguins"]).head(20)
    new["body mass (g)"] /= 1000
    new.to_csv(tmp_path / "kg.csv", index=False)
    choose(user, tmp_path / "kg.csv")
    assert page.notes.message.text().startswith("Most values of “body mass (g)” in kg.csv lie outside")
    assert "Far outside the usual range: “body mass (g)”." in page.why.cautions.message.text()


def test_tab_goes_down_the_form_and_then_leaves_it(user, page):
    user.go_to(page.tabs.widget(1), page.tabs)
    user.settle()
    page.tabs.tabBar().setFocus()
    visited = []
    for _ in range(8):
        user.qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Tab)
        visited.append(user.window.focusWidget().accessibleName())
    columns = [feature.title for feature in page.form.encoding.features]
    assert visited == [*columns, "Print this case", "Column to vary"]


def one_case(user, model, tmp_path):
    save_model(model, tmp_path / "patients.lvq.json")
    page = user.open(tmp_path / "patients.lvq.json").predict
    user.go_to(page)
    user.settle()
    user.go_to(page.tabs.widget(1), page.tabs)
    user.settle()
    return page


def test_a_click_on_a_step_shows_its_curve_which_follows_the_case(user, tmp_path):
    page = one_case(user, model_of(), tmp_path)
    card, names = page.why.reasons, [step.name.split()[0] for step in page.why.reasons.waterfall.steps()]
    user.click(card.waterfall, pos=card.waterfall.box_of(1 + names.index("bilirubin")).center().toPoint())
    user.settle()
    assert card.curve.isVisible()
    assert not card.waterfall.isVisible()
    user.type(page.form.cellWidget(0, 1).line, "14")
    user.settle()
    assert "14\N{NO-BREAK SPACE}mg/dl" in card.caption.text()
    assert card.curve.curve.own_probability == pytest.approx(page.why.explanation.waterfall.pushes.end)
    user.qtbot.keyClick(card.column, Qt.Key.Key_Down)
    user.settle()
    assert [text for _, text in card.curve.curve.axis.ticks] == ["0", "0.5", "1"]
    user.press("Back")
    assert card.waterfall.isVisible()


def test_the_form_asks_only_for_the_columns_that_are_used(user, tmp_path):
    page = one_case(user, with_unused_columns(), tmp_path)
    assert page.form.rowCount() == 3
    assert any("does not need the other 2 columns" in each.text() for each in page.findChildren(QLabel))


def test_the_forms_hints_give_the_codes_and_leave_out_a_wild_training_cell(user, tmp_path):
    page = one_case(user, with_a_wild_cell()[1], tmp_path)
    bilirubin, edema = (page.form.cellWidget(at, 1).line.placeholderText() for at in range(2))
    assert bilirubin.split()[-2:] == ["39.2", "mg/dl"]
    assert edema == "0, 0.5 or 1"


def test_a_table_is_sorted_both_ways_without_the_mouse(user, page):
    choose(user, SAMPLE_PATHS["penguins"])
    cells = page.rows.cells
    for first in ("Adelie", "Gentoo"):
        page.rows.setCurrentIndex(cells.index(0, 0))
        page.rows.actions()[-1].trigger()
        user.settle()
        assert cells.index(0, 0).data() == first


def test_a_pooled_category_is_called_that_and_not_unseen(user, tmp_path):
    save_model(train(read_frame(towns(), feature=("town",)), recipe("glvq", epochs=1)), tmp_path / "towns.lvq.json")
    towns().tail(1).to_csv(tmp_path / "new.csv", index=False)
    page = user.open(tmp_path / "towns.lvq.json").predict
    assert "categories were pooled" in user.run.remark
    user.go_to(page)
    user.settle()
    choose(user, tmp_path / "new.csv")
    assert "it takes “town 229” as “(other)”" in page.predictions.notes[0]
    assert "counts as “(other)” in: town" in page.why.cautions.message.text()
    assert "never saw" not in page.why.cautions.message.text()
