"""The map: rows and prototypes on the plane where the classes lie farthest apart."""

from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.analysis.projection.power_diagram import PowerDiagram
from lvqstudio.data.summary.axes import FEWEST_VALUES
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import LearnedDistance, squared_distances
from lvqstudio.engine.lattice import Lattice
from lvqstudio.engine.points import Vectors
from lvqstudio.engine.subspace import leading_directions

JITTER = "Jitter"
# A little of the rows' own spread decides the plane where the class means alone do not span one.
_SHARE_OF_SPREAD = 0.03
_MARGIN = 0.08
_ROOM = 0.5  # beyond nearly all rows, as a share of their range
_FAR = 30
_OUTLYING = 4  # times the squared distance that nine rows in ten stay under
_REWEIGHTINGS = 4
_OFFSET_SIZES = 2 ** np.arange(-9, 0, 0.5)  # of the largest offset, as shares of the picture's squared width
_GAP = np.full((1, 2), np.nan)

Extent = tuple[float, float, float, float]  # left, bottom, width, height


@dataclass(frozen=True, eq=False)
class PlaneView:
    """Rows and prototypes as points on a plane. It is a picture of any model, not a self-organising map."""

    points: Floats
    point_labels: Indices
    prototypes: Floats
    prototype_labels: Indices
    extent: Extent  # a few rows and prototypes may lie outside
    regions: dict[int, Floats]  # by class, the outlines of the areas that its prototypes win, parted by NaN
    borders: Floats  # pairs of points: the lines between regions of different classes
    agreement: float  # the share of the rows that lie in the region of the class that the model gives them
    lattice: Lattice | None = None  # that of a self-organising map, whose net is drawn instead of regions
    is_line: bool = False  # the rows differ in one direction only, and were jittered in the other

    @property
    def titles(self) -> tuple[str, str]:
        return "First direction", JITTER if self.is_line else "Second direction"

    @property
    def key(self) -> str:
        if self.lattice:
            return "Lines join the units that are neighbours on the grid."
        return "Large markers are prototypes." if self.regions else "Every row is a prototype."

    def moved(self, scale: Floats, shift: Floats) -> "PlaneView":
        """The same map in other units."""
        left, bottom = (self.extent[:2] * scale + shift).tolist()
        width, height = (self.extent[2:] * scale).tolist()
        return replace(
            self,
            points=self.points * scale + shift,
            prototypes=self.prototypes * scale + shift,
            extent=(left, bottom, width, height),
            regions={label: outline * scale + shift for label, outline in self.regions.items()},
            borders=self.borders * scale + shift,
        )


class Projector:
    """Makes the maps of one training, each turned to lie as near to the one before as it can."""

    def __init__(self, rows: Dataset) -> None:
        self.rows = rows
        self._ordinary = ordinary_rows(rows.vectors, rows.y)
        self._averaging = _averaging(rows.y[self._ordinary], np.ones(len(self._ordinary), rows.x.dtype))
        self.previous: Floats | None = None
        self.fixed_plane: tuple[Floats, Floats] | None = None

    def map(self, codebook: Codebook, predicted: Indices | None) -> PlaneView:
        codebook = drawn_part(codebook)
        metric, embedded = codebook.metric, codebook.metric.embed(self.rows.x)
        if isinstance(metric, LearnedDistance):
            centre, axes = self._plane(embedded)
        else:
            self.fixed_plane = self.fixed_plane or self._plane(embedded)
            centre, axes = self.fixed_plane
        self.previous = points = embedded @ axes - centre @ axes
        prototypes = (metric.embed(codebook.prototypes) - centre) @ axes
        # Local matrices are embedded by their sum.
        summed = len(metric.omegas) if isinstance(metric, LearnedDistance) and not metric.diagonal else 1
        unit = summed * float(np.linalg.norm(axes, 2)) ** 2
        return flat_map(points, self.rows.y, prototypes, codebook, predicted, unit)

    def _plane(self, embedded: Vectors) -> tuple[Floats, Floats]:
        embedded = embedded if len(self._ordinary) == len(self.rows) else embedded[self._ordinary]
        centre = embedded.mean(axis=0)
        axes = leading_directions(embedded, centre, 2, self._averaging @ embedded - centre, _SHARE_OF_SPREAD)
        points = embedded @ axes - centre @ axes
        size = float(np.sqrt((points**2).sum(axis=1).mean())) or 1.0
        if self.previous is not None and len(self.previous) == len(self.rows):
            turned = 1 if _is_line(points / size) else 2  # a line stays level
            left, _, right = np.linalg.svd(points[:, :turned].T @ self.previous[self._ordinary, :turned])
            axes[:, :turned] = axes[:, :turned] @ (left @ right)
        return centre, axes / size


