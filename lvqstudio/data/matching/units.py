"""Whether a later file's numbers are in the unit of training."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.distributions import FEWEST_VALUES, Factor, distance, likely_factor, quantiles
from lvqstudio.data.matching.schema import Source

PERCENT = "%"
_UNIT_IN_NAME = re.compile(r"(.+?)\s*[(\[]([^\d()\[\]][^()\[\]]{0,9})[)\]]")
_LEAST_FACTOR = 1.8  # pounds are 2.2 to a kilogram
_SHARE_BEYOND, _APART, _ALIKE = 0.15, 0.55, 0.4
_MOST_IN_ANOTHER_UNIT, _MOST_COMPARED = 5, 50


def name_and_unit(name: str) -> tuple[str, str]:
    """“Albumin (g/L)” as its two parts."""
    match = _UNIT_IN_NAME.fullmatch(name)
    return (match[1], match[2]) if match else (name, "")


def stated_units(source: Source, column: Column) -> tuple[str, str] | None:
    """Their unit and ours, if both files state one and these differ."""
    theirs = column.unit or name_and_unit(column.name)[1]
    named = (name_and_unit(name)[1] for name in (source.name, source.new_name))
    ours = [unit for unit in (source.unit, source.new_unit, *named) if unit]
    return (theirs, ours[0]) if theirs and ours and _spelling(theirs) not in map(_spelling, ours) else None


def _spelling(unit: str) -> str:
    return "".join(unicodedata.normalize("NFKC", unit).casefold().split()).replace("\N{GREEK SMALL LETTER MU}", "u")


def percent_factor(source: Source, unit: str, values: NDArray[Any], are_stored: tuple[bool, bool]) -> float:
    """100, 0.01 or 1. A workbook stores the 31 % that it shows as 0.31, and a text file may have either number.

    `are_stored` says whether the training file, and the later one, hold numbers and not text.
    """
    known = values[~np.isnan(values)]
    if {source.unit, unit} != {PERCENT, ""} or source.lowest is None or source.highest is None or not known.any():
        return 1
    factor = 100 if source.unit else 0.01
    room = (source.highest - source.lowest) / 2
    fits = [
        np.mean((known * each >= source.lowest - room) & (known * each <= source.highest + room))
        for each in (1, factor)
    ]
    if abs(fits[0] - fits[1]) > 0.25:
        return factor if fits[1] > fits[0] else 1
    if len(known) >= FEWEST_VALUES and any(source.quantiles):
        too_small = np.abs(source.quantiles).mean() / np.abs(known).mean()
        return factor if abs(np.log(too_small / factor)) < abs(np.log(too_small)) else 1
    return factor if are_stored[bool(source.unit)] else 1


def plain_factors(columns: Sequence[tuple[Source, Column]]) -> Mapping[str, Factor]:
    """The sources whose prepared columns are plainly in another unit.

    Cases of a new kind also lie beyond training, and must get their flags and not a refusal. But they differ in many
    columns, and seldom by a power of ten.
    """
    measured = [(s, c.values) for s, c in columns if s.quantiles and s.lowest is not None and c.kind is Kind.NUMERIC]
    found = {source.name: factor for source, values in measured if (factor := _far_factor(source, values))}
    if not found or len(found) > max(_MOST_IN_ANOTHER_UNIT, len(measured) / 2):
        return {}
    others = [(source, quantiles(values)) for source, values in measured[:_MOST_COMPARED] if source.name not in found]
    distances = [distance(source.quantiles, points) for source, points in others if len(points) and not source.labels]
    others_agree = np.median(distances) < _ALIKE if distances else len(found) == 1
    return {name: factor for name, factor in found.items() if others_agree or factor.is_power_of_ten}


def _far_factor(source: Source, values: NDArray[Any]) -> Factor | None:
    assert source.lowest is not None and source.highest is not None
    low, middle, high = (source.quantiles[at] for at in (0, len(source.quantiles) // 2, -1))
    if source.quantiles[1] == source.quantiles[-2] or 0 < len(source.labels) <= 2:  # too few values to have a scale
        return None
    # A wild value in training must not hide the change.
    least, greatest = max(source.lowest, low - (middle - low)), min(source.highest, high + (high - middle))
    beyond = np.count_nonzero((values < least) | (values > greatest))
    if beyond < FEWEST_VALUES or beyond < _SHARE_BEYOND * np.count_nonzero(~np.isnan(values)):
        return None
    factor = likely_factor(source.quantiles, values)
    if factor is None or max(factor.value, 1 / factor.value) < _LEAST_FACTOR:
        return None
    return factor if distance(source.quantiles, quantiles(values)) > _APART else None
