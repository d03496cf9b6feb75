"""The roles that a command asks for, over those that were guessed. Importing this loads nothing heavy."""

import csv
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from lvqstudio.errors import InputError
from lvqstudio.phrases import listed

if TYPE_CHECKING:
    from lvqstudio.data.table import Table


@dataclass(frozen=True)
class RoleOptions:
    """The command line's options for roles, under the same names."""

    class_name: str | None = None
    no_class: bool = False
    ignore: tuple[str, ...] = ()
    feature: tuple[str, ...] = ()
    group: str | None = None
    text: tuple[str, ...] = ()
    sequence: str | None = None
    time: str | None = None
    series: bool = False
    order: str | None = None  # all the classes from the lowest grade on, as a line of a CSV file
    window: int | None = None

    def applied(self, table: "Table") -> "Table":
        from lvqstudio.data.roles import case_kinds
        from lvqstudio.data.roles.assignment import assign_roles, without_class
        from lvqstudio.data.roles.windows import CutIntoWindows

        own = [*self.text, *(name for name in (self.sequence, self.time) if name is not None)]
        if twice := {self.class_name, self.group, *self.ignore, *self.feature}.intersection(own):
            raise InputError(f"{listed(sorted(map(str, twice)))} cannot have two roles. Choose one.")
        if sum(map(bool, (self.text, self.sequence, self.series))) > 1 or (self.time and not self.sequence):
            raise InputError("Give only one of --text, --series and --sequence, and --time only with --sequence.")
        if self.window is not None and not self.sequence:
            raise InputError("Give --window only with --sequence.")
        if self.no_class and self.class_name is not None:
            raise InputError("Give only one of --class and --no-class.")
        table = without_class(table) if self.no_class else table
        table = assign_roles(table, self.class_name, [*self.ignore, *own], self.group, self.feature)
        table = table if self.order is None else _ordered(table, self.order)
        if self.sequence is not None:
            table = case_kinds.as_sequences(table, self.sequence, self.time)
            return table if self.window is None else CutIntoWindows(self.window)(table)
        if self.text:
            return case_kinds.as_documents(table, self.text)
        return case_kinds.as_series(table) if self.series else table


def _ordered(table: "Table", order: str) -> "Table":
    from lvqstudio.data.roles.grades import order_labels

    if not (column := table.class_column):
        raise InputError("--order puts the classes in order, but there are none. Name a --class.")
    labels = [label.strip() for label in next(csv.reader(order.splitlines() or [""], skipinitialspace=True))]
    classes = [label for label, count in zip(column.levels, column.counts(), strict=True) if count]
    if len(set(labels)) < len(labels) or not set(classes) <= set(labels):
        raise InputError(
            f"--order must name each class of “{column.name}” once, separated by commas: {listed(classes)}."
        )
    ordered = order_labels(table, column.name, labels)
    return ordered if ordered is table else replace(ordered, row_counts=(*table.row_counts, len(table)))
