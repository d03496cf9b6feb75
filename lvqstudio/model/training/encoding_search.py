"""Automatic's choice among encodings of the cases. All are tried on the same inner folds."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.catalogue.settings import Settings
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Snapshot
from lvqstudio.engine.dataset import Dataset
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.training.alternatives import Alternative
from lvqstudio.model.training.automatic import BETTER, Search, Steps, sample_size
from lvqstudio.model.training.choice import Choice

_HOPELESS = 3  # standard errors behind the leader, after one trial


@dataclass(frozen=True, eq=False)
class Candidate:
    """The training rows in one encoding, with the search on them."""

    alternative: Alternative
    encoding: Encoding
    rows: Dataset
    search: Search

    def lead_over(self, other: "Candidate") -> float:
        return self.search.chosen.lead_over(other.search.chosen)


class EncodingSearch:
    """Iterate to search. Each snapshot holds a codebook of the `leader`, in that one's encoding.

    A later alternative is taken only if its held-out Brier score is better than that of the earlier ones.
    """

    def __init__(
        self,
        alternatives: Sequence[Alternative],
        encode: Callable[[Alternative], tuple[Encoding, Dataset]],
        settings: Settings,
        counts: Indices | None,
        rng: np.random.Generator,
    ) -> None:
        self._alternatives, self._encode, self._settings, self._counts = alternatives, encode, settings, counts
        self._unused_rng, self._tried = deepcopy(rng), 0
        encoding, rows = encode(alternatives[0])
        self._size = sample_size(rows)
        self.leader = self._candidate(alternatives[0], encoding, rows, rng)

    def __iter__(self) -> Steps:
        if len(self._alternatives) == 1 or not self.leader.search.can_compare:
            yield from self.leader.search
            self._tried = self.leader.search.tried
            return
        finalists: dict[str, Candidate] = {}
        for candidate in self._candidates():
            yield from self._shown(candidate, candidate.search.begin())
            best = finalists.get(candidate.alternative.family)
            if best is None or candidate.lead_over(best) > BETTER:
                finalists[candidate.alternative.family] = candidate
                self.leader = candidate if best is self.leader else self.leader
        hopeful = [
            each
            for each in finalists.values()
            if all(other.lead_over(each) < _HOPELESS for other in finalists.values())
        ]
        self.leader = hopeful[0] if hopeful else self.leader
        for candidate in hopeful or [self.leader]:
            yield from self._shown(candidate, candidate.search.refine())
            if candidate.lead_over(self.leader) > BETTER:
                self.leader = candidate

    def choice(self, class_weights: Floats | None) -> Choice:
        choice = replace(self.leader.search.choice(class_weights), tried=self._tried)
        if len(self._alternatives) == 1:
            return choice
        return replace(choice, encoding=self.leader.alternative.title, encodings=len(self._alternatives))

    def _candidates(self) -> Iterator[Candidate]:
        """One at a time, so that only the finalists' rows stay in memory."""
        yield self.leader
        for alternative in self._alternatives[1:]:
            # The same random numbers give the same sample and the same folds.
            yield self._candidate(alternative, *self._encode(alternative), deepcopy(self._unused_rng))

    def _candidate(
        self, alternative: Alternative, encoding: Encoding, rows: Dataset, rng: np.random.Generator
    ) -> Candidate:
        settings = replace(self._settings, **alternative.settings)
        return Candidate(alternative, encoding, rows, Search(rows, encoding, settings, self._counts, rng, self._size))

    def _shown(self, candidate: Candidate, steps: Iterator[Snapshot]) -> Steps:
        before, activity = self._tried - candidate.search.tried, f"Trying {candidate.alternative.title}"
        for _ in steps:
            self._tried = before + candidate.search.tried
            yield replace(self.leader.search.snapshot, activity=activity, progress=1 - 0.9**self._tried)
