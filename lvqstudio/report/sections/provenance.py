"""All that it takes to repeat a run: its settings, how its file was read, and checksums."""

from collections.abc import Iterator

from lvqstudio import __version__
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.validation.plans import WholeModel
from lvqstudio.catalogue.settings import SETTINGS, as_text
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.checksum import checksum
from lvqstudio.data.table import Table
from lvqstudio.report.document import Element, Heading, Listing, Paragraph
from lvqstudio.report.privacy import redact_cases

_MOST_NOTES = 60


def provenance_section(run: Run) -> Iterator[Element]:
    yield Heading("Settings and provenance")
    yield _settings(run)
    yield _provenance(run)
    if run.table is not None and (run.table.settings or run.table.notes):
        yield from _reading(run.table)


def _reading(table: Table) -> Iterator[Element]:
    yield Heading("How the file was read", 3)
    if table.settings:
        yield Paragraph(" ".join(f"{setting.title}: {setting.value}." for setting in table.settings))
    notes = [note.text for note in table.notes]
    yield from (Paragraph(text, "item") for text in redact_cases(notes[:_MOST_NOTES], table))
    if len(notes) > _MOST_NOTES:
        yield Paragraph(f"Only {_MOST_NOTES} of the {len(notes):,} notes are listed.")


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
    tested = [run.plan.table] if isinstance(run.plan, WholeModel) and run.plan.table is not None else []
    tested += [validation.table for validation in run.validations]
    if run.table is None and not tested:
        return Listing("Provenance", ("Item", "Value"), tuple(rows), "Without the data there is no checksum.")
    if run.table is not None:
        rows.append((f"Checksum of {run.table.name}", checksum(run.table)))
    rows += [(f"Checksum of the test file {table.name}", checksum(table, by_role=False)) for table in tested]
    caption = "A checksum is the SHA-256 of the features, classes, groups and weights as read (of a test file, all "
    caption += "columns), not of the file's bytes."
    return Listing("Provenance", ("Item", "Value"), tuple(rows), caption)
