"""A weight for each word and class, by ridge regression, with the scores that rows get when they are held out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.splits import assign_folds
from lvqstudio.model.softmax import HeldOutDistances, Softmax
from lvqstudio.parallel import cancellation

if TYPE_CHECKING:
    from lvqstudio.engine.sparse import SparseRows

# Each is a power and a size: a weight's prior variance is size · (the word's association with the class) ** power.
# A power of 0 suits texts in which many words each tell a little, and 2 those in which a few tell all.
_PRIORS = ((0, 1.0), (1, 0.3), (1, 3.0), (2, 0.3), (2, 3.0))
_LEAST_SCORE = 1.0  # in standard errors; a word that is less associated with every class is left out
_FOLDS, _FOLDS_OF_MANY, _MANY_ROWS = 10, 4, 2000
_TUNED_CELLS, _FITTED_CELLS = 300_000, 30_000_000  # counted words times classes
_FEWEST_SAMPLED = 1000
_CALIBRATED_ROWS = 5000
_MOST_STEPS, _TOLERANCE = 25, 1e-3
_ENOUGH_EVIDENCE = 4  # a log-likelihood ratio


@dataclass(frozen=True, eq=False)
class Documents:
    """Training texts with their classes."""

    x: "SparseRows"
    y: Indices
    weights: Floats
    groups: Indices | None
    class_count: int

    def take(self, rows: Indices) -> "Documents":
        groups = None if self.groups is None else self.groups[rows]
        return Documents(self.x[rows], self.y[rows], self.weights[rows], groups, self.class_count)

    @property
    def shares(self) -> Floats:
        return np.asarray(np.bincount(self.y, self.weights, self.class_count) / self.weights.sum())

    @property
    def covariances(self) -> Floats:
        """Of each word with each class, times the number of rows."""
        from lvqstudio.engine.sparse import summed

        own = self.weights / self.weights.mean()
        totals = summed(self.x, self.y[None], own[None], self.class_count).T
        return np.asarray(totals - totals.sum(axis=1, keepdims=True) * self.shares)

    def sampled(self, cells: int, rng: np.random.Generator) -> Indices:
        """Whole groups, with about so many counted words times classes."""
        share = max(cells / max(self.x.nnz * self.class_count, 1), _FEWEST_SAMPLED / len(self.y))
        owners = np.arange(len(self.y)) if self.groups is None else np.unique(self.groups, return_inverse=True)[1]
        count = owners.max() + 1
        return np.flatnonzero(rng.permutation(count)[owners] < max(share * count, _FOLDS))


@dataclass(frozen=True, eq=False)
class Regression:
    """The logarithms of the classes' probabilities are x · weights + intercepts, up to a constant."""

    weights: Floats  # by word and class
    intercepts: Floats
    held_out: Floats  # those logarithms for each training row, from weights that were fitted without it

    @classmethod
    def fit(cls, documents: Documents) -> "Regression":
        """If the words predict held-out rows no better than chance, all weights are 0."""
        rng, count = np.random.default_rng(0), len(documents.y)
        prior = _best_prior(documents.take(documents.sampled(_TUNED_CELLS, rng)), rng)
        rows = documents.sampled(_FITTED_CELLS, rng)
        fitted = documents.take(rows)
        [weights], [intercepts] = _ridge(fitted, [prior])
        scores = documents.x @ weights + intercepts
        scores[rows] = _held_out_scores(fitted, [prior], rng)[0]
        checked = rng.permutation(count)[:_CALIBRATED_ROWS]
        softmax, evidence = _calibrated(scores[checked], documents.take(checked))
        if evidence < _ENOUGH_EVIDENCE:
            intercepts = np.log(documents.shares.clip(1e-9))
            return cls(np.zeros_like(weights), intercepts, np.tile(intercepts, (count, 1)))
        slope, offsets = softmax.inverse_temperature, 0 if softmax.intercepts is None else softmax.intercepts
        return cls(slope * weights, slope * intercepts + offsets, slope * scores + offsets)


