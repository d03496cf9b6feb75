"""Sequences as curves, in a subplot for each channel."""

from collections.abc import Callable
from math import ceil

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen

from lvqstudio.analysis.prototypes.channels import ChannelCurves, SequenceCurve
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.plots.marks import marks
from lvqstudio.plots.painting import LEFT, PaletteWidget, draw_fitted

_SPACING = 8
_MOST_POINTS, _MOST_LINKS = 600, 60
_SIDE = Qt.AlignmentFlag
_APART = 0.62  # the share of a subplot's height that each of two aligned curves takes


class ChannelPlot(PaletteWidget):
    def __init__(self) -> None:
        super().__init__()
        self.curves: ChannelCurves | None = None

    def show_curves(self, curves: ChannelCurves) -> None:
        self.curves = curves
        self.setAccessibleDescription(f"Curves of {', '.join(curves.names)}")
        self.update()

    def duplicate(self) -> "ChannelPlot":
        twin = ChannelPlot()
        if self.curves:
            twin.show_curves(self.curves)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return (self.curves or ChannelCurves([], (), (), "")).table

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (curves := self.curves):
            return
        font = self.font()
        font.setPointSizeF(0.88 * font.pointSizeF())
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            count, room = len(curves.names), QRectF(self.rect()).adjusted(0, 0, 0, -painter.fontMetrics().height())
            across = max(
                range(1, count + 1), key=lambda n: min(room.width() / n / 1.7, room.height() / ceil(count / n))
            )
            width, height = room.width() / across, room.height() / ceil(count / across)
            for at in range(count):
                box = QRectF(at % across * width, at // across * height, width - _SPACING, height - _SPACING / 2)
                self._paint_channel(painter, curves, at, box)
            painter.setPen(self.muted)
            painter.drawText(self.rect(), _SIDE.AlignHCenter | _SIDE.AlignBottom, "Time, from start to end →")

    def _paint_channel(self, painter: QPainter, curves: ChannelCurves, channel: int, box: QRectF) -> None:
        font = painter.fontMetrics()
        drawn = [each for curve in curves.curves for each in (curve.frames, curve.band) if each is not None]
        values = np.nan_to_num(np.concatenate([each[..., channel].ravel() for each in drawn]))
        low, high = values.min(), values.max()
        margin = font.horizontalAdvance("-0.000") if curves.pairs is None else 0  # aligned curves share no scale
        area = box.adjusted(margin + 3, font.height(), 0, 0)
        painter.setPen(self.ink)
        draw_fitted(painter, QRectF(area.left(), box.top(), area.width(), font.height()), LEFT, curves.names[channel])
        painter.setPen(self.muted)
        for end, side in ((high, _SIDE.AlignTop), (low, _SIDE.AlignBottom)) if margin else ():
            text = f"{end:.0f}" if 100 <= abs(end) < 1e6 else f"{end:.2g}"
            beside = QRectF(box.left(), area.top(), margin, area.height())
            painter.drawText(beside, _SIDE.AlignRight | side | Qt.TextFlag.TextDontClip, text)
        painter.setPen(self.palette().mid().color())
        painter.drawRect(area)
        area.adjust(2, 3, -2, -3)
        lines = []
        for at, curve in enumerate(curves.curves):
            if curve.band is not None and curve.label is not None:
                depths = (high - np.nan_to_num(curve.band[..., channel])) / (high - low or 1)
                _paint_band(painter, area, depths, marks(curves.classes)[curve.label].colour(0.3))
            depth = (high - np.nan_to_num(curve.frames[:, channel])) / (high - low or 1)
            depth = depth if curves.pairs is None else _APART * depth + at * (1 - _APART)
            lines.append(
                (area.left() + area.width() * np.linspace(0, 1, len(depth)), area.top() + area.height() * depth)
            )
        if (pairs := curves.pairs) is not None:
            (x, y), (to_x, to_y) = lines
            links = pairs[:, :: ceil(pairs.shape[1] / _MOST_LINKS)].T.tolist()
            painter.drawLines([QLineF(x[a], y[a], to_x[b], to_y[b]) for a, b in links])
        for curve, (x, y) in zip(curves.curves, lines, strict=True):
            self._paint_strand(painter, curves, curve, x, y)

    def _paint_strand(
        self, painter: QPainter, curves: ChannelCurves, curve: SequenceCurve, x: Floats, y: Floats
    ) -> None:
        kept = np.linspace(0, len(x) - 1, max(min(len(x), _MOST_POINTS), 2)).astype(int)
        across = x[kept] if len(x) > 1 else x[0] + np.array([0, 4])  # a single frame shows as a dash
        path = pg.arrayToQPath(across, y[kept])
        is_in_a_crowd = len(curves.curves) > 2 and not curve.bold
        if curve.label is None:
            colour = self.ink if curve.bold or curve.is_case else QColor(140, 148, 158, 70 if is_in_a_crowd else 170)
        else:
            colour = marks(curves.classes)[curve.label].colour(0.5 if is_in_a_crowd else 1)
        if curve.bold and curves.pairs is None:
            painter.strokePath(path, QPen(self.palette().text(), 4.5, j=Qt.PenJoinStyle.RoundJoin))
        painter.strokePath(path, QPen(colour, 2.5 if curve.bold else 1, j=Qt.PenJoinStyle.RoundJoin))


def _paint_band(painter: QPainter, area: QRectF, depths: Floats, colour: QColor) -> None:
    across = area.left() + area.width() * np.linspace(0, 1, depths.shape[1])
    lower, upper = area.top() + area.height() * depths
    painter.fillPath(pg.arrayToQPath(np.append(across, across[::-1]), np.append(lower, upper[::-1])), colour)
