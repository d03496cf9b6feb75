"""What the two pictures of a lesson share. Their text and marks grow with the window."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen

from lvqstudio.analysis.lesson.slides import Slide
from lvqstudio.data.table import Table
from lvqstudio.plots import numbers
from lvqstudio.plots.fitting import fitted
from lvqstudio.plots.marks import Mark, marks
from lvqstudio.plots.painting import PaletteWidget

LEFT, MIDDLE, RIGHT = 0.0, 0.5, 1.0


class LessonView(PaletteWidget):
    def __init__(self) -> None:
        super().__init__()
        self.slide: Slide | None = None
        self.marks: list[Mark] = []

    @property
    def unit(self) -> float:
        """The size of text, in pixels. Everything else is measured by it."""
        return max(12.0, min(self.height() / 27, self.width() / 22))

    def show_slide(self, slide: Slide) -> None:
        self.slide, self.marks = slide, marks(slide.scene.classes)
        self.setAccessibleDescription(slide.sentence)
        self.update()

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(numbers.of_slide, self.slide)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.slide:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.draw(painter, self.slide)

    def draw(self, painter: QPainter, slide: Slide) -> None:
        raise NotImplementedError

    def pen(self, colour: QColor, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
        return QPen(colour, width * self.unit, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)

    def write(
        self,
        painter: QPainter,
        text: str,
        at: QPointF,
        anchor: float = MIDDLE,
        *,
        room: float = 1e4,
        strong: bool = False,
        backed: bool = False,
        size: float = 1,
    ) -> None:
        """One line, shortened to its room. One that is `backed` can be read over anything."""
        font = self.font()
        font.setPixelSize(round(size * self.unit))
        font.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
        painter.setFont(font)
        metrics = painter.fontMetrics()
        text = fitted(metrics, " ".join(text.split()), round(room))
        width = metrics.horizontalAdvance(text)
        box = QRectF(at.x() - anchor * width, at.y() - metrics.height() / 2, width, metrics.height())
        if backed:
            box.moveLeft(min(max(box.left(), 0), self.width() - width))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(self.palette().base().color(), 0.85))
            painter.drawRoundedRect(box.adjusted(-3, 0, 3, 0), 4, 4)
        painter.setPen(self.ink if strong else self.muted)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))
