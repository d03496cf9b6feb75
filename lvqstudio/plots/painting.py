"""Colours, text and keys that the views have in common."""

import math
from html import escape

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from lvqstudio.plots.fitting import fitted, is_figure, wrapped

COOL, WARM = QColor("#1b6fb5"), QColor("#c8500a")
CENTRE, LEFT = Qt.AlignmentFlag.AlignCenter, Qt.AlignmentFlag.AlignVCenter
RIGHT = LEFT | Qt.AlignmentFlag.AlignRight
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class PaletteWidget(QWidget):
    """A view that takes its colours from the palette, and so follows the theme and prints on white."""

    export_ratio = 0.0  # while a file is painted, its device pixel ratio

    def line_pen(self, colour: QColor, width: float = 1, dashed: bool = False) -> QPen:
        """On screen a thin line stays one device pixel wide, which is much the quickest to draw."""
        ratio = self.export_ratio or (self.devicePixelRatioF() if width > 1 else 1)
        pen = QPen(colour, width * ratio, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        pen.setCosmetic(True)
        return pen

    @property
    def ink(self) -> QColor:
        return self.palette().text().color()

    @property
    def muted(self) -> QColor:
        return self.palette().placeholderText().color()

    @property
    def accent(self) -> QColor:
        return self.palette().link().color()


def tinted(base: QColor, colour: QColor, strength: float) -> QColor:
    pairs = zip((base.red(), base.green(), base.blue()), (colour.red(), colour.green(), colour.blue()), strict=True)
    return QColor(*(round(plain + strength * (full - plain)) for plain, full in pairs))


def round_step(least: float) -> float:
    """The smallest step of 1, 2 or 5 times a power of ten that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(digit * power for digit in (1, 2, 5, 10, 20) if digit * power >= least)


def pointer_tip(text: str) -> str:
    return f"<p style='white-space: pre'>{escape(text)}</p>" if text else ""


def draw_fitted(painter: QPainter, box: QRectF, alignment: Qt.AlignmentFlag, text: str) -> None:
    """One line, shortened in its middle if the box is too narrow. In a figure it is broken instead, if it can be."""
    font = painter.fontMetrics()
    if is_figure() and len(lines := wrapped(font, text, box.width())) * font.height() <= box.height() + 2:
        text = "\n".join(lines)
    else:
        text = fitted(font, text, box.width())
    painter.drawText(box, alignment | Qt.TextFlag.TextDontClip, text)


def draw_upright(painter: QPainter, box: QRectF, alignment: Qt.AlignmentFlag, text: str) -> None:
    painter.save()
    painter.translate(box.bottomLeft())
    painter.rotate(-90)
    draw_fitted(painter, QRectF(0, 0, box.height(), box.width()), alignment, text)
    painter.restore()
