"""What a report says, apart from any format. Every text here is plain text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING, Literal, TypeVar

from lvqstudio.data.summary.columns import cell_text
from lvqstudio.data.table import Table

if TYPE_CHECKING:
    from PySide6.QtWidgets import QWidget

Item = TypeVar("Item")
WIDTH = 660  # of the text, in the pixels of a style sheet: 96 to the inch
_BRACKETED, _MINUS = re.compile(r"\([^()]{1,24}\)$"), re.compile(r"(?<!\w)-(?=\d)")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["plain", "headline", "caution", "item", "small"] = "plain"
    leads: bool = False  # it stays on the page of what follows it
    label: str = ""  # a heading at the start of its first line


@dataclass(frozen=True)
class Listing:
    """A table in a report."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    caption: str = ""
    numeric: tuple[int, ...] = ()  # the columns that line up on the right
    number: int = 0

    @classmethod
    def of(cls, title: str, table: Table, caption: str = "", numeric: Iterable[int] = ()) -> "Listing":
        rows = tuple(tuple(cell_text(column, row) for column in table.columns) for row in range(len(table)))
        return cls(title, tuple(table.by_name), rows, caption, tuple(numeric))


@dataclass(frozen=True)
class Figure:
    """A plot with its caption. The widget is made only when the report is drawn."""

    title: str
    caption: str
    view: Callable[[], "QWidget"]  # only for the GUI thread
    height: float
    width: float = WIDTH
    number: int = 0


@dataclass(frozen=True)
class Figures:
    """Side by side."""

    figures: tuple[Figure, ...]


@dataclass(frozen=True)
class Card:
    """What is said of one prototype. It stays on one page."""

    heading: Heading
    paragraphs: tuple[Paragraph, ...]
    figure: Figure | None


@dataclass(frozen=True)
class PageBreak:
    """The end of the summary, which has the first page to itself."""


Element = Heading | Paragraph | Listing | Figures | Card | PageBreak


@dataclass(frozen=True)
class Report:
    """A report's content, in reading order, ready to be written in any format."""

    title: str
    elements: tuple[Element, ...]

    @property
    def summary(self) -> tuple[Element, ...]:
        return self.elements[: self.elements.index(PageBreak())] if PageBreak() in self.elements else ()

    @property
    def figures(self) -> list[Figure]:
        found: list[Figure] = []
        for element in self.elements:
            if isinstance(element, Figures):
                found += element.figures
            elif isinstance(element, Card) and element.figure:
                found.append(element.figure)
        return found


def printable(text: str) -> str:
    """Without what XML cannot hold: control characters, and the stray bytes of an old file's name."""
    return _UNPRINTABLE.sub(" ", text).encode(errors="backslashreplace").decode()


def in_batches(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[at : at + size] for at in range(0, len(items), size))


def single_figure(figure: Figure) -> Figures:
    return Figures((figure,))


def _typeset(listing: Listing) -> Listing:
    """Numbers get a true minus sign, and a line may break before a bracket, but not within it."""

    def whole(text: str) -> str:
        return _BRACKETED.sub(lambda match: match[0].replace(" ", "\N{NO-BREAK SPACE}"), text)

    def cells(texts: tuple[str, ...], style: Callable[[str], str]) -> tuple[str, ...]:
        return tuple(style(text) if at in listing.numeric else text for at, text in enumerate(texts))

    rows = tuple(cells(row, lambda text: whole(_MINUS.sub("−", text))) for row in listing.rows)
    return replace(listing, header=cells(listing.header, whole), rows=rows)


def number_captions(elements: Iterable[Element]) -> Iterator[Element]:
    tables, figures = count(1), count(1)
    for element in elements:
        if isinstance(element, Listing):
            yield replace(_typeset(element), number=next(tables))
        elif isinstance(element, Figures):
            yield Figures(tuple(replace(each, number=next(figures)) for each in element.figures))
        else:
            yield element
