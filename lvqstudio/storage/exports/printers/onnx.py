"""A graph as an ONNX model in float64. Each node is a matrix with a row for each case."""

import json
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from itertools import count
from typing import Any

import numpy as np

from lvqstudio import __version__
from lvqstudio.data.table import distinct_names
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.errors import InputError
from lvqstudio.storage.exports.graph.graph import Graph
from lvqstudio.storage.exports.graph.inputs import UNSEEN_CODE, Input, InputKind
from lvqstudio.storage.exports.graph.nodes import BY_ROWS, REDUCTIONS, Node, Op, in_order

try:
    from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
except ImportError:
    raise InputError(
        "Exporting to ONNX needs the optional package “onnx”. Install it in LVQ Studio's Python with "
        "“python -m pip install onnx”, or export an Excel workbook, which also holds the whole model."
    ) from None

NUMBERS, LABEL, PROBABILITIES = "numbers", "label", "probabilities"
_DOUBLE, _INTEGER, _STRING, _FLAG = TensorProto.DOUBLE, TensorProto.INT64, TensorProto.STRING, TensorProto.BOOL
_ML = "ai.onnx.ml"
_OPSETS, _IR_VERSION = {"": 13, _ML: 2}, 7
_OPERATORS = {
    Op.ADD: "Add",
    Op.SUBTRACT: "Sub",
    Op.MULTIPLY: "Mul",
    Op.DIVIDE: "Div",
    Op.MINIMUM: "Min",
    Op.MAXIMUM: "Max",
    Op.ABS: "Abs",
    Op.SQRT: "Sqrt",
    Op.EXP: "Exp",
    Op.LOG: "Log",
}


def input_columns(graph: Graph) -> dict[str, list[str]]:
    """The columns of each ONNX input: all numbers in one, and every category and date under its own name."""
    others = [each.name for each in graph.inputs if not _is_in_numbers(each)]
    numbers = [name for each in graph.inputs if _is_in_numbers(each) for name in each.slot_names]
    names = distinct_names([LABEL, PROBABILITIES, NUMBERS, *others])[2:]
    return {name: own for name, own in zip(names, [numbers, *([other] for other in others)], strict=True) if own}


def onnx_bytes(graph: Graph, about: str) -> bytes:
    columns = input_columns(graph)
    printer = _Printer(graph.inputs, columns)
    answers = printer.as_integers(printer.value(graph.decision.answer))
    labels = printer("Gather", np.array(graph.answers, object), printer("Squeeze", answers, [1]))
    printer.output(LABEL, _STRING, [], labels)
    if graph.classes:
        printer.output(PROBABILITIES, _DOUBLE, [len(graph.classes)], printer.value(graph.decision.probabilities))
    return printer.serialised(about, {"inputs": json.dumps(columns), "classes": json.dumps(graph.classes)})


def _is_in_numbers(each: Input) -> bool:
    return each.kind in (InputKind.NUMBER, InputKind.TICKS)


