"""Documents as TF-IDF. Each term of the vocabulary is a feature, and the rows stay sparse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lvqstudio.catalogue.kinds import DOCUMENTS
from lvqstudio.catalogue.settings import SETTINGS
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.table import Table
from lvqstudio.data.values.convert import coded
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.distances import squared_norms
from lvqstudio.engine.points import Points, as_vectors
from lvqstudio.errors import InputError
from lvqstudio.model import json_values
from lvqstudio.model.encoding.block import Block, bookkeeping_column, long_form
from lvqstudio.model.encoding.features import Feature, RowIndex, matching_columns
from lvqstudio.model.encoding.scaling import Scaling
from lvqstudio.model.encoding.terms import Counts, document
from lvqstudio.model.encoding.whole_words import WholeWords
from lvqstudio.phrases import listed

TERM_COLUMN, WEIGHT_COLUMN = "term", "term weight"
MOST_TERMS = 50_000
FEW_DOCUMENTS = 50  # among so few, a term that occurs in only one may be all there is to go by
_DOCUMENTS_PER_PIECE = 20_000


@dataclass(frozen=True, eq=False)
class TextBlock(Block):
    """A term's value is (1 + log of its count) · `idf`, and a document's values are scaled to length 1."""

    kind = DOCUMENTS

    columns: tuple[str, ...]
    terms: str  # the setting
    idf: Floats
    whole_words: WholeWords

    @classmethod
    def of(
        cls, columns: Sequence[str], terms: str, vocabulary: Sequence[str], idf: Floats, whole_words: WholeWords
    ) -> "TextBlock":
        features = tuple(Feature(term, Kind.NUMERIC) for term in vocabulary)
        scaling = Scaling.of_shares(np.zeros(len(idf)))
        return cls(features, np.arange(len(idf)), scaling, tuple(columns), terms, idf, whole_words)

    @classmethod
    def fit(cls, columns: Sequence[Column], rows: Indices, terms: str) -> "TextBlock":
        """Learn the vocabulary and each term's rarity from these rows alone."""
        counts, names = Counts.of(columns, terms), [column.name for column in columns]
        documents = np.bincount(counts.matrix[rows].indices, minlength=len(counts.terms)).tolist()
        fewest = 1 if len(rows) < FEW_DOCUMENTS else 2
        found = [at for at, count in enumerate(documents) if count >= fewest]
        if not found:
            raise InputError(f"No word in {listed(names)} occurs in several rows. Choose a column of free text.")
        kept = sorted(found, key=lambda at: (-documents[at], counts.terms[at]))[:MOST_TERMS]
        idf = (np.log((1 + len(rows)) / (1 + np.take(documents, kept))) + 1).round(6)
        vocabulary = [counts.terms[at] for at in kept]
        return cls.of(names, terms, vocabulary, idf, WholeWords.fit(vocabulary, columns, rows, fewest))

    @classmethod
    def from_entry(cls, entry: dict[str, Any]) -> "TextBlock":
        vocabulary, columns = list(map(str, entry["vocabulary"])), list(map(str, entry["columns"]))
        idf = json_values.numbers(entry["idf"], (len(set(vocabulary)),))
        if not (columns and vocabulary and len(idf) == len(vocabulary) and (idf > 0).all()):
            raise ValueError("its vocabulary is incomplete")
        terms = SETTINGS["terms"].parse(entry["terms"])
        return cls.of(columns, terms, vocabulary, idf, WholeWords.from_entry(vocabulary, entry))

    def entry(self) -> dict[str, Any]:
        entry = {
            "columns": self.columns,
            "terms": self.terms,
            "vocabulary": list(self.dimensions),
            "idf": self.idf.tolist(),
        }
        return {"text": entry | self.whole_words.entry()}

    @property
    def inputs(self) -> tuple[Feature, ...]:
        return tuple(Feature(name, Kind.TEXT) for name in self.columns)

    @cached_property
    def dimensions(self) -> dict[str, int]:
        return {feature.name: at for at, feature in enumerate(self.features)}

    @property
    def cases_per_piece(self) -> int:
        return _DOCUMENTS_PER_PIECE

    def text_of(self, cases: Table, row: int) -> str:
        return document(matching_columns(self.inputs, cases), row)

    def encoder(self, inputs: Sequence[Column], cases: Table) -> Callable[[RowIndex, DTypeLike], Points]:
        return partial(self._weighted, Counts.of(inputs, self.terms))

    def _weighted(self, counts: Counts, rows: RowIndex, dtype: DTypeLike) -> Points:
        own = counts.matrix[rows]
        present = np.flatnonzero(np.bincount(own.indices)).tolist()
        lookup = np.full(len(counts.terms), -1, own.indices.dtype)
        lookup[present] = [self.dimensions.get(counts.terms[at], -1) for at in present]
        dimensions = lookup[own.indices]
        values = np.where(dimensions < 0, 0, (1 + np.log(own.data, dtype=float)) * self.idf[dimensions])
        x = type(counts.matrix)((values, dimensions.clip(0), own.indptr), (len(own), len(self.idf)))
        x.eliminate_zeros()
        x.sort_indices()
        x.data = (x.data / np.repeat(np.sqrt(squared_norms(x)), np.diff(x.indptr))).astype(dtype)
        return x

    def is_strange(self, x: Points) -> NDArray[np.bool_]:
        """A document with no known word."""
        return np.asarray(squared_norms(as_vectors(x)) == 0)

    def to_columns(self, prototypes: Floats, lengths: Indices | None) -> tuple[Indices, list[list[Column]]]:
        """A row for each term: the heaviest first, and none of weight 0, unless a prototype would then be missing."""
        kept = prototypes != 0
        kept[:, 0] |= ~kept.any(axis=1)
        owners, terms = np.nonzero(kept)
        terms = terms[np.lexsort((-prototypes[kept], owners))]
        names = Column(TERM_COLUMN, Kind.TEXT, np.array(list(self.dimensions), object)[terms], role=Role.ID)
        weights = bookkeeping_column(WEIGHT_COLUMN, prototypes[owners, terms])
        return owners, [[names, weights, bookkeeping_column("idf", self.idf[terms])]]

    def from_columns(self, table: Table) -> tuple[Indices, Floats]:
        owners, weights = long_form(table, [TERM_COLUMN, WEIGHT_COLUMN], self.kind)
        terms, distinct = coded(table.columns[1])
        dimensions = np.array([self.dimensions.get(term, -1) for term in distinct])[terms]
        if (dimensions < 0).all():
            raise InputError(
                f"No term of {table.name} is in these documents. Choose another, or check the setting terms."
            )
        values = np.zeros((owners.max() + 1, len(self.idf)))
        values[owners[dimensions >= 0], dimensions[dimensions >= 0]] = weights[dimensions >= 0]
        return owners, values
