"""The block of the text columns of a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from lvqstudio.catalogue.settings import Settings
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.errors import InputError
from lvqstudio.model import json_values
from lvqstudio.model.encoding.columns import CategoryBlock
from lvqstudio.model.encoding.features import Feature, RowIndex
from lvqstudio.model.encoding.scaling import Scaling
from lvqstudio.model.encoding.words.reading import Reading, fit_reading
from lvqstudio.model.task import Task
from lvqstudio.phrases import listed

_KEY = "text_columns"


@dataclass(frozen=True, eq=False)
class WordsBlock(CategoryBlock):
    """A text becomes a share for each class: how much it reads like that class. From there on it is as a category.

    So it is one column among the others, whose weight the distance learns, however many words it has.
    """

    is_raw = False
    note = "A text counts by how much its words are like those of each class."

    readings: tuple[Reading, ...]
    # Training rows, with the shares that they get instead. A model's own block has none.
    held_out: tuple[Indices, Floats] | None = field(default=None, kw_only=True)

    @classmethod
    def select(cls, columns: Sequence[Column], rows: RowIndex, settings: Settings) -> list[int]:
        return []  # it needs the classes, which only `fit_to` is given

    @classmethod
    def fit_to(cls, task: Task, rows: Indices) -> Self | None:
        places = np.flatnonzero([column.kind is Kind.TEXT for column in task.features])
        columns = [task.features[at] for at in places]
        if not columns:
            return None
        if not task.has_classes:
            raise InputError(
                f"The words in {listed(column.name for column in columns)} are weighed by what they tell of the "
                "class, and there is none. Choose a class, ignore the text, or read the rows as documents."
            )
        levels = tuple(f"like {name}" for name in task.classes)
        fitted = [fit_reading(task, column, rows) for column in columns]
        fill = np.concatenate([each.held_out.mean(axis=0, dtype=float) for each in fitted])
        features = tuple(Feature(column.name, Kind.NOMINAL, levels=levels) for column in columns)
        return cls(features, places, Scaling.of_shares(fill), tuple(each.reading for each in fitted))

    @classmethod
    def claim(cls, features: Sequence[Feature], document: dict[str, Any]) -> list[int]:
        places = [entry["column"] for entry in document.get(_KEY, ())]
        if places != sorted(set(places) & set(CategoryBlock.claim(features, document))):
            raise ValueError("its text columns are not among its columns")
        return list(json_values.indices(places, len(places), range(len(features)))) if places else []

    @classmethod
    def from_entry(
        cls, features: tuple[Feature, ...], places: Indices, scaling: Scaling, document: dict[str, Any]
    ) -> Self:
        pairs = zip(document[_KEY], features, strict=True)
        return cls(features, places, scaling, tuple(Reading.from_entry(e, len(f.categories)) for e, f in pairs))

    def entry(self) -> dict[str, Any]:
        pairs = zip(self.places.tolist(), self.readings, strict=True)
        return {_KEY: [{"column": place} | reading.entry() for place, reading in pairs]}

    def take(self, kept: Indices, places: Indices) -> Self:
        return replace(super().take(kept, places), readings=tuple(self.readings[at] for at in kept), held_out=None)

    @property
    def inputs(self) -> tuple[Feature, ...]:
        return tuple(Feature(feature.name, Kind.TEXT) for feature in self.features)

    def reader(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex], Floats]:
        values = [reading.values(column) for reading, column in zip(self.readings, inputs, strict=True)]

        def read(rows: RowIndex) -> Floats:
            shares = np.hstack([reading.shares(x[rows]) for reading, x in zip(self.readings, values, strict=True)])
            if self.held_out:
                trained, own = self.held_out
                asked = np.arange(len(cases))[rows]
                at = trained.searchsorted(asked).clip(max=len(trained) - 1)
                shares = np.where((trained[at] == asked)[:, None], own[at], shares)
            return shares

        return read

    def cross_fitted(self, task: Task, rows: Indices) -> Self:
        """For the task's own table, if the block was fitted to these rows of it."""
        columns = {column.name: column for column in task.features if column.kind is Kind.TEXT}
        if not task.has_classes or any(feature.name not in columns for feature in self.features):
            return self
        fitted = [fit_reading(task, columns[feature.name], rows) for feature in self.features]
        if any(each.reading.words != own.words for each, own in zip(fitted, self.readings, strict=True)):
            return self
        return replace(self, held_out=(rows, np.hstack([each.held_out for each in fitted])))
