"""A later file that is being matched, which is read only once however often the matching changes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from lvqstudio.data.matching.later_file import LaterFile, read_later
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.matching.schema import Schema
from lvqstudio.data.matching.second_file import read_test_file
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.preparation.replay import Preparation, replay
from lvqstudio.data.table import Table
from lvqstudio.parallel.progress import Progress
from lvqstudio.study.data import Data, Source, read_source

_MOST_READINGS = 6


class LaterSource:
    def __init__(self, source: Source, joined: Sequence[Path] = ()) -> None:
        self.source, self.joined = source, tuple(joined)
        self._readings: list[tuple[Source, ReadOptions, Table]] = []

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.source, *self.joined) if isinstance(self.source, Path) else ()

    def for_model(self, schema: Schema, matching: Matching, progress: Progress, needs_class: bool = False) -> LaterFile:
        others = [partial(self._read, path, progress) for path in self.joined]
        return read_later(schema, partial(self._read, self.source, progress), matching, others, needs_class)

    def for_test(self, data: Data, matching: Matching, progress: Progress) -> LaterFile:
        joins = [step for step in data.steps if isinstance(step, Join) and step.sheet is None]
        others = [partial(_rows_of, step.rows) for step in joins if step.rows is not None]
        return read_test_file(data.table, partial(self._read, self.source, progress), matching, others)

    def _read(self, source: Source, progress: Progress, options: ReadOptions) -> Table:
        for known, own, table in self._readings:
            if (known, own) == (source, options):
                return table
        table = read_source(source, progress, options)
        self._readings = [(source, options, table), *self._readings[: _MOST_READINGS - 1]]
        return table


def _rows_of(table: Table, _options: ReadOptions) -> Table:
    return table


def prepared_test_file(data: Data, path: Path, matching: Matching, progress: Progress) -> Table:
    """Another file, prepared as this table was. Where it is missing, a project's copy stands in."""
    copy = data.copy_of(path)
    if copy and isinstance(copy.content, Table):
        return replay(Preparation(steps=data.steps[len(copy.steps) :]), partial(_rows_of, copy.content))[0]
    return LaterSource(path).for_test(data, matching, progress).test_table()
