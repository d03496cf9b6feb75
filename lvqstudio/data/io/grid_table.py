"""From rows of cells to a table: the steps that separated text and workbooks share."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.io.inference.column_kinds import ColumnDraft
from lvqstudio.data.io.inference.draft import FileContext, Finding, Guess
from lvqstudio.data.io.inference.guess_notes import write_notes
from lvqstudio.data.io.inference.typed_cells import as_typed
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.parsing.bulk import BulkParser
from lvqstudio.data.io.parsing.cases_in_columns import GEO_TITLE, TurnedLayout, case_positions
from lvqstudio.data.io.parsing.cells import CellBlock, CellGrid, gather, wrong_width
from lvqstudio.data.io.parsing.footer import data_rows
from lvqstudio.data.io.parsing.headings import column_of, mostly_values
from lvqstudio.data.io.parsing.layout import Layout
from lvqstudio.data.io.parsing.turned_cells import TurnedCells
from lvqstudio.data.options import Conventions
from lvqstudio.data.preparation.turn import TURNED_ON_READING, turned_names
from lvqstudio.data.roles.names import is_class_name
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.data.values.axis import unit_named_in
from lvqstudio.data.values.cell_text import MISSING_WORDS, is_missing, unguard
from lvqstudio.data.values.numbers import PLAIN_NUMBER, evident_decimal, is_code, parse_number
from lvqstudio.data.values.ticks import are_ticks
from lvqstudio.phrases import listed

BlockReader = Callable[[BulkParser], Iterable[CellBlock]]


def grid_table(job: ReadJob, layout: Layout, read_blocks: BlockReader, most_rows: int, separator: str) -> Table:
    """The job is told the line of each of the table's rows, and the position of each of its columns."""
    names = layout.names
    limits.check_shape(job.name, most_rows, len(names))
    samples = [set(column_of(layout.data, i)) for i in job.paced(range(len(names)))]
    ticked = _ticked(job, layout, samples, separator)
    evident, doubt = _decimal(job, layout, samples, separator, ticked)
    decimal = evident or "."
    decimal_in_doubt = evident or ("," if separator == ";" else ".")
    parser = _parser(job, layout, samples, separator, decimal)

    # A column can turn out late to hold labels. It is then read again, so that they stay as typed.
    while True:
        grid, left_out = data_rows(job, gather(job, read_blocks(parser), parser, most_rows), layout.header)
        if grid.short_rows:
            short = np.intersect1d(list(grid.short_rows), grid.lines)  # those that were not left out
            if len(short):
                raise job.fault(int(short[0]), wrong_width(len(grid.short_rows[short[0]]), parser))
        context = FileContext(job, grid.lines, decimal, decimal_in_doubt, set(parser.missing) - {""}, ticked)
        if layout.turned:
            drafts = _turned_drafts(layout.turned, grid, context, parser)
            break
        drafts = [ColumnDraft(names[i], each, context, _may_be_class(names, i)) for i, each in enumerate(grid.columns)]
        if layout.numbers_its_rows and names[0] not in job.kinds:
            drafts[0].kind, job.roles[names[0]] = Kind.TEXT, Role.ID
        late = {i for i, draft in enumerate(job.paced(drafts)) if draft.needs_text}
        if not late:
            break
        parser = replace(parser, as_text={*parser.as_text, *late})

    context.findings[Guess.AMBIGUOUS_NUMBER] += doubt
    if layout.turned:
        context.missing_words |= _missing_words_among_numbers(drafts, [set()] * len(drafts))
        columns = [_column(draft) for draft in job.paced(drafts)]
    else:
        context.missing_words |= _missing_words_among_numbers(drafts, samples)
        columns = _columns(job, layout, drafts)
        job.row_lines, job.column_names = grid.lines, names
    if not (columns and len(grid.lines)):
        raise job.no_rows(layout.data[0].line)
    for sentence in left_out:
        job.note(sentence, job.choice("Read as data", keep_footer=True))
    write_notes(context)
    return job.table(columns, named=any(layout.header), changes=(TURNED_ON_READING,) if layout.turned else ())


def _turned_drafts(layout: TurnedLayout, grid: CellGrid, context: FileContext, parser: BulkParser) -> list[ColumnDraft]:
    job, cases = context.job, case_positions(layout)
    if not cases:
        raise job.fault(layout.header.line, "there is only one column, so there are no cases in columns.")
    if details := [
        name for at, name in enumerate(layout.header.cells) if at and name and not cases[0] <= at <= cases[-1]
    ]:
        job.note(f"Taken to describe the measurements, and left out: {listed(details)}.")
    turned = TurnedCells([layout.header, *layout.labels], grid, cases, parser)
    names = turned_names(map(unguard, turned.names[1:]))
    limits.check_shape(f"Turned, {job.name}", len(cases), len(names))
    job.conventions = replace(job.conventions, axis_unit=unit_named_in(layout.header.cells[0]))
    if is_class_name(layout.header.cells[0]):  # the cases have no names, only their classes
        names = distinct_names([layout.header.cells[0], *names[1:]])
    elif len({layout.header.cells[at] for at in cases}) == len(cases):
        job.declare({names[0]: Kind.TEXT})
        job.roles[names[0]] = Role.ID
    if layout.labels and names[1] == GEO_TITLE:
        job.roles[GEO_TITLE] = Role.IGNORED
    drafts, lines = [], np.broadcast_to(np.array(turned.lines)[:, None], (len(names), len(cases)))
    for at, name in enumerate(job.paced(names)):
        own = replace(context, lines=lines[at], ticked=())
        as_text = job.kinds.get(name, Kind.NUMERIC) is not Kind.NUMERIC
        draft = ColumnDraft(name, turned.cells(at, as_text), own, is_class_name(name))
        if draft.needs_text:
            draft = ColumnDraft(name, turned.cells(at, True), own, is_class_name(name))
        drafts.append(draft)
    return drafts


