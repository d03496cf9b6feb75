"""Well-known methods to measure LVQ against. They work in short steps, so that Cancel answers."""

import warnings
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from lvqstudio.analysis.validation.folds import Fold, FoldResult, Stopwatch
from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.catalogue.settings import Settings
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.engine.arrays import Floats, Indices, chunks
from lvqstudio.engine.dataset import Dataset
from lvqstudio.engine.neighbours import MOST_CELLS
from lvqstudio.engine.points import Points, as_vectors, cells_per_row
from lvqstudio.errors import InputError
from lvqstudio.model.training.training import Recipe, Training
from lvqstudio.parallel.cancellation import check

MOST_ROWS, _MOST_CELLS, _FEWEST_ROWS = 20_000, 20_000_000, 1000
MAJORITY = "majority"
TREES = 100
MOST_BOOSTED_COLUMNS, MOST_BOOSTED_CLASSES = 200, 30
_NEIGHBOUR_WORK, _WORK_OF_A_VOTE = 400_000_000_000, 200  # in multiplications, for all folds and for one pair of rows
_MOST_ITERATIONS = 500
_DOCUMENT_C = 100  # a document has length 1, so the usual penalty would leave little but the commonest class
_STEP_WORK = 1_000_000_000  # multiplications, or what takes as long
_NUMBERS_PER_NODE = 2


@dataclass(frozen=True, eq=False)
class Estimator:
    """A trained model, or one of several equal parts whose probabilities are averaged."""

    probabilities: Callable[[Points], Floats]
    labels: Indices  # the class of each column
    size: int
    column_count: int = 0  # how many of the encoded columns it was given, if not all


@dataclass(frozen=True, eq=False)
class BaselineResult(FoldResult):
    column_count: int = 0  # as in `Estimator`


# It yields the parts of a model as they are trained, and None wherever else it can be stopped.
FitBaseline = Callable[[Dataset, CaseKind, int], Generator[Estimator | None, None, None]]


@dataclass(frozen=True)
class Baseline:
    """A method from outside LVQ. It sees the rows as LVQ1 does, and only a sample if they are many."""

    title: str
    fit: FitBaseline | None  # None if it never looks at the columns

    def fit_and_predict(self, fold: Fold, seed: int, with_probabilities: bool) -> Generator[None, None, FoldResult]:
        task, rows, watch = fold.task, fold.training_rows(), Stopwatch()
        totals = np.zeros((len(fold.tested), len(task.classes)))
        with watch:
            shares = np.bincount(task.y[rows], task.weights[rows], len(task.classes))
        size = sample_size = column_count = 0
        if self.fit and np.count_nonzero(shares) > 1:
            sample, x = _encode(fold, rows, seed, watch)
            if len(sample) < len(rows):
                sample_size = len(sample)
            for part in watch.timed(self.fit(sample, task.kind, seed)):
                yield
                if part:
                    size, column_count = size + part.size, part.column_count
                    yield from _add_probabilities(part, x, totals)
        else:
            size, totals[:] = 1, shares
        totals /= totals.sum(axis=1, keepdims=True)
        predicted = totals.round(12).argmax(axis=1)  # a tie must not hang on the order of a sum
        probabilities = totals if with_probabilities else None
        return BaselineResult(
            predicted, probabilities, size, seconds=watch.seconds, sample_size=sample_size, column_count=column_count
        )


