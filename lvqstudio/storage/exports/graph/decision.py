"""From an encoded case to its answer. Each function follows its namesake in `engine` or `model`."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.voting import SPARE_VOTE, Voting
from lvqstudio.model.decision import DecisionRule
from lvqstudio.model.model import Model
from lvqstudio.model.softmax import LEAST_DISTANCE, LEAST_PROBABILITY, Softmax
from lvqstudio.storage.exports.graph.nodes import (
    FAR,
    TINY,
    Node,
    Op,
    Operand,
    by_rows,
    concat,
    constant,
    dot,
    equal,
    exp,
    log,
    maximum,
    minimum,
    positions,
    sqrt,
    where,
)

_LEAST_LOGIT = -700  # below which some spreadsheets give an error


class Decision(NamedTuple):
    plain_distances: Node  # by prototype, under its metric alone
    distances: Node  # with any offsets, and FAR for what a hierarchy hides
    winner: Node
    class_distances: Node
    possible: Node  # by class: whether it has a prototype in play
    logits: Node
    probabilities: Node
    label: Node  # the class, however doubtful
    certainty: Node
    answer: Node  # the class, or one past the last if undecided. On a map with no classes, the winner.


def decide(model: Model, x: Node) -> Decision:
    codebook, softmax, count = model.encoded_codebook, model.calibration.fit(), len(model.classes)
    plain = _distances(codebook, x)
    distances = plain if codebook.offsets is None else plain + codebook.offsets
    if codebook.parents is not None:
        distances = _through_hierarchy(distances, codebook.parents)
    winner, possible = distances.argmin(), constant(np.bincount(codebook.labels, minlength=count) > 0)
    if codebook.voting:
        class_distances = where(possible, _vote(distances, codebook.voting, codebook.labels, count), FAR)
        label = class_distances.argmin()
    else:
        class_distances, label = least_by_class(distances, codebook.labels, count), constant(codebook.labels)[winner]
    if codebook.parents is not None:
        possible = class_distances < FAR
    logits = _logits(softmax, class_distances, possible)
    probabilities = _probabilities(logits, possible)
    if model.rule.uses_probabilities:
        label, certainty = _judge(model.rule, probabilities, possible)
    else:
        weighted = probabilities
        if softmax.intercepts is not None:
            weighted = _probabilities(_logits(replace(softmax, intercepts=None), class_distances, possible), possible)
        certainty = _cheapest(_expected_costs(weighted, possible, None))[1]
    answer = label if model.has_classes else winner
    if model.has_classes and model.rule.point.certainty:
        answer = where(certainty < model.rule.point.certainty, count, label)
    return Decision(
        plain, distances, winner, class_distances, possible, logits, probabilities, label, certainty, answer
    )


def least_by_class(by_prototype: Node, labels: Indices, count: int) -> Node:
    """FAR for a class that has no prototype."""
    order = np.argsort(labels, kind="stable")
    present, firsts = np.unique(labels[order], return_index=True)
    least = by_prototype[order].min(np.append(firsts, len(labels)))
    if len(present) == count:
        return least
    places = np.full(count, len(present))
    places[present] = np.arange(len(present))
    return concat([least, FAR])[places]


def unit_length(x: Node) -> Node:
    return x / maximum(sqrt((x * x).sum()), TINY)


def _distances(codebook: Codebook, x: Node) -> Node:
    metric, prototypes = codebook.metric, codebook.prototypes
    if isinstance(metric, LearnedDistance):
        omegas = metric.expanded
        points = x.tile(len(omegas)) * omegas.ravel() if metric.diagonal else dot(x, omegas)
        projected = np.empty((len(prototypes), omegas.shape[1]))
        for own, omega in zip(metric.members, omegas, strict=True):
            projected[own] = prototypes[own] * omega if metric.diagonal else prototypes[own] @ omega.T
        return by_rows(Op.SQUARES, points, projected, metric.owners * omegas.shape[1])
    if metric.name == "manhattan":
        sums = by_rows(Op.ABSOLUTES, x, prototypes)
        return sums * sums
    return by_rows(Op.SQUARES, unit_length(x) if metric.name == "cosine" else x, np.asarray(metric.embed(prototypes)))


def _through_hierarchy(distances: Node, parents: Indices) -> Node:
    top = np.flatnonzero(parents < 0)
    winner = constant(top)[distances[top].argmin()]
    below = where(equal(winner, parents), distances, FAR)
    least = below.min()
    is_refined = least < FAR
    shown = where(parents < 0, distances + where(is_refined, least, 0), below)
    return where(is_refined * equal(winner, positions(len(parents))), FAR, shown)


def _vote(distances: Node, voting: Voting, labels: Indices, class_count: int) -> Node:
    voters = Node(Op.SMALLEST, min(voting.count, len(labels)), (distances,))
    weights = np.ones(len(labels)) if voting.weights is None else voting.weights / voting.weights.mean()
    cast = constant(weights)[voters] * (1 + 1e-4 * 0.5 ** np.arange(voters.size))
    is_for = equal(constant(labels)[voters].tile(class_count), np.arange(class_count).repeat(voters.size))
    return 1 / ((is_for * cast.tile(class_count)).sum(class_count) + SPARE_VOTE)


def _logits(softmax: Softmax, class_distances: Node, possible: Node) -> Node:
    values = log(class_distances + LEAST_DISTANCE) if softmax.of_logarithms else class_distances
    logits = where(possible, values.min() - values, 0) * softmax.inverse_temperature
    return where(possible, logits if softmax.intercepts is None else logits + softmax.intercepts, -FAR)


def shares(logits: Node, runs: int = 1) -> Node:
    """The softmax of each run."""

    def spread(by_run: Node) -> Node:
        return by_run.repeat(logits.size // runs) if runs > 1 else by_run

    odds = exp(maximum(logits - spread(logits.max(runs)), _LEAST_LOGIT))
    return odds / spread(odds.sum(runs))


def _probabilities(logits: Node, possible: Node) -> Node:
    return where(possible, maximum(shares(logits), LEAST_PROBABILITY), 0)


def _judge(rule: DecisionRule, probabilities: Node, possible: Node) -> tuple[Node, Node]:
    expected = _expected_costs(probabilities, possible, rule.costs)
    positive, threshold = rule.point.positive, rule.point.threshold
    if positive is None or threshold is None:
        return _cheapest(expected)
    other, among_others = _cheapest(where(np.arange(expected.size) == positive, FAR, expected))
    p = probabilities[positive]
    sides = p * (1 - threshold), (1 - p) * threshold
    clear, is_under = _certainty(minimum(*sides), maximum(*sides)), p < threshold
    return where(is_under, other, positive), where(is_under, minimum(clear, among_others), clear)


def _expected_costs(probabilities: Node, possible: Operand, costs: Floats | None) -> Node:
    return where(possible, 1 - probabilities if costs is None else dot(probabilities, costs.T), FAR)


def _cheapest(expected: Node) -> tuple[Node, Node]:
    label = expected.argmin()
    return label, _certainty(expected.min(), where(equal(label, positions(expected.size)), FAR, expected).min())


def _certainty(least: Node, second: Node) -> Node:
    return 1 / (1 + where(second > 0, least / maximum(second, TINY), 1))
