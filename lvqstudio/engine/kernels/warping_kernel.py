"""Dynamic time warping of one sequence against a tile of prototypes at once."""

from typing import NamedTuple

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices, kernel, step_kernel
from lvqstudio.engine.kernels.simd import HALF, LANES, Lanes, broadcast, if_less, load, store
from lvqstudio.engine.kernels.tiles import pad_to_tiles
from lvqstudio.engine.points import Sequences

_SLACK = 0.002  # of a frame, so that rounding cannot move the edge of the band


class Warped(NamedTuple):
    """Sequences, with the room that warping them needs."""

    frames: Floats
    starts: Indices
    stops: Indices
    lengths: Floats  # of the prototypes
    grid: Floats  # the least cost up to each pair of frames, by lane
    path: Indices  # the sequence's frames and the prototype's that are paired, from the last back to the first
    rates: Floats
    band: float

    @classmethod
    def of(cls, x: Sequences, lengths: Indices, aligning: bool = True) -> "Warped":
        longest = int(x.lengths.max(initial=1))
        return cls(
            np.ascontiguousarray(x.frames, np.float32),
            np.ascontiguousarray(x.starts),
            np.ascontiguousarray(x.stops),
            pad_to_tiles(lengths.astype(float), padding=lengths.max(initial=1)),
            np.empty((longest if aligning else 1, x.length, LANES), np.float32),
            np.empty((2, longest + x.length), np.intp),
            np.empty(LANES, np.float32),
            float(x.band),
        )


@step_kernel
def _warp(x: Warped, i: int, tiles: Floats, tile: int, stride: int) -> Lanes:
    """With a stride of 0, each line of the grid replaces the one before.

    The band lies around each lane's own diagonal, and is never so narrow that it breaks.
    """
    channels, count, shortest, longest = x.frames.shape[1], x.stops[i] - x.starts[i], x.grid.shape[1], 0
    for lane in range(LANES):
        length = int(x.lengths[tile * LANES + lane])
        shortest, longest = min(shortest, length), max(longest, length)
    lengths, step = load(x.lengths, tile), 1 / max(count - 1, 1)
    share = max(x.band, step / 2) if count > 1 else 1.0
    reach = share * (lengths - 1)
    reach = if_less(reach, 0.5, 0.5, reach) + _SLACK
    stop = 0
    for t in range(count):
        middle, earlier = t * step * (lengths - 1), stop
        low, high = middle - reach, middle + reach
        start, stop = max(int((t * step - share) * (shortest - 1)) - 1, 0), int((t * step + share) * (longest - 1)) + 2
        frame, left, stop = x.starts[i] + t, broadcast(np.inf), min(stop, longest)
        # The cells that border on the band are read too, here and when the path is traced.
        for p in range(earlier, stop if t else 0):
            store(x.grid, (t - 1) * stride + p, left)
        diagonal = load(x.grid, (t - 1) * stride + start - 1) if start else broadcast(np.inf if t else 0)
        if start:
            store(x.grid, t * stride + start - 1, left)
        for p in range(start, stop):
            cost, first = if_less(p, low, np.inf, if_less(high, p, np.inf, 0)), tile * tiles.shape[1] + p * channels
            for c in range(channels):
                difference = x.frames[frame, c] - load(tiles, first + c)
                cost = cost + difference * difference
            up = load(x.grid, (t - 1) * stride + p) if t else broadcast(np.inf)
            best = if_less(up, diagonal, up, diagonal)
            left, diagonal = cost + if_less(left, best, left, best), up
            store(x.grid, t * stride + p, left)
    total = broadcast(0)
    for p in range(shortest - 1, longest):
        total = if_less(p, lengths, load(x.grid, (count - 1) * stride + p), total)
    return 2 * total / (lengths + count)


@step_kernel
def _trace(x: Warped, i: int, j: int) -> int:
    """Fill in the path to prototype j, whose tile was warped last, and return its length."""
    t, p, lane, steps = x.stops[i] - x.starts[i] - 1, int(x.lengths[j]) - 1, j % LANES, 0
    while True:
        x.path[0, steps], x.path[1, steps] = t, p
        steps += 1
        if not (t or p):
            return steps
        diagonal = x.grid[t - 1, p - 1, lane] if t and p else np.inf
        up, left = x.grid[t - 1, p, lane] if t else np.inf, x.grid[t, p - 1, lane] if p else np.inf
        if t and p and diagonal <= min(up, left):
            t, p = t - 1, p - 1
        elif t and (up <= left or not p):
            t -= 1
        else:
            p -= 1


@step_kernel
def measure(x: Warped, i: int, tiles: Floats, tile: int) -> Lanes:
    return _warp(x, i, tiles, tile, 0)


@step_kernel
def move(x: Warped, i: int, tiles: Floats, half: int, rates: Lanes, low: Floats, high: Floats) -> None:
    """Each frame of a prototype moves by the mean of the sequence's frames that are aligned with it."""
    tile, channels = half >> 1, x.frames.shape[1]
    _warp(x, i, tiles, tile, x.grid.shape[1])
    store(x.rates, 0, rates)
    for lane in range(half % 2 * HALF, (half % 2 + 1) * HALF):
        if x.rates[lane] == 0:
            continue
        steps, first = _trace(x, i, tile * LANES + lane), 0
        for step in range(1, steps + 1):
            if step < steps and x.path[1, step] == x.path[1, first]:
                continue
            for c in range(channels):
                f, total = x.path[1, first] * channels + c, 0.0
                for paired in range(first, step):
                    total += x.frames[x.starts[i] + x.path[0, paired], c]
                new = tiles[tile, f, lane] + x.rates[lane] * (total / (step - first) - tiles[tile, f, lane])
                tiles[tile, f, lane] = min(max(new, low[f]), high[f])
            first = step


@kernel
def all_distances(x: Warped, tiles: Floats) -> Floats:
    distances = np.empty((len(x.starts), len(tiles) * LANES), np.float32)
    for i in range(len(x.starts)):
        for tile in range(len(tiles)):
            store(distances, i * len(tiles) + tile, _warp(x, i, tiles, tile, 0))
    return distances


@kernel
def alignment(x: Warped, i: int, tiles: Floats, j: int) -> Indices:
    _warp(x, i, tiles, j // LANES, x.grid.shape[1])
    return x.path[:, : _trace(x, i, j)]


@step_kernel
def add_gradient(x: Warped, tiles: Floats, which: Indices, slopes: Floats, by_prototypes: Floats) -> None:
    """Carry ∂cost/∂distance back to the prototypes along the best paths."""
    channels = x.frames.shape[1]
    for i in range(which.shape[1]):
        warped = -1
        for k in range(which.shape[0]):
            j = which[k, i]
            if slopes[k, i] == 0:
                continue
            if j // LANES != warped:
                warped = j // LANES
                _warp(x, i, tiles, warped, x.grid.shape[1])
            slope = 4 * slopes[k, i] / (x.stops[i] - x.starts[i] + x.lengths[j])
            for step in range(_trace(x, i, j)):
                for c in range(channels):
                    f = x.path[1, step] * channels + c
                    by_prototypes[j, f] += slope * (
                        tiles[warped, f, j % LANES] - x.frames[x.starts[i] + x.path[0, step], c]
                    )
