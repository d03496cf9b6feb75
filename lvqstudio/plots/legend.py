"""The classes with their marks, wrapped over a few lines."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from lvqstudio.plots.fitting import NAMES_CUT, fall_short, is_figure, left_out
from lvqstudio.plots.marks import Mark, marks

_MOST_LINES = 3
_WIDEST_NAME = 170
_MARK_WIDTH, _SPACING = 16, 12


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._classes: tuple[str, ...] = ()
        self._marks: list[Mark] = []
        self._entries: list[tuple[QRectF, str]] = []
        self.setFixedHeight(0)

    def show_classes(self, classes: Sequence[str], only: Sequence[int] | None = None) -> None:
        styles, shown = marks(classes), range(len(classes)) if only is None else only
        entries = tuple(classes[at] for at in shown), [styles[at] for at in shown]
        if entries != (self._classes, self._marks):
            self._classes, self._marks = entries
            self.setAccessibleName("Classes: " + ", ".join(self._classes))
            self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._arrange()

    def _arrange(self) -> None:
        font, line_height = self.fontMetrics(), self.fontMetrics().height() + 2
        widest, lines = (self.width() - _MARK_WIDTH, 2 * _MOST_LINES) if is_figure() else (_WIDEST_NAME, _MOST_LINES)
        self._entries, x, line = [], 0, 0
        for at, name in enumerate(self._classes):
            text = font.elidedText(name, Qt.TextElideMode.ElideMiddle, widest)
            width = _MARK_WIDTH + font.horizontalAdvance(text) + _SPACING
            last_line = line == lines - 1
            if x and x + width - _SPACING > self.width() - (font.horizontalAdvance("+ 000 more") if last_line else 0):
                if last_line:
                    rest = QRectF(x - _MARK_WIDTH, line * line_height, self.width(), line_height)
                    self._entries.append((rest, f"+ {len(self._classes) - at} more"))
                    break
                x, line = 0, line + 1
            self._entries.append((QRectF(x, line * line_height, width, line_height), text))
            x, self._marked = x + width, at + 1
        self.setFixedHeight((line + 1) * line_height if self._classes else 0)
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not self._entries:
            return
        if self._marked < len(self._classes):
            fall_short(left_out(self._marked, len(self._classes), "classes in the legend"))
        elif tuple(text for _, text in self._entries) != self._classes:
            fall_short(NAMES_CUT)
        with QPainter(self) as painter:
            for (box, _), mark in zip(self._entries, self._marks[: self._marked], strict=False):
                mark.paint(painter, QPointF(box.left() + 6, box.center().y()), 10)
            for box, text in self._entries:
                painter.drawText(box.adjusted(_MARK_WIDTH, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