def _columns(job: ReadJob, layout: Layout, drafts: list[ColumnDraft]) -> list[Column]:
    """The columns with their units, but for those with neither a name nor a value."""
    columns, renamed = [], []
    for draft, name, unit in zip(job.paced(drafts), layout.header, layout.units, strict=True):
        column = _column(draft)
        if name or not column.is_missing().all():
            columns.append(replace(column, unit=unit) if unit else column)
        if name and unguard(name) != column.name:
            renamed.append(column.name)
    if renamed:
        job.note(f"Some columns share a name, so the later ones are called {listed(renamed)}.")
    return columns


def _column(draft: ColumnDraft) -> Column:
    column = draft.column()
    return replace(column, typed=as_typed(draft, column)) if draft.options.earlier else column


def _parser(job: ReadJob, layout: Layout, samples: list[set[str]], separator: str, decimal: str) -> BulkParser:
    """A parser that keeps as text what the first rows show to be text, and knows their words for missing."""
    width = len(samples)
    as_text = {i for i in job.paced(range(width)) if _starts_as_text(job, layout, i, samples[i])}
    numeric = [cells for i, cells in enumerate(samples) if i not in as_text and not all(map(is_missing, cells))]
    words = {cell for cells in numeric for cell in cells & MISSING_WORDS}
    missing = {"", *(words if job.options.missing is None else job.options.missing)}
    if separator == decimal:  # more than pandas can do
        return BulkParser(width, range(width), missing, separator)
    whole = [i for i, cells in enumerate(samples) if i not in as_text and all(map(str.isdecimal, cells - missing))]
    return BulkParser(width, as_text, missing, separator, decimal, whole=whole)


def _may_be_class(names: list[str], position: int) -> bool:
    return position == len(names) - 1 or is_class_name(names[position])


def _starts_as_text(job: ReadJob, layout: Layout, position: int, sample: set[str]) -> bool:
    if layout.turned:
        return position == 0
    if kind := job.kinds.get(layout.names[position]):
        return kind is not Kind.NUMERIC
    filled = [cell for cell in sample if not is_missing(cell)]
    if any(map(is_code, filled)) or (position == 0 and layout.numbers_its_rows):
        return True
    if all(map(str.isdecimal, filled)):
        return _may_be_class(layout.names, position)  # a later word, even “none”, may be one more class
    return not any(PLAIN_NUMBER.fullmatch(cell) or parse_number(cell) for cell in filled)


def _ticked(job: ReadJob, layout: Layout, samples: list[set[str]], separator: str) -> set[str]:
    """The columns that list ticks, as in 1,3. Pairs alone are decimals wherever other columns have decimal commas."""
    with_commas = {
        name: {cell for cell in cells if not is_missing(cell)}
        for name, cells in zip(layout.names, job.paced(samples), strict=True)
        if "," in "".join(cells)
    }
    possible = {name: cells for name, cells in with_commas.items() if are_ticks(cells, ".")}
    if not possible:
        return set()
    others = (cells for name, cells in zip(layout.names, job.paced(samples), strict=True) if name not in possible)
    marked = [cell for cells in others for cell in cells if "," in cell or "." in cell]
    mark = job.options.decimal or evident_decimal(map(parse_number, marked))
    if not mark and separator == ";":
        mark = ","
    elif not mark and any(map(PLAIN_NUMBER.fullmatch, marked)):
        mark = "."
    return {name for name, cells in possible.items() if are_ticks(cells, mark)}


def _decimal(
    job: ReadJob, layout: Layout, samples: list[set[str]], separator: str, ticked: set[str]
) -> tuple[str | None, list[Finding]]:
    """The decimal mark that the first rows show, and the cell that leaves it in doubt if there is one."""
    if job.options.decimal:
        return job.options.decimal, []
    earlier = job.options.earlier or Conventions()
    # A comma or a semicolon between the cells hints at the mark, unless the training file had it too.
    usual = earlier.decimal if separator == earlier.separator or separator not in ",;" else None
    if separator != ";" and usual != "," and not any("," in cell for row in layout.data for cell in row.cells):
        return None, []
    # Labels such as “1,5” say nothing about the numbers.
    measured = [i for i, cells in enumerate(job.paced(samples)) if mostly_values(list(cells))]
    measured = [i for i in measured if job.kinds.get(layout.names[i], Kind.NUMERIC) is Kind.NUMERIC]
    measured = [i for i in measured if layout.names[i] not in ticked or layout.names[i] in job.kinds]
    marked = []
    for row in job.paced(layout.data):
        for i in measured:
            cell = row.cells[i] if i < len(row.cells) else ""
            if ("," in cell or "." in cell) and (number := parse_number(cell)):
                marked.append((Finding(layout.names[i], row.line, cell, 1, cell), number))
    if evident := evident_decimal(number for _, number in marked):
        return evident, []
    if usual:
        return usual, []
    if separator != ";" or not marked:
        return None, []
    # Semicolons go with decimal commas, so there 1.234 may be more than a thousand.
    if any("," in cell.text for cell, _ in marked):
        return ",", []
    return ".", [marked[0][0]]


def _missing_words_among_numbers(drafts: list[ColumnDraft], samples: list[set[str]]) -> set[str]:
    words: set[str] = set()
    for draft, sample in zip(drafts, samples, strict=True):
        if draft.kind is Kind.NUMERIC:
            words.update(filter(is_missing, draft.counts), sample & {""})
    return words
