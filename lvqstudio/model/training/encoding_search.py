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
from lvqstudio.model.training.automatic import Search, Steps, sample_size
from lvqstudio.model.training.choice import Choice

_ENOUGH_TO_GIVE_UP = 2  # alternatives of a family
_HOPELESS = 4  # standard errors behind the leader, after one trial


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
        self._families: dict[str, list[Alternative]] = {}
        for alternative in alternatives:
            self._families.setdefault(alternative.family, []).append(alternative)
        self._firsts = {family[0]: encode(family[0]) for family in self._families.values()}
        self._size = min(sample_size(rows) for _, rows in self._firsts.values())
        self.leader = self._candidate(alternatives[0], rng)

    def __iter__(self) -> Steps:
        if len(self._alternatives) == 1 or not self.leader.search.can_compare:
            yield from self.leader.search
            self._tried = self.leader.search.tried
            return
        for family in self._families.values():
            yield from self._search_family(family)
        leader = self.leader
        if min(sample_size(leader.rows), len(leader.rows)) > 2 * self._size:  # it had to keep step with a costly one
            search = Search(leader.rows, leader.encoding, *self._given(leader.alternative), sample_size(leader.rows))
            yield from self._shown(replace(leader, search=search), iter(search))
            self.leader = replace(leader, search=search)

    def choice(self, class_weights: Floats | None) -> Choice:
        choice = replace(self.leader.search.choice(class_weights), tried=self._tried)
        if len(self._alternatives) == 1:
            return choice
        return replace(choice, encoding=self.leader.alternative.title, encodings=len(self._alternatives))

    def _search_family(self, family: list[Alternative]) -> Steps:
        """Each gets one trial, and the best a whole search, unless it is far behind an earlier family."""
        is_first = family[0] is self.leader.alternative
        best = self.leader if is_first else self._candidate(family[0])
        yield from self._shown(best, best.search.begin())
        for tried, alternative in enumerate(family[1:], 1):
            if tried >= _ENOUGH_TO_GIVE_UP and self.leader.lead_over(best) > _HOPELESS:
                return
            candidate = self._candidate(alternative)
            yield from self._shown(candidate, candidate.search.begin(best.search.chosen, alternative.lead))
            if candidate.search.chosen.complete and candidate.lead_over(best) > alternative.lead:
                best = candidate
                self.leader = best if is_first else self.leader
        if self.leader.lead_over(best) < _HOPELESS:
            yield from self._shown(best, best.search.refine())
            if best.lead_over(self.leader) > family[0].lead:
                self.leader = best

    def _candidate(self, alternative: Alternative, rng: np.random.Generator | None = None) -> Candidate:
        encoding, rows = (self._firsts.pop if alternative in self._firsts else self._encode)(alternative)
        return Candidate(
            alternative, encoding, rows, Search(rows, encoding, *self._given(alternative, rng), self._size)
        )

    def _given(
        self, alternative: Alternative, rng: np.random.Generator | None = None
    ) -> tuple[Settings, Indices | None, np.random.Generator]:
        # The same random numbers give the same sample and the same folds.
        return replace(self._settings, **alternative.settings), self._counts, rng or deepcopy(self._unused_rng)

    def _shown(self, candidate: Candidate, steps: Iterator[Snapshot]) -> Steps:
        before, activity = self._tried - candidate.search.tried, f"Trying {candidate.alternative.title}"
        for _ in steps:
            self._tried = before + candidate.search.tried
            yield replace(self.leader.search.snapshot, activity=activity, progress=1 - 0.9**self._tried)
