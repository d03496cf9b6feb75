"""Recognising the cases that a model was trained on, without keeping them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.copies import Coincidence
from lvqstudio.data.hashes import Hashes, case_hashes
from lvqstudio.data.table import Table
from lvqstudio.model.encoding.features import Feature, matching_columns
from lvqstudio.model.task import Task

MOST_SAVED = 20_000
_FEWEST_BITS = 64
_BITS_PER_LETTER = 1
_TIMES_CHANCE = 3
_MOST_SAMPLED = 2000


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """Hashes of the training cases, by which a later test can leave them out."""

    known_total: int | Callable[[], int]  # `total`, or how to work it out
    hashes: Hashes | None  # those of single cases
    chance: float = 0  # that a new case equals one of them

    @cached_property
    def total(self) -> int:
        """The sum of the hashes of all cases, which recognises the training table in any order."""
        return self.known_total() if callable(self.known_total) else self.known_total

    @classmethod
    def of(cls, task: Task, inputs: Sequence[Feature]) -> "Fingerprints":
        columns = matching_columns(inputs, task.table.measured)
        hashes = case_hashes(task.table, columns)[task.rows]
        distinct = np.unique(hashes)
        if task.table.frames:
            return cls(int(hashes.sum()), distinct)
        return cls(int(hashes.sum()), distinct, min(Coincidence.of(columns, task.rows, task.y).rate * len(hashes), 1))

    @classmethod
    def to_hand_on(cls, task: Task, inputs: Sequence[Feature]) -> "Fingerprints":
        """For a model file. It gets no hashes from which a case could be found by trying all likely values."""
        if len(task.rows) <= MOST_SAVED and _bits(task, inputs) >= _FEWEST_BITS:
            return cls.of(task, inputs)
        return cls(partial(_total, task, inputs), None)  # hashing a long table now would keep Stop waiting

    def trained_on(self, cases: Table, inputs: Sequence[Feature], rows: NDArray[np.intp]) -> NDArray[np.bool_] | None:
        """Which of these rows were trained on; None if that cannot be told. Coarse rows are often equal by chance."""
        hashes = case_hashes(cases, matching_columns(inputs, cases.measured))[rows]
        if int(hashes.sum()) == self.total:
            return np.ones(len(rows), bool)
        if self.hashes is None:
            return None
        found, expected = np.isin(hashes, self.hashes), self.chance * len(rows)
        return found if found.sum() > _TIMES_CHANCE * (expected + expected**0.5) else np.zeros_like(found)


def _total(task: Task, inputs: Sequence[Feature]) -> int:
    return int(case_hashes(task.table, matching_columns(inputs, task.table.measured))[task.rows].sum())


def _bits(task: Task, inputs: Sequence[Feature]) -> float:
    """About how many yes-or-no guesses it takes to hit on a case."""
    columns = matching_columns(inputs, task.table.measured)
    per_row = 0.0
    for column in columns:
        per_row += _column_bits(column)
        if per_row >= _FEWEST_BITS:
            break
    return per_row * len(task.table.measured) / len(task.table)


def _column_bits(column: Column) -> float:
    values = column.values[~column.is_missing()][:_MOST_SAMPLED]
    if len(values) < 2:
        return 0
    if column.kind is Kind.TEXT:
        return _BITS_PER_LETTER * float(np.quantile(list(map(len, values)), 0.1))
    counts = np.unique(values, return_counts=True)[1]
    return float(np.log2(len(values) * (len(values) - 1) / max(int(counts @ (counts - 1)), 2)))
