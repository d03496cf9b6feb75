"""Answers to a question that allows several ticks, such as 1,3. They look like numbers with a decimal comma."""

import re
from collections.abc import Collection
from itertools import pairwise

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
    # Decimals would now and then be no larger than the digit before them, or else be halves throughout.
    rising = all(a < b <= _MOST_OPTIONS_OF_PAIRS for ticks in lists for a, b in pairwise(ticks))
    if not rising or decimal == "," or {ticks[1] for ticks in lists} <= {5}:
        return False
    return decimal == "." or (len(cells) > len(lists) > 2)
