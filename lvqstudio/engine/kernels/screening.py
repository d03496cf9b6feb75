"""The winners of many rows, sixteen at a time in float32. Any row that rounding could change is left undecided."""

import math
from functools import partial

import numpy as np

from lvqstudio.engine.arrays import STEP_OPTIONS, Floats, Indices, kernel
from lvqstudio.engine.distances import LearnedDistance, squared_norms
from lvqstudio.engine.kernels.simd import LANES, Lanes, broadcast, if_less, load, store
from lvqstudio.engine.spline import PartialSpline, Spline

_TOGETHER = 4  # products that share each load
_ROUNDING = 8 * float(np.finfo(np.float32).eps)  # for each term of a sum, with room to spare
_nan_aware_kernel = partial(kernel, options=STEP_OPTIONS | {"fastmath": {"contract"}})


def clear_winners(
    prototypes: Floats,
    metric: LearnedDistance | None,
    added: Floats | None,
    x: Floats,
    centre: Floats,
    gain: Floats,
    spline: PartialSpline | None = None,
) -> Indices:
    """The prototype that is nearest to each spline((x − centre) · gain); -1 for a near tie, or if x has a NaN.

    So much is `added` to each prototype's distance.
    """
    metric = metric or LearnedDistance(np.ones((1, x.shape[1])), np.zeros(len(prototypes), np.intp))
    width, omegas = x.shape[1], metric.expanded
    stretch = float((omegas**2).max() if metric.diagonal else (omegas**2).sum(axis=(1, 2)).max())
    members = np.full((len(omegas), math.ceil(max(map(len, metric.members)) / _TOGETHER) * _TOGETHER), -1)
    for line, own in zip(members, metric.members, strict=True):
        line[: len(own)] = own
    matrices: Floats
    if len(omegas) == 1:  # the row's own length is then the same for all, and Ω folds into the prototypes
        weights, matrices = metric.apply_relevances(prototypes)[members], np.zeros((1, 0, width))
        offsets = np.einsum("gjf,gjf->gj", weights, prototypes[members])
    else:  # a triangular matrix gives the same distances in half the products
        matrices = omegas[:, None] * np.eye(width) if metric.diagonal else np.asarray(np.linalg.qr(omegas, mode="r"))
        matrices = np.pad(matrices, ((0, 0), (0, -matrices.shape[1] % _TOGETHER), (0, 0)))
        weights = prototypes[members] @ matrices.transpose(0, 2, 1)
        offsets = (weights**2).sum(axis=2)
    farthest = float(squared_norms(prototypes).max())
    if added is not None:
        offsets += added[members]
        farthest += float(added.max()) / (stretch or 1)
    offsets[members < 0] = np.inf
    tolerance = _ROUNDING * (width + 4) * (stretch or 1)
    dimensions = np.zeros(0, np.intp)
    pieces: Floats = np.zeros((0, 0, 4))
    if spline:
        knots, heights, slopes = spline.spline.knots, spline.spline.heights, spline.spline.slopes
        dimensions, pieces = spline.dimensions, np.stack([knots[:-1], np.diff(knots, axis=0), slopes, heights[:-1]]).T
        # A row that is off by δ changes the gap between two distances by under 6·‖Λ‖·δ·√size, and size ≥ farthest.
        largest = stretch if metric.diagonal else float(np.linalg.norm(omegas, 2, axis=(1, 2)).max()) ** 2
        tolerance += 6 * largest * _rounding_of(spline.spline) / math.sqrt(farthest or 1e-30)
    pieces, matrices, weights, offsets, members = (
        np.ascontiguousarray(each, np.float32) for each in (pieces, matrices, -2 * weights, offsets, members)
    )
    tile, projected, winners = (
        np.empty((count, LANES), np.float32) for count in (width, matrices.shape[1], math.ceil(len(x) / LANES))
    )
    scaling, codebook = (centre, gain, dimensions, pieces), (matrices, weights, offsets, members)
    _screen(x, scaling, codebook, tolerance, farthest, tile, projected, winners)
    return winners.ravel()[: len(x)].astype(np.intp)


