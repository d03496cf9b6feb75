"""Squared distances between rows and prototypes, fixed or learned."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import Points, Sequences, Vectors, as_vectors, dense, is_sparse
from lvqstudio.engine.spline import PartialSpline
from lvqstudio.engine.warping import Warping

MANY_MATRICES = 16  # from so many local ones on, a loop over them costs more than their arithmetic


def squared_norms(x: Vectors) -> Floats:
    return np.asarray((x**2).sum(axis=1) if is_sparse(x) else np.einsum("ij,ij->i", x, x))


def squared_distances(a: Floats, b: Vectors) -> Floats:
    """All squared Euclidean distances, by one product. The values must be roughly centred."""
    distances: Floats = np.ascontiguousarray((-2 * a) @ b.T if len(a) < len(b) else a @ cast(Vectors, -2 * b).T)
    distances += squared_norms(a)[:, None]
    distances += squared_norms(b)
    return distances


def unit_length(x: Vectors) -> Vectors:
    lengths = np.maximum(np.sqrt(squared_norms(x)), np.finfo(x.dtype).tiny)
    if not is_sparse(x):
        return np.asarray(x / lengths[:, None])
    by_value = np.repeat(lengths, np.diff(x.indptr))
    return x if np.allclose(by_value, 1) else x.with_values(x.data / by_value)


@dataclass(frozen=True)
class FixedDistance:
    """A distance with nothing to learn: euclidean, manhattan or cosine."""

    name: str = "euclidean"

    def distances(self, prototypes: Floats, x: Points) -> Floats:
        """Squared distances, one line per prototype. Cosine is Euclidean on vectors of length 1."""
        if self.name == "manhattan":
            from scipy.spatial.distance import cdist

            return np.asarray(cdist(prototypes, x, "cityblock") ** 2)
        return squared_distances(dense(self.embed(prototypes)), self.embed(x))

    def embed(self, points: Points) -> Vectors:
        """The points in a space where plain distances resemble this metric's."""
        x = as_vectors(points)
        return unit_length(x) if self.name == "cosine" else x

    def contributions(self, prototype: Floats, x: Points) -> Floats:
        differences: Floats = np.abs(dense(self.embed(dense(x))) - dense(self.embed(prototype[None])))
        return differences * (differences.sum(axis=1, keepdims=True) if self.name == "manhattan" else differences)

    def take(self, _prototypes: Indices) -> "FixedDistance":
        return self

    def settled(self) -> "FixedDistance":
        return self


@dataclass(frozen=True, eq=False)
class LearnedDistance:
    """D(x, w) = ‖Ω(x − w)‖², with the Ω that the prototype's entry in `owners` names."""

    omegas: Floats  # (count, features) holds diagonals; (count, rank, features) holds matrices
    owners: Indices
    basis: Floats | None = None  # if given, the matrices act on x · basisᵀ
    # While the scale of the columns is being learned: rows and prototypes go through it first. A model has none,
    # since it becomes part of the encoding.
    spline: PartialSpline | None = None

    @property
    def diagonal(self) -> bool:
        return self.omegas.ndim == 2

    @cached_property
    def expanded(self) -> Floats:
        """The Ωs as they act on the features themselves."""
        return self.omegas if self.basis is None else self.omegas @ self.basis

    def reduce(self, x: Vectors) -> Vectors:
        x = self.spline(dense(x)) if self.spline else x
        return x if self.basis is None else x @ self.basis.T

    def project(self, reduced: Vectors) -> Floats:
        """Each point through each Ω: (count, points, rank)."""
        if self.diagonal:
            return np.asarray(reduced * self.omegas[:, None, :])
        if is_sparse(reduced):
            return np.stack([reduced @ omega.T for omega in self.omegas])
        return np.asarray(reduced @ self.omegas.transpose(0, 2, 1))

    @cached_property
    def members(self) -> list[Indices]:
        """The prototypes that use each Ω."""
        return [np.flatnonzero(self.owners == owner) for owner in range(len(self.omegas))]

    def distances(self, prototypes: Floats, x: Points) -> Floats:
        if self.diagonal and is_sparse(x):
            return squared_distances(dense(self.embed(prototypes)), self.embed(x))
        if len(self.omegas) >= MANY_MATRICES and not self.diagonal and isinstance(x, np.ndarray):
            return self._through_many(np.asarray(self.reduce(prototypes)), np.asarray(self.reduce(x)))
        own_points, x_points = self.project(self.reduce(prototypes)), self.project(self.reduce(as_vectors(x)))
        projected = zip(self.members, own_points, x_points, strict=True)
        distances = np.empty((len(prototypes), len(x)), x.dtype)
        for own, all_prototypes, points in projected:
            distances[own] = squared_distances(all_prototypes[own], points)
        return distances

    def _through_many(self, prototypes: Floats, x: Floats) -> Floats:
        """‖Ωx‖² − 2x·Λw + ‖Ωw‖², for all Ωs at once. No prototype goes through another's Ω."""
        omegas, own_omegas = self.omegas, self._by_prototype
        points = (omegas.reshape(-1, x.shape[1]) @ x.T).reshape(*omegas.shape[:2], len(x))
        projected = (own_omegas @ prototypes[..., None])[..., 0]
        distances = (-2 * projected[:, None] @ own_omegas)[:, 0] @ x.T
        distances += np.einsum("gri,gri->gi", points, points)[self.owners]
        distances += squared_norms(projected)[:, None]
        return np.asarray(distances, x.dtype)

    @cached_property
    def _by_prototype(self) -> Floats:
        return self.omegas[self.owners]

    def embed(self, points: Points) -> Vectors:
        """The points under the mean of the local metrics."""
        x = as_vectors(points)
        if self.diagonal:
            weights = np.sqrt((self.omegas**2).mean(axis=0))
            return x.with_values(x.data * weights[x.indices]) if is_sparse(x) else self.reduce(x) * weights
        stacked = self.omegas.reshape(-1, self.omegas.shape[-1])
        if len(stacked) > stacked.shape[1]:
            stacked = np.asarray(np.linalg.qr(stacked, mode="r"))
        return self.reduce(x) @ stacked.T

    def contributions(self, prototype: Floats, x: Points) -> Floats:
        """δ · Λδ, feature by feature, for a metric with one Ω. A pair's joint part goes half to each."""
        differences = dense(x) - prototype
        return np.asarray(differences * self.apply_relevances(differences))

    def apply_relevances(self, x: Floats) -> Floats:
        omega = self.expanded[0]
        return np.asarray(omega**2 * x if self.diagonal else x @ omega.T @ omega)

    def relevances(self) -> Floats:
        """The diagonal of each Λ = ΩᵀΩ, scaled to sum to 1: (count, features)."""
        squares = self.expanded**2 if self.diagonal else (self.expanded**2).sum(axis=1)
        return np.asarray(squares / np.maximum(squares.sum(axis=1, keepdims=True), 1e-30))

    def take(self, prototypes: Indices) -> "LearnedDistance":
        kept, owners = np.unique(self.owners[prototypes], return_inverse=True)
        return replace(self, omegas=self.omegas[kept], owners=owners)

    def settled(self) -> "LearnedDistance":
        """The metric as a model keeps it: on the features themselves, in few digits that a file holds exactly."""
        return LearnedDistance(self.expanded.astype(np.float64).round(7), self.owners)


Distance = FixedDistance | LearnedDistance | Warping
EUCLIDEAN = FixedDistance()


def fixed_distance(x: Points, name: str = "euclidean") -> FixedDistance | Warping:
    return Warping.of(x) if isinstance(x, Sequences) else FixedDistance(name)
