"""The default scale of a number: a rising spline through its quantiles, which wild values and skew do not upset."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column
from lvqstudio.engine.arrays import Floats, Indices, chunks
from lvqstudio.engine.quantiles import ordered_quantiles
from lvqstudio.engine.spline import Spline
from lvqstudio.model.encoding.features import RowIndex, numbers
from lvqstudio.model.encoding.scaling import LIMIT, Scaling

SPLINE_DECIMALS = 7  # of a height

# The knots are the least value, the quantiles of these normal scores, and the greatest value.
_SCORES = np.linspace(-2.5, 2.5, 11)
_LEVELS = np.array([NormalDist().cdf(score) for score in _SCORES])
_LOW, _MIDDLE, _HIGH = 3, 6, 9  # the knots at −1.5, 0 and 1.5, between which the bulk lies
_SPAN = 1.5
# A table of the normal distribution, since SciPy is slow to import.
_TABLE_SCORES = np.linspace(-6, 6, 241)
_TABLE_LEVELS = np.array([NormalDist().cdf(score) for score in _TABLE_SCORES])

_CHANCE_SKEW = 2  # divided by √rows
_LEAST_RISE, _MOST_RISE = 0.5, 2  # of a piece, against what a normal distribution would give it
_FENCE = 4  # an outer piece ends at this many times the width that it would have there
_BEYOND = 0.5  # the scale goes on past the training range, by this share of the tail
_MOST_DEVIATIONS = 20  # between the ends, which matters to a column that is nearly constant
_ROUNDING = 1e-12
_WILD = 2  # in one unit, times the farthest that several values go


def fit_spline_scaling(columns: Sequence[Column], rows: RowIndex, one_unit: bool = False) -> tuple[Scaling, Spline]:
    """Encoded = spline((value − centre) · gain). With `one_unit`, the gain is the same and the splines are straight."""
    parts = chunks(len(columns), len(columns[0].values[rows]))
    found = [_order_statistics(np.stack([numbers(column, rows) for column in columns[part]])) for part in parts]
    median, values, below, through = (np.concatenate(each, axis=-1) for each in zip(*found, strict=True))
    low, high = values[0], values[-1]
    varies = high - low > 1e-300
    # Relative to the median and the bulk, so that neither huge nor tiny values lose their digits.
    spread = _spreads(values, varies, one_unit)
    knots = np.where(varies, (values - median) / spread, 0).clip(-LIMIT, LIMIT)
    for at in range(1, len(knots)):  # values that differ only by rounding, as 0.1 + 0.2 and 0.3 do, are one knot
        is_same = knots[at] - knots[at - 1] <= _ROUNDING * np.maximum(np.abs(knots[at]), 1)
        knots[at] = np.where(is_same, knots[at - 1], knots[at])
    spline = _straight(knots) if one_unit else _standardised(knots, below, through)
    # In a column of two values the median is one of them, and would count every missing value as that.
    is_yes_or_no = varies & (through[0] == below[-1])
    fill = np.where(is_yes_or_no, high - (high - low) * through[0] / np.maximum(through[-1], 1), median)
    return Scaling(median, varies / spread, fill, low, high), spline


def _order_statistics(lines: Floats) -> tuple[Floats, Floats, Indices, Indices]:
    """Each line's median, its values at the knots, and how many of its values lie below and up to each of those."""
    ordered = np.sort(lines.astype(np.float64, copy=False), axis=1)
    counts = lines.shape[1] - np.isnan(ordered).sum(axis=1)
    last, own = np.maximum(counts - 1, 0), np.arange(len(lines))
    # No inner knot is the most extreme value, which may be wild.
    inner = np.minimum(np.maximum((_LEVELS[:, None] * counts).astype(np.intp), 1), last - 1).clip(0)
    values = ordered[own, np.vstack([np.zeros_like(last), inner, last])]
    below, through = (_count_below(ordered, each) for each in (values, np.nextafter(values, np.inf)))
    return ordered_quantiles(ordered, counts, [0.5])[0], values, below, through


def _count_below(ordered: Floats, values: Floats) -> Indices:
    """`searchsorted` in all lines at once."""
    length, own = ordered.shape[1], np.arange(len(ordered))
    counts = np.zeros(values.shape, np.intp)
    for bit in reversed(range(length.bit_length())):
        more = np.minimum(counts + 2**bit, length)
        counts = np.where(ordered[own, more - 1] < values, more, counts)
    return counts


def _spreads(values: Floats, varies: NDArray[np.bool_], one_unit: bool) -> Floats:
    """About a standard deviation, from the bulk. If that is one value, the nearest other values stand in."""
    spreads = np.where(varies, values[-1] - values[0], 0)
    for outer in range(1, _LOW + 1):
        width = (values[-1 - outer] - values[outer]) / (2 * _SPAN)
        spreads = np.where(width > 1e-300, width, 0 if one_unit else spreads)
    if one_unit:
        widest = spreads.max() or np.where(varies, values[-1] - values[0], 0).max() or 1
        return np.full_like(spreads, widest * (np.sqrt(np.mean((spreads / widest) ** 2)) or 1))
    return np.where(varies, spreads, 1)


