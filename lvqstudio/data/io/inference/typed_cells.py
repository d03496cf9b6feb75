"""A later file's cells as they were typed, which its predictions give back."""

import re

import numpy as np
import pandas as pd

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.inference.draft import Draft
from lvqstudio.data.values.cell_text import is_missing, unguard
from lvqstudio.data.values.numbers import number_text, parse_number

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def as_typed(draft: Draft, column: Column) -> Column | None:
    """The cells of a column of numbers or dates, unless they say no more than its values do.

    A plain number stays a number, since its decimal mark need not be that of the file that is written.
    """
    cells = draft.cells
    if column.kind is Kind.NUMERIC and not any(map(_says_more, draft.paced(draft.counts))):
        if cells.numbers is None or cells.numbers is column.values:
            return None
        return Column(column.name, Kind.NUMERIC, np.where(np.isnan(cells.numbers), column.values, cells.numbers))
    if column.kind not in (Kind.NUMERIC, Kind.DATE) or cells.codes is None:
        return None
    if column.kind is Kind.DATE and all(map(_ISO_DATE.match, draft.filled)):
        return None
    texts = draft.spread(
        np.array([None if is_missing(text) else unguard(text) for text in draft.paced(cells.texts)], object), None
    )
    if column.kind is Kind.NUMERIC:
        numbers = np.full(len(texts), np.nan) if cells.numbers is None else cells.numbers
        is_plain = draft.spread(np.array([not _says_more(text) for text in draft.paced(cells.texts)]), False)
        codes, distinct = pd.factorize(np.where(is_plain, column.values, numbers))
        written = np.array([*map(number_text, distinct.tolist()), None], object)
        texts = np.where(codes >= 0, written[codes], texts)
    return Column(column.name, Kind.TEXT, texts, natural_kind=column.kind)


def _says_more(text: str) -> bool:
    number = parse_number(text)
    return not is_missing(text) and (number is None or bool(number.limit or number.unit))
