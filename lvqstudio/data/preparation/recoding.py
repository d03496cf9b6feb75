"""From a list of values, with new names and in a new order, to the steps that bring it about."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.preparation.columns import OrderLabels
from lvqstudio.data.preparation.in_place import ColumnsStep
from lvqstudio.data.preparation.steps import RenameLabels, SetKind, recoding_text
from lvqstudio.data.table import Step, Table
from lvqstudio.data.values.convert import convert, natural_order
from lvqstudio.data.values.numbers import PLAIN_NUMBER
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed

_MOST_TOLD = 12


@dataclass(frozen=True)
class RecodeColumns(ColumnsStep):
    """Recode many columns alike, such as a questionnaire's, in one step and one pass."""

    columns: tuple[str, ...]
    new_names: Mapping[str, str]
    order: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"Recode {listed(self.columns, 2)}: {recoding_text(self.new_names, 4) or listed(self.order, 4)}"

    def parts(self, name: str) -> list[Step]:
        """What it does to one of the columns."""
        steps: list[Step] = [RenameLabels(name, self.new_names)] if self.new_names else []
        return [*steps, OrderLabels(name, self.order)] if self.order else steps

    def __call__(self, table: Table) -> Table:
        changed: list[Column] = []
        for column in map(table.column, self.columns):
            alone = Table(table.name, (column,))
            for step in self.parts(column.name):
                alone = step(alone)
            changed += alone.columns
        table = table.with_columns(changed)
        if not self.new_names:
            return table
        is_told = len(self.new_names) <= _MOST_TOLD and not any(column.is_personal for column in changed)
        how = f" ({recoding_text(self.new_names, _MOST_TOLD)})" if is_told else ""
        return table.having(f"{listed(self.columns)} were recoded{how}")


def value_counts(columns: Sequence[Column]) -> dict[str, int]:
    """The cells with each value. One column's are in its own order."""
    counts: Counter[str] = Counter()
    for column in columns:
        if max(len(counts), column.distinct()) > limits.MAX_CLASSES:
            raise InputError(f"There are over {limits.MAX_CLASSES:,} different values, too many to name one by one.")
        labels = convert(column, Kind.NOMINAL)
        counts.update(dict(zip(labels.levels, labels.counts().tolist(), strict=True)))
    is_own_order = len(counts) == len(columns[0].levels)
    return {value: counts[value] for value in (counts if is_own_order else sorted(counts, key=natural_order))}


def recoding_steps(columns: Sequence[Column], new_names: Mapping[str, str], is_reordered: bool) -> list[Step]:
    """`new_names` has every value, in the order that is wanted."""
    changed = {old: new for old, new in new_names.items() if old != new}
    are_numbers = all(map(PLAIN_NUMBER.fullmatch, new_names.values()))
    # Answers such as “agree” that are given scores become a scale.
    is_scored = are_numbers and not all(map(PLAIN_NUMBER.fullmatch, new_names))
    scales = tuple(c.name for c in columns if is_scored and c.role is Role.FEATURE)
    stays_numeric = are_numbers and all(column.kind is Kind.NUMERIC for column in columns)
    order = tuple(dict.fromkeys(new_names.values())) if is_reordered and not (scales or stays_numeric) else ()
    step = RecodeColumns(tuple(column.name for column in columns), changed, order)
    steps: list[Step] = [step] if len(columns) > 1 and (changed or order) else step.parts(columns[0].name)
    return [*steps, SetKind(scales, Kind.NUMERIC)] if scales else steps
