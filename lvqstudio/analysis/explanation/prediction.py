"""Applying a model to another table."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvqstudio.analysis.scoring.caution import Caution, fact
from lvqstudio.analysis.scoring.evaluation import Evaluation, answer_column
from lvqstudio.analysis.validation.test_set import LabelledCases
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Note, Table, distinct_names
from lvqstudio.data.values.labels import positions
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import Points
from lvqstudio.errors import InputError
from lvqstudio.model.batch_prediction import in_pieces
from lvqstudio.model.decision import UNDECIDED
from lvqstudio.model.encoding.features import OTHER, Feature, matching_columns
from lvqstudio.model.encoding.words.block import WordsBlock
from lvqstudio.model.fingerprints import Fingerprints
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.parallel.progress import Progress, no_progress
from lvqstudio.phrases import listed

PREDICTED, CLOSE, UNUSUAL = "predicted", "too close to call", "unlike training"
FILLED, UNSEEN = "filled gaps", "unseen categories"
FLAGS = (CLOSE, UNUSUAL, FILLED, UNSEEN)
_PROBABILITY_DECIMALS = 6
CLOSE_CERTAINTY = 0.6
_MOST_MARKED = 5
_FEWEST_FOR_A_UNIT = 5


class Predictions(NamedTuple):
    """All that a model says about some encoded cases, with an entry for each."""

    labels: Indices
    labels_without_reject: Indices
    nearest: Indices
    probabilities: Floats
    close: NDArray[np.bool_]

    @classmethod
    def of(cls, model: Model, x: Points) -> "Predictions":
        nearest, probabilities, plain = model.assess(x)
        preferred, certainties = model.rule.judge(probabilities, plain)
        labels = model.rule.reject_uncertain(preferred, certainties)
        return cls(labels, preferred, nearest, probabilities, certainties < CLOSE_CERTAINTY)


def _inputs(model: Model, cases: Table) -> list[tuple[Feature, Column]]:
    """Each input with its column, apart from free text, in which nothing is filled in."""
    features = model.encoding.inputs
    pairs = zip(features, matching_columns(features, cases.measured), strict=True)
    return [(feature, column) for feature, column in pairs if feature.kind is not Kind.TEXT]


def cell_marks(model: Model, table: Table) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
    """For each row, the names of the columns whose missing value was filled, and of those whose category is new."""
    marks, counts = np.full((2, len(table)), "", object), np.zeros((2, len(table)), int)
    for feature, column in _inputs(model, table):
        missing = column.is_missing()
        unknown = feature.dimensions_of(column)[column.values] < 0 if feature.kind is Kind.NOMINAL else missing
        if not unknown.any():
            continue
        for line, cells in enumerate([unknown & missing, unknown & ~missing]):
            rows = table.frames.any_of(cells) if table.frames else cells
            marks[line, rows & (counts[line] > 0) & (counts[line] <= _MOST_MARKED)] += ", "
            marks[line, rows & (counts[line] < _MOST_MARKED)] += feature.name
            marks[line, rows & (counts[line] == _MOST_MARKED)] += "and more"
            counts[line] += rows
    return marks[0], marks[1]


def prediction_table(model: Model, table: Table, progress: Progress = no_progress) -> Table:
    """The cases' columns, then the class, the flags and marks, and the probability of each class."""
    table = model.encoding.cases(table)
    parts = in_pieces(model.encoding, table, np.arange(len(table)), partial(Predictions.of, model), progress)
    answers = Predictions(*map(np.concatenate, zip(*parts, strict=True)))
    filled, unseen = cell_marks(model, table)
    probabilities = answers.probabilities.round(_PROBABILITY_DECIMALS).T
    flags = [
        Column(UNUSUAL, Kind.NOMINAL, model.unlike_training(table).flagged.astype(np.int8), ("no", "yes")),
        Column(FILLED, Kind.TEXT, np.where(filled == "", np.array(None), filled)),
        Column(UNSEEN, Kind.TEXT, np.where(unseen == "", np.array(None), unseen)),
    ]
    if not model.has_classes:  # a map with no classes answers with a row's place on it
        return beside(table, [Column(PREDICTED, Kind.NOMINAL, answers.nearest, model.names), *flags])
    added = [
        answer_column(PREDICTED, answers.labels, model.classes),
        Column(CLOSE, Kind.NOMINAL, answers.close.astype(np.int8), ("no", "yes")),
        *flags,
        Column("nearest prototype", Kind.NOMINAL, answers.nearest, model.names),
        *(Column(f"p({name})", Kind.NUMERIC, p) for name, p in zip(model.classes, probabilities, strict=True)),
    ]
    return beside(table, added)


def beside(table: Table, added: list[Column]) -> Table:
    # Where a name is taken, the input's column gives way, so that "predicted" is never a stale one.
    names = distinct_names(column.name for column in (*added, *table.columns))[len(added) :]
    own = [replace(column, name=name) for column, name in zip(table.columns, names, strict=True)]
    return Table(table.name, (*own, *added))


