"""A preparation, and the one function that replays it on a file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from lvqstudio.data.column import Column
from lvqstudio.data.options import Conventions, ReadOptions
from lvqstudio.data.preparation.columns import MarkMissing
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.preparation.recoding import RecodeColumns
from lvqstudio.data.preparation.rows import Comparison, KeepRows
from lvqstudio.data.preparation.steps import LeaveOutClasses, MergeLabels, RenameLabels
from lvqstudio.data.preparation.turn import Turn
from lvqstudio.data.table import Note, Step, Table
from lvqstudio.data.values.convert import coded
from lvqstudio.errors import InputError

_MOST_LISTED_LABELS = 200


@dataclass(frozen=True)
class Preparation:
    """All that stands between a file and the table that is learned from: how it is read, and the steps after that."""

    options: ReadOptions = field(default_factory=ReadOptions)
    steps: tuple[Step, ...] = ()

    def continues(self, other: "Preparation") -> bool:
        """Whether it does all that the other does, and perhaps more."""
        return self.options == other.options and self.steps[: len(other.steps)] == other.steps


def apply_step(table: Table, step: Step) -> Table:
    """Every step goes through here, so that a model of the table knows what to do to a later file."""
    changed, first = step(table), table.first_columns or _without_rows(table.columns)
    if isinstance(step, Turn):  # what came before was about other columns
        return replace(changed, steps=(step,), row_counts=(), first_columns=_without_rows(changed.columns))
    if isinstance(step, MarkMissing) and table.options and table.options.earlier:  # its predictions show the codes
        own = [(changed.column(name), table.column(name)) for name in step.columns]
        changed = changed.with_columns(replace(new, typed=old.typed or old) for new, old in own)
    if isinstance(step, Join):
        first += _without_rows(column for column in changed.columns if column.name not in table.by_name)
        changed = replace(changed, conventions=_with_limits_of(step, table.conventions))
    counts = table.row_counts + (len(table),) * (len(changed.changes) - len(table.changes))
    return replace(changed, steps=(*table.steps, *for_later_files(step, table)), first_columns=first, row_counts=counts)


def for_later_files(step: Step, table: Table) -> Iterator[Step]:
    """The step in a form that needs neither this table's roles nor another table's rows."""
    if isinstance(step, LeaveOutClasses):
        if column := table.class_column:
            yield KeepRows(column.name, Comparison.UNEQUAL, step.labels)
    elif isinstance(step, RecodeColumns):
        parts = (part for name in step.columns for part in step.parts(name))
        yield from (kept for part in parts for kept in for_later_files(part, table))
    elif isinstance(step, MergeLabels | RenameLabels):
        # The labels that stay are listed too, so that those of the file can be told from the result.
        new_names = dict.fromkeys(step.labels, step.into) if isinstance(step, MergeLabels) else step.new_names
        codes, labels = coded(table.column(step.name))
        used = [labels[code] for code in np.unique(codes[codes >= 0]).tolist()]
        kept_labels = {label: label for label in used} if len(used) <= _MOST_LISTED_LABELS else {}
        yield RenameLabels(step.name, {**kept_labels, **new_names})
    elif kept := step.for_model(table):
        yield kept
    if isinstance(step, Join) and step.rows is not None:
        for own in step.rows.steps:
            if isinstance(own, MarkMissing):
                yield replace(own, columns=tuple(step.columns[name] for name in own.columns if name in step.columns))


def _with_limits_of(join: Join, ours: Conventions) -> Conventions:
    theirs = join.rows.conventions if join.rows is not None else Conventions()
    lowest, highest = (
        {**own, **{join.columns[name]: limit for name, limit in other.items() if name in join.columns}}
        for own, other in ((ours.lowest, theirs.lowest), (ours.highest, theirs.highest))
    )
    return replace(ours, lowest=lowest, highest=highest)


def _without_rows(columns: Iterable[Column]) -> tuple[Column, ...]:
    return tuple(column.take(np.arange(0)) for column in columns)


def replay(preparation: Preparation, read: Callable[[ReadOptions], Table]) -> tuple[Table, tuple[Step, ...]]:
    """Read a table and apply the steps. Those that fit it are returned with it, and each other one leaves a note."""
    table = read(preparation.options)
    applied, notes = [], []
    for step in preparation.steps:
        try:
            table = apply_step(table, step)
        except InputError as error:
            notes.append(Note(f"One of your changes could not be repeated, and was taken out: {step.title}. {error}"))
        else:
            applied.append(step)
    return table.with_notes(*notes), tuple(applied)
