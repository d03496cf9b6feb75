"""A run's report, section by section. This is the heavy part, and it may run on any thread."""

from collections.abc import Iterator

from lvqstudio import __version__
from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.validation.plans import WholeModel
from lvqstudio.catalogue.settings import SETTINGS, as_text
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.checksum import checksum
from lvqstudio.parallel.progress import Progress, no_progress
from lvqstudio.report.data_section import data_section
from lvqstudio.report.document import Element, Heading, Listing, Paragraph, Report, number_captions
from lvqstudio.report.grid_section import grid_section
from lvqstudio.report.literature import Citations
from lvqstudio.report.methods import methods_paragraphs
from lvqstudio.report.model_section import importance_section, map_section, prototypes_section
from lvqstudio.report.privacy import redact_cases, redact_prototype_names
from lvqstudio.report.results_section import results_section


def build_report(run: Run, progress: Progress = no_progress) -> Report:
    title = f"Classifying “{run.model.class_name}”" if run.model.has_classes else "A map of the cases"
    if run.table is not None:
        title += f" in {run.table.name}"
    return Report(title, tuple(number_captions(_elements(redact_prototype_names(run), title, progress))))


def _elements(run: Run, title: str, progress: Progress) -> Iterator[Element]:
    yield Heading(title, 1)
    yield Paragraph(run.headline, "headline")
    yield Paragraph(" ".join([run.context or "This model has not been tested.", *run.rule_sentences]))
    cautions = redact_cases([*run.cautions], run.evaluation.table) if run.evaluation else run.cautions
    yield from (Paragraph(text, "caution") for text in cautions)
    yield from data_section(run, lambda share: progress(0.2 * share))
    yield Heading("Methods")
    cite = Citations()
    yield from map(Paragraph, methods_paragraphs(run, cite))
    yield Heading("References", 3)
    yield from (Paragraph(reference, "small") for reference in cite.references())
    yield from results_section(run)
    progress(0.4)
    known = None if run.table is None else TrainingRows.of(run.model, run.table)
    summaries = summarise_prototypes(run.model, known)
    yield from grid_section(run, summaries)
    yield from map_section(known)
    progress(0.5)
    yield from prototypes_section(run, summaries, lambda share: progress(0.6 + 0.3 * share))
    yield from importance_section(run)
    progress(0.95)
    yield Heading("Settings and provenance")
    yield _settings(run)
    yield _provenance(run)


def _settings(run: Run) -> Listing:
    model = run.model
    if model.chosen:
        headings = ["As given", "As chosen"]
        algorithms, columns = [model.algorithm, model.used_algorithm], [model.settings, model.used_settings]
    else:
        headings, algorithms, columns = ["Value"], [model.algorithm], [model.settings]
    rows = [("Method", "algorithm", *(VARIANTS[name].title if name in VARIANTS else name for name in algorithms))]
    for name, setting in SETTINGS.items():
        if any(name in column for column in columns):
            values = [as_text(setting, column[name]) if name in column else "" for column in columns]
            rows.append((setting.label, name, *values))
    return Listing("All settings", ("Setting", "Name", *headings), tuple(rows))


def _provenance(run: Run) -> Listing:
    rows = [("This report's program", f"LVQ Studio {__version__}"), ("Seed", str(run.model.seed))]
    if run.table is None:
        return Listing("Provenance", ("Item", "Value"), tuple(rows), "Without the data there is no checksum.")
    rows.append((f"Checksum of {run.table.name}", checksum(run.table)))
    if isinstance(run.plan, WholeModel) and run.plan.table is not None:
        rows.append((f"Checksum of the test file {run.plan.table.name}", checksum(run.plan.table, by_role=False)))
    caption = "A checksum is the SHA-256 of the features, classes, groups and weights as read (of a test file, all "
    caption += "columns), not of the file's bytes."
    return Listing("Provenance", ("Item", "Value"), tuple(rows), caption)
