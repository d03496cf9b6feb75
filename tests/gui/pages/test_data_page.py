import threading

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from lvqstudio import read_table
from lvqstudio.data.column import Kind, Role
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.study import data
from tests.tables import SAMPLE_PATHS

LIMITS = "nitrate;ph;class\n" + "".join(
    f"{'<0,5' if at == 2 else f'{at},5'};7,{at};{'ab'[at % 2]}\n" for at in range(12)
)


def notes(user):
    return " ".join(each.message.text() for each in user.workspace.data.notes.findChildren(Banner) if each.isVisible())


def test_a_guess_is_a_note_that_one_click_changes_and_undo_restores(user, tmp_path):
    (tmp_path / "t.csv").write_text(LIMITS)
    page = user.open(tmp_path / "t.csv").data
    assert "<0,5" in notes(user)
    [half] = [choice for note in user.table.notes for choice in note.choices if "half" in choice.label.lower()]
    user.press(half.label)
    user.settle()
    assert user.table.column("nitrate").values[2] == 0.25
    user.press("Undo")
    assert user.table.column("nitrate").values[2] == 0.5
    user.press("Redo")
    assert user.table.column("nitrate").values[2] == 0.25
    [header] = [action.menu() for action in page.reading_button.menu().actions() if "Header" in action.text()]
    user.from_menu(header, "No")
    user.settle()
    assert len(user.table) == 13


def test_a_misspelt_class_is_the_first_note_and_all_notes_can_take_the_page(user, tmp_path):
    rows = "".join(
        f"P{at // 2},2024-03-{at % 28 + 1:02},{at or '<1'},{at % 7 or 'n/a'},{'ab'[at % 2]}\n" for at in range(40)
    )
    (tmp_path / "t.csv").write_text(
        f"Title\n\npatient,day,x,y,class\n{rows}P98,2024-03-01,3,4,A\nP99,2024-03-01,3,lost,\n"
    )
    page = user.open(tmp_path / "t.csv").data
    assert notes(user).startswith("Column “class” has labels that differ only in case")
    user.wait(page.notes.more_button.isVisible)
    assert page.notes.more_button.nextInFocusChain().text() == "Merge them"
    user.click(page.notes.more_button)
    assert not page.columns.isVisible()
    user.press("Back to the table")
    assert page.columns.isVisible()


def test_edits_outlast_a_new_reading_and_reach_the_test_file(user, tmp_path):
    rows = "".join(f"{'<0.5' if at == 0 else at % 3 * 10 + at / 50},{at % 7},{'abc'[at % 3]}\n" for at in range(30))
    for name in ("t.csv", "test.csv"):
        (tmp_path / name).write_text("nitrate,age,class\n" + rows)
    workspace = user.open(tmp_path / "t.csv")
    user.select(workspace.data.classes.view, 0, 1)
    user.answer(lambda dialog: dialog.setTextValue("low"))
    user.press("Merge…")
    user.settle()
    user.from_menu(workspace.data.reading_button.menu(), "Detection", "Read as half")
    user.settle()
    assert (user.table.column("nitrate").values[0], user.table.class_column.levels) == (0.25, ("low", "c"))
    workspace.train.plan.set_test(tmp_path / "test.csv")
    user.train("GMLVQ")
    assert user.run.evaluation.confusion.tolist() == [[20, 0], [0, 10]]
    user.open("iris")
    assert workspace.train.plan.way.currentText() == "Cross-validation"


def test_kinds_and_roles_change_for_many_columns_at_once(user):
    page = user.open("penguins").data
    user.select(page.columns.view, 1, 3)
    user.from_menu(page.columns.role_button.menu(), "Ignored")
    user.from_menu(page.columns.kind_button.menu(), "Categories")
    user.settle()
    changed = [column for column in user.table.columns if (column.role, column.kind) == (Role.IGNORED, Kind.NOMINAL)]
    assert [column.name for column in changed] == ["bill length (mm)", "flipper length (mm)"]
    assert page.columns.selected == changed
    assert page.views.other.currentText() == "flipper length (mm)"
    user.select(page.columns.view, 0)
    user.from_menu(page.columns.kind_button.menu(), "Numbers")
    user.settle()
    assert "cannot be numeric" in page.problem.message.text()


def test_classes_can_be_chosen_merged_left_out_and_saved(user, tmp_path):
    page = user.open("penguins").data
    user.pick(page.class_choice, "island")
    user.settle()
    user.select(page.classes.view, 0, 1)
    user.answer(lambda dialog: dialog.setTextValue("west"))
    user.press("Merge…")
    user.settle()
    assert user.table.class_column.levels == ("west", "Torgersen")
    user.select(page.classes.view, 1)
    user.press("Leave out")
    user.settle()
    assert "same class" in notes(user)
    user.answer_file(tmp_path / "clean.arff")
    user.press("Save table…")
    user.settle()
    assert read_table(tmp_path / "clean.arff").columns[-1].counts().tolist() == [292]


