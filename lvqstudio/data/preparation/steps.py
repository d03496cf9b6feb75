"""The steps that the Data page offers. A step that a note offers may instead stand beside the code that makes the note.

Steps are replayed on other files, so labels that a table lacks are passed over.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.preparation.in_place import ColumnsStep, ColumnStep
from lvqstudio.data.roles.assignment import require_class, set_role, without_class
from lvqstudio.data.roles.case_kinds import is_free_text
from lvqstudio.data.table import RowFilter, Step, Table, distinct_names
from lvqstudio.data.values.convert import convert, recoded
from lvqstudio.data.values.dates import SERIAL_DAY_OF_1970
from lvqstudio.data.values.numbers import PLAIN_NUMBER, number_text
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed


@dataclass(frozen=True)
class ChooseClass(Step):
    name: str

    @property
    def title(self) -> str:
        return f"Class: “{self.name}”"

    def __call__(self, table: Table) -> Table:
        return set_role(table, [self.name], Role.CLASS)


@dataclass(frozen=True)
class TakeNoClass(Step):
    @property
    def title(self) -> str:
        return "No class"

    def __call__(self, table: Table) -> Table:
        return without_class(table)


@dataclass(frozen=True)
class SetKind(ColumnsStep):
    """Convert columns. Only free text stays a feature as text, and a column that was ignored as text becomes one."""

    columns: tuple[str, ...]
    kind: Kind

    @property
    def title(self) -> str:
        return f"Kind of {listed(self.columns, 2)}: {self.kind}"

    def __call__(self, table: Table) -> Table:
        changed = []
        for column in map(table.column, self.columns):
            role, converted = column.role, convert(column, self.kind)
            if self.kind is Kind.TEXT and role is Role.FEATURE and not is_free_text(converted):
                role = Role.IGNORED
            elif column.kind is Kind.TEXT and role is Role.IGNORED and self.kind in (Kind.NUMERIC, Kind.NOMINAL):
                role = Role.FEATURE
            changed.append(replace(converted, role=role, natural_kind=None))
        return table.with_columns(changed)


@dataclass(frozen=True)
class ReadAsDates(ColumnsStep):
    """Turn a spreadsheet's day numbers into dates."""

    columns: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"Read {listed(self.columns, 2)} as dates"

    def __call__(self, table: Table) -> Table:
        changed = []
        for column in map(table.column, self.columns):
            if column.kind is Kind.NUMERIC:  # another file may hold real dates
                since_1970 = replace(column, values=column.values - SERIAL_DAY_OF_1970)
                changed.append(replace(convert(since_1970, Kind.DATE), role=Role.IGNORED))
        return table.with_columns(changed)


@dataclass(frozen=True)
class LeaveOutUnlabelled(RowFilter):
    @property
    def title(self) -> str:
        return "Leave out rows with no class"

    def for_model(self, table: Table) -> None:
        return None

    def left_out(self, table: Table) -> NDArray[np.bool_]:
        return require_class(table).is_missing()

    def __call__(self, table: Table) -> Table:
        return table.without_rows(self.left_out(table), "with no class")


@dataclass(frozen=True)
class LeaveOutClasses(RowFilter):
    labels: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"Leave out the {'classes' if len(self.labels) > 1 else 'class'} {listed(self.labels, 3)}"

    def left_out(self, table: Table) -> NDArray[np.bool_]:
        column = table.class_column
        if column is None:
            return np.zeros(len(table), bool)
        return np.isin(column.values, [at for at, level in enumerate(column.levels) if level in self.labels])

    def __call__(self, table: Table) -> Table:
        column = table.class_column or require_class(table)  # a test file may hold a single class
        unwanted = set(self.labels).intersection(column.levels)
        if not unwanted:
            return table
        dropped = self.left_out(table)
        if dropped.all():
            raise InputError("That would leave no rows. Keep at least two classes.")
        levels = tuple(level for level in column.levels if level not in unwanted)
        column = replace(column, values=recoded(column.values, column.levels, levels), levels=levels)
        noun = "classes" if len(unwanted) > 1 else "class"
        return table.with_columns([column]).without_rows(dropped, f"of the {noun} {listed(sorted(unwanted))}")


@dataclass(frozen=True)
class MergeLabels(ColumnStep):
    """Give several labels of a nominal column, or several classes, one name."""

    name: str
    labels: tuple[str, ...]
    into: str

    @property
    def title(self) -> str:
        return f"Merge {listed(self.labels, 3)} of “{self.name}” as “{self.into}”"

    def __call__(self, table: Table) -> Table:
        if not self.into.strip():
            raise InputError("The merged label needs a name. Type one.")
        return RenameLabels(self.name, dict.fromkeys(self.labels, self.into))(table)


