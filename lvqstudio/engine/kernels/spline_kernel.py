"""A spline's heights for many rows."""

from functools import partial

import numpy as np

from lvqstudio.engine.arrays import KERNEL_OPTIONS, Floats, kernel

_ROWS_IN_CACHE = 256
_nan_aware_kernel = partial(kernel, options=KERNEL_OPTIONS | {"fastmath": {"contract"}})


@_nan_aware_kernel
def heights_at(x: Floats, scaling: Floats, knots: Floats, heights: Floats, slopes: Floats) -> Floats:
    """At (x − centre) · gain, with a fill for NaN; those are the lines of `scaling`. It gives a line per dimension."""
    result, values = np.empty((x.shape[1], len(x)), x.dtype), np.empty(_ROWS_IN_CACHE)
    for start in range(0, len(x), _ROWS_IN_CACHE):
        rows = x[start : start + _ROWS_IN_CACHE]
        for f in range(x.shape[1]):
            centre, gain, fill = scaling[0, f], scaling[1, f], scaling[2, f]
            totals, first = result[f, start : start + _ROWS_IN_CACHE], heights[0, f]
            for i in range(len(rows)):
                value = (rows[i, f] - centre) * gain
                values[i], totals[i] = value if value == value else fill, first
            # Adding up every piece needs no branch, and so is vectorised. Two at a time halve the loads and stores.
            for piece in range(0, len(slopes), 2):
                second = min(piece + 1, len(slopes) - 1)
                low, middle, high = knots[piece, f], knots[piece + 1, f], knots[second + 1, f]
                lower_slope, upper_slope = slopes[piece, f], slopes[second, f]
                for i in range(len(rows)):
                    lower, upper = _clipped(values[i], low, middle), _clipped(values[i], middle, high)
                    totals[i] += lower_slope * (lower - low) + upper_slope * (upper - middle)
    return result


@_nan_aware_kernel
def _clipped(value: float, low: float, high: float) -> float:
    value = value if value > low else low
    return value if value < high else high
