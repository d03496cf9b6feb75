"""The window's project: opening and saving it, and asking before work is lost."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal

from lvqstudio.data.io.extensions import PROJECT_SUFFIX
from lvqstudio.errors import InputError
from lvqstudio.gui.project.recovery import Recovery, RecoveryFolder, Unsaved
from lvqstudio.gui.services import SAVING, Services
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.workspace.stack import WorkspaceStack
from lvqstudio.parallel.progress import Progress
from lvqstudio.storage.files import refuse_reserved

if TYPE_CHECKING:
    from lvqstudio.study.project import Project

Next = Callable[[], object]
Content = TypeVar("Content")
PROJECT_FORMAT = {PROJECT_SUFFIX: "LVQ Studio project"}


class ProjectFiles(QObject):
    changed = Signal()
    used = Signal(Path)

    def __init__(self, stack: WorkspaceStack, services: Services, recovery_folder: Path | None) -> None:
        super().__init__(stack)
        self._stack, self._services = stack, services
        self.path: Path | None = None
        self._saved: object = None  # the study's revision that is in that file
        self._checksums: dict[Path, str] = {}  # of each file that this work was opened from or saved to
        self._writing = threading.Lock()  # so that an earlier save cannot finish after a later one
        self._recovery = recovery_folder and Recovery(self, services, recovery_folder, self._to_recover)
        self.offer = Banner()  # to recover work
        stack.changed.connect(self.note_change)

    @property
    def name(self) -> str:
        if self.path:
            return self.path.stem
        data = self._stack.workspace and self._stack.workspace.session.data
        return data.table.name if data else ""

    @property
    def _revision(self) -> object:
        return self._stack.workspace.session.revision if self._stack.workspace else None

    @property
    def unsaved(self) -> bool:
        if not (workspace := self._stack.workspace):
            return False
        return self._revision != self._saved if self.path else workspace.session.has_work

    def note_change(self) -> None:
        if self._recovery:
            self._recovery.note_change(self.unsaved, bool(self._stack.workspace and self._stack.workspace.busy))
        self.changed.emit()

    def leave(self, then: Next) -> None:
        """Go on to something that ends the project, unless the user would rather not lose the work."""
        workspace = self._stack.workspace
        if not (workspace and (self.unsaved or workspace.busy)):
            then()
            return
        answer = self._services.dialogs.ask_to_save(self.name, workspace.busy)
        if answer == "discard":
            then()
        elif answer == "save" and (path := self.path or self._choose_path()):
            workspace.when_stopped(partial(self._save, path, partial(self.leave, then)))

    def new(self) -> None:
        self.leave(partial(self._show, None, None))

    def open(self, path: Path) -> None:
        def read(progress: Progress) -> "tuple[Project, str]":
            from lvqstudio.storage.project.archive import checksum_of
            from lvqstudio.study.project import load_project

            checksum = checksum_of(path)  # first, so that a save during the reading counts as a change
            return load_project(path, progress), checksum

        def opened(content: "tuple[Project, str]") -> None:
            project, checksum = content
            self._show(project, path.resolve(), checksum)
            self.used.emit(path)

        self._open(read, opened, f"Opening {path.name}")

    def save(self) -> None:
        if path := self.path or self._choose_path():
            self._save(path)

    def save_as(self, added_to_name: str = "") -> None:
        if path := self._choose_path(added_to_name):
            self._save(path)

    def shut_down(self, keep_recovery: bool) -> None:
        if self._recovery:
            self._recovery.shut_down(keep_recovery)
            self._recovery = None

    def _choose_path(self, added_to_name: str = "") -> Path | None:
        stem = self.path.stem if self.path else Path(self.name).stem or "project"
        return self._services.dialogs.save("Save the project", stem + added_to_name, PROJECT_FORMAT)

    def _save(self, path: Path, then: Next = lambda: None) -> None:
        from lvqstudio.study.project import save_project

        if not (workspace := self._stack.workspace):
            return
        try:
            refuse_reserved(path)  # such a name cannot even be resolved
        except InputError as error:
            self._services.banner.say(str(error), "error", [("Save as…", self.save_as)])
            return
        project, revision = workspace.session.project(), self._revision
        checksums, place = self._checksums, path.resolve()

        def write(progress: Progress) -> None:
            # Noted here: if a later save replaces this job, the file may be written and yet `saved` not be called.
            with self._writing:
                checksums[place] = save_project(project, path, progress, checksums.get(place, ""))

        def saved(_result: None) -> None:
            self._services.say_saved(path)
            self.used.emit(path)
            if workspace is self._stack.workspace:
                self.path, self._saved = place, revision
                self.note_change()
                then()

        def failed(error: Exception) -> None:
            if isinstance(error, InputError) and workspace is self._stack.workspace:
                self._services.banner.say(str(error), "error", [("Save a copy…", partial(self.save_as, " copy"))])
            else:
                self._services.jobs.failed.emit(error)

        self._services.jobs.start(f"{SAVING}{path}", write, saved, f"Saving {path.name}", failed)

    def _open(self, read: Callable[[Progress], Content], opened: Callable[[Content], None], title: str) -> None:
        """What is open stays until the other project has been read whole."""
        jobs = self._services.jobs

        def start(agreed: object) -> None:
            jobs.start("open", read, partial(finish, agreed), title)

        def finish(agreed: object, content: Content) -> None:
            if self._revision != agreed and self.unsaved:  # more work was done meanwhile, so ask again
                self._open(read, opened, title)
            else:
                opened(content)

        self.leave(lambda: self._stack.prepare("open", partial(start, self._revision), title))

    def _show(self, project: "Project | None", path: Path | None, checksum: str = "", saved: bool = True) -> None:
        self._stack.show_project(project)
        self._checksums = {path: checksum} if path else {}
        self.path = path
        self._saved = self._revision if saved else None
        self.note_change()

    def _to_recover(self) -> Unsaved | None:
        workspace = self._stack.workspace
        if not (workspace and self.unsaved):
            return None
        if self.path:
            return workspace.session.project(), self.path, self._checksums[self.path]
        return workspace.session.project(), Path(self.name), ""

    def offer_recovery(self) -> None:
        if not (self._recovery and self._recovery.abandoned):
            self.offer.hide()
            return
        folder = self._recovery.abandoned[0]
        subject = f" on “{folder.origin.name}”" if folder.origin.name else ""
        remedies = [("Recover it", partial(self._recover, folder)), ("Discard it", partial(self._discard, folder))]
        self.offer.say(f"LVQ Studio ended before your work{subject} was saved.", "warning", remedies)

    def _discard(self, folder: RecoveryFolder) -> None:
        assert self._recovery
        self._services.jobs.cancel("open")
        self._recovery.discard(folder)
        self.offer_recovery()

    def _recover(self, folder: RecoveryFolder) -> None:
        def recovered(project: "Project") -> None:
            assert self._recovery
            checksum = folder.checksum
            self._show(project, folder.origin if checksum else None, checksum, saved=False)
            self._recovery.adopt(folder)
            self.offer_recovery()

        self._open(folder.read, recovered, "Recovering your work")
