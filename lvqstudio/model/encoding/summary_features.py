"""The summary features of a sequence. Each is one number, measured on one channel of that sequence alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lvqstudio.data.matching.sampling import Sampling
from lvqstudio.engine.arrays import Floats

OWN_UNIT, SQUARED_UNIT = "{}", "{}²"
_QUARTERS = ("1st", "2nd", "3rd", "4th")
_PARTS = 8
_FEWEST_IN_A_PART = 2
_SCALES_IN_SPAN = 8  # the longest scale fits so many times
_MEANS_PER_SCALE = 8
_BASIC = {"spread", "minimum", "maximum", "trend", "duration", "roughness 1", "dominant"}
_BASIC_KINDS = {"level", "energy"}  # with those of every part, or band
_GRAIN = 2.0**-36
_THIRD_OCTAVES = (1, 1.25, 1.6, 2, 2.5, 3.15, 4, 5, 6.3, 8)


class Measured(NamedTuple):
    key: str  # in model files
    name: str  # with a place for the channel's name
    unit: str
    values: Floats


@dataclass(frozen=True)
class SummaryPlan:
    """Which scales and frequency bands are measured. That follows from the usual length and the sampling."""

    span: int  # the usual number of time points, rounded down to a power of two
    sampling: Sampling

    @cached_property
    def features(self) -> dict[str, Measured]:
        """In the order of `measure`, and without values."""
        return {each.key: each for each in self._measured(np.empty((0, 1)))}

    @cached_property
    def basic(self) -> list[str]:
        """The keys of those that need no explaining."""
        return [key for key in self.features if key in _BASIC or key.split()[0] in _BASIC_KINDS]

    def measure(self, x: Floats) -> Floats:
        """A line of features for each line of time points. NaN where the line is missing, or too short for one."""
        with np.errstate(all="ignore"):
            # Without the last digits, or a scale that is fitted to the features would blow up their rounding errors.
            size = 2.0 ** np.frexp(np.ptp(x, axis=1))[1]
            units, lines = zip(*((each.unit, each.values) for each in self._measured(x)), strict=True)
            kinds = [{OWN_UNIT: 1, SQUARED_UNIT: 2}.get(unit, 0) for unit in units]
            grains = np.stack([np.full(len(x), _GRAIN), _GRAIN * size, (_GRAIN * size) ** 2])[kinds]
            values = ((np.array(lines) / grains).round() * grains).T
        return np.where(np.isnan(x[:, :1]) | np.isinf(values), np.nan, values)

    def _measured(self, x: Floats) -> Iterator[Measured]:
        centred = x - x[:, :1]  # or rounding would leave a flat line not quite flat
        centred -= centred.mean(axis=1, keepdims=True)
        yield from _of_whole(x, centred)
        yield Measured("duration", "duration", *self._durations(np.full(len(x), x.shape[1], float)))
        yield from _of_parts(x, self.span)
        sums = np.pad(centred.cumsum(axis=1), [(0, 0), (1, 0)])
        for power in range(max(self.span // _SCALES_IN_SPAN, 1).bit_length()):
            yield from self._at_scale(centred, sums, 2**power)
        yield from self._of_spectrum(centred)

    def _durations(self, points: Floats) -> tuple[str, Floats]:
        number, unit = self.sampling.in_unit(self.span)
        return unit or "time points", points * (number / self.span)

    def _at_scale(self, centred: Floats, sums: Floats, scale: int) -> Iterator[Measured]:
        """Of the first and second differences between the means of so many time points."""
        stride = max(scale // _MEANS_PER_SCALE, 1)
        lag, count = scale // stride, centred.shape[1]
        is_long_enough = count >= 3 * scale + stride
        means = (sums[:, scale::stride] - sums[:, :-scale:stride]) / scale
        if not is_long_enough:
            means = np.zeros((len(centred), 2 * lag + 2))
        changes = means[:, lag:] - means[:, :-lag]
        bends = changes[:, lag:] - changes[:, :-lag]
        noise = 1e-9 * np.abs(centred).max(axis=1, keepdims=True)  # of rounding, where a line is flat or straight
        rises, curves_up = changes > noise, bends > noise
        rate = self.sampling.rate
        per, points = ("per s", rate) if rate else ("per 100 points", 100)
        products = np.einsum("ij,ij->i", centred[:, scale:], centred[:, :-scale])
        over = f"over {self.sampling.duration(scale)}" if self.sampling.in_unit(scale)[1] else f"at scale {scale:,}"
        for key, name, unit, values in (
            ("roughness", "{} roughness", OWN_UNIT, np.abs(changes).mean(axis=1)),
            ("rise", "{} steepest rise", OWN_UNIT, changes.max(axis=1)),
            ("fall", "{} steepest fall", OWN_UNIT, -changes.min(axis=1)),
            ("rising", "{} time rising", "%", 100 * rises.mean(axis=1)),
            ("peaks", "{} peak rate", per, _turns(rises) * points / stride),
            ("curvature", "{} curvature", OWN_UNIT, np.abs(bends).mean(axis=1)),
            ("peak", "{} peak sharpness", OWN_UNIT, -bends.min(axis=1)),
            ("trough", "{} trough sharpness", OWN_UNIT, bends.max(axis=1)),
            ("upward", "{} time curving up", "%", 100 * curves_up.mean(axis=1)),
            ("inflections", "{} inflection rate", per, 2 * _turns(curves_up) * points / stride),
            ("autocorrelation", "{} autocorrelation", "", products / np.einsum("ij,ij->i", centred, centred)),
        ):
            yield Measured(f"{key} {scale}", f"{name} {over}", unit, values if is_long_enough else values * np.nan)

    def _of_spectrum(self, centred: Floats) -> Iterator[Measured]:
        """The variance in each third of an octave. A periodogram's line is shared among the bands that it spans."""
        count = centred.shape[1]
        power = 2 * np.abs(np.fft.rfft(centred)) ** 2 / count**2
        if count % 2 == 0:
            power[:, -1] /= 2
        strongest = np.where(power.max(axis=1) > 0, power.argmax(axis=1), np.nan) / count
        if rate := self.sampling.rate:
            yield Measured("dominant", "{} dominant frequency", "Hz", strongest * rate)
        else:
            yield Measured("dominant", "{} dominant period", *self._durations(1 / strongest))
        lines = np.arange(power.shape[1])
        for at, (low, high, name) in enumerate(self._bands):
            ends = np.array([low, high if high < 0.5 else 1]) * count
            own = slice(int(ends[0] + 0.5), int(ends[1] + 1.5))
            shares = np.diff((ends[:, None] - lines[own] + 0.5).clip(0, 1), axis=0)[0]
            yield Measured(f"energy {at + 1}", f"{{}} energy at {name}", SQUARED_UNIT, power[:, own] @ shares)

    @cached_property
    def _bands(self) -> list[tuple[float, float, str]]:
        """From the slowest: their limits in cycles per time point, and their names."""
        if rate := self.sampling.rate:
            edges = _third_octaves(rate / self.span / 2, rate / 2)
            return [(a / rate, b / rate, f"{a:,g} to {b:,g} Hz") for a, b in pairwise(edges)]
        two_steps, unit = self.sampling.in_unit(2)
        step, edges = two_steps / 2, _third_octaves(two_steps, two_steps * self.span)
        return [(step / b, step / a, f"period {a:,g} to {b:,g} {unit}".strip()) for a, b in pairwise(edges)][::-1]


