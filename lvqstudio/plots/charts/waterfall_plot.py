"""From how common a class is, step by step to a case's probability of it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent

from lvqstudio.analysis.explanation.waterfall import Step, Waterfall
from lvqstudio.data.table import Table
from lvqstudio.plots import numbers
from lvqstudio.plots.fitting import is_figure, lines_for, name_room
from lvqstudio.plots.marks import marks
from lvqstudio.plots.painting import CENTRE, RIGHT, PaletteWidget, draw_fitted, pointer_tip

_SPACING, _NAMES_SHARE = 8, 0.46
_FIXED_LINES = 3  # the start, the end and the scale


class WaterfallPlot(PaletteWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.waterfall: Waterfall | None = None
        self._choices: frozenset[int] = frozenset()
        self._pointed: Step | None = None
        self.setMinimumHeight(60)
        self.setMouseTracking(True)

    def show_waterfall(self, waterfall: Waterfall, choices: tuple[int, ...] = ()) -> None:
        """The steps of the parts in `choices` can be clicked."""
        self.waterfall, self._choices, self._pointed = waterfall, frozenset(choices), None
        self.setAccessibleDescription(
            "; ".join(f"{name}: {text}" for name, text, _, _ in self._lines(waterfall.steps()))
        )
        self.update()

    def duplicate(self) -> "WaterfallPlot":
        twin = WaterfallPlot()
        if self.waterfall:
            twin.show_waterfall(self.waterfall)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(numbers.of_waterfall, self.waterfall)

    @property
    def _height(self) -> int:
        """Without the title that the scale has in a figure."""
        return self.height() - is_figure() * self.fontMetrics().height()

    @property
    def _line_count(self) -> int:
        if not (self.waterfall and is_figure()):
            return 1
        names = [line[0] for line in self._lines(self.waterfall.steps())]
        return lines_for(self.fontMetrics(), names, name_room(self.width(), self.width(), _NAMES_SHARE))

    def steps(self) -> list[Step]:
        """Those that have room."""
        room = self._height // (self._line_count * self.fontMetrics().height() + 1) - _FIXED_LINES
        return self.waterfall.steps(room) if self.waterfall else []

    def box_of(self, line: int) -> QRectF:
        """The start is line 0."""
        tallest = (self._line_count + 0.7) * self.fontMetrics().height()
        pitch = min(self._height / (len(self.steps()) + _FIXED_LINES), tallest)
        return QRectF(0, line * pitch, self.width(), pitch)

    def _lines(self, steps: list[Step]) -> list[tuple[str, str, int, int]]:
        """Each one's name and figure, and where its bar begins and ends."""
        waterfall = self.waterfall
        assert waterfall
        total = waterfall.start
        lines = [(waterfall.start_name, waterfall.percent(total), 0, total)]
        for step in steps:
            lines.append((step.name, waterfall.signed(step.size), total, total + step.size))
            total += step.size
        return [*lines, (waterfall.end_name, waterfall.percent(total), 0, total)]

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (waterfall := self.waterfall):
            return
        font, steps, pitch = self.fontMetrics(), self.steps(), self.box_of(0).height()
        lines = self._lines(steps)
        names = name_room(max(font.horizontalAdvance(line[0]) for line in lines) + 2, self.width(), _NAMES_SHARE)
        figures = max(font.horizontalAdvance(line[1]) for line in lines) + 2
        low, high = min(0, *(line[3] for line in lines)), max(waterfall.whole, *(line[3] for line in lines))
        scale = (self.width() - names - figures - 2 * _SPACING) / (high - low)
        zero, colour = names + _SPACING - low * scale, marks(waterfall.classes)[waterfall.label].colour
        with QPainter(self) as painter:
            if self._pointed in steps and not self.export_ratio:
                painter.fillRect(self.box_of(1 + steps.index(self._pointed)), self.palette().alternateBase())
            self._paint_scale(painter, zero, scale * waterfall.whole, len(lines) * pitch, pitch)
            if is_figure():
                title = QRectF(0, (len(lines) + 1) * pitch, self.width() - figures, font.height())
                draw_fitted(painter, title, RIGHT, f"Predicted probability of {waterfall.classes[waterfall.label]}")
            for at, (name, figure, begin, end) in enumerate(lines):
                top, is_total = at * pitch, at in (0, len(lines) - 1)
                bar = QRectF(zero + begin * scale, top + 0.2 * pitch, (end - begin) * scale, 0.6 * pitch)
                # A fall is grey, since any colour would stand for some class.
                painter.fillRect(bar.normalized(), self.muted if end < begin else colour(0.45 if is_total else 1))
                painter.setPen(self.muted)
                if at < len(lines) - 1:
                    painter.drawLine(QLineF(bar.right(), bar.top(), bar.right(), bar.bottom() + pitch))
                painter.setPen(self.ink)
                draw_fitted(painter, QRectF(0, top, names, pitch), RIGHT, name)
                draw_fitted(painter, QRectF(self.width() - figures, top, figures, pitch), RIGHT, figure)

    def _paint_scale(self, painter: QPainter, zero: float, length: float, bottom: float, pitch: float) -> None:
        for share, text in ((0, "0"), (0.5, "50"), (1, "100\N{NO-BREAK SPACE}%")):
            x, width = zero + share * length, self.fontMetrics().horizontalAdvance(text) + 2
            painter.setPen(self.palette().mid().color())
            painter.drawLine(QLineF(x, 0, x, bottom))
            painter.setPen(self.muted)
            draw_fitted(painter, QRectF(x - width / 2, bottom, width, pitch), CENTRE, text)

    def _step_at(self, event: QMouseEvent) -> Step | None:
        steps, line = self.steps(), int(event.position().y() // self.box_of(0).height())
        return steps[line - 1] if 1 <= line <= len(steps) else None

    def _point_at(self, step: Step | None) -> None:
        self.setToolTip(pointer_tip(step.name if step else ""))
        self._pointed = step if step and step.part in self._choices else None
        self.setCursor(Qt.CursorShape.PointingHandCursor if self._pointed else Qt.CursorShape.ArrowCursor)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._step_at(event))

    def leaveEvent(self, _event: QEvent) -> None:
        self._point_at(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and (step := self._step_at(event))
            and step.part in self._choices
        ):
            self.chosen.emit(step.part)