def prediction_summary(model: Model, table: Table, predictions: Table, training: Table | None = None) -> str:
    """How many rows were flagged and, if the table has classes, how many are right.

    The `training` table, if it is at hand, tells which rows were trained on better than the model can.
    """
    table, answers = model.encoding.cases(table), predictions.column(PREDICTED).values
    predicted = np.where(answers == len(model.classes), UNDECIDED if model.has_classes else 0, answers)
    count = model.encoding.kind.count(int(np.sum(predicted != UNDECIDED)))
    parts = [f"{count} {'classified' if model.has_classes else 'placed on the map'}"]
    if undecided := np.count_nonzero(predicted == UNDECIDED):
        parts.append(f"{undecided:,} left undecided")
    with suppress(InputError):
        parts += _score(model, LabelledCases.of(table, model.class_name, model.classes), predicted, training)
    for flag in (CLOSE, UNUSUAL) if model.has_classes else (UNUSUAL,):
        if flagged := predictions.column(flag).values.sum():
            parts.append(f"{flagged:,} {flag}")
    return "; ".join(parts) + "."


def _score(model: Model, known: LabelledCases, predicted: Indices, training: Table | None) -> Iterator[str]:
    columns = model.encoding.inputs, model.offered
    known = known.unseen(model.fingerprints if training is None else Fingerprints.of(Task.of(training), *columns))
    judged = known.truth < len(model.classes)
    rows = known.rows[judged]
    if len(rows):
        score = Evaluation(known.table, model.classes, rows, known.truth[judged], predicted[rows], "").score
        if known.is_training_data is None:
            yield f"{score} (if the model was trained on none of them, which its file cannot tell)"
        elif known.is_training_data:
            yield f"{score} (optimistic, as the model was trained on them)"
        elif known.left_out:
            yield f"{score}, leaving out the {known.left_out:,} that the model was trained on"
        else:
            yield score
    if not judged.all():
        yield f"{np.sum(~judged):,} of classes that the model does not know"


def out_of_range(model: Model, table: Table) -> list[str]:
    """The columns in which most values, and more than a few, lie outside the usual range of the training rows."""
    encoding, names = model.encoding, []
    if not all(block.is_raw or isinstance(block, WordsBlock) for block in encoding.blocks):
        return []
    ranges, starts = model.usual_range(), encoding.starts[:-1][encoding.raw_features]
    for (feature, column), dimension in zip(_inputs(model, table), starts.tolist(), strict=True):
        if feature.kind is Kind.NUMERIC:
            low, high = ranges[:, dimension]
            outside = np.count_nonzero((column.values < low) | (column.values > high))
            if outside >= _FEWEST_FOR_A_UNIT and outside > np.count_nonzero(~column.is_missing()) / 2:
                names.append(feature.name)
    return names


def pooled_in(model: Model, table: Table) -> list[str]:
    """The columns that hold a category which the model pools with the rare ones of training."""
    pairs = _inputs(model, table)
    return [
        feature.name for feature, column in pairs if feature.has_other and feature.pooled(column)[column.values].any()
    ]


def prediction_notes(model: Model, table: Table) -> list[str]:
    return [caution.text for caution in input_cautions(model, table)]


def input_cautions(model: Model, table: Table) -> list[Caution]:
    """On the cells that the model could not take as they are, and then on how the table was read."""
    notes = []
    if strange := out_of_range(model, table):
        outside = f"Most values of {listed(strange)} in {table.name} lie outside the range of the training rows."
        notes.append(f"{outside} Check that the unit is the same.")
    filled = []
    for feature, column in _inputs(model, model.encoding.cases(table)):
        if column.is_missing().any() and not feature.has_missing:
            filled.append(feature.name)
        if feature.kind is Kind.NOMINAL:
            counts = column.counts() * (feature.dimensions_of(column)[:-1] < 0)
            if unseen := [column.levels[code] for code in np.flatnonzero(counts)]:
                notes.append(
                    f"Training never saw {listed(unseen)} in “{feature.name}”, so in {counts.sum():,} of the "
                    f"rows of {table.name} that column counts as unknown."
                )
            counts = column.counts() * feature.pooled(column)[:-1]
            if pooled := [column.levels[code] for code in np.flatnonzero(counts)]:
                notes.append(
                    f"The model knows only the {len(feature.levels)} commonest categories of “{feature.name}”, so in "
                    f"{counts.sum():,} of the rows of {table.name} it takes {listed(pooled)} as “{OTHER}”."
                )
    cautions = list(map(Caution, notes))
    if filled:
        cautions.append(
            fact(f"Missing values in {listed(filled)} of {table.name} were imputed from the training rows.")
        )
    read = (note for note in table.notes if _matters(note, model, table))
    return cautions + [Caution(f"{table.name}: {note.text}", is_fact=not note.is_question) for note in read]


def _matters(note: Note, model: Model, table: Table) -> bool:
    if any(choice.edit for choice in note.choices):  # it is about roles or labels, and here the model decides those
        return False
    if note.about and not (note.about_values or note.choices):  # likewise
        return False
    # A note on some columns' cells offers to read those columns as another kind.
    kinds = table.options.kinds if table.options else {}
    offers = [choice.options.kinds for choice in note.choices if choice.options]
    about = [name for offer in offers for name, kind in offer.items() if kinds.get(name) is not kind]
    unused = [feature.name for feature in model.unused.features] if model.unused else []
    return not about or bool((positions(about, unused) < 0).any())