class _Printer:
    """A value is known by its name, and any other operand becomes a constant. Constants have one row for all cases."""

    def __init__(self, inputs: Sequence[Input], columns: Mapping[str, list[str]]) -> None:
        self._free_names = (name for number in count() if (name := f"_{number}") not in columns)
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []
        self._names: dict[Node, str] = {}
        self._by_case: set[Node] = set()
        self._leaves = self._read(inputs, columns)
        self._zeros = self("Mul", self._columns(next(iter(self._leaves.values())), [0]), 0.0)

    def __call__(self, operator: str, *operands: Any, results: int = 1, **attributes: Any) -> str:
        """Add an operator, and name its last result."""
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        outputs = [next(self._free_names) for _ in range(results)]
        self._nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        return outputs[-1]

    def value(self, output: Node) -> str:
        for node in in_order([output]):
            if node.op is not Op.CONSTANT and node not in self._names:
                self._names[node] = self._leaves.get(node.op) or self._print(node)
                if not node.args or not self._by_case.isdisjoint(node.args):
                    self._by_case.add(node)
        return self._for_each_case(output)

    def as_integers(self, values: str) -> str:
        return self("Cast", values, to=_INTEGER)

    def output(self, name: str, kind: int, widths: Sequence[int], values: str) -> None:
        self._nodes.append(helper.make_node("Identity", [values], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, kind, ["rows", *widths]))

    def serialised(self, about: str, metadata: dict[str, str]) -> bytes:
        model = helper.make_model(
            helper.make_graph(self._nodes, "codebook", self._inputs, self._outputs, self._constants),
            opset_imports=[helper.make_opsetid(*entry) for entry in _OPSETS.items()],
            ir_version=_IR_VERSION,
            producer_name="LVQ Studio",
            producer_version=__version__,
            doc_string=about,
        )
        helper.set_model_props(model, metadata)
        return bytes(model.SerializeToString())

    def _read(self, inputs: Sequence[Input], columns: Mapping[str, list[str]]) -> dict[Op, str]:
        numbers, codes = [], []
        slots = [each.slot + at for each in inputs if _is_in_numbers(each) for at in range(len(each.slot_names))]
        if slots:
            numbers.append(self._input(NUMBERS, _DOUBLE, [len(slots)], "The columns in the metadata; NaN if missing"))
        others = (each for each in inputs if not _is_in_numbers(each))
        for name, each in zip((name for name in columns if name != NUMBERS), others, strict=True):
            if each.kind is InputKind.DATE:
                numbers.append(self("Unsqueeze", self._input(name, _DOUBLE, [], "Days since 1970, or NaN"), [1]))
                slots.append(each.slot)
            else:
                texts, spellings = self._input(name, _STRING, [], "A category, or empty if missing"), each.spellings()
                table: dict[str, Any] = {"keys_strings": list(spellings), "values_int64s": list(spellings.values())}
                code = self("LabelEncoder", texts, domain=_ML, default_int64=UNSEEN_CODE, **table)
                codes.append(self("Unsqueeze", code, [1]))
        leaves = {Op.CODES: self._as_doubles(self("Concat", *codes, axis=1))} if codes else {}
        if numbers:
            values = self._columns(self("Concat", *numbers, axis=1), np.argsort(slots))
            known = self("Less", self("Abs", values), np.inf)
            leaves |= {Op.KNOWN: self._as_doubles(known), Op.NUMBERS: self("Where", known, values, 0.0)}
        return leaves

    def _print(self, node: Node) -> str:
        op, args = node.op, map(self._name, node.args)
        if op in _OPERATORS:
            return self(_OPERATORS[op], *args)
        if op in REDUCTIONS:
            return self._reduce(op, node.args[0], node.index)
        if op in BY_ROWS:
            return self._by_rows(op, next(args), node.args[1].values.reshape(node.size, -1), node.index)
        match op:
            case Op.LESS | Op.EQUAL:
                return self._as_doubles(self(op.title(), *args))
            case Op.WHERE:
                return self("Where", self("Cast", next(args), to=_FLAG), *args)
            case Op.TAKE:
                return self._columns(next(args), node.index)
            case Op.GATHER:
                table, chosen = node.args
                if table.op is Op.CONSTANT:
                    return self("Gather", table.values.ravel(), self.as_integers(self._name(chosen)))
                index = self.as_integers(self._for_each_case(chosen))
                return self("GatherElements", self._for_each_case(table), index, axis=1)
            case Op.CONCAT:
                self._by_case.add(node)
                return self("Concat", *map(self._for_each_case, node.args), axis=1)
            case Op.ARGMIN:
                return self._as_doubles(self("ArgMin", next(args), axis=1))
            case Op.SMALLEST:
                return self._as_doubles(self("TopK", next(args), [node.size], results=2, axis=1, largest=0))
            case Op.RUNNING_MAX:
                most, places = next(args), np.arange(node.size)
                for shift in 2 ** np.arange((node.size - 1).bit_length()):
                    most = self("Max", most, self._columns(most, np.maximum(places - shift, 0)))
                return most
            case Op.SPLINE:
                return self._spline(next(args), *(arg.values.T for arg in node.args[1:]))
        raise NotImplementedError(op)

    def _reduce(self, op: Op, x: Node, starts: Indices) -> str:
        """Shorter runs are padded: with their last element, or for a sum with zeros."""
        places = starts[:-1, None] + np.arange(np.diff(starts).max())
        is_inside = places < starts[1:, None]
        runs = self._columns(self._name(x), np.minimum(places, starts[1:, None] - 1))
        if op is not Op.SUM:
            return self(f"Reduce{op.title()}", runs, axes=[2], keepdims=0)
        return self("ReduceSum", runs if is_inside.all() else self("Mul", runs, 1.0 * is_inside), [2], keepdims=0)

    def _by_rows(self, op: Op, x: str, matrix: Floats, firsts: Indices) -> str:
        """Never rows × prototypes × columns at once, which would fill the memory."""
        width, groups = matrix.shape[1], [np.flatnonzero(firsts == first) for first in np.unique(firsts)]
        if op is Op.ABSOLUTES and len(matrix) <= width:
            groups = list(np.arange(len(matrix))[:, None])
        elif op is Op.ABSOLUTES or (op is Op.DOT and len(groups) > width):
            pairs = ((self._columns(x, firsts + at), column) for at, column in enumerate(matrix.T))
            terms = (self("Mul", *pair) if op is Op.DOT else self("Abs", self("Sub", *pair)) for pair in pairs)
            return reduce(partial(self, "Add"), terms)
        parts = []
        for group in groups:
            own, rows = self("Slice", x, firsts[group[:1]], firsts[group[:1]] + width, [1]), matrix[group]
            if op is Op.DOT:
                parts.append(self("MatMul", own, rows.T))
            elif op is Op.ABSOLUTES:
                parts.append(self("ReduceL1", self("Sub", own, rows), axes=[1]))
            else:
                squares = self("Add", self("MatMul", own, -2 * rows.T), (rows**2).sum(axis=1))
                parts.append(self("Max", self("Add", squares, self("ReduceSumSquare", own, axes=[1])), 0.0))
        return self._columns(self("Concat", *parts, axis=1), np.argsort(np.concatenate(groups)))

    def _spline(self, x: str, knots: Floats, heights: Floats, slopes: Floats) -> str:
        """The first height, plus the rise over as much of each piece as lies below the value."""
        total = self._constant(heights[0])
        for start, stop, slope in zip(knots[:-1], knots[1:], slopes, strict=True):
            covered = self("Sub", self("Min", self("Max", x, start), stop), start)
            total = self("Add", total, self("Mul", covered, slope))
        return total

    def _name(self, node: Node) -> str:
        if node not in self._names:
            self._names[node] = self._constant(node.values.reshape(1, -1))
        return self._names[node]

    def _for_each_case(self, node: Node) -> str:
        return self._name(node) if node in self._by_case else self("Add", self._name(node), self._zeros)

    def _columns(self, matrix: str, places: Any) -> str:
        return self("Gather", matrix, np.asarray(places, np.int64), axis=1)

    def _as_doubles(self, values: str) -> str:
        return self("Cast", values, to=_DOUBLE)

    def _input(self, name: str, kind: int, widths: Sequence[int], about: str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, ["rows", *widths], about))
        return name

    def _constant(self, values: Any) -> str:
        name = next(self._free_names)
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name
