"""One candidate of a comparison on one fold."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from lvqstudio.analysis.comparison.baselines import BASELINES, most_neighbours
from lvqstudio.analysis.comparison.results import Candidate
from lvqstudio.analysis.validation.folds import Fold, FoldResult, fit_and_predict
from lvqstudio.analysis.validation.plans import WholeModel
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.errors import InputError
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import prepare
from lvqstudio.model.training.training import Recipe
from lvqstudio.parallel.threads import single_threaded_blas

_WARM_UP_CLASSES, _WARM_UP_ROWS, _WARM_UP_FEATURES = 3, 15, 100


def evaluate_candidate(
    candidate: Candidate, fold: Fold, seed: int, with_probabilities: bool
) -> Generator[object, None, FoldResult | str]:
    """The answers, or why there are none."""
    try:
        with single_threaded_blas():
            if candidate.settings is None:
                return (yield from BASELINES[candidate.name].fit_and_predict(fold, seed, with_probabilities))
            recipe = candidate.recipe or Recipe(VARIANTS[candidate.name], candidate.settings, seed)
            return (yield from _evaluate_variant(fold, recipe, with_probabilities))
    except InputError as error:
        return str(error)
    except MemoryError:
        return "There is not enough memory for this method on this table."
    except Exception as error:
        return f"This method could not be trained here ({type(error).__name__}: {error})."


def warm_up(candidates: tuple[Candidate, ...], tasks: list[Task], seed: int) -> Generator[object, None, None]:
    """Try each on a small part of each table, so that importing and compiling are over before anything is timed."""
    for task in tasks:
        commonest = np.argsort(-np.bincount(task.y[task.rows]))[:_WARM_UP_CLASSES]
        rows = np.sort(np.concatenate([np.flatnonzero(task.y == label)[:_WARM_UP_ROWS] for label in commonest]))
        y = np.full_like(task.y, -1)
        y[rows] = task.y[rows]
        part = replace(task, features=task.features[:_WARM_UP_FEATURES], y=y)
        fold = Fold(part, WholeModel(), np.empty(0, np.intp), task.table, rows)
        for candidate in candidates:
            settings = candidate.settings and replace(candidate.settings, epochs=2, prototypes_per_class=2)
            brief = Candidate(candidate.name, candidate.title, settings)
            yield from evaluate_candidate(brief, fold, seed, with_probabilities=True)


def _evaluate_variant(fold: Fold, recipe: Recipe, with_probabilities: bool) -> Generator[object, None, FoldResult]:
    rows, sample_size = fold.training_rows(), 0
    if not recipe.variant.model_kind.condenses:
        most = most_neighbours((yield from prepare(fold.task, recipe, rows)))
        if most < len(rows):
            rows, sample_size = np.sort(np.random.default_rng(recipe.seed).choice(rows, most, replace=False)), most
    result = yield from fit_and_predict(fold, recipe, with_probabilities, rows)
    return replace(result, sample_size=sample_size)
