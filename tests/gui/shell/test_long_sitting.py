import sys
import threading
import weakref

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from lvqstudio.gui.background import trainer
from lvqstudio.gui.background.trainer import COMPILING
from lvqstudio.gui.background.training_thread import TrainingThread


def train_and_look(user):
    workspace = user.workspace
    workspace.train.plan.folds.set_number(2)
    user.train("LVQ1")
    for page in (workspace.results, workspace.prototypes, workspace.predict):
        user.go_to(page)
        user.settle()
    return weakref.ref(user.run)


def census(user):
    user.settle()
    user.qtbot.wait(20)  # for what is deleted later
    user.settle()  # the copy for recovery may have begun meanwhile
    threads = len(sys._current_frames())  # `threading` goes on listing Qt's threads after they end
    return len(QApplication.allWidgets()), len(user.window.findChildren(QObject)), threads


def test_removed_runs_are_freed_and_leave_no_widget_or_thread(user):
    session = user.open("iris").session
    runs, before = [train_and_look(user)], census(user)
    user.wait(lambda: user.window.projects._recovery._own.files())
    for _ in range(4):
        runs.append(train_and_look(user))
        session.remove(session.entries[1])
    user.wait(lambda: not any(run() for run in runs[:-1]))
    assert runs[-1]() is user.run
    widgets, *objects_and_threads = census(user)
    assert widgets <= before[0]  # all of the process's, so those of earlier tests may be freed meanwhile
    assert objects_and_threads == list(before[1:])


def test_closing_a_project_frees_its_table(user):
    user.open("iris")
    train_and_look(user)
    table = weakref.ref(user.table)
    user.window.stack.show_project(None)
    user.wait(lambda: table() is None)
    assert user.open("wine").session.entries == []


def test_the_stop_command_ends_a_comparison(user):
    workspace = user.open("digits")
    user.go_to(workspace.compare)
    user.click(workspace.compare.compare_button)
    assert workspace.busy
    workspace.stop()
    user.settle()
    assert not workspace.busy


def test_a_training_that_waits_for_the_compiler_says_so(user, monkeypatch):
    page, compiled, run = user.open("iris").train, threading.Event(), TrainingThread.run
    monkeypatch.setattr(trainer, "compiling", True)  # a real compilation may end meanwhile, and change the count
    monkeypatch.setattr(TrainingThread, "run", lambda self: (compiled.wait(), run(self)))
    page.start()
    try:
        user.wait(lambda: page.headline.text() == user.window.status.activity.text() == COMPILING)
    finally:
        compiled.set()
    user.settle()
    assert page.headline.text().startswith(user.run.headline)
