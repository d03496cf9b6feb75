"""What all pyqtgraph views share: the palette's colours, plain-text labels and a scatter by class."""

import math
from collections.abc import Sequence
from functools import cache
from html import escape

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QFontMetrics, QMouseEvent, QPainterPath, QPen, QResizeEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout

from lvqstudio.data.summary.axes import Axis, Ticks
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.plots.fitting import TOO_SMALL, fall_short, fitted, is_figure, left_out, name_room, wrapped
from lvqstudio.plots.legend import Legend
from lvqstudio.plots.marks import Mark, marks
from lvqstudio.plots.painting import PaletteWidget

_KEY_INDENT, _SMALLEST_AREA = 70, 45


class Plot(PaletteWidget):
    """Two axes around a pyqtgraph ViewBox, which is `item`.

    pyqtgraph's PlotWidget is not used, since it spends most of its set-up on a menu that would stay hidden.
    """

    recoloured = Signal()
    is_square = False  # in a figure

    def __init__(self) -> None:
        super().__init__()
        self.view, self.graphics = pg.GraphicsView(background=None), pg.GraphicsLayout()
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.item, self._key = pg.ViewBox(enableMouse=False, enableMenu=False), pg.LabelItem("", justify="right")
        self.axes = {side: pg.AxisItem(side, linkView=self.item) for side in ("left", "bottom")}
        self._tick_font = font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        for axis in self.axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=font, maxTickLevel=0, maxTextLevel=0, tickLength=4, hideOverlappingLabels=False)
            axis.label.setFont(font)
        self.graphics.setSpacing(0)
        self.graphics.addItem(self._key, 0, 1)
        self.graphics.addItem(self.axes["left"], 1, 0)
        self.graphics.addItem(self.item, 1, 1)
        self.graphics.addItem(self.axes["bottom"], 2, 1)
        self._spare = 0.0, 0.0  # on each side of a square plot
        self._labels: dict[str, str] = {}
        self.show_key(())
        self.view.setCentralItem(self.graphics)
        self.box = QVBoxLayout(self)
        self.box.setContentsMargins(0, 0, 0, 0)
        self.box.setSpacing(2)
        self.box.addWidget(self.view)
        self._axes: dict[str, Axis] = {}

    def recolour(self) -> None:
        """Take the colours from the palette. A view calls this once its items exist."""
        self.view.setBackground(self.palette().base().color())
        for axis in self.axes.values():
            axis.setPen(self.line_pen(self.palette().mid().color()))
            axis.setTextPen(self.muted)
        self.recoloured.emit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.recolour()

    def add_legend(self) -> Legend:
        legend = Legend()
        self.box.addWidget(legend)
        return legend

    def label(self, side: str, text: str) -> None:
        self._labels[side] = text
        self.axes[side].setLabel(escape(text))

    def show_key(self, entries: Sequence[tuple[str, QColor, bool]]) -> None:
        """Name the lines above the plot, each by its colour and by whether it is dashed."""
        self._keyed, font, room = entries, QFontMetrics(self._tick_font), 340 // max(len(entries), 1)
        if is_figure():
            room = self.width() - _KEY_INDENT - font.horizontalAdvance("━━ ")
        names = [fitted(font, name, room) for name, _, _ in entries]
        spans = (
            f"<span style='color: {colour.name()}'>{'╍╍' if dashed else '━━'} {escape(name)}</span>"
            for name, (_, colour, dashed) in zip(names, entries, strict=True)
        )
        is_list = is_figure() and font.horizontalAdvance("   ━━ ".join(names)) > room
        self._key.setText(("<br>" if is_list else " &nbsp; ").join(spans), size=f"{self._tick_font.pointSizeF():.1f}pt")
        height = self.fontMetrics().height() * (len(entries) if is_list else 1) + 2 if entries else 0
        self._key.setMaximumHeight(height)
        self.graphics.layout.setRowFixedHeight(0, height)
        across, down = self._spare
        self.graphics.setContentsMargins(1 + across, (1 if entries else 8) + down, 10 + across, 1 + down)

    def fit_figure(self) -> None:
        """Fit the text and the shape to a figure's size. It takes a few rounds, with a painting after each."""
        self.graphics.layout.activate()
        width, height = self.item.width() + 2 * self._spare[0], self.item.height() + 2 * self._spare[1]
        if self.is_square:
            self._spare = max(width - height, 0) / 2, max(height - width, 0) / 2
            width = height = min(width, height)
        if min(width, height) < _SMALLEST_AREA:
            fall_short(TOO_SMALL)
        self.show_key(self._keyed)
        self._fit_ticks()
        font = QFontMetrics(self._tick_font)
        for side, length in (("bottom", width + 10), ("left", height + 10)):
            if text := self._labels.get(side):
                lines = "<br>".join(map(escape, wrapped(font, text, max(length, 2 * _SMALLEST_AREA))))
                self.axes[side].setLabel(f"<div align='center'>{lines}</div>")
                label = self.axes[side].label
                label.setTextWidth(-1)
                label.setTextWidth(label.document().idealWidth())  # without a width, the lines are not centred
                self.axes[side].resizeEvent()
        self.graphics.layout.activate()

    def place_of(self, event: QMouseEvent) -> QPointF:
        """Where the pointer is, in the plot's own units."""
        return QPointF(self.item.mapSceneToView(self.view.mapToScene(event.position().toPoint())))

    def set_axis(self, side: str, axis: Axis) -> None:
        self._axes[side] = axis
        self.label(side, axis.title)
        self._fit_ticks()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._fit_ticks()

    def _fit_ticks(self) -> None:
        """Ticks are thinned out until they no longer overlap. Names are shortened first."""
        font = QFontMetrics(self._tick_font)
        for side, axis in self._axes.items():
            ticks, across = axis.ticks, side == "bottom"
            length = self.view.width() - 70 if across else self.view.height() - 50
            if axis.uneven:
                sizes = [font.horizontalAdvance(text) + 8 if across else font.height() for _, text in ticks]
                self.axes[side].setTicks([_spaced(ticks, sizes, 0.8 * length)])
                continue
            pitch = max(length / max(len(ticks), 1), 1)
            widest = max((font.horizontalAdvance(text) for _, text in ticks), default=0) + 8
            wanted = widest if is_figure() else min(widest, 14 * font.averageCharWidth())
            step = max(math.ceil((wanted if across else font.height() - 2) / pitch), 1)
            room = int(step * pitch - 6) if across else name_room(widest, self.view.width(), 0.35)
            shown = [(at, fitted(font, text, room, Qt.TextElideMode.ElideRight)) for at, text in ticks[::step]]
            if axis.named and step > 1:
                fall_short(left_out(len(shown), len(ticks), "names on an axis"))
            self.axes[side].setTicks([shown] if shown else None)

    def set_exporting(self, exporting: bool) -> None:
        """While exporting, markers are drawn as shapes instead of cached pixels."""
        for item in self.view.scene().items():
            if hasattr(item, "setExportMode"):
                item.setExportMode(exporting, {"antialias": True})
            if isinstance(item, Stroke):
                item.setSegmentedLineMode("off" if exporting else "on")


