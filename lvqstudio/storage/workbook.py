"""Writing an Excel workbook, in which text stays text and numbers stay numbers."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from tempfile import TemporaryDirectory
from textwrap import wrap
from traceback import clear_frames
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.weights import refuse_weights
from lvqstudio.data.table import Table
from lvqstudio.data.values.cell_text import MISSING_WORDS, guard, guard_labels, unguard
from lvqstudio.data.values.convert import convert, days
from lvqstudio.data.values.dates import SERIAL_DAY_OF_1970, finest_unit
from lvqstudio.data.values.numbers import PLAIN_NUMBER
from lvqstudio.engine.arrays import chunks
from lvqstudio.errors import InputError
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import shown

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_576, 16_384, 32_767
_FIRST_TRUE_SERIAL = 61  # Excel counts days wrongly before March 1900
_DATE_FORMATS = {"D": "yyyy-mm-dd", "s": "yyyy-mm-dd hh:mm:ss", "ms": "yyyy-mm-dd hh:mm:ss.000"}
_HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#2F5D8A", "valign": "vcenter", "text_wrap": True}
_GREY = "#6B6B6B"
_CELLS_PER_STEP = 10_000
_ROWS_MEASURED, _MOST_LINES = 100, 8
_NARROWEST, _WIDEST, _WIDEST_HEADER, _PAGE_WIDTH = 10, 80, 32, 200


@dataclass(frozen=True, eq=False)
class Field:
    """A column of a sheet. Its cells are floats, or objects that are numbers or text; NaN and None are empty."""

    name: str
    cells: NDArray[Any]
    number_format: str = "General"
    unit: str = ""
    prose: bool = False  # sentences, which wrap
    is_grey: bool = False  # of less account than the others


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    fields: Sequence[Field]

    def __len__(self) -> int:
        return len(self.fields[0].cells)

    def parts(self) -> list["Sheet"]:
        """As many sheets as Excel needs for this one, each with its first column."""
        first, *rest = self.fields
        pieces = [
            [replace(field, cells=field.cells[rows]) for field in (first, *rest[columns])]
            for rows in chunks(len(self), 1, MOST_ROWS - 1)
            for columns in chunks(max(len(rest), 1), 1, MOST_COLUMNS - 1)
        ]
        return [Sheet(f"{self.name} {at + 1}" if at else self.name, fields) for at, fields in enumerate(pieces)]


def field_of(column: Column) -> Field:
    name = kept(column.name)
    if column.kind is Kind.NUMERIC:
        return Field(name, column.values, unit=column.unit)
    if column.kind is Kind.NOMINAL:
        labels = guard_labels(column.levels, kept)
        return Field(name, np.array([*labels, None], object)[column.values], unit=column.unit)
    if column.kind is Kind.TEXT and column.natural_kind is Kind.NUMERIC:  # numbers stay numbers beside a <0.5
        cells = [text and _number_or_text(text) for text in column.values]
        return Field(name, np.array(cells, object), unit=column.unit)
    if column.kind is Kind.TEXT:
        return Field(name, np.array([text and kept(text) for text in column.values], object), unit=column.unit)
    serials = days(column.values) + SERIAL_DAY_OF_1970
    if (serials < _FIRST_TRUE_SERIAL).any():
        return field_of(convert(column, Kind.TEXT))
    return Field(name, serials, _DATE_FORMATS[finest_unit(column.values)], column.unit)


def _number_or_text(text: str) -> float | str:
    return float(text) if PLAIN_NUMBER.fullmatch(text) and math.isfinite(float(text)) else kept(text)


def kept(text: str) -> str:
    """A text cell is never run as a formula, so it is guarded only where our reader would trim it or lose it."""
    return guard(text) if text in MISSING_WORDS or unguard(text.strip()) != text else text


def table_sheet(table: Table) -> Sheet:
    refuse_weights(table, "a workbook")
    header_rows = 2 if any(column.unit for column in table.columns) else 1
    if header_rows + len(table) > MOST_ROWS or len(table.columns) > MOST_COLUMNS:
        raise InputError(
            f"{table.name} has {len(table):,} rows of {len(table.columns):,} columns, and an Excel sheet holds "
            f"{MOST_ROWS:,} of {MOST_COLUMNS:,}, the header included. Save it as CSV or ARFF."
        )
    return Sheet("Table", [field_of(column) for column in table.columns])


def write_workbook(
    sheets: Sequence[Sheet], stream: BinaryIO, progress: Progress | None = None, author: str = ""
) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    packed = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(packed, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"author": author})
        style = cache(lambda **properties: book.add_format(properties))
        for sheet in sheets:
            page = book.add_worksheet(sheet.name)
            top = _lay_out(page, sheet, style)
            for part in chunks(len(sheet), len(sheet.fields), _CELLS_PER_STEP):
                rows = zip(*(field.cells[part].tolist() for field in sheet.fields), strict=True)
                for row, cells in enumerate(rows, top + part.start):
                    _write_row(page, row, cells)
                if progress:
                    progress(0.9 * part.stop / len(sheet))
        try:
            book.close()
        except FileCreateError as error:
            clear_frames(error.args[0].__traceback__)  # closes XlsxWriter's abandoned zip file while it still can
            raise error.args[0] from None
    stream.write(packed.getvalue())
    if progress:
        progress(1.0)


def _lay_out(page: Any, sheet: Sheet, style: Any) -> int:
    """Set the columns and write the header, and return the number of its rows."""
    header = [[field.name for field in sheet.fields]]
    if any(field.unit for field in sheet.fields):
        header.append([f"[{field.unit}]" if field.unit else "" for field in sheet.fields])
    widths = [_width(field) for field in sheet.fields]
    sides = ["left" if field.cells.dtype == object else "right" for field in sheet.fields]
    for at, (field, width, side) in enumerate(zip(sheet.fields, widths, sides, strict=True)):
        look: dict[str, object] = {"font_color": _GREY, "italic": True} if field.is_grey else {}
        body = style(num_format=field.number_format, align=side, valign="top", text_wrap=field.prose, indent=1, **look)
        page.set_column(at, at, width + 4, body)
        if field.prose:
            for row, text in enumerate(field.cells, len(header)):
                page.set_row(row, _height(text, width))
    for row, texts in enumerate(header):
        page.set_row(row, max(map(_height, texts, widths)))
        for at, (text, side, field) in enumerate(zip(texts, sides, sheet.fields, strict=True)):
            look = _HEADER | {"bg_color": _GREY} if field.is_grey else _HEADER
            _write_text(page, row, at, text, style(**look, align=side, indent=1))
    starts_with_names = sides[0] == "left" and widths[0] <= _WIDEST_HEADER
    page.freeze_panes(len(header), 1 if starts_with_names else 0)
    page.repeat_rows(0, len(header) - 1)
    page.set_header("&C&A")
    page.set_landscape()
    page.set_margins(0.4, 0.4)
    if sum(widths) <= _PAGE_WIDTH:
        page.fit_to_pages(1, 0)
    return len(header)


def _width(field: Field) -> int:
    sample = field.cells[:: len(field.cells) // _ROWS_MEASURED + 1]
    texts = [cell for cell in sample if isinstance(cell, str)] if sample.dtype == object else []
    date = field.number_format in _DATE_FORMATS.values()
    longest = max(map(len, texts), default=len(field.number_format) if date else 0)
    return min(max(longest, min(len(field.name), _WIDEST_HEADER), _NARROWEST), _WIDEST)


def _height(text: str, width: int) -> int:
    """In points, since not every program fits a row to its wrapped text."""
    return 15 * min(max(len(wrap(text, width)), 1), _MOST_LINES) + 5


def _write_row(page: Any, row: int, cells: Sequence[Any]) -> None:
    for at, cell in enumerate(cells):
        if isinstance(cell, str):
            _write_text(page, row, at, cell)
        elif cell is not None and not math.isnan(cell):
            page.write_number(row, at, cell)


def _write_text(page: Any, row: int, column: int, text: str, style: Any = None) -> None:
    if page.write_string(row, column, text.encode(errors="backslashreplace").decode(), style):
        raise InputError(
            f"The text {shown(text)} in row {row + 1:,}, column {column + 1:,} is longer than the "
            f"{MOST_CHARACTERS:,} characters that an Excel cell holds. Shorten it, or choose another format."
        )
