"""Split the answers to a question that allows several ticks into a column for each option."""

from dataclasses import dataclass

import numpy as np

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Note, Remedy, Step, Table
from lvqstudio.data.values.convert import coded, natural_order
from lvqstudio.errors import InputError

_MOST_OPTIONS = 40
_MOST_OFFERS = 5


@dataclass(frozen=True)
class SplitTicks(Step):
    """Add a feature for each option, 1 where it was ticked and 0 where not, and ignore the lists."""

    name: str
    options: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"Split “{self.name}” into its options"

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def writes(self) -> tuple[str, ...]:
        return tuple(f"{self.name}: {option}" for option in self.options)

    def __call__(self, table: Table) -> Table:
        source = table.column(self.name)
        if taken := [name for name in self.writes if name in table.by_name]:
            raise InputError(f"{table.name} already has a column “{taken[0]}”. Rename that one first.")
        codes, labels = coded(source)
        answers = list(map(_ticks, labels))
        columns = [
            Column(name, Kind.NUMERIC, np.array([*(option in answer for answer in answers), np.nan], float)[codes])
            for name, option in zip(self.writes, self.options, strict=True)
        ]
        table = table.with_columns([source.as_role(Role.IGNORED), *columns])
        return table.having(f"“{self.name}” was split into a column for each of its {len(columns)} options")


def _ticks(answer: str) -> list[str]:
    return [option.strip() for option in answer.split(",")]


def tick_notes(table: Table) -> list[Note]:
    notes = []
    for column in table.with_role(Role.FEATURE):
        if options := _options(column.levels):
            split = Remedy("Make a column for each option", edit=SplitTicks(column.name, options))
            text = f"In “{column.name}”, each combination of options is a label of its own."
            notes.append(Note(text, (split,), (column.name,)))
    return notes[:_MOST_OFFERS]


def _options(labels: tuple[str, ...]) -> tuple[str, ...]:
    """An option that follows another also stands first or alone, which the state after a town does not."""
    if "," not in "".join(labels):
        return ()
    answers = list(map(_ticks, labels))
    first, later = {ticks[0] for ticks in answers}, {option for ticks in answers for option in ticks[1:]}
    are_mixed = 2 * len(first & later) >= len(later) or all(len(own) < 3 and own.isdecimal() for own in first | later)
    if len(first | later) > _MOST_OPTIONS or not are_mixed:
        return ()
    return tuple(sorted((first | later) - {""}, key=natural_order))
