"""How a test's answers were sampled, from which follows how far any statistic of them can be trusted."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices


class Estimate(NamedTuple):
    """A value with the ends of its 95 % interval."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


@dataclass(frozen=True, eq=False)
class Sampling:
    """The arrays have an entry for each answer."""

    weights: Floats  # the answers of a row that was tested several times share its weight
    row_weights: Floats
    groups: Indices | None = None  # numbered from 0

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def row_count(self) -> float:
        """How many rows of equal weight these are worth (Kish's effective sample size)."""
        return self.total**2 / float(self.weights @ self.row_weights)

    @cached_property
    def unit_count(self) -> float:
        """The same, if each group were one row."""
        if self.groups is None:
            return self.row_count
        by_group = np.bincount(self.groups, self.weights)
        return min(self.total**2 / float(by_group @ by_group), self.row_count)

    def among(self, chosen: Indices) -> "Sampling":
        return Sampling(
            self.weights[chosen], self.row_weights[chosen], None if self.groups is None else self.groups[chosen]
        )

    def mean(self, values: Floats) -> float:
        return float(self.weights @ values) / self.total

    def row_variance(self, influence: Floats) -> float:
        """Of a statistic whose error is the mean of `influence`, if rows are independent. Repeats do not lessen it."""
        return float((self.weights * influence) @ (self.row_weights * influence)) / self.total**2

    def variance(self, influence: Floats) -> float:
        """The same, or more if the rows of a group err together (the sandwich estimator)."""
        by_row = self.row_variance(influence)
        if self.groups is None or self.unit_count <= 1:
            return by_row
        by_group = np.bincount(self.groups, self.weights * influence) / self.total
        return max(by_row, float(by_group @ by_group) * self.unit_count / (self.unit_count - 1))

    def design_effect(self, influence: Floats) -> float:
        """How many rows are worth one independent row, as far as this statistic goes."""
        if self.groups is None:
            return 1.0
        most, by_row = self.row_count / self.unit_count, self.row_variance(influence)
        squares = np.bincount(self.groups, self.weights * influence) ** 2
        if by_row < 1e-20 or not squares.any():
            return most
        # A few groups cannot show that their rows are independent, so one more is taken to have them all alike.
        seen = float(squares.sum() ** 2 / (squares @ squares))
        return (seen * self.variance(influence) / by_row + most) / (seen + 1)

    @cached_property
    def critical(self) -> float:
        """How many standard errors a 95 % interval reaches to each side: Student's t, or NaN for a lone group."""
        from scipy.special import stdtrit  # imported late, to spare the start

        return float(stdtrit(self.unit_count - 1, 0.975)) if self.unit_count >= 1.5 else np.nan
