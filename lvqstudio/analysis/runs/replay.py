"""A finished run's training, epoch by epoch. The same recipe trains the same way, so no run has to keep its frames."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from lvqstudio.analysis.projection.projection import Projector
from lvqstudio.analysis.prototypes.ranking import has_ranking
from lvqstudio.analysis.runs.monitoring import TrainingMonitor, TrainingView, project_codebook, shown_sample
from lvqstudio.analysis.runs.run import Run
from lvqstudio.engine.dataset import Dataset
from lvqstudio.errors import InputError
from lvqstudio.model.training.pipeline import prepare
from lvqstudio.parallel.progress import Progress, run_to_end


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
    recipe, last = run.recipe, final_picture(run)
    assert recipe and run.table is not None
    # A training can start over, so the point at which it was stopped may come round more than once.
    training = run_to_end(
        prepare(recipe.task(run.table), replace(recipe, until=np.inf)), lambda snapshot: progress(snapshot.share)
    )
    monitor, frames = TrainingMonitor(training), list[TrainingView]()
    with closing(iter(training)) as snapshots:
        for snapshot in snapshots:
            progress(snapshot.share)
            if monitor.record(None):
                monitor.projector.previous = last.map.points
                del frames[len(monitor.points) - 1 :]  # if it has started over
                frames.append(replace(monitor.picture(), curves=last.curves))
            if snapshot.progress == recipe.until and _arrived(monitor, run):
                break
    if not _arrived(monitor, run):
        raise InputError(
            "This run cannot be replayed: training it again gave another model, as can happen on another computer or "
            "in another version. Press Train to make a run that can be."
        )
    return [*frames[: len(last.curves.epochs) - 1], last]


def _arrived(monitor: TrainingMonitor, run: Run) -> bool:
    assert run.curves
    ours, theirs = monitor.training.model().encoded_codebook.prototypes, run.model.encoded_codebook.prototypes
    # A run that was stopped within a step lacks that step's point.
    alike = len(monitor.points) - len(run.curves.epochs) in (0, 1) and ours.shape == theirs.shape
    return alike and np.allclose(ours, theirs, atol=1e-3)
