"""A finished run's training, epoch by epoch. The same recipe trains the same way, so no run has to keep its frames."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import TypeVar

import numpy as np

from lvqstudio.analysis.projection.projection import Projector
from lvqstudio.analysis.prototypes.ranking import has_ranking
from lvqstudio.analysis.runs.monitoring import TrainingMonitor, TrainingView, project_codebook, shown_sample
from lvqstudio.analysis.runs.run import Run
from lvqstudio.engine.dataset import Dataset
from lvqstudio.errors import InputError
from lvqstudio.model.training.pipeline import prepare
from lvqstudio.parallel.progress import Progress, run_to_end

Frame = TypeVar("Frame")


def final_picture(run: Run) -> TrainingView:
    """The end of a run's training: as it was shown live, or else worked out from its model and its table."""
    if run.picture:
        return run.picture
    assert run.recipe and run.curves and run.table is not None
    model, task = run.model, run.recipe.task(run.table)
    x = model.encoding.cross_fitted(task).encode(task.table, task.rows)
    rows = Dataset(x, task.y[task.rows], task.weights[task.rows], len(task.classes), model.encoding.bounds(False))
    picture = TrainingView(
        model.classes,
        project_codebook(Projector(shown_sample(rows)), model.encoded_codebook),
        run.curves,
        model.encoding.width,
        run.recipe.variant.is_online,
        run.som_quality,
    )
    return picture.with_ranking(run.ranked(), model) if has_ranking(model) else picture


def can_replay(run: Run) -> bool:
    return bool(run.recipe and run.table is not None and run.curves and len(run.curves.epochs) > 1)


def replay(run: Run, progress: Progress) -> list[TrainingView]:
    """A picture for each point of the run's curves. The last is the run's own."""
    last = final_picture(run)

    def picture(monitor: TrainingMonitor) -> TrainingView:
        monitor.projector.previous = last.map.points
        return replace(monitor.picture(), curves=last.curves)

    return [*retrained(run, progress, picture)[: len(last.curves.epochs) - 1], last]


def retrained(run: Run, progress: Progress, take: Callable[[TrainingMonitor], Frame]) -> list[Frame]:
    """Train again, and `take` something at each point of the run's curves."""
    recipe = run.recipe
    assert recipe and run.table is not None
    # A training can start over, so the point at which it was stopped may come round more than once.
    training = run_to_end(
        prepare(recipe.task(run.table), replace(recipe, until=np.inf)), lambda snapshot: progress(snapshot.share)
    )
    monitor, frames = TrainingMonitor(training), list[Frame]()
    with closing(iter(training)) as snapshots:
        for snapshot in snapshots:
            progress(snapshot.share)
            if monitor.record(None):
                del frames[len(monitor.points) - 1 :]  # if it has started over
                frames.append(take(monitor))
            if snapshot.progress == recipe.until and _arrived(monitor, run):
                break
    if not _arrived(monitor, run):
        raise InputError(
            "This run cannot be replayed: training it again gave another model, as can happen on another computer or "
            "in another version. Press Train to make a run that can be."
        )
    return frames


def _arrived(monitor: TrainingMonitor, run: Run) -> bool:
    assert run.curves
    ours, theirs = monitor.training.model().encoded_codebook.prototypes, run.model.encoded_codebook.prototypes
    # A run that was stopped within a step lacks that step's point.
    alike = len(monitor.points) - len(run.curves.epochs) in (0, 1) and ours.shape == theirs.shape
    return alike and np.allclose(ours, theirs, atol=1e-3)
