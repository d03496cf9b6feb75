"""The learning curve: would more rows help?"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation.plans import CrossValidation, training_rows
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.splits import hold_out
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import fit
from lvqstudio.model.training.training import Recipe
from lvqstudio.parallel.progress import Progress
from lvqstudio.parallel.threads import side_by_side

_SHARES = (0.1, 0.25, 0.5, 0.75, 1.0)
_PLAN = CrossValidation(5)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """Each array has an entry for each size of the training set."""

    rows: Floats  # the mean number trained on
    trained: Floats  # the accuracy on those
    tested: Floats  # and on held-out rows
    ends: Floats  # of the latter's intervals: a line of lower ends, and one of upper ends


def learning_curve(task: Task, recipe: Recipe, progress: Progress) -> LearningCurve:
    """Cross-validation in which each fold trains on a share of its rows, with whole groups."""
    rng, recipe = np.random.default_rng(recipe.seed), replace(recipe, point=OperatingPoint())
    tests = _PLAN.tests(task, rng)
    parts = [[_part(task, tested, share, rng) for tested in tests] for share in _SHARES]
    # A share so small that it lacks a class says nothing about the method. The whole is always kept.
    parts = [each for each in parts[:-1] if all(_has_all_classes(task, rows) for rows in each)] + parts[-1:]
    predicted, own_accuracy = np.zeros((len(parts), len(task.y)), np.intp), np.zeros((len(parts), len(tests)))

    def test(size: int, fold: int) -> Iterator[object]:
        rows = parts[size][fold]
        model = yield from fit(task, recipe, rows)
        predicted[size, tests[fold]] = model.classify(task.table, tests[fold])
        right = model.classify(task.table, rows) == task.y[rows]
        own_accuracy[size, fold] = np.average(right, weights=task.weights[rows])

    # Small and large trainings take turns, so that the pace is even.
    jobs = [test(size, fold) for fold, size in np.ndindex(len(tests), len(parts))]
    with closing(side_by_side(jobs, task.cells)) as running:
        for done in running:
            progress(done / len(jobs))
    rows = task.rows
    groups = None if task.groups is None else task.groups[rows]
    results = [
        Evaluation(task.table, task.classes, rows, task.y[rows], each[rows], "", groups=groups) for each in predicted
    ]
    return LearningCurve(
        np.array([np.mean([len(rows) for rows in each]) for each in parts]),
        own_accuracy.mean(axis=1),
        np.array([result.accuracy for result in results]),
        np.transpose([result.interval for result in results]),
    )


def _part(task: Task, tested: Indices, share: float, rng: np.random.Generator) -> Indices:
    rows = training_rows(_PLAN, task, tested)
    return rows[hold_out(task.y[rows], share, rng, None if task.groups is None else task.groups[rows])]


def _has_all_classes(task: Task, rows: Indices) -> bool:
    """Apart from those that are too small to be in every fold."""
    sizes = np.bincount(task.y[task.rows])
    present = np.bincount(task.y[rows], minlength=len(sizes)) > 0
    return bool(present.sum() > 1 and present[sizes >= _PLAN.folds].all())
