"""A later file as a command or a program names it, with the options for reading a table."""

from collections.abc import Sequence
from pathlib import Path

from lvqstudio.data.io.prepared import read_prepared
from lvqstudio.data.io.table_options import TableOptions
from lvqstudio.data.matching.later_file import LaterFile, read_later
from lvqstudio.data.matching.schema import Schema
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.table import Table
from lvqstudio.parallel.progress import Progress


def read_later_path(
    schema: Schema, path: Path, asked: TableOptions, match: Sequence[str], progress: Progress, needs_class: bool = False
) -> LaterFile:
    def read(options: ReadOptions) -> Table:
        is_joined_sheet = options.sheet not in (None, schema.conventions.sheet)
        return read_prepared(path, TableOptions() if is_joined_sheet else asked, options, progress)

    return read_later(schema, read, match, needs_class=needs_class)
