"""The grid of a self-organising map, once or as small multiples. A click or the arrow keys choose a unit."""

from collections.abc import Callable
from functools import lru_cache
from math import ceil

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QToolTip, QVBoxLayout

from lvqstudio.analysis.projection.som_grids import ComponentPlane, GridPicture
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Indices
from lvqstudio.engine.lattice import Lattice
from lvqstudio.plots import numbers
from lvqstudio.plots.fitting import fitted, is_figure
from lvqstudio.plots.legend import Legend
from lvqstudio.plots.marks import marks
from lvqstudio.plots.painting import ARROWS, LEFT, PaletteWidget, draw_fitted, pointer_tip, tinted

_SHADES, _SPACING, _SCALE_HEIGHT, _WIDEST_SCALE, _WIDEST_NAME = 48, 12, 6, 260, 110
_SMALLEST_MARK, _SMALLEST_OUTLINED = 2.5, 9  # pixels
_ALONE, _SHARED = [(0, 0)], [(-0.12, -0.08), (0.27, 0.14), (-0.08, 0.33)]  # where a cell's marks go
_SIDE = Qt.AlignmentFlag


@lru_cache(maxsize=4)
def _cells(lattice: Lattice) -> tuple[list[QPolygonF], QRectF]:
    """Each unit's outline, and the box around them all."""
    sides = 6 if lattice.hexagonal else 4
    angles = (2 * np.arange(sides) + 1) * np.pi / sides
    corners = lattice.places[:, None] + np.column_stack([np.cos(angles), np.sin(angles)]) / (2 * np.cos(np.pi / sides))
    box = QRectF(QPointF(*corners.min(axis=(0, 1))), QPointF(*corners.max(axis=(0, 1))))
    return [QPolygonF([QPointF(*corner) for corner in cell]) for cell in corners.tolist()], box


def _borders(lattice: Lattice, labels: Indices) -> list[QLineF]:
    """The sides between cells of different classes, whose pale tints alone are hard to tell apart."""
    first, second = lattice.places[lattice.edges[np.ptp(labels[lattice.edges], axis=1) > 0].T]
    middle, along = (first + second) / 2, (second - first)[:, ::-1] * (1, -1) / (12**0.5 if lattice.hexagonal else 2)
    return [QLineF(*ends) for ends in np.hstack([middle - along, middle + along]).tolist()]


