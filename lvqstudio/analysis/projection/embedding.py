"""The ways to lay a finished model and its rows out on a plane."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from lvqstudio.analysis.projection.projection import PlaneView, Projector, drawn_part, flat_map
from lvqstudio.analysis.projection.sammon import sammon
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.data.column import Kind
from lvqstudio.data.summary.axes import Axis
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.points import Points, Vectors, as_vectors, dense
from lvqstudio.engine.subspace import leading_directions

_MOST_POINTS = 3000
_MOST_SAMMON_POINTS = 500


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
    axes = Axis("First direction", ()), Axis("Second direction", ())
    if projection is Projection.DISCRIMINANT:
        rows = Dataset(x, y, np.ones(len(y)), len(known.model.classes), known.model.encoding.bounds(True))
        view = Projector(rows).map(codebook, predicted)
    elif projection is Projection.COLUMNS:
        across, points_x, units_x = _along(known, x, codebook.prototypes, columns[0])
        up, points_y, units_y = _along(known, x, codebook.prototypes, columns[1])
        points, axes = np.column_stack([points_x, points_y]), (across, up)
        scale, shift = np.transpose([units_x, units_y])
        view = flat_map(points[: len(x)], y, points[len(x) :], codebook, predicted).moved(scale, shift)
    else:
        if projection is Projection.SAMMON:
            embedded = [dense(codebook.metric.embed(each)) for each in (x, codebook.prototypes)]
            together = np.vstack(embedded, dtype=np.float32)
            points = sammon(together, _principal(together))
        else:
            points = _principal(as_vectors(x), codebook.prototypes)
        view = flat_map(points[: len(x)], y, points[len(x) :], codebook, predicted)
    sampled = f"A sample of {len(x):,} rows. " if len(x) < len(known.task.rows) else ""
    caption = f"{100 * view.agreement:.0f} % of rows lie in the region of the class that the model gives them"
    caption += "." if view.agreement > 0.995 else "; the others only look nearer to the wrong prototype."
    caption = caption if view.regions else view.key
    return Embedding(view, known.sample[drawn], axes, projection is not Projection.COLUMNS, sampled + caption)


def _along(known: TrainingRows, x: Points, prototypes: Floats, at: int) -> tuple[Axis, Floats, tuple[float, float]]:
    """An axis for a feature, the encoded places of rows and prototypes on it, and the scale and shift to its units."""
    encoding, feature = known.model.encoding, known.model.encoding.features[at]
    start, stop = encoding.starts[at : at + 2]
    dimensions = np.vstack([dense(as_vectors(x)[:, start:stop]), prototypes[:, start:stop]])
    if feature.kind is Kind.NOMINAL:
        jitter = np.random.default_rng(at).uniform(-0.25, 0.25, len(dimensions))
        return (
            Axis(feature.name, tuple(enumerate(feature.categories)), True),
            dimensions.argmax(axis=1) + jitter,
            (1, 0),
        )
    axis = Axis(feature.title, ())
    if feature.kind is Kind.DATE:
        days = np.linspace(encoding.scaling.low[start], encoding.scaling.high[start], 4).tolist()
        axis = replace(axis, ticks=tuple((day, feature.text(day)) for day in days))
    scale, shift = 1 / (encoding.scaling.gain[start] or 1), float(np.nan_to_num(encoding.scaling.centre[start]))
    return axis, dimensions[:, 0], (scale, shift)


def _principal(x: Vectors, *others: Floats) -> Floats:
    centre = x.mean(axis=0)
    directions = leading_directions(x, centre)
    points = np.vstack([each @ directions for each in (x, *others)]) - centre @ directions
    return np.asarray(points / (points.std() or 1))
