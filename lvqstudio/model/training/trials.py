"""Automatic's candidates, and how they are compared on rows held out from the training rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from lvqstudio.catalogue.variants import MRSLVQ, Variant
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.splits import assign_folds, split
from lvqstudio.engine.starts import place
from lvqstudio.model.softmax import LEAST_PROBABILITY, HeldOutDistances, Softmax
from lvqstudio.model.training.fit_config import FitConfig

_GLVQ_EPOCHS = 20  # enough to rank its candidates, whose calibration does not hang on where the descent ends
_FOLD_COUNTS = ((200, 5), (600, 4))  # for fewer rows than these; otherwise 3
_ENOUGH_TESTED = 1200
# A fraction of one row is not a difference, and nor is a trace of the score, however surely it is measured.
_NEGLIGIBLE_ROWS, _NEGLIGIBLE_SHARE = 0.7, 0.002
_ENOUGH_EVIDENCE, _MOST_LOST_BY_A_ROW = 6, 10
# About as good: behind by less than this share of the score plus this much, and by so many standard errors.
_LITTLE_SHARE, _LITTLE, _LITTLE_LEAD = 0.002, 0.001, 0.5
_SLACK_FOR_SPARING, _FEW_COLUMNS = 2.5, 15
_OPTIMISM = 2.5  # divided by the rows: the share by which the best of several sets of columns looks too good


@dataclass(frozen=True, eq=False)
class InnerFolds:
    """The same folds serve every candidate, so that they can be compared row by row."""

    folds: list[tuple[Dataset, Dataset]]
    _starts: dict[tuple[int, bytes], Codebook] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: Dataset, rng: np.random.Generator) -> "InnerFolds":
        count = next((count for limit, count in _FOLD_COUNTS if len(rows) < limit), 3)
        assigned = assign_folds(rows.y, count, rng, rows.groups)
        used = 2 if 2 * len(rows) >= count * _ENOUGH_TESTED else count
        folds = [split(rows, np.flatnonzero(assigned == fold)) for fold in range(used)]
        return cls([fold for fold in folds if len(fold[1])])

    def __len__(self) -> int:
        return len(self.folds)

    @property
    def width(self) -> int:
        return max(training.width for training, _ in self.folds)

    @cached_property
    def tested(self) -> Dataset:
        """The tested rows of all folds in turn, without their values."""
        parts = [tested for _, tested in self.folds]
        y = np.concatenate([part.y for part in parts])
        weights = np.concatenate([part.weights for part in parts])
        return replace(parts[0], x=np.empty((len(y), 0)), y=y, weights=weights, groups=None)

    def start(self, fold: int, counts: Indices, rng: np.random.Generator) -> Codebook:
        key = fold, counts.tobytes()
        if key not in self._starts:
            self._starts[key] = place("kmeans", self.folds[fold][0], counts, rng)[0]
        return self._starts[key]


@dataclass(frozen=True, eq=False)
class Scores:
    """The Brier score of each tested row of the first few folds. Lower is better."""

    briers: Floats
    weights: Floats
    evidence: float  # the log-likelihood ratio against knowing only how common each class is

    @classmethod
    def calibrated(cls, class_distances: Floats, tested: Dataset) -> "Scores":
        rows = tested.take(slice(len(class_distances)))
        probabilities = HeldOutDistances(class_distances, rows.y, rows.weights).with_intercepts()(class_distances)
        own = probabilities[np.arange(len(rows)), rows.y]
        gains = np.log(np.maximum(own, LEAST_PROBABILITY) * rows.weights.sum() / rows.class_totals[rows.y])
        evidence = float(np.average(gains.clip(-_MOST_LOST_BY_A_ROW), weights=rows.weights)) * rows.effective_size
        return cls(np.einsum("ij,ij->i", probabilities, probabilities) - 2 * own + 1, rows.weights, evidence)

    @cached_property
    def mean(self) -> float:
        return float(self.weights @ self.briers / self.weights.sum())

    def __lt__(self, other: "Scores") -> bool:
        return self.mean < other.mean

    def lead_over(self, other: "Scores") -> float:
        """By how many standard errors these are better, on the rows that both have."""
        count = min(len(self.briers), len(other.briers))
        gains = other.briers[:count] - self.briers[:count]
        shares = self.weights[:count] / self.weights[:count].sum()
        mean = shares @ gains
        negligible = np.hypot(_NEGLIGIBLE_ROWS / count, _NEGLIGIBLE_SHARE * self.mean)
        return float(mean / np.hypot(np.linalg.norm(shares * (gains - mean)), negligible))

    def is_about_as_good_as(self, best: "Scores", spared: int) -> bool:
        """For a candidate that needs so many columns fewer. The more it spares, the more it may be behind.

        On few rows it has to be a little ahead, since it was picked for doing well on these very rows.
        """
        slack = 1 + _SLACK_FOR_SPARING * np.log1p(spared / _FEW_COLUMNS)
        allowed = best.mean * (1 - _OPTIMISM / len(self.briers)) + slack * (_LITTLE_SHARE * best.mean + _LITTLE)
        return bool(self.mean < allowed and best.lead_over(self) < _LITTLE_LEAD * np.sqrt(slack))


@dataclass(eq=False)
class Trial:
    """A candidate, with what it has shown on the first of the inner folds."""

    inner_folds: InnerFolds
    size: int
    config: FitConfig
    codebooks: dict[int, Codebook] = field(default_factory=dict)
    _distances: dict[int, Floats] = field(default_factory=dict)
    _scores: dict[int, Scores] = field(default_factory=dict)

    @property
    def variant(self) -> Variant:
        return self.config.variant

    def with_settings(self, **changes: Any) -> "Trial":
        settings = replace(self.config.settings, **changes)
        return Trial(self.inner_folds, self.size, replace(self.config, settings=settings))

    def run(self, fold: int, start: Codebook, seed: int) -> Iterator[object]:
        training, tested = self.inner_folds.folds[fold]
        epochs = self.config.settings.epochs
        if epochs is None and self.variant is not MRSLVQ:
            epochs = _GLVQ_EPOCHS
        config = replace(
            self.config, start=start, settings=replace(self.config.settings, epochs=epochs, drop_unused=False)
        )
        for snapshot in config.snapshots(training, np.random.default_rng(seed)):
            yield snapshot
        self._distances[fold] = snapshot.codebook.class_distances(tested.x, tested.class_count)
        self.codebooks[fold] = snapshot.codebook

    @property
    def complete(self) -> bool:
        return len(self.codebooks) == len(self.inner_folds)

    @property
    def class_distances(self) -> Floats:
        return np.concatenate([self._distances[fold] for fold in range(len(self._distances))])

    @property
    def is_right(self) -> Floats:
        """1 for each tested row that it classifies rightly, and 0 for the others."""
        predicted = self.class_distances.argmin(axis=1)
        return np.asarray(predicted == self.inner_folds.tested.y[: len(predicted)], float)

    @property
    def scores(self) -> Scores:
        folds = len(self._distances)
        if folds not in self._scores:
            self._scores[folds] = Scores.calibrated(self.class_distances, self.inner_folds.tested)
        return self._scores[folds]

    @cached_property
    def softmax(self) -> Softmax:
        """The calibration that a model would get. Only for a complete trial."""
        tested = self.inner_folds.tested
        return HeldOutDistances(self.class_distances, tested.y, tested.weights).simplest()

    @property
    def found_something(self) -> bool:
        """Whether it is clearly better than knowing how common each class is, even as the best of several tries."""
        tested = self.inner_folds.tested
        shares = tested.class_totals[tested.class_totals > 0] / tested.class_totals.sum()
        possible = -float(shares @ np.log(shares)) * tested.effective_size  # a handful of rows can give no more
        return self.scores.evidence > min(_ENOUGH_EVIDENCE, possible / 2)

    def lead_over(self, other: "Trial") -> float:
        return self.scores.lead_over(other.scores)
