"""A model, or an exported codebook, as the start of a new training."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.catalogue.settings import MOST_FRAMES, Settings
from lvqstudio.data.column import Kind
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import convert
from lvqstudio.data.values.labels import positions
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.errors import InputError
from lvqstudio.model.codebook_table import PARENT_COLUMN, exported_table
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.model import Model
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


def with_length_of(start: Model | Table | None, settings: Settings, kind: CaseKind) -> Settings:
    """Prototypes of sequences keep the length that they have in the start."""
    if isinstance(start, Model) and (block := start.encoding.find(SequenceBlock)):
        return replace(settings, frames=block.length)
    if isinstance(start, Table) and not kind.is_vector and settings.frames is None:
        frames = np.bincount(pd.factorize(start.columns[0].values, use_na_sentinel=False)[0])
        return replace(settings, frames=min(int(frames.max()), MOST_FRAMES))
    return settings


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
