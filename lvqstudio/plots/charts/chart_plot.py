"""A chart of a few lines, optionally with an upright marker that can be dragged or moved by the arrow keys."""

from collections.abc import Callable
from typing import Self

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QGraphicsPathItem

from lvqstudio.analysis.scoring.charts import Chart, Curve
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.plots import numbers
from lvqstudio.plots.marks import marks
from lvqstudio.plots.plot import Plot, Stroke

_BAND_OPACITY = 0.18


class ChartPlot(Plot):
    draggable = False

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self._drawn: list[pg.GraphicsObject] = []
        self._legend = self.add_legend()
        self.recolour()

    def show_chart(self, chart: Chart) -> None:
        self.chart, self.is_square = chart, chart.square
        self.label("bottom", chart.across)
        self.label("left", chart.upright)
        self.item.invertX(chart.descends)
        self.item.setRange(xRange=chart.extent[:2], yRange=chart.extent[2:], padding=0.025)
        self.setAccessibleDescription(chart.caption)
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        while self._drawn:
            self.item.removeItem(self._drawn.pop())
        if not (chart := self.chart):
            return
        if guide := chart.guide:
            self._add(pg.PlotCurveItem(guide.x, guide.y, pen=self.line_pen(self.muted, dashed=True)))
        if chart.extent[2] < 0 < chart.extent[3]:
            self._add(pg.InfiniteLine(0, angle=0, pen=self.line_pen(self.palette().mid().color())))
        for low, high in chart.shaded:
            self._add(_band(np.array([low, high]), np.repeat([chart.extent[2:]], 2, axis=0).T, self.muted))
        for line in chart.lines:
            self._draw(line, chart)
        by_class = [line.label for line in chart.lines if line.label is not None]
        named = () if len(by_class) > 1 else chart.lines
        self._legend.show_classes(chart.classes, by_class if len(by_class) > 1 else [])
        self.show_key([(line.name, self._colour(line, chart), line.dashed) for line in named if line.name])

    def duplicate(self) -> Self:
        twin = type(self)()
        if self.chart:
            twin.show_chart(self.chart)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(numbers.of_chart, self.chart)

    def _colour(self, line: Curve, chart: Chart) -> QColor:
        if line.label is None:
            return self.ink if line.dashed else self.accent
        return marks(chart.classes)[line.label].colour()

    def _draw(self, line: Curve, chart: Chart) -> None:
        colour = self._colour(line, chart)
        if line.band is not None:
            self._add(_band(line.x, line.band, colour))
        if line.ranges is not None:
            below, above = np.abs(line.ranges - line.y)
            self._add(pg.ErrorBarItem(x=line.x, y=line.y, bottom=below, top=above, pen=self.line_pen(self.muted)))
        pen = self.line_pen(colour, width=1.5 if line.dashed else 2, dashed=line.dashed)
        if line.dashed:
            self._add(pg.PlotCurveItem(line.x, line.y, pen=pen, antialias=True))
        else:
            self._add(Stroke(line.x, line.y, pen=pen))
        # A shape on each class's line tells it from the others without colour.
        marked = slice(None) if line.dotted else slice(len(line.x) // 2, len(line.x) // 2 + 1)
        if line.dotted or sum(each.label is not None for each in chart.lines) > 1:
            shape = "o" if line.label is None else marks(chart.classes)[line.label].shape
            self._add(pg.ScatterPlotItem(line.x[marked], line.y[marked], symbol=shape, size=9, pen=None, brush=colour))

    def _add(self, item: pg.GraphicsObject) -> None:
        self.item.addItem(item, ignoreBounds=True)
        self._drawn.append(item)


def _band(x: Floats, ends: Floats, colour: QColor) -> QGraphicsPathItem:
    known = np.isfinite(ends).all(axis=0)
    x, (low, high) = x[known], ends[:, known]
    item = QGraphicsPathItem(pg.arrayToQPath(np.append(x, x[::-1]), np.append(low, high[::-1])))
    item.setPen(Qt.PenStyle.NoPen)
    item.setBrush(colour)
    item.setOpacity(_BAND_OPACITY)
    item.setZValue(-1)
    return item


class MarkedChartPlot(ChartPlot):
    moved = Signal(float)
    draggable = True

    def __init__(self) -> None:
        self._marker = pg.InfiniteLine(angle=90)
        super().__init__()
        self._marker.setZValue(2)
        self._marker.addMarker("<|>", 0.5, 11)
        self.item.addItem(self._marker, ignoreBounds=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        self.view.viewport().installEventFilter(self)

    def recolour(self) -> None:
        super().recolour()
        self._marker.setPen(self.line_pen(self.muted, width=2))

    def duplicate(self) -> Self:
        twin = super().duplicate()
        twin.mark(self._marker.value())
        return twin

    def mark(self, place: float) -> None:
        self._marker.setValue(place)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.buttons() & Qt.MouseButton.LeftButton:
            self.setFocus()
            self._move(self.place_of(event).x())
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._move(self._marker.value() + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)

    def _move(self, place: float) -> None:
        if self.chart:
            place = round(float(np.clip(place, *self.chart.extent[:2])), 1)
            self.mark(place)
            self.moved.emit(place)
