"""Backward elimination of columns. Each inner fold ranks them on its own training rows, and keeps its own set."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.points import dense
from lvqstudio.model.encoding.features import dimensions_at
from lvqstudio.model.training.trials import InnerFolds, Scores, Trial

Flags = NDArray[np.bool_]

_COUNTS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 30, 40, 60, *(100 * 2 ** np.arange(12))])
_HOPELESS = 2.5  # standard errors
_MOST_ROWS, _MOST_CELLS = 1000, 300_000
_LEAST_WEIGHT = 0.02  # of a row that is far from any border, where that of one on a border is 1


@dataclass(frozen=True, eq=False)
class ColumnSets:
    """The columns that each inner fold still has. All have equally many."""

    whole: InnerFolds  # with every column
    starts: Indices  # each column's first dimension, and after them the number of dimensions
    required: Indices  # columns that are never dropped
    kept: tuple[Indices, ...]
    least: int = 1  # so many stay in any case

    @classmethod
    def of_all(cls, whole: InnerFolds, starts: Indices, required: Indices, least: int = 1) -> "ColumnSets":
        return cls(whole, starts, required, (np.arange(len(starts) - 1),) * len(whole), least)

    @property
    def count(self) -> int:
        return len(self.kept[0]) if self.kept else len(self.starts) - 1

    @property
    def fewest(self) -> int:
        return max(len(self.required), self.least)

    def widths(self, fold: int) -> Indices:
        return np.diff(self.starts)[self.kept[fold]]

    def is_required(self, fold: int) -> Flags:
        return np.isin(self.kept[fold], self.required)

    def inner_folds(self) -> InnerFolds:
        dimensions = [dimensions_at(kept, self.starts) for kept in self.kept]
        pairs = zip(self.whole.folds, dimensions, strict=True)
        return InnerFolds([(train.with_dimensions(own), test.with_dimensions(own)) for (train, test), own in pairs])


class Ranking:
    """The columns of a trial, by how much its answers would change without each."""

    def __init__(self, trial: Trial, sets: ColumnSets) -> None:
        self._trial, self._sets = trial, sets
        inverse_temperature = trial.softmax.inverse_temperature
        self._folds = [
            _FoldRanking(
                trial.codebooks[fold], training, sets.widths(fold), sets.is_required(fold), inverse_temperature
            )
            for fold, (training, _) in enumerate(trial.inner_folds.folds)
        ]

    def top(self, count: int) -> ColumnSets:
        kept = (own[np.sort(fold.order[:count])] for own, fold in zip(self._sets.kept, self._folds, strict=True))
        return replace(self._sets, kept=tuple(kept))

    def path(self) -> Iterator[tuple[int, Scores]]:
        """The scores with ever fewer columns, until they are hopeless. Nothing is trained, so they are only a guide."""
        counts = np.append(0, _COUNTS) + len(self._sets.required)
        best, inner_folds = self._trial.scores, self._trial.inner_folds
        for count in counts[(counts >= self._sets.fewest) & (counts < self._sets.count)][::-1].tolist():
            distances = [
                self._trial.codebooks[fold].class_distances(self._folds[fold].masked(tested, count), tested.class_count)
                for fold, (_, tested) in enumerate(inner_folds.folds)
            ]
            scores = Scores.calibrated(np.concatenate(distances), inner_folds.tested)
            yield count, scores
            best = min(best, scores)
            if best.lead_over(scores) > _HOPELESS:
                return

    def consensus(self) -> Indices:
        """As many columns as each fold has: those that matter most over all of them."""
        totals = np.zeros(len(self._sets.starts) - 1)
        for kept, fold in zip(self._sets.kept, self._folds, strict=True):
            totals[kept] += np.sqrt(fold.shares) + 1e-9
        totals[self._sets.required] = np.inf
        return np.sort(np.argsort(-totals, kind="stable")[: self._sets.count])


class _FoldRanking:
    """The ranking from the training rows of one fold."""

    def __init__(
        self, codebook: Codebook, rows: Dataset, widths: Indices, is_required: Flags, inverse_temperature: float
    ) -> None:
        rows = rows.sample(int(np.clip(_MOST_CELLS // rows.width, 200, _MOST_ROWS)), np.random.default_rng(0))
        effects = _effects(codebook, rows, widths, inverse_temperature)
        self.shares = effects / (effects.sum() or 1)
        self.order = np.argsort(-np.where(is_required, np.inf, effects), kind="stable")
        self._ranks, self._mean = np.repeat(np.argsort(self.order), widths), dense(rows.x).mean(axis=0)

    def masked(self, rows: Dataset, count: int) -> Floats:
        """With all but the top columns at their means."""
        return np.where(self._ranks < count, dense(rows.x), self._mean)


def _effects(codebook: Codebook, rows: Dataset, widths: Indices, inverse_temperature: float) -> Floats:
    """For each column, the sum of squares by which putting it at its mean moves the rows toward or from their rivals.

    Rows near a border count most.
    """
    metric = codebook.metric
    assert isinstance(metric, LearnedDistance)
    x, prototypes, distances = dense(rows.x), codebook.prototypes, codebook.distances(rows.x)
    if metric.spline:
        x, prototypes = metric.spline(x), metric.spline(prototypes)
    is_own = codebook.labels[:, None] == rows.y
    own, rival = (np.where(flags, distances, np.inf).argmin(axis=0) for flags in (is_own, ~is_own))
    departures, moves = x - x.mean(axis=0), np.zeros_like(x)
    for owner, omega in enumerate(metric.expanded):
        diagonal = omega**2 if metric.diagonal else (omega**2).sum(axis=0)
        for nearest, sign in ((own, -1), (rival, 1)):
            at = np.flatnonzero(metric.owners[nearest] == owner)
            differences = x[at] - prototypes[nearest[at]]
            pulls = differences * diagonal if metric.diagonal else differences @ omega.T @ omega
            moves[at] += sign * departures[at] * (2 * pulls - departures[at] * diagonal)
    lines = np.arange(len(rows))
    doubts = 1 - np.tanh(0.5 * inverse_temperature * (distances[rival, lines] - distances[own, lines])) ** 2
    by_column = np.add.reduceat(moves, np.cumsum(widths) - widths, axis=1).astype(np.float64)
    return np.asarray((rows.weights * (doubts + _LEAST_WEIGHT)) @ by_column**2)
