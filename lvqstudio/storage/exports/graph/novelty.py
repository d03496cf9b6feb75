"""`model.novelty` as operations. Its limits are summaries, so no training row is needed."""

from typing import NamedTuple

import numpy as np

from lvqstudio.model.encoding.block import BEYOND_RANGE
from lvqstudio.model.model import Model
from lvqstudio.model.novelty.subspace import FILLING_ROUNDS, Subspace
from lvqstudio.storage.exports.graph.encoding import Encoded
from lvqstudio.storage.exports.graph.nodes import FAR, Node, Op, by_rows, constant, dot, maximum, where


class Unusual(NamedTuple):
    wild: Node  # by feature: its value lies far outside the usual range
    far: Node  # from every prototype
    residual: Node  # its values do not go together as they do in training

    @property
    def flagged(self) -> Node:
        return maximum(self.wild.max(), maximum(self.far, self.residual))


def unusual(model: Model, case: Encoded) -> Unusual:
    encoding, limits = model.encoding, model.novelty.limits
    if limits.values is None:
        low, high = encoding.encoded_range
        room = BEYOND_RANGE * (high - low)
        wild = (case.x < low - room) + (case.x > high + room)
    else:
        low, high = np.nan_to_num(limits.values[0], nan=-FAR), np.nan_to_num(limits.values[1], nan=FAR)
        wild = case.known * ((case.values < low) + (case.values > high))
    far = by_rows(Op.SQUARES, case.x, model.encoded_codebook.prototypes).min() > limits.radius + 1e-9
    numeric, residual = np.flatnonzero(~encoding.is_share), constant(0)
    if limits.subspace:
        residual = _is_outside(limits.subspace, case.x[numeric], case.known[numeric])
    return Unusual(wild.max(encoding.starts), far, residual)


def _is_outside(subspace: Subspace, x: Node, known: Node) -> Node:
    there, back = constant(subspace.components), constant(subspace.components.T)

    def residuals(centred: Node) -> Node:
        return centred - dot(dot(centred, there), back) if there.size else centred

    filled = x - subspace.centre
    first = last = residuals(filled)
    for _ in range(FILLING_ROUNDS):
        filled = where(known, filled, filled - last)
        last = residuals(filled)
    return ((first * first).sum() > subspace.limit) * ((last * last * known).sum() > subspace.limit)
