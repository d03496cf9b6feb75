"""Tell titles, column names and units from data."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median_high

from lvqstudio.data.io.parsing.cells import Row
from lvqstudio.data.options import Conventions
from lvqstudio.data.roles.names import is_class_name
from lvqstudio.data.values.cell_text import censored_side, is_failed_value, is_missing
from lvqstudio.data.values.dates import is_date
from lvqstudio.data.values.durations import parse_duration
from lvqstudio.data.values.numbers import PLAIN_NUMBER, parse_number

MOST_TITLE_ROWS = 250
_BRACKETED = re.compile(r"\[(.*)\]|\((.*)\)", re.DOTALL)
_DIGITS = re.compile(r"\d+")
_DASHES = re.compile(r":?[-–—]+:?")


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a date or a duration."""
    return bool(PLAIN_NUMBER.fullmatch(cell) or parse_number(cell)) or is_date(cell) or parse_duration(cell) is not None


def is_word(cell: str) -> bool:
    return not (PLAIN_NUMBER.fullmatch(cell) or is_missing(cell) or is_value(cell) or is_failed_value(cell))


class FirstRows:
    """Judges single rows against the later ones, which are taken to be data."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        body = rows[len(rows) // 2 :] if len(rows) > 20 else rows[1:] or rows
        # The cells that a data row fills. The last rows tell when the title is longer than the table.
        self.fill = max(median_high(len(row.filled) for row in part) for part in (body, body[-7:]))
        body = [row for row in body if len(row.filled) > self.fill / 2]
        self.width = max(len(row.cells) for row in body)
        width = max(len(row.cells) for row in rows)
        self.texts = [Counter(column_of(rows, i)) for i in range(width)]
        self.measured = {i for i in range(width) if mostly_values(column_of(body, i))}

    def find_header(self) -> tuple[int, bool]:
        """The position of the table's first row, and whether that row is a header."""
        rows = self.rows
        headings = self._headings()
        # A data logger's details can be wider than the table below them.
        fitting = [i for i in headings if self.fill <= self._span(rows[i]) <= self.width]
        best = max(fitting or headings, key=lambda i: self._span(rows[i]), default=None)
        if best is None or self._span(rows[best]) < self.fill:
            full = next(i for i, row in enumerate(rows) if self._span(row) >= self.fill)
            if full + 1 < len(rows) and self._is_numbered_heading(rows[full], rows[full + 1]):
                return full, True
        if best is None:
            return self._start_without_heading()
        for later in headings:
            if later > best and self._is_header_below(best, later):
                best = later
        return best, True

    def is_units(self, row: Row, earlier: Conventions | None = None) -> bool:
        """In a later file a case must not be lost, so words alone count only as far as the `earlier` file had them."""
        cells = [(i, cell) for i, cell in enumerate(row.cells) if cell]
        if all(_DASHES.fullmatch(cell) for _, cell in cells) or all_bracketed(row):
            return all(self.texts[i][cell] == 1 or i in self.measured for i, cell in cells)
        if earlier and earlier.units_row is not None:
            labels = [i for i, cell in cells if i not in self.measured and unit_of(cell)]
            has_no_label = not labels and len(self.measured) < len(row.cells)
            if any(is_failed_value(cell) for _, cell in cells) or not (earlier.units_row or has_no_label):
                return False
        words = [(i, cell) for i, cell in cells if is_word(cell)]
        if any(self.texts[i][cell] > 1 for i, cell in words):
            return False  # a label, or a remark such as “not measured”
        if any(map(_stands_for_a_number, row.filled)) or self._names_a_case(row):
            return False
        numbers = [cell for _, cell in cells if is_value(cell)]
        return set(numbers) <= {"1"} and len(numbers) < sum(i in self.measured for i, _ in words)

    def is_description(self, row: Row, header: list[str]) -> bool:
        """Whether a row spells out the names above it, as a survey's questions do."""
        pairs = [(i, cell, name) for i, (cell, name) in enumerate(zip(row.cells, header, strict=False)) if cell]
        if any(is_value(cell) or self.texts[i][cell] > 1 + (cell == name) for i, cell, name in pairs):
            return False
        if self._names_a_case(row) or 2 * len(pairs) <= len(header):
            return False
        echoes = sum(_letters(cell) == _letters(name) for _, cell, name in pairs)
        coded = [cell for i, cell, _ in pairs if i in self.measured or 2 * len(self.texts[i]) <= self.texts[i].total()]
        sentences = sum(cell.count(" ") > 2 for cell in coded)
        return echoes + sentences > 1 and any(cell != name for _, cell, name in pairs)

    def _names_a_case(self, row: Row) -> bool:
        """Whether a row has an ID of the same pattern as those below it, as S1 is to S2."""
        for i, cell in enumerate(row.cells):
            if i not in self.measured and _DIGITS.search(cell):
                pattern, others = _DIGITS.sub("0", cell), self.texts[i]
                if sum(_DIGITS.sub("0", other) == pattern for other in others) > max(1, len(others) / 3):
                    return True
        return False

    def _start_without_heading(self) -> tuple[int, bool]:
        first = next(i for i, row in enumerate(self.rows) if self._is_data(row))
        above = self.rows[first - 1]
        # Too few names, as when decimal commas split the numbers, are a fault and not a title.
        is_names = len(above.filled) > 1 and all(map(is_word, above.filled))
        return (first - 1, True) if is_names and above.line + 1 == self.rows[first].line else (first, False)

    def _evidence(self, row: Row) -> tuple[list[bool], list[bool]]:
        """Whether each cell above numbers is a word, and whether each other cell recurs in its column."""
        cells = [(i, cell) for i, cell in enumerate(row.cells) if not is_missing(cell)]
        words = [is_word(cell) for i, cell in cells if i in self.measured]
        return words, [self.texts[i][cell] > 1 for i, cell in cells if i not in self.measured]

    def _headings(self) -> list[int]:
        """The wide rows above the data that have words in place of its numbers or labels."""
        headings: list[int] = []
        data_rows = 0
        for position, row in enumerate(self.rows[:MOST_TITLE_ROWS]):
            words, repeats = self._evidence(row)
            if self.measured == {0} and not (words or data_rows or row.cells[0]):
                is_heading = not any(repeats)  # the only numbers are an index, which has no name
            elif self.measured:
                is_heading = 2 * sum(words) >= max(1, len(words)) and not (any(repeats) and data_rows)
            else:
                is_heading = 2 * sum(repeats) < len(repeats)
            if is_heading and self._span(row) > self.fill / 2:
                headings.append(position)
            elif not is_heading and len(row.filled) >= self.fill:
                data_rows += 1
                if data_rows == (2 if self.measured else 1):
                    break
            if not self.measured and self._span(row) >= self.fill and not self._is_set_off(position + 1):
                break  # where all is text, the data looks like headings too
        return headings

    def _is_numbered_heading(self, row: Row, below: Row) -> bool:
        """Whether a row names its columns by numbers, such as wavelengths or years."""
        words = [(i, cell) for i, cell in enumerate(row.cells) if is_word(cell)]
        if any(self.texts[i][cell] > 1 for i, cell in words):
            return False
        if any(is_class_name(cell) and self.texts[i].total() > 1 for i, cell in words):
            return True
        numbers = _numbers(row)
        if not in_order(numbers) or (len(numbers) > 4 and not words and in_order(_numbers(below))):
            return False
        if any(i in self.measured or 2 * len(self.texts[i]) <= self.texts[i].total() for i, _ in words):
            return len(numbers) > 4 or (numbers[0] < numbers[1] and all(map(float.is_integer, numbers)))
        return len(numbers) > 9 or (len(numbers) > 2 and numbers == list(range(len(numbers))))

    def _span(self, row: Row) -> int:
        """The cells that a row fills. A header may leave the corner above the row names empty."""
        filled = len(row.filled)
        has_corner = not row.cells[0] and (filled > 1 or len(row.cells) == 2)
        return filled + 1 if has_corner else filled

    def _is_data(self, row: Row) -> bool:
        """Whether a row of a table without a header is data, however many cells it lacks, and not a title."""
        words, repeats = self._evidence(row)
        fits = not any(words) and all(repeats)
        return len(row.filled) >= self.fill or (len(row.cells) >= self.fill and fits)

    def _is_set_off(self, position: int) -> bool:
        """Whether an empty line stands above a row, and not above every row."""
        steps = [below.line - above.line for above, below in pairwise(self.rows)]
        return position <= len(steps) and steps[position - 1] > min(steps)

    def _is_header_below(self, first: int, later: int) -> bool:
        """Whether the first of two headings is a title or names groups of columns."""
        row, below = self.rows[first], self.rows[later]
        if self._span(below) < self._span(row) or all_bracketed(below) or any(self._evidence(below)[1]):
            return False
        if self._is_set_off(later):
            return True
        if later > first + 1 or any(map(is_class_name, row.cells)):
            return False
        if row.cells[0].startswith("#") or any(map(is_class_name, below.cells)):
            return len(row.cells[0]) > 1
        return len(set(row.cells)) < len(set(below.cells)) and not any(map(is_missing, below.cells))


def column_of(rows: list[Row], position: int) -> list[str]:
    return [row.cells[position] for row in rows if position < len(row.cells)]


def mostly_values(cells: list[str]) -> bool:
    if cells and all(map(PLAIN_NUMBER.fullmatch, cells)):  # the usual case, which a wide table has often
        return True
    known = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_value, known)) >= max(1, len(known))


def _stands_for_a_number(cell: str) -> bool:
    return cell != "#" and bool(is_failed_value(cell) or censored_side(cell, in_cycles=True))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _numbers(row: Row) -> list[float]:
    return [number.value(".") for number in map(parse_number, row.cells) if number]


def in_order(numbers: list[float]) -> bool:
    """Whether two or more numbers rise throughout, or fall throughout."""
    pairs = list(pairwise(numbers))
    return bool(pairs) and (all(a < b for a, b in pairs) or all(a > b for a, b in pairs))


def all_bracketed(row: Row) -> bool:
    return all(map(_BRACKETED.fullmatch, row.filled))


def unit_of(cell: str) -> str:
    if match := _BRACKETED.fullmatch(cell):
        cell = match[1] or match[2] or ""
    return "" if _DASHES.fullmatch(cell) or cell.lower() in ("unit", "units") else cell
