"""Notes that offer to tidy a table that has been read."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np

from lvqstudio.data.column import Kind, Role
from lvqstudio.data.preparation.steps import ReadAsDates, RenameLabels
from lvqstudio.data.preparation.turn import TURNED_ON_READING
from lvqstudio.data.roles.names import are_codes, hints_at_date, is_id_name
from lvqstudio.data.table import Note, Remedy, Table
from lvqstudio.data.values.dates import SERIAL_DAY_OF_1970, are_serial_days
from lvqstudio.phrases import listed

MOST_LABEL_NOTES = 5
_FEWEST_TURNED = 5
_SPACES = re.compile(r"[\s\u200b]")


def label_notes(table: Table) -> list[Note]:
    """Offer to merge labels that differ only in letter case, spacing or a final full stop."""
    notes: list[Note] = []
    for column in sorted(table.columns, key=lambda column: column.role is not Role.CLASS):
        groups = defaultdict(list)
        for level in column.levels:
            groups[_SPACES.sub("", unicodedata.normalize("NFKC", level).casefold()).rstrip(".")].append(level)
        if alike := [group for group in groups.values() if len(group) > 1]:
            counts = dict(zip(column.levels, column.counts(), strict=True))
            commonest = {label: max(group, key=counts.__getitem__) for group in alike for label in group}
            text = (
                f"Column “{column.name}” has labels that differ only in case, spacing or a full stop, such "
                f"as {listed(alike[0])}. They were kept apart."
            )
            merge = Remedy("Merge them", edit=RenameLabels(column.name, commonest))
            notes.append(Note(text, (merge,), (column.name,), about_values=True))
        if len(notes) == MOST_LABEL_NOTES:
            break
    return notes


def serial_date_notes(table: Table) -> list[Note]:
    """Offer to read as dates the numbers that may be a spreadsheet's days, where the name does not settle it."""
    about = tuple(
        column.name
        for column in table.columns
        if column.kind is Kind.NUMERIC
        and hints_at_date(column.name)
        and are_serial_days(np.fmin.reduce(column.values), np.fmax.reduce(column.values))
        and np.nanmin(column.values) > SERIAL_DAY_OF_1970
    )
    text = f"The numbers in {listed(about)} may be a spreadsheet's dates. They were kept as numbers."
    return [Note(text, (Remedy("Read as dates", edit=ReadAsDates(about)),), about)] if about else []


def turn_notes(table: Table) -> list[Note]:
    """Offer to turn a table that has no classes, but names or an axis down its first column and samples across."""
    first, *others = table.columns
    if not (table.options and table.options.turned is None and table.named) or TURNED_ON_READING in table.changes:
        return []
    if min(len(table), len(others)) < _FEWEST_TURNED or not all(c.kind is Kind.NUMERIC for c in others[2:]):
        return []
    if table.class_column and table.class_column.kind is not Kind.NUMERIC:
        return []
    steps = np.diff(first.values) if first.kind is Kind.NUMERIC and first.role is not Role.CLASS else np.zeros(1)
    is_axis = ((steps > 0).all() or (steps < 0).all()) and first.values.min() > 1 and not is_id_name(first.name)
    if not (is_axis or first.kind is Kind.TEXT) or not are_codes([column.name for column in others[2:]]):
        return []
    text = f"The cases may be in columns, such as {listed(c.name for c in others[-2:])}. Each row was read as a case."
    return [Note(text, (Remedy("Turn the table", replace(table.options, turned=True)),), (others[-1].name,))]
