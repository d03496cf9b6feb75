"""A view in the colours of paper: on a painter, as an image, or as the bytes of a PNG, TIFF, SVG or PDF file."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from html import escape

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
    QTransform,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsView, QWidget

from lvqstudio.errors import InputError
from lvqstudio.plots.painting import PaletteWidget
from lvqstudio.plots.plot import Plot

IMAGES = {".png": b"png", ".tif": b"tiff"}
_FORMATS = {".png": "PNG image", ".tif": "TIFF image", ".svg": "SVG drawing", ".pdf": "PDF document"}
_SCALE, _METRES_AN_INCH, _LZW = 3, 0.0254, 1
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_ROLE = QPalette.ColorRole
_PAPER = {
    "#ffffff": (_ROLE.Base, _ROLE.Window),
    "#14181d": (_ROLE.Text, _ROLE.WindowText),
    "#48525e": (_ROLE.PlaceholderText,),
    "#c3cad3": (_ROLE.Mid,),
    "#f4f6f9": (_ROLE.AlternateBase,),
    "#d8e8f8": (_ROLE.Highlight,),
    "#1b66ad": (_ROLE.Link,),
}


@contextmanager
def on_paper(view: QWidget, ratio: float) -> Iterator[None]:
    """Under a style sheet a palette does not pass to children, so each widget is given it."""
    paper, widgets = QPalette(), [view, *view.findChildren(QWidget)]
    for colour, roles in _PAPER.items():
        for role in roles:
            paper.setColor(role, QColor(colour))
    _set_palette(widgets, paper, ratio)
    try:
        yield
    finally:
        _set_palette(widgets, QPalette(), 0)


def _set_palette(widgets: list[QWidget], palette: QPalette, ratio: float) -> None:
    for widget in widgets:
        if isinstance(widget, PaletteWidget):
            widget.export_ratio = ratio
    for widget in widgets:
        widget.setPalette(palette)


def paint(view: QWidget, painter: QPainter) -> None:
    """At the painter's origin. Its device must have the view's resolution, or the text will not fit."""
    plots = [each for each in (view, *view.findChildren(Plot)) if isinstance(each, Plot)]
    with on_paper(view, painter.device().devicePixelRatioF()):
        for plot in plots:
            plot.set_exporting(True)
            plot.view.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)  # or its background is drawn as pixels
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        view.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        for plot in plots:
            plot.set_exporting(False)


class Paper:
    """A view on white, between its title and its caption if it has any."""

    def __init__(self, view: QWidget, title: str = "", caption: str = "", margin: int = 0) -> None:
        self._view, self._margin = view, margin
        self._title, self._caption = _words(view, title, bold=True), _words(view, caption)
        self.extra_height = _height(self._title) + _height(self._caption) + 2 * margin
        self.inches = QSizeF(self._size) / view.logicalDpiX()
        self.resolution = _SCALE * view.logicalDpiX()

    @property
    def _size(self) -> QSize:
        return self._view.size() + QSize(2 * self._margin, self.extra_height)

    def image(self) -> QImage:
        picture = QImage((self.inches * self.resolution).toSize(), QImage.Format.Format_RGB32)
        picture.fill(QColor("white"))
        picture.setDevicePixelRatio(picture.width() / self._size.width())
        self._draw(picture)
        # Only now, since the text was measured at the screen's resolution.
        dots = round(self.resolution / _METRES_AN_INCH)
        picture.setDotsPerMeterX(dots)
        picture.setDotsPerMeterY(dots)
        return picture

    def file_content(self, suffix: str) -> bytes:
        return self.encoder(suffix)()

    def encoder(self, suffix: str) -> Callable[[], bytes]:
        """It draws now. An image is compressed by the call, which may come on another thread."""
        if suffix in IMAGES:
            return partial(_encoded, self.image(), IMAGES[suffix])
        content = self._svg() if suffix == ".svg" else self._pdf()
        return lambda: content

    def _svg(self) -> bytes:
        buffer = _buffer()
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
        drawing.setOutputDevice(buffer)
        drawing.setResolution(self._view.logicalDpiX())
        drawing.setSize(self._size)
        drawing.setViewBox(QRect(QPoint(), self._size))
        self._draw(drawing)
        millimetres = self.inches * 1000 * _METRES_AN_INCH
        size = f'<svg width="{millimetres.width():g}mm" height="{millimetres.height():g}mm"'.encode()
        content = re.sub(rb'<svg width="[^"]*" height="[^"]*"', size, _NOT_XML.sub(b" ", buffer.data().data()), count=1)
        # Qt writes an alias such as “Sans Serif”, which a browser does not know.
        family = f'font-family="{escape(self._view.fontInfo().family())}, sans-serif"'.encode()
        return re.sub(rb'font-family="[^"]*"', lambda _: family, content)

    def _pdf(self) -> bytes:
        """Qt's pages measure whole points, so it draws in the lower left of one, which is then cut to size."""
        buffer, dots, points = _buffer(), self._view.logicalDpiX(), self.inches * 72
        whole = QSize(math.ceil(points.width()), math.ceil(points.height()))
        scale = self.inches.width() * dots / self._size.width()
        placing = QTransform(scale, 0, 0, scale, 0, (whole.height() - points.height()) * dots / 72)
        self._draw(
            pdf_writer(buffer, QPageSize(whole, matchPolicy=QPageSize.SizeMatchPolicy.ExactMatch), dots), placing
        )
        box = f"[0 0 {points.width():.3f} {points.height():.3f}]".encode()

        def cut(found: re.Match[bytes]) -> bytes:  # to the same length, since the file lists its parts' positions
            return found[1] + box.ljust(len(found[2])) if len(box) <= len(found[2]) else found[0]

        return re.sub(rb"(/(?:Media|Crop|Bleed|Trim|Art)Box )(\[[\d. ]+\])", cut, buffer.data().data())

    def _draw(self, device: QPaintDevice, placing: QTransform | None = None) -> None:
        with QPainter(device) as painter:
            painter.setTransform(placing or QTransform())
            painter.fillRect(QRect(QPoint(), self._size), QColor("white"))
            painter.translate(self._margin, self._margin)
            self._title.drawContents(painter)
            painter.translate(0, _height(self._title))
            paint(self._view, painter)
            painter.translate(0, self._view.height())
            self._caption.drawContents(painter)


