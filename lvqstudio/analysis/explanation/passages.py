"""A document's text, with the words that speak for one class or another marked."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lvqstudio.engine.arrays import Floats
from lvqstudio.model.encoding.terms import placed_terms
from lvqstudio.model.encoding.whole_words import KOREAN_WORD

_FAINTEST, _STRONG = 0.15, 0.6  # of the strongest term
_MOST_CHARACTERS = 30_000
_LEAD_IN = 60


@dataclass(frozen=True)
class Passage:
    title: str
    pieces: tuple[tuple[str, float], ...]  # each with a strength from −1 to 1; 0 is unmarked
    labels: tuple[int, int]  # the classes that negative and positive strengths speak for
    classes: tuple[str, ...]

    @property
    def text(self) -> str:
        return "".join(text for text, _ in self.pieces)


def marked(
    text: str, terms: str, places: Mapping[str, int], weights: Floats, length: int = _MOST_CHARACTERS
) -> tuple[tuple[str, float], ...]:
    """The text in pieces. If it is longer than `length`, the part around its first strong term."""
    strengths = np.zeros(len(text))
    for term, start, stop in placed_terms(text, terms):
        if (dimension := places.get(term)) is not None:
            strengths[start:stop] += weights[dimension]
    for word in KOREAN_WORD.finditer(text):
        strengths[slice(*word.span())] = strengths[slice(*word.span())].mean()
    strengths /= np.abs(strengths).max(initial=0) or 1
    strengths[np.abs(strengths) < _FAINTEST] = 0
    first_strong = np.argmax(np.abs(strengths) > _STRONG) if text else 0
    first = int(np.clip(first_strong - _LEAD_IN, 0, max(len(text) - length, 0)))
    last = min(first + length, len(text))
    ends = [*(first + 1 + np.flatnonzero(np.diff(strengths[first:last]))).tolist(), last] if text else []
    pieces = [(text[start:stop], float(strengths[start])) for start, stop in zip([first, *ends], ends, strict=False)]
    if first > 0:
        pieces.insert(0, ("…", 0.0))
    if last < len(text):
        pieces.append(("…", 0.0))
    return tuple(pieces)
