"""The one way from a later file to the table that a model takes, for a prediction or a test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Indices, Kind, Role
from lvqstudio.data.matching import labels, units
from lvqstudio.data.matching.distributions import times
from lvqstudio.data.matching.marked_numbers import with_marks_read
from lvqstudio.data.matching.matching import Matching, written_factor
from lvqstudio.data.matching.opening import Read, open_later
from lvqstudio.data.matching.options import parse_matching
from lvqstudio.data.matching.pairing import pair_columns, suggest_columns
from lvqstudio.data.matching.problems import ColumnMatch, find_problems, match_error
from lvqstudio.data.matching.replaying import Replayed, replay_steps
from lvqstudio.data.matching.schema import Schema, Source, Use
from lvqstudio.data.preparation.columns import MarkMissing, RenameColumn
from lvqstudio.data.preparation.steps import RenameLabels
from lvqstudio.data.table import Note, Table
from lvqstudio.data.values.convert import coded, convert
from lvqstudio.errors import InputError
from lvqstudio.phrases import joined, listed, row_count


@dataclass(frozen=True, eq=False)
class LaterFile:
    """A later file, prepared as far as it could be matched."""

    schema: Schema
    matching: Matching
    typed: Table  # the user's own cells
    columns: tuple[ColumnMatch, ...]  # one for each source
    replayed: Replayed

    @property
    def problems(self) -> list[ColumnMatch]:
        """The columns that must be matched before there can be an answer."""
        return [column for column in self.columns if column.problem and column.is_needed]

    @property
    def doubts(self) -> list[ColumnMatch]:
        """Those that stand only in the way of a score or a flag."""
        return [column for column in self.columns if column.problem and not column.is_needed]

    def cases(self) -> tuple[Table, NDArray[np.bool_], Indices | slice]:
        """The prepared rows, whether training would have left each out, and the one that answers for each typed row.

        No case is dropped. Only a sequence loses the frames that training left out, if it has any others.
        """
        if self.problems:
            raise match_error(self.typed, self.problems, self.schema)
        table, outside = self.replayed.table, self.replayed.outside
        if not (self.schema.sequence and outside.any()):
            return table, outside, slice(None)
        owners = coded(table.column(self.schema.sequence))[0] + 1
        kept = ~outside | ~np.isin(owners, owners[~outside])
        some_frame = np.zeros(owners.max() + 1, np.intp)
        some_frame[owners[kept]] = np.arange(kept.sum())
        return table.take(kept), outside[kept], some_frame[owners]

    def test_table(self) -> Table:
        """The rows that are like those of training, and so can test it."""
        table, outside, _ = self.cases()
        if outside.all():
            raise InputError(f"All rows of {table.name} are of a kind that training left out. Choose another file.")
        if not outside.any():
            return table
        text = f"The results leave out {row_count(int(outside.sum()))} of a kind that training left out too."
        return table.take(~outside).with_notes(Note(text))


def read_later(
    schema: Schema,
    read: Read,
    matching: Matching | Sequence[str] = (),
    others: Sequence[Read] = (),
    needs_class: bool = False,
) -> LaterFile:
    """Read a file with the conventions of training, join any `others`, match its columns, and repeat the steps."""
    options = schema.options()
    table, own = open_later(schema, read, options, others)
    given = matching if isinstance(matching, Matching) else parse_matching(matching, schema, table, only_columns=True)
    pairs = pair_columns(schema, table, given.columns)
    suggested = _suggestions(schema, table, pairs, needs_class)
    kinds = _kinds(schema, table, pairs | suggested)
    if any(_is_misread(table.column(name), kind, options.kinds.get(name)) for name, kind in kinds.items()):
        table, own = open_later(schema, read, replace(schema.options(pairs | suggested), kinds=kinds), others)
    if not isinstance(matching, Matching):
        matching = parse_matching(matching, schema, table)
    later = _prepare(schema, table, matching, pairs, suggested, needs_class)
    return later if own is table else replace(later, typed=replace(own, columns=tuple(map(_as_typed, own.columns))))


def is_prepared(schema: Schema, table: Table) -> bool:
    """Whether the table has been through the steps that would go wrong a second time. The others do no harm."""
    once = [step for step in schema.steps if isinstance(step, RenameColumn | RenameLabels)]
    return bool(once) and all(step in table.steps for step in once)


def _suggestions(schema: Schema, table: Table, pairs: Mapping[str, str], needs_class: bool) -> dict[str, str]:
    uses = (Use.INPUT, Use.CLASS) if needs_class else (Use.INPUT,)
    lacking = [source for source in schema.sources if source.use in uses and source.name not in pairs]
    taken = {*pairs.values(), *(schema.names if table.named else ())}
    return suggest_columns(lacking, [c for c in table.columns if c.name not in taken]) if lacking else {}


def _kinds(schema: Schema, table: Table, pairs: Mapping[str, str]) -> dict[str, Kind]:
    """How to read each paired column. Words in place of codes are labels to be matched, and not gaps."""
    kinds = {}
    for source in schema.sources:
        if source.kind and source.name in pairs:
            column = table.column(pairs[source.name])
            most_words = 0 if source.prepared_kind is Kind.NOMINAL else 0.5
            is_worded = source.kind is Kind.NUMERIC and source.labels and labels.word_share(column) > most_words
            kinds[column.name] = Kind.NOMINAL if is_worded else source.kind
    return kinds


def _is_misread(column: Column, wanted: Kind, asked: Kind | None) -> bool:
    return asked is not wanted and (column.kind is not wanted or bool(column.typed or column.natural_kind))


def _prepare(
    schema: Schema,
    table: Table,
    matching: Matching,
    pairs: Mapping[str, str],
    suggested: Mapping[str, str],
    needs_class: bool,
) -> LaterFile:
    written = {name for step in schema.steps for name in step.writes}
    reserved = written | {source.name for source in schema.sources}
    taken = set(pairs.values())
    own = {c.name: replace(c, typed=None) if c.typed else c for c in table.columns}
    spare = {name: column for name, column in own.items() if name in written and name not in taken}
    are_stored = schema.conventions.separator is None, table.conventions.separator is None
    matches, matched, percents = [], dict[str, list[Column]](), []
    for source in schema.sources:
        name = pairs.get(source.name) or suggested.get(source.name)
        theirs = with_marks_read(table.column(name), source, schema) if name else None
        match = ColumnMatch(source, theirs, source.name in suggested)
        matches.append(match)
        if name is None or theirs is None:
            continue
        try:
            column = _matched(replace(theirs, typed=None) if theirs.typed else theirs, source, matching)
        except InputError as error:
            matches[-1] = replace(match, problem=f"In {table.name}: {error}", is_needed=source.use is Use.INPUT)
            continue
        if column.kind is Kind.NUMERIC:
            column, factor = _in_our_unit(column, source, matching.factors.get(source.name), are_stored)
            percents += [name] if factor != 1 and source.name not in matching.factors else []
        if (column.name, column.unit) != (source.name, unit := source.new_unit or source.unit):
            column = replace(column, name=source.name, unit=unit)
        matched.setdefault(name, []).append(column)
    columns = [c for name in own for c in matched.get(name, [] if name in reserved else [own[name]])]
    notes = (*table.notes, *_percent_notes(percents), *_factor_notes(matching, pairs))
    working = replace(table, columns=tuple(columns) or (_no_column(table),), notes=notes)
    replayed = replay_steps(schema, working, spare)
    if suggested and any(name in spare for name in written):  # the file may not need the suggested ones at all
        without = _prepare(schema, table, matching, pairs, {}, needs_class)
        if not without.problems:
            return without
    typed = replace(table, columns=tuple(map(_as_typed, table.columns)))
    return LaterFile(
        schema, matching, typed, find_problems(matches, replayed, matching, table.name, needs_class), replayed
    )


def _no_column(table: Table) -> Column:
    return Column("", Kind.NUMERIC, np.full(len(table), np.nan), role=Role.IGNORED)


def _matched(column: Column, source: Source, matching: Matching) -> Column:
    """The column with the labels and the kind that the training file had."""
    given = matching.labels.get(source.name, {})
    if source.kind is None or source.kind is Kind.TEXT:
        return convert(column, source.kind or column.kind)
    if column.natural_kind is source.kind:
        column = convert(column, source.kind)
    if given or source.kind is Kind.NOMINAL or (source.labels and column.kind is Kind.NOMINAL):
        column = labels.relabelled(column, source, given)
        words = [labels.is_word(level) for level in column.levels]
        if source.kind is Kind.NUMERIC and any(words):
            if source.prepared_kind is Kind.NOMINAL:
                return column
            numbers = {last: label for label, last in source.labels.items()}
            pairs = zip(column.levels, words, strict=True)
            column = labels.with_labels(column, [numbers.get(level, "") if word else level for level, word in pairs])
    # Dates need not have lost their format again.
    return column if column.kind is source.new_kind is Kind.DATE else convert(column, source.kind)


def _in_our_unit(
    column: Column, source: Source, given: float | None, are_stored: tuple[bool, bool]
) -> tuple[Column, float]:
    if given is None and units.PERCENT not in (column.unit, source.unit):
        return column, 1
    is_code = MarkMissing((), source.missing_codes).cells(column)
    factor = given or units.percent_factor(source, column.unit, column.values[~is_code], are_stored)
    if factor == 1:
        return column, 1
    values = np.where(is_code, column.values, times(column.values, factor))
    if np.isinf(values).any():
        raise InputError(f"The factor makes the values of “{column.name}” too large. Give a smaller one.")
    return replace(column, values=values), factor


def _percent_notes(names: Sequence[str]) -> list[Note]:
    text = (
        f"One of the two files has {listed(names)} in percent and the other as a fraction, so 31 % was taken as 0.31."
    )
    return [Note(text)] if names else []


def _factor_notes(matching: Matching, pairs: Mapping[str, str]) -> list[Note]:
    """So that a report tells what was done to its test file."""
    changes = []
    for name, factor in matching.factors.items():
        if factor != 1 and name in pairs:
            sign, number = written_factor(factor)
            changes.append(f"“{pairs[name]}” was {'multiplied' if sign == '*' else 'divided'} by {number}")
    return [Note(f"{joined(changes)}.")] if changes else []


def _as_typed(column: Column) -> Column:
    return replace(column.typed, name=column.name, role=column.role) if column.typed else column
