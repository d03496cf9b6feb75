"""A second table whose classes are known, as a test of a model."""

from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.data.column import Kind, Role
from lvqstudio.data.sequences import require_steady
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import convert
from lvqstudio.data.values.labels import positions
from lvqstudio.engine.arrays import Indices
from lvqstudio.errors import InputError
from lvqstudio.model.fingerprints import Fingerprints


@dataclass(frozen=True, eq=False)
class LabelledCases:
    """The rows of a test table that have a class. Classes that training never saw come last."""

    table: Table
    classes: tuple[str, ...]
    rows: Indices
    truth: Indices
    left_out: int = 0  # rows that are not among these, because the model was trained on them
    is_training_data: bool | None = False  # it was trained on all of them; None if it cannot tell on which

    @classmethod
    def of(cls, table: Table, class_name: str, known: tuple[str, ...]) -> "LabelledCases":
        require_steady(table, class_name)
        [at] = positions([class_name], list(table.by_name))
        if at < 0 or table.columns[at].is_missing().all():
            raise InputError(
                f"{table.name} has no classes in a column “{class_name}”, so it cannot test the model. "
                "Add that column, or test in another way."
            )
        column = convert(table.columns[at], Kind.NOMINAL)
        is_tested = ~column.is_missing()
        if table.weights is not None:
            is_tested &= table.weights > 0
        rows = np.flatnonzero(is_tested)
        codes = positions(column.levels, known)
        unseen = np.flatnonzero((codes < 0) & (column.counts() > 0))
        codes[unseen] = len(known) + np.arange(len(unseen))
        others = {c.name: c.role if c.role is Role.TEXT else Role.FEATURE for c in table.columns}
        roles = [replace(c, role=Role.CLASS if c.name == column.name else others[c.name]) for c in table.columns]
        classes = known + tuple(column.levels[code] for code in unseen)
        return cls(replace(table, columns=tuple(roles)), classes, rows, codes[column.values[rows]])

    def unseen(self, fingerprints: Fingerprints | None) -> "LabelledCases":
        """Without the rows that were trained on, unless no other is left."""
        seen = fingerprints.trained_on(self.table, self.rows) if fingerprints else None
        if seen is None or seen.all():
            return replace(self, is_training_data=None if seen is None else True)
        return replace(self, rows=self.rows[~seen], truth=self.truth[~seen], left_out=int(seen.sum()))
