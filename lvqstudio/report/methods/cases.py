"""The sentences of the methods on the cases: their source, their preparation and their number."""

import re
from collections.abc import Iterator

import numpy as np

from lvqstudio.analysis.runs.run import Run
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.phrases import joined, listed
from lvqstudio.report.methods.data import range_text

_FEW_CHANGES, _MOST_STEPS, _MOST_DATES = 4, 30, 3
_BIRTH = re.compile(r"birth|born|\bd\.?o\.?b\b|geb|naiss|nacim", re.IGNORECASE)


def source_sentences(model: Model, task: Task | None) -> Iterator[str]:
    kind = model.encoding.kind
    if task is None:
        yield "The model was opened from a file, which does not name its development data."
    else:
        frames = task.table.frames
        lengths = f" of {range_text((frames.stops - frames.starts)[task.rows])} time points" if frames else ""
        yield f"The development data were {kind.count(len(task.rows))}{lengths} from {task.source.name}."
        if task.table.weights is not None:
            yield f"{kind.name.capitalize()} counted by the weights that the file gave them."
    if model.has_classes:
        yield f"The outcome was “{model.class_name}”, with {len(model.classes):,} classes: {listed(model.classes)}."
    else:
        yield "There were no classes."


def date_sentences(run: Run) -> Iterator[str]:
    """Only to the month, and never of birth, since the first and the last date belong to real cases."""
    for table in (run.table, *(each.table for each in run.validations)):
        if table is not None:
            dates = [each for each in table.columns if each.kind is Kind.DATE and not _BIRTH.search(each.name)]
            if spans := [_span(column) for column in dates[:_MOST_DATES] if not column.is_missing().all()]:
                yield f"In {table.name}, {joined(spans)}."


def _span(column: Column) -> str:
    months = column.values[~column.is_missing()].astype("datetime64[M]")
    return f"“{column.name}” ran from {months.min()} to {months.max()}"


def change_sentences(model: Model, table: Table | None) -> Iterator[str]:
    """The steps of the preparation, numbered where they are too many to follow otherwise."""
    changes = () if table is None else table.changes
    if table is None and model.schema and model.schema.steps:  # a model's file has the steps, but not their counts
        titles = list(dict.fromkeys(step.title for step in model.schema.steps))
        more = f"; and {len(titles) - _MOST_STEPS:,} more" if len(titles) > _MOST_STEPS else ""
        yield f"The model records these steps of preparation: {'; '.join(titles[:_MOST_STEPS])}{more}."
    elif len(changes) > _FEW_CHANGES:
        numbered = (f"({number}) {change}" for number, change in enumerate(changes, 1))
        yield f"Before the analysis, in this order: {'; '.join(numbered)}."
    elif changes:
        yield f"Before the analysis, {'; '.join(changes)}."
    elif table is not None and not table.steps:
        yield "The file was analysed as it was read."


def size_sentences(model: Model, task: Task | None) -> Iterator[str]:
    if task is None or not task.has_classes:
        return
    kind, counts = task.kind, np.bincount(task.y[task.rows])
    fewest = int(counts.min())
    sentence = f"The smallest class, “{task.classes[counts.argmin()]}”, had {kind.count(fewest)}"
    if kind.has_columns:
        parameters = sum(max(len(each.categories) - 1, 1) for each in model.offered)
        parameters += len(task.features) - len(model.offered)
        sentence += f", or {fewest / parameters:,.{1 if fewest >= parameters else 3}f} per candidate predictor"
        sentence += " (events per variable)" if len(counts) == 2 else ""
        sentence += ", with k categories counted as k − 1 predictors" if parameters > len(task.features) else ""
    yield f"{sentence}."
    if task.groups is not None:
        groups = len(np.unique(task.groups[task.rows]))
        yield f"The {kind} were not independent: they came from {groups:,} groups of related or identical ones."
