"""The paragraphs of the methods, each under its own label."""

from collections.abc import Iterable

from lvqstudio import __version__
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.validation.plans import WholeModel
from lvqstudio.model.task import Task
from lvqstudio.report.assessments import assessments
from lvqstudio.report.literature import Citations
from lvqstudio.report.methods import cases, data, rule, testing, training
from lvqstudio.report.parts import Part


def methods_paragraphs(run: Run, cite: Citations) -> dict[Part, str]:
    """Those that have something to say of this run."""
    model, evaluations = run.model, [each.evaluation for each in assessments(run)]
    task = None if run.table is None else Task.of(run.table, needs_class=False)
    own = list(testing.internal_sentences(run, run.evaluation, task)) if run.evaluation else []
    is_external = isinstance(run.plan, WholeModel) and run.plan.table is not None
    untested = ["No test of this model is reported."] if model.has_classes and not evaluations else []
    if untested and model.tests:
        untested = ["Only the summary of its tests that the model's file holds is reported."]
    sentences: dict[Part, Iterable[str]] = {
        Part.SOURCE: cases.source_sentences(model, task),
        Part.DATES: cases.date_sentences(run),
        Part.PREPARATION: cases.change_sentences(model, run.table),
        Part.PREDICTORS: data.predictor_sentences(model, task, cite),
        Part.SAMPLE_SIZE: cases.size_sentences(model, task),
        Part.MISSING: data.missing_sentences(model, task),
        Part.SELECTION: training.selection_sentences(model),
        Part.MODEL: training.model_sentences(run, cite),
        Part.TRAINING: training.training_sentences(run),
        Part.IMBALANCE: training.imbalance_sentences(model) if model.has_classes else (),
        Part.OUTPUT: rule.rule_sentences(model),
        Part.INTERNAL: () if is_external else own,
        Part.EXTERNAL: [*(own if is_external else ()), *testing.external_sentences(run)],
        Part.METRICS: testing.metric_sentences(run, evaluations, cite) if evaluations else (),
        Part.INTERVALS: testing.interval_sentences(evaluations, cite) if evaluations else (),
        Part.SOFTWARE: [f"{_program(run)}, with the random seed {model.seed}.", *untested],
    }
    return {part: text for part, each in sentences.items() if (text := " ".join(filter(None, each)))}


def _program(run: Run) -> str:
    if run.model.is_of_earlier_release:
        return "The model was trained in LVQ Studio 0.2.0 or earlier"
    if run.table is None:  # a file does not say which version trained it
        return "The model was trained in LVQ Studio"
    return f"The analysis used LVQ Studio {__version__}"
