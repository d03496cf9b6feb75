"""The trainings of two runs, epoch by epoch, on one plane."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lvqstudio.analysis.projection.projection import Extent, PlaneView, Projector
from lvqstudio.analysis.runs.monitoring import TrainingMonitor, shown_sample
from lvqstudio.analysis.runs.replay import can_replay, retrained
from lvqstudio.analysis.runs.run import Run
from lvqstudio.data.table import Table
from lvqstudio.data.values.labels import positions
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import LearnedDistance, fixed_distance
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.parallel.progress import Progress
from lvqstudio.parallel.time_left import UNKNOWN


@dataclass(frozen=True, eq=False)
class Track:
    """One run's side, with an entry for each of its recorded epochs."""

    epochs: Floats
    errors: Floats  # on the training rows
    maps: list[PlaneView]

    def position(self, epoch: float) -> int:
        """The last entry that is not later. A run that has ended stays at its end."""
        return max(int(self.epochs.searchsorted(epoch, "right")) - 1, 0)


@dataclass(frozen=True, eq=False)
class PairedReplay:
    classes: tuple[str, ...]
    tracks: tuple[Track, Track]

    @property
    def epochs(self) -> Floats:
        """Those at which either run has an entry."""
        return np.union1d(*(track.epochs for track in self.tracks))


class _Moment(NamedTuple):
    epoch: float
    error: float
    codebook: Codebook
    encoding: Encoding

    @classmethod
    def of(cls, monitor: TrainingMonitor) -> "_Moment":
        epoch, error, *_ = monitor.points[-1]
        return cls(epoch, error, monitor.training.latest.codebook, monitor.training.encoding)


def can_pair(first: Run, second: Run) -> bool:
    are_alike = first.table is second.table and first.model.classes == second.model.classes
    return first is not second and are_alike and can_replay(first) and can_replay(second)


def paired_replay(first: Run, second: Run, progress: Progress) -> PairedReplay:
    """The plane is that of the plain distance on the first run's scales, so that neither's learning can turn it."""
    assert first.recipe and first.table is not None
    _common_encoding(first.model.encoding, second.model.encoding)  # so that a refusal does not wait
    moments = [retrained(run, lambda _: progress(UNKNOWN), _Moment.of) for run in (first, second)]
    common = _common_encoding(moments[0][-1].encoding, moments[1][-1].encoding)
    task = first.recipe.task(first.table)
    # The rows stand in as their own groups, by which those of the sample are found again.
    x, bounds = common.cross_fitted(task).encode(task.table, task.rows), common.bounds(False)
    sample = shown_sample(Dataset(x, task.y[task.rows], task.weights[task.rows], len(task.classes), bounds, task.rows))
    assert sample.groups is not None
    projector = Projector(sample)
    maps = [_maps(own, common, projector, task.table, sample.groups, progress) for own in moments]
    extent = _covering([view.extent for views in maps for view in views])
    left, right = (
        Track(
            np.array([each.epoch for each in own]),
            np.array([each.error for each in own]),
            [replace(view, extent=extent) for view in views],
        )
        for own, views in zip(moments, maps, strict=True)
    )
    return PairedReplay(task.classes, (left, right))


def _common_encoding(first: Encoding, second: Encoding) -> Encoding:
    """The first, with only the columns that both have."""
    if first.kind.has_columns and second.kind.has_columns:
        names = {feature.name for feature in first.features} & {feature.name for feature in second.features}
        if not names:
            raise InputError("These two runs have no column in common, so no one map can show both.")
        first, second = _with_columns(first, names), _with_columns(second, names)
        if _derivation(first) == _derivation(second):
            return first
    elif first.entry() == second.entry():
        return first
    raise InputError(
        f"These two runs prepare their {first.kind} in different ways, so no one map can show both. "
        "Choose two runs that differ only in how they learn."
    )


def _with_columns(encoding: Encoding, names: set[str]) -> Encoding:
    kept = np.flatnonzero([feature.name in names for feature in encoding.features])
    return encoding if len(kept) == len(encoding.features) else encoding.take(kept)


def _derivation(encoding: Encoding) -> list[object]:
    """How its values are worked out, where they are not the table's own."""
    spectrum = encoding.find(SpectrumBlock)
    return [spectrum and spectrum.entry()["spectrum"], *(each.entry() for each in encoding.readings.values())]


def _maps(
    moments: list[_Moment], common: Encoding, projector: Projector, table: Table, rows: Indices, progress: Progress
) -> list[PlaneView]:
    encoding, views = moments[-1].encoding, []
    x, dimensions = encoding.encode(table, rows), positions(common.dimension_names, encoding.dimension_names)
    for moment in moments:
        progress(UNKNOWN)
        codebook = drawn = moment.codebook
        if common.kind.has_columns:
            drawn = replace(drawn, prototypes=common.scale(encoding.unscale(drawn.prototypes, False)[:, dimensions]))
        if common.kind.has_columns or isinstance(drawn.metric, LearnedDistance):
            drawn = replace(drawn, metric=fixed_distance(projector.rows.x, common.kind.distance or "euclidean"))
        views.append(projector.map(drawn, codebook.classify(x) if codebook.kind.has_regions else None))
    return views


def _covering(extents: list[Extent]) -> Extent:
    corners, sizes = np.hsplit(np.array(extents), 2)
    low, high = corners.min(axis=0), (corners + sizes).max(axis=0)
    (left, bottom), (width, height) = low.tolist(), (high - low).tolist()
    return left, bottom, width, height
