"""A second file, as the test of a model that is yet to be trained."""

from collections.abc import Sequence
from pathlib import Path

from lvqstudio.data.column import Role
from lvqstudio.data.io.other_tables import OtherTable
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.matching.later_file import LaterFile, read_later
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.matching.opening import Read
from lvqstudio.data.matching.schema import Schema
from lvqstudio.data.preparation.join import Join, Match
from lvqstudio.data.table import Table


def read_test_file(
    training: Table, read: Read, matching: Matching | Sequence[str] = (), joined: Sequence[Read] = ()
) -> LaterFile:
    """It needs every feature, since training has not chosen among them.

    The files that were `joined` to the training table complete it too, unless that would take a training row's cells.
    """
    inputs = [column.name for role in (Role.FEATURE, Role.TEXT) for column in training.with_role(role)]
    others = [column.name for role in (Role.SERIES, Role.GROUP) for column in training.with_role(role)]
    schema = Schema.of(training, inputs, others)
    joins = [step for step in schema.steps if isinstance(step, Join) and step.sheet is None]
    if joined and joins:
        alone = read_later(schema, read, needs_class=True)
        lacking = {match.source.name for match in alone.problems if match.theirs is None or match.is_suggested}
        is_lacking = any(not lacking.isdisjoint(step.writes) for step in joins)
        if is_lacking and all(_has_new_ids(training, alone.typed, step.on) for step in joins):
            return read_later(schema, read, matching, joined, needs_class=True)
    return read_later(schema, read, matching, needs_class=True)


def joined_files(asked: TableOptions, training: Path) -> list[Read]:
    """The other files that a command joins to its training file."""
    others = [OtherTable(path, sheet) for path, sheet in asked.joined if path.resolve() != training.resolve()]
    return [other.read_like for other in others]


def _has_new_ids(training: Table, later: Table, name: str) -> bool:
    """An ID that training has too may be another person's here."""
    are_there = name in training.by_name and name in later.by_name
    return are_there and not Match(later.column(name), training.column(name)).matched_ids
