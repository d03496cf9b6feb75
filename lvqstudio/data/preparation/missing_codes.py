"""Find the numbers that stand for a missing value, such as 999 among ages."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.values.numbers import number_text

_NINES = frozenset(float("9" * digits + tail) for digits in range(2, 10) for tail in ("", ".9", ".99", ".999"))
# The others stand for “refused”, “does not know” and so on: 7, 88, 777, 98, 9996.
_CODES = _NINES.union(
    (float(digit * digits) for digit in "789" for digits in range(1, 10)),
    (float("9" * digits + last) for last in "5678" for digits in range(1, 9)),
)
_BY_CHANCE = 0.03
_MOST_CODES = 4  # at one end of a column


@dataclass(frozen=True)
class _Suspects:
    codes: tuple[float, ...]
    is_sure: bool  # if not, they count only where another column has them too


def find_missing_codes(columns: Iterable[Column]) -> dict[str, tuple[str, ...]]:
    """The codes of each column that has any. They look like codes, repeat, and lie far outside its other values."""
    ends = {column.name: _at_both_ends(column.values) for column in columns if column.kind is Kind.NUMERIC}
    found = [(name, suspects) for name, both in ends.items() for suspects in both]
    sure = {code for _, suspects in found if suspects.is_sure for code in suspects.codes}
    shared = Counter(code for _, suspects in found for code in suspects.codes)
    codes: dict[str, tuple[str, ...]] = {}
    for name, suspects in found:
        # Among thousands of columns of counts, a few end in 9 or 99 by chance.
        is_common = all(shared[code] >= _BY_CHANCE * len(ends) for code in suspects.codes)
        is_backed = all(code in sure or shared[code] > 2 for code in suspects.codes)
        if (is_common and is_backed) or (suspects.is_sure and max(map(abs, suspects.codes)) >= 99):
            codes[name] = codes.get(name, ()) + tuple(map(number_text, suspects.codes))
    return codes


def _at_both_ends(values: NDArray[Any]) -> list[_Suspects]:
    ends = {1: float(np.fmax.reduce(values)), -1: -float(np.fmin.reduce(values))}
    found = (_at_one_end(values, sign) for sign, end in ends.items() if end in _CODES)
    return [suspects for suspects in found if suspects]


def _at_one_end(values: NDArray[Any], sign: int) -> _Suspects | None:
    """The values are mirrored for the lower end, so that the codes are always the highest."""
    distinct, counts = np.unique(sign * values[~np.isnan(values)], return_counts=True)
    start = next(
        (at for at, value in enumerate(distinct[:_MOST_CODES].tolist()) if -value not in _CODES or value > -99), 0
    )
    distinct, counts = distinct[start:], counts[start:]  # without those of the other end
    best = None
    for taken in range(1, min(_MOST_CODES, len(distinct) - 2) + 1):
        nearest = float(distinct[-taken])
        if nearest not in _CODES:
            break
        others, cells = distinct[:-taken], counts[-taken:].sum()
        repeats = cells > 1 and (nearest > 9 or cells < 0.15 * counts.sum())  # a frequent 9 may be a category
        gap = (nearest - others[-1]) / (others[-1] - others[0])
        least, sure = _gaps_needed(nearest, others, sign)
        if gap >= least:
            best = _Suspects(tuple((sign * distinct[-taken:]).tolist()), repeats and gap >= sure)
    return best


def _gaps_needed(code: float, others: NDArray[Any], sign: int) -> tuple[float, float]:
    """How far a code must lie beyond the other values, in their ranges, to be suspected and to be sure."""
    is_nines = code in _NINES
    if sign < 0 and others[-1] <= 0 and (is_nines or (code == 9 and len(others) > 20)):
        return 0, 0  # the only negative value among amounts
    if code < 10:  # one digit is a code only beside the steps of a short scale
        is_scale = (np.diff(others) == 1).all() and (code == 9 or sign < 0)
        return (1, 2) if is_scale else (np.inf, np.inf)
    if np.mean(np.floor(np.abs(others)) % 10 == 9) > 0.5:
        return np.inf, np.inf  # prices
    if others[-1] > 0.75 * code:
        return np.inf, np.inf  # the years 92, 95 and 99
    if not is_nines:
        return 1, 3
    return (0.5, 0.5) if len(others) >= 10 else (1, 1)
