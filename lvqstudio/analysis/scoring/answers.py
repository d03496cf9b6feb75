"""Every answer of a test as a table, so that its metrics can be checked, or others worked out."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lvqstudio.analysis.scoring.evaluation import Evaluation, answer_column
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Table, distinct_names


def answers_table(evaluation: Evaluation) -> Table:
    """A line for each tested row and repeat, with any ID and group. Rows, folds and repeats count from 1."""
    table, rows, classes = evaluation.table, evaluation.rows, evaluation.classes
    added = [Column("row", Kind.NUMERIC, rows + 1.0), *_fold_columns(evaluation)]
    if table.weights is not None:
        added.append(Column("weight", Kind.NUMERIC, evaluation.row_weights))
    added += [Column("true class", Kind.NOMINAL, evaluation.truth, classes)]
    added += [answer_column("predicted", evaluation.predicted, classes)]
    if evaluation.probabilities is not None:
        by_class = zip(classes, evaluation.probabilities.T, strict=False)  # an unseen class has no probability
        added += [Column(f"p({name})", Kind.NUMERIC, each.astype(np.float64)) for name, each in by_class]
    naming = [column for column in table.columns if column.role in (Role.ID, Role.GROUP, Role.SEQUENCE)]
    names = distinct_names(column.name for column in (*added, *naming))[len(added) :]
    own = [replace(column.take(rows).as_role(Role.ID), name=name) for column, name in zip(naming, names, strict=True)]
    return Table(table.name, (added[0], *own, *added[1:]))


def _fold_columns(evaluation: Evaluation) -> list[Column]:
    if evaluation.folds is None:
        return []
    folds = pd.Series(evaluation.folds)  # they are numbered on through the repeats
    repeats = folds.groupby(evaluation.rows).rank(method="first")
    within = folds - folds.groupby(repeats).transform("min") + 1
    return [Column("fold", Kind.NUMERIC, within.to_numpy(float)), Column("repeat", Kind.NUMERIC, repeats.to_numpy())]
