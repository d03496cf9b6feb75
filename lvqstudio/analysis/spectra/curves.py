"""A table's spectra as curves, before any training."""

import math
from dataclasses import dataclass

import numpy as np

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.summary.columns import NO_CLASS, cell_text
from lvqstudio.data.table import Table
from lvqstudio.data.values.bands import BandAxis
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model.encoding.series import spectral_axis

_MOST_CURVES, _FARTHEST = 200, 10
_PROBED_BANDS = 200


@dataclass(frozen=True, eq=False)
class Spectra:
    """The curves that are drawn. Of many, those are a sample of each class and the ones farthest from the median."""

    table: Table
    axis: BandAxis
    bands: tuple[Column, ...]
    rows: Indices
    values: Floats  # a line for each of those rows
    labels: Indices  # for every row of the table
    classes: tuple[str, ...]

    @classmethod
    def of(cls, table: Table) -> "Spectra | None":
        features = table.with_role(Role.FEATURE)
        if (axis := axis_of(table)) is None:
            return None
        bands, (labels, classes) = tuple(features[at] for at in axis.places), class_labels(table)
        rows = np.arange(len(table))
        if len(rows) > _MOST_CURVES:
            rows = np.union1d(sample_by_class(labels, _MOST_CURVES - _FARTHEST), _farthest(bands))
        return cls(table, axis, bands, rows, values_of(bands, rows), labels, classes)

    @property
    def caption(self) -> str:
        count = f"{len(self.table):,} {self.axis.noun} of {len(self.axis):,} bands, {self.axis.extent}."
        if len(self.rows) == len(self.table):
            return count
        return f"{count} {len(self.rows):,} are drawn: a sample, and the {_FARTHEST} farthest from the median."

    @property
    def quantity(self) -> str:
        stated = self.table.conventions.quantity.capitalize()
        return self.bands[0].unit if self.bands[0].unit not in ("", self.axis.unit) else stated or "Value"

    def name(self, row: int) -> str:
        return described(self.table, row)


def axis_of(table: Table) -> BandAxis | None:
    """That of the table's features, if its rows are spectra."""
    if table.with_role(Role.SEQUENCE) or not len(table):
        return None
    return spectral_axis(table.with_role(Role.FEATURE), slice(None), table.conventions.axis_unit)


def values_of(columns: tuple[Column, ...], rows: Indices | slice) -> Floats:
    return np.array([column.values[rows] for column in columns], float).T


def class_labels(table: Table) -> tuple[Indices, tuple[str, ...]]:
    column = table.class_column
    if column is None or column.kind is not Kind.NOMINAL:
        return np.zeros(len(table), np.intp), (NO_CLASS,)
    classes = (*column.levels, NO_CLASS) if column.is_missing().any() else column.levels
    return np.where(column.values < 0, len(column.levels), column.values).astype(np.intp), classes


def sample_by_class(labels: Indices, size: int) -> Indices:
    """Evenly spaced among the rows in the order of their classes, so that each class has its share."""
    order = np.argsort(labels, kind="stable")
    return np.sort(order[np.unique(np.linspace(0, len(order) - 1, size).astype(np.intp))])


def case_names(table: Table, rows: Indices) -> list[str]:
    ids = [column for column in table.columns if column.names_cases]
    return [next(filter(None, (cell_text(each, row) for each in ids)), f"row {row + 1:,}") for row in rows.tolist()]


def case_name(table: Table, row: int) -> str:
    return case_names(table, np.array([row]))[0]


def described(table: Table, row: int) -> str:
    label = cell_text(table.class_column, row) if table.class_column else ""
    return f"{case_name(table, row)} ({label})" if label else case_name(table, row)


def _farthest(bands: tuple[Column, ...]) -> Indices:
    squares = np.zeros(len(bands[0].values))
    for band in bands[:: math.ceil(len(bands) / _PROBED_BANDS)]:
        known = band.values[~np.isnan(band.values)]
        squares += np.nan_to_num(band.values - (np.median(known) if len(known) else 0)).clip(-1e100, 1e100) ** 2
    return np.argsort(-squares, kind="stable")[:_FARTHEST]


def outlines(axis: BandAxis, values: Floats, low: float, high: float, most: int) -> tuple[Floats, Floats]:
    """About `most` places from `low` to `high` and each line's values there, with NaN at a break.

    Where bands must share a place, their least and greatest values are both kept, so that no spike is lost.
    """
    inside = np.flatnonzero((axis.positions >= low) & (axis.positions <= high))
    first, last = (max(inside[0] - 1, 0), inside[-1] + 2) if len(inside) else (0, 0)
    size = math.ceil(2 * (last - first) / most)
    places, lines = [np.zeros(0)], [values[:, :0]]
    for segment in axis.segments:
        own = slice(max(segment.start, first), min(segment.stop, last))
        positions, part = axis.positions[own], values[:, own]
        if size > 2 and len(positions):
            starts = np.arange(0, len(positions), size)
            ends = np.minimum(starts + size, len(positions)) - 1
            least, greatest = np.fmin.reduceat(part, starts, axis=1), np.fmax.reduceat(part, starts, axis=1)
            pairs = np.where(part[:, starts] <= part[:, ends], [least, greatest], [greatest, least])
            positions = positions[np.column_stack([starts, ends]).ravel()]
            part = pairs.transpose(1, 2, 0).reshape(len(values), len(positions))
        places += [positions, np.full(1, np.nan)]
        lines += [part, np.full((len(values), 1), np.nan)]
    return np.concatenate(places), np.hstack(lines)
