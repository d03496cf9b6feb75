"""Prototypes of documents as their telling words."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from lvqstudio.analysis.explanation.passages import Passage, marked
from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.prototypes.summaries import PrototypeCard, PrototypeSummaries
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.points import as_vectors
from lvqstudio.model.encoding.text import TextBlock
from lvqstudio.phrases import listed

_TELLING, _IN_A_SENTENCE = 40, 6
_FAINTEST = 0.005  # of the strongest word; less would be shown as 0.00
_TYPICAL, _EXCERPT = 3, 420


class DocumentSummaries(PrototypeSummaries):
    @cached_property
    def typical(self) -> Floats:
        x = as_vectors(self.known.x) if self.known else self.model.codebook.prototypes
        return np.asarray(x.mean(axis=0))

    @cached_property
    def spread(self) -> Floats:
        """One for all terms, since they share a unit. By its own spread, every rare term would stand out."""
        return np.full(len(self.typical), np.abs(self.model.codebook.prototypes - self.typical).max() / 3 or np.inf)

    def _telling(self, prototype: int) -> Floats:
        """How much more each term counts for it than for its rivals, or else than for the average prototype."""
        codebook, rivals = self.model.codebook, self.rivals(prototype)
        rest = codebook.prototypes.mean(axis=0)
        if rivals:
            others = codebook.prototypes[[rival.prototype for rival in rivals]]
            rest = np.average(others, axis=0, weights=[rival.share for rival in rivals])
        own, other = (
            codebook.apply_relevances(prototype, each, embed=True) for each in (codebook.prototypes[prototype], rest)
        )
        return own - other

    def _words(self, telling: Floats) -> Bars | None:
        words, telling = self.model.encoding.block(TextBlock).whole_words.regrouped(telling)
        top = np.argsort(-telling, kind="stable")[
            : min(_TELLING, np.count_nonzero(telling > _FAINTEST * telling.max(initial=0)))
        ]
        names, shares = [words[at] for at in top], telling[top] / (telling.max() or 1)
        return Bars(names, shares, lambda at: f"{shares[at]:.2f}", measure="Relative weight") if names else None

    def difference(self, first: int, second: int) -> Bars:
        bars, words = super().difference(first, second), self.model.encoding.block(TextBlock).whole_words
        if not words.counts:
            return bars
        names, values = words.regrouped(bars.values)
        return replace(bars, names=names, values=values, text=lambda at: f"{abs(values[at]):.2f}")

    def describe(self, prototype: int) -> str:
        words = self._words(self._telling(prototype))
        return f"Its telling words are {listed(words.names[:_IN_A_SENTENCE])}." if words else "No word sets it apart."

    def card(self, prototype: int) -> PrototypeCard:
        model, label = self.model, int(self.model.codebook.labels[prototype])
        block, own, telling = (
            model.encoding.block(TextBlock),
            model.codebook.prototypes[prototype],
            self._telling(prototype),
        )
        passages = []
        if known := self.known:
            for row in known.nearest(own[None], prototype, _TYPICAL, label).tolist():
                text = " ".join(block.text_of(known.task.table, row).split())
                pieces = marked(text, block.terms, block.dimensions, telling.clip(0), _EXCERPT)
                passages.append(Passage(known.name(row), pieces, (label, label), model.classes))
        return replace(
            super().card(prototype),
            words=self._words(telling),
            passages=tuple(passages),
        )
