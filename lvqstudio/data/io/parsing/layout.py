"""Find the title, the header, the units and the first data row among the first rows of a table."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from lvqstudio.data.column import Role
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.parsing.cases_in_columns import GEO_MARKS, TurnedLayout, find_turned_layout
from lvqstudio.data.io.parsing.cells import Row
from lvqstudio.data.io.parsing.declarations import find_declaration, survey_records
from lvqstudio.data.io.parsing.headings import FirstRows, column_of, in_order, is_value, is_word, unit_of
from lvqstudio.data.io.parsing.stacked_names import joined_names, stacked_rows
from lvqstudio.data.options import NO_HEADER
from lvqstudio.data.table import distinct_names
from lvqstudio.data.values.cell_text import tidy, unguard
from lvqstudio.phrases import joined, shown

SAMPLE_ROWS = 300
SAMPLE_CELLS = 20_000
_DIRECTIONS = {False: "One in each row", True: "One in each column"}


@dataclass(frozen=True)
class Layout:
    """What the first rows of a file show: the names, the units, and where the data begins."""

    header: list[str]  # as typed, one for each column; empty where the file gives no name
    units: list[str]
    data: list[Row]  # the first data rows
    turned: TurnedLayout | None = None  # if the cases are in columns

    @cached_property
    def names(self) -> list[str]:
        return distinct_names(unguard(name) or f"x{i}" for i, name in enumerate(self.header, 1))

    @cached_property
    def numbers_its_rows(self) -> bool:
        """R and pandas write row numbers in a first column without a name."""
        if self.turned or self.header[0] or len(self.header) < 2 or not all(self.header[1:]):
            return False
        cells = column_of(self.data, 0)
        if not all(map(str.isdecimal, cells)):
            return False
        # The numbers start anew where tables were put below each other.
        return len(set(cells)) == len(cells) or 2 * sum(float(b) == float(a) + 1 for a, b in pairwise(cells)) > len(
            cells
        )


def first_rows(rows: Iterable[Row]) -> list[Row]:
    """Enough rows to judge the layout by, tidied, and without the empty ones."""
    sample, cells, long_rows, most_rows = [], 0, 0, SAMPLE_ROWS
    for row in rows:
        if row.filled:
            sample.append(Row(row.line, [tidy(cell) for cell in row.cells]))
            if row.cells[0].startswith(GEO_MARKS):  # these can be very many
                most_rows += 1
                continue
            cells += len(row.cells)
            if len(row.filled) * SAMPLE_ROWS > SAMPLE_CELLS:
                long_rows += 1
        if len(sample) == most_rows or (cells > SAMPLE_CELLS and long_rows > 4):
            break
    return sample


def find_layout(job: ReadJob, rows: list[Row], separator: str = "", names_first: bool = False) -> Layout:
    """`names_first` says that the first row is known to be the header."""
    if not rows:
        raise job.fault(1, "the file is empty. Save or export the table again.")
    declared = find_declaration(rows)
    if declared and job.options.header_line not in (None, declared.rows[0].line):
        declared = None
    if declared:
        rows, names_first = declared.rows, True
        job.note(declared.sentence)
    sample = FirstRows(rows)
    turned = None if declared else find_turned_layout(job, sample)
    job.settle("Cases", "turned", bool(turned), _DIRECTIONS)
    if turned and not job.options.turned:
        job.note("The cases were found in columns, so the table was turned.", job.choice("Turn it back", turned=False))
    if turned:
        header = _full_header(turned.header.cells, turned.data, separator)
        return Layout(header, [""] * len(header), turned.data, turned)
    start, has_header = _header_position(job, sample, names_first)
    named = range(start, start + has_header)
    if has_header and not names_first and job.options.header_line is None:
        named = stacked_rows(sample, start)
    _settle_header(job, rows, named)
    header, data = joined_names(sample, named) if named else [], rows[named.stop :]
    if len(named) > 1 and not header[0] and data and data[0].filled == data[0].cells[:1]:
        header, data = [data[0].cells[0], *header[1:]], data[1:]  # pandas names the index in a row of its own
    units: list[str] = []
    if has_header and data:
        units, data = _units_and_data(job, sample, header, data)
    if not data:
        raise job.no_rows(rows[-1].line)

    header = _full_header(header, data, separator)
    layout = Layout(header, (units + [""] * len(header))[: len(header)], data)
    roles = dict.fromkeys(survey_records(header), Role.IGNORED) | (declared.roles if declared else {})
    job.roles |= {name: roles[at] for at, name in enumerate(layout.names) if at in roles}
    if declared:
        job.declare({name: declared.kinds[at] for at, name in enumerate(layout.names) if at in declared.kinds})
    return layout


def _units_and_data(job: ReadJob, sample: FirstRows, header: list[str], rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The rows below the header may begin with units, and with a row that says more about the columns."""
    asked, units = job.options.units_row, list[str]()
    as_data = job.choice("Read it as data", units_row=False)
    if asked is None and len(rows) > 1 and sample.is_description(rows[0], header):
        job.note(f"Line {rows[0].line} says more about the columns, and was left out.", as_data)
        rows = rows[1:]
    has_units = sample.is_units(rows[0], job.options.earlier) if asked is None else asked
    job.conventions = replace(job.conventions, units_row=has_units)
    if has_units:
        units = [unit_of(cell) for cell in rows[0].cells]
        job.note(
            f"Line {rows[0].line} holds the columns' units, such as {shown(max(rows[0].cells, key=len))}.", as_data
        )
        rows = rows[1:]
        if asked is None and len(rows) > 1 and sample.is_units(rows[0]) and all(map(is_word, rows[0].filled)):
            job.note(f"Line {rows[0].line} says more about the columns, and was left out.")
            rows = rows[1:]
    return units, rows


