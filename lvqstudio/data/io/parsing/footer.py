"""Leave out the rows that are not data: totals and remarks at the end, stray cells, and repeats of the header."""

import re
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Indices
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.parsing.cases_in_columns import GEO_END
from lvqstudio.data.io.parsing.cells import CellGrid, Cells
from lvqstudio.data.io.parsing.headings import is_value
from lvqstudio.data.values.cell_text import is_failed_value, is_missing
from lvqstudio.phrases import shown

MOST_FOOTER_ROWS = 10
_TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|gesamtergebnis|somme|total g[eé]n[eé]ral|totale|totaal|suma"
    r"|итого|합계|총계|合计|总计|合計)( \(.*\))?:?",
    re.IGNORECASE,
)
_STATISTIC = re.compile(
    r"(mean|average|avg|mittelwert|moyenne|평균|平均|median|min|max|minimum|maximum|count|n"
    r"|sd|std|std?\.? ?dev|standard (deviation|error)|stabw|sem?|variance|%? ?(cv|rsd) ?%?)[.:]?",
    re.IGNORECASE,
)


def data_rows(job: ReadJob, grid: CellGrid, header: list[str]) -> tuple[CellGrid, list[str]]:
    """The grid without such rows, and a sentence for each kind that was left out."""
    if len(end_mark := grid.columns[0].rows_of(GEO_END)):
        grid = grid.take(slice(end_mark[0]))
    if job.options.keep_footer:
        return grid, []
    sentences: list[str] = []
    if strays := _stray_rows(grid, header):
        sentences.append(f"Stray cells outside the table, first on line {grid.lines[min(strays)]}, were left out.")
        grid = grid.take(np.delete(np.arange(len(grid.lines)), strays))
    texts = [list(cells.texts) for cells in grid.columns]
    end = _start_of_closing_remarks(grid)
    if end < len(grid.lines):
        sentences.append(f"The remarks below the table, from line {grid.lines[end]} on, were left out.")
    for row in range(end - 1, max(0, end - 1 - MOST_FOOTER_ROWS), -1):
        job.report()
        words = [
            (cells, known[cells.codes[row]])
            for cells, known in zip(grid.columns, texts, strict=True)
            if cells.codes is not None and cells.codes[row] >= 0
        ]
        words = [(cells, word) for cells, word in words if not (is_missing(word) or is_failed_value(word))]
        if holds := _footer_content(grid, row, words):
            below = " with the lines below it" if end > row + 1 else ""
            sentences.insert(0, f"Line {grid.lines[row]} {holds}, and was left out{below}.")
            end = row
        elif not (words and _STATISTIC.fullmatch(words[0][1])):
            break  # a row of minima, say, is left out only below a row that is surely a footer
    grid = grid.take(slice(end))

    unwanted: list[int] = []
    for what, rows in (
        ("Repeats of the header", _header_rows(grid, header)),
        ("Subtotals", _subtotal_rows(grid)),
        ("Comments", _comment_rows(grid)),
    ):
        if len(rows):
            sentences.append(f"{what}, first on line {grid.lines[rows.min()]}, were left out.")
            unwanted += rows.tolist()
    if unwanted:
        grid = grid.take(np.delete(np.arange(end), unwanted))
    return grid, sentences


def _stray_rows(grid: CellGrid, header: list[str]) -> list[int]:
    """Rows with one cell, which is also the only one in a column that has no name."""
    unnamed = [np.flatnonzero(cells.filled()) for cells, name in zip(grid.columns, header, strict=True) if not name]
    lone = [int(rows[0]) for rows in unnamed if len(rows) == 1]
    if not lone or len(grid.lines) == 1:
        return []
    counts = np.sum([cells.take(np.array(lone)).filled() for cells in grid.columns], axis=0)
    return [row for row, count in zip(lone, counts, strict=True) if count == 1]


def _start_of_closing_remarks(grid: CellGrid) -> int:
    """Short rows at the end are remarks, whatever they say, when an empty line sets them off."""
    lines, start = grid.lines, len(grid.lines)
    for row in range(len(lines) - 1, 1, -1):
        if lines[row] not in grid.short_rows:
            break
        if lines[row] - lines[row - 1] > lines[1] - lines[0]:
            start = row
    return start


def _comment_rows(grid: CellGrid) -> Indices:
    lines = [line for line, cells in grid.short_rows.items() if cells[0].startswith(("# ", "##"))]
    return np.flatnonzero(np.isin(grid.lines, lines))


def _header_rows(grid: CellGrid, header: list[str]) -> Indices:
    named = [(cells, name) for cells, name in zip(grid.columns, header, strict=True) if name]
    if len(named) < 2 or not all(name in cells.texts for cells, name in named):
        return np.empty(0, np.intp)
    return reduce(np.intersect1d, (cells.rows_of(name) for cells, name in named))


def _subtotal_rows(grid: CellGrid) -> Indices:
    """Among labels “Total” may be one of them, so there only “Subtotal” counts."""
    rows = [
        cells.rows_of(text)
        for cells in grid.columns
        for text in (("Subtotal", "subtotal") if cells.numbers is None else cells.texts)
        if _TOTAL.fullmatch(text)
    ]
    return np.concatenate([np.empty(0, np.intp), *rows])


def _footer_content(grid: CellGrid, row: int, texts: list[tuple[Cells, str]]) -> str:
    """What a row holds if it is no data, else nothing. `texts` are its cells that are not plain numbers."""
    columns = [c.numbers for c in grid.columns if c.numbers is not None and not np.isnan(c.numbers[row])]
    words = [(cells, text) for cells, text in texts if not is_value(text)]
    if not words:
        unlabelled = any(cells.numbers is None for cells in grid.columns)
        is_telling = sum(values[row] != 0 for values in columns) > 1 and row > (3 if unlabelled else 9)
        return "holds totals" if is_telling and all(_is_sum(values, row) for values in columns) else ""
    cells, word = words[0]
    if len(words) > 1 or len(cells.rows_of(word)) > 1:
        return ""
    # Among labels, such a word may be a class, so the numbers must agree with it.
    among_numbers = cells.numbers is not None
    are_means = bool(columns) and row > min(len(cells.texts), 9) and all(_is_mean(values, row) for values in columns)
    if _TOTAL.fullmatch(word):
        # Cells such as <0.5 and subtotals keep a total from being the exact sum.
        are_large = row > 2 and all(v[row] > np.fmax.reduce(v[:row]) for v in columns)
        are_sums = any(_is_sum(values, row) for values in columns)
        return "holds totals" if among_numbers or are_means or are_large or are_sums else ""
    if _STATISTIC.fullmatch(word):
        return "holds a summary" if among_numbers or are_means else ""
    is_sentence = len(grid.columns) > 2 and " " in word and cells is grid.columns[0]
    if not columns and len(texts) == 1 and (is_sentence or len(grid.short_rows.get(grid.lines[row], ())) == 1):
        return f"holds a remark, {shown(word)}"
    return ""


@np.errstate(all="ignore")
def _is_sum(values: NDArray[np.float64], row: int) -> bool:
    return bool(np.isclose(np.nansum(values[:row]), values[row], rtol=1e-6, atol=0))


@np.errstate(all="ignore")
def _is_mean(values: NDArray[np.float64], row: int) -> bool:
    """Whether a value is the mean of those above it, but for rounding."""
    above = values[:row][np.isfinite(values[:row])]
    return len(above) > 0 and bool(abs(above.mean() - values[row]) <= 0.1 * above.std())
