"""Parse many small files of numbers. Those that are written alike go through the CSV reader as one text."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.folders.case_file import CaseFile, LeftOut
from lvqstudio.data.io.folders.jcamp import is_jcamp, read_jcamp
from lvqstudio.data.io.folders.numeric_block import Dialect, NumericBlock, find_block
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.io.read_csv import read_csv
from lvqstudio.data.io.source import Opener, TextSource, count_byte
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.table import distinct_names
from lvqstudio.data.values.convert import convert
from lvqstudio.errors import InputError

_BATCH_BYTES = 8_000_000

Batch = list[tuple[str, NumericBlock]]


def text_of(job: ReadJob, name: str, opener: Opener) -> bytes:
    source = TextSource(ReadJob(name, ReadOptions(encoding=job.options.encoding)), opener)
    return b"".join(chunk.data for chunk in source.chunks())


def is_numeric(data: bytes) -> bool:
    return is_jcamp(data) or find_block(data) is not None


def read_numeric_files(job: ReadJob, openers: dict[str, Opener], left_out: LeftOut) -> list[CaseFile]:
    """In their order, without those that are `left_out`."""
    read: list[CaseFile] = []
    batches: dict[Dialect, Batch] = defaultdict(list)
    sizes: dict[Dialect, int] = defaultdict(int)
    for done, (name, opener) in enumerate(openers.items()):
        job.report(0.85 * done / len(openers))
        try:
            data = text_of(job, name, opener)
            if is_jcamp(data):
                read.append(read_jcamp(name, data))
                continue
        except InputError as error:
            left_out.add_fault(name, str(error))
            continue
        if not (block := find_block(data)):
            left_out.add(name, "holds no columns of numbers" if data.strip() else "is empty")
            continue
        batches[block.dialect].append((name, block))
        sizes[block.dialect] += len(block.data)
        if sizes[block.dialect] > _BATCH_BYTES:
            del sizes[block.dialect]
            read += _parse(job, batches.pop(block.dialect), left_out)
    for batch in batches.values():
        read += _parse(job, batch, left_out)
    by_name = {file.name: file for file in read}
    return [by_name[name] for name in openers if name in by_name]


@dataclass
class _BatchJob(ReadJob):
    """Its faults name the lines of the first file."""

    skipped_lines: int = 0

    def fault(self, line: int, message: str) -> InputError:
        return super().fault(line + self.skipped_lines, message)


def _parse(job: ReadJob, batch: Batch, left_out: LeftOut) -> Iterator[CaseFile]:
    """A batch with a fault is halved until the file is found."""
    name, first = batch[0]
    separator, decimal, numeric = first.dialect
    names = [f"x{at}" for at in range(len(numeric))]
    kinds = {name: Kind.NUMERIC for name, is_number in zip(names, numeric, strict=True) if is_number}
    options = ReadOptions(
        separator,
        job.options.decimal or decimal,
        header_line=1,
        units_row=False,
        keep_footer=True,
        turned=False,
        kinds=kinds,
        missing=job.options.missing,
    )
    own = _BatchJob(name, options, lambda _share: job.report(), skipped_lines=first.first_line - 2)
    data = b"".join([separator.join(names).encode(), b"\n", *(block.data for _, block in batch)])
    try:
        columns = read_csv(own, TextSource(own, lambda: io.BytesIO(data), "utf-8")).columns
    except InputError as error:
        if len(batch) == 1:
            left_out.add_fault(name, str(error))
        else:
            yield from _parse(job, batch[: len(batch) // 2], left_out)
            yield from _parse(job, batch[len(batch) // 2 :], left_out)
        return
    assert own.row_lines is not None
    columns = tuple(convert(column, Kind.TEXT) if column.kind is Kind.NOMINAL else column for column in columns)
    bounds = np.searchsorted(own.row_lines, np.cumsum([2, *(count_byte(block.data, "\n") for _, block in batch)]))
    for (name, block), start, stop in zip(batch, bounds, bounds[1:], strict=False):
        file = _case_file(name, block, (column.take(slice(start, stop)) for column in columns))
        if file:
            yield file
        else:
            left_out.add(name, "holds no columns of numbers")


def _case_file(name: str, block: NumericBlock, columns: Iterable[Column]) -> CaseFile | None:
    filled = {at: column for at, column in enumerate(columns) if not column.is_missing().all()}
    if not any(column.kind is Kind.NUMERIC for column in filled.values()):
        return None
    names, units = block.names_and_units(list(filled))
    blank = [""] * len(filled)
    titles = distinct_names(title or f"x{at}" for at, title in enumerate(names or blank, 1))
    parts = zip(filled.values(), titles, units or blank, strict=True)
    named = [replace(column, name=title, unit=unit or column.unit) for column, title, unit in parts]
    return CaseFile(name, named, bool(names), block.above)
