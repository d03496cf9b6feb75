"""Predictions beside the truth, and the metrics that follow from them."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lvqstudio.analysis.scoring import intervals, verdict
from lvqstudio.analysis.scoring.calibration import log_odds, slope_and_intercept
from lvqstudio.analysis.scoring.caution import Caution, optimistic
from lvqstudio.analysis.scoring.difference import Difference
from lvqstudio.analysis.scoring.discrimination import Discrimination
from lvqstudio.analysis.scoring.kappa import quadratic_kappa
from lvqstudio.analysis.scoring.roc_curve import RocCurve
from lvqstudio.analysis.scoring.sampling import Estimate, Sampling
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model.decision import UNDECIDED, UNDECIDED_NAME, DecisionRule, Decisions, OperatingPoint
from lvqstudio.parallel.cancellation import check

_MAYBE_TUNED = optimistic(
    "If the operating point was chosen by looking at these results, they are a little optimistic."
)

_NOT_FROZEN = optimistic(
    "The operating point was chosen on these cases, so the results at it are optimistic and no longer validate a "
    "frozen model."
)
# These are slow and do not depend on the operating point, so their cached values go along while it is dragged.
_OF_PROBABILITIES = (
    *("row_weights", "weights", "_units", "sampling", "average_precisions", "probability_errors"),
    *("discrimination", "brier_losses", "_calibrations"),
)
_NEGATIVE_NAMES = re.compile(
    r"0|-1|no|n|false|neg(ative)?|absent|none|controls?|healthy|normal|benign|(no|non|not)\W.*"
)
_POSITIVE_NAMES = re.compile(r"yes|true|pos(itive)?|present|cases?|abnormal|malignant")


def answer_column(name: str, answers: Indices, classes: tuple[str, ...]) -> Column:
    undecided = answers == UNDECIDED
    if not undecided.any():
        return Column(name, Kind.NOMINAL, answers, classes)
    return Column(name, Kind.NOMINAL, np.where(undecided, len(classes), answers), (*classes, UNDECIDED_NAME))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The answers of a test, beside the truth.

    The arrays have an entry for each answer: one for each tested row and repeat. Counts are per repeat.
    """

    table: Table
    classes: tuple[str, ...]  # those that training never saw come last
    rows: Indices
    truth: Indices
    predicted: Indices  # a class, or UNDECIDED
    method: str  # how the rows were tested, such as "10-fold cross-validation"
    cautions: tuple[Caution, ...] = ()
    probabilities: Floats | None = None  # a column for each class that training saw
    folds: Indices | None = None  # which of the plan's tests gave each answer; None if the whole model did
    groups: Indices | None = None
    rule: DecisionRule = field(default_factory=DecisionRule)
    copies: int = 0  # cases that repeat another, and were kept in its fold
    left_out: int = 0  # cases of a test file that are not among these, because they were trained on
    is_held_out: bool = True  # False if the model was trained on these very rows
    plain: Decisions | None = None  # the answers before the rule; None stands for the likeliest classes
    fixed_point: OperatingPoint | None = None  # in an external validation, the one chosen without seeing these cases
    training_shares: Floats | None = None  # of the classes, if the test is on another file

    def at(self, point: OperatingPoint, fixed_point: OperatingPoint | None = None) -> "Evaluation":
        """The same test under another operating point."""
        assert self.probabilities is not None
        rule = replace(self.rule, point=point)
        predicted = rule.answers(self.probabilities, self.plain)
        moved = replace(self, predicted=predicted, rule=rule, fixed_point=fixed_point or self.fixed_point)
        for name in _OF_PROBABILITIES:
            if name in self.__dict__:
                moved.__dict__[name] = self.__dict__[name]
        return moved

    def among(self, positions: Indices) -> "Evaluation":
        """The test of only these answers, which must be all those of their rows. The positive class stays."""
        return replace(
            self,
            rows=self.rows[positions],
            truth=self.truth[positions],
            predicted=self.predicted[positions],
            probabilities=None if self.probabilities is None else self.probabilities[positions],
            folds=None if self.folds is None else self.folds[positions],
            groups=None if self.groups is None else self.groups[positions],
            rule=replace(self.rule, point=replace(self.rule.point, positive=self.positive)),
            plain=None if self.plain is None else self.plain.take(positions),
        )

    @cached_property
    def row_weights(self) -> Floats:
        return np.ones(len(self.rows)) if self.table.weights is None else self.table.weights[self.rows]

    @cached_property
    def weights(self) -> Floats:
        """Each answer's weight. The answers of a row that was tested several times share its weight."""
        return self.row_weights / np.bincount(self.rows)[self.rows]

    @cached_property
    def sampling(self) -> Sampling:
        return Sampling(self.weights, self.row_weights, None if self.groups is None else self._units)

    @property
    def sizes(self) -> Floats:
        """The weight of each true class, decided or not."""
        return np.asarray(self._cells.sum(axis=1))

    @property
    def known_classes(self) -> tuple[str, ...]:
        """Those that training saw, as far as the probabilities tell."""
        return self.classes[: None if self.probabilities is None else self.probabilities.shape[1]]

    @property
    def is_cross_validated(self) -> bool:
        """Whether the answers come from several models, which share training rows."""
        return self.folds is not None and bool(self.folds.any())

    @property
    def is_binary(self) -> bool:
        return len(self.known_classes) == 2

    @property
    def positive(self) -> int:
        """The class that was chosen; or else, of two, the one that their names point to; or else the rarest."""
        if (chosen := self.rule.point.positive) is not None:
            return chosen
        names = [name.casefold() for name in self.known_classes]
        leanings = [bool(_POSITIVE_NAMES.fullmatch(name)) - bool(_NEGATIVE_NAMES.fullmatch(name)) for name in names]
        if self.is_binary and leanings[0] != leanings[1]:
            return int(np.argmax(leanings))
        sizes = self.sizes[: len(names)] if self.training_shares is None else self.training_shares
        return len(sizes) - 1 - int(np.where(sizes > 0, sizes, np.inf)[::-1].argmin())  # of equals, the last

    @cached_property
    def _cells(self) -> Floats:
        count = len(self.classes)
        columns = np.where(self.predicted == UNDECIDED, count, self.predicted)
        cells = np.bincount(self.truth * (count + 1) + columns, self.weights, count * (count + 1))
        return cells.reshape(count, count + 1).round(9).astype(np.float64)

    @property
    def confusion(self) -> Floats:
        """The weight of the decided rows of each true class (rows) that got each predicted class (columns)."""
        return self._cells[:, :-1]

    @property
    def undecided(self) -> Floats:
        """By true class."""
        return self._cells[:, -1]

    @property
    def coverage(self) -> float:
        return float(self.confusion.sum() / self._cells.sum())

    @cached_property
    def totals(self) -> Floats:
        return np.asarray(self.confusion.sum(axis=1))

    @cached_property
    def predicted_totals(self) -> Floats:
        """The weight of the rows that were predicted as each class."""
        return np.asarray(self.confusion.sum(axis=0))

    @cached_property
    def shares(self) -> Floats:
        """The confusion matrix with each true class summing to 1."""
        return ratio(self.confusion, self.totals[:, None])

    @property
    def accuracy(self) -> float:
        return float(ratio(self.confusion.trace(), self.totals.sum()))

    @property
    def recall(self) -> Floats:
        return self.shares.diagonal()

    @property
    def precision(self) -> Floats:
        return ratio(self.confusion.diagonal(), self.predicted_totals)

    @property
    def _true_negatives(self) -> Floats:
        return np.asarray(self.totals.sum() - self.totals - self.predicted_totals + self.confusion.diagonal()).clip(0)

    @property
    def specificity(self) -> Floats:
        return ratio(self._true_negatives, self.totals.sum() - self.totals)

    @property
    def negative_predictive_value(self) -> Floats:
        return ratio(self._true_negatives, self.totals.sum() - self.predicted_totals)

    @property
    def f1(self) -> Floats:
        return ratio(2 * self.confusion.diagonal(), self.totals + self.predicted_totals)

    @property
    def class_mcc(self) -> Floats:
        """Matthews's correlation for each class against the rest."""
        total, own, predicted = self.totals.sum(), self.totals, self.predicted_totals
        spread = own * predicted * (total - own) * (total - predicted)
        return ratio(total * self.confusion.diagonal() - own * predicted, np.sqrt(spread.clip(0)))

    @property
    def mcc(self) -> float:
        total, own, predicted = self.totals.sum(), self.totals, self.predicted_totals
        spread = (total**2 - own @ own) * (total**2 - predicted @ predicted)
        return float(ratio(total * self.confusion.trace() - own @ predicted, np.sqrt(max(spread, 0))))

    @property
    def balanced_accuracy(self) -> float:
        return float(ratio(float(np.nansum(self.recall)), float(np.count_nonzero(self.totals))))

    @property
    def kappa(self) -> float:
        chance = ratio(self.totals @ self.predicted_totals, self.totals.sum() ** 2)
        return float(ratio(self.accuracy - chance, 1 - chance))

    @property
    def is_ordered(self) -> bool:
        """Whether the classes are grades, so that a mistake can be near or far."""
        column = self.table.class_column
        return bool(column and column.is_ordered) and len(self.known_classes) > 2

    @cached_property
    def weighted_kappa(self) -> Estimate:
        if self.sizes[len(self.known_classes) :].any():
            return Estimate()  # a class that training never saw has no place in the order
        decided = np.flatnonzero(self.predicted != UNDECIDED)
        return quadratic_kappa(self.truth[decided], self.predicted[decided], self.sampling.among(decided))

    @property
    def baseline(self) -> float:
        """The accuracy of always predicting the majority class: the no-information rate."""
        return float(ratio(self.totals.max(), self.totals.sum()))

    @property
    def commonest(self) -> int:
        return int(self.totals.argmax())

    @property
    def is_right(self) -> NDArray[np.bool_]:
        return np.asarray(self.predicted == self.truth)

    @cached_property
    def lead_over_majority(self) -> Difference:
        return self._difference(self.truth == self.commonest, np.flatnonzero(self.predicted != UNDECIDED))

    def lead_over(self, other: "Evaluation") -> Difference:
        """Over another method that answered the same rows."""
        return self._difference(other.is_right, slice(None))

    def _difference(self, others_right: NDArray[np.bool_], among: Indices | slice) -> Difference:
        weights, row_weights = self.weights[among], self.row_weights[among]
        return Difference.of(self.is_right[among], others_right[among], weights, row_weights, self._units[among])

    @cached_property
    def _units(self) -> Indices:
        return self.rows if self.groups is None else np.unique(self.groups, return_inverse=True)[1]

    def roc_curve(self, label: int) -> RocCurve:
        assert self.probabilities is not None
        return RocCurve.of(self.probabilities[:, label], self.truth == label, self.weights)

    @cached_property
    def average_precisions(self) -> Floats:
        """Over all rows, decided or not. NaN where there are no probabilities."""
        values = np.full(len(self.classes), np.nan)
        for label in range(0 if self.probabilities is None else self.probabilities.shape[1]):
            check()
            values[label] = self.roc_curve(label).average_precision
        return values

    @cached_property
    def discrimination(self) -> Discrimination:
        return Discrimination.of(
            self.probabilities, self.truth, len(self.classes), self.sampling, self.is_cross_validated
        )

    @property
    def aucs(self) -> Floats:
        """Each class against the rest, over all rows, decided or not. NaN for one without rows or probabilities."""
        return self.discrimination.aucs

    @property
    def auc(self) -> float:
        """The plain mean over the classes that have one. Two classes have the same."""
        return self.discrimination.mean

    @property
    def auc_influence(self) -> Floats:
        """For `Sampling.variance`. The difference of two methods' gives DeLong's test."""
        return self.discrimination.influence

    @property
    def auc_intervals(self) -> Floats:
        return self.discrimination.intervals

    @property
    def auc_interval(self) -> Floats:
        return self.discrimination.mean_interval

    @property
    def _own_probabilities(self) -> Floats:
        """What each answer gave its true class: 0 if training never saw that."""
        assert self.probabilities is not None
        seen = self.truth < self.probabilities.shape[1]
        return np.asarray(self.probabilities[np.arange(len(self.rows)), self.truth * seen] * seen)

    @cached_property
    def brier_losses(self) -> Floats:
        """Each answer's squared error, summed over the classes: from 0 to 2. NaN without probabilities."""
        if self.probabilities is None:
            return np.full(len(self.rows), np.nan)
        squares = np.einsum("ij,ij->i", self.probabilities, self.probabilities)
        return np.asarray(squares - 2 * self._own_probabilities + 1, np.float64).clip(0, 2)

    @property
    def brier(self) -> float:
        """Summed over the classes, and over all rows, decided or not. Of two classes, twice the usual (p - y)²."""
        return self.sampling.mean(self.brier_losses)

    @property
    def brier_interval(self) -> Floats:
        half, sampling = self.brier / 2, self.sampling
        return 2 * intervals.of_bounded(half, self.brier_losses / 2 - half, sampling, sampling.unit_count)

    @cached_property
    def _calibrations(self) -> dict[int, tuple[Estimate, Estimate]]:
        return {}

    def calibration_of(self, label: int) -> tuple[Estimate, Estimate]:
        """The slope and the intercept of one class."""
        if self.probabilities is None or label >= self.probabilities.shape[1]:
            return Estimate(), Estimate()
        if label not in self._calibrations:
            scores = log_odds(self.probabilities, label)
            self._calibrations[label] = slope_and_intercept(scores, self.truth == label, self.sampling)
        return self._calibrations[label]

    @property
    def calibration(self) -> Floats:
        """The slopes and the intercepts. Each is a line of values by class, one of lower ends and one of upper ends."""
        return np.array([self.calibration_of(label) for label in range(len(self.classes))]).transpose(1, 2, 0)

    @cached_property
    def probability_errors(self) -> tuple[float, float]:
        """The mean absolute error and the root mean squared error of the probabilities, as Weka defines them."""
        if self.probabilities is None:
            return np.nan, np.nan
        count = len(self.classes)
        return self.sampling.mean(2 - 2 * self._own_probabilities) / count, (self.brier / count) ** 0.5

    @cached_property
    def independence(self) -> float:
        """How many independent rows a weight of 1 is worth. Repeating a test adds none."""
        squares = self.weights @ self.row_weights
        decided = self.predicted != UNDECIDED
        if self.groups is None or not decided.any():
            return float(self.weights.sum() / squares)
        right, weights = self.is_right[decided], self.weights[decided]
        effect = intervals.design_effect(right, weights, self.groups[decided])
        return float(self.weights.sum() / max(squares, effect * (self.weights @ self.weights)))

    def wilson(self, share: Floats | float, among: Floats | float) -> Floats:
        return intervals.wilson(share, among * self.independence)

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self.wilson(self.accuracy, self.totals.sum()).tolist()
        return low, high

    @property
    def score(self) -> str:
        return verdict.score(self)

    @property
    def headline(self) -> str:
        return verdict.headline(self)

    @cached_property
    def context(self) -> str:
        """Asking for it also works out all that the headline needs."""
        _ = self.auc
        return verdict.context(self)

    @property
    def rule_cautions(self) -> tuple[Caution, ...]:
        point, fixed = self.rule.point, self.fixed_point or OperatingPoint()
        is_moved = point.threshold is not None and (point.positive, point.threshold) != (
            fixed.positive,
            fixed.threshold,
        )
        if is_moved or point.certainty not in (None, fixed.certainty):
            return (_NOT_FROZEN if self.fixed_point else _MAYBE_TUNED,)
        return ()

    @property
    def all_cautions(self) -> tuple[Caution, ...]:
        return (*self.cautions, *self.rule_cautions)

    def rows_in(self, truth: int, predicted: int) -> Indices:
        """The rows in one cell of the matrix."""
        return np.unique(self.rows[(self.truth == truth) & (self.predicted == predicted)])

    def mistakes(self) -> Indices:
        return np.flatnonzero((self.truth != self.predicted) & (self.predicted != UNDECIDED))

    def answers_of(self, rows: Indices) -> Indices:
        return np.flatnonzero(np.isin(self.rows, rows))

    def listing(self, positions: Indices) -> Table:
        """These answers with the row's number, its true and predicted class, then its cells."""
        rows = self.rows[positions]
        own = [column.take(rows) for column in self.table.columns if column.role is not Role.CLASS]
        first = [
            Column("Row", Kind.NUMERIC, rows + 1.0),
            Column("True class", Kind.NOMINAL, self.truth[positions], self.classes),
            answer_column("Predicted", self.predicted[positions], self.classes),
        ]
        if self.folds is not None:
            first.append(Column("Fold", Kind.NUMERIC, self.folds[positions] + 1.0))
        names = distinct_names(column.name for column in first + own)
        return Table(self.table.name, tuple(replace(c, name=n) for c, n in zip(first + own, names, strict=True)))


def ratio(above: Floats | float, below: Floats | float) -> Floats:
    """NaN where there is nothing to divide by."""
    return np.asarray(np.divide(above, below, out=np.full(np.shape(above), np.nan), where=np.greater(below, 1e-12)))
