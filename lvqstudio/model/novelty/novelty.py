"""The three ways in which a row can be unlike training: a wild value, its distance, and its residual.

The distance is the plain one, since a learned distance may ignore the very direction in which a row is odd.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices, chunks
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset, stratified_sample
from lvqstudio.engine.distances import squared_distances
from lvqstudio.engine.points import Points, as_vectors, dense
from lvqstudio.model import json_values
from lvqstudio.model.batch_prediction import in_pieces
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.novelty.limits import are_outlying, usual_limit, value_limits
from lvqstudio.model.novelty.subspace import MOST_ROWS, Subspace
from lvqstudio.parallel.threads import single_threaded_blas

_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 200, 2000, 2_000_000


class Reasons(NamedTuple):
    """Why rows are unlike training, with an entry for each. Several reasons may hold."""

    value: NDArray[np.bool_]  # one lies far outside the usual range; or, in a document, no word is known
    distance: NDArray[np.bool_]  # it is far from every prototype
    residual: NDArray[np.bool_]  # its values do not go together as they do in training

    @property
    def flagged(self) -> NDArray[np.bool_]:
        return np.asarray(self.value | self.distance | self.residual)


@dataclass(frozen=True, eq=False)
class Limits:
    """What is ordinary. Sequences, documents and models of format 1 and 2 leave values to `Encoding.is_strange`."""

    radius: float  # the squared distance to the nearest prototype
    values: Floats | None = None  # the least and the greatest of each dimension, in the table's units; NaN for any
    subspace: Subspace | None = None  # of the dimensions that are not categories
    ranges: Floats | None = None  # the training range of each dimension, without its wild values

    @classmethod
    def from_entry(cls, radius: float, entry: dict[str, Any] | None, encoding: Encoding) -> "Limits":
        if entry is None:
            return cls(radius)
        if not encoding.kind.has_features:
            raise ValueError("it has limits for columns, but no columns")
        values = json_values.numbers([entry["low"], entry["high"]], (2, encoding.width), may_be_missing=True)
        subspace, width = entry["subspace"], int(np.sum(~encoding.is_share))
        ranges = json_values.numbers(entry["ranges"], (2, encoding.width), may_be_missing=True)
        return cls(radius, values, None if subspace is None else Subspace.from_entry(subspace, width), ranges)

    def entry(self) -> dict[str, Any] | None:
        if self.values is None or self.ranges is None:
            return None
        low, high = json_values.for_json(self.values)
        subspace = self.subspace.entry() if self.subspace else None
        return {"low": low, "high": high, "ranges": json_values.for_json(self.ranges), "subspace": subspace}

    def reasons(self, encoding: Encoding, codebook: Codebook, cases: Table, rows: Indices) -> Reasons:
        """For these rows, which must ascend, and a codebook of encoded prototypes."""
        judge = partial(self._of_encoded if self.values is None else self._of_values, encoding, codebook)
        parts = in_pieces(encoding, cases, rows, judge, scaled=self.values is None)
        return Reasons(*np.concatenate([np.zeros((3, 0), bool), *map(np.array, parts)], axis=1))

    def wild_parts(self, encoding: Encoding, cases: Table, row: int) -> list[str]:
        """The names of the columns or channels in which a row lies far outside the usual range."""
        if encoding.kind.is_text:
            return []
        if self.values is None:
            wild = encoding.far_outside(dense(encoding.encode(cases, np.array([row]), np.float64)))
        else:
            wild = self._are_wild(next(encoding.dimension_values(cases, np.array([row])))[1])
        return [encoding.parts[at].name for at in np.flatnonzero(encoding.by_part(wild[0].astype(float)))]

    def _are_wild(self, values: Floats) -> NDArray[np.bool_]:
        assert self.values is not None
        return np.asarray((values < self.values[0]) | (values > self.values[1]))

    def _of_values(self, encoding: Encoding, codebook: Codebook, points: Points) -> Reasons:
        """In the table's units, since a spline makes a wild value look ordinary."""
        values, numeric = dense(points), ~encoding.is_share
        x, residual = encoding.scale(values), np.zeros(len(values), bool)
        if self.subspace:
            residual = self.subspace.is_outside(x[:, numeric], np.isnan(values)[:, numeric])
        return Reasons(np.asarray(self._are_wild(values).any(axis=1)), self._is_far(codebook, x), residual)

    def _of_encoded(self, encoding: Encoding, codebook: Codebook, x: Points) -> Reasons:
        never = np.zeros(len(x), bool)
        if encoding.kind.is_text:  # all texts are about equally far from any prototype
            return Reasons(encoding.is_strange(x), never, never)
        return Reasons(encoding.is_strange(dense(x)), self._is_far(codebook, dense(x)), never)

    def _is_far(self, codebook: Codebook, x: Floats) -> NDArray[np.bool_]:
        return np.asarray(nearest_prototypes(codebook, x)[1] > self.radius + 1e-9)


