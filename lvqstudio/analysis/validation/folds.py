"""One fold of a test: training without some rows, then predicting them. Validations and comparisons both run this."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from lvqstudio.analysis.prototypes.ranking import FoldImportance, has_ranking
from lvqstudio.analysis.validation.plans import Plan, training_rows
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices, chunks
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.model.decision import Decisions
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import prepare
from lvqstudio.model.training.training import Recipe, Training

Step = TypeVar("Step")
Result = TypeVar("Result")
_DISTANCES_IN_A_STEP = 20_000_000


@dataclass(frozen=True, eq=False)
class Fold:
    """Which rows are learned from, and which are predicted."""

    task: Task
    plan: Plan
    held_out: Indices  # rows of the task
    test_table: Table  # the task's own, or a test file
    tested: Indices  # rows of that table

    def training_rows(self) -> Indices:
        return training_rows(self.plan, self.task, self.held_out)


@dataclass(frozen=True, eq=False)
class FoldResult:
    """A method's answers for the tested rows of a fold, and what its model was like."""

    predicted: Indices
    probabilities: Floats | None = None
    size: int = 0  # how many numbers the model keeps
    prototypes: int = 0
    seconds: float = 0.0  # of processor time, to train
    importance: FoldImportance | None = None
    sample_size: int = 0  # how many rows it learned from, if not from all
    plain: Decisions | None = None  # kept with a model's probabilities, so that another rule can be applied later


class Stopwatch:
    """Counts this thread's processor time, which other work on the machine does not add to."""

    seconds = 0.0

    def __enter__(self) -> None:
        self.seconds -= time.thread_time()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.thread_time()

    def timed(self, steps: Generator[Step, None, Result]) -> Generator[Step, None, Result]:
        """The same steps. The time that the caller spends between them is not counted."""
        with closing(steps):
            while True:
                try:
                    with self:
                        step = next(steps)
                except StopIteration as end:
                    result: Result = end.value
                    return result
                yield step


def fit_and_predict(
    fold: Fold, recipe: Recipe, with_probabilities: bool, rows: Indices | None = None, with_importance: bool = False
) -> Generator[object, None, FoldResult]:
    """Everything is learned without the held-out rows: encoding, choices, calibration and any run that is continued.

    While the model is being trained, each step yields its `Training`. `rows` may name a sample to learn from.
    """
    watch = Stopwatch()
    model = yield from watch.timed(_fit(fold, recipe, with_probabilities, rows))
    codebook, predicted = model.codebook, np.empty(len(fold.tested), np.intp)
    probabilities = plain = None
    if with_probabilities:
        _, probabilities, plain = model.assess_rows(fold.test_table, fold.tested)
        predicted = model.rule.answers(probabilities, plain)
    else:
        for piece in chunks(len(fold.tested), int(np.clip(len(codebook), 1000, 20_000)), _DISTANCES_IN_A_STEP):
            predicted[piece] = model.classify(fold.test_table, fold.tested[piece])
            yield None
    importance = None
    if with_importance and has_ranking(model):
        importance = FoldImportance.of(model, fold.task, fold.training_rows())
    return FoldResult(predicted, probabilities, _size(model), len(codebook), watch.seconds, importance, plain=plain)


def _size(model: Model) -> int:
    """How many numbers were trained: the prototypes, their offsets, the distance and the heights of learned scales."""
    codebook = model.codebook
    size = codebook.prototypes.size + (0 if codebook.offsets is None else len(codebook))
    if isinstance(codebook.metric, LearnedDistance):
        size += codebook.metric.omegas.size
    if model.used_settings.get("learn_scale") and (scales := model.encoding.scales()):
        size += int(np.count_nonzero(scales.spline.slopes))
    return size


def _fit(fold: Fold, recipe: Recipe, with_probabilities: bool, rows: Indices | None) -> Generator[object, None, Model]:
    training: Training = yield from prepare(fold.task, recipe, fold.training_rows() if rows is None else rows)
    for _ in training:
        yield training
    model = training.model()
    if with_probabilities or not model.rule.is_plain:
        yield from model.calibration.steps()
    return model
