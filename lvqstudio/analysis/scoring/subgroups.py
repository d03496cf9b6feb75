"""The metrics of one test within subgroups of its cases, such as sites, sexes or instruments."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lvqstudio.analysis.scoring import metrics
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.data.values.convert import convert
from lvqstudio.engine.arrays import Floats
from lvqstudio.errors import InputError
from lvqstudio.parallel.cancellation import check

_MOST_LABELS, _MOST_NUMBERS = 100, 12
_PROBED_ROWS = 200
_FEWEST = 5  # with fewer cases behind it, a metric is not shown
_FEW = 20
SUBGROUPS_HELP = (
    "The same model and threshold, on each subgroup's share of the tested cases, with 95 % CIs. A metric that rests "
    f"on fewer than {_FEWEST} cases is not shown. Subgroups differ by chance too, so compare the intervals; and "
    "accuracy and the Brier score also depend on how common each class is."
)


@dataclass(frozen=True, eq=False)
class Subgroup:
    name: str
    evaluation: Evaluation

    @property
    def counts(self) -> list[int]:
        """The cases of each class, whatever their weights and however often they were tested."""
        once = np.unique(self.evaluation.rows, return_index=True)[1]
        return list(map(int, np.bincount(self.evaluation.truth[once], minlength=len(self.evaluation.classes))))


def subgroup_columns(evaluation: Evaluation, with_personal: bool = False) -> list[str]:
    """The columns that divide the tested cases into a few subgroups, those with labels first.

    One whose values may name a person, such as the groups, comes last, and must stay out of a report.
    """
    table, rows = evaluation.table, np.flatnonzero(np.bincount(evaluation.rows))
    names = []
    for column in sorted(table.columns, key=lambda column: (column.is_personal, column.kind is not Kind.NOMINAL)):
        check()
        if column.role in (Role.CLASS, Role.TEXT) or (column.is_personal and not with_personal):
            continue
        most = min(_MOST_NUMBERS if column.kind is Kind.NUMERIC else _MOST_LABELS, len(rows) // _FEWEST)
        if len(pd.unique(column.values[rows[:_PROBED_ROWS]])) <= most + 1 and 2 <= column.take(rows).distinct() <= most:
            names.append(column.name)
    return names


def subgroups(evaluation: Evaluation, name: str) -> list[Subgroup]:
    """One for each value of the column, and a last one for the cases that have none."""
    column = evaluation.table.column(name).take(evaluation.rows)
    if (count := column.distinct()) > _MOST_LABELS:
        raise InputError(
            f"“{name}” has {count:,} values, too many for subgroups. Choose a column with up to {_MOST_LABELS}."
        )
    column = convert(column, Kind.NOMINAL)
    if column.role is Role.GROUP and not column.suffix_parts:
        evaluation = replace(evaluation, groups=None)  # each result then speaks of one group, and not of all such
    labels = [*column.levels, "(missing)"]
    codes = sorted(np.unique(column.values).tolist(), key=lambda code: code < 0)
    return [Subgroup(labels[code], evaluation.among(np.flatnonzero(column.values == code))) for code in codes]


def subgroup_table(evaluation: Evaluation, name: str) -> Table:
    """A line for each subgroup and a last one for all, as text with intervals."""
    parts = [*subgroups(evaluation, name), Subgroup("All", evaluation)]
    counts = np.array([part.counts for part in parts], float)
    columns = [metrics.text_column(name, [part.name for part in parts]), Column("n", Kind.NUMERIC, counts.sum(axis=1))]
    cases, at = counts.sum(axis=1), evaluation.positive
    smaller_side = np.sort(counts, axis=1)[:, -2:][:, 0]  # an AUC needs two classes
    # Each metric, with the class that it is about and the cases that it rests on.
    shown = [(metrics.ACCURACY, 0, cases), (metrics.auc_metric(evaluation), 0, smaller_side)]
    if evaluation.is_binary:
        columns.append(Column(f"n ({evaluation.classes[at]})", Kind.NUMERIC, counts[:, at]))
        shown += [(metrics.SENSITIVITY, at, counts[:, at]), (metrics.SPECIFICITY, at, cases - counts[:, at])]
    else:
        shown.append((metrics.BALANCED_ACCURACY, 0, smaller_side))
    for metric, label, behind in (*shown, (metrics.brier_metric(evaluation), 0, cases)):
        check()
        pairs = zip(parts, behind, strict=True)
        texts = [metric.texts(part.evaluation)[label] if count >= _FEWEST else "–" for part, count in pairs]
        columns.append(metrics.text_column(metric.name, texts))
    notes = [_note(each, counts[-1]) for each in counts]
    if any(notes):
        columns.append(metrics.text_column("Note", notes))
    names = distinct_names(column.name for column in columns)
    return Table("subgroups", tuple(replace(column, name=n) for column, n in zip(columns, names, strict=True)))


def _note(counts: Floats, of_all: Floats) -> str:
    """Why a subgroup's metrics cannot be taken at face value."""
    present, classes = np.count_nonzero(counts), np.count_nonzero(of_all)
    if counts.sum() < _FEW:
        return "Few cases"
    if present < classes:
        return f"Only {present} of {classes} classes"
    return "Few of a class" if counts[counts > 0].min() < _FEW / 2 else ""
