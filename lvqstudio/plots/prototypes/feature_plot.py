"""A prototype's features, one to a line, each against the rows of its class and those of its rivals."""

from collections.abc import Callable
from itertools import count

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from lvqstudio.analysis.prototypes.bars import NOT_USED
from lvqstudio.analysis.prototypes.summaries import FeatureSummary, PrototypeCard
from lvqstudio.data.column import Kind
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.phrases import percent
from lvqstudio.plots import numbers
from lvqstudio.plots.fitting import NAMES_CUT, fall_short, is_figure, left_out
from lvqstudio.plots.marks import Mark, marks
from lvqstudio.plots.painting import LEFT, RIGHT, draw_fitted

_SPACING = 10
_UNUSED_OPACITY = 0.55
_OPACITIES = (0.5, 0.3, 0.16)  # of the largest share, the second, and the rest


class FeaturePlot(QAbstractScrollArea):
    """Only the lines in view are painted, so thousands of columns cost no more than ten."""

    feature_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._card: PrototypeCard | None = None
        self.current = 0

    @property
    def pitch(self) -> int:
        return 2 * self.fontMetrics().height() + 2

    def show_card(self, card: PrototypeCard, current: int) -> None:
        self._card = card
        self._fit_scroll_bar()
        self._point_at(current)

    def duplicate(self) -> "FeaturePlot":
        twin = FeaturePlot()
        twin.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if self._card:
            twin.show_card(self._card, 0)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(numbers.of_card, self._card)

    def resizeEvent(self, _event: object) -> None:
        self._fit_scroll_bar()

    def _fit_scroll_bar(self) -> None:
        visible = max(self.viewport().height() // self.pitch, 1)
        self.verticalScrollBar().setRange(0, max(len(self._card.features) - visible, 0) if self._card else 0)
        self.verticalScrollBar().setPageStep(visible)

    def _point_at(self, line: int) -> None:
        assert self._card
        self.current, bar = min(max(line, 0), len(self._card.features) - 1), self.verticalScrollBar()
        bar.setValue(min(max(bar.value(), self.current - bar.pageStep() + 1), self.current))
        summary = self._card.features[self.current]
        self.setAccessibleDescription(
            f"{summary.feature.name}: {summary.text}{f', {NOT_USED}' * (summary.position is None)}"
        )
        self.viewport().update()
        self.feature_chosen.emit(self.current)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._card:
            self._point_at(self.verticalScrollBar().value() + int(event.position().y()) // self.pitch)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._card and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._point_at(self.current + (1 if event.key() == Qt.Key.Key_Down else -1))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (card := self._card):
            return
        font, width, first = self.fontMetrics(), self.viewport().width(), self.verticalScrollBar().value()
        summaries = card.features[first : first + self.viewport().height() // self.pitch + 1]
        mark, leading = marks(card.classes)[card.label], card.features[:50]
        if is_figure():  # no line is cut in half
            leading = summaries = summaries[: max(self.viewport().height() // self.pitch, 1)]
            if len(summaries) < len(card.features):
                fall_short(left_out(len(summaries), len(card.features), "columns"))
        names = min(
            max(map(font.horizontalAdvance, [NOT_USED, *(each.feature.bare_name for each in leading)])) + 14,
            int(0.3 * width),
        )
        texts = min(max(font.horizontalAdvance(summary.text) for summary in leading) + 8, int(0.27 * width))
        with QPainter(self.viewport()) as painter:
            for line, summary in enumerate(summaries):
                box = QRectF(0, line * self.pitch, width, self.pitch)
                if first + line == self.current and not is_figure():
                    painter.fillRect(
                        box, self.palette().highlight() if self.hasFocus() else self.palette().alternateBase()
                    )
                self._paint_line(painter, box, (names, texts), summary, mark)

    def _paint_line(
        self, painter: QPainter, box: QRectF, widths: tuple[int, int], summary: FeatureSummary, mark: Mark
    ) -> None:
        (names, texts), is_used, small = widths, summary.position is not None, self.font()
        small.setPointSizeF(0.85 * small.pointSizeF())
        painter.setFont(self.font())
        painter.setPen((self.palette().text() if is_used else self.palette().placeholderText()).color())
        name = QRectF(6, box.top(), names - 6, box.height() * (1 if is_used else 0.6))
        draw_fitted(painter, name, LEFT, summary.feature.bare_name)
        draw_fitted(painter, QRectF(names + _SPACING, box.top(), texts, box.height()), LEFT, summary.text)
        painter.setFont(small)
        if not is_used:
            draw_fitted(painter, name.translated(0, 0.43 * box.height()), LEFT, NOT_USED)
            painter.setOpacity(_UNUSED_OPACITY)
        paint = self._paint_shares if summary.levels else self._paint_number
        paint(painter, box.adjusted(names + texts + 2 * _SPACING, 3, -_SPACING, -3), summary, mark)
        painter.setOpacity(1)

    def _paint_number(self, painter: QPainter, box: QRectF, summary: FeatureSummary, mark: Mark) -> None:
        """The middle half and the middle 90 % of its own rows and of its rivals', with the prototype on top."""
        scale = summary.scale
        if not (scale and scale.high > scale.low):
            return
        widest = "0000-00-00" if summary.feature.kind is Kind.DATE else "0.00000"
        margin = min(painter.fontMetrics().horizontalAdvance(widest), box.width() / 4)
        painter.setPen(self.palette().placeholderText().color())
        axis, (first, last) = box.adjusted(margin + 4, 0, -margin - 4, 0), scale.ends
        low, high = (summary.feature.text(end, with_unit=False) for end in (scale.low, scale.high))
        high += "" if scale.is_straight else "\n(log)"
        # Each touches its end of the axis, or the low one would read as part of the prototype's value.
        before, after = (max(margin, painter.fontMetrics().size(0, text).width()) for text in (low, high))
        painter.drawText(QRectF(box.left(), box.top(), before, box.height()), RIGHT, low)
        painter.drawText(QRectF(box.right() - after, box.top(), after, box.height()), LEFT, high)

        def places(values: Floats) -> Floats:
            along = ((scale.places(values) - first) / (last - first)).clip(-0.01, 1.01)
            return np.asarray(axis.left() + axis.width() * along)

        painter.setPen(self.palette().mid().color())
        painter.drawLine(QLineF(axis.left(), axis.center().y(), axis.right(), axis.center().y()))
        for spread, colour, offset in (
            (summary.own, mark.colour(0.75), -5),
            (summary.rest, QColor(140, 148, 158, 170), 5),
        ):
            if spread is not None and not np.isnan(spread[0]):
                far_left, left, _, right, far_right = places(spread)
                y = axis.center().y() + offset
                painter.fillRect(QRectF(far_left, y - 1, far_right - far_left, 2), colour)
                painter.fillRect(QRectF(left - 1, y - 4, right - left + 2, 8), colour)
        if not np.isnan(x := places(summary.values)[0]):
            painter.setPen(QPen(self.palette().text(), 2.5))
            painter.drawLine(QPointF(x, axis.top()), QPointF(x, axis.bottom()))

    def _paint_whole(self, painter: QPainter, part: QRectF, name: str, share: str, is_largest: bool) -> None:
        """A category's name is not shortened in a figure. It loses its share first, and is then left out."""
        fitting = [
            text for text in (name + share, name) if painter.fontMetrics().horizontalAdvance(text) < part.width() - 5
        ]
        if fitting:
            painter.setPen(self.palette().text().color())
            painter.drawText(part.adjusted(3, 0, 0, 0), LEFT, fitting[0])
        elif is_largest:
            fall_short(NAMES_CUT)

    def _paint_shares(self, painter: QPainter, box: QRectF, summary: FeatureSummary, mark: Mark) -> None:
        """Its shares above those of its rivals' rows: categories by their size, and codes in order."""
        shares, left, rest_left, height = summary.own, box.left(), box.left(), box.height() - 7
        assert shares is not None
        by_size = np.argsort(-shares, kind="stable").tolist()
        for at, rank in sorted(zip(by_size, count()), key=lambda pair: pair[0 if summary.feature.codes else 1]):
            part = QRectF(left, box.top(), box.width() * shares[at], height)
            opacity = _OPACITIES[min(rank, len(_OPACITIES) - 1)]
            painter.fillRect(part.adjusted(0, 0, -min(1, part.width()), 0), mark.colour(opacity))
            share = f": {percent(shares[at], 0)}"
            room = int(part.width()) - 8 - painter.fontMetrics().horizontalAdvance(share)
            if is_figure():
                self._paint_whole(painter, part, summary.levels[at], share, is_largest=rank == 0)
            elif room > min(14, painter.fontMetrics().horizontalAdvance(summary.levels[at])):
                painter.setPen(self.palette().text().color())
                name = painter.fontMetrics().elidedText(summary.levels[at], Qt.TextElideMode.ElideRight, room)
                painter.drawText(part.adjusted(4, 0, 0, 0), LEFT, name + share)
            left = part.right()
            if summary.rest is not None:
                length = box.width() * summary.rest[at]
                under = QRectF(rest_left, box.bottom() - 5, max(length - 1, 0), 5)
                painter.fillRect(under, QColor(140, 148, 158, int(400 * opacity)))
                rest_left += length
