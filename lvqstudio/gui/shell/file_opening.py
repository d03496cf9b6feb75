"""The ways in which a file comes in: chosen, dropped or pasted."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from lvqstudio.data.io.extensions import EXTENSIONS, PROJECT_SUFFIX, is_clutter
from lvqstudio.data.samples import SAMPLES
from lvqstudio.gui.background import runtime
from lvqstudio.gui.project.project_files import ProjectFiles
from lvqstudio.gui.project.table_guard import TableGuard
from lvqstudio.gui.services import Services
from lvqstudio.gui.workspace.stack import WorkspaceStack
from lvqstudio.parallel.progress import Progress
from lvqstudio.storage.files import is_model_file

if TYPE_CHECKING:
    from lvqstudio.model.model import Model
    from lvqstudio.study.data import Data, Source


class FileOpening:
    def __init__(
        self, stack: WorkspaceStack, services: Services, projects: ProjectFiles, remember: Callable[[Path], None]
    ) -> None:
        self._stack, self._services, self._projects, self._remember = stack, services, projects, remember
        self._guard = TableGuard(stack, services, projects)

    def choose_file(self) -> None:
        suffixes = (PROJECT_SUFFIX, *EXTENSIONS, ".json")
        title = "Open a table, a model or a project"
        if path := self._services.dialogs.open(title, "All that can be opened", suffixes):
            self.open(path)

    def choose_folder(self) -> None:
        if path := self._services.dialogs.folder("Open a folder of spectra, recordings or documents"):
            self.open(path)

    def paste(self) -> None:
        content = QApplication.clipboard().mimeData()
        if not (content and self.take(content)):
            self._services.banner.say("The clipboard holds no table. Copy the cells first, with their names.", "error")

    def take(self, content: QMimeData) -> bool:
        """Open what was dropped or pasted, and say whether there was anything."""
        paths = [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
        if not (paths or content.text().strip()):
            return False
        source = _dropped(paths) if paths else content.text()
        workspace = self._stack.workspace
        is_table = not (paths and (is_model_file(paths[0]) or _is_project(paths[0])))
        if workspace and workspace.wants_cases and is_table:
            workspace.predict.take(source)
        else:
            self.open(source)
        return True

    def open(self, source: "Source") -> None:
        stack = self._stack
        title = f"Reading {source.name if isinstance(source, Path) else 'the pasted table'}"

        def show(content: "list[Data] | Model") -> None:
            stack.ensure_workspace().take(content, source)
            if isinstance(source, Path) and source not in [sample.path for sample in SAMPLES]:
                self._remember(source)

        def read(content: "list[Data] | Model") -> None:
            if not stack.workspace:
                stack.prepare("open", partial(show, content), title)
            elif isinstance(content, list):
                self._guard.before_showing(content[-1], partial(show, content))
            else:
                show(content)

        self._services.banner.hide()
        if isinstance(source, Path) and _is_project(source):
            self._projects.open(source)
        else:
            before = stack.workspace.session.data if stack.workspace else None
            self._services.jobs.start("open", partial(_load, source, before), read, title)


def _dropped(paths: list[Path]) -> Path:
    """Several files stand for their folder if they are all of it, as after Select All."""
    folder = paths[0].parent
    if len(paths) > 2 and all(path.parent == folder for path in paths):
        with suppress(OSError):
            if set(paths) >= {path for path in folder.iterdir() if not is_clutter(path.name)}:
                return folder
    return paths[0]


def _is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_SUFFIX


def _load(source: "Source", before: "Data | None", progress: Progress) -> "list[Data] | Model":
    """A model, or a table: as it was read, and then with any changes that carry over from the one `before`."""
    runtime.load_libraries()
    from lvqstudio.storage.model_file import load_model
    from lvqstudio.study.data import open_table

    if isinstance(source, Path) and is_model_file(source):
        return load_model(source)
    return open_table(source, before, progress)
