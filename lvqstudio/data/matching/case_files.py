"""Later files that hold one spectrum or one recording each, under the names that training had."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.matching.pairing import pair_columns
from lvqstudio.data.matching.schema import Schema, Use
from lvqstudio.data.matching.units import name_and_unit
from lvqstudio.data.options import FILE_COLUMN, FileKind, ReadOptions
from lvqstudio.data.preparation.ids import loose_text
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.preparation.turn import was_read_turned
from lvqstudio.data.roles.names import numbered
from lvqstudio.data.table import Note, Table, distinct_names
from lvqstudio.data.values.axis import FEWEST_BANDS, same_axis
from lvqstudio.data.values.convert import coded
from lvqstudio.data.values.labels import positions
from lvqstudio.data.values.numbers import PLAIN_NUMBER
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed

_FEWEST_TIME_POINTS = 4


def read_cases(schema: Schema, read: Callable[[ReadOptions], Table], options: ReadOptions) -> Table:
    """A table of cases; or else, for a model of spectra or recordings, a file that is one case by itself."""
    kind = schema.file_kind
    if kind not in (FileKind.SPECTRA, FileKind.RECORDINGS):
        return read(options)
    try:
        table = read(options)
    except InputError as error:  # an instrument's metadata is no part of a table
        try:
            case = read(replace(options, files=kind))
        except InputError:
            raise error from None
        if not _is_one_case(schema, case):
            raise
        return _as_in_training(schema, case)
    if not table.conventions.files and _may_be_one_case(schema, table):
        try:
            case = read(replace(options, files=kind))
        except InputError:
            if kind is FileKind.SPECTRA and len(table) > len(schema.bands) / 2 > FEWEST_BANDS:
                raise
        else:
            table = case if _is_one_case(schema, case) else table
    return _as_in_training(schema, table) if table.conventions.files is kind else table


def with_details_missing(schema: Schema, table: Table) -> Table:
    """Files alone cannot say what a sample sheet said about the cases of training, so that is missing.

    Where training joined a sheet from elsewhere, a folder is asked for its own.
    """
    if not (table.conventions.files and FILE_COLUMN in table.by_name):
        return table
    is_lone = table.column(FILE_COLUMN).distinct() == 1
    if not is_lone and any(isinstance(step, Join) for step in schema.steps):
        return table
    paired = pair_columns(schema, table, {})
    measured = schema.bands if table.conventions.files is FileKind.SPECTRA else None
    lacking = [s for s in schema.sources if s.use is Use.INPUT and s.name not in paired]
    details = [s.name for s in lacking if (s.name not in measured if measured else s.kind is Kind.NOMINAL)]
    if not details or len(details) < len(lacking):
        return table
    if not is_lone:
        if any(column.name not in paired.values() for column in _described(table)):
            return table  # its sheet may have them under other names
        table = table.with_notes(Note(f"It has no sample sheet with {listed(details)}. Add one for better answers."))
    empty = np.full(len(table), np.nan)
    return table.with_columns(Column(name, Kind.NUMERIC, empty) for name in details)


def _described(table: Table) -> list[Column]:
    """The features that are neither bands nor channels."""
    is_spectra = table.conventions.files is FileKind.SPECTRA
    features = table.with_role(Role.FEATURE)
    return [c for c in features if c.kind is not Kind.NUMERIC or (is_spectra and not _is_position(c.name))]


def _may_be_one_case(schema: Schema, table: Table) -> bool:
    pairs = pair_columns(schema, table, {})
    if schema.file_kind is FileKind.RECORDINGS:
        return not table.named or _sequence_and_time(schema)[0] not in pairs
    if was_read_turned(table):  # its first line was then taken for the name of the case
        return len(table) == 1 and pairs.keys() <= schema.bands.keys()
    return len(table.columns) <= (4 if schema.conventions.files else 2) and not pairs.keys() & schema.bands.keys()


def _is_one_case(schema: Schema, case: Table) -> bool:
    """Many recordings under an ID with another name must be matched, and not be taken for one."""
    if case.conventions.files is not FileKind.RECORDINGS:
        return case.conventions.files is FileKind.SPECTRA
    if not case.named:
        return len(_channels(case)) == len(_model_channels(schema)) and not case.with_role(Role.IGNORED)
    paired = set(pair_columns(schema, case, {}).values())
    for column in case.columns:
        changes = np.count_nonzero(np.diff(coded(column)[0]))
        if column.name not in paired and 0 < changes < min(column.distinct(), len(case) / _FEWEST_TIME_POINTS):
            return False
    return True


def _as_in_training(schema: Schema, table: Table) -> Table:
    is_spectra = table.conventions.files is FileKind.SPECTRA
    table = _spectra(schema, table) if is_spectra else _recordings(schema, table)
    target, theirs = next((s for s in schema.sources if s.use is Use.CLASS), None), table.class_column
    if target and theirs and target.name not in pair_columns(schema, table, {}):
        if (positions(theirs.levels, list(target.labels)) >= 0).any():
            table = _renamed(table, {theirs.name: target.name})
    elif target and theirs and theirs.name in ("class", "folder") and not schema.conventions.files:
        table = table.with_columns([theirs.as_role(Role.IGNORED)])
    return table


def _spectra(schema: Schema, table: Table) -> Table:
    """The bands get the names of training where they lie at its positions, however these are written."""
    theirs = [c.name for c in table.columns if c.kind is Kind.NUMERIC and _is_position(c.name)]
    names, ours = list(schema.bands), np.array(list(schema.bands.values()))
    axis, units = np.array(theirs, float), (table.conventions.axis_unit, schema.axis_unit)
    if all(units) and units[0] != units[1]:
        raise InputError(
            f"The axis of {table.name} is in {units[0]}, from {axis[0]:g} to {axis[-1]:g}, and that of training in "
            f"{units[1]}, from {ours[0]:g} to {ours[-1]:g}. Export it in {units[1]}."
        )
    measured, trained = table.conventions.quantity, schema.conventions.quantity
    if measured and trained and measured != trained:
        raise InputError(f"{table.name} holds {measured}, and the model was trained on {trained}. Export it as that.")
    is_counted = ours[0] in (0, 1) and (np.diff(ours) == 1).all()
    if table.named and same_axis(axis, ours):
        new = names if (axis[0] < axis[-1]) == (ours[0] < ours[-1]) else names[::-1]
    elif table.named and schema.inputs and not is_counted:
        return table  # for `on_training_grid`
    elif len(theirs) == len(names) or not schema.inputs:  # a series may have any length
        pattern = numbered(names[0])[0]
        new = names + [pattern.replace("#", str(int(ours.max()) + at)) for at in range(1, len(theirs) - len(names) + 1)]
        if table.named == is_counted:
            table = table.with_notes(Note("Its points were paired in order with those of training, and by no axis."))
    else:
        raise InputError(
            f"{table.name} has {len(theirs):,} points, and the spectra of training had {len(names):,}. Without an axis "
            "in both, they cannot be paired. Export it as those were."
        )
    return replace(_renamed(table, dict(zip(theirs, new, strict=False))), named=True)


def _recordings(schema: Schema, table: Table) -> Table:
    sequence, time = _sequence_and_time(schema)
    names, ours, theirs = {}, _model_channels(schema), _channels(table)
    if len(ours) == len(theirs) and not table.named:
        names = dict(zip(theirs, ours, strict=True))
    elif len(ours) == len(theirs) == 1 and theirs != ours and _units_agree(ours[0], theirs[0]):
        names = {theirs[0]: ours[0]}
        table = table.with_notes(Note(f"Its one channel, “{theirs[0]}”, was taken to be “{ours[0]}”."))
    elif not table.named:
        raise InputError(
            f"{table.name} has {len(theirs)} channels without names, and training had {listed(ours)}. "
            "Add a line of names above the numbers."
        )
    own_time = next((column.name for column in table.with_role(Role.TIME)), None)
    table = _renamed(table, names | ({own_time: time} if own_time and time else {}))
    if time and not own_time:
        table = table.with_columns([Column(time, Kind.NUMERIC, np.arange(len(table), dtype=float), role=Role.TIME)])
    if sequence != FILE_COLUMN:
        file = table.column(FILE_COLUMN)
        table = table.with_columns([file.as_role(Role.ID), replace(file, name=sequence)])
    return replace(table, named=True)


def _units_agree(*names: str) -> bool:
    return len({loose_text(name_and_unit(name)[1]) for name in names} - {""}) < 2


def _sequence_and_time(schema: Schema) -> tuple[str, str]:
    """Their names in the training file. They are the inputs of which any kind will do."""
    names = {s.prepared_name: s.name for s in schema.sources if s.use is Use.INPUT and s.kind is None}
    return names.pop(schema.sequence, schema.sequence), next(iter(names.values()), "")


def _channels(table: Table) -> list[str]:
    return [column.name for column in table.with_role(Role.FEATURE) if column.kind is Kind.NUMERIC]


def _model_channels(schema: Schema) -> list[str]:
    return [s.name for s in schema.sources if s.use is Use.INPUT and s.kind is Kind.NUMERIC]


def _is_position(name: str) -> bool:
    return bool(PLAIN_NUMBER.fullmatch(name))


def _renamed(table: Table, new: dict[str, str]) -> Table:
    """A column that has one of the new names already gives way."""
    kept = [name for name in table.by_name if name not in new]
    names = new | dict(zip(kept, distinct_names([*new.values(), *kept])[len(new) :], strict=True))
    return replace(table, columns=tuple(replace(column, name=names[column.name]) for column in table.columns))
