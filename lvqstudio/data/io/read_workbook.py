"""Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from lvqstudio.data import limits
from lvqstudio.data.column import Role
from lvqstudio.data.io.grid_table import grid_table
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.parsing.bulk import BulkParser
from lvqstudio.data.io.parsing.cells import CellBlock, Row, block_from
from lvqstudio.data.io.parsing.headings import is_value
from lvqstudio.data.io.parsing.layout import find_layout, first_rows
from lvqstudio.data.io.parsing.sheet_display import SheetDisplay
from lvqstudio.data.io.parsing.sheet_extent import ODS_CONTENT, Extent, checked_extents, find_hidden
from lvqstudio.data.io.source import Opener, blocks
from lvqstudio.data.preparation.rows import LeaveOutRows
from lvqstudio.data.roles.assignment import role_choice
from lvqstudio.data.table import Note, Remedy, Table
from lvqstudio.data.values.numbers import number_text
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed, row_count

CELLS_PER_BLOCK = 200_000


def read_workbook(job: ReadJob, opener: Opener) -> Table:
    data = b"".join(blocks(job, opener, workbook=True))
    archive, extents = None, {}
    if data.startswith(b"PK"):
        with _workbook_faults(job):
            archive = zipfile.ZipFile(io.BytesIO(data))
        limits.check_size(job.name, sum(part.file_size for part in archive.infolist()), workbook=True)
        extents = checked_extents(job, archive)
    with _workbook_faults(job):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    tells_merged = not (archive and ODS_CONTENT in archive.namelist())
    with book:
        sheet = _choose_sheet(job, book, tells_merged)
    display = extents.get(sheet.name, Extent()).display
    if tells_merged:
        display.merged += sheet.merged_cell_ranges or []
    if archive:
        find_hidden(job, archive, sheet.name, display)
    shown_rows = partial(_shown_rows, job, sheet, display)
    layout = find_layout(job, first_rows(shown_rows(".")))
    read_blocks = partial(_blocks, job, sheet, shown_rows, layout.data[0].line)
    table = grid_table(job, layout, read_blocks, sheet.height + 1, "\t")
    return table.with_notes(*_hidden_notes(job, table, display, sheet.start[1] if sheet.start else 0))


def _hidden_notes(job: ReadJob, table: Table, display: SheetDisplay, first_column: int) -> Iterator[Note]:
    """Hidden cells are read, since a filter that was left on must not lose cases in silence."""
    if job.row_lines is None:  # the table was turned
        if display.hidden_rows or display.hidden_columns:
            yield Note("The sheet has hidden rows or columns. They were read with the others.")
        return
    rows = np.flatnonzero(np.isin(job.row_lines, list(display.hidden_rows)))
    if 0 < len(rows) < len(table):
        yield Note(
            f"The sheet hides {row_count(len(rows))}, first line {job.row_lines[rows[0]]}. Hidden rows were read too.",
            (Remedy("Leave them out", edit=LeaveOutRows.of(table, rows)),),
        )
    placed = enumerate(job.column_names, first_column + 1)
    if names := tuple(name for at, name in placed if at in display.hidden_columns and name in table.by_name):
        text = f"The sheet hides {listed(names)}. Hidden columns were read too."
        yield Note(text, (role_choice("Ignore for training", names, Role.IGNORED),))


@contextmanager
def _workbook_faults(job: ReadJob) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # calamine's panics are no Exception
        raise InputError(
            f"{job.name} cannot be read as a workbook ({error}). It may be damaged, have a password, or have "
            "a cell very far from the others. Save the table alone as a new .xlsx file, or as CSV."
        ) from None


def _choose_sheet(job: ReadJob, book: CalamineWorkbook, tells_merged: bool) -> CalamineSheet:
    """The first sheet that is not dwarfed by another, as notes and summaries are by the data."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    asked = job.options.sheet
    if (asked is not None and asked not in names) or not names:
        raise InputError(f"{job.name} has no sheet “{asked or 'with cells'}”. Choose one of {listed(names)}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if visible[:1] == ["Prototypes"]:  # our own codebook, whose metric is the larger sheet
        visible = visible[:1]
    best, best_size = None, -1.0
    candidates = (visible or names) if asked is None else [asked]
    for name in candidates:
        with _workbook_faults(job):
            sheet = book.get_sheet_by_name(name, load_merged_cells=tells_merged)
        cells = [cell for row in first_rows(_rows(job, sheet)) for cell in row.filled]
        size = sheet.height * sheet.width * (0.1 + sum(map(is_value, cells)) / max(1, len(cells)))
        if size > 2 * best_size:
            best, best_size = sheet, size
    assert best is not None
    note = f"The workbook has {len(names)} sheets, {listed(names)}. “{best.name}” was read."
    job.settle("Sheet", "sheet", best.name, {name: name for name in names}, note if len(names) > 1 else "")
    return best


def _rows(job: ReadJob, sheet: CalamineSheet, decimal: str = ".") -> Iterator[Row]:
    """The sheet's rows as text, without the empty ones."""
    if sheet.start is None:
        return
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for line in job.paced(range(1, sheet.start[0] + sheet.height + 1)):
        with _workbook_faults(job):
            cells = next(rows, [])
        if cells.count("") < len(cells):
            yield Row(line, [_text(cell, decimal) for cell in cells[-sheet.width :]])


def _shown_rows(job: ReadJob, sheet: CalamineSheet, display: SheetDisplay, decimal: str) -> Iterator[Row]:
    rows = _rows(job, sheet, decimal)
    return display.as_shown(rows, sheet.start[1]) if display.merged and sheet.start else rows


def _text(cell: object, decimal: str) -> str:
    """Stored numbers take the decimal mark of those that were typed as text, so that one rule reads both."""
    if isinstance(cell, float):
        return number_text(cell).replace(".", decimal)
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).upper() if isinstance(cell, bool) else str(cell).replace("\r\n", "\n")


def _blocks(
    job: ReadJob, sheet: CalamineSheet, shown_rows: Callable[[str], Iterator[Row]], first_line: int, parser: BulkParser
) -> Iterator[CellBlock]:
    rows = (row for row in shown_rows(parser.decimal) if row.line >= first_line)
    while batch := list(islice(rows, CELLS_PER_BLOCK // parser.width + 50)):
        yield from block_from(job, batch, parser)
        job.report(0.9 * batch[-1].line / (sheet.total_height + 1))
