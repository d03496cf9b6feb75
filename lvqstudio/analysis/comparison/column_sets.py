"""Named sets of columns, which a comparison tries one after another on the same folds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from lvqstudio.data.column import Role
from lvqstudio.data.table import Table
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed

ALL_COLUMNS = "All columns"


@dataclass(frozen=True)
class ColumnSet:
    name: str
    columns: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, table: Table) -> "ColumnSet":
        """From NAME=COL,COL. Semicolons part names that hold commas, and * stands for any letters."""
        name, _, typed = (part.strip() for part in text.partition("="))
        words = [word.strip() for word in typed.split(";" if ";" in typed else ",") if word.strip()]
        if not name or not words:
            raise InputError(f"Give a set of columns as NAME=COLUMN,COLUMN, and not as “{text}”.")
        features, chosen = feature_names(table), []
        for word in [typed] if typed in table.by_name else words:
            pattern = word.replace("[", "[[]")  # a bracket is part of a name, as around a unit
            matches = [] if word in table.by_name else [each for each in features if fnmatchcase(each, pattern)]
            chosen += matches or [word]
        made = cls(name, tuple(dict.fromkeys(chosen)))
        made.require_in(table)
        return made

    def require_in(self, table: Table) -> None:
        if absent := [name for name in self.columns if name not in table.by_name]:
            raise InputError(f"The set “{self.name}” names {listed(absent, 3)}, which {table.name} lacks.")
        features = set(feature_names(table))
        if others := [name for name in self.columns if name not in features]:
            raise InputError(
                f"The set “{self.name}” names {listed(others, 3)}, which {table.name} does not use as a feature. "
                "Change the set, or give the role of a feature."
            )

    def narrowed(self, table: Table) -> Table:
        """The table with its other features ignored."""
        self.require_in(table)
        others = self.left_out(table)
        return table.with_columns(table.column(name).as_role(Role.IGNORED) for name in others) if others else table

    def left_out(self, table: Table) -> tuple[str, ...]:
        own = set(self.columns)
        return tuple(name for name in feature_names(table) if name not in own)


def feature_names(table: Table) -> tuple[str, ...]:
    """The columns from which sets are made."""
    return tuple(column.name for column in table.with_role(Role.TEXT) or table.with_role(Role.FEATURE))


def all_columns(table: Table) -> ColumnSet:
    return ColumnSet(ALL_COLUMNS, feature_names(table))


def require_distinct(sets: Sequence[ColumnSet]) -> None:
    for at, each in enumerate(sets):
        for other in sets[:at]:
            if each.name == other.name:
                raise InputError(f"Two sets of columns are called “{each.name}”. Give each its own name.")
            if set(each.columns) == set(other.columns):
                raise InputError(f"“{other.name}” and “{each.name}” hold the same columns. Leave one out.")


def added_columns(larger: Collection[str], smaller: Collection[str]) -> list[str]:
    """What the one adds to the other. Nothing, unless it holds the whole of it."""
    base = set(smaller)
    return [name for name in larger if name not in base] if base.issubset(larger) else []
