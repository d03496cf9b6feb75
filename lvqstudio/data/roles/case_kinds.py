"""Tables whose cases are documents or sequences: giving their columns those roles, and offering to."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.roles.stems import subjects_note
from lvqstudio.data.roles.subjects import with_stems
from lvqstudio.data.roles.windows import window_notes
from lvqstudio.data.table import PROBED_ROWS, Note, Remedy, Step, Table
from lvqstudio.data.values.convert import convert
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed

_FEWEST_SEQUENCES, _FEWEST_FRAMES = 6, 4
_PROBED_COLUMNS, _PROBED_TEXTS = 30, 500
_BACK_TO_ROWS = {Role.TEXT: Role.IGNORED, Role.SERIES: Role.FEATURE, Role.SEQUENCE: Role.ID, Role.TIME: Role.IGNORED}
_LEARNED_FROM = (Role.FEATURE, *_BACK_TO_ROWS)
_THAI = 0xE00  # the scripts that use no spaces begin here


def as_documents(table: Table, columns: Sequence[str]) -> Table:
    """Learn from the words in these columns, and from nothing else."""
    return _learn_only_from(table, [convert(table.column(name), Kind.TEXT).as_role(Role.TEXT) for name in columns])


def as_series(table: Table, columns: Sequence[str] = ()) -> Table:
    """Read each row as one series: of these columns, or else of all its numeric features."""
    chosen = [table.column(name) for name in columns] or [
        column for column in table.columns if column.role in (Role.FEATURE, Role.SERIES) and column.kind is Kind.NUMERIC
    ]
    if len(chosen) < 2:
        raise InputError(f"A series needs at least two columns of numbers. Choose more of those of {table.name}.")
    return _learn_only_from(table, [replace(convert(column, Kind.NUMERIC), role=Role.SERIES) for column in chosen])


def as_sequences(table: Table, sequence: str, time: str | None = None) -> Table:
    """Read the rows as frames. The features become the channels."""
    if sequence == time:
        raise InputError(f"“{time}” cannot both name the sequences and order their rows. Choose another column.")
    table = as_rows(table)
    table = table.with_columns([table.column(sequence).as_role(Role.SEQUENCE)])
    if time is not None:
        table = table.with_columns([table.column(time).as_role(Role.TIME)])
    column = table.column(sequence) if table.with_role(Role.GROUP) else with_stems(table, table.column(sequence))
    if column.suffix_parts:
        note = Note(subjects_note(column), (Remedy("Keep them apart", edit=KeepSequencesApart()),), (sequence,))
        table = table.with_columns([column]).with_notes(note)
    return table.with_notes(*window_notes(column))


@dataclass(frozen=True)
class KeepSequencesApart(Step):
    """Each sequence stands alone, although their names share stems."""

    @property
    def title(self) -> str:
        return "Keep the sequences apart"

    def __call__(self, table: Table) -> Table:
        return table.with_columns(replace(column, suffix_parts=0) for column in table.with_role(Role.SEQUENCE))


def as_rows(table: Table) -> Table:
    return table.with_columns(c.as_role(_BACK_TO_ROWS[c.role]) for c in table.columns if c.role in _BACK_TO_ROWS)


def _learn_only_from(table: Table, chosen: list[Column]) -> Table:
    others = [replace(column, role=Role.IGNORED) for column in table.columns if column.role in _LEARNED_FROM]
    return table.with_columns(others + chosen)


def with_lone_text(table: Table, excluded: Container[str] = ()) -> Table:
    """Where there is nothing else to learn from, free text is taken as documents."""
    if any(map(table.with_role, _BACK_TO_ROWS)):
        return table
    unused = (c for c in table.columns if c.role in (Role.IGNORED, Role.ID) and c.name not in excluded)
    texts = tuple(column.name for column in unused if is_free_text(column))
    if not texts or any(c.name in excluded or c.distinct() > 1 for c in table.with_role(Role.FEATURE)):
        return table
    text = f"The rows were taken as documents, to be classified by the words in {listed(texts)}."
    return as_documents(table, texts).with_notes(Note(text, (Remedy("Ignore the text", edit=ReadAsRows()),), texts))


def is_free_text(column: Column) -> bool:
    """Whether most of the different cells have spaces, or are in a script that uses none, such as Chinese."""
    probe = list(dict.fromkeys(islice(filter(None, column.values), _PROBED_TEXTS))) if column.kind is Kind.TEXT else []
    if not probe:
        return False
    spaced = np.mean([" " in text for text in probe]) > 0.5 and column.role is not Role.ID
    return bool(spaced or np.mean([sum(ord(each) >= _THAI for each in text[:50]) for text in probe]) > 4)


def sequence_notes(table: Table) -> list[Note]:
    """An offer, if runs of rows share a name and a class while another column counts up within each run."""
    if any(map(table.with_role, _BACK_TO_ROWS)) or len(table) < _FEWEST_SEQUENCES * _FEWEST_FRAMES:
        return []
    first = _offer_of_sequences(table, min(len(table), PROBED_ROWS), _FEWEST_SEQUENCES)
    return first or (_offer_of_sequences(table, len(table), 2) if len(table) > PROBED_ROWS else [])


def _offer_of_sequences(table: Table, rows: int, fewest: int) -> list[Note]:
    """In the first rows. A column is followed beyond the probed rows only if it has a few long runs in those."""
    columns = [c.take(slice(rows)) for c in table.columns[:_PROBED_COLUMNS] if c.role is not Role.CLASS]
    classes = table.class_column.values[:rows] if table.class_column else np.zeros(rows)
    for name in columns:
        probe = name.values[:PROBED_ROWS]
        if rows > PROBED_ROWS and np.count_nonzero(probe[1:] != probe[:-1]) >= _FEWEST_SEQUENCES:
            continue
        same = name.values[1:] == name.values[:-1]
        runs = len(same) + 1 - np.count_nonzero(same)
        if not fewest <= runs <= rows / _FEWEST_FRAMES or (same & (classes[1:] != classes[:-1])).any():
            continue
        for time in (each for each in columns if each.kind in (Kind.NUMERIC, Kind.DATE)):
            rising = time.values[1:] > time.values[:-1]
            if rising[same].all() and rising[~same].mean() < 0.5 and runs == len(pd.unique(name.values)):
                text = (
                    f"The rows look like time points of sequences, which “{name.name}” names and “{time.name}” orders. "
                    "As they are read now, each row is a case of its own."
                )
                choice = Remedy("Read as sequences", edit=ReadAsSequences(name.name, time.name))
                return [Note(text, (choice,), (name.name, time.name))]
    return []


@dataclass(frozen=True)
class ReadAsRows(Step):
    @property
    def title(self) -> str:
        return "Each row is a case"

    def __call__(self, table: Table) -> Table:
        return as_rows(table)


@dataclass(frozen=True)
class ReadAsDocuments(Step):
    columns: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"Read as documents: {listed(self.columns, 2)}"

    def __call__(self, table: Table) -> Table:
        return as_documents(table, self.columns)


@dataclass(frozen=True)
class ReadAsSeries(Step):
    columns: tuple[str, ...]

    @property
    def title(self) -> str:
        return "Read each row as a series"

    def __call__(self, table: Table) -> Table:
        return as_series(table, self.columns)


@dataclass(frozen=True)
class ReadAsSequences(Step):
    sequence: str
    time: str | None

    @property
    def title(self) -> str:
        return f"Read as sequences, named by “{self.sequence}”"

    def __call__(self, table: Table) -> Table:
        return as_sequences(table, self.sequence, self.time)
