"""A figure for a journal: a view that is laid out afresh, at a size in centimetres and with text in points."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QCoreApplication, QEvent, QSize, QSizeF, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget
from shiboken6 import delete

from lvqstudio.data.table import Table
from lvqstudio.errors import InputError
from lvqstudio.plots.fitting import TOO_SMALL, as_figure, fall_short
from lvqstudio.plots.pictures import Paper, on_paper
from lvqstudio.plots.plot import Plot

SMALLEST, LARGEST = 3.0, 60.0  # centimetres
RESOLUTIONS, TEXT_SIZES = (72, 2400), (5, 24)
_MOST_PIXELS = 80_000_000
_INCH = 2.54
_MARGIN, _LEAST_HEIGHT = 3, 60  # in the view's pixels
_GROWTHS = (1.15, 1.3, 1.5, 1.75, 2.1, 3, 4)


@runtime_checkable
class Exportable(Protocol):
    """What every view in a `PlotCard` can do."""

    def duplicate(self) -> QWidget:
        """A new view of the same content."""

    def numbers(self) -> Callable[[], Table]:
        """A way to get what is drawn now as a table, which may be taken on another thread."""


def exportable(widget: QWidget) -> Exportable:
    """The view itself, or the one that a stack or a frame shows."""
    if isinstance(widget, QStackedWidget):
        widget = widget.currentWidget() or widget
    return next(each for each in (widget, *widget.findChildren(QWidget)) if isinstance(each, Exportable))


@dataclass(frozen=True)
class Layout:
    width: float = 8.5  # centimetres
    height: float = 8.5
    resolution: int = 600  # dots per inch
    text_size: float = 8  # points
    title: str = ""
    caption: str = ""

    @property
    def inches(self) -> QSizeF:
        return QSizeF(self.width, self.height) / _INCH

    @property
    def pixels(self) -> QSize:
        return (self.inches * self.resolution).toSize()

    def check(self) -> None:
        if not (SMALLEST <= self.width <= LARGEST and SMALLEST <= self.height <= LARGEST):
            raise InputError(f"A figure's width and height must be from {SMALLEST:g} to {LARGEST:g} cm.")
        if (count := self.pixels.width() * self.pixels.height()) > _MOST_PIXELS:
            raise InputError(
                f"That would be {count / 1e6:,.0f} million pixels, and the limit is {_MOST_PIXELS / 1e6:g} million. "
                "Lower the resolution or the size."
            )


@contextmanager
def laid_out(source: Exportable, layout: Layout) -> Iterator[tuple[Paper, set[str]]]:
    """The figure, with the sentences on what has no room. Those are complete once it has been drawn.

    The view keeps the window's font, and gets as many pixels as make that font the size that was asked for.
    """
    layout.check()
    with as_figure() as shortfalls:
        view = source.duplicate()
        try:
            size = (layout.inches * (72 * view.fontInfo().pixelSize() / layout.text_size)).toSize()
            view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            view.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
            view.setFixedWidth(size.width() - 2 * _MARGIN)
            paper = Paper(view, layout.title, layout.caption, _MARGIN)
            room = size.height() - paper.extra_height
            view.setFixedHeight(max(room, 1))
            view.show()
            paper.inches, paper.resolution = layout.inches, layout.resolution
            _settle(view, shortfalls)
            if room < _LEAST_HEIGHT:
                fall_short(TOO_SMALL)
            yield paper, shortfalls
        finally:
            delete(view)


def _settle(view: QWidget, shortfalls: set[str]) -> None:
    """An axis learns how much room its text needs only by being painted."""
    plots = [each for each in (view, *view.findChildren(Plot)) if isinstance(each, Plot) and each.isVisible()]
    with on_paper(view, 1):
        for _ in range(3 if plots else 1):
            shortfalls.clear()
            for plot in plots:
                plot.fit_figure()
            view.grab()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def larger(layout: Layout) -> Iterator[Layout]:
    """Sizes to try when something has no room, the smallest first."""
    for growth in _GROWTHS:
        width, height = (min(round(2 * growth * side) / 2, LARGEST) for side in (layout.width, layout.height))
        yield from (
            replace(layout, height=height),
            replace(layout, width=width),
            replace(layout, width=width, height=height),
        )


def shortfalls_of(source: Exportable, layout: Layout) -> set[str]:
    with laid_out(source, replace(layout, resolution=RESOLUTIONS[0])) as (paper, shortfalls):
        paper.image()
    return shortfalls
