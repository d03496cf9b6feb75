"""Named values as ranked bars, as many as there is room for."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from lvqstudio.analysis.prototypes.bars import NOT_USED, Bars
from lvqstudio.plots.marks import marks
from lvqstudio.plots.painting import LEFT, RIGHT, PaletteWidget, draw_fitted

_SPACING = 6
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

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (bars := self.bars):
            return
        font, count = self.fontMetrics(), len(bars.values)
        heading = 1 if bars.sides else 0  # lines
        room = max(self.height() // (font.height() + 1) - heading, 2)
        shown, rest = (self._order, []) if count <= room else (self._order[: room - 1], self._order[room - 1 :])
        lines = [(bars.names[at], bars.values[at], bars.text(at)) for at in shown]
        if rest:
            total = bars.values[rest].sum() if bars.sum_layout else 0
            text = format(total, bars.sum_layout) if bars.sum_layout else NOT_USED * (len(rest) <= bars.unused)
            lines.append((f"{len(rest):,} more", total, text))
        notes = [bars.note(at) for at in shown] if bars.note else []
        is_used = [at < count - bars.unused for at in shown] + [False]
        pitch = min(self.height() / (len(lines) + heading), 1.7 * font.height())
        names = min(max(font.horizontalAdvance(name) for name, _, _ in lines) + 2, int(0.46 * self.width()))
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
            self._paint_sides(painter, bars, zero, pitch)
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

    def _colours(self, bars: Bars) -> list[QColor]:
        if not bars.sides:
            return [self.accent] * 2
        negative, positive = (marks(bars.classes)[label] for _, label in bars.sides)
        return [negative.colour(0.45 if negative.colour() == positive.colour() else 1), positive.colour()]

    def _paint_sides(self, painter: QPainter, bars: Bars, zero: float, pitch: float) -> None:
        if not bars.sides:
            return
        painter.setPen(self.palette().mid().color())
        painter.drawLine(QLineF(zero, 2, zero, min(self.height(), pitch * (len(bars.values) + 1))))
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
