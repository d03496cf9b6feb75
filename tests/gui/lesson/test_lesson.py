import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QPointF, Qt
from PySide6.QtWidgets import QAbstractSlider, QApplication, QComboBox, QPushButton
from shiboken6 import isValid

from lvqstudio.engine.online.learner import Learner
from lvqstudio.gui.lesson.forms import OPEN_TABLE

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton


class Lecturer:
    def __init__(self, user):
        self.user, self.qtbot = user, user.qtbot
        user.press("How it works")
        user.wait(lambda: user.window.lessons.window)
        self.window = user.window.lessons.window
        self.canvas, self.banner = self.window.canvas, self.window.services.banner
        self.window.resize(1280, 720)
        user.wait(self.window.isActiveWindow)

    @property
    def slide(self):
        self.user.wait(lambda: self.window.services.jobs.idle)
        return self.canvas.slide

    def keys(self, *keys, held=Qt.KeyboardModifier.NoModifier):
        for key in keys:
            self.qtbot.keyClick(self.canvas, key, held)
        return self.slide

    def pick(self, combo, text):
        self.user.pick(combo, text)
        self.window.activateWindow()
        self.user.wait(self.window.isActiveWindow)
        return self.slide

    def choose(self, source):
        return self.pick(self.window.rows.source, source)

    def stroke(self, *places):
        to_pixels = self.canvas.geometry_of(self.slide)[1]
        pixels = [to_pixels.map(QPointF(*map(float, place))).toPoint() for place in places]
        self.qtbot.mousePress(self.canvas, LEFT, pos=pixels[0])
        for pixel in pixels[1:]:
            self.qtbot.mouseMove(self.canvas, pixel)
        self.qtbot.mouseRelease(self.canvas, LEFT, pos=pixels[-1])
        return self.slide


@pytest.fixture
def lecturer(user):
    made = Lecturer(user)
    assert made.slide.ready
    yield made
    assert "Something went wrong" not in (made.banner.message.text() if isValid(made.banner) else "")


