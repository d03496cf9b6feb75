"""A later file as one table with a row for each case: the right sheet, the right way round, and joined."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from lvqstudio.data.column import Kind
from lvqstudio.data.io.other_tables import without_sheet_note
from lvqstudio.data.matching.case_files import read_cases, with_details_missing
from lvqstudio.data.matching.grids import on_training_grid
from lvqstudio.data.matching.pairing import pair_columns
from lvqstudio.data.matching.schema import Schema, Use
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.preparation.join import Join, plan_join, shared_id
from lvqstudio.data.preparation.turn import Turn
from lvqstudio.data.table import Note, Table
from lvqstudio.data.values.convert import coded
from lvqstudio.data.values.labels import positions
from lvqstudio.errors import InputError

Read = Callable[[ReadOptions], Table]


def open_later(schema: Schema, read: Read, options: ReadOptions, joined: Sequence[Read]) -> tuple[Table, Table]:
    """The table to be matched, and the one to be shown, which has any spectra on their own grid."""
    table = _turned(schema, read_cases(schema, partial(_best_sheet, schema, read), options))
    joins = [step for step in schema.steps if isinstance(step, Join)]
    for read_other in joined:
        other = _read(read_other, options)
        table = _join(table, other, f"“{other.name}”", joins)
    for step in joins:
        has_all = pair_columns(schema, table, {}).keys() >= set(step.writes)
        if not has_all and step.sheet is not None and table.conventions.sheet not in (None, step.sheet):
            table = _join_sheet(table, step, _sheet(read, options, step.sheet))
    regridded = on_training_grid(schema, table)
    whole = with_details_missing(schema, regridded)
    return whole, whole if regridded is table else replace(table, notes=whole.notes)


def _read(read: Read, options: ReadOptions) -> Table:
    try:
        return read(options)
    except InputError:  # a file that declares its labels refuses to give them as numbers
        kinds = {name: kind for name, kind in options.kinds.items() if kind in (Kind.NOMINAL, Kind.TEXT)}
        if len(kinds) == len(options.kinds):
            raise
        return read(replace(options, kinds=kinds))


def _sheet(read: Read, options: ReadOptions, name: str) -> Table | None:
    with suppress(InputError):
        table = read(replace(options, sheet=name))
        return table if table.conventions.sheet == name else None
    return None


def _best_sheet(schema: Schema, read: Read, options: ReadOptions) -> Table:
    table, usual = _read(read, options), schema.conventions.sheet
    was_chosen = table.options and table.options.sheet
    if (
        was_chosen
        or usual is None
        or table.conventions.sheet in (None, usual)
        or not (other := _sheet(read, options, usual))
    ):
        return table
    return max(other, table, key=lambda each: len(pair_columns(schema, each, {})))


def _turned(schema: Schema, table: Table) -> Table:
    """Most readers turn a file that has the known names down its first column. This serves the others."""
    needed = [source.name for source in schema.sources if source.use is Use.INPUT]
    first = table.columns[0]
    if Turn() not in schema.steps:
        return table
    across = len(pair_columns(schema, table, {}).keys() & needed)
    if 2 * across >= len(needed) or 2 * (positions(needed, coded(first)[1]) >= 0).sum() <= len(needed):
        return table
    return Turn()(table).with_notes(Note("Its cases are in columns, so it was turned."))


def _join_sheet(table: Table, step: Join, other: Table | None) -> Table:
    """The sheet may hold only the outcomes, which new cases need not have, so a join that fails is no fault yet."""
    try:
        return table if other is None else _join(table, without_sheet_note(other), step.source, [step])
    except InputError as error:
        return table.with_notes(Note(f"Its {step.source} was not joined. {error}"))


def _join(table: Table, other: Table, source: str, earlier: Sequence[Join]) -> Table:
    def named(name: str, among: Table) -> str | None:
        [at] = positions([name], list(among.by_name))
        return None if at < 0 else among.columns[at].name

    ids, repeats_rows = None, False
    for step in earlier:
        ours, theirs = named(step.on, table), named(step.their_on, other)
        if ours and theirs:
            ids, repeats_rows = (ours, theirs), step.repeats_rows
    if not (ids := ids or shared_id(table, other)):
        raise InputError(f"{table.name} and {source} share no ID to be joined by. Give both a column of the same IDs.")
    return replace(plan_join(table, other, source, *ids), repeats_rows=repeats_rows)(table)
