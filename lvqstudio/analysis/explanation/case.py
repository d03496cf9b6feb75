"""One row as a model sees it, and the other values that each of its columns could have."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.summary.axes import Scale
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model.encoding.features import Feature, dimensions_at, matching_columns, number_features
from lvqstudio.model.model import Model

_LONGEST_EXACT = 6  # characters
_STAND_INS = 100
_MOST_DECIMALS = 6
_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"


@dataclass(frozen=True, eq=False)
class Case:
    """For a model of rows. Columns go by their position among the encoding's features."""

    model: Model
    x: Floats  # encoded
    values: Floats  # by dimension, in the table's units; NaN for a missing value or an unseen category
    columns: list[Column]
    row: int
    known: TrainingRows | None = None

    @classmethod
    def of(cls, model: Model, table: Table, row: int, known: TrainingRows | None = None) -> "Case":
        encoding = model.encoding
        [(_, values)] = encoding.dimension_values(table, np.array([row]))
        columns = matching_columns(encoding.inputs if encoding.readings else encoding.features, table)
        return cls(model, encoding.scale(values)[0], values[0], columns, row, known)

    @cached_property
    def is_filled(self) -> NDArray[np.bool_]:
        """Whether the model takes each column as typical, for want of a value that it knows."""
        return np.asarray(np.isnan(self.values[self.model.encoding.starts[:-1]]))

    @cached_property
    def can_vary(self) -> NDArray[np.bool_]:
        """Whether each column could be given another value: not one that was constant, nor a corrected band."""
        encoding = self.model.encoding
        return np.asarray(
            encoding.raw_features & (np.maximum.reduceat(encoding.scaling.gain, encoding.starts[:-1]) > 0)
        )

    def dimensions(self, column: int) -> slice:
        return slice(*self.model.encoding.starts[column : column + 2].tolist())

    def text(self, column: int) -> str:
        """Its value, with the unit."""
        feature, cells = self.model.encoding.features[column], self.columns[column]
        text = cell_text(cells, self.row)
        if text and feature.kind is Kind.NUMERIC:
            return feature.text(cells.values[self.row], exact=len(text) <= _LONGEST_EXACT)
        return text or "unknown"

    def described(self, column: int) -> str:
        if column in self.model.encoding.readings:
            return self.model.encoding.features[column].name
        return f"{self.model.encoding.features[column].bare_name}{_EQUALS}{self.text(column)}"

    def feature(self, column: int) -> Feature:
        """Older files do not say which columns are coded or whole, but the training rows do."""
        feature = self.model.encoding.features[column]
        if feature.kind is not Kind.NUMERIC or feature.codes or feature.is_whole or not self.known:
            return feature
        [seen] = number_features(matching_columns([feature], self.known.task.table), self.known.sample)
        return replace(feature, codes=seen.codes, is_whole=seen.is_whole)

    def real_values(self, column: int, values: Floats) -> Floats:
        """The nearest that a case could have: codes, whole days, or numbers with the decimals of the training rows."""
        feature = self.model.encoding.features[column]
        if feature.kind is Kind.DATE:
            return values.round()
        if self.known and not (feature.codes or feature.is_whole):
            seen = self.known.values[:, self.dimensions(column).start]
            for decimals in range(_MOST_DECIMALS):
                if np.allclose(seen.round(decimals), seen, rtol=1e-12, atol=0, equal_nan=True):
                    return self.feature(column).real_values(values.round(decimals) + 0.0)
        return self.feature(column).real_values(values)

    def scale(self, column: int) -> Scale:
        """That of a number's training values. Without them, the encoding's scale tells how they were spread."""
        encoding, dimension = self.model.encoding, self.dimensions(column).start
        if self.known:
            return Scale.of(self.known.values[:, dimension])
        alone, ends = encoding.take(np.array([column])), self.model.usual_range()[:, [dimension]]
        first, last = alone.scale(ends)
        inner = alone.unscale(np.linspace(first, last, _STAND_INS)[1:-1], keep_in_range=True)
        return Scale.of(np.append(inner, ends).clip(*ends))

    def with_values(self, columns: Indices, values: Floats) -> Floats:
        """Encoded copies of the case, one for each line of values for these columns' dimensions."""
        encoding, copies = self.model.encoding, np.tile(self.x, (len(values), 1))
        dimensions = dimensions_at(columns, encoding.starts)
        copies[:, np.sort(dimensions)] = encoding.take(np.sort(columns)).scale(values[:, dimensions.argsort()])
        return copies