def _rounding_of(spline: Spline) -> float:
    """How far float32 can put a row from its true heights: by its place among the knots, and in the sum of pieces."""
    knots = np.abs(spline.knots)
    by_place = (spline.slopes * np.maximum(knots[:-1], knots[1:])).max(axis=0)
    by_sum = (len(knots) / 2 + 3) * np.abs(spline.heights).max(axis=0)
    return float(np.finfo(np.float32).eps * np.linalg.norm(2 * by_place + by_sum))


@_nan_aware_kernel
def _screen(
    x: Floats,
    scaling: tuple[Floats, Floats, Indices, Floats],
    codebook: tuple[Floats, Floats, Floats, Floats],
    tolerance: float,
    farthest: float,
    tile: Floats,
    projected: Floats,
    winners: Floats,
) -> None:
    """Each `tile` of rows is scaled and measured while it is still in the nearest cache."""
    centre, gain, dimensions, pieces = scaling
    matrices, weights, offsets, members = codebook
    rank = matrices.shape[1]
    for position in range(len(winners)):
        _transpose(x[position * LANES :], centre, gain, tile)
        _apply_spline(tile, dimensions, pieces)
        size = broadcast(farthest)
        for f in range(len(tile)):
            size = size + load(tile, f) * load(tile, f)
        best, second, best_at = broadcast(np.inf), broadcast(np.inf), broadcast(-1)
        for group in range(len(weights)):
            own = broadcast(0)
            for first in range(0, rank, _TOGETHER):
                for at, values in enumerate(_products(matrices, group, first, tile, first)):
                    store(projected, first + at, values)
                    own = own + values * values
            for first in range(0, weights.shape[1], _TOGETHER):
                for at, values in enumerate(_products(weights, group, first, projected if rank else tile, 0)):
                    score = values + own + offsets[group, first + at]
                    beaten = if_less(score, best, best, score)
                    best_at = if_less(score, best, members[group, first + at], best_at)
                    best, second = if_less(score, best, score, best), if_less(beaten, second, beaten, second)
        store(winners, position, if_less(size * tolerance, second - best, best_at, -1))


@_nan_aware_kernel
def _transpose(x: Floats, centre: Floats, gain: Floats, tile: Floats) -> None:
    """The first rows of x, with a line for each dimension. Spare lanes repeat the last row."""
    for f in range(len(tile)):
        own_centre, own_gain = centre[f], gain[f]
        if len(x) >= LANES:  # a loop of its own, which is vectorised
            for lane in range(LANES):
                tile[f, lane] = (x[lane, f] - own_centre) * own_gain
        else:
            for lane in range(LANES):
                tile[f, lane] = (x[min(lane, len(x) - 1), f] - own_centre) * own_gain


@_nan_aware_kernel
def _apply_spline(tile: Floats, dimensions: Indices, pieces: Floats) -> None:
    """Add up every piece's rise, which needs no branch. A piece is its first knot, width, slope and first height."""
    for at in range(len(dimensions)):
        values, heights = load(tile, dimensions[at]), broadcast(pieces[at, 0, 3])
        for piece in range(pieces.shape[1]):
            along, width = values - pieces[at, piece, 0], pieces[at, piece, 1]
            along = if_less(along, 0, 0, along)
            heights = heights + if_less(width, along, width, along) * pieces[at, piece, 2]
        store(tile, dimensions[at], heights)


@_nan_aware_kernel
def _products(lines: Floats, group: int, first: int, points: Floats, start: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    a = b = c = d = broadcast(0)
    for f in range(start, lines.shape[2]):
        values = load(points, f)
        a, b = a + values * lines[group, first, f], b + values * lines[group, first + 1, f]
        c, d = c + values * lines[group, first + 2, f], d + values * lines[group, first + 3, f]
    return a, b, c, d
