"""A graph as the formulas of one row of a sheet, in functions that Excel 2010 and LibreOffice share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from lvqstudio.errors import InputError
from lvqstudio.storage import workbook
from lvqstudio.storage.exports.graph.nodes import BY_ROWS, REDUCTIONS, TINY, Node, Op, in_order, shared_nodes
from lvqstudio.storage.sheet_xml import column_letters

CONSTANTS = "Constants"
ROW = "@"  # in a formula, the number of its own row

_EXPRESSIONS = {
    Op.ADD: "({}+{})",
    Op.SUBTRACT: "({}-{})",
    Op.MULTIPLY: "({}*{})",
    Op.DIVIDE: "({}/{})",
    Op.MINIMUM: "MIN({},{})",
    Op.MAXIMUM: "MAX({},{})",
    Op.LESS: "N({}<{})",
    Op.EQUAL: "N({}={})",
    Op.ABS: "ABS({})",
    Op.SQRT: "SQRT({})",
    Op.EXP: "EXP({})",
    Op.LOG: "LN({})",
    Op.WHERE: "IF({},{},{})",
    Op.DOT: "SUMPRODUCT({},{})",
    Op.SQUARES: "SUMXMY2({},{})",
    Op.ABSOLUTES: "SUMPRODUCT(ABS({}-{}))",
}
_LONGEST = 300  # characters of an expression before it gets a cell, which keeps far within Excel's limits
_SHORT = 16  # and of one that is not worth a cell


def literal(value: float) -> str:
    text = "0" if abs(value) < TINY else repr(value).removesuffix(".0").upper()
    return f"({text})" if text[0] == "-" else text


def check_width(columns: int) -> None:
    if columns > workbook.MOST_COLUMNS:
        raise InputError(f"One case's working needs more than the {workbook.MOST_COLUMNS:,} columns of an Excel sheet.")


class Constants:
    """The rows of a sheet of numbers and texts. No text of the user's ever stands in a formula."""

    def __init__(self) -> None:
        self.rows: dict[tuple[str | float, ...], int] = {}

    def cell(self, values: Iterable[str | float], at: int = 0) -> str:
        return f"{CONSTANTS}!${column_letters(at)}${self._row(tuple(values))}"

    def span(self, values: Iterable[str | float], count: int | None = None) -> str:
        """All of them, or the first so many."""
        own = tuple(values)
        return f"{self.cell(own)}:${column_letters((count or len(own)) - 1)}${self._row(own)}"

    def _row(self, values: tuple[str | float, ...]) -> int:
        check_width(len(values))
        return self.rows.setdefault(values, len(self.rows) + 1)


class Row:
    """The formulas that each case has, from column A on."""

    def __init__(self) -> None:
        self.formulas: list[str] = []
        self.constants = Constants()
        self.condition = ""  # once set, later cells are empty unless it holds
        self._columns: dict[str, int] = {}
        self._elements: dict[Node, list[str]] = {}

    def add(self, formula: str) -> str:
        """Give it the next cell, and name that."""
        check_width(len(self.formulas) + 1)
        name = f"{column_letters(len(self.formulas))}{ROW}"
        self._columns[name] = len(self.formulas)
        self.formulas.append(f'IF({self.condition},{formula},"")' if self.condition else formula)
        return name

    def print(self, outputs: Sequence[Node], leaves: Mapping[Op, list[str]]) -> list[list[str]]:
        """An expression for each element of each output, given those of the inputs."""
        nodes = in_order(outputs)
        shared = shared_nodes(nodes, outputs)
        for node in nodes:
            if node.op is not Op.CONSTANT:
                longest = _SHORT if node in shared else _LONGEST
                own = leaves.get(node.op) or list(self._expressions(node))
                self._elements[node] = [self.add(each) for each in own] if max(map(len, own)) > longest else own
        return [self._of(node) for node in outputs]

    def _of(self, node: Node) -> list[str]:
        return list(map(literal, node.values.ravel().tolist())) if node.op is Op.CONSTANT else self._elements[node]

    def _span(self, node: Node, start: int = 0, stop: int | None = None) -> str:
        """A range with these elements. They are first put side by side, unless they are."""
        if node.op is Op.CONSTANT:
            return self.constants.span(node.values.ravel()[start:stop].tolist())
        own = self._elements[node][start:stop]
        columns = [self._columns.get(each, -2) for each in own]
        if min(columns) < 0 or any(after != before + 1 for before, after in pairwise(columns)):
            self._elements[node] = [self.add(each) for each in self._elements[node]]
            own = self._elements[node][start:stop]
        return f"{own[0]}:{own[-1]}"

    def _expressions(self, node: Node) -> Iterator[str]:
        op, x = node.op, node.args[0]
        if op in REDUCTIONS:
            for start, stop in pairwise(node.index.tolist()):
                yield f"{op.upper()}({self._span(x, start, stop)})"
        elif op in BY_ROWS:
            for first, line in zip(node.index.tolist(), node.args[1].values.reshape(node.size, -1), strict=True):
                yield _EXPRESSIONS[op].format(
                    self._span(x, first, first + len(line)), self.constants.span(line.tolist())
                )
        elif op is Op.TAKE:
            yield from map(self._of(x).__getitem__, node.index.tolist())
        elif op is Op.CONCAT:
            yield from (each for arg in node.args for each in self._of(arg))
        elif op is Op.GATHER:
            table = self._span(x)
            yield from (f"INDEX({table},1,{place}+1)" for place in self._of(node.args[1]))
        elif op is Op.ARGMIN:
            yield "(MATCH(MIN({0}),{0},0)-1)".format(self._span(x))
        elif op is Op.RUNNING_MAX:
            before = ""
            for each in self._of(x):
                yield (before := self.add(f"MAX({before},{each})" if before else each))
        elif op is Op.SPLINE:
            yield from self._spline(self._of(x), *(arg.values.tolist() for arg in node.args[1:]))
        else:
            for args in zip(*(self._of(arg) * (node.size // arg.size) for arg in node.args), strict=True):
                is_settled = op is Op.WHERE and args[0] in ("0", "1")
                yield args[2 - int(args[0])] if is_settled else _EXPRESSIONS[op].format(*args)

    def _spline(self, x: list[str], *matrices: list[list[float]]) -> Iterator[str]:
        for element, *lines in zip(x, *matrices, strict=True):
            last = len(lines[0]) - 1
            value = self.add(f"MEDIAN({element},{self.constants.cell(lines[0])},{self.constants.cell(lines[0], last)})")
            spans = [self.constants.span(line, last) for line in lines]
            knot, height, slope = (f"LOOKUP({value},{spans[0]},{span})" for span in spans)
            yield f"(({value}-{knot})*{slope}+{height})"
