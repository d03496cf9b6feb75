"""What each column contributes to a codebook's decisions.

Between two classes, a row's lead is its distance to the other class less that to its own, and each column has a part in
it. A column counts by how much of the mean lead would be lost if the rows swapped its parts among themselves. So noise
and offsets count for nothing. For a linear rule this is Pratt's measure: a coefficient times a difference of means.
"""

from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.data.column import Kind
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import stratified_sample
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.points import Points, dense, is_sparse, sparse
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import MOST_LEVELS
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.task import Task

_MOST_CELLS, _FEWEST_ROWS, _MOST_ROWS = 400_000, 200, 2000
_SWAPS = 3
_LEAST_RIVALRY = 0.1  # the share of a class's rows that must have another as their nearest rival
_WILD = 10  # times the distance from their own class that a tenth of the rows exceed


@dataclass(frozen=True, eq=False)
class MeasuredRows:
    """As many of a task's rows as it is quick to measure on. Which they are does not depend on the model."""

    encoding: Encoding
    index: Indices
    x: Points
    y: Indices
    weights: Floats

    @classmethod
    def of(
        cls, task: Task, encoding: Encoding, among: Indices | None = None, trained_on: Indices | None = None
    ) -> "MeasuredRows":
        index = among = task.rows if among is None else among
        trained_on = among if trained_on is None else trained_on
        if len(index) > (size := _sample_size(task)):
            y = task.y[index]
            by_class = np.split(index[np.argsort(y, kind="stable")], np.cumsum(np.bincount(y))[:-1])
            index = stratified_sample(by_class, size, np.random.default_rng(0))
        y = task.y[index]
        weights = task.weights[index] * np.bincount(task.y[among])[y] / np.bincount(y)[y]
        return cls(
            encoding, index, encoding.cross_fitted(task, trained_on).encode(task.table, index, float), y, weights
        )

    def separation(self, codebook: Codebook) -> Floats:
        return np.asarray(separation(codebook, self.encoding, self.x, self.y, self.weights[None])[0])


