"""How much a text reads like each class, by the words that it holds."""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from lvqstudio.data.column import Column
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model import json_values
from lvqstudio.model.encoding.terms import Counts
from lvqstudio.model.encoding.whole_words import WholeWords
from lvqstudio.model.encoding.words.regression import Documents, Regression
from lvqstudio.model.encoding.words.vocabulary import TERMS, fewest_cases, vocabulary
from lvqstudio.model.task import Task

if TYPE_CHECKING:
    from lvqstudio.engine.sparse import SparseRows

_DECIMALS = 4
_MOST_REMEMBERED = 8

_lock = threading.Lock()
_fitted: WeakKeyDictionary[Column, dict[int, "Fitted"]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Reading:
    """The shares are the softmax of values · weights + intercepts. A text that told nothing has no words."""

    words: tuple[str, ...]
    weights: Floats  # by word and class
    intercepts: Floats
    importances: Floats  # each word's share in what the text tells
    whole_words: WholeWords

    @classmethod
    def from_entry(cls, entry: dict[str, Any], classes: int) -> "Reading":
        words = tuple(map(str, entry["words"]))
        count = len(set(words))
        weights = json_values.numbers(entry["weights"], (classes, count)).T.copy()
        intercepts, importances = json_values.numbers(entry["intercepts"], (classes,)), entry["importances"]
        if count < len(words):
            raise ValueError("a text column has a word twice")
        whole_words = WholeWords.from_entry(words, entry)
        return cls(words, weights, intercepts, json_values.numbers(importances, (count,)), whole_words)

    def entry(self) -> dict[str, Any]:
        return {
            "words": list(self.words),
            "weights": self.weights.T.tolist(),
            "intercepts": self.intercepts.tolist(),
            "importances": self.importances.tolist(),
        } | self.whole_words.entry()

    @cached_property
    def places(self) -> dict[str, int]:
        return {word: at for at, word in enumerate(self.words)}

    def values(self, column: Column) -> "SparseRows":
        """By row and word."""
        counts = Counts.of([column], TERMS)
        places = np.array([self.places.get(term, -1) for term in counts.terms], np.intp)
        x = _values(counts.matrix)
        known = places[x.indices] >= 0
        ends = np.append(0, np.cumsum(known))[x.indptr]
        return type(x)((x.data[known], places[x.indices[known]], ends), (len(x), len(self.words)))

    def shares(self, values: "SparseRows") -> Floats:
        return _softmax(values @ self.weights + self.intercepts)

    def leanings(self, favour: Floats, shares: Floats) -> Floats:
        """How much each word raises the mean `favour` of the classes, in a text that has about these shares."""
        return np.asarray(self.weights @ (shares * (favour - shares @ favour)))


@dataclass(frozen=True, eq=False)
class Fitted:
    reading: Reading
    held_out: Floats  # the shares of each training row, by weights that were fitted without it


def fit_reading(task: Task, column: Column, rows: Indices) -> Fitted:
    """From these rows alone. The last few are remembered, since a training and its ranking ask for the same."""
    groups = None if task.groups is None else task.groups[rows]
    kept = vocabulary(task, column, rows)
    arrays = (rows, kept, task.y[rows], task.weights[rows], np.zeros(0) if groups is None else groups)
    key = hash((len(task.classes), *(each.tobytes() for each in arrays)))
    with _lock:
        known = _fitted.setdefault(column, {})
        if key in known:
            return known[key]
    counts = Counts.of([column], TERMS)
    x = _values(counts.matrix[rows])[:, kept].astype(np.float32)
    documents = Documents(x, task.y[rows], task.weights[rows], groups, len(task.classes))
    regression = Regression.fit(documents)
    weights = (regression.weights - regression.weights.mean(axis=1, keepdims=True)).round(_DECIMALS)
    used = np.flatnonzero(weights.any(axis=1))
    importances = (weights * documents.covariances).sum(axis=1)[used].clip(0)
    importances = (importances / (importances.sum() or 1)).round(6)
    words = tuple(counts.terms[at] for at in kept[used].tolist())
    whole_words = WholeWords.fit(words, [column], rows, fewest_cases(len(rows)), groups)
    reading = Reading(words, weights[used], regression.intercepts.round(_DECIMALS), importances, whole_words)
    fitted = Fitted(reading, _softmax(regression.held_out).astype(np.float32))
    with _lock:
        known[key] = fitted
        if len(known) > _MOST_REMEMBERED:
            del known[next(iter(known))]
    return fitted


def _values(counts: "SparseRows") -> "SparseRows":
    """1 + ln count, divided by the root of the length that these have over all of a text's words, known or not.

    The whole length would let a long text drown its one telling word.
    """
    values, sizes = 1 + np.log(counts.data, dtype=float), np.diff(counts.indptr)
    lengths = np.sqrt(np.bincount(np.repeat(np.arange(len(sizes)), sizes), values**2, len(sizes)))
    return counts.with_values(values / np.repeat(np.sqrt(lengths), sizes))


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
