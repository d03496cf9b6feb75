"""What there is to learn from a table: its features, its classes and the rows that have one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from lvqstudio.catalogue.domains import mistake
from lvqstudio.catalogue.kinds import DOCUMENTS, ROWS, SEQUENCES, CaseKind
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.roles.assignment import require_class
from lvqstudio.data.sequences import gathered, require_steady
from lvqstudio.data.table import SequenceLayout, Table
from lvqstudio.data.values.labels import positions
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.errors import InputError
from lvqstudio.model.groups import Groups
from lvqstudio.phrases import listed

ALL_ROWS = "all rows"
_GROUPS: WeakKeyDictionary[Table, Groups] = WeakKeyDictionary()  # finding copies takes a pass over the table


@dataclass(frozen=True, eq=False)
class Task:
    """A table with its roles worked out: the cases, what is learned from, and the class of each."""

    table: Table  # a row for each case
    features: tuple[Column, ...]
    class_name: str
    classes: tuple[str, ...]  # those that have rows
    y: Indices  # for every row of the table; -1 where it has no class or no weight
    weights: Floats
    groups: Indices | None  # subjects and copies, which are never split between training and testing
    originals: Indices | None  # for every row, the first of which it is a copy

    @classmethod
    def of(cls, source: Table, needs_class: bool = True) -> "Task":
        """Unless it `needs_class`, a table without usable classes has all its rows in one."""
        table = gathered(source, SequenceLayout.of(source))
        for column in source.with_role(Role.CLASS) + source.with_role(Role.GROUP):
            require_steady(table, column.name)
        weights = np.ones(len(table)) if table.weights is None else table.weights
        classes: tuple[str, ...]
        try:
            column = require_class(table)
        except InputError:
            if needs_class or not weights.any():
                raise
            name, classes, y = "", (ALL_ROWS,), np.where(weights > 0, 0, -1)
        else:
            name = column.name
            classes, y = _classes(table, column, weights)
        features = _features(source, table)
        if table not in _GROUPS:
            _GROUPS[table] = Groups.of(table, features, y, next(iter(table.with_role(Role.GROUP)), None))
        return cls(table, features, name, classes, y, weights, _GROUPS[table].codes, _GROUPS[table].originals)

    @property
    def has_classes(self) -> bool:
        return bool(self.class_name)

    @property
    def source(self) -> Table:
        """The table as it was read, before any sequences were gathered."""
        return self.table.frames.source if self.table.frames else self.table

    @property
    def kind(self) -> CaseKind:
        return case_kind(self.source)

    def cases(self, other: Table) -> Table:
        """Another table's cases, gathered as this one's were."""
        return gathered(other, self.table.frames.layout if self.table.frames else None)

    @cached_property
    def rows(self) -> Indices:
        return np.flatnonzero(self.y >= 0)

    @property
    def measured_rows(self) -> Indices:
        """Where `rows` lie in the features' columns: for sequences, their frames."""
        return self.table.frames.rows_of(self.rows) if self.table.frames else self.rows

    @property
    def cells(self) -> int:
        """About how many numbers a training goes through in one pass."""
        return len(self.table.measured) * len(self.features) * self.kind.cost_per_cell

    def without(self, tested: Indices) -> Indices:
        """The rows that are left to train on."""
        left = self.y >= 0
        left[tested] = False
        return np.flatnonzero(left)

    def by_class(self, numbers: Mapping[str, float], others: Floats | Indices, setting: str) -> Floats:
        """A setting's numbers in the order of the classes, with `others` for the classes that it omits."""
        result = others.astype(np.float64)
        result[self._find(numbers, self.classes, setting)] = list(numbers.values())
        return result

    def label(self, name: str, setting: str) -> int:
        return int(self._find([name], self.classes, setting)[0])

    def cost_matrix(self, costs: Mapping[str, float] | None) -> Floats | None:
        if not costs:
            return None
        matrix = 1 - np.eye(len(self.classes))
        mistakes = tuple(mistake(truth, guess) for truth in self.classes for guess in self.classes)
        matrix.flat[self._find(costs, mistakes, "costs")] = list(costs.values())
        return matrix

    def _find(self, names: Iterable[str], among: tuple[str, ...], setting: str) -> Indices:
        found = positions(names, among)
        if unknown := [name for name, at in zip(names, found, strict=True) if at < 0]:
            raise InputError(
                f"The setting {setting} names {listed(unknown)}, but the classes are {listed(self.classes)}. "
                "Correct the name."
            )
        return found


def _classes(table: Table, column: Column, weights: Floats) -> tuple[tuple[str, ...], Indices]:
    codes = np.where(weights > 0, column.values, -1).astype(np.intp)
    present = np.flatnonzero(np.bincount(codes + 1)[1:])
    if len(present) < 2:
        raise InputError(f"In {table.name}, the rows of no more than one class have a weight above zero.")
    return tuple(column.levels[code] for code in present), np.where(codes < 0, -1, np.searchsorted(present, codes))


def case_kind(table: Table) -> CaseKind:
    if table.frames:
        return SEQUENCES.cut(table.frames.layout.window)
    if columns := table.with_role(Role.SEQUENCE) or table.with_role(Role.SERIES):
        return SEQUENCES.cut(columns[0].window)
    return DOCUMENTS if table.with_role(Role.TEXT) else ROWS


def _features(source: Table, table: Table) -> tuple[Column, ...]:
    """What is learned from: the features, the columns of words, or the channels."""
    plain, texts = source.with_role(Role.FEATURE), source.with_role(Role.TEXT)
    special = texts or source.with_role(Role.SERIES)
    others = plain
    if texts and not plain:
        others = source.with_role(Role.SEQUENCE) + source.with_role(Role.SERIES)
    if special and others:
        raise InputError(
            f"{listed(c.name for c in special)} of {source.name} cannot be learned from together with "
            f"{listed(c.name for c in others)}. Ignore the one or the other."
        )
    features = texts or table.measured.with_role(Role.FEATURE)
    if table.frames:  # words are no channel
        features = tuple(column for column in features if column.kind is not Kind.TEXT)
    if not features:
        raise InputError(f"{source.name} has no feature to learn from. Give at least one column the role of a feature.")
    return features
