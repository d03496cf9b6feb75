"""LVQ_PAK's data (.dat) and codebook (.cod) files."""

import json
import math
import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.io.job import LineError, ReadJob
from lvqstudio.data.io.source import TextSource
from lvqstudio.data.io.weights import parse_weight
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.data.values.convert import nominal_from
from lvqstudio.data.values.numbers import PLAIN_NUMBER
from lvqstudio.phrases import shown

COLUMNS_COMMENT = "# columns:"
ONE_COLUMN_COMMENT = "# column:"  # where all names would not fit on a line of LVQ_PAK's
_FIRST_LINE = re.compile(r"\s*([1-9]\d{0,8})(\s+(lvq\b|hexa\b|rect\b|#).*)?\s*", re.IGNORECASE)
_WORD = re.compile(r"[^ \t]+")


def dimension_line(source: TextSource) -> tuple[int, int | None]:
    """The first line that is no comment, and the number of values in a row if that line states it."""
    for line, text in source.lines():
        if not _is_comment(text):
            match = _FIRST_LINE.fullmatch(text)
            return line, int(match[1]) if match else None
    return 1, None


def read_lvq_pak(job: ReadJob, source: TextSource, first_line: int, width: int) -> Table:
    limits.check_shape(job.name, source.most_lines, width)
    values, weights = np.empty((width, source.most_lines)), np.ones(source.most_lines)
    codes = np.full(source.most_lines, -1, np.int32)
    labels: dict[str, int] = {}
    names, single_names, row = None, [], 0
    for chunk in source.chunks():
        for line, text in job.paced(chunk.numbered()):
            if text.startswith(COLUMNS_COMMENT):
                names = _names(text.removeprefix(COLUMNS_COMMENT), width) or names
            elif text.startswith(ONE_COLUMN_COMMENT):
                single_names.append(text.removeprefix(ONE_COLUMN_COMMENT))
            if line <= first_line or _is_comment(text):
                continue
            words = _WORD.findall(text)
            try:
                values[:, row] = _numbers(words, width)
                label, weights[row] = _label_and_weight(words[width:])
            except LineError as error:
                raise job.fault(line, str(error)) from None
            if label is not None:
                codes[row] = labels.setdefault(label, len(labels))
            row += 1
        source.report(chunk)
    if not row:
        raise job.no_rows(first_line)

    names = names or _names(f"[{','.join(single_names)}]", width)
    all_names = distinct_names([*(names or (f"x{i + 1}" for i in range(width))), "class"])
    columns = [Column(all_names[i], Kind.NUMERIC, values[i, :row]) for i in range(width)]
    if labels:
        columns.append(replace(nominal_from(all_names[width], codes[:row], list(labels)), role=Role.CLASS))
    return job.table(columns, weights=weights[:row] if (weights != 1).any() else None, named=bool(names))


def _is_comment(text: str) -> bool:
    return text.lstrip()[:1] in ("", "#")


def _names(listing: str, width: int) -> list[str] | None:
    with suppress(ValueError, RecursionError):  # then it is an ordinary comment
        names = json.loads(listing)
        if isinstance(names, list) and len(names) in (width, width + 1):
            return [str(name) for name in names]
    return None


def _numbers(words: list[str], width: int) -> list[float]:
    numbers = []
    for word in words[:width]:
        if word == "x":
            numbers.append(math.nan)
        elif PLAIN_NUMBER.fullmatch(word) and math.isfinite(number := float(word)):
            numbers.append(number)
        elif len(words) > width:
            raise LineError(f"{shown(word)} is not a number. Correct it, or write x if it is missing.")
        else:
            break  # the label of a row that is too short
    if len(numbers) < width:
        raise LineError(f"{len(numbers)} numbers where {width} are expected. Use spaces, and x for a missing value.")
    return numbers


def _label_and_weight(words: list[str]) -> tuple[str | None, float]:
    labels = [word for word in words if not word.startswith(("weight=", "fixed="))]
    if len(labels) > 1:
        raise LineError(
            f"{shown(labels[0])} and {shown(labels[1])} both follow the values, where one label is expected. "
            "Check the number of values, and write a label without spaces."
        )
    weights = [parse_weight(word.removeprefix("weight=")) for word in words if word.startswith("weight=")]
    return labels[0] if labels else None, weights[-1] if weights else 1.0
