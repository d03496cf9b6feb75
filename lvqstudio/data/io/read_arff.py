"""Weka's ARFF: dense and sparse rows, with weights."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data import limits
from lvqstudio.data.column import Kind
from lvqstudio.data.io.job import LineError, ReadJob
from lvqstudio.data.io.parsing.arff_header import Attribute, read_header
from lvqstudio.data.io.parsing.arff_syntax import split, unescape
from lvqstudio.data.io.parsing.bulk import BulkParser, Parsed, chunk_size, parsed_ahead
from lvqstudio.data.io.parsing.sparse_rows import read_sparse_rows
from lvqstudio.data.io.source import Chunk, TextSource
from lvqstudio.data.io.weights import parse_weight
from lvqstudio.data.table import Table
from lvqstudio.phrases import listed, shown

# Outside quotes, these are sparse rows, weights, comments or the other quote, which need the tokenizer.
_NOT_PLAIN = (b"{", b"}", b"%", b"\\", b'"')
_JOINED_QUOTE = re.compile(rb"'(?:[^,]|(?<=[^,]'))")


def read_arff(job: ReadJob, source: TextSource) -> Table:
    attributes, data_line = read_header(job, source)
    most_rows = source.most_lines - data_line
    limits.check_shape(job.name, most_rows, len(attributes))
    values, weights = np.zeros((len(attributes), most_rows)), np.ones(most_rows)
    as_text = [i for i, attribute in enumerate(attributes) if attribute.kind is not Kind.NUMERIC]
    parser = BulkParser(len(attributes), as_text, ["?"], quote="'")
    row = 0
    parse = partial(_parse_plain, parser, any(attribute.kind is Kind.TEXT for attribute in attributes))
    for chunk, parsed in parsed_ahead(source.chunks(data_line + 1, chunk_size(len(attributes))), parse):
        out = values[:, row : row + chunk.lines]
        if _read_plain(job, parsed, attributes, out) if parsed else read_sparse_rows(chunk, attributes, out):
            row += chunk.lines
        else:
            for line, text in job.paced(chunk.numbered()):
                try:
                    if tokens := split(text):
                        weights[row] = _read_row(tokens, attributes, values[:, row])
                        row += 1
                except LineError as error:
                    raise job.fault(line, str(error)) from None
        source.report(chunk)
    if not row:
        raise job.no_rows(data_line)

    columns, infinite = [], []
    for attribute, column in zip(job.paced(attributes), values[:, :row], strict=True):
        if np.isinf(column).any():
            column[np.isinf(column)] = np.nan
            infinite.append(attribute.name)
        columns.append(attribute.column(column))
    if infinite:
        job.note(f"Infinite values in {listed(infinite)} were read as missing.")
    return job.table(columns, weights=weights[:row] if (weights != 1).any() else None)


def _parse_plain(parser: BulkParser, has_strings: bool, chunk: Chunk) -> Parsed:
    data = chunk.data
    if b"\\" in data:  # as octal escapes, these no longer hide where a quote ends
        data = data.replace(rb"\\", rb"\134").replace(rb"\'", rb"\047")
    return parser.parse_if_regular(chunk._replace(data=data)) if _is_plain(data, has_strings) else None


def _read_plain(job: ReadJob, columns: list[NDArray[Any]], attributes: list[Attribute], out: NDArray[Any]) -> bool:
    """Take a chunk that was parsed in bulk. In any doubt, leave it to the tokenizer, which can also name the fault."""
    for i, attribute in enumerate(job.paced(attributes)):
        if attribute.kind is not Kind.NUMERIC:
            codes, texts = pd.factorize(columns[i])
            try:
                values = [attribute.parse(unescape(text)) for text in job.paced(texts.tolist())]
            except LineError:
                return False
            columns[i] = np.append(values, np.nan)[codes]
        elif columns[i].dtype.kind not in "iuf":
            return False
    for target, column in zip(out, columns, strict=True):
        target[:] = column
    return True


def _is_plain(data: bytes, has_strings: bool) -> bool:
    """Whether pandas splits these rows as the tokenizer would. A wrong split of other kinds fails later."""
    if b"'" in data and b"'?'" in data:
        return False
    if not (has_strings or any(sign in data for sign in _NOT_PLAIN)):
        return True
    outside_quotes = data.split(b"'")[::2]
    cells = b"," + b"'".join(outside_quotes).replace(b"\n", b",")  # a quoted cell becomes one '
    if b" " in cells:
        cells = cells.replace(b", ", b",")
    return not (any(sign in cells for sign in (*_NOT_PLAIN, b" ", b"\t", b",,")) or _JOINED_QUOTE.search(cells))


def _read_row(tokens: list[str], attributes: list[Attribute], out: NDArray[Any]) -> float:
    """Put the row's values in `out`, which holds zeros, and return its weight."""
    weight = 1.0
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        tokens, weight = tokens[:-3], parse_weight(tokens[-2])
    if tokens[0] == "{":
        _read_sparse(tokens, attributes, out)
    elif len(tokens) != len(attributes) or "{" in tokens or "}" in tokens:
        raise LineError(
            f"{len(tokens)} values where {len(attributes)} are expected. "
            "Write ? for a missing value, and put quotes around a value with a space, a comma or a brace."
        )
    else:
        out[:] = list(map(Attribute.value, attributes, tokens))
    return weight


def _read_sparse(tokens: list[str], attributes: list[Attribute], out: NDArray[Any]) -> None:
    if tokens[-1] != "}" or len(tokens) % 2:
        raise LineError("a sparse row needs pairs of an index and a value in braces, as in {0 1.5, 3 yes}.")
    last = -1
    inside = tokens[1:-1]
    for index, token in zip(inside[::2], inside[1::2], strict=True):
        if not (index.isdecimal() and len(index) < 10 and last < int(index) < len(attributes)):
            raise LineError(f"{shown(index)} cannot be the next index. Indices rise from 0 to {len(attributes) - 1}.")
        last = int(index)
        out[last] = attributes[last].value(token)