@dataclass(frozen=True)
class RenameLabels(ColumnStep):
    """Name or recode the values of a column. Numbers become labels, unless every new value is a number too."""

    name: str
    new_names: Mapping[str, str]

    @property
    def title(self) -> str:
        return f"Recode “{self.name}”: {recoding_text(self.new_names, 4)}"

    def __call__(self, table: Table) -> Table:
        column = table.column(self.name)
        if not all(map(str.strip, self.new_names.values())):
            raise InputError("A value needs a name. Type one, or mark the value as missing.")
        if column.kind is Kind.NUMERIC and all(map(PLAIN_NUMBER.fullmatch, self.new_names.values())):
            return self._recode_numbers(table, column)
        column = convert(column, Kind.NOMINAL)
        if self.new_names.keys().isdisjoint(column.levels):
            return table
        labels = [self.new_names.get(level, level) for level in column.levels]
        levels = tuple(dict.fromkeys(labels))
        natural_kind = column.natural_kind if set(levels) <= set(column.levels) else None
        values = recoded(column.values, labels, levels)
        table = table.with_columns([replace(column, values=values, levels=levels, natural_kind=natural_kind)])
        # A report only counts the labels of other columns, since they may name people.
        if column.role is not Role.CLASS and len(levels) < len(labels):
            return table.having(f"the {len(labels):,} labels of “{self.name}” were merged into {len(levels):,}")
        if column.role is not Role.CLASS:
            are_codes = all(map(PLAIN_NUMBER.fullmatch, self.new_names)) and not column.is_personal
            return table.having(
                f"“{self.name}” was recoded" + (f" ({recoding_text(self.new_names, 12)})" if are_codes else "")
            )
        sources = defaultdict(list)
        for level, label in zip(column.levels, labels, strict=True):
            sources[label].append(level)
        for new, old in sources.items():
            if len(old) > 1:
                table = table.having(f"the classes {listed(old)} were merged as “{new}”")
        if named := {old[0]: new for new, old in sources.items() if len(old) == 1 and old != [new]}:
            subject = f"the class {listed(named)} was" if len(named) == 1 else f"the classes {listed(named)} were"
            table = table.having(f"{subject} named {listed(named.values())}")
        return table

    def _recode_numbers(self, table: Table, column: Column) -> Table:
        values = column.values.copy()
        for old, new in self.new_names.items():
            if PLAIN_NUMBER.fullmatch(old):
                values[column.values == float(old)] = float(new)
        if np.isinf(values).any():
            raise InputError("A new value is too large a number. Type a smaller one.")
        change = f"“{self.name}” was recoded" + (
            "" if column.is_personal else f" ({recoding_text(self.new_names, 12)})"
        )
        return table.with_columns([replace(column, values=values)]).having(change)


def recoding_text(new_names: Mapping[str, str], most: int) -> str:
    pairs = [f"{old} → {new}" for old, new in new_names.items() if old != new]
    return ", ".join(pairs[:most]) + (f" and {len(pairs) - most:,} more" if len(pairs) > most else "")


@dataclass(frozen=True)
class CutIntoClasses(Step):
    """Add a class column of ranges, each from its cut point up to the next, and ignore the numbers."""

    name: str
    cuts: tuple[float, ...]
    into: str = ""  # the new column, if the usual name for it is taken

    @property
    def title(self) -> str:
        return f"Cut “{self.name}” into classes at {', '.join(map(number_text, self.cuts))}"

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def writes(self) -> tuple[str, ...]:
        return (self.into or f"{self.name} {'range' if self.name.lower().endswith('class') else 'class'}",)

    def named_for(self, table: Table) -> "CutIntoClasses":
        return replace(self, into=distinct_names([*table.by_name, *self.writes])[-1])

    def __call__(self, table: Table) -> Table:
        name = self.name
        points = sorted({float(cut) for cut in self.cuts})
        if not np.isfinite(points).all():
            raise InputError("A cut point is not a number. Type numbers such as 2.5.")
        _require_cuttable(table.column(name), len(points) + 1)
        table = set_role(table, [name], Role.IGNORED)
        source = table.column(name)
        texts = [number_text(point) for point in points]
        levels = (f"below {texts[0]}", *(f"{a} to below {b}" for a, b in pairwise(texts)), f"{texts[-1]} or more")
        codes = np.where(source.is_missing(), -1, np.searchsorted(points, source.values, side="right")).astype(np.int32)
        new_name = self.named_for(table).into
        table = ChooseClass(new_name)(
            table.with_columns([Column(new_name, Kind.NOMINAL, codes, levels, is_ordered=True)])
        )
        return table.having(f"“{name}” was cut into {len(levels):,} ranges as “{new_name}”")


def equal_count_cuts(table: Table, name: str, classes: int) -> list[float]:
    """Cut points that give classes of about the same size. Tied values can make them fewer."""
    values = _values_to_cut(table, name, classes)
    distinct, counts = np.unique(values, return_counts=True)
    below = np.cumsum(counts)[:-1]
    nearest = {int(np.abs(below - len(values) * part / classes).argmin()) for part in range(1, classes)}
    return [float(distinct[i + 1]) for i in sorted(nearest)]


def equal_width_cuts(table: Table, name: str, classes: int) -> list[float]:
    values = _values_to_cut(table, name, classes)
    cuts = np.linspace(values.min(), values.max(), classes + 1)
    digits = 3 - int(np.floor(np.log10(cuts[1] - cuts[0] or 1)))  # so that the labels are short
    return [round(cut, digits) for cut in cuts[1:-1].tolist()]


def _require_cuttable(column: Column, classes: int) -> None:
    if Kind.NUMERIC not in (column.kind, column.natural_kind):
        raise InputError(f"Column “{column.name}” is not numeric, so it cannot be cut. Choose a numeric column.")
    if not 2 <= classes <= limits.MAX_CLASSES:
        raise InputError(f"A column is cut into 2 to {limits.MAX_CLASSES:,} classes. Give at least one cut point.")


def _values_to_cut(table: Table, name: str, classes: int) -> NDArray[np.float64]:
    column = table.column(name)
    _require_cuttable(column, classes)
    values = convert(column, Kind.NUMERIC).values[~column.is_missing()]
    if not len(values) or values.min() == values.max():
        raise InputError(f"Column “{name}” does not vary, so it cannot be cut. Choose another column.")
    return values
