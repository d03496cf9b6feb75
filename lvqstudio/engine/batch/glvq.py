"""Training by a cost function: GLVQ and its relatives."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from lvqstudio.catalogue.settings import Settings
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.batch.costs import Cost, LikelihoodRatio, NeuralGas, RelativeDistance, winners
from lvqstudio.engine.batch.lbfgs import BATCH_ROWS, Descent, stages
from lvqstudio.engine.batch.many_matrices import ManyMatricesObjective
from lvqstudio.engine.batch.objective import Objective, pack, unpack
from lvqstudio.engine.bounds import confine, typical_bounds
from lvqstudio.engine.codebook import Codebook, Snapshot
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import MANY_MATRICES, Distance, LearnedDistance, fixed_distance
from lvqstudio.engine.points import Sequences, cells_per_row
from lvqstudio.engine.subspace import decorrelating_matrix, leading_matrix

_EPOCHS = 50
_TOLERANCE = 5e-4
_MOST_MATRIX_CELLS = 200_000
_LOW_RANK = 8  # fewer directions cannot tell many classes apart
_MOST_CLASS_DIRECTIONS, _MOST_EXPANDED_CELLS = 32, 16_500_000
_GAS_STAGES = 5
# A share that is 0.3 off misleads a reader far more than a number that is 0.3 standard deviations off.
_SHARE_ATTRACTION = 5


def glvq(rows: Dataset, start: Codebook, settings: Settings, rng: Generator) -> Iterator[Snapshot]:
    return _descend(rows, start, fixed_distance(rows.x), [RelativeDistance(settings.slope)], settings, rng)


def grlvq(rows: Dataset, start: Codebook, settings: Settings, rng: Generator) -> Iterator[Snapshot]:
    metric = LearnedDistance(_neutral_weights(rows, settings)[None], np.zeros(len(start), np.intp))
    return _descend(rows, start, metric, [RelativeDistance(settings.slope)], settings, rng)


def gmlvq(rows: Dataset, start: Codebook, settings: Settings, rng: Generator) -> Iterator[Snapshot]:
    return _with_matrices(rows, start, np.zeros(len(start), np.intp), settings, rng)


def lgmlvq(rows: Dataset, start: Codebook, settings: Settings, rng: Generator) -> Iterator[Snapshot]:
    by_class = np.unique(start.labels, return_inverse=True)[1]
    owners = by_class if settings.local == "class" else np.arange(len(start))
    return _with_matrices(rows, start, owners, settings, rng)


def rslvq(rows: Dataset, start: Codebook, settings: Settings, rng: Generator) -> Iterator[Snapshot]:
    nearest = _plain_winners(start, rows.sample(BATCH_ROWS, rng))[1]
    # Squared distances to two prototypes differ by about D/√d by chance, so that is the natural unit.
    spread = float(np.median(nearest.min(axis=0)) + 0.01 * np.median(nearest.max(axis=0))) / np.sqrt(rows.width)
    cost = LikelihoodRatio(float(settings.softness * spread) or 1.0)
    return _descend(rows, start, fixed_distance(rows.x), [cost], settings, rng)


def neural_gas(rows: Dataset, start: Codebook, settings: Settings, rng: Generator) -> Iterator[Snapshot]:
    ranges = np.geomspace(np.bincount(start.labels).max() / 2, 0.05, _GAS_STAGES)
    costs: list[Cost] = [NeuralGas(settings.slope, float(each)) for each in ranges]
    return _descend(rows, start, fixed_distance(rows.x), costs, settings, rng)


def matrix_shape(rows: Dataset, matrices: int, settings: Settings) -> tuple[int, int | None]:
    """Each matrix's rank; and, if not all, how many of the directions between the class means it acts on.

    Where there is room for only a few lines of full length, more and shorter ones tell the classes apart far better.
    """
    cells = matrices * cells_per_row(rows.x)
    rank = settings.rank or max(2, min(128, _MOST_MATRIX_CELLS // cells))
    if settings.rank or rank >= _LOW_RANK or matrices < MANY_MATRICES or not isinstance(rows.x, np.ndarray):
        return rank, None
    between = min(rows.class_count - 1, _MOST_CLASS_DIRECTIONS, _MOST_EXPANDED_CELLS // cells)
    return (between, between) if between > rank else (rank, None)


def _neutral_weights(rows: Dataset, settings: Settings) -> Floats:
    """Each column's weight in the neutral metric."""
    weights = rows.spreads if settings.same_unit and rows.spreads is not None else 1
    return np.asarray(weights * (rows.variances > 0), rows.x.dtype)


def _plain_winners(start: Codebook, rows: Dataset) -> tuple[Indices, Floats]:
    return winners(fixed_distance(rows.x).distances(start.prototypes, rows.x), start.labels, rows.y)


