"""`analysis.explanation.pushes` as operations, for all rival classes at once.

Most vectors here have a run of all dimensions for each class. The answer's own class is among them, with no weight.
"""

from typing import NamedTuple

import numpy as np

from lvqstudio.analysis.explanation.pushes import LEAST_SHARE, PATH_STEPS, starting_shares
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.model.model import Model
from lvqstudio.model.softmax import LEAST_DISTANCE, Softmax
from lvqstudio.storage.exports.graph.decision import Decision, least_by_class, shares, unit_length
from lvqstudio.storage.exports.graph.nodes import (
    FAR,
    TINY,
    Node,
    Op,
    concat,
    constant,
    equal,
    exp,
    log,
    maximum,
    minimum,
    positions,
    sqrt,
    where,
)


class Pushes(NamedTuple):
    """As probabilities of the case's `label`. `start`, `constant` and the `values` add up to `end`."""

    start: Node
    constant: Node
    values: Node  # by feature
    end: Node


def pushes(model: Model, x: Node, decision: Decision) -> Pushes:
    codebook, label, count = model.encoded_codebook, decision.label, len(model.classes)
    is_nearest = equal(decision.distances, decision.class_distances[codebook.labels])
    nearest = least_by_class(where(is_nearest, positions(len(codebook)), FAR), codebook.labels, count)
    own = nearest[label]
    rivals = where(decision.possible, nearest, own)

    starts = starting_shares(model)
    priors = constant(np.log(starts.clip(LEAST_SHARE)))
    first, last = (where(decision.possible, each - each[label], 0) for each in (priors, decision.logits))
    distances = where(decision.possible, decision.class_distances, 1)
    slopes = _slopes(model.calibration.fit(), distances[label], distances)
    is_rival = (1 - equal(label, positions(count))) * decision.possible
    weights = _rates(first, last, label, decision.possible) * slopes * is_rival
    wanted = decision.plain_distances[rivals] - decision.plain_distances[own] - (first - last) / slopes
    leads = _leads(codebook, x, own.repeat(count), rivals, wanted)
    values = _column_sums(leads * weights.repeat(x.size), count).sum(model.encoding.starts)
    start, end = constant(starts)[label], decision.probabilities[label]
    return Pushes(start, end - start - values.sum(), values, end)


def _rates(first: Node, last: Node, label: Node, possible: Node) -> Node:
    count, change = first.size, last - first
    earliest = log(0.01 / maximum(abs(change).max(), 1))
    times = concat([0, exp(earliest * np.linspace(1, 0, PATH_STEPS))])
    logits = first.tile(times.size) + times.repeat(count) * change.tile(times.size)
    others = shares(where(possible.tile(times.size), logits, -FAR), times.size)
    own = others[positions(times.size) * count + label]
    steps, cells = np.arange(PATH_STEPS), np.arange(PATH_STEPS * count)
    lengths, change = (times[steps + 1] - times[steps]).repeat(count), change.tile(PATH_STEPS)
    sizes = maximum(lengths * abs(change), TINY)
    products = where(
        change > 0, own[steps].repeat(count) * others[cells + count], own[steps + 1].repeat(count) * others[cells]
    )
    means = where(sizes < 1e-5, 1 - sizes / 2, (1 - exp(0 - sizes)) / sizes)
    return _column_sums(lengths * products * means, PATH_STEPS)


def _slopes(softmax: Softmax, own: Node, rivals: Node) -> Node:
    if not softmax.of_logarithms:
        return constant(max(softmax.inverse_temperature, TINY))
    own, rivals = own + LEAST_DISTANCE, rivals + LEAST_DISTANCE
    is_tie = abs(rivals - own) < own * 1e-9
    return where(is_tie, 1 / own, log(rivals / own) / where(is_tie, 1, rivals - own)) * softmax.inverse_temperature


def _leads(codebook: Codebook, x: Node, own: Node, rivals: Node, wanted: Node) -> Node:
    metric, count, width = codebook.metric, rivals.size, x.size
    is_cosine = not isinstance(metric, LearnedDistance) and metric.name == "cosine"
    prototypes = constant(np.asarray(metric.embed(codebook.prototypes)) if is_cosine else codebook.prototypes)
    case = (unit_length(x) if is_cosine else x).tile(count)
    near, far = _rows(prototypes, own, width), _rows(prototypes, rivals, width)
    between = far - near
    if not isinstance(metric, LearnedDistance):

        def parts(differences: Node) -> Node:
            sizes = abs(differences)
            return sizes * (sizes.sum(count).repeat(width) if metric.name == "manhattan" else sizes)

        apart = parts(between)
        way = _way_to_rival(apart.sum(count), apart.sum(count), wanted).repeat(width)
        return parts(case - far) - parts(case - near) - (1 - 2 * way) * apart
    omegas, owners = constant(metric.expanded), constant(metric.owners)

    def relevances(vectors: Node, prototype: Node) -> Node:
        if not metric.diagonal:
            return Node(Op.RELEVANCES, vectors.size, (vectors, owners[prototype], omegas))
        weights = _rows(omegas, owners[prototype], width)
        return weights * weights * vectors

    from_own, from_rival = ((between * relevances(between, each)).sum(count) for each in (own, rivals))
    neutral = near + _way_to_rival(from_own, from_rival, wanted).repeat(width) * between
    both = case + neutral
    return (case - neutral) * (relevances(both - 2 * far, rivals) - relevances(both - 2 * near, own))


def _way_to_rival(from_own: Node, from_rival: Node, wanted: Node) -> Node:
    rest = from_rival - minimum(maximum(wanted, 0 - from_own), from_rival)
    divisor = from_rival + sqrt(maximum(from_rival * from_rival - (from_rival - from_own) * rest, 0))
    return where(divisor > 0, rest / maximum(divisor, TINY), 0.5)


def _rows(matrix: Node, rows: Node, width: int) -> Node:
    return matrix[(rows * width).repeat(width) + positions(width).tile(rows.size)]


def _column_sums(matrix: Node, rows: int) -> Node:
    width = matrix.size // rows
    return matrix[positions(width).repeat(rows) + (positions(rows) * width).tile(width)].sum(width)
