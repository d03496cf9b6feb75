"""Giving columns their roles, with one class and one group at most."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from lvqstudio.data import limits, names
from lvqstudio.data.case_kinds import with_lone_text
from lvqstudio.data.convert import convert
from lvqstudio.data.likely_class import can_be_classes, likeliest_class
from lvqstudio.data.table import PROBED_ROWS, Choice, Column, Kind, Note, Role, Table
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed, shown

FEWEST_SUBJECTS = 5
_MOST_CANDIDATES = 200


def set_role(table: Table, columns: Iterable[str], role: Role) -> Table:
    """Give columns a role. A former class or group column goes back to its usual role."""
    chosen = [table.column(name) for name in columns]
    former: tuple[Column, ...] = ()
    if role in (Role.CLASS, Role.GROUP) and chosen:
        if len(chosen) > 1:
            raise InputError(f"Only one column can be the {role}. Choose one of {listed(c.name for c in chosen)}.")
        former = table.with_role(role)
    released = [_with_role(column, _usual_role(column)) for column in former]
    table = table.with_columns(released + [_with_role(column, role) for column in chosen])
    return place_subjects(table, former)


def role_choice(label: str, columns: Sequence[str], role: Role) -> Choice:
    return Choice(label, edit=partial(set_role, columns=columns, role=role))


def assign_roles(
    table: Table,
    class_name: str | None = None,
    ignore: Sequence[str] = (),
    group: str | None = None,
    features: Sequence[str] = (),
) -> Table:
    """Apply the roles asked for. Without `class_name`, the class is guessed among the other columns."""
    grouped = [] if group is None else [group]
    if class_name in [*ignore, *grouped]:
        raise InputError(f"“{class_name}” cannot be both the class and ignored or the group. Choose one role.")
    if twice := [name for name in features if name in [class_name, *ignore, *grouped]]:
        raise InputError(f"{listed(twice)} cannot be a feature and have another role too. Choose one role.")
    guessed, excluded = table.class_column, {*ignore, *grouped, *features}
    # The guess rests on which column is last, so it is made again when that one goes.
    guess_again = guessed is not None and not excluded.isdisjoint([guessed.name, table.columns[-1].name])
    if guessed and guess_again:
        table = set_role(table, [guessed.name], _usual_role(guessed))
    table = set_role(set_role(table, ignore, Role.IGNORED), grouped, Role.GROUP)
    if class_name is not None:
        table = set_role(table, [class_name], Role.CLASS)
    elif guess_again:
        table = with_guessed_class(table, excluded)
    if guessed and guessed.name not in excluded:
        table = place_subjects(table, [guessed])
    return with_lone_text(set_role(table, features, Role.FEATURE), excluded)


def without_class(table: Table) -> Table:
    """The class column goes back to its usual role. Beside documents or series, a feature would have no place."""
    aside = table.with_role(Role.TEXT) or table.with_role(Role.SERIES) or table.with_role(Role.SEQUENCE)
    return table.with_columns(
        _with_role(column, Role.IGNORED if aside else _usual_role(column)) for column in table.with_role(Role.CLASS)
    )


def group_candidates(table: Table) -> list[Column]:
    """The columns that could name subjects, those that look most like it first."""
    roles = dict.fromkeys((Role.GROUP, Role.ID, *Role))
    asides = [each for role in roles if role not in (Role.CLASS, Role.FEATURE) for each in table.with_role(role)]
    features = table.with_role(Role.FEATURE)
    with_levels = [each for each in features if each.levels]
    return list(dict.fromkeys([*asides, *with_levels, *features[:_MOST_CANDIDATES]]))[:_MOST_CANDIDATES]


def require_class(table: Table) -> Column:
    """The class column, if a classifier can be trained on it."""
    column = table.class_column
    if column is None:
        raise InputError(
            f"{table.name} has no class column. Choose the column that says what each row is. Only a "
            "self-organising map needs none."
        )
    if column.gaps().all():
        raise InputError(f"The class column “{column.name}” of {table.name} is empty. Fill it in, or choose another.")
    if column.kind is Kind.NUMERIC:
        raise InputError(
            f"The class “{column.name}” of {table.name} holds numbers on a scale, and LVQ predicts "
            "categories. Choose another column as the class, or cut this one into classes on the window's Data page."
        )
    count = column.distinct()
    if count > limits.MAX_CLASSES or column.kind is not Kind.NOMINAL:
        raise InputError(
            f"Is “{column.name}” really the class of {table.name}? It has {count:,} different values, like "
            f"an ID or free text, and the limit is {limits.MAX_CLASSES:,} classes. Choose another column, "
            "or merge values."
        )
    if count < 2:
        raise InputError(
            f"All rows of {table.name} have the same class, “{column.levels[column.values.max()]}”, in "
            f"column “{column.name}”. Add rows of a second class, or choose another column."
        )
    return column


def with_guessed_class(table: Table, excluded: set[str]) -> Table:
    forced = table.options.kinds if table.options else {}
    allowed = [c for c in table.columns if c.name not in excluded and forced.get(c.name, Kind.NOMINAL) is Kind.NOMINAL]
    column = likeliest_class(allowed) if allowed else None
    if column is None:
        return table
    others = [c for c in allowed[::-1] if c is not column and (c.kind is Kind.NOMINAL or c is allowed[-1])]
    choices = tuple(role_choice(f"Use {shown(other.name)}", [other.name], Role.CLASS) for other in others[:3])
    table = set_role(table, [column.name], Role.CLASS)
    if column is not allowed[-1]:
        text = f"“{column.name}” was taken as the class, although it is not the last column."
    elif choices and table.column(column.name).kind is Kind.NUMERIC:
        text = f"The last column, “{column.name}”, holds numbers on a scale. Is another column the class?"
    else:
        return table
    return table.with_notes(Note(text, choices, (column.name,)))


def place_subjects(table: Table, candidates: Iterable[Column]) -> Table:
    """Of the columns that name subjects, make one the group if that is of use, and the others IDs."""
    current = (table.column(candidate.name) for candidate in candidates)
    subjects = [c for c in current if c.role in (Role.FEATURE, Role.ID, Role.IGNORED) and _holds_subjects(c)]
    if not subjects:
        return table
    table = table.with_columns(replace(column, role=Role.ID) for column in subjects)
    usable = [column for column in subjects if _can_be_group(column, table.class_column)]
    if not usable or table.with_role(Role.GROUP):
        return table
    group = min(usable, key=Column.distinct)  # a patient's rows include those of each of their samples
    about = (group.name,)
    text = (
        f"“{group.name}” seems to name {group.distinct():,} subjects, some with several rows, so it was taken as the "
        "group. It is not used for training, and a subject's rows are never split between training and testing."
    )
    choices = role_choice("Use as an ID", about, Role.ID), role_choice("Use as a feature", about, Role.FEATURE)
    return table.with_columns([replace(group, role=Role.GROUP)]).with_notes(Note(text, choices, about))


def _holds_subjects(column: Column) -> bool:
    if not names.is_subject_name(column.name) or column.unit or column.kind is Kind.DATE:
        return False
    is_measured = column.kind is Kind.NUMERIC and (column.values % 1 > 0).any()
    return not is_measured and any(c.distinct() >= FEWEST_SUBJECTS for c in (column.take(slice(PROBED_ROWS)), column))


def _can_be_group(subjects: Column, classes: Column | None) -> bool:
    """Whether more than a stray ID repeats, and a class has subjects both to train and to test on."""
    named = ~subjects.gaps()
    if named.sum() - subjects.distinct() < max(3, 0.02 * named.sum()):
        return False
    if classes is None or classes.kind is not Kind.NOMINAL:
        return True
    rows = named & ~classes.gaps()
    subjects_per_class = pd.Series(subjects.values[rows]).groupby(classes.values[rows]).nunique()
    return bool((subjects_per_class > 1).mean() > 0.5)


def _with_role(column: Column, role: Role) -> Column:
    if role is Role.CLASS:
        if column.kind is not Kind.NOMINAL and can_be_classes(column):
            column = replace(convert(column, Kind.NOMINAL), natural_kind=column.kind)
    elif column.natural_kind:
        column = convert(column, column.natural_kind)
    if role is Role.FEATURE and column.kind is Kind.TEXT:
        column = convert(column, Kind.NOMINAL)  # free text has no distance
    return replace(column, role=role)


def _usual_role(column: Column) -> Role:
    return Role.IGNORED if (column.natural_kind or column.kind) in (Kind.TEXT, Kind.DATE) else Role.FEATURE
