"""The menus of the main window."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from lvqstudio import __version__
from lvqstudio.data.samples import SAMPLES
from lvqstudio.gui.lesson.opener import LessonOpener
from lvqstudio.gui.manual import topics
from lvqstudio.gui.project.project_files import ProjectFiles
from lvqstudio.gui.services import NAME, PAGES, Services
from lvqstudio.gui.shell.file_opening import FileOpening
from lvqstudio.gui.shell.theme import THEMES, apply_theme
from lvqstudio.gui.widgets.basics import literal
from lvqstudio.gui.workspace.stack import WorkspaceStack

if TYPE_CHECKING:
    from lvqstudio.gui.workspace.workspace import Workspace

_Keys = QKeySequence.StandardKey
OnWorkspace = Callable[["Workspace"], object]


class Menus:
    def __init__(
        self,
        window: QMainWindow,
        services: Services,
        stack: WorkspaceStack,
        projects: ProjectFiles,
        opening: FileOpening,
        lessons: LessonOpener,
        quit: Callable[[], None],
    ) -> None:
        self._window, self._preferences = window, services.preferences
        self._stack, self._opening, self._lessons = stack, opening, lessons
        self._conditions: dict[QAction, OnWorkspace] = {}
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"), projects, quit)
        self._fill_edit(bar.addMenu("&Edit"))
        self._fill_view(bar.addMenu("&View"))
        self._fill_train(bar.addMenu("&Train"))
        self._fill_help(bar.addMenu("&Help"))

    def refresh(self) -> None:
        workspace = self._stack.workspace
        for action, possible in self._conditions.items():
            action.setEnabled(bool(workspace and possible(workspace)))

    def show_recent(self, paths: Sequence[Path]) -> None:
        self._recent.clear()
        self._recent.setEnabled(bool(paths))
        for path in paths:
            _add(self._recent, literal(str(path)), partial(self._opening.open, path))

    def _fill_file(self, menu: QMenu, projects: ProjectFiles, quit: Callable[[], None]) -> None:
        command = partial(self._command, menu)
        command("&New project", _Keys.New, lambda _: projects.new())
        _add(menu, "&Open…", self._opening.choose_file, _Keys.Open)
        _add(menu, "Open a &folder…", self._opening.choose_folder)
        self._recent = menu.addMenu("Open &recent")
        samples = menu.addMenu("Open sa&mple")
        for sample in SAMPLES:
            _add(samples, sample.title, partial(self._opening.open, sample.path))
        menu.addSeparator()
        command("&Save project", _Keys.Save, lambda _: projects.save())
        command("Save project &as…", "Ctrl+Shift+S", lambda _: projects.save_as())
        menu.addSeparator()
        command("Save mo&del…", "Ctrl+Shift+M", lambda w: w.results.outputs.save_model(), lambda w: w.session.run)
        command("E&xport…", "Ctrl+E", lambda w: w.results.outputs.choose_export(), lambda w: w.session.run)
        command("&Export codebook…", "Ctrl+Shift+E", lambda w: w.results.outputs.export(), lambda w: w.session.run)
        command("Re&port…", "Ctrl+R", lambda w: w.results.outputs.report(), lambda w: w.session.run)
        command("Save &table…", "", lambda w: w.data.save_table(), lambda w: w.session.data)
        menu.addSeparator()
        _add(menu, "&Quit", quit, "Ctrl+Q")

    def _fill_edit(self, menu: QMenu) -> None:
        command = partial(self._command, menu)
        command("&Undo", _Keys.Undo, lambda w: w.history.undo(), lambda w: w.history.can_undo)
        command(
            "&Redo", _Keys.Redo, lambda w: w.session.redo(), lambda w: w.history is w.session and w.session.can_redo
        )
        command("Copy as &command", "", lambda w: w.results.outputs.copy_command(), _has_command)
        menu.addSeparator()
        _add(menu, "&Paste a table", self._opening.paste, _Keys.Paste)

    def _fill_view(self, menu: QMenu) -> None:
        for at, title in enumerate(PAGES.values()):
            self._command(menu, title, f"Ctrl+{at + 1}", partial(_show_page, at))
        menu.addSeparator()
        themes, group = menu.addMenu("T&heme"), QActionGroup(self._window)
        for name, text in THEMES.items():
            action = group.addAction(_add(themes, text, partial(self._choose_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == self._preferences.value("theme", "system"))

    def _fill_train(self, menu: QMenu) -> None:
        command = partial(self._command, menu)
        command("&Train", "Ctrl+Return", lambda w: w.train.start(), lambda w: w.train.can_start)
        command("&Pause or resume", "F6", lambda w: w.trainer.toggle_pause(), lambda w: w.trainer.running)
        command("St&ep", "F7", lambda w: w.train.step(), lambda w: w.session.data)
        command("&Stop", "Ctrl+.", lambda w: w.stop(), lambda w: w.busy)

    def _fill_help(self, menu: QMenu) -> None:
        menu.setObjectName("help")
        on_page = _add(menu, "Help on this &page", self._help_on_page, "F1")
        on_page.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)  # for the lesson's window too
        _add(menu, "&Contents", partial(self._open_manual, topics.CONTENTS))
        _add(menu, "&How it works", self._lessons.open)
        menu.addSeparator()
        _add(menu, "&Third-party notices", partial(self._open_manual, topics.NOTICES))
        _add(menu, f"&About {NAME}", self._about)

    def _help_on_page(self) -> None:
        lesson = self._lessons.window
        in_lesson = lesson and lesson.isActiveWindow()
        self._open_manual(topics.LESSON if in_lesson else topics.topic_in_view(self._window))

    def _open_manual(self, topic: str) -> None:
        from lvqstudio.gui.manual.window import Manual

        (self._window.findChild(Manual) or Manual(self._window)).open(topic)

    def _command(
        self, menu: QMenu, text: str, keys: "_Keys | str", act: OnWorkspace, possible: OnWorkspace = bool
    ) -> None:
        """Add an entry that acts on the workspace. It is greyed out unless there is one, and it is `possible`."""

        def act_on_workspace() -> None:
            if self._stack.workspace:
                act(self._stack.workspace)

        self._conditions[_add(menu, text, act_on_workspace, keys)] = possible

    def _choose_theme(self, name: str) -> None:
        self._preferences.setValue("theme", name)
        apply_theme(name)

    def _about(self) -> None:
        credits = "\n".join(f"{sample.title}: {sample.credit}" for sample in SAMPLES)
        text = f"{NAME} {__version__}\nLearning Vector Quantization, under the MIT licence.\n\nSample data\n{credits}"
        QMessageBox.about(self._window, f"About {NAME}", text)


def _show_page(position: int, workspace: "Workspace") -> None:
    workspace.tabs.setCurrentIndex(position)


def _has_command(workspace: "Workspace") -> object:
    return workspace.results.outputs.has_command


def _add(menu: QMenu, text: str, act: Callable[[], object], keys: "_Keys | str" = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys))
    action.triggered.connect(lambda: act())
    return action
