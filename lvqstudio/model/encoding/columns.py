"""Blocks whose features are columns of the table: numbers and categories."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike

from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import convert
from lvqstudio.data.values.labels import positions
from lvqstudio.engine.arrays import CHUNK_CELLS, Floats, Indices
from lvqstudio.engine.points import Points
from lvqstudio.engine.spline import Spline
from lvqstudio.model import json_values
from lvqstudio.model.encoding.block import Block
from lvqstudio.model.encoding.features import (
    Feature,
    RowIndex,
    dimension_starts,
    dimensions_at,
    matching_columns,
    number_features,
    numbers,
)
from lvqstudio.model.encoding.scaling import DIGITS, Scaling
from lvqstudio.model.encoding.series import spectrum_or_image
from lvqstudio.model.encoding.spline_scaling import fit_spline_scaling

_MOST_PIECE_WIDTH = 500  # a wider table still comes in pieces of hundreds of rows, since each column costs a call
_USUAL_RANGE = 6  # in standard deviations
_MOST_KNOTS = 100


@dataclass(frozen=True, eq=False)
class ColumnBlock(Block):
    """A block that can stand beside others. Its types are listed in `encoding.COLUMN_BLOCKS`.

    Each type takes its columns from those that earlier types have left: by `select` and `fit` in a new training,
    and by `claim` and `from_entry` in a model file.
    """

    is_raw = True

    @property
    def is_affine(self) -> bool:
        return True

    @classmethod
    @abstractmethod
    def select(cls, columns: Sequence[Column], rows: RowIndex, settings: Settings) -> list[int]:
        """Which of these columns it takes in a new training."""

    @classmethod
    @abstractmethod
    def fit(cls, columns: Sequence[Column], places: Indices, rows: RowIndex, settings: Settings) -> Self:
        """Learn from these rows alone."""

    @classmethod
    @abstractmethod
    def claim(cls, features: Sequence[Feature], document: dict[str, Any]) -> list[int]:
        """Which of all the features of a model file are its own, unless an earlier type has them."""

    @classmethod
    def from_entry(
        cls, features: tuple[Feature, ...], places: Indices, scaling: Scaling, _document: dict[str, Any]
    ) -> Self:
        return cls(features, places, scaling)

    def entry(self) -> dict[str, Any]:
        return {}

    def take(self, kept: Indices, places: Indices) -> Self:
        """With only the features at these positions in `features`, which get new places."""
        scaling = self.scaling.take(dimensions_at(kept, self.starts))
        return replace(self, features=tuple(self.features[at] for at in kept), places=places, scaling=scaling)

    def encoder(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex, DTypeLike], Points]:
        read = self.reader(inputs, cases)
        return lambda rows, _dtype: self.scale(read(rows))

    def to_columns(self, prototypes: Floats, lengths: Indices | None) -> tuple[Indices, list[list[Column]]]:
        return np.arange(len(prototypes)), value_columns(self.features, prototypes)

    def from_columns(self, table: Table) -> tuple[Indices, Floats]:
        """A category may also be given by its name alone, as in the rows of a table."""
        found = positions([name for feature in self.features for name in feature.dimension_names], list(table.by_name))
        values = np.zeros((len(table), len(found)))
        for dimension in np.flatnonzero(found >= 0):
            values[:, dimension] = convert(table.columns[found[dimension]], Kind.NUMERIC).values
        has_no_dimension = np.maximum.reduceat(found, self.starts[:-1]) < 0
        for at in np.flatnonzero(has_no_dimension):
            [column] = matching_columns([self.features[at]], table)
            dimensions = self.features[at].dimensions_of(column)[column.values]
            values[dimensions >= 0, self.starts[at] + dimensions[dimensions >= 0]] = 1
        return np.arange(len(table)), self.scale(values)

    @property
    def cases_per_piece(self) -> int:
        return CHUNK_CELLS // min(len(self.scaling.gain), _MOST_PIECE_WIDTH)


@dataclass(frozen=True, eq=False)
class NumberBlock(ColumnBlock):
    """Numbers, and dates as days. Encoded = spline((value − centre) · gain), if there is a spline."""

    spline_key: ClassVar[str] = "spline"  # in a model file
    shares_a_unit: ClassVar[bool] = False

    spline: Spline | None = field(default=None, kw_only=True)

    @property
    def is_affine(self) -> bool:
        return self.spline is None

    @classmethod
    def select(cls, columns: Sequence[Column], rows: RowIndex, settings: Settings) -> list[int]:
        return [at for at, column in enumerate(columns) if column.kind is not Kind.NOMINAL]

    @classmethod
    def fit(cls, columns: Sequence[Column], places: Indices, rows: RowIndex, settings: Settings) -> Self:
        features = number_features(columns, rows, may_be_coded=not cls.shares_a_unit)
        if settings.scaling != "spline":
            return cls(features, places, Scaling.fit(columns, rows, settings))
        scaling, spline = fit_spline_scaling(columns, rows, cls.shares_a_unit)
        return cls(features, places, scaling, spline=spline)

    @classmethod
    def claim(cls, features: Sequence[Feature], document: dict[str, Any]) -> list[int]:
        return [at for at, feature in enumerate(features) if feature.kind is not Kind.NOMINAL]

    @classmethod
    def from_entry(
        cls, features: tuple[Feature, ...], places: Indices, scaling: Scaling, document: dict[str, Any]
    ) -> Self:
        return cls(features, places, scaling, spline=cls.read_spline(document, len(places)))

    @classmethod
    def read_spline(cls, document: dict[str, Any], count: int) -> Spline | None:
        entry = document.get(cls.spline_key)
        if entry is None:
            return None
        shape = (count, np.shape(entry["knots"])[-1])
        knots, heights = (json_values.numbers(entry[key], shape).T.copy() for key in ("knots", "heights"))
        widths, rises = np.diff([knots, heights], axis=1)
        if not 1 < len(knots) <= _MOST_KNOTS or ((widths < 0) | (rises < 0) | ((widths == 0) & (rises > 0))).any():
            raise ValueError("a column's spline does not rise steadily")
        return Spline(knots, heights)

    def entry(self) -> dict[str, Any]:
        if self.spline is None:
            return {}
        knots, heights = self.spline.knots.T.tolist(), self.spline.heights.T.tolist()
        return {self.spline_key: {"columns": self.places.tolist(), "knots": knots, "heights": heights}}

    def take(self, kept: Indices, places: Indices) -> Self:
        return replace(super().take(kept, places), spline=self.spline.take(kept) if self.spline else None)

    def compiled(self) -> Self:
        return replace(self, spline=replace(self.spline, is_compiled=True)) if self.spline else self

    def scale(self, values: Floats) -> Floats:
        scaling = self.scaling
        if self.spline and self.spline.is_compiled and values.ndim == 2:
            lines = np.stack([scaling.centre, scaling.gain, scaling.scale(scaling.fill)])
            return self.spline.after_scaling(values, lines)
        scaled = scaling.scale(values)
        return self.spline(scaled) if self.spline else scaled

    def unscale(self, encoded: Floats) -> Floats:
        if self.spline is None:
            return self.scaling.unscale(encoded)
        scaled = self.spline.inverse(encoded.astype(np.float64))
        return self.scaling.unscale(scaled, self._spans(self.spline, scaled))

    def rounded(self, values: Floats, digits: int) -> Floats:
        spans = self._spans(self.spline, self.scaling.scale(values)) if self.spline else None
        return self.scaling.rounded(values, digits, spans)

    def _spans(self, spline: Spline, scaled: Floats) -> Floats:
        """What the column's range would be if its scale were everywhere as at each value, and it had no wild one."""
        slopes, whole = spline.slopes_at(scaled) * self.scaling.gain, self.scaling.high - self.scaling.low
        spans = np.divide(_USUAL_RANGE, slopes, out=np.full_like(slopes, np.inf), where=slopes > 0)
        # Next to a wild value the scale is nearly flat, and that must not cost an honest value its digits.
        by_size = _USUAL_RANGE * (1 + np.abs(scaled)) / np.where(self.scaling.gain > 0, self.scaling.gain, 1)
        return np.asarray(np.minimum(np.minimum(spans, by_size), whole))

    def reader(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex], Floats]:
        matrix = _shared_matrix(inputs)
        if matrix is not None:
            return lambda rows: matrix[rows].astype(float, copy=False)
        return lambda rows: np.array([numbers(column, rows) for column in inputs], float).T

    def lowest(self) -> dict[str, float]:
        if not self.is_raw:
            return {}
        lows = zip(self.features, self.scaling.low.tolist(), strict=True)
        return {feature.name: low for feature, low in lows if not np.isnan(low)}


