"""Coarse summaries of a column, and what two of them say about their units."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import PROBED_ROWS
from lvqstudio.data.values.numbers import number_text

Floats = NDArray[np.float64]

SHARES = np.array([0.01, *np.arange(1, 10) / 10, 0.99])  # of the values below each quantile
FEWEST_VALUES = 5  # that say anything about a distribution
_MOST_CODES = 12
_FIRST_LOOK = 50
_NEAR_A_POWER = 0.07  # in decades
_EXACT_DIGITS = 13


class Factor(NamedTuple):
    """What would bring a column's values to the scale of training."""

    value: float
    is_power_of_ten: bool  # or else it is only an estimate


def quantiles(values: NDArray[Any]) -> Floats:
    """At `SHARES`; none if every value is missing."""
    known = values[~np.isnan(values)]
    if not len(known):
        return np.empty(0)
    if len(known) > PROBED_ROWS:
        known = np.random.default_rng(0).choice(known, PROBED_ROWS)
    return np.asarray(np.interp(SHARES * (len(known) - 1), np.arange(len(known)), np.sort(known)))


def coarse(points: Floats) -> tuple[float, ...]:
    """In three digits, counted from the first in which they differ."""
    spread, size = points[-1] / 2 - points[0] / 2, np.abs(points).max() / 2
    digits = 3 + (int(np.log10(size / spread)) if spread > 0 and size > spread else 0)
    return tuple(float(f"{point:.{digits}g}") for point in points.tolist())


def label_shares(column: Column, only_codes: bool = False) -> dict[str, float]:
    """Each label's share of the known values. With `only_codes`, numbers count only if a few of them recur."""
    if column.kind is Kind.NOMINAL:
        labels, counts = list(column.levels), column.counts()
    elif column.kind is Kind.NUMERIC and len(np.unique(column.values[:_FIRST_LOOK])) <= _MOST_CODES + 1:
        values, counts = np.unique(column.values[~column.is_missing()], return_counts=True)
        if len(values) > _MOST_CODES or (only_codes and 3 * len(values) > counts.sum()):
            return {}
        labels = list(map(number_text, values.tolist()))
    else:
        return {}
    total = int(counts.sum())
    return {label: count / total for label, count in zip(labels, counts.tolist(), strict=True) if count}


def distance(ours: Sequence[float] | Floats, theirs: Floats) -> float:
    """The Kolmogorov–Smirnov distance of two sets of quantiles: near 0 if they are alike, and 1 if they lie apart."""
    grid = np.concatenate([ours, theirs])
    below = [np.interp(grid, points, SHARES, left=0, right=1) for points in (ours, theirs)]
    return float(np.abs(below[0] - below[1]).max())


def likely_factor(ours: Sequence[float], values: NDArray[Any]) -> Factor | None:
    """The factor that gives the values the distribution with `ours` as its quantiles, if any does."""
    count = np.count_nonzero(~np.isnan(values))
    if count < FEWEST_VALUES or not ours:
        return None
    theirs = quantiles(values)
    inner, their_inner = np.array(ours[1:-1]), theirs[1:-1]
    comparable = np.sign(inner) * np.sign(their_inner) > 0
    if comparable.sum() < 3:
        return None
    decades = float(np.median(np.log10(np.abs(inner[comparable])) - np.log10(np.abs(their_inner[comparable]))))
    if abs(decades) > _EXACT_DIGITS or distance(ours, theirs * 10**decades) > min(0.45, 0.2 + 0.8 / count**0.5):
        return None
    if abs(decades - round(decades)) < _NEAR_A_POWER:
        return Factor(10.0 ** round(decades), True)
    size = float(f"{10 ** abs(decades):.2g}")
    return Factor(size if decades > 0 else 1 / size, False)


def times(values: NDArray[Any], factor: float) -> Floats:
    """Without the error in the last digit, so that 0.268 × 100 is the 26.8 that was typed elsewhere."""
    with np.errstate(all="ignore"):
        product = values.astype(float) * factor
        scale = 10.0 ** (_EXACT_DIGITS - np.ceil(np.log10(np.abs(product))))
        return np.asarray(np.where((scale >= 1) & (scale <= 1e22), np.round(product * scale) / scale, product))
