"""The table that a run learned from, with nothing that names a case."""

from collections.abc import Iterator

import numpy as np

from lvqstudio.analysis.overview import KIND_NAMES, Overview
from lvqstudio.analysis.runs.run import Run
from lvqstudio.catalogue.kinds import DOCUMENTS, ROWS, SEQUENCES
from lvqstudio.data.column import Role
from lvqstudio.data.table import Table
from lvqstudio.model.task import Task
from lvqstudio.parallel.progress import Progress
from lvqstudio.report.document import Element, Heading, Listing, Paragraph
from lvqstudio.report.privacy import redact_cases

_MOST_COLUMNS, _OF_A_WIDE_TABLE = 40, 20
_MOST_NOTES = 60
_MEASURED = (Role.FEATURE, Role.SERIES)
_SIZE_ENDINGS = {
    ROWS: " (features: {features:,}).",
    DOCUMENTS: ". Each row is a document.",
    SEQUENCES: ". They make {cases:,} sequences (channels: {features:,}). From the classes on, a row in this report "
    "means a whole sequence.",
}


def data_section(run: Run, progress: Progress) -> Iterator[Element]:
    yield Heading("Data")
    if (table := run.table) is None:
        features = run.model.encoding.inputs
        yield Paragraph("A model file holds no rows, so the data cannot be summarised here.")
        rows = tuple((each.title, KIND_NAMES[each.kind]) for each in features[:_MOST_COLUMNS])
        yield Listing("The columns that the model needs", ("Column", "Kind"), rows, _part(len(rows), len(features)))
        return
    overview, task = Overview.of(table, progress), Task.of(table, needs_class=False)
    size = f"There are {len(table):,} rows and {len(table.columns):,} columns in {table.name}"
    yield Paragraph(size + _SIZE_ENDINGS[task.kind].format(cases=len(task.table), features=len(task.features)))
    notes = [note.text for note in table.notes]
    yield from (Paragraph(note.text, "caution") for note in overview.warnings)
    for note in overview.wild_values:
        if task.kind.has_columns and run.model.settings.get("scaling") != "spline":
            yield Paragraph(f"{note.text} This model was trained with another scaling.", "caution")
        else:
            yield Paragraph(note.text)
    yield _columns(table, overview)
    if run.model.has_classes and (classes := overview.classes()) is not None:
        yield Listing.of("The classes", classes, numeric=(1, 2))
    yield Heading("How the file was read", 3)
    if table.settings:
        yield Paragraph(" ".join(f"{setting.title}: {setting.value}." for setting in table.settings))
    yield from (Paragraph(text, "item") for text in redact_cases(notes[:_MOST_NOTES], table))
    if not notes:
        yield Paragraph("There are no notes on the reading.")
    elif len(notes) > _MOST_NOTES:
        yield Paragraph(_part(_MOST_NOTES, len(notes)))


def _part(shown: int, count: int) -> str:
    return f"Only {shown} of the {count:,} are listed." if shown < count else ""


def _columns(table: Table, overview: Overview) -> Listing:
    """Of a wide table, the class and the other special columns come before any feature."""
    roles = [column.role for column in table.columns]
    kept = list(range(len(roles)))
    if len(roles) > _MOST_COLUMNS:
        kept.sort(key=lambda at: (roles[at] in _MEASURED, roles[at] is Role.IGNORED))
        kept = sorted(kept[:_OF_A_WIDE_TABLE])
    listing = Listing.of("", overview.columns.take(np.array(kept)))
    # The least and the greatest of an ID, or of an ignored date of birth, belong to real cases.
    rows = tuple(
        (*cells, extent if roles[at] in (*_MEASURED, Role.CLASS) or table.columns[at].levels else "")
        for at, (*cells, extent) in zip(kept, listing.rows, strict=True)
    )
    return Listing("The columns", listing.header, rows, _part(len(kept), len(roles)), (3,))
