"""A sheet's rows as XML, put into a workbook that XlsxWriter has laid out. Its own cells are several times slower."""

import io
import math
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from lvqstudio.data.values.numbers import number_text
from lvqstudio.errors import InputError
from lvqstudio.phrases import shown

MOST_CHARACTERS = 32_767
_SPECIAL = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ufffe\uffff\ud800-\udfff]|_(?=x[0-9a-fA-F]{4}_)")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_SHEET_DATA = re.compile(r"<sheetData/>|<sheetData>.*</sheetData>", re.DOTALL)
_CELLS_NEEDING_ZIP64 = 10_000_000


class Rows(NamedTuple):
    height: int
    width: int
    xml: Iterable[str]


@cache
def column_letters(at: int) -> str:
    """A for 0."""
    return (column_letters(at // 26 - 1) if at >= 26 else "") + chr(ord("A") + at % 26)


def escaped(text: str) -> str:
    def replace(match: re.Match[str]) -> str:
        if "\ud800" <= match[0] <= "\udfff":  # a byte that is no character
            return f"\\u{ord(match[0]):04x}"
        return _ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"

    return _SPECIAL.sub(replace, text)


def column_cells(column: int, rows: Sequence[str], cells: NDArray[Any], style: int) -> list[str]:
    """`rows` are their numbers. The cells are numbers or text, and NaN and None are empty."""
    start, middle = f'<c r="{column_letters(column)}', f'" s="{style}"'
    if cells.dtype != object:
        numbers = orjson.dumps(np.ascontiguousarray(cells, float), option=orjson.OPT_SERIALIZE_NUMPY)
        pairs = zip(rows, (numbers[1:-1] + b",").replace(b".0,", b",")[:-1].decode().split(","), strict=True)
        return ["" if text == "null" else f"{start}{row}{middle}><v>{text}</v></c>" for row, text in pairs]
    values = cells.tolist()
    contents = {value: _content(value, column, row) for value, row in dict(zip(values, rows, strict=True)).items()}
    pairs = zip(rows, map(contents.__getitem__, values), strict=True)
    return [content and f"{start}{row}{middle}{content}</c>" for row, content in pairs]


def cell(column: int, row: int, value: str | float | None, style: int = 0) -> str:
    content = _content(value, column, str(row))
    return content and f'<c r="{column_letters(column)}{row}" s="{style}"{content}</c>'


def _content(value: str | float | None, column: int, row: str) -> str:
    if not isinstance(value, str):
        return "" if value is None or not math.isfinite(value) else f"><v>{number_text(float(value))}</v>"
    if len(value) > MOST_CHARACTERS:
        raise InputError(
            f"The text {shown(value)} in row {int(row):,}, column {column + 1:,} is longer than the "
            f"{MOST_CHARACTERS:,} characters that an Excel cell holds. Shorten it, or choose another format."
        )
    space = ' xml:space="preserve"' if value != value.strip() else ""
    return f' t="inlineStr"><is><t{space}>{escaped(value)}</t></is>'


def with_rows(workbook: io.BytesIO, rows_by_sheet: Mapping[int, Rows]) -> io.BytesIO:
    """A copy, in which those sheets, counted from 0, have these rows in place of their own."""
    by_name = {f"xl/worksheets/sheet{at + 1}.xml": rows for at, rows in rows_by_sheet.items()}
    packed = io.BytesIO()
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in old.namelist():
            if (rows := by_name.get(name)) is None:
                new.writestr(name, old.read(name))
                continue
            before, after = _SHEET_DATA.split(old.read(name).decode())
            dimension = f'<dimension ref="A1:{column_letters(rows.width - 1)}{rows.height}"/>'
            with new.open(name, "w", force_zip64=rows.height * rows.width > _CELLS_NEEDING_ZIP64) as part:
                part.write(f"{re.sub('<dimension [^>]*>', dimension, before)}<sheetData>".encode())
                for text in rows.xml:
                    part.write(text.encode())
                part.write(f"</sheetData>{after}".encode())
    return packed
