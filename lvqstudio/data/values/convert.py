"""Change the kind of a column."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.values.cell_text import is_missing
from lvqstudio.data.values.dates import DATE_TYPE, MILLISECONDS_A_DAY, date_texts, dates_from, finest_unit, parse_date
from lvqstudio.data.values.numbers import PLAIN_NUMBER, evident_decimal, number_text, parse_number
from lvqstudio.errors import InputError
from lvqstudio.phrases import shown

_DAYS_OF_YEARS_1_TO_9999 = (-719_162, 2_932_896)


def convert(column: Column, kind: Kind) -> Column:
    """The column as another kind. As a number, a date is the days since 1970."""
    if kind is column.kind:
        return column
    levels: tuple[str, ...] = ()
    if (column.kind, kind) == (Kind.DATE, Kind.NUMERIC):
        values = days(column.values)
    elif (column.kind, kind) == (Kind.NUMERIC, Kind.DATE):
        values = _dates_from_days(column)
    else:
        codes, labels = coded(column, limited=kind is Kind.NOMINAL)
        if kind is Kind.NOMINAL:
            nominal = nominal_from(column.name, codes, labels)
            values, levels = nominal.values, nominal.levels
        elif kind is Kind.TEXT:
            values = np.array([*labels, None], object)[codes]
        else:
            used = np.bincount(codes + 1, minlength=len(labels) + 1)[1:]
            texts = [label.strip() if count else "" for label, count in zip(labels, used, strict=True)]
            parse = _parse_numbers if kind is Kind.NUMERIC else _parse_dates
            values = parse(column.name, [*texts, ""])[codes]  # the code -1 takes the empty text
    return replace(column, kind=kind, values=values, levels=levels, natural_kind=None, is_ordered=False)


def days(dates: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray((dates - np.datetime64(0, "ms")) / np.timedelta64(1, "D"))


def as_numbers(column: Column) -> NDArray[Any]:
    """The values of a numeric column, or the days of a date column."""
    return days(column.values) if column.kind is Kind.DATE else column.values


def coded(column: Column, limited: bool = False) -> tuple[NDArray[Any], Sequence[str]]:
    """Any column as indices into its distinct values, written out. Missing is -1."""
    if column.kind is Kind.NOMINAL:
        return column.values, column.levels
    codes, distinct = pd.factorize(column.values)
    if limited:
        limits.check_labels(column.name, len(distinct))
    if column.kind is Kind.DATE:
        return codes, date_texts(distinct, finest_unit(distinct))
    return codes, distinct.tolist() if column.kind is Kind.TEXT else [number_text(v) for v in distinct.tolist()]


def nominal_from(name: str, codes: NDArray[Any], labels: Sequence[str | None]) -> Column:
    """A column from indices into labels, which may repeat or be None. Its levels are in natural order."""
    distinct = {label for label in labels if label is not None}
    limits.check_labels(name, len(distinct))
    levels = tuple(sorted(distinct, key=natural_order))
    return Column(name, Kind.NOMINAL, recoded(codes, labels, levels), levels)


def recoded(codes: NDArray[Any], labels: Sequence[str | None], levels: Sequence[str]) -> NDArray[np.int32]:
    """Indices into `labels` as indices into `levels`."""
    index: dict[str | None, int] = {level: i for i, level in enumerate(levels)}
    return np.asarray(np.array([*(index.get(label, -1) for label in labels), -1], np.int32)[codes])


def natural_order(label: str) -> tuple[float, list[str], str]:
    """Numbers by value, then words, with “site 2” before “site 10”."""
    value = float(label) if PLAIN_NUMBER.fullmatch(label) else np.inf
    parts = re.split(r"(\d+)", label.casefold())
    return value, [part.zfill(20) if part.isdigit() else part for part in parts], label


def _parse_numbers(name: str, texts: list[str]) -> NDArray[Any]:
    numbers = [parse_number(text) for text in texts]
    for text, number in zip(texts, numbers, strict=True):
        if (number is None or number.limit or number.unit) and not is_missing(text):
            raise InputError(
                f"Column “{name}” cannot be numeric, since {shown(text)} is not a plain number. "
                "Correct such cells in the file, or keep the column as labels."
            )
    decimal = evident_decimal(numbers) or "."
    return np.array([number.value(decimal) if number else np.nan for number in numbers])


def _parse_dates(name: str, texts: list[str]) -> NDArray[Any]:
    readings = [[parse_date(text, day_first) for text in texts] for day_first in (True, False)]
    unread = [[t for t, date in zip(texts, dates, strict=True) if not date and not is_missing(t)] for dates in readings]
    if all(unread):
        cause = f"{shown(min(unread, key=len)[0])} is not a date"
    elif not any(unread) and readings[0] != readings[1]:
        cause = "they could be day-first or month-first"
    else:
        return dates_from(readings[unread.index([])])
    raise InputError(f"Column “{name}” cannot hold dates, since {cause}. Write them as 2024-01-31 in the file.")


def _dates_from_days(column: Column) -> NDArray[Any]:
    first, last = _DAYS_OF_YEARS_1_TO_9999
    if ((column.values < first) | (column.values > last)).any():
        raise InputError(
            f"Column “{column.name}” cannot hold dates, since its numbers are not days since 1970. "
            "Write the dates as 2024-01-31 in the file."
        )
    return np.asarray(np.round(column.values * MILLISECONDS_A_DAY).astype(DATE_TYPE))
