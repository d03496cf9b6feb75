"""Limits for ordinary rows, which a few spoiled training rows do not stretch."""

import numpy as np
from numpy.typing import NDArray

from lvqstudio.engine.arrays import Floats, chunks

_FEWEST_ROWS = 8  # with fewer, no row can be called spoiled
_MOST_SPOILED = 0.05
_TOP_SHARE = 0.01
_LEAST_ALLOWANCE, _ALLOWANCE = 1.1, 1.5  # new rows lie a little farther out
_FEW_ROWS = 20
_LEAST_REACH = 0.5  # beyond a column's range, as a share of it


def are_outlying(squares: Floats) -> NDArray[np.bool_]:
    """The squared distances that are far beyond the tail which the others suggest."""
    middle, upper = np.quantile(squares, [0.5, 0.9], method="lower")
    if len(squares) < _FEWEST_ROWS or middle <= 0:
        return np.zeros(len(squares), bool)
    return np.asarray(squares / upper > 2 * (upper / middle) ** 2)


def usual_limit(squares: Floats) -> float:
    """For new rows' squared distances. It allows more where they vary more, and after few rows."""
    ordinary = squares[~are_outlying(squares)]
    top, middle = _nearly_largest(ordinary), float(np.median(ordinary))
    allowance = np.clip(np.sqrt(top / middle) if middle else np.inf, _LEAST_ALLOWANCE, _ALLOWANCE)
    return float(f"{top * allowance ** (1 + _FEW_ROWS / len(ordinary)):.4g}")


def value_limits(values: Floats, whole_range: Floats) -> tuple[Floats, Floats]:
    """Each column's range without its wild values, and the limits for new ones. `values` may be a sample.

    The limits lie beyond the range by half of it. Where there are many skewed columns, nearly every row sets a record
    in one of them, so they lie as far out as the training rows go beyond the range of the other rows.
    """
    ranges, excess = np.empty((2, values.shape[1])), np.zeros(len(values))
    with np.errstate(over="ignore", invalid="ignore"):
        for part in chunks(values.shape[1], len(values)):
            own = values[:, part].T
            ordered, counts = np.sort(own, axis=1), np.count_nonzero(~np.isnan(own), axis=1)
            ranges[:, part] = _tame_ranges(ordered, counts)
            excess = np.maximum(excess, _beyond_the_others(own, ordered, counts))
        low, high = np.where(ranges[1] > ranges[0], ranges, whole_range)
        room = max(_LEAST_REACH, _ALLOWANCE * _nearly_largest(excess)) * (high - low)
        limits = np.stack([low - room, high + room])
    limits = np.where(np.isfinite(limits) & (high > low), limits, np.nan)  # a constant column plays no part
    return np.where([whole_range[0] < limits[0], whole_range[1] > limits[1]], [low, high], whole_range), limits


def _nearly_largest(values: Floats) -> float:
    left_out = int(_TOP_SHARE * len(values)) + (len(values) >= _FEWEST_ROWS)
    return float(np.sort(values)[-1 - left_out])


def _tame_ranges(ordered: Floats, counts: NDArray[np.intp]) -> Floats:
    """Each line's range, without the few values that lie apart from the others by more than the range of those."""
    few = (_MOST_SPOILED * counts).astype(np.intp) + (counts >= _FEWEST_ROWS)
    steps, lines = np.arange(few.max() + 1)[:, None], np.arange(len(ordered))
    outwards = (few - steps).clip(0)  # from the ends, by rank
    lowest, highest = ordered[lines, outwards], ordered[lines, counts - 1 - outwards]

    def last_before_a_gap(tail: Floats, other_end: Floats) -> Floats:
        spans = tail - other_end
        is_last = np.vstack([(np.diff(tail, axis=0) > spans[:-1]) & (spans[:-1] > 0), np.ones(len(lines), bool)])
        return np.asarray(tail[is_last.argmax(axis=0), lines])

    return np.stack([-last_before_a_gap(-lowest, -highest[0]), last_before_a_gap(highest, lowest[0])])


def _beyond_the_others(lines: Floats, ordered: Floats, counts: NDArray[np.intp]) -> Floats:
    """For each row, the farthest that it lies outside the other rows' range in any column, as a share of that."""
    ranks = np.stack([0 * counts, 0 * counts + 1, counts - 2, counts - 1], axis=1).clip(0, lines.shape[1] - 1)
    least, second, last_but_one, greatest = np.take_along_axis(ordered, ranks, axis=1).T[:, :, None]
    with np.errstate(divide="ignore"):
        excess = np.fmax((lines - last_but_one) / (last_but_one - least), (second - lines) / (greatest - second))
    return np.asarray(np.where(np.isfinite(excess), excess, 0).max(axis=0))
