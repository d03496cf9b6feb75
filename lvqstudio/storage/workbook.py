"""Writing an Excel workbook, in which text stays text and numbers stay numbers."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from textwrap import wrap
from typing import Any, BinaryIO, Protocol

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
from lvqstudio.parallel.progress import Progress, no_progress
from lvqstudio.storage.sheet_xml import Rows, cell, column_cells, with_rows

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
_FIRST_TRUE_SERIAL = 61  # Excel counts days wrongly before March 1900
_DATE_FORMATS = {"D": "yyyy-mm-dd", "s": "yyyy-mm-dd hh:mm:ss", "ms": "yyyy-mm-dd hh:mm:ss.000"}
HEADER = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#2F5D8A", "valign": "vcenter", "text_wrap": True}
GREY = "#6B6B6B"
_CELLS_PER_STEP, _MOST_CELLS_PER_ROW = 20_000, 1000  # a wider sheet still goes some rows at a time
_ROWS_MEASURED, _MOST_LINES = 100, 8
_NARROWEST, _WIDEST, _WIDEST_HEADER, _PAGE_WIDTH = 10, 80, 32, 200


Style = Callable[..., Any]  # from XlsxWriter's properties to its format


class Page(Protocol):
    @property
    def name(self) -> str: ...

    def lay_out(self, page: Any, style: Style, progress: Progress, /) -> Rows | None:
        """Set up XlsxWriter's worksheet. Either write its cells too, or give rows, whose XML is asked for later."""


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

    def lay_out(self, page: Any, style: Style, progress: Progress) -> Rows:
        return _lay_out(self, page, style, progress)

    def parts(self) -> list["Sheet"]:
        """As many sheets as Excel needs for this one, each with its first column."""
        (first, *rest), is_long = self.fields, len(self) >= MOST_ROWS
        pieces = [
            [replace(field, cells=field.cells[rows]) if is_long else field for field in (first, *rest[columns])]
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
    sheets: Sequence[Page], stream: BinaryIO, progress: Progress | None = None, author: str = ""
) -> None:
    from xlsxwriter import Workbook

    layout, progress = io.BytesIO(), progress or no_progress
    book = Workbook(layout, {"in_memory": True})
    book.set_properties({"author": author})
    style, formats = cache(lambda **properties: book.add_format(properties)), len(book.formats)
    pages = [book.add_worksheet(sheet.name) for sheet in sheets]
    rows = {
        at: own
        for at, (sheet, page) in enumerate(zip(sheets, pages, strict=True))
        if (own := sheet.lay_out(page, style, progress))
    }
    for at, each in enumerate(book.formats[formats:]):  # a format is kept only if a cell has it
        pages[max(rows)].write_blank(0, at, None, each)
    book.close()
    stream.write(with_rows(layout, rows).getbuffer())
    progress(1.0)


def _lay_out(sheet: Sheet, page: Any, style: Style, progress: Progress) -> Rows:
    fields = sheet.fields
    header = [[field.name for field in fields]]
    if any(field.unit for field in fields):
        header.append([f"[{field.unit}]" if field.unit else "" for field in fields])
    widths = [_width(field) for field in fields]
    looks = [(field.number_format, field.cells.dtype == object, field.prose, field.is_grey) for field in fields]
    styles = {look: _styles(style, *look) for look in dict.fromkeys(looks)}
    heads, bodies = zip(*map(styles.__getitem__, looks), strict=True)
    for (width, body), run in groupby(range(len(fields)), lambda at: (widths[at], bodies[at])):
        places = list(run)
        page.set_column(places[0], places[-1], width + 4, body)
    starts_with_names = fields[0].cells.dtype == object and widths[0] <= _WIDEST_HEADER
    page.freeze_panes(len(header), 1 if starts_with_names else 0)
    page.repeat_rows(0, len(header) - 1)
    page.set_header("&C&A")
    page.set_landscape()
    page.set_margins(0.4, 0.4)
    if sum(widths) <= _PAGE_WIDTH:
        page.fit_to_pages(1, 0)
    heights = {row: max(map(_height, texts, widths)) for row, texts in enumerate(header, 1)}
    for field, width in zip(fields, widths, strict=True):
        if field.prose:
            heights |= {row: _height(text, width) for row, text in enumerate(field.cells, len(header) + 1)}

    def start(row: int) -> str:
        return f'<row r="{row}" ht="{heights[row]}" customHeight="1">' if row in heights else f'<row r="{row}">'

    def xml() -> Iterator[str]:
        for row, texts in enumerate(header, 1):
            cells = (cell(at, row, text, heads[at].xf_index) for at, text in enumerate(texts))
            yield f"{start(row)}{''.join(cells)}</row>"
        for part in chunks(len(sheet), min(len(fields), _MOST_CELLS_PER_ROW), _CELLS_PER_STEP):
            rows = range(len(header) + 1 + part.start, len(header) + 1 + part.stop)
            numbers = list(map(str, rows))
            columns = (
                column_cells(at, numbers, each.cells[part], bodies[at].xf_index) for at, each in enumerate(fields)
            )
            yield "</row>".join(map("".join, zip(map(start, rows), *columns, strict=True))) + "</row>"
            progress(0.99 * part.stop / len(sheet))

    return Rows(len(header) + len(sheet), len(fields), xml())


def _styles(style: Style, number_format: str, is_text: bool, prose: bool, is_grey: bool) -> tuple[Any, Any]:
    """Those of a column's header and of its cells."""
    side = "left" if is_text else "right"
    head, body = (HEADER | {"bg_color": GREY}, {"font_color": GREY, "italic": True}) if is_grey else (HEADER, {})
    return (
        style(**head, align=side, indent=1),
        style(num_format=number_format, align=side, valign="top", text_wrap=prose, indent=1, **body),
    )


def _width(field: Field) -> int:
    sample = field.cells[:: len(field.cells) // _ROWS_MEASURED + 1]
    texts = [cell for cell in sample if isinstance(cell, str)] if sample.dtype == object else []
    date = field.number_format in _DATE_FORMATS.values()
    longest = max(map(len, texts), default=len(field.number_format) if date else 0)
    return min(max(longest, min(len(field.name), _WIDEST_HEADER), _NARROWEST), _WIDEST)


def _height(text: str, width: int) -> int:
    """In points, since not every program fits a row to its wrapped text."""
    lines = 1 if len(text) <= width else len(wrap(text, width))
    return 15 * min(max(lines, 1), _MOST_LINES) + 5
