"""A model, or an exported codebook, as the start of a new training."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.catalogue.settings import FEATURES, MOST_FRAMES, REPRESENTATIONS, SUMMARISED, Settings
from lvqstudio.data.column import Kind
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import convert
from lvqstudio.data.values.labels import positions
from lvqstudio.engine.arrays import Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.errors import InputError
from lvqstudio.model.codebook_table import PARENT_COLUMN, exported_table
from lvqstudio.model.encoding.block import NAME_COLUMN
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.sequences import FRAME_COLUMN, SequenceBlock
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.encoding.summaries import SummaryBlock
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.phrases import listed


def starting_codebook(source: Model | Table, encoding: Encoding, class_name: str, classes: tuple[str, ...]) -> Codebook:
    """The source's prototypes in its own order, encoded for a new training."""
    if isinstance(source, Model) and source.encoding.kind != encoding.kind:
        raise InputError(f"The starting model is for {source.encoding.kind}, not {encoding.kind}. Choose another.")
    table = exported_table(source) if isinstance(source, Model) else source
    labels = table.by_name.get(class_name) or table.class_column
    if labels is None or labels.is_missing().any():
        raise InputError(f"Every prototype in {table.name} needs a class. Add the column “{class_name}”.")
    if PARENT_COLUMN in table.by_name:
        raise InputError("A hierarchical codebook cannot be a start. Choose one with a single level.")
    labels = convert(labels, Kind.NOMINAL)
    codes = positions(labels.levels, classes)[labels.values]
    if (codes < 0).any():
        unknown = listed(labels.levels[code] for code in np.unique(labels.values[codes < 0]))
        raise InputError(
            f"The starting codebook has prototypes of {unknown}, but the table's classes are {listed(classes)}. "
            "Remove those prototypes, or rename the classes to match."
        )
    table = replace(table, columns=tuple(column for column in table.columns if column.name != labels.name))
    owners, values = encoding.from_columns(table)
    row_classes, codes = codes, codes[np.unique(owners, return_index=True)[1]]
    if (codes[owners] != row_classes).any():
        raise InputError(f"A prototype in {table.name} has several classes. Give each prototype its own name.")
    codebook = Codebook(values.astype(np.float32, order="C"), codes)
    if isinstance(source, Table):
        return codebook
    if _correction(source.encoding) != _correction(encoding):
        raise InputError("The starting model corrects its spectra in another way. Give the setting spectrum its value.")
    codebook = replace(codebook, pinned=source.codebook.pinned, offsets=source.codebook.offsets)
    if isinstance(source.codebook.metric, LearnedDistance):
        return replace(codebook, metric=_rescaled(source.codebook.metric, source.encoding, encoding))
    return codebook


def with_sequences_of(start: Model | Table | None, settings: Settings, kind: CaseKind) -> Settings:
    """Sequences are prepared as the start has them, and its prototypes keep their length."""
    if start is None or not kind.summarised:
        return settings
    if isinstance(start, Table):
        if [column.name.split(" (")[0] for column in start.columns[:2]] != [NAME_COLUMN, FRAME_COLUMN]:
            is_summarised = len(start.columns) > 1 and start.columns[0].name == NAME_COLUMN
            return replace(settings, representation=settings.representation or (FEATURES if is_summarised else None))
        frames = np.bincount(pd.factorize(start.columns[0].values, use_na_sentinel=False)[0])
        return replace(settings, frames=settings.frames or min(int(frames.max()), MOST_FRAMES))
    block = start.encoding.find(SequenceBlock)
    own = block.settings if block else {"representation": FEATURES} if start.encoding.find(SummaryBlock) else {}
    if not block and settings.representation in SUMMARISED:  # it keeps the start's own, whichever they are
        return replace(settings, representation=FEATURES)
    if own and settings.representation not in (None, own["representation"]):
        learned, asked = (REPRESENTATIONS[each].lower() for each in (own["representation"], settings.representation))
        raise InputError(
            f"The starting model learned from {learned}, and this training is to learn from {asked}. "
            "Change the method or the setting representation, or leave the start out."
        )
    asked_for = {name: value for name in ("band", "resolution") if (value := getattr(settings, name)) is not None}
    return replace(settings, **(own | asked_for))


def with_summaries_of(start: Model | Table, task: Task, rows: Indices, settings: Settings) -> Encoding:
    """An encoding of just those summary features that the start has."""
    assert task.table.frames
    block = start.encoding.find(SummaryBlock) if isinstance(start, Model) else None
    wanted = set(start.by_name if isinstance(start, Table) else start.encoding.dimension_names)
    plan = block.plan if block else None
    return Encoding((SummaryBlock.fit_to(task.features, task.table.frames, rows, settings, plan, wanted),))


def begins_with(codebook: Codebook, classes: tuple[str, ...], start: Model) -> bool:
    """Whether the start's prototypes are all still there, so that they can keep their names and pins."""
    labels = [classes[label] for label in codebook.labels[: len(start.names)]]
    return labels == [start.classes[label] for label in start.codebook.labels]


def with_pins(codebook: Codebook, start: Model, encoding: Encoding) -> Codebook:
    """Pinned values are kept to the last digit."""
    pinned = list(start.codebook.pinned)
    if start.encoding.dimension_names == encoding.dimension_names:
        codebook.prototypes[pinned] = start.codebook.prototypes[pinned]
    return replace(codebook, pinned=start.codebook.pinned)


def _correction(encoding: Encoding) -> dict[str, Any] | None:
    block = encoding.find(SpectrumBlock)
    return block.entry()["spectrum"] if block else None


def _rescaled(metric: LearnedDistance, old: Encoding, new: Encoding) -> LearnedDistance:
    """The same distance, for values that are encoded in another way."""
    dimensions = positions(new.dimension_names, old.dimension_names)
    before, now = old.scaling.gain[dimensions], new.scaling.gain
    factors = np.divide(before, now, out=np.zeros(len(dimensions)), where=(dimensions >= 0) & (now > 0))
    return LearnedDistance(metric.expanded[..., dimensions] * factors, metric.owners)
