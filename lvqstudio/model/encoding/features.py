"""A table's columns as a model knows them, and how to find them again in another table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.units import name_and_unit
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import convert, days
from lvqstudio.data.values.labels import loosely, positions
from lvqstudio.data.values.numbers import number_text
from lvqstudio.engine.arrays import Floats, Indices, chunks
from lvqstudio.errors import InputError
from lvqstudio.model import json_values
from lvqstudio.phrases import listed

MOST_LEVELS = 200
MOST_CODES = 7  # as on a Likert scale
_FIRST_LOOK = 32  # rows, which show most columns to be neither coded nor whole
OTHER, MISSING = "(other)", "(missing)"

RowIndex = Indices | slice


@dataclass(frozen=True)
class Feature:
    """A number or a date fills one dimension of the encoded row; a nominal column fills one per category."""

    name: str
    kind: Kind
    unit: str = ""
    levels: tuple[str, ...] = ()
    has_other: bool = False  # a dimension for the categories that were too rare for one of their own
    has_missing: bool = False
    # What the training rows showed of a numeric column. It is the same column whatever they showed.
    codes: tuple[float, ...] = field(default=(), compare=False)  # the few values of a yes/no or coded one, ascending
    is_whole: bool = field(default=False, compare=False)  # all its values are whole numbers, as a count's are

    @classmethod
    def of(cls, column: Column, rows: RowIndex) -> "Feature":
        if column.kind is not Kind.NOMINAL:
            return cls(column.name, column.kind, column.unit)
        codes = column.values[rows]
        counts = np.bincount(codes[codes >= 0], minlength=len(column.levels))
        seen = np.flatnonzero(counts)
        kept = np.sort(seen[np.argsort(-counts[seen], kind="stable")[:MOST_LEVELS]])
        levels = tuple(column.levels[code] for code in kept)
        has_other, has_missing = len(kept) < len(seen), bool((codes < 0).any())
        return cls(column.name, column.kind, column.unit, levels, has_other, has_missing)

    @classmethod
    def from_entry(cls, entry: dict[str, Any], may_be_text: bool = False) -> "Feature":
        levels = tuple(map(str, entry["levels"]))
        has_other, has_missing = bool(entry["has_other"]), bool(entry["has_missing"])
        codes = json_values.numbers(entry["codes"], (len(entry["codes"]),)).tolist() if "codes" in entry else []
        name, kind, unit = str(entry["name"]), Kind(entry["kind"]), str(entry["unit"])
        feature = cls(name, kind, unit, levels, has_other, has_missing, tuple(codes), bool(entry.get("is_whole")))
        if codes and (kind is not Kind.NUMERIC or len(codes) < 2 or codes != sorted(set(codes))):
            raise ValueError(f"column {feature.name} has the wrong codes")
        if (kind is Kind.TEXT and not may_be_text) or (feature.kind is Kind.NOMINAL) != bool(feature.categories):
            raise ValueError(f"column {feature.name} is of the wrong kind")
        return feature

    def entry(self) -> dict[str, Any]:
        entry = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return {name: value for name, value in entry.items() if value or name not in ("codes", "is_whole")}

    @property
    def categories(self) -> tuple[str, ...]:
        categories = (*self.levels, OTHER) if self.has_other else self.levels
        return (*categories, MISSING) if self.has_missing else categories

    @property
    def dimension_names(self) -> list[str]:
        if self.kind is Kind.NOMINAL:
            return [f"{self.name}={category}" for category in self.categories]
        return [self.name]

    @property
    def title(self) -> str:
        return Column(self.name, self.kind, np.empty(0), unit=self.unit).title

    @cached_property
    def _name_and_unit(self) -> tuple[str, str]:
        name, unit = name_and_unit(self.name)
        return (name, unit) if unit and self.unit in ("", unit) else (self.name, self.unit)

    @property
    def bare_name(self) -> str:
        """The name without a unit in brackets, which `text` puts after the number."""
        return self._name_and_unit[0]

    @property
    def own_unit(self) -> str:
        """As it was stated, or as the name has it in brackets."""
        return self._name_and_unit[1]

    def real_values(self, values: Floats) -> Floats:
        """The nearest that a case could have: one of the codes, or a whole number. NaN stays."""
        if self.codes:
            codes = np.array(self.codes)
            nearest = codes[np.searchsorted(codes[:-1] / 2 + codes[1:] / 2, values)]
            return np.where(np.isnan(values), np.nan, nearest)
        return np.round(values) + 0.0 if self.is_whole else values  # adding 0 turns −0 into 0

    def real_value(self, value: float) -> float:
        return float(self.real_values(np.array(value)))

    def text(self, value: float, exact: bool = False, with_unit: bool = True) -> str:
        """A number with its unit, or a date, in the digits that a sentence needs."""
        if np.isnan(value):
            return "unknown"
        if self.kind is Kind.DATE:
            return str(np.datetime64(round(value), "D"))
        layout = ",.0f" if 100 <= abs(value) < 1e15 else ".3g"
        digits = number_text(float(value)) if exact else format(value, layout)
        return f"{digits}\N{NO-BREAK SPACE}{self._name_and_unit[1]}".strip() if with_unit else digits

    def dimensions_of(self, column: Column) -> Indices:
        """The dimension for each of the column's codes, and last that for a missing value; -1 where there is none."""
        dimensions = positions(column.levels, self.levels)
        dimensions[dimensions < 0] = len(self.levels) if self.has_other else -1
        return np.append(dimensions, len(self.categories) - 1 if self.has_missing else -1)

    def pooled(self, column: Column) -> NDArray[np.bool_]:
        """Whether each of the column's codes, and last a missing value, falls among the other categories."""
        return np.asarray(self.has_other & (self.dimensions_of(column) == len(self.levels)))


