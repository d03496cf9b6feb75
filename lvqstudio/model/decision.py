"""From probabilities to a class: the one rule that the matrix, predictions and exports all follow."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.phrases import exact_percent

UNDECIDED, UNDECIDED_NAME = -1, "(undecided)"


@dataclass(frozen=True)
class OperatingPoint:
    """The threshold and the reject option that a user chose. None leaves one off."""

    positive: int | None = None  # the class to which the threshold applies
    threshold: float | None = None  # a row is called positive from this probability on
    certainty: float | None = None  # a row that is less certain than this is left undecided


class Decisions(NamedTuple):
    """Each row's class, and how far the row is from getting another: from 0.5 on a border up to 1."""

    labels: Indices
    certainties: Floats

    @classmethod
    def likeliest(cls, probabilities: Floats) -> "Decisions":
        return _cheapest(_expected_costs(probabilities, None))

    @classmethod
    def joined(cls, parts: Sequence["Decisions"]) -> "Decisions":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Indices) -> "Decisions":
        return Decisions(self.labels[rows], self.certainties[rows])


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """Costs, a threshold and a reject option.

    Costs and a threshold act on the probabilities. Without them a row gets its plain answer, that of the winning
    prototype or of the vote. Where classes were weighted, that is not always the likeliest class.
    """

    costs: Floats | None = None  # by true class (rows) and predicted class (columns)
    point: OperatingPoint = field(default_factory=OperatingPoint)

    def without_reject(self) -> "DecisionRule":
        return replace(self, point=replace(self.point, certainty=None))

    @property
    def is_plain(self) -> bool:
        """Whether every row gets its plain answer, so that no probability is needed."""
        return not self.uses_probabilities and self.point.certainty is None

    @property
    def uses_probabilities(self) -> bool:
        """Whether the probabilities choose the class."""
        return self.costs is not None or self.point.threshold is not None

    def judge(self, probabilities: Floats, plain: Decisions | None) -> Decisions:
        """Without the reject option. `plain` is None for a method whose plain answer is its likeliest class."""
        if plain is not None and not self.uses_probabilities:
            return plain
        expected = _expected_costs(probabilities, self.costs)
        positive, threshold = self.point.positive, self.point.threshold
        if positive is None or threshold is None:
            return _cheapest(expected)
        probability = probabilities[:, positive]
        expected[:, positive] = np.inf
        other, among_others = _cheapest(expected)
        clear = _certainty(np.sort([(1 - threshold) * probability, threshold * (1 - probability)], axis=0))
        is_positive = probability >= threshold
        certainties = np.where(is_positive, clear, np.minimum(clear, among_others))
        return Decisions(np.where(is_positive, positive, other), certainties)

    def answers(self, probabilities: Floats, plain: Decisions | None) -> Indices:
        return self.reject_uncertain(*self.judge(probabilities, plain))

    def reject_uncertain(self, labels: Indices, certainties: Floats) -> Indices:
        return np.where(certainties < (self.point.certainty or 0), UNDECIDED, labels)

    def sentences(self, classes: tuple[str, ...]) -> list[str]:
        """How the rule departs from giving the plain answer."""
        point, sentences = self.point, []
        if self.costs is not None:
            sentences.append("Answers follow the costs of mistakes.")
        if point.positive is not None and point.threshold is not None:
            name, threshold = classes[point.positive], exact_percent(point.threshold)
            sentences.append(f"A row is called “{name}” from a probability of {threshold} on.")
        if point.certainty is not None:
            sentences.append(f"A row with a certainty under {exact_percent(point.certainty)} is left undecided.")
        return sentences


def _expected_costs(probabilities: Floats, costs: Floats | None) -> Floats:
    expected = 1 - probabilities if costs is None else probabilities @ costs
    expected[probabilities == 0] = np.inf  # such a class has no prototype
    return expected


def _cheapest(expected: Floats) -> Decisions:
    padded = expected if expected.shape[1] > 1 else np.pad(expected, [(0, 0), (0, 1)], constant_values=np.inf)
    return Decisions(np.asarray(expected.argmin(axis=1)), _certainty(np.partition(padded, 1, axis=1)[:, :2].T))


def _certainty(costs: Floats) -> Floats:
    """From a line of least costs and a line of the next, the next one's share in their sum."""
    with np.errstate(invalid="ignore"):
        return np.asarray(1 / (1 + np.nan_to_num(costs[0] / costs[1], nan=1)))
