"""A rising linear spline for each column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lvqstudio.engine.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Spline:
    """Straight between its knots, and flat beyond the outer ones.

    Both arrays have a line for each knot and a column for each dimension. Neither falls down a column, and equal
    knots have equal heights.
    """

    knots: Floats
    heights: Floats
    is_compiled: bool = False  # it is then several times as fast, but Numba has to be loaded

    def __call__(self, x: Floats) -> Floats:
        if self.is_compiled and x.ndim == 2:
            return self.after_scaling(x, np.repeat([[0.0], [1], [0]], x.shape[1], axis=1))
        x = np.clip(x, self.knots[0], self.knots[-1])
        cells = self._cells(x)
        x -= self.knots.take(cells)
        x *= self.slopes.take(cells)
        x += self.heights.take(cells)
        return x

    def after_scaling(self, x: Floats, scaling: Floats) -> Floats:
        """In one compiled pass. The lines of `scaling` are a centre, a gain, and the scaled value for NaN."""
        from lvqstudio.engine.kernels.spline_kernel import heights_at

        # In one type and layout, each of which would be compiled anew.
        pieces = (np.ascontiguousarray(each, np.float64) for each in (self.knots, self.heights, self.slopes))
        return heights_at(x, scaling, *pieces).T

    @cached_property
    def slopes(self) -> Floats:
        """A line for each piece between two knots."""
        widths = np.diff(self.knots, axis=0)
        return np.asarray(np.divide(np.diff(self.heights, axis=0), widths, out=np.zeros_like(widths), where=widths > 0))

    @cached_property
    def inverse(self) -> "Spline":
        return Spline(self.heights, self.knots)

    def slopes_at(self, x: Floats) -> Floats:
        return self.slopes.take(self._cells(x))

    def pieces(self, x: Floats) -> NDArray[np.uint8]:
        """The piece in which each value lies, or else the nearest."""
        pieces = np.zeros_like(x, np.uint8)
        for inner in self.knots[1:-1]:
            pieces += x >= inner
        return pieces

    def take(self, dimensions: Indices) -> "Spline":
        return Spline(self.knots.take(dimensions, axis=1), self.heights.take(dimensions, axis=1))

    def _cells(self, x: Floats) -> Indices:
        width = self.knots.shape[1]
        return np.asarray(self.pieces(x) * np.intp(width) + np.arange(width))


@dataclass(frozen=True, eq=False)
class PartialSpline:
    """A spline on some of the dimensions, which leaves the others as they are."""

    dimensions: Indices
    spline: Spline

    def __call__(self, x: Floats) -> Floats:
        result = x.copy()
        result[:, self.dimensions] = self.spline(x[:, self.dimensions])
        return result

    def with_dimensions(self, kept: Indices) -> "PartialSpline | None":
        """For rows that have only these dimensions, which ascend."""
        own = np.flatnonzero(np.isin(self.dimensions, kept))
        return PartialSpline(kept.searchsorted(self.dimensions[own]), self.spline.take(own)) if len(own) else None