@dataclass(frozen=True, eq=False)
class SharedUnitBlock(NumberBlock):
    """The bands of a spectrum or the pixels of an image. Bending each its own way would destroy their shape."""

    spline_key = "shared_unit"
    shares_a_unit = True

    @classmethod
    def select(cls, columns: Sequence[Column], rows: RowIndex, settings: Settings) -> list[int]:
        return (
            spectrum_or_image(columns, rows) if settings.scaling == "spline" and not settings.corrects_spectra else []
        )

    @classmethod
    def claim(cls, features: Sequence[Feature], document: dict[str, Any]) -> list[int]:
        places = document[cls.spline_key]["columns"] if document.get(cls.spline_key) else []
        if len(set(places)) < len(places) or not set(places) <= set(NumberBlock.claim(features, document)):
            raise ValueError("its columns of one unit are not numbers")
        return list(json_values.indices(places, len(places), range(len(features))))


@dataclass(frozen=True, eq=False)
class CategoryBlock(ColumnBlock):
    """One-hot encoding. In a prototype, a column's dimensions are shares that sum to 1."""

    @classmethod
    def select(cls, columns: Sequence[Column], rows: RowIndex, settings: Settings) -> list[int]:
        return [at for at, column in enumerate(columns) if column.kind is Kind.NOMINAL]

    @classmethod
    def fit(cls, columns: Sequence[Column], places: Indices, rows: RowIndex, settings: Settings) -> Self:
        features = tuple(Feature.of(column, rows) for column in columns)
        shares = []
        for feature, column in zip(features, columns, strict=True):
            dimensions = feature.dimensions_of(column)[column.values[rows]]
            shares.append(np.bincount(dimensions, minlength=len(feature.categories)) / len(dimensions))
        return cls(features, places, Scaling.of_shares(np.concatenate(shares)))

    @classmethod
    def claim(cls, features: Sequence[Feature], document: dict[str, Any]) -> list[int]:
        return [at for at, feature in enumerate(features) if feature.kind is Kind.NOMINAL]

    def reader(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex], Floats]:
        lookups = [feature.dimensions_of(column) for feature, column in zip(self.features, inputs, strict=True)]

        def read(rows: RowIndex) -> Floats:
            lines = np.empty((self.starts[-1], len(inputs[0].values[rows])))
            for column, lookup, own in zip(inputs, lookups, np.split(lines, self.starts[1:-1]), strict=True):
                dimensions = lookup[column.values[rows]]
                own[:] = np.arange(len(own))[:, None] == dimensions
                own[:, dimensions < 0] = np.nan
            return lines.T

        return read

    def unscale(self, encoded: Floats) -> Floats:
        """Rounding the running total, instead of each share, keeps their sum at 1."""
        values = super().unscale(encoded)
        for shares in np.split(values, self.starts[1:-1], axis=1):
            ends = np.cumsum(shares, axis=1)
            shares[:] = np.diff((ends / ends[:, -1:]).round(DIGITS), prepend=0).round(DIGITS)
        return values