def _spaced(ticks: Ticks, sizes: list[int], length: float) -> list[tuple[float, str]]:
    """The ticks that have room. The outer two come first, since they may stand for wild values."""
    kept: list[int] = []
    for at in (len(ticks) - 1, *range(len(ticks) - 1)):
        apart = [(abs(ticks[at][0] - ticks[other][0]), (sizes[at] + sizes[other]) / 2) for other in kept]
        if all(gap * length >= room * (ticks[-1][0] - ticks[0][0]) for gap, room in apart):
            kept.append(at)
    return [ticks[at] for at in sorted(kept)]


class Stroke(pg.PlotCurveItem):  # type: ignore[misc]
    """A thick solid line. On screen it is drawn piece by piece, which is many times quicker than as one path."""

    def __init__(self, *data: Floats, **style: object) -> None:
        super().__init__(*data, connect="finite", antialias=True, **style)
        self.setSegmentedLineMode("on")


class ClassScatter:
    """Points with their classes' marks. Styling them is slow and moving them is quick, so the two are kept apart."""

    def __init__(self, plot: Plot, size: float, opacity: float, layer: int) -> None:
        self._size, self._opacity = size, opacity
        self._styled: object = None
        self._item = pg.ScatterPlotItem(pen=None, antialias=True)
        self._item.setZValue(layer)
        plot.item.addItem(self._item, ignoreBounds=True)

    def set_outline(self, pen: QPen) -> None:
        self._item.setPen(pen)

    def show(self, points: Floats, labels: Indices, classes: Sequence[str], scale: float = 1.0) -> None:
        item, style = self._item, (labels.tobytes(), tuple(classes), scale)
        if style == self._styled:
            item.prepareGeometryChange()
            item.data["x"], item.data["y"] = points.T
            item.bounds = [None, None]
            item.invalidate()
            return
        self._styled, styles, codes = style, marks(classes), labels.tolist()
        symbols, brushes = [styles[code].shape for code in codes], [_brush(mark, self._opacity) for mark in styles]
        item.setData(*points.T, symbol=symbols, brush=[brushes[code] for code in codes], size=self._size * scale)


class Rings:
    """Circles around the points that are selected."""

    def __init__(self, plot: Plot, size: float, layer: int) -> None:
        self._plot, self.item = plot, pg.ScatterPlotItem(size=size, brush=None, antialias=True)
        self.item.setZValue(layer)
        plot.item.addItem(self.item, ignoreBounds=True)
        plot.recoloured.connect(self._recolour)

    def show(self, points: Floats) -> None:
        self.item.setData(*points.T)
        self._recolour()

    def _recolour(self) -> None:
        self.item.setPen(self._plot.line_pen(self._plot.ink, 2.5 if len(self.item.data) == 1 else 1))


class EdgeMarks:
    """Arrowheads beside the points that are drawn at the edge. They point to where those really lie."""

    def __init__(self, plot: Plot, layer: int) -> None:
        self._plot, self.item = plot, pg.ScatterPlotItem(size=26, pen=None, antialias=True)
        self.item.setZValue(layer)
        plot.item.addItem(self.item, ignoreBounds=True)
        plot.recoloured.connect(self._recolour)

    def show(self, points: Floats, sides: NDArray[np.int8]) -> None:
        """`sides` has −1, 0 or 1 along each axis for each point."""
        off = np.flatnonzero(sides.any(axis=1))
        if len(off) or len(self.item.data):
            upwards = -1 if self._plot.item.yInverted() else 1
            self.item.setData(*points[off].T, symbol=[_arrowhead(x, upwards * y) for x, y in sides[off].tolist()])
            self._recolour()

    def _recolour(self) -> None:
        self.item.setBrush(QBrush(self._plot.ink))


@cache
def _arrowhead(right: int, up: int) -> QPainterPath:
    path = QPainterPath(QPointF(0.2, -0.13))
    path.lineTo(0.5, 0)
    path.lineTo(0.2, 0.13)
    path.closeSubpath()
    return QTransform().rotateRadians(math.atan2(-up, right)).map(path)


@cache
def _brush(mark: Mark, opacity: float) -> QBrush:
    """pyqtgraph draws a marker once for each brush object, so the same ones are handed out again."""
    return QBrush(mark.colour(opacity))
