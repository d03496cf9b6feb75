import json
import shlex

import numpy as np
from click.testing import CliRunner
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from lvqstudio.analysis.runs.command import command
from lvqstudio.analysis.validation.plans import Split
from lvqstudio.cli.commands import lvqstudio
from lvqstudio.data.column import Role
from lvqstudio.gui.session import Highlight
from lvqstudio.parallel.progress import no_progress
from lvqstudio.report.literature import Citations
from lvqstudio.report.methods import methods_paragraphs
from lvqstudio.report.parts import Part
from lvqstudio.study.project import load_project, save_project
from tests.tables import hospital_workbook, recipe, run_of


def fill_in(user, opener, fill=lambda dialog: None):
    """Open a form, fill it in and press OK. Return what it said last."""
    said = []

    def reply(dialog):
        try:
            user.settle()
            fill(dialog)
            user.settle()
            said.append(dialog.outcome.message.text())
            dialog.accept()
            user.settle()
        finally:
            if dialog.isVisible():
                dialog.reject()

    user.answer(reply, accept=False)
    opener()
    user.settle()
    return said[0]


def prepare(user, entry, fill=lambda dialog: None):
    return fill_in(user, lambda: user.from_menu(user.workspace.data.prepare_button.menu(), entry), fill)


def change(user, found, entry, fill=lambda dialog: None):
    columns = user.workspace.data.columns
    columns.search.setText(found)
    return fill_in(user, lambda: user.from_menu(columns.change_button.menu(), entry), fill)


def steps(user):
    view = user.workspace.data.steps.view
    return [view.item(at).text() for at in range(view.count())]


def remove_step(user, at):
    user.workspace.data.steps.view.setCurrentRow(at)
    user.press("Remove", user.workspace.data.steps)
    user.settle()


def keep_adults(dialog):
    dialog.column.setCurrentText("Age")
    dialog.comparison.setCurrentText("is at least")
    dialog.value.setText("18")


def test_a_study_goes_from_three_sheets_to_a_model_and_outlives_its_workbook(user, tmp_path):
    page = user.open(book := hospital_workbook(tmp_path / "ward.xlsx")).data
    assert "79 of the 80 rows have a match in sheet “Outcomes”" in fill_in(user, lambda: user.press("Join a sheet…"))
    assert user.table.class_column.name == "Status"
    assert change(user, "plat", "Missing", lambda dialog: dialog.codes.setText("0")).startswith("4 cells")

    def name_classes(dialog):
        for line, name in enumerate(("Alive", "Alive", "Dead")):
            dialog.values.item(line, 2).setText(name)
        dialog.values.setCurrentCell(2, 2)
        user.press("Move up", dialog)
        user.press("Move up", dialog)

    fill_in(user, lambda: user.press("Name and order…"), name_classes)
    change(user, "in", "Derive")
    change(user, "albumin", "Name and unit", lambda dialog: dialog.unit.setText("g/dL"))
    assert prepare(user, "Keep", keep_adults) == "Keeps 74 of the 80 rows."
    user.select(page.rows, 0)
    user.click(page.leave_button)
    user.settle()
    assert len(steps(user)) == 8
    assert user.table.column("Bilirubin / Albumin").role is Role.FEATURE

    user.train("GMLVQ")
    assert user.run.model.classes == ("Dead", "Alive")
    assert user.run.evaluation.confusion.tolist() == [[36, 0], [0, 36]]
    methods = methods_paragraphs(user.run, Citations())[Part.PREPARATION]
    for told in ("(1 row had no match there)", "(4 cells)", "left out 6 of 80", "1 row selected by hand was left out"):
        assert told in methods

    save_project(user.workspace.session.project(), project := tmp_path / "ward.lvqproj")
    book.unlink()
    data = load_project(project).data
    again = data.without([data.steps[-2]], lambda _share: None)
    assert (len(again.table), again.table.class_column.levels) == (79, ("Dead", "Alive"))
    assert "P003" not in again.table.column("PatientID").values


def test_the_command_repeats_a_join_a_code_and_a_condition(user, tmp_path):
    workspace = user.open(hospital_workbook(tmp_path / "ward.xlsx"))
    prepare(user, "Join")
    change(user, "plat", "Missing", lambda dialog: dialog.codes.setText("0"))
    prepare(user, "Keep", keep_adults)
    user.train("LVQ1")
    workspace.results.outputs.copy_command()
    user.settle()
    words = shlex.split(QApplication.clipboard().text())
    assert {"--keep=Age>=18", "--missing=Platelets=0"} < set(words)
    result = CliRunner().invoke(lvqstudio, [*words[1:], "--json"], catch_exceptions=False)
    assert json.loads(result.stdout)["confusion"] == user.run.evaluation.confusion.tolist()


