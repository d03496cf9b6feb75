"""Steps that choose the rows to learn from."""

import operator
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Indices, Kind
from lvqstudio.data.hashes import Hashes, row_hashes
from lvqstudio.data.preparation.typed_values import holds, typed_number
from lvqstudio.data.table import Note, RowFilter, Table
from lvqstudio.data.values.convert import as_numbers, convert, recoded
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed, row_count

_MOST_HASHED_COLUMNS = 32


class Comparison(StrEnum):
    EQUAL = "="
    UNEQUAL = "!="
    BELOW = "<"
    AT_MOST = "<="
    ABOVE = ">"
    AT_LEAST = ">="

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = dict(zip(Comparison, ("is", "is not", "is below", "is at most", "is above", "is at least"), strict=True))
_ORDERS = {
    Comparison.BELOW: operator.lt,
    Comparison.AT_MOST: operator.le,
    Comparison.ABOVE: operator.gt,
    Comparison.AT_LEAST: operator.ge,
}


@dataclass(frozen=True)
class KeepRows(RowFilter):
    """Keep the rows that meet a condition. = and != take several values, of which the empty one is a missing value."""

    name: str
    comparison: Comparison
    values: tuple[str, ...]

    @property
    def condition(self) -> str:
        values = " or ".join(f"“{value}”" if value else "missing" for value in self.values)
        return f"“{self.name}” {self.comparison.words} {self.values[0] if self.comparison in _ORDERS else values}"

    @property
    def title(self) -> str:
        return f"Keep rows where {self.condition}"

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.name,)

    def for_model(self, table: Table) -> "KeepRows | None":
        return None if self._names_cases(table) else self

    def _names_cases(self, table: Table) -> bool:
        return self.name in table.by_name and table.column(self.name).is_personal

    def left_out(self, table: Table) -> NDArray[np.bool_]:
        column = table.column(self.name)
        if self.comparison not in _ORDERS:
            found = holds(column, self.values)
            return found if self.comparison is Comparison.UNEQUAL else ~found
        if len(self.values) != 1:
            raise InputError(f"“{self.name}” {self.comparison.words} what? Give one value.")
        if column.kind is not Kind.DATE:
            column = convert(column, Kind.NUMERIC)
        return np.asarray(~_ORDERS[self.comparison](as_numbers(column), typed_number(column, self.values[0])))

    def __call__(self, table: Table) -> Table:
        column, dropped = table.column(self.name), self.left_out(table)
        labels = self.values if column.kind in (Kind.NOMINAL, Kind.TEXT) and self.comparison not in _ORDERS else ()
        # A slip in a label would otherwise keep the wrong rows in silence.
        if unknown := [label for label in labels if label and not holds(column, [label]).any()]:
            known = f" Its values are {listed(column.levels)}." if column.levels else ""
            raise InputError(f"No row has {listed(unknown)} in “{self.name}”.{known}")
        if dropped.all():
            raise InputError(f"There is no row where {self.condition}. Change the condition.")
        if not dropped.any():
            return table
        which = f"chosen by “{self.name}”" if self._names_cases(table) else f"where {self.condition}"
        gaps = np.count_nonzero(dropped & column.is_missing()) if "" not in self.values else 0
        with_gaps = f", {gaps:,} of them with no value there" if gaps else ""
        change = f"only rows {which} were kept, which left out {dropped.sum():,} of {len(table):,}{with_gaps}"
        return _without_unused_labels(table.take(~dropped), [self.name]).having(change)


