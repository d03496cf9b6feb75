"""Sequences as rows of summary features."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import DTypeLike

from lvqstudio.catalogue.kinds import SUMMARIES
from lvqstudio.catalogue.settings import BASIC_FEATURES, Settings
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.limits import MAX_CELLS
from lvqstudio.data.matching.sampling import Sampling
from lvqstudio.data.sequences import gathered
from lvqstudio.data.table import Frames, SequenceLayout, Table, distinct_names
from lvqstudio.engine.arrays import Floats, Indices, chunks
from lvqstudio.engine.points import Points
from lvqstudio.model import json_values
from lvqstudio.model.encoding.columns import NumberBlock
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import Feature, RowIndex, numbers
from lvqstudio.model.encoding.sequences import read_layout
from lvqstudio.model.encoding.summary_features import OWN_UNIT, SQUARED_UNIT, SummaryPlan

Source = tuple[int, str]  # a channel, and the key of a summary feature or one of the channel's categories

_CELLS_AT_ONCE = 100_000  # they stay in the processor's cache
_ROUNDING = 1e-9
# Every fold asks for the same features, and none depends on another sequence. By plan and channel, then by sequence.
_MEASURED: WeakKeyDictionary[Table, dict[tuple[SummaryPlan, str], dict[int, Floats]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class SummaryBlock(NumberBlock):
    """The features are measured on each sequence, and then scaled as the columns of a table are."""

    kind = SUMMARIES
    is_raw = False
    note = "Values are summary features."

    channels: tuple[Feature, ...]
    layout: SequenceLayout
    plan: SummaryPlan
    sources: tuple[Source, ...]  # of the features

    @classmethod
    def fit_to(
        cls,
        columns: Sequence[Column],
        frames: Frames,
        rows: Indices,
        settings: Settings,
        plan: SummaryPlan | None = None,
        wanted: Collection[str] = (),
    ) -> Self:
        """With the features that are `wanted` by name, if any is; or else all that vary and say something new."""
        if plan is None:
            usual = int(np.median((frames.stops - frames.starts)[rows]))
            plan = SummaryPlan(2 ** (usual.bit_length() - 1), Sampling.of(frames, rows))
        points = frames.rows_of(rows) if any(each.kind is Kind.NOMINAL for each in columns) else slice(None)
        channels = tuple(Feature.of(column, points) for column in columns)
        keys = plan.basic if settings.representation == BASIC_FEATURES else list(plan.features)
        sources = [(at, key) for at, each in enumerate(channels) for key in each.categories or keys]
        values = _measure(channels, plan, sources, columns, frames, rows)
        names, units = zip(*(_name_and_unit(channels[at], key, plan) for at, key in sources), strict=True)
        unique = distinct_names(names)
        kept = [at for at, name in enumerate(unique) if name in wanted] or _informative(values)
        measured = [Column(unique[at], Kind.NUMERIC, values[:, at], unit=units[at]) for at in kept]
        plain = NumberBlock.fit(measured, np.arange(len(kept)), slice(None), settings)
        # A count that happens to take few values is still a measurement, and not a code.
        features = tuple(replace(each, codes=(), is_whole=False) for each in plain.features)
        own = tuple(sources[at] for at in kept)
        return cls(features, plain.places, plain.scaling, channels, frames.layout, plan, own, spline=plain.spline)

    @classmethod
    def read(cls, entry: dict[str, Any], columns: Encoding) -> Self:
        step = None if entry["step"] is None else float(json_values.numbers(entry["step"], ()))
        if step is not None and step <= 0:
            raise ValueError("its time step is not above zero")
        plan = SummaryPlan(json_values.whole(entry["span"], range(1, MAX_CELLS)), Sampling(step, str(entry["unit"])))
        channels = tuple(map(Feature.from_entry, entry["channels"]))
        sources = tuple((json_values.whole(at, range(len(channels))), str(key)) for at, key in entry["sources"])
        plain = columns.blocks[0]
        are_known = all(key in (channels[at].categories or plan.features) for at, key in sources)
        if not (type(plain) is NumberBlock and are_known and len(sources) == len(plain.features) == columns.width):
            raise ValueError("its summary features are of no known kind")
        layout = read_layout(entry)
        return cls(plain.features, plain.places, plain.scaling, channels, layout, plan, sources, spline=plain.spline)

    def entry(self) -> dict[str, Any]:
        plain = Encoding((NumberBlock(self.features, self.places, self.scaling, spline=self.spline),))
        own = {"span": self.plan.span, "channels": [each.entry() for each in self.channels], "sources": self.sources}
        return plain.entry() | {"summaries": asdict(self.layout) | asdict(self.plan.sampling) | own}

    @property
    def inputs(self) -> tuple[Feature, ...]:
        return self.channels

    def take(self, kept: Indices, places: Indices) -> Self:
        return replace(super().take(kept, places), sources=tuple(self.sources[at] for at in kept))

    @property
    def window(self) -> int:
        return self.layout.window

    def cases(self, table: Table) -> Table:
        return gathered(table, self.layout)

    def reader(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex], Floats]:
        frames, every = cases.frames, np.arange(len(cases))
        assert frames
        return lambda rows: _measure(self.channels, self.plan, self.sources, inputs, frames, every[rows])

    def encoder(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex, DTypeLike], Points]:
        read = self.reader(inputs, cases)
        return lambda rows, dtype: self.scale(read(rows)).astype(dtype, order="C")


def _name_and_unit(channel: Feature, key: str, plan: SummaryPlan) -> tuple[str, str]:
    if channel.categories:
        return f"{channel.name} time as “{key}”", "%"
    _, name, unit, _ = plan.features[key]
    if unit in (OWN_UNIT, SQUARED_UNIT):
        own = channel.own_unit
        unit = own and unit.format(own if own.isalpha() or unit == OWN_UNIT else f"({own})")
    return name.replace("{}", channel.bare_name), unit


def _informative(values: Floats) -> list[int]:
    """Those that vary, and are not an earlier one again, as the level and the maximum of a steady channel are."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    varying = np.flatnonzero(high - low > _ROUNDING * np.maximum(np.abs(low), np.abs(high)))
    relative = ((values[:, varying] - low[varying]) / (high - low)[varying]).astype(np.float32)
    firsts: dict[bytes, int] = {}
    for at, line in zip(varying.tolist(), relative.T, strict=True):
        firsts.setdefault(line.tobytes(), at)
    return list(firsts.values()) or [0]


