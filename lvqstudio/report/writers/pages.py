"""Laying a report out on pages. Only a long table is ever divided, and then between its rows."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from math import inf

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont, QTextDocument

from lvqstudio.report.document import (
    WIDTH,
    Card,
    Element,
    Figure,
    Figures,
    Heading,
    Listing,
    Paragraph,
    Report,
)
from lvqstudio.report.writers.markup import markup, resource

HEIGHT = 985  # of the text on an A4 page
_MOST_ROWS = 55  # more never fit on a page
_FEWEST_ROWS = 4
_GAP = 20  # between figures
_SPACE_ABOVE = {Heading: 24, Paragraph: 7, Listing: 16, Figures: 18, Card: 16}

Part = tuple[QRectF, QTextDocument | Figure]


@dataclass(frozen=True)
class _Box:
    """Parts that stay together on one page."""

    parts: list[Part]
    space: float  # above it

    @property
    def height(self) -> float:
        return max(place.bottom() for place, _ in self.parts)


def text_part(html: str, left: float = 0, top: float = 0, width: float = WIDTH) -> Part:
    """Text that cannot fit on a page is made smaller, so that none is lost."""
    document, font = QTextDocument(), QFont(["Helvetica Neue", "Arial", "Liberation Sans", "sans-serif"])
    font.setPixelSize(13)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    document.setDefaultStyleSheet(resource("text.css"))
    document.setHtml(html)
    document.setTextWidth(width)
    size = document.size()
    size *= min(width / size.width(), HEIGHT / size.height())
    return QRectF(left, top, size.width(), size.height()), document


def _box(element: Element) -> _Box:
    if isinstance(element, Figures):
        parts: list[Part] = []
        left = (WIDTH + _GAP - sum(figure.width + _GAP for figure in element.figures)) / 2
        for figure in element.figures:
            caption_left, caption_width = (0, WIDTH) if len(element.figures) == 1 else (left, figure.width)
            caption = text_part(markup("caption", figure), caption_left, figure.height + 6, caption_width)
            parts += [(QRectF(left, 0, figure.width, figure.height), figure), caption]
            left += figure.width + _GAP
        return _Box(parts, _SPACE_ABOVE[Figures])
    place, text = text_part(markup("words", element))
    parts = [(place, text)]
    if isinstance(element, Card) and element.figure:
        parts.append((QRectF(0, place.bottom() + 4, WIDTH, element.figure.height), element.figure))
    is_subheading = isinstance(element, Heading) and element.level > 2
    return _Box(parts, _SPACE_ABOVE[Listing if is_subheading else type(element)])


class Pages:
    """Pages that are being filled. `add` yields between short steps, since it runs on the GUI thread."""

    def __init__(self, height: float = HEIGHT) -> None:
        self._height = height
        self.pages: list[list[Part]] = [[]]
        self._top = 0.0
        self._headings: list[_Box] = []  # they wait, to go on the page of what follows them

    def add(self, element: Element) -> Iterator[None]:
        if isinstance(element, Heading) or (isinstance(element, Paragraph) and element.leads):
            self._headings.append(_box(element))
        elif isinstance(element, Listing):
            yield from self._divide(element)
        else:
            self._place(_box(element))
        yield

    @property
    def _room(self) -> float:
        return self._height - self._top - sum(box.space + box.height for box in self._headings)

    def _fits(self, box: _Box) -> bool:
        return box.space + box.height <= self._room

    def _new_page(self) -> None:
        if self.pages[-1]:
            self.pages.append([])
            self._top = 0

    def _place(self, box: _Box) -> None:
        if not self._fits(box):
            self._new_page()
        most_space = inf
        for each in (*self._headings, box):
            top = self._top + min(each.space, most_space) if self._top else 0
            most_space = _SPACE_ABOVE[Paragraph]  # what follows a heading lies close to it
            self.pages[-1] += [(place.translated(0, top), item) for place, item in each.parts]
            self._top = top + each.height
        self._headings = []

    def _divide(self, listing: Listing) -> Iterator[None]:
        continued = replace(listing, title=f"{listing.title} (continued)", caption="")
        count = yield from self._first_rows(listing)
        while count < len(listing.rows):
            self._place(_box(replace(listing, rows=listing.rows[:count])))
            self._new_page()
            listing = replace(continued, rows=listing.rows[count:])
            yield
            count = yield from self._first_rows(listing)
        self._place(_box(listing))

    def _first_rows(self, listing: Listing) -> Generator[None, None, int]:
        """How many rows go on this page, or on the next if too few would."""
        count = len(listing.rows)
        if count <= _MOST_ROWS and (self._fits(whole := _box(listing)) or whole.height < HEIGHT / 2):
            return count
        fitting, too_many = 0, min(count - _FEWEST_ROWS, _MOST_ROWS) + 1
        while too_many - fitting > 1:
            yield
            size = (fitting + too_many) // 2
            fits = self._fits(_box(replace(listing, rows=listing.rows[:size])))
            fitting, too_many = (size, too_many) if fits else (fitting, size)
        yield
        if fitting < _FEWEST_ROWS and self.pages[-1]:
            self._new_page()
            return (yield from self._first_rows(listing))
        return max(fitting, 1)


def paginate(report: Report) -> Generator[float, None, list[list[Part]]]:
    """Long names or many cautions can make the summary too long for its page. It is then made smaller."""
    rest = yield from _fill(Pages(), report.elements[len(report.summary) + 1 :] if report.summary else report.elements)
    [summary] = yield from _fill(Pages(inf), report.summary)
    scale = min(_room_for(summary), 1)
    first = [(QRectF(place.topLeft() * scale, place.size() * scale), item) for place, item in summary]
    return [first, *filter(None, rest)] if first else rest


def room_for_summary(report: Report) -> Generator[float, None, float]:
    """The page's height over the summary's."""
    [summary] = yield from _fill(Pages(inf), report.summary)
    return _room_for(summary)


def _room_for(parts: list[Part]) -> float:
    return HEIGHT / max((place.bottom() for place, _ in parts), default=1)


def _fill(pages: Pages, elements: Iterable[Element]) -> Generator[float, None, list[list[Part]]]:
    for element in elements:
        yield from (0.0 for _ in pages.add(element))
    return pages.pages
