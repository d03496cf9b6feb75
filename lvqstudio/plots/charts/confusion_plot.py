"""The confusion matrix as a heat map whose cells can be chosen by mouse or keyboard."""

from collections.abc import Callable
from functools import partial
from html import escape

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QKeyEvent, QMouseEvent, QPaintEngine, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.data.table import Table
from lvqstudio.phrases import amount, percent
from lvqstudio.plots import numbers
from lvqstudio.plots.fitting import NAMES_CUT, NUMBERS_LEFT_OUT, fall_short, is_figure
from lvqstudio.plots.marks import marks
from lvqstudio.plots.painting import (
    ARROWS,
    CENTRE,
    COOL,
    LEFT,
    RIGHT,
    WARM,
    PaletteWidget,
    draw_fitted,
    draw_upright,
)

_LARGEST_CELL = 130
_MOST_DRAWN_CLASSES = 50
_SPACING, _MARK = 6, 14


class ConfusionPlot(PaletteWidget):
    cell_chosen = Signal(int, int)
    most_numbered_classes = _MOST_DRAWN_CLASSES

    def __init__(self) -> None:
        super().__init__()
        self._evaluation: Evaluation | None = None
        self._as_percent = False
        self.selected: tuple[int, int] | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(140, 110)

    def show_evaluation(self, evaluation: Evaluation | None) -> None:
        self._evaluation = evaluation
        self.select(None)

    def duplicate(self) -> "ConfusionPlot":
        twin = ConfusionPlot()
        twin.show_evaluation(self._evaluation)
        twin.show_percent(self._as_percent)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(partial(numbers.of_confusion, as_percent=self._as_percent), self._evaluation)

    def show_percent(self, as_percent: bool) -> None:
        self._as_percent = as_percent
        self.update()

    def select(self, cell: tuple[int, int] | None) -> None:
        self.selected = cell
        self.setAccessibleDescription(self._sentence(*cell) if cell else "")
        self.update()

    @property
    def _classes(self) -> tuple[str, ...]:
        return self._evaluation.classes if self._evaluation else ()

    def _arrange(self) -> tuple[QRectF, float, float]:
        """The grid, the room for names on its left, and that above it, where long names stand upright."""
        font, count = self.fontMetrics(), len(self._classes)
        line, longest = font.height() + _SPACING, max(map(font.horizontalAdvance, self._classes)) + 2
        left = min(longest, (0.4 if is_figure() else 0.3) * self.width()) + _MARK + _SPACING
        width = min(self.width() - line - left - 2, _LARGEST_CELL * count)
        wanted = longest if is_figure() else min(longest, font.averageCharWidth() * 7)
        upright = longest > font.height() and wanted > width / count - 2
        top = min(longest + _SPACING, (0.4 if is_figure() else 0.25) * self.height()) if upright else line
        height = min(self.height() - line - top - 2, width, 0.75 * _LARGEST_CELL * count)
        x, y = (self.width() + line + left - width) / 2, (self.height() + line + top - height) / 2
        return QRectF(x, y, width, height), left, top if upright else 0

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not self._evaluation:
            return
        grid, left, top = self._arrange()
        with QPainter(self) as painter:
            self._paint_names(painter, grid, left, top)
            self._paint_cells(painter, grid, self._evaluation)
            if self.selected:
                painter.setPen(QPen(self.palette().text(), 2.5))
                painter.drawRect(_cell(grid, len(self._classes), *self.selected).adjusted(1, 1, -1, -1))

    def _paint_names(self, painter: QPainter, grid: QRectF, left: float, upright: float) -> None:
        count, line = len(self._classes), self.fontMetrics().height() + _SPACING
        painter.setPen(self.muted)
        heading = QRectF(grid.left(), grid.top() - (upright or line) - line, grid.width(), line)
        painter.drawText(heading, CENTRE, "Predicted class")
        draw_upright(painter, QRectF(grid.left() - left - line, grid.top(), line, grid.height()), CENTRE, "True class")
        if not self._fit_font(painter, grid.height() / count):
            fall_short(NAMES_CUT)
            return
        painter.setPen(self.ink)
        for at, (name, mark) in enumerate(zip(self._classes, marks(self._classes), strict=True)):
            box = _cell(grid, count, at, at)
            beside = QRectF(grid.left() - left, box.top(), left - _MARK - _SPACING, box.height())
            above = QRectF(box.left(), grid.top() - (upright or line), box.width(), (upright or line) - 3)
            draw_fitted(painter, beside, RIGHT, name)
            mark.paint(painter, QPointF(grid.left() - 10, box.center().y()), min(10, box.height() - 2))
            if upright:
                draw_upright(painter, above, LEFT, name)
            else:
                draw_fitted(painter, above.adjusted(1, 0, -1, 0), CENTRE, name)

    def _paint_cells(self, painter: QPainter, grid: QRectF, evaluation: Evaluation) -> None:
        count, shares = len(self._classes), np.nan_to_num(evaluation.shares)
        # The root keeps a few mistakes visible beside a full diagonal.
        strength = np.where(shares > 0, 0.1 + 0.9 * np.sqrt(shares), 0)[..., None]
        full = np.where(np.eye(count, dtype=bool)[..., None], _channels(COOL), _channels(WARM))
        pixels = (strength * full + (1 - strength) * _channels(self.palette().alternateBase().color())).astype(np.uint8)
        cells = np.argwhere((shares > 0) | (count <= 8)).tolist()
        if count > _MOST_DRAWN_CLASSES or painter.paintEngine().type() == QPaintEngine.Type.Raster:
            painter.drawImage(grid, QImage(pixels.data, count, count, 4 * count, QImage.Format.Format_RGBA8888))
        else:  # an SVG or PDF viewer would blur so small an image
            for row, column in np.ndindex(count, count):
                painter.fillRect(_cell(grid, count, row, column), QColor(*pixels[row, column].tolist()))
        if count > self.most_numbered_classes:
            return
        texts = [self._text(evaluation.confusion[at, to], shares[at, to], grid.width() / count) for at, to in cells]
        widest = max(map(self.fontMetrics().horizontalAdvance, set(texts))) + 3
        # Either every number shows or none does, so that a blank cell always means no rows.
        if self._fit_font(painter, grid.height() / count, grid.width() / count / widest):
            for (row, column), text in zip(cells, texts, strict=True):
                ink = self.palette().text() if shares[row, column] else self.palette().placeholderText()
                painter.setPen(QColor("white") if shares[row, column] > 0.45 else ink.color())
                painter.drawText(_cell(grid, count, row, column), CENTRE | Qt.TextFlag.TextDontClip, text)
        else:
            fall_short(NUMBERS_LEFT_OUT)
        painter.setPen(QPen(self.palette().base(), 2 if count <= 12 else 1))
        for at in range(1, count):
            corner = _cell(grid, count, at, at).topLeft()
            painter.drawLine(QPointF(grid.left(), corner.y()), QPointF(grid.right(), corner.y()))
            painter.drawLine(QPointF(corner.x(), grid.top()), QPointF(corner.x(), grid.bottom()))

    def _text(self, rows: float, share: float, width: float) -> str:
        if not self._as_percent:
            return amount(rows)
        if width > 56:
            return percent(share)
        return "<1" if 0 < share < 0.005 else f"{100 * share:.0f}"

    def _fit_font(self, painter: QPainter, height: float, most: float = 1.0) -> bool:
        """Shrink the font to lines of this height, and say whether it can still be read."""
        font, factor = self.font(), min(1.0, most, (height + 2) / self.fontMetrics().height())
        font.setPointSizeF(font.pointSizeF() * max(factor, 0.5))
        painter.setFont(font)
        return factor >= (0.75 if is_figure() else 0.6)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        grid = self._arrange()[0] if self._evaluation else QRectF()
        if not grid.contains(point):
            return None
        count, offset = len(self._classes), point - grid.topLeft()
        down, across = offset.y() / grid.height(), offset.x() / grid.width()
        return min(int(down * count), count - 1), min(int(across * count), count - 1)

    def _sentence(self, row: int, column: int) -> str:
        assert self._evaluation
        count, total = amount(self._evaluation.confusion[row, column]), amount(self._evaluation.totals[row])
        share = percent(self._evaluation.shares[row, column])
        truth, predicted = self._classes[row], self._classes[column]
        return f"{count} of the {total} rows of “{truth}” ({share}) were predicted as “{predicted}”."

    def _choose(self, cell: tuple[int, int] | None) -> None:
        if cell:
            self.select(cell)
            self.cell_chosen.emit(*cell)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose(self._cell_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._evaluation or event.key() not in ARROWS:
            return super().keyPressEvent(event)
        across, down = ARROWS[Qt.Key(event.key())]
        moved = np.add(self.selected, (down, across)) if self.selected else (0, 0)
        row, column = np.clip(moved, 0, len(self._classes) - 1).tolist()
        return self._choose((row, column))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (cell := self._cell_at(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), f"<qt>{escape(self._sentence(*cell))}</qt>", self)
            return True
        return super().event(event)


def _cell(grid: QRectF, count: int, row: int, column: int) -> QRectF:
    width, height = grid.width() / count, grid.height() / count
    return QRectF(grid.left() + column * width, grid.top() + row * height, width, height)


def _channels(colour: QColor) -> list[int]:
    return [colour.red(), colour.green(), colour.blue(), 255]
