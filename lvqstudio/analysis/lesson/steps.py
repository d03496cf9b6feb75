"""A training that can be entered at any step, forward or back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lvqstudio.analysis.lesson.probe import Probe
from lvqstudio.analysis.lesson.scenes import Scene
from lvqstudio.catalogue.settings import Settings
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.online.kohonen import RULES, step_batches
from lvqstudio.engine.online.learner import Learner
from lvqstudio.engine.starts import place
from lvqstudio.engine.training import ALGORITHMS
from lvqstudio.errors import InputError
from lvqstudio.parallel.progress import Progress


@dataclass(frozen=True, eq=False)
class LearnerState:
    codebook: Codebook
    own_rates: Floats  # empty unless the rule is an optimised one


@dataclass(frozen=True, eq=False)
class LessonStep:
    """One row shown to the prototypes, and what the rule made of it."""

    row: int
    x: Floats
    label: int
    before: LearnerState
    after: LearnerState
    distances: Floats  # squared
    winner: int
    runner_up: int
    in_window: bool
    shares: Floats  # by prototype, of the way to the row; negative for a push

    @property
    def pair(self) -> tuple[int, int]:
        return self.winner, self.runner_up

    def is_right(self, prototype: int) -> bool:
        return bool(self.before.codebook.labels[prototype] == self.label)

    def path(self, prototype: int) -> Floats:
        """Where it was, and where it is."""
        return np.stack([state.codebook.prototypes[prototype] for state in (self.before, self.after)])

    def is_held(self, prototype: int) -> bool:
        """Whether its bounds kept it from going where its share would take it."""
        old, new = self.path(prototype)
        return not np.allclose(new, old + self.shares[prototype] * (self.x - old), rtol=1e-5, atol=1e-5)


class Lesson:
    """Position n is after n steps. Only each epoch's start is kept; the kernel repeats the steps since."""

    def __init__(self, scene: Scene, rule: str, settings: Settings) -> None:
        self.scene, self.rule, self.settings = scene, rule, replace(settings, schedule="constant")
        self.has_window = "window" in VARIANTS[rule].uses
        self._epoch_starts: dict[int, LearnerState] = {}

    @cached_property
    def start(self) -> Codebook:
        """The scene's own prototypes for each class that has as many as it should, and random rows for the others."""
        rows, asked = self.scene.rows, self.settings.prototypes_per_class
        if isinstance(asked, Mapping):
            wanted = np.minimum([asked.get(name, 1) for name in self.scene.classes], rows.class_sizes)
        else:
            wanted = np.minimum(asked or ALGORITHMS[self.rule].counts(rows), rows.class_sizes)
        start = self.scene.start or Codebook(self.scene.x[:0], rows.y[:0])
        wanted[wanted == np.bincount(start.labels, minlength=rows.class_count)] = 0
        if wanted.any():
            fresh = place("random_rows", rows, wanted, np.random.default_rng(0))[0]
            kept = start.take(np.flatnonzero(wanted[start.labels] == 0))
            start = kept.joined(fresh) if len(kept) else fresh
        return start.take(np.argsort(start.labels, kind="stable"))

    @property
    def ready(self) -> bool:
        return bool(len(self.scene.rows)) and len(np.unique(self.start.labels)) > 1

    def order(self, epoch: int) -> Indices:
        rng = np.random.default_rng(epoch)
        return np.concatenate([part for part, _ in step_batches(self.scene.rows, 1, self.settings, 1, rng)])

    def state(self, position: int, progress: Progress) -> LearnerState:
        epoch, done = divmod(position, len(self.scene.rows))
        starts = self._epoch_starts
        if not starts:
            starts[0] = _state(RULES[self.rule].learner(self.scene.rows, self.start, self.settings))
        for earlier in range(len(starts) - 1, epoch):
            progress(earlier / epoch)
            starts[earlier + 1] = self._present(self._learner(starts[earlier], whole=True), self.order(earlier))
        return self._present(self._learner(starts[epoch]), self.order(epoch)[:done])

    def step(self, position: int, progress: Progress) -> LessonStep:
        """The step that leads to this position."""
        rows, before = self.scene.rows, self.state(position - 1, progress)
        epoch, done = divmod(position - 1, len(rows))
        row, codebook = int(self.order(epoch)[done]), before.codebook
        x, label = self.scene.x[row], int(rows.y[row])
        probe = Probe(x, label, codebook.prototypes, self.settings)
        distances = ((codebook.prototypes.astype(np.float64) - x) ** 2).sum(axis=1)
        shares = probe.shares(self.rule, codebook.labels, before.own_rates)
        return LessonStep(row, x, label, before, self.state(position, progress), distances, *probe.ranking(), shares)

    def end_of_epoch(self, position: int) -> int:
        return position - position % len(self.scene.rows) + len(self.scene.rows)

    def next_move(self, position: int, progress: Progress) -> int:
        for _ in range(2):  # the rest of this epoch, and a whole one
            epoch, done = divmod(position, len(self.scene.rows))
            state = self.state(position, progress)
            learner = self._learner(state)
            for row in self.order(epoch)[done:, None]:
                position += 1
                progress(position / len(self.scene.rows) - epoch)
                if not np.array_equal(self._present(learner, row).codebook.prototypes, state.codebook.prototypes):
                    return position
        raise InputError(
            "No row of a whole epoch moves anything from here. Choose another rule, change its settings, "
            "or drag a prototype."
        )

    def _learner(self, state: LearnerState, whole: bool = False) -> Learner:
        """As in training, the shares of a column's categories are made to sum to 1 only after a `whole` epoch."""
        rows = self.scene.rows
        rows = rows if whole else replace(rows, bounds=replace(rows.bounds, shares=rows.bounds.shares[:0]))
        learner = RULES[self.rule].learner(rows, state.codebook, self.settings)
        learner.own_rates[:] = state.own_rates
        return learner

    def _present(self, learner: Learner, order: Indices) -> LearnerState:
        learner.present(order, np.full(len(order), self.settings.learning_rate))
        return _state(learner)


def _state(learner: Learner) -> LearnerState:
    return LearnerState(learner.codebook, learner.own_rates.copy())
