"""Join another sheet or file to a table by an ID."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Indices, Kind, Role
from lvqstudio.data.preparation.ids import loose_text, names_files, pair_ids
from lvqstudio.data.roles.assignment import place_subjects, role_choice, set_role, with_guessed_class, without_class
from lvqstudio.data.roles.names import is_class_name
from lvqstudio.data.table import PROBED_ROWS, Note, Step, Table, distinct_names
from lvqstudio.data.values.convert import coded, convert
from lvqstudio.errors import InputError
from lvqstudio.phrases import counted, listed, row_count, shown

_PROBED_COLUMNS = 12
_SHOWN_IDS = 3
_NOTHING_NEW = "There is no column in {} that the table does not have already."


@dataclass(frozen=True)
class Join(Step):
    """Add the columns of another table. Every row stays, with missing values where the other lacks its ID.

    Only a project keeps `rows` and `path`. Without rows the step changes nothing, so a later file must have the
    columns itself, or be given its own `rows`. In those of training, the same ID may be another person.
    """

    source: str  # the other table, as a sentence names it
    on: str
    their_on: str
    columns: Mapping[str, str]  # their name of each added column, and ours
    sheet: str | None = None  # set if the other table is a sheet of the same workbook
    repeats_rows: bool = False  # a row may be repeated for each of theirs that has its ID
    guesses_class: bool = False  # the class is guessed again among all the columns
    rows: Table | None = field(default=None, compare=False, repr=False)
    path: Path | None = field(default=None, compare=False)  # of another file

    @property
    def title(self) -> str:
        return f"Join {self.source} by “{self.on}”"

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.on,)

    @property
    def writes(self) -> tuple[str, ...]:
        return tuple(self.columns.values())

    @property
    def their_sheet(self) -> str | None:
        """The sheet that was asked for, in whichever workbook."""
        return self.rows.options.sheet if self.rows is not None and self.rows.options else self.sheet

    def for_model(self, table: Table) -> "Join":
        return replace(self, rows=None, path=None)

    def match(self, table: Table) -> "Match":
        assert self.rows is not None
        return Match(table.column(self.on), self.rows.column(self.their_on))

    def __call__(self, table: Table) -> Table:
        if self.rows is None:
            return table
        match = self.match(table)
        if problem := match.problem(self.source, self.repeats_rows):
            raise InputError(problem)
        other = without_class(self.rows)
        other = other.with_columns(c.as_role(role) for c in other.columns if (role := _joined_role(c)) is not c.role)
        added = [
            replace(other.column(theirs), name=ours)
            for theirs, ours in self.columns.items()
            if theirs in other.by_name and ours not in table.by_name
        ]
        if not added:
            raise InputError(_NOTHING_NEW.format(self.source))
        limits.check_shape("The joined table", match.joined_rows, len(table.columns) + len(added))
        ours, theirs = match.rows()
        is_longer = len(ours) > len(table)
        added = [column.take(theirs).with_missing(theirs < 0) for column in added]
        joined = (table.take(ours) if is_longer else table).with_columns(added)
        if names_files(match.ours):  # a folder asks for such a sheet, until it has one
            open_notes = (note for note in joined.notes if not (note.is_question and note.about == (self.on,)))
            joined = replace(joined, notes=tuple(open_notes))
        if self.guesses_class:
            joined = self._with_class(joined)
        if joined.with_role(Role.TEXT) or joined.with_role(Role.SERIES):  # nothing else is learned from beside these
            joined = joined.with_columns(column.as_role(Role.IGNORED) for column in joined.with_role(Role.FEATURE))
        if is_longer and not joined.with_role(Role.GROUP):  # or a test would see copies of its training rows
            joined = set_role(joined, [self.on], Role.GROUP)
        joined = place_subjects(joined).with_notes(*self._their_notes(other))
        if match.unmatched_ours.size or match.unmatched_theirs.size or match.loosely:
            joined = replace(joined, notes=(Note(match.summary(self.source)), *joined.notes))
        joined = replace(joined, changes=(*joined.changes, *(f"in {self.source}, {each}" for each in other.changes)))
        return joined.having(self._change(match, len(added)))

    def _with_class(self, joined: Table) -> Table:
        """The outcome is often what is joined. But a class that serves is not given up for a weak guess."""
        is_folder = names_files(joined.column(self.on))  # its own columns are bands or channels
        excluded = joined.by_name.keys() - set(self.writes) if is_folder else {self.on}
        old, guessed = joined.class_column, with_guessed_class(without_class(joined), excluded)
        new = guessed.class_column
        if new is None or (old and old.name == new.name):
            return joined
        if not old or old.kind is not Kind.NOMINAL or (is_class_name(new.name) and not is_class_name(old.name)):
            return guessed
        if new.kind is not Kind.NOMINAL or new.name not in self.writes or is_class_name(old.name):
            return joined
        choice = role_choice(f"Use {shown(new.name)}", [new.name], Role.CLASS)
        text = f"The class is still “{old.name}”. Is it one of the joined columns?"
        return joined.with_notes(Note(text, (choice,), (old.name, new.name)))

    def _their_notes(self, other: Table) -> list[Note]:
        """What was guessed in reading the other table. A button that reads the file again would read the wrong one."""
        return [
            replace(
                note,
                text=f"In {self.source}: {note.text}",
                choices=tuple(choice for choice in note.choices if choice.options is None),
            )
            for note in other.notes
            if all(self.columns.get(name) == name for name in note.about)
        ]

    def _change(self, match: "Match", columns: int) -> str:
        remarks = []
        if count := match.unmatched_ours.size:
            remarks.append(f"{row_count(count)} had no match there")
        if count := match.unmatched_theirs.size:
            remarks.append(f"{count:,} of its rows matched none and {'was' if count == 1 else 'were'} not used")
        if match.repeats_rows:
            remarks.append(f"{row_count(len(match.ours.values))} became {match.joined_rows:,}")
        text = f"{counted(columns, 'columns')} of {self.source} {'was' if columns == 1 else 'were'} joined"
        return f"{text} by “{self.on}” ({', '.join(remarks) or 'every row matched'})"


@dataclass(frozen=True, eq=False)
class Match:
    """How the rows of two tables pair up by their IDs."""

    ours: Column
    theirs: Column

    @cached_property
    def _codes(self) -> tuple[Indices, Indices, int]:
        return pair_ids(self.ours, self.theirs)

    @property
    def loosely(self) -> int:
        return self._codes[2]

    @cached_property
    def _counts(self) -> tuple[Indices, Indices]:
        """The rows with each code, in both tables. The last count, which the code -1 takes, is 0."""
        ours, theirs, _ = self._codes
        size = max(ours.max(), theirs.max()) + 2
        return np.bincount(ours[ours >= 0], minlength=size), np.bincount(theirs[theirs >= 0], minlength=size)

    @cached_property
    def partners(self) -> Indices:
        """For each of our rows, how many of theirs have its ID."""
        return self._counts[1][self._codes[0]]

    @cached_property
    def unmatched_ours(self) -> Indices:
        return np.flatnonzero(self.partners == 0)

    @cached_property
    def unmatched_theirs(self) -> Indices:
        return np.flatnonzero(self._counts[0][self._codes[1]] == 0)

    @property
    def matched_ids(self) -> int:
        return int(np.count_nonzero(np.minimum(*self._counts)))

    @property
    def joined_rows(self) -> int:
        return int(self.partners.clip(1).sum())

    @property
    def repeats_rows(self) -> bool:
        return self.joined_rows > len(self.partners)

    def rows(self) -> tuple[Indices, Indices]:
        """Our row and theirs for each row of the joined table. Theirs is -1 where there is none."""
        our_codes, their_codes, _ = self._codes
        order = np.argsort(their_codes, kind="stable")
        starts = np.cumsum(self._counts[1]) - self._counts[1] + np.count_nonzero(their_codes < 0)
        copies = self.partners.clip(1)
        ours = np.repeat(np.arange(len(copies)), copies)
        places = starts[our_codes[ours]] + np.arange(len(ours)) - (np.cumsum(copies) - copies)[ours]
        return ours, np.where(self.partners[ours] > 0, order[places.clip(max=len(order) - 1)], -1)

    def problem(self, source: str, repeats_rows: bool) -> str:
        if not self.matched_ids:
            return (
                f"No value of “{self.ours.name}” is in “{self.theirs.name}” of {source}. Here they are like "
                f"{_examples(self.ours, self.unmatched_ours)}, and there like "
                f"{_examples(self.theirs, self.unmatched_theirs)}. Choose the columns that hold the same IDs."
            )
        if self.repeats_rows and not repeats_rows:
            return (
                f"Some IDs are in more than one row of {source}, such as "
                f"{_examples(self.ours, np.flatnonzero(self.partners > 1))}, so a join would turn "
                f"{row_count(len(self.partners))} into {self.joined_rows:,}. Keep one row for each ID there, or open "
                "that table and join this one to it."
            )
        return ""

    def summary(self, source: str) -> str:
        total, ours, theirs = len(self.partners), self.unmatched_ours, self.unmatched_theirs
        if ours.size:
            text = (
                f"{total - ours.size:,} of the {row_count(total)} have a match in {source}. The added columns are "
                f"missing in the other {ours.size:,}, such as {_examples(self.ours, ours)}."
            )
        else:
            text = f"Every row has a match in {source}."
        if theirs.size:
            text += (
                f" {theirs.size:,} of its rows, such as {_examples(self.theirs, theirs)}, "
                f"{'has no match here and is' if theirs.size == 1 else 'have no match here and are'} not used."
            )
        if self.loosely:
            text += f" {counted(self.loosely, 'IDs')} matched apart from letter case, spacing or leading zeros."
        return text


def shared_id(table: Table, other: Table) -> tuple[str, str] | None:
    """The likeliest pair of columns to join by: that in which most IDs are shared, if their names or roles agree."""
    by_name = {loose_text(column.name): column for column in other.columns}
    namesakes = [(column, by_name[key]) for column in table.columns if (key := loose_text(column.name)) in by_name]
    pairs = [*namesakes[:_PROBED_COLUMNS], *((a, b) for a in _likely_ids(table) for b in _likely_ids(other))]
    # A sheet may list a folder's files in any of its columns.
    pairs += [(a, b) for a in table.columns[:1] if names_files(a) for b in other.columns[:_PROBED_COLUMNS]]
    best, most = None, 0.0
    for ours, theirs in dict.fromkeys(pairs):
        is_namesake = loose_text(ours.name) == loose_text(theirs.name)
        if not (is_namesake or names_files(ours) or Role.FEATURE not in (ours.role, theirs.role)):
            continue
        probe = ours if names_files(ours) else ours.take(slice(PROBED_ROWS))
        # Two counters of rows share every value, so a shared name counts for more than the values do.
        score = Match(probe, theirs).matched_ids * (10 if is_namesake else 1) * (2 if _is_id(ours) else 1)
        if score > most:
            best, most = (ours.name, theirs.name), score
    return best


def plan_join(table: Table, other: Table, source: str, on: str, their_on: str) -> Join:
    """The step that adds all the other's columns, but for its ID and those that say what the table already does."""
    match = Match(table.column(on), other.column(their_on))
    added = [column.name for column in other.columns if column.name != their_on]
    if (both := [name for name in added if name in table.by_name]) and not match.problem(source, False):
        ours, theirs = (rows[match.partners > 0] for rows in match.rows())
        same = {name for name in both if _agree(table.column(name).take(ours), other.column(name).take(theirs))}
        added = [name for name in added if name not in same]
    if not added:
        raise InputError(_NOTHING_NEW.format(source))
    names = distinct_names([*table.by_name, *added])[len(table.columns) :]
    return Join(source, on, their_on, dict(zip(added, names, strict=True)), rows=other)


def _agree(one: Column, other: Column) -> bool:
    codes, other_codes, _ = pair_ids(one, other)
    return bool(np.array_equal(codes, other_codes))


def _is_id(column: Column) -> bool:
    return column.role in (Role.ID, Role.GROUP, Role.SEQUENCE)


def _likely_ids(table: Table) -> list[Column]:
    return [column for column in table.columns if _is_id(column) or column is table.columns[0]][:3]


def _joined_role(column: Column) -> Role:
    """The table has its own group and its own kind of case."""
    if column.role in (Role.FEATURE, Role.IGNORED):
        return column.role
    return Role.ID if _is_id(column) else Role.IGNORED


def _examples(column: Column, rows: Indices) -> str:
    _, texts = coded(convert(column.take(rows[:100]), Kind.TEXT))
    return listed(texts[:_SHOWN_IDS]) or "an empty cell"
