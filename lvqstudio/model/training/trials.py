"""Automatic's candidates, and how they are compared on rows held out from the training rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lvqstudio.catalogue.variants import Variant
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.splits import assign_folds, split
from lvqstudio.engine.starts import place
from lvqstudio.model.softmax import HeldOutDistances
from lvqstudio.model.training.fit_config import FitConfig

T = dict(ep=20, lep=50, few=200, many=600, enough=1200)  # TUNE


@dataclass(frozen=True, eq=False)
class InnerFolds:
    """The same folds serve every candidate, so that they can be compared row by row."""

    folds: list[tuple[Dataset, Dataset]]
    _starts: dict[tuple[int, bytes], Codebook] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: Dataset, rng: np.random.Generator) -> "InnerFolds":
        count = 5 if len(rows) < T["few"] else 4 if len(rows) < T["many"] else 3
        assigned = assign_folds(rows.y, count, rng, rows.groups)
        used = count if len(rows) < 1.5 * T["enough"] else 2
        folds = [split(rows, np.flatnonzero(assigned == fold)) for fold in range(used)]
        return cls([fold for fold in folds if len(fold[1])])

    def __len__(self) -> int:
        return len(self.folds)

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

    @classmethod
    def of(cls, probabilities: Floats, tested: Dataset) -> "Scores":
        count = len(probabilities)
        own = probabilities[np.arange(count), tested.y[:count]]
        return cls(np.einsum("ij,ij->i", probabilities, probabilities) - 2 * own + 1, tested.weights[:count])

    @classmethod
    def calibrated(cls, class_distances: Floats, tested: Dataset) -> "Scores":
        count = len(class_distances)
        softmax = HeldOutDistances(class_distances, tested.y[:count], tested.weights[:count]).with_intercepts()
        return cls.of(softmax(class_distances), tested)

    @classmethod
    def of_class_shares(cls, tested: Dataset) -> "Scores":
        """Those of knowing only how common each class is."""
        return cls.of(np.tile(tested.class_totals / tested.class_totals.sum(), (len(tested), 1)), tested)

    @property
    def mean(self) -> float:
        return float(self.weights @ self.briers / self.weights.sum())

    def lead_over(self, other: "Scores") -> float:
        """By how many standard errors these are better, on the rows that both have."""
        count = min(len(self.briers), len(other.briers))
        gains = other.briers[:count] - self.briers[:count]
        shares = self.weights[:count] / self.weights[:count].sum()
        mean = shares @ gains
        # Between two nearly perfect candidates, a fraction of one row is not a difference.
        return float(mean / np.hypot(np.linalg.norm(shares * (gains - mean)), 0.5 / count))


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

    def with_settings(self, **changes: object) -> "Trial":
        settings = replace(self.config.settings, **changes)  # type: ignore[arg-type]
        return Trial(self.inner_folds, self.size, replace(self.config, settings=settings))

    def run(self, fold: int, start: Codebook, seed: int) -> Iterator[object]:
        training, tested = self.inner_folds.folds[fold]
        epochs = self.config.settings.epochs
        if epochs is None:
            epochs = T["lep"] if self.variant.needs_columns else T["ep"]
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

    def lead_over(self, other: "Trial") -> float:
        return self.scores.lead_over(other.scores)
