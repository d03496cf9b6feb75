"""A whole model as an ONNX file, in float64. Each function follows its namesake in `engine` or `model`."""

import json
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import LearnedDistance, squared_norms
from lvqstudio.engine.voting import SPARE_VOTE, Voting
from lvqstudio.model.decision import UNDECIDED_NAME, DecisionRule
from lvqstudio.model.model import Model
from lvqstudio.model.softmax import LEAST_DISTANCE, LEAST_PROBABILITY, Softmax
from lvqstudio.phrases import listed
from lvqstudio.storage.exports.instructions import describe_origin, unused_notes
from lvqstudio.storage.exports.onnx_encoding import NUMBERS, encode, input_columns
from lvqstudio.storage.exports.onnx_graph import DOUBLE, STRING, Graph
from lvqstudio.storage.files import AnyPath, write_bytes

LABEL, PROBABILITIES = "label", "probabilities"


def export_onnx(model: Model, path: AnyPath) -> list[str]:
    codebook, class_count = model.encoded_codebook, len(model.classes)
    inputs = input_columns(model.encoding, taken=(LABEL, PROBABILITIES))
    graph = Graph(inputs)
    distances = graph("Max", _distances(graph, codebook, encode(graph, model.encoding, inputs)), 0.0)
    if codebook.offsets is not None:
        distances = graph("Add", distances, codebook.offsets)
    if codebook.parents is not None:
        distances = _through_hierarchy(graph, distances, codebook.parents)
    if codebook.voting:
        class_distances = _vote(graph, distances, codebook.voting, codebook.labels, class_count)
    else:
        class_distances = _class_distances(graph, distances, codebook.labels, class_count)
    probabilities = _probabilities(graph, class_distances, model.calibration.fit())
    if model.has_classes:
        answers = _answers(graph, model, distances, class_distances, probabilities)
    else:
        answers = graph("ArgMin", distances, axis=1)
    labels = np.array([*model.classes, UNDECIDED_NAME] if model.has_classes else model.names, object)
    graph.output(LABEL, STRING, [], graph("Gather", labels, graph("Squeeze", answers, [1])))
    if model.has_classes:
        graph.output(PROBABILITIES, DOUBLE, [class_count], probabilities)

    columns = {name: [model.encoding.features[at].name for at in indices] for name, indices in inputs.items()}
    metadata = {"inputs": json.dumps(columns), "classes": json.dumps(model.classes if model.has_classes else [])}
    write_bytes(path, graph.serialised(describe_origin(model), metadata))
    outputs = [LABEL, PROBABILITIES] if model.has_classes else [LABEL]
    note = f"It takes unscaled values as {listed(columns)}, and gives {listed(outputs)}."
    if NUMBERS in columns:
        note += f" The columns of “{NUMBERS}” are {listed(columns[NUMBERS])}."
    return [note, *unused_notes(model)]


def _distances(graph: Graph, codebook: Codebook, x: str) -> str:
    """One column per prototype."""
    metric, prototypes = codebook.metric, codebook.prototypes
    if isinstance(metric, LearnedDistance):
        parts = []
        for own, omega, projected in zip(
            metric.members, metric.expanded, metric.project(metric.reduce(prototypes)), strict=True
        ):
            points = graph("Mul", x, omega) if metric.diagonal else graph("MatMul", x, omega.T)
            if len(own):
                parts.append(_squared_distances(graph, projected[own], points))
        return graph.joined(parts, np.concatenate(metric.members))
    if metric.name == "manhattan":
        sums = _absolute_distances(graph, prototypes, x)
        return graph("Mul", sums, sums)
    if metric.name == "cosine":
        x = graph("Div", x, graph("Max", graph("Sqrt", graph.squared_norms(x)), np.finfo(float).tiny))
    return _squared_distances(graph, metric.embed(prototypes), x)


def _absolute_distances(graph: Graph, prototypes: Floats, x: str) -> str:
    """A prototype or a column at a time, since all at once would take rows × prototypes × columns of memory."""
    if len(prototypes) <= prototypes.shape[1]:
        return graph("Concat", *(graph("ReduceL1", graph("Sub", x, each), axes=[1]) for each in prototypes), axis=1)
    differences = (graph("Abs", graph("Sub", graph.columns(x, [at]), each)) for at, each in enumerate(prototypes.T))
    return reduce(partial(graph, "Add"), differences)


def _squared_distances(graph: Graph, prototypes: Floats, x: str) -> str:
    products = graph("MatMul", x, -2 * prototypes.T)
    return graph("Add", graph("Add", products, squared_norms(prototypes)), graph.squared_norms(x))


