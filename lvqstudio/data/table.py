"""The immutable table that every reader makes and every other layer uses."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Indices, Kind, Role, RowIndex
from lvqstudio.data.options import Conventions, ReadOptions
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed, row_count

PROBED_ROWS = 20_000  # enough to base a guess on
USED_ROLES = tuple(role for role in Role if role not in (Role.ID, Role.IGNORED))


class Step(ABC):
    """One change to a table, as a frozen dataclass that can be compared, stored and repeated on another file."""

    @abstractmethod
    def __call__(self, table: "Table") -> "Table": ...

    @property
    @abstractmethod
    def title(self) -> str:
        """Its line in the list of steps."""

    @property
    def reads(self) -> tuple[str, ...]:
        """The columns whose values it needs. One that only gets a role or a unit is not among them."""
        return ()

    @property
    def writes(self) -> tuple[str, ...]:
        """The columns that it adds, or whose values it changes. One that it also reads depends on no other."""
        return ()

    def for_model(self, table: "Table") -> "Step | None":
        """What a model of this prepared table keeps of the step for later files, which is never a row or an ID."""
        return self


class RowFilter(Step):
    """A step that only chooses the rows to learn from. It must not be called on new cases, which all get an answer."""

    @abstractmethod
    def left_out(self, table: "Table") -> NDArray[np.bool_]:
        """The rows that it would leave out, which may be all or none."""


@dataclass(frozen=True)
class Remedy:
    """A button: read the file again with `options`, or else pass the table through `edit`."""

    label: str
    options: ReadOptions | None = None
    edit: Step | None = None


@dataclass(frozen=True)
class Note:
    """A sentence on something that was guessed, or that could mislead."""

    text: str
    choices: tuple[Remedy, ...] = ()
    about: tuple[str, ...] = ()  # the note lapses when one of these columns is changed
    about_values: bool = False  # if so, a change of role alone does not count
    is_question: bool = False  # the guess is in real doubt, so it is shown first


@dataclass(frozen=True)
class ReadChoice:
    """One thing that reading settled, such as the separator: the value used, and the others."""

    title: str
    value: str
    choices: tuple[Remedy, ...]


@dataclass(frozen=True, eq=False)
class Table:
    """The cases as rows, in columns of equal length with distinct names. Every change makes a new table.

    At most one column is the class, and one the group.
    """

    name: str
    columns: tuple[Column, ...]
    weights: NDArray[np.float64] | None = None
    notes: tuple[Note, ...] = ()
    named: bool = True  # False when the file gave no column names
    options: ReadOptions | None = None  # what was asked for; None for a table that was not read
    settings: tuple[ReadChoice, ...] = ()  # what was really used
    frames: "Frames | None" = None  # if each row is a sequence that was gathered from another table
    changes: tuple[str, ...] = ()  # for a report: what the user left out or merged
    row_counts: tuple[int, ...] = ()  # the rows before each of the last changes, as far back as that is known
    hand_picked: int = 0  # how many rows were left out one by one, and not by a rule
    conventions: Conventions = field(default_factory=Conventions)
    steps: tuple[Step, ...] = ()  # all that `apply_step` has done to it, as a later file needs them
    first_columns: tuple[Column, ...] = ()  # as they were before those steps, but without rows
    gathered: "dict[SequenceLayout, Table]" = field(default_factory=dict, init=False, repr=False)  # a cache

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __getstate__(self) -> dict[str, Any]:
        """Another process has no use for the steps, nor for the notes, whose buttons need not pickle."""
        return vars(self) | {"notes": (), "settings": (), "steps": (), "first_columns": ()}

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def column(self, name: str) -> Column:
        if name not in self.by_name:
            raise InputError(f"{self.name} has no column “{name}”. Its columns are {listed(self.by_name)}.")
        return self.by_name[name]

    def with_role(self, role: Role) -> tuple[Column, ...]:
        return self._by_role[role]

    @cached_property
    def _by_role(self) -> dict[Role, tuple[Column, ...]]:
        columns: dict[Role, list[Column]] = {role: [] for role in Role}
        for column in self.columns:
            columns[column.role].append(column)
        return {role: tuple(own) for role, own in columns.items()}

    @property
    def class_column(self) -> Column | None:
        return next(iter(self.with_role(Role.CLASS)), None)

    def take(self, rows: RowIndex) -> "Table":
        columns = tuple(column.take(rows) for column in self.columns)
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, columns=columns, weights=weights, frames=self.frames and self.frames.take(rows))

    @property
    def measured(self) -> "Table":
        """The table that holds what was measured: the frames, if the rows are sequences."""
        return self.frames.table if self.frames else self

    def with_columns(self, changed: Iterable[Column]) -> "Table":
        """The table with each column in place of the one of its name, or at the end if there is none."""
        new = {column.name: column for column in changed}
        revalued = {name for name in new.keys() & self.by_name if new[name].values is not self.by_name[name].values}
        notes = tuple(n for n in self.notes if (revalued if n.about_values else new.keys()).isdisjoint(n.about))
        return replace(self, columns=tuple((self.by_name | new).values()), notes=notes)

    def with_notes(self, *notes: Note) -> "Table":
        return replace(self, notes=self.notes + notes)

    def having(self, change: str) -> "Table":
        return replace(self, changes=(*self.changes, change))

    def without_rows(self, dropped: NDArray[np.bool_], which: str) -> "Table":
        if not (count := int(dropped.sum())):
            return self
        return self.take(~dropped).having(f"{row_count(count)} {which} {'was' if count == 1 else 'were'} left out")

    def to_frame(self) -> pd.DataFrame:
        columns: dict[str, Any] = {column.name: column.values for column in self.columns}
        for column in self.columns:
            if column.kind is Kind.NOMINAL:
                columns[column.name] = pd.Categorical.from_codes(column.values, pd.Index(column.levels))
        return pd.DataFrame(columns)


@dataclass(frozen=True)
class SequenceLayout:
    """Either the column that names each row's sequence, or the columns that make each row a series."""

    sequence: str | None = None
    time: str | None = None
    series: tuple[str, ...] = ()
    window: int = 0  # if not 0, a case is a window of so many time points, and not a whole sequence

    @classmethod
    def of(cls, table: Table) -> "SequenceLayout | None":
        sequence = next((column.name for column in table.with_role(Role.SEQUENCE)), None)
        time = next((column.name for column in table.with_role(Role.TIME)), None)
        series = tuple(column.name for column in table.with_role(Role.SERIES))
        if series and sequence:
            raise InputError(f"The rows of {table.name} cannot be both time points and whole series. Choose one.")
        if time and not sequence:
            raise InputError(f"“{time}” is a time, but no column names the sequences. Give one the role Sequence.")
        window = table.column(sequence).window if sequence else 0
        return cls(sequence, time, series, window) if sequence or series else None


