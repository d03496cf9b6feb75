"""Named values as ranked bars, as many as there is room for."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from lvqstudio.analysis.prototypes.bars import NOT_USED, Bars
from lvqstudio.data.table import Table
from lvqstudio.plots import numbers
from lvqstudio.plots.fitting import TOO_SMALL, fall_short, is_figure, left_out, lines_for, name_room
from lvqstudio.plots.marks import marks
from lvqstudio.plots.painting import CENTRE, LEFT, RIGHT, PaletteWidget, draw_fitted, round_step

_SPACING, _NAMES_SHARE = 6, 0.46
_NARROWEST_AXIS, _MOST_TICKS = 30, 7
_LONGEST_WHISKER = 2.5  # times the longest bar, which it would otherwise squeeze


class BarsPlot(PaletteWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bars: Bars | None = None
        self.setMinimumHeight(60)

    def show_bars(self, bars: Bars) -> None:
        self.bars, self._order = bars, np.argsort(-np.abs(bars.values), kind="stable").tolist()
        self.setAccessibleDescription("; ".join(f"{bars.names[at]}: {bars.text(at)}" for at in self._order[:5]))
        self.update()

    def duplicate(self) -> "BarsPlot":
        twin = BarsPlot()
        if self.bars:
            twin.show_bars(self.bars)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(numbers.of_bars, self.bars)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (bars := self.bars):
            return
        font, count = self.fontMetrics(), len(bars.values)
        heading = 1 if bars.sides else 0  # lines
        height = self.height() - is_figure() * (2 * font.height() + _SPACING)  # the rest is for the axis
        room, line_count = self._room(bars, height, heading)
        shown, rest = (self._order, []) if count <= room else (self._order[: room - 1], self._order[room - 1 :])
        lines = [(bars.names[at], bars.values[at], bars.text(at)) for at in shown]
        if len(rest) > bars.unused:
            fall_short(left_out(len(shown), count - bars.unused, "bars"))
        if rest:
            total = bars.values[rest].sum() if bars.sum_layout else 0
            text = format(total, bars.sum_layout) if bars.sum_layout else NOT_USED * (len(rest) <= bars.unused)
            lines.append((f"{len(rest):,} more", total, text))
        notes = [bars.note(at) for at in shown] if bars.note else []
        is_used = [at < count - bars.unused for at in shown] + [False]
        pitch = min(height / (len(lines) + heading), (line_count + 0.7) * font.height())
        names = name_room(max(font.horizontalAdvance(name) for name, _, _ in lines) + 2, self.width(), _NAMES_SHARE)
        texts = min(max(font.horizontalAdvance(text) for _, _, text in lines) + 2, self.width() // 3)
        aside = max((font.horizontalAdvance(note) + 2 * _SPACING for note in notes), default=0)
        span = QRectF(names + _SPACING, 0, self.width() - names - texts - aside - 2 * _SPACING, pitch)
        ends = [0, *(value for _, value, _ in lines)]
        if bars.ranges is not None:
            ends.append(min(bars.ranges[1, shown].max(), _LONGEST_WHISKER * max(ends)))
        low, high = (-max(np.abs(ends)), max(np.abs(ends))) if heading else (0, max(ends))
        scale = span.width() / (high - low or 1)
        zero = span.left() - low * scale if high else span.center().x()
        negative, positive = self._colours(bars)
        with QPainter(self) as painter:
            self._paint_sides(painter, bars, zero, pitch, len(lines))
            if is_figure():
                self._paint_axis(painter, bars, span.translated(0, pitch * (len(lines) + heading)), zero, scale)
            if bars.level:
                painter.setPen(QPen(self.palette().placeholderText(), 1, Qt.PenStyle.DashLine))
                painter.drawLine(QLineF(zero + scale * bars.level, 0, zero + scale * bars.level, pitch * len(lines)))
            for line, (name, value, text) in enumerate(lines):
                top = (line + heading) * pitch
                painter.setPen(self.ink if is_used[line] else self.muted)
                draw_fitted(painter, QRectF(0, top, names, pitch), RIGHT, name)
                bar = QRectF(zero, top + 0.2 * pitch, value * scale, 0.6 * pitch)
                painter.fillRect(bar.normalized(), positive if value > 0 else negative)
                if bars.ranges is not None and is_used[line]:
                    (left, right), y = zero + scale * bars.ranges[:, shown[line]], top + pitch / 2
                    _paint_whisker(painter, left, right, span.right(), y)
                painter.setPen(self.muted)
                draw_fitted(painter, QRectF(span.right() + _SPACING, top, texts, pitch), RIGHT, text)
                if line < len(notes):
                    draw_fitted(painter, QRectF(self.width() - aside, top, aside, pitch), RIGHT, notes[line])

    def _room(self, bars: Bars, height: int, heading: int) -> tuple[int, int]:
        """For how many bars, and the lines of text that each gets. In a figure a long name takes several."""
        font, width = self.fontMetrics(), name_room(self.width(), self.width(), _NAMES_SHARE)
        for room in range(min(height // (font.height() + 1) - heading, len(self._order)), 1, -1):
            named = self._order[: room - (room < len(self._order))]
            line_count = lines_for(font, [bars.names[at] for at in named], width)
            if is_figure():
                line_count = max(line_count, lines_for(font, [bars.text(at) for at in named], self.width() // 3))
            if (room + heading) * (line_count * font.height() + 1) <= height:
                return room, line_count
        return 2, 1

    def _paint_axis(self, painter: QPainter, bars: Bars, span: QRectF, zero: float, scale: float) -> None:
        """On screen the number beside each bar is enough."""
        font, top, scale = self.fontMetrics(), span.top() + 1, scale / bars.factor
        if span.width() < _NARROWEST_AXIS:
            fall_short(TOO_SMALL)
            return
        step = round_step(max(span.width() / _MOST_TICKS, font.height()) / scale)
        while font.horizontalAdvance(f"{-round(span.width() / scale / step) * step:g}") > step * scale:
            step = round_step(1.1 * step)
        painter.setPen(self.muted)
        painter.drawLine(QLineF(span.left(), top, span.right(), top))
        first, last = (np.array([span.left() - 0.5, span.right() + 0.5]) - zero) / scale / step
        for value in (step * np.arange(np.ceil(first), np.floor(last) + 1)).tolist():
            x = zero + value * scale
            painter.drawLine(QLineF(x, top, x, top + 3))
            painter.drawText(QRectF(x - 50, top + 3, 100, font.height()), CENTRE, f"{value:zg}")
        width = min(font.horizontalAdvance(bars.measure) + 2, self.width())
        left = min(max(span.center().x() - width / 2, 0), self.width() - width)
        draw_fitted(painter, QRectF(left, top + 3 + font.height(), width, font.height()), CENTRE, bars.measure)

    def _colours(self, bars: Bars) -> list[QColor]:
        if not bars.sides:
            return [self.accent] * 2
        negative, positive = (marks(bars.classes)[label] for _, label in bars.sides)
        return [negative.colour(0.45 if negative.colour() == positive.colour() else 1), positive.colour()]

    def _paint_sides(self, painter: QPainter, bars: Bars, zero: float, pitch: float, count: int) -> None:
        if not bars.sides:
            return
        painter.setPen(self.palette().mid().color())
        painter.drawLine(QLineF(zero, 2, zero, pitch * (count + 1)))
        painter.setPen(self.muted)
        draw_fitted(painter, QRectF(0, 0, zero - _SPACING, pitch), RIGHT, f"← {bars.sides[0][0]}")
        draw_fitted(
            painter, QRectF(zero + _SPACING, 0, self.width() - zero - _SPACING, pitch), LEFT, f"{bars.sides[1][0]} →"
        )


def _paint_whisker(painter: QPainter, left: float, right: float, limit: float, y: float) -> None:
    """One that goes on past the limit ends in an arrow."""
    end, barb = (limit, 4) if right > limit + 1 else (right, 0)
    caps = (QLineF(end, y, end - barb, y + side) for side in (-3, 3))
    painter.drawLines([QLineF(left, y, end, y), QLineF(left, y - 3, left, y + 3), *caps])
