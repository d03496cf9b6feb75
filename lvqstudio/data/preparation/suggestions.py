"""Notes that offer to tidy a table that has been read."""

import re
import unicodedata
from collections import defaultdict

import numpy as np

from lvqstudio.data.column import Kind, Role
from lvqstudio.data.preparation.steps import ReadAsDates, RenameLabels
from lvqstudio.data.roles.names import hints_at_date
from lvqstudio.data.table import Note, Remedy, Table
from lvqstudio.data.values.dates import SERIAL_DAY_OF_1970, are_serial_days
from lvqstudio.phrases import listed

MOST_LABEL_NOTES = 5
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
