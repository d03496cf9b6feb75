"""Cutting long recordings into windows, and offering to."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lvqstudio.data.column import Column, Indices, Role
from lvqstudio.data.table import Note, Remedy, Step, Table
from lvqstudio.errors import InputError

FEWEST_IN_A_WINDOW = 4
_LONG = 2000  # time points
_WINDOWS_PER_RECORDING, _LONGEST_SUGGESTED = 4, 4096


@dataclass(frozen=True)
class CutIntoWindows(Step):
    """It only marks the column that names the sequences. They are cut when they are gathered, so every row stays."""

    length: int

    @property
    def title(self) -> str:
        return f"Cut into windows of {self.length:,} time points"

    def __call__(self, table: Table) -> Table:
        if not table.with_role(Role.SEQUENCE):
            raise InputError(
                "Only sequences can be cut into windows. Say first which column names each row's sequence."
            )
        [column] = table.with_role(Role.SEQUENCE)
        longest = int(_lengths(column).max(initial=0))
        if not FEWEST_IN_A_WINDOW <= self.length <= longest:
            raise InputError(
                f"A window needs at least {FEWEST_IN_A_WINDOW} time points, and the longest sequence of {table.name} "
                f"has {longest:,}. Choose a length between the two."
            )
        others = tuple(
            note for note in table.notes if not any(isinstance(c.edit, CutIntoWindows) for c in note.choices)
        )
        return replace(table.with_columns([replace(column, window=self.length)]), notes=others)


def suggested_window(length: int) -> int:
    """A power of two, for recordings of about this length."""
    return min(1 << max(length // _WINDOWS_PER_RECORDING, FEWEST_IN_A_WINDOW).bit_length() - 1, _LONGEST_SUGGESTED)


def window_notes(sequence: Column) -> list[Note]:
    lengths = _lengths(sequence)
    if not len(lengths) or (usual := int(np.median(lengths))) <= _LONG:
        return []
    text = (
        f"The {len(lengths):,} sequences are long, with about {usual:,} time points each. If the class shows "
        "throughout a recording, windows of it give more cases to learn from."
    )
    step = CutIntoWindows(suggested_window(usual))
    return [Note(text, (Remedy(f"Cut into windows of {step.length:,}", edit=step),), (sequence.name,))]


def _lengths(sequence: Column) -> Indices:
    return np.bincount(pd.factorize(sequence.values[~sequence.is_missing()])[0])
