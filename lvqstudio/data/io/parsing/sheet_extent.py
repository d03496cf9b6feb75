"""How far a sheet's filled cells reach, found before the sheet is loaded.

The workbook library makes room for every cell out to the farthest one, so a single stray cell can take gigabytes.
"""

import re
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import PurePosixPath
from statistics import median_low
from string import ascii_uppercase, digits
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from lvqstudio.data import limits
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.parsing.sheet_display import SheetDisplay
from lvqstudio.errors import InputError

_BLOCK_BYTES = 200_000
_MOST_REPEATS = 1_048_576  # the rows of a sheet
_STATED_END = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
ODS_CONTENT, _XLSX_BOOK, _XLSX_LINKS = "content.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
# A password or an unknown compression is a RuntimeError.
_DAMAGE = (BadZipFile, EOFError, LookupError, RuntimeError, SyntaxError, ValueError, expat.ExpatError, zlib.error)

Attributes = dict[str, str]


@dataclass
class Extent:
    """The rows and columns of a sheet that hold a value, counted from 1."""

    rows: dict[int, int] = field(default_factory=dict)  # each row in use, with the column of one of its cells
    columns: dict[int, int] = field(default_factory=dict)  # and the other way round
    display: SheetDisplay = field(default_factory=SheetDisplay)  # found here for OpenDocument only

    def far_cell(self) -> str | None:
        """The name of the cell that takes the sheet past the limit on empty space, if one does."""
        if not self.rows:
            return None
        height, width = max(self.rows) - min(self.rows) + 1, max(self.columns) - min(self.columns) + 1
        if not limits.is_too_empty(height * width, len(self.rows) * len(self.columns)):
            return None
        if height / len(self.rows) > width / len(self.columns):
            row = _farthest(self.rows)
            return f"{_letters(self.rows[row])}{row}"
        column = _farthest(self.columns)
        return f"{_letters(column)}{self.columns[column]}"


def checked_extents(job: ReadJob, archive: ZipFile) -> dict[str, Extent]:
    """Look at each sheet that will be loaded, and refuse a far cell."""
    parts, extents = archive.namelist(), dict[str, Extent]()
    with suppress(*_DAMAGE):  # damage is left to the workbook library, which forgives more
        if ODS_CONTENT in parts:  # all its sheets are loaded together
            _scan(job, archive, ODS_CONTENT, _OdsCells(extents).start)
        else:
            for name, part in _xlsx_sheets(archive, job.options.sheet).items():
                if part in parts and not _is_stated_to_be_full(archive, part):
                    _scan(job, archive, part, _XlsxCells(extents.setdefault(name, Extent())).start)
    for name, extent in extents.items():
        if cell := extent.far_cell():
            raise InputError(
                f"{job.name}, sheet “{name}”: the cell {cell} is very far from the others. "
                "Delete it and any others out there, or save the table alone as a new file."
            )
    return extents


def find_hidden(job: ReadJob, archive: ZipFile, sheet: str, display: SheetDisplay) -> None:
    """The workbook library does not tell which rows and columns of an Excel sheet are hidden."""
    with suppress(*_DAMAGE), archive.open(_xlsx_sheets(archive, sheet)[sheet]) as stream:
        display.find_hidden(job.paced(iter(partial(stream.read, _BLOCK_BYTES), b"")))


def _scan(job: ReadJob, archive: ZipFile, part: str, start: Callable[[str, Attributes], None]) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with archive.open(part) as stream:
        for block in job.paced(iter(partial(stream.read, _BLOCK_BYTES), b"")):
            parser.Parse(block)


def _xlsx_sheets(archive: ZipFile, asked: str | None) -> dict[str, str]:
    """The part that holds the sheet that was asked for, or else each visible one."""
    targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.fromstring(archive.read(_XLSX_LINKS))}
    sheets = {}
    for sheet in ElementTree.fromstring(archive.read(_XLSX_BOOK)).iterfind(".//{*}sheet"):
        name, link = sheet.get("name", ""), next((text for key, text in sheet.items() if key.endswith("}id")), None)
        if name == asked or (asked is None and sheet.get("state", "visible") == "visible"):
            sheets[name] = str(PurePosixPath("xl", targets.get(link, ""))).lstrip("/")
    return sheets


def _is_stated_to_be_full(archive: ZipFile, part: str) -> bool:
    """Most programs state where a sheet ends, which spares a long one the scan. A filled cell takes over 10 bytes."""
    size = archive.getinfo(part).file_size
    with archive.open(part) as stream:
        end = _STATED_END.search(stream.read(_BLOCK_BYTES))
    return bool(end and size > 10 * max(_column_number(end[1].decode()) * int(end[2]), _BLOCK_BYTES))


class _XlsxCells:
    def __init__(self, extent: Extent) -> None:
        self._extent, self._row, self._column = extent, 0, 0

    def start(self, tag: str, attributes: Attributes) -> None:
        """A row or a cell that does not say where it is follows the one before."""
        match tag.rpartition(":")[2]:
            case "c":
                letters = attributes.get("r", "").rstrip(digits)
                self._column = _column_number(letters) if letters else self._column + 1
            case "v" | "is":  # a cell without a value has only a format
                self._extent.rows[self._row], self._extent.columns[self._column] = self._column, self._row
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0


class _OdsCells:
    def __init__(self, extents: dict[str, Extent]) -> None:
        self._extents, self._extent = extents, Extent()
        self._rows = self._columns = range(1, 1)

    def start(self, tag: str, attributes: Attributes) -> None:
        match tag:
            case "table:table-cell" | "table:covered-table-cell":
                self._columns = _following(self._columns, attributes.get("table:number-columns-repeated", "1"))
                if "office:value-type" in attributes:
                    self._fill()
                    self._span(attributes)
            case "table:table-column":
                self._columns = _following(self._columns, attributes.get("table:number-columns-repeated", "1"))
                if attributes.get("table:visibility", "visible") != "visible":
                    self._extent.display.hidden_columns.update(self._columns)
            case "table:table-row":
                self._rows = _following(self._rows, attributes.get("table:number-rows-repeated", "1"))
                self._columns = range(1, 1)
                if attributes.get("table:visibility", "visible") != "visible":
                    self._extent.display.hidden_rows.update(self._rows)
            case "table:table":
                self._extent = self._extents.setdefault(attributes.get("table:name", ""), Extent())
                self._rows = self._columns = range(1, 1)

    def _span(self, attributes: Attributes) -> None:
        rows, columns = (int(attributes.get(f"table:number-{each}-spanned", "1")) for each in ("rows", "columns"))
        if rows * columns > 1:
            top, left = self._rows.start - 1, self._columns.start - 1
            self._extent.display.merged.append(((top, left), (top + rows - 1, left + columns - 1)))

    def _fill(self) -> None:
        for column in self._columns:
            self._extent.columns[column] = self._rows.start
        if self._rows.start not in self._extent.rows:
            self._extent.rows.update(dict.fromkeys(self._rows, self._columns.start))


def _following(before: range, repeats: str) -> range:
    return range(before.stop, before.stop + min(int(repeats), _MOST_REPEATS))


def _farthest(used: Collection[int]) -> int:
    middle = median_low(used)
    return max(used, key=lambda place: abs(place - middle))


@cache
def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ascii_uppercase.index(letter) + 1
    return number


def _letters(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before > 0 else "") + ascii_uppercase[last]