def _through_hierarchy(graph: Graph, distances: str, parents: Indices) -> str:
    top, places = np.flatnonzero(parents < 0), np.arange(len(parents))
    winner = graph("Gather", top, graph("ArgMin", graph.columns(distances, top), axis=1))
    below = graph("Where", graph("Equal", winner, parents), distances, np.inf)
    least = graph("ReduceMin", below, axes=[1])
    refined = graph.is_finite(least)
    shown = graph("Where", parents < 0, graph("Add", distances, graph("Where", refined, least, 0.0)), below)
    return graph("Where", graph("And", refined, graph("Equal", winner, places)), np.inf, shown)


def _class_distances(graph: Graph, distances: str, labels: Indices, class_count: int) -> str:
    counts = np.bincount(labels, minlength=class_count)
    members = [np.resize(np.flatnonzero(labels == label), counts.max()) for label in range(class_count)]
    nearest = graph("ReduceMin", graph.columns(distances, members), axes=[2], keepdims=0)
    return graph("Where", counts > 0, nearest, np.inf)


def _vote(graph: Graph, distances: str, voting: Voting, labels: Indices, class_count: int) -> str:
    count = min(voting.count, len(labels))
    voters = graph("Unsqueeze", graph.several(2, "TopK", distances, [count], axis=1, largest=0)[1], [2])
    weights = np.ones(len(labels)) if voting.weights is None else voting.weights / voting.weights.mean()
    cast = graph("Mul", graph("Gather", weights, voters), 1 + 1e-4 * 0.5 ** np.arange(count)[:, None])
    by_class = graph("Where", graph("Equal", graph("Gather", labels, voters), np.arange(class_count)), cast, 0.0)
    votes = graph("Add", graph("ReduceSum", by_class, [1], keepdims=0), SPARE_VOTE)
    return graph("Where", np.bincount(labels, minlength=class_count) > 0, graph("Div", 1.0, votes), np.inf)


def _probabilities(graph: Graph, class_distances: str, softmax: Softmax) -> str:
    values = graph("Log", graph("Add", class_distances, LEAST_DISTANCE)) if softmax.of_logarithms else class_distances
    margins = graph("Sub", values, graph("ReduceMin", values, axes=[1]))
    logits = graph("Mul", margins, -float(softmax.inverse_temperature))
    if softmax.intercepts is not None:
        logits = graph("Add", logits, softmax.intercepts)
    odds = graph("Exp", graph("Sub", logits, graph("ReduceMax", logits, axes=[1])))
    shares = graph("Max", graph("Div", odds, graph.row_sums(odds)), LEAST_PROBABILITY)
    return graph("Where", graph.is_finite(class_distances), shares, 0.0)


def _answers(graph: Graph, model: Model, distances: str, class_distances: str, probabilities: str) -> str:
    """Indices into the classes, with one past the last for an undecided row."""
    rule, class_count = model.rule, len(model.classes)
    if rule.uses_probabilities:
        answers, certainty = _judge(graph, rule, probabilities, class_count)
    else:
        if model.codebook.voting:
            answers = graph("ArgMin", class_distances, axis=1)
        else:
            answers = graph("Gather", model.codebook.labels, graph("ArgMin", distances, axis=1))
        if rule.is_plain:
            return answers
        weighted = _probabilities(graph, class_distances, replace(model.calibration.fit(), intercepts=None))
        certainty = _certainty(graph, _expected_costs(graph, weighted, None))
    return graph("Where", graph("Less", certainty, float(rule.point.certainty or 0)), class_count, answers)


def _judge(graph: Graph, rule: DecisionRule, probabilities: str, class_count: int) -> tuple[str, str]:
    positive, threshold = rule.point.positive, rule.point.threshold
    expected = _expected_costs(graph, probabilities, rule.costs)
    if positive is None or threshold is None:
        return graph("ArgMin", expected, axis=1), _certainty(graph, expected)
    p = graph.columns(probabilities, [positive])
    expected = graph("Where", np.arange(class_count) == positive, np.inf, expected)
    sides = graph("Mul", graph("Concat", p, graph("Sub", 1.0, p), axis=1), [1.0 - threshold, threshold])
    clear, called = _certainty(graph, sides), graph("GreaterOrEqual", p, float(threshold))
    answers = graph("Where", called, positive, graph("ArgMin", expected, axis=1))
    return answers, graph("Where", called, clear, graph("Min", clear, _certainty(graph, expected)))


def _expected_costs(graph: Graph, probabilities: str, costs: Floats | None) -> str:
    expected = graph("Sub", 1.0, probabilities) if costs is None else graph("MatMul", probabilities, costs)
    return graph("Where", graph("Greater", probabilities, 0.0), expected, np.inf)


def _certainty(graph: Graph, costs: str) -> str:
    least = graph.several(2, "TopK", costs, [2], axis=1, largest=0)[0]
    ratio = graph("Div", graph.columns(least, [0]), graph.columns(least, [1]))
    return graph("Div", 1.0, graph("Add", 1.0, graph("Where", graph.is_finite(ratio), ratio, 1.0)))
