"""The candidates on one table, each tested against every other, and the verdict in words."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from lvqstudio.analysis.comparison.candidates import in_words, shared_changes
from lvqstudio.analysis.comparison.results import Candidate, Comparison, Contest
from lvqstudio.analysis.comparison.significance import LEVEL, Difference, Pairing, holm
from lvqstudio.data.job import Progress
from lvqstudio.model.task import input_of
from lvqstudio.phrases import listed, percent

BETTER, WORSE, UNCLEAR = "Clearly better", "Clearly worse", "No clear difference"
REFERENCE, FAILED, UNFINISHED = "Reference", "Failed", "Not finished"
_MOST_NAMED = 3


class Standings:
    """Differences are keyed by a row and its reference.

    Holm's correction counts a reference's t-tests. For McNemar's test it counts all pairs of rows, which allows for
    the reference having been picked after the results were seen.
    """

    def __init__(self, candidates: tuple[Candidate, ...], contest: Contest, progress: Progress) -> None:
        self.candidates, self.contest = candidates, contest
        self.tested = tested = {at: each.evaluation for at, each in enumerate(contest.results) if each.evaluation}
        self.accuracies = np.full((3, len(candidates)), np.nan)  # with the lower and upper ends
        for at, evaluation in tested.items():
            self.accuracies[:, at] = evaluation.accuracy, *evaluation.interval
        self.best = max(tested, key=lambda at: round(self.accuracies[0, at], 9), default=None)
        self.plain: dict[tuple[int, int], Difference] = {}
        self.corrected: dict[tuple[int, int], Difference] = {}
        if self.best is not None:
            self._test(Pairing(tested[self.best]), progress)

    def _test(self, pairing: Pairing, progress: Progress) -> None:
        pairs = list(combinations(self.tested, 2))
        for done, (first, second) in enumerate(pairs):
            progress(done / len(pairs))
            self.plain[first, second] = found = pairing.difference(self.tested[first], self.tested[second])
            self.plain[second, first] = replace(found, lead=-found.lead)
        mcnemars = dict(zip(map(frozenset, pairs), holm([self.plain[pair].mcnemar for pair in pairs]), strict=True))
        for reference in self.tested:
            own = [(at, reference) for at in self.tested if at != reference]
            for pair, t_test in zip(own, holm([self.plain[pair].t_test for pair in own]), strict=True):
                self.corrected[pair] = Difference(self.plain[pair].lead, t_test, mcnemars[frozenset(pair)])

    def reference(self, chosen: int | None) -> int | None:
        return chosen if chosen in self.tested else self.best

    def verdict(self, at: int, reference: int | None) -> str:
        """A difference is clear only if both tests find it, or McNemar's alone after a single test."""
        if at not in self.tested:
            return FAILED if self.contest.results[at].problem else UNFINISHED
        if reference is None or at == reference:
            return REFERENCE
        difference = self.corrected[at, reference]
        if np.fmax(difference.t_test, difference.mcnemar) >= LEVEL:
            return UNCLEAR
        return BETTER if difference.lead > 0 else WORSE

    def beats(self, at: int, other: int) -> bool:
        return self.verdict(other, at) == WORSE

    @property
    def headline(self) -> str:
        if self.best is None:
            return "No row has a result"
        accuracy, title = self.accuracies[0, self.best], self.candidates[self.best].title
        if len(self.tested) == 1:
            return f"{title}: {percent(accuracy)} right"
        shares = np.isclose(self.accuracies[0], accuracy, 0, 1e-9).sum() > 1
        return f"{title} {'shares' if shares else 'has'} the highest accuracy: {percent(accuracy)}"

    def sentences(self, reference: int | None) -> list[str]:
        if reference is None:
            return []
        ranked = sorted(self.tested, key=lambda at: -self.accuracies[0, at])
        subject, said = f"“{self.candidates[reference].title}”", []
        for verdict, sentence in (
            (BETTER, "{} is clearly worse than {}."),
            (WORSE, "{} is clearly better than {}."),
            (UNCLEAR, "{} shows no clear difference from {}; more data might reveal one."),
        ):
            if titles := [self.candidates[at].title for at in ranked if self.verdict(at, reference) == verdict]:
                said.append(sentence.format(subject, listed(titles, _MOST_NAMED)))
                subject = "It"
        guess = next((at for at in ranked if self.candidates[at].name == "majority"), None)
        if (
            guess is not None
            and ranked[1:]
            and not any(self.beats(at, guess) or self.verdict(at, guess) == BETTER for at in ranked)
        ):
            said.insert(0, "No method is clearly better than always guessing the commonest class.")
        return said

    @property
    def cautions(self) -> list[str]:
        said, count = [], len(self.tested)
        if self.best is not None:
            said.append(f"Tested with {self.tested[self.best].method}.")
        if count > 1:
            said.append(f"The highest of {count} figures owes something to luck, so expect a little less on new rows.")
        if any(np.isnan(each.t_test) for each in self.plain.values()):
            said.append("A single test allows no t-test: the verdict is McNemar's alone, for these trained models.")
        if changes := shared_changes(self.candidates, input_of(self.contest.table)):
            said.append(f"Set for the methods that use it: {in_words(changes)}.")
        return said + list(dict.fromkeys(text for each in self.tested.values() for text in each.cautions))

    @property
    def problems(self) -> list[str]:
        """One sentence for each message, however many candidates failed with it."""
        failed: dict[str, list[str]] = {}
        for candidate, result in zip(self.candidates, self.contest.results, strict=True):
            if result.problem:
                failed.setdefault(result.problem, []).append(candidate.title)
        return [f"{listed(titles, _MOST_NAMED)} failed. {problem}" for problem, titles in failed.items()]


def standings_of(comparison: Comparison, progress: Progress = lambda _share: None) -> list[Standings]:
    return [Standings(comparison.candidates, contest, progress) for contest in comparison.contests]
