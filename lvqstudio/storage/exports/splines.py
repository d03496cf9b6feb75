"""An encoding's splines, as the exports need them."""

import numpy as np
from numpy.typing import NDArray

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.spline import PartialSpline
from lvqstudio.model.encoding.columns import NumberBlock
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.scaling import LIMIT


def splines_of(encoding: Encoding) -> list[PartialSpline]:
    """One for each block that has one. They act on (value − centre) · gain."""
    blocks = (block for block in encoding.blocks if isinstance(block, NumberBlock))
    return [PartialSpline(encoding.starts[block.places], block.spline) for block in blocks if block.spline]


def has_spline(encoding: Encoding) -> NDArray[np.bool_]:
    """By dimension."""
    flags = np.zeros(encoding.width, bool)
    for each in splines_of(encoding):
        flags[each.dimensions] = True
    return flags


def knots_in_own_units(encoding: Encoding) -> tuple[Indices, Floats, Floats]:
    """Each distinct knot's dimension, value and height, in order. A column that did not vary has a single one."""
    scaling, parts = encoding.scaling, []
    for each in splines_of(encoding):
        spline, centre, gain = each.spline, scaling.centre[each.dimensions], scaling.gain[each.dimensions]
        knots = np.where(gain > 0, spline.knots.clip(-LIMIT, LIMIT), 0)  # no value is scaled beyond that
        values = centre + knots / np.where(gain > 0, gain, 1)
        is_new = np.diff(knots, axis=0, prepend=-np.inf) > 0
        dimensions = np.broadcast_to(each.dimensions, knots.shape)
        parts.append((dimensions[is_new], values[is_new], spline(knots)[is_new]))
    dimensions, values, heights = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(dimensions, kind="stable")
    return dimensions[order], values[order], heights[order]
