"""The axis of a spectrum: the names of its positions, and values brought from one axis to another."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.values.numbers import number_text

FEWEST_BANDS = 5
_ROUNDING = 0.02  # of a step: positions that are this close are the same
_DIGITS = 9  # more than any instrument gives; those after them are rounding noise
_WIDEST_STEP = 5  # times those beside it. A wider one is a region that was cut out.
NO_LETTER = r"(?<![a-z])(?:{})(?![a-z])"
_AXIS_UNITS = {
    "cm⁻¹": r"cm\s*(?:\^|\*\*)?[({]?[-−⁻][1¹]|1\s*/\s*cm",
    "nm": NO_LETTER.format("nm|nanomet(?:er|re)s?"),
    "µm": NO_LETTER.format("[µμu]m|micromet(?:er|re)s?|microns?"),
    "m/z": NO_LETTER.format("m/?z"),
    "ppm": NO_LETTER.format("ppm"),
    "keV": NO_LETTER.format("kev"),
    "eV": NO_LETTER.format("ev"),
    "kHz": NO_LETTER.format("khz"),
    "Hz": NO_LETTER.format("hz"),
    "° 2θ": r"(?:2|two)[\s_-]*(?:theta|θ)",
}
_UNIT_PATTERNS = {unit: re.compile(pattern, re.IGNORECASE) for unit, pattern in _AXIS_UNITS.items()}


def unit_named_in(text: str) -> str:
    return next((unit for unit, pattern in _UNIT_PATTERNS.items() if pattern.search(text)), "")


def position_text(position: float) -> str:
    return number_text(float(f"{position:.12g}"))


def same_axis(one: NDArray[Any], other: NDArray[Any]) -> bool:
    """Apart from rounding and direction."""
    if len(one) != len(other):
        return False
    aligned = one if (one[0] < one[-1]) == (other[0] < other[-1]) else one[::-1]
    return bool(np.abs(aligned - other).max() <= _slack(other))


def covered(axis: NDArray[Any], grid: NDArray[Any]) -> NDArray[np.bool_]:
    slack = _slack(axis)
    return np.asarray((grid >= axis.min() - slack) & (grid <= axis.max() + slack))


def resample(axis: NDArray[Any], values: NDArray[Any], grid: NDArray[Any]) -> NDArray[Any]:
    """Linear interpolation. The result is missing beyond the axis, and within a region that it skips."""
    if same_axis(axis, grid):
        return values if (axis[0] < axis[-1]) == (grid[0] < grid[-1]) else values[::-1]
    if axis[0] > axis[-1]:
        axis, values = axis[::-1], values[::-1]
    steps, slack = np.diff(axis), _slack(axis)
    is_skip = steps > _WIDEST_STEP * np.maximum(np.append(steps[1:], 0), np.append(0, steps[:-1]))
    left = np.searchsorted(axis, grid).clip(1, len(steps)) - 1
    is_skipped = is_skip[left] & (grid > axis[left] + slack) & (grid < axis[left + 1] - slack)
    decimals = _DIGITS - int(np.log10(np.fmax.reduce(np.abs(values), initial=0) or 1))
    return np.where(covered(axis, grid) & ~is_skipped, np.interp(grid, axis, values).round(decimals), np.nan)


def _slack(axis: NDArray[Any]) -> float:
    return float(_ROUNDING * np.abs(np.diff(axis)).min())
