"""The winners of many rows, sixteen at a time in float32. Any row that rounding could change is left undecided."""

import math
from functools import partial

import numpy as np

from lvqstudio.engine.arrays import STEP_OPTIONS, Floats, Indices, kernel
from lvqstudio.engine.distances import LearnedDistance, squared_norms
from lvqstudio.engine.kernels.simd import LANES, Lanes, broadcast, if_less, load, store

_TOGETHER = 4  # products that share each load
_ROUNDING = 8 * float(np.finfo(np.float32).eps)  # for each term of a sum, with room to spare
_nan_aware_kernel = partial(kernel, options=STEP_OPTIONS | {"fastmath": {"contract"}})


def clear_winners(
    prototypes: Floats, metric: LearnedDistance | None, added: Floats | None, x: Floats, centre: Floats, gain: Floats
) -> Indices:
    """The prototype that is nearest to each (x − centre) · gain; -1 where two are nearly as near, or x has a NaN.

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
    tiles = np.empty((math.ceil(len(x) / LANES), width, LANES), np.float32)
    _transpose(x, centre, gain, tiles)
    matrices, weights, offsets, members = (
        np.ascontiguousarray(each, np.float32) for each in (matrices, -2 * weights, offsets, members)
    )
    tolerance = _ROUNDING * (width + 4) * (stretch or 1)
    projected = np.empty((matrices.shape[1], LANES), np.float32)
    winners = np.empty((len(tiles), LANES), np.float32)
    _screen(tiles, matrices, weights, offsets, members, tolerance, farthest, projected, winners)
    return winners.ravel()[: len(x)].astype(np.intp)


@_nan_aware_kernel
def _transpose(x: Floats, centre: Floats, gain: Floats, tiles: Floats) -> None:
    """Spare lanes repeat the last row."""
    for tile in range(len(tiles)):
        for lane in range(LANES):
            row = x[min(tile * LANES + lane, len(x) - 1)]
            for f in range(len(row)):
                tiles[tile, f, lane] = (row[f] - centre[f]) * gain[f]


@_nan_aware_kernel
def _screen(
    tiles: Floats,
    matrices: Floats,
    weights: Floats,
    offsets: Floats,
    members: Floats,
    tolerance: float,
    farthest: float,
    projected: Floats,
    winners: Floats,
) -> None:
    rank = matrices.shape[1]
    for tile in range(len(tiles)):
        rows, size = tiles[tile], broadcast(farthest)
        for f in range(len(rows)):
            size = size + load(rows, f) * load(rows, f)
        best, second, best_at = broadcast(np.inf), broadcast(np.inf), broadcast(-1)
        for group in range(len(weights)):
            own = broadcast(0)
            for first in range(0, rank, _TOGETHER):
                for at, values in enumerate(_products(matrices, group, first, rows, first)):
                    store(projected, first + at, values)
                    own = own + values * values
            for first in range(0, weights.shape[1], _TOGETHER):
                for at, values in enumerate(_products(weights, group, first, projected if rank else rows, 0)):
                    score = values + own + offsets[group, first + at]
                    beaten = if_less(score, best, best, score)
                    best_at = if_less(score, best, members[group, first + at], best_at)
                    best, second = if_less(score, best, score, best), if_less(beaten, second, beaten, second)
        store(winners, tile, if_less(size * tolerance, second - best, best_at, -1))


@_nan_aware_kernel
def _products(lines: Floats, group: int, first: int, points: Floats, start: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    a = b = c = d = broadcast(0)
    for f in range(start, lines.shape[2]):
        values = load(points, f)
        a, b = a + values * lines[group, first, f], b + values * lines[group, first + 1, f]
        c, d = c + values * lines[group, first + 2, f], d + values * lines[group, first + 3, f]
    return a, b, c, d
