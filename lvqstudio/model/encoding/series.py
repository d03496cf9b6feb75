"""Columns that are one measurement at many places: the bands of a spectrum, or the pixels of an image."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.model.encoding.features import Feature, RowIndex

FEWEST_BANDS = 5
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_FEWEST_IN_ONE_UNIT = 16
_EXAMPLE_ROWS = 200
_SPECTRUM_CORRELATION = 0.95
_PIXEL_CORRELATION = 0.25


def numbered_run(features: Sequence[Feature | Column]) -> tuple[list[int], Floats]:
    """The longest run of numeric columns whose names differ only in numbers, and those numbers, a line for each."""
    run, numbers = _run_among(tuple(each.name if each.kind is Kind.NUMERIC else "" for each in features))
    return list(run), numbers.copy()


@lru_cache(maxsize=2)  # every fold asks again, and a wide table has many names
def _run_among(names: tuple[str, ...]) -> tuple[list[int], Floats]:
    runs = defaultdict(list)
    for at, name in enumerate(names):
        if _NUMBER.search(name):
            runs[tuple(_NUMBER.split(name))].append(at)
    if not runs:
        return [], np.empty((0, 0))
    run = max(runs.values(), key=len)
    numbers = np.array([_NUMBER.findall(names[at].replace(",", ".")) for at in run], float)
    return run, numbers[:, np.ptp(numbers, axis=0) > 0]


def series_positions(features: Sequence[Feature | Column]) -> list[int]:
    """A numbered run if there is one, or else all numeric columns."""
    run = numbered_run(features)[0]
    return run if len(run) >= FEWEST_BANDS else [at for at, each in enumerate(features) if each.kind is Kind.NUMERIC]


def spectrum_or_image(columns: Sequence[Column], rows: RowIndex) -> list[int]:
    """The numbered run, if its values show it to be either. Names alone do not, since genes are numbered too."""
    run, numbers = numbered_run(columns) if len(columns) >= _FEWEST_IN_ONE_UNIT else ([], np.empty((0, 0)))
    if len(run) < _FEWEST_IN_ONE_UNIT:
        return []
    chosen = np.arange(len(columns[0].values))[rows]
    chosen = chosen[:: math.ceil(len(chosen) / _EXAMPLE_ROWS)]
    lines = np.array([columns[at].values[chosen] for at in run], float)
    low, median, high = quantiles(lines, (0.05, 0.5, 0.95))
    examples = np.nan_to_num(lines.T.clip(low, high) - median)
    examples /= np.abs(examples).max() or 1
    correlation = autocorrelation(examples, 1)
    is_image = correlation > _PIXEL_CORRELATION and image_width(examples, numbers)
    return run if is_image or correlation > _SPECTRUM_CORRELATION else []


def image_width(examples: Floats, numbers: Floats) -> int | None:
    """From names such as pixel_2_5; or a square, if each column is like the one a whole row further on."""
    count = examples.shape[1]
    if numbers.shape[1] == 2:
        height, width = (len(np.unique(each)) for each in numbers.T)
        return width if height * width == count and min(height, width) > 2 else None
    side = math.isqrt(count)
    if side <= 3 or side * side != count:
        return None
    return side if autocorrelation(examples, side) > max(autocorrelation(examples, side // 2), 0) + 0.2 else None


def autocorrelation(x: Floats, lag: int) -> float:
    """The correlation between columns that are `lag` apart."""
    centred = x - x.mean(axis=0)
    a, b = centred[:, lag:], centred[:, :-lag]
    return float((a * b).sum() / (np.sqrt((a * a).sum() * (b * b).sum()) or 1))
