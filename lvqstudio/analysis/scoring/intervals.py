"""95 % intervals. Rows that are weighted, or that come from one subject, count as fewer independent ones."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lvqstudio.analysis.scoring.sampling import Sampling
from lvqstudio.engine.arrays import Floats, Indices

_Z_95 = 1.959964
_BISECTIONS = 30
_UNSEEN_UNITS = 0.25


def wilson(share: ArrayLike, count: ArrayLike) -> Floats:
    """A line of lower ends and a line of upper ends."""
    share = np.asarray(share)
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = _Z_95**2 / np.asarray(count, float)
        half = np.sqrt(spread * share * np.maximum(1 - share, 0) + spread**2 / 4)
        return np.asarray(np.clip(np.stack([-half, half]) + share + spread / 2, 0, 1 + spread) / (1 + spread))


def of_bounded(mean: float, influence: Floats, sampling: Sampling, count: float) -> Floats:
    """For a statistic between 0 and 1, from `count` independent units: Wilson's, for the count that has its variance.

    A few units that all did well cannot show how badly the next may do. So the variance is drawn towards that of a
    proportion, which is the most it can be, as if there were a part of one more unit at the far end.
    """
    alike = sampling.design_effect(influence) * sampling.unit_count / sampling.row_count  # 1 without groups
    squares = sampling.variance(influence) * count**2 + _UNSEEN_UNITS * alike
    dispersion = squares / (mean * (1 - mean) * count + _UNSEEN_UNITS)
    return wilson(mean, count / dispersion * (_Z_95 / sampling.critical) ** 2)


def of_mean(shares: Floats, ends: Floats) -> Floats:
    """The interval for the mean of independent shares, from each one's own (Zou and Donner's method)."""
    known = ~np.isnan(shares)
    if not known.any():
        return np.full(2, np.nan)
    return np.asarray(shares[known].mean() + [-1, 1] * np.linalg.norm((ends - shares)[:, known], axis=1) / known.sum())


def of_roc_area(area: Floats, own: Floats, others: Floats) -> Floats:
    """Newcombe's method 5: the AUCs from which the one found lies within 1.96 of their own standard errors.

    The variance is Hanley and McNeil's, with the mean size of the two sides in place of each side's own.
    """
    size = np.maximum((own + others) / 2 - 1, 0)

    def is_inside(true: Floats) -> NDArray[np.bool_]:
        spread = true * (1 - true) * (1 + size * ((1 - true) / (2 - true) + true / (1 + true)))
        return np.asarray((true - area) ** 2 * own * others <= _Z_95**2 * spread)

    return _ends(is_inside, area, 0, 1)


def of_roc_curve(false_positive_rate: Floats, sensitivity: Floats, own: float, others: float) -> Floats:
    """A pointwise band: an interval for the sensitivity at each point's false positive rate.

    The variance is Hsieh and Turnbull's: that of the sensitivity at a threshold, and that of finding the threshold,
    which grows with the slope of the curve. The interval is Wilson's, for the count that has this variance.
    """
    rate = false_positive_rate
    reach = np.maximum(_Z_95 * np.sqrt((rate * (1 - rate)).clip(0) / others), 1 / others)
    left, right = np.interp(rate - reach, rate, sensitivity, left=0), np.interp(rate + reach, rate, sensitivity)
    middle, shift = (left + right) / 2, (right - left) / 2 / _Z_95
    low, high = wilson(sensitivity, 1 / (1 / own + shift**2 / np.maximum(middle * (1 - middle), 1e-12)))
    return np.stack([np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)])


def of_difference(wins: float, losses: float, count: float, comparisons: int = 1, inflation: float = 1) -> Floats:
    """Tango's score interval, with a continuity correction, for the difference between two shares of the same rows.

    Only the first is right on `wins` rows, and only the second on `losses`. The interval leaves out 0 just when
    McNemar's test finds a difference. Bonferroni's rule widens it to hold for several comparisons at once.
    """
    z = NormalDist().inv_cdf(1 - 0.025 / comparisons) * inflation**0.5

    def is_inside(true: Floats) -> NDArray[np.bool_]:
        linear = (2 * count - wins + losses) * true - wins - losses
        root = np.sqrt((linear**2 + 8 * count * losses * true * (1 - true)).clip(0))
        variance = (root - linear) / 2 + count * true * (1 - true)
        return np.asarray(np.abs(wins - losses - count * true) - 1 <= z * np.sqrt(variance.clip(0)))

    return _ends(is_inside, np.array((wins - losses) / count), -1, 1)


def _ends(is_inside: Callable[[Floats], NDArray[np.bool_]], estimate: Floats, least: float, most: float) -> Floats:
    """Both ends of a score interval, by bisection outwards from the estimate."""
    inner = np.stack([estimate, estimate])
    outer = np.stack([np.full_like(estimate, least), np.full_like(estimate, most)])
    for _ in range(_BISECTIONS):
        middle = (inner + outer) / 2
        inside = is_inside(middle)
        inner, outer = np.where(inside, middle, inner), np.where(inside, outer, middle)
    return inner


def design_effect(right: NDArray[np.bool_], weights: Floats, groups: Indices) -> float:
    """How many rows are worth one independent row, given that those of a group tend to be right or wrong together."""
    members, squares = np.unique(groups, return_inverse=True)[1], float(weights @ weights)
    totals, share = np.bincount(members, weights), float(weights @ right / weights.sum())
    most = float(totals @ totals) / squares
    if len(totals) < 2 or right.all() or not right.any():
        return most
    residuals = np.bincount(members, weights * (right - share))
    effect = float(residuals @ residuals) * len(totals) / (len(totals) - 1) / (share * (1 - share) * squares)
    # A stray mistake or two cannot show that a group's rows are independent, so a few more are taken to be alike.
    seen = len(np.unique(members[right if share < 0.5 else ~right]))
    effect = (seen * effect + most) / (seen + 1)
    if 2 * seen <= len(totals):  # nor may they raise the lower end above where it would be without any mistake
        count = weights.sum() ** 2 / squares
        flawless = float(wilson(1, count / most)[0])
        lead = max(share - flawless, 1 - share - flawless, 0)
        effect = max(effect, count * lead**2 / (_Z_95**2 * flawless * (1 - flawless)))
    return min(max(effect, 1), most)