def _straight(knots: Floats) -> Spline:
    """Values stay as they are up to a limit that all columns share. The wild ones beyond it add little more."""
    limit = _WILD * (np.abs(knots[1:-1]).max() or np.abs(knots).max() or 1)
    heights = np.array([-1.1, -1, 1, 1.1])[:, None] * np.full(knots.shape[1], limit)
    return Spline(
        np.vstack([np.minimum(knots[0], heights[0]), heights[1:3], np.maximum(knots[-1], heights[3])]), heights
    )


def _standardised(knots: Floats, below: Indices, through: Indices) -> Spline:
    """With a mean of about 0 and a variance of about 1."""
    counts = np.maximum(through[-1], 1)
    levels = (below + through) / (2 * counts)
    stretches, steps = _stretches(knots, levels, counts)
    rises = stretches.clip(_LEAST_RISE, _MOST_RISE) * steps
    heights = np.vstack([np.zeros(len(counts)), np.cumsum(rises, axis=0)])

    is_first = np.diff(knots, axis=0, prepend=-np.inf) > 0
    shares = np.vstack([(through - below) * is_first, (below[1:] - through[:-1]).clip(0)]) / counts
    places = np.vstack([heights, heights[:-1] + rises / 2])  # at the knots, and between them
    mean = (shares * places).sum(axis=0)
    variance = (shares * (places - mean) ** 2).sum(axis=0) + (shares[len(knots) :] * rises**2).sum(axis=0) / 12
    deviation = np.maximum(np.sqrt(variance), heights[-1] / _MOST_DEVIATIONS)
    heights = _extended((heights - mean) / np.where(deviation > 0, deviation, 1))
    return Spline(_fenced(knots, stretches), heights.round(SPLINE_DECIMALS))


def _stretches(knots: Floats, levels: Floats, counts: Indices) -> tuple[Floats, Floats]:
    """Each piece's width against that in a normal distribution, once any clear skew is taken out; and the latter."""
    scores = np.interp(levels, _TABLE_LEVELS, _TABLE_SCORES)
    widths, steps = np.diff(knots, axis=0), np.diff(scores, axis=0)
    is_piece = (widths > 0) & (steps > 0)
    unskewed = widths * np.exp(-_skew(knots, counts, is_piece) * (scores[1:] + scores[:-1]).clip(-6, 6) / 2)
    ratios = np.divide(unskewed, steps, out=np.ones_like(widths), where=is_piece)
    return ratios / _weighted_medians(ratios, np.diff(levels, axis=0)), steps * is_piece


def _fenced(knots: Floats, stretches: Floats) -> Floats:
    """The extended knots. A wild value is left to the extension, or it would flatten the honest ones before it."""
    fenced = knots.copy()
    for end, inner in ((0, 1), (-1, -2)):
        pulled_in = knots[inner] + (knots[end] - knots[inner]) * _FENCE / np.maximum(stretches[end], _FENCE)
        fenced[end] = np.where(stretches[end] > _FENCE, pulled_in, knots[end])
    fenced = _extended(fenced)
    fenced[0], fenced[-1] = np.minimum(fenced[0], knots[0]), np.maximum(fenced[-1], knots[-1])
    return fenced


def _skew(knots: Floats, counts: Indices, is_piece: NDArray[np.bool_]) -> Floats:
    """The σ of the shifted log-normal distribution that fits the bulk, less what chance would give."""
    lower, upper = knots[_MIDDLE] - knots[_LOW], knots[_HIGH] - knots[_MIDDLE]
    is_measurable = (lower > 0) & (upper > 0) & (is_piece.sum(axis=0) > 4)
    sigma = np.log(np.divide(upper, lower, out=np.ones_like(upper), where=is_measurable)) / _SPAN
    by_chance = _CHANCE_SKEW**2 / counts
    return np.asarray((sigma * (1 - by_chance / np.maximum(sigma**2, by_chance))).clip(-20, 20))


def _weighted_medians(values: Floats, weights: Floats) -> Floats:
    own, order = np.arange(values.shape[1]), values.argsort(axis=0)
    totals = weights[order, own].cumsum(axis=0)
    return np.asarray(values[order[(totals < totals[-1] / 2).sum(axis=0), own], own])


def _extended(lines: Floats) -> Floats:
    before, after = lines[0] - _BEYOND * (lines[_LOW] - lines[0]), lines[-1] + _BEYOND * (lines[-1] - lines[_HIGH])
    return np.vstack([before, lines, after])
