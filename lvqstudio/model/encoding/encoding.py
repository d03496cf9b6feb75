"""From a table's cells to the numbers that the engine sees, and back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices, chunks
from lvqstudio.engine.dataset import Bounds
from lvqstudio.engine.points import Points, dense
from lvqstudio.engine.spline import PartialSpline, Spline
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.block import Block
from lvqstudio.model.encoding.columns import CategoryBlock, ColumnBlock, NumberBlock, SharedUnitBlock
from lvqstudio.model.encoding.features import Feature, RowIndex, dimension_starts, dimensions_at, matching_columns
from lvqstudio.model.encoding.scaling import LIMIT, Scaling
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.encoding.spline_scaling import SPLINE_DECIMALS
from lvqstudio.model.encoding.words.block import WordsBlock
from lvqstudio.model.encoding.words.reading import Reading
from lvqstudio.model.task import Task

Item = TypeVar("Item")
SomeBlock = TypeVar("SomeBlock", bound=Block)

# In the order in which they take their columns.
COLUMN_BLOCKS: list[type[ColumnBlock]] = [WordsBlock, SpectrumBlock, SharedUnitBlock, NumberBlock, CategoryBlock]
MOST_ENCODED_CELLS = 1_000_000_000
_CELLS_WORTH_COMPILING = 3_000_000


@dataclass(frozen=True, eq=False)
class Encoding:
    """A list of blocks, as in scikit-learn's ColumnTransformer. Features stay in the order of the table's columns.

    Only column blocks can stand side by side; a block of documents or of sequences is alone in its list.
    """

    blocks: tuple[Block, ...]

    @classmethod
    def fit(
        cls, columns: Sequence[Column], rows: Indices, settings: Settings, words: WordsBlock | None = None
    ) -> "Encoding":
        """Learn an encoding of columns from these rows alone, which must ascend. `words` has taken the text columns."""
        index = slice(None) if len(rows) == len(columns[0].values) else rows  # a slice copies no column
        left = np.delete(np.arange(len(columns)), words.places if words else [])
        blocks: list[ColumnBlock] = [words] if words else []
        for block_type in COLUMN_BLOCKS:
            if chosen := block_type.select([columns[at] for at in left.tolist()], index, settings):
                places, left = left[chosen], np.delete(left, chosen)
                blocks.append(block_type.fit([columns[at] for at in places], places, index, settings))
        encoding = cls(tuple(_in_one_unit(blocks) if settings.scaling == "none" else blocks))
        if len(rows) * encoding.width > MOST_ENCODED_CELLS:
            raise InputError(
                f"{len(rows):,} rows of {encoding.width:,} numbers (each category counts as one) are more than the "
                f"limit of {MOST_ENCODED_CELLS:,}. Ignore columns that have many categories, or use fewer rows."
            )
        return encoding

    @classmethod
    def from_entry(cls, document: dict[str, Any]) -> "Encoding":
        """An encoding of columns, from a model file."""
        features = tuple(map(Feature.from_entry, document["columns"]))
        starts, is_free = dimension_starts(features), np.ones(len(features), bool)
        scaling = Scaling.from_entry(document["encoding"], starts[-1])
        blocks = []
        for block_type in COLUMN_BLOCKS:
            places = np.array([at for at in block_type.claim(features, document) if is_free[at]], np.intp)
            if len(places):
                own = tuple(features[at] for at in places)
                blocks.append(block_type.from_entry(own, places, scaling.take(dimensions_at(places, starts)), document))
                is_free[places] = False
        if not blocks:
            raise ValueError("it has no columns")
        return cls(tuple(blocks))

    def entry(self) -> dict[str, Any]:
        """Its keys in a model file. Column blocks share the list of columns and the scaling."""
        entry: dict[str, Any] = {}
        if self.kind.has_columns:
            columns = [feature.entry() for feature in self.features]
            # Every model file has the key "spectrum", whether or not a block fills it in.
            entry = {"columns": columns, "spectrum": None, "encoding": self.scaling.entry()}
        for block in self.blocks:
            entry |= block.entry()
        return entry

    def take(self, kept: Indices) -> "Encoding":
        """An encoding of only the columns at these places, which ascend."""
        blocks = []
        for block in self.blocks:
            own = np.flatnonzero(np.isin(block.places, kept))
            if len(own):
                assert isinstance(block, ColumnBlock)
                blocks.append(block.take(own, kept.searchsorted(block.places[own])))
        return Encoding(tuple(blocks))

    def cross_fitted(self, task: Task, rows: Indices | None = None) -> "Encoding":
        """For the table whose `rows` it was fitted to. Their texts are read as if each had been held out.

        Words fit the texts that they were weighed on far better than new ones, which would flatter the text.
        """
        rows = task.rows if rows is None else rows
        if not self.readings:
            return self
        return Encoding(tuple(b.cross_fitted(task, rows) if isinstance(b, WordsBlock) else b for b in self.blocks))

    @cached_property
    def readings(self) -> dict[int, Reading]:
        """Those of the text columns beside others, by their places."""
        block = self.find(WordsBlock)
        return dict(zip(block.places.tolist(), block.readings, strict=True)) if block else {}

    def suited_to(self, count: int) -> "Encoding":
        """The same encoding, in the form that is quickest for so many cases."""
        if count * self.width < _CELLS_WORTH_COMPILING or self.is_affine:
            return self
        return Encoding(tuple(block.compiled() for block in self.blocks))

    def find(self, block_type: type[SomeBlock]) -> SomeBlock | None:
        return next((block for block in self.blocks if isinstance(block, block_type)), None)

    def block(self, block_type: type[SomeBlock]) -> SomeBlock:
        """For code that is reached only with such a block."""
        found = self.find(block_type)
        assert found
        return found

    @property
    def kind(self) -> CaseKind:
        return self.blocks[0].kind.cut(self.blocks[0].window)

    @property
    def is_affine(self) -> bool:
        return all(block.is_affine for block in self.blocks)

    @property
    def is_raw(self) -> bool:
        return all(block.is_raw for block in self.blocks)

    @property
    def notes(self) -> list[str]:
        return [block.note for block in self.blocks if block.note]

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return self._in_order([block.features for block in self.blocks])

    @cached_property
    def inputs(self) -> tuple[Feature, ...]:
        """The columns that a new table must have."""
        return self._in_order([block.inputs for block in self.blocks])

    @cached_property
    def parts(self) -> tuple[Feature, ...]:
        """The columns, terms or channels."""
        return self._in_order([block.parts for block in self.blocks])

    def by_part(self, by_dimension: Floats) -> Floats:
        """Sums over the dimensions of each of `parts`."""
        return np.array(self._in_order([block.by_part(own).tolist() for block, own in self._split(by_dimension)]))

    @cached_property
    def raw_features(self) -> NDArray[np.bool_]:
        """Whether each feature's value is a cell of the table."""
        return np.array(self._in_order([[block.is_raw] * len(block.features) for block in self.blocks]))

    @cached_property
    def starts(self) -> Indices:
        """Each feature's first dimension, and after them the number of dimensions."""
        return dimension_starts(self.features)

    @property
    def width(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def dimension_names(self) -> list[str]:
        return [name for feature in self.features for name in feature.dimension_names]

    def feature_at(self, dimension: int) -> Feature:
        return self.features[self.starts.searchsorted(dimension, "right") - 1]

    @cached_property
    def is_share(self) -> NDArray[np.bool_]:
        """Whether each dimension is a category's share."""
        return np.repeat([feature.kind is Kind.NOMINAL for feature in self.features], np.diff(self.starts))

    @cached_property
    def scaling(self) -> Scaling:
        return Scaling(*self._joined([block.scaling.lines for block in self.blocks]))

    def lowest(self) -> dict[str, float]:
        return {name: low for block in self.blocks for name, low in block.lowest().items()}

    def spreads(self) -> Floats:
        """What scaling divided each number by, with a mean square of 1; 1 for the other dimensions."""
        spreads, gain = np.ones(self.width), self.scaling.gain
        varying = ~self.is_share & (gain > 0)
        if varying.any():
            relative = gain[varying].min() / gain[varying]
            spreads[varying] = relative / np.sqrt(np.mean(relative**2))
        return spreads

    def inseparable(self) -> Indices:
        """The columns that are one measurement, as the bands of a spectrum are, and so are kept or dropped together."""
        block = self.find(SharedUnitBlock)
        return block.places if block else np.zeros(0, np.intp)

    def with_splines_of(self, other: "Encoding") -> "Encoding":
        """With the other's scales where it has them for the very same columns, so that its distance still holds."""
        blocks: list[Block] = []
        for block in self.blocks:
            old = next((each for each in other.blocks if type(each) is type(block)), None)
            is_spline = isinstance(block, NumberBlock) and block.spline
            if is_spline and isinstance(old, NumberBlock) and old.spline and old.features == block.features:
                scaling = replace(block.scaling, centre=old.scaling.centre, gain=old.scaling.gain)
                blocks.append(replace(old, places=block.places, scaling=scaling))
            else:
                blocks.append(block)
        return Encoding(tuple(blocks))

    def scales(self) -> PartialSpline | None:
        """The identity on encoded values, with the knots at which training may reshape the columns' splines."""
        for block, dimensions in zip(self.blocks, self._dimensions, strict=True):
            if isinstance(block, NumberBlock) and block.spline and not block.shares_a_unit:
                heights = block.spline.heights
                # A column of two values has no shape.
                shaped = np.flatnonzero((np.diff(heights[1:-1], axis=0) > 0).sum(axis=0) > 1)
                identity = Spline(heights, heights).take(shaped)
                return PartialSpline(dimensions[shaped], identity) if len(shaped) else None
        return None

    def reshaped(self, learned: PartialSpline) -> "Encoding":
        """With the heights that training has given to its `scales`."""
        blocks: list[Block] = []
        for block, dimensions in zip(self.blocks, self._dimensions, strict=True):
            if isinstance(block, NumberBlock) and block.spline and learned.dimensions[0] in dimensions:
                heights = block.spline.heights.copy()
                heights[:, dimensions.searchsorted(learned.dimensions)] = learned.spline.heights
                blocks.append(replace(block, spline=Spline(block.spline.knots, heights.round(SPLINE_DECIMALS))))
            else:
                blocks.append(block)
        return Encoding(tuple(blocks))

    def bounds(self, keep_in_range: bool) -> Bounds:
        low, high = self.encoded_range.astype(np.float32)
        if not keep_in_range:
            low[~self.is_share], high[~self.is_share] = -LIMIT, LIMIT
        nominal = np.flatnonzero(self.is_share[self.starts[:-1]])
        return Bounds(low, high, np.column_stack([self.starts[nominal], self.starts[nominal + 1]]))

    @property
    def encoded_range(self) -> Floats:
        return self.scale(np.stack([self.scaling.low, self.scaling.high]))

    def cases(self, table: Table) -> Table:
        """The table with a row for each case, as the methods below take it."""
        return self.blocks[0].cases(table)

    def encode(self, cases: Table, rows: Indices, dtype: DTypeLike = np.float32) -> Points:
        if not self.kind.has_columns:  # sparse rows and sequences do not fit the array below
            [(block, inputs)] = self._with_inputs(cases)
            return block.encoder(inputs, cases)(rows, dtype)
        encoded = np.empty((len(rows), self.width), dtype)
        for part, piece in self.suited_to(len(rows)).pieces(cases, rows):
            encoded[part] = piece
        return encoded

    def pieces(self, cases: Table, rows: Indices) -> Iterator[tuple[slice, Points]]:
        """The encoded rows in float64, a bounded number at a time."""
        encoders = [block.encoder(inputs, cases) for block, inputs in self._with_inputs(cases)]
        for part, index in self._chunks(cases, rows):
            pieces = [encode(index, float) for encode in encoders]
            yield part, pieces[0] if len(pieces) == 1 else self._joined(list(map(dense, pieces)))

    def dimension_values(self, cases: Table, rows: Indices, size_factor: int = 1) -> Iterator[tuple[slice, Floats]]:
        """As `pieces`, but in the table's units, with NaN for a missing value or an unseen category."""
        readers = [block.reader(inputs, cases) for block, inputs in self._with_inputs(cases)]
        for part, index in self._chunks(cases, rows, size_factor):
            yield part, self._joined([read(index) for read in readers])

    def scale(self, values: Floats) -> Floats:
        """Values in the table's units as encoded numbers."""
        if self.is_affine:  # in one pass
            return self.scaling.scale(values)
        return self._joined([block.scale(own) for block, own in self._split(values)])

    def unscale(self, encoded: Floats, keep_in_range: bool) -> Floats:
        values = self._joined([block.unscale(own) for block, own in self._split(encoded)])
        return np.ascontiguousarray(np.clip(values, self.scaling.low, self.scaling.high) if keep_in_range else values)

    def rounded(self, values: Floats, digits: int) -> Floats:
        return self._joined([block.rounded(own, digits) for block, own in self._split(values)])

    def is_strange(self, x: Points) -> NDArray[np.bool_]:
        if len(self.blocks) == 1:
            return self.blocks[0].is_strange(x)
        return np.asarray(np.any([block.is_strange(own) for block, own in self._split(dense(x))], axis=0))

    def far_outside(self, x: Floats) -> NDArray[np.bool_]:
        return self._joined([block.far_outside(own).astype(float) for block, own in self._split(x)]) > 0

    def to_columns(self, prototypes: Floats, lengths: Indices | None = None) -> tuple[Indices, list[Column]]:
        """Prototypes in the table's units as columns, with the prototype to which each row belongs."""
        owners, columns = zip(*(block.to_columns(own, lengths) for block, own in self._split(prototypes)), strict=True)
        return owners[0], [column for of_feature in self._in_order(columns) for column in of_feature]

    def from_columns(self, table: Table) -> tuple[Indices, Floats]:
        """The reverse, but encoded. A file that has no names must have a column for each dimension, in order."""
        if self.kind.has_columns and not table.named:
            if len(table.columns) != self.width:
                raise InputError(
                    f"The prototypes in {table.name} have {len(table.columns)} values each, but the table's features "
                    f"need {self.width}. Choose a codebook that was made for these columns."
                )
            named = zip(table.columns, self.dimension_names, strict=True)
            table = replace(table, columns=tuple(replace(column, name=name) for column, name in named))
        owners, values = zip(*(block.from_columns(table) for block in self.blocks), strict=True)
        return owners[0], self._joined(values)

    def _with_inputs(self, cases: Table) -> list[tuple[Block, list[Column]]]:
        columns = matching_columns(self.inputs, cases.measured)
        if len(self.blocks) == 1:
            return [(self.blocks[0], columns)]
        return [(block, [columns[at] for at in block.places]) for block in self.blocks]

    def _chunks(self, cases: Table, rows: Indices, size_factor: int = 1) -> Iterator[tuple[slice, RowIndex]]:
        size = size_factor * min(block.cases_per_piece for block in self.blocks)
        for part in chunks(len(rows), 1, size):
            yield part, part if len(rows) == len(cases) else rows[part]  # a slice copies no column

    @cached_property
    def _dimensions(self) -> list[Indices]:
        return [dimensions_at(block.places, self.starts) for block in self.blocks]

    def _split(self, values: Floats) -> list[tuple[Block, Floats]]:
        if len(self.blocks) == 1:
            return [(self.blocks[0], values)]
        return [
            (block, values[..., dimensions]) for block, dimensions in zip(self.blocks, self._dimensions, strict=True)
        ]

    def _joined(self, by_block: Sequence[Floats]) -> Floats:
        """The reverse of `_split`. It is filled transposed, so that each dimension is one run of memory."""
        if len(by_block) == 1:
            return by_block[0]
        lines = np.empty((self.width, *by_block[0].shape[:-1]))
        for values, dimensions in zip(by_block, self._dimensions, strict=True):
            lines[dimensions] = values.T
        return lines.T

    def _in_order(self, by_block: Sequence[Sequence[Item]]) -> tuple[Item, ...]:
        """From an item for each feature of each block, to the order of the table's columns."""
        items = [item for own in by_block for item in own]
        if len(by_block) == 1:
            return tuple(items)
        return tuple(items[at] for at in np.argsort(np.concatenate([block.places for block in self.blocks])))


def _in_one_unit(blocks: list[ColumnBlock]) -> list[ColumnBlock]:
    """With no scaling, a block still shrinks or stretches extreme numbers. All blocks must do so by one factor."""
    gains = [block.scaling.gain.max() for block in blocks if isinstance(block, NumberBlock)]
    least = min((gain for gain in gains if gain > 0), default=1)

    def rescale(block: NumberBlock) -> NumberBlock:
        return replace(block, scaling=replace(block.scaling, gain=np.where(block.scaling.gain > 0, least, 0)))

    return [rescale(block) if isinstance(block, NumberBlock) else block for block in blocks]
