"""A run's report, section by section. This is the heavy part, and it may run on any thread."""

from dataclasses import replace

from lvqstudio.analysis.comparison.results import Comparison
from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.ranking import has_ranking
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.runs.run import Run
from lvqstudio.model.task import Task
from lvqstudio.parallel.progress import Progress, no_progress
from lvqstudio.report.document import Element, Heading, PageBreak, Paragraph, Report, number_captions
from lvqstudio.report.literature import Citations
from lvqstudio.report.methods import methods_paragraphs
from lvqstudio.report.privacy import redact_prototype_names
from lvqstudio.report.sections.checklist import checklist_section
from lvqstudio.report.sections.comparison import comparison_section
from lvqstudio.report.sections.data import data_section
from lvqstudio.report.sections.model import model_section
from lvqstudio.report.sections.provenance import provenance_section
from lvqstudio.report.sections.results import results_section
from lvqstudio.report.sections.summary import summary_section


def build_report(
    run: Run, progress: Progress = no_progress, comparison: Comparison | None = None, subgroup: str | None = None
) -> Report:
    """The `comparison` is told only if it is of this run's cases. `subgroup` names a column to score by."""
    run, cite = redact_prototype_names(run), Citations()
    if has_ranking(run.model):
        run = replace(run, ranking=run.ranked())  # measured once, for all sections
    task = None if run.table is None else Task.of(run.table, needs_class=False)
    summaries = summarise_prototypes(run.model, None if run.table is None else TrainingRows.of(run.model, run.table))
    progress(0.1)
    elements: list[Element] = [Heading(title := _title(run), 1), *summary_section(run, task, summaries), PageBreak()]
    progress(0.2)
    elements += data_section(run, task)
    progress(0.35)
    elements += [Heading("Methods")]
    elements += [Paragraph(text, label=part) for part, text in methods_paragraphs(run, cite).items()]
    elements += results_section(run, subgroup, lambda share: progress(0.4 + 0.2 * share))
    elements += comparison_section(comparison, run, cite)
    elements += model_section(run, summaries, lambda share: progress(0.6 + 0.3 * share))
    progress(0.95)
    elements += provenance_section(run)
    checklist = list(checklist_section(elements, cite)) if run.model.has_classes else []
    elements += [Heading("References"), *(Paragraph(reference, "small") for reference in cite.references())]
    return Report(title, tuple(number_captions([*elements, *checklist])))


def _title(run: Run) -> str:
    title = f"Classifying “{run.model.class_name}”" if run.model.has_classes else "A map of the cases"
    return title if run.table is None else f"{title} in {run.table.name}"