@dataclass(frozen=True)
class LeaveOutRows(RowFilter):
    """Leave out rows that were selected. Where the rows have changed or moved, they are found by their ID or cells."""

    hashes: Mapping[str, str]  # for each column, those of the rows' cells, in base 64
    earlier_copies: tuple[int, ...]  # for each row, how many before it have the same cells
    places: tuple[int, ...]
    checksums: Mapping[str, int]  # of the whole columns that vary, which tell whether the places still hold

    @classmethod
    def of(cls, table: Table, rows: Indices) -> "LeaveOutRows":
        """Where the table's rows are sequences, all their frames are left out."""
        rows = np.flatnonzero(np.isin(table.frames.owners, rows)) if table.frames else np.unique(rows)
        table = table.frames.source if table.frames else table
        ids = [c for c in table.columns if c.names_cases and c.kind is Kind.TEXT and c.distinct() == len(table)]
        # A numeric ID alone may be a counter, which stays in its place when the rows are sorted or one is added.
        columns = ids[:1] or table.columns[:: -(-len(table.columns) // _MOST_HASHED_COLUMNS)]
        cells = {column.name: _cell_hashes(column) for column in columns}
        hashes = {name: b64encode(own[rows].astype("<u8").tobytes()).decode() for name, own in cells.items()}
        copies = _earlier_copies(_combined(list(cells.values())))[rows]
        checksums = {name: _checksum(own) for name, own in cells.items() if (own != own[0]).any()}
        return cls(hashes, tuple(copies.tolist()), tuple(rows.tolist()), checksums)

    @property
    def title(self) -> str:
        count = len(self.earlier_copies)
        return f"Leave out {count:,} selected {'row' if count == 1 else 'rows'}"

    def for_model(self, table: Table) -> None:
        return None

    def left_out(self, table: Table) -> NDArray[np.bool_]:
        cells = {name: _cell_hashes(table.column(name)) for name in self.hashes if name in table.by_name}
        unchanged = sum(_checksum(own) == self.checksums.get(name) for name, own in cells.items())
        if 2 * unchanged > len(self.checksums):  # the same rows, though a column may now be read in another way
            return np.isin(np.arange(len(table)), self.places)
        if 2 * len(cells) <= len(self.hashes):
            return np.zeros(len(table), bool)
        keys, sought = _combined(list(cells.values())), _combined(list(map(self._wanted, cells)))
        found = np.isin(_combined([keys, _earlier_copies(keys)]), _combined([sought, np.array(self.earlier_copies)]))
        if len(cells) < len(self.hashes):  # fewer columns may no longer tell two rows apart
            found &= ~pd.Series(keys).duplicated(keep=False).to_numpy()
        return found

    def _wanted(self, name: str) -> Hashes:
        try:
            return np.frombuffer(b64decode(self.hashes[name]), "<u8").reshape(len(self.earlier_copies))
        except ValueError:
            raise InputError("The list of the rows that were left out is damaged. Select them again.") from None

    def __call__(self, table: Table) -> Table:
        dropped, count = self.left_out(table), len(self.earlier_copies)
        if dropped.all():
            raise InputError("That would leave no rows. Select fewer.")
        table = table.without_rows(dropped, "selected by hand")
        table = replace(table, hand_picked=table.hand_picked + int(dropped.sum()))
        if lost := count - int(dropped.sum()):
            text = (
                f"{lost:,} of the {row_count(count)} that you left out could not be found again. If such a row was "
                "changed and not deleted, it is back in the table."
            )
            table = table.with_notes(Note(text))
        return table


def _cell_hashes(column: Column) -> Hashes:
    """The same whether or not the column is the class."""
    return row_hashes([convert(column, column.natural_kind or column.kind)])


def _checksum(hashes: Hashes) -> int:
    return zlib.crc32(hashes.astype("<u8").tobytes())


def _combined(parts: list[NDArray[Any]]) -> Hashes:
    total = np.zeros(len(parts[0]), np.uint64)
    for part in parts:
        total = total * np.uint64(0x9E3779B97F4A7C15) + part.astype(np.uint64)
    return total


def _earlier_copies(keys: Hashes) -> Indices:
    return np.asarray(pd.Series(keys).groupby(keys, sort=False).cumcount(), np.intp)


def _without_unused_labels(table: Table, names: list[str]) -> Table:
    """A class that no row has any more is no class."""
    changed = []
    for column in table.columns:
        if column.levels and (column.name in names or column is table.class_column) and not column.counts().all():
            levels = tuple(level for level, count in zip(column.levels, column.counts(), strict=True) if count)
            changed.append(replace(column, values=recoded(column.values, column.levels, levels), levels=levels))
    return table.with_columns(changed)