class Novelty:
    """A model's limits. They are measured when first needed, since the models of folds never need them."""

    def __init__(self, limits: Limits | Callable[[], Limits]) -> None:
        self._source = limits

    @classmethod
    def of(cls, encoding: Encoding, codebook: Codebook, rows: Dataset, cases: Table, index: Indices) -> "Novelty":
        """`rows` are the training rows, which are at `index` among the `cases`. Only a sample of them is kept."""
        if encoding.kind.is_text:
            return cls(Limits(0.0))
        size = int(np.clip(_MOST_CELLS // encoding.width, _FEWEST_ROWS, _MOST_ROWS))
        drawn = np.arange(len(rows))
        if len(rows) > size:
            drawn = stratified_sample(rows.by_class, size, np.random.default_rng(0))
        values = np.vstack([each for _, each in encoding.dimension_values(cases, index[drawn])])
        groups = np.arange(len(rows)) if rows.groups is None else rows.groups
        return cls(_Sample(encoding, codebook, values, drawn, groups).limits)

    @cached_property
    def limits(self) -> Limits:
        source = self._source
        with single_threaded_blas():
            self._source = limits = source if isinstance(source, Limits) else source()
        return limits

    def __reduce__(self) -> tuple[Any, ...]:
        return Novelty, (self.limits,)  # the sample holds training rows, which must stay here


@dataclass(frozen=True, eq=False)
class _Sample:
    encoding: Encoding
    codebook: Codebook
    values: Floats  # in the table's units
    places: Indices  # among all the training rows
    groups: Indices  # of all the training rows

    def limits(self) -> Limits:
        encoding, x = self.encoding, self.encoding.scale(self.values)
        distances = self._distances(x)
        limits = Limits(usual_limit(distances))
        if not encoding.kind.has_features:
            return limits
        kept = np.flatnonzero(~are_outlying(distances))
        ranges, values = value_limits(self.values[kept], np.stack([encoding.scaling.low, encoding.scaling.high]))
        values[:, encoding.is_share] = np.nan
        kept = kept[:: math.ceil(len(kept) / MOST_ROWS)]
        subspace = Subspace.fit(x[kept][:, ~encoding.is_share], self.groups[self.places[kept]])
        return replace(limits, values=values, subspace=subspace, ranges=ranges)

    def _distances(self, x: Floats) -> Floats:
        """To the nearest prototype, about as they would be had the row not been trained on."""
        codebook = self.codebook
        if not codebook.kind.condenses:  # each row is a prototype, so each half is measured against the other
            owners = np.unique(self.groups, return_inverse=True)[1]
            owners = owners if owners.any() else np.arange(len(owners))
            halves = np.random.default_rng(0).permutation(owners.max() + 1)[owners] % 2
            distances: Floats = np.zeros(len(x))
            for half in range(2 if halves.any() else 0):
                own = halves[self.places] == half
                distances[own] = nearest_prototypes(codebook.take(np.flatnonzero(halves != half)), x[own])[1]
            return distances
        winners, distances = nearest_prototypes(codebook, x)
        members = np.maximum(np.bincount(winners)[winners] * len(self.groups) / len(x), 2)
        return np.asarray(distances * (members / (members - 1)) ** 2)  # as if the prototype were their mean


def nearest_prototypes(codebook: Codebook, x: Points) -> tuple[Indices, Floats]:
    prototypes, vectors = codebook.prototypes, as_vectors(x)
    winners, least = np.zeros(len(x), np.intp), np.zeros(len(x))
    for part in chunks(len(x), min(len(prototypes), 20_000)):
        distances = squared_distances(prototypes, vectors[part])
        winners[part], least[part] = distances.argmin(axis=0), distances.min(axis=0).clip(0)
    return winners, least
