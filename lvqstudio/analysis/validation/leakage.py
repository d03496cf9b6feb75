"""What may still flatter a test, or keep a class from being tested, in sentences that stand beside its result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lvqstudio.analysis.scoring.caution import Caution, optimistic
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.roles.stems import subjects_of
from lvqstudio.data.roles.subjects import find_subjects
from lvqstudio.data.summary.checks import giveaways
from lvqstudio.data.table import Table
from lvqstudio.data.values.labels import positions
from lvqstudio.engine.arrays import Indices
from lvqstudio.engine.splits import groups_per_class
from lvqstudio.errors import InputError
from lvqstudio.model.groups import subject_codes
from lvqstudio.model.task import Task
from lvqstudio.phrases import listed, row_count

_NEGLIGIBLE = 0.01  # of the tested rows


def fold_cautions(task: Task, tests: Sequence[Indices]) -> Iterator[Caution]:
    yield from _untestable_classes(task)
    yield from giveaway_cautions(task)
    if count := task.source.hand_picked:
        yield optimistic(
            f"{row_count(count)} {'was' if count == 1 else 'were'} left out by hand. If the reason was a wrong answer "
            "or an odd place on the map, this result is optimistic."
        )
    where = "in several folds" if len(tests) > 1 else "on both sides of the split"
    for column in _subject_columns(task):
        if count := len(split_groups(task, tests, subject_codes(column))):
            yield _split_subjects(column, count, where)
    if task.originals is not None:
        tested = np.unique(np.concatenate(tests))
        count = int(np.isin(task.originals[tested], split_groups(task, tests, task.originals)).sum())
        if count >= _NEGLIGIBLE * len(tested):
            copies = task.kind.count(count)
            yield optimistic(f"This result is optimistic: {copies} were tested by a model that knew a copy.")


def shared_subject_cautions(task: Task, test: Table, rows: Indices) -> Iterator[Caution]:
    for own in _subject_columns(task):
        theirs = matching_column(own, test)
        in_both = _names(own, task.rows) & _names(theirs, rows) if theirs else set()
        if in_both:
            # Another file may number its own subjects in the same way.
            yield _split_subjects(own, len(in_both), "in both files", "may be")


def giveaway_cautions(task: Task) -> Iterator[Caution]:
    used = {column.name for column in task.features if column.kind is not Kind.TEXT}
    features = [column for column in task.table.with_role(Role.FEATURE) if column.name in used]
    if task.table.class_column and (found := giveaways(features, task.table.class_column)):
        gives = "alone gives" if len(found) == 1 else "each give"
        yield optimistic(
            f"{listed((column.name for column in found), 3)} {gives} the class away. If such a column was made from "
            "the class, or will not be known for new cases, this result is optimistic."
        )


def require_testable(task: Task) -> None:
    """Refuse a test in which every answer would be wrong, because no class has a second subject to learn from."""
    if len(_classes_of_one_subject(task)) == len(task.classes):
        [group] = task.table.with_role(Role.GROUP)
        raise InputError(
            f"The classes of {task.table.name} cannot be tested, since each has a single subject in “{group.name}”: "
            "a model could tell those subjects apart, but not the classes. Add subjects, or choose another group if "
            "that column names none."
        )


def matching_column(column: Column, other: Table) -> Column | None:
    """The other table's column of subjects, read as this one is."""
    [at] = positions([column.name], list(other.by_name))
    return None if at < 0 else replace(other.columns[at], suffix_parts=column.suffix_parts)


def _untestable_classes(task: Task) -> Iterator[Caution]:
    if lone := _classes_of_one_subject(task):
        [group] = task.table.with_role(Role.GROUP)
        each = "it has" if len(lone) == 1 else "each has"
        yield Caution(
            f"{listed(lone)} cannot be tested, since {each} a single subject in “{group.name}”. While that subject "
            "is held out there is nothing to learn its class from, so its rows count as wrong."
        )


def _classes_of_one_subject(task: Task) -> list[str]:
    groups = task.table.with_role(Role.GROUP)
    if not groups:
        return []
    counts = groups_per_class(task.y[task.rows], subject_codes(groups[0])[task.rows])
    return [task.classes[label] for label in np.flatnonzero(counts == 1)]


def _subject_columns(task: Task) -> list[Column]:
    """The group, and any other column that seems to name subjects, whatever role the user gave it."""
    groups = task.table.with_role(Role.GROUP)
    others = [
        c for c in task.table.columns if c.role in (Role.FEATURE, Role.ID, Role.IGNORED) and c.kind is not Kind.DATE
    ]
    others = [column for column in others if column.name in task.source.by_name]  # not the names made for windows
    if any(group.is_guessed for group in groups):
        return list(groups)
    found = find_subjects(task.table, others).group
    return [*groups, found] if found else list(groups)


def split_groups(task: Task, tests: Sequence[Indices], groups: Indices) -> Indices:
    """The groups that some test holds out only in part."""
    names, members = np.unique(groups, return_inverse=True)
    sizes, is_split = np.bincount(members[task.rows], minlength=len(names)), np.zeros(len(names), bool)
    for tested in tests:
        held, counts = np.unique(members[tested], return_counts=True)
        is_split[held[counts < sizes[held]]] = True
    return np.asarray(names[is_split])


def _names(column: Column, rows: Indices) -> set[str]:
    codes, names = subjects_of(column.take(rows))
    return {names[code] for code in np.unique(codes[codes >= 0]).tolist()}


def _split_subjects(column: Column, count: int, where: str, verb: str = "is") -> Caution:
    have_rows = f"{'has' if count == 1 else 'have'} rows {where}"
    if column.role is Role.GROUP:
        return optimistic(f"This result {verb} optimistic: {count:,} of the groups in “{column.name}” {have_rows}.")
    return optimistic(
        f"This result may be optimistic: “{column.name}” seems to name subjects, and {count:,} {have_rows}."
    )
