"""Column names that are spread over several rows, as under cells that were merged."""

from collections import Counter
from itertools import zip_longest

from lvqstudio.data.io.parsing.cells import Row
from lvqstudio.data.io.parsing.headings import FirstRows, all_bracketed, is_value, is_word
from lvqstudio.data.roles.names import is_class_name

_MOST_ROWS = 3


def stacked_rows(sample: FirstRows, header: int) -> range:
    """The positions of the rows that name the columns together with the one at `header`."""
    first = last = header
    while last - first + 1 < _MOST_ROWS and last + 2 < len(sample.rows) and _is_completed_below(sample, first, last):
        last += 1
    while last - first + 1 < _MOST_ROWS and first > 0 and _is_completed_above(sample, first, last):
        first -= 1
    return range(first, last + 1)


def joined_names(sample: FirstRows, positions: range) -> list[str]:
    names = sample.rows[positions[-1]].cells
    for position in reversed(positions[:-1]):
        names = _join(sample.rows[position].cells, names, sample.measured)
    return names


def _join(upper: list[str], lower: list[str], measured: set[int]) -> list[str]:
    """A group's name stands above its first column only, and holds until the next one."""
    counts, names, group = Counter(lower), [], ""
    for at, (above, name) in enumerate(zip_longest(upper, lower, fillvalue="")):
        belongs = name and not is_class_name(name) and (at in measured or counts[name] > 1)
        group = above or (group if belongs else "")
        if not name or name == group:
            names.append(group)
            group = ""
        else:
            names.append(f"{group} {name}".strip())
    return names


def _faults(names: list[str], sample: FirstRows) -> int:
    """The columns with values that have no name of their own."""
    below = sample.rows[-min(20, len(sample.rows) // 2) :]
    used = {at for row in below for at, cell in enumerate(row.cells) if cell and (at or names[0])}
    return len(used) - len({names[at] for at in used if at < len(names)} - {""})


def _is_completed_below(sample: FirstRows, first: int, last: int) -> bool:
    row = sample.rows[last + 1]
    names = joined_names(sample, range(first, last + 1))
    if row.line != sample.rows[last].line + 1 or len(set(names) - {""}) == len(row.cells) or all_bracketed(row):
        return False
    if not _could_be_names(sample, row, names):
        return False
    return _faults(joined_names(sample, range(first, last + 2)), sample) < _faults(names, sample)


def _is_completed_above(sample: FirstRows, first: int, last: int) -> bool:
    row = sample.rows[first - 1]
    if row.line != sample.rows[first].line - 1 or not any(row.cells[1:]):
        return False  # a title
    names = joined_names(sample, range(first, last + 1))
    faults = _faults(joined_names(sample, range(first - 1, last + 1)), sample)
    return faults < _faults(names, sample) or (not faults and _shares_a_name(row, names))


def _shares_a_name(row: Row, names: list[str]) -> bool:
    """A name that was merged over both rows stands in each."""
    return any(cell and cell == name for cell, name in zip(row.cells, names, strict=False))


def _could_be_names(sample: FirstRows, row: Row, above: list[str]) -> bool:
    """Whether it has words where the data has numbers, and no cell that the data has too."""
    cells = [(at, cell) for at, cell in enumerate(row.cells) if cell and above[at : at + 1] != [cell]]
    if any(sample.texts[at][cell] > 1 and not is_value(cell) for at, cell in cells):
        return False
    over_numbers = [cell for at, cell in cells if at in sample.measured]
    if len(over_numbers) < 2:
        return False
    # Replicates or days are numbered alike under each group, in a row that has no label of a case.
    numbered = all(map(str.isdecimal, over_numbers)) and 2 * len(set(over_numbers)) <= len(over_numbers)
    is_bare = len(cells) == len(over_numbers) and len(sample.measured) < sample.width
    return all(map(is_word, over_numbers)) or (numbered and is_bare and "" in above[1:])
