"""Answering the rows of a table some at a time, and those of a long one on all cores."""

from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from functools import partial
from typing import TypeVar

import numpy as np

from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices, chunks
from lvqstudio.engine.codebook import Scaler
from lvqstudio.engine.points import Points
from lvqstudio.engine.spline import PartialSpline
from lvqstudio.model.encoding.columns import NumberBlock
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import dimensions_at, matching_columns
from lvqstudio.parallel.progress import Progress, no_progress
from lvqstudio.parallel.threads import side_by_side, single_threaded_blas

Answer = TypeVar("Answer")

_BATCH_ROWS = 50_000  # the same on any number of cores, so that the answers are too


def scaler_for(encoding: Encoding) -> Scaler | None:
    """The encoding in the form that the compiled search applies as it goes, if it has that form."""
    spline = None
    for block in encoding.blocks:
        if block.is_affine:
            continue
        if spline or not (encoding.kind.has_columns and isinstance(block, NumberBlock) and block.spline):
            return None
        spline = PartialSpline(dimensions_at(block.places, encoding.starts), block.spline)
    return Scaler(encoding.scale, encoding.scaling.centre, encoding.scaling.gain, spline)


def in_pieces(
    encoding: Encoding,
    table: Table,
    rows: Indices,
    answer: Callable[[Points], Answer],
    progress: Progress = no_progress,
    scaled: bool = True,
) -> list[Answer]:
    """The answer for each piece of the rows, which must ascend. Unless `scaled`, pieces are in the table's units."""
    pieces = encoding.suited_to(len(rows)).pieces if scaled else partial(encoding.dimension_values, size_factor=4)
    batches = [(table, rows)]
    if len(rows) == len(table) > _BATCH_ROWS and encoding.kind.has_columns:
        own = Table(table.name, tuple(matching_columns(encoding.inputs, table)))
        batches = [(own.take(part), np.arange(part.stop - part.start)) for part in chunks(len(rows), 1, _BATCH_ROWS)]
    answers: list[list[Answer]] = [[] for _ in batches]
    done = [0] * len(batches)

    def work(at: int) -> Iterator[None]:
        for part, x in pieces(*batches[at]):
            answers[at].append(answer(x))
            done[at] = part.stop
            yield

    with (
        single_threaded_blas() if len(batches) > 1 else nullcontext(),
        closing(side_by_side([work(at) for at in range(len(batches))], _BATCH_ROWS)) as running,
    ):
        for _ in running:
            progress(sum(done) / max(len(rows), 1))
    return [each for batch in answers for each in batch]