def _measure(
    channels: Sequence[Feature],
    plan: SummaryPlan,
    sources: Sequence[Source],
    columns: Sequence[Column],
    frames: Frames,
    rows: Indices,
) -> Floats:
    values = np.empty((len(rows), len(sources)))
    if not len(rows):
        return values
    owners = np.array([at for at, _ in sources])
    numeric = [at for at in np.unique(owners).tolist() if not channels[at].categories]
    measured = dict(zip(numeric, _summaries(plan, [columns[at] for at in numeric], frames, rows), strict=True))
    for owner in np.unique(owners).tolist():
        channel, own = channels[owner], np.flatnonzero(owners == owner)
        places = {key: at for at, key in enumerate(channel.categories or plan.features)}
        lines = _shares(channel, columns[owner], frames, rows) if channel.categories else measured[owner]
        values[:, own] = lines[:, [places[sources[at][1]] for at in own.tolist()]]
    return values


def _shares(channel: Feature, column: Column, frames: Frames, rows: Indices) -> Floats:
    lengths, width = (frames.stops - frames.starts)[rows], len(channel.categories) + 1
    dimensions = channel.dimensions_of(column)[column.values[frames.rows_of(rows)]] + 1  # 0 for an unseen category
    counts = np.bincount(np.repeat(np.arange(len(rows)) * width, lengths) + dimensions, minlength=len(rows) * width)
    return np.asarray(100 * counts.reshape(-1, width)[:, 1:] / lengths[:, None])


def _summaries(plan: SummaryPlan, columns: Sequence[Column], frames: Frames, rows: Indices) -> list[Floats]:
    """For each column, a line for each sequence. Those of one length and sampling rate are measured together."""
    known = [_MEASURED.setdefault(frames.table, {}).setdefault((plan, column.name), {}) for column in columns]
    starts, lengths = frames.starts[rows], (frames.stops - frames.starts)[rows]
    stretches = plan.sampling.stretches(frames, rows)
    is_new = np.array([any(start not in own for own in known) for start in starts.tolist()])
    for length, stretch in set(zip(lengths[is_new].tolist(), stretches[is_new].tolist(), strict=True)):
        alike = starts[is_new & (lengths == length) & (stretches == stretch)]
        for part in chunks(len(alike), length * len(columns), _CELLS_AT_ONCE):
            index = alike[part, None] + np.arange(length)
            for some in chunks(len(columns), index.size, _CELLS_AT_ONCE):
                x = np.vstack([numbers(column, index) for column in columns[some]], dtype=float)
                lines = plan.measure(_resampled(x, stretch)).reshape(len(known[some]), len(index), -1)
                for own, values in zip(known[some], lines, strict=True):
                    own.update(zip(alike[part].tolist(), values, strict=True))
    return [np.array([own[start] for start in starts.tolist()]) for own in known]


def _resampled(x: Floats, stretch: float) -> Floats:
    if stretch == 1:
        return x
    from scipy.signal import resample_poly

    ratio, first = Fraction(stretch).limit_denominator(50), x[:, :1]
    return np.asarray(resample_poly(x - first, ratio.numerator, ratio.denominator, axis=1, padtype="edge") + first)
