"""All that is said about a table as a whole, before training."""

from dataclasses import dataclass

import numpy as np

from lvqstudio.analysis.scoring.metrics import text_column
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.summary.checks import warnings
from lvqstudio.data.summary.columns import ClassBalance, class_balance, summarise
from lvqstudio.data.summary.wild_values import wild_value_notes
from lvqstudio.data.table import Note, Table
from lvqstudio.errors import InputError
from lvqstudio.model.task import Task
from lvqstudio.parallel.progress import Progress

KIND_NAMES = {Kind.NUMERIC: "Numbers", Kind.NOMINAL: "Categories", Kind.TEXT: "Text", Kind.DATE: "Dates"}
ROLE_NAMES = {
    Role.FEATURE: "Feature",
    Role.CLASS: "Class",
    Role.ID: "ID",
    Role.GROUP: "Group",
    Role.IGNORED: "Ignored",
    Role.TEXT: "Document",
    Role.SEQUENCE: "Sequence",
    Role.TIME: "Time",
    Role.SERIES: "Series",
}


@dataclass(frozen=True, eq=False)
class Overview:
    """A table's columns, classes and warnings, as the Data page and the command line list them."""

    columns: Table  # one row for each column
    balance: ClassBalance | None
    warnings: tuple[Note, ...]
    obstacle: str  # why the table cannot be trained on, if so
    wild_values: tuple[Note, ...]

    @classmethod
    def of(cls, table: Table, progress: Progress) -> "Overview":
        summaries = []
        for at, column in enumerate(table.columns):
            progress(at / len(table.columns))
            summaries.append(summarise(column))
        listing = (
            text_column("Column", [column.title for column in table.columns]),
            text_column("Kind", [KIND_NAMES[column.kind] for column in table.columns]),
            text_column("Role", [ROLE_NAMES[column.role] for column in table.columns]),
            Column("Missing", Kind.NUMERIC, np.array([summary.missing for summary in summaries], float)),
            text_column("Range", [summary.extent for summary in summaries]),
        )
        cases, obstacle = _cases(table)
        return cls(Table("columns", listing), class_balance(cases), warnings(table), obstacle, wild_value_notes(table))

    def classes(self) -> Table | None:
        if self.balance is None:
            return None
        columns = (
            text_column("Class", self.balance.classes),
            Column("Rows", Kind.NUMERIC, np.array(self.balance.counts, float)),
            Column("Share (%)", Kind.NUMERIC, 100 * np.array(self.balance.shares)),
        )
        return Table("classes", columns)


def _cases(table: Table) -> tuple[Table, str]:
    """The table with a row for each case, and why it cannot be trained on, if so."""
    try:
        return Task.of(table).table, ""
    except InputError as error:
        return table, str(error)
