"""`Encoding` as operations: from a case's prepared columns to its encoded vector."""

from typing import NamedTuple

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.block import Block
from lvqstudio.model.encoding.columns import CategoryBlock, NumberBlock, SharedUnitBlock
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import Feature, dimensions_at
from lvqstudio.model.encoding.scaling import LIMIT
from lvqstudio.model.encoding.spectra import Correction, SpectrumBlock
from lvqstudio.phrases import listed
from lvqstudio.storage.exports.graph.inputs import FIRST_CODE
from lvqstudio.storage.exports.graph.nodes import (
    TINY,
    Node,
    Op,
    constant,
    dot,
    equal,
    interleave,
    maximum,
    minimum,
    positions,
    running_max,
    sqrt,
    stack,
    where,
)
from lvqstudio.storage.exports.graph.preparation import Columns, Label

# In place of a category's dimension.
_IMPUTED, _UNSEEN = -1, -2


class Encoded(NamedTuple):
    # By dimension.
    x: Node
    values: Node  # in the table's units, with any spectrum corrected and the missing values imputed
    known: Node
    # By feature.
    imputed: Node
    unseen: Node
    pooled: Node  # its category counts among the rare ones


def check_encoding(encoding: Encoding) -> None:
    if encoding.readings:
        raise InputError(
            f"This model reads the free text in {listed(encoding.features[at].name for at in encoding.readings)}, and "
            "the export takes only numbers, dates and categories. Ignore the text, or hand on the model file."
        )
    for block in encoding.blocks:
        if not block.kind.has_columns:
            raise InputError(f"This model reads {block.kind}, and the export takes only numbers, dates and categories.")
        if not ((block.is_raw and block.is_affine) or type(block) in (NumberBlock, SharedUnitBlock, SpectrumBlock)):
            raise InputError("This model's encoding cannot be written as operations.")


def encode(encoding: Encoding, columns: Columns) -> Encoded:
    blocks = encoding.blocks
    parts = [(_categories if isinstance(block, CategoryBlock) else _numbers)(block, columns) for block in blocks]
    features = [block.places for block in blocks]
    dimensions = [dimensions_at(places, encoding.starts) for places in features]
    fields = zip(zip(*parts, strict=True), [dimensions] * 3 + [features] * 3, strict=True)
    return Encoded(*(interleave(nodes, places) for nodes, places in fields))


def _numbers(block: Block, columns: Columns) -> Encoded:
    values, known = columns.numbers([feature.name for feature in block.features])
    imputed, never = 1 - known, constant(0).repeat(values.size)
    if isinstance(block, SpectrumBlock):
        values, known = _correct(block.correction, _interpolate(values, known)), known.max().repeat(known.size)
    values = where(known, values, np.nan_to_num(block.scaling.fill))
    x = (values - np.nan_to_num(block.scaling.centre)) * block.scaling.gain
    spline = block.spline if isinstance(block, NumberBlock) else None
    if spline is None or np.abs(spline.knots).max() > LIMIT:
        x = minimum(maximum(x, -LIMIT), LIMIT)
    if spline:
        x = Node(Op.SPLINE, x.size, (x, *(constant(each.T) for each in (spline.knots, spline.heights, spline.slopes))))
    return Encoded(x, values, known, imputed, never, never)


def _categories(block: Block, columns: Columns) -> Encoded:
    labels = [columns.label(feature.name) for feature in block.features]
    tables = list(map(_dimensions_by_code, block.features, labels))
    firsts = np.cumsum([0, *map(len, tables[:-1])])
    chosen = constant(np.concatenate(tables))[stack(label.code for label in labels) + firsts]
    counts = np.diff(block.starts)
    by_dimension = chosen[np.arange(len(counts)).repeat(counts)]
    known = by_dimension > _IMPUTED
    values = where(known, equal(by_dimension, np.concatenate([np.arange(n) for n in counts])), block.scaling.fill)
    others = [len(feature.levels) if feature.has_other else len(feature.categories) for feature in block.features]
    return Encoded(values, values, known, equal(chosen, _IMPUTED), equal(chosen, _UNSEEN), equal(chosen, others))


def _dimensions_by_code(feature: Feature, column: Label) -> Indices:
    levels = tuple(label or "" for label in column.labels)
    *dimensions, missing = feature.dimensions_of(Column("", Kind.NOMINAL, np.empty(0), levels)).tolist()
    unseen = len(feature.levels) if feature.has_other else _UNSEEN
    found = [missing if not label else unseen if at < 0 else at for label, at in zip(levels, dimensions, strict=True)]
    table = [missing, unseen, *found]
    assert len(table) == FIRST_CODE + len(levels)
    return np.array(table)


def _interpolate(bands: Node, known: Node) -> Node:
    """Each band from the straight line between the nearest known ones before and after it."""
    last, places = bands.size - 1, positions(bands.size)
    backwards = np.arange(bands.size)[::-1]
    before = running_max(where(known, places, -1))
    after = last - running_max(where(known[backwards], places, -1))[backwards]
    left = where(before < 0, minimum(after, last), before)
    right = where(after > last, left, after)
    low = bands[left]
    return (bands[right] - low) / maximum(right - left, 1) * (places - left) + low


def _correct(correction: Correction, bands: Node) -> Node:
    if correction.normalises:
        bands = bands - bands[0]  # so that a flat spectrum is exactly 0
        bands = bands - bands.sum() / bands.size
        bands = bands / maximum(sqrt((bands * bands).sum() / (bands.size - 1)), TINY)
    return dot(bands, *_filter(correction, bands.size)) if correction.derivative else bands


def _filter(correction: Correction, count: int) -> tuple[Floats, Indices]:
    """Each band's weights and the first band that they apply to, found by passing spikes through the correction.

    Spikes that lie two windows apart do not meet, so a few combs of them do for an identity matrix.
    """
    bands, width = np.arange(count), min(correction.window, count)
    period = min(2 * width - 1, count)
    responses = correction.differentiate((bands % period == np.arange(period)[:, None]).astype(float))
    near = (bands - width + 1).clip(0, count - period)[:, None] + np.arange(period)
    is_used = responses[near % period, bands[:, None]] != 0
    firsts = np.minimum(near[bands, is_used.argmax(axis=1)], near[:, -1] - width + 1)
    return responses[(firsts[:, None] + np.arange(width)) % period, bands[:, None]], firsts
