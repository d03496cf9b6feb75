"""Turn a table whose cases are in columns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.roles.guessing import guess_roles
from lvqstudio.data.table import Remedy, Step, Table, distinct_names
from lvqstudio.data.values.cell_text import MISSING_WORDS
from lvqstudio.data.values.convert import convert, nominal_from
from lvqstudio.errors import InputError

TURNED_ON_READING = "the file was transposed as it was read, since its cases were in columns"


@dataclass(frozen=True)
class Turn(Step):
    """The first column names the new columns, and the names of the others become an ID.

    It serves formats that declare their columns, such as ARFF. The others have a `turning_choice`.
    """

    @property
    def title(self) -> str:
        return "Turn the table"

    def __call__(self, table: Table) -> Table:
        if TURNED_ON_READING in table.changes:  # its cases are in rows already
            return table
        first, *cases = table.columns
        if not cases:
            raise InputError(f"{table.name} has only one column, so it has no cases in columns.")
        limits.check_shape(f"Turned, {table.name}", len(cases), len(table) + 1)
        id_name, *names = turned_names(convert(first, Kind.TEXT).values)
        ids = Column(id_name, Kind.TEXT, np.array([column.name for column in cases], object))
        if all(column.kind is Kind.NUMERIC for column in cases):
            lines = np.column_stack([column.values for column in cases])
            columns = [Column(name, Kind.NUMERIC, line) for name, line in zip(names, lines, strict=True)]
        else:
            lines = np.column_stack([convert(column, Kind.TEXT).values for column in cases])
            columns = list(map(_column, names, lines))
        turned = replace(table, columns=(ids, *columns), weights=None, notes=(), named=True)
        return guess_roles(turned).having("the table was transposed, since its cases were in columns")


def turning_choice(table: Table) -> Remedy | None:
    """The choice that reads the table's file the other way round, if its format has one.

    It is better than the step, since it turns the cells before their kinds are guessed.
    """
    asked = table.options.turned if table.options else None
    choices = (choice for setting in table.settings for choice in setting.choices)
    return next((choice for choice in choices if choice.options and choice.options.turned != asked), None)


def was_read_turned(table: Table) -> bool:
    choice = turning_choice(table)
    return bool(choice and choice.options and not choice.options.turned)


def turned_names(first_column: Iterable[str | None]) -> list[str]:
    """The name of the IDs, and those of the other columns after the turn."""
    return distinct_names(["ID", *(name or f"x{at}" for at, name in enumerate(first_column, 1))])


def _column(name: str, cells: NDArray[Any]) -> Column:
    try:
        return convert(Column(name, Kind.TEXT, cells), Kind.NUMERIC)
    except InputError:
        codes, labels = pd.factorize(cells)
        return nominal_from(name, codes, [None if label in MISSING_WORDS else label for label in labels])