class LatticePlot(PaletteWidget):
    unit_chosen = Signal(int)

    def __init__(self, describe: Callable[[int, ComponentPlane | None], str] | None = None) -> None:
        super().__init__()
        self.picture: GridPicture | None = None
        self.current: int | None = None
        self.holding: Indices = np.zeros(0, np.intp)
        self._describe, self._legend = describe, Legend()
        box = QVBoxLayout(self)
        box.setContentsMargins(0, 0, 0, 0)
        box.addWidget(self._legend, alignment=_SIDE.AlignBottom)
        if describe:
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            self.setMouseTracking(True)

    def show_grid(self, picture: GridPicture) -> None:
        self.picture = picture
        self._legend.show_classes(picture.classes if picture.labels is not None else ())
        self.update()

    def duplicate(self) -> "LatticePlot":
        twin = LatticePlot()
        if self.picture:
            twin.show_grid(self.picture)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(numbers.of_grid, self.picture)

    def mark(self, unit: int, holding: Indices) -> None:
        """Outline the selected unit, and more lightly those that hold selected rows."""
        self.current, self.holding = unit, holding
        self.update()

    def subplots(self) -> list[tuple[ComponentPlane | None, QTransform]]:
        """For each grid, the way from places on the lattice to pixels."""
        assert self.picture
        planes, bounds, line = self.picture.planes, _cells(self.picture.lattice)[1], self.fontMetrics().height()
        above = line if planes and planes[0].title else 0
        below = line + _SCALE_HEIGHT + 4 if planes else 0
        count, height = len(planes) or 1, self.height() - self._legend.height()

        def step(across: int) -> float:
            tall = height / ceil(count / across) - above - below - _SPACING / 2
            return max(min((self.width() / across - _SPACING) / bounds.width(), tall / bounds.height()), 0.1)

        across = max(range(1, count + 1), key=step)
        size, wide, tall = step(across), self.width() / across, height / ceil(count / across)
        centre = QPointF(wide, tall + above - below) / 2 - bounds.center() * size
        return [
            (plane, QTransform(size, 0, 0, size, centre.x() + at % across * wide, centre.y() + at // across * tall))
            for at, plane in enumerate(planes or [None])
        ]

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not (picture := self.picture):
            return
        (cells, bounds), colours = _cells(picture.lattice), self.palette()
        shades = self._shades(plain=picture.sizes is not None)
        with QPainter(self) as painter:
            for plane, placing in self.subplots():
                painter.save()
                painter.setTransform(placing, combine=True)
                outlined = not plane and placing.m11() > _SMALLEST_OUTLINED
                painter.setPen(self.line_pen(colours.base().color()) if outlined else Qt.PenStyle.NoPen)
                for cell, brush in zip(cells, self._fills(picture, plane, shades), strict=True):
                    painter.setBrush(brush)
                    painter.drawConvexPolygon(cell)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                if picture.labels is not None:
                    painter.setPen(self.line_pen(self.muted))
                    painter.drawLines(_borders(picture.lattice, picture.labels))
                self._paint_marks(painter, picture, placing.m11())
                painter.restore()
                self._paint_names(painter, picture, placing)
                self._paint_selection(painter, cells, placing)
                if plane:
                    self._paint_scale(painter, plane, placing.mapRect(bounds), shades)

    def _shades(self, plain: bool) -> list[QBrush]:
        """From the background to a strong colour in either theme; under class marks, to grey."""
        colours, strengths = self.palette(), np.linspace(0, 1, _SHADES).tolist()
        faint, ink = colours.alternateBase().color(), colours.text().color()
        if plain:
            return [QBrush(tinted(faint, ink, 0.05 + 0.65 * each)) for each in strengths]
        stops = [faint, colours.link().color(), tinted(colours.link().color(), ink, 0.75)]
        ramp = pg.ColorMap([-0.05, 0.65, 1], stops)
        return [QBrush(colour) for colour in ramp.map(strengths, "qcolor")]

    def _fills(self, picture: GridPicture, plane: ComponentPlane | None, shades: list[QBrush]) -> list[QBrush]:
        if plane:
            levels = plane.shades * (_SHADES - 1)
            return [shades[level] for level in levels.round().astype(int).tolist()]
        if picture.labels is None:
            return shades[:1] * len(picture.lattice)
        tints = [QBrush(tinted(self.palette().base().color(), mark.colour(), 0.2)) for mark in marks(picture.classes)]
        return [tints[label] for label in picture.labels.tolist()]

    def _paint_marks(self, painter: QPainter, picture: GridPicture, pixels: float) -> None:
        if picture.sizes is None or picture.marked is None:
            return
        styles, origin = marks(picture.classes), painter.transform()
        brushes, places = [QBrush(mark.colour()) for mark in styles], picture.lattice.places.tolist()
        widths = np.where(picture.sizes > 0, np.maximum(0.85 * np.sqrt(picture.sizes), _SMALLEST_MARK / pixels), 0)
        painter.setPen(Qt.PenStyle.NoPen)
        for (x, y), labels, sizes in zip(places, picture.marked.tolist(), widths.tolist(), strict=True):
            for label, size, (right, down) in zip(labels, sizes, _SHARED if any(sizes[1:]) else _ALONE, strict=False):
                if size:
                    painter.setTransform(QTransform(size, 0, 0, size, x + right, y + down) * origin)
                    painter.fillPath(Symbols[styles[label].shape], brushes[label])

    def _paint_names(self, painter: QPainter, picture: GridPicture, placing: QTransform) -> None:
        font, taken, ground = self.fontMetrics(), list[QRectF](), QColor(self.palette().base().color())
        ground.setAlphaF(0.8)
        painter.setPen(self.ink)
        for unit, name in picture.named.items():
            text = fitted(font, name, self.width() if is_figure() else _WIDEST_NAME)
            box = QRectF(0, 0, font.horizontalAdvance(text) + 6, font.height())
            box.moveCenter(placing.map(QPointF(*picture.lattice.places[unit])))
            box.moveLeft(max(min(box.left(), self.width() - box.width()), 0))
            if not any(map(box.intersects, taken)):
                taken.append(box)
                painter.fillRect(box, ground)
                painter.drawText(box, _SIDE.AlignCenter, text)

    def _paint_selection(self, painter: QPainter, cells: list[QPolygonF], placing: QTransform) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        outlines = [(unit, 1.0) for unit in self.holding.tolist()]
        if self.current is not None:
            outlines.append((self.current, 3 if self.hasFocus() else 2))
        for unit, width in outlines:
            for brush, extra in ((self.palette().base(), 2), (self.palette().text(), 0)):
                painter.setPen(QPen(brush, width + extra))
                painter.drawPolygon(placing.map(cells[unit]))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _paint_scale(self, painter: QPainter, plane: ComponentPlane, grid: QRectF, shades: list[QBrush]) -> None:
        font, ends = self.fontMetrics(), plane.ends
        width = max(grid.width(), font.horizontalAdvance("  ".join(ends)) if len(self.subplots()) == 1 else 0)
        title = QRectF(grid.left(), grid.top() - font.height(), width, font.height())
        painter.setPen(self.ink)
        draw_fitted(painter, title, LEFT, plane.heading)
        width = min(width, _WIDEST_SCALE)
        for at, shade in enumerate(shades):
            left = grid.left() + at * width / _SHADES
            painter.fillRect(QRectF(left, grid.bottom() + 4, width / _SHADES + 1, _SCALE_HEIGHT), shade)
        painter.setPen(self.muted)
        under = QRectF(grid.left(), grid.bottom() + 4 + _SCALE_HEIGHT, width, font.height())
        for end, side in zip(ends, (_SIDE.AlignLeft, _SIDE.AlignRight), strict=True):
            painter.drawText(under, side, fitted(font, end, width / 2 + 1, Qt.TextElideMode.ElideRight))

    def _unit_at(self, point: QPointF) -> tuple[int, ComponentPlane | None] | None:
        if not (self.picture and self._describe):
            return None
        for plane, placing in self.subplots():
            place = placing.inverted()[0].map(point)
            apart = np.hypot(*(self.picture.lattice.places - (place.x(), place.y())).T)
            if apart.min() < 0.71:
                return int(apart.argmin()), plane
        return None

    def details_at(self, point: QPointF) -> str:
        found = self._unit_at(point)
        return pointer_tip(self._describe(*found)) if found and self._describe else ""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        QToolTip.showText(event.globalPosition().toPoint(), self.details_at(event.position()), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (found := self._unit_at(event.position())):
            self.unit_chosen.emit(found[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.picture and self.current is not None and (step := ARROWS.get(Qt.Key(event.key()))):
            self.unit_chosen.emit(self.picture.lattice.beside(self.current, *step))
        else:
            super().keyPressEvent(event)
