"""What matrix RSLVQ learns, as one vector, and how strongly each part is held near its neutral value."""

from dataclasses import dataclass

import numpy as np

from lvqstudio.catalogue.settings import Settings
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.batch.learned_spline import SplineKnots
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Dataset

Parts = dict[str, Floats]

_MOST_MATRIX_WIDTH = 100  # beyond it, the distance has only a weight for each dimension
_MOST_SHAPED_WIDTH = 1000  # beyond it, each column counts too little for its shape to be learned
MOST_LOCAL_CELLS = 200_000

# At a regularisation of 1. Those on the matrices grow in step with it, and the others more slowly.
_PENALTIES = {"weights": 8, "shapes": 7, "matrix": 100, "class weights": 100, "class matrices": 200}
_SLOWER = 0.7
_ATTRACTION = 2.5  # of a prototype to its start, for each unit of typicality and each √row of its class
_SHARE_WEIGHT = 1.7  # a change of category is a step of √2, where that of a yes-or-no number is 2 or more
_MOST_LOGARITHM = 4  # of any factor, so that no trial step overflows


@dataclass(frozen=True)
class _Part:
    anchor: Floats
    penalty: Floats | float  # on the squared departure from the anchor, beside the summed log-likelihood
    curvature: Floats | float  # about that of the log-likelihood, which only guides the first steps


class Parameters:
    """The prototypes, a bias for each class, the `Factors` of the distance, and the shapes of the columns' scales."""

    def __init__(self, rows: Dataset, start: Codebook, settings: Settings) -> None:
        dtype = rows.x.dtype
        self.labels = start.labels
        classes, by_class = np.unique(start.labels, return_inverse=True)
        self.count = len(classes) if settings.class_departure else 1
        self.owners = by_class if self.count > 1 else np.zeros(len(start), np.intp)
        self.neutral = _neutral_weights(rows)
        learns_scales = settings.learn_scale and rows.width <= _MOST_SHAPED_WIDTH
        self.spline = SplineKnots(rows.scales, dtype) if learns_scales and rows.scales else None

        total = rows.effective_size
        parts = self._parts(rows, start, settings, classes)
        self.anchor = np.concatenate([part.anchor.ravel() for part in parts.values()]).astype(dtype)
        ends = np.cumsum([part.anchor.size for part in parts.values()]).tolist()
        self._layout = {
            name: (slice(end - part.anchor.size, end), part.anchor.shape)
            for (name, part), end in zip(parts.items(), ends, strict=True)
        }
        self._penalties, self.scales = np.empty_like(self.anchor), np.empty_like(self.anchor)
        penalties, scales = self.split(self._penalties), self.split(self.scales)
        for name, part in parts.items():
            penalties[name][:] = 2 * part.penalty / total
            scales[name][:] = total / (2 * part.penalty + part.curvature + 1e-6)
        scales["prototypes"][list(start.pinned)] = 0

    def _parts(self, rows: Dataset, start: Codebook, settings: Settings, classes: Indices) -> dict[str, _Part]:
        width, strength, total = rows.width, settings.regularization, rows.effective_size
        sizes = np.maximum(rows.class_totals * (total / rows.weights.sum()), 1e-3)
        class_sizes = sizes[self.labels][:, None]
        members = class_sizes / np.bincount(self.labels)[self.labels][:, None]
        attraction = _ATTRACTION * settings.typicality * members * np.sqrt(strength / class_sizes)
        per_row = float(np.median(self.neutral) ** 4)
        parts = {
            "prototypes": _Part(start.prototypes, attraction, 0.3 * per_row * members),
            "biases": _Part(np.log(sizes / total), 0.01, 0.1 * sizes),
            "weights": _Part(np.zeros(width), _PENALTIES["weights"] * strength**_SLOWER, 0.1 * per_row * total),
        }
        if width <= _MOST_MATRIX_WIDTH:
            parts["matrix"] = _Part(np.eye(width), _PENALTIES["matrix"] * strength, 0.05 * per_row * total)
        if self.count > 1:
            local, curvature = strength / settings.class_departure, 0.4 * per_row * sizes[classes][:, None]
            zeros: Floats = np.zeros((self.count, width))
            parts["class weights"] = _Part(zeros, _PENALTIES["class weights"] * local, curvature)
            if "matrix" in parts and self.count * width**2 <= MOST_LOCAL_CELLS:
                zeros = np.zeros((self.count, width, width))
                parts["class matrices"] = _Part(zeros, _PENALTIES["class matrices"] * local, curvature[..., None])
        if self.spline:
            zeros = np.zeros(self.spline.widths.shape)
            parts["shapes"] = _Part(zeros, _PENALTIES["shapes"] * strength**_SLOWER, 0.01 * per_row * total)
        return parts

    def split(self, vector: Floats) -> Parts:
        return {name: vector[place].reshape(shape) for name, (place, shape) in self._layout.items()}

    def prototypes(self, vector: Floats) -> Floats:
        place, shape = self._layout["prototypes"]
        return vector[place].reshape(shape)

    def confine(self, point: Floats) -> None:
        factors = point[self._layout["weights"][0].start :]
        np.minimum(factors, _MOST_LOGARITHM, out=factors)
        np.maximum(factors, -_MOST_LOGARITHM, out=factors)

    def penalty(self, point: Floats) -> tuple[float, Floats]:
        departures = point - self.anchor
        gradient = self._penalties * departures
        return 0.5 * float(gradient @ departures), gradient


class Factors:
    """Ω = (matrix + class matrix) · diag(neutral · exp(weights + class weights)), and Λ = ΩᵀΩ.

    The parts of a class are its departure from the shared distance. Any part but the weights may be absent.
    """

    def __init__(self, values: Parts, neutral: Floats) -> None:
        self.is_diagonal = "matrix" not in values
        self._weights = neutral * np.exp(values["weights"][None] + values.get("class weights", 0))
        if self.is_diagonal:
            self.omegas, self.lambdas = self._weights, self._weights**2
        else:
            self.omegas = (values["matrix"] + values.get("class matrices", 0)) * self._weights[:, None]
            self.lambdas = self.omegas.transpose(0, 2, 1) @ self.omegas

    def apply(self, vectors: Floats, owners: Indices) -> Floats:
        """Λ · vector, with each one's own Λ."""
        if self.is_diagonal:
            return np.asarray(self.lambdas[owners] * vectors)
        if len(self.lambdas) == 1:
            return np.asarray(vectors @ self.lambdas[0])
        return np.asarray((vectors[:, None] @ self.lambdas[owners])[:, 0])

    def backpropagate(self, by_lambdas: Floats, by_values: Parts) -> None:
        if self.is_diagonal:
            by_weights = 2 * by_lambdas * self.lambdas
        else:
            by_omegas = self.omegas @ (by_lambdas + by_lambdas.transpose(0, 2, 1))
            by_weights = np.einsum("grf,grf->gf", by_omegas, self.omegas)
            by_omegas *= self._weights[:, None]
            by_values["matrix"] += by_omegas.sum(axis=0)
            if "class matrices" in by_values:
                by_values["class matrices"] += by_omegas
        by_values["weights"] += by_weights.sum(axis=0)
        if "class weights" in by_values:
            by_values["class weights"] += by_weights


def _neutral_weights(rows: Dataset) -> Floats:
    """The more columns there are, the more of what they say is said twice or by chance, and the less each counts."""
    weight = min(0.7, 1.6 / rows.width**0.35)
    return np.asarray(weight * np.where(rows.is_share, _SHARE_WEIGHT, 1) * (rows.variances > 0), rows.x.dtype)