def _of_whole(x: Floats, centred: Floats) -> Iterator[Measured]:
    squares = centred * centred
    variance, last = squares.mean(axis=1), max(x.shape[1] - 1, 1)
    low, lower, median, upper, high = np.sort(x)[:, np.linspace(0, x.shape[1] - 1, 5).round().astype(int)].T
    yield Measured("level", "{} level", OWN_UNIT, x.mean(axis=1))
    yield Measured("spread", "{} spread", OWN_UNIT, np.sqrt(variance))
    yield Measured("minimum", "{} minimum", OWN_UNIT, low)
    yield Measured("maximum", "{} maximum", OWN_UNIT, high)
    yield Measured("median", "{} median", OWN_UNIT, median)
    yield Measured("lower quartile", "{} lower quartile", OWN_UNIT, lower)
    yield Measured("upper quartile", "{} upper quartile", OWN_UNIT, upper)
    yield Measured("skewness", "{} skewness", "", (squares * centred).mean(axis=1) / variance**1.5)
    yield Measured("kurtosis", "{} kurtosis", "", (squares * squares).mean(axis=1) / variance**2)
    yield Measured("trend", "{} trend", OWN_UNIT, _trend(x))
    yield Measured("time of minimum", "{} time of minimum", "%", 100 * x.argmin(axis=1) / last)
    yield Measured("time of maximum", "{} time of maximum", "%", 100 * x.argmax(axis=1) / last)


def _of_parts(x: Floats, span: int) -> Iterator[Measured]:
    if span >= _FEWEST_IN_A_PART * len(_QUARTERS):
        for at, (quarter, part) in enumerate(zip(_QUARTERS, _split(x, len(_QUARTERS)), strict=True), 1):
            when = f"in {quarter} quarter"
            yield Measured(f"spread {at}/4", f"{{}} spread {when}", OWN_UNIT, (part - part[:, :1]).std(axis=1))
            yield Measured(f"minimum {at}/4", f"{{}} minimum {when}", OWN_UNIT, part.min(axis=1))
            yield Measured(f"maximum {at}/4", f"{{}} maximum {when}", OWN_UNIT, part.max(axis=1))
    count = min(_PARTS, span)
    for at, part in enumerate(_split(x, count), 1):
        when = f"in part {at} of {count}"
        yield Measured(f"level {at}/{count}", f"{{}} level {when}", OWN_UNIT, part.mean(axis=1))
        if span >= _FEWEST_IN_A_PART * count:
            yield Measured(f"trend {at}/{count}", f"{{}} trend {when}", OWN_UNIT, _trend(part))


def _split(x: Floats, count: int) -> list[Floats]:
    edges = (np.arange(count + 1) * x.shape[1] // count).tolist()
    return [x[:, start : max(stop, start + 1)] for start, stop in pairwise(edges)]


def _trend(x: Floats) -> Floats:
    """How far the least-squares line rises from the first time point to the last."""
    times = np.linspace(-0.5, 0.5, x.shape[1])
    return np.asarray((x - x[:, :1]) @ times / (times @ times))


def _turns(holds: Floats) -> Floats:
    """The share of the points at which something ceases to hold."""
    return np.asarray((holds[:, :-1] > holds[:, 1:]).mean(axis=1))


def _third_octaves(low: float, high: float) -> list[float]:
    """The customary round numbers between the two, and the two ends in round numbers too."""
    powers = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 1)
    inner = [float(f"{each}e{power}") for power in powers for each in _THIRD_OCTAVES]
    return [float(f"{low:.2g}"), *(each for each in inner if 1.1 * low < each < high / 1.1), float(f"{high:.4g}")]
