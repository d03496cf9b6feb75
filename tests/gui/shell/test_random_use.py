"""Random clicks, keys and menu commands, during training too, must raise nothing."""

import os
import random
from collections import Counter
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMenu, QWidget

from lvqstudio.gui.shell.theme import apply_theme
from tests.storage.studies import plain

KEYS = [Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Right, Qt.Key.Key_Return, Qt.Key.Key_2, Qt.Key.Key_Delete]
AWKWARD = "id,day,empty,site,level,class\n" + "".join(
    f"P{at},2024-03-{at % 28 + 1:02},,{'<b>&'[at % 4]},{at % 3 * 2 + at / 20 if at % 9 else ''},{'abc'[at % 3]}\n"
    for at in range(30)
)


def poke(user, rng, widget):
    if isinstance(widget, QComboBox):
        at = rng.randrange(max(widget.count(), 1))
        widget.setCurrentIndex(at)
        widget.activated.emit(at)
        widget.textActivated.emit(widget.currentText())
    elif isinstance(widget, QAbstractButton) and getattr(widget, "menu", lambda: None)():
        widget.menu().aboutToShow.emit()
        if actions := widget.menu().actions():
            action = rng.choice(actions)
            (rng.choice(action.menu().actions() or [action]) if action.menu() else action).trigger()
    elif isinstance(widget, QAbstractButton):
        widget.click()
    else:
        target = widget.viewport() if hasattr(widget, "viewport") else widget
        point = QPoint(rng.randint(1, max(target.width(), 1)), rng.randint(1, max(min(target.height(), 90), 1)))
        user.qtbot.mouseClick(target, Qt.MouseButton.LeftButton, pos=point)
        user.qtbot.keyClick(widget, rng.choice(KEYS))


def command(user, rng, fired):
    """Fire the least used entry of the menus, but for those that end the project or open another."""
    menus = user.window.menuBar().findChildren(QMenu)
    actions = [action for menu in menus if "Open" not in menu.title() for action in menu.actions()]
    texts = {action.text().replace("&", ""): action for action in actions if action.isEnabled() and not action.menu()}
    allowed = [text for text in texts if text and not text.startswith(("New", "Open", "Quit", "Paste"))]
    fired[text := min(allowed, key=lambda text: fired[text] + rng.random())] += 1
    texts[text].trigger()


def come_to_rest(user, answering):
    """Work that is still under way may end in a dialog, so the answering stops last."""
    user.workspace.stop()
    user.settle()
    answering.stop()


def save_and_reopen(user, path):
    user.window.projects.save()
    user.settle()
    before = user.workspace.session.project()
    reopened = user.open(path).session.project()
    assert reopened.data is not before.data
    assert plain(reopened.data.table) == plain(before.data.table)
    assert [each.name for each in reopened.entries] == [each.name for each in before.entries]
    assert plain([each.outcome for each in reopened.entries]) == plain([each.outcome for each in before.entries])
    return user.workspace


@pytest.mark.parametrize("seed", range(int(os.environ.get("LVQSTUDIO_RANDOM_SEEDS", "2"))))
def test_random_use(user, tmp_path, monkeypatch, seed):
    rng, faults, fired = random.Random(seed), [], Counter()
    noting = SimpleNamespace(format_exception=lambda error: faults.append(error) or [])
    monkeypatch.setattr("lvqstudio.gui.faults.traceback", noting)
    monkeypatch.setattr(user.window.services.dialogs, "open", lambda *_: tmp_path / "t.csv")
    monkeypatch.setattr(user.window.services.dialogs, "folder", lambda *_: tmp_path)
    monkeypatch.setattr(
        user.window.services.dialogs,
        "save",
        lambda _title, _stem, formats: tmp_path / f"out{rng.choice(list(formats))}",
    )
    (tmp_path / "t.csv").write_text(AWKWARD)
    workspace = user.open(rng.choice(["penguins", tmp_path / "t.csv"]))
    answering = QTimer(user.window, interval=20)
    answering.timeout.connect(lambda: (dialog := QApplication.activeModalWidget()) and dialog.done(rng.randint(0, 1)))
    answering.start()
    for turn in range(1, 171):
        if turn % 110 == 0:
            come_to_rest(user, answering)
            workspace = save_and_reopen(user, tmp_path / "out.lvqproj")
            answering.start()
        if rng.random() < 0.1:
            workspace.tabs.setCurrentIndex(rng.randrange(workspace.tabs.count()))
        if rng.random() < 0.03:
            workspace.train.controls.speed.setValue(workspace.train.controls.speed.maximum())
            workspace.train.start()
        if turn % 6 == 0:
            command(user, rng, fired)
        takers = [each for each in workspace.findChildren(QWidget) if each.focusPolicy() != Qt.FocusPolicy.NoFocus]
        poke(user, rng, rng.choice([each for each in takers if each.isVisible() and each.isEnabled()]))
        user.qtbot.wait(rng.choice([0, 1, 15]))
    come_to_rest(user, answering)
    apply_theme("system")
    monkeypatch.undo()
    if faults:
        raise faults[0]