def number_features(columns: Sequence[Column], rows: RowIndex, may_be_coded: bool = True) -> tuple[Feature, ...]:
    """The features of numeric and date columns, with what these rows show of their values."""
    chosen = np.arange(len(columns[0].values))[rows]
    numeric = np.flatnonzero([column.kind is Kind.NUMERIC for column in columns])
    few = chosen[:: max(1, len(chosen) // _FIRST_LOOK)]
    first_look = np.array([columns[at].values[few] for at in numeric.tolist()]).reshape(len(numeric), len(few))
    may_have_codes = may_be_coded & (_first_of_each(np.sort(first_look, axis=1)).sum(axis=1) <= MOST_CODES)
    codes: dict[int, tuple[float, ...]] = {}
    is_whole = np.zeros(len(columns), bool)
    for places, lines in _lines(columns, numeric[_are_whole(first_look)], rows, len(chosen)):
        is_whole[places] = _are_whole(lines) & ~np.isnan(lines).all(axis=1)
    for places, lines in _lines(columns, numeric[may_have_codes], rows, len(chosen)):
        lines.sort(axis=1)
        is_first = _first_of_each(lines)
        counts = is_first.sum(axis=1)
        # In a handful of rows any column has few values, so they must recur.
        is_coded = (counts > 1) & (counts <= MOST_CODES) & (2 * counts <= (~np.isnan(lines)).sum(axis=1))
        codes |= {int(places[at]): tuple(lines[at, is_first[at]].tolist()) for at in np.flatnonzero(is_coded).tolist()}
    return tuple(
        Feature(column.name, column.kind, column.unit, codes=codes.get(at, ()), is_whole=whole)
        for at, (column, whole) in enumerate(zip(columns, is_whole.tolist(), strict=True))
    )


def _lines(columns: Sequence[Column], places: Indices, rows: RowIndex, count: int) -> Iterator[tuple[Indices, Floats]]:
    for part in chunks(len(places), count):
        yield places[part], np.array([columns[at].values[rows] for at in places[part].tolist()])


def _are_whole(lines: Floats) -> NDArray[np.bool_]:
    return np.asarray(~(lines > np.floor(lines)).any(axis=1))


def _first_of_each(ordered: Floats) -> NDArray[np.bool_]:
    """Where each different number begins in sorted lines."""
    is_first = ~np.isnan(ordered)
    is_first[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
    return np.asarray(is_first)


def pooling_remark(features: Iterable[Feature]) -> str:
    pooled = [feature.name for feature in features if feature.has_other]
    if not pooled:
        return ""
    return f"In {listed(pooled)}, all but the {MOST_LEVELS} commonest categories were pooled as “{OTHER}”."


def numbers(column: Column, rows: RowIndex) -> Floats:
    values = column.values[rows]
    return days(values) if column.kind is Kind.DATE else values


def dimension_starts(features: Sequence[Feature]) -> Indices:
    """Each feature's first dimension, and after them the number of dimensions."""
    return np.cumsum([0] + [len(feature.categories) or 1 for feature in features])


def dimensions_at(places: Indices, starts: Indices) -> Indices:
    """The dimensions of the features at these places, one feature after another."""
    counts = np.diff(starts)[places]
    return np.asarray(np.repeat(starts[places + 1] - np.cumsum(counts), counts) + np.arange(counts.sum()))


def matching_columns(features: Sequence[Feature], table: Table) -> list[Column]:
    """The table's column for each feature, by name, as the kind that the model knows."""
    names = [feature.name for feature in features]
    found = positions(names, list(table.by_name))
    # Two features must not share a column, as "pH" and "PH" would if the file had only one of them.
    shared = np.bincount(found + 1)[found + 1] > 1
    is_inexact = np.array([name not in table.by_name for name in names], bool)
    lacking = [names[at] for at in np.flatnonzero((found < 0) | (shared & is_inexact))]
    if lacking:
        raise InputError(
            f"{table.name} lacks {'the column' if len(lacking) == 1 else 'the columns'} {listed(lacking)}, "
            f"which the model needs. Its columns are {listed(table.by_name)}."
        )
    columns = [table.columns[position] for position in found]
    for column, feature in zip(columns, features, strict=True):
        if column.unit and feature.unit and loosely(column.unit) != loosely(feature.unit):
            raise InputError(
                f"In {table.name}, “{column.name}” is in {column.unit}, but the model was trained on "
                f"{feature.unit}. Convert the values, or correct the unit."
            )
    return [
        column if column.kind is feature.kind else convert(column, feature.kind)
        for column, feature in zip(columns, features, strict=True)
    ]
