"""The curves of a test, as plain lines that one plot can draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lvqstudio.analysis.scoring import intervals
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.metrics import CLASS_AUC
from lvqstudio.analysis.validation.learning_curve import LearningCurve
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.phrases import CI

_MOST_CLASSES = 12
_MOST_POINTS = 300
NO_CURVE = "The test has no rows of this class, or no others."
_WHISKERS = f"Whiskers: {CI}."
_MOST_BINS, _ROWS_PER_BIN, _FEWEST_IN_A_BIN = 10, 15, 10


@dataclass(frozen=True, eq=False)
class Curve:
    x: Floats
    y: Floats
    name: str = ""
    label: int | None = None  # the class whose colour it takes
    dashed: bool = False
    dotted: bool = False  # each point has a marker
    ranges: Floats | None = None  # a line of lower ends and a line of upper ends
    band: Floats | None = None  # the same, but drawn as a filled region, and not as whiskers


@dataclass(frozen=True, eq=False)
class Chart:
    """The content of a line chart."""

    title: str
    help: str
    across: str
    upright: str
    lines: tuple[Curve, ...]
    classes: tuple[str, ...] = ()
    guide: Curve | None = None  # what chance, or a perfect calibration, would give
    caption: str = ""
    extent: tuple[float, float, float, float] = (0, 100, 0, 100)  # left, right, bottom, top
    square: bool = False  # both axes have the same scale, so it is drawn as wide as high where it is saved
    descends: bool = False  # the values across fall from left to right, as wavenumbers do
    shaded: tuple[tuple[float, float], ...] = ()  # ranges across


_DIAGONAL = Curve(np.array([0.0, 100]), np.array([0.0, 100]))


def thinned(path_length: Floats) -> Indices:
    """Positions spread evenly along a curve, with both its ends."""
    if len(path_length) <= _MOST_POINTS:
        return np.arange(len(path_length))
    places = np.searchsorted(path_length, np.linspace(0, path_length[-1], _MOST_POINTS))
    return np.unique([0, *places.clip(0, len(path_length) - 1), len(path_length) - 1])


def usual_labels(evaluation: Evaluation) -> list[int]:
    """The classes whose curves are drawn unless one is asked for: the positive one of two, or else the largest."""
    sizes = evaluation.sizes[: len(evaluation.known_classes)]
    if len(sizes) == 2:
        return [evaluation.positive]
    return sorted(np.argsort(-sizes, kind="stable")[:_MOST_CLASSES].tolist())


def class_choices(evaluation: Evaluation) -> list[tuple[str, list[int]]]:
    """Names for what can be drawn, the usual first."""
    usual, count = usual_labels(evaluation), len(evaluation.known_classes)
    singles = [(evaluation.classes[label], [label]) for label in range(count) if [label] != usual]
    several = "All classes" if len(usual) == count else f"The {len(usual)} largest classes"
    return [(evaluation.classes[usual[0]] if len(usual) == 1 else several, usual), *singles]


def roc_and_prc_charts(evaluation: Evaluation, labels: Sequence[int]) -> tuple[Chart, Chart]:
    """The ROC curves and the precision-recall curves of these classes. A lone ROC curve has its confidence band."""
    roc, recall, precisions, chance, classes = [], [], [], [], evaluation.classes
    drawn = [label for label in labels if np.isfinite(evaluation.aucs[label])]
    for label in drawn:
        roc_curve = evaluation.roc_curve(label)
        kept = thinned(roc_curve.sensitivity + roc_curve.false_positive_rate)
        x, y = np.append(0, roc_curve.false_positive_rate[kept]), np.append(0, roc_curve.sensitivity[kept])
        band = intervals.of_roc_curve(x, y, *evaluation.discrimination.counts[:, label]) if len(drawn) == 1 else None
        roc.append(Curve(100 * x, 100 * y, classes[label], label, band=None if band is None else 100 * band))
        recall.append(Curve(100 * y.repeat(2)[1:-1], 100 * roc_curve.precision[kept].repeat(2), classes[label], label))
        precisions.append(roc_curve.average_precision)
        chance.append(100 * roc_curve.precision[-1])
    guide = Curve(_DIAGONAL.x, np.repeat(chance, 2)) if len(drawn) == 1 else None
    aucs = _range_of("AUC", evaluation.aucs[drawn].tolist())
    if guide:
        aucs = f"AUC {CLASS_AUC.texts(evaluation)[drawn[0]]}. Band: pointwise {CI}."
    return (
        Chart(
            "ROC curve",
            "As the threshold falls, more of the class is found, at the price of more false positives. The nearer to "
            "the top left corner, the better. The dashed line is chance.",
            "1 − specificity (%)",
            "Sensitivity (%)",
            tuple(roc),
            classes,
            _DIAGONAL,
            aucs,
            square=True,
        ),
        Chart(
            "Precision-recall curve",
            "How often the model is right when it predicts the class, as it finds more of it. For a rare class this "
            "says more than the ROC curve.",
            "Recall (sensitivity, %)",
            "Precision (PPV, %)",
            tuple(recall),
            classes,
            guide,
            _range_of("Average precision", precisions) + (" Dashes: chance." if guide else ""),
            square=True,
        ),
    )


def _range_of(name: str, values: list[float]) -> str:
    if len({f"{value:.3f}" for value in values}) > 1:
        return f"{name} from {min(values):.3f} to {max(values):.3f}."
    return f"{name} {values[0]:.3f}." if values else NO_CURVE


def calibration_chart(evaluation: Evaluation, labels: Sequence[int]) -> Chart:
    """For one class, its probability; for several, that of each row's likeliest class."""
    assert evaluation.probabilities is not None
    label = labels[0] if len(labels) == 1 else None
    about = evaluation.probabilities.argmax(axis=1) if label is None else label
    probabilities = evaluation.probabilities[np.arange(len(evaluation.rows)), about]
    true, weights = evaluation.truth == about, evaluation.weights
    count = int(np.clip(weights.sum() * evaluation.independence // _ROWS_PER_BIN, 2, _MOST_BINS))
    bins = _merged(np.minimum(probabilities * count, count - 1).astype(int), weights * evaluation.independence)
    sizes = np.bincount(bins, weights).astype(float)
    said, seen = (np.bincount(bins, weights * values) / sizes for values in (probabilities, true))
    name = "the likeliest class" if label is None else evaluation.classes[label]
    line = Curve(100 * said, 100 * seen, name, label, dotted=True, ranges=100 * evaluation.wilson(seen, sizes))
    summary = f"Off by {100 * sizes @ np.abs(said - seen) / sizes.sum():.1f} points on average."
    if label is not None:
        fits = zip(("slope", "intercept"), evaluation.calibration_of(label), strict=True)
        if known := [f"{name} {fit.value:z.2f}".replace("-", "−") for name, fit in fits if not np.isnan(fit.value)]:
            summary = f"{', '.join(known).capitalize()}."
    return Chart(
        "Calibration",
        "Rows are grouped by their predicted probability. If that can be taken at its word, the points lie "
        "on the dashed line.",
        "Predicted probability (%)",
        "Observed proportion (%)",
        (line,),
        evaluation.classes,
        _DIAGONAL,
        f"{summary} {_WHISKERS}",
        square=True,
    )


def _merged(bins: Indices, counts: Floats) -> Indices:
    """Bins with too few rows to mean anything are joined with the next."""
    merged, full, held = [], 0, 0.0
    for size in np.bincount(bins, counts).tolist():
        merged.append(full)
        held += size
        if held >= _FEWEST_IN_A_BIN:
            full, held = full + 1, 0.0
    return np.minimum(merged, max(full - 1, 0))[bins]  # what is left over joins the last full bin


def learning_chart(curve: LearningCurve) -> Chart:
    tested = Curve(curve.rows, 100 * curve.tested, "held-out rows", dotted=True, ranges=100 * curve.ends)
    lowest = float(np.nanmin([*curve.ends[0], *curve.trained]))
    return Chart(
        "Learning curve",
        "The method, trained on ever more of each fold's rows. If the held-out line still climbs at the right, "
        "more rows would help.",
        "Training rows",
        "Accuracy (%)",
        (tested, Curve(curve.rows, 100 * curve.trained, "training rows", dashed=True)),
        caption=_WHISKERS,
        extent=(0, float(curve.rows.max()), max(100 * lowest - 2, 0), 100),
    )
