"""Keeping prototypes where a real case could be."""

from dataclasses import replace

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices, kernel
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Bounds, Dataset


def typical_bounds(rows: Dataset, start: Codebook) -> Bounds:
    """A class's only prototype stays in the middle of its rows."""
    if not isinstance(rows.x, np.ndarray):
        return rows.bounds
    is_alone = (np.bincount(start.labels)[start.labels] == 1) & (rows.class_sizes[start.labels] > 0)
    is_alone[list(start.pinned)] = False
    low, high = np.where(is_alone[:, None], rows.middles[:, start.labels], [[rows.bounds.low], [rows.bounds.high]])
    return replace(rows.bounds, low=low, high=high)


def confine(prototypes: Floats, bounds: Bounds) -> None:
    """Clip each value to its range and make each block of category shares sum to 1, in place."""
    _confine(prototypes, np.atleast_2d(bounds.low), np.atleast_2d(bounds.high), bounds.shares)


def confine_gradient(gradient: Floats, prototypes: Floats, bounds: Bounds) -> None:
    """Remove from the gradient, in place, what `confine` would undo."""
    _confine_gradient(gradient, prototypes, np.atleast_2d(bounds.low), np.atleast_2d(bounds.high), bounds.shares)


@kernel
def _confine(prototypes: Floats, low: Floats, high: Floats, blocks: Indices) -> None:
    for j in range(prototypes.shape[0]):
        own = j % len(low)
        for f in range(prototypes.shape[1]):
            prototypes[j, f] = min(max(prototypes[j, f], low[own, f]), high[own, f])
        for block in range(len(blocks)):
            start, stop = blocks[block, 0], blocks[block, 1]
            total = 0.0
            for f in range(start, stop):
                total += prototypes[j, f]
            for f in range(start, stop):
                prototypes[j, f] = prototypes[j, f] / total if total > 0 else 1 / (stop - start)


@kernel
def _confine_gradient(gradient: Floats, prototypes: Floats, low: Floats, high: Floats, blocks: Indices) -> None:
    for j in range(prototypes.shape[0]):
        for block in range(len(blocks)):
            # The chain rule through the division by the block's sum.
            mean = 0.0
            for f in range(blocks[block, 0], blocks[block, 1]):
                mean += prototypes[j, f] * gradient[j, f]
            for f in range(blocks[block, 0], blocks[block, 1]):
                gradient[j, f] -= mean
        own = j % len(low)
        for f in range(prototypes.shape[1]):
            at_low, at_high = prototypes[j, f] <= low[own, f], prototypes[j, f] >= high[own, f]
            if (at_low and gradient[j, f] > 0) or (at_high and gradient[j, f] < 0):
                gradient[j, f] = 0
