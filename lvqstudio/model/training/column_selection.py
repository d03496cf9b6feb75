"""Backward elimination of columns. Each inner fold ranks them on its own training rows, and keeps its own set."""

from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.points import dense
from lvqstudio.model.encoding.features import dimensions_at
from lvqstudio.model.training.trials import InnerFolds, Scores, Trial

_MOST_ROWS, _MOST_CELLS = 1000, 300_000
_LEAST_WEIGHT = 0.02  # of a row that is far from any border, where that of one on a border is 1


@dataclass(frozen=True, eq=False)
class ColumnSets:
    """The columns that each inner fold still has. All have equally many."""

    whole: InnerFolds  # with every column
    starts: Indices  # each column's first dimension, and after them the number of dimensions
    required: Indices  # columns that are never dropped
    kept: tuple[Indices, ...]

    @classmethod
    def of_all(cls, whole: InnerFolds, starts: Indices, required: Indices) -> "ColumnSets":
        return cls(whole, starts, required, (np.arange(len(starts) - 1),) * len(whole))

    @property
    def count(self) -> int:
        return len(self.kept[0]) if self.kept else len(self.starts) - 1

    def inner_folds(self) -> InnerFolds:
        dimensions = [dimensions_at(kept, self.starts) for kept in self.kept]
        pairs = zip(self.whole.folds, dimensions, strict=True)
        return InnerFolds([(train.with_dimensions(own), test.with_dimensions(own)) for (train, test), own in pairs])


class Ranking:
    """The columns of a trial, by how much its answers would change without each."""

    def __init__(self, trial: Trial, sets: ColumnSets, inverse_temperature: float) -> None:
        self._trial, self._sets = trial, sets
        self._widths = [np.diff(sets.starts)[kept] for kept in sets.kept]
        self._means, self._effects = [], []
        for fold, (training, _) in enumerate(trial.inner_folds.folds):
            self._means.append(dense(training.x).mean(axis=0))
            effects = _effects(trial.codebooks[fold], training, self._widths[fold], inverse_temperature)
            effects[np.isin(sets.kept[fold], sets.required)] = np.inf
            self._effects.append(effects)
        self._ranks = [np.argsort(np.argsort(-effects, kind="stable")) for effects in self._effects]

    def top(self, count: int) -> ColumnSets:
        kept = tuple(own[ranks < count] for own, ranks in zip(self._sets.kept, self._ranks, strict=True))
        return replace(self._sets, kept=kept)

    def scores_with_top(self, count: int) -> Scores:
        """With the other columns at their means. That needs no training, but nothing makes up for them either."""
        distances = []
        for fold, (_, tested) in enumerate(self._trial.inner_folds.folds):
            x = np.where(np.repeat(self._ranks[fold] < count, self._widths[fold]), dense(tested.x), self._means[fold])
            distances.append(self._trial.codebooks[fold].class_distances(x, tested.class_count))
        return Scores.calibrated(np.concatenate(distances), self._trial.inner_folds.tested)

    def consensus(self) -> Indices:
        """As many columns as each fold has: those that matter most over all of them."""
        totals = np.zeros(len(self._sets.starts) - 1)
        for kept, effects in zip(self._sets.kept, self._effects, strict=True):
            totals[kept] += np.sqrt(effects / (effects[np.isfinite(effects)].sum() or 1)) + 1e-9
        return np.sort(np.argsort(-totals, kind="stable")[: self._sets.count])


def _effects(codebook: Codebook, rows: Dataset, widths: Indices, inverse_temperature: float) -> Floats:
    """For each column, the mean square by which putting it at its mean moves a row between its class and its rival."""
    metric = codebook.metric
    assert isinstance(metric, LearnedDistance)
    rows = rows.sample(int(np.clip(_MOST_CELLS // rows.width, 200, _MOST_ROWS)), np.random.default_rng(0))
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
