"""How the model did in its test."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring import charts, metrics
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.operating_point import OperatingCharacteristics
from lvqstudio.phrases import amount, percent
from lvqstudio.plots.charts.chart_plot import ChartPlot
from lvqstudio.plots.charts.confusion_plot import ConfusionPlot
from lvqstudio.report.document import WIDTH, Element, Figure, Figures, Heading, Listing, Paragraph, single_figure
from lvqstudio.report.methods.paragraphs import is_repeated
from lvqstudio.report.views import view_factory

_MANY_CLASSES, _MOST_MISTAKES = 12, 10
_MEASURES_PER_TABLE = 4  # more do not fit across a page
_HALF = (WIDTH - 20) / 2


def results_section(run: Run) -> Iterator[Element]:
    if not run.model.has_classes:
        return
    yield Heading("Results")
    if not (evaluation := run.evaluation):
        yield Paragraph("This model has no test results, so nothing is known here of how well it classifies new rows.")
        return
    yield from _matrix(evaluation)
    yield Listing.of("Overall figures", metrics.overall_table(evaluation), metrics.INTERVALS_HELP, (1,))
    first, further = metrics.BY_CLASS[:_MEASURES_PER_TABLE], metrics.BY_CLASS[_MEASURES_PER_TABLE:]
    for title, measures in (("Figures", first), ("Further figures", further)):
        table, meanings = metrics.class_table(evaluation, measures), (f"{m.name}: {m.help}" for m in measures)
        yield Listing.of(f"{title} for each class", table, " ".join(meanings), range(1, len(table.columns)))
    yield from _curves(run, evaluation)
    if run.prevalence is not None or evaluation.rule.point.positive is not None or not evaluation.rule.is_plain:
        yield from _operating(OperatingCharacteristics(evaluation), run.prevalence)


def _matrix(evaluation: Evaluation) -> Iterator[Element]:
    classes = evaluation.classes
    caption = f"Rows by their true and their predicted class, tested with {evaluation.method}."
    if is_repeated(evaluation):
        caption += " Counts are means over the repeats."
    if evaluation.undecided.any():
        caption += " Undecided rows are left out."
    view = view_factory(ConfusionPlot, ConfusionPlot.show_evaluation, evaluation)
    height, width = min(130 + 28 * len(classes), 620), min(300 + 45 * len(classes), WIDTH)
    yield single_figure(Figure("Confusion matrix", caption, view, height, width))
    if len(classes) > _MANY_CLASSES and (rows := tuple(_commonest_mistakes(evaluation))):
        header = "True class", "Predicted", "Rows", "Share of the true class"
        yield Listing("The commonest mistakes", header, rows, numeric=(2, 3))


def _commonest_mistakes(evaluation: Evaluation) -> Iterator[tuple[str, ...]]:
    classes = evaluation.classes
    wrong = evaluation.confusion * (1 - np.eye(len(classes)))
    for position in np.argsort(-wrong, axis=None, kind="stable")[:_MOST_MISTAKES]:
        true, predicted = cell = divmod(position, len(classes))
        if wrong[cell]:
            yield classes[true], classes[predicted], amount(wrong[cell]), percent(evaluation.shares[cell])


def _curves(run: Run, evaluation: Evaluation) -> Iterator[Element]:
    drawn = []
    if evaluation.probabilities is None:
        yield Paragraph("This test kept no probabilities, so it has no ROC, precision-recall or calibration curves.")
    else:
        labels, count = charts.usual_labels(evaluation), len(evaluation.classes)
        drawn = [*charts.roc_and_prc_charts(evaluation, labels), charts.calibration_chart(evaluation, labels)]
        if 1 < len(labels) < count:
            yield Paragraph(f"Curves are drawn for the {len(labels)} largest of the {count:,} classes.", leads=True)
    if run.learning:
        drawn.append(charts.learning_chart(run.learning))
    yield from _in_pairs(drawn)


def _operating(operating: OperatingCharacteristics, prevalence: float | None) -> Iterator[Element]:
    evaluation, point = operating.evaluation, operating.evaluation.rule.point
    yield Heading("Operating point", 3)
    yield Paragraph(" ".join([*evaluation.rule.sentences(evaluation.classes), *operating.sentences(prevalence)]))
    if evaluation.probabilities is not None:
        drawn = [_marked(operating.threshold_chart(), point.threshold)]
        if point.certainty is not None:
            drawn.append(_marked(operating.coverage_chart(), evaluation.coverage))
        yield from _in_pairs(drawn)


def _marked(chart: charts.Chart, share: float | None) -> charts.Chart:
    """In place of the line that the window lets one drag."""
    guide = None if share is None else charts.Curve(np.full(2, 100 * share), np.array([0.0, 100]))
    return replace(chart, guide=guide, caption="The upright line is the point in use." if guide else "")


def _in_pairs(drawn: list[charts.Chart]) -> Iterator[Figures]:
    figures = []
    for chart in drawn:
        view = view_factory(ChartPlot, ChartPlot.show_chart, chart)
        figures.append(Figure(chart.title, f"{chart.help} {chart.caption}", view, 290, _HALF))
    return (Figures(tuple(figures[at : at + 2])) for at in range(0, len(figures), 2))
