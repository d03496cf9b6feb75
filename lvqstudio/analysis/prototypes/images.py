"""Columns that are the pixels of an image, whether or not a model uses them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, isqrt
from weakref import WeakKeyDictionary

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.summary.axes import Scale
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model.codebook_table import offered_features, offered_values
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import Feature, dimension_starts
from lvqstudio.model.encoding.series import image_width, numbered_run
from lvqstudio.model.model import Model

_FEWEST_PIXELS = 10
_EXAMPLES, _FEWEST_EXAMPLES = 500, 10

_layouts: WeakKeyDictionary[Encoding, dict[bool, "ImageLayout | None"]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Pictures:
    """Images with their names. Shades run from 0 to 1, and NaN is a pixel that is not known."""

    images: Floats
    names: tuple[str, ...]
    signed: int | None = None  # this one holds pushes instead, in percentage points
    caption: str = ""


@dataclass(frozen=True, eq=False)
class ImageLayout:
    """The pixels' names, line by line, and the values that are drawn white and black."""

    names: tuple[str, ...]
    width: int
    low: float
    high: float

    @classmethod
    def of_model(cls, model: Model, table: Table | None) -> "ImageLayout | None":
        """A table of cases, if there is one, also knows the pixels that the model was never offered."""
        table = table if table and len(table) >= _FEWEST_EXAMPLES else None
        if not model.encoding.kind.has_columns:
            return None
        known = _layouts.setdefault(model.encoding, {})
        if (table is None) not in known:
            layout = cls.of_table(table) if table else None
            if layout is None or {feature.name for feature in model.encoding.features}.isdisjoint(layout.names):
                layout = cls._found(offered_features(model), _by_column(model))
            known[table is None] = layout
        return known[table is None]

    @classmethod
    def of_table(cls, table: Table) -> "ImageLayout | None":
        return cls._found(table.columns, table)

    @classmethod
    def _found(cls, columns: Sequence[Feature | Column], cases: Table | Floats) -> "ImageLayout | None":
        run, numbers = numbered_run(columns)
        if len(run) < _FEWEST_PIXELS or not (numbers.shape[1] == 2 or isqrt(len(run)) ** 2 == len(run)):
            return None
        names = [columns[at].name for at in run]
        rows = np.arange(0, len(cases), ceil(len(cases) / _EXAMPLES) or 1)
        examples = _cells(cases, names, rows) if isinstance(cases, Table) else cases[rows][:, run]
        if np.isnan(examples).all():
            return None
        scale = Scale.of(examples)
        width = image_width(np.nan_to_num(examples, nan=scale.low).clip(scale.low, scale.high), numbers)
        order = np.lexsort(numbers.T[::-1]) if numbers.shape[1] == 2 else range(len(run))
        return cls(tuple(names[at] for at in order), width, scale.low, scale.high) if width else None

    @property
    def key(self) -> str:
        return f"Shades run from {self.low:.4g} to {self.high:.4g}."

    def of_rows(self, table: Table, rows: Indices) -> Floats:
        return self._shades(_cells(table, self.names, rows))

    def of_prototypes(self, model: Model, which: Sequence[int] | None = None) -> Floats:
        """An unused pixel has the value that is typical of the prototype's rows."""
        values = np.pad(
            _by_column(model)[slice(None) if which is None else list(which)], [(0, 0), (0, 1)], constant_values=np.nan
        )
        places = {feature.name: at for at, feature in enumerate(offered_features(model))}
        return self._shades(values[:, [places.get(name, -1) for name in self.names]])

    def of_values(self, by_name: Mapping[str, float]) -> Floats:
        """One image, with 0 for the other pixels."""
        return self._grids(np.array([[by_name.get(name, 0) for name in self.names]], float))

    def _shades(self, values: Floats) -> Floats:
        return self._grids(((values - self.low) / (self.high - self.low or 1)).clip(0, 1))

    def _grids(self, lines: Floats) -> Floats:
        padded = np.pad(lines, [(0, 0), (0, -len(self.names) % self.width)])
        return padded.reshape(len(lines), padded.shape[1] // self.width, self.width)


def _by_column(model: Model) -> Floats:
    return offered_values(model)[:, dimension_starts(offered_features(model))[:-1]]


def _cells(table: Table, names: Sequence[str], rows: Indices) -> Floats:
    columns, unknown = map(table.by_name.get, names), np.full(len(rows), np.nan)
    return np.array([c.values[rows] if c and c.kind is Kind.NUMERIC else unknown for c in columns], float).T
