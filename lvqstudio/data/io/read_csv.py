"""Text with a separator between its cells: CSV, TSV and pasted tables."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data import limits
from lvqstudio.data.io.grid_table import grid_table
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.parsing.bulk import BulkParser, chunk_size, parsed_ahead
from lvqstudio.data.io.parsing.cases_in_columns import GEO_MARKS
from lvqstudio.data.io.parsing.cells import CellBlock, Row, block_from
from lvqstudio.data.io.parsing.headings import is_value
from lvqstudio.data.io.parsing.layout import SAMPLE_ROWS, find_layout, first_rows
from lvqstudio.data.io.source import Chunk, TextSource
from lvqstudio.data.table import Table
from lvqstudio.data.values.dates import is_date
from lvqstudio.errors import InputError

# In order of preference: a comma may be a decimal mark, and a space part of a label.
SEPARATORS = {"\t": "Tab", ";": "Semicolon", "|": "Vertical bar", ",": "Comma", " ": "Space"}
_EXCEL_HINT = re.compile(r'"?sep=([\t;|, ])"?[;,]*')
_QUOTED_CELLS = re.compile(r'"(?:[^"]|"")+"(?:,"(?:[^"]|"")+")+')
_TRAILING_SPACES = re.compile(rb"(?<! ) +\n")
_ESCAPED_QUOTE = re.compile(rb'(?<![^\s,;|])"[^"]*\\"(?:[^\s",;|]| [a-z]|"[\t\n,;|])')
_UNCLOSED = "a quote is opened and never closed. Close it or remove it."
_TOO_LONG = (
    f"a cell has more than {limits.MAX_CELL_CHARACTERS:,} characters, or a quote is opened and never closed. "
    "Shorten the cell, or close the quote."
)
_OPENING_QUOTE = re.compile(r'(?:^|[\t,;|]) *"')

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARACTERS))


def read_csv(job: ReadJob, source: TextSource) -> Table:
    head = _head(source)
    hint = _EXCEL_HINT.fullmatch(head[0]) if head else None
    if hint:
        head[0] = ""
    separator = job.options.separator or (hint[1] if hint else _guess_separator(job, head))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise InputError(f"“{separator}” cannot be a separator. Choose one sign, such as a comma.")
    name = SEPARATORS.get(separator, separator)
    note = "" if separator == "," else f"The separator between cells was taken to be the {name.lower()}."
    job.settle("Separator", "separator", separator, SEPARATORS, note)

    quote = "'" if _has_cells_in_apostrophes(head, separator) else '"'
    records = _Records(job, separator, quote)
    rows = first_rows(records.rows(1, head))
    if len(rows) < 2 and records.open_text:
        raise job.fault(records.open_line, _UNCLOSED)
    layout = find_layout(job, rows, separator, separator == "," and _only_names_are_quoted(head, rows))
    if len(layout.header) == 1 and not job.options.separator:
        _check_single_column(job, rows)
    read_blocks = partial(_blocks, job, source, layout.data[0].line, quote)
    return grid_table(job, layout, read_blocks, source.most_lines, separator)


def _has_cells_in_apostrophes(head: list[str], separator: str) -> bool:
    """Weka, MATLAB and Python put whole cells between apostrophes, and use them for nothing else."""
    sign = re.escape(separator)
    cell = re.compile(rf"(?<![^{sign}]) ?'[^' {sign}][^']*'(?![^{sign}])")
    rest = "".join(cell.sub("", line) for line in head if "'" in line)
    return any("'" in line for line in head) and "'" not in rest and not any('"' in line for line in head)


def _only_names_are_quoted(head: list[str], rows: list[Row]) -> bool:
    """Whether quotes set the first row apart, as we write names that could pass for data."""
    if len(rows) < 2 or len(rows[0].cells) != len(rows[1].cells):
        return False
    names, below = "\n".join(head[: rows[1].line - 1]), head[rows[1].line - 1 :]
    return bool(_QUOTED_CELLS.fullmatch(names)) and not any(map(_QUOTED_CELLS.fullmatch, below))


def _check_single_column(job: ReadJob, rows: list[Row]) -> None:
    for sign in ",;\t，；":
        counts = {row.cells[0].count(sign) for row in rows}
        if len(counts) == 1 and counts != {0}:
            raise job.fault(
                rows[0].line,
                f"each row is a single cell with “{sign}” inside it. In a spreadsheet, split the cells with "
                "Text to Columns, and save the table again.",
            )


def _head(source: TextSource) -> list[str]:
    lines, size, filled = [], 0, 0
    for row in _lines_by_row(line for _, line in source.lines()):
        lines += row
        if row[0].lstrip('"').startswith(GEO_MARKS):
            continue
        size += sum(map(len, row))
        if row[0].strip(" \t,;"):
            filled += 1
        if filled > SAMPLE_ROWS or (size > 1_000_000 and filled > 5):
            break
    return _doubled_quotes("".join(line + "\n" for line in lines).encode()).decode().split("\n")[:-1]


def _lines_by_row(lines: Iterable[str]) -> Iterator[list[str]]:
    """Group the lines of each row, before the separator is known. A quoted cell may span hundreds of lines."""
    row: list[str] = []
    size, quoted = 0, False
    for line in lines:
        row.append(line)
        size += len(line) + 1
        if line.count('"') % 2:
            quoted = not quoted and bool(_OPENING_QUOTE.search(line))
        if not quoted or size > limits.MAX_CELL_CHARACTERS:
            yield row
            row, size, quoted = [], 0, False
    if row:
        yield row


def _doubled_quotes(data: bytes) -> bytes:
    """Double the quotes that R and databases escape by a backslash, if one stands where no cell can end."""
    return data.replace(b'\\"', b'""') if b"\\" in data and _ESCAPED_QUOTE.search(data) else data


def _guess_separator(job: ReadJob, head: list[str]) -> str:
    """The one that splits the most lines into the same number of cells, with the most numbers."""
    head = [" ".join(row) for row in _lines_by_row(head)]

    def score(separator: str) -> float:
        rows: list[Row] = []
        with suppress(InputError):
            rows.extend(row for row in _Records(job, separator).rows(1, head) if row.filled)
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        if 3 * sum(len(row.cells) > 1 for row in rows[-10:]) <= len(rows[-10:]):
            return 0
        cells = [cell.strip() for row in rows[-20:] for cell in row.filled[:50]]
        numbers = sum(map(is_value, cells)) / len(cells)
        regular = max(widths.values()) / sum(map(bool, head))
        if separator == " ":  # a last resort, for rows of numbers or very even rows of words
            is_table = (numbers > 0.3 and regular > 0.5) or (regular > 0.9 and len(rows[0].cells) > 2)
            return 0.01 if is_table and not is_date(head[rows[-1].line - 1]) else 0
        return regular + numbers

    scores = {separator: score(separator) for separator in SEPARATORS if any(separator in line for line in head)}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


class _Records:
    """Splits lines into rows, and keeps a last row whose quote is still open for the next chunk."""

    def __init__(self, job: ReadJob, separator: str, quote: str = '"') -> None:
        self.job, self.separator, self.quote = job, separator, quote
        self.open_line, self.open_text = 0, ""

    def rows(self, first_line: int, lines: list[str]) -> Iterator[Row]:
        self.open_text = ""
        if self.separator == " ":  # padding at the end of a line is no cell
            lines = [line.rstrip(" ") for line in lines]
        # The added empty line is swallowed only by an open quote.
        reader = self._reader([*lines, ""])
        start = 0
        try:
            for cells in self.job.paced(reader):
                if reader.line_num > len(lines):
                    self.open_line = first_line + start
                    self.open_text = "".join(line + "\n" for line in lines[start:])
                    return
                if reader.line_num > start + 1:
                    # A forgotten quote ends at the next quoted cell, in the middle of it.
                    list(self._reader(lines[start : reader.line_num], strict=True))
                yield Row(first_line + start, cells)
                start = reader.line_num
        except csv.Error as error:  # the csv module has one type for all its errors
            raise self.job.fault(first_line + start, _TOO_LONG if "limit" in str(error) else _UNCLOSED) from None

    def _reader(self, lines: list[str], strict: bool = False) -> Any:
        ended = (line + "\n" for line in lines)
        return csv.reader(ended, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True, strict=strict)


def _blocks(job: ReadJob, source: TextSource, first_line: int, quote: str, parser: BulkParser) -> Iterator[CellBlock]:
    parser = replace(parser, quote=quote)
    records = _Records(job, parser.separator, quote)
    chunks = (c._replace(data=_doubled_quotes(c.data)) for c in source.chunks(first_line, chunk_size(parser.width)))
    if parser.separator == " ":
        chunks = (c._replace(data=_TRAILING_SPACES.sub(b"\n", c.data)) for c in chunks)
    for chunk, columns in parsed_ahead(chunks, parser.parse_if_regular):
        if records.open_text:
            lines = chunk.first_line + chunk.lines - records.open_line
            chunk = Chunk(records.open_line, lines, records.open_text.encode() + chunk.data)
            records.open_text, columns = "", parser.parse_if_regular(chunk)
        if columns and not _has_empty_row(columns):
            yield CellBlock(np.arange(chunk.lines) + chunk.first_line, columns)
        else:
            yield from block_from(job, records.rows(chunk.first_line, chunk.texts()), parser)
        source.report(chunk)
    if records.open_text:
        raise job.fault(records.open_line, _UNCLOSED)


def _has_empty_row(columns: list[NDArray[Any]]) -> bool:
    rows = np.arange(len(columns[0]))
    for values in sorted(columns, key=lambda values: values.dtype == object):  # numbers are quicker to look through
        rows = rows[pd.isna(values[rows])]
        if not len(rows):
            return False
    return True
