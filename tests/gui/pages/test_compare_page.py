import os
import shutil
from itertools import filterfalse

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QLineEdit

from lvqstudio.data.preparation.steps import (
    LeaveOutClasses,
)
from lvqstudio.gui.widgets import table_cells
from lvqstudio.plots import pictures
from lvqstudio.study.data import Data
from lvqstudio.study.project import load_project, save_project
from tests.tables import SAMPLE_PATHS, documents, gestures, read_frame


@pytest.fixture
def page(user):
    page = user.open("iris").compare
    user.go_to(page)
    page.tables.folds.set_number(3)
    page.methods.methods["auto"].setChecked(False)
    return page


def compare(user, page):
    user.click(page.compare_button)
    user.settle()


def texts(page, column=0):
    cells = page.view.rows.cells
    return [cells.index(line, column).data() for line in range(cells.rowCount())]


def make_run(user, page, title):
    user.go_to(page)
    user.select(page.view.rows, texts(page).index(title))
    user.click(page.view.run_button)
    user.settle()
    return user.workspace.session.selected


def test_no_figure_in_the_table_is_cut_short(user, page):
    compare(user, page)
    rows = page.view.rows
    assert not rows.horizontalScrollBar().maximum()
    for column in filterfalse(rows.isColumnHidden, range(rows.cells.columnCount())):
        room = rows.columnWidth(column) - 2 * table_cells._PADDING
        painted = [rows.fontMetrics().elidedText(text, rows.textElideMode(), room) for text in texts(page, column)]
        assert painted == texts(page, column)


def test_one_click_compares_and_any_row_becomes_a_run(user, page):
    compare(user, page)
    assert (len(texts(page)), texts(page)[-1], texts(page, 4)[-1]) == (9, "Majority class", "Clearly worse")
    assert b"Random forest" in pictures.Paper(page.view.plot).file_content(".svg")
    page.view.rows.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    user.pick(page.view.reference, "Majority class")
    user.settle()
    assert sorted(texts(page, 4)) == [*["Clearly better"] * 8, "Reference"]
    assert texts(page) == sorted(texts(page), key=str.casefold)
    comparison = user.workspace.session.compared.comparison
    assert comparison.candidates[comparison.reference].title == "Majority class"
    results = comparison.contests[0].results
    assert make_run(user, page, "LVQ1").run.evaluation.accuracy == results[3].evaluation.accuracy
    assert make_run(user, page, "k-nearest neighbours").run.evaluation.accuracy == results[4].evaluation.accuracy
    assert make_run(user, page, "Random forest").outcome.evaluation is results[-2].evaluation
    assert user.workspace.results.isVisible()


def test_only_what_suits_the_tables_is_offered_and_every_suggestion_is_valid(user, page, tmp_path):
    form = page.methods
    page.tables.set_added([Data(read_frame(documents()), tmp_path / "notes.csv")])
    assert not form.methods["mrslvq"].isVisible()
    page.tables.set_added([Data(read_frame(gestures(), sequence="take", time="step"), tmp_path / "gestures.csv")])
    assert form.methods["gmlvq"].isVisible()  # it learns from their summary features
    compare(user, page)
    assert [
        bool(each.evaluation)
        for contest in user.workspace.session.compared.comparison.contests
        for each in contest.results
    ] == [True] * 18
    for name in ("som", "knn"):
        form.methods[name].setChecked(True)
    assert form.varied.findData("terms") < 0 < form.varied.findData("map_width")
    for at in range(1, form.varied.count()):
        form.varied.setCurrentIndex(at)
        form.varied.activated.emit(at)
        assert any(form.varied.currentText().lower() in each.title for each in form.candidates())
    page.tables.set_added([])
    assert form.methods["mrslvq"].isVisible()


def test_a_sweep_over_two_tables_takes_the_train_pages_settings(user, page, tmp_path):
    user.go_to(train := user.workspace.train)
    train.form.editors["scaling"].edited.emit("none")
    user.go_to(page)
    assert (page.methods.inherited.isVisible(), "scaling none" in page.methods.inherited.text()) == (True, True)
    name = "&amp;=1+1.csv" if os.name == "nt" else "<b>=1+1.csv"  # Windows allows no <
    user.answer_file(shutil.copy(SAMPLE_PATHS["wine"], tmp_path / name))
    user.click(page.tables.add_button)
    user.settle()
    assert name in [label.text() for label in page.tables.findChildren(QLabel)]
    page.methods.baselines.setChecked(False)
    user.pick(page.methods.varied, "Learning rate")
    user.type(page.methods.values, "0.1, fast")
    assert ("“fast”" in page.problem.message.text(), user.workspace.session.compared) == (True, None)
    user.type(page.methods.values, "0.1, 0.01")
    user.pick(page.view.table, "All tables")
    assert "on 2 tables" in page.view.headline.text()
    user.pick(page.view.table, name)
    entry = make_run(user, page, "LVQ1, learning rate 0.01")
    assert (entry.request.settings.scaling, entry.data) == ("none", user.workspace.session.compared.data[1])
    assert (
        entry.run.evaluation.accuracy
        == user.workspace.session.compared.comparison.contests[1].results[4].evaluation.accuracy
    )


