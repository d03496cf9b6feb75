"""Matrix RSLVQ's cost: the penalised negative log-likelihood of the classes.

p(class | x) ∝ exp(bias − D/2), with D = ‖Ω(g(x) − g(w))‖² to the class's nearest prototype w, and g a spline.
An array named `by_something` is the gradient by that thing.
"""

from dataclasses import dataclass

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices, chunks, kernel
from lvqstudio.engine.batch.factors import Factors, Parameters
from lvqstudio.engine.batch.learned_spline import LearnedSpline
from lvqstudio.engine.bounds import confine, confine_gradient
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.dataset import Bounds, Dataset
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.points import dense
from lvqstudio.parallel import cancellation

_CHUNK_CELLS = 200_000
_NEGLIGIBLE_LOGIT = -16.0


@dataclass(frozen=True, eq=False)
class _Batch:
    """Some rows, with a line for each dimension."""

    lines: Floats  # those that have a spline are overwritten whenever it changes
    places: Floats | None  # where those values lie among the knots
    y: Indices
    weights: Floats


class Likelihood:
    """The cost as a function of one vector of `parameters`, with its gradient."""

    def __init__(self, rows: Dataset, parameters: Parameters, bounds: Bounds) -> None:
        self.parameters, self.bounds = parameters, bounds
        self.labels, self.owners, self.spline = parameters.labels, parameters.owners, parameters.spline
        x, weights = dense(rows.x), rows.weights / rows.weights.sum()
        self._batches = []
        for part in chunks(len(rows), max(len(self.labels), min(parameters.count * rows.width, 400)), _CHUNK_CELLS):
            lines = np.array(x[part].T, order="C")
            places = self.spline.places(lines) if self.spline else None
            self._batches.append(_Batch(lines, places, np.ascontiguousarray(rows.y[part]), weights[part]))
        self._class_count = rows.class_count
        self._membership = (np.arange(parameters.count)[:, None] == self.owners).astype(x.dtype)

    def confine(self, point: Floats) -> None:
        self.parameters.confine(point)
        confine(self.parameters.prototypes(point), self.bounds)

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        """The cost, and its gradient along the directions that the bounds leave open."""
        cost, gradient = self.unconfined(point)
        confine_gradient(self.parameters.prototypes(gradient), self.parameters.prototypes(point), self.bounds)
        return cost, gradient

    def unconfined(self, point: Floats) -> tuple[float, Floats]:
        cost, gradient = self.parameters.penalty(point)
        values, by_values = self.parameters.split(point), self.parameters.split(gradient)
        factors, prototypes, spline = Factors(values, self.parameters.neutral), values["prototypes"], None
        if self.spline:
            spline = LearnedSpline(self.spline, values["shapes"])
            lines = np.array(prototypes.T, order="C")
            places = self.spline.places(lines)
            spline.apply(places, lines)
            prototypes = lines.T
        self._latest = values, factors, spline

        # −D/2 = x·Λw − w·Λw/2 − x·Λx/2, and the last term is the same for all classes that share Λ.
        pulls = factors.apply(prototypes, self.owners)
        constants = values["biases"][self.labels] - 0.5 * np.einsum("jf,jf->j", pulls, prototypes)
        by_pulls, by_constants, by_lambdas = (
            np.zeros(each.shape, each.dtype) for each in (pulls, constants, factors.lambdas)
        )
        for batch in self._batches:
            cancellation.check()
            cost += self._add_batch(batch, spline, factors, pulls, constants, (by_pulls, by_constants, by_lambdas))

        by_values["biases"] += np.bincount(self.labels, by_constants, self._class_count)
        halves = 0.5 * by_constants[:, None]
        by_pulls -= halves * prototypes
        by_prototypes = factors.apply(by_pulls, self.owners) - halves * pulls
        if factors.is_diagonal:
            by_lambdas += self._membership @ (by_pulls * prototypes)
        else:
            by_lambdas += (self._membership[:, None] * by_pulls.T) @ prototypes
        factors.backpropagate(by_lambdas, by_values)
        if spline:
            by_lines = np.array(by_prototypes.T, order="C")
            spline.accumulate(places, by_lines)
            spline.through_slopes(places, by_lines)
            by_prototypes = by_lines.T
            by_values["shapes"] += spline.by_shapes()
        by_values["prototypes"] += by_prototypes
        return cost, gradient

    def _add_batch(
        self,
        batch: _Batch,
        spline: LearnedSpline | None,
        factors: Factors,
        pulls: Floats,
        constants: Floats,
        gradients: tuple[Floats, Floats, Floats],
    ) -> float:
        by_pulls, by_constants, by_lambdas = gradients
        lines, is_local = batch.lines, len(by_lambdas) > 1
        if spline and batch.places is not None:
            spline.apply(batch.places, lines)
        logits = pulls @ lines
        if is_local:  # measured against the first Λ, which spares one product
            departures = factors.lambdas[1:] - factors.lambdas[0]
            if factors.is_diagonal:
                squares = lines * lines
                logits -= (0.5 * self._membership[1:].T) @ (departures @ squares)
            else:
                products = (departures.reshape(-1, len(lines)) @ lines).reshape(-1, *lines.shape)
                _subtract_half_squares(logits, self.owners, products, lines)
        cost = _log_loss(logits, constants, self.labels, self._class_count, batch.y, batch.weights, by_constants)
        by_logits = logits
        by_pulls += by_logits @ lines.T
        by_lines = pulls.T @ by_logits if spline else np.empty((0, 0), lines.dtype)
        if is_local:
            by_owner = self._membership[1:] @ by_logits
            if factors.is_diagonal:
                by_departures = by_owner @ squares.T
                if spline:
                    by_lines -= (departures.T @ by_owner) * lines
            else:
                _swap_products(products, by_owner, lines, by_lines)
                by_departures = (products.reshape(-1, lines.shape[1]) @ lines.T).reshape(departures.shape)
            by_lambdas[1:] -= 0.5 * by_departures
            by_lambdas[0] += 0.5 * by_departures.sum(axis=0)
        if spline and batch.places is not None:
            spline.accumulate(batch.places, by_lines)
        return cost

    def codebook(self) -> Codebook:
        """At the point that was last measured."""
        values, factors, spline = self._latest
        biases = values["biases"][self.labels]
        metric = LearnedDistance(factors.omegas, self.owners, spline=spline.current() if spline else None)
        return Codebook(values["prototypes"], self.labels, metric, offsets=2 * (biases.max() - biases))


