"""Recognising the cases that a model was trained on, without keeping them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.copies import Coincidence
from lvqstudio.data.hashes import Hashes, case_hashes
from lvqstudio.data.table import Table
from lvqstudio.errors import InputError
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

    inputs: Sequence[Feature]  # the columns that were hashed
    known_total: int | Callable[[], int]  # `total`, or how to work it out
    hashes: Hashes | None  # those of single cases
    chance: float = 0  # that a new case equals one of them
    wider: "Fingerprints | None" = None  # with the unused columns too, if the used ones say too little

    @cached_property
    def total(self) -> int:
        """The sum of the hashes of all cases, which recognises the training table in any order."""
        return self.known_total() if callable(self.known_total) else self.known_total

    @classmethod
    def of(cls, task: Task, inputs: Sequence[Feature], offered: Sequence[Feature] = ()) -> "Fingerprints":
        """A new table is sure to have the `inputs`, and may have all that were `offered`."""
        columns = matching_columns(inputs, task.table.measured)
        hashes, chance = case_hashes(task.table, columns)[task.rows], 0.0
        if not task.table.frames:
            chance = min(Coincidence.of(columns, task.rows, task.y).rate * len(hashes), 1)
        wider = cls.of(task, offered) if _needs_more(task, inputs, offered) else None
        return cls(inputs, int(hashes.sum()), np.unique(hashes), chance, wider)

    @classmethod
    def to_hand_on(cls, task: Task, inputs: Sequence[Feature], offered: Sequence[Feature] = ()) -> "Fingerprints":
        """For a model file. It gets no hashes from which a case could be found by trying all likely values."""
        if len(task.rows) <= MOST_SAVED and _bits(task, inputs) >= _FEWEST_BITS:
            return cls.of(task, inputs)
        wider = cls.to_hand_on(task, offered) if _needs_more(task, inputs, offered) else None
        # Hashing a long table now would keep Stop waiting.
        return cls(inputs, partial(_total, task, inputs), None, wider=wider)

    def trained_on(self, cases: Table, rows: NDArray[np.intp]) -> NDArray[np.bool_] | None:
        """Which of these rows were trained on; None if that cannot be told."""
        if self.wider:
            with suppress(InputError):  # the table need not have the unused columns, nor any values in them
                columns = matching_columns(self.wider.inputs, cases.measured)
                found = self.wider._among(case_hashes(cases, columns)[rows])
                if (found is not None and found.any()) or not any(each.is_missing().all() for each in columns):
                    return found
        return self._among(case_hashes(cases, matching_columns(self.inputs, cases.measured))[rows])

    def _among(self, hashes: Hashes) -> NDArray[np.bool_] | None:
        """Coarse rows are often equal by chance."""
        if int(hashes.sum()) == self.total:
            return np.ones(len(hashes), bool)
        if self.hashes is None:
            return None
        found, expected = np.isin(hashes, self.hashes), self.chance * len(hashes)
        return found if found.sum() > _TIMES_CHANCE * (expected + expected**0.5) else np.zeros_like(found)


def _needs_more(task: Task, inputs: Sequence[Feature], offered: Sequence[Feature]) -> bool:
    return len(offered) > len(inputs) and _bits(task, inputs) < _FEWEST_BITS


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
