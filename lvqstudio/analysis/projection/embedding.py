"""The ways to lay a finished model and its rows out on a plane."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from lvqstudio.analysis.projection.projection import (
    JITTER,
    PlaneView,
    Projector,
    drawn_part,
    flat_map,
    ordinary_rows,
    padded,
    spread_at_random,
)
from lvqstudio.analysis.projection.sammon import sammon
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.data.column import Kind
from lvqstudio.data.summary.axes import Axis, Scale
from lvqstudio.data.summary.columns import dates_of
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.points import Vectors, as_vectors, dense
from lvqstudio.engine.subspace import leading_directions

_MOST_POINTS = 3000
_MOST_SAMMON_POINTS = 500
_FARTHEST = 4  # times the farthest ordinary row


class Projection(Enum):
    DISCRIMINANT = auto()
    PCA = auto()
    SAMMON = auto()
    COLUMNS = auto()


@dataclass(frozen=True, eq=False)
class Embedding:
    """A sample of the rows and the prototypes on a plane, with the axes and the caption to draw them by."""

    map: PlaneView
    rows: Indices  # the table's row for each point
    axes: tuple[Axis, Axis]
    to_scale: bool  # whether a step across equals a step up
    caption: str


def embedding(known: TrainingRows, projection: Projection, columns: tuple[int, int] = (0, 1)) -> Embedding:
    most = _MOST_SAMMON_POINTS if projection is Projection.SAMMON else _MOST_POINTS
    drawn = np.sort(np.random.default_rng(0).permutation(len(known.sample))[:most])
    x, y, codebook = known.x[drawn], known.y[drawn], known.model.encoded_codebook
    predicted = known.model.decide(x, may_reject=False) if codebook.kind.has_regions else None
    codebook = drawn_part(codebook)
    axes = None
    if projection is Projection.DISCRIMINANT:
        rows = Dataset(x, y, np.ones(len(y)), len(known.model.classes), known.model.encoding.bounds(True))
        view = Projector(rows).map(codebook, predicted)
    elif projection is Projection.COLUMNS:
        (across, places_x, ends_x), (up, places_y, ends_y) = (_along(known, drawn, codebook, at) for at in columns)
        if columns[0] == columns[1]:  # as when the model has only one
            up, ends_y = Axis(JITTER, ((0, ""),), True), np.array([-0.5, 0.5])
            places_y = np.append(spread_at_random(len(x)), np.zeros(len(codebook)))
        (low, high), axes = np.transpose([ends_x, ends_y]), (across, up)
        size = np.where(high > low, high - low, 1)  # so that neither column's unit decides the regions
        points, extent = (np.column_stack([places_x, places_y]) - low) / size, padded(np.zeros(2), (high - low) / size)
        view = flat_map(points[: len(x)], y, points[len(x) :], codebook, predicted, extent=extent).moved(size, low)
    else:
        ordinary = ordinary_rows(as_vectors(x), y)
        if projection is Projection.SAMMON:
            embedded = [dense(codebook.metric.embed(each)) for each in (x, codebook.prototypes)]
            together = _drawn_in(np.vstack(embedded), ordinary).astype(np.float32)
            points = sammon(together, _principal(ordinary, together))
        else:
            points = _principal(ordinary, as_vectors(x), codebook.prototypes)
        view = flat_map(points[: len(x)], y, points[len(x) :], codebook, predicted)
    axes = axes or (Axis(view.titles[0], ()), Axis(view.titles[1], ()))
    sampled = f"A sample of {len(x):,} rows. " if len(x) < len(known.task.rows) else ""
    caption = f"{100 * view.agreement:.0f} % of rows lie in the region of the class that the model gives them"
    caption += "." if view.agreement > 0.995 else "; the others only seem to lie in another, as the map is flat."
    caption = caption if view.regions else view.key
    return Embedding(view, known.sample[drawn], axes, projection is not Projection.COLUMNS, sampled + caption)


def _along(known: TrainingRows, drawn: Indices, codebook: Codebook, at: int) -> tuple[Axis, Floats, Floats]:
    """An axis in a feature's own units, the places of the rows and then the prototypes, and the ends of the axis."""
    encoding, feature = known.model.encoding, known.model.encoding.features[at]
    start, stop = encoding.starts[at : at + 2]
    encoded = np.vstack([dense(as_vectors(known.x[drawn])[:, start:stop]), codebook.prototypes[:, start:stop]])
    if feature.kind is Kind.NOMINAL:
        places = encoded.argmax(axis=1) + np.random.default_rng(at).uniform(-0.25, 0.25, len(encoded))
        ends = np.array([-0.25, stop - start - 0.75])
        return Axis(feature.name, tuple(enumerate(feature.categories)), True), places, ends
    scaling, prototypes = encoding.scaling, known.model.codebook.prototypes[: len(codebook), start]
    if encoding.kind.has_features:  # a spline cannot be undone exactly, least of all for a wild value
        values = np.append(known.values[drawn, start], prototypes)
        values[np.isnan(values)] = np.nan_to_num(scaling.fill[start])
    else:
        values = encoded[:, 0] / (scaling.gain[start] or 1) + np.nan_to_num(scaling.centre[start])
    scale = replace(Scale.of(values[: len(drawn)]).including(values[len(drawn) :]), wild=())
    if feature.kind is Kind.DATE:
        scale = replace(scale, straight_within=np.inf)
        days = np.linspace(scale.low, scale.high, 4).tolist()
        axis = Axis(feature.title, tuple((day, feature.text(day)) for day in days), from_places=dates_of)
    else:
        axis = scale.axis(feature.title)
    ends = np.array(scale.ends)
    return axis, scale.places(values) + scale.sides(values) * (np.ptp(ends) or 1), ends  # well off the map


def _principal(ordinary: Indices, x: Vectors, *others: Floats) -> Floats:
    """The plane is that of the ordinary rows."""
    centre = x[ordinary].mean(axis=0)
    directions = leading_directions(x[ordinary], centre)
    points = np.vstack([each @ directions for each in (x, *others)]) - centre @ directions
    return np.asarray(points / (points[ordinary].std() or 1))


def _drawn_in(x: Floats, ordinary: Indices) -> Floats:
    """Around the ordinary rows, with none so far out that its distances are all that a mapping keeps."""
    centred = x - x[ordinary].mean(axis=0)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    longest = _FARTHEST * lengths[ordinary].max() or 1
    return np.asarray(centred * (longest / lengths.clip(longest)))
