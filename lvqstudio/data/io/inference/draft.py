"""A column whose kind is being decided, and the record of what had to be guessed on the way."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvqstudio.data.io.job import BATCH_SIZE, ReadJob
from lvqstudio.data.io.parsing.cells import Cells
from lvqstudio.data.values.cell_text import is_missing

PROBED_TEXTS = 200


class Guess(Enum):
    """What a note will have to explain."""

    STRAY = auto()
    LIMIT = auto()
    UNSTATED_LIMIT = auto()
    UNIT = auto()
    DURATION = auto()
    SERIAL_DAY = auto()
    TICKS = auto()
    FLAG = auto()
    NEGATED = auto()
    AMBIGUOUS_NUMBER = auto()
    OTHER_DECIMAL = auto()
    AMBIGUOUS_DATE = auto()
    WORD_AS_MISSING = auto()
    WORD_AS_LABEL = auto()
    NUMBERS_AS_LABELS = auto()


class Finding(NamedTuple):
    """The first cell of a column that needed some guess, and how many did."""

    column: str
    line: int
    text: str
    cells: int
    reading: str = ""


@dataclass
class FileContext:
    """What the columns of one file share."""

    job: ReadJob
    lines: NDArray[Any]
    decimal: str
    decimal_in_doubt: str  # the mark of 1,234 in a column with nothing else to go by
    missing_words: set[str]  # those seen among numbers, with "" for an empty cell
    ticked: Collection[str] = ()  # the columns whose first rows show lists of ticks
    findings: dict[Guess, list[Finding]] = field(default_factory=lambda: defaultdict(list))


class Draft:
    """A column's cells before their kind is known.

    `counts` has the texts that are not plain numbers, and `filled` those of them that do not mean a missing value.
    """

    def __init__(self, name: str, cells: Cells, context: FileContext, may_be_class: bool) -> None:
        self.name, self.cells, self.context, self.may_be_class = name, cells, context, may_be_class
        self.options = context.job.options
        self.counts = cells.counts(context.job)
        missing = set(filter(is_missing, self.paced(self.counts))) | (self.counts.keys() & (self.options.missing or ()))
        self.filled = [text for text in self.paced(self.counts) if text not in missing]
        self.filled_rows = sum(self.counts.values()) - self.rows_with(missing)

    def rows_with(self, texts: Collection[str]) -> int:
        return sum(self.counts[text] for text in self.paced(texts))

    def paced(self, texts: Collection[str]) -> Iterable[str]:
        return texts if len(texts) < BATCH_SIZE else chain.from_iterable(self.context.job.batches(texts))

    def record(self, guess: Guess, texts: Collection[str], reading: str = "") -> None:
        if texts:
            first = next(iter(texts))
            line = int(self.context.lines[self.cells.rows_of(first)[0]])
            self.context.findings[guess].append(Finding(self.name, line, first, self.rows_with(texts), reading))

    def spread(self, by_text: NDArray[Any], missing: Any) -> NDArray[Any]:
        """Values for the distinct texts, spread over the rows."""
        return np.asarray(np.append(by_text, np.array([missing], by_text.dtype))[self.cells.codes])

    def any_parse(self, parse: Callable[[str], object]) -> bool:
        step = len(self.filled) // PROBED_TEXTS + 1
        return any(map(parse, islice(self.filled, 0, None, step)))