@dataclass(frozen=True, eq=False)
class Frames:
    """The time steps of a table of sequences. Its row i is the frames from `starts[i]` up to `stops[i]`."""

    source: Table  # as it was read
    layout: SequenceLayout
    table: Table  # a row for each frame, in order, with missing numbers interpolated within each sequence
    starts: Indices
    stops: Indices
    owners: Indices  # for each row of the source, its sequence

    def take(self, rows: RowIndex) -> "Frames":
        return replace(self, starts=self.starts[rows], stops=self.stops[rows])

    def any_of(self, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether each sequence has a marked frame."""
        before = np.append(0, np.cumsum(marked))
        return np.asarray(before[self.stops] > before[self.starts])

    def rows_of(self, sequences: Indices) -> Indices:
        lengths = self.stops[sequences] - self.starts[sequences]
        return np.arange(lengths.sum()) + np.repeat(self.stops[sequences] - np.cumsum(lengths), lengths)


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with “ (2)”, “ (3)” and so on after those that repeat."""
    result = list(names)
    taken = set(result)
    copies: dict[str, int] = {}
    for position, name in enumerate(result):
        if name in copies:
            while result[position] in taken:
                copies[name] += 1
                result[position] = f"{name} ({copies[name]})"
            taken.add(result[position])
        copies.setdefault(name, 1)
    return result
