"""The texts of one row, among its other columns: which of their words moved the answer."""

from dataclasses import dataclass

import numpy as np

from lvqstudio.analysis.explanation.case import Case
from lvqstudio.analysis.explanation.passages import Passage, marked
from lvqstudio.model.encoding.whole_words import shared_out, words_of
from lvqstudio.model.encoding.words.vocabulary import TERMS
from lvqstudio.phrases import shown

_NAMED = 2
_LEAST_NAMED = 0.3  # of the strongest word


@dataclass(frozen=True, eq=False)
class TextCell:
    name: str  # of its step, with the words that did most to push that way
    passage: Passage

    @classmethod
    def of(cls, case: Case, column: int, own: int, rival: int, push: float) -> "TextCell":
        """Words are marked by how much nearer they bring the case to the prototype `own` than to `rival`."""
        model, cell = case.model, case.columns[column].take(slice(case.row, case.row + 1))
        reading, text, title = model.encoding.readings[column], cell.values[0] or "", cell.name
        pure = case.with_values(np.array([column]), np.eye(len(reading.intercepts)))
        near, far = model.encoded_codebook.take(np.array([own, rival])).distances(pure)
        values = reading.values(cell)
        halfway = np.mean([reading.shares(each)[0] for each in (values, values.with_values(0 * values.data))], axis=0)
        leanings = values.toarray()[0] * reading.leanings(far - near, halfway)
        labels = int(model.codebook.labels[rival]), int(model.codebook.labels[own])
        pieces = marked(text, TERMS, reading.places, leanings)

        words = words_of(text, TERMS, reading.places)
        names, sizes = list(words), np.sign(push) * shared_out(words, leanings)
        strongest = np.argsort(-sizes, kind="stable")[:_NAMED]
        told = [shown(names[at]) for at in strongest if sizes[at] > _LEAST_NAMED * np.abs(sizes).max()]
        detail = ", ".join(told) if words else "no telling word" if text else "empty"
        return cls(f"{title} ({detail})" if detail else title, Passage(title, pieces, labels, model.classes))
