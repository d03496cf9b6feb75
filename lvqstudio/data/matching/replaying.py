"""The steps of training, applied to columns that have been matched."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.limits import MAX_CLASSES
from lvqstudio.data.matching.schema import Schema, Use
from lvqstudio.data.preparation.columns import RenameColumn
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.preparation.turn import Turn
from lvqstudio.data.table import RowFilter, Table
from lvqstudio.data.values.convert import convert
from lvqstudio.errors import InputError

_NONE = frozenset[str]()


class Replayed(NamedTuple):
    table: Table  # with every row
    outside: NDArray[np.bool_]  # the rows that training would have left out
    lacking: frozenset[str]  # the sources for want of which an input is not there
    lacking_for_class: frozenset[str]


def replay_steps(schema: Schema, table: Table, spare: Mapping[str, Column]) -> Replayed:
    """`table` has the sources by their own names. Where one is absent, a `spare` column may be what it leads to."""
    wants = {source.name: frozenset([source.name]) for source in schema.sources if source.name not in table.by_name}
    outside = np.zeros(len(table), bool)
    if schema.steps:
        empty = np.full(len(table), np.nan)
        table = table.with_columns(Column(name, Kind.NUMERIC, empty) for name in wants)
    outcomes = {source.name for source in schema.sources if source.use is Use.CLASS}
    for step in schema.steps:
        wanted = _NONE.union(*(wants.get(name, _NONE) for name in step.reads))
        if isinstance(step, Join | Turn):  # the file was opened so
            continue
        if outcomes.issuperset(step.reads):
            outcomes.update(step.writes)
        if isinstance(step, RenameColumn):
            wants |= {step.new_name: wants.pop(step.name)} if wanted else {}
        elif wanted and not set(step.writes) & set(step.reads):
            for name in step.writes:
                table = table.with_columns([spare.get(name) or Column(name, Kind.NUMERIC, empty)])
                wants |= {} if name in spare else {name: wanted}
            continue
        try:
            if isinstance(step, RowFilter):
                outside |= _left_out(step, table, outcomes)
            else:
                table = step(table)
        except InputError as error:
            if step in schema.input_steps:
                raise InputError(f"In {table.name}: {error}") from None
            table = table.with_columns(Column(name, Kind.NUMERIC, empty) for name in step.writes)
            wants |= dict.fromkeys(step.writes, _NONE)
    made = {name for step in schema.steps for name in step.writes} - {source.prepared_name for source in schema.sources}
    kept = [replace(c, unit="") if c.name in made else c for c in table.columns if c.name not in wants]
    lacking = _NONE.union(*(wants.get(name, _NONE) for name in schema.inputs))
    if not kept:
        return Replayed(table, outside, lacking, _NONE)
    table = replace(table, columns=tuple(_with_role(column, schema.class_name) for column in kept), steps=schema.steps)
    return Replayed(table, outside, lacking, wants.get(schema.class_name, _NONE))


def _left_out(step: RowFilter, table: Table, outcomes: Collection[str]) -> NDArray[np.bool_]:
    """A case whose outcome is not known yet is not outside a choice by outcome."""
    rows = step.left_out(table)
    for name in step.reads:
        if name in outcomes:
            rows = rows & ~table.column(name).is_missing()
    return rows


def _with_role(column: Column, class_name: str) -> Column:
    if column.name == class_name:
        if column.kind is Kind.NUMERIC and column.distinct() <= MAX_CLASSES:
            column = replace(convert(column, Kind.NOMINAL), natural_kind=column.kind)
        return column.as_role(Role.CLASS)
    return column.as_role(Role.IGNORED) if column.role is Role.CLASS else column
