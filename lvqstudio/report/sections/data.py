"""The model's columns by class and by file, with nothing that names a case."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lvqstudio.analysis.columns.statistics import ColumnStatistics
from lvqstudio.analysis.columns.table import SUMMARY_HELP, auc_help, auc_text, characteristics, direction, headings
from lvqstudio.analysis.overview import KIND_NAMES
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.spectra.regions import regions_of
from lvqstudio.data.column import Kind
from lvqstudio.data.summary.checks import warnings
from lvqstudio.data.summary.wild_values import wild_value_notes
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import convert
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.task import Task
from lvqstudio.phrases import amount
from lvqstudio.report.assessments import assessments
from lvqstudio.report.document import Element, Heading, Listing, Paragraph, in_batches
from lvqstudio.report.parts import Part
from lvqstudio.report.privacy import redact_cases
from lvqstudio.report.sections.flow import flow_section
from lvqstudio.report.sections.model import leading_features

_MOST_COLUMNS, _OF_A_WIDE_MODEL, _MOST_LEVELS = 30, 15, 8
_ACROSS, _MOST_CLASSES = 4, 8
_AS_MEASURED = "Bands are as measured, before the spectra were corrected. "
_FEWEST_ROWS = 5  # the quartiles of fewer are the cases' own values


class _Columns(NamedTuple):
    statistics: ColumnStatistics
    lines: list[dict[str, list[str]]]  # each column's cells by category, for all rows and then by class

    @classmethod
    def of(cls, table: Table, features: Sequence[Feature]) -> "_Columns":
        """A grade such as 0, 1 or 2 is counted, since its quartiles say little, but it keeps the AUC of a number."""
        present = [feature for feature in features if feature.name in table.by_name]
        names = [feature.name for feature in present]
        counted = statistics = ColumnStatistics.of(table, names=names)
        if coded := [convert(table.column(feature.name), Kind.NOMINAL) for feature in present if feature.codes]:
            counted = ColumnStatistics.of(table.with_columns(coded), names=names)
        return cls(statistics, [_lines(counted, at) for at in range(len(names))])


def data_section(run: Run, task: Task | None) -> Iterator[Element]:
    yield Heading("Data")
    features = leading_features(run) if run.model.encoding.kind.has_columns else run.model.encoding.inputs
    texts = {each.name: each for each in run.model.encoding.inputs if each.kind is Kind.TEXT}
    features = tuple(texts.get(each.name, each) for each in features)
    shown = features if len(features) <= _MOST_COLUMNS else features[:_OF_A_WIDE_MODEL]
    which = ""
    if len(shown) < len(features):
        which = f"Only {len(shown)} of the model's {len(features):,} columns are listed. "
    if run.ranking and (regions := regions_of(run.model)):
        which = f"The {regions.axis.noun} have {len(regions.axis):,} bands. "
        which += "Each leading region's most important one is listed. "
    if task is None:
        yield Paragraph("The model was opened from a file, so the data that it was trained on cannot be summarised.")
        rows = tuple((each.title, KIND_NAMES[each.kind]) for each in shown)
        if not (run.validations and run.model.encoding.kind.has_columns):  # or else they are listed below
            yield Listing("The columns that the model needs", ("Column", "Kind"), rows, which)
    else:
        yield from _warnings(run, task)
    if run.model.encoding.kind.has_columns:
        if task:
            yield Heading(Part.CHARACTERISTICS, 3)
            yield from _by_class(
                _Columns.of(task.table, shown), which + _AS_MEASURED * bool(run.model.encoding.find(SpectrumBlock))
            )
        yield from _by_file(run, task, [Feature(run.model.class_name, Kind.NOMINAL), *shown], which)
    yield from flow_section(run, task)


def _warnings(run: Run, task: Task) -> Iterator[Element]:
    table = task.source
    texts = [note.text for note in warnings(table, with_counts=False)]
    yield from (Paragraph(text, "caution") for text in redact_cases(texts, table))
    for note in wild_value_notes(table):
        if task.kind.has_columns and run.model.settings.get("scaling") != "spline":
            yield Paragraph(f"{note.text} This model was trained with another scaling.", "caution")
        else:
            yield Paragraph(note.text)


def _lines(statistics: ColumnStatistics, at: int) -> dict[str, list[str]]:
    is_shown = [len(statistics.cases.rows) >= _FEWEST_ROWS]
    is_shown += [span.stop - span.start >= _FEWEST_ROWS for span in statistics.cases.spans]
    return {
        level: [cell if shown else "–" for cell, shown in zip(cells, is_shown, strict=False)]
        for level, cells in characteristics(statistics, at, _MOST_LEVELS)
    }


def _labelled(title: str, levels: Sequence[str]) -> dict[str, str]:
    """The label of each category's line. Of two, one implies the other."""
    return {level: f"{title} = {level}" if level else title for level in levels[len(levels) == 2 and all(levels) :]}


