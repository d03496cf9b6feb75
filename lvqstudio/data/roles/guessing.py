"""The roles that the columns of a table get when it is opened."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.roles import names
from lvqstudio.data.roles.assignment import id_note, place_subjects, role_choice, set_role, with_guessed_class
from lvqstudio.data.roles.case_kinds import ReadAsDocuments, is_free_text, with_lone_text
from lvqstudio.data.roles.counters import FEWEST_COUNTED_ROWS, counters
from lvqstudio.data.roles.likely_class import FEW_CLASSES, can_be_classes
from lvqstudio.data.table import PROBED_ROWS, Note, Remedy, Table
from lvqstudio.phrases import listed

_DECLARED = (Role.CLASS, Role.ID, Role.IGNORED)
SPLIT_LABELS = {"train", "training", "test", "testing", "val", "valid", "validation"}


def guess_roles(
    table: Table,
    paced: Callable[[Iterable[Column]], Iterable[Column]] = iter,
    declared: Mapping[str, Role] | None = None,
) -> Table:
    """`declared` has the roles that the file states. A column that it sets aside may yet be an ID or the group."""
    stated = {role: [c.name for c in table.columns if (declared or {}).get(c.name) is role] for role in _DECLARED}
    forced = table.options.kinds if table.options else {}
    roles = [(column, _guess_role(column, table, column.name in forced)) for column in paced(table.columns)]
    table = table.with_columns(replace(column, role=role) for column, role in roles if role is not Role.FEATURE)
    guessed = [c for c in table.with_role(Role.FEATURE) if c.name not in forced and not names.is_class_name(c.name)]
    table = table.with_columns(replace(column, role=Role.ID) for column in counters(guessed))
    table = table.with_columns(table.column(name).as_role(Role.ID) for name in stated[Role.ID])
    if stated[Role.CLASS]:
        table = set_role(table, stated[Role.CLASS][:1], Role.CLASS)
    else:
        table = place_subjects(with_guessed_class(table, set(stated[Role.IGNORED])))
    aside = map(table.column, stated[Role.IGNORED] + stated[Role.CLASS][1:])
    table = with_lone_text(table.with_columns(c.as_role(Role.IGNORED) for c in aside if c.role is Role.FEATURE))
    noted = {name for note in table.notes for name in note.about}
    if ids := [column.name for column in table.with_role(Role.ID) if column.name not in noted]:
        table = table.with_notes(_with_text_choice(id_note(ids), table))
    for kinds, sentence in (
        ((Kind.DATE,), "Dates are not used for training: {}."),
        ((Kind.TEXT,), "Taken as free text and not used for training: {}."),
        ((Kind.NUMERIC, Kind.NOMINAL), "Taken as remarks or bookkeeping and not used for training: {}."),
    ):
        if about := tuple(column.name for column in table.with_role(Role.IGNORED) if column.kind in kinds):
            note = Note(sentence.format(listed(about)), (role_choice("Use as a feature", about, Role.FEATURE),), about)
            table = table.with_notes(_with_text_choice(note, table))
    return table


def _with_text_choice(note: Note, table: Table) -> Note:
    texts = tuple(name for name in note.about if is_free_text(table.column(name)) and not names.is_personal_name(name))
    if not texts:
        return note
    beside = role_choice(
        "Learn from its words too" if len(texts) == 1 else "Learn from their words too", texts, Role.FEATURE
    )
    instead = Remedy("Learn from the text alone", edit=ReadAsDocuments(texts))
    return replace(note, choices=(beside, instead, *(note.choices if len(texts) < len(note.about) else ())))


def _guess_role(column: Column, table: Table, forced: bool) -> Role:
    if column.kind is Kind.TEXT:
        probe = column.values[:PROBED_ROWS]
        is_id = len(set(probe)) == len(probe) and all(text and text.count(" ") < 2 for text in probe)
        return Role.ID if is_id else Role.IGNORED
    if column.kind is Kind.DATE:
        return Role.IGNORED
    if forced:
        return Role.FEATURE
    if _is_id(column, column is table.columns[0]):
        return Role.ID
    return Role.IGNORED if _is_bookkeeping(column) else Role.FEATURE


def _is_bookkeeping(column: Column) -> bool:
    """Whether a column is about the keeping of the table and not about its cases."""
    if column.kind is Kind.NUMERIC:
        # With only 0 and 1, “course_complete” may well be the class.
        return names.is_bookkeeping_name(column.name) and can_be_classes(column) and any(column.values > 1)
    is_split = len(column.levels) > 1 and {level.lower() for level in column.levels} <= SPLIT_LABELS
    return is_split or (names.is_remark_name(column.name) and bool(column.is_missing().any()))


def _is_id(column: Column, first: bool) -> bool:
    """Whether a column that is named like an ID has fitting values. The test is looser than that of `counters`."""
    named, counter = names.is_id_name(column.name), names.is_counter_name(column.name)
    if not (named or counter) or column.unit or names.is_class_name(column.name):
        return False
    values = column.values[~column.is_missing()]
    if not len(values) or (values % 1).any():
        return False
    probe = values[:PROBED_ROWS]
    distinct = len(pd.unique(probe))
    if named:  # a few repeated IDs, of sites say, are categories
        return distinct == len(probe) or distinct > 2 * FEW_CLASSES
    many = len(values) >= FEWEST_COUNTED_ROWS
    if first and many and distinct > 0.9 * len(probe):
        return True
    if distinct < len(probe) or len(values) < 4 or column.kind is Kind.NOMINAL:
        return False
    consecutive = values.max() - values.min() == len(values) - 1
    return bool(consecutive or (many and (np.diff(values) > 0).all()))
