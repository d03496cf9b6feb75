"""An axis that suits a column of numbers.

    scale = Scale.of(column.values)
    plot.set_axis("bottom", scale.axis(column.title))
    x = scale.places(values)                             # where to draw any values
    grid = scale.values(np.linspace(*scale.ends, 50))    # evenly spaced along the axis, in the column's units

The ticks are always in the column's own units. The scale is logarithmic if that gives the middle half of the values
clearly more room; where there are zeros or negative values, it is straight near zero (the inverse hyperbolic sine).
A few wild values do not stretch it: they are drawn just past its end, at a tick of their own.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ticks = tuple[tuple[float, str], ...]
Numbers = NDArray[np.float64]

FEWEST_VALUES = 8  # with fewer, nothing can be said of skew or of wild values
_MOST_WILD = 0.05  # of the values, at each end
_CLEAR_GAIN = 1.5  # in the room that the middle half gets
_ENOUGH_ROOM = 0.2
_EDGE = 0.08  # how far past the end wild values are drawn, as a share of the axis
_MOST_TICKS = 7
HUGE = 1e300  # so that no difference overflows


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Ticks  # empty where any ticks will do
    named: bool = False  # the ticks are labels, not points on a scale
    uneven: bool = False  # the ticks are not evenly spaced
    name: str = ""  # the title without a word on its scale
    from_places: Callable[[Numbers], NDArray[Any]] | None = field(default=None, compare=False)

    def values(self, places: NDArray[Any]) -> NDArray[Any]:
        """What these places stand for: names, dates or numbers in the column's units."""
        if self.named:
            return np.take([text for _, text in self.ticks], places.round().astype(int), mode="clip")
        return self.from_places(places) if self.from_places else places


@dataclass(frozen=True)
class Scale:
    """From a column's values to places along an axis, and back. On a straight scale they are the same."""

    low: float  # the least and the greatest value that is not wild
    high: float
    straight_within: float = np.inf  # of zero; so 0 is a plain logarithm
    wild: tuple[float, ...] = ()  # ascending, and distinct

    @classmethod
    def of(cls, values: ArrayLike) -> "Scale":
        """Missing values are passed over."""
        ordered = _ordered(values)
        if not len(ordered):
            return cls(0.0, 0.0)
        start, stop = tame_part(ordered)
        tame, wild = ordered[start:stop], np.unique(np.append(ordered[:start], ordered[stop:]))
        within = _straight_within(tame, _CLEAR_GAIN) if _room(tame) < _ENOUGH_ROOM else np.inf
        if np.isfinite(within) and tame[0] > within / 30:
            within = 0.0
        return cls(float(tame[0]), float(tame[-1]), within, tuple(wild.tolist()))

    @property
    def is_straight(self) -> bool:
        return self.straight_within == np.inf

    @property
    def ends(self) -> tuple[float, float]:
        """The places of `low` and `high`."""
        first, last = _bent(np.array([self.low, self.high]), self.straight_within).tolist()
        return first, last

    @property
    def edges(self) -> tuple[float, float]:
        """The places for whatever lies off the axis."""
        first, last = self.ends
        margin = _EDGE * (last - first)
        return first - margin, last + margin

    def places(self, values: ArrayLike) -> Numbers:
        """Any values, also new ones. Those that lie off the axis come to its `edges`, and NaN stays NaN."""
        return np.asarray(_bent(np.asarray(values, float), self.straight_within).clip(*self.edges))

    def values(self, places: ArrayLike) -> Numbers:
        at, within = np.asarray(places, float), self.straight_within
        return np.asarray(at if self.is_straight else within * np.sinh(at) if within else np.exp(at))

    def sides(self, values: ArrayLike) -> NDArray[np.int8]:
        """−1 or 1 for a value that is drawn at the first or last edge instead of in its true place; else 0."""
        places, (first, last) = _bent(np.asarray(values, float), self.straight_within), self.edges
        return np.asarray((places > last).astype(np.int8) - (places < first))

    def including(self, values: ArrayLike) -> "Scale":
        """For drawing further values too, such as a new case. It grows to take them in, unless they would be wild."""
        more, (first, last) = _ordered(values), self.ends
        places = _bent(more, self.straight_within)
        is_near = (places >= 2 * first - last) & (places <= 2 * last - first)
        low, high = float(more[is_near].min(initial=self.low)), float(more[is_near].max(initial=self.high))
        wild = np.union1d(self.wild, more[~is_near])
        return replace(self, low=low, high=high, wild=tuple(wild[(wild < low) | (wild > high)].tolist()))

    def axis(self, title: str) -> Axis:
        if self.is_straight and not self.wild:
            return Axis(title, ())
        ticks = self.ticks()
        return Axis(self.title(title), ticks, uneven=bool(ticks), name=title, from_places=self.values)

    def title(self, name: str) -> str:
        return name if self.is_straight else f"{name}, log scale"

    def ticks(self) -> Ticks:
        """Round values, and at an edge the wild value or the nearest of several."""
        (first, last), values = self.edges, self._round_values()
        ticks = [(at, _tick_text(value)) for at, value in zip(self.places(values).tolist(), values, strict=True)]
        below, above = [v for v in self.wild if v < self.low], [v for v in self.wild if v > self.high]
        room = 2 * _EDGE * (last - first)
        if below:
            ticks = [(first, "≤ " * (len(below) > 1) + _tick_text(below[-1]))] + [
                tick for tick in ticks if tick[0] > first + room
            ]
        if above:
            ticks = [tick for tick in ticks if tick[0] < last - room]
            ticks.append((last, "≥ " * (len(above) > 1) + _tick_text(above[0])))
        return tuple(ticks)

    def _round_values(self) -> list[float]:
        if self.low == self.high:
            return [self.low]
        if self.is_straight:
            least = (self.high - self.low) / (_MOST_TICKS - 1)
            steps = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10(least))
            step = steps[steps >= least][0]
            return list((np.arange(np.ceil(self.low / step), np.floor(self.high / step) + 1) * step + 0.0).tolist())
        least, most = 0.7 * self.straight_within or self.low, max(-self.low, self.high)
        powers = 10.0 ** np.arange(np.floor(np.log10(least)), np.floor(np.log10(most)) + 1)
        choices = [np.outer(powers, digits).ravel() for digits in ([1, 2, 5], [1, 3])]
        for sizes in (*choices, *(powers[::-step] for step in range(1, len(powers) + 1))):
            kept = sizes[sizes >= least]
            values = np.sort(np.concatenate([-kept, [0], kept]))
            values = values[(values >= self.low) & (values <= self.high)]
            if len(values) <= _MOST_TICKS:
                break
        return list(values.tolist())


