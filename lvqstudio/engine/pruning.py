"""Balancing, relabelling and pruning a codebook."""

import math
from dataclasses import replace

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.starts import place

_BALANCING_ROUNDS = 8
_UNEVEN = 1.3
_BALANCING_ROWS = 20_000
_NEAR_ROWS = 5000


def votes(codebook: Codebook, rows: Dataset) -> Floats:
    """The weight of the rows of each class that each prototype wins."""
    cells = codebook.winners(rows.x) * rows.class_count + rows.y
    totals = np.bincount(cells, rows.weights, len(codebook) * rows.class_count)
    return totals.reshape(len(codebook), rows.class_count).astype(np.float64)


def members_by_prototype(codebook: Codebook, rows: Dataset) -> list[Indices]:
    """Some of the rows for which each prototype stands: those of its class that lie nearest to it, or else any."""
    members = [np.arange(min(len(rows), _NEAR_ROWS))] * len(codebook)
    for label in np.intersect1d(codebook.labels, np.flatnonzero(rows.class_sizes)):
        own, prototypes = rows.by_class[label], np.flatnonzero(codebook.labels == label)
        own = own[:: math.ceil(len(own) / _NEAR_ROWS)]
        nearest = codebook.take(prototypes).exact_winners(rows.x[own])
        for at, prototype in enumerate(prototypes):
            members[prototype] = own[nearest == at] if at in nearest else own
    return members


def relabelled(codebook: Codebook, rows: Dataset) -> Codebook:
    """Each prototype with the class that most of its rows have. A class keeps its last prototype."""
    won, labels = votes(codebook, rows), codebook.labels.copy()
    lead = won.max(axis=1) - won[np.arange(len(labels)), labels]
    for prototype in np.argsort(-lead, kind="stable")[: np.count_nonzero(lead)]:
        if np.count_nonzero(labels == labels[prototype]) > 1:
            labels[prototype] = won[prototype].argmax()
    return replace(codebook, labels=labels)


def labelled_by_vote(codebook: Codebook, rows: Dataset) -> Codebook:
    """Each prototype with the class that most of its rows have, or else with that of the row nearest to it."""
    won = votes(codebook, rows)
    labels, idle = won.argmax(axis=1), np.flatnonzero(~won.any(axis=1))
    if len(idle):
        step = math.ceil(len(rows) / _NEAR_ROWS)
        labels[idle] = rows.y[::step][codebook.take(idle).distances(rows.x[::step]).argmin(axis=1)]
    return replace(codebook, labels=labels)


def without_unused(codebook: Codebook, rows: Dataset) -> Codebook:
    """The prototypes that win a row. A class keeps its last prototype."""
    kept = votes(codebook, rows).sum(axis=1) > 0
    classes, firsts = np.unique(codebook.labels, return_index=True)
    kept[firsts[~np.isin(classes, codebook.labels[kept])]] = True
    return codebook.take(np.flatnonzero(kept))


def balanced_counts(rows: Dataset, counts: Indices, rng: np.random.Generator) -> Indices:
    """As many prototypes in all, moved from classes where they lie close to those where they lie far apart."""
    rows = rows.sample(_BALANCING_ROWS, rng)
    rows = replace(rows, x=rows.vectors)
    counts = np.minimum(counts, rows.class_sizes)
    for _ in range(_BALANCING_ROUNDS):
        spacing = _spacing(place("kmeans", rows, counts, rng)[0], rows)
        order = np.argsort(spacing)
        givers = order[counts[order] > 1]
        takers = order[counts[order] < rows.class_sizes[order]][::-1]
        pairs = [pair for pair in zip(givers, takers, strict=False) if _UNEVEN * spacing[pair[0]] < spacing[pair[1]]]
        if not pairs:
            break
        for giver, taker in pairs:
            counts[giver] -= 1
            counts[taker] += 1
    return counts


def _spacing(codebook: Codebook, rows: Dataset) -> Floats:
    """The typical distance from a row to its class's nearest prototype, which even one prototype has."""
    own = codebook.class_distances(rows.x, rows.class_count)[np.arange(len(rows)), rows.y]
    return np.sqrt(np.bincount(rows.y, own, rows.class_count) / np.maximum(rows.class_sizes, 1))
