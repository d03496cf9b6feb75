"""A schema's steps as operations: from a case's cells to the columns that the encoding takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log as natural_logarithm

import numpy as np

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching.schema import Schema
from lvqstudio.data.preparation.columns import MarkMissing, RenameColumn
from lvqstudio.data.preparation.derive import Derive, Operation
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.preparation.rows import Comparison, KeepRows
from lvqstudio.data.preparation.split_ticks import SplitTicks
from lvqstudio.data.preparation.steps import CutIntoClasses, ReadAsDates, RenameLabels, SetKind
from lvqstudio.data.preparation.typed_values import typed_number
from lvqstudio.data.table import Step, Table
from lvqstudio.data.values.convert import nominal_from
from lvqstudio.data.values.dates import SERIAL_DAY_OF_1970, is_date
from lvqstudio.data.values.numbers import PLAIN_NUMBER, number_text, parse_number
from lvqstudio.errors import InputError
from lvqstudio.model.encoding.features import Feature
from lvqstudio.storage.exports.graph.inputs import FIRST_CODE, MISSING_CODE, UNSEEN_CODE, Input, InputKind
from lvqstudio.storage.exports.graph.nodes import Element, Node, Op, constant, dot, equal, log, stack, where


@dataclass(frozen=True)
class Number:
    value: Element
    known: Element
    is_date: bool = False


@dataclass(frozen=True)
class Label:
    code: Element
    labels: tuple[str | None, ...]  # what each code from FIRST_CODE on now stands for; None for a missing value


class Columns:
    """One case's columns, by name, as each step leaves them."""

    def __init__(self, schema: Schema, inputs: Sequence[Input], features: Sequence[Feature]) -> None:
        count = sum(len(each.slot_names) for each in inputs)
        numbers, known = Node(Op.NUMBERS, count), Node(Op.KNOWN, count)
        codes = Node(Op.CODES, sum(each.kind is InputKind.CATEGORY for each in inputs))
        self._columns: dict[str, Number | Label] = {}
        for each in inputs:
            if each.kind is InputKind.CATEGORY:
                self._columns[each.name] = Label(Element(codes, each.slot), tuple(each.labels))
            for at, name in enumerate(each.slot_names, each.slot):
                self._columns[name] = Number(Element(numbers, at), Element(known, at), each.kind is InputKind.DATE)
        # The numbers that a column of numbers may come to have as labels.
        texts = [level for feature in features for level in feature.levels]
        texts += [old for step in schema.input_steps if isinstance(step, RenameLabels) for old in step.new_names]
        self._coded_numbers = sorted(set(map(float, filter(PLAIN_NUMBER.fullmatch, texts))))
        self.exclusions: list[Node] = []  # for each of training's conditions that the inputs tell of: whether it fails
        needed = set(map(id, schema.input_steps))
        for step in schema.steps:
            is_at_hand = all(name in self._columns for name in step.reads)
            if isinstance(step, KeepRows):
                self.exclusions += [self._left_out(step)] if is_at_hand else []
            elif id(step) in needed or (is_at_hand and isinstance(step, RenameColumn | MarkMissing | Derive)):
                self._apply(step)
            else:  # so that no condition is judged by a value that the step would have changed
                for name in step.writes:
                    self._columns.pop(name, None)

    def numbers(self, names: Sequence[str]) -> tuple[Node, Node]:
        """Their values, and whether each is known."""
        columns = [self._number(name) for name in names]
        return stack(column.value for column in columns), stack(column.known for column in columns)

    def label(self, name: str) -> Label:
        column = self._columns[name]
        if isinstance(column, Label):
            return column
        value, known = self.numbers([name])
        numbers = self._coded_numbers or [0.0]
        place = dot(equal(value, numbers), [np.arange(len(numbers)) + FIRST_CODE - UNSEEN_CODE])
        code = where(known, place + UNSEEN_CODE, MISSING_CODE)
        return Label(Element(code, 0), tuple(map(number_text, numbers)))

    def _number(self, name: str) -> Number:
        column = self._columns[name]
        if isinstance(column, Number):
            return column
        numbers = [parse_number(label or "") for label in (*[None] * FIRST_CODE, *column.labels)]
        code = stack([column.code])
        value = constant([number.value(".") if number else 0 for number in numbers])[code]
        return Number(Element(value, 0), Element(constant([number is not None for number in numbers])[code], 0))

    def _set(self, names: Sequence[str], values: Node, known: Node, is_date: bool = False) -> None:
        for at, name in enumerate(names):
            self._columns[name] = Number(Element(values, at), Element(known, at), is_date)

    def _apply(self, step: Step) -> None:
        # A join's key is no input, and neither is a list of ticks that was read as its options.
        names = [name for name in step.reads if name in self._columns]
        if not names or isinstance(step, Join | ReadAsDates):
            return
        match step:
            case RenameColumn():
                self._columns[step.new_name] = self._columns.pop(step.name)
            case MarkMissing():
                self._mark_missing(step, names)
            case RenameLabels():
                self._recode(step)
            case SetKind():
                if step.kind is Kind.NUMERIC:
                    self._columns |= {name: self._number(name) for name in names}
            case Derive():
                self._set([step.name], *_derive(step.operation, *self.numbers(step.columns)))
            case SplitTicks():
                self._split(step)
            case CutIntoClasses():
                self._cut(step)
            case _:
                raise InputError(f"This export cannot repeat the step {step.title}. Use the model file (.lvq.json).")

    def _mark_missing(self, step: MarkMissing, names: list[str]) -> None:
        plain, dates = list[str](), list[str]()
        for name in names:
            column = self._columns[name]
            if isinstance(column, Label):
                are_codes = step.cells(_label_column(name, column)).tolist()
                labels = (None if is_code else label for label, is_code in zip(column.labels, are_codes, strict=True))
                self._columns[name] = replace(column, labels=tuple(labels))
            else:
                (dates if column.is_date else plain).append(name)
        for own in (plain, dates):
            if own and (codes := _typed_numbers(step.codes, own is dates)):
                values, known = self.numbers(own)
                for code in codes:
                    known = where(equal(values, code), 0, known)
                self._set(own, values, known, own is dates)

    def _left_out(self, step: KeepRows) -> Node:
        column = self._columns[step.name]
        if isinstance(column, Label):
            with_missing = replace(column, labels=(None, *column.labels))
            missing, *others = step.left_out(Table("", (_label_column(step.name, with_missing),))).tolist()
            unseen = step.comparison is Comparison.EQUAL
            return constant([missing, unseen, *others])[stack([column.code])]
        (value, known), numbers = self.numbers([step.name]), _typed_numbers(step.values, column.is_date)
        if step.comparison in (Comparison.EQUAL, Comparison.UNEQUAL):
            found = where(known, equal(value, numbers).max() if numbers else 0, "" in step.values)
            return found if step.comparison is Comparison.UNEQUAL else 1 - found
        below, above = value < numbers[0], value > numbers[0]
        fails = {Comparison.AT_LEAST: below, Comparison.AT_MOST: above, Comparison.BELOW: 1 - below}
        return where(known, fails.get(step.comparison, 1 - above), 1)

    def _recode(self, step: RenameLabels) -> None:
        pairs = {float(old): new for old, new in step.new_names.items() if PLAIN_NUMBER.fullmatch(old)}
        if isinstance(self._columns[step.name], Label) or not all(map(PLAIN_NUMBER.fullmatch, pairs.values())):
            column = self.label(step.name)
            labels = tuple(label and step.new_names.get(label, label) for label in column.labels)
            self._columns[step.name] = replace(column, labels=labels)
        elif changes := {old: float(new) for old, new in pairs.items() if old != float(new)}:
            value, known = self.numbers([step.name])
            found = equal(value, list(changes))
            self._set([step.name], where(found.sum(), dot(found, [list(changes.values())]), value), known)

    def _split(self, step: SplitTicks) -> None:
        """Of lists that are a feature themselves, and so a category."""
        column = self.label(step.name)
        table = step(Table("", (_label_column(step.name, column),)))
        for name in step.writes:
            ticks = [None if np.isnan(tick) else number_text(tick) for tick in table.column(name).values.tolist()]
            self._columns[name] = Label(column.code, tuple(ticks))

    def _cut(self, step: CutIntoClasses) -> None:
        cuts, (value, known) = sorted(set(step.cuts)), self.numbers([step.name])
        ranges = step(Table("", (Column(step.name, Kind.NUMERIC, np.array(cuts, float)),))).column(step.writes[0])
        code = where(known, FIRST_CODE + len(cuts) - (value < cuts).sum(), MISSING_CODE)
        self._columns[ranges.name] = Label(Element(code, 0), ranges.levels)


