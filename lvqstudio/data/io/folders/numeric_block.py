"""Find the lines of numbers in an instrument's text file, between its metadata above and below."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from statistics import mode
from typing import NamedTuple

from lvqstudio.data.io.parsing.headings import unit_of
from lvqstudio.data.values.cell_text import MISSING_WORDS
from lvqstudio.data.values.numbers import PLAIN_NUMBER

FEWEST_LINES = 3
_PROBED_LINES = 15
_FEWEST_ACROSS = 16
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_BETWEEN_TOKENS = re.compile(r'[\s,;|"]+')
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*(?:[eEdD][-+]?\d+)?")
_SPACED_NUMBERS = re.compile(r"[\d.] +[-+.\d]")
_SPACED_NAME = re.compile(r"\S+(?: [(\[][^)\]]*[)\]])?")
_UNIT = re.compile(r"[(\[].*[)\]]|\S{0,6}")
_ZERO_AFTER_COMMA = re.compile(rb",0\d")
_MARKS = "#%!/ "


class Dialect(NamedTuple):
    """Files that agree in this can be parsed as one."""

    separator: str
    decimal: str | None
    numeric: tuple[bool, ...]  # whether each cell of a typical line is a number


@dataclass(frozen=True)
class NumericBlock:
    dialect: Dialect
    first_line: int
    data: bytes  # whole lines
    above: list[str]  # the lines before them that are not empty

    def names_and_units(self, filled: list[int]) -> tuple[list[str], list[str]]:
        """For the columns at these positions, from the lines just above. Both are empty if there are none."""
        rows = [self._names_in(line, filled) for line in self.above[-3:]]
        if rows and not rows[-1] and len(_BETWEEN_TOKENS.split(self.above[-1].strip(_MARKS))) == 1:
            rows.pop()  # a rule, or a word such as DATA
        if not (rows and rows[-1]):
            return [], []
        if len(rows) > 1 and rows[-2] and _are_units(rows[-1], rows[-2]):
            return rows[-2], list(map(unit_of, rows[-1]))
        return rows[-1], []

    def _names_in(self, line: str, filled: list[int]) -> list[str]:
        line, separator = line.lstrip(_MARKS).rstrip(), self.dialect.separator
        ways = [_cells(line, separator)]
        if separator in " \t":
            ways += [re.split(r"\t| {2,}", line), _SPACED_NAME.findall(line), _cells(line, ",")]
        for cells in ways:
            names = [cell for cell in cells if cell]
            if len(names) != len(filled) and filled[-1] < len(cells) <= len(self.dialect.numeric):
                names = [cells[at] for at in filled]
            # “Gain,2” and “Operator:,Kim” are metadata.
            is_entry = len(names) < 3 and any(_NUMBER.fullmatch(name) or name.endswith((":", "=")) for name in names)
            if len(names) == len(filled) and not is_entry:
                return names
        return []


def find_block(data: bytes) -> NumericBlock | None:
    """None for a text that is not mostly numbers. `data` is UTF-8, and its lines end with a line feed."""
    probes = [line for line in _spread_lines(data) if line.strip()]
    numeric = [line for line in probes if _count(line).is_numeric]
    if not numeric or 3 * len(numeric) < len(probes):
        return None
    words = mode(_count(line).words for line in numeric)
    typical = max((line for line in numeric if _count(line).words == words), key=_count)
    separator = _separator(typical, words)
    if words and any(cell.count(" ") > 2 for cell in _cells(typical, separator)):  # sentences
        return None
    shape = _Shape(separator, len(_cells(typical, separator)), words, _NUMBER.fullmatch(typical.strip()) is not None)
    start = shape.first_run(_lines(data))
    last = shape.first_run(_lines_backwards(data))
    if start is None or last is None:
        return _across(data, separator) if shape.cells >= _FEWEST_ACROSS else None
    head, body = data[:start].decode(), data[start : data.index(b"\n", last) + 1]
    if words and 2 * len(body) < len(data):  # a few lines with numbers in a text
        return None
    above = [line for line in head.split("\n") if line.strip()]
    if separator == "," and shape.is_lone and _has_decimal_commas(body, above):
        separator = ";"
    if separator == " ":
        body = _single_spaced(body)
    decimal = "," if separator != "," and b"." not in body and b"," in body else None
    cells = tuple(bool(_NUMBER.fullmatch(cell)) for cell in _cells(typical, separator))
    return NumericBlock(Dialect(separator, decimal, cells), head.count("\n") + 1, body, above)


def _across(data: bytes, separator: str) -> NumericBlock | None:
    """Values along one line, perhaps below their axis, as columns. Each line may begin with its name."""
    rows = [_cells(line.rstrip(separator), separator) for _, line in _lines(data) if _count(line).is_numeric]
    rows = [row for row in rows if len(row) >= _FEWEST_ACROSS]
    if len(rows) > 2 or len(set(map(len, rows))) != 1 or not all(map(_NUMBER.fullmatch, rows[-1][1:])):
        return None
    return find_block("".join(";".join(cells) + "\n" for cells in zip(*rows, strict=True)).encode())


class _Shape(NamedTuple):
    """Of a typical line of data. Its dates and labels count as words."""

    separator: str
    cells: int
    words: int
    is_lone: bool  # it could be a single number

    def fits(self, line: str) -> bool:
        numbers, words, _ = _count(line)
        if not numbers:
            return False
        if not (words or self.words):
            return self.is_lone or not PLAIN_NUMBER.fullmatch(line.strip())
        cells = _cells(line, self.separator)
        return len(cells) == self.cells > 1 and (words <= self.words or bool(_NUMBER.fullmatch(cells[0])))

    def first_run(self, lines: Iterable[tuple[int, str]]) -> int | None:
        """The offset of the first of a few lines in a row that fit. Metadata seldom has so many."""
        run: list[int] = []
        for offset, line in lines:
            if line.strip():
                run = [*run, offset] if self.fits(line) else []
            if len(run) == FEWEST_LINES:
                return run[0]
        return None


class _Counts(NamedTuple):
    numbers: int
    words: int
    is_numeric: bool  # it has few words, apart from dates and times


def _count(line: str) -> _Counts:
    return _count_in_pattern(line[:2000].encode().translate(_DIGITS_AS_ZERO))


@lru_cache(maxsize=4096)  # with their digits alike, the lines of a folder have few patterns
def _count_in_pattern(line: bytes) -> _Counts:
    tokens = [token for token in _BETWEEN_TOKENS.split(line.decode()) if token and token not in MISSING_WORDS]
    numbers = sum(bool(_NUMBER.fullmatch(token)) for token in tokens)
    lettered = sum(not (token[0].isdigit() or _NUMBER.fullmatch(token)) for token in tokens)
    return _Counts(numbers, len(tokens) - numbers, numbers >= max(1, lettered / 2))


def _separator(line: str, words: int) -> str:
    if sign := next((sign for sign in ";\t|" if sign in line.strip()), None):
        return sign
    if "," in line and (words or not _SPACED_NUMBERS.search(line)):
        return ","
    return " " if " " in line.strip() else ";" if ";" in line else ","


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    if '"' not in line:
        return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _are_units(cells: list[str], above: list[str]) -> bool:
    is_bracketed = all(cell[:1] in "([" for cell in cells)
    is_shorter = sum(map(len, cells)) < sum(map(len, above)) or len(set(cells)) < len(set(above))
    return is_bracketed or (is_shorter and all(map(_UNIT.fullmatch, cells)))


def _has_decimal_commas(body: bytes, above: list[str]) -> bool:
    """Whether a line such as 0,512 is one value, and not two whole numbers."""
    if b"." in body or b",-" in body or b"," not in body or (above and above[-1].count(",") == 1):
        return False
    lines = [line.strip().split(",") for line in body[:4000].decode(errors="ignore").split("\n")[:-1]]
    if any(len(cells) > 2 for cells in lines):
        return False
    wholes = [float(cells[0]) for cells in lines if PLAIN_NUMBER.fullmatch(cells[0])]
    # No whole number begins with a zero, and one in ten decimals does.
    return bool(_ZERO_AFTER_COMMA.search(body)) or len(set(wholes)) <= 3


def _single_spaced(body: bytes) -> bytes:
    body = body.replace(b"\t", b" ")
    while b"  " in body:
        body = body.replace(b"    ", b" ").replace(b"  ", b" ")
    return body.replace(b"\n ", b"\n").replace(b" \n", b"\n").lstrip(b" ")


def _spread_lines(data: bytes) -> Iterable[str]:
    for at in range(_PROBED_LINES if data else 0):
        start = data.rfind(b"\n", 0, len(data) * at // _PROBED_LINES) + 1
        yield data[start : data.index(b"\n", start)].decode()


def _lines(data: bytes) -> Iterable[tuple[int, str]]:
    start = 0
    while start < len(data):
        end = data.index(b"\n", start)
        yield start, data[start:end].decode()
        start = end + 1


def _lines_backwards(data: bytes) -> Iterable[tuple[int, str]]:
    end = len(data) - 1
    while end >= 0:
        start = data.rfind(b"\n", 0, end) + 1
        yield start, data[start:end].decode()
        end = start - 1
