"""How the model did in its test and in each validation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring import charts
from lvqstudio.analysis.scoring.decision_curve import decision_chart
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.scoring.operating_point import OperatingCharacteristics
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import amount, percent
from lvqstudio.plots.charts.chart_plot import ChartPlot
from lvqstudio.plots.charts.confusion_plot import ConfusionPlot
from lvqstudio.report.assessments import assessments, leading_cautions
from lvqstudio.report.document import WIDTH, Element, Figure, Figures, Heading, Listing, Paragraph, in_batches
from lvqstudio.report.methods.testing import is_repeated
from lvqstudio.report.metric_tables import class_tables, metric_tables
from lvqstudio.report.parts import Part
from lvqstudio.report.sections.subgroup import subgroup_section
from lvqstudio.report.views import view_factory

_FEW_CLASSES, _MANY_CLASSES, _MOST_MISTAKES = 4, 12, 10
_HALF, _CHART_HEIGHT = (WIDTH - 20) / 2, 280


def results_section(run: Run, subgroup: str | None, progress: Progress) -> Iterator[Element]:
    if not (tests := assessments(run)):
        return
    yield Heading(Part.PERFORMANCE)
    yield from metric_tables(tests)
    lead, told = tests[0].evaluation, leading_cautions(tests)
    for done, test in enumerate(tests):
        progress(done / len(tests))
        if len(tests) > 1:
            yield Heading(test.title, 3)
        if done:  # the first page has that of the first
            yield Paragraph(test.context, leads=True)
        yield from (Paragraph(each.text, "caution") for each in test.warnings if (test.title, each.text) not in told)
        if facts := [each.text for each in test.cautions if each.is_fact]:
            yield Paragraph(" ".join(facts), "small", leads=True)
        yield from _details(run, test.evaluation, is_first=not done)
    yield from subgroup_section(tests, subgroup)
    if run.prevalence is not None or lead.rule.point.positive is not None or not lead.rule.is_plain:
        yield from _operating(OperatingCharacteristics(lead), run.prevalence)


def _details(run: Run, evaluation: Evaluation, is_first: bool) -> Iterator[Element]:
    drawn, count = [], len(evaluation.classes)
    if not evaluation.is_binary:
        yield from class_tables(evaluation)
    if evaluation.probabilities is None:
        yield Paragraph("This test kept no probabilities, so it has no ROC, precision-recall or calibration curves.")
    else:
        labels = charts.usual_labels(evaluation)
        roc, recall = charts.roc_and_prc_charts(evaluation, labels)
        drawn = [roc, charts.calibration_chart(evaluation, labels)]
        drawn += [decision_chart(evaluation, labels[0], run.prevalence)] if evaluation.is_binary else []
        drawn += [recall] if is_first else []
        if 1 < len(labels) < count:
            yield Paragraph(f"Curves are drawn for the {len(labels)} largest of the {count:,} classes.", leads=True)
    if run.learning and is_first:
        drawn.append(charts.learning_chart(run.learning))
    figures = [_figure(chart, explains=is_first) for chart in drawn if chart.lines]
    if count <= _FEW_CLASSES:
        yield from _in_pairs([*figures, _matrix(evaluation, _HALF, _CHART_HEIGHT if len(figures) % 2 else 200)])
        return
    yield from _in_pairs(figures)
    yield Figures((_matrix(evaluation, min(300 + 45 * count, WIDTH), min(130 + 28 * count, 620)),))
    if count > _MANY_CLASSES and (rows := tuple(_commonest_mistakes(evaluation))):
        header = "True class", "Predicted", "Rows", "Share of the true class"
        yield Listing("The commonest misclassifications", header, rows, numeric=(2, 3))


def _matrix(evaluation: Evaluation, width: float, height: float) -> Figure:
    caption = f"Rows by their true and their predicted class, tested with {evaluation.method}."
    if is_repeated(evaluation):
        caption += " Counts are means over the repeats."
    if evaluation.undecided.any():
        caption += " Undecided rows are left out."
    view = view_factory(ConfusionPlot, ConfusionPlot.show_evaluation, evaluation)
    return Figure("Confusion matrix", caption, view, height, width)


def _commonest_mistakes(evaluation: Evaluation) -> Iterator[tuple[str, ...]]:
    classes = evaluation.classes
    wrong = evaluation.confusion * (1 - np.eye(len(classes)))
    for position in np.argsort(-wrong, axis=None, kind="stable")[:_MOST_MISTAKES]:
        true, predicted = cell = divmod(position, len(classes))
        if wrong[cell]:
            yield classes[true], classes[predicted], amount(wrong[cell]), percent(evaluation.shares[cell])


def _operating(operating: OperatingCharacteristics, prevalence: float | None) -> Iterator[Element]:
    evaluation, point = operating.evaluation, operating.evaluation.rule.point
    yield Heading("Operating point", 3)
    said = [f"Tested with {evaluation.method}.", *evaluation.rule.sentences(evaluation.classes)]
    yield Paragraph(" ".join([*said, *operating.sentences(prevalence)]), leads=True)
    if evaluation.probabilities is not None:
        drawn = [_marked(operating.threshold_chart(), point.threshold)]
        if point.certainty is not None:
            drawn.append(_marked(operating.coverage_chart(), evaluation.coverage))
        yield from _in_pairs([_figure(chart) for chart in drawn])


def _marked(chart: charts.Chart, share: float | None) -> charts.Chart:
    """In place of the line that the window lets one drag."""
    guide = None if share is None else charts.Curve(np.full(2, 100 * share), np.array([0.0, 100]))
    return replace(chart, guide=guide, caption="The upright line is the point in use." if guide else "")


def _figure(chart: charts.Chart, explains: bool = True) -> Figure:
    view = view_factory(ChartPlot, ChartPlot.show_chart, chart)
    return Figure(
        chart.title, f"{chart.help} {chart.caption}" if explains else chart.caption, view, _CHART_HEIGHT, _HALF
    )


def _in_pairs(figures: Sequence[Figure]) -> Iterator[Figures]:
    return (Figures(tuple(pair)) for pair in in_batches(figures, 2))
