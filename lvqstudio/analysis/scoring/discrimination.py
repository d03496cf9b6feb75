"""The AUC of each class against the rest, and their mean, with intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lvqstudio.analysis.scoring import intervals
from lvqstudio.analysis.scoring.roc_curve import auc_with_influence
from lvqstudio.analysis.scoring.sampling import Sampling
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.parallel.cancellation import check


def auc_inflation(auc: Floats | float) -> Floats:
    """How much more a cross-validated AUC varies than its rows suggest.

    Each row also trains the other folds' models. In simulations that doubles the variance on noise, and adds little
    for a good model.
    """
    return np.asarray(1 + np.minimum(2 * (1 - auc), 1))


@dataclass(frozen=True, eq=False)
class Discrimination:
    aucs: Floats  # NaN for a class without rows or probabilities
    influence: Floats  # of each answer, on their mean
    counts: Floats  # how many independent rows each class is worth, and a line of the same for its rest
    sizes: Floats  # the weight of each class
    sampling: Sampling
    is_cross_validated: bool

    @classmethod
    def of(
        cls, probabilities: Floats | None, truth: Indices, classes: int, sampling: Sampling, is_cross_validated: bool
    ) -> "Discrimination":
        aucs, effects, influence = np.full(classes, np.nan), np.ones(classes), np.zeros(len(truth))
        known = 0 if probabilities is None else probabilities.shape[1]
        is_mirrored = known == classes == 2  # both have the same, so one sort will do
        for label in range(is_mirrored, known):
            assert probabilities is not None
            check()
            aucs[label], own = auc_with_influence(probabilities[:, label], truth == label, sampling.weights)
            effects[label] = sampling.design_effect(own)
            influence += own
        influence /= max(np.isfinite(aucs).sum(), 1)
        if is_mirrored:
            aucs[0], effects[0] = aucs[1], effects[1]
        if is_cross_validated:
            effects *= auc_inflation(aucs)
        sizes = np.bincount(truth, sampling.weights, classes).astype(float)
        squares = np.bincount(truth, sampling.weights * sampling.row_weights, classes)
        with np.errstate(divide="ignore", invalid="ignore"):
            counts = np.stack([sizes**2 / squares, (sizes.sum() - sizes) ** 2 / (squares.sum() - squares)]) / effects
        return cls(aucs, influence, counts, sizes, sampling, is_cross_validated)

    @property
    def mean(self) -> float:
        known = self.aucs[np.isfinite(self.aucs)]
        return float(known.mean()) if len(known) else np.nan

    @cached_property
    def intervals(self) -> Floats:
        """Of each class: a line of lower ends and a line of upper ends."""
        return intervals.of_roc_area(self.aucs, *self.counts)

    @cached_property
    def mean_interval(self) -> Floats:
        known, sampling = np.isfinite(self.aucs), self.sampling
        if not known.any():
            return np.full(2, np.nan)
        if np.count_nonzero(self.sizes) == 2:
            return np.asarray(self.intervals[:, known].mean(axis=1))
        # Each class counts alike, so the small ones limit what is known.
        count = sampling.unit_count * known.sum() ** 2 / (sampling.total / self.sizes[known]).sum()
        inflation = auc_inflation(self.mean) if self.is_cross_validated else 1
        return intervals.of_bounded(self.mean, self.influence * np.sqrt(inflation), sampling, count)