def _sample_size(task: Task) -> int:
    if not task.kind.has_columns:
        return _MOST_ROWS if task.kind.is_vector else _FEWEST_ROWS  # each sequence has to be aligned
    width = sum(min(len(each.levels), MOST_LEVELS) if each.kind is Kind.NOMINAL else 1 for each in task.features)
    return int(np.clip(_MOST_CELLS // max(width, 1), _FEWEST_ROWS, _MOST_ROWS))


def as_shares(parts: Floats) -> Floats:
    """A column that on average speaks for the wrong class has none."""
    positive = parts.clip(0)
    return np.asarray(positive / np.maximum(positive.sum(axis=-1, keepdims=True), np.finfo(float).tiny))


def separation(codebook: Codebook, encoding: Encoding, x: Points, y: Indices, weights: Floats) -> Floats:
    """What each of the encoding's parts does to set the classes apart from their rivals, free of the distance's unit.

    There is a line of the result for each line of the rows' `weights`. The first decides which classes are rivals.
    """
    codebook, x = _plain(codebook, x)
    totals = np.zeros((len(weights), len(encoding.parts)))
    classes = np.intersect1d(codebook.labels, y[weights[0] > 0])
    if len(classes) < 2:
        return totals
    if not (has_prototype := np.isin(y, classes)).all():
        x, y, weights = x[np.flatnonzero(has_prototype)], y[has_prototype], weights[:, has_prototype]
    y, every = classes.searchsorted(y), np.arange(len(y))
    by_prototype, members = codebook.distances(x), [np.flatnonzero(codebook.labels == label) for label in classes]
    distances = np.array([by_prototype[own].min(axis=0) for own in members], np.float64)
    weights = weights * _tamed(distances[y, every])
    within_class = weights / np.array([np.bincount(y, line) for line in weights])[:, y]

    rivalry = _rivalry(distances, y, weights[0])
    rows, rivals = np.nonzero(rivalry[y])
    leads = distances[rivals, rows] - distances[y[rows], rows]
    factors = rivalry[y[rows], rivals] / _spreads(leads, y[rows], rivals, within_class[0, rows])

    # A row's parts of the distance to a rival are added, and those of the distance to its own class taken away.
    signed = np.zeros(distances.shape)
    signed[rivals, rows], signed[y, every] = factors, -np.bincount(rows, factors, len(y))
    for own, line in zip(members, signed, strict=True):
        if len(at := np.flatnonzero(line)):
            scaled, near = within_class[:, at] * line[at], by_prototype[np.ix_(own, at)]
            if is_sparse(x):
                totals += _summed_terms(codebook, own[near.argmin(axis=0)], x[at], scaled)
            else:
                totals += scaled @ _parts_of_class_distance(codebook, encoding, own, near, x[at])
    return totals


def _plain(codebook: Codebook, x: Points) -> tuple[Codebook, Points]:
    """Without a hierarchy, and with any scales that are still being learned applied."""
    codebook, metric = replace(codebook, parents=None), codebook.metric
    if not (isinstance(metric, LearnedDistance) and metric.spline):
        return codebook, x
    prototypes = metric.spline(codebook.prototypes)
    return replace(codebook, prototypes=prototypes, metric=replace(metric, spline=None)), metric.spline(dense(x))


def _tamed(own_distances: Floats) -> Floats:
    """Less weight for a row that is so far out that it would outweigh all the others."""
    limit = _WILD * np.sort(own_distances)[int(0.9 * len(own_distances))]
    return limit / np.maximum(own_distances, limit) if limit > 0 else np.ones(len(own_distances))


def _rivalry(distances: Floats, y: Indices, weights: Floats) -> Floats:
    """For each pair of classes, the share of the rows that are of the one and would otherwise be given the other."""
    count = len(distances)
    runners_up = np.where(np.arange(count)[:, None] == y, np.inf, distances).argmin(axis=0)
    flows = np.bincount(y * count + runners_up, weights / weights.sum(), count**2).reshape(count, count)
    sizes = flows.sum(axis=1, keepdims=True)
    # Rare rivals are left out to save time, and gradually, so that no result jumps.
    flows = (flows - np.minimum(_LEAST_RIVALRY * sizes, flows.max(axis=1, keepdims=True) / 2)).clip(0)
    flows *= sizes / flows.sum(axis=1, keepdims=True)
    return np.asarray(flows + flows.T)


def _spreads(leads: Floats, own: Indices, rivals: Indices, within_class: Floats) -> Floats:
    """The standard deviation of the lead over both classes of its pair, so that far pairs do not drown near ones."""
    pairs = np.unique(np.minimum(own, rivals) * (rivals.max() + 1) + np.maximum(own, rivals), return_inverse=True)[1]
    signed = np.where(own < rivals, leads, -leads)
    centred = signed - np.bincount(pairs, within_class * signed)[pairs] / 2
    spreads = np.sqrt(np.bincount(pairs, within_class * centred**2) / 2)[pairs]
    return np.where(spreads > 1e-12 * np.abs(leads).max(), spreads, np.inf)


def _parts_of_class_distance(
    codebook: Codebook, encoding: Encoding, prototypes: Indices, distances: Floats, x: Points
) -> Floats:
    """By row and part, up to a constant for each part.

    Among several prototypes, one is near a row in any column, also in noise. So each part is in turn taken from
    another row, and the nearest prototype is found again.
    """
    if len(prototypes) == 1:
        return _by_part(encoding, codebook.contributions(int(prototypes[0]), x))
    rng = np.random.default_rng(0)
    donors = [rng.permutation(len(x)) for _ in range(_SWAPS)]
    swapped = np.full((_SWAPS, len(x), len(encoding.parts)), np.inf, distances.dtype)
    for prototype, line in zip(prototypes.tolist(), distances, strict=True):
        parts = _by_part(encoding, codebook.contributions(prototype, x))
        others = line[:, None] - parts
        for least, order in zip(swapped, donors, strict=True):
            np.minimum(least, others + parts[order], out=least)
    return np.asarray(distances.min(axis=0)[:, None] - swapped.mean(axis=0))


def _by_part(encoding: Encoding, lines: Floats) -> Floats:
    if block := encoding.find(SequenceBlock):
        encoding, lines = block.frame, lines.reshape(len(lines), block.length, -1).sum(axis=1)
    return lines if encoding.width == len(encoding.parts) else np.add.reduceat(lines, encoding.starts[:-1], axis=1)


def _summed_terms(codebook: Codebook, nearest: Indices, x: Points, factors: Floats) -> Floats:
    """Only the terms that a document holds count, as in its explanation."""
    totals = np.zeros((len(factors), x.shape[1]))
    for prototype in np.unique(nearest).tolist():
        at = np.flatnonzero(nearest == prototype)
        pull = codebook.apply_relevances(prototype, codebook.prototypes[prototype], embed=True)
        totals -= 2 * (factors[:, at] @ sparse(x[at])) * pull
    return totals
