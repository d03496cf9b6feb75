"""Cells such as <0.5 or 31 % that did not come from a file, read as they would be in one."""

from dataclasses import replace

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.reading import read_text
from lvqstudio.data.matching.schema import Schema, Source
from lvqstudio.data.options import ReadOptions
from lvqstudio.data.values.cell_text import censored_side, is_missing
from lvqstudio.data.values.convert import coded
from lvqstudio.data.values.durations import parse_duration
from lvqstudio.data.values.numbers import parse_number


def with_marks_read(column: Column, source: Source, schema: Schema) -> Column:
    """The column as numbers, if the source has numbers and these texts are such. Otherwise it stays as it is."""
    if source.kind is not Kind.NUMERIC or column.kind not in (Kind.NOMINAL, Kind.TEXT):
        return column
    codes, labels = coded(column)
    filled = [at for at, label in enumerate(labels) if not is_missing(label.strip())]
    texts = [labels[at].strip() for at in filled]
    if not any(map(_is_marked, texts)) or not all(_is_marked(text) or parse_number(text) for text in texts):
        return column
    own = schema.options({source.name: source.name})
    options = ReadOptions(
        separator="\t",
        header_line=1,
        units_row=False,
        keep_footer=True,
        detection_limit=own.detection_limit,
        kinds=own.kinds,
        lowest=own.lowest,
        highest=own.highest,
        turned=False,
        keep_codes=(source.name,),
    )
    name = source.name.replace('"', '""')
    [read] = read_text("\n".join([f'"{name}"', *texts]), options=options).columns
    if read.kind is not Kind.NUMERIC or len(read.values) != len(texts):
        return column
    values = np.full(len(labels) + 1, np.nan)
    values[filled] = read.values
    return replace(column, kind=Kind.NUMERIC, values=values[codes], levels=(), unit=read.unit or column.unit)


def _is_marked(text: str) -> bool:
    if number := parse_number(text):
        return bool(number.limit or number.unit)
    return bool(censored_side(text, in_cycles=True)) or parse_duration(text) is not None
