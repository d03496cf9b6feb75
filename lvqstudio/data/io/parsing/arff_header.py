"""The declarations of an ARFF file."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data import limits
from lvqstudio.data.column import Column, Kind
from lvqstudio.data.io.job import LineError, ReadJob
from lvqstudio.data.io.parsing.arff_syntax import UNITS_COMMENT, split, strptime_format, unquote
from lvqstudio.data.io.source import TextSource
from lvqstudio.data.values.dates import DATE_TYPE, milliseconds, without_zone
from lvqstudio.data.values.numbers import PLAIN_NUMBER
from lvqstudio.phrases import listed, shown


@dataclass
class Attribute:
    """A declared column. As in Weka, each value is held as a float: a number, an index or a time."""

    name: str
    kind: Kind
    indices: dict[str, int] = field(default_factory=dict)  # of the labels, or of the texts so far
    date_format: str = ""
    unit: str = ""
    weight: float = 1

    def __post_init__(self) -> None:
        self._numeric = self.kind is Kind.NUMERIC

    def value(self, token: str) -> float:
        if token == "?":
            return math.nan
        if self._numeric and "_" not in token:
            try:  # the commonest case by far, so it skips the steps below
                return float(token)
            except ValueError:
                pass
        return self.parse(unquote(token))

    def parse(self, text: str) -> float:
        if self.kind is Kind.TEXT:
            return self.indices.setdefault(text, len(self.indices))
        try:
            if self.kind is Kind.NUMERIC:
                return float(text.replace("_", "!"))  # Python alone reads 1_0 as 10
            if self.kind is Kind.NOMINAL:
                return self.indices[text]
            return milliseconds(without_zone(datetime.strptime(text, self.date_format)))
        except KeyError:
            raise LineError(
                f"the value {shown(text)} is not declared for attribute “{self.name}”. "
                f"Use one of {listed(self.indices)}, or add it to the declaration."
            ) from None
        except (ValueError, OverflowError):
            what = "a number" if self.kind is Kind.NUMERIC else "a date in the declared format"
            raise LineError(
                f"{shown(text)} is not {what} (attribute “{self.name}”). Correct it, or write ? if it is missing."
            ) from None

    def column(self, values: NDArray[Any]) -> Column:
        if self.kind is Kind.DATE:
            values = values.astype(DATE_TYPE)
        elif self.kind is not Kind.NUMERIC:
            values = np.where(np.isnan(values), -1, values).astype(np.int32)
            values[values >= len(self.indices)] = -1  # a sparse row can leave out a label where none is declared
        if self.kind is Kind.TEXT:
            values = np.array([*self.indices, None], object)[values]
        levels = tuple(self.indices) if self.kind is Kind.NOMINAL else ()
        return Column(self.name, self.kind, values, levels, self.unit)


def read_header(job: ReadJob, source: TextSource) -> tuple[list[Attribute], int]:
    """The attributes, and the line that says @data."""
    attributes: dict[str, Attribute] = {}
    units: Any = None
    line = 1
    declaration: list[str] = []
    try:
        for number, text in source.lines():
            if text.startswith(UNITS_COMMENT):
                with suppress(ValueError, RecursionError):  # then it is an ordinary comment
                    units = json.loads(text.removeprefix(UNITS_COMMENT))
            if not declaration:
                line = number
            tokens = split(text)
            declaration += tokens
            labels_are_open = len(declaration) > 2 and declaration[2] == "{" and "}" not in tokens
            if labels_are_open and not (number > line and text.startswith("@")):
                continue  # the labels go on in the next line
            tokens, declaration = declaration, []
            keyword = tokens[0].lower() if tokens else "@relation"
            if keyword == "@data" and attributes and len(tokens) == 1:
                break
            if keyword == "@attribute":
                tokens, weight = _without_weight(tokens)
                attribute = _attribute(tokens[1:])
                attribute.weight = weight
                if attributes.setdefault(attribute.name, attribute) is not attribute:
                    raise LineError(f"attribute “{attribute.name}” is declared twice. Rename one of them.")
                limits.check_shape(job.name, 1, len(attributes))
            elif keyword != "@relation":
                raise LineError(_unexpected(tokens[0], bool(attributes)))
        else:
            raise LineError("the file ends before its @data line. Save or export the table again.")
    except LineError as error:
        raise job.fault(line, str(error)) from None
    if isinstance(units, dict):
        for name in attributes.keys() & units:
            attributes[name].unit = str(units[name])
    if weighted := [name for name, attribute in attributes.items() if attribute.weight != 1]:
        job.note(f"The weights that the file gives to {listed(weighted)} are not used.")
    return list(attributes.values()), line


def _without_weight(tokens: list[str]) -> tuple[list[str], float]:
    """A declaration may end with the attribute's weight, as in “numeric {0.5}”."""
    if len(tokens) > 5 and tokens[-3::2] == ["{", "}"] and PLAIN_NUMBER.fullmatch(tokens[-2]):
        return tokens[:-3], float(tokens[-2])
    return tokens, 1


def _unexpected(word: str, after_attributes: bool) -> str:
    if not after_attributes:
        return f"{shown(word)} stands where @attribute is expected. If this is no ARFF file, rename it to .csv."
    if word.startswith("@"):
        return f"{shown(word)} stands where @attribute, or @data alone on its line, is expected. Correct it."
    return "@data is missing before the first row. Add a line that says @data."


def _attribute(tokens: list[str]) -> Attribute:
    if len(tokens) < 2:
        raise LineError("an attribute needs a name and a type, as in “@attribute mass numeric”.")
    name, declared = unquote(tokens[0]), tokens[1].lower()
    if declared == "{":
        if tokens[-1] != "}" or tokens.count("}") + tokens.count("{") != 2:
            raise LineError(f"the labels of attribute “{name}” must stand between one {{ and one }}.")
        indices = {unquote(token): index for index, token in enumerate(tokens[2:-1])}
        if len(indices) < len(tokens) - 3:
            raise LineError(f"attribute “{name}” declares a label twice. Put quotes around labels with spaces.")
        limits.check_labels(name, len(indices))
        return Attribute(name, Kind.NOMINAL, indices)
    if declared.partition("[")[0] in ("numeric", "real", "integer"):
        return Attribute(name, Kind.NUMERIC)
    if declared == "string":
        return Attribute(name, Kind.TEXT, {"": 0})  # what a sparse row leaves out is empty
    if declared == "date":
        pattern = unquote(tokens[2]) if len(tokens) > 2 and tokens[2] != "{" else "yyyy-MM-dd'T'HH:mm:ss"
        return Attribute(name, Kind.DATE, date_format=strptime_format(pattern))
    if declared == "relational":
        raise LineError(f"attribute “{name}” is relational, which is not supported. Flatten it in Weka first.")
    raise LineError(
        f"{shown(tokens[1])} is not a type (attribute “{name}”). Use numeric, string, date or labels in "
        "braces, and put quotes around a name with spaces."
    )
