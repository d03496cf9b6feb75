"""One column of a table: its values, their kind, and the column's role."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Indices = NDArray[np.intp]
RowIndex = NDArray[Any] | slice  # indices, a mask or a slice


class Kind(StrEnum):
    """What a column holds."""

    NUMERIC = "numeric"
    NOMINAL = "nominal"
    TEXT = "text"
    DATE = "date"


class Role(StrEnum):
    """What a column is used for."""

    FEATURE = "feature"
    CLASS = "class"
    ID = "id"
    GROUP = "group"
    IGNORED = "ignored"
    TEXT = "text"  # the rows are documents, and this holds their words
    SEQUENCE = "sequence"  # the rows are frames, and this names the sequence of each
    TIME = "time"  # and this orders them
    SERIES = "series"  # each row is a series, and this is one of its frames


_MISSING: dict[Kind, Any] = {Kind.NUMERIC: np.nan, Kind.NOMINAL: -1, Kind.TEXT: None, Kind.DATE: "NaT"}


@dataclass(frozen=True, eq=False)
class Column:
    """A named array with a value for each row. By kind, `values` holds:

    numeric  floats, NaN where missing, never infinite
    nominal  signed integer indices into `levels`, -1 where missing
    text     str objects, None where missing
    date     datetime64[ms], NaT where missing
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    levels: tuple[str, ...] = ()
    unit: str = ""
    role: Role = Role.FEATURE
    natural_kind: Kind | None = None  # set while it is nominal only as the class, or text only as it was typed
    suffix_parts: int = 0  # of a group: how many parts to cut from an ID to get its subject (1 for S1_2 → S1)
    window: int = 0  # of the column that names sequences: each is cut into windows of so many time points
    is_guessed: bool = False  # it was made the group by evidence, and not by the user
    is_ordered: bool = False  # its levels are grades: the user or the file says so, or they are ranges of a number
    typed: "Column | None" = None  # only while a later file is matched: its cells, where they are not their values

    @property
    def title(self) -> str:
        """The name with its unit, for axes and headers."""
        return f"{self.name} ({self.unit})" if self.unit and self.name == self.bare_name else self.name

    @property
    def bare_name(self) -> str:
        """The name without any unit at its end."""
        for ending in (f"({self.unit})", f"[{self.unit}]", f" {self.unit}") if self.unit else ():
            if self.name.endswith(ending):
                return self.name.removesuffix(ending).strip()
        return self.name

    @property
    def names_cases(self) -> bool:
        """Whether it is an ID, including one whose stems serve as the groups."""
        return self.role is Role.ID or self.suffix_parts > 0

    @property
    def is_personal(self) -> bool:
        """Whether its values may name a person, and so stay out of models and reports."""
        return self.role in (Role.ID, Role.GROUP, Role.SEQUENCE) or self.kind is Kind.TEXT

    def with_missing(self, rows: RowIndex) -> "Column":
        values = self.values.copy()
        values[rows] = _MISSING[self.kind]
        return replace(self, values=values, typed=self.typed and self.typed.with_missing(rows))

    def is_missing(self) -> NDArray[np.bool_]:
        if self.kind is Kind.NOMINAL:
            return self.values < 0
        return np.asarray(pd.isna(self.values))

    def counts(self) -> Indices:
        """The number of rows with each label of a nominal column."""
        return np.bincount(self.values[self.values >= 0], minlength=len(self.levels))

    def distinct(self) -> int:
        """The number of different values, apart from missing ones."""
        return len(pd.unique(self.values[~self.is_missing()]))

    def as_role(self, role: Role) -> "Column":
        return replace(self, role=role, suffix_parts=0, window=0, is_guessed=False)

    def take(self, rows: RowIndex) -> "Column":
        return replace(self, values=self.values[rows], typed=self.typed and self.typed.take(rows))
