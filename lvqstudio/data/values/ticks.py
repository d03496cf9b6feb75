"""Answers to a question that allows several ticks, such as 1,3. They look like numbers with a decimal comma."""

import re
from collections.abc import Collection

_TICKS = re.compile(r"[1-9]\d?(?:, ?[1-9]\d?)*", re.ASCII)
_MOST_OPTIONS_OF_PAIRS = 15


def are_ticks(cells: Collection[str], decimal: str | None) -> bool:
    """Whether the distinct cells of a column are lists of the options that were ticked.

    `decimal` is the mark that the rest of the file shows, if any.
    """
    if not all(map(_TICKS.fullmatch, cells)):
        return False
    lists = [ticks for cell in cells if len(ticks := [int(tick) for tick in cell.split(",")]) > 1]
    if any(len(ticks) > 2 for ticks in lists) or any(", " in cell for cell in cells):
        return True
    if decimal == "," or {ticks[1] for ticks in lists} <= {5}:  # halves
        return False
    if not all(a != b and max(a, b) <= _MOST_OPTIONS_OF_PAIRS for a, b in lists):
        return False
    # Decimals would now and then be smaller than the digit before them, and seldom be whole.
    singles = len(cells) - len(lists)
    if all(a < b for a, b in lists):
        return decimal == "." or (singles > 0 and len(lists) > 1)
    return decimal == "." and singles >= max(2, len(cells) / 5)
