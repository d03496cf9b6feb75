"""A codebook as a table in the data's own columns and units."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.warping import Warping
from lvqstudio.model.encoding.block import NAME_COLUMN, bookkeeping_column
from lvqstudio.model.encoding.columns import value_columns
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import Feature, dimension_starts
from lvqstudio.model.model import Model

PARENT_COLUMN, OWNER_COLUMN, VOTE_COLUMN = "refines prototype", "uses metric", "vote weight"
OFFSET_COLUMN = "distance offset"
PLACE_COLUMNS = ("map column", "map row")


def codebook_table(model: Model) -> Table:
    """One row per prototype. A nominal column gives its leading category, then each category's share."""
    return _table([*_value_columns(model), *_labels_and_structure(model)])


def offered_features(model: Model) -> list[Feature]:
    """What the dimensions of `offered_values` belong to."""
    features = list(model.encoding.features)
    return model.unused.merge(features, list(model.unused.features)) if model.unused else features


def offered_values(model: Model) -> Floats:
    """The prototypes by dimension, with the typical values of the unused columns in their places."""
    prototypes, unused = model.codebook.prototypes, model.unused
    if unused is None:
        return prototypes
    of_used = np.hsplit(prototypes, model.encoding.starts[1:-1])
    return np.hstack(unused.merge(of_used, np.hsplit(unused.values, dimension_starts(unused.features)[1:-1])))


def _value_columns(model: Model) -> list[Column]:
    by_feature = value_columns(model.encoding.features, model.codebook.prototypes)
    if unused := model.unused:
        by_feature = unused.merge(by_feature, value_columns(unused.features, unused.values))
    return list(chain.from_iterable(by_feature))


def exported_table(model: Model, whole: bool = False) -> Table:
    """For documents and sequences, a row per term or frame of each prototype.

    It has the unused columns too. `whole` adds names, metrics and offsets.
    """
    metric = model.codebook.metric
    lengths = metric.lengths if isinstance(metric, Warping) else None
    owners, values = model.encoding.to_columns(model.codebook.prototypes, lengths)
    if model.unused:
        values = _value_columns(model)
    if whole or not model.encoding.kind.has_columns:
        values.insert(0, Column(NAME_COLUMN, Kind.TEXT, np.array(model.names, object)[owners], role=Role.ID))
    if whole and isinstance(metric, LearnedDistance) and len(metric.omegas) > 1:
        values.append(bookkeeping_column(OWNER_COLUMN, metric.owners[owners] + 1))
    if whole and model.codebook.offsets is not None:
        values.append(bookkeeping_column(OFFSET_COLUMN, model.codebook.offsets[owners]))
    return _table([*values, *(column.take(owners) for column in _labels_and_structure(model))])


def _labels_and_structure(model: Model) -> list[Column]:
    """What a prototype has besides its values. The class, if there is one, comes last."""
    codebook, columns = model.codebook, []
    if codebook.parents is not None:
        columns.append(bookkeeping_column(PARENT_COLUMN, np.where(codebook.parents < 0, np.nan, codebook.parents + 1)))
    if codebook.lattice:
        down, across = np.divmod(np.arange(len(codebook)), codebook.lattice.width)
        columns += [bookkeeping_column(PLACE_COLUMNS[0], across + 1), bookkeeping_column(PLACE_COLUMNS[1], down + 1)]
    if codebook.voting and (weights := codebook.voting.weights) is not None:
        columns.append(bookkeeping_column(VOTE_COLUMN, weights / weights.mean()))
    if model.has_classes:
        columns.append(Column(model.class_name, Kind.NOMINAL, codebook.labels, model.classes, role=Role.CLASS))
    return columns


def _table(columns: Sequence[Column]) -> Table:
    """Where names clash, the class keeps its own, and then the features."""
    order = sorted(columns, key=lambda column: (column.role is not Role.CLASS, column.role is not Role.FEATURE))
    names = dict(zip(order, distinct_names(column.name for column in order), strict=True))
    named = (column if column.name == names[column] else replace(column, name=names[column]) for column in columns)
    return Table("codebook", tuple(named))


def typical_case(encoding: Encoding) -> Table:
    """One row of medians and commonest categories. What is not raw, such as a corrected band, is missing."""
    values = np.where(np.repeat(encoding.raw_features, np.diff(encoding.starts)), encoding.scaling.fill, np.nan)
    for feature, start in zip(encoding.features, encoding.starts.tolist(), strict=False):
        if feature.codes:
            values[start] = feature.real_value(values[start])
    cells = [columns[0] for columns in value_columns(encoding.features, values[None])]
    for at in encoding.readings:
        cells[at] = Column(cells[at].name, Kind.TEXT, np.array([None], object))
    return Table("a typical case", tuple(cells))
