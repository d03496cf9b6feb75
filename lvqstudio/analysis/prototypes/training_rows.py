"""The rows that a model was trained on, as that model sees them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.column import Role
from lvqstudio.data.roles.assignment import without_class
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import Points, Sequences, dense, sparse
from lvqstudio.engine.warping import Warping
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task

_MOST_ROWS, _MOST_CELLS = 20_000, 1_000_000
_TERMS_PER_DOCUMENT = 200
_MOST_DETAILS, _LONGEST_DETAIL = 8, 80


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """The cases that a model was trained on, as it sees them.

    Counts are over all rows. Spreads and neighbours come from an even sample of a long table.
    """

    model: Model
    task: Task
    sample: Indices
    x: Points  # the sample, encoded
    _read_values: Callable[[], Floats]  # cached, so that edited copies of the model share the work
    _unedited: Floats  # the prototypes of the model that these rows were first seen by

    @classmethod
    def of(cls, model: Model, table: Table) -> "TrainingRows":
        task = Task.of(table if model.has_classes else without_class(table), needs_class=False)
        width = _TERMS_PER_DOCUMENT if task.kind.is_text else model.encoding.width
        most = int(np.clip(_MOST_CELLS // width, 300, _MOST_ROWS))
        sample = task.rows
        if len(sample) > most:
            sample = np.sort(np.random.default_rng(0).choice(sample, most, replace=False))
        encoding = model.encoding.cross_fitted(task)

        @cache
        def read_values() -> Floats:
            return np.vstack([values for _, values in encoding.dimension_values(task.table, sample)])

        return cls(
            model,
            task,
            sample,
            encoding.encode(task.table, sample, float),
            read_values,
            model.codebook.prototypes,
        )

    @property
    def values(self) -> Floats:
        """The sample's dimensions in the table's units, NaN where missing. Sequences are stretched to one length."""
        return self._read_values()

    def seen_by(self, model: Model) -> "TrainingRows":
        """The same rows for an edited copy of the model."""
        return replace(self, model=model)

    def without(self, rows: Indices) -> "TrainingRows":
        """With a sample that lacks these rows, for finding the neighbours that a fold's model knew."""
        kept = np.flatnonzero(~np.isin(self.sample, rows))
        return replace(self, sample=self.sample[kept], x=self.x[kept], _read_values=cache(lambda: self.values[kept]))

    def is_edited(self) -> NDArray[np.bool_]:
        """Whether each of the prototypes' values has since been typed, or taken from a real case."""
        prototypes = self.model.codebook.prototypes
        if prototypes.shape == self._unedited.shape:
            return np.asarray(prototypes != self._unedited)
        return np.array([(line != self._unedited).all(axis=0) for line in prototypes])

    @cached_property
    def y(self) -> Indices:
        return self.task.y[self.sample]

    @cached_property
    def winners(self) -> Indices:
        """The nearest prototype of each row of the table; -1 for a row with no class."""
        if not self.model.kind.condenses:  # the prototypes are these rows, in their order
            return np.where(self.task.y < 0, -1, np.cumsum(self.task.y >= 0) - 1)
        if len(self.sample) < len(self.task.rows):
            return np.where(self.task.y < 0, -1, self.model.winners(self.task.table))
        winners = np.full(len(self.task.y), -1)
        winners[self.sample] = self.model.encoded_codebook.in_float32().winners(self.x.astype(np.float32))
        return winners

    @cached_property
    def votes(self) -> Floats:
        """The weight of the rows of each class that each prototype wins."""
        rows, count = self.task.rows, len(self.model.classes)
        cells = self.winners[rows] * count + self.task.y[rows]
        totals = np.bincount(cells, self.task.weights[rows], len(self.model.codebook) * count)
        return totals.reshape(-1, count).astype(float)

    @cached_property
    def accuracy(self) -> float:
        """On these very rows, and so optimistic."""
        if replace(self.model, rule=self.model.rule.without_reject()).answers_by_nearest:
            return float(self.votes[np.arange(len(self.votes)), self.model.codebook.labels].sum() / self.votes.sum())
        is_right = self.model.decide(self.x, may_reject=False) == self.y
        return float(np.average(is_right, weights=self.task.weights[self.sample]))

    def own_rows(self, prototype: int) -> NDArray[np.bool_]:
        """Those of the sample that are of its class; where there are no classes, those that it wins."""
        if self.model.has_classes:
            return np.asarray(self.y == self.model.codebook.labels[prototype])
        return np.asarray(self.winners[self.sample] == prototype)

    def name(self, row: int) -> str:
        table = self.task.table
        names = (cell_text(column, row) for column in table.columns if column.names_cases)
        group = "".join(f" of {cell_text(column, row)}" for column in table.with_role(Role.GROUP))
        return next((name for name in names if name), f"row {row + 1:,}{group}")

    def described(self, row: int) -> str:
        name = self.name(row)
        return f"{name} ({self.model.classes[self.task.y[row]]})" if self.model.has_classes else name

    def details(self, row: int) -> str:
        columns = (self.task.features if self.task.kind.is_vector else self.task.table.columns)[:_MOST_DETAILS]
        cells = [f"{column.title}: {cell_text(column, row)[:_LONGEST_DETAIL] or '?'}" for column in columns]
        return "\n".join([self.described(row), f"Nearest prototype: {self.model.names[self.winners[row]]}", *cells])

    def nearest(self, x: Points, prototype: int, count: int, label: int | None = None) -> Indices:
        """The rows nearest to an encoded point, by this prototype's distance; those with the `label` first."""
        metric = self.model.codebook.metric.take(np.array([prototype]))
        if isinstance(x, Sequences):
            metric, x = Warping.of(x), x.frames[x.starts[0] : x.stops[0]].reshape(1, -1)
        if self.task.kind.is_text:  # by the terms that they share, or the emptiest documents would be near to all
            distances = -(sparse(self.x) @ self.model.codebook.apply_relevances(prototype, dense(x)[0]))
        else:
            distances = metric.distances(dense(x), self.x)[0]
        return self.sample[np.lexsort((distances, self.y != label))[:count]]