def test_the_main_window_imports_none_of_it():
    code = (
        "import sys, lvqstudio.gui.shell.main_window; print(*(m for m in sys.modules if 'lesson' in m or m == 'numpy'))"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert set(loaded.split()) == {"lvqstudio.gui.lesson", "lvqstudio.gui.lesson.opener"}


def test_one_key_teaches_and_the_others_move_about(lecturer):
    window = lecturer.window
    first = lecturer.keys(Key.Key_Right)
    assert "30\N{NO-BREAK SPACE}%" in window.sentence.text()
    assert "w₁ ← w₁" in window.formulas.text()
    assert lecturer.keys(*[Key.Key_Right] * 5, Key.Key_PageDown).position == 7
    assert lecturer.keys(*[Key.Key_Left] * 6).formulas == first.formulas
    assert lecturer.keys(Key.Key_End, Key.Key_End).position == 84
    assert window.plane.title.text().startswith("Epoch 2, step 42 of 42")
    assert lecturer.keys(Key.Key_Home, Key.Key_Left).step is None
    lecturer.user.press("Play", window)
    window.transport.speed.setValue(window.transport.speed.maximum())
    lecturer.user.wait(lambda: lecturer.canvas.slide.position > 3)
    lecturer.user.press("Pause", window)
    assert not window.player.timer.isActive()
    lecturer.user.wait(lambda: window.services.jobs.idle and not window.status.cancel.isVisible())
    for control in (*window.findChildren(QComboBox), *window.findChildren(QPushButton), window.transport.speed):
        if control.isVisible():
            assert control.toolTip() or control.parent().toolTip()
            assert control.accessibleName() or not isinstance(control, QComboBox | QAbstractSlider)


def test_the_kernel_never_runs_on_the_gui_thread(lecturer, monkeypatch):
    threads, present = set(), Learner.present
    monkeypatch.setattr(Learner, "present", lambda *given: threads.add(threading.get_ident()) or present(*given))
    lecturer.keys(Key.Key_Right, Key.Key_N, Key.Key_End)
    assert threads
    assert threading.get_ident() not in threads


def test_another_setting_shows_the_same_step_again(lecturer):
    window = lecturer.window
    lecturer.choose("Worked example: the window")
    assert "nothing moves" in lecturer.keys(Key.Key_Right).sentence
    assert "0.266" in window.rule.theta.text()
    window.rule.editors["window"].control.setValue(0.5)
    assert lecturer.slide.position == 1
    assert "(0.42," in window.formulas.text()
    assert "corrects nothing but mistakes" in lecturer.pick(window.rule.rules, "LVQ2").sentence
    assert lecturer.keys(Key.Key_N).position == 1
    assert "moves anything" in lecturer.banner.message.text()
    assert lecturer.pick(window.rule.rules, "OLVQ1").circles is None
    assert not window.rule.editors["window"].isVisible()


def test_drawing_erasing_and_placing(lecturer):
    window, user = lecturer.window, lecturer.user
    user.press("Clear", window)
    assert lecturer.stroke((1, 1), (1, 2), (1, 3)).scene.rows.x.tolist() == [[1, 1], [1, 2], [1, 3]]
    assert not window.transport.isEnabled()
    assert "two classes" in window.sentence.text()
    lecturer.pick(window.rows.pen, "Draw class C")
    assert lecturer.stroke((9, 5)).codebook.labels.tolist() == [0, 2]
    assert lecturer.keys(Key.Key_Right).position == 1
    placed = lecturer.stroke((9, 5), (8, 5), (7, 2))
    assert (placed.position, len(placed.scene.rows), placed.codebook.prototypes[1].tolist()) == (0, 4, [7, 2])
    window.rule.editors["prototypes_per_class"].control.setValue(2)
    assert lecturer.slide.codebook.labels.tolist() == [0, 0, 2]
    user.press("Erase", window)
    assert lecturer.stroke((1, 1), (1, 2)).scene.rows.y.tolist() == [0, 2]


def test_drawing_and_placing_by_keyboard(lecturer):
    lecturer.choose("An empty sheet")
    [point] = lecturer.keys(Key.Key_Return).scene.rows.x
    lecturer.keys(Key.Key_Return)
    slide = lecturer.keys(Key.Key_Right, Key.Key_Right, held=Qt.KeyboardModifier.ControlModifier)
    assert slide.codebook.prototypes[0, 0] > point[0]
    assert len(lecturer.keys(Key.Key_Return).scene.rows) == 1


def test_the_open_table_with_many_awkward_names(lecturer, tmp_path):
    window, rng = lecturer.window, np.random.default_rng(0)
    lecturer.choose(OPEN_TABLE)
    assert "No table is open" in lecturer.banner.message.text()
    assert window.rows.source.currentText() == "Three classes"
    lines = [",".join([*map(str, rng.normal(size=30).round(2)), f"<b>{at % 26}</b>"]) for at in range(260)]
    (tmp_path / "t.csv").write_text("\n".join([",".join([*(f"<i>{at}" for at in range(30)), "class"]), *lines]))
    lecturer.user.open(tmp_path / "t.csv")
    lecturer.choose(OPEN_TABLE)
    slide = lecturer.keys(Key.Key_Right)
    assert "“<b>" in window.sentence.text()
    assert window.sentence.textFormat() == Qt.TextFormat.PlainText
    assert "all 30 inputs" in window.plane.caption.text()
    inputs, units = window.network.shown(slide)
    assert len(inputs) < 30
    assert set(slide.step.pair) <= set(units) < set(range(52))
    lecturer.pick(window.rows.view, "Two inputs")
    turned = lecturer.pick(window.rows.across, "<i>1")
    assert turned.scene.plane.titles == ("<i>1", "<i>0")
    assert turned.formulas == slide.formulas
    assert len(lecturer.stroke(turned.scene.plane.corners[0] + 0.1).scene.rows) == 260
    window.plane.copy()
    assert not QApplication.clipboard().image().isNull()
    QApplication.clipboard().clear()


def test_documents_are_refused_with_a_reason(lecturer, tmp_path):
    for at in range(12):
        (folder := tmp_path / "texts" / "ab"[at % 2]).mkdir(parents=True, exist_ok=True)
        (folder / f"{at}.txt").write_text(f"a few words about thing number {at}")
    lecturer.user.open(tmp_path / "texts")
    assert lecturer.choose(OPEN_TABLE).scene.drawable
    assert "holds documents" in lecturer.banner.message.text()


def test_it_follows_the_theme_keeps_its_drawing_and_ends_with_the_main_window(lecturer):
    window, user, menus = lecturer.window, lecturer.user, lecturer.user.window.menuBar()
    user.from_menu(menus, "View", "Theme", "Dark")
    user.wait(lambda: lecturer.canvas.ink.lightness() > 200)
    user.from_menu(menus, "View", "Theme", "Light")
    lecturer.stroke((0.5, 6.5))
    lecturer.keys(Key.Key_P)
    window.close()
    assert not window.player.timer.isActive()
    user.from_menu(menus, "Help", "How it works")
    user.wait(window.isVisible)
    assert len(lecturer.slide.scene.rows) == 43
    window.player.finish_epoch()
    user.window.close()
    assert not any(job.isRunning() for job in window.services.jobs._alive)
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not isValid(window)


def test_formulas_of_four_inputs_are_readable_and_go_into_saved_pictures(lecturer):
    lecturer.user.open("iris")
    lecturer.choose(OPEN_TABLE)
    window = lecturer.window
    lecturer.pick(window.rule.rules, "LVQ2.1")
    assert np.count_nonzero(lecturer.keys(Key.Key_N).step.shares) == 2
    assert window.formulas.font().pixelSize() >= 14
    for card in (window.plane, window.units):
        words = card._paper()._caption.toPlainText()
        assert " ".join(window.formulas.text().split()) in " ".join(words.split())