def _encode(fold: Fold, rows: Indices, seed: int, watch: Stopwatch) -> tuple[Dataset, Points]:
    """The rows to learn from, and those to predict. Only the former count as time to train."""
    with watch:
        plain = Training(fold.task, Recipe(VARIANTS["lvq1"], Settings()), rows)
        most = int(np.clip(_MOST_CELLS // cells_per_row(plain.rows.x), _FEWEST_ROWS, MOST_ROWS))
        sample = plain.rows.sample(most, np.random.default_rng(seed))
    return replace(sample, x=sample.vectors), as_vectors(plain.encoding.encode(fold.test_table, fold.tested))


def most_neighbours(training: Training) -> int:
    """How many rows k-nearest neighbours may keep, since it measures each tested row against all of them."""
    affordable = _NEIGHBOUR_WORK // (len(training.task.rows) * (training.rows.work + _WORK_OF_A_VOTE))
    return min(max(affordable, _FEWEST_ROWS), MOST_ROWS, MOST_CELLS // training.rows.width)


def _add_probabilities(part: Estimator, x: Points, totals: Floats) -> Generator[None, None, None]:
    for piece in chunks(len(x), len(part.labels) * (cells_per_row(x) + 500), _STEP_WORK):
        with _libraries().limit(limits=1):
            totals[piece, part.labels] += part.probabilities(x[piece])
        yield


def _logistic(rows: Dataset, kind: CaseKind, _seed: int) -> Generator[Estimator | None, None, None]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    work = rows.class_count * (len(rows) * (rows.work + 30) + 30 * rows.width)
    step = int(np.clip(_STEP_WORK // work, 5, _MOST_ITERATIONS))
    model = LogisticRegression(C=_DOCUMENT_C if kind.is_text else 1, max_iter=step, warm_start=True)
    for _ in range(_MOST_ITERATIONS // step):
        _fit(model, rows, ConvergenceWarning)
        if model.n_iter_.max() < step:
            break
        yield None
    yield Estimator(model.predict_proba, model.classes_, model.coef_.size + model.intercept_.size)


def _forest(rows: Dataset, _kind: CaseKind, seed: int) -> Generator[Estimator, None, None]:
    """A few trees at a time, the same as those of a whole forest, which with many classes would fill gigabytes."""
    from sklearn.ensemble import RandomForestClassifier

    rng = np.random.RandomState(seed % 2**32)
    count = 20 if rows.vectors.size < 100_000 and rows.class_count < 30 else 1
    for _ in range(TREES // count):
        model = _fit(RandomForestClassifier(count, random_state=rng), rows)
        nodes = sum(tree.tree_.node_count for tree in model.estimators_)
        yield Estimator(model.predict_proba, model.classes_, _NUMBERS_PER_NODE * nodes)


def _boosting(rows: Dataset, _kind: CaseKind, seed: int) -> Generator[Estimator | None, None, None]:
    from sklearn.ensemble import HistGradientBoostingClassifier

    if rows.class_count > MOST_BOOSTED_CLASSES:
        raise InputError(f"It grows {TREES} trees for each class, so it is not tried on over {MOST_BOOSTED_CLASSES}.")
    column_count = MOST_BOOSTED_COLUMNS if rows.width > MOST_BOOSTED_COLUMNS else 0
    narrowed = _most_telling_columns(rows)
    rows = replace(rows, x=narrowed(rows.x))
    model = HistGradientBoostingClassifier(
        min_samples_leaf=int(np.clip(len(rows) // 10, 1, 20)),  # the usual 20 would leave a small table unsplit
        l2_regularization=1,  # without it, the leaves of a rare class run away
        # It never stops early, but then calls `scoring` after each round, and there Cancel can answer.
        early_stopping=True,
        n_iter_no_change=2 * TREES,
        validation_fraction=None,
        scoring=_check_cancelled,
        warm_start=True,
        random_state=seed % 2**32,
    )
    step = TREES if rows.class_count * rows.width * (len(rows) + 1000) < 5_000_000 else TREES // 4
    for rounds in range(step, TREES + 1, step):
        _fit(model.set_params(max_iter=rounds), rows)
        yield None
    # scikit-learn has no public count of the nodes.
    nodes = sum(len(tree.nodes) for trees in model._predictors for tree in trees)
    yield Estimator(lambda x: model.predict_proba(narrowed(x)), model.classes_, _NUMBERS_PER_NODE * nodes, column_count)


def _check_cancelled(*_: object, **_weights: object) -> float:
    check()
    return 0


def _most_telling_columns(rows: Dataset) -> Callable[[Any], Floats]:
    """Boosting tries every column at every split, and takes no sparse rows. It gets those with the highest F."""
    from sklearn.feature_selection import f_classif

    kept = np.arange(rows.width)
    if rows.width > MOST_BOOSTED_COLUMNS:
        with warnings.catch_warnings(action="ignore"):  # of constant columns
            kept = np.argsort(-f_classif(rows.x, rows.y)[0], kind="stable")[:MOST_BOOSTED_COLUMNS]
    return lambda x: x[:, kept] if isinstance(x, np.ndarray) else x[:, kept].toarray()


def _fit(model: Any, rows: Dataset, *expected: type[Warning]) -> Any:
    with _libraries().limit(limits=1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        for category in expected:
            warnings.simplefilter("ignore", category)
        return model.fit(rows.x, rows.y, rows.weights / rows.weights.mean() if rows.weighted else None)


@cache
def _libraries() -> ThreadpoolController:
    """Looked up after scikit-learn is imported, since it brings OpenMP and a second BLAS."""
    return ThreadpoolController()


BASELINES = {
    MAJORITY: Baseline("Majority class", None),
    "logistic": Baseline("Logistic regression", _logistic),
    "forest": Baseline("Random forest", _forest),
    "boosting": Baseline("Gradient boosting", _boosting),
}
