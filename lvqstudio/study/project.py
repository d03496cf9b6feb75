"""A study at one moment, and how a project file stores it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lvqstudio.analysis.comparison.results import Comparison
from lvqstudio.analysis.runs.run import Outcome, Run
from lvqstudio.analysis.validation.plans import WholeModel
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.preparation.replay import for_later_files
from lvqstudio.parallel.progress import Progress, no_progress
from lvqstudio.storage.project.archive import Reader, Writer
from lvqstudio.storage.project.codecs import NUMBER, TEXT, WHOLE, keyed, many, maybe, one, record, stored_as
from lvqstudio.storage.project.comparisons import COMPARISON_RECORDS
from lvqstudio.storage.project.methods import PLANS, SETTINGS_BY_NAME, VARIANT
from lvqstudio.storage.project.runs import RUN_RECORDS
from lvqstudio.storage.project.tables import STEP, TABLE_RECORDS
from lvqstudio.study.data import Copy, Data
from lvqstudio.study.request import Request


@dataclass(eq=False)
class Entry:
    """A run in the list, with what the Train page needs to set it up again."""

    name: str
    outcome: Outcome
    data: Data | None = None
    request: Request | None = None
    earlier: list[Run] = field(default_factory=list)  # before each edit of its prototypes
    number: int = 0  # in the order of training; 0 if its project did not record it

    @property
    def run(self) -> Run | None:
        """None for a baseline, which has no model."""
        return self.outcome if isinstance(self.outcome, Run) else None


@dataclass(frozen=True, eq=False)
class CompareState:
    """A comparison, with the data of each table that it was made on."""

    comparison: Comparison
    data: tuple[Data, ...]


@dataclass(frozen=True, eq=False)
class Project:
    """What is saved of a study. It is a snapshot, so that another thread can write it while the work goes on."""

    data: Data | None = None
    entries: tuple[Entry, ...] = ()
    selected: Entry | None = None
    run_count: int = 0
    request: Request | None = None  # the settings on the Train page
    compared: CompareState | None = None
    page: str = ""  # the key of the page in view


def _comparison_fits(state: CompareState) -> bool:
    return [data.table for data in state.data] == [contest.table for contest in state.comparison.contests]


RECORDS = {
    **TABLE_RECORDS,
    **RUN_RECORDS,
    **COMPARISON_RECORDS,
    "data": record(
        Data,
        table=one("table"),
        source=one("file", "pasted"),
        steps=stored_as("edits", many(STEP)),
        stamp=TEXT,
        before_steps=maybe(one("table")),
    ),
    "request": record(
        Request,
        variant=VARIANT,
        settings=SETTINGS_BY_NAME,
        seed=WHOLE,
        test=one("file", *PLANS),
        start=maybe(one("file", "run")),
        matching=one("matching"),
    ),
    "matching": record(
        Matching,
        lambda matching: all(0 < factor < math.inf for factor in matching.factors.values()),
        columns=keyed(TEXT),
        factors=keyed(NUMBER),
        labels=keyed(keyed(TEXT)),
    ),
    "entry": record(
        Entry,
        name=TEXT,
        outcome=one("run", "outcome"),
        data=maybe(one("data")),
        request=maybe(one("request")),
        earlier=many(one("run"), list),
        number=WHOLE,
    ),
    "compared": record(CompareState, _comparison_fits, comparison=one("comparison"), data=many(one("data"))),
    "project": record(
        Project,
        lambda project: project.selected in (None, *project.entries),
        data=maybe(one("data")),
        entries=many(one("entry")),
        selected=maybe(one("entry")),
        run_count=WHOLE,
        request=maybe(one("request")),
        compared=maybe(one("compared")),
        page=TEXT,
    ),
}


def save_project(project: Project, path: Path, progress: Progress = no_progress, known: str = "") -> str:
    """Return the new file's checksum, which the next save gives as `known`."""
    return Writer(RECORDS, path.resolve().parent).write(path, project, "project", progress, known)


def load_project(path: Path, progress: Progress = no_progress) -> Project:
    return _read(Reader(RECORDS, path.resolve()), [path], progress)


def load_recovery(paths: Sequence[Path], progress: Progress) -> Project:
    return _read(Reader(RECORDS, None), paths, progress)


def _read(reader: Reader, paths: Sequence[Path], progress: Progress) -> Project:
    """Each file builds on those before it, and the last holds the project."""
    for path in paths:
        project: Project = reader.read(path, "project", progress)
    copies = [(entry.data, copy) for entry in project.entries for copy in _copies(entry)]
    for kind, data in reader.found:
        if kind == "data":
            _remember_steps(data)
            # Any table may use any copy, but prefers those of its own runs
            data.copies.extend(copy for owner, copy in copies if owner is data)
            data.copies.extend(copy for owner, copy in copies if owner is not data)
    return project


def _remember_steps(data: Data) -> None:
    """An older project has the steps only beside its table. Runs share that table, so it is completed in place."""
    if data.steps and not data.table.first_columns:
        steps = tuple(kept for step in data.steps for kept in for_later_files(step, data.table))
        for table in (data.table, *data.table.gathered.values()):
            object.__setattr__(table, "steps", steps)


def _copies(entry: Entry) -> list[Copy]:
    """What the run read from the files that its request names."""
    data, request, plan, copies = entry.data, entry.request, entry.outcome.plan, []
    if data and request:
        if isinstance(request.test, Path) and isinstance(plan, WholeModel) and plan.table is not None:
            copies.append(Copy(request.test, plan.table, data.steps))
        if isinstance(request.start, Path) and entry.run and (recipe := entry.run.recipe) and recipe.start is not None:
            copies.append(Copy(request.start, recipe.start))
    return copies
