"""The rows that the columns are summarised over."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.errors import InputError
from lvqstudio.model.task import Task


@dataclass(frozen=True, eq=False)
class Cases:
    """The rows that have a class and a weight, class by class. A table without classes has them all in one."""

    classes: tuple[str, ...]  # empty if there are none
    rows: Indices
    y: Indices
    weights: Floats
    groups: Indices | None  # subjects, copies or sequences

    @classmethod
    def of(cls, table: Table) -> "Cases":
        weights = np.ones(len(table)) if table.weights is None else table.weights
        try:
            task = Task.of(table)
        except InputError:
            rows = np.flatnonzero(weights > 0)
            return cls((), rows, np.zeros(len(rows), np.intp), weights[rows], None)
        y, groups = task.y, task.groups
        if frames := task.table.frames:
            y, groups = y[frames.owners], frames.owners if groups is None else groups[frames.owners]
        rows = np.flatnonzero((y >= 0) & (weights > 0))
        rows = rows[np.argsort(y[rows], kind="stable")]
        return cls(task.classes, rows, y[rows], weights[rows], None if groups is None else groups[rows])

    def thinned(self, about: int) -> "Cases":
        """Rows spread evenly over each class."""
        step, places = len(self.rows) // about + 1, np.arange(len(self.rows))
        kept = np.concatenate([places[span][::step] for span in self.spans])
        groups = None if self.groups is None else self.groups[kept]
        return Cases(self.classes, self.rows[kept], self.y[kept], self.weights[kept], groups)

    @cached_property
    def spans(self) -> list[slice]:
        """Where each class lies among `rows`."""
        edges = np.searchsorted(self.y, np.arange(max(len(self.classes), 1) + 1)).tolist()
        return [slice(start, stop) for start, stop in pairwise(edges)]

    @cached_property
    def sizes(self) -> Floats:
        """The weight of each class."""
        return np.array([self.weights[span].sum() for span in self.spans])

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    @cached_property
    def worth(self) -> Floats:
        """How many independent rows a unit of weight is worth (Kish): a line for each class, and one for its rest.

        The rows of a group count as one, which errs on the wide side.
        """
        squares = np.array([self._squared_weights(span) for span in self.spans])
        return np.stack([self.sizes / squares, (self.sizes.sum() - self.sizes) / (squares.sum() - squares)])

    def _squared_weights(self, span: slice) -> float:
        if self.groups is None:
            return float(self.weights[span] @ self.weights[span])
        totals = np.bincount(np.unique(self.groups[span], return_inverse=True)[1], self.weights[span])
        return float(totals @ totals)
