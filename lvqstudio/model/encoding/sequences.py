"""Sequences, frame by frame."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from lvqstudio.catalogue.kinds import SEQUENCES
from lvqstudio.catalogue.settings import MOST_FRAMES, Settings
from lvqstudio.data.column import Column
from lvqstudio.data.limits import MAX_CELLS
from lvqstudio.data.sequences import gathered
from lvqstudio.data.table import Frames, SequenceLayout, Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import Points, Sequences, dense
from lvqstudio.model import json_values
from lvqstudio.model.encoding.block import Block, bookkeeping_column, long_form
from lvqstudio.model.encoding.courses import COURSES, VALUES, Course
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import Feature, RowIndex
from lvqstudio.model.encoding.scaling import Scaling

FRAME_COLUMN = "frame"
_MOST_FRAMES_BY_DEFAULT = 200


@dataclass(frozen=True, eq=False)
class SequenceBlock(Block):
    """The features are those of a prototype: each channel of the course at each of its frames."""

    kind = SEQUENCES

    frame: Encoding  # of one frame of the course
    length: int
    layout: SequenceLayout
    channels: tuple[Feature, ...]  # of the table
    course: Course
    band: float

    @classmethod
    def of(
        cls,
        frame: Encoding,
        length: int,
        layout: SequenceLayout,
        channels: tuple[Feature, ...],
        course: Course,
        band: float,
    ) -> "SequenceBlock":
        features = tuple(replace(each, name=f"{each.name}@{at + 1}") for at in range(length) for each in frame.features)
        scaling = Scaling(*np.tile(frame.scaling.lines, length))
        return cls(features, np.arange(len(features)), scaling, frame, length, layout, channels, course, band)

    @classmethod
    def fit(
        cls, columns: Sequence[Column], frames: Frames, rows: Indices, settings: Settings, holds_longest: bool
    ) -> "SequenceBlock":
        course = Course(settings.representation or VALUES, settings.resolution or MOST_FRAMES)
        points, lengths = course.apply(columns, frames, rows)
        usual = settings.frames or min(np.median(lengths), _MOST_FRAMES_BY_DEFAULT)
        length = lengths.max() if holds_longest else usual
        if settings.scaling == "spline":  # bending a channel would change the shape of its curves
            settings = replace(settings, scaling="standard")
        frame = Encoding.fit(points.columns, np.arange(len(points)), settings)
        own = {feature.name: feature for feature in frame.features}
        channels = tuple(own.get(column.name) or Feature.of(column, slice(0)) for column in columns)
        band = 1.0 if settings.band is None else settings.band
        return cls.of(frame, int(length), frames.layout, channels, course, band)

    @classmethod
    def from_entry(cls, entry: dict[str, Any], frame: Encoding) -> "SequenceBlock":
        """Older files have no course, channels or band."""
        lengths = range(1, MOST_FRAMES + 1)
        course = Course(entry.get("course", VALUES), json_values.whole(entry.get("resolution", MOST_FRAMES), lengths))
        channels = tuple(map(Feature.from_entry, entry["channels"])) if "channels" in entry else frame.features
        band = float(json_values.numbers(entry.get("band", 1), ()))
        if course.name not in COURSES or not 0 <= band <= 1:
            raise ValueError("its sequences are prepared in no known way")
        if not frame.is_affine:
            raise ValueError("its channels have splines")
        return cls.of(frame, json_values.whole(entry["length"], lengths), read_layout(entry), channels, course, band)

    def entry(self) -> dict[str, Any]:
        own = {
            "length": self.length,
            "course": self.course.name,
            "resolution": self.course.resolution,
            "band": self.band,
        }
        if self.course.name != VALUES:
            own["channels"] = [each.entry() for each in self.channels]
        return self.frame.entry() | {"sequences": asdict(self.layout) | own}

    @property
    def settings(self) -> dict[str, Any]:
        """Those that lead to such a block."""
        course = self.course
        return {
            "frames": self.length,
            "representation": course.name,
            "resolution": course.resolution,
            "band": self.band,
        }

    @property
    def inputs(self) -> tuple[Feature, ...]:
        return self.channels

    @property
    def parts(self) -> tuple[Feature, ...]:
        return self.frame.features

    def by_part(self, by_dimension: Floats) -> Floats:
        return self.frame.by_part(by_dimension.reshape(self.length, -1).sum(axis=0))

    def lowest(self) -> dict[str, float]:
        return self.frame.lowest()

    @property
    def window(self) -> int:
        return self.layout.window

    def cases(self, table: Table) -> Table:
        return gathered(table, self.layout)

    def encoder(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex, DTypeLike], Points]:
        assert cases.frames
        return partial(self._encoded, inputs, cases.frames)

    def _encoded(self, inputs: Sequence[Column], frames: Frames, rows: RowIndex, dtype: DTypeLike) -> Sequences:
        named = [
            replace(column, name=own.name, unit=own.unit) for column, own in zip(inputs, self.channels, strict=True)
        ]
        points, lengths = self.course.apply(named, frames, np.arange(len(frames.starts))[rows])
        values = dense(self.frame.encode(points, np.arange(len(points)), dtype))
        return Sequences.of_lengths(values, lengths, self.length, self.band)

    def unscale(self, encoded: Floats) -> Floats:
        return self.frame.unscale(encoded.reshape(-1, self.frame.width), keep_in_range=False).reshape(encoded.shape)

    def to_columns(self, prototypes: Floats, lengths: Indices | None) -> tuple[Indices, list[list[Column]]]:
        """A row for each frame. `lengths` are those of the prototypes, if some are padded."""
        lengths = np.full(len(prototypes), self.length) if lengths is None else lengths
        owners, frames = np.nonzero(np.arange(self.length) < lengths[:, None])
        values = prototypes.reshape(len(prototypes), self.length, -1)[owners, frames]
        return owners, [[bookkeeping_column(FRAME_COLUMN, frames + 1), *self.frame.to_columns(values)[1]]]

    def from_columns(self, table: Table) -> tuple[Indices, Floats]:
        owners, numbers = long_form(table, [FRAME_COLUMN], self.kind)
        _, frames = self.frame.from_columns(table)
        in_order = frames[np.lexsort((numbers, owners))]
        return owners, Sequences.of_lengths(in_order, np.bincount(owners), self.length).toarray()


def read_layout(entry: dict[str, Any]) -> SequenceLayout:
    sequence, time = (None if entry[key] is None else str(entry[key]) for key in ("sequence", "time"))
    window = json_values.whole(entry.get("window", 0), range(MAX_CELLS))
    layout = SequenceLayout(sequence, time, tuple(map(str, entry["series"])), window)
    if bool(layout.sequence) == bool(layout.series):
        raise ValueError("it does not say what a sequence is")
    return layout
