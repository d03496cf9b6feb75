"""Find in a column the values that a user typed."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.preparation.ids import loose_text
from lvqstudio.data.values.convert import as_numbers, coded, days
from lvqstudio.data.values.dates import dates_from, parse_date
from lvqstudio.data.values.numbers import number_text, parse_number
from lvqstudio.errors import InputError
from lvqstudio.phrases import shown

_BETWEEN_VALUES = re.compile(r";|,\s|,(?=[^\d])|(?<=\d)\s+(?=[-−]?\d)")


def split_values(text: str) -> tuple[str, ...]:
    """A list such as “-99; 999”. A comma between digits belongs to the number."""
    return tuple(filter(None, map(str.strip, _BETWEEN_VALUES.split(text))))


def typed_number(column: Column, text: str) -> float:
    """A number or, for a column of dates, the days of a date. What can be read in two ways is refused."""
    text = text.strip()
    if column.kind is Kind.DATE:
        readings = {date for day_first in (True, False) if (date := parse_date(text, day_first))}
        if len(readings) != 1:
            raise InputError(f"“{column.name}” holds dates. Write {shown(text)} in the form 2024-01-31.")
        return float(days(dates_from(readings))[0])
    number = parse_number(text)
    if number is None or number.limit or number.unit not in ("", column.unit):
        raise InputError(f"“{column.name}” holds numbers, and {shown(text)} is not one. Type a number such as 2.5.")
    if number.ambiguous and "," in text:
        either = f"{number_text(number.value('.'))} or {number_text(number.value(','))}"
        raise InputError(f"{shown(text)} could be {either}. Type the one that you mean.")
    return number.value(".")


def holds(column: Column, texts: Iterable[str]) -> NDArray[np.bool_]:
    """Whether each row has one of these values. The empty text stands for a missing value."""
    wanted = {text.strip() for text in texts}
    found = column.is_missing() if "" in wanted else np.zeros(len(column.values), bool)
    wanted.discard("")
    if column.kind in (Kind.NUMERIC, Kind.DATE):
        return found | np.isin(as_numbers(column), [typed_number(column, text) for text in wanted])
    codes, labels = coded(column)
    return found | np.isin(codes, [at for text in wanted for at in _places(column, list(labels), text)])


def _places(column: Column, labels: list[str], text: str) -> list[int]:
    """The label as it was typed or, failing that, in another letter case or spacing, or as the same number."""
    if text in labels:
        return [labels.index(text)]
    keys = {loose_text(text)}
    with suppress(InputError):
        keys.add(number_text(typed_number(column, text)))
    return [at for at, label in enumerate(labels) if loose_text(label) in keys]
