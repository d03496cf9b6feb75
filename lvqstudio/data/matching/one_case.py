"""One case that is typed as the training file had it, and then goes through the steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.marked_numbers import with_marks_read
from lvqstudio.data.matching.replaying import Replayed, replay_steps
from lvqstudio.data.matching.schema import Schema, Source, Use
from lvqstudio.data.matching.units import name_and_unit
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import coded, convert
from lvqstudio.errors import InputError


def case_sources(schema: Schema) -> tuple[Source, ...]:
    return tuple(source for source in schema.sources if source.use is Use.INPUT)


def prepared_case(schema: Schema, cells: Sequence[Column], texts: Mapping[int, str]) -> Replayed:
    """Each of the `case_sources` has its text, or else its cell."""
    columns = [
        _typed_cell(schema, source, texts[at]) if at in texts else cells[at]
        for at, source in enumerate(case_sources(schema))
    ]
    return replay_steps(schema, Table("the typed case", tuple(columns)), {})


def case_cells(schema: Schema, prepared: Table, row: int) -> list[Column]:
    """The cells that the steps would make that row of. A column that it lacks gets a typical value."""
    cells = []
    for source in case_sources(schema):
        column = prepared.by_name.get(source.prepared_name)
        if column is None:
            typical = max(source.shares, key=source.shares.__getitem__, default=None)
            column = Column(source.name, Kind.TEXT, np.array([typical], object))
            if source.quantiles and not typical:
                column = Column(source.name, Kind.NUMERIC, np.array([source.quantiles[len(source.quantiles) // 2]]))
        else:
            column = column.take(slice(row, row + 1))
        if any(label != last for label, last in source.labels.items()):
            codes, labels = coded(column)
            text = labels[codes[0]] if codes[0] >= 0 else None
            text = next((label for label, last in source.labels.items() if last == text), text)
            column = Column(source.name, Kind.TEXT, np.array([text], object))
        column = _as_source(column, source)
        cells.append(Column(source.name, column.kind, column.values, column.levels))
    return cells


def _as_source(column: Column, source: Source) -> Column:
    """Dates stay dates, and a label that is no number stays a label."""
    if source.prepared_kind is Kind.DATE:
        return convert(column, Kind.DATE)
    if source.prepared_kind is Kind.NOMINAL and column.kind is not Kind.NUMERIC:
        return convert(column, Kind.NOMINAL)
    return convert(column, source.kind or column.kind)


def _typed_cell(schema: Schema, source: Source, text: str) -> Column:
    cell = with_marks_read(Column(source.name, Kind.TEXT, np.array([text or None], object)), source, schema)
    if cell.unit and cell.unit not in (source.unit, source.new_unit, name_and_unit(source.name)[1]):
        raise InputError(
            f"Training did not have “{source.name}” in {cell.unit}. Type a number in the unit that it had."
        )
    return _as_source(replace(cell, unit=""), source)
