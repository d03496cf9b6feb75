"""One class against the rest, at every threshold on its probability."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lvqstudio.engine.arrays import Floats


@dataclass(frozen=True, eq=False)
class RocCurve:
    thresholds: Floats  # each probability that occurs, the highest first
    found: Floats  # the weight of the class's rows at or above each
    mistaken: Floats  # and that of the other rows

    @classmethod
    def of(cls, scores: Floats, own: NDArray[np.bool_], weights: Floats) -> "RocCurve":
        order = np.argsort(-scores)
        scores, own, weights = scores[order], own[order], weights[order]
        ends = np.flatnonzero(np.diff(scores, append=-1))
        return cls(scores[ends], np.cumsum(weights * own)[ends], np.cumsum(weights * ~own)[ends])

    @property
    def possible(self) -> bool:
        """Whether there are rows on both sides."""
        return bool(self.found[-1] and self.mistaken[-1])

    @property
    def sensitivity(self) -> Floats:
        return np.asarray(self.found / self.found[-1])

    @property
    def false_positive_rate(self) -> Floats:
        return np.asarray(self.mistaken / self.mistaken[-1])

    @property
    def precision(self) -> Floats:
        return np.asarray(self.found / (self.found + self.mistaken))

    @property
    def average_precision(self) -> float:
        """By steps, since a straight line between two points would flatter it."""
        return float(np.diff(self.sensitivity, prepend=0) @ self.precision) if self.possible else np.nan

    def rates_at(self, thresholds: Floats) -> tuple[Floats, Floats]:
        """The sensitivity and the false positive rate at each of these."""
        called = np.searchsorted(-self.thresholds, -thresholds, side="right")
        return np.append(0, self.sensitivity)[called], np.append(0, self.false_positive_rate)[called]

    def threshold_at(self, position: int) -> float:
        """The shortest number that calls positive the rows down to this position, and no others."""
        high = float(self.thresholds[position])
        low = float(self.thresholds[position + 1]) if position + 1 < len(self.thresholds) else 0.0
        rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(2, 17))
        return next((number for number in rounded if low < number <= high), high)

    def threshold_for(self, sensitivity: float) -> float:
        """The highest threshold that finds at least this share of the class."""
        return self.threshold_at(int(np.argmax(self.sensitivity >= sensitivity - 1e-12)))


def auc_with_influence(scores: Floats, own: NDArray[np.bool_], weights: Floats) -> tuple[float, Floats]:
    """The AUC, and DeLong's placement values, scaled so that their weighted mean is its error. NaN with one side."""
    if own.all() or not own.any():
        return np.nan, np.zeros(len(own))
    order = np.argsort(scores)
    ordered, own, weights = scores[order], own[order], weights[order]
    ranks = np.cumsum(np.diff(ordered, prepend=ordered[0]) > 0)  # tied scores share one
    positives, negatives = np.bincount(ranks, weights * own), np.bincount(ranks, weights * ~own)
    share = positives.sum() / weights.sum()
    positives, negatives = positives / positives.sum(), negatives / negatives.sum()
    beats, beaten = np.cumsum(negatives) - negatives / 2, 1 - np.cumsum(positives) + positives / 2
    auc = float(np.clip(positives @ beats, 0, 1))
    influence = np.empty(len(own))
    influence[order] = np.where(own, (beats[ranks] - auc) / share, (beaten[ranks] - auc) / (1 - share))
    return auc, influence
