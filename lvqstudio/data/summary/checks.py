"""Warnings about what would mislead training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvqstudio.data.column import Column, Kind, Role, RowIndex
from lvqstudio.data.copies import originals
from lvqstudio.data.hashes import row_hashes
from lvqstudio.data.preparation.steps import LeaveOutClasses, LeaveOutUnlabelled
from lvqstudio.data.roles.assignment import require_class, role_choice
from lvqstudio.data.roles.subject_evidence import FEWEST_SUBJECTS
from lvqstudio.data.table import Note, Remedy, RowFilter, Table
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed, percent, row_count, shown

FEWEST_ROWS = 5
STRONG_IMBALANCE = 10
SAMPLED_ROWS = 5000
CELLS_PER_STEP = 200_000


def warnings(table: Table, with_counts: bool = True) -> tuple[Note, ...]:
    """There are none for a table without a usable class: `require_class` says what is wrong with that.

    A report has the counts of the classes and of the unlabelled rows already, and so does without those.
    """
    try:
        classes = require_class(table)
    except InputError:
        return ()
    features = [column for column in table.with_role(Role.FEATURE) if column.kind is not Kind.TEXT]
    notes: list[Note] = []
    if not table.with_role(Role.SEQUENCE):  # frames are not cases, so these checks would mislead
        notes += [*_giveaway_notes(features, classes), *_copies(table)]
    counts = (*_imbalance(classes), *_unlabelled(classes)) if with_counts else ()
    return (*notes, *_small_classes(classes), *counts)


@dataclass(frozen=True)
class LeaveOutDuplicates(RowFilter):
    @property
    def title(self) -> str:
        return "Leave out the copies of rows"

    def for_model(self, table: Table) -> None:
        return None

    def left_out(self, table: Table) -> NDArray[np.bool_]:
        return _repeated_rows(table)

    def __call__(self, table: Table) -> Table:
        return table.without_rows(self.left_out(table), "that repeated an earlier row")


def _comparable(columns: Sequence[Column], rows: RowIndex) -> NDArray[np.float64]:
    """A row of floats for each column, in which missing values are equal to each other."""
    values = np.array([column.values[rows].astype(float) for column in columns]) + 0.0
    values[np.isnan(values)] = np.inf
    return np.asarray(values)


def in_steps(columns: Sequence[Column], rows: int) -> Iterator[Sequence[Column]]:
    step = CELLS_PER_STEP // rows + 1
    return (columns[start : start + step] for start in range(0, len(columns), step))


def giveaways(features: Sequence[Column], classes: Column) -> list[Column]:
    """Sort shuffled rows by a column. If it gives the class away, neighbours hardly ever differ in class."""
    labelled = np.flatnonzero(classes.values >= 0)
    rows = np.random.default_rng(0).choice(labelled, min(len(labelled), SAMPLED_ROWS), replace=False)
    labels = classes.values[rows]
    shares = np.bincount(labels) / len(rows)
    by_chance = len(rows) * (1 - (shares**2).sum())
    if by_chance < 15 or np.count_nonzero(shares) > len(rows) / 5:
        return []  # with so few rows in a class, a column can sort them by luck
    found: list[Column] = []
    for columns in in_steps(features, len(rows)):
        values = _comparable(columns, rows)
        order = values.argsort(axis=1, kind="stable")
        values = np.take_along_axis(values, order, axis=1)
        tied, differ = values[:, 1:] == values[:, :-1], np.diff(labels[order]) != 0
        nominal = np.array([column.kind is Kind.NOMINAL for column in columns])
        # Labels may be subjects with only two rows each. Tied missing values would say nothing about those.
        repeat = (tied.mean(axis=1) > 0.8) | (nominal & ((tied & (values[:, 1:] >= 0)).mean(axis=1) > 0.45))
        as_codes = repeat & ((differ & tied).sum(axis=1) <= 0.02 * by_chance)
        as_ranges = differ.sum(axis=1) < np.count_nonzero(shares) + 0.02 * by_chance
        found += [columns[i] for i in np.flatnonzero(as_codes | (as_ranges & ~nominal)).tolist()]
    return found


def _giveaway_notes(features: list[Column], classes: Column) -> Iterator[Note]:
    if found := giveaways(features, classes):
        about = tuple(column.name for column in found)
        choices = [role_choice("Ignore for training", about, Role.IGNORED)]
        if groups := [c.name for c in found if len(c.levels) >= FEWEST_SUBJECTS * classes.distinct()]:
            choices.append(role_choice(f"Make {shown(groups[0])} the group", groups[:1], Role.GROUP))
        subject = "alone gives" if len(found) == 1 else "each give"
        yield Note(
            f"{listed(about)} {subject} the class away. A column that was made from the class, or that will "
            "not be known for new cases, makes the results look better than they are.",
            tuple(choices),
            about,
        )


def _repeated_rows(table: Table) -> NDArray[np.bool_]:
    """The rows whose features and class are those of an earlier row."""
    used = [column for column in table.columns if column.role in (Role.FEATURE, Role.TEXT, Role.SERIES, Role.CLASS)]
    return pd.Series(row_hashes(used)).duplicated().to_numpy() if used else np.zeros(len(table), bool)


def _copies(table: Table) -> Iterator[Note]:
    learned_from = table.with_role(Role.TEXT) or table.with_role(Role.SERIES) or table.with_role(Role.FEATURE)
    if originals(table, learned_from, require_class(table).values) is None:
        return
    if (count := int(_repeated_rows(table).sum())) >= min(5, 0.01 * len(table)):
        yield Note(
            f"The table has {row_count(count)} with the same features and class as an earlier row. Copies are kept "
            "in one fold, so they do not flatter a test, but each of them counts in training and in the figures.",
            (Remedy("Leave out the copies", edit=LeaveOutDuplicates()),),
        )


def _small_classes(classes: Column) -> Iterator[Note]:
    counts = classes.counts()
    small = [level for level, count in zip(classes.levels, counts, strict=True) if 0 < count < FEWEST_ROWS]
    if small:
        subject = f"Class {listed(small)} has" if len(small) == 1 else f"Classes {listed(small)} have"
        leave_out = Remedy("Leave out", edit=LeaveOutClasses(tuple(small)))
        yield Note(
            f"{subject} fewer than {FEWEST_ROWS} rows, too few to learn from and to test on. "
            "Add rows, merge classes, or leave the small ones out.",
            (leave_out,) if np.count_nonzero(counts >= FEWEST_ROWS) > 1 else (),
        )


def _imbalance(classes: Column) -> Iterator[Note]:
    counts = classes.counts()
    present = np.flatnonzero(counts >= FEWEST_ROWS)
    if len(present) < 2:
        return
    largest, smallest = present[counts[present].argmax()], present[counts[present].argmin()]
    share = counts[largest] / counts.sum()
    if counts[largest] >= STRONG_IMBALANCE * counts[smallest] or share >= 0.9:
        majority = f"Always predicting the majority class would have an accuracy of {percent(share)}. "
        yield Note(
            f"The classes are far from equal in size: “{classes.levels[largest]}” has "
            f"{row_count(counts[largest])} and “{classes.levels[smallest]}” has {counts[smallest]:,}. "
            f"{majority if share > 0.5 else ''}Look at each class and not only at the accuracy. To make rare "
            "classes count as much as common ones, set “Class weights” on the Train page to “Balanced” "
            "(class_weights=balanced)."
        )


def _unlabelled(classes: Column) -> Iterator[Note]:
    if count := int(classes.is_missing().sum()):
        yield Note(
            f"The class is missing in {row_count(count)}. Such rows are not used for training or testing.",
            (Remedy("Leave them out of the table", edit=LeaveOutUnlabelled()),),
        )
