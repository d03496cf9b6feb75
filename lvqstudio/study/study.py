"""What is open: the table with its history, the runs and the comparison."""

from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from weakref import WeakKeyDictionary

from lvqstudio.analysis.runs.run import Outcome, Run, ValidationView
from lvqstudio.data.table import Table
from lvqstudio.model.model import Model
from lvqstudio.parallel.progress import Progress, no_progress, run_to_end
from lvqstudio.study.data import Data
from lvqstudio.study.project import CompareState, Entry, Project
from lvqstudio.study.request import Request

_MOST_UNDOS = 30


class Change(Enum):
    DATA = auto()
    RUNS = auto()  # the list, or a name in it
    SELECTION = auto()
    OUTCOME = auto()  # of a run that is in the list


class Study:
    """All the work in one window. It is the only thing that changes in place; tables and runs are replaced whole."""

    def __init__(self) -> None:
        self._history: list[Data] = []
        self._undone: list[Data] = []
        self._opened_models: list[Outcome] = []
        self.entries: list[Entry] = []  # the latest first
        self.selected: Entry | None = None
        self.run_count = 0
        self.request: Request | None = None  # for the next run
        self.compared: CompareState | None = None
        self.page = ""
        self.model_files = WeakKeyDictionary[Model, Path]()  # where each was opened from or saved to, for a command
        self._position: int | None = None  # of the validation in view, among the selected run's
        self._view: tuple[Run, ValidationView] | None = None

    def notify(self, change: Change) -> None:
        """Called after each change. The window overrides it to emit signals."""

    def project(self) -> Project:
        copies = {entry: replace(entry, earlier=list(entry.earlier)) for entry in self.entries}
        selected = copies.get(self.selected) if self.selected else None
        return Project(
            self.data, tuple(copies.values()), selected, self.run_count, self.request, self.compared, self.page
        )

    def restore(self, project: Project) -> None:
        if project.data:
            self.set_data(project.data)
        self.entries, self.run_count = list(project.entries), project.run_count
        self.notify(Change.RUNS)
        self.select(project.selected)
        self.request = project.request or self.request
        self.compared, self.page = project.compared, project.page

    @property
    def revision(self) -> object:
        """Equal for as long as nothing changes that would be worth saving."""
        return self.data, [(entry.name, entry.outcome) for entry in self.entries], self.compared

    @property
    def has_work(self) -> bool:
        """Whether there is more here than opening the same files would bring back."""
        changed = self.data and (self.data.is_changed or isinstance(self.data.source, str))
        runs = any(entry.outcome not in self._opened_models for entry in self.entries)
        return bool(changed or runs or self.compared)

    @property
    def data(self) -> Data | None:
        return self._history[-1] if self._history else None

    @property
    def used_data(self) -> list[Data]:
        """The tables of the runs and of the comparison. A project holds these besides the open one."""
        compared = self.compared.data if self.compared else ()
        return [*(entry.data for entry in self.entries if entry.data), *compared]

    def is_of_open_file(self, table: Table) -> bool:
        """Whether it is the open table, or one that a run made of the same rows."""
        source, opened = table.frames.source if table.frames else table, self.data
        return opened is not None and any(
            d.table is source and d.has_rows_of(opened) for d in (opened, *self.used_data)
        )

    def set_data(self, *versions: Data) -> None:
        """The last is the open table. Each can be undone, opening another file included."""
        self._history.extend(versions)
        del self._history[: -(_MOST_UNDOS + 1)]
        self._undone.clear()
        self.notify(Change.DATA)

    @property
    def can_undo(self) -> bool:
        return len(self._history) > 1

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        if self.can_undo:
            self._undone.append(self._history.pop())
            self.notify(Change.DATA)

    def redo(self) -> None:
        if self.can_redo:
            self._history.append(self._undone.pop())
            self.notify(Change.DATA)

    @property
    def run(self) -> Run | None:
        return self.selected.run if self.selected else None

    @property
    def in_view(self) -> Outcome | None:
        """The selected run with the test that is looked at. It is the same object for as long as neither changes."""
        run, position = self.run, self._position
        if not (run and run.validations) or (position is None and run.evaluation):
            self._view = None
            return self.selected.outcome if self.selected else None
        position = min(position or 0, len(run.validations) - 1)
        if not (self._view and self._view[0] is run and self._view[1].position == position):
            self._view = run, ValidationView.of(run, position)
        return self._view[1]

    def view_validation(self, position: int | None) -> None:
        """Look at one of the selected run's validations, or with None at its own test."""
        self._position = position
        self.notify(Change.SELECTION)

    def replace_in_view(self, outcome: Outcome) -> None:
        """Keep what was made of `in_view`, such as another operating point."""
        assert self.selected
        if isinstance(outcome, ValidationView):
            self._view = outcome.to_run(), outcome
            outcome = self._view[0]
        self.replace_run(self.selected, outcome)

    def train(self, request: Request, progress: Progress = no_progress) -> None:
        """Train and test on the open table, and add the run. The window does this on a thread that it can pause."""
        assert self.data
        experiment = request.experiment(self.data, progress)
        run_to_end(iter(experiment), lambda step: progress(step.share))
        self.add(Entry(request.variant.title, experiment.result(), self.data, request))

    def add(self, entry: Entry) -> None:
        """Number a new run, and select it."""
        self.run_count += 1
        entry.number, entry.name = self.run_count, f"{self.run_count}  {entry.name}"
        self.insert(entry, 0)

    def add_model(self, path: Path, model: Model) -> None:
        """Add a model that was opened from this file."""
        self.model_files[model] = path
        run = Run(model, stopped=model.stopped)
        self._opened_models.append(run)
        self.add(Entry(path.name, run))

    def insert(self, entry: Entry, position: int) -> None:
        if entry not in self.entries:
            self.entries.insert(position, entry)
            self.notify(Change.RUNS)
            self.select(entry)

    def replace_run(self, entry: Entry, outcome: Outcome) -> None:
        entry.outcome = outcome
        self.notify(Change.OUTCOME)

    def rename(self, entry: Entry, name: str) -> None:
        entry.name = name.strip() or entry.name
        self.notify(Change.RUNS)

    def remove(self, entry: Entry) -> None:
        self.entries.remove(entry)
        self.notify(Change.RUNS)
        if entry is self.selected:
            self.select(self.entries[0] if self.entries else None)

    def select(self, entry: Entry | None) -> None:
        if entry is not self.selected:
            self.selected, self._position = entry, None
            self.notify(Change.SELECTION)
