"""How far each case lies from the others: from a robust PCA before training, and from the model after it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.spectra.curves import axis_of, class_labels, sample_by_class, values_of
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices, chunks
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.features import MOST_CODES
from lvqstudio.model.novelty.novelty import nearest_prototypes
from lvqstudio.parallel.progress import Progress, no_progress
from lvqstudio.phrases import counted

_FEWEST_ROWS, _MOST_FITTED, _MOST_FITTED_CELLS = 10, 500, 4_000_000
_MOST_COMPONENTS, _ROWS_PER_COMPONENT = 8, 10
_EXPLAINED_IN_SPECTRA, _EXPLAINED = 0.99, 0.8
_SCORE = NormalDist().inv_cdf(0.999)
_MAD = NormalDist().inv_cdf(0.75)
_MOST_DRAWN, _MOST_DRAWN_OUTLIERS = 1500, 500
_HUGE = 1e100


@dataclass(frozen=True, eq=False)
class Distances:
    """Two measures for each case, each with the limit that ordinary cases stay under."""

    table: Table
    rows: Indices
    points: Floats  # a line for each of those rows
    limits: tuple[float, float]  # infinite for a measure that has none
    titles: tuple[str, str]
    method: str

    @cached_property
    def excess(self) -> Floats:
        """The greater of its two measures, as a multiple of the limit."""
        return np.asarray((self.points / np.maximum(self.limits, 1e-300)).max(axis=1))

    @cached_property
    def outlying(self) -> Indices:
        """Among `rows`, the farthest first."""
        beyond = np.flatnonzero(self.excess > 1)
        return beyond[np.argsort(-self.excess[beyond], kind="stable")]

    @cached_property
    def labelled(self) -> tuple[Indices, tuple[str, ...]]:
        labels, classes = class_labels(self.table)
        return labels[self.rows], classes

    @cached_property
    def drawn(self) -> Indices:
        """Among `rows`."""
        return np.union1d(sample_by_class(self.labelled[0], _MOST_DRAWN), self.outlying[:_MOST_DRAWN_OUTLIERS])

    @property
    def caption(self) -> str:
        sample = " A sample is drawn, with the farthest." if len(self.drawn) < len(self.rows) else ""
        return f"Beyond a limit: {len(self.outlying):,} of {counted(len(self.rows), 'cases')}. {self.method}{sample}"


def measured_columns(table: Table) -> tuple[tuple[Column, ...], bool]:
    """The bands, and that they are such; or else the numeric features that are more than a few codes."""
    features = table.with_role(Role.FEATURE)
    if axis := axis_of(table):
        return tuple(features[at] for at in axis.places), True
    rows = slice(None, None, math.ceil(len(table) / _MOST_FITTED))
    numeric = () if table.with_role(Role.SEQUENCE) else (each for each in features if each.kind is Kind.NUMERIC)
    return tuple(each for each in numeric if len(np.unique(each.values[rows])) > MOST_CODES), False


def distances_to_pca(table: Table, progress: Progress = no_progress) -> Distances:
    """Score distance against orthogonal distance, as in the outlier map of Hubert, Rousseeuw and Vanden Branden."""
    columns, are_spectra = measured_columns(table)
    if len(columns) < 2 or len(table) < _FEWEST_ROWS:
        raise InputError(f"This plot needs at least {_FEWEST_ROWS} rows, and two features that are measurements.")
    size = int(np.clip(_MOST_FITTED_CELLS // len(columns), 100, _MOST_FITTED))
    sample = values_of(columns, sample_by_class(class_labels(table)[0], size))
    standardised = _standardiser(sample, are_spectra)
    pca = _Pca.robust(standardised(sample), _EXPLAINED_IN_SPECTRA if are_spectra else _EXPLAINED)
    points = np.empty((len(table), 2))
    for part in chunks(len(table), min(len(columns), 500)):
        progress(part.start / len(table))
        points[part] = pca.distances(standardised(values_of(columns, part)))
    method = (
        f"Robust PCA of the {'spectra' if are_spectra else 'scaled numbers'}, with {counted(pca.count, 'components')}."
    )
    titles = "Score distance", "Orthogonal distance"
    return Distances(table, np.arange(len(table)), points, pca.limits(points), titles, method)


def distances_to_model(known: TrainingRows, progress: Progress = no_progress) -> Distances:
    """The two distances by which the model flags a new case as unlike training."""
    model, table, rows = known.model, known.task.table, known.task.rows
    encoding, limits = model.encoding, model.novelty.limits
    points, numeric = np.column_stack([np.zeros(len(rows)), rows + 1.0]), ~encoding.is_share
    for part, values in encoding.dimension_values(table, rows):
        progress(part.start / len(rows))
        x = encoding.scale(values)
        points[part, 0] = np.sqrt(nearest_prototypes(model.encoded_codebook, x)[1])
        if limits.subspace:
            points[part, 1] = np.sqrt(limits.subspace.squared_residuals(x[:, numeric], np.isnan(values)[:, numeric]))
    title, radius = "Distance to the nearest prototype", math.sqrt(limits.radius)
    method = "A new case there would be flagged as unlike training."
    if limits.subspace is None:
        return Distances(table, rows, points[:, ::-1], (np.inf, radius), ("Row", title), method)
    both = radius, math.sqrt(limits.subspace.limit)
    return Distances(table, rows, points, both, (title, "Orthogonal distance (√Q)"), method)


def _standardiser(sample: Floats, in_one_unit: bool) -> Callable[[Floats], Floats]:
    """By medians, which a spoiled row does not move. A missing value stays NaN."""
    centre = np.nan_to_num(quantiles(sample.T, [0.5], exact=True)[0])
    typical, large = np.nan_to_num(quantiles(np.abs(sample - centre).T, [0.5, 0.95], exact=True))
    spreads = np.where(typical > 0, typical / _MAD, large)
    if in_one_unit:
        spreads = np.full_like(spreads, spreads.mean())
    return lambda values: ((values - centre) / np.where(spreads > 0, spreads, np.inf)).clip(-_HUGE, _HUGE)


@dataclass(frozen=True, eq=False)
class _Pca:
    centre: Floats
    components: Floats  # a line for each
    spreads: Floats

    @classmethod
    def robust(cls, x: Floats, explained: float) -> "_Pca":
        """Spherical PCA, in which no row pulls harder than another; then plain PCA of the rows that suit that."""
        filled = np.nan_to_num(x)
        most = int(np.clip(min(len(x) // _ROWS_PER_COMPONENT, x.shape[1] - 1), 1, _MOST_COMPONENTS))
        directions = _directions(filled / np.linalg.norm(filled, axis=1, keepdims=True).clip(1e-300), most, explained)
        scores = filled @ directions.T
        middle = np.median(scores, axis=0)
        first = cls(middle @ directions, directions, np.median(np.abs(scores - middle), axis=0) / _MAD)
        points = first.distances(x)
        excess = (points / first.limits(points)).max(axis=1)
        kept = filled[excess <= max(1, np.quantile(excess, 0.75))]
        centre = kept.mean(axis=0)
        directions = _directions(kept - centre, most, explained)
        return cls(centre, directions, ((kept - centre) @ directions.T).std(axis=0))

    @property
    def count(self) -> int:
        return len(self.components)

    def distances(self, x: Floats) -> Floats:
        """Within the components' plane, and from it. The components fill in a missing value."""
        missing: NDArray[np.bool_] = np.isnan(x)
        centred = np.nan_to_num(x - self.centre)
        rows = np.flatnonzero(missing.any(axis=1))
        for _ in range(10):
            centred[rows] = np.where(missing[rows], centred[rows] @ self.components.T @ self.components, centred[rows])
        scores = centred @ self.components.T
        within = scores / np.where(self.spreads > 1e-9, self.spreads, np.inf)
        return np.column_stack([np.linalg.norm(part, axis=1) for part in (within, centred - scores @ self.components)])

    def limits(self, points: Floats) -> tuple[float, float]:
        """At 99.9 %. By Wilson and Hilferty, such distances to the power of 2/3 are about normal."""
        spread = math.sqrt(2 / (9 * self.count))
        of_scores = math.sqrt(self.count * (1 - spread**2 + _SCORE * spread) ** 3)
        roots = points[:, 1] ** (2 / 3)
        middle = np.median(roots)
        of_residuals = float(middle + _SCORE * np.median(np.abs(roots - middle)) / _MAD) ** 1.5
        return of_scores, max(of_residuals, 1e-6)


def _directions(x: Floats, most: int, explained: float) -> Floats:
    """The first principal directions about the origin, until they explain this share."""
    is_wide = x.shape[1] > len(x)
    variances, vectors = np.linalg.eigh(x @ x.T if is_wide else x.T @ x)
    variances, vectors = variances[::-1].clip(0), vectors.T[::-1]
    count = min(int(np.cumsum(variances).searchsorted(explained * variances.sum())) + 1, most)
    directions = vectors[:count] @ x if is_wide else vectors[:count]
    return np.asarray(directions / np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-300))
