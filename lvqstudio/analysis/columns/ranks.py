"""Quartiles and AUCs of many columns of numbers at once. Each column is a line of a matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lvqstudio.analysis.columns.cases import Cases
from lvqstudio.engine.arrays import Floats, Indices

_QUARTILES = np.array([0.25, 0.5, 0.75])
_ROUNDING = 1e-11  # in a sum of weights, as a share of it


@dataclass(frozen=True, eq=False)
class Ranks:
    """Each line, sorted within each class. Missing values come last there, as infinity with no weight."""

    cases: Cases
    values: Floats
    weights: Floats

    @classmethod
    def of(cls, lines: Floats, cases: Cases) -> "Ranks":
        values = np.where(np.isnan(lines), np.inf, lines)
        weights = np.ones(values.shape)
        for span in cases.spans:
            if cases.is_weighted:
                weights[:, span] = cases.weights[span][np.argsort(values[:, span], axis=1)]
            values[:, span].sort(axis=1)
        weights[np.isinf(values)] = 0
        return cls(cases, values, weights)

    @cached_property
    def known(self) -> Floats:
        """The weight of the rows that have a value, by line and class."""
        return np.stack([self.weights[:, span].sum(axis=1) for span in self.cases.spans], axis=1)

    def quartiles(self) -> Floats:
        """By line, by class with all rows first, and by quartile."""
        _, values, weights = self._merged
        by_class = [_quartiles(self.values[:, span], self.weights[:, span]) for span in self.cases.spans]
        return np.stack([_quartiles(values, weights), *by_class], axis=1)

    def aucs(self) -> Floats:
        """By line and class, the chance that a row of the class lies above one of the rest. A tie counts half."""
        order, values, weights = self._merged
        # A run of equal values shares the weight below it, and half of its own.
        is_first = np.ones(values.shape, bool)
        is_first[:, 1:] = values[:, 1:] != values[:, :-1]
        ranks = np.cumsum(weights, axis=1) - weights / 2
        if not is_first.all():
            starts = np.flatnonzero(is_first)
            ranks = (ranks - weights / 2).ravel()[starts] + np.add.reduceat(weights.ravel(), starts) / 2
            ranks = np.repeat(ranks, np.diff(starts, append=values.size)).reshape(values.shape)
        own = self.known
        cells = self.cases.y[order] + own.shape[1] * np.arange(len(own))[:, None]
        sums = np.bincount(cells.ravel(), (ranks * weights).ravel(), own.size).reshape(own.shape)
        pairs = own * (own.sum(axis=1, keepdims=True) - own)
        return np.asarray(((sums - own**2 / 2) / np.where(pairs > 0, pairs, np.nan)).clip(0, 1))

    @cached_property
    def _merged(self) -> tuple[Indices, Floats, Floats]:
        order = np.argsort(self.values, axis=1, kind="stable")  # which only merges the sorted classes
        flat = order + self.values.shape[1] * np.arange(len(order))[:, None]
        return order, self.values.take(flat), self.weights.take(flat)


def _quartiles(values: Floats, weights: Floats) -> Floats:
    """Hyndman and Fan's definition 2, by which a weight of 3 is the same as three rows."""
    below = np.cumsum(weights, axis=1)
    total, lines = below[:, -1:], np.arange(len(values))
    result = np.zeros((len(values), len(_QUARTILES)))
    for at, share in enumerate(_QUARTILES):
        for side in (-_ROUNDING, _ROUNDING):
            result[:, at] += values[lines, (below >= total * (share + side)).argmax(axis=1)] / 2
    return np.where(total > 0, result, np.nan)
