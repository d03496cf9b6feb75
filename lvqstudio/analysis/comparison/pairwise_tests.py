"""The candidates on one table, each tested against every other."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from lvqstudio.analysis.comparison.baselines import MAJORITY
from lvqstudio.analysis.comparison.criteria import (
    ACCURACY,
    AUC,
    CRITERIA,
    AnyDifference,
    Criterion,
    possible_criteria,
    reverse,
)
from lvqstudio.analysis.comparison.results import Candidate, Comparison, DatasetResults
from lvqstudio.analysis.comparison.significance import PValues, holm
from lvqstudio.analysis.scoring.verdict import goes_by_auc
from lvqstudio.parallel.progress import Progress, no_progress

BETTER, WORSE, UNCLEAR = "Clearly better", "Clearly worse", "No clear difference"
REFERENCE, FAILED, UNFINISHED = "Reference", "Failed", "Not finished"


class PairwiseTests:
    """Between methods, the intervals hold for all pairs at once, since the best is picked after the results are seen.

    Between one method's sets of columns, which were named beforehand, they hold for all such pairs. In accuracy, each
    row is set against the majority class just as on the Results page.
    """

    def __init__(
        self,
        candidates: tuple[Candidate, ...],
        contest: DatasetResults,
        progress: Progress,
        criterion: Criterion = ACCURACY,
    ) -> None:
        self.candidates, self.contest, self.criterion = candidates, contest, criterion
        self.tested = tested = {at: each.evaluation for at, each in enumerate(contest.results) if each.evaluation}
        self.possible_criteria = possible_criteria(tested.values())
        self.values = np.full((3, len(candidates)), np.nan)  # with the lower and upper ends
        for at, evaluation in tested.items():
            progress(0)
            self.values[:, at] = criterion.estimate(evaluation)
        self.ranked = sorted(tested, key=lambda at: -criterion.sign * round(self.values[0, at], 9))
        self.best = self.ranked[0] if tested else None
        self.majority = next((at for at in tested if candidates[at].name == MAJORITY), None)
        if criterion is AUC and self.majority is not None:
            self.values[1:, self.majority] = np.nan  # it is 0.5 on any rows
        self.is_cross_validated = any(each.is_cross_validated for each in tested.values())
        self.bases = _bases(candidates)
        self.differences: dict[tuple[int, int], AnyDifference] = {}  # by a row and its reference
        pairs = list(combinations(tested, 2))
        for done, (first, second) in enumerate(pairs):
            progress(done / len(pairs))
            self.differences[first, second] = found = self._difference(first, second)
            self.differences[second, first] = reverse(found)

    def by(self, criterion: Criterion) -> "PairwiseTests":
        return (
            self
            if criterion is self.criterion
            else PairwiseTests(self.candidates, self.contest, no_progress, criterion)
        )

    def _difference(self, first: int, second: int) -> AnyDifference:
        difference = self.criterion.difference(self.tested[first], self.tested[second])
        if self.criterion is ACCURACY and self.majority in (first, second):
            return difference
        inflation = 1.0
        if self.is_cross_validated:
            inflation = self.criterion.inflation(float(self.values[0, [first, second]].mean()), self.tested[first])
        return replace(difference, comparisons=self._comparisons(first, second), inflation=inflation)

    def _comparisons(self, first: int, second: int) -> int:
        if self.majority in (first, second):
            return 1
        if self._differ_only_in_columns(first, second):
            return self._column_pairs
        return math.comb(len(self.tested.keys() - {self.majority}), 2)

    def _differ_only_in_columns(self, first: int, second: int) -> bool:
        return first in self.bases and self.bases[first] == self.bases.get(second)

    @cached_property
    def _column_pairs(self) -> int:
        return sum(self._differ_only_in_columns(*pair) for pair in combinations(self.tested, 2))

    def p_values(self, at: int, reference: int) -> tuple[PValues, PValues]:
        """Of accuracy. Plain, and with Holm's correction: over the reference's t-tests, and over all of McNemar's."""
        plain, pair = self._p_values, frozenset((at, reference))
        own = [each for each in plain if reference in each]
        t_tests, mcnemars = holm([plain[each].t_test for each in own]), holm([p.mcnemar for p in plain.values()])
        return plain[pair], PValues(t_tests[own.index(pair)], mcnemars[list(plain).index(pair)])

    @cached_property
    def _p_values(self) -> dict[frozenset[int], PValues]:
        return {frozenset((a, b)): PValues.of(self.tested[a], self.tested[b]) for a, b in combinations(self.tested, 2)}

    def reference(self, chosen: int | None) -> int | None:
        """The chosen row, or else the first method's smallest set of columns, or else the best row."""
        return next((at for at in (chosen, *self.bases.values()) if at in self.tested), self.best)

    def reference_of(self, at: int, chosen: int | None) -> int | None:
        """Unless one was chosen for all, each method has its own smallest set of columns."""
        return self.reference(chosen if chosen in self.tested else self.bases.get(at))

    def verdict(self, at: int, reference: int | None) -> str:
        if at not in self.tested:
            return FAILED if self.contest.results[at].problem else UNFINISHED
        if reference is None or at == reference:
            return REFERENCE
        difference = self.differences[at, reference]
        if not difference.is_clear or not self.tested[at].is_held_out:
            return UNCLEAR
        return BETTER if self.criterion.sign * difference.lead > 0 else WORSE

    def beats(self, at: int, other: int) -> bool:
        return self.verdict(other, at) == WORSE


def _bases(candidates: tuple[Candidate, ...]) -> dict[int, int]:
    """For each row whose method was tried on several sets of columns, the row of that method with the fewest."""
    sets = {at: frozenset(each.columns.columns) for at, each in enumerate(candidates) if each.columns}
    bases = {}
    for at in sets:
        alike = [other for other in sets if candidates[other].has_method_of(candidates[at])]
        if any(sets[other] != sets[at] for other in alike):
            bases[at] = min(alike, key=lambda other: len(sets[other]))
    return bases


def ranking_criterion(comparison: Comparison) -> Criterion:
    """The one asked for, if every row has it. Accuracy is blunt between sets of columns, and with uneven classes."""
    tested = [each.evaluation for contest in comparison.contests for each in contest.results if each.evaluation]
    is_blunt = _bases(comparison.candidates) or any(map(goes_by_auc, tested))
    wanted = CRITERIA.get(comparison.ranked_by, AUC if is_blunt else ACCURACY)
    return wanted if all(map(wanted.can_rank, tested)) else ACCURACY


def pairwise_tests(comparison: Comparison, progress: Progress = no_progress) -> list[PairwiseTests]:
    criterion = ranking_criterion(comparison)
    return [PairwiseTests(comparison.candidates, contest, progress, criterion) for contest in comparison.contests]
