"""Labelled prototypes with their metric, and the snapshots in which training reports them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.catalogue.kinds import CODEBOOK, HIERARCHY, MAP, NEIGHBOURS, ModelKind
from lvqstudio.engine.arrays import CHUNK_CELLS, Floats, Indices, chunks
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import EUCLIDEAN, Distance, LearnedDistance
from lvqstudio.engine.lattice import Lattice
from lvqstudio.engine.points import Points, dense, is_sparse
from lvqstudio.engine.spline import PartialSpline
from lvqstudio.engine.voting import Voting

_SCREENED_ROWS, _SCREENED_WIDTH = 500, 256


@dataclass(frozen=True, eq=False)
class Scaler:
    """`scale` gives spline((values − centre) · gain), and mends missing and wild values."""

    scale: Callable[[Floats], Floats]
    centre: Floats
    gain: Floats
    spline: PartialSpline | None = None


@dataclass(frozen=True, eq=False)
class Codebook:
    """Labelled prototypes, each a vector, and the distance by which a case finds the nearest of them."""

    prototypes: Floats
    labels: Indices
    metric: Distance = EUCLIDEAN
    parents: Indices | None = None  # in a hierarchy, the prototype that each one refines; -1 at the top
    pinned: tuple[int, ...] = ()  # prototypes that training must not move
    lattice: Lattice | None = None  # if the prototypes are the units of a map
    voting: Voting | None = None  # if the prototypes are the training rows of k-nearest neighbours
    offsets: Floats | None = None  # by prototype, never negative: added to its distances, so that it wins less often

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def kind(self) -> ModelKind:
        if self.lattice:
            return MAP
        if self.voting:
            return NEIGHBOURS
        return CODEBOOK if self.parents is None else HIERARCHY

    def take(self, index: Indices) -> "Codebook":
        """Some of the prototypes, as a flat codebook."""
        pinned = tuple(np.flatnonzero(np.isin(index, self.pinned)).tolist())
        offsets = None if self.offsets is None else self.offsets[index]
        metric = self.metric.take(index)
        return Codebook(self.prototypes[index], self.labels[index], metric, pinned=pinned, offsets=offsets)

    def shifted(self, by_class: Floats) -> "Codebook":
        """With so much more added to the distances of each class."""
        offsets = by_class[self.labels] + (0 if self.offsets is None else self.offsets)
        return replace(self, offsets=offsets - offsets.min())

    def in_float32(self) -> "Codebook":
        """Twice as fast, where a near tie may go either way."""
        metric = self.metric
        if isinstance(metric, LearnedDistance):
            metric = LearnedDistance(metric.expanded.astype(np.float32), metric.owners)
        return replace(self, prototypes=self.prototypes.astype(np.float32), metric=metric)

    def joined(self, more: "Codebook") -> "Codebook":
        """A flat codebook with more prototypes at its end, which share the first one's metric and offset."""
        like = np.append(np.arange(len(self)), np.zeros(len(more), np.intp))
        prototypes, labels = np.vstack([self.prototypes, more.prototypes]), np.append(self.labels, more.labels)
        return replace(self.take(like), prototypes=prototypes, labels=labels, pinned=self.pinned)

    def distances(self, x: Points) -> Floats:
        """One line per prototype, with any offsets. The least in each column is the prototype that decides that row."""
        distances = self.metric.distances(self.prototypes, x)
        np.maximum(distances, 0, out=distances)
        if self.offsets is not None:
            distances += self.offsets[:, None]
        return distances if self.parents is None else _through_hierarchy(distances, self.parents)

    def contributions(self, prototype: int, x: Points) -> Floats:
        """Each feature's part of the squared distance from each row to one prototype."""
        return self.metric.take(np.array([prototype])).contributions(self.prototypes[prototype], x)

    def apply_relevances(self, prototype: int, vector: Floats, embed: bool = False) -> Floats:
        """Λ · vector, under one prototype's metric. With `embed`, the cosine distance scales it to length 1."""
        metric = self.metric.take(np.array([prototype]))
        if isinstance(metric, LearnedDistance):
            return metric.apply_relevances(vector)
        return np.asarray(metric.embed(vector[None])[0]) if embed else vector

    def winners(self, x: Points, scaling: Scaler | None = None) -> Indices:
        """Each row's nearest prototype, by a compiled kernel where one applies. With `scaling`, x is not yet scaled."""
        learned = self.metric if isinstance(self.metric, LearnedDistance) else None
        is_quadratic = self.parents is None and (learned.spline is None if learned else self.metric == EUCLIDEAN)
        is_worth_it = len(x) >= _SCREENED_ROWS and x.shape[1] <= _SCREENED_WIDTH
        if not (is_quadratic and is_worth_it and isinstance(x, np.ndarray)):
            return self.exact_winners(scaling.scale(dense(x)) if scaling else x)
        from lvqstudio.engine.kernels.screening import clear_winners

        scaler = scaling or Scaler(np.asarray, np.zeros(x.shape[1]), np.ones(x.shape[1]))
        steps = scaler.centre, scaler.gain, scaler.spline
        parts = chunks(len(x), max(x.shape[1], min(len(self), 10_000) // 8), 4 * CHUNK_CELLS)
        winners = np.concatenate(
            [clear_winners(self.prototypes, learned, self.offsets, x[part], *steps) for part in parts]
        )
        rows = np.flatnonzero(winners < 0)  # near ties, and rows with missing values
        if len(rows):
            winners[rows] = self.winners(scaling.scale(x[rows])) if scaling else self.exact_winners(x[rows])
        return winners

    def exact_winners(self, x: Points) -> Indices:
        """The same, without loading the compiler."""
        winners = np.empty(len(x), np.intp)
        for part in self._parts(x):
            winners[part] = self.distances(x[part]).argmin(axis=0)
        return winners

    def classify(self, x: Points) -> Indices:
        if self.voting:
            return np.asarray(self.class_distances(x, int(self.labels.max()) + 1).argmin(axis=1))
        return self.labels[self.winners(x)]

    def error(self, rows: Dataset) -> float:
        return float(rows.weights @ (self.classify(rows.x) != rows.y) / rows.weights.sum())

    def class_distances(self, x: Points, class_count: int) -> Floats:
        """Each row's distance to the nearest prototype of each class; infinite where a class has none."""
        return self.search(x, class_count, with_winners=False)[1]

    def search(self, x: Points, class_count: int, with_winners: bool = True) -> tuple[Indices, Floats]:
        """The winners and the class distances, from one pass."""
        order = np.argsort(self.labels, kind="stable")
        present, firsts = np.unique(self.labels[order], return_index=True)
        winners, nearest = np.zeros(len(x), np.intp), np.full((len(x), class_count), np.inf)
        for part in self._parts(x):
            distances = self.distances(x[part])
            if with_winners:
                winners[part] = distances.argmin(axis=0)
            if self.voting:
                nearest[part] = self.voting.as_distances(distances, self.labels, class_count)
            else:
                nearest[part, present] = np.minimum.reduceat(distances[order], firsts).T
        return winners, nearest

    def _parts(self, x: Points) -> Iterator[slice]:
        width = len(self)
        if isinstance(self.metric, LearnedDistance):
            width = max(width, len(self.metric.omegas) * self.metric.omegas.shape[1])
        # Each part prepares the prototypes anew, which would take longer than measuring a few sparse rows.
        return chunks(len(x), min(width, 2000), CHUNK_CELLS * (8 if is_sparse(x) and width < 2000 else 1))


def _through_hierarchy(distances: Floats, parents: Indices) -> Floats:
    """Hide sub-prototypes, except those of the winning top prototype, which then come before all others."""
    top = np.flatnonzero(parents < 0)
    winner = top[distances[top].argmin(axis=0)]
    below = np.where(parents[:, None] == winner, distances, np.inf)
    lead = np.nan_to_num(below.min(axis=0), posinf=0)
    below[top] = distances[top] + lead
    refined = np.flatnonzero(np.isin(winner, parents))
    below[winner[refined], refined] = np.inf
    return below


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The state of a training. Its arrays are never changed afterwards."""

    codebook: Codebook
    epoch: float = 0.0
    progress: float = 0.0  # from 0 to 1
    cost: float = np.nan  # only for rules with a cost function
    learning_rate: float = np.nan  # for those, the length of the last step
    activity: str = ""  # what is going on, when it is not the plain training of this codebook

    @property
    def share(self) -> float:
        """The progress, or NaN where that says nothing of the time still needed, as while Automatic searches."""
        return np.nan if self.activity else self.progress
