"""The columns that training was offered and did not keep."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table
from lvqstudio.data.values.labels import positions
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.model import json_values
from lvqstudio.model.encoding.features import Feature, dimension_starts, matching_columns, numbers

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class UnusedColumns:
    """They play no part in any answer, and no new file needs them. A prototype still has a typical value in each."""

    features: tuple[Feature, ...]
    places: Indices  # ascending, among all the columns that training was offered
    values: Floats  # a line for each prototype, by dimension, in the table's units; NaN where none is known

    @classmethod
    def typical(
        cls, columns: list[Column], features: tuple[Feature, ...], places: Indices, members: list[Indices]
    ) -> "UnusedColumns":
        """With the medians, or the shares of the categories, among the rows for which each prototype stands."""
        pairs = zip(columns, features, strict=True)
        features = tuple(Feature(c.name, Kind.TEXT) if c.kind is Kind.TEXT else feature for c, feature in pairs)
        starts = dimension_starts(features)
        values = np.full((len(members), starts[-1]), np.nan)  # a text has no typical value
        numeric = [at for at, feature in enumerate(features) if feature.kind in (Kind.NUMERIC, Kind.DATE)]
        rows = np.concatenate(members)
        ends = np.cumsum([len(own) for own in members])[:-1]
        if numeric:
            lines = np.array([numbers(columns[at], rows) for at in numeric], float)
            values[:, starts[numeric]] = [quantiles(own, [0.5], exact=True)[0] for own in np.split(lines, ends, axis=1)]
        for at in np.flatnonzero([feature.kind is Kind.NOMINAL for feature in features]):
            dimensions = features[at].dimensions_of(columns[at])[columns[at].values[rows]]
            chosen = dimensions[:, None] == np.arange(len(features[at].categories))
            values[:, starts[at] : starts[at + 1]] = [own.mean(axis=0).round(6) for own in np.split(chosen, ends)]
        return cls(features, places, values)

    @classmethod
    def from_entry(cls, entry: dict[str, Any], prototypes: int, used: int) -> "UnusedColumns":
        features = tuple(Feature.from_entry(each, may_be_text=True) for each in entry["columns"])
        places = json_values.indices(entry["places"], len(features), range(len(features) + used))
        if not features or (np.diff(places) <= 0).any():
            raise ValueError("its unused columns are out of order")
        values = json_values.numbers(entry["values"], (prototypes, dimension_starts(features)[-1]), True)
        return cls(features, places, values)

    def entry(self) -> dict[str, Any]:
        columns = [feature.entry() for feature in self.features]
        return {"columns": columns, "places": self.places.tolist(), "values": json_values.for_json(self.values)}

    def take(self, prototypes: Indices) -> "UnusedColumns":
        return replace(self, values=self.values[prototypes])

    def with_case(self, table: Table, row: int, like: int) -> "UnusedColumns":
        """With a last prototype that has this row's values. Where the row has none, it gets those of `like`."""
        values, starts = self.values[like].copy(), dimension_starts(self.features)
        found = np.flatnonzero(positions((feature.name for feature in self.features), list(table.by_name)) >= 0)
        if len(found):
            features = tuple(self.features[at] for at in found)
            [own] = self.typical(matching_columns(features, table), features, found, [np.array([row])]).values
            for at, cells in zip(found, np.split(own, dimension_starts(features)[1:-1]), strict=True):
                is_known = cells.any() if self.features[at].kind is Kind.NOMINAL else not np.isnan(cells[0])
                if is_known:
                    values[starts[at] : starts[at + 1]] = cells
        return replace(self, values=np.vstack([self.values, values]))

    def merge(self, of_used: list[Item], of_unused: list[Item]) -> list[Item]:
        """From an item for each used column and one for each of these, to the order of the table."""
        is_unused = np.isin(np.arange(len(of_used) + len(of_unused)), self.places)
        used, unused = iter(of_used), iter(of_unused)
        return [next(unused if flag else used) for flag in is_unused.tolist()]
