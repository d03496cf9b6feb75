"""A report as an A4 PDF, in which text is text and figures are drawings."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QGuiApplication, QPagedPaintDevice, QPageSize, QPainter

from lvqstudio import __version__
from lvqstudio.errors import InputError
from lvqstudio.plots import pictures
from lvqstudio.report.document import WIDTH, Figure, Report
from lvqstudio.report.views import laid_out, settle_layout
from lvqstudio.report.writers.markup import markup
from lvqstudio.report.writers.pages import HEIGHT, paginate, text_part

_TOP = 60
_PROGRAM = f"LVQ Studio {__version__}"


def pdf_steps(report: Report) -> Generator[float, None, bytes]:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    size = QPageSize(QPageSize.PageSizeId.A4)
    writer = pictures.pdf_writer(buffer, size, round(QGuiApplication.primaryScreen().logicalDotsPerInchX()))
    writer.setTitle(report.title)
    writer.setCreator(_PROGRAM)
    yield from page_steps(report, writer)
    return bytes(buffer.data().data())


def page_steps(report: Report, device: QPagedPaintDevice) -> Generator[float, None, None]:
    """On paper of another size, each A4 page is scaled to fit."""
    pages = yield from paginate(report)
    size = QPageSize(QPageSize.PageSizeId.A4).sizePixels(96)
    scale = min(device.width() / size.width(), device.height() / size.height())
    with QPainter(device) as painter:
        if not painter.isActive():
            raise InputError("The printer did not take the page. Choose another, or save a PDF.")
        painter.scale(scale, scale)
        painter.translate((device.width() / scale - WIDTH) / 2, _TOP)
        for done, parts in enumerate(pages):
            if done:
                device.newPage()
                yield done / len(pages)
            footer = text_part(markup("foot", _PROGRAM, done + 1, len(pages)), top=HEIGHT + 22)
            for place, item in (*parts, footer):
                if isinstance(item, Figure):
                    with laid_out(item) as view, _within(painter, place, view.width()):
                        yield from settle_layout(view, done / len(pages))
                        pictures.paint(view, painter)
                else:
                    with _within(painter, place, item.size().width()):
                        item.drawContents(painter)
                yield done / len(pages)


@contextmanager
def _within(painter: QPainter, place: QRectF, own_width: float) -> Iterator[None]:
    painter.save()
    try:
        painter.translate(place.topLeft())
        painter.scale(place.width() / own_width, place.width() / own_width)
        yield
    finally:
        painter.restore()
