"""Steps that say what a column is: its name, its unit, its missing codes and the order of its labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.preparation.in_place import ColumnsStep
from lvqstudio.data.preparation.typed_values import holds
from lvqstudio.data.roles.grades import order_labels
from lvqstudio.data.table import Step, Table
from lvqstudio.data.values.convert import convert, recoded
from lvqstudio.data.values.dates import is_date
from lvqstudio.data.values.numbers import PLAIN_NUMBER, parse_number
from lvqstudio.errors import InputError
from lvqstudio.phrases import counted, listed


def check_new_name(table: Table, name: str) -> None:
    if not name.strip():
        raise InputError("The column needs a name. Type one.")
    if name in table.by_name:
        raise InputError(f"There is already a column “{name}”. Choose another name.")


@dataclass(frozen=True)
class RenameColumn(Step):
    name: str
    new_name: str

    @property
    def title(self) -> str:
        return f"Rename “{self.name}” to “{self.new_name}”"

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def writes(self) -> tuple[str, ...]:
        return (self.new_name,)

    def __call__(self, table: Table) -> Table:
        old = table.column(self.name)
        check_new_name(table, self.new_name)
        columns = tuple(replace(old, name=self.new_name) if column is old else column for column in table.columns)
        notes = tuple(note for note in table.notes if self.name not in note.about)
        return replace(table, columns=columns, notes=notes).having(f"“{self.name}” was renamed “{self.new_name}”")


@dataclass(frozen=True)
class SetUnit(Step):
    """Name the unit that the numbers are in. They stay as they are."""

    columns: tuple[str, ...]
    unit: str

    @property
    def title(self) -> str:
        return f"Unit of {listed(self.columns, 2)}: {self.unit or 'none'}"

    def __call__(self, table: Table) -> Table:
        return table.with_columns(replace(table.column(name), unit=self.unit) for name in self.columns)


def naming_steps(columns: Sequence[Column], name: str | None, unit: str) -> list[Step]:
    """Give columns a unit, and a lone one perhaps a name. A name that ends in the former unit loses that."""
    steps: list[Step] = []
    if other_unit := tuple(column.name for column in columns if column.unit != unit):
        steps.append(SetUnit(other_unit, unit))
    for column in columns:
        new_name = column.bare_name if name is None else name
        if new_name != column.name and (new_name, unit) != (column.bare_name, column.unit):
            steps.append(RenameColumn(column.name, new_name))
    return steps


@dataclass(frozen=True)
class MarkMissing(ColumnsStep):
    """Take some values of these columns as missing. The same values in other columns stay."""

    columns: tuple[str, ...]
    codes: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"Missing in {listed(self.columns, 2)}: {', '.join(self.codes)}"

    def cells(self, column: Column) -> NDArray[np.bool_]:
        """Where the column holds a code."""
        # A word is in no column of numbers or dates.
        fits = {Kind.NUMERIC: parse_number, Kind.DATE: is_date}.get(column.kind, bool)
        return holds(column, filter(fits, map(str.strip, self.codes)))

    def __call__(self, table: Table) -> Table:
        marked = [(column, cells) for column in map(table.column, self.columns) if (cells := self.cells(column)).any()]
        if not marked:
            return table
        codes = " or ".join(f"“{code}”" for code in self.codes)
        count = counted(sum(int(cells.sum()) for _, cells in marked), "cells")
        change = f"{codes} in {listed(column.name for column, _ in marked)} was taken as missing ({count})"
        return table.with_columns(_without(column, cells) for column, cells in marked).having(change)


def _without(column: Column, cells: NDArray[np.bool_]) -> Column:
    if column.kind is not Kind.NOMINAL:
        return column.with_missing(cells)
    codes = {column.levels[at] for at in np.unique(column.values[cells]).tolist()}
    levels = tuple(level for level in column.levels if level not in codes)
    column = replace(column, values=recoded(column.values, column.levels, levels), levels=levels)
    # Only a word such as “refused” kept it from being read as numbers.
    is_numeric = all(map(PLAIN_NUMBER.fullmatch, levels)) and not any(map(PLAIN_NUMBER.fullmatch, codes))
    return convert(column, Kind.NUMERIC) if levels and is_numeric and column.role is Role.FEATURE else column


@dataclass(frozen=True)
class OrderLabels(Step):
    """Put the labels of a column, such as the classes, in order. Any others follow them."""

    name: str
    labels: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"Order of “{self.name}”: {listed(self.labels, 4)}"

    def for_model(self, table: Table) -> None:
        return None  # a model has its classes and categories in order already

    def __call__(self, table: Table) -> Table:
        return order_labels(table, self.name, self.labels)
