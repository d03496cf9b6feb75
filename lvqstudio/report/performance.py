"""A run's tests in brief, to go with its model into a file, a calculator or the page for a case."""

from collections.abc import Iterator

import numpy as np

from lvqstudio.analysis.explanation.about_model import by_class
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring import metrics
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.model.history import Performance
from lvqstudio.model.model import Model
from lvqstudio.phrases import amount, counted
from lvqstudio.report.assessments import Assessment, assessments
from lvqstudio.report.document import Paragraph
from lvqstudio.report.metric_tables import miscalibrations


def tested_model(run: Run) -> Model:
    """With the tests that its file had, and then the run's. This is not for the GUI thread."""
    tests: dict[object, Performance] = {}
    # Repeating a saved test must not shed its caution that the threshold was chosen on it.
    for test in (*run.model.tests, *map(_performance, assessments(run))):
        tests.setdefault((test.title, test.metrics), test)
    return run.model.with_tests(tests.values())


def performance_paragraphs(model: Model) -> Iterator[Paragraph]:
    for test in model.tests:
        values = "; ".join(f"{name} {text}" for name, text in test.metrics)
        text = f"{test.cases} {values}. Brackets hold 95\N{NO-BREAK SPACE}% CIs. {test.context}"
        yield Paragraph(" ".join([text, *test.cautions]), "small", label=test.title)


def _performance(test: Assessment) -> Performance:
    evaluation = test.evaluation
    counts = by_class(evaluation.classes, map(amount, evaluation.sizes))
    cases = counted(len(np.unique(evaluation.rows)), "cases")
    cases += f"{': ' if evaluation.table.weights is None else ', by weight '}{counts}."
    # Notes on how a test file was read quote its cells, and are of no use to whoever gets the model.
    cautions = *(caution.text for caution in test.warnings), *miscalibrations([test])
    return Performance(test.title, cases, test.context, _metrics(evaluation), cautions)


def _metrics(evaluation: Evaluation) -> tuple[tuple[str, str], ...]:
    overall = [metrics.ACCURACY, *([] if evaluation.is_binary else [metrics.BALANCED_ACCURACY])]
    overall += [metrics.auc_metric(evaluation)] if evaluation.probabilities is not None else []
    overall += [metrics.COVERAGE] if evaluation.undecided.any() else []
    found = [(metric.name, metric.texts(evaluation)[0]) for metric in overall]
    at = evaluation.positive
    for metric in (metrics.SENSITIVITY, metrics.SPECIFICITY) if evaluation.is_binary else ():
        found.append((f"{metric.name} for “{evaluation.classes[at]}”", metric.texts(evaluation)[at]))
    return tuple(found)
