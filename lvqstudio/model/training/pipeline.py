"""Getting a training ready: repeating the run that it continues, and narrowing it to the top columns."""

from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np

from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.catalogue.variants import usual_variant
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices
from lvqstudio.engine.codebook import Snapshot
from lvqstudio.errors import InputError
from lvqstudio.model.importance import MeasuredRows
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.model.training.training import Recipe, Training, method_of
from lvqstudio.parallel.progress import Progress, no_progress, run_to_end


def prepare(task: Task, recipe: Recipe, rows: Indices | None = None) -> Generator[Snapshot, None, Training]:
    """Given `rows`, nothing is learned from any other row: not the start, and not the ranking of the columns."""
    if recipe.variant.is_automatic and recipe.start is not None:
        recipe = _continuing(recipe, task.kind)
    recipe = replace(recipe, settings=recipe.variant.adapted(recipe.settings, task.kind))
    if isinstance(recipe.start, Model) and recipe.settings.scaling == "spline":
        # Its distance would not hold on scales that are bent in another way.
        scaling = recipe.start.settings.get("scaling", "spline")
        recipe = replace(recipe, settings=replace(recipe.settings, scaling=scaling))
    if isinstance(recipe.start, Model) and recipe.settings.spectrum == "auto":
        spectrum = recipe.start.used_settings.get("spectrum", "auto")
        recipe = replace(recipe, settings=replace(recipe.settings, spectrum=spectrum))
    if recipe.earlier and rows is not None:
        earlier = yield from fit(task, recipe.earlier, rows)
        recipe = replace(recipe, start=earlier)
    count, start = recipe.settings.top_columns, recipe.start
    if count and isinstance(start, Model) and len(start.encoding.features) <= count:  # it has been narrowed already
        names = {feature.name for feature in start.encoding.features}
        task = replace(task, features=tuple(c for c in task.features if c.name in names) or task.features)
    elif count and count < len(task.features):
        if recipe.settings.corrects_spectra:
            raise InputError("A corrected spectrum needs all its columns. Use either top_columns or spectrum.")
        ranking = Training(task, recipe, rows)
        yield from ranking
        task = select_top(task, ranked_columns(ranking, rows), count)
    return Training(task, recipe, rows)


def fit(task: Task, recipe: Recipe, rows: Indices | None = None) -> Generator[Snapshot, None, Model]:
    training = yield from prepare(task, recipe, rows)
    yield from training
    return training.model()


def _continuing(recipe: Recipe, kind: CaseKind) -> Recipe:
    """Given a start, Automatic has nothing to search for: it takes the start's own method, or else the usual one."""
    variant, values = usual_variant(kind), {}
    if isinstance(recipe.start, Model):
        own = method_of(recipe.start)
        variant, values = own.variant, own.variant.values(own.settings)
    return replace(recipe, variant=variant, settings=variant.settings(values | recipe.variant.changes(recipe.settings)))


def ranked_columns(training: Training, rows: Indices | None) -> list[str]:
    """The names of the columns that a training on these rows has used, the most important first."""
    encoding = training.encoding
    parts = MeasuredRows.of(training.task, encoding, rows).separation(training.latest.codebook)
    # Of those with no importance, one that works against the class corrects others, and so does more than noise.
    return [encoding.features[at].name for at in np.lexsort((-np.abs(parts), parts <= 0)).tolist()]


def select_top(task: Task, ranked: Sequence[str], count: int) -> Task:
    top = set(ranked[:count])
    return replace(task, features=tuple(column for column in task.features if column.name in top))


def train(table: Table, recipe: Recipe, progress: Progress = no_progress) -> Model:
    return run_to_end(fit(recipe.task(table), recipe), lambda snapshot: progress(snapshot.share))
