"""The part of an encoding that deals with one sort of input."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from lvqstudio.catalogue.kinds import ROWS, CaseKind
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import convert
from lvqstudio.engine.arrays import CHUNK_CELLS, Floats, Indices
from lvqstudio.engine.points import Points, dense
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.features import Feature, RowIndex, dimension_starts
from lvqstudio.model.encoding.scaling import Scaling
from lvqstudio.phrases import listed

NAME_COLUMN = "prototype"
BEYOND_RANGE = 0.5  # of the range


@dataclass(frozen=True, eq=False)
class Block(ABC):
    """It encodes some input columns, turns prototypes back, names its parts and writes its entry in a model file.

    It has three lists, which are one and the same for plain columns:

    - `inputs`: the columns that a table must have;
    - `features`: what a prototype consists of, such as terms, or each channel at each frame;
    - `parts`: what an explanation shares a decision out among, such as terms or channels.

    A feature has one dimension in the encoded vector, or one for each category. The arrays that a block takes and gives
    have only its own dimensions.
    """

    kind: ClassVar[CaseKind] = ROWS
    is_raw: ClassVar[bool] = False  # what `reader` gives is the table's cells, so a prototype could be typed in
    note: ClassVar[str] = ""  # for whoever reads a prototype's values

    features: tuple[Feature, ...]
    places: Indices  # the index of each of them in `Encoding.features`
    scaling: Scaling

    @abstractmethod
    def encoder(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex, DTypeLike], Points]:
        """A function that encodes any of the cases. What is the same for all of them is done here, once."""

    @abstractmethod
    def entry(self) -> dict[str, Any]:
        """Its keys in a model file."""

    @abstractmethod
    def to_columns(self, prototypes: Floats, lengths: Indices | None) -> tuple[Indices, list[list[Column]]]:
        """Prototypes as a table: the prototype to which each row belongs, and the columns for each of `places`."""

    @abstractmethod
    def from_columns(self, table: Table) -> tuple[Indices, Floats]:
        """The reverse: the prototype of each row, and the encoded prototypes."""

    def reader(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex], Floats]:
        """As `encoder`, but in the table's units, with NaN for a missing value or an unseen category."""
        encode = self.encoder(inputs, cases)
        return lambda rows: self.unscale(dense(encode(rows, float)))

    def compiled(self) -> Self:
        """The same block, but quicker on many cases at the price of loading Numba."""
        return self

    def scale(self, values: Floats) -> Floats:
        return self.scaling.scale(values)

    def unscale(self, encoded: Floats) -> Floats:
        return self.scaling.unscale(encoded)

    def rounded(self, values: Floats, digits: int) -> Floats:
        """Values in the table's units, as they are suggested to a reader."""
        return self.scaling.rounded(values, digits)

    @property
    def is_affine(self) -> bool:
        """Whether encoding is just `scaling` of what `reader` gives."""
        return False

    @property
    def inputs(self) -> tuple[Feature, ...]:
        return self.features

    @property
    def parts(self) -> tuple[Feature, ...]:
        return self.features

    @property
    def window(self) -> int:
        """The time points of a case, if recordings are cut into windows."""
        return 0

    def by_part(self, by_dimension: Floats) -> Floats:
        return np.add.reduceat(by_dimension, self.starts[:-1])

    def cases(self, table: Table) -> Table:
        """The table with a row for each case."""
        return table

    def lowest(self) -> dict[str, float]:
        """The least value that each input had in training, if that is known."""
        return {}

    def is_strange(self, x: Points) -> NDArray[np.bool_]:
        """Whether each encoded case is unlike all training, whatever the prototypes."""
        return np.asarray(self.far_outside(dense(x)).any(axis=1))

    def far_outside(self, x: Floats) -> NDArray[np.bool_]:
        """Whether each encoded value lies far outside the training range. Under a spline none does."""
        low, high = self.scale(np.stack([self.scaling.low, self.scaling.high]))
        room = BEYOND_RANGE * (high - low)
        return np.asarray((x < low - room) | (x > high + room))

    @property
    def cases_per_piece(self) -> int:
        return max(CHUNK_CELLS // len(self.scaling.gain), 1)

    @cached_property
    def starts(self) -> Indices:
        return dimension_starts(self.features)


def bookkeeping_column(name: str, values: Floats | Indices) -> Column:
    """A column of an exported codebook that is not a feature."""
    return Column(name, Kind.NUMERIC, values.astype(float), role=Role.IGNORED)


def long_form(table: Table, keys: Sequence[str], kind: CaseKind) -> tuple[Indices, Floats]:
    """For a codebook with several rows per prototype: the prototype of each row, and the numbers in its last key."""
    keys = [NAME_COLUMN, *keys]
    columns = table.columns[: len(keys)]
    if [column.name.split(" (")[0] for column in columns] != keys or any(
        column.is_missing().any() for column in columns
    ):
        raise InputError(
            f"A start for {kind} begins with the columns {listed(keys)}, with no missing values, and {table.name} "
            f"does not. Choose a codebook that was exported from a model of {kind}."
        )
    return pd.factorize(columns[0].values)[0], convert(columns[-1], Kind.NUMERIC).values