@kernel
def _subtract_half_squares(logits: Floats, owners: Indices, products: Floats, lines: Floats) -> None:
    """x·Λx/2, given Λx for every owner but the first."""
    squares = np.empty(lines.shape[1], lines.dtype)
    for owner in range(len(products)):
        squares[:] = 0
        for f in range(len(lines)):
            for i in range(len(squares)):
                squares[i] += products[owner, f, i] * lines[f, i]
        for j in range(len(owners)):
            if owners[j] == owner + 1:
                for i in range(len(squares)):
                    logits[j, i] -= lines.dtype.type(0.5) * squares[i]


@kernel
def _swap_products(products: Floats, by_owner: Floats, lines: Floats, by_lines: Floats) -> None:
    """Carry the gradient through each Λx to `by_lines`, if that has any, and put the weighted rows in its place."""
    for owner in range(len(products)):
        for f in range(len(lines)):
            if len(by_lines):
                for i in range(lines.shape[1]):
                    by_lines[f, i] -= by_owner[owner, i] * products[owner, f, i]
            for i in range(lines.shape[1]):
                products[owner, f, i] = by_owner[owner, i] * lines[f, i]


@kernel
def _log_loss(
    logits: Floats,
    constants: Floats,
    labels: Indices,
    class_count: int,
    y: Indices,
    weights: Floats,
    by_constants: Floats,
) -> float:
    """Each class is as likely as its best prototype. `logits` is replaced by the gradient by it."""
    count = logits.shape[1]
    best, best_at = np.full((class_count, count), -1e30, logits.dtype), np.zeros((class_count, count), np.int32)
    top = np.full(count, -1e30, logits.dtype)
    for j in range(len(labels)):
        line, own, own_at, at = logits[j], best[labels[j]], best_at[labels[j]], np.int32(j)
        for i in range(count):
            logit = line[i] + constants[j]
            own_at[i] = max(own_at[i], at if logit > own[i] else np.int32(0))
            own[i], top[i], line[i] = max(own[i], logit), max(top[i], logit), 0
    cost, totals = 0.0, np.zeros(count, logits.dtype)
    for i in range(count):
        cost += weights[i] * (top[i] - best[y[i], i])
    for label in range(class_count):
        for i in range(count):
            behind = best[label, i] - top[i]
            best[label, i] = 1 if behind == 0 else np.exp(behind) if behind > _NEGLIGIBLE_LOGIT else 0
            totals[i] += best[label, i]
    for i in range(count):
        cost += weights[i] * np.log(totals[i])
        best[y[i], i] -= totals[i]
        totals[i] = weights[i] / totals[i]
    for label in range(class_count):
        for i in range(count):
            logits[best_at[label, i], i] += best[label, i] * totals[i]
    for j in range(len(labels)):
        total = logits.dtype.type(0)
        for i in range(count):
            total += logits[j, i]
        by_constants[j] += total
    return cost
