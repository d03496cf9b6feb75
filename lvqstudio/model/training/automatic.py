"""Automatic: choose the method, its regularisation, the size and the columns, from the training rows alone."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from typing import Any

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
from lvqstudio.model.training.choice import Choice, held_out_softmax
from lvqstudio.model.training.column_selection import ColumnSets, Ranking
from lvqstudio.model.training.fit_config import FitConfig
from lvqstudio.model.training.trials import InnerFolds, Trial
from lvqstudio.parallel.threads import side_by_side

_MOST_PROTOTYPES = 1500
_ROWS_PER_PROTOTYPE = 3
_MOST_ROWS, _MOST_CELLS = 12_000, 8_000_000
_REGULARISATION_STEP, _MOST_REGULARISATION_STEPS = 5, 3
_SAME_UNIT_RATIOS = (1.5, 10)
_LITTLE_TO_GAIN = 0.9
_ROWS_PER_COLUMN = 5  # with fewer, columns are screened before all else

A: dict[str, Any] = dict(
    loc=0.5, reg=0.5, grow=1, unit=0.3, drop=0.5, cap=0.01, mask=1.0, race=0.5, screen=0.5, sel=1, s0=1, k3=1
)  # TUNE

Steps = Iterator[Snapshot]


class Search:
    """Iterate to search. Each snapshot holds the best codebook so far, trained on part of the rows.

    A candidate replaces the chosen one if its held-out Brier score is better by so many standard errors.
    """

    def __init__(
        self, rows: Dataset, encoding: Encoding, settings: Settings, counts: Indices | None, rng: np.random.Generator
    ) -> None:
        self._kind: CaseKind = encoding.kind
        self._rows, self._settings, self._fixed_counts, self._rng = rows, settings, counts, rng
        self._sample = rows.sample(int(np.clip(_MOST_CELLS // rows.work, 500, _MOST_ROWS)), rng)
        self._inner_folds = InnerFolds.of(self._sample, rng)
        self._sets = ColumnSets.of_all(self._inner_folds, encoding.starts, encoding.inseparable())
        self._may_drop = self._kind.has_columns and settings.top_columns is None
        self._trials: list[Trial] = []
        means = place("class_means", rows, np.ones(rows.class_count, np.intp), rng)[0]
        self._snapshot = Snapshot(replace(means, metric=fixed_distance(rows.x)), activity="Choosing a method")
        first = MRSLVQ if MRSLVQ.takes(self._kind) else usual_variant(self._kind)
        self.chosen = self.shown = self._trial(first, 1 if counts is None else int(counts.max()))

    def __iter__(self) -> Steps:
        yield self._snapshot
        if not self._inner_folds:
            return
        yield from self._test(self.chosen)
        self._choose(self.chosen)
        if self.chosen.variant is MRSLVQ:
            yield from self._screen_columns()
            yield from self._try_local_distances()
            yield from self._regularise()
        yield from self._try_other_costs()
        yield from self._grow()
        if self.chosen.variant is not MRSLVQ and self.chosen.variant.distance:
            yield from self._try_one_unit()
            yield from self._regularise()
        yield from self._drop_columns()

    def choice(self, class_weights: Floats | None) -> Choice:
        has_dropped = self._sets.count < len(self._sets.starts) - 1
        columns = self._ranking().consensus() if has_dropped else None
        return Choice.of(self.chosen, self._trials, columns, self._settings, class_weights)

    def _screen_columns(self) -> Steps:
        """Among very many columns, those that tell nothing would drown every other comparison."""
        if self._sets.count * _ROWS_PER_COLUMN > len(self._sample):
            yield from self._eliminate(A["screen"])

    def _try_local_distances(self) -> Steps:
        yield from self._challenge(self.chosen.with_settings(class_departure=1.0), A["loc"])

    def _regularise(self) -> Steps:
        """Loosen or else tighten the chosen distance for as long as that helps."""
        for factor in (1 / _REGULARISATION_STEP, _REGULARISATION_STEP):
            first = self.chosen
            for _ in range(_MOST_REGULARISATION_STEPS):
                trial = self.chosen.with_settings(regularization=self.chosen.config.settings.regularization * factor)
                yield from self._challenge(trial, A["reg"], warm=True)
                if self.chosen is not trial:
                    break
            if self.chosen is not first or (
                len(self._trials[-1].codebooks) and first.lead_over(trial) < A.get("flat", 0)
            ):
                return

    def _try_other_costs(self) -> Steps:
        """GLVQ's cost, which attends to the borders alone, is ahead on some clean tables."""
        local_cells = self._rows.class_count * self._inner_folds.folds[0][0].width ** 2
        for variant in (VARIANTS[name] for name in A.get("others") or self._kind.candidates):
            is_affordable = variant.distance is not LearnedForm.LOCAL_MATRICES or local_cells <= MOST_LOCAL_CELLS
            if is_affordable and variant is not self._trials[0].variant and variant.takes(self._kind):
                yield from self._challenge(self._trial(variant, self.chosen.size), A["grow"])

    def _grow(self) -> Steps:
        """Try ever larger codebooks while they gain, and then the size between the chosen one and the next smaller."""
        if self._fixed_counts is not None:
            return
        usual, misses = usual_variant(self._kind), 0
        most = self._kind.most_cells // self._rows.width if self._kind.most_cells else _MOST_PROTOTYPES
        for smaller, size in pairwise(self._kind.sizes):
            counts, before = self._counts(size), self.chosen
            if counts.sum() > most or (counts == self._counts(smaller)).all():
                break
            # Classes of many clusters gain late, so after a miss only the usual variant, which is cheap, goes on.
            trials = [self._trial(usual, size)]
            if not misses and before.variant is not usual and (A["k3"] or before.variant is not MRSLVQ):
                trials.append(self._resized(before, size))
            for trial in trials:
                yield from self._challenge(trial, A["grow"] if self.chosen is before else 0)
            misses = misses + 1 if self.chosen is before else 0
            is_far_behind = all(before.lead_over(trial) > A.get("far", 1) for trial in trials)
            if misses >= (A.get("m", 2) if is_far_behind or before.is_right.mean() > _LITTLE_TO_GAIN else 3):
                break
        if below := [size for size in self._kind.sizes if size < self.chosen.size]:
            between = round((max(below) * self.chosen.size) ** 0.5)
            yield from self._challenge(self._resized(self.chosen, between), -A["grow"] / 2)

    def _try_one_unit(self) -> Steps:
        """If the columns' spreads differ enough to matter, but no more than those of one kind of measurement."""
        spreads = self._inner_folds.folds[0][0].spreads
        if self._kind.has_columns and spreads is not None:
            low, high = np.quantile(spreads, [0.1, 0.9])
            if _SAME_UNIT_RATIOS[0] < high / low < _SAME_UNIT_RATIOS[1]:
                yield from self._challenge(self.chosen.with_settings(same_unit=True), A["unit"], warm=True)

    def _drop_columns(self) -> Steps:
        yield from self._eliminate(-A["drop"])

    def _eliminate(self, lead: float) -> Steps:
        """Go on to ever fewer columns, while that is better than the best so far by this `lead`, which may be negative."""
        best, fewest = self.chosen.scores, max(len(self._sets.required), 1)
        if not A["sel"]:
            return
        while self._may_drop and self._sets.count > fewest:
            ranking, count = self._ranking(), self._sets.count
            sizes = np.unique(np.geomspace(fewest, count, 12).round().astype(int))
            sizes = sizes[sizes < count]
            scores = {}
            for size in sizes[::-1].tolist():
                scores[size] = ranking.scores_with_top(size)
                yield self._snapshot
                top = min([self.chosen.scores, *scores.values()], key=lambda each: each.mean)
                if top.lead_over(scores[size]) > 3:
                    break
            good = [
                s
                for s in scores
                if top.lead_over(scores[s]) < A["mask"]
                and scores[s].mean < top.mean * (1 + A.get("mcap", 2) * A["cap"]) + 0.002
            ]
            if lead > 0:
                good = [s for s in scores if scores[s] is top]
            if not good:
                return
            size = min(good)
            for size in dict.fromkeys([size, (size + count + 1) // 2][: A.get("tries", 2)]):
                if size >= count:
                    return
                sets = ranking.top(size)
                trial = Trial(sets.inner_folds(), self.chosen.size, self.chosen.config)
                yield from self._test(trial, activity=f"Trying {size:,} of the columns")
                if trial.scores.lead_over(best) > lead and trial.scores.mean < best.mean * (1 + A["cap"]) + 0.002:
                    break
            else:
                return
            self._sets, self._inner_folds, self.chosen = sets, trial.inner_folds, trial
            best = min(best, trial.scores, key=lambda each: each.mean)
            if size > A.get("again", 0.7) * count:
                return

    def _ranking(self) -> Ranking:
        return Ranking(self.chosen, self._sets, held_out_softmax(self.chosen).inverse_temperature)

    def _counts(self, size: int) -> Indices:
        if self._fixed_counts is not None:
            return self._fixed_counts
        return np.clip(self._sample.class_sizes // _ROWS_PER_PROTOTYPE, 1, size)

    def _trial(self, variant: Variant, size: int) -> Trial:
        values: dict[str, Any] = {"drop_unused": size > 1, "keep_typical": self._kind.has_columns}
        if variant is MRSLVQ:
            values["regularization"] = A["s0"]
        settings = variant.settings(AUTOMATIC.values(self._settings) | values)
        return Trial(self._inner_folds, size, FitConfig(variant, self._kind, self._counts(size), settings))

    def _resized(self, trial: Trial, size: int) -> Trial:
        config = trial.with_settings(drop_unused=size > 1).config
        return Trial(self._inner_folds, size, replace(config, start=self._counts(size)))

    def _choose(self, trial: Trial) -> None:
        self.chosen = trial
        if trial.inner_folds is self._sets.whole:  # what is shown has all the columns
            self.shown, self._snapshot = trial, replace(self._snapshot, codebook=trial.codebooks[0])

    def _challenge(self, trial: Trial, lead: float, warm: bool = False) -> Steps:
        """Choose the trial if it is better by `lead` standard errors."""
        yield from self._test(trial, lead, warm)
        if trial.complete and trial.lead_over(self.chosen) > lead:
            self._choose(trial)

    def _test(
        self, trial: Trial, lead: float | None = None, warm: bool = False, activity: str = ""
    ) -> Generator[Snapshot, None, None]:
        """Test on some folds and, unless the `lead` that it needs is then out of reach, on the rest.

        If `warm`, it starts from the chosen codebooks. Matrix RSLVQ cannot, since its start is also its anchor.
        """
        self._trials.append(trial)
        activity = activity or f"Trying {trial.variant.title} with {trial.size} per class"
        self._snapshot = replace(self._snapshot, activity=activity, progress=1 - 0.85 ** len(self._trials))
        inner_folds, counts, count = trial.inner_folds, self._counts(trial.size), len(trial.inner_folds)
        rows, width = len(self._sample), inner_folds.folds[0][0].work
        for folds in np.split(np.arange(count), [] if lead is None or count < 2 else [count // 2]):
            seed, jobs = int(self._rng.integers(2**31)), []
            for fold in folds.tolist():
                is_warm = warm and trial.variant is not MRSLVQ
                start = self.chosen.codebooks[fold] if is_warm else inner_folds.start(fold, counts, self._rng)
                jobs.append(trial.run(fold, start, seed))
            with closing(side_by_side(jobs, rows * width * (1 + min(width, 128) // 32))) as running:
                yield from (self._snapshot for _ in running)
            if lead is not None and trial.lead_over(self.chosen) < lead * (count // 2 / count) ** 0.5 - A["race"]:
                return
