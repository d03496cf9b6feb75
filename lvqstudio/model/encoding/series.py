"""Columns that are one measurement at many places: the bands of a spectrum, or the pixels of an image."""

import math
from collections.abc import Sequence

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.values.axis import FEWEST_BANDS
from lvqstudio.data.values.bands import FEWEST_IN_ONE_UNIT, BandAxis, run_among, vary_smoothly
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.model.encoding.features import Feature, RowIndex

_EXAMPLE_ROWS = 200
_SPECTRUM_CORRELATION = 0.95
_PIXEL_CORRELATION = 0.25


def numeric_names(features: Sequence[Feature | Column]) -> tuple[str, ...]:
    return tuple(each.name if each.kind is Kind.NUMERIC else "" for each in features)


def numbered_run(features: Sequence[Feature | Column]) -> tuple[list[int], Floats]:
    """The longest run of numeric columns whose names differ only in numbers, and those numbers, a line for each."""
    run, numbers = run_among(numeric_names(features))
    return list(run), numbers.copy()


def series_positions(features: Sequence[Feature | Column]) -> list[int]:
    """A numbered run if there is one, or else all numeric columns."""
    run = numbered_run(features)[0]
    return run if len(run) >= FEWEST_BANDS else [at for at, each in enumerate(features) if each.kind is Kind.NUMERIC]


def spectrum_or_image(columns: Sequence[Column], rows: RowIndex) -> list[int]:
    """The numbered run, if its values show it to be either. Names alone do not, since genes are numbered too."""
    run, numbers = numbered_run(columns) if len(columns) >= FEWEST_IN_ONE_UNIT else ([], np.empty((0, 0)))
    if len(run) < FEWEST_IN_ONE_UNIT:
        return []
    lines = _example_lines(columns, run, rows)
    low, median, high = quantiles(lines, (0.05, 0.5, 0.95))
    examples = np.nan_to_num(lines.T.clip(low, high) - median)
    examples /= np.abs(examples).max() or 1
    correlation = autocorrelation(examples, 1)
    is_image = correlation > _PIXEL_CORRELATION and image_width(examples, numbers)
    return run if is_image or correlation > _SPECTRUM_CORRELATION else []


def spectral_axis(columns: Sequence[Column], rows: RowIndex, unit: str = "") -> BandAxis | None:
    """The axis, if the columns hold spectra: its names are positions, they share a unit, and the rows are smooth."""
    axis = BandAxis.of(numeric_names(columns), unit)
    if axis is None or not axis.may_be_spectral or len({columns[at].unit for at in axis.places} - {""}) > 1:
        return None
    examples = _example_lines(columns, axis.places.tolist(), rows).T
    if not axis.holds_spectra(examples):
        return None
    if not axis.is_counted:
        return axis
    is_image = image_width(np.nan_to_num(examples), axis.positions[:, None])
    return axis if not is_image and (vary_smoothly(examples) or spectrum_or_image(columns, rows)) else None


def _example_lines(columns: Sequence[Column], run: list[int], rows: RowIndex) -> Floats:
    chosen = np.arange(len(columns[0].values))[rows]
    chosen = chosen[:: math.ceil(len(chosen) / _EXAMPLE_ROWS)]
    return np.array([columns[at].values[chosen] for at in run], float)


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
