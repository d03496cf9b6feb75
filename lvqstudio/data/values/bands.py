"""Columns whose names are positions along an axis, as the bands of a spectrum are."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lvqstudio.data.column import Indices
from lvqstudio.data.values.axis import unit_named_in

FEWEST_IN_ONE_UNIT = 16
_NUMBER = re.compile(r"(?:^-)?\d+(?:[.,]\d+)?")
_OTHER_SERIES = re.compile(
    r"(?i)(?<![a-z])(?:t|time|s|ms|sec|min|minute|h|hour|day|week|month|year|visit|age|lag|step|frame|q|item|question"
    r"|gene|probe|px|pixel)s?(?![a-z])"
)
_YEARS = 1800, 2100
_FIRST_OF_A_COUNT = 100  # steps of 1 from below this number the columns, and from 350 they are nanometres
_FEWEST_COUNTED = 30
_STEPS_ASIDE = 5
_ONE_LEFT_OUT, _SEVERAL_LEFT_OUT = 1.75, 2.5  # times the usual step
_FEW_STEPS, _REGULAR = 0.02, 0.8
# The greatest roughness that passes. The more the names say, the less the values have to.
_ROUGH_IF_COUNTED, _ROUGH_ON_AN_AXIS, _ROUGH_WITH_A_UNIT = 0.1, 0.4, 0.9


@lru_cache(maxsize=4)  # every fold asks again, and a wide table has many names
def run_among(names: tuple[str, ...]) -> tuple[list[int], NDArray[Any]]:
    """The longest run of names that differ only in numbers, and those numbers, a line for each."""
    runs = defaultdict(list)
    for at, name in enumerate(names):
        if _NUMBER.search(name):
            runs[tuple(_NUMBER.split(name))].append(at)
    if not runs:
        return [], np.empty((0, 0))
    run = max(runs.values(), key=len)
    numbers = np.array([_NUMBER.findall(names[at].replace(",", ".")) for at in run], float)
    return run, numbers[:, np.ptp(numbers, axis=0) > 0]


@dataclass(frozen=True, eq=False)
class BandAxis:
    """Positions that rise or fall throughout, in the order of their columns."""

    places: Indices  # among the names
    positions: NDArray[Any]
    unit: str = ""  # only if it was stated
    names_other_things: bool = False  # such as weeks or questions

    @classmethod
    def of(cls, names: Sequence[str], unit: str = "", fewest: int = FEWEST_IN_ONE_UNIT) -> "BandAxis | None":
        """A column that is not numeric is given as an empty name. A `unit` comes before one in the names."""
        if len(names) < fewest:
            return None
        run, numbers = run_among(tuple(names))
        if len(run) < fewest or numbers.shape[1] != 1 or abs(np.sign(np.diff(numbers[:, 0])).sum()) < len(run) - 1:
            return None
        name = names[run[0]]
        unit = unit or unit_named_in(_NUMBER.sub(" ", name, count=1))
        return cls(np.array(run), numbers[:, 0], unit, not unit and bool(_OTHER_SERIES.search(name)))

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def descends(self) -> bool:
        return bool(self.positions[0] > self.positions[-1])

    @cached_property
    def steps(self) -> NDArray[Any]:
        return np.asarray(np.abs(np.diff(self.positions)))

    @cached_property
    def usual_steps(self) -> NDArray[Any]:
        """For each step, the median of those around it, since a step may grow along the axis."""
        padded = np.pad(self.steps, _STEPS_ASIDE, mode="reflect")
        return np.asarray(np.median(sliding_window_view(padded, 2 * _STEPS_ASIDE + 1), axis=1))

    @cached_property
    def step(self) -> float:
        return float(np.median(self.steps))

    @cached_property
    def breaks(self) -> tuple[int, ...]:
        """The bands that follow a region that was left out."""
        ratios = self.steps / self.usual_steps
        # Rounded positions have many double steps, as in 1, 1, 1, 2.
        is_rounded = np.count_nonzero(ratios > _ONE_LEFT_OUT) > max(_FEW_STEPS * len(ratios), 3)
        return tuple((np.flatnonzero(ratios > (_SEVERAL_LEFT_OUT if is_rounded else _ONE_LEFT_OUT)) + 1).tolist())

    @property
    def segments(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise((0, *self.breaks, len(self)))]

    @property
    def is_counted(self) -> bool:
        """Whether the names only number the columns, as V1 to V100 do."""
        return not self.unit and self.step == 1 and 0 <= self.positions.min() < _FIRST_OF_A_COUNT

    @property
    def noun(self) -> str:
        """Numbered columns may as well be a course in time."""
        return "curves" if self.is_counted else "spectra"

    @property
    def may_be_spectral(self) -> bool:
        """By the names alone."""
        if self.unit:
            return True
        are_years = self.step == 1 and _YEARS[0] <= self.positions.min() and self.positions.max() <= _YEARS[1]
        is_regular = np.mean(np.abs(np.log2(self.steps / self.usual_steps)) < 1.01) > _REGULAR
        is_short = self.is_counted and len(self) < _FEWEST_COUNTED
        return bool(is_regular and not (self.names_other_things or are_years or is_short))

    def holds_spectra(self, rows: NDArray[Any]) -> bool:
        """By the names, and by whether these rows of values are smooth."""
        most = _ROUGH_WITH_A_UNIT if self.unit else _ROUGH_IF_COUNTED if self.is_counted else _ROUGH_ON_AN_AXIS
        return self.may_be_spectral and _roughness(rows) < most

    def number(self, position: float) -> str:
        """In as many digits as tell neighbouring bands apart."""
        decimals = max(math.ceil(-math.log10(self.step) - 1e-6), 0)
        return f"{position:,.{decimals}f}".replace("-", "−")

    def text(self, first: float, last: float | None = None) -> str:
        """A position or a range, such as 2,950–2,880 cm⁻¹."""
        ends = list(dict.fromkeys(self.number(end) for end in (first, last) if end is not None))
        numbers = (" to " if self.positions.min() < 0 else "–").join(ends)
        if self.is_counted:
            return f"{'bands' if len(ends) > 1 else 'band'}\N{NO-BREAK SPACE}{numbers}"
        return f"{numbers}\N{NO-BREAK SPACE}{self.unit}" if self.unit else numbers

    @property
    def extent(self) -> str:
        return self.text(self.positions[0], self.positions[-1])

    @property
    def title(self) -> str:
        if self.unit:
            quantity = {"nm": "Wavelength", "µm": "Wavelength", "cm⁻¹": "Wavenumber"}.get(self.unit, "Position")
            return f"{quantity} ({self.unit})"
        return "Band" if self.is_counted else "Position (unit not stated)"


def vary_smoothly(rows: NDArray[Any]) -> bool:
    """Whether the rows' departures from their mean are smooth too, as they are not in columns sorted by their means."""
    rows = np.nan_to_num(rows)
    return _roughness(rows - rows.mean(axis=0)) < _ROUGH_ON_AN_AXIS


def _roughness(rows: NDArray[Any]) -> float:
    """How much neighbouring values differ in the median row, against distant ones. It is 1 if order means nothing."""
    rows = rows / (np.abs(np.nan_to_num(rows)).max(initial=0) or 1)
    lags = np.unique(np.linspace(0.1, 0.4, 4) * rows.shape[1]).astype(int).clip(2)
    near, *far = (np.nan_to_num((rows[:, lag:] - rows[:, :-lag]) ** 2).mean(axis=1) for lag in (1, *lags))
    distant = np.mean(far, axis=0)
    return float(np.median(near[distant > 0] / distant[distant > 0])) if distant.any() else np.inf