def _full_header(header: list[str], data: list[Row], separator: str) -> list[str]:
    """A cell for each column. Separators at the end of the header or of the rows make no fault."""
    width = Counter(len(row.cells) for row in data).most_common(1)[0][0]
    if header[:1] == ["#"] and len(header) == width + 1 and header[-1]:
        header = header[1:]  # NumPy writes the names as a comment
    elif header and len(header) == width - 1 and _has_row_names(data, width, separator):
        header = ["", *header]
    elif header and len(header) < width:
        width = width if _ends_empty(data, len(header)) else len(header)
    elif header:
        width = max(width, *(i for i, name in enumerate(header, 1) if name))
    return (header + [""] * width)[:width]


def _ends_empty(data: list[Row], width: int) -> bool:
    return not any(any(row.cells[width:]) for row in data)


def _has_row_names(data: list[Row], width: int, separator: str) -> bool:
    """R's write.table puts a name before each row, and none above them."""
    whole = all(len(row.cells) == width for row in data) and not _ends_empty(data, width - 1)
    names = column_of(data, 0)
    # Between commas, numbers out of order are more likely to have been split at a decimal comma.
    counted = all(map(str.isdecimal, names)) and (separator != "," or in_order(list(map(float, names))))
    return whole and len(set(names)) == len(names) > 1 and (counted or all(map(is_word, names)))


def _header_position(job: ReadJob, sample: FirstRows, names_first: bool) -> tuple[int, bool]:
    asked, rows = job.options.header_line, sample.rows
    if asked is None:
        known = job.options.kinds.keys()
        for position, row in enumerate(rows):
            if 2 * len(known & map(unguard, row.cells)) > len(known) > 1:
                return position, True
        return (0, True) if names_first else sample.find_header()
    if asked == NO_HEADER:
        return sample.find_header()[0], False
    for position, row in enumerate(rows):
        if row.line == asked:
            return position, True
    raise job.fault(asked, "there is no header here. Choose a line near the top that holds the column names.")


def _settle_header(job: ReadJob, rows: list[Row], named: range) -> None:
    """`named` are the positions of the rows that hold the names, or else an empty range where the data starts."""
    start, has_header = named.start, bool(named)
    line = rows[start].line
    note = ""
    if not has_header:
        note = f"Line {line} looks like data, not like column names, so the columns are named x1, x2 and so on."
    elif len(named) > 1:
        note = f"The column names were joined from lines {joined(str(rows[at].line) for at in named)}."
    elif start or any(map(is_value, rows[start].cells)):
        note = f"The column names were taken from line {line}."
    if start:
        note += f" What stands above it, from {shown(rows[0].filled[0])} on, was left out."
    labels = {row.line: f"Names on line {row.line}" for row in rows[max(0, start - 2) : start + 2]}
    job.settle("Header row", "header_line", line if has_header else NO_HEADER, labels | {NO_HEADER: "No names"}, note)
