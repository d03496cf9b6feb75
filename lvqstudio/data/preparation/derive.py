"""Work out a new column from others."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.preparation.columns import check_new_name
from lvqstudio.data.table import Note, Step, Table
from lvqstudio.data.values.convert import as_numbers, convert
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed, row_count


class Operation(StrEnum):
    RATIO = "ratio"
    DIFFERENCE = "difference"
    SUM = "sum"
    LOG = "natural logarithm"
    LOG10 = "logarithm to base 10"
    DAYS = "days between dates"

    @property
    def inputs(self) -> int | None:
        """How many columns it takes, or None for two or more."""
        return {Operation.SUM: None, Operation.LOG: 1, Operation.LOG10: 1}.get(self, 2)

    @property
    def kind(self) -> Kind:
        """That of the columns that it takes."""
        return Kind.DATE if self is Operation.DAYS else Kind.NUMERIC


_FORMULAS = {
    Operation.RATIO: "{} / {}",
    Operation.DIFFERENCE: "{} − {}",
    Operation.LOG: "ln {}",
    Operation.LOG10: "log10 {}",
    Operation.DAYS: "days from {} to {}",
}
_UNDEFINED = {
    Operation.RATIO: "the divisor is 0",
    Operation.LOG: "the value is 0 or less",
    Operation.LOG10: "the value is 0 or less",
}


def _check_count(operation: Operation, count: int) -> None:
    if count != (operation.inputs or max(count, 2)):
        needed = {1: "one column", 2: "two columns", None: "two or more columns"}[operation.inputs]
        raise InputError(f"Choose {needed} for the {operation}.")


def formula(operation: Operation, names: list[str]) -> str:
    _check_count(operation, len(names))
    if operation is not Operation.SUM:
        return _FORMULAS[operation].format(*names)
    return " + ".join(names) if len(names) <= 3 else f"sum of {len(names):,} columns, {names[0]} to {names[-1]}"


@dataclass(frozen=True)
class Derive(Step):
    """Add a numeric feature. It is missing wherever one of its columns is."""

    name: str
    operation: Operation
    columns: tuple[str, ...]

    def __post_init__(self) -> None:
        _check_count(self.operation, len(self.columns))

    @property
    def title(self) -> str:
        return f"Derive {self._formula}"

    @property
    def _formula(self) -> str:
        return formula(self.operation, [f"“{name}”" for name in self.columns])

    @property
    def reads(self) -> tuple[str, ...]:
        return self.columns

    @property
    def writes(self) -> tuple[str, ...]:
        return (self.name,)

    def __call__(self, table: Table) -> Table:
        check_new_name(table, self.name)
        columns = [self._input(table.column(name)) for name in self.columns]
        numbers = [as_numbers(column).astype(float) for column in columns]
        with np.errstate(all="ignore"):
            values = self._values(numbers)
        undefined = ~np.isfinite(values) & ~np.isnan(numbers).any(axis=0)
        values[undefined] = np.nan
        table = table.with_columns([Column(self.name, Kind.NUMERIC, values, unit=self._unit(columns))])
        told = f"the sum of {listed(self.columns, 30)}" if self.operation is Operation.SUM else self._formula
        change = f"“{self.name}” was derived as {told}"
        if count := int(undefined.sum()):
            where = f"missing in {row_count(count)} where {_UNDEFINED.get(self.operation, 'it is too large')}"
            table = table.with_notes(Note(f"“{self.name}” is {where}.", about=(self.name,), about_values=True))
            change += f" ({where})"
        return table.having(change)

    def _input(self, column: Column) -> Column:
        if column.kind is Kind.NUMERIC and self.operation is Operation.DAYS and not column.is_missing().all():
            raise InputError(f"“{column.name}” holds numbers, not dates. Read it as dates, or take a difference.")
        return convert(column, self.operation.kind)

    def _values(self, numbers: list[NDArray[Any]]) -> NDArray[Any]:
        match self.operation:
            case Operation.RATIO:
                return np.asarray(numbers[0] / numbers[1])
            case Operation.DIFFERENCE:
                return np.asarray(numbers[0] - numbers[1])
            case Operation.SUM:
                return np.asarray(np.sum(numbers, axis=0))
            case Operation.LOG:
                return np.asarray(np.log(numbers[0]))
            case Operation.LOG10:
                return np.asarray(np.log10(numbers[0]))
            case Operation.DAYS:
                return np.asarray(numbers[1] - numbers[0])

    def _unit(self, columns: list[Column]) -> str:
        if self.operation is Operation.DAYS:
            return "days"
        units = {column.unit for column in columns}
        return units.pop() if len(units) == 1 and self.operation in (Operation.SUM, Operation.DIFFERENCE) else ""
