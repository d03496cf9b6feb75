"""Projected L-BFGS that takes one step at a time.

SciPy's cannot be paused between steps, keep shares summing to 1, or carry its memory to the next batch.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from lvqstudio.engine.arrays import Floats, kernel

BATCH_ROWS = 30_000
_MEMORY = 8
_BACKTRACKS = 6
_FIRST_STEP = 0.5
_SETTLED_STEPS = 3


class Problem(Protocol):
    def __call__(self, point: Floats) -> tuple[float, Floats]: ...
    def confine(self, point: Floats) -> None: ...


class Descent:
    """A minimisation under way. `scales` guesses the inverse curvature by coordinate, up to a common factor."""

    def __init__(self, point: Floats, scales: Floats) -> None:
        self.point, self.scales = point, scales.astype(point.dtype)
        self.moves = np.empty((_MEMORY, len(point)), point.dtype)
        self.changes = np.empty_like(self.moves)
        self.curvatures = np.empty(_MEMORY)
        self.remembered = 0
        self.stride = 0.0

    def steps(self, problem: Problem, count: int, tolerance: float) -> Generator[tuple[float, float], None, None]:
        """Yield the cost and the length of each step. `point` is replaced, never changed in place."""
        cost, gradient = problem(self.point)
        settled = 0
        for _ in range(count):
            found = self._search(problem, cost, gradient)
            if not found and self.remembered:  # try again along the plain gradient
                self.remembered, self.stride = 0, 0.0
                found = self._search(problem, cost, gradient)
            if not found:
                return
            point, new_cost, new_gradient = found
            length = self._remember(point, gradient, new_gradient)
            settled = settled + 1 if cost - new_cost < tolerance * abs(cost) else 0
            self.point, cost, gradient = point, new_cost, new_gradient
            yield cost, length
            if settled == _SETTLED_STEPS:
                return

    def _search(self, problem: Problem, cost: float, gradient: Floats) -> tuple[Floats, float, Floats] | None:
        if not self.stride:
            norm = float(np.sqrt(gradient @ (self.scales * gradient)))
            if not norm:
                return None
            self.stride = _FIRST_STEP / norm
        direction = _direction(
            gradient, self.scales, self.stride, self.moves, self.changes, self.curvatures, self.remembered
        )
        for _ in range(_BACKTRACKS):
            point = self.point - direction
            problem.confine(point)
            new_cost, new_gradient = problem(point)
            if new_cost < cost:
                return point, new_cost, new_gradient
            direction *= 0.3
        return None

    def _remember(self, point: Floats, gradient: Floats, new_gradient: Floats) -> float:
        move, change = point - self.point, new_gradient - gradient
        curvature, bend = float(move @ change), float(change @ (self.scales * change))
        if curvature > 0 and bend > 0:
            slot = self.remembered % _MEMORY
            self.moves[slot], self.changes[slot], self.curvatures[slot] = move, change, curvature
            self.remembered += 1
            self.stride = curvature / bend
        else:
            self.stride *= 2  # The cost curves downward here, so a longer step is safe.
        return float(np.sqrt(move @ move))


class Stage(NamedTuple):
    cost: int  # which one
    size: int  # of the batch
    progress: list[float]  # after each of its steps, as a share of all the rows that training will go through


def stages(cost_count: int, row_count: int, epochs: int) -> Iterator[Stage]:
    """Long tables go from small batches to all their rows."""
    sizes = [row_count]
    while sizes[0] > 2 * BATCH_ROWS:
        sizes.insert(0, max(BATCH_ROWS, sizes[0] // 4))
    shares = [1.0] * cost_count + [0.3**stage for stage in range(1, len(sizes))]
    ends = np.round(np.cumsum(shares) / sum(shares) * epochs).astype(int)
    planned = [(cost, sizes[0]) for cost in range(cost_count)] + [(cost_count - 1, size) for size in sizes[1:]]
    counts = np.diff(ends, prepend=0)
    rows_done = np.cumsum(np.repeat([size for _, size in planned], counts))
    for (cost, size), end, count in zip(planned, ends, counts, strict=True):
        if count:
            yield Stage(cost, size, (rows_done[end - count : end] / rows_done[-1]).tolist())


@kernel
def _direction(
    gradient: Floats,
    scales: Floats,
    stride: float,
    moves: Floats,
    changes: Floats,
    curvatures: Floats,
    count: int,
) -> Floats:
    """The two-loop recursion. Coordinates with no gradient are held by a bound, and stay."""
    size, number = len(gradient), gradient.dtype.type
    direction, alphas = gradient.copy(), np.empty(_MEMORY)
    oldest = max(0, count - _MEMORY)
    for age in range(count - 1, oldest - 1, -1):
        slot = age % _MEMORY
        alphas[slot] = _dot(moves, slot, direction) / curvatures[slot]
        for f in range(size):
            direction[f] -= number(alphas[slot]) * changes[slot, f]
    for f in range(size):
        direction[f] *= number(stride) * scales[f]
    for age in range(oldest, count):
        slot = age % _MEMORY
        weight = number(alphas[slot] - _dot(changes, slot, direction) / curvatures[slot])
        for f in range(size):
            direction[f] += weight * moves[slot, f]
    for f in range(size):
        direction[f] = direction[f] if gradient[f] != 0 else 0
    return direction


@kernel
def _dot(history: Floats, slot: int, vector: Floats) -> float:
    total = vector.dtype.type(0)
    for f in range(len(vector)):
        total += history[slot, f] * vector[f]
    return float(total)
