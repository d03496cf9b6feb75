"""One column in training and in a later file: two box plots on one axis, or two bars of labels."""

from collections.abc import Mapping

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from lvqstudio.data.matching.side_by_side import SideBySide, Spread
from lvqstudio.plots.painting import CENTRE, LEFT, RIGHT, WARM, PaletteWidget, draw_fitted, pointer_tip, tinted

_TITLES = "Training", "This file"
_GAP, _TEXT_WIDTH, _MOST_BARS = 8, 170, 30


class SideBySidePlot(PaletteWidget):
    def __init__(self) -> None:
        super().__init__()
        self._column: SideBySide | None = None
        self.setFixedHeight(2 * (self.fontMetrics().height() + 3))
        self.setMinimumWidth(2 * _TEXT_WIDTH)

    def show_column(self, column: SideBySide) -> None:
        self._column = column
        lines = [
            f"{title}: {spread.text if spread else ', '.join(_bar_text(*each) for each in _commonest(shares))}"
            for title, spread, shares in zip(_TITLES, column.spreads, column.shares, strict=True)
            if spread or shares
        ]
        if any(column.spreads):
            lines.append("The median, and the range of 98 % of the values. The box holds 80 %.")
        self.setAccessibleDescription(" ".join(lines))
        self.setToolTip(pointer_tip("\n".join(lines)))
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (column := self._column) or not (any(column.spreads) or any(column.shares)):
            return
        height, indent = self.height() / 2, max(map(self.fontMetrics().horizontalAdvance, _TITLES)) + _GAP
        colours = self.muted, WARM if column.match.problem else self.accent
        with QPainter(self) as painter:
            for line, (title, colour) in enumerate(zip(_TITLES, colours, strict=True)):
                painter.setPen(self.muted)
                draw_fitted(painter, QRectF(0, line * height, indent, height), LEFT, title)
                box = QRectF(indent, line * height + 1, self.width() - indent - 1, height - 2)
                if spread := column.spreads[line]:
                    self._draw_spread(painter, box, spread, colour)
                elif column.shares[line]:
                    self._draw_shares(painter, box, column.shares[line], list(column.shares[0]), colour)
                else:
                    draw_fitted(painter, box, LEFT, "no values" if line else "not recorded")

    def _draw_spread(self, painter: QPainter, box: QRectF, spread: Spread, colour: QColor) -> None:
        painter.setPen(self.ink)
        draw_fitted(
            painter, QRectF(box.right() - _TEXT_WIDTH, box.top(), _TEXT_WIDTH, box.height()), RIGHT, spread.text
        )
        x = [box.left() + place * (box.width() - _TEXT_WIDTH - _GAP) for place in spread.places]
        middle = x[len(x) // 2]
        painter.setPen(self.line_pen(colour))
        painter.drawLine(QLineF(x[0], box.center().y(), x[-1], box.center().y()))
        painter.setBrush(tinted(self.palette().base().color(), colour, 0.35))
        painter.drawRect(QRectF(x[1], box.top() + 3, x[-2] - x[1], box.height() - 6))
        painter.setPen(self.line_pen(colour, 2))
        painter.drawLine(QLineF(middle, box.top() + 2, middle, box.bottom() - 2))

    def _draw_shares(
        self, painter: QPainter, box: QRectF, shares: Mapping[str, float], order: list[str], colour: QColor
    ) -> None:
        places, left, base = {label: at for at, label in enumerate(order)}, box.left(), self.palette().base().color()
        total = max(sum(shares.values()), 1)  # rounded shares may add up to more
        for label, share in sorted(_commonest(shares), key=lambda each: places.get(each[0], len(places))):
            bar = QRectF(left, box.top(), share / total * box.width(), box.height())
            left = bar.right()
            painter.fillRect(bar.adjusted(0, 0, -1, 0), tinted(base, colour, 0.3))
            painter.setPen(self.ink)
            for text in (_bar_text(label, share), label):
                if self.fontMetrics().horizontalAdvance(text) < bar.width() - 4:
                    draw_fitted(painter, bar, CENTRE, text)
                    break


def _commonest(shares: Mapping[str, float]) -> list[tuple[str, float]]:
    return sorted(shares.items(), key=lambda each: -each[1])[:_MOST_BARS]


def _bar_text(label: str, share: float) -> str:
    return f"{label}: {100 * share:.0f}\N{NO-BREAK SPACE}%"