def value_columns(features: Sequence[Feature], values: Floats) -> list[list[Column]]:
    """For each feature, its column; or its leading category and then the share of each."""
    columns = []
    for feature, (start, stop) in zip(features, pairwise(dimension_starts(features).tolist()), strict=True):
        own = values[:, start:stop]
        if feature.kind is Kind.NOMINAL:
            leading = Column(feature.name, Kind.NOMINAL, own.argmax(axis=1), feature.categories, feature.unit)
            named = zip(feature.dimension_names, own.T, strict=True)
            columns.append([leading, *(Column(name, Kind.NUMERIC, shares) for name, shares in named)])
        else:
            columns.append([convert(Column(feature.name, Kind.NUMERIC, own[:, 0], unit=feature.unit), feature.kind)])
    return columns


def _shared_matrix(columns: Sequence[Column]) -> Floats | None:
    """If the columns are evenly spaced in the memory of one array, a view of them all, which spares gathering."""
    first = columns[0].values
    if first.base is None or len(columns) < 2:
        return None
    form, start = (first.dtype, first.strides, Kind.NUMERIC), first.ctypes.data
    step = columns[1].values.ctypes.data - start
    for at, column in enumerate(columns):
        values = column.values
        is_in_step = values.base is first.base and values.ctypes.data == start + at * step
        if not is_in_step or (values.dtype, values.strides, column.kind) != form:
            return None
    return as_strided(first, (len(first), len(columns)), (*first.strides, step), writeable=False)