def test_a_numeric_class_says_why_not_until_it_is_cut(user, tmp_path):
    (tmp_path / "t.csv").write_text("size,price\n" + "".join(f"{at * 7 % 40}.5,{at}.25\n" for at in range(40)))
    page = user.open(tmp_path / "t.csv").data
    assert "cut this one into classes" in notes(user)
    user.select(page.columns.view, 1)

    def fill(dialog):
        dialog.way.setCurrentIndex(2)
        user.qtbot.keyClicks(dialog.points, "10, 30")

    user.answer(fill)
    user.from_menu(page.columns.change_button.menu(), "Cut into classes")
    user.settle()
    assert user.table.class_column.counts().tolist() == [10, 20, 10]
    assert user.table.column("price").role is Role.IGNORED
    assert not notes(user)


def test_warnings_come_before_training(user, tmp_path):
    lines = SAMPLE_PATHS["wine"].read_text("utf-8").splitlines()
    (tmp_path / "t.csv").write_text("\n".join(lines + lines[1:40]), "utf-8")
    user.open(tmp_path / "t.csv")
    user.press("Leave out the copies")
    user.settle()
    assert len(user.table) == 178


def test_rows_sort_by_a_click_on_the_header(user):
    view = user.open("iris").data.rows
    header = view.horizontalHeader()
    user.click(header.viewport(), pos=header.rect().topLeft() + QPointF(20, 5).toPoint())
    user.settle()
    assert (view.cells.index(0, 0).data(), view.cells.headerData(0, Qt.Orientation.Vertical)) == ("4.3", "14")


def test_a_table_can_be_pasted_dropped_and_found_among_the_recent_files(user, tmp_path, monkeypatch):
    QApplication.clipboard().setText(LIMITS.replace(";", "\t"))
    user.press("Paste a table")
    user.settle()
    assert (user.table.name, len(user.table)) == ("the pasted table", 12)
    (tmp_path / "a & b.csv").write_text(LIMITS)
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(tmp_path / "a & b.csv")])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    monkeypatch.setattr(user.window.services.dialogs, "ask_to_save_table", lambda _loss: "discard")
    user.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, content, *keys))
    user.settle()
    user.open("iris")
    user.from_menu(user.window.menuBar(), "File", "Open recent", str(tmp_path))
    user.settle()
    assert user.table.name == "a & b.csv"


def test_a_broken_file_is_refused_inline_and_the_open_table_stays(user, tmp_path):
    (tmp_path / "t.csv").write_text("a,b,class\n1,2,x\n3,4,y\n1,2,3,x\n5,6,y\n")
    user.open("iris")
    user.open(tmp_path / "t.csv")
    assert "line 4" in user.window.services.banner.message.text()
    assert user.table.name == "iris.csv"


def test_reading_shows_progress_and_can_be_cancelled(user, monkeypatch):
    user.open("iris")

    def endless(_path, _options, progress):
        while not threading.Event().wait(0.01):
            progress(0.5)

    monkeypatch.setattr(data, "read_table", endless)
    user.window.open_path(SAMPLE_PATHS["wine"])
    user.wait(lambda: user.window.status.bar.value() == 500)
    user.press("Cancel")
    user.settle()
    assert user.table.name == "iris.csv"


def test_the_open_file_is_never_overwritten(user, tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text(LIMITS)
    user.open(tmp_path / "t.csv")
    monkeypatch.setattr(user.window.services.dialogs, "save", lambda *_: tmp_path / "t.csv")
    for save in (lambda: user.press("Save table…"), user.workspace.data.rows.save):
        user.window.services.banner.say("")
        save()
        user.settle()
        assert "would be lost" in user.window.services.banner.message.text()
    assert (tmp_path / "t.csv").read_text() == LIMITS


def test_the_statistics_sort_by_their_numbers_and_follow_the_run(user, tmp_path):
    lines = [f"{at},1,{100 + at * 7 % 11},{9 + at % 2 + at / 100},{'ab'[at % 2]}\n" for at in range(40)]
    (tmp_path / "t.csv").write_text("id,constant,noise,marker,class\n" + "".join(lines))
    page = user.open(tmp_path / "t.csv").data
    columns, view = page.columns, page.columns.view
    assert [column.name for column in columns.selected] == ["marker"]

    def listed(heading):
        user.settle()
        return view.cells.table.column(heading).values[view.cells.order].tolist()

    columns.tabs.setCurrentIndex(1)
    user.settle()
    assert listed("Column")[0] == "marker"
    view.sort_by("a (n = 20)", Qt.SortOrder.DescendingOrder)
    assert listed("Column")[:3] == ["noise", "marker", "constant"]
    user.select(view, 0)
    assert [column.name for column in columns.selected] == ["noise"]
    user.train("GRLVQ")
    user.go_to(page)
    user.settle()
    assert listed("Importance (%)")[1] > 90
    user.select(view, 0)
    user.from_menu(columns.role_button.menu(), "Ignored")
    user.settle()
    assert "Importance (%)" not in view.cells.table.by_name
