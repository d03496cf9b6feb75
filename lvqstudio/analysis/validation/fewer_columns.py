"""Would fewer columns do? The accuracy with only the most important ones."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.validation.plans import CrossValidation, training_rows
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model.decision import OperatingPoint
from lvqstudio.model.encoding.spectra import SpectrumBlock
from lvqstudio.model.task import Task
from lvqstudio.model.training.choice import SizeScore
from lvqstudio.model.training.pipeline import fit, prepare, ranked_columns, select_top
from lvqstudio.model.training.training import Recipe, method_of
from lvqstudio.parallel.progress import Progress
from lvqstudio.parallel.threads import side_by_side

_COLUMN_COUNTS = (1, 2, 3, 5, 8, 13, 20, 50, 200)
_PLAN = CrossValidation(5)


def why_no_selection_curve(run: Run) -> str:
    if run.recipe is None:
        return "This needs a run that was trained here, and not edited."
    if not run.model.encoding.kind.has_columns:
        return f"This is not measured for {run.model.encoding.kind}."
    if "top_columns" not in run.recipe.variant.uses:
        return (
            "This method cannot be narrowed to its top columns. Automatic can, and so can those that learn a distance."
        )
    if run.model.found_nothing:
        return "Automatic found nothing to keep."
    if run.model.encoding.find(SpectrumBlock):
        return "A corrected spectrum needs all its columns."
    return "This needs a run that did not continue from another." if run.recipe.start is not None else ""


def already_dropped(run: Run) -> str:
    """What has been done about fewer columns without being asked."""
    model = run.model
    if not model.unused or model.found_nothing:
        return ""
    who = "Automatic has already chosen" if model.chosen else "This model uses only"
    return f"{who} {len(model.encoding.features):,} of the {len(model.offered):,} columns."


def selection_curve(run: Run, progress: Progress) -> list[SizeScore]:
    """Accuracy against the number of top columns kept. Each fold ranks the columns for itself."""
    assert run.table is not None and run.recipe
    task, kept = Task.of(run.table), len(run.model.encoding.features)
    # As when a number of top columns is asked for, Automatic then drops none itself, so that all are ranked.
    settings = replace(run.recipe.settings, top_columns=len(task.features))
    recipe = replace(run.recipe, settings=settings, point=OperatingPoint())
    sizes = sorted({*(size for size in _COLUMN_COUNTS if size < len(task.features)), kept, len(task.features)})
    tests = _PLAN.tests(task, np.random.default_rng(recipe.seed))
    right = np.zeros((len(sizes), len(task.y)))
    jobs = [_test_subsets(task, recipe, tested, sizes, right) for tested in tests]
    with closing(side_by_side(jobs, task.cells)) as running:
        for done in running:
            progress(done / len(jobs))
    scores = right @ task.weights / task.weights[task.rows].sum()
    errors = np.sqrt(scores * (1 - scores).clip(0) / len(task.rows))
    return [
        SizeScore(size, "", score, error, size == kept)
        for size, score, error in zip(sizes, scores, errors, strict=True)
    ]


def _test_subsets(task: Task, recipe: Recipe, tested: Indices, sizes: list[int], right: Floats) -> Iterator[object]:
    rows = training_rows(_PLAN, task, tested)
    training = yield from prepare(task, recipe, rows)
    yield from training
    model, ranked = training.model(), ranked_columns(training, rows)
    # What Automatic chose in this fold serves every subset of the fold.
    settled = replace(method_of(model), seed=recipe.seed)
    for line, size in enumerate(sizes):
        reduced = model
        if size < len(task.features):
            reduced = yield from fit(select_top(task, ranked, size), settled, rows)
        right[line, tested] = reduced.classify(task.table, tested) == task.y[tested]
