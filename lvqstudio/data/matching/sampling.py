"""How far apart in time the points of a sequence are, and spans of time in words."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Indices, Kind
from lvqstudio.data.matching.units import name_and_unit
from lvqstudio.data.table import Frames
from lvqstudio.data.values.convert import convert
from lvqstudio.errors import InputError
from lvqstudio.phrases import counted

_SECONDS = {"µs": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "d": 86400.0}
_SPELLINGS = {
    "µs": ("us", "\N{GREEK SMALL LETTER MU}s", "microseconds"),
    "ms": ("msec", "millis", "milliseconds"),
    "s": ("sec", "secs", "second", "seconds"),
    "min": ("mins", "minute", "minutes"),
    "h": ("hr", "hrs", "hour", "hours"),
    "d": ("day", "days"),
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in (unit, *words)}
_PROBED_POINTS = 200
_JITTER, _MOSTLY = 0.4, 0.9  # the points are evenly spaced if most steps are within this share of the usual one
_SAME_RATE, _MOST_RESAMPLED = 0.02, 20


@dataclass(frozen=True)
class Sampling:
    """The usual step from one time point to the next. It is None where time gives only the order."""

    step: float | None = None
    unit: str = ""

    @classmethod
    def of(cls, frames: Frames, rows: Indices) -> "Sampling":
        if frames.layout.time is None:
            return cls()
        steps, regularity = _steps(frames, rows)
        if np.isnan(steps).all() or np.nanmean(regularity) < _MOSTLY:
            return cls()
        return cls(float(f"{np.nanmedian(steps):.4g}"), _unit(frames.table.column(frames.layout.time)))

    @property
    def seconds(self) -> float | None:
        return self.step * _SECONDS[self.unit] if self.step and self.unit in _SECONDS else None

    @property
    def rate(self) -> float | None:
        """In hertz, if that is how one would speak of it."""
        return 1 / self.seconds if self.seconds and self.seconds < 1 else None

    def stretches(self, frames: Frames, rows: Indices) -> NDArray[np.float64]:
        """How many points at this step each sequence needs for one of its own."""
        if self.step is None or frames.layout.time is None:
            return np.ones(len(rows))
        unit, steps = _unit(frames.table.column(frames.layout.time)), _steps(frames, rows)[0]
        if unit in _SECONDS and self.unit in _SECONDS:
            steps *= _SECONDS[unit] / _SECONDS[self.unit]
        ratios = np.nan_to_num(steps / self.step, nan=1)
        if (far := np.abs(np.log(ratios)) > np.log(_MOST_RESAMPLED)).any():
            found, usual = (f"{step:g} {self.unit}".strip() for step in (steps[far][0], self.step))
            raise InputError(
                f"In {frames.source.name}, “{frames.layout.time}” goes up in steps of {found} in one sequence, but "
                f"of {usual} in most that are learned from. Give all of them their time in the same unit."
            )
        return np.where(np.abs(ratios - 1) > _SAME_RATE, ratios, 1)

    def in_unit(self, points: float) -> tuple[float, str]:
        """So many time points as a number and a unit that suits it."""
        if self.seconds:
            seconds = points * self.seconds
            unit = next((unit for unit in reversed(_SECONDS) if seconds >= 0.9995 * _SECONDS[unit]), "µs")
            return seconds / _SECONDS[unit], unit
        return (points * self.step, self.unit) if self.step and self.unit else (points, "")

    def duration(self, points: int) -> str:
        number, unit = self.in_unit(points)
        return f"{float(f'{number:.3g}'):,g} {unit}" if unit else counted(points, "time points")


def _unit(time: Column) -> str:
    """As it is stated, or as the last word of a name such as time_ms."""
    if time.kind is Kind.DATE:
        return "s"
    stated = time.unit or name_and_unit(time.name)[1]
    last_word = re.split(r"[\s_./]+", time.name.lower())[-1]
    return _UNITS.get(stated.lower(), stated) if stated else _UNITS.get(last_word, "")


def _steps(frames: Frames, rows: Indices) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each sequence's mean step without any pauses, and the share of its steps that are about that, or NaN."""
    time = frames.table.column(frames.layout.time or "")
    values = time.values if time.kind is Kind.DATE else convert(time, Kind.NUMERIC).values
    steps, regularity = np.full((2, len(rows)), np.nan)
    starts = frames.starts[rows]
    counts = np.minimum(frames.stops[rows] - starts, _PROBED_POINTS)
    for count in np.unique(counts[counts > 1]).tolist():
        own = counts == count
        gaps = np.diff(values[starts[own, None] + np.arange(count)])
        gaps = gaps / np.timedelta64(1, "s") if time.kind is Kind.DATE else gaps.astype(float)
        median = np.sort(gaps)[:, [(count - 2) // 2]]
        is_usual = np.abs(gaps - median) <= _JITTER * median
        steps[own], regularity[own] = gaps.mean(axis=1, where=is_usual), is_usual.mean(axis=1)
    return steps, regularity
