"""A preparation, and the one function that replays it on a file."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from lvqstudio.data.column import Kind, Role
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.table import USED_ROLES, Note, Step, Table
from lvqstudio.errors import InputError


@dataclass(frozen=True)
class Preparation:
    """All that stands between a file and the table that is learned from: how it is read, and the steps after that."""

    options: ReadOptions = field(default_factory=ReadOptions)
    steps: tuple[Step, ...] = ()

    def continues(self, other: "Preparation") -> bool:
        """Whether it does all that the other does, and perhaps more."""
        return self.options == other.options and self.steps[: len(other.steps)] == other.steps


def replay(preparation: Preparation, read: Callable[[ReadOptions], Table]) -> tuple[Table, tuple[Step, ...]]:
    """Read a table and apply the steps. Those that fit it are returned with it, and each other one leaves a note."""
    table = read(preparation.options)
    applied, notes = [], []
    for step in preparation.steps:
        try:
            table = step(table)
        except InputError as error:
            notes.append(Note(f"One of your changes could not be repeated, and was taken out: {step.title}. {error}"))
        else:
            applied.append(step)
    return table.with_notes(*notes), tuple(applied)


def options_like(table: Table) -> ReadOptions:
    """Options that read a test file's columns as the kinds, and with the limits, that the training table has."""
    kinds = {
        column.name: column.kind
        for column in table.columns
        if column.role in USED_ROLES and column.role is not Role.GROUP
    }
    numeric = [column for column in table.columns if column.kind is Kind.NUMERIC and not column.is_missing().all()]
    lowest = {column.name: float(np.nanmin(column.values)) for column in numeric}
    highest = {column.name: float(np.nanmax(column.values)) for column in numeric}
    limit = (table.options or ReadOptions()).detection_limit
    return ReadOptions(kinds=kinds, detection_limit=limit, lowest=lowest, highest=highest)
