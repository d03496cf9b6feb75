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

    def card(self, prototype: int) -> PrototypeCard:
        model, label = self.model, int(self.model.codebook.labels[prototype])
        codebook, encoding = model.codebook, model.encoding
        block = encoding.block(TextBlock)
        others = codebook.labels != label if len(model.classes) > 1 else np.arange(len(codebook)) != prototype
        own = codebook.prototypes[prototype]
        rest = codebook.prototypes[others].mean(axis=0) if others.any() else codebook.prototypes.mean(axis=0)
        telling = codebook.apply_relevances(prototype, own, embed=True) - codebook.apply_relevances(
            prototype, rest, embed=True
        )
        top = np.argsort(-telling, kind="stable")[: min(_TELLING, np.count_nonzero(telling > 0))]
        names, shares = [encoding.dimension_names[at] for at in top], telling[top] / telling.max()
        passages = []
        if known := self.known:
            for row in known.nearest(own[None], prototype, _TYPICAL, label).tolist():
                text = " ".join(block.text_of(known.task.table, row).split())
                pieces = marked(block, text, telling.clip(0), _EXCERPT)
                passages.append(Passage(known.name(row), pieces, (label, label), model.classes))
        return replace(
            super().card(prototype),
            sentence=f"Its telling words are {listed(names[:_IN_A_SENTENCE])}." if names else "No word sets it apart.",
            words=Bars(names, shares, lambda at: f"{shares[at]:.2f}") if names else None,
            passages=tuple(passages),
        )