def _best_prior(documents: Documents, rng: np.random.Generator) -> tuple[int, float]:
    scores = _held_out_scores(documents, list(_PRIORS), rng, _FOLDS_OF_MANY)
    return _PRIORS[int(np.argmax([_calibrated(each, documents)[1] for each in scores]))]


def _calibrated(scores: Floats, documents: Documents) -> tuple[Softmax, float]:
    """With the log-likelihood ratio against knowing only how common each class is."""
    y, weights, shares = documents.y, documents.weights, documents.shares
    distances = np.where(shares > 0, -scores, np.inf)
    softmax = HeldOutDistances(distances, y, weights).with_intercepts()
    gains = np.log(softmax(distances)[np.arange(len(y)), y] / shares[y]).clip(-10)
    return softmax, float(weights @ gains * weights.sum() / (weights @ weights))


def _held_out_scores(
    documents: Documents, priors: list[tuple[int, float]], rng: np.random.Generator, count: int = 0
) -> Floats:
    """By prior, row and class."""
    count = count or (_FOLDS if len(documents.y) < _MANY_ROWS else _FOLDS_OF_MANY)
    folds = assign_folds(documents.y, count, rng, documents.groups)
    scores = np.zeros((len(priors), len(folds), documents.class_count))
    for fold in np.unique(folds) if folds.any() else ():
        training, tested = documents.take(np.flatnonzero(folds != fold)), np.flatnonzero(folds == fold)
        for own, weights, intercepts in zip(scores, *_ridge(training, priors), strict=True):
            own[tested] = documents.x[tested] @ weights + intercepts
    return scores


def _ridge(documents: Documents, priors: list[tuple[int, float]]) -> tuple[Floats, Floats]:
    """The weights by prior, word and class, and the intercepts. They predict each class's departure from its share."""
    x, shares, classes = documents.x, documents.shares, documents.class_count
    own = (documents.weights / documents.weights.mean()).astype(np.float32)
    solved = 1 if classes == 2 else classes  # the second of two mirrors the first
    means, covariances = x.T @ own / len(own), documents.covariances[:, :solved].astype(np.float32)
    squares = (x.power(2).T @ own - len(own) * means**2).clip(1e-6)
    errors = np.sqrt(squares[:, None] * (shares * (1 - shares))[:solved].clip(1e-9))
    association = np.abs(covariances) / errors
    association[association.max(axis=1) < _LEAST_SCORE] = 0
    variances = np.hstack([size * np.where(association > 0, association**power, 0) for power, size in priors])
    variances *= len(own) / max(x.data @ x.data, 1e-9)  # as if a text had a length of 1
    weights = _solve(x, own, means, squares, variances.astype(np.float32), np.tile(covariances, len(priors)))
    weights = weights.reshape(len(weights), len(priors), solved).transpose(1, 0, 2).astype(float)
    weights = np.concatenate([weights, -weights], axis=2) if classes == 2 else weights
    return weights, -means @ weights


def _solve(x: "SparseRows", own: Floats, means: Floats, squares: Floats, variances: Floats, targets: Floats) -> Floats:
    """Preconditioned conjugate gradients, for all columns of `targets` at once. SciPy's take one at a time."""
    transposed, is_free = x.T, variances > 0
    penalties = np.divide(1, variances, out=np.zeros_like(variances), where=is_free)
    scales = is_free / (squares[:, None] + penalties)
    solution, residuals = np.zeros_like(variances), targets * is_free
    directions = scales * residuals
    first = sizes = np.einsum("ij,ij->j", residuals, directions)
    for _ in range(_MOST_STEPS):
        cancellation.check()
        if (sizes <= _TOLERANCE**2 * first).all():
            break
        products = transposed @ (own[:, None] * (x @ directions - means @ directions)) + penalties * directions
        steps = sizes / np.maximum(np.einsum("ij,ij->j", directions, products), 1e-30)
        solution += steps * directions
        residuals -= steps * products
        before, sizes = sizes, np.einsum("ij,ij,ij->j", residuals, scales, residuals)
        directions = scales * residuals + sizes / np.maximum(before, 1e-30) * directions
    return solution