def _by_class(columns: _Columns, which: str) -> Iterator[Listing]:
    statistics = columns.statistics
    count, caption = len(statistics.classes), f"{which}{SUMMARY_HELP}"
    if any(span.stop - span.start < _FEWEST_ROWS for span in statistics.cases.spans) and count <= _MOST_CLASSES:
        caption += f" A class of fewer than {_FEWEST_ROWS} rows is not summarised."
    if count:
        caption += f" AUC alone: {auc_help(count)[0].lower()}{auc_help(count)[1:]}"
    if count < _ACROSS:
        title = "The model's columns by class" if count else "The model's columns"
        yield _characteristics(columns, title, range(count == _ACROSS - 1, count + 1), caption, with_auc=True)
        return
    yield _characteristics(columns, "The model's columns", [0], caption, with_auc=True)
    largest = np.sort(np.argsort(-statistics.sizes[1:], kind="stable")[:_MOST_CLASSES]) + 1
    caption = f"Only the {len(largest)} largest of the {count:,} classes are shown." if len(largest) < count else ""
    for parts in in_batches(largest.tolist(), _ACROSS):
        yield _characteristics(columns, "The model's columns by class", parts, caption, with_auc=False)


def _characteristics(columns: _Columns, title: str, parts: Sequence[int], caption: str, with_auc: bool) -> Listing:
    statistics = columns.statistics
    further: dict[str, list[str]] = {}
    places = range(len(statistics.columns))
    if with_auc and statistics.missing.any():
        further["Missing"] = [amount(missing) for missing in statistics.missing[:, 0].tolist()]
    if with_auc and statistics.classes:
        further["AUC alone (95 % CI)"] = [auc_text(statistics, at) for at in places]
        if len(statistics.classes) > 2:
            further["The AUC is of"] = [direction(statistics, at) for at in places]
    rows = []
    for at, column in enumerate(statistics.columns):
        lines, rest = columns.lines[at], [cells[at] for cells in further.values()]
        for level, label in _labelled(column.title, list(lines)).items():
            rows.append((label, *(lines[level][part] for part in parts), *rest))
            rest = [""] * len(rest)
    header = "Column", *(headings(statistics)[part] for part in parts), *further
    return Listing(title, header, tuple(rows), caption, tuple(range(1, len(header) - ("The AUC is of" in further))))


def _by_file(run: Run, task: Task | None, features: Sequence[Feature], which: str) -> Iterator[Element]:
    tested = [each.evaluation for each in assessments(run)]
    files = [
        (each.table.name, _Columns.of(each.table.take(each.rows), features))
        for each in tested
        if each.folds is None and each.is_held_out
    ]
    if not files:
        return
    own = task and _Columns.of(task.table, features)
    yield Heading(Part.BETWEEN_FILES if own else "Validation data", 3)
    for batch in in_batches(files, _ACROSS - 1):
        shown = [("Development", own), *batch] if own else list(batch)
        header = "Column", *(f"{title} (n = {amount(each.statistics.sizes[0])})" for title, each in shown)
        rows = tuple(row for feature in features for row in _across_files(feature, [each for _, each in shown]))
        yield Listing(
            "The class and the model's columns in each file",
            header,
            rows,
            which + SUMMARY_HELP,
            tuple(range(1, len(header))),
        )


def _across_files(feature: Feature, files: list[_Columns]) -> Iterator[tuple[str, ...]]:
    lines, missing = [], []
    for statistics, own in files:
        at = next((at for at, column in enumerate(statistics.columns) if column.name == feature.name), None)
        lines.append({} if at is None else own[at])
        missing.append(statistics.sizes[0] if at is None else statistics.missing[at, 0])
    levels = list(dict.fromkeys(level for each in lines for level in each))
    for level, label in _labelled(feature.title, levels).items():
        yield label, *(each[level][0] if level in each else "0" if level and each else "–" for each in lines)
    if any(missing):
        yield f"{feature.title}, missing", *map(amount, missing)
