"""The operations of a graph.

A node is a vector of doubles for one case. Flags are 0 or 1, and indices count from 0. No value is ever NaN or
infinite, since a spreadsheet has neither: a missing value is a flag beside a 0, and `FAR` stands for infinity.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lvqstudio.engine.arrays import Floats, Indices

FAR, TINY = 1e300, 1e-300


class Op(StrEnum):
    CONSTANT = "constant"
    # What a printer reads from a case's cells; see `inputs.Input`.
    NUMBERS = "numbers"
    KNOWN = "known"
    CODES = "codes"
    # Element by element. An argument of size 1 serves every element.
    ADD = "add"
    SUBTRACT = "subtract"
    MULTIPLY = "multiply"
    DIVIDE = "divide"
    MINIMUM = "minimum"
    MAXIMUM = "maximum"
    LESS = "less"
    EQUAL = "equal"
    ABS = "abs"
    SQRT = "sqrt"
    EXP = "exp"
    LOG = "log"
    WHERE = "where"
    # Moving elements.
    TAKE = "take"  # x[index]
    GATHER = "gather"  # x[y]
    CONCAT = "concat"
    # One result for each run x[index[i] : index[i + 1]].
    SUM = "sum"
    MIN = "min"
    MAX = "max"
    # One result for each row of a constant matrix, against as many elements of x from index[row] on.
    DOT = "dot"
    SQUARES = "squares"  # the sum of the squared differences
    ABSOLUTES = "absolutes"  # that of the absolute differences
    # Others.
    ARGMIN = "argmin"  # the first of equals
    RUNNING_MAX = "runningMax"
    SPLINE = "spline"  # x, knots, heights and slopes, the last three with a row for each element
    SMALLEST = "smallest"  # the indices of the least few, in order. Only votes need it, and only ONNX has it.
    RELEVANCES = "relevances"  # ΩᵀΩ times each part of x, with the Ω that y names. Only pushes and JavaScript have it.


LEAVES = frozenset({Op.CONSTANT, Op.NUMBERS, Op.KNOWN, Op.CODES})
REDUCTIONS = frozenset({Op.SUM, Op.MIN, Op.MAX})
BY_ROWS = frozenset({Op.DOT, Op.SQUARES, Op.ABSOLUTES})


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    op: Op
    size: int
    args: tuple["Node", ...] = ()
    index: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    values: Floats = field(default_factory=lambda: np.zeros(0))  # of a constant, in the shape that it was given

    __array_ufunc__ = None  # so that NumPy leaves `array + node` to us

    def __add__(self, other: "Operand") -> "Node":
        return self if _is_always(other, 0, self.size) else _elementwise(Op.ADD, self, other)

    def __sub__(self, other: "Operand") -> "Node":
        return self if _is_always(other, 0, self.size) else _elementwise(Op.SUBTRACT, self, other)

    def __rsub__(self, other: "Operand") -> "Node":
        return _elementwise(Op.SUBTRACT, other, self)

    def __mul__(self, other: "Operand") -> "Node":
        return self if _is_always(other, 1, self.size) else _elementwise(Op.MULTIPLY, self, other)

    def __truediv__(self, other: "Operand") -> "Node":
        return _elementwise(Op.DIVIDE, self, other)

    def __rtruediv__(self, other: "Operand") -> "Node":
        return _elementwise(Op.DIVIDE, other, self)

    def __lt__(self, other: "Operand") -> "Node":
        return _elementwise(Op.LESS, self, other)

    def __gt__(self, other: "Operand") -> "Node":
        return _elementwise(Op.LESS, other, self)

    def __abs__(self) -> "Node":
        return _elementwise(Op.ABS, self)

    __radd__, __rmul__ = __add__, __mul__

    def __getitem__(self, key: "Operand") -> "Node":
        if isinstance(key, Node):
            return Node(Op.GATHER, key.size, (self, key))
        index = np.atleast_1d(np.asarray(key, np.intp))
        if len(index) == self.size and (index == np.arange(self.size)).all():
            return self
        if self.op is Op.TAKE:
            return self.args[0][self.index[index]]
        return Node(Op.TAKE, len(index), (self,), index)

    def repeat(self, times: int) -> "Node":
        """Each element so many times in a row."""
        return self[np.arange(self.size).repeat(times)]

    def tile(self, times: int) -> "Node":
        """The whole vector so many times in a row."""
        return self[np.tile(np.arange(self.size), times)]

    def sum(self, runs: int | Indices = 1) -> "Node":
        """`runs` is their number, if they are of one length; or else their starts, and after them the size."""
        return self._reduce(Op.SUM, runs)

    def min(self, runs: int | Indices = 1) -> "Node":
        return self._reduce(Op.MIN, runs)

    def max(self, runs: int | Indices = 1) -> "Node":
        return self._reduce(Op.MAX, runs)

    def argmin(self) -> "Node":
        return Node(Op.ARGMIN, 1, (self,))

    def _reduce(self, op: Op, runs: int | Indices) -> "Node":
        starts = np.arange(runs + 1) * (self.size // runs) if isinstance(runs, int) else runs
        return self if len(starts) > self.size else Node(op, len(starts) - 1, (self,), starts)


Operand = Node | ArrayLike


class Element(NamedTuple):
    node: Node
    at: int


def constant(values: Operand) -> Node:
    if isinstance(values, Node):
        return values
    array = np.atleast_1d(np.asarray(values, float))
    assert np.isfinite(array).all()
    return Node(Op.CONSTANT, array.size, values=array)


def positions(size: int) -> Node:
    return constant(np.arange(size))


def minimum(a: Operand, b: Operand) -> Node:
    return _elementwise(Op.MINIMUM, a, b)


def maximum(a: Operand, b: Operand) -> Node:
    return _elementwise(Op.MAXIMUM, a, b)


def equal(a: Operand, b: Operand) -> Node:
    return _elementwise(Op.EQUAL, a, b)


def sqrt(x: Node) -> Node:
    return _elementwise(Op.SQRT, x)


def exp(x: Node) -> Node:
    return _elementwise(Op.EXP, x)


def log(x: Node) -> Node:
    return _elementwise(Op.LOG, x)


def where(flags: Operand, a: Operand, b: Operand) -> Node:
    """Both sides may be worked out, so each must be safe."""
    if isinstance(a, Node) and _is_always(flags, 1, a.size):
        return a
    return _elementwise(Op.WHERE, flags, a, b)


def concat(parts: Sequence[Operand]) -> Node:
    nodes = tuple(map(constant, parts))
    return nodes[0] if len(nodes) == 1 else Node(Op.CONCAT, sum(node.size for node in nodes), nodes)


def interleave(parts: Sequence[Node], places: Sequence[Indices]) -> Node:
    """The parts in one vector, with each element at its place."""
    return concat(parts)[np.argsort(np.concatenate(places))]


def stack(elements: Iterable[Element]) -> Node:
    runs = groupby(elements, lambda element: element.node)
    return concat([node[[element.at for element in run]] for node, run in runs])


def by_rows(op: Op, x: Node, matrix: Operand, firsts: ArrayLike = 0) -> Node:
    rows = constant(matrix)
    count = rows.size // rows.values.shape[-1]
    return Node(op, count, (x, rows), np.broadcast_to(np.asarray(firsts, np.intp), count))


def dot(x: Node, matrix: Operand, firsts: ArrayLike = 0) -> Node:
    return by_rows(Op.DOT, x, matrix, firsts)


def running_max(x: Node) -> Node:
    return Node(Op.RUNNING_MAX, x.size, (x,))


def in_order(outputs: Iterable[Node]) -> list[Node]:
    """These nodes and all that they need, each after its arguments."""
    done: dict[Node, None] = {}
    waiting = list(outputs)[::-1]
    while waiting:
        if needed := [arg for arg in waiting[-1].args if arg not in done]:
            waiting += reversed(needed)
        else:
            done[waiting.pop()] = None
    return list(done)


def shared_nodes(nodes: Iterable[Node], outputs: Iterable[Node]) -> set[Node]:
    """Those of which an element is read more than once, so that it pays to keep them."""
    reads = Counter(outputs)
    for node in nodes:
        rereads = node.op in BY_ROWS or node.op in (Op.GATHER, Op.ARGMIN)
        for arg in node.args:
            reads[arg] += 2 if rereads or (node.op is not Op.CONCAT and node.size > arg.size) else 1
    return {node for node, count in reads.items() if count > 1}


def _elementwise(op: Op, *operands: Operand) -> Node:
    args = [constant(operand) for operand in operands]
    [size] = np.broadcast_shapes(*((arg.size,) for arg in args))
    if any(arg.size == size and arg.op is not Op.CONSTANT for arg in args):
        args = [constant(arg.values.flat[0]) if _is_uniform(arg) else arg for arg in args]
    return Node(op, size, tuple(args))


def _is_uniform(node: Node) -> bool:
    return node.op is Op.CONSTANT and node.size > 1 and node.values.min() == node.values.max()


def _is_always(operand: Operand, value: float, size: int) -> bool:
    node = constant(operand)
    return node.op is Op.CONSTANT and node.size in (1, size) and bool((node.values == value).all())
