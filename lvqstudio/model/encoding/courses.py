"""What is done to each sequence by itself before it is warped: averaging it down, normalising it, taking its slope."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.catalogue.settings import MOST_FRAMES
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Frames, Table, distinct_names
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model.encoding.features import Feature, numbers

VALUES, NORMALISED, SLOPES, VALUES_AND_SLOPES = COURSES = ("values", "normalised", "slopes", "values_and_slopes")


@dataclass(frozen=True)
class Course:
    """Nothing here is learned from other sequences."""

    name: str = VALUES
    resolution: int = MOST_FRAMES  # a longer sequence is averaged down to so many time points

    def apply(self, channels: Sequence[Column], frames: Frames, rows: Indices) -> tuple[Table, Indices]:
        """A row for each time point of these sequences, one sequence after another, and their lengths."""
        index, before = frames.rows_of(rows), (frames.stops - frames.starts)[rows]
        lengths = np.minimum(before, self.resolution)
        columns = [column.take(index) for column in channels]
        if (lengths < before).any():
            columns = [_averaged(column, before, lengths) for column in columns]
        is_number = [column.kind is Kind.NUMERIC for column in columns]
        if self.name == NORMALISED:
            columns = [_normalised(c, lengths) if number else c for c, number in zip(columns, is_number, strict=True)]
        elif self.name == SLOPES:
            columns = [_slope(c, lengths) if number else c for c, number in zip(columns, is_number, strict=True)]
        elif self.name == VALUES_AND_SLOPES:
            columns += [_slope(c, lengths) for c, number in zip(columns, is_number, strict=True) if number]
        names = distinct_names(column.name for column in columns)
        return Table(frames.table.name, tuple(replace(c, name=n) for c, n in zip(columns, names, strict=True))), lengths


def _averaged(column: Column, before: Indices, lengths: Indices) -> Column:
    """The mean over each of `lengths` equal spans of a sequence. A category is that at the middle of the span."""
    firsts, widths = np.cumsum(before) - before, np.repeat(before / lengths, lengths)
    places = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    starts = np.repeat(firsts, lengths) + places * widths
    if column.kind is not Kind.NUMERIC:
        return column.take((starts + widths / 2).astype(np.intp))
    values = numbers(column, slice(None)).astype(float)
    # From each sequence's first value, or the running sum would lose the digits of small changes.
    sums = np.append(0, np.nan_to_num(values - np.repeat(values[firsts], before)).cumsum())
    low, high = (np.interp(ends, np.arange(len(sums)), sums) for ends in (starts, starts + widths))
    return replace(column, values=(high - low) / widths + np.repeat(values[firsts], lengths))


def _normalised(column: Column, lengths: Indices) -> Column:
    firsts = np.cumsum(lengths) - lengths

    def means(values: Floats) -> Floats:
        return np.repeat(np.add.reduceat(values, firsts) / lengths, lengths)

    values = column.values.astype(float) - np.repeat(column.values[firsts], lengths)
    values -= means(values)
    deviations = np.sqrt(means(values**2))
    name = f"normalised {Feature.of(column, slice(0)).bare_name}"
    return Column(name, Kind.NUMERIC, values / np.where(deviations > 0, deviations, 1))


def _slope(column: Column, lengths: Indices) -> Column:
    """By central differences, for each 1 % of the sequence's length, so that the sampling rate plays no part."""
    stops, at = np.cumsum(lengths), np.arange(lengths.sum())
    left, right = (
        np.maximum(at - 1, np.repeat(stops - lengths, lengths)),
        np.minimum(at + 1, np.repeat(stops - 1, lengths)),
    )
    slopes = (
        (column.values[right] - column.values[left]) / np.maximum(right - left, 1) * np.repeat(lengths / 100, lengths)
    )
    return Column(f"slope of {Feature.of(column, slice(0)).bare_name}", Kind.NUMERIC, slopes)
