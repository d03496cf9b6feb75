"""A graph as the body of a C99 function: loops over one work array, whose parts are used again once they are free."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.storage.exports.graph.nodes import BY_ROWS, LEAVES, REDUCTIONS, Node, Op, in_order, shared_nodes
from lvqstudio.storage.exports.printers.patterns import Pattern

_EXPRESSIONS = {
    Op.ADD: "({} + {})",
    Op.SUBTRACT: "({} - {})",
    Op.MULTIPLY: "({} * {})",
    Op.DIVIDE: "({} / {})",
    Op.MINIMUM: "fmin({}, {})",
    Op.MAXIMUM: "fmax({}, {})",
    Op.LESS: "({} < {} ? 1.0 : 0.0)",
    Op.EQUAL: "({} == {} ? 1.0 : 0.0)",
    Op.ABS: "fabs({})",
    Op.SQRT: "sqrt({})",
    Op.EXP: "exp({})",
    Op.LOG: "log({})",
    Op.WHERE: "({} != 0.0 ? {} : {})",
}
_LEAVES = {
    Op.NUMBERS: "(isfinite(numbers[{0}]) ? numbers[{0}] : 0.0)",
    Op.KNOWN: "(isfinite(numbers[{0}]) ? 1.0 : 0.0)",
    Op.CODES: "((double)codes[{0}])",
}
_TOTALS = {Op.SUM: ("0.0", "s + {}"), Op.MIN: ("HUGE_VAL", "fmin(s, {})"), Op.MAX: ("-HUGE_VAL", "fmax(s, {})")}
_TERMS = {
    Op.DOT: "s += {} * {};",
    Op.SQUARES: "{{ const double d = {} - {}; s += d * d; }}",
    Op.ABSOLUTES: "s += fabs({} - {});",
}
_INTEGER_TYPES = {"int8_t": 1, "int16_t": 2, "int32_t": 4}  # in bytes
_DEEPEST = 8  # operations in one expression


class Tables:
    """Arrays of constants, each in the smallest type that holds it."""

    def __init__(self) -> None:
        self.size = 0  # in bytes
        self.declarations: list[tuple[str, list[str]]] = []  # what stands before the equals sign, and the values
        self._references: dict[bytes, str] = {}

    def number(self, values: Floats, at: str) -> str:
        """As a double. `at` is a C expression."""
        if at.isdecimal():
            return repr(float(values.flat[int(at)]))
        return f"{'' if _type_for(values)[0] == 'double' else '(double)'}{self.index(values, at)}"

    def index(self, values: Floats | Indices, at: str) -> str:
        if at.isdecimal():
            return _literal(float(values.flat[int(at)]))
        if pattern := Pattern.of(values):
            if not pattern.step:
                return str(pattern.first)
            at = f"({at} / {pattern.repeat})" if pattern.repeat > 1 else at
            at = f"({at} % {pattern.period})" if pattern.repeat * pattern.period < values.size else at
            at = at if pattern.step == 1 else f"({pattern.step} * {at})"
            return f"({pattern.first} + {at})" if pattern.first else at
        flat = values.astype(float).ravel()
        if (key := flat.tobytes()) not in self._references:
            (kind, width), name = _type_for(flat), f"t{len(self._references)}"
            self._references[key] = name if kind == "double" else f"(long){name}"
            self.declarations.append((f"static const {kind} {name}[{flat.size}]", list(map(_literal, flat.tolist()))))
            self.size += flat.size * width
        return f"{self._references[key]}[{at}]"


class Body:
    """`lines` read `numbers` and `codes`, work in `w`, and assign each node to its target, in which i is the index."""

    def __init__(self, targets: Mapping[str, Node], tables: Tables) -> None:
        self._tables = tables
        nodes = in_order(targets.values())
        self._stored = _stored_nodes(nodes, targets.values())
        self._places, self.work_size = self._allocate(
            [node for node in nodes if node in self._stored], targets.values()
        )
        self.lines = [line for node in nodes if node in self._stored for line in self._statements(node)]
        self.lines += [
            _for_each(node.size, target.format(self._element(node, "i"))) for target, node in targets.items()
        ]

    def _allocate(self, stored: list[Node], outputs: Iterable[Node]) -> tuple[dict[Node, int], int]:
        readers = Counter(source for node in stored for source in self._sources(node.args))
        readers.update(self._sources(outputs))
        places, in_use = dict[Node, int](), list[Node]()
        for node in stored:
            start = 0
            for other in sorted(in_use, key=places.__getitem__):
                if places[other] - start >= node.size:
                    break
                start = places[other] + other.size
            places[node] = start
            readers.subtract(self._sources(node.args))
            in_use = [other for other in (*in_use, node) if readers[other]]
        return places, max(place + node.size for node, place in places.items())

    def _sources(self, nodes: Iterable[Node]) -> Iterator[Node]:
        """The stored nodes that the expressions for these nodes read."""
        for node in nodes:
            yield from [node] if node in self._stored else self._sources(node.args)

    def _element(self, node: Node, at: str) -> str:
        at = at if node.size > 1 else "0"
        return self._cell(node, at) if node in self._stored else self._expression(node, at)

    def _cell(self, node: Node, at: str, skipped: int = 0) -> str:
        place = self._places[node] + skipped
        return f"w[{place + int(at)}]" if at.isdecimal() else f"w[{place} + {at}]"

    def _expression(self, node: Node, at: str) -> str:
        if node.op is Op.CONSTANT:
            return self._tables.number(node.values, at)
        if node.op in _LEAVES:
            return _LEAVES[node.op].format(at)
        if node.op is Op.TAKE:
            return self._element(node.args[0], self._tables.index(node.index, at))
        if node.op is Op.GATHER:
            return self._element(node.args[0], f"(long){self._element(node.args[1], at)}")
        return _EXPRESSIONS[node.op].format(*(self._element(arg, at) for arg in node.args))

    def _statements(self, node: Node) -> Iterator[str]:
        own, size, x, table = self._cell(node, "i"), node.size, node.args[0], self._tables.index
        if node.op is Op.CONCAT:
            for part, end in zip(node.args, np.cumsum([part.size for part in node.args]).tolist(), strict=True):
                yield _for_each(part.size, f"{self._cell(node, 'i', end - part.size)} = {self._element(part, 'i')};")
        elif node.op in REDUCTIONS:
            start, step = _TOTALS[node.op]
            loop = f"for (j = {table(node.index, 'i')}; j < {table(node.index, '(i + 1)')}; j++)"
            yield from _block(size, f"s = {start};", f"{loop} s = {step.format(self._element(x, 'j'))};", f"{own} = s;")
        elif node.op in BY_ROWS:
            width = node.args[1].size // size
            pair = (
                self._element(x, f"({table(node.index, 'i')} + j)"),
                self._element(node.args[1], f"(i * {width} + j)"),
            )
            loop = f"for (j = 0; j < {width}; j++) {_TERMS[node.op].format(*pair)}"
            yield from _block(size, "s = 0.0;", loop, f"{own} = s;")
        elif node.op is Op.ARGMIN:
            yield f"for (i = j = 0; i < {x.size}; i++) j = {self._element(x, 'i')} < {self._element(x, 'j')} ? i : j;"
            yield f"{self._cell(node, '0')} = (double)j;"
        elif node.op is Op.RUNNING_MAX:
            yield "s = -HUGE_VAL;"
            yield _for_each(size, f"{own} = s = fmax(s, {self._element(x, 'i')});")
        elif node.op is Op.SPLINE:
            yield from self._spline(node)
        else:
            yield _for_each(size, f"{own} = {self._expression(node, 'i')};")

    def _spline(self, node: Node) -> Iterator[str]:
        x, knots, heights, slopes = node.args
        count, element = knots.size // node.size, self._element
        return _block(
            node.size,
            f"j = i * {count};",
            f"s = fmin(fmax({element(x, 'i')}, {element(knots, 'j')}), {element(knots, f'(j + {count - 1})')});",
            f"while (j < i * {count} + {count - 2} && s >= {element(knots, '(j + 1)')}) j++;",
            f"{self._cell(node, 'i')} = (s - {element(knots, 'j')}) * {element(slopes, '(j - i)')}"
            f" + {element(heights, 'j')};",
        )


def _stored_nodes(nodes: list[Node], outputs: Iterable[Node]) -> set[Node]:
    """The others are written into the one expression that needs them."""
    shared, stored, depths = shared_nodes(nodes, outputs), set[Node](), Counter[Node]()
    for node in nodes:
        if node.op not in LEAVES:
            depths[node] = 1 + max(depths[arg] for arg in node.args)
            is_free = node.op is Op.TAKE and depths[node] == 1
            is_expression = node.op in _EXPRESSIONS or node.op in (Op.TAKE, Op.GATHER)
            if not is_expression or (node in shared and not is_free) or depths[node] > _DEEPEST:
                stored.add(node)
                depths[node] = 0
    return stored


def _for_each(size: int, statement: str) -> str:
    return f"for (i = 0; i < {size}; i++) {statement}"


def _block(size: int, *statements: str) -> Iterator[str]:
    yield _for_each(size, "{")
    yield from (f"    {statement}" for statement in statements)
    yield "}"


def _type_for(values: Floats) -> tuple[str, int]:
    """With its size in bytes."""
    if not (values % 1).any():
        for name, width in _INTEGER_TYPES.items():
            if np.abs(values).max() < 2 ** (8 * width - 1):
                return name, width
    return "double", 8


def _literal(value: float) -> str:
    return str(int(value)) if value % 1 == 0 and abs(value) < 2**31 else repr(value)
