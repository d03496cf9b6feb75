"""A spline's heights for many rows."""

import numpy as np

from lvqstudio.engine.arrays import Floats, kernel

_ROWS_IN_CACHE = 1024


@kernel
def heights_at(lines: Floats, knots: Floats, heights: Floats, slopes: Floats) -> Floats:
    """For a line of values per dimension. Adding up every piece needs no branch, and so is vectorised."""
    result = np.empty(lines.shape, lines.dtype)
    for f in range(len(lines)):
        for start in range(0, lines.shape[1], _ROWS_IN_CACHE):
            values, totals = lines[f, start : start + _ROWS_IN_CACHE], result[f, start : start + _ROWS_IN_CACHE]
            for i in range(len(values)):
                totals[i] = heights[0, f]
            for piece in range(len(slopes)):
                low, high, slope = knots[piece, f], knots[piece + 1, f], slopes[piece, f]
                for i in range(len(values)):
                    totals[i] += slope * (min(max(values[i], low), high) - low)
    return result
