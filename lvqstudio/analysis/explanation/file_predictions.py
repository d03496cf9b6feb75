"""A later file's cases with their answers, for the window and the command alike."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lvqstudio.analysis.explanation.about_model import conditions_of
from lvqstudio.analysis.explanation.prediction import (
    PREDICTED,
    beside,
    prediction_notes,
    prediction_summary,
    prediction_table,
)
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.later_file import LaterFile
from lvqstudio.data.matching.schema import Use
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import coded
from lvqstudio.model.model import Model
from lvqstudio.parallel.progress import Progress, no_progress

OUTSIDE = "outside the training selection"  # a flag, if training kept only some rows
FOR_RECORDING, AGREEING = "predicted for the recording", "share of its windows"
_ABOUT_WINDOWS = (
    "Each window of {:,} time points is classified by itself. "
    f"“{FOR_RECORDING}” is the commonest answer among a recording's windows."
)


@dataclass(frozen=True, eq=False)
class FilePredictions:
    cases: Table  # prepared, with a row for each case
    own: Table  # a row for each case too, but as typed, unless it is gathered from frames
    answers: list[Column]
    outside: NDArray[np.bool_]  # the cases that training would have left out
    saved: Table  # a line for each row of the file. Each frame of a sequence gets that sequence's answer.
    summary: str
    notes: list[str]

    @classmethod
    def of(
        cls, model: Model, later: LaterFile, training: Table | None = None, progress: Progress = no_progress
    ) -> "FilePredictions":
        prepared, outside, rows = later.cases()
        cases = model.encoding.cases(prepared)
        predictions = prediction_table(model, cases, progress)
        answers, owners = list(predictions.columns[len(cases.columns) :]), rows
        notes = prediction_notes(model, cases)
        if frames := cases.frames:
            if frames.layout.window and model.has_classes:
                answers[1:1] = _for_recordings(cases.column(frames.layout.sequence or ""), predictions, model.classes)
                notes.insert(0, _ABOUT_WINDOWS.format(frames.layout.window))
            owners = frames.owners[rows]
            outside = np.bincount(frames.owners, outside) > 0
        if conditions := conditions_of(later.schema):
            answers.append(Column(OUTSIDE, Kind.NOMINAL, outside.astype(np.int8), ("no", "yes")))
        scored = _for_scoring(cases, later, outside)
        summary = prediction_summary(model, scored, predictions, training)
        if count := int(outside.sum()):
            unscored = ", and not scored" if scored is not cases else ""
            summary = f"{summary.removesuffix('.')}; {count:,} {OUTSIDE}{unscored}."
            notes.insert(0, f"Training kept only rows where {conditions}. The answers for other rows may mean little.")
        saved = beside(later.typed, [column.take(owners) for column in answers])
        return cls(cases, cases if frames else later.typed, answers, outside, saved, summary, notes)


def _for_recordings(recording: Column, predictions: Table, classes: tuple[str, ...]) -> list[Column]:
    """The commonest answer of each window's recording, and its share of the windows. A tie goes to the likelier."""
    owners, answers = np.unique(coded(recording)[0], return_inverse=True)[1], predictions.column(PREDICTED)
    votes, chances = np.zeros((2, owners.max() + 1, len(answers.levels)))
    np.add.at(votes, (owners, answers.values), 1)
    for at, name in enumerate(classes):
        chances[:, at] = np.bincount(owners, predictions.column(f"p({name})").values)
    winners = np.lexsort((chances, votes))[:, -1]
    shares = (votes.max(axis=1) / votes.sum(axis=1)).round(3)
    return [
        replace(answers, name=FOR_RECORDING, values=winners[owners]),
        Column(AGREEING, Kind.NUMERIC, shares[owners]),
    ]


def _for_scoring(cases: Table, later: LaterFile, outside: NDArray[np.bool_]) -> Table:
    """Without the class of a case that training would have left out, nor any class that has yet to be matched."""
    is_unmatched = any(match.problem and match.source.use is Use.CLASS for match in later.columns)
    column = cases.by_name.get(later.schema.class_name)
    if column is None or not (is_unmatched or outside.any()):
        return cases
    return cases.with_columns([column.with_missing(outside | is_unmatched)])
