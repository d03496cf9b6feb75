"""Learning the shape of each column's scale. The rise of each piece is stretched by a factor, so it still rises."""

from functools import cache

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices, kernel
from lvqstudio.engine.spline import PartialSpline, Spline

_SMOOTHNESS = 2  # in pieces: the correlation between two stretches falls by a factor of e over this distance


class SplineKnots:
    """The knots of some dimensions, at which a spline that has learned nothing has its heights too."""

    def __init__(self, identity: PartialSpline, dtype: np.dtype) -> None:
        self.dimensions = identity.dimensions
        self.knots = np.array(identity.spline.knots.T, dtype, order="C")  # a line for each dimension
        self.widths = np.diff(self.knots, axis=1)
        self.mixture = _mixture(self.widths.shape[1]).astype(dtype)

    def places(self, lines: Floats) -> Floats:
        """For the lines of its own dimensions: each value's piece, plus how far along that it lies."""
        return _places(lines, self.dimensions, self.knots)


@cache
def _mixture(count: int) -> Floats:
    """Penalising the shapes, of which the stretches are this mixture, favours stretching neighbours alike."""
    pieces = np.arange(count)
    spreads, directions = np.linalg.eigh(np.exp(-np.abs(pieces[:, None] - pieces) / _SMOOTHNESS))
    return np.asarray((directions * np.sqrt(spreads)) @ directions.T)


class LearnedSpline:
    """The spline for these `shapes`. It collects the gradient by them."""

    def __init__(self, knots: SplineKnots, shapes: Floats) -> None:
        self._knots = knots
        self._stretches = np.exp(shapes @ knots.mixture)
        self._rises = knots.widths * self._stretches
        self._heights = _heights(knots.knots, self._rises)
        self._by_heights = np.zeros(self._heights.shape, self._heights.dtype)

    def apply(self, places: Floats, lines: Floats) -> None:
        """Write the heights at these places into the lines of its dimensions."""
        _apply(places, self._knots.dimensions, self._heights, lines)

    def accumulate(self, places: Floats, by_lines: Floats) -> None:
        _accumulate(places, self._knots.dimensions, by_lines, self._by_heights)

    def through_slopes(self, places: Floats, by_lines: Floats) -> None:
        """From the gradient by the heights to that by the values themselves, in place."""
        _through_slopes(places, self._knots.dimensions, self._stretches, by_lines)

    def by_shapes(self) -> Floats:
        return np.asarray(_by_log_rises(self._by_heights, self._rises) @ self._knots.mixture)

    def current(self) -> PartialSpline:
        return PartialSpline(self._knots.dimensions, Spline(self._knots.knots.T, self._heights.T, is_compiled=True))


@kernel
def _places(lines: Floats, dimensions: Indices, knots: Floats) -> Floats:
    places = np.empty((len(dimensions), lines.shape[1]), lines.dtype)
    for f in range(len(dimensions)):
        for i in range(lines.shape[1]):
            value, piece = lines[dimensions[f], i], 0
            for inner in range(1, knots.shape[1] - 1):
                piece += value >= knots[f, inner]
            width = knots[f, piece + 1] - knots[f, piece]
            along = (value - knots[f, piece]) / width if width > 0 else 0
            places[f, i] = piece + min(max(along, 0), 1 - 1e-6)
    return places


@kernel
def _heights(knots: Floats, rises: Floats) -> Floats:
    """The middle knot stays where it is."""
    heights, middle = knots.copy(), knots.shape[1] // 2
    for f in range(len(knots)):
        for k in range(middle, rises.shape[1]):
            heights[f, k + 1] = heights[f, k] + rises[f, k]
        for k in range(middle - 1, -1, -1):
            heights[f, k] = heights[f, k + 1] - rises[f, k]
    return heights


@kernel
def _by_log_rises(by_heights: Floats, rises: Floats) -> Floats:
    result, middle = np.empty(rises.shape, rises.dtype), by_heights.shape[1] // 2
    for f in range(len(rises)):
        total = 0.0
        for k in range(rises.shape[1] - 1, middle - 1, -1):
            total += by_heights[f, k + 1]
            result[f, k] = total * rises[f, k]
        total = 0.0
        for k in range(middle):
            total -= by_heights[f, k]
            result[f, k] = total * rises[f, k]
    return result


@kernel
def _apply(places: Floats, dimensions: Indices, heights: Floats, lines: Floats) -> None:
    for f in range(len(dimensions)):
        line, own, at = lines[dimensions[f]], heights[f], places[f]
        for i in range(len(line)):
            piece = np.uint32(at[i])
            low = own[piece]
            line[i] = low + (at[i] - at.dtype.type(piece)) * (own[piece + np.uint32(1)] - low)


@kernel
def _accumulate(places: Floats, dimensions: Indices, by_lines: Floats, by_heights: Floats) -> None:
    for f in range(len(dimensions)):
        line, own, at = by_lines[dimensions[f]], by_heights[f], places[f]
        for i in range(len(line)):
            piece = np.uint32(at[i])
            upper = line[i] * (at[i] - at.dtype.type(piece))
            own[piece] += line[i] - upper
            own[piece + np.uint32(1)] += upper


@kernel
def _through_slopes(places: Floats, dimensions: Indices, stretches: Floats, by_lines: Floats) -> None:
    for f in range(len(dimensions)):
        for i in range(places.shape[1]):
            by_lines[dimensions[f], i] *= stretches[f, int(places[f, i])]
