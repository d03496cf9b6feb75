"""Giving columns their roles, with one class and one group at most."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.roles import names
from lvqstudio.data.roles.case_kinds import is_free_text, with_lone_text
from lvqstudio.data.roles.likely_class import can_be_classes, guess_class
from lvqstudio.data.roles.stems import subjects_note
from lvqstudio.data.roles.subjects import find_subjects, with_stems
from lvqstudio.data.table import Note, Remedy, Step, Table
from lvqstudio.data.values.convert import convert
from lvqstudio.errors import InputError
from lvqstudio.phrases import joined, listed, shown

_MOST_CANDIDATES = 200


def set_role(table: Table, columns: Iterable[str], role: Role) -> Table:
    """Give columns a role. A former class or group goes back to its usual role."""
    changed = _with_roles(table, columns, role)
    return place_subjects(changed) if _class_name(changed) != _class_name(table) and role is Role.CLASS else changed


@dataclass(frozen=True)
class SetRole(Step):
    columns: tuple[str, ...]
    role: Role

    @property
    def title(self) -> str:
        return f"Role of {listed(self.columns, 2)}: {'ID' if self.role is Role.ID else self.role}"

    def __call__(self, table: Table) -> Table:
        return set_role(table, self.columns, self.role)


def role_choice(label: str, columns: Sequence[str], role: Role) -> Remedy:
    return Remedy(label, edit=SetRole(tuple(columns), role))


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
    guessed, excluded = _class_name(table), {*ignore, *grouped, *features}
    # The guess rests on which column is last, so it is made again when that one goes.
    guess_again = guessed is not None and not excluded.isdisjoint([guessed, table.columns[-1].name])
    if guess_again:
        table = table.with_columns(_demote(column) for column in table.with_role(Role.CLASS))
    table = _with_roles(table, ignore, Role.IGNORED)
    if class_name is not None:
        table = _with_roles(table, [class_name], Role.CLASS)
    elif guess_again:
        table = with_guessed_class(table, excluded)
    if _class_name(table) != guessed:
        table = place_subjects(table, excluded)
    table = _with_roles(_with_roles(table, grouped, Role.GROUP), features, Role.FEATURE)
    return with_lone_text(table, excluded)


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
    if column.is_missing().all():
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
    guess = guess_class(allowed) if allowed else None
    if guess is None:
        return table
    name, rivals = guess.column.name, [column.name for column in guess.rivals]
    choices = [role_choice(f"Use {shown(rival)}", [rival], Role.CLASS) for rival in rivals]
    table = _with_roles(table, [name], Role.CLASS)
    others = f" It could also be {joined(map(shown, rivals), 'or')}." if rivals else ""
    if guess.in_doubt and table.column(name).kind is Kind.NUMERIC:
        text = f"Which column is the class? “{name}” was taken, but it holds numbers on a scale.{others}"
    elif guess.in_doubt:
        text = f"Which column is the class? “{name}” was taken.{others}"
        choices.insert(0, role_choice(f"Keep {shown(name)}", [name], Role.CLASS))
    elif guess.column is not allowed[-1]:
        text = f"“{name}” was taken as the class, although it is not the last column.{others}"
    else:
        return table
    return table.with_notes(Note(text, tuple(choices), (name,), is_question=guess.in_doubt))


def place_subjects(table: Table, excluded: Container[str] = ()) -> Table:
    """Make the column that names the subjects the group, unless the user chose one. Similar columns become IDs."""
    # A group that was guessed under another class is guessed again.
    table = table.with_columns(_demote(column) for column in table.with_role(Role.GROUP) if column.is_guessed)
    candidates = [
        column
        for column in table.columns
        if column.name not in excluded
        and (column.role in (Role.FEATURE, Role.ID) or (column.role, column.kind) == (Role.IGNORED, Kind.TEXT))
    ]
    found = find_subjects(table, candidates)
    ids, group = [column.name for column in found.ids], found.group
    if group and table.with_role(Role.GROUP):
        ids, group = [*ids, group.name], None
    ids = [name for name in dict.fromkeys(ids) if table.column(name).role is not Role.ID]
    if ids:
        table = _with_roles(table, ids, Role.ID).with_notes(id_note(ids))
    if group is None:
        return table
    about = (group.name,)
    choices = [role_choice("Use as an ID", about, Role.ID)]
    if group.kind is not Kind.TEXT:
        choices.append(role_choice("Use as a feature", about, Role.FEATURE))
    table = table.with_columns([replace(group, role=Role.GROUP, is_guessed=True)])
    return table.with_notes(Note(subjects_note(group), tuple(choices), about))


def id_note(columns: Sequence[str]) -> Note:
    text = f"Taken as an ID and not used for training: {listed(columns)}."
    return Note(text, (role_choice("Use as a feature", tuple(columns), Role.FEATURE),), tuple(columns))


def _class_name(table: Table) -> str | None:
    return table.class_column.name if table.class_column else None


def _with_roles(table: Table, columns: Iterable[str], role: Role) -> Table:
    chosen = [_with_role(table.column(name), role) for name in columns]
    if not chosen:
        return table
    if role not in (Role.CLASS, Role.GROUP):
        return table.with_columns(chosen)
    if len(chosen) > 1:
        raise InputError(f"Only one column can be the {role}. Choose one of {listed(c.name for c in chosen)}.")
    [column] = chosen
    if role is Role.GROUP and column.kind is Kind.TEXT:
        column = with_stems(table, column)
    # Subjects stay out of the features when the user prefers another group.
    former = [_with_role(c, Role.ID) if c.is_guessed else _demote(c) for c in table.with_role(role)]
    return table.with_columns([*former, column])


def _demote(column: Column) -> Column:
    """A former class or group in the role that it would otherwise have."""
    is_id = column.role is Role.GROUP and (column.kind is Kind.TEXT or names.is_subject_name(column.name))
    return _with_role(column, Role.ID if is_id else _usual_role(column))


def _with_role(column: Column, role: Role) -> Column:
    if role is Role.CLASS:
        if column.kind is not Kind.NOMINAL and can_be_classes(column):
            column = replace(convert(column, Kind.NOMINAL), natural_kind=column.kind)
    elif column.natural_kind:
        column = convert(column, column.natural_kind)
    if role is Role.FEATURE and column.kind is Kind.TEXT and not is_free_text(column.as_role(role)):
        column = convert(column, Kind.NOMINAL)  # it holds codes or labels, and no words to learn from
    return column.as_role(role)


def _usual_role(column: Column) -> Role:
    return Role.IGNORED if (column.natural_kind or column.kind) in (Kind.TEXT, Kind.DATE) else Role.FEATURE
