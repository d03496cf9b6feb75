"""Telling copies of a case from cases that are equal only because the columns are coarse."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Indices, Kind
from lvqstudio.data.hashes import Hashes, case_hashes, cell_hashes, row_hashes
from lvqstudio.data.table import Table

_SAMPLED_ROWS = 4000
_MOST_COARSE_COLUMNS = 60
_FEWEST_DISTINCT = 10
_TIMES_CHANCE = 3
_MOST_CLASS_LEAD = 0.05  # how much more often equal rows may share their class than nearly equal ones
_COMMON_SHARE, _COMMON_ROWS = 0.05, 10
_SHORT_TEXT = 20


def originals(cases: Table, features: Sequence[Column], labels: NDArray[Any]) -> Indices | None:
    """For each case, the first one with the same features. None if there are no copies."""
    if not features or (not cases.frames and _differ_early(features)):
        return None
    codes = pd.factorize(case_hashes(cases, features))[0]
    counts = np.bincount(codes)
    if len(counts) == len(codes) or len(counts) < _FEWEST_DISTINCT:
        return None
    firsts = np.empty(len(counts), np.intp)
    firsts[codes[::-1]] = np.arange(len(codes))[::-1]  # backwards, so that the first row is written last
    # An answer that many give, such as all zeros or “none”, is no copy.
    common = np.flatnonzero(counts > max(_COMMON_SHARE * len(codes), _COMMON_ROWS))
    alone = np.isin(codes, [code for code in common if _is_commonplace(cases, features, firsts[code])])
    if not cases.frames and _are_equal_by_chance(features, alone, labels):
        return None
    found = np.where(alone, np.arange(len(codes)), firsts[codes])
    return found if (found != np.arange(len(found))).any() else None


@dataclass(frozen=True)
class Coincidence:
    """How often rows are equal, beside how often they would be by chance. The counts are of pairs of rows."""

    rows: int
    equal: float
    by_chance: float
    near: float = 0  # pairs that differ in exactly one column
    class_lead: float = 1  # the share of equal pairs with one class, less that of near pairs

    @classmethod
    def of(cls, features: Sequence[Column], rows: Indices, labels: NDArray[Any]) -> "Coincidence":
        if len(rows) > _SAMPLED_ROWS:
            rows = np.random.default_rng(0).choice(rows, _SAMPLED_ROWS, replace=False)
        if len(rows) < 2 or len(features) > _MOST_COARSE_COLUMNS or _are_texts(features):
            return cls(len(rows), 0, 0)
        cells = np.vstack(list(cell_hashes(features, rows)))
        whole, pairs = cells.sum(axis=0), len(rows) * (len(rows) - 1) / 2
        matches = equal_pairs(cells) / pairs
        hashes = np.vstack([whole, whole - cells])  # of all columns, and then without each in turn
        equal, *all_but_one = equal_pairs(hashes)
        same_class, *same_class_but_one = equal_pairs(hashes + labels[rows].astype(np.uint64))
        near, near_same_class = np.sum(all_but_one - equal), np.sum(same_class_but_one - same_class)
        # Correlated columns give more equal rows than independent ones would. The near pairs estimate how many.
        from_near = near / max(np.sum((1 - matches) / np.maximum(matches, 1 / pairs)), 1e-9)
        lead = same_class / equal - near_same_class / near if equal and near else 1
        return cls(len(rows), equal, max(pairs * matches.prod(), from_near), near, lead)

    @property
    def is_expected(self) -> bool:
        """Whether the equal rows are those of coarse columns, or tell no more of the class than their neighbours."""
        if self.equal < _TIMES_CHANCE * self.by_chance and self.near + self.by_chance >= 1:
            return True
        return self.near >= self.equal and self.class_lead < _MOST_CLASS_LEAD

    @property
    def rate(self) -> float:
        """The chance that two unrelated rows are equal."""
        pairs = max(self.equal, self.by_chance) if self.is_expected else self.by_chance
        return pairs / max(self.rows * (self.rows - 1) / 2, 1)


def equal_pairs(hashes: Hashes) -> NDArray[np.float64]:
    """The number of pairs of equal entries in each row of the array."""
    ordered, places = np.sort(hashes, axis=1), np.arange(1, hashes.shape[1])
    run_starts = np.maximum.accumulate(np.where(ordered[:, 1:] != ordered[:, :-1], places, 0), axis=1)
    return np.asarray((places - run_starts).sum(axis=1), float)  # each entry pairs with those before it in its run


def _are_equal_by_chance(features: Sequence[Column], is_common: NDArray[np.bool_], labels: NDArray[Any]) -> bool:
    if Coincidence.of(features, np.flatnonzero(~is_common), labels).is_expected:
        return True
    # Where most rows give a common answer, the few answers that are left say little about how coarse the columns are.
    return bool(is_common.mean() > 0.5) and Coincidence.of(features, np.arange(len(is_common)), labels).is_expected


def _are_texts(features: Sequence[Column]) -> bool:
    return all(column.kind is Kind.TEXT for column in features)


def _differ_early(features: Sequence[Column]) -> bool:
    """Most tables of measurements have no two rows alike in their first few columns, which spares the rest."""
    if len(features) <= 3 or _are_texts(features):
        return False
    hashes = np.sort(row_hashes(features[:3]))
    return not (hashes[1:] == hashes[:-1]).any()


def _is_commonplace(cases: Table, features: Sequence[Column], row: int) -> bool:
    """Whether unrelated cases could well be equal to this one: its text is short, or others share its values."""
    if cases.frames:
        return False
    if _are_texts(features):
        return sum(len(column.values[row] or "") for column in features) <= _SHORT_TEXT
    sample = np.append(row, np.arange(0, len(cases), len(cases) // _SAMPLED_ROWS + 1))
    shared = np.vstack([block == block[:, :1] for block in cell_hashes(features, sample)])
    others = shared[:, ~shared.all(axis=0)]
    return bool(others.size and others.mean(axis=1).min() > 0 and others.mean() > 0.25)
