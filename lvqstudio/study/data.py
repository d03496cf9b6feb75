"""The open table, with where it came from and how it was changed since."""

import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from lvqstudio.data.column import Role
from lvqstudio.data.io.other_tables import OtherTable
from lvqstudio.data.io.reading import read_table, read_text
from lvqstudio.data.io.source import CHUNK_SIZE, read_faults
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.preparation.replay import Preparation, apply_step, replay
from lvqstudio.data.preparation.steps import ChooseClass, CutIntoClasses, TakeNoClass
from lvqstudio.data.preparation.turn import Turn, was_read_turned
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.data.table import Note, Step, Table
from lvqstudio.errors import InputError
from lvqstudio.model.model import Model
from lvqstudio.parallel.progress import Progress

Source = Path | str  # a file, or the text that was pasted
_TURN_IN_READING = Turn()


def read_source(source: Source, progress: Progress, options: ReadOptions | None = None) -> Table:
    if isinstance(source, Path):
        return read_table(source, options or ReadOptions(), progress)
    return read_text(source, options=options or ReadOptions(), progress=progress)


def stamp_of(source: Source, progress: Progress) -> str:
    """A size and a CRC, which tell later whether a file has changed."""
    if not isinstance(source, Path):
        return ""
    if source.is_dir():
        with read_faults(source.name):
            listing = sorted(
                (path.relative_to(source), path.stat().st_size) for path in source.rglob("*") if path.is_file()
            )
        return f"{len(listing)}:{zlib.crc32(repr([(path.parts, size) for path, size in listing]).encode()):08x}"
    crc = 0
    with read_faults(source.name), source.open("rb") as stream:
        while block := stream.read(CHUNK_SIZE):
            crc = zlib.crc32(block, crc)
            progress(1)  # so that it can be cancelled
        return f"{stream.tell()}:{crc:08x}"


@dataclass(frozen=True, eq=False)
class Copy:
    """What a project holds of a test file or a codebook. It stands in for the file where that is missing."""

    path: Path
    content: Table | Model
    steps: tuple[Step, ...] = ()  # those that were applied to it


@dataclass(frozen=True, eq=False)
class Data:
    """A table, with its source and the steps that were applied to it. Each change makes a new one."""

    table: Table
    source: Source
    steps: tuple[Step, ...] = ()
    stamp: str = ""  # of the file, as it was when it was read
    copies: list[Copy] = field(default_factory=list)  # filled when a project is opened
    before_steps: Table | None = None  # as it was read, if there are steps; an older project lacks it

    @property
    def preparation(self) -> Preparation:
        return Preparation(self.table.options or ReadOptions(), self.steps)

    @property
    def is_changed(self) -> bool:
        """Whether the user has edited it, or had it read in another way."""
        return self.preparation != Preparation()

    @property
    def as_read(self) -> Table | None:
        return self.before_steps if self.steps else self.table

    @property
    def listed_steps(self) -> tuple[Step, ...]:
        """To the user, a turn is a step even where reading made it."""
        return (_TURN_IN_READING, *self.steps) if was_read_turned(self.table) else self.steps

    @property
    def has_chosen_class(self) -> bool:
        return any(
            isinstance(step, ChooseClass | TakeNoClass | CutIntoClasses)
            or (isinstance(step, SetRole) and step.role is Role.CLASS)
            or (self.table.class_column and self.table.class_column.name in step.reads)
            for step in self.steps
        )

    @property
    def files(self) -> list[Source]:
        """Its source, and the files that were joined to it."""
        return [self.source, *(step.path for step in self.steps if isinstance(step, Join) and step.path)]

    def has_rows_of(self, other: "Data") -> bool:
        """Whether both were read from the same content."""
        return (self.stamp or self.source) == (other.stamp or other.source)

    def is_version_of(self, other: "Data") -> bool:
        """Whether it seems to be the same table, such as a file that was corrected and saved under a new name."""
        tables = (other.table, other.as_read or other.table)
        named = self.table.named and other.table.named
        return self.source == other.source or (named and any(_share_most_columns(self.table, each) for each in tables))

    def apply(self, *steps: Step) -> "Data":
        table = self.table
        for step in steps:
            table = apply_step(table, step)
        return replace(self, table=table, steps=(*self.steps, *steps), before_steps=self.as_read)

    def without(self, removed: Sequence[Step], progress: Progress) -> "Data":
        """Repeat the other steps. One that needed a removed step goes too, and leaves a note."""
        kept = tuple(step for step in self.steps if not any(step is each for each in removed))
        options = self.preparation.options
        if any(step is _TURN_IN_READING for step in removed):
            options = replace(options, turned=False)
        if self.as_read is None or options != self.preparation.options:
            return replace(self, steps=kept).read_again(self.source, options, progress)
        return self.prepared(self.as_read, kept)

    def prepared(self, as_read: Table, steps: tuple[Step, ...]) -> "Data":
        table, steps = replay(Preparation(steps=steps), lambda _options: as_read)
        return replace(self, table=table, steps=steps, before_steps=as_read if steps else None)

    def copy_of(self, path: Path) -> Copy | None:
        """The project's copy of a file that is missing, unless it has been through other steps than this table."""
        if path.exists():
            return None
        return next((c for c in self.copies if c.path == path and self.steps[: len(c.steps)] == c.steps), None)

    def read_again(self, source: Source, options: ReadOptions, progress: Progress) -> "Data":
        """Read this table's own file in another way. It may have moved."""
        table, stamp = read_source(source, progress, options), stamp_of(source, progress)
        data = replace(self, source=source, stamp=stamp)
        if self.stamp in ("", stamp):
            return data.prepared(table, self.steps)
        text = f"{table.name} has changed since it was first read, and these are its new rows. Undo goes back."
        return _repeated_on_new_rows(data, table, self.steps, text, progress)


