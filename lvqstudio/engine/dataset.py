"""The encoded rows that the engine trains on."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lvqstudio.engine.arrays import Floats, Indices, chunks
from lvqstudio.engine.points import Points, Sequences, Vectors, as_vectors, cells_per_row, dense, is_sparse
from lvqstudio.engine.spline import PartialSpline
from lvqstudio.engine.subspace import spanned_directions

_MOST_SORTED = 20_000
_INSIDE_QUARTILE = 0.27  # since quartiles can be defined in several ways
_SHARE_SLACK, _TIED_SLACK = 0.02, 0.04  # beside a standard error; the second is in standard deviations


@dataclass(frozen=True, eq=False)
class Bounds:
    """Where a prototype may be. The limits are by dimension, or have a line for each prototype."""

    low: Floats
    high: Floats
    shares: Indices  # (start, stop) of each run of category shares, which must sum to 1


@dataclass(frozen=True, eq=False)
class Dataset:
    """Encoded cases with their classes and weights: all that a training sees of a table."""

    x: Points
    y: Indices
    weights: Floats  # positive
    class_count: int
    bounds: Bounds
    groups: Indices | None = None  # rows of one group are never split between training and testing
    spreads: Floats | None = None  # each column's spread before scaling, relative to the others
    scales: PartialSpline | None = None  # the identity, with the knots at which a column's scale may be reshaped

    def __len__(self) -> int:
        return len(self.y)

    @property
    def width(self) -> int:
        return int(self.x.shape[1])

    @property
    def work(self) -> int:
        """About how many numbers it takes to measure one row against one prototype."""
        if isinstance(self.x, Sequences):
            return self.width * int(self.x.lengths.mean())
        return cells_per_row(self.x)

    @property
    def vectors(self) -> Vectors:
        """With any sequences stretched to one length, which is good enough to start from."""
        return as_vectors(self.x)

    @cached_property
    def squares(self) -> Vectors:
        return self.vectors**2

    def take(self, index: Indices | slice) -> "Dataset":
        groups = None if self.groups is None else self.groups[index]
        return replace(self, x=self.x[index], y=self.y[index], weights=self.weights[index], groups=groups)

    def with_dimensions(self, kept: Indices) -> "Dataset":
        """With only these dimensions of an array. They must ascend, and split no run of shares."""
        assert isinstance(self.x, np.ndarray)
        shares = self.bounds.shares[np.isin(self.bounds.shares[:, 0], kept)]
        return replace(
            self,
            x=self.x.take(kept, axis=1),
            bounds=Bounds(self.bounds.low[kept], self.bounds.high[kept], kept.searchsorted(shares)),
            spreads=None if self.spreads is None else self.spreads[kept],
            scales=self.scales.with_dimensions(kept) if self.scales else None,
        )

    @cached_property
    def is_share(self) -> NDArray[np.bool_]:
        flags = np.zeros(self.width, bool)
        for start, stop in self.bounds.shares.tolist():
            flags[start:stop] = True
        return flags

    @cached_property
    def weighted(self) -> bool:
        return bool(np.ptp(self.weights))

    @cached_property
    def effective_size(self) -> float:
        """Uneven weights leave fewer rows that really count, and so call for more regularisation."""
        return float(self.weights.sum() ** 2 / (self.weights @ self.weights))

    @cached_property
    def class_sizes(self) -> Indices:
        return np.bincount(self.y, minlength=self.class_count)

    @cached_property
    def class_totals(self) -> Floats:
        return np.bincount(self.y, self.weights, self.class_count).astype(np.float64)

    @cached_property
    def by_class(self) -> list[Indices]:
        """The row numbers of each class, in their order."""
        return np.split(np.argsort(self.y, kind="stable"), np.cumsum(self.class_sizes)[:-1])

    @cached_property
    def class_means(self) -> Floats:
        """One line for each class that has rows."""
        return np.stack([as_vectors(self.x[own]).mean(axis=0) for own in self.by_class if len(own)])

    @cached_property
    def middles(self) -> Floats:
        """The lower and upper limits of each class's middle half, by dimension.

        A share has no middle half, and nor has a column in which most of the class has one value, such as yes or no.
        There the limits lie near the class's mean.
        """
        limits = np.zeros((2, self.class_count, self.width), self.x.dtype)
        for label in np.flatnonzero(self.class_sizes):
            own = self.by_class[label]
            x = np.sort(dense(self.x[own[:: math.ceil(len(own) / _MOST_SORTED)]]), axis=0)
            inside = min(math.ceil(_INSIDE_QUARTILE * (len(x) - 1)), (len(x) - 1) // 2)
            middle = x[[inside, -1 - inside]]
            slack = np.where(self.is_share, _SHARE_SLACK, _TIED_SLACK) + x.std(axis=0) / math.sqrt(len(x))
            near_mean = np.clip(x.mean(axis=0) + np.stack([-slack, slack]), x[0], x[-1])
            limits[:, label] = np.where((middle[1] > middle[0]) & ~self.is_share, middle, near_mean)
        return limits

    @cached_property
    def variances(self) -> Floats:
        x = self.vectors
        mean = x.mean(axis=0, dtype=np.float64)
        if is_sparse(x):
            return np.asarray((self.squares.mean(axis=0, dtype=np.float64) - mean**2).clip(0))
        squares = sum(((x[part] - mean) ** 2).sum(axis=0) for part in chunks(len(x), self.width))
        return np.asarray(squares / len(self))

    @cached_property
    def basis(self) -> Floats:
        return spanned_directions(self.vectors, self.variances > 0)

    def reweighted(self, class_weights: Floats) -> "Dataset":
        return replace(self, weights=self.weights * class_weights[self.y])

    def balancing_weights(self, power: float = 1) -> Floats:
        """By class, so that every class counts alike, or part of the way to that."""
        return np.asarray(np.where(self.class_totals > 0, self.class_totals, 1) ** -power)

    def sample(self, size: int, rng: np.random.Generator) -> "Dataset":
        """About `size` rows. Rare classes are kept in number, and weights restore their true share."""
        if len(self) <= size:
            return self
        drawn = stratified_sample(self.by_class, size, rng)
        counts = np.bincount(self.y[drawn], minlength=self.class_count)
        return self.take(drawn).reweighted(self.class_sizes / np.maximum(counts, 1))


def stratified_sample(by_class: list[Indices], size: int, rng: np.random.Generator) -> Indices:
    """About `size` of these rows, in their order, with a fair number of even the rarest class."""
    sizes = np.array([len(own) for own in by_class])
    counts = np.minimum(sizes, np.maximum(max(1, size // (4 * len(sizes))), sizes * size // sizes.sum()))
    return np.sort(np.concatenate([rng.choice(own, n, replace=False) for own, n in zip(by_class, counts, strict=True)]))