def ordinary_rows(x: Vectors, y: Indices) -> Indices:
    """All but the few rows that lie very far from their class. One of those would turn a map towards itself."""
    weights, owners = np.ones(len(y), x.dtype), np.unique(y, return_inverse=True)[1]
    for _ in range(_REWEIGHTINGS):  # a far row drags its class's mean along, until it has lost its weight
        squares = squared_distances(_averaging(y, weights) @ x, x)[owners, np.arange(len(y))]
        limit = _OUTLYING * float(np.quantile(squares, 0.9, method="lower"))
        if not limit > 0 or squares.max() <= limit:
            return np.arange(len(y))
        weights = (limit / squares.clip(limit)).clip(1e-30).astype(x.dtype)
    return np.flatnonzero(squares <= limit)


def _averaging(y: Indices, weights: Floats) -> Floats:
    """The matrix that turns rows into the means of their classes."""
    members = (y == np.unique(y)[:, None]) * weights
    return np.asarray(members / members.sum(axis=1, keepdims=True))


def drawn_part(codebook: Codebook) -> Codebook:
    """The prototypes of k-nearest neighbours are the rows, which are drawn anyway."""
    return codebook if codebook.kind.condenses else codebook.take(np.arange(0))


def flat_map(
    points: Floats,
    y: Indices,
    prototypes: Floats,
    codebook: Codebook,
    predicted: Indices | None,
    unit: float | None = None,
    extent: Extent | None = None,
) -> PlaneView:
    """Without the classes that the model gives the rows, it has no regions.

    `unit` is the squared length on the plane of a squared distance of 1, if the plane keeps the model's distances.
    """
    if is_line := extent is None and _is_line(points):
        points = np.column_stack([points[:, 0], spread_at_random(len(points))])
    extent = extent or _extent(points, prototypes, codebook.labels)
    view = PlaneView(points, y, prototypes, codebook.labels, extent, {}, np.zeros((0, 2)), 0, codebook.lattice, is_line)
    if predicted is None:
        return view
    deciding = np.flatnonzero(~np.isin(np.arange(len(codebook)), () if codebook.parents is None else codebook.parents))
    places, labels = prototypes[deciding].astype(np.float64), codebook.labels[deciding]
    squares = squared_distances(places, points.astype(np.float64))
    choices = _offsets_on_the_plane(None if codebook.offsets is None else codebook.offsets[deciding], unit, extent)
    agreements = [float(np.mean(labels[(squares + each[:, None]).argmin(axis=0)] == predicted)) for each in choices]
    best = int(np.argmax(agreements))
    regions, borders = _regions(places, labels, choices[best], extent)
    return replace(view, regions=regions, borders=borders, agreement=agreements[best])


def spread_at_random(count: int) -> Floats:
    """So that rows on a line do not hide each other."""
    return np.random.default_rng(0).uniform(-0.5, 0.5, count)


def _is_line(points: Floats) -> bool:
    """For points with a spread of about 1."""
    return bool(np.abs(points[:, 1]).max() < 1e-3)


def _offsets_on_the_plane(offsets: Floats | None, unit: float | None, extent: Extent) -> list[Floats]:
    """Those to choose from. A plane that does not keep the model's distances has no one size for them."""
    if offsets is None or not np.ptp(offsets):
        return [np.zeros(1)]
    offsets = offsets - offsets.min()
    sizes = [unit] if unit else _OFFSET_SIZES * max(extent[2:]) ** 2 / offsets.max()
    return [size * offsets for size in (*sizes, 0)]


def _extent(points: Floats, prototypes: Floats, labels: Indices) -> Extent:
    """A few far rows are left outside, so that they do not squeeze all else into a corner.

    So is a prototype that has followed one, unless its class has no other inside.
    """
    ordered, few = np.sort(points, axis=0), len(points) // 100 + (len(points) >= FEWEST_VALUES)
    inner_low, inner_high = ordered[few], ordered[-1 - few]
    room = _ROOM * (inner_high - inner_low).max() or np.inf
    rows, own = (
        ((each >= inner_low - room) & (each <= inner_high + room)).all(axis=1) for each in (points, prototypes)
    )
    shown = np.vstack([points[rows], prototypes[own | ~np.isin(labels, labels[own])]])
    return padded(shown.min(axis=0), shown.max(axis=0))


def padded(low: Floats, high: Floats) -> Extent:
    pad = np.maximum(_MARGIN * (high - low), 0.05)
    left, bottom = (low - pad).tolist()
    width, height = (high - low + 2 * pad).tolist()
    return left, bottom, width, height


def _regions(places: Floats, labels: Indices, offsets: Floats, extent: Extent) -> tuple[dict[int, Floats], Floats]:
    # The cells end far outside the picture, which may be shown in any shape.
    diagram = PowerDiagram.of(places, offsets, np.add(extent[:2], _FAR * max(extent[2:]) * np.array([[-1], [1]])))
    outlines: dict[int, list[Floats]] = {}
    for place, cell in diagram.cells().items():
        outlines.setdefault(int(labels[place]), []).extend([cell, cell[:1], _GAP])
    return {label: np.concatenate(parts) for label, parts in outlines.items()}, diagram.borders(labels)
