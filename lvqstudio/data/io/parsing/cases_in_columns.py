"""Know a table whose cases are in columns, as MetaboAnalyst and a GEO series matrix have them."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.parsing.cells import Row
from lvqstudio.data.io.parsing.headings import FirstRows, column_of, is_value, is_word
from lvqstudio.data.roles.names import are_codes, hints_at_class, is_class_name
from lvqstudio.data.table import distinct_names
from lvqstudio.data.values.cell_text import is_missing, unguard

GEO_MARKS = ("!Series_", "!Sample_")
GEO_TITLE = "title"
_GEO_BEGIN, GEO_END = "!series_matrix_table_begin", "!series_matrix_table_end"
_FEWEST_CASES = 4
_PROBED_CELLS = 200
_UNIT = re.compile(r".*[/%°\[(].*|[kmcµμunp]?(g|m|l|L|s|M|mol|V|A|Hz|Pa)|min|h|years?|days?|pp[mb]")
_UNITS_ROW = re.compile(r"(?i).*\b(units?|einheit|unité|unidad)\b.*")
_DATA_TYPE = re.compile(r"(?i)num(eric|ber)?|int(eger)?\d*|float\d*|double|real|continuous|str(ing)?|text|nominal")


@dataclass(frozen=True)
class TurnedLayout:
    header: Row  # names the cases
    labels: list[Row]  # each is named by its first cell, and says something about every case
    data: list[Row]  # the first rows of measurements


def find_turned_layout(job: ReadJob, sample: FirstRows) -> TurnedLayout | None:
    """The layout, if turning was asked for, or if the first rows leave no doubt."""
    asked, rows = job.options.turned, sample.rows
    if asked is False or len(rows) < 2:
        return None
    if begin := next((at for at, row in enumerate(rows) if row.cells[0] == _GEO_BEGIN), 0):
        return _series_matrix(job, rows[:begin], rows[begin + 1 :])
    if not (asked or _may_be_turned(sample, job.kinds)):
        return None
    line = job.options.header_line
    start = next((at for at, row in enumerate(rows) if row.line == line), None)
    if start is None:
        start = next((at for at, row in enumerate(rows) if len(row.filled) > max(1, sample.fill / 2)), 0)
    header, below = rows[start], rows[start + 1 :]
    if not below:
        return None
    if len(header.cells) == len(below[0].cells) - 1:  # R writes no name above the row names
        header = Row(header.line, ["", *header.cells])
    count = next((at for at, row in enumerate(below[:-1]) if not _is_labels(row)), len(below) - 1)
    layout = TurnedLayout(header, [_spread(row) for row in below[:count]], below[count:])
    return layout if asked or _names_known_columns(rows, job.kinds) or _is_plain(layout, sample) else None


def _may_be_turned(sample: FirstRows, known: Collection[str]) -> bool:
    """A glance that spares most tables the closer look: there are enough columns, and hardly a name repeats."""
    rows = sample.rows
    names = [row.cells[0] for row in rows]
    if _names_known_columns(rows, known):
        return True
    return sample.width > _FEWEST_CASES and len(set(names)) > 0.7 * len(names)


def _names_known_columns(rows: list[Row], known: Collection[str]) -> bool:
    """Whether the columns that a model expects are named down the first column."""
    if not known:
        return False
    down = len({unguard(row.cells[0]) for row in rows}.intersection(known))
    return down > 1 and all(down > len(set(row.cells).intersection(known)) for row in rows)


def _is_labels(row: Row) -> bool:
    cells = [cell for cell in row.cells[1:_PROBED_CELLS] if not is_missing(cell)]
    return 2 * sum(map(is_word, cells)) > len(cells) or hints_at_class(row.cells[0])


def _spread(row: Row) -> Row:
    """Labels that were merged over their cases stand above the first of each only."""
    labels = [cell for cell in row.cells[1:] if cell]
    if not (hints_at_class(row.cells[0]) and 1 < len(set(labels)) == len(labels) <= len(row.cells) / 2):
        return row
    cells = row.cells[:2]
    for cell in row.cells[2:]:
        cells.append(cell or cells[-1])
    return Row(row.line, cells)


def _is_plain(layout: TurnedLayout, sample: FirstRows) -> bool:
    """Whether a row holds the classes of columns that otherwise hold only numbers."""
    first = [layout.header] if is_class_name(layout.header.cells[0]) else []
    last = [row for row in layout.data[-1:] if is_word(row.cells[0]) and _is_labels(row)]
    if not (first or layout.labels or last):
        return False
    cases = case_positions(layout)
    names = [layout.header.cells[at] for at in cases]
    if any(map(is_class_name, layout.header.cells[1:])):
        return False
    if len(cases) < _FEWEST_CASES or any(_holds_words(layout, at) for at in cases):
        return False
    for row in (*first, *layout.labels, *last):
        name, labels = row.cells[0], [cell for at in cases for cell in row.cells[at : at + 1] if cell]
        counts = Counter(labels)
        if not (1 < len(counts) <= len(labels) / 2 and len(labels) > len(cases) / 2) or sample.texts[0][name] > 1:
            continue
        if any(map(_DATA_TYPE.fullmatch, counts)) or _UNITS_ROW.fullmatch(name):
            continue
        if is_class_name(name) or (hints_at_class(name) and not all(map(is_value, counts))):
            return True
        if hints_at_class(name) and not any(map(hints_at_class, column_of(layout.data, 0))) and are_codes(names):
            return True
        if name and all(map(is_word, counts)) and not any(map(_UNIT.fullmatch, counts)):
            # Without a telling name, no column may look like the classes instead.
            has_no_codes = all(2 * len(sample.texts[at]) > len(sample.rows) for at in cases)
            is_alone = not _holds_words(layout, len(layout.header.cells) - 1) and not are_codes([name])
            return min(counts.values()) > 1 and is_alone and (are_codes(names) or has_no_codes)
    return False


def case_positions(layout: TurnedLayout) -> list[int]:
    """The named columns, but for those at either side that describe the measurements, as a gene's symbol does."""
    named = [at for at, name in enumerate(layout.header.cells) if at and name]

    def is_case(at: int) -> bool:
        return not _holds_words(layout, at) and (not layout.labels or any(column_of(layout.labels, at)))

    first = next(filter(is_case, named), None)
    if first is None:
        return named
    # At the end, a column without a label is a case whose class is not known.
    last = next(at for at in reversed(named) if not _holds_words(layout, at))
    return [at for at in named if first <= at <= last]


