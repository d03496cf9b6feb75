"""Korean is counted in syllables and their pairs, since endings are joined to the word. It is shown in whole words."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lvqstudio.data.column import Column
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model import json_values
from lvqstudio.model.encoding.terms import document, placed_terms

KOREAN_WORD = re.compile("[\uac00-\ud7af]+")
_LEAST_CLAIM = 0.01
_KEY = "whole_words"
_MOST_WORDS, _MOST_ROWS = 10_000, 5000


@dataclass(frozen=True, eq=False)
class WholeWords:
    """The words in which a vocabulary's Korean terms occur. Without any, terms are shown as they are."""

    terms: Sequence[str]
    counts: Mapping[str, int]  # how many documents hold each word

    @classmethod
    def fit(
        cls, terms: Sequence[str], columns: Sequence[Column], rows: Indices, fewest: int, groups: Indices | None = None
    ) -> "WholeWords":
        """With the words that so many of the rows hold, or so many of their groups."""
        if not any(map(KOREAN_WORD.match, terms)):
            return cls(terms, {})
        held = defaultdict[int, set[str]](set)
        for at in range(0, len(rows), len(rows) // _MOST_ROWS + 1):
            text = unicodedata.normalize("NFKC", document(columns, rows[at]))
            held[at if groups is None else groups[at]].update(KOREAN_WORD.findall(text))
        counts = Counter(word for words in held.values() for word in words)
        commonest = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_WORDS]
        return cls(terms, {word: count for word, count in commonest if count >= fewest})

    @classmethod
    def from_entry(cls, terms: Sequence[str], entry: dict[str, Any]) -> "WholeWords":
        counts = dict(entry.get(_KEY, {}))
        numbers = json_values.numbers(list(counts.values()), (len(counts),)).clip(1).astype(int)
        return cls(terms, dict(zip(map(str, counts), numbers.tolist(), strict=True)))

    def entry(self) -> dict[str, Any]:
        return {_KEY: dict(self.counts)} if self.counts else {}

    def regrouped(self, by_term: Floats) -> tuple[Sequence[str], Floats]:
        """Names and values. A Korean term's value is shared among the words that hold it.

        A word gets more if it is common, and if even its weakest term agrees. So a syllable that is telling in one
        word does not make another seem so.
        """
        if not self.counts:
            return self.terms, by_term
        names, owners, terms, counts = self._links
        totals = np.zeros(len(names))
        for sign in (1, -1):
            values, weakest = (sign * by_term[terms]).clip(0), np.full(len(names), np.inf)
            np.minimum.at(weakest, owners, values)
            claims = counts * (weakest[owners] + _LEAST_CLAIM * values + 1e-300)
            totals += sign * np.bincount(owners, values * claims / np.bincount(terms, claims)[terms], len(names))
        return names, totals

    @cached_property
    def _links(self) -> tuple[list[str], Indices, Indices, Indices]:
        """A Korean term that is in none of the words, as it is only in rare ones, goes unsaid."""
        places = {term: at for at, term in enumerate(self.terms)}
        names = [term for term in self.terms if not KOREAN_WORD.match(term)]
        links = [(at, places[name], 1) for at, name in enumerate(names)]
        for at, (word, count) in enumerate(self.counts.items(), start=len(names)):
            links += [(at, places[term], count) for term, _, _ in placed_terms(word, "words") if term in places]
        owners, terms, counts = np.array(links, np.intp).reshape(-1, 3).T
        return [*names, *self.counts], owners, terms, counts


def words_of(text: str, kind: str, places: Mapping[str, int]) -> dict[str, Counter[int]]:
    """Each word of a text as it is shown, with how often it holds each known term. Other terms stand for themselves."""
    whole = {at: match[0] for match in KOREAN_WORD.finditer(text) for at in range(*match.span())}
    words = defaultdict[str, Counter[int]](Counter)
    for term, start, _ in placed_terms(text, kind):
        if (place := places.get(term)) is not None:
            words[whole.get(start, term)][place] += 1
    return words


def shared_out(words: dict[str, Counter[int]], by_term: Floats) -> Floats:
    """For each of a text's words, its part of the values of the text's terms."""
    totals = Counter[int]()
    for own in words.values():
        totals.update(own)
    return np.array([sum(by_term[at] * count / totals[at] for at, count in own.items()) for own in words.values()])