def _typed_numbers(texts: Sequence[str], as_days: bool) -> list[float]:
    numbers = [number.value(".") for text in texts if (number := parse_number(text.strip()))]
    if not as_days:
        return numbers
    days = [typed_number(Column("", Kind.DATE, np.empty(0)), text) for text in texts if is_date(text.strip())]
    return [*days, *(number - SERIAL_DAY_OF_1970 for number in numbers)]  # the file had day numbers


def _label_column(name: str, column: Label) -> Column:
    """With a row for each of its labels, so that a step's own code can say what becomes of them."""
    return nominal_from(name, np.arange(len(column.labels)), column.labels)


def _derive(operation: Operation, values: Node, known: Node) -> tuple[Node, Node]:
    known = known.min()
    match operation:
        case Operation.RATIO:
            is_zero = equal(values[1], 0)
            return values[0] / where(is_zero, 1, values[1]), where(is_zero, 0, known)
        case Operation.DIFFERENCE:
            return values[0] - values[1], known
        case Operation.SUM:
            return values.sum(), known
        case Operation.LOG | Operation.LOG10:
            is_positive = values > 0
            logarithm = log(where(is_positive, values, 1))
            return logarithm if operation is Operation.LOG else logarithm / natural_logarithm(10), known * is_positive
        case Operation.DAYS:
            return values[1] - values[0], known
