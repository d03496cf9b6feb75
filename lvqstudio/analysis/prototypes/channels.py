"""Sequences as curves, in one small plot for each channel."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import Points, Sequences
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.engine.warping import Warping
from lvqstudio.model.encoding.courses import SLOPES, VALUES_AND_SLOPES
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.model import Model

FEWEST_IN_A_BAND = 5  # sequences; the quartiles of fewer would be the sequences themselves
_MOST_CHANNELS, _MOST_POINTS, _BAND_POINTS = 12, 600, 200


@dataclass(frozen=True, eq=False)
class SequenceCurve:
    frames: Floats  # in the table's units, a column for each channel shown; it is drawn across the whole width
    label: int | None  # the class whose colour it takes
    bold: bool
    band: Floats | None = None  # the lower and upper limits of a shaded area, each shaped as `frames` but of any length
    is_case: bool = False  # the sequence that is being explained

    @classmethod
    def of(cls, frames: Floats, label: int | None) -> "SequenceCurve":
        """A long one keeps the least and the greatest value of each short span, so that no spike is lost."""
        if len(frames) > _MOST_POINTS:
            starts = np.arange(_MOST_POINTS // 2) * len(frames) // (_MOST_POINTS // 2)
            extremes = np.stack([each.reduceat(frames, starts) for each in (np.minimum, np.maximum)], axis=1)
            frames = extremes.reshape(_MOST_POINTS, -1)
        return cls(frames, label, bold=False)


def middle_half(sequences: Sequence[Floats], label: int) -> SequenceCurve:
    """The median of some sequences at each share of their length, with the band between their quartiles."""
    shares = np.linspace(0, 1, min(max(map(len, sequences)), _BAND_POINTS))
    values = np.stack([each[(shares * (len(each) - 1)).round().astype(np.intp)] for each in sequences], axis=-1)
    low, median, high = quantiles(values.reshape(-1, len(sequences)), (0.25, 0.5, 0.75)).reshape(3, len(shares), -1)
    return SequenceCurve(median, label, False, np.stack([low, high]))


@dataclass(frozen=True, eq=False)
class ChannelCurves:
    names: list[str]
    curves: tuple[SequenceCurve, ...]
    classes: tuple[str, ...]
    caption: str
    pairs: Indices | None = None  # the aligned frames of the first two curves, drawn one above the other

    def table(self) -> Table:
        """A row for each point that is drawn."""
        lines: list[tuple[str, int | None, Floats]] = []
        for number, curve in enumerate(self.curves, 1):
            lines.append((str(number), curve.label, curve.frames))
            if curve.band is not None:
                edges = zip(("lower", "upper"), curve.band, strict=True)
                lines += [(f"{number}, {side} quartile", curve.label, edge) for side, edge in edges]
        lengths = [len(values) for *_, values in lines]
        labels = np.array([-1 if label is None else label for _, label, _ in lines], np.intp)
        values = np.vstack([np.empty((0, len(self.names))), *(values for *_, values in lines)])
        curve_name, class_name, time, *names = distinct_names(["Curve", "Class", "Time, % of the length", *self.names])
        columns = (
            Column(curve_name, Kind.TEXT, np.array([name for name, *_ in lines], object).repeat(lengths)),
            Column(class_name, Kind.NOMINAL, labels.repeat(lengths), self.classes),
            Column(time, Kind.NUMERIC, np.concatenate([[], *(np.linspace(0, 100, each) for each in lengths)])),
            *(Column(name, Kind.NUMERIC, own) for name, own in zip(names, values.T, strict=True)),
        )
        return Table("curves", columns)


@dataclass(frozen=True, eq=False)
class Channels:
    """Those of a model's channels that are shown."""

    model: Model
    shown: Indices

    @classmethod
    def ranked(
        cls, model: Model, by_dimension: Floats, most: int = _MOST_CHANNELS, in_order: bool = True
    ) -> "Channels":
        """Those with the largest sums of a value that is given for each frame and channel."""
        top = np.argsort(-np.abs(by_channel(model, by_dimension)), kind="stable")[:most]
        return cls(model, np.sort(top) if in_order else top)

    def prototype(self, at: int, bold: bool = True) -> SequenceCurve:
        codebook, width = self.model.codebook, _frame(self.model).width
        assert isinstance(codebook.metric, Warping)
        frames = codebook.prototypes[at].reshape(-1, width)[: codebook.metric.lengths_of(codebook.prototypes)[at]]
        return SequenceCurve(frames[:, self.shown], int(codebook.labels[at]), bold)

    def sequence(self, x: Points, at: int, label: int | None, bold: bool = False) -> SequenceCurve:
        assert isinstance(x, Sequences)
        frames = _frame(self.model).unscale(x.frames[x.starts[at] : x.stops[at]], keep_in_range=False)
        return SequenceCurve(frames[:, self.shown], label, bold)

    def chart(self, curves: list[SequenceCurve], caption: str, pairs: Indices | None = None) -> ChannelCurves:
        frame = _frame(self.model)
        names = [
            name for each in frame.features for name in (each.dimension_names if each.categories else [each.title])
        ]
        course = self.model.encoding.block(SequenceBlock).course
        if course.name in (SLOPES, VALUES_AND_SLOPES):
            caption += " A slope is the change in 1\N{NO-BREAK SPACE}% of the length."
        if len(self.shown) < len(names):
            caption += f" These are the {len(self.shown)} most telling of {len(names)} channels."
        return ChannelCurves(
            [names[at] for at in self.shown], tuple(curves), self.model.classes, caption.strip(), pairs
        )


def by_channel(model: Model, by_dimension: Floats) -> Floats:
    return np.asarray(by_dimension.reshape(-1, _frame(model).width).sum(axis=0))


def _frame(model: Model) -> Encoding:
    return model.encoding.block(SequenceBlock).frame