def _holds_words(layout: TurnedLayout, position: int) -> bool:
    cells = [cell for cell in column_of(layout.data[:_PROBED_CELLS], position) if not is_missing(cell)]
    return len(cells) > 1 and 2 * sum(map(is_word, cells)) > len(cells)


def _series_matrix(job: ReadJob, details: list[Row], rows: list[Row]) -> TurnedLayout:
    if len(rows) < 2 or rows[1].cells[0].startswith("!"):
        raise job.fault(
            details[-1].line,
            "this series matrix describes the samples but holds no measurements. "
            "Download the series' supplementary table of counts, and open that.",
        )
    width = len(rows[0].cells)
    titles, sources = [], []
    tagged: dict[str, Row] = {}
    for row in (row for row in details if len(row.cells) >= width):
        key, values = row.cells[0], row.cells[1:width]
        if key == "!Sample_title":
            titles.append(Row(row.line, [GEO_TITLE, *values]))
        elif key.startswith("!Sample_source_name"):
            sources.append(Row(row.line, [key.removeprefix("!Sample_"), *values]))
        elif key.startswith("!Sample_characteristics"):
            _add_characteristics(tagged, Row(row.line, [key.removeprefix("!Sample_"), *values]))
    varied = [row for row in tagged.values() if len(set(row.cells[1:])) > 1]
    return TurnedLayout(Row(rows[0].line, ["", *rows[0].cells[1:]]), titles + (varied or sources), rows[1:])


def _add_characteristics(tagged: dict[str, Row], row: Row) -> None:
    """Each cell says “tag: value”. Where a sample lacks a tag, its later ones move up a row."""
    channel = " (channel 2)" if row.cells[0].endswith("ch2") else ""
    untagged = distinct_names([*tagged, row.cells[0]])[-1]
    for at, cell in enumerate(row.cells[1:], 1):
        tag, colon, value = cell.partition(":")
        name, value = (tag.strip() + channel, value.strip()) if colon else (untagged, cell)
        if name not in tagged:
            tagged[name] = Row(row.line, [name] + [""] * (len(row.cells) - 1))
        tagged[name].cells[at] = tagged[name].cells[at] or value