def _with_matrices(
    rows: Dataset, start: Codebook, owners: Indices, settings: Settings, rng: Generator
) -> Iterator[Snapshot]:
    count = int(owners.max()) + 1
    sample = rows.sample(BATCH_ROWS, rng)
    basis, (rank, directions) = rows.basis, matrix_shape(rows, count, settings)
    if directions:
        basis = (leading_matrix(sample.class_means @ basis.T, directions) @ basis).astype(basis.dtype)
    matrix = leading_matrix(sample.class_means @ basis.T, rank)
    weights = _neutral_weights(rows, settings)
    if settings.decorrelation and isinstance(sample.x, np.ndarray):  # the residuals of sparse rows would not fit
        residuals = sample.x - start.prototypes[_plain_winners(start, sample)[0][0]]
        matrix = matrix @ decorrelating_matrix(
            residuals * weights, rows.variances * weights**2, basis, settings.decorrelation
        )
    if settings.same_unit:
        matrix = matrix @ (basis * weights) @ basis.T
    metric = LearnedDistance(np.tile(matrix.astype(rows.x.dtype), (count, 1, 1)), owners, basis)
    return _descend(rows, start, metric, [RelativeDistance(settings.slope)], settings, rng)


def _descend(
    rows: Dataset,
    start: Codebook,
    metric: Distance,
    costs: list[Cost],
    settings: Settings,
    rng: Generator,
) -> Iterator[Snapshot]:
    """Minimise each of `costs` in turn. `metric` is the neutral one, which the penalty draws toward."""
    anchor = Codebook(start.prototypes.astype(rows.x.dtype), start.labels, metric)
    if settings.keep_typical and settings.epochs != 0:
        rows = replace(rows, bounds=typical_bounds(rows, start))
        confine(anchor.prototypes, rows.bounds)
    first = replace(anchor, metric=_continued(start.metric, metric))
    keeps_distance = first.metric is not metric or start.metric == metric  # offsets are in its unit
    yield Snapshot(replace(first, offsets=start.offsets) if keeps_distance else first)
    epochs = _EPOCHS if settings.epochs is None else settings.epochs
    attraction = np.full(rows.width, settings.typicality / (float(rows.variances.sum()) or 1.0), rows.x.dtype)
    for first_share, stop in rows.bounds.shares:
        attraction[first_share:stop] *= _SHARE_ATTRACTION
    # Uneven weights leave fewer rows that really count, and so call for more regularisation.
    penalty = settings.regularization * float(rows.weights @ rows.weights / rows.weights.sum() ** 2)
    descent = Descent(pack(first), _scales(rows, anchor, start.pinned))
    epoch = 0
    for stage, size, shares in stages(len(costs), len(rows), epochs):
        objective = _objective_for(rows, metric)(rows.sample(size, rng), anchor, costs[stage], attraction, penalty)
        for (value, length), share in zip(descent.steps(objective, len(shares), _TOLERANCE), shares, strict=False):
            epoch += 1
            yield Snapshot(unpack(descent.point, anchor), epoch, share, value, length)


def _objective_for(rows: Dataset, metric: Distance) -> type[Objective]:
    if isinstance(rows.x, np.ndarray):
        has_many = isinstance(metric, LearnedDistance) and len(metric.omegas) >= MANY_MATRICES
        return ManyMatricesObjective if has_many else Objective
    from lvqstudio.engine.batch.other_objectives import SparseObjective, WarpedObjective

    return WarpedObjective if isinstance(rows.x, Sequences) else SparseObjective


def _scales(rows: Dataset, anchor: Codebook, pinned: tuple[int, ...]) -> Floats:
    """Longer steps for prototypes and local matrices that have few rows to move them; none if pinned."""
    shares = (rows.class_totals / rows.class_totals.sum())[anchor.labels]
    shares = np.maximum(shares / np.bincount(anchor.labels)[anchor.labels], 0.1 / len(anchor))
    shares[list(pinned)] = np.inf
    scales = np.repeat(0.3 * (float(rows.variances.mean()) or 1.0) / shares, rows.width)
    if isinstance(anchor.metric, LearnedDistance):
        return np.append(scales, np.full(anchor.metric.omegas.size, len(anchor.metric.omegas)))
    return scales


def _continued(earlier: Distance, neutral: Distance) -> Distance:
    """The metric of an earlier codebook in the form of `neutral`, where that form can hold it."""
    if not (isinstance(earlier, LearnedDistance) and isinstance(neutral, LearnedDistance)):
        return neutral
    sources = earlier.owners[np.unique(neutral.owners, return_index=True)[1]]
    if (sources[neutral.owners] != earlier.owners).any() or (neutral.diagonal and not earlier.diagonal):
        return neutral
    same_form = earlier.basis is neutral.basis and earlier.omegas.shape[1:] == neutral.omegas.shape[1:]
    omegas = (earlier.omegas if same_form else earlier.expanded)[sources]
    if neutral.basis is not None and not same_form:
        omegas = neutral.expanded * omegas[:, None] if earlier.diagonal else omegas
        omegas = _nearest_rotation(omegas @ neutral.basis.T, neutral.omegas)
    return replace(neutral, omegas=omegas.astype(neutral.omegas.dtype))


def _nearest_rotation(omegas: Floats, targets: Floats) -> Floats:
    """Rotating Ω leaves every distance as it is, so take the rotation with the least penalty."""
    left, _, right = np.linalg.svd(targets @ omegas.transpose(0, 2, 1), full_matrices=False)
    return np.asarray(left @ right @ omegas)
