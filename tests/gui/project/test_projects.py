import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from lvqstudio.data.matching.matching import Matching
from lvqstudio.gui.project import recovery
from lvqstudio.gui.services import PAGES
from lvqstudio.study.later_source import prepared_test_file
from lvqstudio.study.project import Project, load_project
from tests.storage.studies import plain, quietly
from tests.tables import SAMPLE_PATHS

RELEASED = Path(__file__).parents[2] / "storage" / "released" / "1.lvqproj"
WORKING = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from lvqstudio.gui.shell.main_window import MainWindow

def work():
    if window.workspace and not window.projects.unsaved:
        window.workspace.session.rename(window.workspace.session.selected, "Renamed before the crash")
    if any(folder.glob("recovery/*/*.lvqproj")):
        print("kept", flush=True)

application, folder = QApplication([]), Path(sys.argv[1])
window = MainWindow(QSettings(str(folder / "other.ini"), QSettings.Format.IniFormat), folder / "recovery")
window.open_path(folder / "1.lvqproj")
(timer := QTimer(interval=50, timeout=work)).start()
application.exec()
"""


def reply(text, asked=None):
    """Press a button of the question that the next action asks."""

    def press():
        box = QApplication.activeModalWidget()
        ([] if asked is None else asked).append(box.text())
        next(each for each in box.buttons() if each.text().replace("&", "") == text).click()

    QTimer.singleShot(0, press)


def file_menu(user, entry):
    user.from_menu(user.window.menuBar(), "File", entry)


def save_as(user, path):
    user.answer_file(path)
    file_menu(user, "Save project as")
    user.settle()


@pytest.fixture
def trained(user):
    user.open("iris")
    user.train("GLVQ")
    return user


def test_a_project_is_saved_closed_and_reopened_without_its_table(user, tmp_path):
    workspace = user.open(source := Path(shutil.copy(SAMPLE_PATHS["penguins"], tmp_path)))
    assert not user.window.isWindowModified()
    user.select(workspace.data.classes.view, 0)
    user.press("Leave out", workspace.data.classes)
    user.settle()
    assert user.window.isWindowModified()
    user.train("GMLVQ")
    user.go_to(workspace.results)
    headline = workspace.results.headline.text()
    name = "[1] study" if os.name == "nt" else "<b>[*] study"  # Windows allows neither < nor *
    save_as(user, path := tmp_path / f"{name}.lvqproj")
    assert user.window.windowHandle().title() == f"{name} – LVQ Studio"

    file_menu(user, "New project")
    assert (user.workspace, user.window.start_page.isVisible()) == (None, True)
    source.unlink()
    user.from_menu(user.window.menuBar(), "File", "Open recent", str(path))
    user.settle()
    workspace = user.workspace
    assert (workspace.results.isVisible(), workspace.results.headline.text()) == (True, headline)
    assert not workspace.results.outdated.isVisible()
    assert not user.window.isWindowModified()
    user.train("LVQ1")
    assert [entry.name for entry in workspace.session.entries] == ["2  LVQ1", "1  GMLVQ"]
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    user.qtbot.keyClick(user.window, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    assert len(load_project(path).entries) == 2

    user.go_to(workspace.data)
    user.from_menu(workspace.data.reading_button.menu(), "Decimal", "")
    assert "needs the file itself" in workspace.data.problem.message.text()
    user.answer_file(SAMPLE_PATHS["penguins"])
    user.press("Find it…")
    user.settle()
    assert workspace.session.data.source == SAMPLE_PATHS["penguins"]


def test_every_run_of_the_released_project_shows_on_every_page(user):
    workspace = user.open(RELEASED)
    assert plain(workspace.session.project()) == plain(load_project(RELEASED))
    user.go_to(workspace.train)
    user.click(workspace.train.controls.train_button)
    user.settle()
    again, released = user.run.evaluation, workspace.session.entries[2].run.evaluation
    assert again.predicted.tolist() == released.predicted.tolist()  # probabilities have a new rule, so the AUC differs
    for entry in workspace.session.entries:
        workspace.session.select(entry)
        for page in range(len(PAGES)):
            workspace.tabs.setCurrentIndex(page)
        user.settle()


def test_a_cut_keeps_its_points_for_a_test_file(user, tmp_path):
    workspace = user.open("iris")
    user.answer(lambda _dialog: None)
    user.from_menu(workspace.data.columns.change_button.menu(), "Cut into classes")
    user.settle()
    save_as(user, tmp_path / "p.lvqproj")
    (few := tmp_path / "few.csv").write_text("".join(SAMPLE_PATHS["iris"].read_text().splitlines(True)[:40]))
    tested = prepared_test_file(load_project(tmp_path / "p.lvqproj").data, few, Matching(), quietly)
    assert tested.class_column.levels == workspace.session.data.table.class_column.levels


def test_a_merely_opened_file_is_not_asked_about_but_a_pasted_one_is(user):
    user.open("iris")
    user.open(RELEASED.with_name("1-local.lvq.json"))
    file_menu(user, "New project")
    assert user.workspace is None
    QApplication.clipboard().setText("x,class\n1,a\n2,b\n")
    user.window.opening.paste()
    user.settle()
    reply("Cancel", asked := [])
    file_menu(user, "Quit")
    assert (asked, user.window.isVisible()) == (["Save your work on “the pasted table” first?"], True)


def test_the_close_button_asks_and_discarding_leaves_no_recovery(trained, tmp_path):
    trained.wait(lambda: list(tmp_path.glob("recovery/*/*.lvqproj")))
    for answer in ("Cancel", "Discard"):
        assert trained.window.isVisible()
        reply(answer)
        trained.window.windowHandle().close()
    assert not trained.window.isVisible()
    assert not list((tmp_path / "recovery").iterdir())


def test_a_save_that_fails_or_is_cancelled_keeps_the_window_open(trained, tmp_path, monkeypatch):
    window = trained.window
    for path, said in ((None, ""), (tmp_path / "no" / "p.lvqproj", "not be written")):
        monkeypatch.setattr(window.services.dialogs, "save", lambda *_, path=path: path)
        reply("Save")
        file_menu(trained, "Quit")
        QApplication.processEvents()
        trained.settle()
        assert said in window.services.banner.message.text()
    monkeypatch.setattr(window.services.dialogs, "save", lambda *_: tmp_path / "p.lvqproj")
    jobs = window.services.jobs
    jobs.changed.connect(lambda: jobs.cancel_all(but="autosave"))
    reply("Save")
    file_menu(trained, "Quit")
    QApplication.processEvents()
    trained.settle()
    assert (window.isVisible(), window.isWindowModified()) == (True, True)


def test_saving_on_quit_keeps_a_training_that_is_still_going(user, tmp_path, monkeypatch):
    workspace = user.open("iris", full_speed=False)
    user.go_to(workspace.train)
    user.pick(workspace.train.form.method, "LVQ1")
    user.press("Step")
    user.wait(lambda: workspace.train.live.picture)
    monkeypatch.setattr(user.window.services.dialogs, "save", lambda *_: tmp_path / "p.lvqproj")
    reply("Save", asked := [])
    file_menu(user, "Quit")
    user.wait(lambda: not user.window.isVisible())
    assert "still going" in asked[0]
    assert load_project(tmp_path / "p.lvqproj").selected.run.stopped


def test_a_damaged_project_leaves_the_work_as_it_was(trained, tmp_path):
    (path := tmp_path / "p.lvqproj").write_bytes(RELEASED.read_bytes()[:-500])
    run = trained.run
    reply("Discard")
    trained.open(path)
    assert "damaged" in trained.window.services.banner.message.text()
    assert (trained.run, trained.window.isWindowModified()) == (run, True)


@pytest.mark.skipif(os.name != "posix", reason="This needs SIGKILL")
def test_work_is_recovered_after_a_kill(next_window, tmp_path):
    shutil.copy(RELEASED, tmp_path)
    with subprocess.Popen([sys.executable, "-c", WORKING, str(tmp_path)], stdout=subprocess.PIPE) as process:
        try:
            said = process.stdout.readline()
            taken_while_alive = next_window().window.projects.offer.isVisible()
        finally:
            process.kill()
    assert (said, process.returncode, taken_while_alive) == (b"kept\n", -9, False)
    [folder] = tmp_path.glob("recovery/*/")
    assert folder.stat().st_mode & 0o777 == folder.parent.stat().st_mode & 0o777 == 0o700

    user = next_window()
    assert "“1.lvqproj”" in user.window.projects.offer.message.text()
    assert not next_window().window.projects.offer.isVisible()
    user.press("Recover it")
    user.settle()
    assert (user.workspace.session.selected.name, user.window.isWindowModified()) == ("Renamed before the crash", True)
    user.window.projects.save()
    user.wait(lambda: not list((tmp_path / "recovery").iterdir()))
    assert load_project(tmp_path / "1.lvqproj").selected.name == "Renamed before the crash"


def test_a_damaged_recovery_does_not_block_the_start(next_window, tmp_path):
    (folder := tmp_path / "recovery" / "old").mkdir(parents=True)
    for name in ("000000.lvqproj", "origin"):
        (folder / name).write_bytes(b"\0\xff")
    user = next_window()
    user.press("Recover it")
    user.settle()
    assert ("cannot be recovered" in user.window.services.banner.message.text(), user.workspace) == (True, None)
    user.press("Discard it")
    assert (folder.exists(), user.window.projects.offer.isVisible()) == (False, False)


def test_the_copy_for_recovery_gains_only_what_is_new(tmp_path, monkeypatch):
    monkeypatch.setattr(recovery, "_SERIES", 3)
    own, whole = recovery.RecoveryFolder(tmp_path / "recovery" / "own"), load_project(RELEASED)

    def interrupt(share):
        if share:
            raise KeyboardInterrupt

    own.write(Project(whole.data), Path(), "", quietly)
    with pytest.raises(KeyboardInterrupt):
        own.write(whole, Path(), "", interrupt)
    for count in (2, 3, 1, 2):
        own.write(Project(whole.data, whole.entries, run_count=count), Path(), "", quietly)
        assert len(list(tmp_path.glob("recovery/own/*.lvqproj"))) == count
        assert plain(own.read(quietly)) == plain(Project(whole.data, whole.entries, run_count=count))
    assert own.files()[1].stat().st_size < 1000 < own.files()[0].stat().st_size
    own.clear()
