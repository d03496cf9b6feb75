"""Each case's two distances, with their limits."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QToolTip

from lvqstudio.analysis.spectra.curves import case_name, case_names, described
from lvqstudio.analysis.spectra.outliers import Distances
from lvqstudio.data.summary.axes import Axis
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.plots import numbers
from lvqstudio.plots.painting import pointer_tip
from lvqstudio.plots.plot import ClassScatter, Plot, Rings

_NEAR = 8  # pixels
_MOST_NAMED, _NAMES_APART = 4, (0.15, 0.07)  # shares of each axis
_LONGEST_NAME = 24


class OutlierPlot(Plot):
    rows_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.distances: Distances | None = None
        self._marked: Indices = np.zeros(0, np.intp)
        self._pressed: QPointF | None = None
        self._points, self._rings = ClassScatter(self, size=7, opacity=0.7, layer=1), Rings(self, size=13, layer=2)
        self._limits, self._box = pg.PlotCurveItem(connect="pairs"), pg.PlotCurveItem()
        self._names = [pg.TextItem() for _ in range(_MOST_NAMED)]
        for item in (self._limits, self._box, *self._names):
            self.item.addItem(item, ignoreBounds=True)
        self._legend = self.add_legend()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.view.viewport().installEventFilter(self)
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        self._limits.setPen(self.line_pen(self.muted, dashed=True))
        self._box.setPen(self.line_pen(self.ink, dashed=True))
        for name in self._names:
            name.setColor(self.ink)

    def duplicate(self) -> "OutlierPlot":
        twin = OutlierPlot()
        if self.distances:
            twin.show_distances(self.distances)
        return twin

    def numbers(self) -> Callable[[], Table]:
        return numbers.later(_numbers, self.distances)

    def show_distances(self, distances: Distances) -> None:
        self.distances, (labels, classes) = distances, distances.labelled
        points, limits = distances.points[distances.drawn], np.nan_to_num(distances.limits, posinf=-np.inf)
        ends = 1.08 * np.maximum(points.max(axis=0), limits)
        self._points.show(points, labels[distances.drawn], classes, 1 if len(points) < 1000 else 0.7)
        lines = np.array([[[limits[0], 0], [limits[0], ends[1]]], [[0, limits[1]], [ends[0], limits[1]]]])
        self._limits.setData(*lines[np.isfinite(limits)].reshape(-1, 2).T)
        for side, title in zip(("bottom", "left"), distances.titles, strict=True):
            self.set_axis(side, Axis(title, ()))
        self.item.setRange(xRange=(0, ends[0]), yRange=(0, ends[1]), padding=0.02)
        self._name_farthest(distances, ends)
        self._legend.show_classes(classes)
        self.mark(np.zeros(0, np.intp))

    def _name_farthest(self, distances: Distances, ends: Floats) -> None:
        named: list[Floats] = []
        for name in self._names:
            name.setText("")
        for at in distances.outlying[:_MOST_NAMED].tolist():
            point, name = distances.points[at], self._names[len(named)]
            if all((np.abs(point - other) > ends * _NAMES_APART).any() for other in named):
                name.setText(case_name(distances.table, int(distances.rows[at]))[:_LONGEST_NAME])
                name.setAnchor((1.1 if point[0] > ends[0] / 2 else -0.1, 0.5))
                name.setPos(*point)
                named.append(point)

    def mark(self, rows: Indices) -> None:
        self._marked = rows
        if distances := self.distances:
            marked = np.flatnonzero(np.isin(distances.rows, rows, kind="table"))
            self._rings.show(distances.points[marked[: len(distances.drawn)]])

    def row_near(self, place: QPointF) -> Indices:
        assert self.distances
        drawn = self.distances.drawn
        apart = np.hypot(*((self.distances.points[drawn] - (place.x(), place.y())) / self.item.viewPixelSize()).T)
        return self.distances.rows[drawn[[apart.argmin()] if apart.min() <= _NEAR else []]]

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if not ((distances := self.distances) and isinstance(event, QMouseEvent)):
            return False
        place, kind = self.place_of(event), event.type()
        if kind == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
            self._pressed = place
            self.setFocus()
        elif kind == QEvent.Type.MouseMove and self._pressed is None:
            text = "".join(described(distances.table, row) for row in self.row_near(place).tolist())
            QToolTip.showText(event.globalPosition().toPoint(), pointer_tip(text), self)
        elif self._pressed is not None and kind in (QEvent.Type.MouseMove, QEvent.Type.MouseButtonRelease):
            low, high = np.sort([(corner.x(), corner.y()) for corner in (self._pressed, place)], axis=0)
            self._box.setData([low[0], high[0], high[0], low[0], low[0]], [low[1], low[1], high[1], high[1], low[1]])
            if kind == QEvent.Type.MouseButtonRelease:
                self._pressed = None
                self._box.clear()
                is_drag = ((high - low) / np.abs(self.item.viewPixelSize())).max() > _NEAR
                inside = ((distances.points >= low) & (distances.points <= high)).all(axis=1)
                self.rows_chosen.emit(distances.rows[inside] if is_drag else self.row_near(place))
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Down and Up go through the cases beyond the limits, from the farthest."""
        distances = self.distances
        if not (distances and len(distances.outlying) and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)):
            super().keyPressEvent(event)
            return
        rows = distances.rows[distances.outlying]
        found = np.flatnonzero(np.isin(rows, self._marked[:1]))
        at = found[0] + (1 if event.key() == Qt.Key.Key_Down else -1) if len(found) else 0
        self.rows_chosen.emit(rows[[at % len(rows)]])


def _numbers(distances: Distances) -> Table:
    labels, classes = distances.labelled
    limits = zip(distances.titles, distances.limits, strict=True)
    return numbers.table_of(
        ("Case", case_names(distances.table, distances.rows)),
        ("Class", np.array(classes, object)[labels]),
        *zip(distances.titles, distances.points.T, strict=True),
        *((f"{title}, limit", np.full(len(labels), limit)) for title, limit in limits if np.isfinite(limit)),
    )
