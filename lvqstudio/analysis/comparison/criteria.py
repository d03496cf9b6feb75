"""The metrics by which a comparison can be ranked, each with the paired interval of a difference."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from lvqstudio.analysis.scoring.difference import Difference
from lvqstudio.analysis.scoring.discrimination import auc_inflation
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.sampling import Sampling
from lvqstudio.engine.arrays import Floats
from lvqstudio.phrases import percent, points


@dataclass(frozen=True)
class MeanDifference:
    """A difference to which each row contributes a number. It is used like the `Difference` in accuracy."""

    lead: float
    error: float  # the standard error
    count: float  # of independent rows
    comparisons: int = 1  # how many such intervals are to hold at once
    inflation: float = 1  # of the variance

    @classmethod
    def of(cls, lead: float, influence: Floats, sampling: Sampling, one_case: float) -> "MeanDifference":
        """Two models that are never wrong show no variance, so the error is at least what `one_case` could change."""
        return cls(lead, max(sampling.variance(influence) ** 0.5, one_case), sampling.unit_count)

    @cached_property
    def interval(self) -> tuple[float, float]:
        from scipy.special import stdtrit

        critical = float(stdtrit(max(self.count - 1, 1), 1 - 0.025 / self.comparisons))
        half = critical * self.error * self.inflation**0.5
        return self.lead - half, self.lead + half

    @property
    def is_clear(self) -> bool:
        low, high = self.interval
        return bool(low > 0 or high < 0)


AnyDifference = Difference | MeanDifference


def reverse(difference: AnyDifference) -> AnyDifference:
    if isinstance(difference, Difference):
        return replace(difference, wins=difference.losses, losses=difference.wins)
    return replace(difference, lead=-difference.lead)


class Criterion(ABC):
    name: ClassVar[str]  # in commands and files
    title: ClassVar[str]  # within a sentence
    heading: ClassVar[str]
    help: ClassVar[str]
    sign: ClassVar[int] = 1  # -1 if less is better
    scale: ClassVar[int] = 1  # of the numbers under its heading
    layout: ClassVar[str] = ".3f"
    difference_unit: ClassVar[str] = ""

    @abstractmethod
    def estimate(self, evaluation: Evaluation) -> Floats:
        """The value and the ends of its 95 % interval, as on the Results page."""

    @abstractmethod
    def difference(self, first: Evaluation, second: Evaluation) -> AnyDifference: ...

    @abstractmethod
    def inflation(self, value: float, evaluation: Evaluation) -> float:
        """How much more a cross-validated difference varies than its rows suggest, between models about this good.

        The folds share training rows, so a lucky table helps in all of them. In simulations that doubles the variance
        for models that have learned nothing, and adds little for good ones.
        """

    def can_rank(self, evaluation: Evaluation) -> bool:
        return evaluation.probabilities is not None

    def title_for(self, class_count: int) -> str:
        return self.title

    def text(self, value: float) -> str:
        return format(value, self.layout)

    def difference_texts(self, difference: AnyDifference) -> list[str]:
        """The lead and the ends of its interval, with their signs. A narrow interval gets another digit."""
        low, high = difference.interval
        layout = "+.4f" if high - low < 0.005 else "+.3f"
        return [format(each, layout).replace("-", "−") if each else "0" for each in (difference.lead, low, high)]

    @property
    def best(self) -> str:
        return "highest" if self.sign > 0 else "lowest"


class _Accuracy(Criterion):
    name, title, heading = "accuracy", "accuracy", "Accuracy (%)"
    help = "The share of the held-out rows that were given their true class."
    scale, layout, difference_unit = 100, ".1f", " percentage points"

    def estimate(self, evaluation: Evaluation) -> Floats:
        return np.append(evaluation.accuracy, evaluation.interval)

    def difference(self, first: Evaluation, second: Evaluation) -> Difference:
        return first.lead_over(second)

    def inflation(self, value: float, evaluation: Evaluation) -> float:
        return 1 + min((1 - value) / max(1 - evaluation.baseline, 1e-9), 1) ** 2

    def can_rank(self, evaluation: Evaluation) -> bool:
        return True

    def text(self, value: float) -> str:
        return percent(value)

    def difference_texts(self, difference: AnyDifference) -> list[str]:
        return [points(each) for each in (difference.lead, *difference.interval)]


class _Auc(Criterion):
    name, title, heading = "auc", "AUC", "AUC"
    help = (
        "The area under the ROC curve. Chance gives 0.5, and perfect separation 1. With more than two classes, it is "
        "the mean of each class against the rest."
    )

    def estimate(self, evaluation: Evaluation) -> Floats:
        return np.append(evaluation.auc, evaluation.auc_interval)

    def difference(self, first: Evaluation, second: Evaluation) -> MeanDifference:
        """DeLong's. A case that ranks at random moves the AUC of its class by about half of its own share."""
        sampling, sizes = first.sampling, first.sizes[np.isfinite(first.aucs)]
        smallest = sampling.unit_count * float(sizes.min()) / sampling.total
        one_case = 0.5 / max(smallest, 1) / (len(sizes) if len(sizes) > 2 else 1)
        return MeanDifference.of(first.auc - second.auc, first.auc_influence - second.auc_influence, sampling, one_case)

    def inflation(self, value: float, evaluation: Evaluation) -> float:
        return float(auc_inflation(value))

    def can_rank(self, evaluation: Evaluation) -> bool:
        return not np.isnan(evaluation.auc)

    def title_for(self, class_count: int) -> str:
        return self.title if class_count == 2 else "mean AUC"


class _Brier(Criterion):
    name, title, heading = "brier", "Brier score", "Brier score"
    help = (
        "The mean squared error of the predicted probabilities. Lower is better, and 0 is perfect. With more than two "
        "classes, it is summed over the classes."
    )
    sign = -1

    def estimate(self, evaluation: Evaluation) -> Floats:
        return np.asarray(np.append(evaluation.brier, evaluation.brier_interval) * self.share_of_sum(evaluation))

    def difference(self, first: Evaluation, second: Evaluation) -> MeanDifference:
        sampling, losses = first.sampling, (first.brier_losses - second.brier_losses) * self.share_of_sum(first)
        lead = sampling.mean(losses)
        return MeanDifference.of(lead, losses - lead, sampling, 0.25 / sampling.unit_count)  # a case given even odds

    def inflation(self, value: float, evaluation: Evaluation) -> float:
        shares = evaluation.sizes / evaluation.sizes.sum()
        without_columns = float(1 - shares @ shares) * self.share_of_sum(evaluation)
        return 1 + min(value / max(without_columns, 1e-9), 1) ** 2

    def title_for(self, class_count: int) -> str:
        return self.title if class_count == 2 else "summed Brier score"

    @staticmethod
    def share_of_sum(evaluation: Evaluation) -> float:
        """Of two classes, readers expect the squared error of one, which is half of the sum."""
        return 0.5 if len(evaluation.classes) == 2 else 1


ACCURACY, AUC, BRIER = _Accuracy(), _Auc(), _Brier()
CRITERIA: dict[str, Criterion] = {each.name: each for each in (AUC, BRIER, ACCURACY)}


def possible_criteria(evaluations: Iterable[Evaluation]) -> list[Criterion]:
    tested = list(evaluations)
    return [each for each in CRITERIA.values() if all(map(each.can_rank, tested))]