def test_cancel_keeps_what_has_finished_and_restore_drops_what_runs(user, page):
    user.pick(page.methods.varied, "Epochs")
    for name in ("mrslvq", "gmlvq", "glvq"):
        page.methods.methods[name].setChecked(False)
    page.methods.values.setText("1, 10000000")
    user.click(page.compare_button)
    user.wait(page.view.isVisible)
    user.click(page.cancel_button)
    user.settle()
    assert texts(page, 4)[:2] == ["Reference", "Not finished"]
    assert "stopped after 1 of 7" in page.outdated.message.text()
    state = user.workspace.session.compared
    user.click(page.compare_button)
    page.restore(None)
    user.settle()
    assert (user.workspace.session.compared, page.running, page.view.isVisible()) == (None, False, False)
    page.restore(state)
    user.settle()
    assert (user.workspace.session.compared, page.view.isVisible()) == (state, True)


def test_the_page_says_when_the_data_has_changed(user, page):
    page.methods.baselines.setChecked(False)
    compare(user, page)
    assert not page.outdated.isVisible()
    session = user.workspace.session
    session.set_data(session.data.apply(LeaveOutClasses(("setosa",))))
    assert page.outdated.message.text() == "The data has changed since this comparison."
    user.press("Go back", page)
    user.settle()
    assert not page.outdated.isVisible()


def test_a_table_that_cannot_be_learned_from_is_refused(user, page, tmp_path):
    (path := tmp_path / "one.csv").write_text("x,class\n1,a\n2,a\n")
    user.answer_file(path)
    user.click(page.tables.add_button)
    user.settle()
    assert ("one.csv" in page.problem.message.text(), len(page.tables.data)) == (True, 1)


def test_every_control_has_help(page):
    controls = [*page.findChildren(QCheckBox), *page.findChildren(QComboBox), page.methods.findChild(QLineEdit)]
    assert all(control.toolTip() and (control.accessibleName() or control.text()) for control in controls)


def test_a_set_of_columns_is_compared_saved_and_made_a_run(user, page, tmp_path):
    def fill(dialog):
        dialog.name.setText("<b>Sepals")
        dialog.search.setText("SEPAL")
        user.press("Tick all", dialog)
        user.click(dialog.list.viewport(), pos=dialog.list.visualRect(dialog.ticks.index(0)).center())
        assert dialog.count.text() == "1 of 4 ticked"
        user.qtbot.keyClick(dialog.list, Qt.Key.Key_Space)

    page.subject.setCurrentIndex(1)
    compare(user, page)
    assert "two sets" in page.problem.message.text()
    user.answer(fill)
    user.click(page.sets.add_button)
    user.pick(page.sets.method, "GLVQ")
    compare(user, page)
    assert page.view.headline.text().startswith("Adding “petal")
    user.pick(page.view.rank_by, "Brier score")
    user.settle()
    headline, session = page.view.headline.text(), user.workspace.session
    assert ("Brier" in headline, texts(page)) == (True, ["All columns", "<b>Sepals"])
    save_project(session.project(), tmp_path / "sets")
    page.restore(None)
    page.restore(state := load_project(tmp_path / "sets").compared)
    user.settle()
    assert (page.view.headline.text(), [each.name for each in page.sets.sets]) == (headline, ["<b>Sepals"])
    run = make_run(user, page, "<b>Sepals").run
    assert run.evaluation.auc == state.comparison.contests[0].results[0].evaluation.auc
    assert len(run.model.encoding.features) == 2


def test_runs_are_compared_and_one_on_other_rows_says_why_not(user, page, tmp_path):
    session = user.workspace.session
    session.set_data(session.data.apply(LeaveOutClasses(("setosa",))))
    user.train("LVQ1")
    session.undo()
    for method in ("LVQ1", "GLVQ"):
        user.train(method)
    user.go_to(page)
    page.subject.setCurrentIndex(2)
    boxes = list(page.runs.boxes.values())
    assert [(box.isEnabled(), box.isChecked()) for box in boxes] == [(True, True), (True, True), (False, False)]
    assert "100 rows" in boxes[2].toolTip()
    compare(user, page)
    assert sorted(texts(page)) == ["2 LVQ1", "3 GLVQ"]
    save_project(session.project(), tmp_path / "runs")
    page.restore(load_project(tmp_path / "runs").compared)
    user.settle()
    assert "“2 LVQ1”" in page.view.verdict.text()
