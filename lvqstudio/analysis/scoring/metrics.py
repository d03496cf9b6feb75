"""The metrics of a test, each declared once with its names. The window, the commands and the report list these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.analysis.scoring import intervals
from lvqstudio.analysis.scoring.evaluation import Evaluation, ratio
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.phrases import between, percent

_INTERVALS_HELP = (
    "Brackets hold 95 % CIs: Wilson's for a proportion, Zou and Donner's for the balanced accuracy, Newcombe's for "
    "a class's AUC, Wald's for calibration, and a score interval for the Brier score and a mean AUC. Rows of one "
    "group count as fewer independent rows, and repeating a test does not narrow an interval."
)
CALIBRATION_LIMIT = (
    "A cross-validated calibration slope or intercept describes the method. That of the final model can lie outside "
    "its interval, and only new cases can show it."
)


def intervals_help(evaluation: Evaluation) -> str:
    if not evaluation.is_cross_validated:
        return _INTERVALS_HELP
    return f"{_INTERVALS_HELP} The AUC's is widened for the training rows that folds share. {CALIBRATION_LIMIT}"


@dataclass(frozen=True)
class Metric:
    """One measure of a test: how it is named, worked out and written."""

    key: str  # in JSON
    name: str
    help: str
    value: Callable[[Evaluation], Floats | float]
    ends: Callable[[Evaluation], Floats] | None = None  # of its interval
    is_share: bool = True
    has_mean: bool = True  # whether a mean over the classes makes sense

    def number(self, value: float) -> str:
        if self.is_share:
            return percent(value)
        return "–" if np.isnan(value) else f"{round(value, 3):z.3f}".replace("-", "−")

    def text(self, value: float, ends: Floats | None = None) -> str:
        if ends is None or np.isnan([value, *ends]).any():
            return self.number(value)
        low, high = (self.number(end).rstrip("%\N{NO-BREAK SPACE}") for end in ends)
        return f"{self.number(value)} ({between(low, high)})"

    def texts(self, evaluation: Evaluation) -> list[str]:
        """One text for an overall metric, or one for each class."""
        values = np.atleast_1d(self.value(evaluation))
        ends = self.ends(evaluation).reshape(2, -1).T if self.ends else [None] * len(values)
        return [self.text(value, pair) for value, pair in zip(values.tolist(), ends, strict=True)]


def _recall_ends(e: Evaluation) -> Floats:
    return e.wilson(e.recall, e.totals)


def weighted_mean(evaluation: Evaluation, metric: Metric) -> float:
    """Over the classes, by their number of rows. As in Weka, it is unknown if that of any class with rows is."""
    if not metric.has_mean:
        return np.nan
    present = evaluation.totals > 0
    values = np.asarray(metric.value(evaluation))
    return float(ratio(values[present] @ evaluation.totals[present], evaluation.totals.sum()))


SENSITIVITY = Metric(
    "recall",
    "Sensitivity",
    "The share of the class's rows that were predicted as it. It is also called recall, or the true positive rate.",
    lambda e: e.recall,
    _recall_ends,
)
SPECIFICITY = Metric(
    "specificity",
    "Specificity",
    "The share of the other rows that were not predicted as this class.",
    lambda e: e.specificity,
    lambda e: e.wilson(e.specificity, e.totals.sum() - e.totals),
)
PRECISION = Metric(
    "precision",
    "Precision (PPV)",
    "The share of the rows predicted as this class that belong to it: its positive predictive value.",
    lambda e: e.precision,
    lambda e: e.wilson(e.precision, e.predicted_totals),
)
NPV = Metric(
    "negative_predictive_value",
    "NPV",
    "The share of the rows not predicted as this class that do not belong to it: its negative predictive value.",
    lambda e: e.negative_predictive_value,
    lambda e: e.wilson(e.negative_predictive_value, e.totals.sum() - e.predicted_totals),
)
F1 = Metric("f1", "F1", "The harmonic mean of sensitivity and precision (F-measure).", lambda e: e.f1, is_share=False)
CLASS_MCC = Metric(
    "class_mcc",
    "MCC",
    "Matthews's correlation between being of the class and being predicted as it. Chance gives 0.",
    lambda e: e.class_mcc,
    is_share=False,
)
FALSE_POSITIVE_RATE = Metric(
    "false_positive_rate",
    "False positive rate",
    "The share of the other rows that were predicted as this class: 1 − specificity.",
    lambda e: 1 - e.specificity,
)
CLASS_AUC = Metric(
    "roc_area",
    "AUC",
    "The area under the ROC curve: how often a row of the class gets a higher probability of it than another row "
    "does. Chance gives 0.5.",
    lambda e: e.aucs,
    lambda e: e.auc_intervals,
    is_share=False,
)
AVERAGE_PRECISION = Metric(
    "prc_area",
    "Average precision",
    "The area under the precision-recall curve. Chance gives the class's share of the rows.",
    lambda e: e.average_precisions,
    is_share=False,
)
CALIBRATION_SLOPE = Metric(
    "calibration_slope",
    "Calibration slope",
    "Ideally 1. Under 1, the predicted probabilities are too extreme; over 1, too cautious. A dash means that it "
    "cannot be estimated, as when the class is separated perfectly.",
    lambda e: e.calibration[0, 0],
    lambda e: e.calibration[0, 1:],
    is_share=False,
    has_mean=False,
)
CALIBRATION_INTERCEPT = Metric(
    "calibration_intercept",
    "Calibration intercept",
    "Calibration-in-the-large, in log-odds with the slope fixed at 1. Ideally 0. Under 0, the predicted "
    "probabilities of the class are too high on the whole; over 0, too low.",
    lambda e: e.calibration[1, 0],
    lambda e: e.calibration[1, 1:],
    is_share=False,
    has_mean=False,
)
OF_ANSWERS = (SENSITIVITY, SPECIFICITY, PRECISION, NPV)
OF_PROBABILITIES = (CLASS_AUC, AVERAGE_PRECISION, CALIBRATION_SLOPE, CALIBRATION_INTERCEPT)
FURTHER = (F1, CLASS_MCC, FALSE_POSITIVE_RATE)
BRIEF = (SENSITIVITY, PRECISION, F1)
_LEADING = (SENSITIVITY, SPECIFICITY, PRECISION, CLASS_AUC, CALIBRATION_SLOPE, CALIBRATION_INTERCEPT)
BY_CLASS = (*_LEADING, NPV, AVERAGE_PRECISION, *FURTHER)  # the leading ones are in view without scrolling

ACCURACY = Metric(
    "accuracy",
    "Accuracy",
    "The share of the decided rows that got their true class.",
    lambda e: e.accuracy,
    lambda e: np.array(e.interval),
)
BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    "Balanced accuracy",
    "The mean sensitivity, with every class counting alike.",
    lambda e: e.balanced_accuracy,
    lambda e: intervals.of_mean(e.recall, _recall_ends(e)),
)
NO_INFORMATION_RATE = Metric(
    "baseline", "No-information rate", "The accuracy of always predicting the majority class.", lambda e: e.baseline
)
MEAN_AUC = Metric(
    "auc",
    "Mean AUC",
    "The mean area under each class's ROC curve. Chance gives 0.5.",
    lambda e: e.auc,
    lambda e: e.auc_interval,
    is_share=False,
)
AUC = replace(MEAN_AUC, name="AUC", help="The area under the ROC curve. Chance gives 0.5, and perfect separation 1.")
SUMMED_BRIER = Metric(
    "brier",
    "Brier score (summed over classes)",
    "The mean squared error of the probabilities, from 0 (best) to 2.",
    lambda e: e.brier,
    lambda e: e.brier_interval,
    is_share=False,
)
BINARY_BRIER = Metric(
    "binary_brier",
    "Brier score",
    "The mean of (p − y)²: the squared error of a probability. 0 is best.",
    lambda e: e.brier / 2,
    lambda e: e.brier_interval / 2,
    is_share=False,
)
COVERAGE = Metric("coverage", "Coverage", "The share of the rows that were not left undecided.", lambda e: e.coverage)
KAPPA = Metric("kappa", "Cohen's kappa", "0 for chance, and 1 for no mistakes.", lambda e: e.kappa, is_share=False)
WEIGHTED_KAPPA = Metric(
    "weighted_kappa",
    "Weighted kappa (quadratic)",
    "A mistake counts as the square of its distance in grades. Chance gives 0.",
    lambda e: e.weighted_kappa.value,
    lambda e: np.array(e.weighted_kappa[1:]),
    is_share=False,
)
MCC = Metric(
    "mcc",
    "Matthews's correlation (MCC)",
    "Between the true and the predicted classes. Chance gives 0.",
    lambda e: e.mcc,
    is_share=False,
)
_PROBABILITY_ERRORS = (
    Metric(
        "mean_absolute_error",
        "Mean absolute error",
        "Of the probabilities, over all rows and classes.",
        lambda e: e.probability_errors[0],
        is_share=False,
    ),
    Metric(
        "root_mean_squared_error",
        "Root mean squared error",
        "Of the probabilities, over all rows and classes.",
        lambda e: e.probability_errors[1],
        is_share=False,
    ),
)


def auc_metric(evaluation: Evaluation) -> Metric:
    return AUC if len(evaluation.classes) == 2 else MEAN_AUC


def brier_metric(evaluation: Evaluation) -> Metric:
    """The Brier score that readers expect. For two classes that is half of the summed one."""
    return BINARY_BRIER if len(evaluation.classes) == 2 else SUMMED_BRIER


def overall(evaluation: Evaluation) -> tuple[Metric, ...]:
    """The metrics of the whole test that apply to it."""
    leading = ACCURACY, NO_INFORMATION_RATE, BALANCED_ACCURACY, auc_metric(evaluation), brier_metric(evaluation)
    kappas = (KAPPA, WEIGHTED_KAPPA) if evaluation.is_ordered else (KAPPA,)
    return (*leading, *kappas, MCC, COVERAGE, *_PROBABILITY_ERRORS)


def text_column(name: str, cells: Sequence[str]) -> Column:
    return Column(name, Kind.TEXT, np.array(cells, object))


def overall_table(evaluation: Evaluation) -> Table:
    shown = overall(evaluation)
    columns = {
        "Metric": [metric.name for metric in shown],
        "Value (95 % CI)": [metric.texts(evaluation)[0] for metric in shown],
        "Meaning": [metric.help for metric in shown],
    }
    return Table("metrics", tuple(text_column(name, cells) for name, cells in columns.items()))


def class_table(evaluation: Evaluation, metrics: tuple[Metric, ...] = BY_CLASS) -> Table:
    """A line for each class, as text with intervals, and a last one for their weighted mean."""
    rows = Column("Rows", Kind.NUMERIC, np.append(evaluation.totals, evaluation.totals.sum()).round(2))
    values = (
        text_column(each.name, [*each.texts(evaluation), each.number(weighted_mean(evaluation, each))])
        for each in metrics
    )
    return Table("classes", (text_column("Class", [*evaluation.classes, "Weighted mean"]), rows, *values))


def brief_class_table(evaluation: Evaluation) -> Table:
    named = zip(("Sensitivity", "Precision", "F1"), BRIEF, strict=True)
    columns = (
        Column("Class", Kind.NOMINAL, np.arange(len(evaluation.classes)), evaluation.classes),
        Column("Rows", Kind.NUMERIC, evaluation.totals),
        *(Column(f"{name} (%)", Kind.NUMERIC, 100 * np.asarray(each.value(evaluation))) for name, each in named),
    )
    return Table("classes", columns)
