"""A projection: rows as small markers, prototypes as large ones with trails, over the regions of the classes."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPainterPath

from lvqstudio.analysis.projection.projection import PlaneView
from lvqstudio.data.summary.axes import Axis
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.phrases import counted, joined
from lvqstudio.plots import numbers
from lvqstudio.plots.marks import by_colour
from lvqstudio.plots.plot import ClassScatter, EdgeMarks, Plot

_TRAIL_POINTS = 2000
_MOST_TRAIL_STEPS = 60
_REGION_OPACITY = 0.11
_MOST_SMOOTH_ENDS = 2500
_INSET = 13  # pixels, from the edge to a marker that lies off the map


class _Regions(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.areas: list[tuple[str, QPainterPath]] = []

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # or seams show between the cells
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setOpacity(_REGION_OPACITY)
        for colour, area in self.areas:
            painter.setBrush(QColor(colour))
            painter.drawPath(area)


class ProjectionPlot(Plot):
    markers_placed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.item.setAspectLocked(True)
        for side in ("left", "bottom"):
            self.axes[side].setStyle(showValues=False, tickLength=0)
            self.axes[side].setTicks([])
        self.graphics.setContentsMargins(0, 2, 0, 0)
        self._regions = _Regions()
        self._borders = pg.PlotCurveItem(connect="pairs", antialias=True)
        self._trails = pg.PlotCurveItem(connect="finite", antialias=True)
        self._net = pg.PlotCurveItem(connect="pairs")
        self._trails.setZValue(2)
        self._net.setZValue(2)
        for item in (self._regions, self._borders, self._trails, self._net):
            self.item.addItem(item, ignoreBounds=True)
        self._rows = ClassScatter(self, size=7, opacity=0.6, layer=1)
        self._prototypes = ClassScatter(self, size=20, opacity=1, layer=3)
        self._history: deque[Floats] = deque()
        self._shown: tuple[PlaneView, Sequence[str]] | None = None
        self.points: Floats = np.zeros((0, 2))  # where the rows are drawn
        self.prototypes: Floats = np.zeros((0, 2))
        self.edge_marks, self.edge_note = EdgeMarks(self, layer=4), pg.TextItem()
        self.edge_note.setFont(self._tick_font)
        self.edge_note.setParentItem(self.item)
        self.item.sigRangeChanged.connect(self._place_markers)
        self._is_net = False
        self._legend = self.add_legend()
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        faint = self.muted
        faint.setAlphaF(0.55)
        self._borders.setPen(self.line_pen(faint))
        self._trails.setPen(self.line_pen(self.ink))
        self._net.setPen(self.line_pen(self.muted))
        self.edge_note.setColor(self.muted)
        self._outline_prototypes()

    def _outline_prototypes(self) -> None:
        self._prototypes.set_outline(self.line_pen(self.ink, 0.5 if self._is_net else 1.2))

    def duplicate(self) -> "ProjectionPlot":
        twin = ProjectionPlot()
        if self._shown:
            twin.show_projection(*self._shown)
        return twin

    def numbers(self) -> Callable[[], Table]:
        axes = [self._axes.get(side) or Axis(self._labels.get(side, side), ()) for side in ("bottom", "left")]
        to_scale = bool(self.item.state["aspectLocked"])
        return numbers.later(lambda shown: numbers.of_plane(*shown, axes, to_scale), self._shown)

    def forget_trails(self) -> None:
        self._history.clear()

    def show_projection(self, view: PlaneView, classes: Sequence[str]) -> None:
        for side, title in zip(("bottom", "left"), view.titles, strict=True):
            if side not in self._axes and self.axes[side].labelText != title:
                self.label(side, title)
        if self._is_net != bool(view.lattice):
            self._is_net = bool(view.lattice)
            self._outline_prototypes()
        self._regions.areas = [
            (colour, pg.arrayToQPath(*np.concatenate([*compress(view.regions.values(), own)]).T, connect="finite"))
            for colour, own in by_colour(classes, np.fromiter(view.regions, np.intp)).items()
        ]
        self._regions.update()
        self._borders.setData(*view.borders.T)
        net = view.prototypes[view.lattice.edges.ravel() if view.lattice else []]
        self._net.setData(*net.T, antialias=len(net) < _MOST_SMOOTH_ENDS)
        self._extend_trails(view.prototypes if view.regions else view.prototypes[:0])
        self._legend.show_classes(classes if len(classes) > 1 else ())
        self._shown = None  # or a change of range would place the markers too
        self.item.setRange(QRectF(*view.extent), padding=0)
        self._shown = view, classes
        self._place_markers()

    def _place_markers(self) -> None:
        """Those that lie off the map come to its edge. Where that is depends on the plot's shape."""
        if self._shown is None:
            return
        view, classes = self._shown
        points, sides = self._within_view(view.points)
        self.prototypes, own_sides = self._within_view(view.prototypes)
        if not np.array_equal(points, self.points):
            self.points = points
            self._rows.show(points, view.point_labels, classes, 1 if len(points) < 700 else 0.75)
        crowding = float(np.clip((12 / max(len(view.prototypes), 1)) ** 0.25, 0.42, 1)) * (0.7 if view.lattice else 1)
        self._prototypes.show(self.prototypes, view.prototype_labels, classes, crowding)
        self.edge_marks.show(np.vstack([points, self.prototypes]), np.vstack([sides, own_sides]))
        counts = {"rows": int(sides.any(axis=1).sum()), "prototypes": int(own_sides.any(axis=1).sum())}
        off = joined(counted(count, what) for what, count in counts.items() if count)
        self.edge_note.setText(off and f"Off the map, at its edge: {off}")
        self.markers_placed.emit()

    def _within_view(self, points: Floats) -> tuple[Floats, NDArray[np.int8]]:
        low, high = np.transpose(self.item.viewRange())
        inset = (high - low) * _INSET / np.maximum([self.item.width(), self.item.height()], 4 * _INSET)
        sides = (points > high).astype(np.int8) - (points < low)
        return np.where(sides.any(axis=1, keepdims=True), points.clip(low + inset, high - inset), points), sides

    def _extend_trails(self, prototypes: Floats) -> None:
        if not self._history or self._history[-1].shape != prototypes.shape:
            self._history = deque(maxlen=min(_MOST_TRAIL_STEPS, _TRAIL_POINTS // max(len(prototypes), 1) + 1))
        self._history.append(prototypes)
        lines = np.stack([*self._history, np.full_like(prototypes, np.nan)], axis=1).reshape(-1, 2)
        self._trails.setData(*lines.T)
