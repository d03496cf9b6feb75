"""Choosing the operating point: a threshold for the positive class, and how many doubtful rows to leave undecided."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lvqstudio.analysis.scoring.charts import Chart, Curve, thinned
from lvqstudio.analysis.scoring.evaluation import Evaluation, ratio
from lvqstudio.analysis.scoring.metrics import SENSITIVITY, SPECIFICITY
from lvqstudio.analysis.scoring.roc_curve import RocCurve
from lvqstudio.errors import InputError
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.phrases import amount, percent

_MOST_UNDECIDED = 0.6
_LEVELS = 200
_MOST_FOLDS = 10
_MANY_ROWS = 50_000  # on so many, choosing a threshold by the results hardly biases them


@dataclass(frozen=True, eq=False)
class OperatingCharacteristics:
    """What a test says about its operating point, and about the others that could be chosen."""

    evaluation: Evaluation

    @cached_property
    def positive(self) -> int:
        return self.evaluation.positive

    @property
    def point(self) -> OperatingPoint:
        return replace(self.evaluation.rule.point, positive=self.positive)

    @cached_property
    def roc_curve(self) -> RocCurve:
        return self.evaluation.roc_curve(self.positive)

    @property
    def own_prevalence(self) -> float:
        sizes = self.evaluation.sizes
        return float(sizes[self.positive] / sizes.sum())

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that can be the positive one."""
        return self.evaluation.known_classes

    @property
    def threshold_in_effect(self) -> float:
        """The chosen one. Without one, a half; or, if answers are weighted, the one that finds as many of the class."""
        evaluation, threshold = self.evaluation, self.point.threshold
        assert evaluation.probabilities is not None
        if threshold is not None:
            return threshold
        labels = evaluation.rule.judge(evaluation.probabilities, evaluation.plain).labels
        if not self.roc_curve.possible or (labels == evaluation.probabilities.argmax(axis=1)).all():
            return 0.5
        own = evaluation.truth == self.positive
        found = np.average(labels[own] == self.positive, weights=evaluation.weights[own])
        return self.roc_curve.threshold_for(found) if found else 0.5

    def for_sensitivity(self, share: float | None) -> OperatingPoint:
        if share is None:
            return replace(self.point, threshold=None)
        if not self.roc_curve.possible:
            raise InputError("The test needs rows of the positive class, and of another. Choose another class.")
        return replace(self.point, threshold=self.roc_curve.threshold_for(share))

    def for_undecided(self, share: float) -> OperatingPoint:
        """The point that leaves at most this share of the rows undecided."""
        curve = self._by_certainty
        position = int(np.argmax(curve.found + curve.mistaken >= (1 - share - 1e-12) * self.evaluation.weights.sum()))
        everyone = position == len(curve.thresholds) - 1
        return replace(self.point, certainty=None if everyone else curve.threshold_at(position))

    @cached_property
    def _by_certainty(self) -> RocCurve:
        """The right answers against the wrong ones, by their certainty."""
        evaluation = self.evaluation
        assert evaluation.probabilities is not None
        labels, certainties = evaluation.rule.judge(evaluation.probabilities, evaluation.plain)
        return RocCurve.of(certainties, labels == evaluation.truth, evaluation.weights)

    def threshold_chart(self) -> Chart:
        roc_curve, levels, name = self.roc_curve, np.linspace(0, 1, _LEVELS + 1), self.evaluation.classes[self.positive]
        lines: tuple[Curve, ...] = ()
        if roc_curve.possible:
            found, alarms = roc_curve.rates_at(levels)
            lines = (
                Curve(100 * levels, 100 * found, f"Sensitivity ({name})", self.positive),
                Curve(100 * levels, 100 - 100 * alarms, "Specificity", dashed=True),
            )
        return Chart(
            "Threshold",
            "A row is called positive from this probability on. A lower threshold finds more of the class "
            "(sensitivity), and clears fewer of the other rows (specificity).",
            "Threshold (%)",
            "Sensitivity, specificity (%)",
            lines,
            self.evaluation.classes,
            caption="Drag the line. The matrix, the predictions and the saved model follow it.",
        )

    def coverage_chart(self) -> Chart:
        curve = self._by_certainty
        coverage = (curve.found + curve.mistaken) / self.evaluation.weights.sum()
        kept = thinned(coverage)
        kept = kept[max(np.searchsorted(coverage[kept], 1 - _MOST_UNDECIDED) - 1, 0) :]
        line = Curve(100 * coverage[kept], 100 * curve.precision[kept], dotted=len(kept) < 3)
        bottom, top = max(float(line.y.min()) - 1, 0), min(float(line.y.max()) + 1, 100)
        return Chart(
            "Accuracy against coverage",
            "The most doubtful rows are left undecided first. The accuracy is that on the rows that are decided.",
            "Coverage (% of rows decided)",
            "Accuracy (%)",
            (line,),
            caption="Drag the line to leave the most doubtful rows undecided.",
            extent=(100 - 100 * _MOST_UNDECIDED, 100, bottom, top),
        )

    def predictive_values(self, prevalence: float | None) -> tuple[float, float]:
        """The positive and the negative one by Bayes's rule, at this prevalence or else at the test's own."""
        evaluation, at = self.evaluation, self.positive
        own = np.arange(len(evaluation.classes)) == at
        mix = np.array([evaluation.totals[own].sum(), evaluation.totals[~own].sum()])
        if prevalence is not None:
            # Only part of each side may get an answer.
            left = np.array([evaluation.undecided[own].sum(), evaluation.undecided[~own].sum()])
            mix = ratio(mix, mix + left) * [prevalence, 1 - prevalence]
        right = np.nan_to_num([evaluation.recall[at], evaluation.specificity[at]]) * mix
        positive, negative = ratio(right, right + (mix - right)[::-1]).tolist()
        return positive, negative

    def sentences(self, prevalence: float | None) -> list[str]:
        evaluation, at = self.evaluation, self.positive
        name, own = f"“{evaluation.classes[at]}”", evaluation.totals[at]
        found, others = evaluation.confusion[at, at], evaluation.totals.sum() - own
        cleared = others - (evaluation.predicted_totals[at] - found)
        positive, negative = map(percent, self.predictive_values(prevalence))
        setting = f"At these rows' prevalence of {percent(self.own_prevalence)}"
        if prevalence is not None:
            setting = f"At a prevalence of {100 * prevalence:.4g}\N{NO-BREAK SPACE}%"
        return [
            f"Sensitivity {SENSITIVITY.texts(evaluation)[at]}: {amount(found)} of {amount(own)} {name} rows.",
            f"Specificity {SPECIFICITY.texts(evaluation)[at]}: {amount(cleared)} of {amount(others)} other rows.",
            f"{setting}, {positive} of positive answers are correct (PPV), and {negative} of negative ones (NPV).",
            *self._tried_on_other_folds(),
        ]

    def _tried_on_other_folds(self) -> list[str]:
        """What choosing a threshold on the results hides: how such a choice does on rows that had no say in it."""
        evaluation, threshold = self.evaluation, self.point.threshold
        if threshold is None or evaluation.folds is None or evaluation.probabilities is None:
            return []
        once = np.unique(evaluation.rows, return_index=True)[1]
        probabilities, own = evaluation.probabilities[once, self.positive], evaluation.truth[once] == self.positive
        weights, folds = evaluation.row_weights[once], evaluation.folds[once] % _MOST_FOLDS
        if len(once) > _MANY_ROWS or min(len(np.unique(folds[side])) for side in (own, ~own)) < 2:
            return []
        wanted, called = np.average(probabilities[own] >= threshold, weights=weights[own]), np.zeros(len(once), bool)
        for fold in np.unique(folds):
            rest = folds != fold
            curve = RocCurve.of(probabilities[rest], own[rest], weights[rest])
            called[~rest] = probabilities[~rest] >= curve.threshold_for(wanted)
        found, cleared = (percent(np.average((called == own)[side], weights=weights[side])) for side in (own, ~own))
        return [
            f"Chosen without each fold and then tried on it, such a threshold had a sensitivity of {found} and "
            f"a specificity of {cleared}, with no row left undecided."
        ]