def open_table(source: Source, before: Data | None, progress: Progress) -> list[Data]:
    """The table as it was read and, if it is a new version of the one `before`, also prepared as that one was."""
    data = Data(read_source(source, progress), source, stamp=stamp_of(source, progress))
    if not (before and data.is_version_of(before)):
        return [data]
    data.copies.extend(before.copies)  # the Train page keeps its test file, which may be only in the project
    is_same_file = source == before.source and data.has_rows_of(before)  # opening that again starts afresh
    if is_same_file or not before.is_changed:
        return [data]
    options = before.preparation.options
    try:
        table = data.table if options == data.preparation.options else read_source(source, progress, options)
    except InputError:
        return [data]
    text = f"Your changes to {before.table.name} were repeated on these rows. Undo takes them back."
    prepared = _repeated_on_new_rows(data, table, before.steps, text, progress)
    is_alike = _share_most_columns(prepared.table, before.table) or _share_most_columns(
        table, before.as_read or before.table
    )
    return [data, prepared] if prepared.is_changed and is_alike else [data]


def _repeated_on_new_rows(data: Data, as_read: Table, steps: Sequence[Step], text: str, progress: Progress) -> Data:
    """A joined table is read again too, since it may have changed with this one."""
    renewed, notes = [], [Note(text)]
    for step in steps:
        try:
            renewed.append(_join_again(step, data.source, progress) if isinstance(step, Join) else step)
        except InputError as error:
            assert isinstance(step, Join)
            if step.sheet is None:
                renewed.append(step)
            outcome = "its earlier rows were joined" if step.sheet is None else "it was not joined"
            notes.append(Note(f"Since {step.source} could not be read again, {outcome}. {error}"))
    data = data.prepared(as_read, tuple(renewed))
    return replace(data, table=replace(data.table, notes=(*notes, *data.table.notes)))


def _join_again(step: Join, source: Source, progress: Progress) -> Join:
    path = step.path if step.sheet is None else source
    if not isinstance(path, Path):
        raise InputError("There is no file to read it from.")
    options = None if step.rows is None else step.rows.options
    return replace(step, rows=OtherTable(path, step.their_sheet).read(progress, options))


def describe_loss(old: Data, new: Data, used: Sequence[Data], in_project_file: bool, progress: Progress) -> str:
    """A sentence on what would be lost if the new table replaced the old, or none. Runs keep the `used` tables."""
    if new in used and new.has_rows_of(old):
        return ""  # going back to how the table was for a run
    # Opening a file again after mending it is routine, unless its earlier rows were put in a project to keep them.
    is_mended = new.source == old.source and not in_project_file
    rows_are_kept = any(each.has_rows_of(old) for each in (new, *used))
    if not (is_mended or rows_are_kept) and (loss := _only_copy(old, progress)):
        return loss
    if old.is_changed and not new.preparation.continues(old.preparation):
        return f"Your changes to “{old.table.name}” would not come back if you opened it again."
    return ""


def _only_copy(data: Data, progress: Progress) -> str:
    if not isinstance(data.source, Path):
        return "The open table was pasted, so this may be its only copy."
    with suppress(InputError):
        if data.stamp in ("", stamp_of(data.source, progress)):
            return ""
        return f"“{data.source.name}” has changed since it was read, so this may be the only copy of its earlier rows."
    return f"The file “{data.source.name}” cannot be found, so this may be the only copy of its rows."


def _share_most_columns(one: Table, other: Table) -> bool:
    return 2 * len(one.by_name.keys() & other.by_name.keys()) > max(len(one.columns), len(other.columns))