def formats() -> dict[str, str]:
    """TIFF needs a plug-in of Qt's."""
    has_tiff = b"tiff" in [bytes(name.data()) for name in QImageWriter.supportedImageFormats()]
    return {suffix: name for suffix, name in _FORMATS.items() if has_tiff or suffix != ".tif"}


def _words(view: QWidget, text: str, bold: bool = False) -> QTextDocument:
    document = QTextDocument()
    document.setDefaultFont(view.font())
    document.setDocumentMargin(2)
    if text:
        style = f"white-space: pre-wrap; color: black; font-weight: {'bold' if bold else 'normal'}"
        document.setHtml(f"<p style='{style}'>{escape(text)}</p>")
    document.setTextWidth(view.width())
    return document


def _height(words: QTextDocument) -> int:
    return 0 if words.isEmpty() else round(words.size().height()) + 2


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.ReadWrite)
    return buffer


def _encoded(image: QImage, format: bytes) -> bytes:
    buffer = _buffer()
    writer = QImageWriter(buffer, format)
    if format == b"tiff":
        writer.setCompression(_LZW)
    if not writer.write(image):
        raise InputError(f"The image could not be made: {writer.errorString()}")
    return bytes(buffer.data().data())


def pdf_writer(buffer: QBuffer, size: QPageSize, resolution: int) -> QPdfWriter:
    writer = QPdfWriter(buffer)
    writer.setResolution(resolution)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    return writer
