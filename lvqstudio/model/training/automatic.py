"""Automatic: choose the method, its regularisation, the size and the columns, from the training rows alone."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import numpy as np

from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.catalogue.settings import Settings
from lvqstudio.catalogue.variants import AUTOMATIC, MRSLVQ, VARIANTS, LearnedForm, Variant, usual_variant
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.batch.factors import MOST_LOCAL_CELLS
from lvqstudio.engine.codebook import Snapshot
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.distances import fixed_distance
from lvqstudio.engine.starts import place
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.training.choice import Choice
from lvqstudio.model.training.column_selection import ColumnSets, Ranking
from lvqstudio.model.training.fit_config import FitConfig
from lvqstudio.model.training.trials import InnerFolds, Scores, Trial
from lvqstudio.parallel.threads import side_by_side

_MOST_PROTOTYPES = 1500
_ROWS_PER_PROTOTYPE = 3
_MOST_ROWS, _MOST_CELLS = 12_000, 8_000_000
_REGULARISATION_STEP, _MOST_REGULARISATION_STEPS = 5, 3
_SAME_UNIT_RATIOS = (1.5, 10)
_MOST_DEPARTING_CLASSES = 30  # every row moves every class's distance, where in LGMLVQ it moves only two
_THREADS_LATER = 5  # times as many cells as threads otherwise need
_LITTLE_TO_GAIN = 0.9
_ROWS_PER_COLUMN = 5  # with fewer, columns are screened before all else

# Matrix RSLVQ's own inverse temperature is a half. A calibration above that wants it looser, and one below tighter.
_TOO_SURE, _TOO_DOUBTFUL = 0.375, 0.475
_LARGE_CUT = 0.7  # after one that leaves less than this share of the columns, they are ranked again

# The leads that a candidate needs, in standard errors of its difference from the chosen one.
BETTER = 0.5
_CLEARLY_BETTER = 0.75
_FAR_BETTER = 1.3  # where several candidates each get a chance
_LUCK = 0.5  # how far short of its lead it may be on the first folds

Steps = Iterator[Snapshot]


def sample_size(rows: Dataset) -> int:
    """How many of the rows a search can afford."""
    return int(np.clip(_MOST_CELLS // rows.work, 500, _MOST_ROWS))


class Search:
    """Iterate to search. Each snapshot holds the best codebook so far, trained on part of the rows.

    A candidate replaces the chosen one if its held-out Brier score is better by so many standard errors.
    """

    def __init__(
        self,
        rows: Dataset,
        encoding: Encoding,
        settings: Settings,
        counts: Indices | None,
        rng: np.random.Generator,
        size: int,
    ) -> None:
        self._kind: CaseKind = encoding.kind
        self._rows, self._settings, self._fixed_counts, self._rng = rows, settings, counts, rng
        self._sample = rows.sample(size, rng)
        self._inner_folds = InnerFolds.of(self._sample, rng)
        self._sets = ColumnSets.of_all(
            self._inner_folds, encoding.starts, encoding.inseparable(), self._kind.fewest_parts
        )
        self._trials: list[Trial] = []
        means = place("class_means", rows, np.ones(rows.class_count, np.intp), rng)[0]
        self.snapshot = Snapshot(replace(means, metric=fixed_distance(rows.x)), activity="Choosing a method")
        first = MRSLVQ if MRSLVQ.takes_as_it_is(self._kind) else usual_variant(self._kind)
        self.chosen = self.shown = self._trial(first, 1 if counts is None else int(counts.max()))

    @property
    def can_compare(self) -> bool:
        """Whether there are rows enough to hold some out."""
        return bool(self._inner_folds)

    @property
    def tried(self) -> int:
        return len(self._trials)

    def __iter__(self) -> Steps:
        yield self.snapshot
        if self.can_compare:
            yield from self.begin()
            yield from self.refine()

    def begin(self, rival: Trial | None = None, lead: float = 0) -> Steps:
        """Test the first candidate, though not on all folds once this `lead` over a rival is out of reach."""
        yield from self._test(self.chosen, None if rival is None else lead, rival=rival)
        self._choose(self.chosen)

    def refine(self) -> Steps:
        """Try all the others against it."""
        if self.chosen.variant is MRSLVQ:
            yield from self._screen_columns()
            yield from self._try_class_distances()
            if self.chosen.found_something:
                yield from self._regularise()
            yield from self._try_other_costs()
        yield from self._grow()
        yield from self._shrink()
        if self.chosen.variant is not MRSLVQ and self.chosen.variant.distance:
            yield from self._try_one_unit()
            yield from self._regularise()
        yield from self._drop_columns()

    def choice(self, class_weights: Floats | None) -> Choice:
        has_dropped = self._sets.count < len(self._sets.starts) - 1
        columns = Ranking(self.chosen, self._sets).consensus() if has_dropped else None
        return Choice.of(self.chosen, self._trials, columns, self._settings, class_weights)

    def _screen_columns(self) -> Steps:
        """Among very many columns, those that tell nothing would drown every other comparison."""
        while self._may_drop_more() and self._sets.count * _ROWS_PER_COLUMN > len(self._sample):
            ranking, before = Ranking(self.chosen, self._sets), self.chosen
            path = yield from self._path(ranking)
            count = min(path, key=lambda count: path[count])
            if not path[count] < before.scores:
                return
            trial = yield from self._with_columns(ranking.top(count))
            if not (trial.found_something and trial.lead_over(before) > BETTER):
                return
            self._choose(trial, ranking.top(count))

    def _try_class_distances(self) -> Steps:
        if self._rows.class_count <= _MOST_DEPARTING_CLASSES:
            yield from self._challenge(self.chosen.with_settings(class_departure=1.0), _CLEARLY_BETTER)

    def _regularise(self) -> Steps:
        """Loosen or else tighten the chosen distance for as long as that helps."""
        factors = [1 / _REGULARISATION_STEP, _REGULARISATION_STEP]
        if self.chosen.variant is MRSLVQ and self.chosen.softmax.inverse_temperature > _TOO_DOUBTFUL:
            factors = factors[:1]
        elif self.chosen.variant is MRSLVQ and self.chosen.softmax.inverse_temperature < _TOO_SURE:
            factors = factors[1:]
        first = self.chosen
        for factor in factors:
            for _ in range(_MOST_REGULARISATION_STEPS):
                trial = self.chosen.with_settings(regularization=self.chosen.config.settings.regularization * factor)
                yield from self._challenge(trial, BETTER, warm=True)
                if self.chosen is not trial:
                    break
            if self.chosen is not first:
                return

    def _try_other_costs(self) -> Steps:
        """GLVQ's cost, which attends to the borders alone, is ahead on some clean tables."""
        for variant in (VARIANTS[name] for name in self._kind.candidates):
            is_local = variant.distance is LearnedForm.LOCAL_MATRICES
            if not is_local or self._rows.class_count * self._inner_folds.width**2 <= MOST_LOCAL_CELLS:
                yield from self._challenge(self._trial(variant, self.chosen.size), _FAR_BETTER)

    def _grow(self) -> Steps:
        """Try ever larger codebooks while they gain."""
        usual, misses = usual_variant(self._kind), 0
        most = self._kind.most_cells // self._rows.width if self._kind.most_cells else _MOST_PROTOTYPES
        for smaller, size in pairwise(self._kind.sizes):
            counts, before = self._counts(size), self.chosen
            if counts.sum() > most or (counts == self._counts(smaller)).all():
                return
            # Classes of many clusters gain late, so after a miss only the usual variant, which is cheap, goes on.
            trials = [self._trial(usual, size)]
            is_curved = before.variant is not MRSLVQ or before.config.settings.class_departure
            if not misses and before.variant is not usual and is_curved:
                trials.append(self._resized(before, size))
            for trial in trials:
                yield from self._challenge(trial, _FAR_BETTER if self.chosen is before else 0)
            misses = misses + 1 if self.chosen is before else 0
            is_far_behind = all(before.lead_over(trial) > _CLEARLY_BETTER for trial in trials)
            little_hope = is_far_behind or before.is_right.mean() > _LITTLE_TO_GAIN
            if misses >= (2 if little_hope else 3):
                return

    def _shrink(self) -> Steps:
        """Try the size between the chosen one and the next smaller."""
        smaller = [size for size in self._kind.sizes if size < self.chosen.size]
        if smaller and self._fixed_counts is None:
            between = round((max(smaller) * self.chosen.size) ** 0.5)
            yield from self._challenge(self._resized(self.chosen, between), -BETTER)

    def _try_one_unit(self) -> Steps:
        """If the columns' spreads differ enough to matter, but no more than those of one kind of measurement."""
        spreads = self._inner_folds.folds[0][0].spreads
        if self._kind.has_columns and spreads is not None:
            low, high = np.quantile(spreads, [0.1, 0.9])
            if _SAME_UNIT_RATIOS[0] < high / low < _SAME_UNIT_RATIOS[1]:
                yield from self._challenge(self.chosen.with_settings(same_unit=True), BETTER, warm=True)

    def _drop_columns(self) -> Steps:
        """Go on to ever fewer columns, while they do about as well as the best so far."""
        best, first = self.chosen.scores, self._sets.count
        while self._may_drop_more() and self.chosen.found_something:
            ranking, before = Ranking(self.chosen, self._sets), self._sets.count
            path = yield from self._path(ranking)
            top = min(best, *path.values())
            good = [n for n, scores in path.items() if scores is top or scores.is_about_as_good_as(top, before - n)]
            fewest = min(good, default=before)
            cautious = min(2 * fewest, (fewest + before + 1) // 2)
            for count in sorted({fewest, cautious} - {before}):
                trial = yield from self._with_columns(ranking.top(count))
                if trial.found_something and trial.scores.is_about_as_good_as(best, first - count):
                    self._choose(trial, ranking.top(count))
                    best = min(best, trial.scores)
                    break
            if self._sets.count > _LARGE_CUT * before:
                return

    def _may_drop_more(self) -> bool:
        return self._kind.has_features and self._settings.top_columns is None and self._sets.count > self._sets.fewest

    def _path(self, ranking: Ranking) -> Generator[Snapshot, None, dict[int, Scores]]:
        path = {}
        for count, scores in ranking.path():
            path[count] = scores
            yield self.snapshot
        return path

    def _with_columns(self, sets: ColumnSets) -> Generator[Snapshot, None, Trial]:
        """The chosen candidate, tested on these columns."""
        trial = Trial(sets.inner_folds(), self.chosen.size, self.chosen.config)
        yield from self._test(trial, activity=f"Trying {sets.count:,} of the columns")
        return trial

    def _counts(self, size: int) -> Indices:
        if self._fixed_counts is not None:
            return self._fixed_counts
        return np.clip(self._sample.class_sizes // _ROWS_PER_PROTOTYPE, 1, size)

    def _trial(self, variant: Variant, size: int) -> Trial:
        values = {"drop_unused": size > 1, "keep_typical": self._kind.has_features}
        settings = variant.settings(AUTOMATIC.values(self._settings) | values)
        return Trial(self._inner_folds, size, FitConfig(variant, self._kind, self._counts(size), settings))

    def _resized(self, trial: Trial, size: int) -> Trial:
        config = trial.with_settings(drop_unused=size > 1).config
        return Trial(self._inner_folds, size, replace(config, start=self._counts(size)))

    def _choose(self, trial: Trial, sets: ColumnSets | None = None) -> None:
        self.chosen, self._inner_folds, self._sets = trial, trial.inner_folds, sets or self._sets
        if trial.inner_folds is self._sets.whole:  # what is shown has all the columns
            self.shown, self.snapshot = trial, replace(self.snapshot, codebook=trial.codebooks[0])

    def _challenge(self, trial: Trial, lead: float, warm: bool = False) -> Steps:
        """Choose the trial if it is better by `lead` standard errors."""
        yield from self._test(trial, lead, warm)
        if trial.complete and trial.lead_over(self.chosen) > lead and trial.found_something:
            self._choose(trial)

    def _test(
        self,
        trial: Trial,
        lead: float | None = None,
        warm: bool = False,
        activity: str = "",
        rival: Trial | None = None,
    ) -> Steps:
        """Test on some folds and, unless the `lead` that it needs is then out of reach, on the rest.

        If `warm`, it starts from the chosen codebooks. Matrix RSLVQ cannot, since its start is also its anchor.
        """
        self._trials.append(trial)
        activity = activity or f"Trying {trial.variant.title} with {trial.size} per class"
        self.snapshot = replace(self.snapshot, activity=activity, progress=1 - 0.85 ** len(self._trials))
        inner_folds, counts, count = trial.inner_folds, self._counts(trial.size), len(trial.inner_folds)
        work = inner_folds.folds[0][0].work
        cells = len(self._sample) * work * (1 + min(work, 128) // 32)
        if self._kind.has_features:  # more of such a step is Python, so threads pay only on larger tables
            cells //= _THREADS_LATER
        for folds in np.split(np.arange(count), [] if lead is None or count < 2 else [count // 2]):
            seed, jobs = int(self._rng.integers(2**31)), []
            for fold in folds.tolist():
                is_warm = warm and trial.variant is not MRSLVQ
                start = self.chosen.codebooks[fold] if is_warm else inner_folds.start(fold, counts, self._rng)
                jobs.append(trial.run(fold, start, seed))
            with closing(side_by_side(jobs, cells)) as running:
                yield from (self.snapshot for _ in running)
            if lead is not None and trial.lead_over(rival or self.chosen) < lead * (count // 2 / count) ** 0.5 - _LUCK:
                return
