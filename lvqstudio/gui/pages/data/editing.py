"""Changing the open table, off the GUI thread. Each change is one step to undo."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from lvqstudio.data.io.extensions import EXTENSIONS
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.preparation.rows import LeaveOutRows
from lvqstudio.data.preparation.turn import Turn, turning_choice
from lvqstudio.data.table import Remedy, Step, Table
from lvqstudio.errors import InputError
from lvqstudio.gui.background.jobs import Jobs
from lvqstudio.gui.dialogs import Dialogs
from lvqstudio.gui.faults import show_error
from lvqstudio.gui.session import Highlight, Session
from lvqstudio.gui.widgets.banner import Action, Banner
from lvqstudio.parallel.progress import Progress
from lvqstudio.study.data import Data

_KEY = "edit"


class Editing:
    def __init__(self, jobs: Jobs, session: Session, problem: Banner, dialogs: Dialogs | None = None) -> None:
        self._jobs, self._session, self._problem, self._dialogs = jobs, session, problem, dialogs
        self._waiting: list[Callable[[Data, Progress], Data]] = []
        session.data_changed.connect(self._data_changed)
        session.leaving_out.connect(self._leave_out)

    @property
    def data(self) -> Data | None:
        return self._session.data

    def apply(self, step: Step) -> None:
        self.work_out(lambda _table: step)

    def work_out(self, find: Callable[[Table], Step]) -> None:
        """Apply a step whose values depend on the table. It is then replayed unchanged on other files."""
        self._queue(lambda data, _progress: data.apply(find(data.table)))

    def take(self, before: Data, after: Data) -> None:
        """Take the steps that a form has tried. They are repeated only if the table has changed meanwhile."""
        self._queue(lambda data, _progress: after if data is before else data.apply(*after.steps[len(before.steps) :]))

    def remove(self, steps: Sequence[Step]) -> None:
        self._queue(lambda data, progress: data.without(steps, progress))

    def turn(self) -> None:
        if self.data and (choice := turning_choice(self.data.table)) and choice.options:
            self._read_again(choice.options)
        else:
            self.apply(Turn())

    def _leave_out(self, selected: Highlight) -> None:
        def find(table: Table) -> Step:
            step = LeaveOutRows.of(selected.table, selected.rows)
            if table is not selected.table and not step.left_out(table).any():
                raise InputError("The table has changed since that run, and these rows are not found in it any more.")
            return step

        self.work_out(find)

    def remedy(self, choice: Remedy) -> Action:
        if choice.edit:
            return choice.label, partial(self.apply, choice.edit)
        return choice.label, partial(self._read_again, choice.options or ReadOptions())

    def _read_again(self, options: ReadOptions, found: Path | None = None) -> None:
        source = found or (self._session.data and self._session.data.source)
        if isinstance(source, Path) and not source.exists():
            text = f"Reading {source.name} in another way needs the file itself, which is not where it was."
            self._problem.say(text, "warning", [("Find it…", partial(self._find, source.name, options))])
        else:
            self._queue(lambda data, progress: data.read_again(found or data.source, options, progress))

    def _find(self, name: str, options: ReadOptions) -> None:
        if self._dialogs and (path := self._dialogs.open(f"Find {name}", "Tables", EXTENSIONS)):
            self._read_again(options, path)

    def _queue(self, change: Callable[[Data, Progress], Data]) -> None:
        """A change that comes while another is being made waits for it, so that neither is lost."""
        if _KEY not in self._jobs.titled:
            self._waiting.clear()
        self._waiting.append(change)
        if len(self._waiting) == 1:
            self._start()

    def _start(self) -> None:
        if self._waiting and (data := self._session.data):
            work = partial(self._waiting[0], data)
            self._jobs.start(_KEY, work, self._done, "Changing the table", partial(show_error, self._problem))

    def _done(self, data: Data) -> None:
        rest = self._waiting[1:]
        self._session.set_data(data)
        self._waiting = rest
        self._start()

    def _data_changed(self) -> None:
        self._jobs.cancel(_KEY)
        self._problem.say("")