def test_a_joined_file_is_read_as_the_form_says_and_repeats_rows_only_if_asked(user, tmp_path):
    user.open(hospital_workbook(tmp_path / "ward.xlsx"))
    visits = "".join(f"P{at // 2:03},{999 if at < 4 else at + 0.5}\n" for at in range(40))
    (tmp_path / "visits.csv").write_text("PatientID,dose\n" + visits)

    def choose(dialog):
        user.window.services.dialogs.open = lambda *_: tmp_path / "visits.csv"
        user.press("Another file…", dialog)
        user.settle()
        user.press("Keep them as values", dialog)
        user.settle()
        assert "would turn 80 rows into 100" in dialog.outcome.message.text()
        assert dialog.repeats.isVisible()
        dialog.repeats.setChecked(True)

    assert prepare(user, "Join", choose).endswith("The table will have 100 rows.")
    assert np.count_nonzero(user.table.column("dose").values == 999) == 4
    assert tmp_path / "visits.csv" in user.workspace.inputs


def test_a_removed_step_takes_those_that_need_it_and_undo_brings_all_back(user):
    page = user.open("iris").data
    change(user, "petal", "Derive", lambda dialog: dialog.name.setText("shape"))
    assert [column.name for column in page.columns.selected] == ["shape"]
    change(user, "shape", "Name and unit", lambda dialog: dialog.name.setText("slimness"))
    prepare(user, "Keep", lambda d: (d.column.setCurrentText("species"), d.labels.item(0).setCheckState(Qt.Checked)))
    remove_step(user, 0)
    assert steps(user) == ["1. Keep rows where “species” is “setosa”"]
    assert "Rename “shape” to “slimness”" in user.table.notes[-1].text
    user.press("Undo")
    assert len(steps(user)) == 3


def test_a_form_stays_open_on_a_slip_and_changes_nothing(user):
    user.open("iris")
    assert "is not one" in prepare(user, "Keep", lambda dialog: dialog.value.setText("long"))
    assert not steps(user)


def test_found_columns_change_at_once(user):
    columns = user.open("iris").data.columns
    user.qtbot.keyClicks(columns.search, "SEPAL")
    user.from_menu(columns.role_button.menu(), "Ignored")
    user.settle()
    assert [column.role for column in user.table.columns[:4]] == [Role.IGNORED] * 2 + [Role.FEATURE] * 2
    columns.search.setText("no such name")
    assert not columns.role_button.isEnabled()
    columns.search.clear()
    assert len(columns.view.cells.order) == 5


def test_a_turn_is_a_step_that_can_be_removed(user, tmp_path):
    (tmp_path / "t.csv").write_text("band,a,b,c\n" + "".join(f"nm{at},{at}.5,{at}.25,1.5\n" for at in range(9)))
    page = user.open(tmp_path / "t.csv").data
    user.from_menu(page.prepare_button.menu(), "Turn")
    user.settle()
    assert (len(user.table), steps(user)) == (3, ["1. Turn the table"])
    remove_step(user, 0)
    assert (len(user.table), steps(user)) == (9, [])


def test_rows_of_a_run_can_be_left_out_after_the_table_has_changed(user):
    workspace = user.open("iris")
    user.train("LVQ1")
    trained = user.table
    for rows in ([3, 4], [120]):
        workspace.session.set_highlight(Highlight(trained, np.array(rows), "Selected on the map"))
        user.go_to(workspace.results)
        user.go_to(workspace.results.overview, workspace.results.tabs)
        user.settle()
        workspace.results.overview.answers.table.selectAll()
        user.press("Leave out selected")
        user.settle()
    assert user.table.to_frame().equals(trained.to_frame().drop([3, 4, 120]).reset_index(drop=True))
    user.press("Undo")
    user.press("Undo")
    user.open("wine")
    assert not workspace.results.overview.answers.leave_button.isEnabled()


def test_classes_that_are_in_order_already_can_be_marked_as_grades(user, tmp_path):
    lines = "".join(f"{at * 0.37 % 5:.2f},{at * 0.61 % 3:.2f},{at % 3 + 1}\n" for at in range(30))
    (path := tmp_path / "grades.csv").write_text(f"a,b,class\n{lines}")
    user.open(path)
    assert not user.table.class_column.is_ordered
    fill_in(user, lambda: user.press("Name and order…"), lambda dialog: dialog.grades.setChecked(True))
    assert user.table.class_column.is_ordered
    run = run_of(user.table, recipe("lvq1"), Split())
    assert f"--order={','.join(run.model.classes)}" in command(run, {run.table: path}, None, no_progress)
