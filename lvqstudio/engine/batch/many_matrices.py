"""The cost and its gradient under many local matrices, of which each row moves only those of its winners."""

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices, kernel
from lvqstudio.engine.batch.objective import Objective
from lvqstudio.engine.distances import LearnedDistance


class ManyMatricesObjective(Objective):
    """No prototype goes through another's Ω, and the rows go through all in one product."""

    def _through_metric(
        self, prototypes: Floats, metric: LearnedDistance, by_prototypes: Floats, by_omegas: Floats
    ) -> float:
        reduced, omegas = np.ascontiguousarray(metric.reduce(prototypes)), metric.omegas
        _, rank, width = omegas.shape
        measure = (_ByPairsOfFeatures if width < 2 * rank else _ByProjection)(omegas, self.owners, reduced)
        differences, cost = np.zeros_like(reduced), 0.0
        for rows, x in self._parts():
            result = self._cost_gradient(measure(x), rows, prototypes, by_prototypes)
            _backpropagate(x, reduced, omegas, self.owners, result.which, result.slopes, differences, by_omegas)
            cost += result.cost
        by_reduced = _apply_relevances(omegas, self.owners, differences)
        by_prototypes -= by_reduced if metric.basis is None else by_reduced @ metric.basis
        return cost


class _ByProjection:
    """D = ‖Ωx − Ωw‖², which suits a low rank."""

    def __init__(self, omegas: Floats, owners: Indices, prototypes: Floats) -> None:
        self._stacked, self._owners = omegas.reshape(-1, omegas.shape[2]), owners
        self._projected = _project(omegas, owners, prototypes)

    def __call__(self, x: Floats) -> Floats:
        return _squared_differences(self._stacked @ x.T, self._owners, self._projected)


class _ByPairsOfFeatures:
    """D = x·Λx − 2x·Λw + w·Λw. Since Λ is symmetric, the first term takes half the products of a projection."""

    def __init__(self, omegas: Floats, owners: Indices, prototypes: Floats) -> None:
        first, second = np.triu_indices(omegas.shape[2])
        lambdas = omegas.transpose(0, 2, 1) @ omegas
        self._by_pair = lambdas[:, first, second] * np.where(first == second, 1, 2).astype(omegas.dtype)
        pulls = _apply_relevances(omegas, owners, prototypes)
        self._by_feature, self._constants = -2 * pulls, np.einsum("jf,jf->j", pulls, prototypes)
        self._owners = owners

    def __call__(self, x: Floats) -> Floats:
        lines = np.ascontiguousarray(x.T)
        distances = self._by_feature @ lines
        _add_squares(distances, self._by_pair @ _pair_products(lines), self._owners, self._constants)
        return np.asarray(distances)


@kernel
def _pair_products(lines: Floats) -> Floats:
    """In the order of `np.triu_indices`."""
    width, count = lines.shape
    products, pair = np.empty((width * (width + 1) // 2, count), lines.dtype), 0
    for first in range(width):
        for second in range(first, width):
            for i in range(count):
                products[pair, i] = lines[first, i] * lines[second, i]
            pair += 1
    return products


@kernel
def _add_squares(distances: Floats, squares: Floats, owners: Indices, constants: Floats) -> None:
    for j in range(len(owners)):
        line, own, constant = distances[j], squares[owners[j]], constants[j]
        for i in range(len(line)):
            line[i] += own[i] + constant


@kernel
def _squared_differences(points: Floats, owners: Indices, projected: Floats) -> Floats:
    """`points` has a line for each line of each Ω."""
    distances, rank = np.zeros((len(owners), points.shape[1]), points.dtype), projected.shape[1]
    for j in range(len(owners)):
        for r in range(rank):
            line, values, own = distances[j], points[owners[j] * rank + r], projected[j, r]
            for i in range(len(line)):
                line[i] += (values[i] - own) * (values[i] - own)
    return distances


@kernel
def _project(omegas: Floats, owners: Indices, vectors: Floats) -> Floats:
    """Each prototype's vector through its own Ω."""
    projected = np.empty((len(owners), omegas.shape[1]), vectors.dtype)
    for j in range(len(owners)):
        for r in range(omegas.shape[1]):
            total = vectors.dtype.type(0)
            for f in range(omegas.shape[2]):
                total += omegas[owners[j], r, f] * vectors[j, f]
            projected[j, r] = total
    return projected


@kernel
def _apply_relevances(omegas: Floats, owners: Indices, vectors: Floats) -> Floats:
    projected, result = _project(omegas, owners, vectors), np.zeros(vectors.shape, vectors.dtype)
    for j in range(len(owners)):
        for r in range(omegas.shape[1]):
            for f in range(omegas.shape[2]):
                result[j, f] += projected[j, r] * omegas[owners[j], r, f]
    return result


@kernel
def _backpropagate(
    x: Floats,
    prototypes: Floats,
    omegas: Floats,
    owners: Indices,
    which: Indices,
    slopes: Floats,
    differences: Floats,
    by_omegas: Floats,
) -> None:
    """Add to the gradient by each Ω, and to each prototype's sum of 2 · slope · (x − w)."""
    difference = np.empty(x.shape[1], x.dtype)
    for i in range(which.shape[1]):
        for k in range(which.shape[0]):
            j, slope = which[k, i], slopes[k, i] + slopes[k, i]
            omega, by_omega = omegas[owners[j]], by_omegas[owners[j]]
            for f in range(len(difference)):
                difference[f] = x[i, f] - prototypes[j, f]
                differences[j, f] += slope * difference[f]
            for r in range(len(omega)):
                pull = x.dtype.type(0)
                for f in range(len(difference)):
                    pull += omega[r, f] * difference[f]
                pull *= slope
                for f in range(len(difference)):
                    by_omega[r, f] += pull * difference[f]