def tame_part(ordered: Numbers) -> tuple[int, int]:
    """Where the values that are not wild start and stop, among finite values that ascend.

    Wild values are few, and lie apart from the others by more than the range of those. In a skewed column that
    must hold on the logarithmic scale, where a long tail is ordinary.
    """
    count = len(ordered)
    others = np.count_nonzero(ordered != ordered[count // 2])  # a column may be nearly all zeros
    if others < FEWEST_VALUES:
        return 0, count
    few = max(int(_MOST_WILD * others), 2 if others >= 2 * FEWEST_VALUES else 1)
    within = _straight_within(ordered[few:-few], 1)
    lowest, highest = _bent(ordered[: few + 1], within), _bent(ordered[-few - 1 :], within)

    def beyond_a_gap(tail: Numbers, other_end: float) -> int:
        gaps = np.flatnonzero((np.diff(tail) > tail[:-1] - other_end) & (tail[:-1] > other_end))
        return few - int(gaps[0]) if len(gaps) else 0

    return beyond_a_gap(-lowest[::-1], -highest[0]), count - beyond_a_gap(highest, lowest[-1])


def _ordered(values: ArrayLike) -> Numbers:
    numbers = np.asarray(values, float).ravel()
    return np.asarray(np.sort(numbers[~np.isnan(numbers)]).clip(-HUGE, HUGE))


def _bent(values: Numbers, straight_within: float) -> Numbers:
    if straight_within == np.inf:
        return values
    with np.errstate(divide="ignore", over="ignore"):
        return np.asarray(np.arcsinh(values / straight_within) if straight_within else np.log(values.clip(0)))


def _straight_within(ordered: Numbers, gain: float) -> float:
    """Infinite, unless a logarithm gives the middle half `gain` times the room."""
    sizes = np.abs(ordered[ordered != 0])
    if len(sizes) < FEWEST_VALUES:
        return np.inf
    has_both_signs = ordered[0] < 0 < ordered[-1]
    at = len(sizes) // (4 if has_both_signs else 20)
    within = max(float(np.partition(sizes, at)[at]), float(sizes.max()) / HUGE)
    # Around zero a logarithm widens the middle of any distribution, so there it must do more.
    return within if _room(ordered, within) > gain * (2 if has_both_signs else 1) * _room(ordered) else np.inf


def _room(ordered: Numbers, straight_within: float = np.inf) -> float:
    """The share of the axis that the middle half of the values takes, not counting zeros."""
    others = ordered[ordered != 0]
    if not len(others):
        return 1.0
    quartiles = others[[len(others) // 4, -1 - len(others) // 4]]
    first, lower, upper, last = _bent(np.array([ordered[0], *quartiles, ordered[-1]]), straight_within)
    return float((upper - lower) / (last - first)) if last > first else 1.0


def _tick_text(value: float) -> str:
    if abs(value) >= 1e7:
        return f"{value:.10g}" if abs(value) < 1e10 and value % 1e5 else f"{value:.6g}"
    return f"{value:,.10g}" if abs(value) >= 1e4 else f"{value:.10g}"
